//! Tabulates what the code does for each pair of two inputs' choices.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Progress;
use super::outcome::Outcome;
use crate::bind::InputValues;
use crate::event::Silent;
use crate::lesson::manifest::Widget;
use crate::lesson::{Lesson, Setup, StartError, Tone};
use crate::world::World;

/// How the run ends with one choice of each input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatrixCell {
    pub row: u64,
    pub column: u64,
    pub class: String,
    pub detail: String,
    pub tone: Tone,
}

/// Fills in a lesson's matrix by running the code once for each cell, on the default schedule.
pub struct Matrix {
    lesson: Rc<Lesson>,
    scenario: String,
    axes: [String; 2],
    booted: World,
    /// Row by row.
    cases: Vec<([u64; 2], InputValues)>,
    cells: Vec<MatrixCell>,
}

impl Matrix {
    /// `axes` names the inputs of the rows and of the columns. The others stay as in `setup`.
    pub fn new(lesson: &Rc<Lesson>, setup: &Setup, axes: &[String; 2]) -> Result<Self, StartError> {
        let (rows, columns) = (lesson.find_input(&axes[0])?, lesson.find_input(&axes[1])?);
        let mut cases = Vec::new();
        for row in &rows.choices {
            for column in &columns.choices {
                let (mut inputs, pair) = (setup.inputs.clone(), [row.value, column.value]);
                inputs.extend(axes.iter().cloned().zip(pair));
                cases.push((pair, lesson.input_values(&inputs)?));
            }
        }
        Ok(Self {
            lesson: lesson.clone(),
            scenario: setup.scenario.clone(),
            axes: axes.clone(),
            booted: lesson.stage(lesson.find_scenario(&setup.scenario)?, &setup.edits)?.boot(&mut Silent),
            cases,
            cells: Vec::new(),
        })
    }

    /// Works for about `budget` statements. `None` means that there is more to do.
    pub fn run(&mut self, budget: u64) -> Option<Vec<MatrixCell>> {
        let mut pictures = self.lesson.pictures(&self.scenario);
        let own = pictures.find(|picture| picture.widget == Widget::Matrix && picture.axes == self.axes);
        let bands = || own.iter().flat_map(|picture| &picture.bands);
        let mut spent = 0;
        while let Some(&([row, column], ref inputs)) = self.cases.get(self.cells.len()) {
            if spent > budget {
                return None;
            }
            let (class, detail, tone) = Outcome::of(&self.booted, inputs, bands(), &mut spent).words(bands());
            self.cells.push(MatrixCell { row, column, class, detail, tone });
        }
        Some(self.cells.clone())
    }

    pub fn progress(&self) -> Progress {
        Progress { cases_done: self.cells.len() as u64, cases: self.cases.len() as u64, states: 0 }
    }
}
