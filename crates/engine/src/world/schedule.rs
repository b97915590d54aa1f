//! Who moves when nobody chooses. The timing is that of a quiet machine: an adapter gets to a request a
//! moment after the post, which is later than the next few statements and sooner than any system call.

use std::collections::{BTreeMap, BTreeSet};

use cvm::Stop;

use super::holdups::HoldUps;
use super::{Action, Effect, Thread, World};
use crate::event::Sink;
use crate::fabric::{Move, Traffic};
use crate::verbs::QpId;

/// Steps in a row after which an actor yields to the next, so that a spinning thread cannot starve the rest.
const LONGEST_TURN: u32 = 200;
/// The statements that a thread runs between posting a request and the adapter's turn.
const HEAD_START: u64 = 100;
/// A slice grows from the first to the second while its thread only computes.
const SLICES: (u64, u64) = (1_000, 64_000);
/// The statements in which a thread that gets a completion event arms its CQ again.
const REARMING: u64 = 8;
/// The statements that a receiver can run while a packet is on its way.
const FLIGHT_TIME: u64 = 300;
/// The least that a turn counts against a run's limit, so that loops of sleeps and retries end too.
const LEAST_COST_OF_A_TURN: u64 = 50;

/// The turns, or single steps, that a process's other threads get before one that a disconnect has woken. On
/// hardware that takes far longer than the last completions, and programs count on it when they free a connection.
const DISCONNECT_LAG: (u32, u32) = (32, 400);

/// What the default schedule remembers. It is not part of the state.
#[derive(Clone, Debug, Default)]
pub(super) struct Pacing {
    pub runs_in_slices: bool,
    /// The actions applied so far.
    pub steps: u64,
    pub hold_ups: HoldUps,
    /// The thread that moved last, unless it has to give way.
    current: Option<Thread>,
    last: Option<Thread>,
    steps_in_turn: u32,
    /// Statements run since the adapters were given something to do.
    lead: u64,
    slice: u64,
    /// The thread whose system call is waiting for the adapters to finish.
    interrupted: Option<Thread>,
    /// How often a thread that a disconnect has woken has been passed over.
    lag: u32,
    /// Polls that found nothing since an adapter last had news.
    pub idle_polls: u32,
    /// For each thread, its stretches in a row that changed nothing.
    pub quiet: BTreeMap<Thread, u32>,
    /// The threads that have just polled in vain.
    pub pollers: BTreeSet<Thread>,
    /// A thread that, if nobody else moves, is known to reach outside itself. So it is in no idle loop.
    pub heading_out: Option<Thread>,
    /// How many of the adapters' timers have run out since a thread moved or an adapter had news, and whose.
    pub lone_retries: u32,
    pub retriers: BTreeSet<(usize, QpId)>,
    /// The latest host to start, and since when it has been able to receive.
    pub receiving_since: Option<(usize, u64)>,
    /// When the last host exited.
    pub closing_since: Option<u64>,
    /// An empty list, kept for its capacity.
    pub spare: Vec<Traffic>,
}

impl Pacing {
    /// `thread` moves before any other.
    pub fn cut_in(&mut self, thread: Thread) {
        if self.last != Some(thread) {
            (self.current, self.steps_in_turn) = (Some(thread), 0);
        }
    }

    /// What is known of a thread's way ahead holds only while it alone moves.
    pub fn keep_outlook_of(&mut self, mover: Option<Thread>) {
        self.heading_out.take_if(|thread| Some(*thread) != mover);
    }

    /// Something has happened after which a retry may fare better.
    pub fn forget_retries(&mut self) {
        if std::mem::take(&mut self.lone_retries) > 0 {
            self.retriers.clear();
        }
    }
}

impl World {
    pub(super) fn note_pace(&mut self, action: Action, effect: Effect, is_out_of_turn: bool) {
        let is_fabric_busy = self.fabric.is_busy();
        let is_polling = action.thread().is_some_and(|thread| self.is_polling_among_rivals(thread));
        let pacing = &mut self.pacing;
        pacing.steps += 1;
        match action {
            // The sender keeps its turn.
            Action::Thread(_) if is_out_of_turn && !effect.polled_in_vain => {
                pacing.lead += effect.statements.max(1)
            }
            Action::Thread(thread) => {
                pacing.steps_in_turn =
                    if pacing.current == Some(thread) { pacing.steps_in_turn + 1 } else { 1 };
                // A poller may hold a lock at its poll, so it gives way at its other lines too.
                let gives_way = effect.polled_in_vain || is_polling || pacing.steps_in_turn >= LONGEST_TURN;
                (pacing.current, pacing.last) = ((!gives_way).then_some(thread), Some(thread));
                pacing.lead = if is_fabric_busy { pacing.lead + effect.statements } else { 0 };
                pacing.forget_retries();
                self.note_lag();
            }
            Action::Worker(_) => (pacing.current, pacing.last) = (None, None),
            Action::Timer(_)
            | Action::Alarm(..)
            | Action::Interfere(_)
            | Action::HoldUp(..)
            | Action::User => {}
            Action::Fabric(next) => {
                // Once the adapters have begun, they finish.
                pacing.lead = if is_fabric_busy { HEAD_START } else { 0 };
                if let Move::Expire { host, qp } = next {
                    pacing.lone_retries = pacing.lone_retries.saturating_add(1);
                    pacing.retriers.insert((host, qp));
                }
            }
        }
    }

