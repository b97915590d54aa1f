//! The sandbox on the bench: any program, with no story and no Check.

mod examples;
mod project;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use engine::verbs::{DeviceKind, LinkLayer};
use engine::view::Status;
use engine::{RunOptions, Session, StartError};
use serde::{Deserialize, Serialize};

use super::commands::Command;
use super::drafts::{Drafts, Version, VersionChange, VersionMenu};
use super::pace::Pace;
use super::record::Record;
use super::{Action, Bench, Panel, Subject};
pub(crate) use examples::{Examples, Index};
use project::{MAIN, Project};

#[derive(Clone)]
pub(crate) enum Setting {
    Link(LinkLayer),
    Device(DeviceKind),
    Hosts(usize),
    /// Those of the host with this index.
    Arguments(usize, String),
}

/// The sandbox's record. The cluster's settings hold for every program, so that they can be compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub link: LinkLayer,
    pub device: DeviceKind,
    programs: Drafts<Project>,
}

impl Record for Work {
    const FORMAT: u32 = 1;
}

pub(crate) struct Sandbox {
    examples: Rc<Examples>,
    pub work: Work,
}

impl Sandbox {
    pub fn new(examples: Rc<Examples>, work: Work) -> Sandbox {
        Sandbox { examples, work }
    }

    pub fn project(&self) -> &Project {
        let chosen = self.chosen();
        let example = self.examples.find(&chosen.variant).unwrap_or(&self.examples.list[0]);
        self.work.programs.text(&chosen).unwrap_or(&example.project)
    }

    fn versions(&self) -> Vec<Version> {
        self.work.programs.versions(self.examples.list.iter().map(|example| &example.id))
    }

    fn chosen(&self) -> Version {
        self.work.programs.chosen(&self.versions())
    }

    /// An example's note says nothing about a program that has been pasted over it.
    fn note(&self, chosen: &Version) -> &str {
        let Some(example) = self.examples.find(&chosen.variant) else { return "" };
        let uses_header = |project: &Project| {
            project
                .files
                .values()
                .any(|text| self.examples.headers.keys().any(|header| text.contains(header)))
        };
        match self.project() {
            own if uses_header(own) || !uses_header(&example.project) => &example.note,
            own if own.hosts.len() > 1 => {
                "This runs once on each host. For a single process, set Hosts to One."
            }
            _ => "On one host, packets between its QPs go to the switch and back.",
        }
    }

    /// `change` also sees the example that the project began as.
    fn change_project(&mut self, change: impl FnOnce(&mut Project, Option<&Project>)) {
        let (chosen, mut project) = (self.chosen(), self.project().clone());
        let example = self.examples.find(&chosen.variant).map(|example| &example.project);
        change(&mut project, example);
        self.work.programs.edit(chosen, (example != Some(&project)).then_some(project));
    }
}

impl Subject for Sandbox {
    fn id(&self) -> &str {
        "sandbox"
    }

    fn tabs(&self) -> Vec<String> {
        std::iter::once(MAIN.to_owned()).chain(self.examples.headers.keys().cloned()).collect()
    }

    fn editable(&self) -> &str {
        MAIN
    }

    fn text(&self, file: &str) -> &str {
        self.project().files.get(file).or(self.examples.headers.get(file)).map_or("", String::as_str)
    }

    fn version_menu(&self) -> VersionMenu {
        let (chosen, example) = (self.chosen(), |version: &Version| self.examples.find(&version.variant));
        let titled = |version: Version| {
            let title = version.title(example(&version).map(|example| &example.title));
            (version, title)
        };
        VersionMenu {
            versions: self.versions().into_iter().map(titled).collect(),
            note: self.note(&chosen).to_owned(),
            chosen,
            can_undo_revert: self.work.programs.can_undo_revert(),
        }
    }

    fn panels(&self) -> &'static [Panel] {
        &[Panel::Fabric, Panel::Packets, Panel::Memory, Panel::States, Panel::Variables, Panel::Output]
    }

    fn offers(&self, command: Command) -> bool {
        command != Command::Check
    }

    fn suggestion(&self, status: &Status) -> Option<Command> {
        Some(if *status == Status::Running { Command::Run } else { Command::Reset })
    }

    fn pace(&self) -> Pace {
        Pace::Traffic
    }

    fn edit(&mut self, text: String) {
        self.change_project(|project, _| _ = project.files.insert(MAIN.into(), text));
    }

    fn change_version(&mut self, change: VersionChange) {
        self.work.programs.change(change);
    }

    fn start(&mut self) -> Result<Session, StartError> {
        let (project, mut files) = (self.project(), self.examples.headers.clone());
        let hosts = project.hosts.iter().map(project::Host::options).collect::<Result<_, _>>()?;
        let mut options = RunOptions::on_hosts(hosts);
        (options.link, options.device) = (self.work.link, self.work.device);
        options.stepped_over = files.keys().cloned().collect();
        files.extend(project.files.clone());
        Session::of_program(&files, &options)
    }

    fn handle(bench: &mut Bench<Sandbox>, action: Action) {
        let Action::Sandbox(setting) = action else { return };
        let sandbox = &mut bench.subject;
        match setting {
            Setting::Link(link) => sandbox.work.link = link,
            Setting::Device(device) => sandbox.work.device = device,
            Setting::Hosts(count) => {
                sandbox.change_project(|project, example| project.set_host_count(count, example));
            }
            Setting::Arguments(index, text) => {
                sandbox.change_project(|project, _| {
                    if let Some(host) = project.hosts.get_mut(index) {
                        host.arguments = text;
                    }
                });
                return bench.put_off_restart();
            }
        }
        bench.restart();
    }
}
