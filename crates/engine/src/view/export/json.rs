//! A run as JSON. docs/cli.md describes the fields, which may be added to but not renamed.

use serde::Serialize;

use super::Export;
use crate::view::{Status, Step};
use crate::{Explanation, Violation};

const VERSION: u32 = 1;
/// The steps kept at each end of a run outside a lesson.
const MOST_AT_EACH_END: usize = 10_000;

#[derive(Serialize)]
struct Document<'a> {
    format: &'static str,
    version: u32,
    lesson: Option<&'a str>,
    scenario: Option<&'a str>,
    status: &'static str,
    length: usize,
    omitted: usize,
    steps: Vec<Numbered<'a>>,
    output: String,
    explanations: Vec<Explanation>,
    violation: Option<&'a Violation>,
}

#[derive(Serialize)]
struct Numbered<'a> {
    number: usize,
    #[serde(flatten)]
    step: &'a Step,
}

impl Export<'_> {
    /// See [`run_json`](super::run_json).
    pub fn json(&self) -> String {
        let course = self.session.lesson_and_scenario();
        // A lesson has its own, larger, bound and has told every step already.
        let head = if course.is_some() { usize::MAX } else { MOST_AT_EACH_END };
        let excerpt = self.excerpt(head, MOST_AT_EACH_END);
        let document = Document {
            format: "rdma-lab-run",
            version: VERSION,
            lesson: course.map(|(lesson, _)| lesson.about().id.as_str()),
            scenario: course.map(|(_, scenario)| scenario.name.as_str()),
            status: match self.status {
                Status::Running => "running",
                Status::Finished => "finished",
                Status::Violated(_) => "violated",
                Status::Stopped(_) => "stopped",
            },
            length: self.session.position(),
            omitted: excerpt.omitted,
            steps: excerpt.numbered().map(|(number, step)| Numbered { number, step }).collect(),
            output: self.session.output(),
            explanations: self.session.explanations(),
            violation: self.violation(),
        };
        serde_json::to_string(&document).expect("the document has no map, so it always serialises") + "\n"
    }
}
