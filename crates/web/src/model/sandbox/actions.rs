//! What the sandbox's own controls ask for.

use super::guess::Survey;
use super::project::{Host, Kind, Project};
use super::{FileChange, RunTo, Sandbox, Settings, archive};
use crate::model::drafts::VersionChange;
use crate::model::search::Update;
use crate::model::{Action, Bench, Subject};

/// A `usize` is the index of a host, unless it says otherwise.
#[derive(Clone)]
pub(crate) enum SandboxAction {
    Program(VersionChange),
    File(FileChange),
    ShowFiles(bool),
    /// Takes the hosts of the plan with this index.
    UsePlan(usize),
    AddHost,
    RemoveHost(usize),
    Host(usize, HostChange),
    StartHost(usize),
    TypeLine(usize, String),
    EndInput(usize),
    Settings(Box<Settings>),
    RunTo(RunTo),
    Watch(usize, String),
    /// Removes the watch with this index.
    Unwatch(usize),
    Hunt,
    /// News of the hunt with this number.
    Hunted(u32, Update),
    CancelHunt,
    FoldHunt,
    CloseHunt,
    /// Loads the schedule that the hunt found, or goes back to ordinary runs.
    Replay(bool),
}

#[derive(Clone)]
pub(crate) enum HostChange {
    Name(String),
    Arguments(String),
    Defines(String),
    Input(String),
    /// Whether it compiles this C file, or has this data file.
    Has(String, bool),
    Held(bool),
    Unplugged(bool),
}

/// Something to download that only the sandbox has.
#[derive(Clone)]
pub(crate) enum Export {
    Program,
    Output(usize),
    Written(usize, String),
}

impl From<SandboxAction> for Action {
    fn from(action: SandboxAction) -> Action {
        Action::Sandbox(action)
    }
}

impl HostChange {
    fn apply(self, host: &mut Host) {
        match self {
            HostChange::Name(name) => host.name = name,
            HostChange::Arguments(text) => host.arguments = text,
            HostChange::Defines(text) => host.defines = text,
            HostChange::Input(text) => host.input = text,
            HostChange::Has(path, has) if Kind::of(&path) == Kind::Unit => {
                host.units.retain(|unit| *unit != path);
                host.units.extend(has.then_some(path));
            }
            HostChange::Has(path, true) => _ = host.withheld.remove(&path),
            HostChange::Has(path, false) => _ = host.withheld.insert(path),
            HostChange::Held(is_held) => host.is_held = is_held,
            HostChange::Unplugged(is_unplugged) => host.is_unplugged = is_unplugged,
        }
    }
}

impl Bench<Sandbox> {
    pub(super) fn carry_out(&mut self, action: SandboxAction) {
        let sandbox = &mut self.subject;
        match action {
            SandboxAction::Program(change) => {
                sandbox.change_version(change);
                self.enter_program();
            }
            SandboxAction::File(change) => self.change_files(change),
            SandboxAction::ShowFiles(open) => (sandbox.files_open, sandbox.files_message) = (open, None),
            SandboxAction::UsePlan(index) => self.use_plan(index),
            SandboxAction::AddHost => self.change_hosts(|project| project.add_host(idle_program(project))),
            SandboxAction::RemoveHost(index) => self.change_hosts(|project| {
                if project.hosts.len() > index.max(1) {
                    project.hosts.remove(index);
                }
            }),
            SandboxAction::Host(index, change) => self.change_host(index, change),
            SandboxAction::StartHost(index) => self.start_host(index),
            SandboxAction::TypeLine(index, line) => self.type_line(index, line),
            SandboxAction::EndInput(index) => self.intervene(&|session| session.end_input(index)),
            SandboxAction::Settings(settings) => {
                let old = std::mem::replace(&mut sandbox.work.settings, *settings);
                self.scene_is_old = true;
                if !old.runs_like(&sandbox.work.settings) {
                    self.put_off_restart();
                }
            }
            SandboxAction::RunTo(run_to) => sandbox.run_to = run_to,
            SandboxAction::Watch(host, text) => {
                sandbox.watch(host, text);
                self.scene_is_old = true;
            }
            SandboxAction::Unwatch(index) if index < sandbox.watches.len() => {
                sandbox.watches.remove(index);
                self.pause = None;
            }
            SandboxAction::Unwatch(_) => {}
            SandboxAction::Hunt => self.start_hunt(),
            SandboxAction::Hunted(number, update) => sandbox.hunting.hear(number, update),
            SandboxAction::CancelHunt => sandbox.hunting.cancel(),
            SandboxAction::FoldHunt => sandbox.hunting.is_unfolded ^= true,
            SandboxAction::CloseHunt => {
                let was_replaying = sandbox.hunting.replay.is_some();
                sandbox.hunting.close();
                if was_replaying {
                    self.restart();
                }
            }
            SandboxAction::Replay(replays) => self.replay(replays),
        }
    }

    fn use_plan(&mut self, index: usize) {
        let Some(plan) = self.subject.plans.get(index).cloned() else { return };
        self.subject.change_project(|project| (project.hosts, project.is_guessed) = (plan.hosts, true));
        self.subject.watches.clear();
        self.file = self.subject.editable().to_owned();
        self.restart();
    }

    fn change_hosts(&mut self, change: impl FnOnce(&mut Project)) {
        let count = self.subject.project().hosts.len();
        self.subject.change_project(|project| {
            project.is_guessed = false;
            change(project);
        });
        // A watch knows its host by number.
        if self.subject.project().hosts.len() < count {
            self.subject.watches.clear();
        }
        self.restart();
    }

    fn change_host(&mut self, index: usize, change: HostChange) {
        let Some(host) = self.subject.project().hosts.get(index) else { return };
        // A host that is started by hand reads its arguments only then, so the run can stay as it is.
        let keeps_run = host.is_held && matches!(change, HostChange::Arguments(_)) && {
            self.live().is_some_and(|session| session.is_held(index))
        };
        self.subject.change_project(|project| {
            project.is_guessed = false;
            change.apply(&mut project.hosts[index]);
        });
        if keeps_run { self.subject.judge_hunt() } else { self.put_off_restart() }
    }

    /// A file's name and contents.
    pub fn export(&self, export: &Export) -> Option<(String, Vec<u8>)> {
        let project = self.subject.project();
        Some(match export {
            Export::Program => (format!("{}.tar", archive::FOLDER), archive::tar(project)),
            &Export::Output(host) => {
                (format!("{}.txt", project.hosts.get(host)?.name), self.live()?.output_of(host).into_bytes())
            }
            Export::Written(host, path) => {
                (path.rsplit('/').next()?.to_owned(), self.live()?.written_files(*host).remove(path)?)
            }
        })
    }
}

/// The files of a program that no host runs yet.
fn idle_program(project: &Project) -> Option<Vec<String>> {
    let survey = Survey::of(project);
    let is_run = |main: &str| project.hosts.iter().flat_map(|host| &host.units).any(|unit| unit == main);
    let idle: Vec<&str> = survey.mains().filter(|main| !is_run(main)).collect();
    // Among several, none is the obvious one.
    let [main] = idle[..] else { return None };
    Some(survey.complete(vec![main.to_owned()]))
}
