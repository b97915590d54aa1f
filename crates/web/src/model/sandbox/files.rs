//! Adding, opening, editing and removing files, and keeping the hosts in step with them.

use super::guess::Survey;
use super::opening::{self, Opened};
use super::outline::Outline;
use super::project::{Content, Host, Kind, Project, stem};
use super::{OPENED, Sandbox};
use crate::format::counted;
use crate::model::drafts::Version;
use crate::model::{Bench, Subject};

/// An edit that adds this many bytes at once was not typed.
const PASTE_BYTES: usize = 16;

#[derive(Clone)]
pub(crate) enum FileChange {
    New(String),
    Rename(String, String),
    Delete(String),
    /// The deleted file with this index.
    Restore(usize),
    Add(Vec<Opened>),
    /// As a new program if one of them has a `main`, and otherwise as `Add`.
    Open(Vec<Opened>),
}

impl Project {
    /// An embed's files. `hosts` reads `server: -p 1; client: server`, and without it they are guessed.
    pub fn of_files(files: Vec<Opened>, hosts: Option<&str>) -> Result<Project, String> {
        let (count, mut project) = (files.len(), Project::default());
        let (added, remarks) = opening::add_all(&mut project, files);
        if added.len() < count {
            return Err(remarks.join(" "));
        }
        let plan = Survey::of(&project).plans().into_iter().next().ok_or("The code has no `main`.")?;
        let host = |(index, text): (usize, &str)| {
            let (name, arguments) = text.split_once(':').unwrap_or((text, ""));
            let units = plan.hosts[index.min(plan.hosts.len() - 1)].units.clone();
            Host { name: name.trim().into(), arguments: arguments.trim().into(), units, ..Host::default() }
        };
        let listed = hosts.unwrap_or("").split(';').filter(|text| !text.trim().is_empty());
        project.hosts = listed.enumerate().map(host).collect();
        if project.hosts.is_empty() {
            project.hosts = plan.hosts;
        }
        project.stepped_over = project.paths(Kind::Header).cloned().collect();
        project.check().map(|()| project)
    }

    /// A guess is made anew. Hosts that the user has set up only gain the files that they lack.
    fn follow_files(&mut self, may_guess: bool) {
        let survey = Survey::of(self);
        let mut plans = if may_guess && self.is_guessed { survey.plans() } else { Vec::new() };
        let completed = |host: &Host| Host { units: survey.complete(host.units.clone()), ..host.clone() };
        let runs_now =
            |hosts: &[Host]| self.hosts.iter().any(|host| host.units.first() == hosts[0].units.first());
        plans.sort_by_key(|plan| !runs_now(&plan.hosts));
        self.hosts = match plans.into_iter().next() {
            Some(plan) => plan.hosts,
            None => self.hosts.iter().map(completed).collect(),
        };
    }
}

/// The lengths of what went and what came, between the parts that stayed at both ends.
fn changed_lengths(old: &str, new: &str) -> (usize, usize) {
    let is_same = |(one, other): &(u8, u8)| one == other;
    let head = old.bytes().zip(new.bytes()).take_while(is_same).count();
    let tail = old.bytes().rev().zip(new.bytes().rev()).take_while(is_same).count();
    let kept = (head + tail).min(old.len()).min(new.len());
    (old.len() - kept, new.len() - kept)
}

/// Whether hardly a line is left, as when another program is pasted over this one.
pub(super) fn is_replaced(old: &str, new: &str) -> bool {
    let is_telling = |line: &&str| line.trim().len() >= PASTE_BYTES && !line.starts_with('#');
    let lines: std::collections::BTreeSet<&str> = new.lines().collect();
    let telling = || old.lines().filter(is_telling);
    2 * telling().filter(|line| lines.contains(line)).count() < telling().count()
}

impl Sandbox {
    pub(super) fn edit_file(&mut self, file: &str, text: String) {
        let (examples, variant) = (self.examples.clone(), self.chosen().variant);
        let example = examples.find(&variant).map(|example| &example.project);
        self.change_project(|project| {
            let Some(Content::Text(old)) = project.files.insert(file.into(), Content::Text(text.clone()))
            else {
                return;
            };
            if let Some(example) =
                example.filter(|example| project.is_guessed && example.files == project.files)
            {
                (project.hosts, project.is_guessed) = (example.hosts.clone(), false);
            } else if Kind::of(file) == Kind::Unit {
                let (went, came) = changed_lengths(&old, &text);
                let has_example_hosts = example.is_some_and(|example| example.hosts == project.hosts);
                let is_alone = project.hosts.len() == 1 && came >= PASTE_BYTES;
                project.is_guessed |= has_example_hosts && (is_alone || went > 1 && is_replaced(&old, &text));
                if came >= PASTE_BYTES || Outline::of(&old).exports != Outline::of(&text).exports {
                    project.follow_files(came >= PASTE_BYTES);
                }
            }
        });
    }

