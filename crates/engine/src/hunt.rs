//! Looking for a schedule that breaks a program of the user's own.
//!
//! Real programs have far too many states for [`Check`](crate::Check). A hunt runs the program again and again:
//! undisturbed, then with each single hold-up or lost packet, and then by turns with random hostile timing and
//! with pairs of such departures.

mod candidates;
mod report;
mod trial;

use std::collections::BTreeSet;

use cvm::Files;

pub use report::HuntReport;

use candidates::{Candidates, MOST_DEPARTURES};
use trial::{Outcome, Source, Trial};

use crate::check::Progress;
use crate::lesson::StartError;
use crate::program::RunOptions;
use crate::timing::{Adversary, Schedule, Timing};
use crate::world::World;

const MOST_RUNS: u32 = 1_000_000;
/// A disturbed run is cut short once it has taken this many times the work of the first, and this much more.
const PATIENCE: (u64, u64) = (50, 1_000_000);
/// The statements that a hunt may spend for each run that it is allowed.
const WORK_PER_RUN: u64 = 100_000;

/// A search for a bad schedule. It works in slices, so that a page can show progress and cancel it.
pub struct Hunt {
    start: World,
    seed: u64,
    loss: f64,
    most_runs: u64,
    most_work: u64,
    /// The most work that the next run may take.
    longest_run: u64,
    trial: Option<Trial>,
    candidates: Candidates,
    /// The lines that draw a warning or a failed request even when undisturbed.
    usual_trouble: BTreeSet<Source>,
    tally: Tally,
    report: Option<HuntReport>,
}

/// What has been tried to its end.
#[derive(Default)]
struct Tally {
    /// By the number of departures.
    scripted: [u64; MOST_DEPARTURES + 1],
    random: u64,
    cut_short: u64,
    first_cut_short: Option<Schedule>,
    work: u64,
    steps: u64,
}

impl Tally {
    fn runs(&self) -> u64 {
        self.scripted.iter().sum::<u64>() + self.random
    }
}

impl Hunt {
    /// A few seconds' work for a small program.
    pub const USUAL_RUNS: u32 = 1_000;

    /// Compiles the programs. Random runs have seeds from [`RunOptions::seed`] on. Packets are lost only if
    /// [`RunOptions::loss`] is above zero. Standard input ends after [`HostOptions::input`](crate::HostOptions::input).
    pub fn new(files: &dyn Files, options: &RunOptions, most_runs: u32) -> Result<Self, StartError> {
        if !(1..=MOST_RUNS).contains(&most_runs) {
            return Err(format!("a hunt has from 1 to {MOST_RUNS} runs, not {most_runs}").into());
        }
        if let Some(host) = options.hosts.iter().find(|host| host.is_held) {
            return Err(format!("{} waits to be started by hand, which a hunt cannot do", host.name).into());
        }
        let undisturbed = Some(Schedule(Adversary::Scripted(Vec::new())));
        let (start, _) = RunOptions { schedule: undisturbed, ..options.clone() }.stage(files, true)?;
        let most_work = WORK_PER_RUN * u64::from(most_runs.max(Self::USUAL_RUNS));
        Ok(Self {
            start,
            seed: options.seed,
            loss: options.loss,
            most_runs: most_runs.into(),
            most_work,
            longest_run: options.max_steps.min(most_work),
            trial: None,
            candidates: Candidates::new(most_runs as usize, options.loss > 0.0),
            usual_trouble: BTreeSet::new(),
            tally: Tally::default(),
            report: None,
        })
    }

    /// Works for about `budget` statements. `None` means that there is more to do.
    pub fn run(&mut self, budget: u64) -> Option<HuntReport> {
        let mut left = budget.max(1);
        while self.report.is_none() && left > 0 {
            let mut trial = self.trial.take().unwrap_or_else(|| self.next_trial());
            match trial.advance(&mut left, self.longest_run, &mut self.candidates) {
                Some(outcome) => self.report = self.judge(trial, outcome),
                None => self.trial = Some(trial),
            }
        }
        self.report.clone()
    }

    /// Works to the end.
    pub fn finish(mut self) -> HuntReport {
        loop {
            if let Some(report) = self.run(u64::MAX) {
                return report;
            }
        }
    }

    /// Its cases are runs, and its states are steps. Long runs make it end before the last case.
    pub fn progress(&self) -> Progress {
        let states = self.tally.steps + self.trial.as_ref().map_or(0, Trial::steps);
        Progress { cases_done: self.tally.runs(), cases: self.most_runs, states }
    }

    /// A single departure is the easiest to understand, so those have the first half of the hunt.
    fn next_trial(&mut self) -> Trial {
        let Tally { random, work, .. } = self.tally;
        let is_early = 2 * self.tally.runs() < self.most_runs && 2 * work < self.most_work;
        let is_scripted = self.tally.runs().is_multiple_of(2) || is_early && self.candidates.has_singles();
        let adversary = match is_scripted.then(|| self.candidates.take()).flatten() {
            Some(departures) => Adversary::Scripted(departures),
            None => Adversary::Random {
                timing: Timing::Hostile,
                seed: self.seed.wrapping_add(random),
                loss: self.loss,
            },
        };
        Trial::new(&self.start, adversary)
    }

    /// Counts a run, and reports if the hunt ends with it.
    fn judge(&mut self, trial: Trial, outcome: Outcome) -> Option<HuntReport> {
        let is_first = self.tally.runs() == 0;
        match &trial.adversary {
            Adversary::Scripted(departures) => self.tally.scripted[departures.len()] += 1,
            Adversary::Random { .. } => self.tally.random += 1,
        }
        self.tally.work += trial.work;
        self.tally.steps += trial.steps();
        if is_first {
            self.usual_trouble = trial.troubles.iter().map(|(source, _)| *source).collect();
            self.longest_run = self.longest_run.min(PATIENCE.0 * trial.work + PATIENCE.1);
        }
        let trouble = trial.troubles.iter().find(|(source, _)| !self.usual_trouble.contains(source));
        let trouble = trouble.map(|((site, _), words)| (*site, words.clone()));
        if let Some(report) = self.finding(&trial, &outcome, trouble.as_ref()) {
            return Some(report);
        }
        if matches!(outcome, Outcome::CutShort) {
            self.tally.cut_short += 1;
            self.tally.first_cut_short.get_or_insert(Schedule(trial.adversary));
        }
        let is_spent = self.tally.runs() >= self.most_runs || self.tally.work >= self.most_work;
        let is_pointless = is_first && (self.candidates.singles == 0 || self.tally.cut_short > 0);
        (is_spent || is_pointless).then(|| self.nothing_found())
    }
}
