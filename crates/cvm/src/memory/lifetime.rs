//! Making and ending objects.

use std::rc::Rc;

use super::arena::{Arena, ObjectKind};
use super::contents::{Fill, Hashed};
use super::layout::{Layout, Region};
use super::{MAX_TOUCHED_BYTES, Memory, explain};
use crate::fault::Fault;
use crate::source::Span;

/// What an object counts against the memory limit on top of its bytes.
const OBJECT_OVERHEAD: u64 = 128;

/// When there is no room for a block this large, a real host would be out of memory too.
const REFUSABLE_BYTES: u64 = 1 << 26;

/// A live block from `malloc` or its kin.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct HeapBlock {
    pub address: u64,
    pub size: u64,
    /// Where it was allocated.
    pub site: Span,
}

/// The size, alignment and origin of an object that is to be made.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub size: u64,
    pub alignment: u64,
    /// None for heap blocks, literals and temporaries.
    pub name: Option<Rc<str>>,
    pub site: Span,
}

impl Shape {
    pub(crate) fn unnamed(size: u64, site: Span) -> Shape {
        Shape { size, alignment: 16, name: None, site }
    }
}

impl Memory {
    /// Makes a zeroed object that lives for ever. [`Memory::initialise`] gives it its value.
    pub(crate) fn define(&mut self, shape: &Shape, read_only: bool) -> Result<u64, Fault> {
        let (region, kind) = match read_only {
            true => (Region::ReadOnly, ObjectKind::ReadOnly),
            false => (Region::Globals, ObjectKind::Global),
        };
        self.create(region, kind, shape, Fill::ZERO)?.ok_or_else(|| explain::no_room(shape.size))
    }

    /// Makes an uninitialised local object. The caller limits the size of the stack.
    pub(crate) fn push_local(&mut self, thread: u32, shape: &Shape) -> Result<u64, Fault> {
        self.create(Region::Stack { thread }, ObjectKind::Stack, shape, Fill::UNINITIALISED)?
            .ok_or_else(|| explain::no_room(shape.size))
    }

    /// As [`Memory::push_local`], for a small object that can take over the slot of a dead one. Nearly all can.
    #[inline(always)]
    pub(crate) fn reuse_local(&mut self, thread: u32, shape: &Shape) -> Option<u64> {
        let layout = Layout::first(Region::Stack { thread });
        if !layout.holds(shape.size, shape.alignment) || self.touched > MAX_TOUCHED_BYTES {
            return None;
        }
        let arena = self.arenas.get_mut(usize::from(self.directory[layout.zones().start]))?;
        let slots = Hashed::edit(&mut arena.slots);
        let slot = slots.vacant.pop_back()?;
        let object = slots.reuse(&layout, slot as usize, ObjectKind::Stack, shape, Fill::UNINITIALISED);
        self.touched += OBJECT_OVERHEAD + object.contents.touched();
        self.version += 1;
        Some(object.record.address)
    }

    /// Ends a local object, and gives its size. Ending them newest first keeps addresses the same from call to call.
    #[inline(always)]
    pub(crate) fn pop_local(&mut self, address: u64, site: Span) -> Option<u64> {
        self.destroy(address, ObjectKind::Stack, site)
    }

    /// Makes a heap block; None if a real allocator would refuse too.
    pub(crate) fn allocate(&mut self, thread: u32, shape: &Shape, fill: Fill) -> Result<Option<u64>, Fault> {
        self.largest_request = self.largest_request.max(shape.size);
        match self.create(Region::Heap { thread }, ObjectKind::Heap, shape, fill)? {
            None if shape.size.max(shape.alignment) <= REFUSABLE_BYTES => Err(explain::no_room(shape.size)),
            address => Ok(address),
        }
    }

    /// Frees a heap block, as `free` does. NULL is allowed.
    pub fn free(&mut self, address: u64, site: Span) -> Result<(), Fault> {
        if address != 0 {
            self.block_size(address)?;
            self.destroy(address, ObjectKind::Heap, site);
        }
        Ok(())
    }

    /// The size of the live heap block that starts at `address`, or the fault that freeing it would give.
    pub(crate) fn block_size(&self, address: u64) -> Result<u64, Fault> {
        match self.object(address) {
            Some(object) if object.record.starts_live(address, ObjectKind::Heap) => Ok(object.record.size),
            _ => Err(self.free_fault(address)),
        }
    }

    /// The start of the live heap block that holds `address`.
    pub fn block_start(&self, address: u64) -> Option<u64> {
        let record = &self.object(address)?.record;
        let is_inside = record.address == address || record.covers(address, 1);
        (record.kind == ObjectKind::Heap && record.is_live() && is_inside).then_some(record.address)
    }

    /// The live heap blocks, in order of address.
    pub fn heap_blocks(&self) -> impl Iterator<Item = HeapBlock> {
        let mut arenas: Vec<&Arena> = self.arenas.iter().collect();
        arenas.sort_by_key(|arena| arena.layout.zones().start);
        arenas
            .into_iter()
            .flat_map(|arena| &arena.slots.objects)
            .map(|object| &object.record)
            .filter(|record| record.kind == ObjectKind::Heap && record.is_live())
            .map(|record| HeapBlock { address: record.address, size: record.size, site: record.site })
    }

    /// The most bytes ever asked of the allocator at once, whether or not it gave them.
    pub fn largest_request(&self) -> u64 {
        self.largest_request
    }

    fn create(
        &mut self,
        region: Region,
        kind: ObjectKind,
        shape: &Shape,
        fill: Fill,
    ) -> Result<Option<u64>, Fault> {
        if self.touched > MAX_TOUCHED_BYTES {
            return Err(explain::touched_limit());
        }
        for layout in Layout::candidates(region, shape.size, shape.alignment) {
            let index = self.open_arena(layout);
            let arena = &mut self.arenas[index];
            if arena.has_room() {
                let object = arena.insert(kind, shape, fill);
                self.touched += OBJECT_OVERHEAD + object.contents.touched();
                self.version += 1;
                return Ok(Some(object.record.address));
            }
        }
        Ok(None)
    }

    fn open_arena(&mut self, layout: Layout) -> usize {
        let index = usize::from(self.directory[layout.zones().start]);
        if index < self.arenas.len() {
            return index;
        }
        Rc::make_mut(&mut self.directory)[layout.zones()].fill(self.arenas.len() as u8);
        self.arenas.push(Arena::new(layout));
        self.arenas.len() - 1
    }

    #[inline(always)]
    fn destroy(&mut self, address: u64, kind: ObjectKind, site: Span) -> Option<u64> {
        let (size, touched) = self.arena_mut(address)?.remove(address, kind, site)?;
        self.touched -= OBJECT_OVERHEAD + touched;
        self.version += 1;
        Some(size)
    }
}
