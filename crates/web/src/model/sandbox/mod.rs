//! The sandbox on the bench: any program, on any hosts, with no story.

mod actions;
mod archive;
mod examples;
mod files;
mod guess;
mod hunt;
pub(crate) mod opening;
mod outline;
pub(crate) mod project;
mod settings;
mod sharing;
mod terminals;
#[cfg(test)]
pub(super) mod tests;
mod watches;

use std::rc::Rc;

use engine::view::Status;
use engine::{Session, StartError, Stops};
use serde::{Deserialize, Serialize};

use super::commands::Command;
use super::drafts::{Drafts, Version, VersionChange, VersionMenu};
use super::pace::Pace;
use super::record::Record;
use super::scene::Scene;
use super::visit::Shown;
use super::{Action, Bench, Panel, Subject};
pub(crate) use actions::{Export, HostChange, SandboxAction};
use examples::Example;
pub(crate) use examples::{Examples, Index};
pub(crate) use files::FileChange;
use guess::{Plan, Survey};
pub(crate) use hunt::{HuntState, Hunting};
use project::Project;
pub(crate) use settings::Settings;
pub(crate) use terminals::Terminal;
pub(crate) use terminals::Typed;
pub(crate) use watches::RunTo;
use watches::Watch;

/// Starts the name under which opened files are kept, so that it is no example's.
const OPENED: &str = "opened/";

/// The sandbox's record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub settings: Settings,
    programs: Drafts<Project>,
}

impl Record for Work {
    const FORMAT: u32 = 1;

    fn absorb(&mut self, other: Work) -> bool {
        if self.settings == Settings::default() {
            self.settings = other.settings;
        }
        self.programs.absorb(other.programs);
        true
    }
}

pub(crate) struct Sandbox {
    examples: Rc<Examples>,
    pub work: Work,
    /// The ways to run the files, as of the last compile.
    pub plans: Vec<Plan>,
    /// One for each host of the run, while Hosts is open.
    pub terminals: Vec<Terminal>,
    typed: Vec<Typed>,
    /// A share link's `typed`, until its run has been replayed.
    replayed_input: Vec<Typed>,
    /// Whether the run can go on only once a host is started or typed at.
    pub awaits_user: bool,
    pub watches: Vec<Watch>,
    pub watch_error: Option<String>,
    pub run_to: RunTo,
    pub hunting: Hunting,
    pub files_open: bool,
    /// What the list of files has to say about the last change.
    pub files_message: Option<String>,
}

impl Sandbox {
    pub fn new(examples: Rc<Examples>, work: Work) -> Sandbox {
        Sandbox {
            examples,
            work,
            plans: Vec::new(),
            terminals: Vec::new(),
            typed: Vec::new(),
            replayed_input: Vec::new(),
            awaits_user: false,
            watches: Vec::new(),
            watch_error: None,
            run_to: RunTo::End,
            hunting: Hunting::default(),
            files_open: false,
            files_message: None,
        }
    }

    pub fn project(&self) -> &Project {
        let example = self.example().unwrap_or(&self.examples.list[0]);
        self.work.programs.text(&self.chosen()).unwrap_or(&example.project)
    }

    /// The one that the program began as.
    fn example(&self) -> Option<&Example> {
        self.examples.find(&self.chosen().variant)
    }

    pub fn began_as_example(&self) -> bool {
        self.example().is_some()
    }

    fn versions(&self) -> Vec<Version> {
        self.work.programs.versions(self.examples.list.iter().map(|example| &example.id))
    }

    fn chosen(&self) -> Version {
        self.work.programs.chosen(&self.versions())
    }

    fn title(&self, version: &Version) -> String {
        match (version.variant.strip_prefix(OPENED), version.draft) {
            (Some(name), 0 | 1) => name.to_owned(),
            (Some(name), number) => format!("{name} ({number})"),
            (None, _) => version.title(self.examples.find(&version.variant).map(|example| &example.title)),
        }
    }

    /// An example's note says nothing about a program that has been pasted over it.
    fn note(&self) -> &str {
        let project = self.project();
        let is_kept = |(path, old): (&String, &str)| !files::is_replaced(old, self.text(path));
        match self.example() {
            _ if project.hosts.iter().any(|host| host.is_held) && project.is_guessed => {
                "The hosts are a guess. Press Run, add the port that the server prints to the client's \
                 arguments, and press Start."
            }
            _ if project.is_guessed && project.hosts.len() > 1 => {
                "The hosts and their arguments are a guess. Look them over under Hosts, and press Run."
            }
            _ if project.is_guessed => "This runs on one host. Press Run, or add another under Hosts.",
            Some(example) if example.project.texts().all(is_kept) => &example.note,
            _ => "",
        }
    }

