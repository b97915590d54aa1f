//! What outlives the page: drafts, the chosen versions, the current act and the goals reached.

use std::collections::{BTreeMap, BTreeSet};

use engine::{Act, Goal, Lesson, Variant};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// One lesson's record. Names that the lesson no longer has are kept, so an update loses no work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub act: String,
    /// "act/goal" for a goal, and "act" for an act without goals that was opened.
    pub reached: BTreeSet<String>,
    /// Lets the home page show progress without loading the lesson.
    pub acts_done: u32,
    pub act_count: u32,
    files: BTreeMap<String, FileWork>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct FileWork {
    chosen: Version,
    drafts: Vec<Draft>,
    /// What Revert last removed.
    reverted: Option<Draft>,
}

/// A variant as the lesson has it (`draft` 0), or one of the learner's drafts of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    pub variant: String,
    pub draft: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Draft {
    version: Version,
    text: String,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Unreadable {
    Damaged,
    Newer,
}

#[derive(Serialize, Deserialize)]
struct Record<Work> {
    version: u32,
    work: Work,
}

impl Version {
    pub fn of(variant: &Variant) -> Version {
        Version { variant: variant.name.clone(), draft: 0 }
    }

    pub fn title(&self, lesson: &Lesson) -> String {
        let title = lesson.variant(&self.variant).map_or(&self.variant, |variant| &variant.title);
        match self.draft {
            0 => title.clone(),
            1 => format!("{title} (edited)"),
            number => format!("{title} (edited {number})"),
        }
    }
}

impl Saved {
    pub fn parse(text: &str) -> Result<Saved, Unreadable> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        match serde_json::from_str::<Header>(text).map(|header| header.version) {
            Ok(FORMAT) => serde_json::from_str(text)
                .map(|record: Record<Saved>| record.work)
                .or(Err(Unreadable::Damaged)),
            Ok(version) if version > FORMAT => Err(Unreadable::Newer),
            _ => Err(Unreadable::Damaged),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&Record { version: FORMAT, work: self }).expect("every map has string keys")
    }

    pub fn has_reached(&self, act: &Act, goal: &Goal) -> bool {
        self.reached.contains(&goal_key(act, goal))
    }

    pub fn reach(&mut self, act: &Act, goal: &Goal) {
        self.reached.insert(goal_key(act, goal));
    }

    pub fn has_finished(&self, act: &Act) -> bool {
        match act.goals.as_slice() {
            [] => self.reached.contains(&act.id),
            goals => goals.iter().all(|goal| self.has_reached(act, goal)),
        }
    }

    /// The Version menu: each variant of `file`, then the drafts.
    pub fn versions(&self, lesson: &Lesson, file: &str) -> Vec<Version> {
        let variants = lesson.variants().iter().filter(|variant| variant.replaces == file).map(Version::of);
        let drafts = self.files.get(file).into_iter().flat_map(|work| &work.drafts);
        variants.chain(drafts.map(|draft| draft.version.clone())).collect()
    }

    pub fn chosen(&self, lesson: &Lesson, file: &str) -> Version {
        let versions = self.versions(lesson, file);
        let chosen = self.files.get(file).map(|work| &work.chosen).filter(|chosen| versions.contains(chosen));
        chosen.or(versions.first()).cloned().unwrap_or_default()
    }

    pub fn choose(&mut self, file: &str, version: Version) {
        self.files.entry(file.to_owned()).or_default().chosen = version;
    }

    /// The chosen version's text, or the lesson's own for a file that has no versions.
    pub fn text<'a>(&'a self, lesson: &'a Lesson, file: &str) -> &'a str {
        let chosen = self.chosen(lesson, file);
        let mut drafts = self.files.get(file).into_iter().flat_map(|work| &work.drafts);
        match (drafts.find(|draft| draft.version == chosen), lesson.variant(&chosen.variant)) {
            (Some(draft), _) => &draft.text,
            (None, Some(variant)) => lesson.variant_text(variant),
            (None, None) => lesson.files().get(file).map_or("", String::as_str),
        }
    }

    /// Typing in an untouched variant starts a new draft, so it never overwrites an earlier one.
    pub fn edit(&mut self, lesson: &Lesson, file: &str, text: String) {
        let chosen = self.chosen(lesson, file);
        let untouched = lesson.variant(&chosen.variant).is_some_and(|own| lesson.variant_text(own) == text);
        let work = self.files.entry(file.to_owned()).or_default();
        work.drafts.retain(|draft| draft.version != chosen);
        if untouched {
            work.chosen = Version { draft: 0, ..chosen };
        } else {
            work.keep(Draft { version: chosen, text });
        }
    }

    pub fn revert(&mut self, file: &str) {
        let Some(work) = self.files.get_mut(file) else { return };
        if let Some(index) = work.drafts.iter().position(|draft| draft.version == work.chosen) {
            work.reverted = Some(work.drafts.remove(index));
            work.chosen.draft = 0;
        }
    }

    pub fn can_undo_revert(&self, file: &str) -> bool {
        self.files.get(file).is_some_and(|work| work.reverted.is_some())
    }

    pub fn undo_revert(&mut self, file: &str) {
        if let Some(work) = self.files.get_mut(file)
            && let Some(draft) = work.reverted.take()
        {
            work.keep(draft);
        }
    }
}

impl FileWork {
    /// Adds and chooses `draft`, under the first free number unless its own is free.
    fn keep(&mut self, mut draft: Draft) {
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

fn goal_key(act: &Act, goal: &Goal) -> String {
    format!("{}/{}", act.id, goal.id)
}
