//! The learner's drafts of something that comes in several versions. No choice or edit loses one.

use serde::{Deserialize, Serialize};

/// A lesson's variant or an example as it comes (`draft` 0), or one of the learner's drafts of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    pub variant: String,
    pub draft: u32,
}

#[derive(Clone)]
pub(crate) enum VersionChange {
    Choose(Version),
    Revert,
    UndoRevert,
}

/// `Text` is one file's in a lesson, and a whole program in the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drafts<Text> {
    chosen: Version,
    drafts: Vec<Draft<Text>>,
    /// What Revert last removed.
    reverted: Option<Draft<Text>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Draft<Text> {
    version: Version,
    text: Text,
}

/// What the menu of versions shows.
pub(crate) struct VersionMenu {
    /// Each with its title.
    pub versions: Vec<(Version, String)>,
    pub chosen: Version,
    pub note: String,
    pub can_undo_revert: bool,
}

impl Version {
    pub fn of(variant: &str) -> Version {
        Version { variant: variant.to_owned(), draft: 0 }
    }

    /// `title` is its variant's, unless that has been withdrawn.
    pub fn title(&self, title: Option<&String>) -> String {
        let title = title.unwrap_or(&self.variant);
        match self.draft {
            0 => title.clone(),
            1 => format!("{title} (edited)"),
            number => format!("{title} (edited {number})"),
        }
    }
}

impl<Text> Drafts<Text> {
    /// Each of `variants`, then the drafts.
    pub fn versions<'a>(&self, variants: impl Iterator<Item = &'a String>) -> Vec<Version> {
        let drafts = self.drafts.iter().map(|draft| draft.version.clone());
        variants.map(|variant| Version::of(variant)).chain(drafts).collect()
    }

    /// The first of `versions` stands in for one that is gone.
    pub fn chosen(&self, versions: &[Version]) -> Version {
        versions
            .iter()
            .find(|version| **version == self.chosen)
            .or(versions.first())
            .cloned()
            .unwrap_or_default()
    }

    pub fn text(&self, version: &Version) -> Option<&Text> {
        self.drafts.iter().find(|draft| draft.version == *version).map(|draft| &draft.text)
    }

    /// Changing an untouched variant starts a new draft, so it never overwrites an earlier one. `None`
    /// says that the text is the variant's own again.
    pub fn edit(&mut self, version: Version, text: Option<Text>) {
        self.drafts.retain(|draft| draft.version != version);
        match text {
            Some(text) => self.keep(Draft { version, text }),
            None => self.chosen = Version { draft: 0, ..version },
        }
    }

    pub fn change(&mut self, change: VersionChange) {
        match change {
            VersionChange::Choose(version) => self.chosen = version,
            VersionChange::Revert => {
                if let Some(index) = self.drafts.iter().position(|draft| draft.version == self.chosen) {
                    self.reverted = Some(self.drafts.remove(index));
                    self.chosen.draft = 0;
                }
            }
            VersionChange::UndoRevert => self.reverted.take().into_iter().for_each(|draft| self.keep(draft)),
        }
    }

    /// Chooses the draft that has this text, or else a new one.
    pub fn adopt(&mut self, variant: &str, text: Text)
    where
        Text: PartialEq,
    {
        match self.drafts.iter().find(|draft| draft.text == text) {
            Some(draft) => self.chosen = draft.version.clone(),
            None => self.keep(Draft { version: Version::of(variant), text }),
        }
    }

    /// Gains the drafts of `other` that it lacks. What is chosen stays so, unless there was no draft.
    pub fn absorb(&mut self, other: Drafts<Text>)
    where
        Text: PartialEq,
    {
        if self.drafts.is_empty() {
            let reverted = self.reverted.take();
            *self = other;
            return self.reverted = reverted.or(self.reverted.take());
        }
        let chosen = self.chosen.clone();
        other.drafts.into_iter().for_each(|draft| self.adopt(&draft.version.variant, draft.text));
        self.chosen = chosen;
    }

    pub fn can_undo_revert(&self) -> bool {
        self.reverted.is_some()
    }

    /// Adds and chooses `draft`, under the first free number unless its own is free.
    fn keep(&mut self, mut draft: Draft<Text>) {
        let is_taken = |version: &Version| self.drafts.iter().any(|other| other.version == *version);
        if draft.version.draft == 0 || is_taken(&draft.version) {
            draft.version.draft = 1;
            while is_taken(&draft.version) {
                draft.version.draft += 1;
            }
        }
        self.chosen = draft.version.clone();
        self.drafts.push(draft);
    }
}
