//! A lesson is a folder of text files. This reads one, and builds worlds from it.

mod audit;
mod condition;
mod document;
mod input;
mod limits;
mod load;
pub(crate) mod manifest;
mod mistake;
mod reader;
mod stage;
mod story;
mod validate;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use input::{Choice, Input, Inputs};
pub use manifest::{Act, Goal, Panel, Prediction, Preset, Scenario, Tone, Variant};
pub use mistake::{LessonError, Mistake};
pub use stage::StartError;

pub(crate) use condition::{evaluate, host_where};
use input::Settings;
use manifest::{Manifest, PictureSpec};

use crate::check::Verdict;
use crate::words::listed;
use crate::world::Sign;

const MANIFEST: &str = "lesson.toml";
const STORY: &str = "lesson.md";
/// The newest lesson format that this lab reads.
const FORMAT: u32 = 1;

/// Text by file name.
pub type Texts = BTreeMap<String, String>;

/// What `lesson.toml` alone says of a lesson.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    pub id: String,
    pub title: String,
    pub topic: String,
    /// Where and when it happened.
    pub origin: String,
    pub minutes: u32,
    pub summary: String,
    /// What the learner will be able to do, in Markdown.
    pub outcomes: Vec<String>,
    /// The other files that [`Lesson::load`] needs.
    pub files: Vec<String>,
}

/// Everything that decides a run, apart from its schedule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub scenario: String,
    /// Replacements for editable files.
    pub edits: Texts,
    pub inputs: Inputs,
}

/// A lesson that has been read and found consistent.
pub struct Lesson {
    about: Preview,
    introduction: String,
    manifest: Manifest,
    files: Texts,
}

impl Lesson {
    /// The files it was loaded from.
    pub fn files(&self) -> &Texts {
        &self.files
    }

    pub fn about(&self) -> &Preview {
        &self.about
    }

    /// What the learner will be able to do, in Markdown.
    pub fn outcomes(&self) -> &[String] {
        &self.about.outcomes
    }

    /// The Markdown before the first act.
    pub fn introduction(&self) -> &str {
        &self.introduction
    }

    /// The file that the required scenarios let the learner change.
    pub fn editable(&self) -> &str {
        &self.manifest.editable
    }

    pub fn acts(&self) -> &[Act] {
        &self.manifest.acts
    }

    /// The first variant of each editable file is that file itself.
    pub fn variants(&self) -> &[Variant] {
        &self.manifest.variants
    }

    pub fn scenarios(&self) -> &[Scenario] {
        &self.manifest.scenarios
    }

    pub fn inputs(&self) -> &[Input] {
        &self.manifest.inputs
    }

    pub fn presets(&self) -> &[Preset] {
        &self.manifest.presets
    }

    pub fn scenario(&self, name: &str) -> Option<&Scenario> {
        self.scenarios().iter().find(|scenario| scenario.name == name)
    }

    pub fn variant(&self, name: &str) -> Option<&Variant> {
        self.variants().iter().find(|variant| variant.name == name)
    }

    pub fn input(&self, name: &str) -> Option<&Input> {
        self.inputs().iter().find(|input| input.name == name)
    }

    fn required_scenarios(&self) -> Vec<String> {
        self.scenarios().iter().filter(|scenario| scenario.required).map(|s| s.name.clone()).collect()
    }

    pub fn variant_text(&self, variant: &Variant) -> &str {
        self.files.get(&variant.file).map_or("", String::as_str)
    }

    /// The edits that put `variant` in place.
    pub fn edits_for(&self, variant: &Variant) -> Texts {
        [(variant.replaces.clone(), self.variant_text(variant).to_owned())].into()
    }

    /// The scenarios that judge a version of `file`: the required ones, or else all that edit it.
    pub fn scenarios_judging(&self, file: &str) -> Vec<String> {
        let judges = |scenario: &&Scenario| {
            scenario.editable == file && (scenario.required || file != self.editable())
        };
        self.scenarios().iter().filter(judges).map(|scenario| scenario.name.clone()).collect()
    }

    /// The verdict expected of `variant` over the scenarios that judge it.
    pub fn expectation(&self, variant: &Variant) -> Verdict {
        let judges = self.scenarios_judging(&variant.replaces);
        judges
            .iter()
            .filter_map(|name| variant.expect.get(name).copied())
            .max()
            .unwrap_or(Verdict::Inconclusive)
    }

    /// How `act` starts, with no edits.
    pub fn setup(&self, act: &Act) -> Setup {
        let inputs = self.resolve(&act.set).unwrap_or_default();
        Setup { scenario: act.scenario.clone(), edits: Texts::new(), inputs }
    }

    /// The code and inputs with which `goal` can be reached.
    pub fn demonstration(&self, act: &Act, goal: &Goal) -> Setup {
        let mut setup = self.setup(act);
        setup.inputs.extend(self.resolve(&goal.set).unwrap_or_default());
        if let Some(variant) = goal.variant.as_ref().and_then(|name| self.variant(name)) {
            setup.edits = self.edits_for(variant);
        }
        setup
    }

    pub fn has_pictures(&self, scenario: &str) -> bool {
        self.pictures(scenario).next().is_some()
    }

    /// What the goals of `scenario` wait to see.
    pub(crate) fn signs<'a>(&'a self, scenario: &'a str) -> impl Iterator<Item = &'a Sign> {
        let goals = self.acts().iter().filter(move |act| act.scenario == scenario).flat_map(|act| &act.goals);
        goals.flat_map(|goal| &goal.run).flat_map(|condition| &condition.seen)
    }

    pub(crate) fn pictures<'a>(&'a self, scenario: &'a str) -> impl Iterator<Item = &'a PictureSpec> {
        self.manifest.pictures.iter().filter(move |picture| picture.appears_in(scenario))
    }

    /// Like [`Lesson::input`], with a message that lists the inputs there are.
    pub fn find_input(&self, name: &str) -> Result<&Input, String> {
        self.input(name).ok_or_else(|| unknown("input", name, self.inputs().iter().map(|input| &input.name)))
    }

    /// Like [`Lesson::scenario`], with a message that lists the scenarios there are.
    pub fn find_scenario(&self, name: &str) -> Result<&Scenario, String> {
        self.scenario(name).ok_or_else(|| unknown("scenario", name, self.scenarios().iter().map(|s| &s.name)))
    }

    /// Like [`Lesson::variant`], with a message that lists the variants there are.
    pub fn find_variant(&self, name: &str) -> Result<&Variant, String> {
        self.variant(name).ok_or_else(|| unknown("variant", name, self.variants().iter().map(|v| &v.name)))
    }

    fn resolve(&self, settings: &Settings) -> Result<Inputs, String> {
        settings
            .iter()
            .map(|(name, value)| Ok((name.clone(), self.find_input(name)?.resolve(value)?)))
            .collect()
    }
}

impl Scenario {
    fn find_host(&self, name: &str) -> Result<usize, String> {
        let missing =
            || format!("there is no host `{name}`: the scenario has {}", listed(&self.hosts, "and"));
        self.hosts.iter().position(|host| host == name).ok_or_else(missing)
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a String>) -> String {
    match listed(known, "and").as_str() {
        "" => format!("there is no {kind} `{name}`: the lesson has none"),
        known => format!("there is no {kind} `{name}`: the lesson has {known}"),
    }
}
