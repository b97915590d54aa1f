//! What Check answers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::lesson::Inputs;
use crate::violation::Violation;
use crate::words::{listed, plural};

/// Ordered so that the greatest of several verdicts is the verdict on them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing goes wrong within the stated bounds.
    Verified,
    /// The search was cut short, and found nothing wrong until then.
    Inconclusive,
    /// There is a run that goes wrong.
    Violation,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Verified => "Verified",
            Self::Inconclusive => "Inconclusive",
            Self::Violation => "Violation",
        })
    }
}

/// How far a search has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    pub cases_done: u64,
    pub cases: u64,
    pub states: u64,
}

/// The verdict on some scenarios.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub verdict: Verdict,
    pub states: u64,
    pub scenarios: Vec<ScenarioReport>,
}

impl Report {
    /// One sentence that starts with the verdict.
    pub fn headline(&self) -> String {
        let titles = |verdict| {
            let matching = self.scenarios.iter().filter(|scenario| scenario.verdict == verdict);
            listed(matching.map(|scenario| format!("“{}”", scenario.title)), "and")
        };
        match (self.verdict, titles(Verdict::Verified).as_str()) {
            (Verdict::Verified, _) => {
                format!(
                    "Verified: nothing goes wrong in {}, within the stated bounds.",
                    plural(self.states, "state")
                )
            }
            (verdict, "") => format!("{verdict} in {}.", titles(verdict)),
            (verdict, passed) => format!("{verdict} in {}, though it passes {passed}.", titles(verdict)),
        }
    }
}

/// The verdict on one scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScenarioReport {
    pub name: String,
    pub title: String,
    pub verdict: Verdict,
    pub states: u64,
    /// How many combinations of inputs were tried.
    pub cases: u64,
    pub summary: String,
    /// What the search covered and what it left out, a sentence each.
    pub bounds: Vec<String>,
    pub counterexample: Option<Counterexample>,
}

/// A run that goes wrong, or that the lab could not finish.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterexample {
    pub inputs: Inputs,
    /// Who moves at each step, for [`Session::follow`](crate::Session::follow).
    pub schedule: Vec<String>,
    pub violation: Violation,
}
