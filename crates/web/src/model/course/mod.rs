//! A lesson on the bench: its versions, inputs, acts and Check.

mod check;
mod saved;
mod sharing;
mod story;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use engine::fabric::Interference;
use engine::view::Status;
use engine::{Inputs, Lesson, Scenario, Session, Setup, StartError, Texts};

use super::commands::Command;
use super::drafts::{Version, VersionChange, VersionMenu};
use super::news::News;
use super::pace::Pace;
use super::scene::Scene;
use super::visit::Shown;
use super::{Action, Bench, Panel, Subject};
use crate::model::search::Update;
pub(crate) use check::CheckState;
pub(crate) use saved::Saved;
pub(crate) use story::NextMove;

#[derive(Clone)]
pub(crate) enum LessonAction {
    TypeInput(String, String),
    SetInputs(Inputs),
    OpenAct(usize),
    OpenGoal(usize),
    /// The option that the learner expects, or an empty one to skip the question.
    Predict(String),
    AskAgain,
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
}

impl From<LessonAction> for Action {
    fn from(action: LessonAction) -> Action {
        Action::Lesson(action)
    }
}

pub(crate) struct Course {
    pub lesson: Rc<Lesson>,
    pub saved: Saved,
    pub act: usize,
    pub goal: usize,
    pub hints_shown: usize,
    asks_again: bool,
    /// The scenario and inputs in use, and the edits as last compiled.
    pub setup: Setup,
    /// What is in the number fields, where it was typed and may not parse.
    pub typed: BTreeMap<String, String>,
    pub check: CheckState,
    pub check_number: u32,
    /// A verdict arrives in full, and makes room for the code once the run moves.
    pub verdict_unfolded: bool,
    checked_edits: Texts,
    livelock: Option<check::Livelock>,
    news: Vec<News>,
}

impl Course {
    pub fn new(lesson: Rc<Lesson>, saved: Saved) -> Course {
        let act = lesson.acts().iter().position(|act| act.id == saved.act).unwrap_or(0);
        let mut course = Course {
            setup: lesson.setup(&lesson.acts()[act]),
            lesson,
            saved,
            act,
            goal: 0,
            hints_shown: 0,
            asks_again: false,
            typed: BTreeMap::new(),
            check: CheckState::Idle,
            check_number: 0,
            verdict_unfolded: false,
            checked_edits: Texts::new(),
            livelock: None,
            news: Vec::new(),
        };
        course.open_act(act);
        course
    }

    pub fn scenario(&self) -> &Scenario {
        self.lesson.scenario(&self.setup.scenario).expect("a loaded lesson names only its own scenarios")
    }

    pub fn version(&self) -> Version {
        self.saved.chosen(&self.lesson, self.editable())
    }

    pub fn input_value(&self, name: &str) -> u64 {
        let default = || self.lesson.input(name).map(|input| input.default);
        self.setup.inputs.get(name).copied().or_else(default).unwrap_or(0)
    }

    fn title(&self, version: &Version) -> String {
        version.title(self.lesson.variant(&version.variant).map(|variant| &variant.title))
    }

    /// Whether the variant belongs to a later act.
    fn would_spoil(&self, variant: &str) -> bool {
        let from = self.lesson.variant(variant).and_then(|variant| variant.from_act.as_ref());
        self.lesson.acts()[self.act + 1..].iter().any(|act| Some(&act.id) == from)
    }

    /// Whether it has the sandbox's pictures, and so its explanations and its ways to step.
    pub fn watches_traffic(&self) -> bool {
        !self.scenario().panels.is_empty()
    }

    fn edits(&self) -> Texts {
        let files: BTreeSet<_> = self.lesson.scenarios().iter().map(|scenario| &scenario.editable).collect();
        files.into_iter().map(|file| (file.clone(), self.text(file).to_owned())).collect()
    }
}

impl Subject for Course {
    fn id(&self) -> &str {
        &self.lesson.about().id
    }

    fn tabs(&self) -> Vec<String> {
        self.scenario().tabs()
    }

    fn editable(&self) -> &str {
        &self.scenario().editable
    }

    fn is_library(&self, file: &str) -> bool {
        self.scenario().library.iter().any(|name| name == file)
    }

    fn text(&self, file: &str) -> &str {
        self.saved.text(&self.lesson, file)
    }

    fn original(&self, file: &str) -> Option<&str> {
        self.lesson.files().get(file).map(String::as_str)
    }

    fn version_menu(&self) -> VersionMenu {
        let chosen = self.version();
        let mut versions = self.saved.versions(&self.lesson, self.editable());
        versions
            .retain(|version| *version == chosen || version.draft > 0 || !self.would_spoil(&version.variant));
        let note = match self.lesson.variant(&chosen.variant) {
            Some(variant) if chosen.draft == 0 => &variant.note,
            _ => "Your draft stays in this menu. Green bars mark the lines that differ from the original.",
        };
        VersionMenu {
            versions: versions.iter().map(|version| (version.clone(), self.title(version))).collect(),
            chosen,
            note: note.to_owned(),
            can_undo_revert: self.saved.can_undo_revert(self.editable()),
        }
    }

