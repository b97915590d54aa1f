//! The states from which a run is replayed. They thin out as it grows, and least near the latest one.

use super::Cursor;

const MOST_SNAPSHOTS: usize = 1024;
const MOST_BYTES: u64 = 160 << 20;
/// Beyond this fraction of the run from the latest snapshot, they lie evenly.
const NEIGHBOURHOOD: u64 = 64;

struct Snapshot {
    cursor: Cursor,
    /// Roughly what it holds that the one before it does not.
    bytes: u64,
}

/// By rising position, from the start on.
pub(super) struct Snapshots(Vec<Snapshot>);

impl Snapshots {
    pub fn new(start: Cursor) -> Self {
        Self(vec![Snapshot { cursor: start, bytes: 0 }])
    }

    pub fn at_or_before(&self, position: usize) -> &Cursor {
        &self.0[self.count_up_to(position) - 1].cursor
    }

    pub fn forget_after(&mut self, position: usize) {
        self.0.truncate(self.count_up_to(position));
    }

    /// Adds one, which stays until another is added however large it is.
    pub fn keep(&mut self, cursor: &Cursor) {
        if self.at_or_before(cursor.position).position == cursor.position {
            return;
        }
        let index = self.count_up_to(cursor.position);
        self.0.insert(index, Snapshot { cursor: cursor.clone(), bytes: 0 });
        self.weigh(index);
        self.weigh(index + 1);
        while (self.0.len() > MOST_SNAPSHOTS || self.bytes() > MOST_BYTES)
            && let Some(spare) = self.least_useful(cursor.position)
        {
            self.0.remove(spare);
            self.weigh(spare);
        }
    }

    fn count_up_to(&self, position: usize) -> usize {
        self.0.partition_point(|snapshot| snapshot.cursor.position <= position)
    }

    fn bytes(&self) -> u64 {
        self.0.iter().map(|snapshot| snapshot.bytes).sum()
    }

    fn weigh(&mut self, index: usize) {
        if let Some([earlier, later]) = self.0.get_mut(index - 1..=index) {
            later.bytes = later.cursor.world.bytes_apart_from(&earlier.cursor.world);
        }
    }

    /// The one that leaves the smallest gap for its distance from `latest`.
    fn least_useful(&self, latest: usize) -> Option<usize> {
        let at = |index: usize| self.0[index.min(self.0.len() - 1)].cursor.position as u64;
        let far = at(self.0.len()) / NEIGHBOURHOOD + 1;
        let worth = |&index: &usize| {
            ((at(index + 1) - at(index - 1)) << 16) / at(index).abs_diff(latest as u64).min(far)
        };
        (1..self.0.len()).filter(|&index| at(index) != latest as u64).min_by_key(worth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Silent;
    use crate::{RunOptions, Texts};

    /// Offers a snapshot after every `interval` steps.
    fn snapshots_of(source: &str, steps: usize, interval: usize) -> Snapshots {
        let files = Texts::from([("main.c".into(), source.into())]);
        let mut cursor = Cursor::new(RunOptions::new(["main.c"]).stage(&files, true).unwrap().0);
        let mut snapshots = Snapshots::new(cursor.clone());
        while cursor.position < steps {
            cursor.world.apply(cursor.world.suggested().unwrap(), &mut Silent);
            cursor.position += 1;
            if cursor.position.is_multiple_of(interval) {
                snapshots.keep(&cursor);
            }
        }
        snapshots
    }

    #[test]
    fn they_cover_the_whole_run_and_are_densest_at_its_end() {
        let snapshots = snapshots_of("int n; int main(void) { for (;;) n++; }", 10_000, 2);
        let gap = |position| position - snapshots.at_or_before(position).position;
        assert_eq!(snapshots.0.len(), MOST_SNAPSHOTS);
        assert!((0..10_000).all(|position| gap(position) < 32));
        assert!((9_990..10_000).all(|position| gap(position) < 2));
    }

    #[test]
    fn only_memory_that_changes_counts_against_them() {
        let program = |round: &str| {
            format!(
                "#include <string.h>\nchar a[4 << 20], b[4 << 20];
                int main(void) {{ for (int i = 0; i < sizeof a; i += 4096) a[i] = 1; for (;;) {round}; }}"
            )
        };
        assert_eq!(snapshots_of(&program("a[0]++"), 3_000, 10).0.len(), 301);
        let churning = snapshots_of(&program("memcpy(b, a, sizeof a)"), 2_500, 10);
        assert!(churning.bytes() <= MOST_BYTES && churning.at_or_before(2_500).position == 2_500);
        assert!(churning.0.iter().filter(|snapshot| snapshot.cursor.position > 2_060).count() <= 20);
    }
}
