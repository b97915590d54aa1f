//! A run's moves by name, so that another build of the lab can follow them or say where it cannot.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::event::Gist;
use crate::fabric::Interference;
use crate::timeline::STEPS_PER_GLANCE;
use crate::world::{Action, Intervention};

/// Past this many steps only the departures from the default schedule are named.
const MOST_NAMED_STEPS: usize = 10_000;

/// The moves of a run. Its JSON is part of the share link's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recording(VecDeque<Move>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Move {
    /// The action with this name, this many times in a row.
    Act(String, u64),
    /// This many steps of the default schedule.
    Usual(u64),
    Type {
        host: usize,
        bytes: Vec<u8>,
    },
    EndInput {
        host: usize,
    },
    Start {
        host: usize,
        arguments: Vec<String>,
    },
}

/// How far [`Session::replay`] got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Replayed {
    All,
    /// The caller asked it to stop. Calling again goes on.
    Interrupted,
    /// The next move is not possible here.
    Refused,
}

impl Recording {
    /// So many steps of the default schedule.
    pub fn usual(steps: u64) -> Self {
        Self([Move::Usual(steps)].into())
    }

    /// How many steps it holds.
    pub fn steps(&self) -> u64 {
        let steps = |entry: &Move| match entry {
            Move::Act(_, count) | Move::Usual(count) => *count,
            _ => 1,
        };
        self.0.iter().map(steps).fold(0, u64::saturating_add)
    }

    fn push(&mut self, entry: Move) {
        match (self.0.back_mut(), &entry) {
            (Some(Move::Act(last, count)), Move::Act(name, _)) if last == name => *count += 1,
            _ => self.0.push_back(entry),
        }
    }
}

impl From<Intervention> for Move {
    fn from(intervention: Intervention) -> Self {
        match intervention {
            Intervention::Type { host, bytes } => Move::Type { host, bytes },
            Intervention::EndInput { host } => Move::EndInput { host },
            Intervention::Start { host, arguments } => Move::Start { host, arguments },
        }
    }
}

/// The inverse of `World::name`, for what a learner does to the network.
fn interference_called(name: &str) -> Option<Interference> {
    let (verb, number) = name.split_once(' ')?;
    Some(match verb {
        "drop" => Interference::Drop(number.parse().ok()?),
        "delay" => Interference::Delay(number.parse().ok()?),
        "duplicate" => Interference::Duplicate(number.parse().ok()?),
        "cut" => Interference::Cut(number.parse().ok()?),
        "mend" => Interference::Mend(number.parse().ok()?),
        _ => return None,
    })
}

impl Session {
    /// Every recorded step, behind and ahead.
    pub fn recording(&self) -> Recording {
        let (timeline, mut recording) = (&self.timeline, Recording::default());
        let mut cursor = timeline.cursor_at(0);
        let mut position = 0;
        while position < self.length() {
            let named =
                if position < MOST_NAMED_STEPS { position } else { timeline.next_departure(position) };
            if named > position {
                recording.push(Move::Usual((named - position) as u64));
                position = named;
                continue;
            }
            timeline.wind(&mut cursor, position);
            let Some(action) = timeline.upcoming(&cursor) else { break };
            recording.push(match timeline.intervention_at(position) {
                Some(intervention) => intervention.clone().into(),
                None => Move::Act(cursor.world.name(action), 1),
            });
            position += 1;
        }
        recording
    }

    /// Makes the moves from the present on, and takes each off `recording`. Every few steps it asks `goes_on`.
    pub fn replay(&mut self, recording: &mut Recording, goes_on: &mut dyn FnMut() -> bool) -> Replayed {
        let mut made = 0_usize;
        let outcome = loop {
            let Some(entry) = recording.0.front_mut() else { break Replayed::All };
            made += 1;
            if made.is_multiple_of(STEPS_PER_GLANCE) && !goes_on() {
                break Replayed::Interrupted;
            }
            // The last step is left to the code below, which takes the move off.
            if let Move::Usual(count @ 2..) = entry
                && let steps @ 1.. = self.sprint(usize::try_from(*count - 1).unwrap_or(usize::MAX))
            {
                *count -= steps as u64;
                made = STEPS_PER_GLANCE - 1;
                continue;
            }
            let is_spent = matches!(entry, Move::Act(_, 0) | Move::Usual(0));
            if !is_spent && !self.make(entry) {
                break Replayed::Refused;
            }
            match entry {
                Move::Act(_, count) | Move::Usual(count) if *count > 1 => *count -= 1,
                _ => drop(recording.0.pop_front()),
            }
        };
        self.look_around();
        outcome
    }

    fn make(&mut self, entry: &Move) -> bool {
        let upcoming = self.upcoming().filter(|&action| match entry {
            Move::Act(name, _) => action != Action::User && self.world().name(action) == *name,
            other => matches!(other, Move::Usual(_)),
        });
        if let Some(action) = upcoming.filter(|_| !self.is_exhausted()) {
            self.advance(action, self.course.is_some(), &mut Gist::default());
            return true;
        }
        self.look_around();
        match entry.clone() {
            Move::Usual(_) => false,
            Move::Act(name, _) => {
                self.choose(&name) || interference_called(&name).is_some_and(|it| self.interfere(it))
            }
            Move::Type { host, bytes } => self.intervene(Intervention::Type { host, bytes }),
            Move::EndInput { host } => self.intervene(Intervention::EndInput { host }),
            Move::Start { host, arguments } => self.intervene(Intervention::Start { host, arguments }),
        }
    }
}
