//! The kernel's own work on each host: taking MADs as they arrive, and acting when its timers run out.

use super::{Host, Thread, World};
use crate::bind::{Alarm, Context};
use crate::event::Sink;
use crate::mad::Agents;
use crate::os::Awaited;

impl World {
    pub fn agents(&self, host: usize) -> &Agents {
        &self.hosts[host].stack.agents
    }

    /// The threads that are blocked until `descriptor` can be read.
    pub fn readers_of(&self, host: usize, descriptor: u32) -> impl Iterator<Item = Thread> {
        let awaited = &self.hosts[host].stack.awaited;
        self.threads_of(host).filter(move |thread| {
            matches!(awaited.get(&thread.id), Some(Awaited::Readable(number)) if *number == descriptor)
                && !self.machine(host).can_run(thread.id)
        })
    }

    /// Hands each MAD that has reached `host` to the service that it is for.
    pub(super) fn serve(&mut self, host: usize, sink: &mut dyn Sink) {
        while !self.fabric.adapter(host).agenda.inbox.is_empty() {
            self.with_services(host, sink, |context| {
                context.adapter_mut().take_mad().into_iter().for_each(|incoming| context.take_mad(incoming));
            });
        }
    }

    pub(super) fn ring(&mut self, host: usize, alarm: Alarm, sink: &mut dyn Sink) {
        let due = self.hosts[host].stack.alarms().find(|(_, other)| *other == alarm);
        self.elapse(due.map_or(0, |(left, _)| left));
        self.with_services(host, sink, |context| context.ring(alarm));
    }

    /// Lets the kernel of `host` act, sends what it has to send, and wakes whoever waits for it.
    pub(super) fn with_services(
        &mut self,
        host: usize,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Context),
    ) {
        let Host { stack, .. } = &mut *self.hosts[host];
        let mut context = Context::new(host, stack, &mut self.fabric, &mut self.tcp, self.clock, sink);
        work(&mut context);
        context.report(self.clock);
        if context.touched_tcp { self.stir_all() } else { self.stir(host) }
    }
}
