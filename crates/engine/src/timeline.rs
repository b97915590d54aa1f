//! A run that can be rewound: its actions, and a snapshot every so often to replay from.

use std::collections::BTreeMap;

use crate::event::{Event, Silent, Sink};
use crate::world::{Action, Intervention, World};

const SNAPSHOT_INTERVAL: usize = 64;

pub(crate) struct Timeline {
    /// The world after 0, 1, 2... intervals.
    snapshots: Vec<World>,
    actions: Vec<Action>,
    /// What each [`Action::User`] stands for, by its index.
    interventions: BTreeMap<usize, Intervention>,
    present: World,
    position: usize,
}

impl Timeline {
    pub fn new(start: World) -> Self {
        Self {
            snapshots: vec![start.clone()],
            actions: Vec::new(),
            interventions: BTreeMap::new(),
            present: start,
            position: 0,
        }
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

    /// Applies `action` as the start of a new future. [`Action::User`] comes with its intervention.
    pub fn branch(&mut self, action: Action, intervention: Option<Intervention>) -> Vec<Event> {
        self.forget_future();
        let mut events = Vec::new();
        self.interventions.extend(intervention.map(|intervention| (self.position, intervention)));
        self.actions.push(action);
        self.play(self.position, &mut events);
        self.position += 1;
        if self.position.is_multiple_of(SNAPSHOT_INTERVAL) {
            self.snapshots.push(self.present.clone());
        }
        events
    }

    fn play(&mut self, index: usize, sink: &mut dyn Sink) {
        match self.interventions.get(&index) {
            Some(intervention) => self.present.intervene(intervention, sink),
            None => drop(self.present.apply(self.actions[index], sink)),
        }
    }

    pub fn forget_future(&mut self) {
        self.interventions.split_off(&self.position);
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
        (self.position..position).for_each(|index| self.play(index, &mut Silent));
        self.position = position;
    }
}
