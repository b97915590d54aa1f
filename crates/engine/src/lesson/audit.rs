//! For authors: the mistakes that only compiling shows, and the lines of what a test may find wrong.

use cvm::{Severity, Unavailable};

use super::document::Document;
use super::manifest::Watch;
use super::{Goal, Lesson, LessonError, MANIFEST, Mistake, Scenario, StartError, Variant, evaluate};

/// A C expression of the manifest that has yet to make sense in some version of the code.
struct Doubt<'a> {
    path: String,
    watch: &'a Watch,
    /// Empty for all.
    scenarios: &'a [String],
    why: Option<String>,
}

impl Lesson {
    /// Compiles each variant in each of its scenarios. Gives the errors, and the manifest's expressions that
    /// make sense in none of them.
    pub fn mistakes_in_c(&self) -> Vec<Mistake> {
        let (mut mistakes, mut doubts) = (Vec::new(), self.expressions());
        let has_all = |scenario: &&Scenario| scenario.tabs().iter().all(|name| self.files.contains_key(name));
        for scenario in self.scenarios().iter().filter(has_all) {
            let fits = |variant: &&Variant| {
                variant.replaces == scenario.editable && self.files.contains_key(&variant.file)
            };
            for variant in self.variants().iter().filter(fits) {
                let world = match self.stage(scenario, &self.edits_for(variant)) {
                    Ok(world) => world,
                    Err(error) => {
                        mistakes.extend(self.errors_in(variant, error));
                        continue;
                    }
                };
                doubts.retain_mut(|doubt| {
                    if !doubt.scenarios.is_empty() && !doubt.scenarios.contains(&scenario.name) {
                        return true;
                    }
                    let why = evaluate(doubt.watch, &world, 0).err();
                    let why = why
                        .filter(|why| matches!(why, Unavailable::UnknownName(_) | Unavailable::Invalid(_)));
                    doubt.why = why.map(|why| format!("in `{}`: {why}", doubt.watch.text));
                    doubt.why.is_some()
                });
            }
        }
        // Code that does not compile may be where a name is defined.
        if mistakes.is_empty() {
            let mut document = self.document();
            document.manifest();
            document.mistakes.clear();
            doubts
                .into_iter()
                .for_each(|doubt| doubt.why.into_iter().for_each(|why| document.note(&doubt.path, why)));
            mistakes = document.mistakes;
        }
        LessonError::new(mistakes).mistakes().to_vec()
    }

    /// The line of `lesson.toml` that says what is expected of `variant` in a scenario.
    pub fn line_of_expectation(&self, variant: &Variant, scenario: &str) -> u32 {
        let at = self.variants().iter().position(|other| other.name == variant.name).unwrap_or(0);
        self.document().line_of(&format!("variant/{at}/expect/{scenario}"))
    }

    /// The line of `lesson.toml` that says when `goal` is met.
    pub fn line_of_goal(&self, goal: &Goal) -> u32 {
        let path =
            self.goals().find(|(_, other)| other.id == goal.id).map(|(path, _)| path).unwrap_or_default();
        self.document().line_of(&format!("{path}/{}", if goal.needs_check() { "verdicts" } else { "run" }))
    }

    fn document(&self) -> Document<'_> {
        Document::parse(self.files.get(MANIFEST).map_or("", String::as_str))
    }

    /// Each with its path in the manifest.
    pub(super) fn goals(&self) -> impl Iterator<Item = (String, &Goal)> {
        self.acts().iter().enumerate().flat_map(|(at, act)| {
            act.goals.iter().enumerate().map(move |(index, goal)| (format!("act/{at}/goal/{index}"), goal))
        })
    }

    /// A variant is compiled under the name of the file that it replaces.
    fn errors_in(&self, variant: &Variant, error: StartError) -> Vec<Mistake> {
        // Validation has named what is wrong with the scenario itself.
        let StartError::Compile(diagnostics) = error else { return Vec::new() };
        let errors = diagnostics.into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let mistake = |error: cvm::Diagnostic| match &error.location.file {
            file if *file == variant.replaces => {
                Mistake::new(&variant.file, error.location.line, error.message)
            }
            file if self.files.contains_key(file) => Mistake::new(file, error.location.line, error.message),
            _ => Mistake::new(&variant.file, 1, format!("{}: {}", error.location, error.message)),
        };
        errors.map(mistake).collect()
    }

    fn expressions(&self) -> Vec<Doubt<'_>> {
        let mut doubts = Vec::new();
        let mut add = |path: String, watch, scenarios| {
            doubts.extend(Option::map(watch, |watch| Doubt { path, watch, scenarios, why: None }));
        };
        for (path, goal) in self.goals() {
            let when = goal.run.as_ref().and_then(|run| run.when.as_ref());
            add(format!("{path}/run/when"), when, std::slice::from_ref(&goal.scenario));
        }
        for (at, picture) in self.manifest.pictures.iter().enumerate() {
            for (index, row) in picture.rows.iter().enumerate() {
                add(format!("picture/{at}/rows/{index}/value"), Some(&row.value), &picture.scenarios[..]);
                add(format!("picture/{at}/rows/{index}/when"), row.when.as_ref(), &picture.scenarios[..]);
            }
            for (index, band) in picture.bands.iter().enumerate() {
                add(
                    format!("picture/{at}/band/{index}/run/when"),
                    band.run.when.as_ref(),
                    &picture.scenarios[..],
                );
            }
        }
        doubts
    }
}
