//! `rdmalab trace`

use std::io::{self, Write};

use engine::view::Export;
use engine::{Inputs, Session, Setup, Violation};

use crate::output::{complain, or_stop};
use crate::selection::{Selection, Subject};

pub fn trace(selection: &Selection, counterexample: bool, svg: bool) -> Result<u8, String> {
    let subject = selection.resolve()?;
    let start_default = || start(&subject, &subject.scenarios[0], subject.inputs.clone());
    let (session, violation) = if !counterexample {
        let mut session = start_default()?;
        while session.step() {}
        (session, None)
    } else if let Some((session, violation)) = found_by_check(&subject)? {
        (session, Some(violation))
    } else if selection.json {
        // A script still gets a document, with no steps.
        (start_default()?, None)
    } else {
        return Ok(0);
    };
    let export = violation.into_iter().fold(Export::of(&session), Export::ending_in);
    let text = match (selection.json, svg) {
        (true, _) => export.json(),
        (_, true) => export.svg(),
        _ => export.text(),
    };
    or_stop(io::stdout().write_all(text.as_bytes()));
    Ok(0)
}

fn start(subject: &Subject, scenario: &str, inputs: Inputs) -> Result<Session, String> {
    let setup = Setup { scenario: scenario.into(), edits: subject.edits.clone(), inputs };
    let session = Session::start(&subject.lesson, &setup).map_err(|error| subject.explain(error))?;
    session.warnings().iter().for_each(complain);
    Ok(session)
}

fn found_by_check(subject: &Subject) -> Result<Option<(Session, Violation)>, String> {
    let report = subject.check()?;
    let mut worst = report.scenarios.iter().filter(|scenario| scenario.verdict == report.verdict);
    let Some((name, found)) =
        worst.find_map(|scenario| Some((&scenario.name, scenario.counterexample.as_ref()?)))
    else {
        complain(format_args!("There is no counterexample. {}", report.headline()));
        return Ok(None);
    };
    let mut session = start(subject, name, found.inputs.clone())?;
    session.follow(&found.schedule);
    Ok(Some((session, found.violation.clone())))
}
