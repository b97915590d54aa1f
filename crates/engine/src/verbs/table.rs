//! The numbered objects of one kind.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Id, Object, Refusal};
use crate::shared::Shared;

/// QP numbers have 24 bits, and so has the part of a memory key that names its region.
const LAST_NUMBER: u32 = 0xff_ffff;

/// Clones share the table and each entry until one of them changes it. Numbers are handed out in a
/// cycle, so that a stale one is slow to name a new object.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Table<I, T> {
    entries: Shared<BTreeMap<u32, Shared<T>>>,
    first: u32,
    next: u32,
    id: PhantomData<I>,
}

impl<I: Id, T: Clone> Table<I, T> {
    pub(crate) fn starting_at(first: u32) -> Self {
        Table { entries: Shared::default(), first, next: first, id: PhantomData }
    }

    pub(crate) fn get(&self, id: I) -> Result<&T, Refusal> {
        let object = id.into();
        self.entries.get(&object.number).map(Deref::deref).ok_or(Refusal::NoSuchObject(object))
    }

    pub(crate) fn get_mut(&mut self, id: I) -> Result<&mut T, Refusal> {
        let object = id.into();
        let entry = self.entries.get_mut(&object.number);
        entry.map(DerefMut::deref_mut).ok_or(Refusal::NoSuchObject(object))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.entries.iter().map(|(&number, entry)| (I::from_number(number), &**entry))
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut().map(DerefMut::deref_mut)
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = Object> {
        self.iter().map(|(id, _)| id.into())
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds an entry unless the table already holds `limit`.
    pub(crate) fn insert(&mut self, limit: u32, entry: impl FnOnce(I) -> T) -> Result<I, Refusal> {
        let limit = limit.min(LAST_NUMBER - self.first + 1);
        if self.entries.len() >= limit as usize {
            return Err(Refusal::Exhausted { kind: I::KIND, limit });
        }
        loop {
            let number = self.next;
            self.next = if number == LAST_NUMBER { self.first } else { number + 1 };
            if let Entry::Vacant(free) = self.entries.entry(number) {
                let id = I::from_number(number);
                free.insert(Shared::new(entry(id)));
                return Ok(id);
            }
        }
    }

    pub(crate) fn remove(&mut self, id: I) -> Result<Shared<T>, Refusal> {
        let object = id.into();
        self.entries.remove(&object.number).ok_or(Refusal::NoSuchObject(object))
    }
}

#[cfg(test)]
mod tests {
    use super::{LAST_NUMBER, Table};
    use crate::verbs::QpId;

    #[test]
    fn numbers_go_round_and_skip_the_living() {
        let mut table = Table::<QpId, ()>::starting_at(LAST_NUMBER - 2);
        let ids = [(); 3].map(|()| table.insert(u32::MAX, |_| ()).unwrap());
        assert!(table.insert(u32::MAX, |_| ()).is_err());
        table.remove(ids[1]).unwrap();
        assert_eq!(table.insert(u32::MAX, |_| ()), Ok(ids[1]));
    }
}
