//! The whole simulated state as a plain value: list what may happen next, and apply one of those.

mod action;
mod ending;
mod helpers;
mod network;
mod polling;
mod port;
mod rules;
mod schedule;
mod set_up;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use cvm::{Location, Machine, Sources, ThreadId};

pub(crate) use action::{Action, Thread};
pub(crate) use rules::{Gate, HostRules, Rules, compile};

use crate::aside::{Aside, Site};
use crate::bind::{Context, Harness, Stack};
use crate::event::{Event, Sink};
use crate::fabric::Fabric;
use crate::timers::Timers;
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
    exit_status: Option<i32>,
}

impl Host {
    pub fn new(machine: Machine, rules: HostRules) -> Self {
        let stack =
            Stack { harness: Harness { editable: rules.editable, ..Harness::default() }, ..Stack::default() };
        Self { rules: Aside(Rc::new(rules)), machine, stack, parked: BTreeSet::new(), exit_status: None }
    }

    fn unpark(&mut self) {
        // Clearing even an empty set shows in the time of a search.
        if !self.parked.is_empty() {
            self.parked.clear();
        }
    }
}

#[derive(Clone)]
pub(crate) struct World {
    rules: Rc<Rules>,
    hosts: Vec<Host>,
    /// How many hosts have started. Each does once the one before it has blocked.
    started: usize,
    fabric: Fabric,
    windows: Windows,
    /// For each wait that has a timeout.
    timers: Timers<Thread>,
    exit_status: Option<i32>,
    violation: Option<Rc<Violation>>,
    /// Simulated nanoseconds since the start.
    clock: u64,
    /// Statements run by each thread, against the step bound.
    effort: BTreeMap<Thread, u64>,
    pacing: schedule::Pacing,
}

impl Hash for World {
    /// The clock and the effort only ever grow, so they would keep equal states apart.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.hosts, self.started, &self.fabric, &self.windows, &self.timers, self.exit_status).hash(state);
        self.violation.as_ref().map(|violation| violation.kind).hash(state);
    }
}

