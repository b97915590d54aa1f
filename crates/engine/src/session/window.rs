//! The part of a run that is told in words and pictures. A lesson's is the whole run. A program's follows
//! the position, and is made again by replay wherever that goes.

use std::ops::Range;

use super::{Course, Session, pictures};
use crate::aside::Site;
use crate::event::{Event, Gist};
use crate::explain;
use crate::timeline::{Cursor, Timeline};
use crate::view::{Journal, Piece, Scene, Step};
use crate::world::{Action, Effect, World};

/// The steps that are always told on each side of the position. A new window has twice as many.
const REACH: usize = 40;
/// The most steps told at once.
const MOST_TOLD: usize = 16_384;
/// The steps before a window, or before the latest packet, whose traffic is known too.
const HISTORY: usize = 2048;

pub(super) struct Window {
    /// How many steps lie before it.
    pub first: usize,
    pub steps: Vec<Step>,
    /// One for each position, so one more than there are steps.
    pub scenes: Vec<Scene>,
    pub journal: Journal,
    pub output: Vec<Piece>,
}

impl Window {
    pub fn new(first: usize, scene: Scene, journal: Journal) -> Self {
        Self { first, steps: Vec::new(), scenes: vec![scene], journal, output: Vec::new() }
    }

    pub fn end(&self) -> usize {
        self.first + self.steps.len()
    }

    /// Takes a step from the end of the window, and adds it there.
    pub fn tell(
        &mut self,
        timeline: &mut Timeline,
        cursor: &mut Cursor,
        action: Action,
        course: &Option<Course>,
    ) -> (Effect, Vec<Event>) {
        let (actor, origin) = (cursor.world.actor(action), origin(&cursor.world, action));
        let mut events = Vec::new();
        let effect = timeline.play(cursor, action, &mut events);
        let Cursor { world, position, .. } = &*cursor;
        let scene =
            self.scenes[self.steps.len()].next(pictures(course), Some(&actor), &events, *position, world);
        let mut step = explain::step(actor, origin, &events, world);
        step.notes.extend_from_slice(scene.remarks());
        self.scenes.push(scene);
        self.steps.push(step);
        self.journal.record(*position, world.clock(), &events);
        self.output.extend(printed(cursor, &events));
        (effect, events)
    }

    /// `position` is not before the window.
    pub fn truncate(&mut self, position: usize) {
        self.steps.truncate(position - self.first);
        self.scenes.truncate(position - self.first + 1);
        self.journal.truncate(position);
        self.output.truncate(self.output.partition_point(|piece| piece.position <= position));
    }
}

/// What the step that led to `cursor` printed.
pub(super) fn printed(cursor: &Cursor, events: &[Event]) -> Option<Piece> {
    let host = events.iter().find_map(|event| match event {
        Event::Output { host, .. } => Some(*host),
        _ => None,
    })?;
    let printer = cursor.last.filter(|_| cursor.world.host_count() > 1).map(|last| cursor.world.actor(last));
    Some(Piece { position: cursor.position, host, printer, text: explain::output(events) })
}

impl Session {
    /// Brings the window to the position.
    pub(super) fn look_around(&mut self) {
        let (position, window) = (self.position(), &self.window);
        let is_near = window.first <= position.saturating_sub(REACH) && position <= window.end() + 2 * REACH;
        if self.course.is_none() && (!is_near || window.steps.len() > MOST_TOLD) {
            self.open_window(position.saturating_sub(2 * REACH));
        }
        if self.window.end() < (position + REACH).min(self.length()) {
            let mut cursor = self.timeline.cursor_at(self.window.end());
            while cursor.position < (position + 2 * REACH).min(self.length())
                && let Some(action) = self.timeline.upcoming(&cursor)
            {
                self.window.tell(&mut self.timeline, &mut cursor, action, &self.course);
                self.add_lane(cursor.world.actor(action));
            }
        }
        self.extend_lanes();
    }

    /// Where the replay for a window at `position` begins.
    pub(super) fn approach_to(position: usize) -> usize {
        position.saturating_sub(2 * REACH + HISTORY)
    }

    fn open_window(&mut self, first: usize) {
        let (mut journal, cursor) = self.journal_up_to(first);
        // After a long silence, the ladder still shows the latest traffic.
        if cursor.last_traffic > 0 && cursor.last_traffic + HISTORY / 2 < first {
            let latest = cursor.last_traffic.saturating_sub(HISTORY / 2)..=cursor.last_traffic;
            journal = match self.window.journal.covers(latest) {
                true => std::mem::take(&mut self.window.journal),
                false => self.journal_up_to(cursor.last_traffic).0,
            };
            journal.truncate(cursor.last_traffic);
        }
        self.timeline.keep(&cursor);
        self.window = Window::new(first, Scene::default(), journal);
    }

    fn journal_up_to(&self, end: usize) -> (Journal, Cursor) {
        self.journal_of(end.saturating_sub(HISTORY)..end)
    }

    pub(super) fn journal_of(&self, Range { start, end }: Range<usize>) -> (Journal, Cursor) {
        let mut cursor = self.timeline.cursor_at(start);
        let (mut journal, mut gist) = (Journal::starting_at(cursor.position, &cursor.world), Gist::default());
        while cursor.position < end {
            if self.timeline.sprint(&mut cursor, end.min(self.length())) {
                journal.record_silence_until(cursor.position);
            } else if self.timeline.replay(&mut cursor, &mut gist) {
                journal.record(cursor.position, cursor.world.clock(), &gist.0);
                gist.0.clear();
            } else {
                break;
            }
        }
        (journal, cursor)
    }
}

/// The line from which `action` starts.
pub(super) fn origin(world: &World, action: Action) -> Option<Site> {
    world.place(action.thread()?)
}
