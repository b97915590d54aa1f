//! What a hunt answers.

use serde::{Deserialize, Serialize};

use super::Hunt;
use super::trial::{Outcome, Trial};
use crate::aside::Site;
use crate::check::Verdict;
use crate::timing::{Adversary, Schedule};
use crate::words::{duration, grouped, listed, plural, sentence};
use crate::world::{LONGEST_FOR_NETWORK, LONGEST_FOR_THREAD};

/// The verdict of a [`Hunt`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HuntReport {
    /// [`Verdict::Verified`] only if the program has a single schedule.
    pub verdict: Verdict,
    pub summary: String,
    /// What was tried and what was left out, a sentence each.
    pub bounds: Vec<String>,
    pub runs: u64,
    pub steps: u64,
    /// The run that goes wrong, or else one that the lab could not finish.
    pub schedule: Option<Schedule>,
}

impl HuntReport {
    /// One sentence that starts with the verdict.
    pub fn headline(&self) -> String {
        let runs = plural(self.runs, "run");
        match self.verdict {
            Verdict::Verified => "Verified: the program has only one schedule, and it ends well.".into(),
            Verdict::Inconclusive => {
                format!("Inconclusive: no bad schedule in {runs}, which proves nothing of the rest.")
            }
            Verdict::Violation => format!("Violation: run {} goes wrong.", grouped(self.runs)),
        }
    }
}

impl Hunt {
    /// The report on a run that went wrong, if it did.
    pub(super) fn finding(
        &self,
        trial: &Trial,
        outcome: &Outcome,
        trouble: Option<&(Site, String)>,
    ) -> Option<HuntReport> {
        let (verdict, ending) = match outcome {
            Outcome::Stopped(violation) => {
                let place = violation.location.as_ref().map(|location| format!(" at {location}"));
                let verdict =
                    if violation.kind.is_gap() { Verdict::Inconclusive } else { Verdict::Violation };
                (
                    verdict,
                    Some(format!(
                        "{}{}: {}",
                        violation.kind.title(),
                        place.unwrap_or_default(),
                        violation.message
                    )),
                )
            }
            Outcome::Finished | Outcome::CutShort => (trouble.map(|_| Verdict::Violation)?, None),
            Outcome::Failed(words) => (Verdict::Violation, Some(words.clone())),
        };
        let cause = match &trial.adversary {
            Adversary::Random { seed, .. } => format!("This is with hostile timing and seed {seed}."),
            _ if trial.story.is_empty() => "This is with nothing held up or lost.".into(),
            _ => format!("This is when {}.", listed(&trial.story, "and")),
        };
        let trouble =
            trouble.map(|(site, text)| sentence(&format!("At {}, {text}", trial.world.locate(*site))));
        let summary = trouble.into_iter().chain(ending).chain([cause]).collect::<Vec<_>>().join(" ");
        Some(self.report_with(verdict, summary, Some(Schedule(trial.adversary.clone()))))
    }

    pub(super) fn nothing_found(&self) -> HuntReport {
        let tally = &self.tally;
        let has_one_schedule = self.candidates.singles == 0 && self.start.host_count() == 1;
        let (verdict, summary) = match tally.cut_short {
            0 if has_one_schedule => {
                (Verdict::Verified, "No two things in it can ever happen in either order.".into())
            }
            0 => (Verdict::Inconclusive, "Every run ended well.".into()),
            count => {
                let (runs, work) = (plural(count, "run"), grouped(self.longest_run));
                (
                    Verdict::Inconclusive,
                    format!("{runs} had not ended after {work} statements, and may never end."),
                )
            }
        };
        self.report_with(verdict, summary, tally.first_cut_short.clone())
    }

    fn report_with(&self, verdict: Verdict, summary: String, schedule: Option<Schedule>) -> HuntReport {
        let (runs, steps) = (self.tally.runs(), self.tally.steps);
        HuntReport { verdict, summary, bounds: self.bounds(), runs, steps, schedule }
    }

    fn bounds(&self) -> Vec<String> {
        let (tally, candidates) = (&self.tally, &self.candidates);
        let mishap = if candidates.with_loss { "hold-up or lost packet" } else { "hold-up" };
        let share = |tried: u64, known| match tried == known {
            true => format!("all {}", plural(known, "schedule")),
            false => format!("{} of {}", grouped(tried), plural(known, "schedule")),
        };
        let [_, singles, pairs] = tally.scripted;
        let last_seed = self.seed.wrapping_add(tally.random).wrapping_sub(1);
        let tried = [
            Some("the undisturbed run".to_owned()),
            (singles > 0).then(|| format!("{} with one {mishap}", share(singles, candidates.singles))),
            (pairs > 0).then(|| format!("{} with two", share(pairs, candidates.pairs))),
            (tally.random > 0).then(|| {
                format!("{} (seeds {} to {last_seed})", plural(tally.random, "random run"), self.seed)
            }),
        ];
        let [thread, network] = [LONGEST_FOR_THREAD, LONGEST_FOR_NETWORK].map(duration);
        let bounds = [
            Some(format!("It tried {}.", listed(tried.into_iter().flatten(), "and"))),
            (tally.work >= self.most_work).then(|| format!("It stopped at its budget of {} statements.", grouped(self.most_work))),
            Some(format!("A thread is held up for at most {thread} at a time, and an adapter or a path for {network}.")),
            (self.start.host_count() > 1).then(|| "Nothing is held up before the last host has started.".into()),
            Some(match candidates.with_loss {
                true => format!("Random runs lose packets at a rate of {}.", self.loss),
                false => "No packet is lost.".into(),
            }),
            Some("Memory is sequentially consistent, and a packet's bytes land all at once.".into()),
            Some(
                "A run goes wrong if it faults, hangs, exits with a status other than 0, or has a failed request or \
                 a warning that the undisturbed run has not. Wrong data counts only if the program checks it."
                    .into(),
            ),
        ];
        bounds.into_iter().flatten().collect()
    }
}
