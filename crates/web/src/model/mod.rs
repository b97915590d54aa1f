//! The workbench's state and its reducer. It knows no browser: the component that holds a [`Bench`]
//! reads from it which timer, animation, check and save are due.

pub(crate) mod cluster;
pub(crate) mod commands;
pub(crate) mod course;
pub(crate) mod diff;
pub(crate) mod drafts;
pub(crate) mod fabric;
pub(crate) mod folds;
pub(crate) mod news;
mod pace;
mod panel;
pub(crate) mod progress;
pub(crate) mod record;
mod run;
pub(crate) mod sandbox;
pub(crate) mod scene;
pub(crate) mod search;
mod subject;
pub(crate) mod text;
pub(crate) mod trim;
pub(crate) mod visit;

use std::collections::{BTreeMap, BTreeSet};

use cvm::Location;
use engine::fabric::{Interference, PacketId};
use engine::view::StepKind;
use engine::{Pause, Session, StartError};

use cluster::Selection;
use commands::Command;
use course::LessonAction;
use drafts::VersionChange;
use folds::Folds;
use pace::Playing;
pub(crate) use panel::Panel;
use sandbox::SandboxAction;
use scene::Scene;
pub(crate) use subject::Subject;
use trim::Trim;
use visit::Replay;
use visit::trail::{Deed, Trail, Witness};

#[derive(Clone)]
pub(crate) enum Action {
    Command(Command),
    Seek(usize),
    /// Like `Seek`, but runs on past what is recorded.
    ReachStep(usize),
    /// The run has been playing for this many milliseconds.
    Tick(f64),
    StepBy(StepKind),
    Interfere(Interference),
    Edit(String),
    /// The caret entered or left the code.
    Typing(bool),
    Compile,
    Version(VersionChange),
    ToggleBreakpoint(u32),
    OpenFile(String),
    /// Puts the caret there.
    GoTo(Location),
    OpenPanel(Panel),
    Inspect(String, usize),
    Select(Selection),
    /// Selects it and opens the inspector.
    OpenPacket(PacketId),
    Notify(Option<String>),
    CloseHelp,
    Lesson(LessonAction),
    Sandbox(SandboxAction),
}

/// A line for the editor to bring into view. Each request has a new `serial`.
#[derive(Clone, PartialEq)]
pub(crate) struct Reveal {
    pub serial: u32,
    pub location: Location,
    pub take_focus: bool,
}

/// The editor, the run and the panels, around what is being run.
pub(crate) struct Bench<S: ?Sized = dyn Subject> {
    /// After a compile error this is the last good one, so that the picture stays put.
    pub session: Option<Session>,
    pub failure: Option<StartError>,
    /// Whether there is typing that has not been compiled.
    pub dirty: bool,
    pub scene: Scene,
    pub playing: Option<Playing>,
    /// What stopped a run at full speed here.
    pub pause: Option<Pause>,
    /// How far Step and Back go.
    pub stride: StepKind,
    pub file: String,
    pub reveal: Option<Reveal>,
    /// Grows when the editable text is replaced other than by typing.
    pub text_revision: u32,
    pub breakpoints: BTreeMap<String, BTreeSet<u32>>,
    pub panel: Panel,
    pub selection: Option<Selection>,
    pub notice: Option<String>,
    pub help_open: bool,
    pub trim: Trim,
    pub folds: Folds,
    replay: Option<Replay>,
    /// Those of a link, with the next one last.
    deeds_ahead: Vec<Deed>,
    trail: Trail,
    /// Milliseconds since any fixed time. It only bounds the work done in one frame.
    clock: fn() -> f64,
    inspected: Option<(String, usize)>,
    typing: bool,
    scene_is_old: bool,
    pub subject: S,
}

impl<S: Subject> Bench<S> {
    #[cfg(test)]
    pub fn new(subject: S, clock: fn() -> f64) -> Self {
        let mut bench = Bench::unstarted(subject, clock, std::rc::Rc::new(|_| {}));
        bench.apply(Action::Compile);
        bench
    }

    pub fn unstarted(subject: S, clock: fn() -> f64, witness: Witness) -> Self {
        Bench {
            session: None,
            failure: None,
            dirty: true,
            scene: Scene::default(),
            playing: None,
            pause: None,
            stride: StepKind::Line,
            file: subject.editable().to_owned(),
            reveal: None,
            text_revision: 0,
            breakpoints: BTreeMap::new(),
            panel: subject.first_panel(),
            selection: None,
            notice: None,
            help_open: false,
            trim: Trim::default(),
            folds: Folds::default(),
            replay: None,
            deeds_ahead: Vec::new(),
            trail: Trail::new(witness),
            clock,
            inspected: None,
            typing: false,
            scene_is_old: true,
            subject,
        }
    }

