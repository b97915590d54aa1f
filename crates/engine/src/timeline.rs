//! A run that can be rewound: its actions, and a snapshot every so often to replay from.

use crate::event::{Event, Silent};
use crate::world::{Action, World};

const SNAPSHOT_INTERVAL: usize = 64;

pub(crate) struct Timeline {
    /// The world after 0, 1, 2... intervals.
    snapshots: Vec<World>,
    actions: Vec<Action>,
    present: World,
    position: usize,
}

impl Timeline {
    pub fn new(start: World) -> Self {
        Self { snapshots: vec![start.clone()], actions: Vec::new(), present: start, position: 0 }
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
        self.position += 1;
        if self.position.is_multiple_of(SNAPSHOT_INTERVAL) {
            self.snapshots.push(self.present.clone());
        }
        events
    }

    pub fn forget_future(&mut self) {
        self.actions.truncate(self.position);
        self.snapshots.truncate(self.position / SNAPSHOT_INTERVAL + 1);
    }

    pub fn seek(&mut self, position: usize) {
        let position = position.min(self.actions.len());
        let snapshot = position / SNAPSHOT_INTERVAL;
        if !(snapshot * SNAPSHOT_INTERVAL..=position).contains(&self.position) {
            self.present = self.snapshots[snapshot].clone();
            self.position = snapshot * SNAPSHOT_INTERVAL;
        }
        for action in &self.actions[self.position..position] {
            self.present.apply(*action, &mut Silent);
        }
        self.position = position;
    }
}
