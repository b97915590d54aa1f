//! The workbench's state and its reducer. It knows no browser: the component that holds a [`Bench`]
//! reads from it which timer, animation, check and save are due.

pub(crate) mod commands;
pub(crate) mod diff;
mod run;
pub(crate) mod saved;
pub(crate) mod scene;
mod story;
#[cfg(test)]
mod tests;
pub(crate) mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cvm::Location;
use engine::{Inputs, Lesson, Progress, Report, Scenario, Session, Setup, StartError, Texts};

use crate::jobs::{Task, Update};
use commands::Command;
use saved::{Saved, Version};
use scene::Scene;
pub(crate) use story::NextMove;

#[derive(Clone)]
pub(crate) enum Action {
    Command(Command),
    Seek(usize),
    /// Run has been playing for this many milliseconds.
    Tick(f64),
    Edit(String),
    /// The caret entered or left the code.
    Typing(bool),
    Compile,
    ChooseVersion(Version),
    Revert,
    UndoRevert,
    ToggleBreakpoint(u32),
    OpenFile(String),
    /// Puts the caret there.
    GoTo(Location),
    TypeInput(String, String),
    SetInputs(Inputs),
    OpenPanel(Panel),
    Inspect(String, usize),
    OpenAct(usize),
    OpenGoal(usize),
    Hint,
    ShowMe,
    /// News from the check with this number.
    Checked(u32, Update),
    CancelCheck,
    FoldVerdict,
    CloseVerdict,
    /// Loads the one that the report has for the scenario with this index.
    LoadCounterexample(usize),
    RestoreScenario,
    Notify(Option<String>),
    CloseHelp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Panel {
    Picture,
    Variables,
    Output,
}

pub(crate) enum CheckState {
    Idle,
    Running(Option<Progress>),
    Cancelled,
    Failed(String),
    Done(Report),
}

/// A line for the editor to bring into view. Each request has a new `serial`.
#[derive(Clone, PartialEq)]
pub(crate) struct Reveal {
    pub serial: u32,
    pub location: Location,
    pub take_focus: bool,
}

pub(crate) struct Bench {
    pub lesson: Rc<Lesson>,
    pub saved: Saved,
    pub act: usize,
    pub goal: usize,
    pub hints_shown: usize,
    /// The scenario and inputs in use, and the edits as last compiled.
    pub setup: Setup,
    /// What is in the number fields, where it was typed and may not parse.
    pub typed: BTreeMap<String, String>,
    /// After a compile error this is the last good one, so that the picture stays put.
    pub session: Option<Session>,
    pub failure: Option<StartError>,
    /// Whether there is typing that has not been compiled.
    pub dirty: bool,
    pub scene: Scene,
    /// While Run plays, how many steps it has done.
    pub playing: Option<u64>,
    pub file: String,
    pub reveal: Option<Reveal>,
    /// Grows when the editable text is replaced other than by typing.
    pub text_revision: u32,
    pub breakpoints: BTreeMap<String, BTreeSet<u32>>,
    pub panel: Panel,
    pub check: CheckState,
    pub check_number: u32,
    /// A verdict arrives in full, and makes room for the code once the run moves.
    pub verdict_unfolded: bool,
    pub notice: Option<String>,
    pub help_open: bool,
    checked_edits: Texts,
    inspected: Option<(String, usize)>,
    typing: bool,
    scene_is_old: bool,
}

impl Bench {
    pub fn new(lesson: Rc<Lesson>, saved: Saved) -> Bench {
        let act = lesson.acts().iter().position(|act| act.id == saved.act).unwrap_or(0);
        let mut bench = Bench {
            lesson,
            saved,
            act,
            goal: 0,
            hints_shown: 0,
            setup: Setup::default(),
            typed: BTreeMap::new(),
            session: None,
            failure: None,
            dirty: false,
            scene: Scene::default(),
            playing: None,
            file: String::new(),
            reveal: None,
            text_revision: 0,
            breakpoints: BTreeMap::new(),
            panel: Panel::Picture,
            check: CheckState::Idle,
            check_number: 0,
            verdict_unfolded: false,
            notice: None,
            help_open: false,
            checked_edits: Texts::new(),
            inspected: None,
            typing: false,
            scene_is_old: true,
        };
        bench.apply(Action::OpenAct(act));
        bench
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Command(command) => self.command(command),
            Action::Seek(position) => self.travel(|session| session.seek(position)),
            Action::Tick(elapsed) => self.tick(elapsed),
            Action::Edit(text) => self.edit(text),
            Action::Typing(typing) => self.typing = typing,
            Action::Compile => self.compile_if_dirty(),
            Action::ChooseVersion(version) => self.replace_text(|saved, file| saved.choose(file, version)),
            Action::Revert => self.replace_text(Saved::revert),
            Action::UndoRevert => self.replace_text(Saved::undo_revert),
            Action::ToggleBreakpoint(line) => {
                let lines = self.breakpoints.entry(self.file.clone()).or_default();
                if !lines.remove(&line) {
                    lines.insert(line);
                }
            }
            Action::OpenFile(file) => self.file = file,
            Action::GoTo(location) => self.show(location, true),
            Action::TypeInput(name, text) => self.type_input(name, text),
            Action::SetInputs(inputs) => {
                self.typed.retain(|name, _| !inputs.contains_key(name));
                self.setup.inputs.extend(inputs);
                self.restart();
            }
            Action::OpenPanel(panel) => (self.panel, self.scene_is_old) = (panel, true),
            Action::Inspect(actor, frame) => self.inspect(actor, frame),
            Action::OpenAct(act) => self.open_act(act),
            Action::OpenGoal(goal) => self.open_goal(goal),
            Action::Hint => self.hints_shown += 1,
            Action::ShowMe => self.show_me(),
            Action::Checked(number, update) => self.checked(number, update),
            Action::CancelCheck => self.cancel_check(),
            Action::FoldVerdict => self.verdict_unfolded = !self.verdict_unfolded,
            Action::CloseVerdict => self.check = CheckState::Idle,
            Action::LoadCounterexample(index) => self.load_counterexample(index),
            Action::RestoreScenario => self.enter(self.lesson.setup(self.act())),
            Action::Notify(notice) => self.notice = notice,
            Action::CloseHelp => self.help_open = false,
        }
        self.count_progress();
        if std::mem::take(&mut self.scene_is_old) {
            self.read_scene();
        }
    }

