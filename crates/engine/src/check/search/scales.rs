//! A running estimate of the memory that a search holds.

use std::collections::VecDeque;

pub(crate) const MOST_BYTES: u64 = 1 << 30;
/// A fingerprint, a parent and a few edges.
const VISITED_BYTES: u64 = 100;
/// One state in so many is weighed. It is prime, so that actors who take turns are all met.
const INTERVAL: u32 = 7;

#[derive(Default)]
pub(super) struct Scales {
    queued: u32,
    /// The number of each weighed state in the frontier, and the bytes that it stands for.
    samples: VecDeque<(u32, u64)>,
    frontier_bytes: u64,
}

impl Scales {
    /// Counts a state that joins the frontier, whose oldest is `oldest`. `weigh` gives what it does not share
    /// with the one before it.
    pub(super) fn add(&mut self, number: u32, oldest: u32, weigh: impl FnOnce() -> u64) {
        self.queued += 1;
        if !self.queued.is_multiple_of(INTERVAL) {
            return;
        }
        while let Some((_, bytes)) = self.samples.pop_front_if(|(sampled, _)| *sampled < oldest) {
            self.frontier_bytes -= bytes;
        }
        let bytes = weigh() * u64::from(INTERVAL);
        self.samples.push_back((number, bytes));
        self.frontier_bytes += bytes;
    }

    pub(super) fn are_overloaded(&self, states: u32) -> bool {
        self.frontier_bytes + VISITED_BYTES * u64::from(states) > MOST_BYTES
    }
}
