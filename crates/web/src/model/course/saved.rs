//! What outlives the page: drafts, the chosen versions, the current act and the goals reached.

use std::collections::{BTreeMap, BTreeSet};

use engine::{Act, Goal, Lesson};
use serde::{Deserialize, Serialize};

use crate::model::drafts::{Drafts, Version};
use crate::model::record::Record;

/// One lesson's record. Names that the lesson no longer has are kept, so an update loses no work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub act: String,
    /// "act/goal" for a goal, and "act" for an act without goals that was opened.
    pub reached: BTreeSet<String>,
    /// Lets the home page show progress without loading the lesson.
    pub acts_done: u32,
    pub act_count: u32,
    /// The option chosen in each act. An empty one was skipped.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub predictions: BTreeMap<String, String>,
    files: BTreeMap<String, Drafts<String>>,
}

impl Record for Saved {
    const FORMAT: u32 = 1;

    fn absorb(&mut self, other: Saved) -> bool {
        if other.acts_done > self.acts_done || self.act_count == 0 {
            (self.act, self.acts_done, self.act_count) = (other.act, other.acts_done, other.act_count);
        }
        self.reached.extend(other.reached);
        for (act, option) in other.predictions {
            self.predictions.entry(act).or_insert(option);
        }
        other.files.into_iter().for_each(|(file, drafts)| self.drafts_mut(&file).absorb(drafts));
        true
    }
}

impl Saved {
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

    pub fn drafts_mut(&mut self, file: &str) -> &mut Drafts<String> {
        self.files.entry(file.to_owned()).or_default()
    }

    pub fn versions(&self, lesson: &Lesson, file: &str) -> Vec<Version> {
        let variants = lesson.variants().iter().filter(|variant| variant.replaces == file);
        self.files.get(file).unwrap_or(&Drafts::default()).versions(variants.map(|variant| &variant.name))
    }

    pub fn chosen(&self, lesson: &Lesson, file: &str) -> Version {
        self.files.get(file).unwrap_or(&Drafts::default()).chosen(&self.versions(lesson, file))
    }

    /// The chosen version's text, or the lesson's own for a file that has no versions.
    pub fn text<'a>(&'a self, lesson: &'a Lesson, file: &str) -> &'a str {
        let chosen = self.chosen(lesson, file);
        match (self.files.get(file).and_then(|drafts| drafts.text(&chosen)), lesson.variant(&chosen.variant))
        {
            (Some(text), _) => text,
            (None, Some(variant)) => lesson.variant_text(variant),
            (None, None) => lesson.files().get(file).map_or("", String::as_str),
        }
    }

    pub fn edit(&mut self, lesson: &Lesson, file: &str, text: String) {
        let chosen = self.chosen(lesson, file);
        let untouched = lesson.variant(&chosen.variant).is_some_and(|own| lesson.variant_text(own) == text);
        self.drafts_mut(file).edit(chosen, (!untouched).then_some(text));
    }

    pub fn can_undo_revert(&self, file: &str) -> bool {
        self.files.get(file).is_some_and(Drafts::can_undo_revert)
    }
}

fn goal_key(act: &Act, goal: &Goal) -> String {
    format!("{}/{}", act.id, goal.id)
}
