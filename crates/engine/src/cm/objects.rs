//! Reference-counted objects in a tree.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

/// What an object stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    Instance,
    Listen,
    Cq,
    Qp,
}

/// Names an object. Each kind is numbered from 1, and numbers are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    kind: ObjectKind,
    number: u32,
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            ObjectKind::Instance => "instance",
            ObjectKind::Listen => "listen",
            ObjectKind::Cq => "CQ",
            ObjectKind::Qp => "QP",
        };
        write!(f, "{kind} {}", self.number)
    }
}

/// On whose behalf a count changes. It explains a change and never affects one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The object's own reference, held from construction to the end of its destruction.
    Base,
    /// The reference that initialisation hands to the creator.
    Creator,
    /// A child pins its parent until the child is freed.
    Child(ObjectId),
    /// A parent takes one in order to destroy its child.
    Parent(ObjectId),
    /// Whoever called [`Objects::acquire`] or [`Objects::release`].
    Caller,
    /// The reference that every caller of destroy must bring.
    Destroyer,
}

/// Something that happened to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    Acquired {
        object: ObjectId,
        role: Role,
        count: u32,
    },
    Released {
        object: ObjectId,
        role: Role,
        count: u32,
    },
    /// Destruction began.
    Marked(ObjectId),
    /// The object was not attached, because its parent is being destroyed.
    Orphaned {
        object: ObjectId,
        parent: ObjectId,
    },
    Freed(ObjectId),
}

/// A broken rule; IBAL's checked build asserts on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misuse {
    /// A release found the count at zero.
    Underflow {
        object: ObjectId,
        role: Role,
    },
    /// A reference was taken from zero.
    Resurrected(ObjectId),
    /// The first destroy found fewer than two references.
    DestroyedUnreferenced {
        object: ObjectId,
        count: u32,
    },
    AttachedTwice(ObjectId),
    Freed(ObjectId),
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Underflow { object, .. } => {
                write!(f, "{object} is released once more than it was referenced: an underflow, from 0 to -1")
            }
            Self::Resurrected(object) => write!(
                f,
                "a reference is taken on {object}, whose count is already 0: a use after free, \
                 since the worker may free it at any moment"
            ),
            Self::DestroyedUnreferenced { object, count } => write!(
                f,
                "{object} is destroyed with a count of {count}, which would underflow: destroy \
                 releases two references, its caller's and the base"
            ),
            Self::AttachedTwice(object) => write!(f, "{object} is attached, but it already has a parent"),
            Self::Freed(object) => write!(f, "use after free: {object} has been freed"),
        }
    }
}

impl std::error::Error for Misuse {}

#[derive(Clone, Debug, Hash)]
pub(super) struct Object {
    pub count: u32,
    pub destroying: bool,
    /// Pinned until this object is freed, even after it has left the parent's list.
    pub parent: Option<ObjectId>,
    pub children: Vec<ObjectId>,
}

/// Every live object of one host.
///
/// Operations report what they did through `log`, including the part done before a [`Misuse`].
#[derive(Clone, Debug, Default, Hash)]
pub struct Objects {
    live: BTreeMap<ObjectId, Object>,
    made: BTreeMap<ObjectKind, u32>,
    doomed: VecDeque<ObjectId>,
}

impl Objects {
    /// Makes an object that holds only its base reference.
    pub fn construct(&mut self, kind: ObjectKind, log: &mut dyn FnMut(Change)) -> ObjectId {
        let made = self.made.entry(kind).or_default();
        *made += 1;
        let object = ObjectId { kind, number: *made };
        self.live.insert(object, Object { count: 1, destroying: false, parent: None, children: Vec::new() });
        log(Change::Acquired { object, role: Role::Base, count: 1 });
        object
    }

    /// Adds the creator's reference.
    pub fn init(&mut self, object: ObjectId, log: &mut dyn FnMut(Change)) -> Result<(), Misuse> {
        self.acquire_as(object, Role::Creator, log)
    }

    /// Makes `child` findable through `parent`. `Ok(false)` if the parent is being destroyed.
    pub fn attach(
        &mut self,
        parent: ObjectId,
        child: ObjectId,
        log: &mut dyn FnMut(Change),
    ) -> Result<bool, Misuse> {
        if self.get(child)?.parent.is_some() {
            return Err(Misuse::AttachedTwice(child));
        }
        if self.get(parent)?.destroying {
            log(Change::Orphaned { object: child, parent });
            return Ok(false);
        }
        self.acquire_as(parent, Role::Child(child), log)?;
        self.get(parent)?.children.push(child);
        self.get(child)?.parent = Some(parent);
        Ok(true)
    }

    /// Takes a reference.
    pub fn acquire(&mut self, object: ObjectId, log: &mut dyn FnMut(Change)) -> Result<(), Misuse> {
        self.acquire_as(object, Role::Caller, log)
    }

    /// Releases a reference. The last one queues the object for [`Objects::free_next`].
    pub fn release(&mut self, object: ObjectId, log: &mut dyn FnMut(Change)) -> Result<(), Misuse> {
        self.release_as(object, Role::Caller, log)
    }

    /// The object that the worker would free next.
    pub fn next_to_free(&self) -> Option<ObjectId> {
        self.doomed.front().copied()
    }

    /// Does the worker's job once: frees the oldest unreferenced object and unpins its parent.
    pub fn free_next(&mut self, log: &mut dyn FnMut(Change)) -> Result<(), Misuse> {
        let Some(object) = self.doomed.pop_front() else { return Ok(()) };
        let parent = self.get(object)?.parent;
        self.detach(object)?;
        self.live.remove(&object);
        log(Change::Freed(object));
        parent.map_or(Ok(()), |parent| self.release_as(parent, Role::Child(object), log))
    }

    /// The count of an object that has not been freed.
    pub fn count(&self, object: ObjectId) -> Option<u32> {
        self.live.get(&object).map(|found| found.count)
    }

    /// The objects that have not been freed, with their counts.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = (ObjectId, u32)> {
        self.live.iter().map(|(id, object)| (*id, object.count))
    }

    pub(super) fn get(&mut self, object: ObjectId) -> Result<&mut Object, Misuse> {
        self.live.get_mut(&object).ok_or(Misuse::Freed(object))
    }

    pub(super) fn detach(&mut self, object: ObjectId) -> Result<(), Misuse> {
        let parent = self.get(object)?.parent;
        if let Some(parent) = parent.and_then(|parent| self.live.get_mut(&parent)) {
            parent.children.retain(|child| *child != object);
        }
        Ok(())
    }

    pub(super) fn acquire_as(
        &mut self,
        object: ObjectId,
        role: Role,
        log: &mut dyn FnMut(Change),
    ) -> Result<(), Misuse> {
        let found = self.get(object)?;
        if found.count == 0 {
            return Err(Misuse::Resurrected(object));
        }
        found.count = found.count.saturating_add(1);
        log(Change::Acquired { object, role, count: found.count });
        Ok(())
    }

    pub(super) fn release_as(
        &mut self,
        object: ObjectId,
        role: Role,
        log: &mut dyn FnMut(Change),
    ) -> Result<(), Misuse> {
        let found = self.get(object)?;
        found.count = found.count.checked_sub(1).ok_or(Misuse::Underflow { object, role })?;
        let count = found.count;
        if count == 0 {
            self.doomed.push_back(object);
        }
        log(Change::Released { object, role, count });
        Ok(())
    }
}
