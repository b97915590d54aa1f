//! A run that can be rewound. It keeps only the choices that departed from the default schedule, and
//! snapshots to replay from.

mod snapshots;

use std::collections::BTreeMap;

use snapshots::Snapshots;

use crate::event::{Silent, Sink};
use crate::world::{Action, Effect, Intervention, World};

/// The steps between snapshots where somebody is watching.
const CLOSE_INTERVAL: usize = 64;
/// Elsewhere they grow from the first to the second, as a part of the run so far.
const WIDE_INTERVALS: (usize, usize) = (512, 8192);
const PARTS_OF_A_RUN: usize = 256;
/// The steps between two questions whether to go on.
pub(crate) const STEPS_PER_GLANCE: usize = 64;

/// A sprint ends at a multiple of this at the latest, where it leaves a snapshot.
const LONGEST_SPRINT: usize = 1 << 16;
/// The single steps after a sprint that gained less than the first. They double, up to the second.
const RESTS: (usize, usize) = (64, 4096);

/// The world after some steps of a run.
#[derive(Clone)]
pub(crate) struct Cursor {
    pub world: World,
    pub position: usize,
    /// The action that led here.
    pub last: Option<Action>,
    /// The position after the latest move of the adapters or the network.
    pub last_traffic: usize,
    /// When a sprint is next worth a try, and how long the rest until then is.
    next_sprint: usize,
    rest: usize,
}

impl Cursor {
    pub fn new(world: World) -> Self {
        Self { world, position: 0, last: None, last_traffic: 0, next_sprint: 0, rest: 0 }
    }

    /// Takes as many default steps as [`World::sprint`] can, but none past `end`. False if that is none.
    fn sprint(&mut self, end: usize) -> bool {
        let Some(Action::Thread(thread)) = self.last else { return false };
        let end = end.min((self.position + 1).next_multiple_of(LONGEST_SPRINT));
        let steps = self.world.sprint(thread, end.saturating_sub(self.position) as u64) as usize;
        self.position += steps;
        self.rest = if steps < RESTS.0 { (2 * self.rest).clamp(RESTS.0, RESTS.1) } else { 0 };
        // Whatever stopped it takes a step of its own.
        self.next_sprint = self.position + if self.position == end { 0 } else { self.rest.max(1) };
        steps > 0
    }
}

pub(crate) struct Timeline {
    snapshots: Snapshots,
    /// By the position from which each was taken.
    departures: BTreeMap<usize, Action>,
    /// What each [`Action::User`] among them stands for.
    interventions: BTreeMap<usize, Intervention>,
    length: usize,
}

impl Timeline {
    pub fn new(start: Cursor) -> Self {
        Self {
            snapshots: Snapshots::new(start),
            departures: BTreeMap::new(),
            interventions: BTreeMap::new(),
            length: 0,
        }
    }

    /// How many steps are recorded.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The recorded action, or else the default schedule's.
    pub fn upcoming(&self, cursor: &Cursor) -> Option<Action> {
        self.departures.get(&cursor.position).copied().or_else(|| cursor.world.suggested())
    }

    /// Makes `action` the one that follows the recording, in place of the default schedule's.
    pub fn depart(&mut self, action: Action) {
        self.departures.insert(self.length, action);
    }

    pub fn intervene(&mut self, intervention: Intervention) {
        self.interventions.insert(self.length, intervention);
        self.depart(Action::User);
    }

    pub fn intervention_at(&self, position: usize) -> Option<&Intervention> {
        self.interventions.get(&position)
    }

    /// The first position from this one on where the run leaves the default schedule, or else its end.
    pub fn next_departure(&self, position: usize) -> usize {
        self.departures.range(position..).next().map_or(self.length, |(&at, _)| at.min(self.length))
    }

    pub fn forget_after(&mut self, position: usize) {
        self.length = position;
        self.departures.split_off(&position);
        self.interventions.split_off(&position);
        self.snapshots.forget_after(position);
    }

