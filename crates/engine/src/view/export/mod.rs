//! A run up to its current step, as a file: narrated text, JSON or a drawing.

mod json;
mod ladder;
mod lanes;
mod sheet;
mod text;

use super::{Moment, Status, Step};
use crate::words::{grouped, plural};
use crate::{Session, Violation};

/// The run up to its current step, narrated. Of a long run the middle is left out, and a line says so.
pub fn run_text(session: &Session) -> String {
    Export::of(session).text()
}

/// The run up to its current step, as versioned JSON. Of a long run outside a lesson the middle is left
/// out, and `omitted` says so.
pub fn run_json(session: &Session) -> String {
    Export::of(session).json()
}

/// The run up to its current step, as an SVG file that needs no style sheet: the packet ladder, or swim
/// lanes if there are no packets. Of a long run it shows a part, and says which.
pub fn run_svg(session: &Session) -> String {
    Export::of(session).svg()
}

/// What [`run_text`], [`run_json`] and [`run_svg`] work from, for a caller who knows more about the ending.
pub struct Export<'a> {
    session: &'a Session,
    status: Status,
}

/// The first and the last steps of a run. `tail` is empty if `head` has them all.
struct Excerpt {
    head: Vec<Step>,
    omitted: usize,
    tail: Vec<Step>,
}

impl Excerpt {
    /// Each step with its number in the run, from 1.
    fn numbered(&self) -> impl Iterator<Item = (usize, &Step)> {
        (1..).zip(&self.head).chain((self.resumes_at()..).zip(&self.tail))
    }

    fn resumes_at(&self) -> usize {
        self.head.len() + self.omitted + 1
    }

    /// What stands for the omitted steps, if they come just before this one.
    fn gap_before(&self, number: usize) -> Option<String> {
        (self.omitted > 0 && number == self.resumes_at()).then(|| plural(self.omitted as u64, "more step"))
    }
}

impl<'a> Export<'a> {
    pub fn of(session: &'a Session) -> Self {
        Self { session, status: session.status() }
    }

    /// Ends the run with a [`Counterexample`](crate::Counterexample)'s violation. A session cannot see a
    /// livelock by itself, since that is a property of every schedule from there on.
    pub fn ending_in(self, violation: Violation) -> Self {
        let status = if violation.kind.is_gap() { Status::Stopped } else { Status::Violated };
        Self { status: status(violation), ..self }
    }

    /// See [`run_svg`].
    pub fn svg(&self) -> String {
        let ladder = self.session.long_ladder(ladder::MOST_RUNGS);
        // Packets that only set a lesson up are not what its run is about.
        let is_traffic = |rung: &super::Rung| {
            !matches!(rung.moment, Moment::Mark { .. }) && (rung.position > 0 || self.session.position() == 0)
        };
        match ladder.rungs.iter().any(is_traffic) {
            true => ladder::draw(self, &ladder),
            false => lanes::draw(self),
        }
    }

    fn excerpt(&self, head: usize, tail: usize) -> Excerpt {
        let end = self.session.position();
        match end.saturating_sub(head).saturating_sub(tail) {
            0 => Excerpt { head: self.session.retell(0..end), omitted: 0, tail: Vec::new() },
            omitted => Excerpt {
                head: self.session.retell(0..head),
                omitted,
                tail: self.session.retell(end - tail..end),
            },
        }
    }

    fn title(&self) -> String {
        match self.session.lesson_and_scenario() {
            Some((lesson, scenario)) => format!("{}: {}", lesson.about().title, scenario.title),
            None => "A run in RDMA Lab".into(),
        }
    }

    fn violation(&self) -> Option<&Violation> {
        match &self.status {
            Status::Violated(violation) | Status::Stopped(violation) => Some(violation),
            Status::Running | Status::Finished => None,
        }
    }

    /// How the run stands, in a sentence and perhaps some notes, a line each.
    fn ending(&self) -> String {
        let steps = self.session.position() as u64;
        let failed = (0..self.session.host_count()).find_map(|host| {
            self.session.exit_status(host).filter(|&status| status != 0).map(|status| (host, status))
        });
        match (&self.status, failed) {
            (Status::Violated(violation) | Status::Stopped(violation), _) => violation.to_string(),
            (Status::Running, _) => format!("The run is paused at step {}.", grouped(steps)),
            (Status::Finished, Some((host, status))) => format!(
                "The run ends after {}. The program on {} exited with status {status}.",
                plural(steps, "step"),
                self.session.cluster().host_name(host)
            ),
            (Status::Finished, None) if self.session.explanations().is_empty() => {
                format!("The run ends well after {}.", plural(steps, "step"))
            }
            (Status::Finished, None) => format!("The run ends after {}.", plural(steps, "step")),
        }
    }
}

/// "main.c:12", or nothing for a step that ran no C.
fn place(step: &Step) -> String {
    step.location.as_ref().map(|at| format!("{}:{}", at.file, at.line)).unwrap_or_default()
}

/// A program chooses its threads' names and its output. XML forbids most control characters, and a terminal
/// obeys them.
fn printable(character: char) -> char {
    match character {
        '\n' | '\t' => character,
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
