//! Starting the run and moving along it.

use cvm::Location;
use engine::view::{Status, Step, StepKind};
use engine::{Pause, Session, ViolationKind};

use super::cluster::{ClusterScene, Selection};
use super::commands::Command;
use super::pace::{Pace, Playing};
use super::scene::Scene;
use super::{Bench, Panel, Reveal, Subject};

/// These keep Pause responsive however long the run, and however slow its steps.
const MAX_STEPS_PER_TICK: usize = 10_000;
const TICK_MILLISECONDS: f64 = 30.0;
/// How many steps are searched for the last line that ran.
const LOOK_BACK: usize = 100;

impl<S: Subject + ?Sized> Bench<S> {
    pub fn position(&self) -> usize {
        self.session.as_ref().map_or(0, Session::position)
    }

    pub fn last_step(&self) -> Option<&Step> {
        self.live()?.step_to(self.position())
    }

    /// The index that gives an actor its colour and shape.
    pub fn lane(&self, actor: &str) -> usize {
        let lanes = self.session.as_ref().map_or(&[][..], Session::lanes);
        lanes.iter().position(|lane| lane == actor).unwrap_or(lanes.len())
    }

    pub fn is_running(&self) -> bool {
        self.live().is_some() && self.scene.status == Status::Running
    }

    pub fn can(&self, command: Command) -> bool {
        let runs = self.live().is_some();
        let is_possible = match command {
            Command::Run if self.playing.is_some() => true,
            Command::Step | Command::Run | Command::Finish => self.dirty || self.is_running(),
            Command::Move(index) => runs && self.scene.actors.get(index).is_some_and(|actor| actor.can_move),
            Command::Back => runs && self.position() > 0,
            Command::Reset | Command::Check | Command::Breakpoint | Command::Help => true,
        };
        is_possible && self.subject.offers(command)
    }

    pub(super) fn command(&mut self, command: Command) {
        self.compile_if_dirty();
        self.read_scene();
        if !self.can(command) {
            return;
        }
        let stride = self.stride;
        match command {
            Command::Reset => {
                self.notice = None;
                self.travel(&Session::reset);
            }
            Command::Back => self.travel(&|session| session.seek(previous_stop(session, stride))),
            Command::Step if stride == StepKind::Line => self.travel(&|session| _ = session.step()),
            // The next verb or packet may never come, so the search is a run that can be paused.
            Command::Step => {
                self.play(Pace::Until(stride));
                self.tick(0.0);
            }
            Command::Move(index) => {
                let actor = self.scene.actors[index].name.clone();
                self.travel(&|session| _ = session.choose(&actor));
            }
            Command::Run if self.playing.is_some() => self.travel(&|_| {}),
            Command::Run => self.play(self.subject.pace(self.panel)),
            Command::Finish => self.play(Pace::Full),
            Command::Help => self.help_open = true,
            // Check is the lesson's. Only the editor knows the caret's line, so it sends `ToggleBreakpoint`.
            Command::Check | Command::Breakpoint => {}
        }
    }

    /// Until the typing pauses, or a command needs the run.
    pub(super) fn put_off_restart(&mut self) {
        self.dirty = true;
        self.playing = None;
    }

    pub(super) fn compile_if_dirty(&mut self) {
        if self.dirty {
            self.restart();
        }
    }

    pub(super) fn restart(&mut self) {
        self.dirty = true;
        self.trail.start_at(self.visit());
        match self.subject.start() {
            Ok(session) => (self.session, self.failure) = (Some(session), None),
            Err(failure) => {
                self.session.iter_mut().for_each(Session::reset);
                self.failure = Some(failure);
            }
        }
        if !self.panels().contains(&self.panel) {
            self.panel = self.panels().first().copied().unwrap_or(self.subject.first_panel());
        }
        self.dirty = false;
        self.playing = None;
        self.pause = None;
        self.inspected = None;
        self.selection = None;
        self.notice = None;
        self.scene_is_old = true;
    }

    pub(super) fn travel(&mut self, movement: &dyn Fn(&mut Session)) {
        self.compile_if_dirty();
        self.playing = None;
        if let (Some(session), None) = (&mut self.session, &self.failure) {
            movement(session);
            self.subject.follow(session);
            self.follow_mover();
        }
    }

    /// A far jump in a long run is spread over frames.
    pub(super) fn seek(&mut self, position: usize) {
        self.compile_if_dirty();
        let mut has_time = self.frame_budget();
        let is_near = |session: &mut Session| session.prepare_seek(position, &mut has_time);
        match self.session.as_mut().is_none_or(is_near) {
            true => self.travel(&|session| session.seek(position)),
            false => self.playing = Some(Playing::new(Pace::Seek(position))),
        }
    }

    /// Says whether the frame that begins now has time left.
    pub(super) fn frame_budget(&self) -> impl FnMut() -> bool + use<S> {
        let (clock, deadline) = (self.clock, (self.clock)() + TICK_MILLISECONDS);
        move || clock() < deadline
    }

    /// One frame's worth of a run at full speed.
    fn hurry(&mut self) {
        let mut has_time = self.frame_budget();
        let mut stops = self.subject.stops();
        stops.breakpoints = self.breakpoints.clone();
        let Some(session) = &mut self.session else { return self.playing = None };
        let pause = session.run(&stops, &mut has_time);
        if pause == Pause::Interrupted {
            // The code stays put, since nobody could follow it.
            return (self.scene_is_old, self.selection) = (true, None);
        }
        self.playing = None;
        self.follow_mover();
        if let Pause::Breakpoint(location) = &pause {
            self.show(location.clone(), false);
            self.inspected = self.live().and_then(Session::next_actor).map(|actor| (actor, 0));
        }
        self.pause = Some(pause);
    }

