//! Where objects go in the address space.
//!
//! The space is cut into zones. An arena covers one zone (the arena of huge objects covers many) and
//! cuts it into equal slots, so an address gives its slot by a shift. A slot holds one object, at one of
//! several positions. Its next object takes another position, so old pointers stay invalid after reuse.

pub(super) const ZONE_BITS: u32 = 38;
pub(super) const ZONES: usize = 512;

/// Keeps the low half of an address from being zero, or a truncated pointer would look like NULL.
const SKEW: u64 = 0x4000_0000;

/// Threads allocate from separate lanes, so that their addresses do not depend on the schedule.
const LANES: u32 = 16;

const FUNCTIONS: u64 = (1 << 44) + SKEW;
const FUNCTION_SPACING: u64 = 16;

/// The largest object: 16 GiB. Asking the allocator for more gives NULL.
pub(crate) const MAX_OBJECT_BYTES: u64 = 1 << HUGE.size_bits;

#[derive(Clone, Copy)]
pub(super) enum Region {
    ReadOnly,
    Globals,
    Heap { thread: u32 },
    Stack { thread: u32 },
}

impl Region {
    #[inline(always)]
    fn first_zone(self) -> u32 {
        match self {
            Region::ReadOnly => 96,
            Region::Globals => 128,
            Region::Heap { thread } => 320 + thread % LANES * 4,
            Region::Stack { thread } => 448 + thread % LANES * 4,
        }
    }
}

#[derive(Clone, Copy)]
struct SizeClass {
    size_bits: u32,
    slot_bits: u32,
}

const CLASSES: [SizeClass; 4] = [
    SizeClass { size_bits: 12, slot_bits: 18 },
    SizeClass { size_bits: 16, slot_bits: 22 },
    SizeClass { size_bits: 20, slot_bits: 24 },
    SizeClass { size_bits: 26, slot_bits: 29 },
];
const HUGE: SizeClass = SizeClass { size_bits: 34, slot_bits: 36 };
const HUGE_ZONES: std::ops::Range<u32> = 192..320;

/// The geometry of one arena.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    start: u64,
    class: SizeClass,
    zone_count: u32,
}

impl Layout {
    /// The arenas that could hold such an object, best first.
    pub(super) fn candidates(region: Region, size: u64, alignment: u64) -> impl Iterator<Item = Layout> {
        (0..=CLASSES.len())
            .map(move |index| match CLASSES.get(index) {
                Some(&class) => Layout::new(region.first_zone() + index as u32, 1, class),
                None => Layout::new(HUGE_ZONES.start, HUGE_ZONES.end - HUGE_ZONES.start, HUGE),
            })
            .filter(move |layout| layout.holds(size, alignment))
    }

    /// The arena of a region's smallest objects.
    #[inline(always)]
    pub(super) fn first(region: Region) -> Layout {
        Layout::new(region.first_zone(), 1, CLASSES[0])
    }

    #[inline(always)]
    pub(super) fn holds(&self, size: u64, alignment: u64) -> bool {
        size <= self.stride() / 2 && alignment <= SKEW.min(self.stride() / 4)
    }

    #[inline(always)]
    fn new(zone: u32, zone_count: u32, class: SizeClass) -> Layout {
        Layout { start: (u64::from(zone) << ZONE_BITS) + SKEW, class, zone_count }
    }

    #[inline(always)]
    pub(super) fn zones(&self) -> std::ops::Range<usize> {
        let first = (self.start >> ZONE_BITS) as usize;
        first..first + self.zone_count as usize
    }

    #[inline(always)]
    pub(super) fn slot_count(&self) -> usize {
        (((u64::from(self.zone_count) << ZONE_BITS) - SKEW) >> self.class.slot_bits) as usize
    }

    #[inline(always)]
    pub(super) fn slot_of(&self, address: u64) -> Option<usize> {
        usize::try_from(address.wrapping_sub(self.start) >> self.class.slot_bits).ok()
    }

    /// The distance between two positions of a slot.
    #[inline(always)]
    pub(super) fn stride(&self) -> u64 {
        2 << self.class.size_bits
    }

    #[inline(always)]
    pub(super) fn position_count(&self) -> u64 {
        1 << (self.class.slot_bits - self.class.size_bits - 1)
    }

    /// Neighbours are staggered where there is room, so that no power of two leads from one to another.
    pub(super) fn first_position(&self, slot: usize) -> u64 {
        match self.position_count() {
            32.. => slot as u64 % 5,
            8.. => slot as u64 % 3,
            _ => 0,
        }
    }

    #[inline(always)]
    pub(super) fn position_of(&self, address: u64) -> u64 {
        (address.wrapping_sub(self.start) >> (self.class.size_bits + 1)) & (self.position_count() - 1)
    }

    #[inline(always)]
    pub(super) fn address(&self, slot: usize, position: u64) -> u64 {
        let position = position & (self.position_count() - 1);
        self.start + ((slot as u64) << self.class.slot_bits) + position * self.stride() + self.stride() / 4
    }
}

/// The address of the function with this number. Functions take no memory.
pub(crate) fn function_address(index: u32) -> u64 {
    FUNCTIONS + u64::from(index) * FUNCTION_SPACING
}

/// The inverse of [`function_address`]. The caller checks that the program has such a function.
#[inline]
pub(crate) fn function_index(address: u64) -> Option<u32> {
    let offset = address.checked_sub(FUNCTIONS).filter(|offset| offset % FUNCTION_SPACING == 0)?;
    u32::try_from(offset / FUNCTION_SPACING).ok()
}

pub(super) fn is_code(address: u64) -> bool {
    address >> ZONE_BITS == FUNCTIONS >> ZONE_BITS
}
