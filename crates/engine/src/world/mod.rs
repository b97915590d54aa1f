//! The whole simulated state as a plain value: list what may happen next, and apply one of those.

mod action;
mod adversary;
#[cfg(test)]
mod burst;
mod choices;
mod ending;
mod faults;
mod helpers;
mod holdups;
mod kernel;
mod last_words;
mod network;
mod polling;
mod port;
mod rules;
mod schedule;
mod services;
mod set_up;
mod sign;
mod sprint;
mod step;
mod tally;
mod user;
mod weight;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use cvm::{Location, Machine, Sources, ThreadId};

pub(crate) use crate::thread::Thread;
pub(crate) use action::Action;
#[cfg(test)]
pub(crate) use burst::Fine;
pub use faults::Faults;
pub(crate) use holdups::{LONGEST_FOR_NETWORK, LONGEST_FOR_THREAD, Party};
pub(crate) use kernel::Hold;
pub(crate) use rules::{Gate, HostRules, Rules, compile};
pub(crate) use sign::Sign;
pub(crate) use user::Intervention;

use crate::aside::{Aside, Site};
use crate::bind::{Context, Harness, Stack};
use crate::event::{Event, Sink};
use crate::fabric::{Fabric, Move};
use crate::os::System;
use crate::os::tcp::Tcp;
use crate::shared::Shared;
use crate::timers::Timers;
use crate::timing::Adversary;
use crate::violation::Violation;

/// What applying an action amounted to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effect {
    pub statements: u64,
    /// Whether another actor could tell that it happened.
    pub shared: bool,
    /// The thread looked for something that was not there.
    pub polled_in_vain: bool,
    made_system_call: bool,
}

/// Where the other threads stand with respect to the scenario's [`Gate`].
#[derive(Clone, Default, Hash)]
struct Windows {
    at_entry: BTreeSet<ThreadId>,
    passed: bool,
    /// The gated thread has had its turn.
    spent: bool,
}

/// One machine with its one process. Its adapter is in the fabric.
#[derive(Clone, Hash)]
pub(crate) struct Host {
    rules: Aside<Rc<HostRules>>,
    machine: Machine,
    stack: Stack,
    /// Threads that would only go round the same loop until something on this host changes.
    parked: BTreeSet<ThreadId>,
    /// The `argv[0]` of a process that waits for the user to start it.
    held_command: Option<String>,
    exit_status: Option<i32>,
}

impl Host {
    pub fn new(machine: Machine, rules: HostRules) -> Self {
        let stack =
            Stack { harness: Harness { editable: rules.editable, ..Harness::default() }, ..Stack::default() };
        Self {
            rules: Aside(Rc::new(rules)),
            machine,
            stack,
            parked: BTreeSet::new(),
            held_command: None,
            exit_status: None,
        }
    }

    /// Gives the host its files and input, and holds it back if there is a `held_command`.
    pub fn with(mut self, system: System, held_command: Option<String>) -> Self {
        (self.stack.system, self.held_command) = (Shared::new(system), held_command);
        self
    }
}

#[derive(Clone)]
pub(crate) struct World {
    rules: Rc<Rules>,
    adversary: Option<Rc<Adversary>>,
    hosts: Vec<Shared<Host>>,
    /// How many hosts have started. Outside a lesson, each does once the one before it has blocked.
    started: usize,
    fabric: Fabric,
    tcp: Shared<Tcp>,
    windows: Windows,
    faults_left: Faults,
    /// For each wait that has a timeout.
    timers: Timers<Thread>,
    exit_status: Option<i32>,
    violation: Option<Rc<Violation>>,
    /// Simulated nanoseconds since the start.
    clock: u64,
    /// Statements run by each thread, against the step bound.
    effort: BTreeMap<Thread, u64>,
    pacing: schedule::Pacing,
    tally: Option<Box<tally::Tally>>,
}

impl Hash for World {
    /// The clock and the effort only ever grow, so they would keep equal states apart.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.hosts, self.started, &self.fabric, &self.windows, &self.timers, self.exit_status).hash(state);
        (&self.tcp, self.faults_left).hash(state);
        self.violation.as_ref().map(|violation| violation.kind).hash(state);
    }
}