    pub(super) fn play(&mut self, pace: Pace) {
        self.playing = Some(Playing::new(pace));
        self.scene_is_old = true;
    }

    pub(super) fn tick(&mut self, elapsed: f64) {
        match self.playing.as_ref().map(|playing| playing.pace) {
            Some(Pace::Full) => return self.hurry(),
            Some(Pace::Seek(position)) => return self.seek(position),
            Some(Pace::Replay) => return self.replay_on(),
            _ => {}
        }
        let is_due = |bench: &Self| bench.playing.as_ref().is_some_and(|playing| playing.is_due(elapsed));
        if !is_due(self) {
            return;
        }
        let mut has_time = self.frame_budget();
        for _ in 0..MAX_STEPS_PER_TICK {
            let kind = self.play_one_step();
            self.playing.take_if(|playing| !kind.is_some_and(|kind| playing.count(kind, elapsed)));
            let hurries = self.playing.as_ref().is_some_and(|playing| playing.pace == Pace::Full);
            if hurries || !is_due(self) || !has_time() {
                break;
            }
        }
        self.follow_mover();
    }

    /// The kind of the step, unless the run should stop there.
    fn play_one_step(&mut self) -> Option<StepKind> {
        let session = self.session.as_mut()?;
        let moved = session.step() && session.status() == Status::Running;
        let is_marked = |location: Location| {
            self.breakpoints.get(&location.file).is_some_and(|lines| lines.contains(&location.line))
        };
        // A line that calls a helper can take many steps, and stops the run only before the first.
        let at_breakpoint = !self.breakpoints.is_empty()
            && session.last_location().is_some_and(is_marked)
            && !session.is_mid_call();
        let reached_goal = self.subject.follow(session);
        let step = session.step_to(session.position()).filter(|_| moved && !at_breakpoint && !reached_goal);
        step.map(|step| step.kind)
    }

    fn follow_mover(&mut self) {
        self.scene_is_old = true;
        (self.inspected, self.pause) = (None, None);
        let Some(session) = &self.session else { return };
        self.selection.take_if(|selection| !selection.outlasts_move(session.cluster()));
        if self.typing {
            return;
        }
        if session.position() == 0 {
            self.file = self.edited_file();
            return;
        }
        let fault = match session.status() {
            // Its line is the judge's, which tells the learner nothing.
            Status::Violated(violation) if violation.kind == ViolationKind::Requirement => {
                violation.location.filter(|location| !self.subject.is_library(&location.file))
            }
            Status::Violated(violation) | Status::Stopped(violation) => violation.location,
            Status::Running | Status::Finished => None,
        };
        let tabs = self.subject.tabs();
        let mut places = fault.into_iter().chain(session.last_location());
        // A packet has no line, so show the last that ran, unless a selected packet's own is showing.
        let mut behind = session.steps()[..session.position() - session.first_step()].iter().rev().peekable();
        let is_packet = behind.peek().is_some_and(|step| step.kind == StepKind::Packet);
        let before_packet = || behind.take(LOOK_BACK).find_map(|step| step.location.clone());
        let before_packet = (is_packet && self.selection.is_none()).then(before_packet).flatten();
        if let Some(location) = places.find(|location| tabs.contains(&location.file)).or(before_packet) {
            self.show(location, false);
        }
    }

    pub(super) fn show(&mut self, location: Location, take_focus: bool) {
        if self.subject.tabs().contains(&location.file) {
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

    /// It pauses the run, or the thing would be gone before anything could be done with it.
    pub(super) fn select(&mut self, selection: Selection) {
        (self.selection, self.playing, self.scene_is_old) = (Some(selection), None, true);
        if let Some((location, _)) = self.posted_here() {
            self.show(location, false);
        }
    }

    /// The line that posted what is selected, and words to put beside it.
    pub fn posted_here(&self) -> Option<(Location, String)> {
        self.selection.as_ref()?.origin(self.live()?.cluster())
    }

    pub(super) fn read_scene(&mut self) {
        if !std::mem::take(&mut self.scene_is_old) {
            return;
        }
        self.scene = self.session.as_ref().map(Scene::of).unwrap_or_default();
        let started = self.session.as_ref().filter(|_| self.failure.is_none());
        self.subject.observe(started, &mut self.scene, self.panel, self.playing.is_some());
        let Some(session) = &mut self.session else { return };
        self.scene.cluster = ClusterScene::of(session, self.panel, self.selection.as_ref());
        match self.panel {
            Panel::Variables => self.scene.inspect(session, self.inspected.as_ref(), self.playing.is_none()),
            Panel::Fabric | Panel::Output => self.scene.output = session.output(),
            _ => {}
        }
    }
}

/// The position after the latest step of this kind before the last one, or else the earliest that is told.
fn previous_stop(session: &Session, stride: StepKind) -> usize {
    let is_stop = |step: &Step| stride == StepKind::Line || step.kind == stride;
    let mut earlier = session.first_step()..session.position();
    earlier.rfind(|&position| session.step_to(position).is_some_and(is_stop)).unwrap_or(session.first_step())
}
