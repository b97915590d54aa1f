//! "Find a bad schedule", from the button to the replay.

use engine::{HuntReport, Progress, Schedule};

use super::project::Project;
use super::{Sandbox, Settings};
use crate::model::Bench;
use crate::model::pace::Pace;
use crate::model::search::Update;

#[derive(Default)]
pub(crate) enum HuntState {
    #[default]
    Idle,
    Running(Option<Progress>),
    Cancelled,
    Failed(String),
    Done(HuntReport),
    /// The program or the settings have changed since.
    Stale,
}

#[derive(Default)]
pub(crate) struct Hunting {
    pub state: HuntState,
    /// Tells this hunt's news from an earlier one's.
    pub number: u32,
    pub quarry: (Project, Settings),
    pub is_unfolded: bool,
    /// The schedule that the run follows.
    pub replay: Option<Schedule>,
}

impl Hunting {
    pub(super) fn hear(&mut self, number: u32, update: Update) {
        if number == self.number && matches!(self.state, HuntState::Running(_)) {
            self.is_unfolded = true;
            self.state = match update {
                Update::Progress(progress) => HuntState::Running(Some(progress)),
                Update::Hunted(report) => HuntState::Done(report),
                Update::Failed(reason) => HuntState::Failed(reason),
                _ => return,
            };
        }
    }

    pub(super) fn cancel(&mut self) {
        if let HuntState::Running(_) = self.state {
            self.state = HuntState::Cancelled;
        }
    }

    pub(super) fn close(&mut self) {
        (self.state, self.replay) = (HuntState::Idle, None);
    }
}

impl Sandbox {
    /// A verdict and its schedule hold only for what was searched.
    pub(super) fn judge_hunt(&mut self) {
        let (project, settings) = &self.hunting.quarry;
        if project != self.project() || !settings.runs_like(&self.work.settings) {
            self.hunting.replay = None;
            self.hunting.state = match self.hunting.state {
                HuntState::Running(_) | HuntState::Done(_) | HuntState::Stale => HuntState::Stale,
                _ => HuntState::Idle,
            };
        }
    }
}

impl Bench<Sandbox> {
    pub(super) fn start_hunt(&mut self) {
        self.dirty |= self.subject.hunting.replay.take().is_some();
        self.compile_if_dirty();
        let quarry = (self.subject.project().clone(), self.subject.work.settings.clone());
        let state = match self.failure {
            Some(_) => HuntState::Failed("the program cannot be started.".into()),
            None => HuntState::Running(None),
        };
        let number = self.subject.hunting.number + 1;
        self.subject.hunting = Hunting { state, number, quarry, ..Hunting::default() };
    }

    pub(super) fn replay(&mut self, replays: bool) {
        self.compile_if_dirty();
        let hunting = &mut self.subject.hunting;
        let HuntState::Done(report) = &hunting.state else { return };
        (hunting.replay, hunting.is_unfolded) = (report.schedule.clone().filter(|_| replays), false);
        self.restart();
        if replays && self.failure.is_none() {
            self.notice = Some("That run is in the timeline: use Back to see how it got here.".into());
            self.play(Pace::Full);
        }
    }
}
