//! Starting the run and moving along it.

use cvm::Location;
use engine::view::{Status, Step};
use engine::{Session, Setup};

use super::commands::Command;
use super::scene::Scene;
use super::{Bench, CheckState, Panel, Reveal};

/// Run starts slowly enough to follow, then keeps doubling its pace so that a hang still ends soon.
const STEP_MILLISECONDS: f64 = 150.0;
const SLOW_MILLISECONDS: f64 = 1000.0;
const DOUBLING_MILLISECONDS: f64 = 170.0;
/// Keeps Pause responsive however long the run.
const MAX_STEPS_PER_TICK: u64 = 1000;

fn steps_due(elapsed: f64) -> u64 {
    let rush = ((elapsed - SLOW_MILLISECONDS) / DOUBLING_MILLISECONDS).exp2();
    (1.0 + elapsed / STEP_MILLISECONDS + rush) as u64
}

impl Bench {
    pub fn position(&self) -> usize {
        self.session.as_ref().map_or(0, Session::position)
    }

    pub fn last_step(&self) -> Option<&Step> {
        self.live()?.steps().get(self.position().checked_sub(1)?)
    }

    /// The index that gives an actor its colour and shape.
    pub fn lane(&self, actor: &str) -> usize {
        let lanes = self.session.as_ref().map_or(&[][..], Session::lanes);
        lanes.iter().position(|lane| lane == actor).unwrap_or(lanes.len())
    }

    pub fn can(&self, command: Command) -> bool {
        let runs = self.live().is_some();
        match command {
            Command::Step | Command::Run => self.dirty || runs && self.scene.status == Status::Running,
            Command::Move(index) => runs && self.scene.actors.get(index).is_some_and(|actor| actor.can_move),
            Command::Back => runs && self.position() > 0,
            Command::Reset | Command::Check | Command::Breakpoint | Command::Help => true,
        }
    }

    pub(super) fn command(&mut self, command: Command) {
        if self.dirty {
            self.restart();
            self.read_scene();
        }
        if !self.can(command) {
            return;
        }
        match command {
            Command::Reset => {
                self.notice = None;
                self.travel(Session::reset);
            }
            Command::Back => self.travel(|session| session.seek(session.position() - 1)),
            Command::Step => self.travel(Session::step),
            Command::Move(index) => {
                let actor = self.scene.actors[index].name.clone();
                self.travel(|session| session.choose(&actor));
            }
            Command::Run => {
                self.playing = if self.playing.is_some() { None } else { Some(0) };
                self.scene_is_old = true;
            }
            Command::Check => self.start_check(),
            Command::Help => self.help_open = true,
            // Only the editor knows the caret's line, so it sends `ToggleBreakpoint` itself.
            Command::Breakpoint => {}
        }
    }

    pub(super) fn compile_if_dirty(&mut self) {
        if self.dirty {
            self.restart();
        }
    }

    /// Switches scenario and inputs. The code stays the learner's.
    pub(super) fn enter(&mut self, setup: Setup) {
        self.setup = setup;
        self.session = None;
        self.typed.clear();
        self.file = self.scenario().editable.clone();
        self.restart();
    }

    pub(super) fn restart(&mut self) {
        self.setup.edits = self.edits();
        match Session::start(&self.lesson, &self.setup) {
            Ok(session) => (self.session, self.failure) = (Some(session), None),
            Err(failure) => {
                self.session.iter_mut().for_each(Session::reset);
                self.failure = Some(failure);
            }
        }
        if let CheckState::Failed(_) | CheckState::Cancelled = self.check {
            self.check = CheckState::Idle;
        }
        self.dirty = false;
        self.playing = None;
        self.inspected = None;
        self.notice = None;
        self.scene_is_old = true;
    }

    pub(super) fn travel<T>(&mut self, movement: impl FnOnce(&mut Session) -> T) {
        self.compile_if_dirty();
        self.playing = None;
        if let (Some(session), None) = (&mut self.session, &self.failure) {
            movement(session);
            self.judge_run();
            self.follow_mover();
        }
    }

