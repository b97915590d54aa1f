//! Check, from the button to its counterexample.

use engine::{Progress, Recording, Report, Session, Setup, StartError, Violation, ViolationKind};

use super::Course;
use crate::model::news::News;
use crate::model::search::{Task, Update};
use crate::model::{Bench, Subject};

pub(crate) enum CheckState {
    Idle,
    Running(Option<Progress>),
    Cancelled,
    Failed(String),
    Done(Report),
}

/// A counterexample whose ending no session can see, since it is a property of every schedule from there on.
pub(super) struct Livelock {
    setup: Setup,
    run: Recording,
    violation: Violation,
}

impl Livelock {
    pub fn reached_by(&self, setup: &Setup, session: &Session) -> Option<Violation> {
        let is_at_end = *setup == self.setup && session.position() == session.length();
        (is_at_end && session.recording() == self.run).then(|| self.violation.clone())
    }
}

impl Course {
    pub fn check_task(&self) -> Task {
        Task::Check { edits: self.checked_edits.clone(), scenarios: self.act().check.clone() }
    }

    pub fn verdict_is_stale(&self) -> bool {
        self.checked_edits.iter().any(|(file, text)| self.text(file) != text)
    }

    pub(super) fn cancel_check(&mut self) {
        if let CheckState::Running(_) = self.check {
            self.check = CheckState::Cancelled;
        }
    }
}

impl Bench<Course> {
    pub(super) fn start_check(&mut self) {
        self.compile_if_dirty();
        let course = &mut self.subject;
        course.check_number += 1;
        course.checked_edits = course.edits();
        course.check = match &self.failure {
            Some(StartError::Compile(_)) => CheckState::Failed("the code does not compile.".into()),
            _ => CheckState::Running(None),
        };
    }

    pub(super) fn checked(&mut self, number: u32, update: Update) {
        let is_at_start = self.position() == 0;
        let course = &mut self.subject;
        if number != course.check_number || !matches!(course.check, CheckState::Running(_)) {
            return;
        }
        course.check = match update {
            Update::Progress(progress) => CheckState::Running(Some(progress)),
            Update::Checked(report) => {
                course.news.push(News::Verdict { verdict: report.verdict, headline: report.headline() });
                CheckState::Done(report)
            }
            Update::Failed(reason) => CheckState::Failed(reason),
            _ => return,
        };
        course.verdict_unfolded = true;
        course.judge_report();
        // The verdict takes room from the code. A learner who is editing or stepping keeps their place.
        let is_browsing = course.version().draft == 0 && is_at_start;
        if matches!(course.check, CheckState::Done(_)) && is_browsing && self.file == course.editable() {
            self.show_change();
        }
    }

    pub(super) fn load_counterexample(&mut self, index: usize) {
        let CheckState::Done(report) = &self.subject.check else { return };
        let found = report.scenarios.get(index).filter(|_| !self.subject.verdict_is_stale());
        let Some(found) = found.cloned() else { return };
        let Some(example) = found.counterexample else { return };
        let before = self.subject.setup.clone();
        self.enter(Setup { scenario: found.name, inputs: example.inputs, ..Setup::default() });
        self.travel(&|session| _ = session.follow(&example.schedule));
        let endless = self.session.as_ref().filter(|_| example.violation.kind == ViolationKind::Livelock);
        self.subject.livelock = endless.map(|session| Livelock {
            setup: self.subject.setup.clone(),
            run: session.recording(),
            violation: example.violation,
        });

        let course = &self.subject;
        let mut notice = String::from("The failing run is in the timeline: use Back to see how it got here.");
        if course.setup.scenario != before.scenario {
            notice += &format!(" The scenario is now “{}”.", found.title);
        }
        let inputs = course.scenario().inputs.iter().filter_map(|name| course.lesson.input(name));
        let changes: Vec<String> = inputs
            .map(|input| (input, course.input_value(&input.name)))
            .filter(|(input, value)| value != before.inputs.get(&input.name).unwrap_or(&input.default))
            .map(|(input, value)| format!("{} = {}", input.label, input.show(value)))
            .collect();
        if !changes.is_empty() {
            notice += &format!(" Inputs changed: {}.", changes.join(", "));
        }
        self.notice = Some(notice);
    }
}