    /// The same for so many steps of one statement each, by a thread that nobody else could follow.
    pub(super) fn note_sprint(&mut self, thread: Thread, steps: u64) {
        let pacing = &mut self.pacing;
        let before = if pacing.current == Some(thread) { pacing.steps_in_turn } else { 0 };
        pacing.steps += steps - 1;
        pacing.steps_in_turn = ((u64::from(before) + steps - 1) % u64::from(LONGEST_TURN)) as u32;
        pacing.current = Some(thread);
        self.note_pace(Action::Thread(thread), Effect { statements: 1, ..Effect::default() }, false);
    }

    /// The next single step of the default schedule, with the run's timing and loss.
    pub fn suggested(&self) -> Option<Action> {
        let action = self.next_on_quiet_machine()?;
        let action = self.late_receiver(action).map_or(action, Action::Thread);
        self.mischief(action).or(Some(action))
    }

    /// Hosts really run side by side. So before a message finds no receive, a thread of its host that has
    /// only been waiting for its turn gets the time that the packet spends on the way.
    fn late_receiver(&self, next: Action) -> Option<Thread> {
        let Action::Fabric(Move::Deliver(id)) = next else { return None };
        if self.rules.is_lesson
            || !self.pacing.hold_ups.is_empty()
            || self.pacing.lead >= HEAD_START + FLIGHT_TIME
        {
            return None;
        }
        let flight = self.fabric.flight(id)?;
        let host = self.fabric.destination(&flight.parcel.packet).filter(|&host| host != flight.from)?;
        let is_busy = |thread: &Thread| self.may_step(*thread) && !self.pacing.pollers.contains(thread);
        self.fabric
            .adapter(host)
            .lacks_receive_for(&flight.parcel.packet)
            .then(|| self.threads_of(host).find(is_busy))?
    }

    pub(super) fn is_late_receiver(&self, action: Action) -> bool {
        let late = || self.late_receiver(Action::Fabric(self.fabric.next_move()?));
        action.thread().is_some_and(|thread| late() == Some(thread))
    }

    fn next_on_quiet_machine(&self) -> Option<Action> {
        // Most steps are settled without a list of all that is possible.
        if self.pacing.hold_ups.is_empty()
            && !self.has_choices()
            && self.violation.is_none()
            && self.exit_status.is_none()
        {
            let current = self.pacing.current.filter(|thread| self.may_step(*thread)).map(Action::Thread);
            if let Some(next) = self.fabric.next_move() {
                return Some(self.first_of(current, Action::Fabric(next)));
            } else if current.is_some() && self.until_next_timer() != Some(0) {
                return current;
            }
        }
        let mut actions = self.actions();
        if !self.pacing.hold_ups.is_empty() {
            actions = self.without_held_up(actions);
        } else {
            actions
                .retain(|action| action.thread().is_none_or(|thread| !self.lags(thread, DISCONNECT_LAG.1)));
        }
        let current = self.pacing.current.map(Action::Thread).filter(|action| actions.contains(action));
        let is_eager =
            |action: &&Action| matches!(action, Action::Fabric(_) | Action::Timer(_) | Action::Alarm(..));
        match actions.iter().find(is_eager) {
            Some(&eager) => Some(self.first_of(current, eager)),
            None => current.or_else(|| self.next_in_turn(&actions)),
        }
    }

    /// The current thread keeps its head start on the adapters, up to its next system call.
    fn first_of(&self, current: Option<Action>, eager: Action) -> Action {
        let is_ahead = |action: &Action| {
            self.fabric.is_busy()
                && self.pacing.lead < HEAD_START
                && action.thread().is_some_and(|thread| !self.would_make_system_call(thread))
        };
        current.filter(is_ahead).unwrap_or(eager)
    }

