//! The world as the search sees it.

use super::search::{Conclusion, Model, Search, Standing};
use crate::event::Silent;
use crate::fingerprint;
use crate::lesson::manifest::Condition;
use crate::world::{Action, World};

/// The most states that the search for a goal visits.
const MOST_GOAL_STATES: u32 = 50_000;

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

/// A world stepped finely, in which meeting a goal is what the search hunts for.
#[derive(Clone)]
struct Pursuit<'a> {
    world: World,
    goal: &'a Condition,
}

impl Model for Pursuit<'_> {
    type Action = Action;

    fn actions(&self) -> Vec<Action> {
        self.world.actions_and_faults()
    }

    fn apply(&mut self, action: &Action) -> u64 {
        self.world.apply(*action, &mut Silent).statements
    }

    fn standing(&self) -> Standing {
        if self.goal.holds(&self.world) {
            Standing::Failed
        } else if self.world.violation().is_some() || self.world.has_finished() {
            Standing::Finished
        } else {
            Standing::Running
        }
    }

    fn fingerprint(&self) -> u128 {
        let missing: Vec<_> = self.goal.seen.iter().map(|sign| self.world.still_missing(sign)).collect();
        fingerprint::of(&(&self.world, missing))
    }

    fn bytes_apart_from(&self, other: &Self) -> u64 {
        self.world.bytes_apart_from(&other.world)
    }
}

/// The default schedule, but for one other action at the earliest point at which that leads to `goal`.
fn with_one_switch(start: &World, goal: &Condition) -> Option<Vec<Action>> {
    let (mut world, mut schedule, mut steps) = (start.clone(), Vec::new(), 0..MOST_GOAL_STATES);
    while let Some(usual) = world.suggested() {
        for other in world.actions_and_faults().into_iter().filter(|&other| other != usual) {
            let (mut branch, mut taken, mut next) = (world.clone(), schedule.clone(), Some(other));
            while let Some(action) = next {
                steps.next()?;
                branch.apply(action, &mut Silent);
                taken.push(action);
                if goal.holds(&branch) {
                    return Some(taken);
                }
                next = branch.suggested();
            }
        }
        steps.next()?;
        world.apply(usual, &mut Silent);
        schedule.push(usual);
    }
    None
}

/// A schedule from `world` to a state that meets `goal`: a shortest one, unless the scenario names its choices
/// or runs on several hosts. Its runs are then long, and a single switch reads better.
pub(crate) fn schedule_to(world: &World, goal: &Condition) -> Option<Vec<Action>> {
    let has_long_runs = world.has_choices() || world.host_count() > 1;
    if let Some(schedule) = has_long_runs.then(|| with_one_switch(world, goal)).flatten() {
        return Some(schedule);
    }
    match Search::new(Pursuit { world: world.clone(), goal }, MOST_GOAL_STATES).run(u64::MAX) {
        Some(Conclusion::Failed(path)) => Some(path),
        _ => None,
    }
}