impl World {
    /// `fabric` has an adapter for each of `hosts`, of which there is at least one. Any further ones run no C.
    pub fn new(hosts: Vec<Host>, fabric: Fabric, rules: Rules) -> Self {
        Self {
            started: match rules.is_lesson {
                true => hosts.len(),
                false => hosts.iter().position(|host| host.held_command.is_none()).unwrap_or(0) + 1,
            },
            rules: Rc::new(rules),
            adversary: None,
            hosts: hosts.into_iter().map(Shared::new).collect(),
            fabric,
            tcp: Shared::default(),
            windows: Windows::default(),
            faults_left: Faults::default(),
            timers: Timers::default(),
            exit_status: None,
            violation: None,
            clock: 0,
            effort: BTreeMap::new(),
            pacing: schedule::Pacing::default(),
            tally: None,
        }
    }

    pub fn host_count(&self) -> usize {
        self.hosts.len()
    }

    pub fn machine(&self, host: usize) -> &Machine {
        &self.hosts[host].machine
    }

    pub fn sources(&self, host: usize) -> &Sources {
        self.machine(host).program().sources()
    }

    pub fn locate(&self, site: Site) -> Location {
        self.sources(site.host).locate(site.span)
    }

    pub fn host_rules(&self, host: usize) -> &HostRules {
        &self.hosts[host].rules.0
    }

    pub fn fabric(&self) -> &Fabric {
        &self.fabric
    }

    pub fn is_lesson(&self) -> bool {
        self.rules.is_lesson
    }

    /// Whether it is a lesson whose program runs on several hosts.
    fn is_lesson_on_hosts(&self) -> bool {
        self.rules.is_lesson && self.hosts.len() > 1
    }

    pub fn clock(&self) -> u64 {
        self.clock
    }

    pub fn violation(&self) -> Option<&Violation> {
        self.violation.as_deref()
    }

