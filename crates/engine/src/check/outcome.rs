//! Plays one run on the default schedule, and sorts its end into one of a picture's bands.

use super::COST_OF_A_CASE;
use super::model::Coarse;
use crate::bind::InputValues;
use crate::event::Silent;
use crate::lesson::Tone;
use crate::lesson::manifest::BandSpec;
use crate::violation::ViolationKind;
use crate::world::World;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// An index into the lesson's bands.
    Declared(usize),
    Other(Option<ViolationKind>),
    Irregular,
}

impl Outcome {
    /// Adds the statements that it ran to `spent`.
    pub fn of<'a>(
        booted: &World,
        inputs: &InputValues,
        bands: impl Iterator<Item = &'a BandSpec>,
        spent: &mut u64,
    ) -> Outcome {
        let bands: Vec<_> = bands.collect();
        let signs = bands.iter().flat_map(|band| &band.run.seen);
        let mut state = Coarse(booted.set_up(inputs, &mut Silent).looking_for(signs));
        *spent += COST_OF_A_CASE;
        while let Some(action) = state.0.suggested() {
            *spent += state.leap(action, |_, _| ());
        }
        let declared = bands.iter().position(|band| band.run.holds(&state.0));
        declared
            .map_or(Outcome::Other(state.0.violation().map(|violation| violation.kind)), Outcome::Declared)
    }

    /// Its class, its detail and its tone.
    pub fn words<'a>(self, mut bands: impl Iterator<Item = &'a BandSpec>) -> (String, String, Tone) {
        let declared = if let Outcome::Declared(index) = self { bands.nth(index) } else { None };
        let (class, detail, tone) = match (declared, self) {
            (Some(band), _) => (band.class.as_str(), band.detail.as_str(), band.tone),
            (_, Outcome::Other(Some(kind))) if kind.is_gap() => ("unknown", kind.title(), Tone::Neutral),
            (_, Outcome::Other(Some(kind))) => ("fails", kind.title(), Tone::Bad),
            (_, Outcome::Other(None)) => ("ends", "The run ends well", Tone::Neutral),
            _ => ("irregular", "The outcome changes too often to map", Tone::Strange),
        };
        (class.into(), detail.into(), tone)
    }
}
