//! The one liberty of hostile timing: whoever would move next is held up, and the others go on.
//!
//! A hold-up ends when its time is over, or sooner if nothing else can happen. One in the network gives way
//! to the adapters' and the kernel's timers, so it never causes a retransmission or a time-out.

use super::{Action, Thread, World};
use crate::event::{Event, Sink};
use crate::fabric::{Move, Role};
use crate::verbs::QpId;
use crate::words::duration;

/// A busy scheduler keeps a thread waiting for a time slice or two. A congested link pauses for less.
pub(crate) const LONGEST_FOR_THREAD: u64 = 10_000_000;
pub(crate) const LONGEST_FOR_NETWORK: u64 = 2_000_000;
/// Simulated time hardly passes while others only compute, so their steps count too.
const MOST_STEPS: u64 = 5_000;

/// Who can be held up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Party {
    Thread(Thread),
    /// An adapter's work for one half of a QP, with the DMA that it needs.
    Sender {
        host: usize,
        qp: QpId,
        role: Role,
    },
    /// All the packets that have left this host. They keep their order.
    Path(usize),
}

impl Party {
    pub fn longest_hold_up(self) -> u64 {
        if self.is_thread() { LONGEST_FOR_THREAD } else { LONGEST_FOR_NETWORK }
    }

    fn is_thread(self) -> bool {
        matches!(self, Party::Thread(_))
    }
}

#[derive(Clone, Copy, Debug)]
struct HoldUp {
    party: Party,
    since: u64,
    until: u64,
    last_step: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HoldUps {
    active: Vec<HoldUp>,
    /// The nanoseconds that those which are over have lasted.
    pub spent: u64,
}

impl HoldUps {
    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    fn of(&self, party: Party) -> Option<&HoldUp> {
        self.active.iter().find(|hold_up| hold_up.party == party)
    }
}

impl World {
    pub(super) fn party(&self, action: Action) -> Option<Party> {
        Some(match action {
            Action::Thread(thread) => Party::Thread(thread),
            Action::Fabric(Move::Transmit { host, qp, role }) => Party::Sender { host, qp, role },
            Action::Fabric(Move::Deliver(id)) => {
                Party::Path(self.fabric.flight(id).filter(|flight| flight.delay == 0)?.from)
            }
            _ => return None,
        })
    }

    /// Who could be held up in place of `action`, to some effect. Nobody is until every host has started,
    /// since a person starts the next only when the one before is ready.
    pub fn may_hold_up(&self, action: Action) -> Option<Party> {
        let party = self.party(action).filter(|party| self.pacing.hold_ups.of(*party).is_none())?;
        let matters = |thread| self.is_contended(thread) || self.until_next_timer().is_some();
        (self.started == self.hosts.len() && action.thread().is_none_or(matters)).then_some(party)
    }

    pub(super) fn hold_up(&mut self, party: Party, nanoseconds: u64, sink: &mut dyn Sink) {
        let (since, last_step) = (self.clock, self.pacing.steps + MOST_STEPS);
        let until = since.saturating_add(nanoseconds);
        self.pacing.hold_ups.active.push(HoldUp { party, since, until, last_step });
        if sink.listening() {
            let clause = format!("holds up {} for up to {}", self.party_name(party), duration(nanoseconds));
            sink.event(Event::HeldUp(clause));
        }
    }

    pub fn party_name(&self, party: Party) -> String {
        match party {
            Party::Thread(thread) => self.thread_name(thread),
            Party::Sender { host, qp, role } => {
                let work = if role == Role::Requester { "requests" } else { "answers" };
                format!("the {work} of {}", self.on_host(host, &qp.to_string()))
            }
            Party::Path(_) if self.hosts.len() == 1 => "the packets in flight".into(),
            Party::Path(host) => format!("the packets from {}", self.fabric.name(host)),
        }
    }

    /// Ends the hold-ups whose time is over, and that of who has just moved all the same.
    pub(super) fn release(&mut self, mover: Option<Party>) {
        let (clock, steps) = (self.clock, self.pacing.steps);
        let is_over =
            |held: &HoldUp| Some(held.party) == mover || clock >= held.until || steps >= held.last_step;
        while let Some(index) = self.pacing.hold_ups.active.iter().position(is_over) {
            let HoldUp { party, since, until, last_step } = self.pacing.hold_ups.active.remove(index);
            let end = if steps >= last_step { until } else { until.min(clock) };
            self.pacing.hold_ups.spent = self.pacing.hold_ups.spent.saturating_add(end - since);
            if let Party::Thread(thread) = party {
                // A poller may have been parked meanwhile, with a lock that this thread wants.
                self.unpark(thread.host);
                self.pacing.cut_in(thread);
            }
        }
    }

    /// Whether the adapters and the network will do nothing for now.
    pub(super) fn is_fabric_still(&self) -> bool {
        !self.fabric.is_busy() || self.pacing.hold_ups.active.iter().any(|held| !held.party.is_thread())
    }

    /// Those of `actions` that are not held up. If all are, it is the first timer or hold-up to end.
    pub(super) fn without_held_up(&self, mut actions: Vec<Action>) -> Vec<Action> {
        let is_of_thread = |timer| matches!(timer, Action::Timer(_));
        let is_urgent = self.earliest_timers().any(|(left, timer)| left == 0 && !is_of_thread(timer));
        let held_until = |action: &Action| {
            let party = self.party(*action).filter(|party| party.is_thread() || !is_urgent)?;
            Some(self.pacing.hold_ups.of(party)?.until)
        };
        // An action that is not held up comes first in this order.
        let Some(first) = actions.iter().copied().min_by_key(held_until) else { return actions };
        let Some(until) = held_until(&first) else {
            actions.retain(|action| held_until(action).is_none());
            return actions;
        };
        let timer = self.earliest_timers().next().filter(|&(left, timer)| {
            left < until.saturating_sub(self.clock) && (is_of_thread(timer) || !self.fabric.is_busy())
        });
        vec![timer.map_or(first, |(_, timer)| timer)]
    }
}