impl World {
    /// `fabric` has an adapter for each of `hosts`, of which there is at least one.
    pub fn new(hosts: Vec<Host>, fabric: Fabric, rules: Rules) -> Self {
        Self {
            rules: Rc::new(rules),
            hosts,
            started: 1,
            fabric,
            windows: Windows::default(),
            timers: Timers::default(),
            exit_status: None,
            violation: None,
            clock: 0,
            effort: BTreeMap::new(),
            pacing: schedule::Pacing::default(),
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

    /// Whether the run came to a good end.
    pub fn has_finished(&self) -> bool {
        self.violation.is_none() && self.exit_status.is_some()
    }

    /// Every thread that there has been, host by host.
    pub fn threads(&self) -> impl Iterator<Item = Thread> + Clone {
        (0..self.hosts.len()).flat_map(|host| self.threads_of(host))
    }

    fn threads_of(&self, host: usize) -> impl Iterator<Item = Thread> + Clone + use<> {
        (0..self.machine(host).thread_count()).map(move |id| Thread { host, id: ThreadId(id) })
    }

    pub fn has_ended(&self, thread: Thread) -> bool {
        self.exit_status.is_some() || self.machine(thread.host).has_ended(thread.id)
    }

    /// Everything that may happen next. Threads come first, in the order in which they were made.
    pub fn actions(&self) -> Vec<Action> {
        if self.violation.is_some() || self.exit_status.is_some() {
            return Vec::new();
        }
        let mut actions: Vec<_> = self.threads().filter(|t| self.may_step(*t)).map(Action::Thread).collect();
        actions.extend(self.busy_workers().map(Action::Worker));
        if self.fabric.is_busy() {
            actions.extend(self.fabric.moves().map(Action::Fabric));
        }
        if actions.is_empty() {
            // A gate narrows the search; it must never be the cause of a deadlock.
            actions.extend(self.threads().filter(|t| self.can_run(*t)).map(Action::Thread));
        }
        let is_stuck = actions.is_empty();
        actions.extend(
            self.earliest_timers().filter(|(left, _)| is_stuck || *left == 0).map(|(_, timer)| timer),
        );
        actions
    }

    /// Applies one of [`World::actions`], a timer that is not yet due, or an interference.
    pub fn apply(&mut self, action: Action, sink: &mut dyn Sink) -> Effect {
        let mut effect = Effect { statements: 1, shared: true, ..Effect::default() };
        match action {
            Action::Thread(thread) => effect = self.step_thread(thread, sink),
            Action::Worker(host) => self.free_object(host, sink),
            Action::Timer(thread) => self.fire_timer(thread, sink),
            Action::Fabric(next) => self.move_fabric(next, sink),
            Action::Interfere(interference) => self.interfere(interference, sink),
        }
        self.note_pace(action, effect);
        self.conclude();
        effect
    }

    /// Whether anyone but `thread` could move now.
    pub fn is_contended(&self, thread: Thread) -> bool {
        let has_other = |host| self.threads_of(host).any(|other| other != thread && self.may_step(other));
        self.fabric.is_busy()
            || (0..self.hosts.len()).any(|host| self.worker_has_work(host) || has_other(host))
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
        thread.host < self.started && host.machine.can_run(thread.id) && !host.parked.contains(&thread.id)
    }

    pub fn may_step(&self, thread: Thread) -> bool {
        self.exit_status.is_none()
            && self.can_run(thread)
            && !self.is_held_back(thread)
            && !self.is_settling(thread)
    }

    fn is_settling(&self, thread: Thread) -> bool {
        self.hosts[thread.host].stack.harness.settling == Some(thread.id) && self.worker_has_work(thread.host)
    }

    fn sleepers(&self) -> impl Iterator<Item = (u64, Thread)> {
        self.timers.iter().filter(|(_, thread)| self.machine(thread.host).waiting(thread.id).is_some())
    }

    /// The timers that run out first, with the nanoseconds until they do. The adapters' come before the threads'.
    pub fn earliest_timers(&self) -> impl Iterator<Item = (u64, Action)> {
        let of_fabric = self.fabric.next_timer().map(|(left, next)| (left, Action::Fabric(next)));
        let earliest =
            of_fabric.iter().map(|(left, _)| *left).chain(self.sleepers().next().map(|(left, _)| left)).min();
        let of_threads = self.sleepers().take_while(move |(left, _)| Some(*left) == earliest);
        of_fabric
            .filter(|(left, _)| Some(*left) == earliest)
            .into_iter()
            .chain(of_threads.map(|(left, thread)| (left, Action::Timer(thread))))
    }

    /// Lets time pass for the clock and for every timer.
    fn elapse(&mut self, nanoseconds: u64) {
        if nanoseconds > 0 {
            self.clock = self.clock.saturating_add(nanoseconds);
            self.timers.elapse(nanoseconds);
            self.fabric.elapse(nanoseconds);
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
        let Host { machine, stack, .. } = &mut self.hosts[host];
        let mut context = Context::new(host, stack, &mut self.fabric, sink);
        if let Err(fault) = context.free_next_object(machine.memory_mut()) {
            let kind = context.broken_rule;
            self.fail(Violation::from_fault(&fault, kind, self.sources(host)));
        }
    }

    /// Something may have changed for the threads of `host`, so the parked ones look again.
    fn stir(&mut self, host: usize) {
        self.hosts[host].unpark();
        let Host { machine, stack, .. } = &mut self.hosts[host];
        for (&thread, awaited) in &stack.awaited {
            if stack.has_arrived(awaited, self.fabric.adapter(host)) {
                machine.wake(thread);
            }
        }
    }

    pub fn fail(&mut self, violation: Violation) {
        self.violation = Some(Rc::new(violation));
    }
}
