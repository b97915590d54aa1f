//! `rdmalab test`

use std::rc::Rc;
use std::slice;

use engine::{Act, Check, Goal, Inputs, Lesson, Report, Session, StartError, Texts, Variant, Verdict};

use crate::BAD_INPUT;
use crate::library::{self, MANIFEST};
use crate::output::{complain, say};

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub fn test(names: &[String]) -> Result<u8, String> {
    let (mut tally, mut is_refused) = (Tally::default(), false);
    for name in names {
        match library::open(name) {
            Ok(lesson) => test_lesson(name, &lesson, &mut tally),
            Err(why) => {
                is_refused = true;
                complain(format_args!("rdmalab: {why}"));
            }
        }
    }
    if tally.passed + tally.failed > 0 {
        say(format_args!("{} passed, {} failed", tally.passed, tally.failed));
    }
    Ok(if is_refused { BAD_INPUT } else { u8::from(tally.failed > 0) })
}

fn test_lesson(name: &str, lesson: &Rc<Lesson>, tally: &mut Tally) {
    let id = &lesson.about().id;
    for mistake in lesson.mistakes_in_c() {
        tally.failed += 1;
        say(format_args!("FAIL {id}: {}", library::locate(name, mistake)));
    }
    let mut record = |what: String, outcome: Result<String, String>, line: &dyn Fn() -> u32| match outcome {
        Ok(detail) => {
            tally.passed += 1;
            say(format_args!("ok   {id}: {what}: {detail}"));
        }
        Err(why) => {
            tally.failed += 1;
            say(format_args!(
                "FAIL {id}: {what}: {why}\n     at {}:{}",
                library::locate(name, MANIFEST),
                line()
            ));
        }
    };
    for variant in lesson.variants() {
        for (scenario, expected) in &variant.expect {
            let outcome = try_variant(lesson, variant, scenario, *expected);
            record(format!("{} in {scenario}", variant.name), outcome, &|| {
                lesson.line_of_expectation(variant, scenario)
            });
        }
    }
    for act in lesson.acts() {
        for goal in &act.goals {
            record(format!("goal {} of act {}", goal.id, act.id), try_goal(lesson, act, goal), &|| {
                lesson.line_of_goal(goal)
            });
        }
    }
}

/// The compiler's errors have been listed already.
fn explain(error: StartError) -> String {
    match error {
        StartError::Compile(_) => "the code does not compile".into(),
        StartError::Invalid(why) => why,
    }
}

fn check(lesson: &Rc<Lesson>, edits: &Texts, scenarios: &[String]) -> Result<Report, String> {
    Check::new(lesson, edits, scenarios, &Inputs::new()).map(Check::finish).map_err(explain)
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
    let mut session = Session::start(lesson, &setup).map_err(explain)?;
    if session.meets(goal) {
        Err("it is met before the first step".into())
    } else if session.reach(goal) {
        Ok(format!("reached in {} steps", session.position()))
    } else {
        Err("no schedule reaches it with its variant and inputs".into())
    }
}
