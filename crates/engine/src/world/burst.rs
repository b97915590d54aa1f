//! Moving threads by bytecode instructions, for the test of Check's soundness. It uses neither Check's idea of a
//! shared access nor its way of recognising a loop.

use std::collections::BTreeMap;

use super::{Action, Thread, World};
use crate::event::Silent;

/// A thread counts as spinning after this many polls that find nothing,
const VAIN_POLLS: u32 = 2;
/// or this many statements that change nothing.
const QUIET_STATEMENTS: u64 = 200;

/// What a thread has done since it last had news.
#[derive(Clone, Copy, Default)]
struct Idleness {
    vain_polls: u32,
    quiet_statements: u64,
}

impl Idleness {
    fn is_spinning(self) -> bool {
        self.vain_polls >= VAIN_POLLS || self.quiet_statements >= QUIET_STATEMENTS
    }
}

/// A world whose threads can be stopped after any instruction.
pub(crate) struct Fine {
    world: World,
    idleness: BTreeMap<Thread, Idleness>,
}

impl Fine {
    pub fn new(mut world: World) -> Self {
        (0..world.hosts.len()).for_each(|host| world.unpark(host));
        Self { world, idleness: BTreeMap::new() }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Spinning threads stand aside, so that timers can run out, but only while something else can happen.
    pub fn actions(&mut self) -> Vec<Action> {
        let world = &mut self.world;
        for (thread, idleness) in &self.idleness {
            if idleness.is_spinning() && !world.has_lock_waiters(thread.host) {
                world.hosts[thread.host].parked.insert(thread.id);
            }
        }
        let actions = world.actions_and_faults();
        (0..world.hosts.len()).for_each(|host| world.unpark(host));
        if actions.is_empty() {
            self.idleness.clear();
            return world.actions_and_faults();
        }
        actions
    }

    /// A thread runs up to `instructions`, unless the scenario's windows make it one step. Gives the statements run.
    pub fn apply(&mut self, action: Action, instructions: u32) -> u64 {
        let world = &mut self.world;
        let Some(thread) = action.thread().filter(|&thread| !world.is_gated(thread)) else {
            self.idleness.clear();
            return world.apply(action, &mut Silent).statements;
        };
        let version = world.machine(thread.host).memory().version();
        let stretch = world.execute_by(thread, false, &mut Silent, |machine, port| {
            machine.run_instructions(thread.id, port, instructions)
        });
        let has_written = world.machine(thread.host).memory().version() != version;
        if stretch.reached_outside || has_written {
            world.stir(thread.host);
        }
        world.conclude();

        let own = self.idleness.entry(thread).or_default();
        own.vain_polls += u32::from(stretch.polled_in_vain);
        own.quiet_statements += stretch.statements;
        if stretch.reached_outside {
            self.idleness.clear();
        } else if has_written && own.vain_polls == 0 {
            self.idleness.retain(|other, _| other.host != thread.host);
        }
        stretch.statements
    }
}
