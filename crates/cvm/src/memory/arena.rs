//! Objects, and the slots that they take turns in.

use std::collections::VecDeque;
use std::hash::Hasher;
use std::rc::Rc;

use super::contents::{Contents, Fill, Hashed, digest};
use super::layout::Layout;
use super::lifetime::Shape;
use crate::source::Span;

/// How many freed heap blocks an arena remembers before it reuses their slots.
const QUARANTINE: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ObjectKind {
    Global,
    ReadOnly,
    Stack,
    Heap,
}

/// What messages say about an object, during its life and after it.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Record {
    pub address: u64,
    pub size: u64,
    /// None for heap blocks, literals and temporaries.
    pub name: Option<Rc<str>>,
    /// Where it was declared or allocated; the default span if the source has no such place.
    pub site: Span,
    /// Where it was freed or left its scope; None while it is live.
    pub ended: Option<Span>,
    /// Whether a string that fills it counts as ended, as on a real host, where a zero follows it.
    pub is_followed_by_zero: bool,
    pub kind: ObjectKind,
}

impl Record {
    #[inline(always)]
    fn new(kind: ObjectKind, address: u64, shape: &Shape) -> Record {
        let (size, name, site) = (shape.size, shape.name.clone(), shape.site);
        Record { kind, address, size, name, site, ended: None, is_followed_by_zero: false }
    }

    #[inline(always)]
    pub(crate) fn is_live(&self) -> bool {
        self.ended.is_none()
    }

    #[inline(always)]
    pub(super) fn starts_live(&self, address: u64, kind: ObjectKind) -> bool {
        self.address == address && self.kind == kind && self.is_live()
    }

    #[inline(always)]
    pub(super) fn covers(&self, address: u64, length: u64) -> bool {
        let offset = address.wrapping_sub(self.address);
        offset <= self.size && length <= self.size - offset
    }
}

/// The order puts what an access reads side by side, so that it seldom waits for two cache lines.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Object {
    pub contents: Contents,
    pub record: Record,
    /// The object that had this slot before.
    pub previous: Option<Box<Record>>,
}

impl Object {
    fn digest(&self) -> u128 {
        digest(|hasher| {
            hasher.write(&self.record.address.to_le_bytes());
            hasher.write(&self.record.size.to_le_bytes());
            hasher.write(&self.contents.digest().to_le_bytes());
        })
    }

    /// The position for the local variable that takes over this slot. It follows from the declaration
    /// rather than from a counter, so that a loop soon comes back to a state it has been in.
    #[inline(always)]
    fn position_for_local(&self, layout: &Layout, site: Span) -> u64 {
        let last = layout.position_of(self.record.address);
        let older = match &self.previous {
            Some(older) if older.site != site => layout.position_of(older.address),
            _ => last,
        };
        let mask = layout.position_count() - 1;
        let mut position = preferred_position(site) & mask;
        for _ in 0..2 {
            if position == last || position == older {
                position = (position + 1) & mask;
            }
        }
        if position == last || position == older { preferred_position(site) } else { position }
    }
}

#[inline(always)]
fn preferred_position(site: Span) -> u64 {
    u64::from(site.start.wrapping_add(site.file.0).wrapping_mul(0x9e37_79b9) >> 27)
}

#[derive(Clone, Default)]
pub(super) struct Slots {
    pub objects: Vec<Rc<Hashed<Object>>>,
    /// Slots whose objects are dead, oldest first.
    pub vacant: VecDeque<u32>,
}

impl Slots {
    /// Puts a new object in a slot that has been taken from the vacant ones.
    #[inline(always)]
    pub(super) fn reuse(
        &mut self,
        layout: &Layout,
        slot: usize,
        kind: ObjectKind,
        shape: &Shape,
        fill: Fill,
    ) -> &Object {
        let object = Hashed::edit(&mut self.objects[slot]);
        let position = if kind == ObjectKind::Stack {
            object.position_for_local(layout, shape.site)
        } else {
            layout.position_of(object.record.address) + 1
        };
        match &mut object.previous {
            Some(previous) => std::mem::swap(&mut **previous, &mut object.record),
            None => object.previous = Some(Box::new(object.record.clone())),
        }
        object.record = Record::new(kind, layout.address(slot, position), shape);
        object.contents.reset(shape.size, fill);
        object
    }
}

