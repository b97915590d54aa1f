//! The sandbox's part of a share link.

use super::project::{MOST_FILES, MOST_HOSTS, Project, check_path};
use super::{Hunting, OPENED, Sandbox, Work};
use crate::model::drafts::{Version, VersionChange};
use crate::model::text::{MAX_CHARACTERS, utf16_length};
use crate::model::visit::ShownProgram;

impl Work {
    /// Chooses the program, as a new draft unless there is one like it, and takes its settings.
    fn take_program(&mut self, shown: &ShownProgram) {
        self.programs.adopt(&format!("{OPENED}{}", shown.title), shown.project.clone());
        self.settings = shown.settings.clone();
    }

    /// The same for the reader's own record, whose partitions file is their work and so stays.
    pub fn copy_program(&mut self, shown: &ShownProgram) {
        let own = std::mem::take(&mut self.settings.partitions);
        self.take_program(shown);
        if !own.trim().is_empty() {
            self.settings.partitions = own;
        }
    }
}

impl Project {
    /// One from outside has not passed through the page's own checks.
    pub fn check(&self) -> Result<(), String> {
        if self.files.len() > MOST_FILES || !(1..=MOST_HOSTS).contains(&self.hosts.len()) {
            return Err(format!(
                "A program has at most {MOST_FILES} files, and from 1 to {MOST_HOSTS} hosts."
            ));
        }
        self.files
            .keys()
            .try_for_each(|path| check_path(path))
            .map_err(|why| format!("Its files break a rule: {why}."))?;
        match self.texts().find(|(_, text)| utf16_length(text) > MAX_CHARACTERS) {
            Some((path, _)) => Err(format!("`{path}` is longer than the editor holds.")),
            None => Ok(()),
        }
    }
}

impl Sandbox {
    pub(super) fn describe(&self) -> ShownProgram {
        ShownProgram {
            title: self.title(&Version { draft: 0, ..self.chosen() }),
            // What was deleted is not the reader's to see.
            project: Project { deleted: Vec::new(), ..self.project().clone() },
            settings: self.work.settings.clone(),
            schedule: self.hunting.replay.clone(),
            typed: self.typed.clone(),
        }
    }

    pub(super) fn take_over(&mut self, shown: &ShownProgram) {
        match self.examples.list.iter().find(|example| example.project == shown.project) {
            Some(example) => {
                self.work.programs.change(VersionChange::Choose(Version::of(&example.id)));
                self.work.settings = shown.settings.clone();
            }
            None => self.work.take_program(shown),
        }
        let quarry = (shown.project.clone(), shown.settings.clone());
        self.hunting = Hunting { replay: shown.schedule.clone(), quarry, ..Hunting::default() };
        self.replayed_input.clone_from(&shown.typed);
    }
}