    fn panels(&self) -> Vec<Panel> {
        let scenario = self.scenario();
        let asked = scenario.panels.iter().map(|panel| match panel {
            engine::Panel::Fabric => Panel::Fabric,
            engine::Panel::Packets => Panel::Packets,
            engine::Panel::Memory => Panel::Memory,
            engine::Panel::States => Panel::States,
        });
        let picture =
            (!self.watches_traffic() || self.lesson.has_pictures(&scenario.name)).then_some(Panel::Picture);
        let packets = (!self.watches_traffic() && scenario.has_peers()).then_some(Panel::Packets);
        asked.chain(picture).chain(packets).chain([Panel::Variables, Panel::Output]).collect()
    }

    fn offers_interference(&self, like: Interference) -> bool {
        self.scenario().allows(like)
    }

    fn offers(&self, command: Command) -> bool {
        command != Command::Finish
    }

    fn suggestion(&self, status: &Status) -> Option<Command> {
        if let NextMove::Command(command) = self.next_move(status) { Some(command) } else { None }
    }

    fn ending(&self, session: &Session) -> Option<engine::Violation> {
        self.livelock.as_ref()?.reached_by(&self.setup, session)
    }

    fn explains(&self) -> bool {
        self.act().explains
    }

    fn pace(&self, _: Panel) -> Pace {
        if self.watches_traffic() { Pace::JudgedTraffic } else { Pace::Lines }
    }

    fn edit(&mut self, file: &str, text: String) {
        self.saved.edit(&self.lesson, file, text);
    }

    fn change_version(&mut self, change: VersionChange) {
        let file = self.editable().to_owned();
        self.saved.drafts_mut(&file).change(change);
    }

    fn start(&mut self) -> Result<Session, StartError> {
        if let CheckState::Failed(_) | CheckState::Cancelled = self.check {
            self.check = CheckState::Idle;
        }
        self.setup.edits = self.edits();
        Session::start(&self.lesson, &self.setup)
    }

    fn follow(&mut self, session: &Session) -> bool {
        self.verdict_unfolded = false;
        self.judge_run(session)
    }

    fn observe(&mut self, session: Option<&Session>, scene: &mut Scene, _: Panel, _: bool) {
        if let Some(session) = session.filter(|_| self.watches_traffic() && self.explains()) {
            scene.explanations = session.explanations();
        }
    }

    fn shown(&self) -> Shown {
        Shown::Lesson(self.describe())
    }

    fn adopt(&mut self, shown: &Shown) -> Option<String> {
        if let Shown::Lesson(shown) = shown { self.take_over(shown) } else { None }
    }

    fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.news)
    }

    fn handle(bench: &mut Bench<Course>, action: Action) {
        match action {
            Action::Command(Command::Check) => bench.start_check(),
            Action::Lesson(action) => bench.apply_own(action),
            _ => {}
        }
    }
}

impl Bench<Course> {
    fn apply_own(&mut self, action: LessonAction) {
        let course = &mut self.subject;
        match action {
            LessonAction::TypeInput(name, text) => self.type_input(name, text),
            LessonAction::SetInputs(inputs) => {
                course.typed.retain(|name, _| !inputs.contains_key(name));
                course.setup.inputs.extend(inputs);
                self.restart();
            }
            LessonAction::OpenAct(act) => {
                course.open_act(act);
                self.enter_act();
            }
            LessonAction::OpenGoal(goal) => self.open_goal(goal),
            LessonAction::Predict(option) => {
                course.saved.predictions.insert(course.act().id.clone(), option);
                course.asks_again = false;
            }
            LessonAction::AskAgain => course.asks_again = true,
            LessonAction::Hint => course.hints_shown += 1,
            LessonAction::ShowMe => self.show_me(),
            LessonAction::Checked(number, update) => self.checked(number, update),
            LessonAction::CancelCheck => course.cancel_check(),
            LessonAction::FoldVerdict => course.verdict_unfolded = !course.verdict_unfolded,
            LessonAction::CloseVerdict => course.check = CheckState::Idle,
            LessonAction::LoadCounterexample(index) => self.load_counterexample(index),
            LessonAction::RestoreScenario => self.enter_act(),
        }
    }

    fn enter_act(&mut self) {
        self.enter(self.subject.lesson.setup(self.subject.act()));
    }

    /// Switches scenario and inputs. The code stays the learner's.
    fn enter(&mut self, setup: Setup) {
        let panels = self.subject.panels();
        self.subject.setup = setup;
        self.subject.typed.clear();
        self.session = None;
        self.file = self.subject.editable().to_owned();
        if self.subject.panels() != panels && self.trim.panels.is_none() {
            self.panel = self.subject.first_panel();
        }
        self.restart();
    }

    fn type_input(&mut self, name: String, text: String) {
        if let Some(Ok(value)) = self.subject.lesson.input(&name).map(|input| input.parse(&text)) {
            self.subject.setup.inputs.insert(name.clone(), value);
            self.restart();
        }
        self.subject.typed.insert(name, text);
    }
}