    /// The status of the whole run, once it is over.
    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status
    }

    /// The status of one host's process, once it has exited.
    pub fn status_of(&self, host: usize) -> Option<i32> {
        self.hosts[host].exit_status
    }

    /// Whether the run came to a good end.
    pub fn has_finished(&self) -> bool {
        self.violation.is_none() && self.exit_status.is_some()
    }

    /// It has finished, or has failed.
    fn is_over(&self) -> bool {
        self.violation.is_some() || self.exit_status.is_some()
    }

    /// Every thread that there has been, host by host.
    pub fn threads(&self) -> impl Iterator<Item = Thread> + Clone {
        (0..self.hosts.len()).flat_map(|host| self.threads_of(host))
    }

    fn threads_of(&self, host: usize) -> impl Iterator<Item = Thread> + Clone + use<> {
        (0..self.machine(host).thread_count()).map(move |id| Thread { host, id: ThreadId(id) })
    }

    pub fn has_exited(&self, host: usize) -> bool {
        self.hosts[host].exit_status.is_some()
    }

    pub fn has_ended(&self, thread: Thread) -> bool {
        self.exit_status.is_some() || self.machine(thread.host).has_ended(thread.id)
    }

    /// Everything that may happen next. Threads come first, in the order in which they were made.
    pub fn actions(&self) -> Vec<Action> {
        if self.is_over() {
            return Vec::new();
        }
        let mut actions = Vec::new();
        for host in 0..self.hosts.len() {
            for thread in self.threads_of(host) {
                if self.may_step(thread) {
                    actions.push(Action::Thread(thread));
                }
            }
        }
        actions.extend(self.busy_workers().map(Action::Worker));
        if self.fabric.is_busy() {
            actions.extend(self.fabric.moves().map(Action::Fabric));
        }
        if actions.is_empty() {
            // A gate narrows the search; it must never be the cause of a deadlock.
            actions.extend(self.threads().filter(|t| self.can_run(*t)).map(Action::Thread));
        }
        if actions.is_empty() || self.until_next_timer() == Some(0) {
            actions.extend(self.earliest_timers().map(|(_, timer)| timer));
        }
        self.narrow(&mut actions);
        actions
    }

    /// Applies one of [`World::actions`], a timer that is not yet due, an interference or a hold-up.
    pub fn apply(&mut self, action: Action, sink: &mut dyn Sink) -> Effect {
        let Some(mut tally) = self.tally.take() else { return self.perform(action, sink) };
        let effect = self.perform(action, &mut tally::Counting { tally: &mut tally, sink });
        self.tally = Some(tally);
        effect
    }

    fn perform(&mut self, action: Action, sink: &mut dyn Sink) -> Effect {
        let mut effect = Effect { statements: 1, shared: true, ..Effect::default() };
        let mover = (!self.pacing.hold_ups.is_empty()).then(|| self.party(action));
        let is_out_of_turn = self.is_late_receiver(action);
        self.pacing.keep_outlook_of(action.thread());
        match action {
            Action::Thread(thread) => effect = self.step_thread(thread, sink),
            Action::Worker(host) => self.free_object(host, sink),
            Action::Timer(thread) => self.fire_timer(thread, sink),
            Action::Alarm(host, alarm) => self.ring(host, alarm, sink),
            Action::Fabric(next @ (Move::Transmit { .. } | Move::Deliver(_))) if self.moves_by_message() => {
                self.carry_message(next, sink);
            }
            Action::Fabric(next) => self.move_fabric(next, sink),
            Action::Interfere(interference) => self.interfere(interference, sink),
            Action::HoldUp(party, nanoseconds) => self.hold_up(party, nanoseconds, sink),
            Action::User => {}
        }
        self.note_pace(action, effect, is_out_of_turn);
        mover.into_iter().for_each(|mover| self.release(mover));
        self.conclude();
        effect
    }

    /// Whether anyone but `thread` could move now.
    pub fn is_contended(&self, thread: Thread) -> bool {
        let has_other = |host| self.threads_of(host).any(|other| other != thread && self.may_step(other));
        !self.runs_to_rest(thread)
            && (self.fabric.is_busy()
                || (0..self.hosts.len()).any(|host| self.worker_has_work(host) || has_other(host)))
    }

    /// The hosts whose access layer has an object to free.
    fn busy_workers(&self) -> impl Iterator<Item = usize> {
        (0..self.hosts.len()).filter(|&host| self.worker_has_work(host))
    }

    fn worker_has_work(&self, host: usize) -> bool {
        self.hosts[host].stack.access_layer.objects.next_to_free().is_some()
    }

    /// Whether the scenario's gate holds `thread` back just now.
    fn is_held_back(&self, thread: Thread) -> bool {
        self.is_gated(thread) && !self.windows.passed && self.windows.at_entry.is_empty()
    }

    fn is_gated(&self, thread: Thread) -> bool {
        let Some(gate) = &self.rules.gate else { return false };
        !self.windows.spent && self.machine(thread.host).thread_entry(thread.id) == gate.thread
    }

    fn can_run(&self, thread: Thread) -> bool {
        let host = &self.hosts[thread.host];
        thread.host < self.started
            && host.held_command.is_none()
            && host.machine.can_run(thread.id)
            && !host.parked.contains(&thread.id)
            && !self.is_settling(thread)
            && self.hold_on(thread).is_none()
    }

    pub fn may_step(&self, thread: Thread) -> bool {
        self.exit_status.is_none() && self.can_run(thread) && !self.is_held_back(thread)
    }

    fn is_settling(&self, thread: Thread) -> bool {
        let stack = &self.hosts[thread.host].stack;
        stack.harness.settling == Some(thread.id) && stack.is_unsettled(&self.fabric, thread.host)
    }

    fn sleepers(&self) -> impl Iterator<Item = (u64, Thread)> {
        self.timers.iter().filter(|(_, thread)| self.machine(thread.host).waiting(thread.id).is_some())
    }

    /// Each timer that could be the next, with the nanoseconds that it has left.
    fn running_timers(&self) -> impl Iterator<Item = (u64, Action)> {
        let of_fabric = self.fabric.next_timer().map(|(left, next)| (left, Action::Fabric(next)));
        let of_services = self.hosts.iter().enumerate().filter(|(_, own)| own.stack.feels_time()).flat_map(
            |(host, own)| own.stack.alarms().map(move |(left, alarm)| (left, Action::Alarm(host, alarm))),
        );
        let of_threads = self.sleepers().map(|(left, thread)| (left, Action::Timer(thread)));
        of_fabric.into_iter().chain(of_services).chain(of_threads)
    }

    /// The nanoseconds until a timer runs out. Most steps ask, and [`World::running_timers`] is slow to build.
    fn until_next_timer(&self) -> Option<u64> {
        let mut earliest = self.fabric.next_timer().map(|(left, _)| left);
        let mut note = |left: u64| earliest = Some(earliest.map_or(left, |known| known.min(left)));
        for host in self.hosts.iter().filter(|host| host.stack.feels_time()) {
            host.stack.alarms().for_each(|(left, _)| note(left));
        }
        if let Some((left, _)) = self.sleepers().next() {
            note(left);
        }
        earliest
    }

    /// The timers that run out first, with the nanoseconds until they do. The adapters' come before the threads'.
    pub fn earliest_timers(&self) -> impl Iterator<Item = (u64, Action)> {
        let at = |earliest| self.running_timers().filter(move |(left, _)| *left == earliest);
        self.until_next_timer().into_iter().flat_map(at)
    }

    /// Lets time pass for the clock and for every timer.
    fn elapse(&mut self, nanoseconds: u64) {
        if nanoseconds > 0 {
            self.clock = self.clock.saturating_add(nanoseconds);
            self.timers.elapse(nanoseconds);
            self.fabric.elapse(nanoseconds);
            let timed = self.hosts.iter_mut().filter(|host| host.stack.feels_time());
            timed.for_each(|host| host.stack.elapse(nanoseconds));
        }
    }

    /// Accounts for the time that work took. In a lesson only the clock shows it, since timers that ran
    /// down with every step would keep equal states apart.
    fn spend(&mut self, nanoseconds: u64) {
        if self.rules.is_lesson {
            self.clock = self.clock.saturating_add(nanoseconds);
        } else {
            self.elapse(nanoseconds);
        }
    }

    fn fire_timer(&mut self, thread: Thread, sink: &mut dyn Sink) {
        self.elapse(self.timers.left(thread).unwrap_or(0));
        self.timers.cancel(thread);
        let machine = &mut self.hosts[thread.host].machine;
        let reason = machine.waiting(thread.id).map_or("", |wait| wait.reason);
        machine.time_out(thread.id);
        if sink.listening() {
            sink.event(Event::TimerFired { thread, reason });
        }
    }

    fn free_object(&mut self, host: usize, sink: &mut dyn Sink) {
        let Host { machine, stack, .. } = &mut *self.hosts[host];
        let mut context = Context::new(host, stack, &mut self.fabric, &mut self.tcp, self.clock, sink);
        if let Err(fault) = context.free_next_object(machine.memory_mut()) {
            let kind = context.broken_rule;
            self.fail(Violation::from_fault(&fault, kind, self.sources(host)));
        }
    }

    /// Something may have changed for the threads of `host`, so the parked ones look again.
    fn stir(&mut self, host: usize) {
        if self.hosts.get(host).is_none_or(|host| host.parked.is_empty() && host.stack.awaited.is_empty()) {
            return;
        }
        self.unpark(host);
        for thread in self.due_threads(host) {
            self.hosts[host].machine.wake(thread);
        }
    }

    /// The threads that still wait for something that has come.
    fn due_threads(&self, host: usize) -> Vec<ThreadId> {
        let Host { machine, stack, .. } = &*self.hosts[host];
        let is_due = |(&thread, awaited): (&ThreadId, _)| {
            let is_over = || stack.has_arrived(awaited, self.fabric.adapter(host), &self.tcp);
            (machine.waiting(thread).is_some() && is_over()).then_some(thread)
        };
        stack.awaited.iter().filter_map(is_due).collect()
    }

    fn unpark(&mut self, host: usize) {
        // A host that is not written stays shared.
        if !self.hosts[host].parked.is_empty() {
            self.hosts[host].parked.clear();
        }
    }

    /// A socket has changed, and its other end may be on any host.
    fn stir_all(&mut self) {
        (0..self.hosts.len()).for_each(|host| self.stir(host));
    }

    pub fn fail(&mut self, violation: Violation) {
        self.violation = Some(Rc::new(violation));
    }
}
