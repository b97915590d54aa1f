//! Busy polling. A thread that would only go round the same loop is parked. One that counts its turns or
//! watches the clock goes on, and time passes ever faster while it finds nothing.

use cvm::{Pace, Split, Stop, WaitOn};

use super::{Thread, World};
use crate::event::Silent;
use crate::verbs::QpState;

/// The longest loop, in statements, that is recognised.
const LONGEST_LOOP: u32 = 256;
/// What the first poll that finds nothing costs. Each further one costs this much more, up to the limit.
const POLL_NANOSECONDS: u64 = 100;
const LONGEST_POLL_NANOSECONDS: u64 = 100_000;
/// A poller that shares its process is stopped at each of this many statements after its poll, in turn.
const STOPPING_PLACES: u32 = 64;
/// The quiet slices, and the quiet steps, that such a poller gets before it may be parked.
const PATIENCE_WITH_RIVALS: (u32, u32) = (4 * STOPPING_PLACES, 8);
/// A parked thread wakes at once, so a loop that sleeps is parked only when one sleep is little beside its wait.
const PATIENCE_WITH_SLEEPS: u32 = 128;

/// What becomes of a thread that goes on by itself.
enum Outlook {
    /// To the very state that it is in.
    ComesBack,
    /// It does something that its own memory does not show.
    HeadsOut,
    Unknown,
}

impl World {
    /// Follows a stretch in which `thread` changed nothing outside itself. It does not look for a loop
    /// before the stretch numbered `patience`, and after that ever more rarely.
    pub(super) fn idle(&mut self, thread: Thread, polled: bool, patience: u32) {
        if polled && self.is_fabric_still() {
            self.pacing.idle_polls = self.pacing.idle_polls.saturating_add(1);
            self.spend_polling();
        }
        let is_worth_a_look = match self.rules.is_lesson {
            // What a search does with a state must not depend on how it got there.
            true => polled || self.could_be_written_to(thread.host),
            false => self.runs_out_of_patience(thread, polled, patience),
        };
        let may_sleep = self.pacing.pollers.contains(&thread)
            && self.pacing.quiet.get(&thread).is_some_and(|&quiet| quiet >= PATIENCE_WITH_SLEEPS);
        if !is_worth_a_look || self.pacing.heading_out == Some(thread) || self.has_lock_waiters(thread.host) {
            return;
        }
        match self.outlook(thread, may_sleep) {
            Outlook::ComesBack => {
                self.hosts[thread.host].parked.insert(thread.id);
                self.pacing.quiet.remove(&thread);
            }
            // Elsewhere time passes with each step, and patience keeps the looks rare.
            Outlook::HeadsOut if self.rules.is_lesson => self.pacing.heading_out = Some(thread),
            Outlook::HeadsOut | Outlook::Unknown => {}
        }
    }

    fn runs_out_of_patience(&mut self, thread: Thread, polled: bool, patience: u32) -> bool {
        // A loop is only recognised from the start of a statement.
        if self.is_preemptive() && self.machine(thread.host).next_statement(thread.id).is_none() {
            return false;
        }
        let quiet = self.pacing.quiet.entry(thread).or_default();
        *quiet = quiet.saturating_add(1);
        let quiet = *quiet;
        if quiet == 1 {
            // This thread may be starting to spin on a lock that a parked one holds.
            self.unpark(thread.host);
        }
        let patience = match polled && self.has_rivals(thread) {
            true if self.pacing.runs_in_slices => PATIENCE_WITH_RIVALS.0,
            true => PATIENCE_WITH_RIVALS.1,
            false => patience,
        };
        quiet >= patience && quiet.is_power_of_two()
    }

    /// The quiet steps that `thread` can take before one of them might be followed by a look for a loop.
    pub(super) fn quiet_steps_before_a_look(&self, thread: Thread) -> u64 {
        let next = u64::from(self.pacing.quiet.get(&thread).copied().unwrap_or(0)) + 1;
        next.next_power_of_two() - next
    }