#[derive(Clone)]
pub(super) struct Arena {
    pub layout: Layout,
    pub slots: Rc<Hashed<Slots>>,
}

impl Arena {
    pub(super) fn new(layout: Layout) -> Arena {
        Arena { layout, slots: Hashed::new(Slots::default()) }
    }

    #[inline(always)]
    pub(super) fn object(&self, address: u64) -> Option<&Rc<Hashed<Object>>> {
        self.slots.objects.get(self.layout.slot_of(address)?)
    }

    #[inline(always)]
    pub(super) fn object_mut(&mut self, address: u64) -> Option<&mut Object> {
        let slot = self.layout.slot_of(address)?;
        Hashed::edit(&mut self.slots).objects.get_mut(slot).map(Hashed::edit)
    }

    #[inline(always)]
    pub(super) fn unshared_object(&mut self, address: u64) -> Option<&mut Object> {
        let slot = self.layout.slot_of(address)?;
        Hashed::edit_unshared(Hashed::edit_unshared(&mut self.slots)?.objects.get_mut(slot)?)
    }

    pub(super) fn has_room(&self) -> bool {
        !self.slots.vacant.is_empty() || self.slots.objects.len() < self.layout.slot_count()
    }

    /// Gives the object an address. The arena must have room.
    pub(super) fn insert(&mut self, kind: ObjectKind, shape: &Shape, fill: Fill) -> &Object {
        let layout = &self.layout;
        let slots = Hashed::edit(&mut self.slots);
        let is_local = kind == ObjectKind::Stack;
        let reused = if is_local {
            slots.vacant.pop_back()
        } else if slots.vacant.len() > QUARANTINE || slots.objects.len() == layout.slot_count() {
            slots.vacant.pop_front()
        } else {
            None
        };
        if let Some(slot) = reused {
            return slots.reuse(layout, slot as usize, kind, shape, fill);
        }
        let slot = slots.objects.len();
        let position = if is_local { preferred_position(shape.site) } else { layout.first_position(slot) };
        let (record, contents) =
            (Record::new(kind, layout.address(slot, position), shape), Contents::new(shape.size, fill));
        slots.objects.push_mut(Hashed::new(Object { record, contents, previous: None }))
    }

    /// Ends the live object of this kind at `address`, if there is one. Gives its size and its touched bytes.
    #[inline(always)]
    pub(super) fn remove(&mut self, address: u64, kind: ObjectKind, site: Span) -> Option<(u64, u64)> {
        /// A dead local keeps a buffer up to this size for the next call.
        const KEPT_BYTES: u64 = 256;

        let slot = self.layout.slot_of(address)?;
        let slots = Hashed::edit(&mut self.slots);
        let object = Hashed::edit(slots.objects.get_mut(slot)?);
        if !object.record.starts_live(address, kind) {
            return None;
        }
        let (size, touched) = (object.record.size, object.contents.touched());
        object.record.ended = Some(site);
        object.contents.discard(kind == ObjectKind::Stack && size <= KEPT_BYTES);
        slots.vacant.push_back(slot as u32);
        Some((size, touched))
    }

    /// Covers the live, writable objects. It is a sum, so the order of arenas does not matter, and
    /// it is offset by one so that the digest of an arena with none of them is cached too.
    pub(super) fn digest(&self) -> u128 {
        let sum = self.slots.cached(|slots| {
            slots
                .objects
                .iter()
                .filter(|object| object.record.is_live() && object.record.kind != ObjectKind::ReadOnly)
                .fold(1, |sum, object| sum.wrapping_add(object.cached(Object::digest)))
        });
        sum.wrapping_sub(1)
    }
}
