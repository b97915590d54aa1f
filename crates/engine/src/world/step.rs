//! Moving a thread: by one step in a lesson, or by a long slice in a free run.

use cvm::{Pace, Split, Stop, ThreadId, WaitOn};

use super::port::Port;
use super::{Effect, Windows, World};
use crate::bind::{Context, Weight};
use crate::event::{Event, Sink};
use crate::violation::Violation;

/// One uninterrupted run of the machine.
pub(crate) struct Stretch {
    pub stop: Stop,
    pub statements: u64,
    pub reached_outside: bool,
    weight: Weight,
}

impl World {
    /// A step runs to the next statement of a stepped file. It ends earlier, between two shared
    /// operations, if another actor could move there or the first was a milestone.
    pub(super) fn step_thread(&mut self, thread: ThreadId, sink: &mut dyn Sink) -> Effect {
        let rules = self.rules.clone();
        let in_one_step = self.is_gated(thread);
        if in_one_step {
            self.windows = Windows { spent: true, ..Windows::default() };
        }
        let index = thread.0 as usize;
        self.effort.resize(self.effort.len().max(index + 1), 0);
        let mut effect = Effect { statements: 0, shared: in_one_step };
        loop {
            let statements = rules.step_bound.saturating_sub(self.effort[index]);
            let pace = if in_one_step {
                Pace::fuel(statements)
            } else {
                let split = if self.is_contended(thread) { Split::Always } else { Split::AfterSync };
                Pace { statements, pause_in: &rules.stepped, split }
            };
            let stretch = self.execute(thread, pace, sink);
            self.effort[index] += stretch.statements;
            effect.statements += stretch.statements;
            effect.shared |= stretch.weight > Weight::Private;
            let goes_on = match stretch.stop {
                Stop::Shared => {
                    stretch.weight < Weight::Milestone && !(effect.shared && self.is_contended(thread))
                }
                Stop::Yielded => in_one_step,
                Stop::OutOfFuel => {
                    self.fail(self.hang(thread));
                    false
                }
                _ => false,
            };
            if !goes_on {
                return effect;
            }
        }
    }

    /// Runs a thread of a free run for up to `statements`. Time passes meanwhile, and timers fire.
    pub fn run_slice(&mut self, thread: ThreadId, statements: u64, sink: &mut dyn Sink) -> Stretch {
        let started = self.clock;
        let stretch = self.execute(thread, Pace::fuel(statements), sink);
        let elapsed = self.clock - started;
        let machine = &mut self.machine;
        self.timers.retain(|sleeper, left| {
            if *sleeper != thread {
                *left = left.saturating_sub(elapsed);
            }
            if *left == 0 && machine.waiting(*sleeper).is_some() {
                machine.time_out(*sleeper);
            }
            *left > 0
        });
        self.conclude();
        stretch
    }

    fn execute(&mut self, thread: ThreadId, pace: Pace<'_>, sink: &mut dyn Sink) -> Stretch {
        self.timers.remove(&thread);
        let gate_waits = self.rules.gate.is_some() && self.threads().any(|other| self.is_gated(other));
        let mut port = Port {
            context: Context::new(&mut self.stack, sink),
            gate: self.rules.gate.as_ref().filter(|_| gate_waits).map(|gate| (gate, &mut self.windows)),
            clock: &mut self.clock,
            heaviest: None,
            reached_outside: false,
        };
        let ran = self.machine.run(thread, &mut port, pace);
        let Port { context: Context { broken_rule, .. }, heaviest, reached_outside, .. } = port;
        // A statement takes one simulated nanosecond.
        self.clock = self.clock.saturating_add(ran.statements);
        let event = match &ran.stop {
            Stop::Waiting => self.begin_wait(thread),
            Stop::ThreadEnded => Some(Event::ThreadEnded),
            Stop::Exited(status) => {
                self.exit_status = Some(*status);
                Some(Event::Exited(*status))
            }
            Stop::Fault(fault) => {
                self.fail(Violation::from_fault(fault, broken_rule, self.sources()));
                None
            }
            _ => None,
        };
        if let Some(event) = event.filter(|_| sink.listening()) {
            sink.event(event);
        }
        let of_memory = if ran.touched_shared { Weight::Shared } else { Weight::Private };
        Stretch {
            stop: ran.stop,
            statements: ran.statements,
            reached_outside,
            weight: heaviest.unwrap_or(of_memory),
        }
    }

    fn begin_wait(&mut self, thread: ThreadId) -> Option<Event> {
        let wait = self.machine.waiting(thread)?.clone();
        match wait.timeout {
            // No schedule is ruled out by a sleep, so sleeping can never pass for a fix.
            Some(duration) if wait.on == WaitOn::Time && self.rules.editable.is_some() => {
                self.clock = self.clock.saturating_add(duration);
                self.machine.time_out(thread);
                return Some(Event::Slept);
            }
            Some(duration) => drop(self.timers.insert(thread, duration)),
            None => {}
        }
        Some(Event::Waits { reason: wait.reason })
    }
}