    /// Whether another thread of the process might want a lock that `thread` holds while it polls.
    fn has_rivals(&self, thread: Thread) -> bool {
        let machine = self.machine(thread.host);
        let is_joining = |id| machine.waiting(id).is_some_and(|wait| matches!(wait.on, WaitOn::Thread(_)));
        self.threads_of(thread.host)
            .any(|other| other != thread && !machine.has_ended(other.id) && !is_joining(other.id))
    }

    /// A slice that always ended at the poll would never show rivals the loop's lock when it is free.
    pub(super) fn slice_after_poll(&self, thread: Thread) -> Option<u64> {
        self.is_polling_among_rivals(thread).then(|| (1 + self.pacing.idle_polls % STOPPING_PLACES).into())
    }

    pub(super) fn is_polling_among_rivals(&self, thread: Thread) -> bool {
        self.pacing.pollers.contains(&thread) && self.has_rivals(thread)
    }

    /// Keeps track of who is in a polling loop. Time passes all round one, so that a rival's sleep does not
    /// always end at the poll.
    pub(super) fn note_polling(&mut self, thread: Thread, polled: bool, reached_outside: bool) {
        if polled {
            self.pacing.pollers.insert(thread);
        } else if self.pacing.pollers.contains(&thread) {
            if !reached_outside && self.is_fabric_still() && self.has_rivals(thread) {
                self.spend_polling();
            }
            if reached_outside || self.pacing.runs_in_slices {
                self.pacing.pollers.remove(&thread);
            }
        }
    }

    fn spend_polling(&mut self) {
        let cost = (POLL_NANOSECONDS * u64::from(self.pacing.idle_polls)).min(LONGEST_POLL_NANOSECONDS);
        let until_next = self.until_next_timer().unwrap_or(cost);
        self.spend(cost.min(until_next));
    }

    fn could_be_written_to(&self, host: usize) -> bool {
        self.fabric.adapter(host).qps.iter().any(|(_, qp)| qp.state() != QpState::Reset)
    }

    /// A loop that takes and drops a lock must go on for the sake of those who wait for it.
    pub(super) fn has_lock_waiters(&self, host: usize) -> bool {
        let wait = |thread: Thread| self.machine(host).waiting(thread.id);
        self.threads_of(host).filter_map(wait).any(|wait| matches!(wait.on, WaitOn::Lock { .. }))
    }

    fn outlook(&self, thread: Thread, may_sleep: bool) -> Outlook {
        let (start, mut probe, mut fuel) = (self.machine(thread.host), self.clone(), 1);
        let statement = start.next_statement(thread.id);
        // A thread that stands before a shared operation is found there again only by stopping before each.
        let is_mid_statement = self.is_lesson_on_hosts() && statement.is_none();
        let by_operations = Pace { split: Split::Always, ..Pace::fuel(LONGEST_LOOP.into()) };
        for _ in 0..LONGEST_LOOP {
            let pace = if is_mid_statement { by_operations } else { Pace::fuel(fuel) };
            let stretch = probe.execute(thread, pace, self.pacing.runs_in_slices, &mut Silent);
            // After a stop within a statement, only the rest of it is run, so that no position is passed over.
            fuel = u64::from(stretch.stop == Stop::OutOfFuel);
            let machine = &mut probe.hosts[thread.host].machine;
            match stretch.stop {
                _ if stretch.reached_outside => return Outlook::HeadsOut,
                Stop::OutOfFuel | Stop::Yielded | Stop::Shared => {}
                Stop::Waiting
                    if may_sleep
                        && machine.waiting(thread.id).is_some_and(|wait| wait.on == WaitOn::Time) =>
                {
                    machine.time_out(thread.id)
                }
                _ => return Outlook::Unknown,
            }
            if machine.next_statement(thread.id) == statement && machine.repeats(start) {
                return Outlook::ComesBack;
            }
        }
        Outlook::Unknown
    }
}
