//! A run that can be rewound: its actions, and a snapshot every so often to replay from.

use crate::event::{Event, Silent};
use crate::world::{Action, World};

const SNAPSHOT_INTERVAL: usize = 64;
/// Each may hold its own copy of all that the program writes.
const MOST_SNAPSHOTS: usize = 32;
const MOST_SNAPSHOT_BYTES: u64 = 512 << 20;

pub(crate) struct Timeline {
    /// By rising position, from the start on. They lie closest together near the present.
    snapshots: Vec<(usize, World)>,
    actions: Vec<Action>,
    present: World,
    position: usize,
}

impl Timeline {
    pub fn new(start: World) -> Self {
        Self { snapshots: vec![(0, start.clone())], actions: Vec::new(), present: start, position: 0 }
    }

    pub fn present(&self) -> &World {
        &self.present
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The action that led here.
    pub fn last(&self) -> Option<Action> {
        self.actions[..self.position].last().copied()
    }

    /// The action recorded as coming next.
    pub fn recorded(&self) -> Option<Action> {
        self.actions.get(self.position).copied()
    }

    /// The recorded action, or else the default schedule's.
    pub fn suggested(&self) -> Option<Action> {
        self.recorded().or_else(|| self.present.suggested())
    }

    /// Applies `action` as the start of a new future.
    pub fn branch(&mut self, action: Action) -> Vec<Event> {
        self.forget_future();
        let mut events = Vec::new();
        self.present.apply(action, &mut events);
        self.actions.push(action);
        self.advance();
        events
    }

    pub fn forget_future(&mut self) {
        self.actions.truncate(self.position);
        self.snapshots.truncate(self.snapshots_up_to(self.position));
    }

    pub fn seek(&mut self, position: usize) {
        let position = position.min(self.actions.len());
        let (nearest, snapshot) = &self.snapshots[self.snapshots_up_to(position) - 1];
        if !(*nearest..=position).contains(&self.position) {
            (self.position, self.present) = (*nearest, snapshot.clone());
        }
        while self.position < position {
            self.present.apply(self.actions[self.position], &mut Silent);
            self.advance();
        }
    }

    fn snapshots_up_to(&self, position: usize) -> usize {
        self.snapshots.partition_point(|(taken, _)| *taken <= position)
    }

    /// Counts an action that has been applied. No snapshot has the new position yet.
    fn advance(&mut self) {
        self.position += 1;
        if self.position.is_multiple_of(SNAPSHOT_INTERVAL) {
            let snapshot = (self.position, self.present.clone());
            self.snapshots.insert(self.snapshots_up_to(self.position), snapshot);
            while let Some(index) = self.spare_snapshot() {
                self.snapshots.remove(index);
            }
        }
    }

    /// If there are too many, the one that leaves the smallest gap for its distance from the present.
    fn spare_snapshot(&self) -> Option<usize> {
        let bytes = |(_, world): &(usize, World)| -> u64 {
            (0..world.host_count()).map(|host| world.machine(host).memory().touched_bytes()).sum()
        };
        let count = self.snapshots.len();
        if count <= MOST_SNAPSHOTS && self.snapshots.iter().map(bytes).sum::<u64>() <= MOST_SNAPSHOT_BYTES {
            return None;
        }
        let at = |index: usize| self.snapshots[index].0 as u64;
        let distance = |index: usize| at(index).abs_diff(self.position as u64) + 1;
        (1..count - 1).min_by_key(|&index| ((at(index + 1) - at(index - 1)) << 16) / distance(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{RunOptions, Texts, fingerprint};

    fn start(source: &str) -> Timeline {
        let files = Texts::from([("main.c".into(), source.into())]);
        Timeline::new(RunOptions::new(["main.c"]).stage(&files, true).unwrap().0)
    }

    #[test]
    fn a_program_with_much_memory_gets_fewer_snapshots() {
        let mut timeline =
            start("char a[64 << 20]; int main(void) { for (int i = 0;; i += 4096) a[i % sizeof a] = 1; }");
        for _ in 0..40_000 {
            timeline.branch(timeline.suggested().unwrap());
        }
        assert!((2..=16).contains(&timeline.snapshots.len()), "{}", timeline.snapshots.len());
    }

    #[test]
    fn a_long_run_keeps_few_snapshots_and_every_position() {
        let mut timeline = start("int n; int main(void) { for (;;) n++; }");
        let mut states = vec![fingerprint::of(timeline.present())];
        for _ in 0..10_000 {
            timeline.branch(timeline.suggested().unwrap());
            states.push(fingerprint::of(timeline.present()));
        }
        for position in [9_999, 130, 7_000, 6_975, 0, 10_000, 3_333] {
            timeline.seek(position);
            assert_eq!(fingerprint::of(timeline.present()), states[position]);
            assert!(timeline.snapshots.len() <= MOST_SNAPSHOTS);
            let nearest = timeline.snapshots[timeline.snapshots_up_to(position) - 1].0;
            assert!(position - nearest < SNAPSHOT_INTERVAL);
        }
    }
}
