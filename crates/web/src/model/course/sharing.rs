//! A lesson's part of a share link.

use engine::Lesson;

use super::{Course, Saved};
use crate::model::Subject;
use crate::model::drafts::{Version, VersionChange};
use crate::model::visit::{Code, ShownLesson};

impl Saved {
    /// Chooses the code, as a new draft unless some version already has that text.
    pub fn take_code(&mut self, lesson: &Lesson, shown: &ShownLesson) {
        for (file, Code { variant, text }) in &shown.code {
            // A file that the lesson has renamed is still the one to edit.
            let is_lost = !lesson.scenarios().iter().any(|scenario| scenario.editable == *file);
            let is_renamed = is_lost && !shown.code.contains_key(lesson.editable());
            let file = if is_renamed { lesson.editable() } else { file };
            let own = lesson.variant(variant).filter(|own| own.replaces == file);
            match own.is_some_and(|own| lesson.variant_text(own) == text) {
                true => self.drafts_mut(file).change(VersionChange::Choose(Version::of(variant))),
                false => self.drafts_mut(file).adopt(variant, text.clone()),
            }
        }
    }
}

impl Course {
    pub(super) fn describe(&self) -> ShownLesson {
        let code = |(file, text): (String, String)| {
            let variant = self.saved.chosen(&self.lesson, &file).variant;
            (file, Code { variant, text })
        };
        ShownLesson {
            id: self.id().to_owned(),
            folder: None,
            act: self.act().id.clone(),
            goal: self.goal().map(|goal| goal.id.clone()).unwrap_or_default(),
            reached: self.saved.reached.clone(),
            predictions: self.saved.predictions.clone(),
            scenario: self.setup.scenario.clone(),
            inputs: self.setup.inputs.clone(),
            code: self.edits().into_iter().map(code).collect(),
        }
    }

    /// Says what the lesson no longer has.
    pub(super) fn take_over(&mut self, shown: &ShownLesson) -> Option<String> {
        let (lesson, mut lost) = (self.lesson.clone(), Vec::new());
        self.saved.take_code(&lesson, shown);
        self.saved.reached.clone_from(&shown.reached);
        self.saved.predictions.clone_from(&shown.predictions);
        let act = lesson.acts().iter().position(|act| act.id == shown.act);
        if act.is_none() && !shown.act.is_empty() {
            lost.push(format!("act `{}`", shown.act));
        }
        self.open_act(act.unwrap_or(0));
        self.goal = self.act().goals.iter().position(|goal| goal.id == shown.goal).unwrap_or(self.goal);
        self.setup = lesson.setup(self.act());
        if lesson.scenario(&shown.scenario).is_some() {
            self.setup.scenario.clone_from(&shown.scenario);
            self.setup.inputs.clear();
        } else if !shown.scenario.is_empty() {
            lost.push(format!("scenario `{}`", shown.scenario));
        }
        for (name, &value) in &shown.inputs {
            match lesson.input(name) {
                Some(_) => drop(self.setup.inputs.insert(name.clone(), value)),
                None => lost.push(format!("input `{name}`")),
            }
        }
        lost.truncate(5);
        (!lost.is_empty()).then(|| format!("This lesson has no {}. The code is all here.", lost.join(" or ")))
    }
}
