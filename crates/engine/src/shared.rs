//! The parts of the state that clones share.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use crate::fingerprint;

/// A value that is copied only when a clone borrows it for writing, and is hashed again only after that.
/// So a search pays for what a step has changed.
#[derive(Default)]
pub(crate) struct Shared<T>(Rc<Fingerprinted<T>>);

#[derive(Clone, Default)]
struct Fingerprinted<T> {
    value: T,
    /// Zero until it is asked for.
    fingerprint: Cell<[u64; 2]>,
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(Fingerprinted { value, fingerprint: Cell::default() }))
    }

    /// Whether neither has been written since one was cloned from the other.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        let own = Rc::make_mut(&mut self.0);
        own.fingerprint.set([0; 2]);
        &mut own.value
    }
}

impl<T: Hash> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Fingerprinted { value, fingerprint } = &*self.0;
        if fingerprint.get() == [0; 2] {
            let whole = fingerprint::of(value);
            fingerprint.set([whole as u64, (whole >> 64) as u64]);
        }
        let [low, high] = fingerprint.get();
        state.write_u128(u128::from(high) << 64 | u128::from(low));
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::Shared;
    use crate::fingerprint::of;

    #[test]
    fn a_write_changes_one_clone_and_every_fingerprint_above_it() {
        let original = Shared::new(vec![Shared::new(1), Shared::new(2)]);
        let (before, mut copy) = (of(&original), original.clone());
        *copy[1] = 3;
        assert!(copy[0].is_shared_with(&original[0]) && !copy.is_shared_with(&original));
        assert_eq!((*original[1], of(&original)), (2, before));
        assert_ne!(of(&copy), before);
        *copy[1] = 2;
        assert_eq!(of(&copy), before);
    }
}