    pub fn scenario(&self) -> &Scenario {
        self.lesson.scenario(&self.setup.scenario).expect("a loaded lesson names only its own scenarios")
    }

    pub fn text(&self, file: &str) -> &str {
        self.saved.text(&self.lesson, file)
    }

    /// The text that the lesson starts `file` with.
    pub fn original(&self, file: &str) -> &str {
        self.lesson.files().get(file).map_or("", String::as_str)
    }

    pub fn version(&self) -> Version {
        self.saved.chosen(&self.lesson, &self.scenario().editable)
    }

    pub fn input_value(&self, name: &str) -> u64 {
        let default = || self.lesson.input(name).map(|input| input.default);
        self.setup.inputs.get(name).copied().or_else(default).unwrap_or(0)
    }

    /// The session, if it is running the code on screen.
    pub fn live(&self) -> Option<&Session> {
        self.session.as_ref().filter(|_| self.failure.is_none() && !self.dirty)
    }

    pub fn check_task(&self) -> Task {
        Task::Check { edits: self.checked_edits.clone(), scenarios: self.act().check.clone() }
    }

    pub fn verdict_is_stale(&self) -> bool {
        self.checked_edits.iter().any(|(file, text)| self.text(file) != text)
    }

    fn edits(&self) -> Texts {
        let files: BTreeSet<_> = self.lesson.scenarios().iter().map(|scenario| &scenario.editable).collect();
        files.into_iter().map(|file| (file.clone(), self.text(file).to_owned())).collect()
    }

    fn edit(&mut self, text: String) {
        let file = self.scenario().editable.clone();
        if let Some(lines) = self.breakpoints.get_mut(&file) {
            *lines = text::carry_lines(lines, self.saved.text(&self.lesson, &file), &text);
        }
        self.saved.edit(&self.lesson, &file, text);
        self.dirty = true;
        self.playing = None;
    }

    fn replace_text(&mut self, change: impl FnOnce(&mut Saved, &str)) {
        let file = self.scenario().editable.clone();
        let old = self.text(&file).to_owned();
        change(&mut self.saved, &file);
        if let Some(lines) = self.breakpoints.get_mut(&file) {
            *lines = text::carry_lines(lines, &old, self.saved.text(&self.lesson, &file));
        }
        self.text_revision += 1;
        self.file = file;
        self.restart();
        self.show_change();
    }

    /// Scrolls to where the version differs from the original, which may be far down.
    fn show_change(&mut self) {
        let file = self.scenario().editable.clone();
        if let Some(&line) = diff::changed_lines(self.original(&file), self.text(&file)).first() {
            self.show(Location { file, line, column: 1 }, false);
        }
    }

    fn type_input(&mut self, name: String, text: String) {
        if let Some(Ok(value)) = self.lesson.input(&name).map(|input| input.parse(&text)) {
            self.setup.inputs.insert(name.clone(), value);
            self.restart();
        }
        self.typed.insert(name, text);
    }

    fn start_check(&mut self) {
        self.check_number += 1;
        self.checked_edits = self.edits();
        self.check = match &self.failure {
            Some(StartError::Compile(_)) => CheckState::Failed("the code does not compile.".into()),
            _ => CheckState::Running(None),
        };
    }

    fn cancel_check(&mut self) {
        if let CheckState::Running(_) = self.check {
            self.check = CheckState::Cancelled;
        }
    }

    fn checked(&mut self, number: u32, update: Update) {
        if number != self.check_number || !matches!(self.check, CheckState::Running(_)) {
            return;
        }
        self.check = match update {
            Update::Progress(progress) => CheckState::Running(Some(progress)),
            Update::Checked(report) => CheckState::Done(report),
            Update::Failed(reason) => CheckState::Failed(reason),
            Update::Mapped(_) => return,
        };
        self.verdict_unfolded = true;
        // The verdict takes room from the code. A learner who is editing or stepping keeps their place.
        let is_browsing = self.version().draft == 0 && self.position() == 0;
        if matches!(self.check, CheckState::Done(_)) && is_browsing && self.file == self.scenario().editable {
            self.show_change();
        }
        self.judge_report();
    }
}
