//! The way to the present state, told before each action, so that a crash leaves a link that repeats it.
//!
//! A whole visit costs a replay to make. So one is made only when the code or the course of the run changes,
//! and what the user does after that is a short list of deeds.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Visit;
use crate::model::commands::Command;
use crate::model::course::LessonAction;
use crate::model::pace::Pace;
use crate::model::sandbox::SandboxAction;
use crate::model::{Action, Bench, Panel, Subject};

/// With more than these, a new visit is made.
const MOST_DEEDS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Deed {
    Open(String),
    Reach(usize),
    Move(usize),
    Finish,
    Check,
    Hunt,
}

pub(crate) enum Clue<'a> {
    Visit(&'a Visit),
    /// They follow the last visit, and replace any deeds told before.
    Deeds(&'a [Deed]),
}

pub(crate) type Witness = Rc<dyn Fn(Clue)>;

pub(crate) struct Trail {
    witness: Witness,
    done: Vec<Deed>,
}

impl Trail {
    pub fn new(witness: Witness) -> Trail {
        Trail { witness, done: Vec::new() }
    }

    pub fn start_at(&mut self, visit: Visit) {
        self.done.clear();
        (self.witness)(Clue::Visit(&visit));
    }

    fn tell(&self, latest: impl IntoIterator<Item = Deed>) {
        (self.witness)(Clue::Deeds(&self.done.iter().cloned().chain(latest).collect::<Vec<_>>()));
    }
}

impl Deed {
    fn attempted_by(action: &Action, position: usize) -> Option<Deed> {
        Some(match action {
            Action::Command(Command::Step) => Deed::Reach(position + 1),
            Action::Command(Command::Back) => Deed::Reach(position.saturating_sub(1)),
            Action::Seek(step) | Action::ReachStep(step) => Deed::Reach(*step),
            Action::Command(Command::Move(index)) => Deed::Move(*index),
            Action::Command(Command::Run | Command::Finish) | Action::Tick(_) => Deed::Finish,
            Action::Command(Command::Check) => Deed::Check,
            Action::Sandbox(SandboxAction::Hunt) => Deed::Hunt,
            Action::OpenPanel(panel) => Deed::Open(panel.name().into()),
            _ => return None,
        })
    }

    fn action(&self) -> Option<Action> {
        Some(match self {
            Deed::Open(panel) => Action::OpenPanel(Panel::called(panel)?),
            Deed::Reach(step) => Action::ReachStep(*step),
            Deed::Move(index) => Action::Command(Command::Move(*index)),
            Deed::Finish => Action::Command(Command::Finish),
            Deed::Check => Action::Command(Command::Check),
            Deed::Hunt => Action::Sandbox(SandboxAction::Hunt),
        })
    }
}

/// Whether it changes the code or the run in a way that no deed tells.
fn needs_visit(action: &Action) -> bool {
    use SandboxAction::{EndInput, Replay, StartHost, TypeLine};
    action.changes_work()
        || matches!(
            action,
            Action::Command(Command::Reset)
                | Action::Interfere(_)
                | Action::Lesson(LessonAction::ShowMe | LessonAction::LoadCounterexample(_))
                | Action::Sandbox(StartHost(_) | TypeLine(..) | EndInput(_) | Replay(_))
        )
}

impl<S: Subject> Bench<S> {
    pub(in crate::model) fn apply_witnessed(&mut self, action: Action) {
        // The link that is being replayed is already the way here.
        let is_tick = matches!(action, Action::Tick(_));
        if is_tick && self.playing.as_ref().is_some_and(|playing| playing.pace == Pace::Replay) {
            return self.reduce(action);
        }
        let (before, needs_visit) = (self.position(), needs_visit(&action));
        let attempt = Deed::attempted_by(&action, before);
        self.trail.tell(self.place().into_iter().chain(attempt.clone()));
        self.reduce(action);
        if let Some(choice @ Deed::Move(_)) = attempt {
            self.trail.done.extend([Deed::Reach(before), choice]);
        }
        if needs_visit || self.trail.done.len() > MOST_DEEDS {
            self.trail.start_at(self.visit());
        } else if self.position() != before {
            // Drawing comes next, and may fail too.
            self.trail.tell(self.place());
        }
    }

    fn place(&self) -> [Deed; 2] {
        [Deed::Open(self.panel.name().into()), Deed::Reach(self.position())]
    }

    /// A link's deeds are done one to a frame, each when the last has come to rest.
    pub(in crate::model) fn do_next_deed(&mut self) {
        if self.playing.is_none() {
            if let Some(action) = self.deeds_ahead.pop().and_then(|deed| deed.action()) {
                self.apply_witnessed(action);
            }
            self.wait_for_deeds();
        }
    }
}

impl<S: Subject + ?Sized> Bench<S> {
    pub(super) fn wait_for_deeds(&mut self) {
        if self.playing.is_none() && !self.deeds_ahead.is_empty() {
            self.play(Pace::Replay);
        }
    }
}
