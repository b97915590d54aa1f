//! Busy polling. A thread that would only go round the same loop is parked. One that counts its turns or
//! watches the clock goes on, and time passes ever faster while it finds nothing.

use cvm::{Pace, Stop, WaitOn};

use super::{Thread, World};
use crate::event::Silent;
use crate::fingerprint;
use crate::verbs::QpState;

/// The longest loop, in statements, that is recognised.
const LONGEST_LOOP: u32 = 256;
/// What the first poll that finds nothing costs. Each further one costs this much more, up to the limit.
const POLL_NANOSECONDS: u64 = 100;
const LONGEST_POLL_NANOSECONDS: u64 = 100_000;

impl World {
    /// Follows a stretch in which `thread` changed nothing outside itself. It does not look for a loop
    /// before the stretch numbered `patience`, and after that ever more rarely.
    pub(super) fn idle(&mut self, thread: Thread, polled: bool, patience: u32) {
        let pacing = &mut self.pacing;
        if polled && self.fabric.next_move().is_none() {
            pacing.idle_polls = pacing.idle_polls.saturating_add(1);
            let cost = (POLL_NANOSECONDS * u64::from(pacing.idle_polls)).min(LONGEST_POLL_NANOSECONDS);
            let until_next = self.earliest_timers().next().map_or(cost, |(left, _)| left);
            self.spend(cost.min(until_next));
        }
        let quiet = self.pacing.quiet.entry(thread).or_default();
        *quiet = quiet.saturating_add(1);
        let quiet = *quiet;
        let is_worth_a_look = match self.rules.is_lesson {
            // What a search does with a state must not depend on how it got there.
            true => polled || self.could_be_written_to(thread.host),
            false => quiet >= patience && quiet.is_power_of_two(),
        };
        if is_worth_a_look && !self.has_lock_waiters(thread.host) && self.comes_back(thread) {
            self.hosts[thread.host].parked.insert(thread.id);
            self.pacing.quiet.remove(&thread);
        }
    }

    fn could_be_written_to(&self, host: usize) -> bool {
        self.fabric.adapter(host).qps.iter().any(|(_, qp)| qp.state() != QpState::Reset)
    }

    /// A loop that takes and drops a lock must go on for the sake of those who wait for it.
    pub(super) fn has_lock_waiters(&self, host: usize) -> bool {
        let wait = |thread: Thread| self.machine(host).waiting(thread.id);
        self.threads_of(host).filter_map(wait).any(|wait| matches!(wait.on, WaitOn::Lock { .. }))
    }

    /// Whether `thread` comes back to the same state by itself.
    fn comes_back(&self, thread: Thread) -> bool {
        let position = |world: &World| {
            fingerprint::of_parts(|state| world.machine(thread.host).hash_thread(thread.id, state))
        };
        let (start, mut probe) = (position(self), self.clone());
        for _ in 0..LONGEST_LOOP {
            let stretch = probe.execute(thread, Pace::fuel(1), self.pacing.runs_in_slices, &mut Silent);
            if stretch.reached_outside || !matches!(stretch.stop, Stop::OutOfFuel | Stop::Yielded) {
                return false;
            }
            if position(&probe) == start
                && fingerprint::of(probe.machine(thread.host)) == fingerprint::of(self.machine(thread.host))
            {
                return true;
            }
        }
        false
    }
}
