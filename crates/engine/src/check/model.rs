//! The world as the search sees it.

use super::search::{Model, Standing};
use crate::event::Silent;
use crate::fingerprint;
use crate::world::{Action, World};

/// A world whose threads switch only where that could make a difference.
#[derive(Clone)]
pub(super) struct Coarse(pub World);

impl Coarse {
    /// Takes an action, and then every one that is no choice. Gives the number of statements run.
    pub fn leap(&mut self, action: Action, mut before_step: impl FnMut(&World, Action)) -> u64 {
        let mut work = self.stretch(action, &mut before_step);
        while let Some(forced) = self.0.forced() {
            before_step(&self.0, forced);
            work += self.0.apply(forced, &mut Silent).statements.max(1);
        }
        work
    }

    /// Steps a thread through its private work, up to a shared operation after which another actor
    /// could move.
    fn stretch(&mut self, action: Action, mut before_step: impl FnMut(&World, Action)) -> u64 {
        let world = &mut self.0;
        let mut work = 0;
        loop {
            before_step(world, action);
            let effect = world.apply(action, &mut Silent);
            work += effect.statements.max(1);
            let Some(thread) = action.thread().filter(|&thread| !world.runs_to_rest(thread)) else {
                return work;
            };
            let is_switch = effect.shared && world.is_contended(thread);
            if is_switch || world.violation().is_some() || !world.may_step(thread) {
                return work;
            }
        }
    }
}

impl Model for Coarse {
    type Action = Action;

    fn actions(&self) -> Vec<Action> {
        self.0.actions_and_faults()
    }

    fn apply(&mut self, action: &Action) -> u64 {
        self.leap(*action, |_, _| ())
    }

    fn standing(&self) -> Standing {
        match self.0.violation() {
            Some(_) => Standing::Failed,
            None if self.0.has_finished() => Standing::Finished,
            None => Standing::Running,
        }
    }

    fn fingerprint(&self) -> u128 {
        fingerprint::of(&self.0)
    }

    fn bytes_apart_from(&self, other: &Self) -> u64 {
        self.0.bytes_apart_from(&other.0)
    }
}
