//! Check: tries every schedule of every case of some scenarios.

mod bounds;
pub(crate) mod cases;
mod matrix;
mod model;
mod outcome;
mod pursuit;
mod range_map;
mod report;
mod search;
mod stopwatch;

use std::rc::Rc;

pub use matrix::{Matrix, MatrixCell};
pub use range_map::{Band, RangeMap};
pub use report::{Counterexample, Progress, Report, ScenarioReport, Verdict};
pub use stopwatch::{Lap, Stopwatch};

pub(crate) use pursuit::schedule_to;

use model::Coarse;
use search::{Conclusion, Search};

use crate::bind::InputValues;
use crate::event::Silent;
use crate::lesson::{Inputs, Lesson, Scenario, StartError, Texts};
use crate::violation::ViolationKind;
use crate::words::{grouped, listed, plural};
use crate::world::{Action, World};

/// Roughly what setting up one case costs, in statements.
const COST_OF_A_CASE: u64 = 100;

/// A check in progress. It works in slices, so that a page can show progress and cancel it.
pub struct Check {
    lesson: Rc<Lesson>,
    jobs: Vec<Job>,
    reports: Vec<ScenarioReport>,
}

/// The search of one scenario.
struct Job {
    scenario: Scenario,
    booted: World,
    cases: Vec<InputValues>,
    bounds: Vec<String>,
    cases_done: usize,
    /// In the finished cases.
    states: u64,
    search: Option<Search<Coarse>>,
}

impl Check {
    /// Compiles the named scenarios with `edits`. The `pinned` inputs keep their values in every case.
    pub fn new(
        lesson: &Rc<Lesson>,
        edits: &Texts,
        scenarios: &[String],
        pinned: &Inputs,
    ) -> Result<Self, StartError> {
        if scenarios.is_empty() {
            return Err(StartError::Invalid("there is no scenario to check".into()));
        }
        let job = |name: &String| {
            let scenario = lesson.find_scenario(name)?;
            let cases = cases::cases(lesson, scenario, pinned)?;
            Ok(Job {
                scenario: scenario.clone(),
                booted: lesson.stage(scenario, edits)?.boot(&mut Silent),
                bounds: bounds::describe(lesson, scenario, pinned, &cases),
                cases,
                cases_done: 0,
                states: 0,
                search: None,
            })
        };
        let jobs = scenarios.iter().map(job).collect::<Result<_, StartError>>()?;
        Ok(Self { lesson: lesson.clone(), jobs, reports: Vec::new() })
    }

    /// Works for about `budget` statements. `None` means that there is more to do.
    pub fn run(&mut self, budget: u64) -> Option<Report> {
        let mut left = budget.max(1);
        while let Some(job) = self.jobs.get_mut(self.reports.len()) {
            if left == 0 {
                return None;
            }
            self.reports.extend(job.advance(&self.lesson, &mut left));
        }
        Some(Report {
            verdict: self.reports.iter().map(|report| report.verdict).max()?,
            states: self.reports.iter().map(|report| report.states).sum(),
            scenarios: self.reports.clone(),
        })
    }

    /// Works to the end.
    pub fn finish(mut self) -> Report {
        loop {
            if let Some(report) = self.run(u64::MAX) {
                return report;
            }
        }
    }

    pub fn progress(&self) -> Progress {
        let mut progress = Progress::default();
        for (index, job) in self.jobs.iter().enumerate() {
            progress.cases += job.cases.len() as u64;
            progress.cases_done +=
                if index < self.reports.len() { job.cases.len() } else { job.cases_done } as u64;
            progress.states += job.states + job.search.as_ref().map_or(0, |search| search.states().into());
        }
        progress
    }
}

