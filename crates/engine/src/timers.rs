//! Named deadlines in virtual time.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

/// Only the time left on each timer is state, so it does not matter when they were set.
#[derive(Clone, Debug)]
pub(crate) struct Timers<K> {
    now: u64,
    deadlines: BTreeMap<K, u64>,
    order: BTreeSet<(u64, K)>,
}

impl<K> Default for Timers<K> {
    fn default() -> Self {
        Self { now: 0, deadlines: BTreeMap::new(), order: BTreeSet::new() }
    }
}

impl<K: Copy + Ord> Timers<K> {
    pub fn set(&mut self, key: K, nanoseconds: u64) {
        self.cancel(key);
        // Starting afresh keeps very long sleeps from using up the range.
        if self.is_empty() {
            self.now = 0;
        }
        let deadline = self.now.saturating_add(nanoseconds);
        self.deadlines.insert(key, deadline);
        self.order.insert((deadline, key));
    }

    pub fn cancel(&mut self, key: K) {
        if let Some(deadline) = self.deadlines.remove(&key) {
            self.order.remove(&(deadline, key));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.deadlines.is_empty()
    }

    pub fn elapse(&mut self, nanoseconds: u64) {
        self.now = self.now.saturating_add(nanoseconds);
    }

    pub fn left(&self, key: K) -> Option<u64> {
        Some(self.deadlines.get(&key)?.saturating_sub(self.now))
    }

    /// The time left on each, the earliest first.
    pub fn iter(&self) -> impl Iterator<Item = (u64, K)> {
        self.order.iter().map(|&(deadline, key)| (deadline.saturating_sub(self.now), key))
    }
}

impl<K: Copy + Ord + Hash> Hash for Timers<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.order.len());
        self.iter().for_each(|timer| timer.hash(state));
    }
}

#[cfg(test)]
mod tests {
    use super::Timers;
    use crate::fingerprint;

    #[test]
    fn only_the_time_left_counts() {
        let (mut early, mut late) = (Timers::default(), Timers::default());
        early.set('a', 30);
        early.set('b', 5);
        early.elapse(10);
        late.set('a', 20);
        late.set('b', 0);
        assert_eq!(early.iter().collect::<Vec<_>>(), [(0, 'b'), (20, 'a')]);
        assert_eq!(fingerprint::of(&early), fingerprint::of(&late));
    }
}
