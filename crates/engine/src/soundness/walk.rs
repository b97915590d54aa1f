//! Random runs of a scenario, in which a thread can lose its turn after any instruction.

use crate::bind::InputValues;
use crate::check::cases::cases;
use crate::event::Silent;
use crate::fabric::Move;
use crate::random::{Random, scramble};
use crate::world::{Action, Fine, World};
use crate::{Inputs, Lesson, Texts};

/// A run hangs once its threads have run this many times the scenario's step bound. Check's count leaves out
/// most of a thread's spinning, and this one does not.
const PATIENCE: u64 = 20;
/// The longest turn of a run is 2 to some power up to this one, in instructions.
const LONGEST_TURN_POWER: u64 = 9;
/// One actor can be up to 2 to this power times as likely to move as another.
const BIAS_POWER: u64 = 8;

#[derive(Default)]
pub(super) struct Walked {
    pub runs: u64,
    pub turns: u64,
    /// What ended the last run, if that went wrong.
    pub failure: Option<String>,
}

/// Makes up to `runs` runs, spread over the scenario's cases, and stops at the first that goes wrong.
pub(super) fn walk(lesson: &Lesson, scenario: &str, edits: &Texts, runs: u64) -> Walked {
    let scenario = lesson.find_scenario(scenario).unwrap();
    let cases = cases(lesson, scenario, &Inputs::new()).unwrap();
    let booted = lesson.stage(scenario, edits).unwrap().boot(&mut Silent);
    let mut walked = Walked::default();
    let mut start: Option<(&InputValues, World)> = None;
    for seed in 0..runs {
        // Neighbouring runs share a case, and so its set-up.
        let mut random = Random(scramble(seed));
        let count = cases.len() as u64;
        let case = &cases[((seed * count + random.up_to(count - 1)) / runs) as usize];
        let kept = start.take().filter(|(known, _)| *known == case);
        let (_, world) = start.insert(kept.unwrap_or_else(|| (case, booted.set_up(case, &mut Silent))));
        let outcome =
            run(Fine::new(world.clone()), PATIENCE * scenario.step_bound, random, &mut walked.turns);
        walked.runs += 1;
        if let Err(why) = outcome {
            walked.failure = Some(format!("seed {seed} with {case:?}: {why}"));
            break;
        }
    }
    walked
}

/// Even odds would keep all actors abreast. So each has a weight, which holds for a while and is then drawn again.
fn run(mut fine: Fine, mut statements_left: u64, mut random: Random, turns: &mut u64) -> Result<(), String> {
    let longest_turn = 1 << random.up_to(LONGEST_TURN_POWER);
    let turns_per_draw = 4 << random.up_to(6);
    let mut draw = random.next();
    while !fine.world().has_finished() {
        if let Some(violation) = fine.world().violation() {
            return Err(format!("{}: {}", violation.kind.title(), violation.message));
        }
        let actions = fine.actions();
        let (action, instructions) = match actions[..] {
            [] => return Err("nothing can move".into()),
            // Only a native call, which ends the turn, can let another actor in.
            [only] if only.thread().is_some_and(|own| fine.world().machine(own.host).thread_count() == 1) => {
                (only, 1 << LONGEST_TURN_POWER)
            }
            _ => {
                if random.up_to(turns_per_draw) == 0 {
                    draw = random.next();
                }
                (pick(&actions, draw, &mut random), 1 + random.up_to(longest_turn - 1) as u32)
            }
        };
        *turns += 1;
        let statements = fine.apply(action, instructions);
        statements_left = statements_left.checked_sub(statements).ok_or("the run does not end")?;
    }
    Ok(())
}

fn pick(actions: &[Action], draw: u64, random: &mut Random) -> Action {
    let weight = |action: &Action| 1 << (scramble(draw ^ actor(*action)) % (BIAS_POWER + 1));
    let mut left = random.up_to(actions.iter().map(weight).sum::<u64>() - 1);
    let is_hit = |action: &&Action| left.checked_sub(weight(action)).map(|rest| left = rest).is_none();
    *actions.iter().find(is_hit).expect("the weights add up to more")
}

/// A number that stays the same from one of an actor's actions to the next.
fn actor(action: Action) -> u64 {
    let (kind, host, thread) = match action {
        Action::Thread(thread) => (0, thread.host, thread.id.0),
        Action::Worker(host) => (1, host, 0),
        Action::Fabric(Move::Transmit { host, .. }) => (2, host, 0),
        Action::Fabric(Move::Deliver(_)) => (3, 0, 0),
        Action::Interfere(_) => (4, 0, 0),
        _ => (5, 0, 0),
    };
    kind << 48 | (host as u64) << 32 | u64::from(thread)
}
