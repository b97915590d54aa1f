//! Running a lesson's harness up to the point at which the learner takes over.

use super::{Action, Thread, World};
use crate::bind::InputValues;
use crate::event::{Silent, Sink};
use crate::key_table;

impl World {
    /// Runs the part of a lesson's set-up that does not depend on its inputs.
    pub fn boot(&self, sink: &mut dyn Sink) -> Self {
        self.fast_forward(|world| world.clone(), sink)
    }

    /// Runs the rest of a booted lesson's set-up.
    pub fn set_up(&self, inputs: &InputValues, sink: &mut dyn Sink) -> Self {
        let with_inputs = |world: &Self| {
            let mut world = world.clone();
            for host in &mut world.hosts {
                host.stack.harness.inputs = Some(inputs.clone());
                host.stack.harness.wants_inputs = false;
            }
            let rules = world.rules.clone();
            if !rules.tables.is_empty() {
                let table =
                    |&(input, host): &(usize, usize)| (host, key_table::unpack(inputs[input].1).to_vec());
                world.fabric.assign_pkeys(rules.tables.iter().map(table));
            }
            world
        };
        self.fast_forward(with_inputs, sink)
    }

    /// Runs up to the harness's next pause. A set-up that goes wrong is left undone, so that it
    /// becomes part of the run, where it can be watched.
    fn fast_forward(&self, start: impl Fn(&Self) -> Self, sink: &mut dyn Sink) -> Self {
        let attempt = |sink: &mut dyn Sink| {
            let mut world = start(self);
            while !(0..world.hosts.len()).any(|host| world.has_paused(host)) {
                world.apply(world.next_in_set_up()?, sink);
            }
            while let Some(thread) = world.straggler() {
                world.apply(Action::Thread(thread), sink);
            }
            world.effort.clear();
            world.pacing = Default::default();
            world.violation.is_none().then_some(world)
        };
        let quiet = attempt(&mut Silent);
        let done = if quiet.is_some() && sink.listening() { attempt(sink) } else { quiet };
        done.unwrap_or_else(|| start(self))
    }

    /// Hosts start in their order, even if `choices` would let a later one run to rest first: the earlier listens.
    fn next_in_set_up(&self) -> Option<Action> {
        let next = self.suggested()?;
        let forced = next.thread().filter(|&thread| self.runs_to_rest(thread));
        let earlier =
            |forced: Thread| self.threads().find(|other| other.host < forced.host && self.may_step(*other));
        Some(forced.and_then(earlier).map_or(next, Action::Thread))
    }

    fn has_paused(&self, host: usize) -> bool {
        let harness = &self.hosts[host].stack.harness;
        harness.begun || harness.wants_inputs
    }

    /// Once one host has paused, each other goes on until it pauses too, waits or exits.
    fn straggler(&self) -> Option<Thread> {
        let chosen = self.threads().filter(|&thread| !self.runs_to_rest(thread) && self.may_step(thread));
        let offered = self.actions().into_iter().filter_map(Action::thread);
        offered.chain(chosen).find(|thread| self.violation.is_none() && !self.has_paused(thread.host))
    }
}