impl Job {
    /// Works on one case, and reports once the scenario's verdict is known.
    fn advance(&mut self, lesson: &Lesson, budget: &mut u64) -> Option<ScenarioReport> {
        let room = u64::from(self.scenario.max_states).saturating_sub(self.states);
        let Some(case) = self.cases.get(self.cases_done).filter(|_| room > 0).cloned() else {
            return Some(self.report_without_violation());
        };
        let start = || Coarse(self.booted.set_up(&case, &mut Silent));
        let mut search = self.search.take().unwrap_or_else(|| Search::new(start(), room as u32));
        let before = search.work();
        let conclusion = search.run(*budget);
        *budget = budget.saturating_sub(search.work() - before + COST_OF_A_CASE);
        let Some(conclusion) = conclusion else {
            self.search = Some(search);
            return None;
        };
        self.states += u64::from(search.states());
        let path = match conclusion {
            Conclusion::Verified => {
                self.cases_done += 1;
                return None;
            }
            Conclusion::OutOfStates => return Some(self.report_without_violation()),
            Conclusion::OutOfMemory => return Some(self.report_out_of_memory()),
            Conclusion::Failed(path) | Conclusion::Deadlock(path) => path,
            Conclusion::Livelock { path, cycle } => [path, cycle].concat(),
        };
        let counterexample = self.replay(start(), &path, &case);
        self.cases_done += 1;
        let violation = &counterexample.violation;
        let summary =
            format!("{}: {}{}", violation.kind.title(), violation.message, self.case_text(lesson, &case));
        let verdict = if violation.kind.is_gap() { Verdict::Inconclusive } else { Verdict::Violation };
        Some(self.report(verdict, summary, Some(counterexample)))
    }

    /// Spells out the search's leaps as single steps.
    fn replay(&self, mut state: Coarse, path: &[Action], case: &InputValues) -> Counterexample {
        let mut schedule = Vec::new();
        for action in path {
            state.leap(*action, |world, step| schedule.push(world.name(step)));
        }
        let livelock = || {
            let headline = "from here no schedule ever ends";
            state.0.stalemate(ViolationKind::Livelock, headline, "goes round in a loop")
        };
        let offered =
            case.iter().filter(|(name, _)| self.scenario.inputs.iter().any(|known| **known == **name));
        Counterexample {
            inputs: offered.map(|(name, value)| (name.to_string(), *value)).collect(),
            schedule,
            violation: state.0.violation().cloned().unwrap_or_else(livelock),
        }
    }

    fn case_text(&self, lesson: &Lesson, case: &InputValues) -> String {
        let values = lesson.inputs().iter().zip(case.iter());
        let offered = values.filter(|(input, _)| self.scenario.inputs.contains(&input.name));
        match listed(
            offered.map(|(input, (name, value))| format!("`{name}` = {}", input.show(*value))),
            "and",
        ) {
            text if text.is_empty() => text,
            text => format!(" This happens with {text}."),
        }
    }

    fn report_without_violation(&self) -> ScenarioReport {
        let (states, cases) = (plural(self.states, "state"), plural(self.cases.len() as u64, "case"));
        if self.cases_done == self.cases.len() {
            return self.report(
                Verdict::Verified,
                format!("Every schedule of {cases} ends well: {states}."),
                None,
            );
        }
        let done = grouped(self.cases_done as u64);
        let summary = format!("The search stopped at its budget of {states}, with {done} of {cases} done.");
        self.report(Verdict::Inconclusive, summary, None)
    }

    fn report_out_of_memory(&self) -> ScenarioReport {
        let summary = format!(
            "The search needs more than {} GiB of memory, the lab's limit, and stopped after {}. Fewer threads, or \
             smaller buffers, would need less.",
            search::MOST_BYTES >> 30,
            plural(self.states, "state")
        );
        self.report(Verdict::Inconclusive, summary, None)
    }

    fn report(
        &self,
        verdict: Verdict,
        summary: String,
        counterexample: Option<Counterexample>,
    ) -> ScenarioReport {
        ScenarioReport {
            name: self.scenario.name.clone(),
            title: self.scenario.title.clone(),
            verdict,
            states: self.states,
            cases: self.cases_done as u64,
            summary,
            bounds: self.bounds.clone(),
            counterexample,
        }
    }
}
