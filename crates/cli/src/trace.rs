//! `rdmalab trace`

use engine::view::{Status, Step};
use engine::{Session, Setup, Violation};
use serde_json::json;

use crate::output::{complain, say};
use crate::selection::{Selection, Subject};

/// A longer run is shown as its first and last steps. JSON has them all.
const HEAD: usize = 200;
const TAIL: usize = 5;

pub fn trace(selection: &Selection, counterexample: bool) -> Result<u8, String> {
    let subject = selection.resolve()?;
    let (steps, violation) = if counterexample { found_by_check(&subject)? } else { by_default(&subject)? };
    if selection.json {
        say(json!({"steps": steps, "violation": violation}));
    } else if !steps.is_empty() {
        print(&steps);
        match violation {
            Some(violation) => say(format_args!("\n{violation}")),
            None => say(format_args!("\nThe run ends well after {} steps.", steps.len())),
        }
    }
    Ok(0)
}

type Run = (Vec<Step>, Option<Violation>);

fn start(subject: &Subject, scenario: &str, inputs: engine::Inputs) -> Result<Session, String> {
    let setup = Setup { scenario: scenario.into(), edits: subject.edits.clone(), inputs };
    let session = Session::start(&subject.lesson, &setup).map_err(|error| subject.explain(error))?;
    session.warnings().iter().for_each(complain);
    Ok(session)
}

fn by_default(subject: &Subject) -> Result<Run, String> {
    let mut session = start(subject, &subject.scenarios[0], subject.inputs.clone())?;
    while session.step() {}
    let violation = match session.status() {
        Status::Violated(violation) | Status::Stopped(violation) => Some(violation),
        Status::Running | Status::Finished => None,
    };
    Ok((session.steps().to_vec(), violation))
}

fn found_by_check(subject: &Subject) -> Result<Run, String> {
    let report = subject.check()?;
    let mut worst = report.scenarios.iter().filter(|scenario| scenario.verdict == report.verdict);
    let Some((name, found)) =
        worst.find_map(|scenario| Some((&scenario.name, scenario.counterexample.as_ref()?)))
    else {
        complain(format_args!("There is no counterexample. {}", report.headline()));
        return Ok((Vec::new(), None));
    };
    let mut session = start(subject, name, found.inputs.clone())?;
    session.follow(&found.schedule);
    Ok((session.steps().to_vec(), Some(found.violation.clone())))
}

fn print(steps: &[Step]) {
    let place =
        |step: &Step| step.location.as_ref().map(|at| format!("{}:{}", at.file, at.line)).unwrap_or_default();
    let width = steps.iter().map(|step| place(step).len()).max().unwrap_or(0);
    let hidden = HEAD..steps.len().saturating_sub(TAIL);
    for (index, step) in steps.iter().enumerate() {
        if !hidden.contains(&index) {
            say(format_args!("{:>5}  {:<width$}  {} {}", index + 1, place(step), step.actor, step.sentence));
            step.notes.iter().for_each(|note| say(format_args!("{:>5}  {:<width$}    {note}", "", "")));
        } else if index == HEAD {
            say(format_args!("       ... {} more steps ...", hidden.len()));
        }
    }
}