    pub(super) fn tick(&mut self, elapsed: f64) {
        let Some(done) = self.playing else { return };
        let due = steps_due(elapsed).min(done + MAX_STEPS_PER_TICK);
        if due > done {
            self.playing = (done..due).all(|_| self.play_one_step()).then_some(due);
            self.follow_mover();
        }
    }

    /// Whether Run should go on.
    fn play_one_step(&mut self) -> bool {
        let Some(session) = &mut self.session else { return false };
        let moved = session.step() && session.status() == Status::Running;
        let at_breakpoint = session.last_location().is_some_and(|location| {
            self.breakpoints.get(&location.file).is_some_and(|lines| lines.contains(&location.line))
        });
        let reached_goal = self.judge_run();
        moved && !at_breakpoint && !reached_goal
    }

    fn follow_mover(&mut self) {
        self.scene_is_old = true;
        self.inspected = None;
        self.verdict_unfolded = false;
        let Some(session) = self.session.as_ref().filter(|_| !self.typing) else { return };
        if session.position() == 0 {
            self.file = self.scenario().editable.clone();
            return;
        }
        let fault = match session.status() {
            Status::Violated(violation) | Status::Stopped(violation) => violation.location,
            Status::Running | Status::Finished => None,
        };
        let tabs = self.scenario().tabs();
        let mut places = fault.into_iter().chain(session.last_location());
        if let Some(location) = places.find(|location| tabs.contains(&location.file)) {
            self.show(location, false);
        }
    }

    pub(super) fn show(&mut self, location: Location, take_focus: bool) {
        if self.scenario().tabs().contains(&location.file) {
            self.file = location.file.clone();
            let serial = self.reveal.as_ref().map_or(0, |reveal| reveal.serial + 1);
            self.reveal = Some(Reveal { serial, location, take_focus });
        }
    }

    pub(super) fn inspect(&mut self, actor: String, frame: usize) {
        let thread = self.scene.actors.iter().find(|thread| thread.name == actor);
        if let Some(frame) = thread.and_then(|thread| thread.frames.get(frame)) {
            self.show(frame.location.clone(), false);
        }
        self.inspected = Some((actor, frame));
        self.scene_is_old = true;
    }

    pub(super) fn read_scene(&mut self) {
        self.scene = self.session.as_ref().map(Scene::of).unwrap_or_default();
        let Some(session) = &mut self.session else { return };
        match self.panel {
            Panel::Picture => {}
            Panel::Variables => self.scene.inspect(session, self.inspected.as_ref(), self.playing.is_none()),
            Panel::Output => self.scene.output = session.output(),
        }
    }

    pub(super) fn load_counterexample(&mut self, index: usize) {
        let CheckState::Done(report) = &self.check else { return };
        let Some(found) = report.scenarios.get(index).filter(|_| !self.verdict_is_stale()).cloned() else {
            return;
        };
        let Some(example) = found.counterexample else { return };
        let before = self.setup.clone();
        self.enter(Setup { scenario: found.name, inputs: example.inputs, ..Setup::default() });
        self.travel(|session| session.follow(&example.schedule));

        let mut notice = String::from("The failing run is in the timeline: use Back to see how it got here.");
        if self.setup.scenario != before.scenario {
            notice += &format!(" The scenario is now “{}”.", found.title);
        }
        let inputs = self.scenario().inputs.iter().filter_map(|name| self.lesson.input(name));
        let changes: Vec<String> = inputs
            .map(|input| (input, self.input_value(&input.name)))
            .filter(|(input, value)| value != before.inputs.get(&input.name).unwrap_or(&input.default))
            .map(|(input, value)| format!("{} = {}", input.label, input.show(value)))
            .collect();
        if !changes.is_empty() {
            notice += &format!(" Inputs changed: {}.", changes.join(", "));
        }
        self.notice = Some(notice);
    }
}