    fn hears_of_disconnect(&self, thread: Thread) -> bool {
        !self.rules.is_lesson
            && self.hosts[thread.host].stack.is_woken_by_disconnect(thread.id)
            && self.may_step(thread)
    }

    /// Whether `thread` lets others go first.
    fn lags(&self, thread: Thread, turns: u32) -> bool {
        self.pacing.lag < turns
            && self.hears_of_disconnect(thread)
            && self
                .threads_of(thread.host)
                .any(|other| self.may_step(other) && !self.hears_of_disconnect(other))
    }

    /// Follows a thread's move.
    fn note_lag(&mut self) {
        let is_behind_on = |host: usize| {
            self.hosts[host].stack.awaited.keys().any(|&id| self.hears_of_disconnect(Thread { host, id }))
        };
        let is_anyone_behind = !self.rules.is_lesson && (0..self.hosts.len()).any(is_behind_on);
        self.pacing.lag = if is_anyone_behind { self.pacing.lag.saturating_add(1) } else { 0 };
    }

    /// After a thread that gave way comes the next; after one that blocked or ended, the first.
    fn next_in_turn(&self, actions: &[Action]) -> Option<Action> {
        let gave_way = self.pacing.last.filter(|_| self.pacing.current.is_none());
        let later = |action: &&Action| {
            gave_way.is_some_and(|last| action.thread().is_none_or(|thread| thread > last))
        };
        actions.iter().find(later).or(actions.first()).copied()
    }

    /// Goes on with the default schedule in long strides, and says how much work that was. `None` once
    /// the run is over.
    pub fn stride(&mut self, most: u64, sink: &mut dyn Sink) -> Option<u64> {
        if self.is_over() {
            return None;
        }
        if self.adversary.is_some() {
            // Single steps, so that a seed means the same here as in a session.
            return Some(self.apply(self.suggested()?, sink).statements.max(1));
        }
        self.pacing.runs_in_slices = true;
        if let Some(statements) = self.let_rearm(sink) {
            return Some(statements);
        }
        let is_ready = |thread: &Thread| self.may_step(*thread) && !self.lags(*thread, DISCONNECT_LAG.0);
        let after = |last: Option<Thread>| {
            (last.map_or(0, |last| last.host)..self.hosts.len()).find_map(|host| {
                self.threads_of(host).find(|thread| Some(*thread) > last && is_ready(thread))
            })
        };
        let thread = || after(self.pacing.last).or_else(|| after(None));
        let timer = || self.earliest_timers().next().map(|(_, timer)| timer);
        let action = (self.busy_workers().next().map(Action::Worker))
            .or_else(|| self.fabric.next_move().map(Action::Fabric))
            .or_else(|| (self.until_next_timer() == Some(0)).then(timer)?)
            .or_else(|| thread().map(Action::Thread))
            .or_else(timer)?;
        let statements = match action {
            Action::Thread(thread) => self.take_turn(thread, most, sink),
            _ => self.apply(action, sink).statements,
        };
        Some(statements.max(LEAST_COST_OF_A_TURN))
    }

    /// A sender hears of its completion before its peer can answer. Programs that poll once for each event
    /// work only because they have armed the CQ again by then.
    fn let_rearm(&mut self, sink: &mut dyn Sink) -> Option<u64> {
        let thread = self.pacing.interrupted.take_if(|_| !self.fabric.is_busy())?;
        let adapter = self.fabric.adapter(thread.host);
        let has_event = adapter.channels.iter().any(|(channel, _)| adapter.has_event(channel.into()));
        (has_event && self.may_step(thread)).then(|| {
            self.run_slice(thread, REARMING, sink);
            self.conclude();
            REARMING
        })
    }

    fn take_turn(&mut self, thread: Thread, most: u64, sink: &mut dyn Sink) -> u64 {
        let slice = self.pacing.slice.clamp(SLICES.0, SLICES.1);
        let fuel = self.slice_after_poll(thread).unwrap_or(slice).min(most);
        let mut stretch = self.run_slice(thread, fuel, sink);
        self.pacing.slice = if stretch.reached_outside || stretch.polled_in_vain { 0 } else { 2 * slice };
        let mut statements = stretch.statements;
        // Where a slice happens to end must not decide whether a buffer was reused too soon.
        if stretch.stop == Stop::OutOfFuel && self.fabric.is_busy() {
            stretch = self.run_slice(thread, HEAD_START, sink);
            statements += stretch.statements;
        }
        self.pacing.last = Some(thread);
        self.pacing.interrupted = (stretch.stop == Stop::Yielded && self.fabric.is_busy()).then_some(thread);
        self.note_lag();
        self.pacing.forget_retries();
        self.conclude();
        statements
    }
}
