//! Lessons, from their files to their verdicts.

mod checker;
mod cluster;
mod duplicate_listen;
mod format;
mod ipoib_cm_race;
mod mad_rpc_threads;
mod peers;
mod pkey_membership;
mod qp_cap_overflow;
mod released;
mod session;
mod unusual;
mod wording;

use std::fs;
use std::path::Path;
use std::rc::Rc;

use rdma_lab_engine::view::Status;
use rdma_lab_engine::{
    Check, Inputs, Lesson, ScenarioReport, Session, Setup, Texts, Violation, ViolationKind,
};

fn folder(path: &str) -> Texts {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let read = |name: &str| (name.to_owned(), fs::read_to_string(folder.join(name)).unwrap());
    let manifest = read("lesson.toml");
    let others = Lesson::preview(&manifest.1).unwrap().files;
    others.iter().map(|name| read(name)).chain([manifest]).collect()
}

fn built_in(id: &str) -> Rc<Lesson> {
    Rc::new(Lesson::load(folder(&format!("../../static/lessons/{id}"))).unwrap())
}

/// A small lesson in format 1: two threads add to one counter. Its files never change.
fn sample_files() -> Texts {
    folder("tests/lessons/format-1")
}

fn sample() -> Rc<Lesson> {
    Rc::new(Lesson::load(sample_files()).unwrap())
}

fn code<'a>(lesson: &'a Lesson, variant: &str) -> &'a str {
    lesson.variant_text(lesson.variant(variant).unwrap())
}

/// `text` with one piece replaced, which must be there.
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` to replace");
    text.replacen(from, to, 1)
}

fn setup(lesson: &Lesson, scenario: &str, code: &str, inputs: &[(&str, &str)]) -> Setup {
    let value =
        |(name, text): &(&str, &str)| (name.to_string(), lesson.input(name).unwrap().parse(text).unwrap());
    Setup {
        scenario: scenario.into(),
        edits: [(lesson.scenario(scenario).unwrap().editable.clone(), code.into())].into(),
        inputs: inputs.iter().map(value).collect(),
    }
}

fn start(lesson: &Rc<Lesson>, scenario: &str, code: &str, inputs: &[(&str, &str)]) -> Session {
    Session::start(lesson, &setup(lesson, scenario, code, inputs)).unwrap_or_else(|error| panic!("{error}"))
}

fn play(mut session: Session) -> Session {
    while session.step() {}
    session
}

/// Moves `actor` until its step says `words`.
fn until(session: &mut Session, actor: &str, words: &str) {
    loop {
        assert!(session.choose(actor), "{actor} stops before it says {words}");
        if session.steps().last().unwrap().sentence.contains(words) {
            return;
        }
    }
}

/// What went wrong in a run that has ended.
fn ending(session: &Session) -> Option<Violation> {
    match session.status() {
        Status::Violated(violation) | Status::Stopped(violation) => Some(violation),
        Status::Finished => None,
        Status::Running => panic!("the run has not ended"),
    }
}

/// Checks `code`, and confirms that a counterexample replays to what it claims.
fn check(lesson: &Rc<Lesson>, scenario: &str, code: &str) -> ScenarioReport {
    let mut setup = setup(lesson, scenario, code, &[]);
    let check = Check::new(lesson, &setup.edits, &[scenario.into()], &Inputs::new());
    let report = check.unwrap_or_else(|error| panic!("{error}")).finish().scenarios.remove(0);
    if let Some(found) = &report.counterexample {
        setup.inputs = found.inputs.clone();
        let mut session = Session::start(lesson, &setup).unwrap();
        assert_eq!(session.follow(&found.schedule), found.schedule.len());
        if found.violation.kind != ViolationKind::Livelock {
            assert_eq!(ending(&session).as_ref(), Some(&found.violation));
        }
    }
    report
}

fn found(report: &ScenarioReport) -> Option<ViolationKind> {
    report.counterexample.as_ref().map(|counterexample| counterexample.violation.kind)
}
