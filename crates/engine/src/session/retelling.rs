//! More of a run than its window holds, made again by replay for an export.

use std::ops::Range;

use super::Session;
use super::window::origin;
use crate::explain;
use crate::lesson::{Lesson, Scenario};
use crate::view::{Cluster, Ladder, Step};

/// The steps before the latest packet, and after it, whose traffic a long ladder knows.
const LADDER_HISTORY: usize = 100_000;
const LADDER_AFTERMATH: usize = 2048;

impl Session {
    pub(crate) fn lesson_and_scenario(&self) -> Option<(&Lesson, &Scenario)> {
        let course = self.course.as_ref()?;
        Some((&course.lesson, course.lesson.find_scenario(&course.scenario).ok()?))
    }

    /// The steps taken from each of these positions.
    pub(crate) fn retell(&self, positions: Range<usize>) -> Vec<Step> {
        let first = self.window.first;
        if first <= positions.start && positions.end <= self.window.end() {
            return self.window.steps[positions.start - first..positions.end - first].to_vec();
        }
        let mut cursor = self.timeline.cursor_at(positions.start);
        let tell = |_| {
            let action = self.timeline.upcoming(&cursor)?;
            let (actor, origin) = (cursor.world.actor(action), origin(&cursor.world, action));
            let mut events = Vec::new();
            self.timeline.replay(&mut cursor, &mut events);
            Some(explain::step(actor, origin, &events, &cursor.world))
        };
        positions.map_while(tell).collect()
    }

    /// The latest `most` rungs, however many steps of polling lie between them.
    pub(crate) fn long_ladder(&self, most: usize) -> Ladder {
        let (cluster, last) = (self.cluster(), self.present.last_traffic);
        let known = cluster.ladder(most);
        if !known.has_earlier || known.rungs.len() == most {
            return known;
        }
        let end = self.position().min(last + LADDER_AFTERMATH);
        let (journal, _) = self.journal_of(last.saturating_sub(LADDER_HISTORY)..end);
        Cluster { journal: &journal, ..cluster }.ladder(most)
    }
}
