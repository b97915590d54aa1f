//! Maps what the code does over one input's whole range.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::{Progress, cases};
use crate::bind::InputValues;
use crate::event::Silent;
use crate::lesson::manifest::{BandSpec, PictureSpec, Widget};
use crate::lesson::{Lesson, Setup, StartError, Tone};
use crate::world::World;

/// Past this many bands, the rest of the range is given up as one.
const MOST_BANDS: usize = 60;

/// A stretch of the range in which every run that was tried ends the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Band {
    pub from: u64,
    /// Inclusive.
    pub to: u64,
    pub class: String,
    pub detail: String,
    pub tone: Tone,
}

/// Runs the code on each of Check's samples of an input, and bisects wherever two neighbours differ.
/// A band that lies wholly between two samples that agree is missed.
pub struct RangeMap {
    lesson: Rc<Lesson>,
    scenario: String,
    booted: World,
    inputs: InputValues,
    axis: usize,
    samples: Vec<u64>,
    samples_done: usize,
    /// Where each band starts.
    starts: Vec<(u64, Outcome)>,
    /// Everything up to here is in a band.
    mapped_to: u64,
    /// Values tried beyond `mapped_to`, the nearest last.
    ahead: Vec<(u64, Outcome)>,
}

impl RangeMap {
    /// Maps the number input called `input`; the others stay as in `setup`.
    pub fn new(lesson: &Rc<Lesson>, setup: &Setup, input: &str) -> Result<Self, StartError> {
        let found = lesson.find_input(input)?;
        if !found.is_number() {
            let kind = if found.choices.is_empty() { "table" } else { "choice" };
            return Err(StartError::Invalid(format!("`{input}` is a {kind}, so it has no range to map")));
        }
        Ok(Self {
            lesson: lesson.clone(),
            scenario: setup.scenario.clone(),
            booted: lesson.stage(lesson.find_scenario(&setup.scenario)?, &setup.edits)?.boot(&mut Silent),
            inputs: lesson.input_values(&setup.inputs)?,
            axis: lesson.inputs().iter().take_while(|known| known.name != input).count(),
            samples: cases::values_of(found),
            samples_done: 0,
            starts: Vec::new(),
            mapped_to: 0,
            ahead: Vec::new(),
        })
    }

    /// Works for about `budget` statements. `None` means that there is more to do.
    pub fn run(&mut self, budget: u64) -> Option<Vec<Band>> {
        let mut spent = 0;
        while let Some(value) = self.next_to_try() {
            if spent > budget {
                return None;
            }
            let outcome = self.try_value(value, &mut spent);
            self.samples_done += usize::from(self.ahead.is_empty());
            self.ahead.push((value, outcome));
        }
        Some(self.bands())
    }

    pub fn progress(&self) -> Progress {
        Progress { cases_done: self.samples_done as u64, cases: self.samples.len() as u64, states: 0 }
    }

    /// Takes in what is known, up to the first gap between two different outcomes.
    fn next_to_try(&mut self) -> Option<u64> {
        while let Some(&(value, outcome)) = self.ahead.last() {
            if self.starts.last().is_none_or(|(_, current)| *current != outcome) {
                if value - self.mapped_to > 1 {
                    return Some(self.mapped_to.midpoint(value));
                }
                let is_full = self.starts.len() == MOST_BANDS;
                self.starts.push((value, if is_full { Outcome::Irregular } else { outcome }));
                if is_full {
                    self.ahead.clear();
                    self.samples_done = self.samples.len();
                }
            }
            self.mapped_to = value;
            self.ahead.pop();
        }
        self.samples.get(self.samples_done).copied()
    }

    fn try_value(&self, value: u64, spent: &mut u64) -> Outcome {
        let mut inputs = self.inputs.to_vec();
        inputs[self.axis].1 = value;
        Outcome::of(&self.booted, &inputs.into(), self.declared(), spent)
    }

    fn declared(&self) -> impl Iterator<Item = &BandSpec> {
        let maps = self.lesson.pictures(&self.scenario).filter(|picture| picture.widget == Widget::RangeMap);
        let input = &self.lesson.inputs()[self.axis].name;
        let is_own = |picture: &&PictureSpec| picture.input.as_ref() == Some(input);
        // An input that no picture maps can still be asked for, and then has the bands of them all.
        let (own, others): (Vec<_>, Vec<_>) = maps.partition(is_own);
        if own.is_empty() { others } else { own }.into_iter().flat_map(|picture| &picture.bands)
    }

    fn bands(&self) -> Vec<Band> {
        let ends = self.starts.iter().skip(1).map(|(start, _)| start - 1).chain(self.samples.last().copied());
        let band = |(&(from, outcome), to): (&(u64, Outcome), u64)| {
            let (class, detail, tone) = outcome.words(self.declared());
            Band { from, to, class, detail, tone }
        };
        self.starts.iter().zip(ends).map(band).collect()
    }
}