    /// Takes the [upcoming](Timeline::upcoming) action, and records it if it is new.
    pub fn play(&mut self, cursor: &mut Cursor, action: Action, sink: &mut dyn Sink) -> Effect {
        let effect = self.apply(cursor, action, sink);
        self.length = self.length.max(cursor.position);
        let wide =
            (cursor.position / PARTS_OF_A_RUN).next_power_of_two().clamp(WIDE_INTERVALS.0, WIDE_INTERVALS.1);
        let interval = if sink.listening() { CLOSE_INTERVAL } else { wide };
        if cursor.position.is_multiple_of(interval) {
            self.snapshots.keep(cursor);
        }
        effect
    }

    /// Takes many upcoming actions at once if they have no events, but none past `end`, and records the new ones.
    pub fn play_sprint(&mut self, cursor: &mut Cursor, end: usize) -> bool {
        let has_moved = self.sprint(cursor, end);
        self.length = self.length.max(cursor.position);
        if has_moved && cursor.position.is_multiple_of(LONGEST_SPRINT) {
            self.snapshots.keep(cursor);
        }
        has_moved
    }

    /// The same without recording, so `end` is not past the recording.
    pub fn sprint(&self, cursor: &mut Cursor, end: usize) -> bool {
        let departure = |from| self.departures.range(from..).next().map_or(end, |(&at, _)| at.min(end));
        cursor.position >= cursor.next_sprint && cursor.sprint(departure(cursor.position))
    }

    fn apply(&self, cursor: &mut Cursor, action: Action, sink: &mut dyn Sink) -> Effect {
        let effect = match self.interventions.get(&cursor.position) {
            Some(intervention) => {
                cursor.world.intervene(intervention, sink);
                Effect::default()
            }
            None => cursor.world.apply(action, sink),
        };
        cursor.position += 1;
        cursor.last = Some(action);
        if matches!(action, Action::Fabric(_) | Action::Interfere(_)) {
            cursor.last_traffic = cursor.position;
        }
        effect
    }

    /// Takes one recorded step. False at the end of the recording.
    pub fn replay(&self, cursor: &mut Cursor, sink: &mut dyn Sink) -> bool {
        let recorded = (cursor.position < self.length).then(|| self.upcoming(cursor)).flatten();
        recorded.map(|action| self.apply(cursor, action, sink)).is_some()
    }

    /// Replays in silence up to `position`, or to the end of the recording.
    pub fn wind(&self, cursor: &mut Cursor, position: usize) {
        let nearest = self.snapshots.at_or_before(position);
        if !(nearest.position..=position).contains(&cursor.position) {
            *cursor = nearest.clone();
        }
        let end = position.min(self.length);
        while cursor.position < end && (self.sprint(cursor, end) || self.replay(cursor, &mut Silent)) {}
    }

    pub fn cursor_at(&self, position: usize) -> Cursor {
        let mut cursor = self.snapshots.at_or_before(position).clone();
        self.wind(&mut cursor, position);
        cursor
    }

    /// Leaves snapshots on the way to `position` and one there, unless `goes_on` stops it first.
    pub fn pave(&mut self, position: usize, goes_on: &mut dyn FnMut() -> bool) -> bool {
        let position = position.min(self.length);
        let mut cursor = self.snapshots.at_or_before(position).clone();
        while cursor.position < position
            && let Some(action) = self.upcoming(&cursor)
        {
            let has_sprinted = self.play_sprint(&mut cursor, position);
            if !has_sprinted {
                self.play(&mut cursor, action, &mut Silent);
            }
            if (has_sprinted || cursor.position.is_multiple_of(STEPS_PER_GLANCE)) && !goes_on() {
                break;
            }
        }
        self.snapshots.keep(&cursor);
        cursor.position == position
    }

    /// Keeps a snapshot of a place that will soon be wanted again.
    pub fn keep(&mut self, cursor: &Cursor) {
        self.snapshots.keep(cursor);
    }
}
