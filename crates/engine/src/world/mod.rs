//! The whole simulated state as a plain value: list what may happen next, and apply one of those.

mod ending;
mod port;
mod rules;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use cvm::{Machine, Sources, ThreadId};

pub(crate) use rules::{Gate, Rules, compile};

use crate::bind::{Context, Harness, InputValues, Stack};
use crate::event::{Event, Silent, Sink};
use crate::verbs::Adapter;
use crate::violation::Violation;

/// One thing that may happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Thread(ThreadId),
    /// The access layer's worker frees one object.
    Worker,
    /// A thread's wait times out.
    Timer(ThreadId),
}

/// What applying an action amounted to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effect {
    pub statements: u64,
    /// Whether another actor could tell that it happened.
    pub shared: bool,
}

/// Where the other threads stand with respect to the scenario's [`Gate`].
#[derive(Clone, Default, Hash)]
struct Windows {
    at_entry: BTreeSet<ThreadId>,
    passed: bool,
    /// The gated thread has had its turn.
    spent: bool,
}

#[derive(Clone)]
pub(crate) struct World {
    rules: Rc<Rules>,
    machine: Machine,
    stack: Stack,
    windows: Windows,
    /// Nanoseconds left of each wait that has a timeout.
    timers: BTreeMap<ThreadId, u64>,
    exit_status: Option<i32>,
    violation: Option<Rc<Violation>>,
    /// Simulated nanoseconds since the start.
    clock: u64,
    /// Statements run by each thread, against the step bound.
    effort: Vec<u64>,
}

impl Hash for World {
    /// The clock and the effort only ever grow, so they would keep equal states apart.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.machine, &self.stack, &self.windows, &self.timers, self.exit_status).hash(state);
        self.violation.as_ref().map(|violation| violation.kind).hash(state);
    }
}

