//! From a lesson's text to its verdict, for every version of its code.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rdma_lab_engine::{Check, Inputs, Lesson, Variant};

use crate::measure::timed;
use crate::table::{duration, grouped, heading, row};

pub fn measure() {
    heading("Check on the lessons", &["Lesson", "Slowest version", "Cases", "States", "Compile and search"]);
    let entries = fs::read_dir(folder()).expect("the lessons are in the repository").flatten();
    let mut ids: Vec<_> =
        entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name()).collect();
    ids.sort();
    for id in ids {
        let lesson = Rc::new(read(&id.to_string_lossy()));
        let check = |variant: &Variant| {
            let (edits, scenarios) = (lesson.edits_for(variant), lesson.scenarios_judging(&variant.replaces));
            let check = || Check::new(&lesson, &edits, &scenarios, &Inputs::new()).expect("the C compiles");
            let (report, time) = timed(|| check().finish());
            assert_eq!(report.verdict, lesson.expectation(variant));
            let cases = report.scenarios.iter().map(|scenario| scenario.cases).sum();
            (time, variant.name.clone(), cases, report.states)
        };
        let (time, name, cases, states) =
            lesson.variants().iter().map(check).max().expect("it has a version");
        let [id, name] = [&lesson.about().id, &name].map(|name| format!("`{name}`"));
        row(&[&id, &name, &grouped(cases), &grouped(states), &duration(time)]);
    }
}

pub fn read(id: &str) -> Lesson {
    let file =
        |name: &str| fs::read_to_string(folder().join(id).join(name)).map_err(|error| error.to_string());
    Lesson::read(&file).expect("the lesson is sound")
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/lessons")
}
