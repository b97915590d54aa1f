//! The schedules that the systematic part of a hunt has yet to try.

use std::collections::BTreeSet;

use crate::timing::Departure;

pub(super) const MOST_DEPARTURES: usize = 2;

/// Fewer departures come first, and then first visits to a place, so that a loop does not use up the hunt.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    count: usize,
    visit: u32,
    /// Keeps them in the order in which they were found.
    serial: u64,
    departures: Vec<Departure>,
}

pub(super) struct Candidates {
    waiting: BTreeSet<Candidate>,
    /// More could never be tried.
    room: usize,
    pub with_loss: bool,
    /// How many have been found with one departure, and with two.
    pub singles: u64,
    pub pairs: u64,
}

impl Candidates {
    /// Starts with the undisturbed run.
    pub fn new(room: usize, with_loss: bool) -> Self {
        let undisturbed = Candidate { count: 0, visit: 0, serial: 0, departures: Vec::new() };
        Self { waiting: [undisturbed].into(), room, with_loss, singles: 0, pairs: 0 }
    }

    /// `next` would come after `earlier`, at a place that the run has been at `visit` times before.
    pub fn offer(&mut self, earlier: &[Departure], next: Departure, visit: u32) {
        let count = earlier.len() + 1;
        *if count == 1 { &mut self.singles } else { &mut self.pairs } += 1;
        if self.waiting.len() >= self.room {
            if self.waiting.last().is_some_and(|last| (last.count, last.visit) <= (count, visit)) {
                return;
            }
            self.waiting.pop_last();
        }
        let departures = [earlier, &[next]].concat();
        self.waiting.insert(Candidate { count, visit, serial: self.singles + self.pairs, departures });
    }

    pub fn has_singles(&self) -> bool {
        self.waiting.first().is_some_and(|first| first.count <= 1)
    }

    pub fn take(&mut self) -> Option<Vec<Departure>> {
        self.waiting.pop_first().map(|candidate| candidate.departures)
    }
}
