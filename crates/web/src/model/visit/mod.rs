//! What a share link holds: the code, its settings, the run and the place in it.

pub(crate) mod link;
#[cfg(test)]
mod tests;
pub(crate) mod trail;

use std::collections::{BTreeMap, BTreeSet};

use engine::{Inputs, Lesson, Recording, Replayed, Schedule, Texts};
use serde::{Deserialize, Serialize};

use super::pace::{Pace, Playing};
use super::sandbox::project::Project;
use super::sandbox::{Settings, Typed};
use super::{Bench, Panel, Subject};
use crate::format::{counted, grouped};
use trail::Deed;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Visit {
    pub shown: Shown,
    #[serde(default)]
    pub moves: Recording,
    #[serde(default)]
    pub step: u64,
    #[serde(default)]
    pub panel: String,
    #[serde(default)]
    pub file: String,
    #[serde(default)]
    pub breakpoints: BTreeMap<String, BTreeSet<u32>>,
    /// What to do on arrival. Only the link of a crash has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub then: Vec<Deed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shown {
    Lesson(ShownLesson),
    Program(ShownProgram),
}

/// An empty name means the lesson's first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ShownLesson {
    pub id: String,
    /// The whole folder, unless the lesson is built in.
    pub folder: Option<Texts>,
    pub act: String,
    pub goal: String,
    pub reached: BTreeSet<String>,
    pub predictions: BTreeMap<String, String>,
    pub scenario: String,
    pub inputs: Inputs,
    /// By editable file. The text is there even if unedited, since a later lesson may word it otherwise.
    pub code: BTreeMap<String, Code>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Code {
    pub variant: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ShownProgram {
    pub title: String,
    pub project: Project,
    pub settings: Settings,
    /// The bad schedule that the run follows.
    pub schedule: Option<Schedule>,
    pub typed: Vec<Typed>,
}

/// Moves that have yet to be made, and where to stand afterwards.
pub(crate) struct Replay {
    moves: Recording,
    step: usize,
    /// The length of a link's run. `None` if running out of moves is no surprise.
    expected: Option<u64>,
    file: String,
}

impl Visit {
    /// The default schedule as far as `step`.
    pub fn at(shown: Shown, step: u64) -> Visit {
        let (panel, file, breakpoints, then) = Default::default();
        Visit { shown, moves: Recording::usual(step), step, panel, file, breakpoints, then }
    }

    /// A lesson that is not built in has to travel whole.
    pub fn with_folder(mut self, folder: Option<&Lesson>) -> Visit {
        if let Shown::Lesson(shown) = &mut self.shown {
            shown.folder = folder.map(|lesson| lesson.files().clone());
        }
        self
    }
}

impl<S: Subject + ?Sized> Bench<S> {
    pub fn visit(&self) -> Visit {
        Visit {
            shown: self.subject.shown(),
            moves: self.live().map(|session| session.recording()).unwrap_or_default(),
            step: self.live().map_or(0, |session| session.position() as u64),
            panel: self.panel.name().to_owned(),
            file: self.file.clone(),
            breakpoints: self.breakpoints.clone(),
            then: Vec::new(),
        }
    }

    pub fn arrive(&mut self, visit: &Visit) {
        let remark = self.subject.adopt(&visit.shown);
        (self.session, self.file) = (None, self.subject.editable().to_owned());
        self.text_revision += 1;
        self.panel = Panel::called(&visit.panel).unwrap_or(self.subject.first_panel());
        self.restart();
        self.trail.start_at(Visit { then: Vec::new(), ..visit.clone() });
        self.notice = remark;
        self.breakpoints.clone_from(&visit.breakpoints);
        for (file, lines) in &mut self.breakpoints {
            let last = self.subject.text(file).split('\n').count() as u32;
            lines.retain(|line| (1..=last).contains(line));
        }
        self.start_replay(Replay {
            moves: visit.moves.clone(),
            step: usize::try_from(visit.step).unwrap_or(usize::MAX),
            // An embed may ask for a step past the end.
            expected: (visit.moves != Recording::usual(visit.step)).then(|| visit.moves.steps()),
            file: visit.file.clone(),
        });
        self.deeds_ahead = visit.then.iter().rev().cloned().collect();
        self.wait_for_deeds();
        self.read_scene();
    }

    /// Like a seek, but runs on past what is recorded.
    pub(super) fn reach_step(&mut self, step: usize) {
        self.compile_if_dirty();
        let ahead = step.saturating_sub(self.position());
        if step <= self.live().map_or(0, |session| session.length()) {
            return self.seek(step);
        }
        let moves = Recording::usual(ahead as u64);
        self.start_replay(Replay { moves, step, expected: None, file: String::new() });
    }

    fn start_replay(&mut self, replay: Replay) {
        if self.live().is_some() {
            (self.playing, self.replay) = (Some(Playing::new(Pace::Replay)), Some(replay));
            self.replay_on();
        }
    }

    /// One frame's worth.
    pub(super) fn replay_on(&mut self) {
        let mut has_time = self.frame_budget();
        let (Some(session), Some(mut replay)) = (&mut self.session, self.replay.take()) else {
            return self.playing = None;
        };
        let outcome = session.replay(&mut replay.moves, &mut has_time);
        self.scene_is_old = true;
        if outcome == Replayed::Interrupted {
            return self.replay = Some(replay);
        }
        if let (Replayed::Refused, Some(expected)) = (outcome, replay.expected) {
            self.notice = Some(format!(
                "This lab could follow only {} of the {} that were shared, since the lab or the code has \
                 changed. The code is all here, and the run stops where it parted ways.",
                grouped(session.length() as u64),
                counted(expected, "step"),
            ));
        }
        self.seek(replay.step);
        if self.subject.tabs().contains(&replay.file) {
            self.file = replay.file;
        }
    }
}
