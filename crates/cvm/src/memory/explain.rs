//! Turns a refused access into a message.

use super::arena::{ObjectKind, Record};
use super::{MAX_TOUCHED_BYTES, Memory, layout};
use crate::fault::{Fault, FaultKind};
use crate::source::Span;

/// Addresses below this are taken to be NULL plus a member's offset or an index.
const NULL_REACH: u64 = 1 << 20;

/// How many slots past the last object of an arena still count as an overrun of it.
const NEAR_SLOTS: usize = 64;

fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}

impl Record {
    fn describe(&self) -> String {
        let size = bytes(self.size);
        match (&self.name, self.kind) {
            (Some(name), _) => format!("'{name}' ({size})"),
            (None, ObjectKind::Heap) => format!("a heap block of {size}"),
            (None, ObjectKind::ReadOnly) => format!("a string literal of {size}"),
            (None, ObjectKind::Stack) => format!("a stack object of {size}"),
            (None, ObjectKind::Global) => format!("a static object of {size}"),
        }
    }

    fn offset(&self, address: u64) -> i64 {
        address.wrapping_sub(self.address) as i64
    }

    /// A fault about this object, with notes on where it began and ended.
    fn fault(&self, kind: FaultKind, message: String) -> Fault {
        let (began, ended) = match self.kind {
            ObjectKind::Heap => ("allocated here", "freed here"),
            _ => ("declared here", "its life ended here"),
        };
        let mut fault = Fault::new(kind, message);
        for (span, text) in [(self.site, began), (self.ended.unwrap_or_default(), ended)] {
            if span != Span::default() {
                fault = fault.with_note(span, text);
            }
        }
        fault
    }
}

impl Memory {
    /// The fault for an address that no known object holds or is close to; None if one does or is.
    fn distant_fault(&self, access: &str, address: u64) -> Option<Fault> {
        let wild = || Fault::new(FaultKind::Memory, stray(access, address));
        let Some(arena) = self.arena(address) else { return Some(wild()) };
        let (layout, slot) = (arena.layout, arena.layout.slot_of(address).unwrap_or(usize::MAX));
        let objects = &arena.slots.objects;
        let Some(object) = objects.get(slot).or(objects.last().filter(|_| slot < objects.len() + NEAR_SLOTS))
        else {
            return Some(wild());
        };
        let record = self.record_near(address).unwrap_or(&object.record);
        if address.wrapping_sub(record.address - layout.stride() / 4) < layout.stride() {
            return None;
        }
        // No record is left of a slot's older objects, but each began at one of its positions.
        let past_position = address.wrapping_sub(layout.address(slot, layout.position_of(address)));
        let is_stale =
            slot < objects.len() && object.previous.is_some() && past_position < layout.stride() / 16;
        let message = match record.kind {
            ObjectKind::Heap if is_stale => format!(
                "use after free: {access} at {address:#x}, in a heap block that was freed long ago \
                 (or far outside a live one)"
            ),
            ObjectKind::Stack if is_stale => format!(
                "dead stack frame: {access} at {address:#x}, in a local variable whose function has returned \
                 (or far outside a live one)"
            ),
            _ if record.is_live() => {
                let (object, offset) = (record.describe(), record.offset(address));
                let message = format!(
                    "out of bounds: {access} far outside every object, at offset {offset} of {object}, \
                     which is nearby"
                );
                return Some(record.fault(FaultKind::Memory, message));
            }
            _ => return Some(wild()),
        };
        Some(Fault::new(FaultKind::Memory, message))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn access_fault(&self, address: u64, length: u64, writing: bool) -> Fault {
        let access = format!("{} of {}", if writing { "write" } else { "read" }, bytes(length));
        let record = match (self.distant_fault(&access, address), self.record_near(address)) {
            (None, Some(record)) => record,
            (fault, _) => {
                return fault.unwrap_or_else(|| Fault::new(FaultKind::Memory, stray(&access, address)));
            }
        };
        let (object, offset) = (record.describe(), record.offset(address));
        let message = match record.kind {
            ObjectKind::Heap if !record.is_live() => {
                format!("use after free: {access} at offset {offset} of {object} that has been freed")
            }
            _ if !record.is_live() => format!(
                "dead stack frame: {access} at offset {offset} of {object}, whose function or block has ended"
            ),
            _ if record.covers(address, length) => {
                format!("read-only memory: {access} at offset {offset} of {object}, which cannot be changed")
            }
            _ => format!("out of bounds: {access} at offset {offset} of {object}"),
        };
        record.fault(FaultKind::Memory, message)
    }

    /// The fault for using the bytes at `address`, which were never set.
    #[cold]
    pub(crate) fn uninitialised_fault(&self, address: u64) -> Fault {
        let Some(record) = self.record_near(address) else {
            return Fault::new(FaultKind::Uninitialised, "use of uninitialised memory");
        };
        let (object, offset) = (record.describe(), record.offset(address));
        let message = format!("use of uninitialised memory: offset {offset} of {object} was never set");
        record.fault(FaultKind::Uninitialised, message)
    }

    /// The fault for a search that began at `start` and reached the end of its object.
    #[cold]
    pub(super) fn unterminated_fault(&self, start: u64) -> Fault {
        match self.record_near(start) {
            Some(record) if record.is_live() && record.covers(start, 1) => {
                let (object, end) = (record.describe(), record.size);
                let message = format!(
                    "out of bounds: read at offset {end} of {object}, which has no terminator \
                     ('\\0' for a string)"
                );
                record.fault(FaultKind::Memory, message)
            }
            _ => self.access_fault(start, 1, false),
        }
    }

    #[cold]
    pub(super) fn free_fault(&self, address: u64) -> Fault {
        let Some(record) = self.record_near(address).filter(|record| record.covers(address, 0)) else {
            let message = format!("invalid free: {address:#x} is not the address of a live heap block");
            return Fault::new(FaultKind::Memory, message);
        };
        let (object, offset) = (record.describe(), record.offset(address));
        let message = match record.kind {
            ObjectKind::Heap if offset == 0 => format!("double free: {object} has already been freed"),
            ObjectKind::Heap => {
                format!("invalid free: the pointer is at offset {offset} of {object}, not at its start")
            }
            _ => format!("invalid free: {object} did not come from malloc"),
        };
        record.fault(FaultKind::Memory, message)
    }
}

fn stray(access: &str, address: u64) -> String {
    if address == 0 {
        format!("null pointer: {access} through NULL")
    } else if address < NULL_REACH {
        format!("null pointer: {access} at offset {address} from NULL")
    } else if layout::is_code(address) {
        format!("wild pointer: {access} at {address:#x}, which is the address of code, not of data")
    } else if i32::try_from(address as i64).is_ok() || u32::try_from(address).is_ok() {
        format!("wild pointer: {access} at {address:#x}, which looks like a pointer cut down to 32 bits")
    } else {
        format!("wild pointer: {access} at {address:#x}, which is not inside any object")
    }
}

#[cold]
pub(super) fn touched_limit() -> Fault {
    let limit = MAX_TOUCHED_BYTES >> 20;
    Fault::new(FaultKind::Limit, format!("the program uses more than {limit} MiB of memory, the lab's limit"))
}

#[cold]
pub(super) fn no_room(size: u64) -> Fault {
    let message = if size > layout::MAX_OBJECT_BYTES {
        format!("an object of {size} bytes is past the lab's limit of {} GiB", layout::MAX_OBJECT_BYTES >> 30)
    } else {
        format!(
            "the program has reached the lab's limit on the number of live objects: no room for {}",
            bytes(size)
        )
    };
    Fault::new(FaultKind::Limit, message)
}
