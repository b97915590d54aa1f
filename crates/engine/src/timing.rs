//! How unkindly a run is scheduled, and the short text that names one such run.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const VERSION: &str = "v1:";

/// When threads, adapters and packets get their turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timing {
    /// As on a quiet machine.
    #[default]
    Kind,
    /// Any of them may be held up at any step, as the seed decides.
    Hostile,
}

impl FromStr for Timing {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "kind" => Ok(Self::Kind),
            "hostile" => Ok(Self::Hostile),
            _ => Err("timing is kind or hostile".into()),
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Kind { "kind" } else { "hostile" })
    }
}

/// One run that a [`Hunt`](crate::Hunt) tried, for [`RunOptions::schedule`](crate::RunOptions::schedule).
/// As text it is `v1:h120,d340`, for a hold-up as step 120 and a drop as step 340, or `v1:seed7,loss0.01`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Schedule(pub(crate) Adversary);

/// Who decides on a run's hold-ups and losses.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Adversary {
    Random {
        timing: Timing,
        seed: u64,
        loss: f64,
    },
    /// By rising step.
    Scripted(Vec<Departure>),
}

/// At this step, counted from 1, something befalls whoever would have moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Departure {
    pub step: u64,
    pub mishap: Mishap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mishap {
    HoldUp,
    Drop,
}

impl Adversary {
    /// Whether it may stop a thread anywhere, even within a line.
    pub fn preempts(&self) -> bool {
        !matches!(self, Self::Random { timing: Timing::Kind, .. })
    }
}

pub(crate) fn checked_loss(loss: f64) -> Result<f64, String> {
    let is_rate = (0.0..=1.0).contains(&loss);
    is_rate.then_some(loss).ok_or_else(|| format!("a loss rate is from 0 to 1, not {loss}"))
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(VERSION)?;
        match &self.0 {
            Adversary::Random { seed, loss: 0.0, .. } => write!(f, "seed{seed}"),
            Adversary::Random { seed, loss, .. } => write!(f, "seed{seed},loss{loss}"),
            Adversary::Scripted(departures) => {
                departures.iter().enumerate().try_for_each(|(index, departure)| {
                    let letter = if departure.mishap == Mishap::HoldUp { 'h' } else { 'd' };
                    write!(f, "{}{letter}{}", if index > 0 { "," } else { "" }, departure.step)
                })
            }
        }
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let body = text.strip_prefix(VERSION).ok_or(format!("a schedule starts with {VERSION}"))?;
        let adversary = match body.strip_prefix("seed") {
            Some(rest) => random(rest),
            None => scripted(body),
        };
        adversary
            .map(Schedule)
            .ok_or("a schedule is like v1:h120,d340, by rising step, or like v1:seed7,loss0.01".into())
    }
}

fn random(text: &str) -> Option<Adversary> {
    let (seed, loss) = text.split_once(",loss").unwrap_or((text, "0"));
    let (seed, loss) = (seed.parse().ok()?, checked_loss(loss.parse().ok()?).ok()?);
    Some(Adversary::Random { timing: Timing::Hostile, seed, loss })
}

fn scripted(text: &str) -> Option<Adversary> {
    let departure = |item: &str| {
        let (mishap, step) = match item.split_at_checked(1)? {
            ("h", step) => (Mishap::HoldUp, step),
            ("d", step) => (Mishap::Drop, step),
            _ => return None,
        };
        Some(Departure { step: step.parse().ok()?, mishap })
    };
    let departures: Vec<_> = text.split_terminator(',').map(departure).collect::<Option<_>>()?;
    departures.is_sorted_by(|a, b| a.step < b.step).then_some(Adversary::Scripted(departures))
}

impl From<Schedule> for String {
    fn from(schedule: Schedule) -> String {
        schedule.to_string()
    }
}

impl TryFrom<String> for Schedule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_of_version_1_are_read_and_written_alike() {
        for text in ["v1:", "v1:h120", "v1:h120,d340", "v1:seed7", "v1:seed18446744073709551615,loss0.01"] {
            assert_eq!(text.parse::<Schedule>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn other_texts_are_refused() {
        for text in [
            "",
            "v2:h1",
            "v1:h",
            "v1:é1",
            "v1:h2,h1",
            "v1:,",
            "v1:seed",
            "v1:seed1,loss2",
            "v1:seed1,lossNaN",
        ] {
            assert!(text.parse::<Schedule>().is_err(), "{text}");
        }
    }
}
