//! Moving a thread: by one step when it is watched, or by a long slice in a free run.

use std::ops::Range;

use cvm::{Pace, Split, Stop, WaitOn};

use super::port::Port;
use super::{Effect, Host, Thread, Windows, World};
use crate::bind::{Context, Weight};
use crate::event::{Event, Silent, Sink};
use crate::violation::Violation;

/// The quiet slices after which a free run looks for a loop. Most polls are answered sooner.
const PATIENCE: u32 = 8;
/// The same in steps, for a thread that neither polls nor stays on one statement. Most such stretches are no loop.
const PATIENCE_IN_STEPS: u32 = 32;
/// The most statements in one step outside a lesson, where no step bound applies.
const LONGEST_STEP: u64 = 100_000;

/// One uninterrupted run of the machine.
pub(super) struct Stretch {
    pub stop: Stop,
    pub statements: u64,
    /// Whether the thread did anything that its own memory does not show.
    pub reached_outside: bool,
    pub polled_in_vain: bool,
    made_system_call: bool,
    weight: Weight,
}

impl World {
    pub(super) fn step_thread(&mut self, thread: Thread, sink: &mut dyn Sink) -> Effect {
        let version = self.machine(thread.host).memory().version();
        let statement = |world: &World| world.machine(thread.host).next_statement(thread.id);
        let start = (!self.rules.is_lesson).then(|| statement(self));
        let (effect, reached_outside) = self.run_step(thread, sink);
        let is_tight_loop = effect.polled_in_vain || start.is_some_and(|start| start == statement(self));
        let patience = if is_tight_loop { 1 } else { PATIENCE_IN_STEPS };
        self.settle_thread(thread, version, reached_outside, effect.polled_in_vain, patience);
        effect
    }

    pub(super) fn would_make_system_call(&self, thread: Thread) -> bool {
        self.clone().run_step(thread, &mut Silent).0.made_system_call
    }

    /// A step runs to the next statement of a stepped file. It ends earlier, between two shared
    /// operations, if another actor could move there or the first was a milestone. Also says whether it
    /// [reached outside](Stretch::reached_outside).
    fn run_step(&mut self, thread: Thread, sink: &mut dyn Sink) -> (Effect, bool) {
        let rules = self.hosts[thread.host].rules.0.clone();
        let in_one_step = self.is_gated(thread);
        if in_one_step {
            self.windows = Windows { spent: true, ..Windows::default() };
        }
        let spent = self.effort.get(&thread).copied().unwrap_or(0);
        let allowed =
            if self.rules.is_lesson { self.rules.step_bound.saturating_sub(spent) } else { LONGEST_STEP };
        // Under kind timing a program's line is not cut up for the sake of races.
        let splits =
            |world: &World| (world.rules.is_lesson || world.is_preemptive()) && world.is_contended(thread);
        let mut effect = Effect { shared: in_one_step, ..Effect::default() };
        let mut reached_outside = false;
        loop {
            let statements = allowed - effect.statements;
            let exposed = self.exposed_to_others(thread);
            let pace = if in_one_step {
                Pace::fuel(statements)
            } else {
                Pace {
                    statements,
                    pause_in: rules.with_helpers.as_ref().unwrap_or(&rules.stepped),
                    split: if splits(self) { Split::Always } else { Split::AfterSync },
                    own_block: self.ipoib().and_then(|ipoib| ipoib.own_block(thread.id)),
                    exposed: exposed.as_deref(),
                }
            };
            let stretch = self.execute(thread, pace, false, sink);
            effect.statements += stretch.statements;
            effect.shared |= stretch.weight > Weight::Private;
            effect.polled_in_vain |= stretch.polled_in_vain;
            effect.made_system_call |= stretch.made_system_call;
            reached_outside |= stretch.reached_outside;
            let goes_on = match stretch.stop {
                // A loop in a file that is stepped over would never come to a statement that ends the step.
                Stop::Shared if effect.polled_in_vain && self.is_lesson_on_hosts() => false,
                Stop::Shared => stretch.weight < Weight::Milestone && !(effect.shared && splits(self)),
                Stop::Statement if rules.with_helpers.is_some() && effect.statements < allowed => {
                    self.passes_statement(thread, reached_outside || effect.polled_in_vain)
                }
                Stop::Yielded => in_one_step,
                Stop::OutOfFuel if self.rules.is_lesson => {
                    self.fail(self.hang(thread));
                    false
                }
                _ => false,
            };
            if !goes_on {
                break;
            }
        }
        if self.rules.is_lesson {
            self.effort.insert(thread, spent + effect.statements);
        }
        (effect, reached_outside)
    }

    /// Other hosts reach a process only through its registered memory, so the order of a lone thread's other
    /// accesses cannot matter. `None` where every access counts.
    fn exposed_to_others(&self, thread: Thread) -> Option<Vec<Range<u64>>> {
        let Host { machine, stack, .. } = &*self.hosts[thread.host];
        let is_alone = self.is_lesson_on_hosts()
            && machine.thread_count() == 1
            && stack.access_layer.objects.live().next().is_none();
        let regions = self.fabric.adapter(thread.host).mrs.iter().map(|(_, mr)| mr.region);
        is_alone.then(|| regions.map(|region| region.address..region.address + region.length).collect())
    }