    /// Returns the file to show, and what there is to say.
    fn change_files(&mut self, change: FileChange) -> Result<(Option<String>, Vec<String>), String> {
        let shown = match change {
            FileChange::Open(files) => return self.open(files),
            FileChange::Add(mut files) => {
                opening::strip_folder(&mut files);
                return Ok(self.add(files));
            }
            FileChange::New(path) => {
                self.project().check_new(&path).map_err(|why| format!("Nothing was added: {why}."))?;
                self.change_project(|project| project.add(path.clone(), Content::Text(String::new())));
                self.files_open = false;
                Some(path)
            }
            FileChange::Rename(from, to) => {
                let renamed = self.change_project(|project| project.rename(&from, &to));
                renamed.map_err(|why| format!("`{from}` keeps its name: {why}."))?;
                Some(to)
            }
            FileChange::Delete(path) => {
                self.change_project(|project| project.delete(&path));
                None
            }
            FileChange::Restore(index) => {
                let restored = self.change_project(|project| project.restore(index));
                Some(restored.map_err(|why| format!("Nothing was restored: {why}."))?)
            }
        };
        Ok((shown, Vec::new()))
    }

    fn add(&mut self, files: Vec<Opened>) -> (Option<String>, Vec<String>) {
        self.change_project(|project| {
            let (added, mut remarks) = opening::add_all(project, files);
            project.follow_files(true);
            remarks.insert(0, format!("Added {} to this program.", counted(added.len() as u64, "file")));
            (added.into_iter().next(), remarks)
        })
    }

    fn open(&mut self, mut files: Vec<Opened>) -> Result<(Option<String>, Vec<String>), String> {
        let folder = opening::strip_folder(&mut files);
        let mut project = Project { is_guessed: true, ..Project::default() };
        let (added, mut remarks) = opening::add_all(&mut project, files.clone());
        if added.is_empty() {
            return Err(format!("No file was opened. {}", remarks.join(" ")));
        }
        let plans = Survey::of(&project).plans();
        let Some(plan) = plans.first() else { return Ok(self.add(files)) };
        project.hosts = plan.hosts.clone();
        let name = folder.unwrap_or_else(|| stem(&project.hosts[0].units[0]).to_owned());
        self.work.programs.edit(Version::of(&format!("{OPENED}{name}")), Some(project));
        if plans.len() > 1 {
            remarks.insert(0, format!("These files hold {} programs: choose one under Hosts.", plans.len()));
        }
        let count = counted(added.len() as u64, "file");
        remarks.insert(0, format!("Opened {count}. The previous program is still in the Program menu."));
        Ok((None, remarks))
    }
}

impl Bench<Sandbox> {
    pub(super) fn change_files(&mut self, change: FileChange) {
        let before = self.subject.chosen().variant;
        let moved = if let FileChange::Rename(from, _) = &change { Some(from.clone()) } else { None };
        let was_opening = matches!(change, FileChange::Open(_));
        let message = match self.subject.change_files(change) {
            Ok((shown, remarks)) => {
                if let Some((lines, to)) =
                    moved.and_then(|from| self.breakpoints.remove(&from)).zip(shown.clone())
                {
                    self.breakpoints.insert(to, lines);
                }
                if before != self.subject.chosen().variant || was_opening && shown.is_none() {
                    self.enter_program();
                } else {
                    let wanted =
                        shown.into_iter().chain([self.file.clone()]).find(|it| self.subject.can_edit(it));
                    self.file = wanted.unwrap_or_else(|| self.subject.editable().to_owned());
                    self.text_revision += 1;
                    self.restart();
                }
                Some(remarks.join(" ")).filter(|message| !message.is_empty())
            }
            Err(message) => Some(message),
        };
        *(if self.subject.files_open { &mut self.subject.files_message } else { &mut self.notice }) = message;
    }

    /// Leaves behind what belonged to the previous program.
    pub(super) fn enter_program(&mut self) {
        self.breakpoints.clear();
        self.subject.watches.clear();
        self.subject.hunting.close();
        self.file = self.subject.editable().to_owned();
        self.panel = self.subject.first_panel();
        self.session = None;
        self.text_revision += 1;
        self.restart();
        self.show_change();
    }
}
