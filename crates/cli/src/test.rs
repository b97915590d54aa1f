//! `rdmalab test`

use std::rc::Rc;
use std::slice;

use engine::{Act, Check, Goal, Inputs, Lesson, Report, Session, Texts, Variant, Verdict};

use crate::library;
use crate::output::say;

pub fn test(names: &[String]) -> Result<u8, String> {
    let lessons = names.iter().map(|name| library::open(name)).collect::<Result<Vec<_>, _>>()?;
    let (mut passed, mut failed) = (0, 0);
    for lesson in &lessons {
        let mut record = |what: String, outcome: Result<String, String>| {
            let (mark, count) = if outcome.is_ok() { ("ok  ", &mut passed) } else { ("FAIL", &mut failed) };
            *count += 1;
            let (Ok(detail) | Err(detail)) = outcome;
            say(format_args!("{mark} {}: {what}: {detail}", lesson.about().id));
        };
        for variant in lesson.variants() {
            for (scenario, expected) in &variant.expect {
                record(
                    format!("{} in {scenario}", variant.name),
                    try_variant(lesson, variant, scenario, *expected),
                );
            }
        }
        for act in lesson.acts() {
            for goal in &act.goals {
                record(format!("goal {} of act {}", goal.id, act.id), try_goal(lesson, act, goal));
            }
        }
    }
    say(format_args!("{passed} passed, {failed} failed"));
    Ok(u8::from(failed > 0))
}

fn check(lesson: &Rc<Lesson>, edits: &Texts, scenarios: &[String]) -> Result<Report, String> {
    Check::new(lesson, edits, scenarios, &Inputs::new())
        .map(Check::finish)
        .map_err(|error| format!("\n{error}"))
}

fn try_variant(
    lesson: &Rc<Lesson>,
    variant: &Variant,
    scenario: &String,
    expected: Verdict,
) -> Result<String, String> {
    let report = check(lesson, &lesson.edits_for(variant), slice::from_ref(scenario))?;
    let found = &report.scenarios[0];
    if found.verdict != expected {
        return Err(format!("expected {expected}, got {}. {}", found.verdict, found.summary));
    }
    let kind = found.counterexample.as_ref().map(|run| format!(" ({})", run.violation.kind.title()));
    Ok(format!("{expected}{}, {} states", kind.unwrap_or_default(), found.states))
}

fn try_goal(lesson: &Rc<Lesson>, act: &Act, goal: &Goal) -> Result<String, String> {
    let setup = lesson.demonstration(act, goal);
    if goal.needs_check() {
        let report = check(lesson, &setup.edits, &act.check)?;
        return if goal.met_by(&report) { Ok("met by Check".into()) } else { Err(report.headline()) };
    }
    let mut session = Session::start(lesson, &setup).map_err(|error| format!("\n{error}"))?;
    if session.meets(goal) {
        Err("it is met before the first step".into())
    } else if session.reach(goal) {
        Ok(format!("reached in {} steps", session.position()))
    } else {
        Err("no schedule reaches it with its variant and inputs".into())
    }
}
