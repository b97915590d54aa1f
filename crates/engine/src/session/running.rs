//! Going far quickly, in slices.

use std::collections::BTreeSet;

use super::Session;
use super::stops::{Lookout, Pause, Stops, Watchpoint};
use crate::event::Gist;
use crate::timeline::STEPS_PER_GLANCE;

/// The statements after which the caller is asked whether to go on, however few steps they took.
const STATEMENTS_PER_GLANCE: u64 = 10_000;

impl Session {
    /// Takes the steps that [`Session::step`] would, without putting them into words, until one of `stops`.
    /// Every few steps it asks `goes_on`, so that a caller with a clock can work in slices.
    pub fn run(&mut self, stops: &Stops, goes_on: &mut dyn FnMut() -> bool) -> Pause {
        let mut lookout = Lookout::new(stops, self.world());
        let (start, mut gist, mut work) = (self.position(), Gist::default(), 0);
        let pause = loop {
            let Some(action) = self.timeline.upcoming(&self.present).filter(|_| !self.is_exhausted()) else {
                break Pause::Still;
            };
            if self.position() > start
                && let Some(pause) = lookout.before(action, self.world())
            {
                break pause;
            }
            if work >= STATEMENTS_PER_GLANCE {
                if !goes_on() {
                    break Pause::Interrupted;
                }
                work = 0;
            }
            if stops.breakpoints.values().all(BTreeSet::is_empty)
                && stops.watchpoints.is_empty()
                && let steps @ 1.. = self.sprint(usize::MAX)
            {
                work += steps as u64;
                continue;
            }
            gist.0.clear();
            let statements = self.advance(action, self.course.is_some(), &mut gist);
            work += statements.max(STATEMENTS_PER_GLANCE.div_ceil(STEPS_PER_GLANCE as u64));
            if let Some(pause) = lookout.after(action, &gist.0, self.world()) {
                break pause;
            }
        };
        self.look_around();
        pause
    }

    /// Takes up to `most` upcoming steps at once, if they only compute. Says how many.
    pub(super) fn sprint(&mut self, most: usize) -> usize {
        let start = self.position();
        self.timeline.play_sprint(&mut self.present, start.saturating_add(most).min(self.most_steps));
        self.position() - start
    }

    /// Does the slow part of a far [`Session::seek`] without moving, until `goes_on` says to stop. Once it
    /// has returned true, that seek is quick.
    pub fn prepare_seek(&mut self, position: usize, goes_on: &mut dyn FnMut() -> bool) -> bool {
        let position = position.min(self.length());
        (self.window.first..=self.window.end()).contains(&position)
            || self.timeline.pave(Self::approach_to(position), goes_on)
    }

    /// The present value of a watchpoint, or why it has none.
    pub fn watched(&self, watchpoint: &Watchpoint) -> Result<String, String> {
        watchpoint.describe(self.world())
    }
}
