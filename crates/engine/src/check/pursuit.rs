//! Finding a schedule that meets a lesson's goal.

use super::search::{Conclusion, Model, Search, Standing};
use crate::event::Silent;
use crate::fingerprint;
use crate::lesson::manifest::Condition;
use crate::world::{Action, World};

/// The most states that the search for a goal visits.
const MOST_GOAL_STATES: u32 = 50_000;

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
