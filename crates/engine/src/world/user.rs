//! What a person does to a run from outside: type, and start a host that was held back.

use cvm::Machine;

use super::World;
use crate::event::{Event, Sink};
use crate::os::FileSystem;
use crate::violation::Violation;
use crate::words::excerpt;

/// The contents of an [`Action::User`](super::Action::User).
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Intervention {
    Type {
        host: usize,
        bytes: Vec<u8>,
    },
    EndInput {
        host: usize,
    },
    /// With the program's arguments after `argv[0]`.
    Start {
        host: usize,
        arguments: Vec<String>,
    },
}

impl World {
    pub fn files(&self, host: usize) -> &FileSystem {
        &self.hosts[host].stack.system.files
    }

    pub fn is_held(&self, host: usize) -> bool {
        self.hosts.get(host).is_some_and(|host| host.held_command.is_some())
    }

    /// Whether more can be typed on `host`.
    pub fn takes_input(&self, host: usize) -> bool {
        self.hosts
            .get(host)
            .is_some_and(|host| host.exit_status.is_none() && host.stack.system.terminal.is_open)
    }

    /// Whether the program on `host` has looked for input that has yet to be typed.
    pub fn wants_input(&self, host: usize) -> bool {
        self.takes_input(host) && self.hosts[host].stack.system.terminal.is_wanted
    }

    /// A run that waits for a person is neither stuck nor over.
    pub(super) fn awaits_user(&self) -> bool {
        (0..self.hosts.len()).any(|host| self.is_held(host) || self.wants_input(host))
    }

    /// Whether nothing will move by itself for this long.
    pub fn rests_for(&self, nanoseconds: u64) -> bool {
        self.busy_workers().next().is_none()
            && !self.fabric.is_busy()
            && !self.threads().any(|thread| self.can_run(thread))
            && self.earliest_timers().all(|(left, _)| left > nanoseconds)
    }

    pub fn allows(&self, intervention: &Intervention) -> bool {
        let is_running = !self.is_over();
        is_running
            && match *intervention {
                Intervention::Type { host, .. } | Intervention::EndInput { host } => self.takes_input(host),
                Intervention::Start { host, .. } => self.is_held(host),
            }
    }

    /// Does something that the world [allows](World::allows).
    pub fn intervene(&mut self, intervention: &Intervention, sink: &mut dyn Sink) {
        const WIDTH: usize = 60;

        let (Intervention::Type { host, .. }
        | Intervention::EndInput { host }
        | Intervention::Start { host, .. }) = *intervention;
        let name = self.fabric.name(host).to_owned();
        let terminal = &mut self.hosts[host].stack.system.terminal;
        let (label, clause) = match intervention {
            Intervention::Type { bytes, .. } => {
                terminal.add(bytes);
                ("type", format!("types “{}” on {name}", excerpt(&String::from_utf8_lossy(bytes), WIDTH)))
            }
            Intervention::EndInput { .. } => {
                terminal.is_open = false;
                ("end input", format!("ends the input of {name}"))
            }
            Intervention::Start { arguments, .. } => {
                let command: Vec<_> =
                    self.hosts[host].held_command.take().into_iter().chain(arguments.clone()).collect();
                match Machine::new(self.machine(host).program().clone(), &command) {
                    Ok(machine) => self.hosts[host].machine = machine,
                    Err(fault) => self.fail(Violation::from_fault(&fault, None, self.sources(host))),
                }
                self.started = self.started.max(host + 1);
                ("start", format!("starts `{}` on {name}", excerpt(&command.join(" "), WIDTH)))
            }
        };
        if sink.listening() {
            sink.event(Event::Verb { label, clause });
        }
        self.pacing.forget_retries();
        self.stir(host);
        self.conclude();
    }
}