impl World {
    pub fn new(machine: Machine, adapter: Adapter, rules: Rules) -> Self {
        let harness = Harness { editable: rules.editable, ..Harness::default() };
        Self {
            rules: Rc::new(rules),
            machine,
            stack: Stack::new(adapter, harness),
            windows: Windows::default(),
            timers: BTreeMap::new(),
            exit_status: None,
            violation: None,
            clock: 0,
            effort: Vec::new(),
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn sources(&self) -> &Sources {
        self.machine.program().sources()
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn clock(&self) -> u64 {
        self.clock
    }

    pub fn violation(&self) -> Option<&Violation> {
        self.violation.as_deref()
    }

    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status
    }

    /// Whether the run came to a good end.
    pub fn has_finished(&self) -> bool {
        self.violation.is_none() && self.exit_status.is_some() && !self.worker_has_work()
    }

    pub fn threads(&self) -> impl Iterator<Item = ThreadId> + use<> {
        (0..self.machine.thread_count()).map(ThreadId)
    }

    /// Everything that may happen next. Threads come first, in the order in which they were made.
    pub fn actions(&self) -> Vec<Action> {
        if self.violation.is_some() {
            return Vec::new();
        }
        let mut actions: Vec<_> = self.threads().filter(|t| self.may_step(*t)).map(Action::Thread).collect();
        actions.extend(self.worker_has_work().then_some(Action::Worker));
        if actions.is_empty() && self.exit_status.is_none() {
            // A gate narrows the search; it must never be the cause of a deadlock.
            actions.extend(self.threads().filter(|t| self.machine.can_run(*t)).map(Action::Thread));
            if actions.is_empty() {
                actions.extend(self.earliest_timers().map(Action::Timer));
            }
        }
        actions
    }

    /// Applies one of [`World::actions`].
    pub fn apply(&mut self, action: Action, sink: &mut dyn Sink) -> Effect {
        let mut effect = Effect { statements: 1, shared: true };
        match action {
            Action::Thread(thread) => effect = self.step_thread(thread, sink),
            Action::Worker => self.free_object(sink),
            Action::Timer(thread) => self.fire_timer(thread, sink),
        }
        self.conclude();
        effect
    }

    /// The stable name of the actor behind an action. A thread is named after the function it started in.
    pub fn name(&self, action: Action) -> String {
        match action {
            Action::Thread(ThreadId(0)) => self.rules.main_thread.clone(),
            Action::Thread(thread) => {
                let entry = self.machine.thread_entry(thread);
                let earlier =
                    (1..thread.0).filter(|t| self.machine.thread_entry(ThreadId(*t)) == entry).count();
                match earlier + usize::from(entry == self.rules.main_thread) {
                    0 => entry.to_owned(),
                    namesakes => format!("{entry} {}", namesakes + 1),
                }
            }
            Action::Worker => "al-worker".to_owned(),
            Action::Timer(thread) => format!("timer of {}", self.name(Action::Thread(thread))),
        }
    }

    /// Runs the part of a lesson's set-up that does not depend on its inputs.
    pub fn boot(&self, sink: &mut dyn Sink) -> Self {
        self.fast_forward(|world| world.clone(), sink)
    }

    /// Runs the rest of a booted lesson's set-up.
    pub fn set_up(&self, inputs: &InputValues, sink: &mut dyn Sink) -> Self {
        let with_inputs = |world: &Self| {
            let mut world = world.clone();
            world.stack.harness.inputs = Some(inputs.clone());
            world.stack.harness.wants_inputs = false;
            world
        };
        self.fast_forward(with_inputs, sink)
    }

    /// Runs up to the harness's next pause. A set-up that goes wrong is left undone, so that it
    /// becomes part of the run, where it can be watched.
    fn fast_forward(&self, start: impl Fn(&Self) -> Self, sink: &mut dyn Sink) -> Self {
        let attempt = |sink: &mut dyn Sink| {
            let mut world = start(self);
            while !world.stack.harness.begun && !world.stack.harness.wants_inputs {
                world.apply(*world.actions().first()?, sink);
            }
            world.effort.clear();
            world.violation.is_none().then_some(world)
        };
        let quiet = attempt(&mut Silent);
        let done = if quiet.is_some() && sink.listening() { attempt(sink) } else { quiet };
        done.unwrap_or_else(|| start(self))
    }

    /// Whether anyone but `thread` could move now.
    pub fn is_contended(&self, thread: ThreadId) -> bool {
        self.worker_has_work() || self.threads().any(|other| other != thread && self.may_step(other))
    }

    pub fn worker_has_work(&self) -> bool {
        self.stack.access_layer.objects.next_to_free().is_some()
    }

    /// Whether the scenario's gate holds `thread` back just now.
    fn is_held_back(&self, thread: ThreadId) -> bool {
        self.is_gated(thread) && !self.windows.passed && self.windows.at_entry.is_empty()
    }

    fn is_gated(&self, thread: ThreadId) -> bool {
        let Some(gate) = &self.rules.gate else { return false };
        !self.windows.spent && self.machine.thread_entry(thread) == gate.thread
    }

    pub fn may_step(&self, thread: ThreadId) -> bool {
        let is_free = !self.is_held_back(thread) && !self.is_settling(thread);
        is_free && self.exit_status.is_none() && self.machine.can_run(thread)
    }

    fn is_settling(&self, thread: ThreadId) -> bool {
        self.stack.harness.settling == Some(thread) && self.worker_has_work()
    }

    pub fn earliest_timers(&self) -> impl Iterator<Item = ThreadId> {
        let pending = || self.timers.iter().filter(|(thread, _)| self.machine.waiting(**thread).is_some());
        let earliest = pending().map(|(_, left)| *left).min();
        pending().filter(move |(_, left)| Some(**left) == earliest).map(|(thread, _)| *thread)
    }

    fn fire_timer(&mut self, thread: ThreadId, sink: &mut dyn Sink) {
        let elapsed = self.timers.remove(&thread).unwrap_or(0);
        self.clock = self.clock.saturating_add(elapsed);
        self.timers.values_mut().for_each(|left| *left = left.saturating_sub(elapsed));
        self.machine.time_out(thread);
        if sink.listening() {
            sink.event(Event::TimerFired);
        }
    }

    fn free_object(&mut self, sink: &mut dyn Sink) {
        let mut context = Context::new(&mut self.stack, sink);
        if let Err(fault) = context.free_next_object(self.machine.memory_mut()) {
            let kind = context.broken_rule;
            self.fail(Violation::from_fault(&fault, kind, self.sources()));
        }
    }

    fn fail(&mut self, violation: Violation) {
        self.violation = Some(Rc::new(violation));
    }
}