    pub fn set_trim(&mut self, trim: Trim) {
        let file = self.subject.editable();
        self.folds = Folds::new(file, self.subject.text(file), &trim.hidden_lines);
        // The author's order says which comes first.
        let listed = trim.panels.iter().flatten().filter_map(|name| Panel::called(name));
        let first = listed.into_iter().find(|panel| self.subject.panels().contains(panel));
        self.trim = trim;
        self.apply(Action::OpenPanel(first.unwrap_or(self.panel)));
    }

    pub fn apply(&mut self, action: Action) {
        if self.trim.forbids(&action) {
            return;
        }
        let is_tick = matches!(action, Action::Tick(_));
        self.apply_witnessed(action);
        if is_tick {
            self.do_next_deed();
        } else if self.playing.is_none() {
            self.deeds_ahead.clear();
        }
    }

    fn reduce(&mut self, action: Action) {
        if let Some(own) = self.apply_shared(action) {
            S::handle(self, own);
        }
        self.read_scene();
    }
}

impl<S: Subject + ?Sized> Bench<S> {
    /// Hands back an action that is the subject's.
    fn apply_shared(&mut self, action: Action) -> Option<Action> {
        match action {
            Action::Command(Command::Check) | Action::Lesson(_) | Action::Sandbox(_) => return Some(action),
            Action::Command(command) => self.command(command),
            Action::Seek(position) => self.seek(position),
            Action::ReachStep(step) => self.reach_step(step),
            Action::Tick(elapsed) => self.tick(elapsed),
            Action::StepBy(stride) => self.stride = stride,
            Action::Interfere(interference) => self.travel(&|session| _ = session.interfere(interference)),
            Action::Edit(text) => {
                let file = self.edited_file();
                let text = if self.folds.cover(&file) { self.folds.retype(text) } else { text };
                self.change_text(|subject| subject.edit(&file, text));
                self.put_off_restart();
            }
            Action::Typing(typing) => self.typing = typing,
            Action::Compile => self.compile_if_dirty(),
            Action::Version(change) => self.change_version(change),
            Action::ToggleBreakpoint(line) => {
                let lines = self.breakpoints.entry(self.file.clone()).or_default();
                if !lines.remove(&line) {
                    lines.insert(line);
                }
            }
            Action::OpenFile(file) => self.file = file,
            Action::GoTo(location) => self.show(location, true),
            Action::OpenPanel(panel) => (self.panel, self.scene_is_old) = (panel, true),
            Action::Inspect(actor, frame) => self.inspect(actor, frame),
            Action::Select(selection) => self.select(selection),
            Action::OpenPacket(id) => {
                self.panel = Panel::Packets;
                self.select(Selection::Packet(id));
            }
            Action::Notify(notice) => self.notice = notice,
            Action::CloseHelp => self.help_open = false,
        }
        None
    }

    /// Those of the subject that are not trimmed away.
    pub fn panels(&self) -> Vec<Panel> {
        self.subject.panels().into_iter().filter(|panel| self.trim.shows(panel.name())).collect()
    }

    /// The session, if it is running the code on screen.
    pub fn live(&self) -> Option<&Session> {
        self.session.as_ref().filter(|_| self.failure.is_none() && !self.dirty)
    }

    /// The open file, if it can be typed in.
    fn edited_file(&self) -> String {
        if self.subject.can_edit(&self.file) { &self.file } else { self.subject.editable() }.to_owned()
    }

    /// The breakpoints stay with their lines.
    fn change_text(&mut self, change: impl FnOnce(&mut S)) {
        let file = self.edited_file();
        let old = self.subject.text(&file).to_owned();
        change(&mut self.subject);
        if let Some(lines) = self.breakpoints.get_mut(&file) {
            *lines = text::carry_lines(lines, &old, self.subject.text(&file));
        }
    }

    fn change_version(&mut self, change: VersionChange) {
        self.change_text(|subject| subject.change_version(change));
        self.text_revision += 1;
        self.file = self.subject.editable().to_owned();
        self.restart();
        self.show_change();
    }

    /// Scrolls to where the version differs from the original, which may be far down.
    fn show_change(&mut self) {
        let file = self.subject.editable().to_owned();
        let line = match self.subject.original(&file) {
            Some(original) => diff::changed_lines(original, self.subject.text(&file)).first().copied(),
            None => Some(1),
        };
        if let Some(line) = line {
            self.show(Location { file, line, column: 1 }, false);
        }
    }
}