    /// Changing an example starts a draft, and changing it back ends the draft.
    fn change_project<T>(&mut self, change: impl FnOnce(&mut Project) -> T) -> T {
        let (chosen, mut project) = (self.chosen(), self.project().clone());
        let result = change(&mut project);
        let is_example = self.example().is_some_and(|example| example.project == project);
        self.work.programs.edit(chosen, (!is_example).then_some(project));
        result
    }
}

impl Subject for Sandbox {
    fn id(&self) -> &str {
        "sandbox"
    }

    /// C first.
    fn tabs(&self) -> Vec<String> {
        let mut tabs: Vec<String> = self.project().texts().map(|(path, _)| path.clone()).collect();
        tabs.sort_by_key(|path| project::Kind::of(path) as u8);
        tabs
    }

    fn editable(&self) -> &str {
        let project = self.project();
        let units = project.hosts.iter().flat_map(|host| project.units_of(host));
        units.chain(project.texts().map(|(path, _)| path)).next().map_or("", String::as_str)
    }

    fn can_edit(&self, file: &str) -> bool {
        self.project().files.get(file).is_some_and(|content| content.text().is_some())
    }

    fn text(&self, file: &str) -> &str {
        self.project().files.get(file).and_then(project::Content::text).unwrap_or("")
    }

    fn version_menu(&self) -> VersionMenu {
        VersionMenu {
            versions: self.versions().into_iter().map(|it| (it.clone(), self.title(&it))).collect(),
            note: self.note().to_owned(),
            chosen: self.chosen(),
            can_undo_revert: self.work.programs.can_undo_revert(),
        }
    }

    fn panels(&self) -> Vec<Panel> {
        use Panel::*;
        vec![Hosts, Fabric, Packets, Memory, States, Variables, Settings]
    }

    fn first_panel(&self) -> Panel {
        let opens_fabric = self.example().is_some_and(|example| example.opens_fabric);
        if opens_fabric && !self.project().is_guessed { Panel::Fabric } else { Panel::Hosts }
    }

    fn offers(&self, command: Command) -> bool {
        command != Command::Check
    }

    fn explains(&self) -> bool {
        !self.work.settings.hides_explanations
    }

    fn suggestion(&self, status: &Status) -> Option<Command> {
        (!self.awaits_user).then_some(if *status == Status::Running { Command::Run } else { Command::Reset })
    }

    /// It rests on packets only where they can be seen.
    fn pace(&self, panel: Panel) -> Pace {
        if panel.shows_traffic() && self.run_to == RunTo::End && self.watches.is_empty() {
            Pace::Traffic
        } else {
            Pace::Full
        }
    }

    fn stops(&self) -> Stops {
        self.chosen_stops()
    }

    fn edit(&mut self, file: &str, text: String) {
        self.edit_file(file, text);
    }

    fn change_version(&mut self, change: VersionChange) {
        self.work.programs.change(change);
    }

    fn start(&mut self) -> Result<Session, StartError> {
        self.plans = Survey::of(self.project()).plans();
        self.typed.clear();
        self.judge_hunt();
        let schedule = self.hunting.replay.clone();
        let (files, mut options) = self.project().stage(&self.work.settings, schedule.is_none())?;
        options.schedule = schedule;
        Session::of_program(&files, &options)
    }

    fn observe(&mut self, session: Option<&Session>, scene: &mut Scene, panel: Panel, is_playing: bool) {
        self.awaits_user = session.is_some() && scene.status == Status::Running && scene.next_actor.is_none();
        self.read_watches(session);
        self.terminals.clear();
        if !is_playing {
            self.typed.append(&mut self.replayed_input);
        }
        if let Some(session) = session {
            self.read_terminals(session, panel == Panel::Hosts, is_playing);
            if self.explains() {
                scene.explanations = session.explanations();
            }
        }
    }

    fn shown(&self) -> Shown {
        Shown::Program(self.describe())
    }

    fn adopt(&mut self, shown: &Shown) -> Option<String> {
        if let Shown::Program(shown) = shown {
            self.take_over(shown);
        }
        None
    }

    fn handle(bench: &mut Bench<Sandbox>, action: Action) {
        if let Action::Sandbox(action) = action {
            bench.carry_out(action);
        }
    }
}