    /// Runs a thread of a free run for up to `statements`.
    pub(super) fn run_slice(&mut self, thread: Thread, statements: u64, sink: &mut dyn Sink) -> Stretch {
        let version = self.machine(thread.host).memory().version();
        // A thread that waits for a lock gets its chance each time that the lock may have been dropped.
        let split = if self.has_lock_waiters(thread.host) { Split::AfterSync } else { Split::Never };
        let stretch = self.execute(thread, Pace { split, ..Pace::fuel(statements) }, true, sink);
        self.settle_thread(thread, version, stretch.reached_outside, stretch.polled_in_vain, PATIENCE);
        stretch
    }

    /// Wakes whoever the thread may have helped, and parks it if it only polls.
    fn settle_thread(
        &mut self,
        thread: Thread,
        version: u64,
        reached_outside: bool,
        polled: bool,
        patience: u32,
    ) {
        let has_written = self.machine(thread.host).memory().version() != version;
        if reached_outside || has_written {
            self.stir(thread.host);
        }
        if polled {
            self.start_next_host(thread.host);
        }
        self.note_polling(thread, polled, reached_outside);
        if reached_outside && !self.rules.is_lesson {
            self.pacing.quiet.remove(&thread);
        }
        let is_idle = polled || !reached_outside && !has_written;
        if is_idle && self.violation.is_none() && self.can_run(thread) {
            self.idle(thread, polled, patience);
        }
    }

    pub(super) fn execute(
        &mut self,
        thread: Thread,
        pace: Pace<'_>,
        may_yield: bool,
        sink: &mut dyn Sink,
    ) -> Stretch {
        self.execute_by(thread, may_yield, sink, |machine, port| machine.run(thread.id, port, pace))
    }

    pub(super) fn execute_by(
        &mut self,
        thread: Thread,
        may_yield: bool,
        sink: &mut dyn Sink,
        run: impl FnOnce(&mut cvm::Machine, &mut Port<'_>) -> cvm::Ran,
    ) -> Stretch {
        self.timers.cancel(thread);
        self.pacing.keep_outlook_of(Some(thread));
        let gate_waits = self.rules.gate.is_some() && self.threads().any(|other| self.is_gated(other));
        let Host { machine, stack, .. } = &mut *self.hosts[thread.host];
        if stack.awaited.remove(&thread.id).is_some() {
            stack.watchman.0.forgive_loans(self.fabric.adapter(thread.host), machine.memory_mut());
        }
        let mut port = Port {
            context: Context {
                may_yield,
                ..Context::new(thread.host, stack, &mut self.fabric, &mut self.tcp, self.clock, sink)
            },
            gate: self.rules.gate.as_ref().filter(|_| gate_waits).map(|gate| (gate, &mut self.windows)),
            clock: self.clock,
            is_lesson: self.rules.is_lesson,
            heaviest: None,
            reached_outside: false,
            polled_in_vain: false,
        };
        let ran = run(machine, &mut port);
        port.context.judge_touches(machine.memory_mut());
        let Port { context, clock, heaviest, reached_outside, polled_in_vain, .. } = port;
        let Context { broken_rule, made_system_call, touched_tcp, .. } = context;
        if reached_outside {
            self.pacing.heading_out = None;
        }
        if touched_tcp && reached_outside {
            self.stir_all();
        }
        // A statement takes one simulated nanosecond.
        self.spend((clock - self.clock).saturating_add(ran.statements));
        let event = match &ran.stop {
            Stop::Waiting => self.begin_wait(thread),
            Stop::ThreadEnded => Some(Event::ThreadEnded),
            Stop::Exited(status) => {
                self.exit(thread.host, *status, sink);
                Some(Event::Exited(*status))
            }
            Stop::Fault(fault) => {
                self.fail(self.violation_on(thread.host, fault, broken_rule));
                None
            }
            _ => None,
        };
        if let Some(event) = event.filter(|_| sink.listening()) {
            sink.event(event);
        }
        let of_memory = if ran.touched_shared { Weight::Shared } else { Weight::Private };
        let weight = heaviest.unwrap_or(of_memory);
        Stretch {
            stop: ran.stop,
            statements: ran.statements,
            reached_outside,
            polled_in_vain,
            made_system_call,
            weight,
        }
    }

    fn violation_on(&self, host: usize, fault: &cvm::Fault, kind: Option<crate::ViolationKind>) -> Violation {
        let mut violation = Violation::from_fault(fault, kind, self.sources(host));
        if self.hosts.len() > 1 {
            violation.message += &format!(" This is on {}.", self.fabric.name(host));
        }
        violation
    }

    fn begin_wait(&mut self, thread: Thread) -> Option<Event> {
        let wait = self.machine(thread.host).waiting(thread.id)?.clone();
        // A parked thread may hold a lock that this one wants, unless this is only the pause after a poll.
        if !(wait.on == WaitOn::Time && self.pacing.runs_in_slices && self.pacing.pollers.contains(&thread)) {
            self.unpark(thread.host);
        }
        match wait.timeout {
            // No schedule is ruled out by a sleep, so sleeping can never pass for a fix.
            Some(duration) if wait.on == WaitOn::Time && self.rules.is_lesson => {
                self.spend(duration);
                self.hosts[thread.host].machine.time_out(thread.id);
                return Some(Event::Slept);
            }
            Some(duration) => self.timers.set(thread, duration),
            None => {}
        }
        Some(Event::Waits { reason: wait.reason })
    }
}
