//! A lesson is a folder of text files. This reads one, and builds worlds from it.

mod condition;
mod input;
pub(crate) mod manifest;
pub(crate) mod sign;
mod stage;
mod story;
pub(crate) mod table;
mod validate;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub use input::{Choice, Input, Inputs};
pub use manifest::{Act, Faults, Goal, Panel, Prediction, Preset, Scenario, Tone, Variant};
pub use stage::StartError;

pub(crate) use condition::{evaluate, host_where};
use input::Settings;
use manifest::{Manifest, PictureSpec};

use crate::check::Verdict;
use crate::words::listed;

const MANIFEST: &str = "lesson.toml";
const STORY: &str = "lesson.md";
/// The newest lesson format that this lab reads.
const FORMAT: u32 = 1;

/// Text by file name.
pub type Texts = BTreeMap<String, String>;

/// A mistake in a lesson's files.
#[derive(Clone, Debug, PartialEq)]
pub struct LessonError {
    file: String,
    message: String,
}

impl LessonError {
    fn new(file: &str, message: impl Into<String>) -> Self {
        Self { file: file.into(), message: message.into() }
    }
}

impl fmt::Display for LessonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}

impl std::error::Error for LessonError {}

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
    /// Reads `lesson.toml` for its description and the names of the other files.
    pub fn preview(manifest: &str) -> Result<Preview, LessonError> {
        describe(&parse(manifest)?)
    }

    /// Reads a lesson from `lesson.toml` and the files that its [`Preview`] names.
    pub fn load(files: Texts) -> Result<Self, LessonError> {
        let text = |name: &str| files.get(name).ok_or_else(|| LessonError::new(name, "the file is missing"));
        let manifest = parse(text(MANIFEST)?)?;
        let about = describe(&manifest)?;
        about.files.iter().try_for_each(|name| text(name).map(drop))?;
        let (introduction, sections) =
            story::split(text(STORY)?).map_err(|why| LessonError::new(STORY, why))?;
        let mut lesson = Self { about, introduction, manifest, files };
        lesson.complete(sections)?;
        validate::check(&lesson).map_err(|why| LessonError::new(MANIFEST, why))?;
        Ok(lesson)
    }

    /// Fills in what the manifest leaves to the story or to defaults.
    fn complete(&mut self, mut sections: Vec<story::Section>) -> Result<(), LessonError> {
        for input in &mut self.manifest.inputs {
            let refused = |why| LessonError::new(MANIFEST, format!("input `{}`: {why}", input.name));
            input.default = input.resolve(&input.written_default).map_err(refused)?;
        }
        let required = self.required_scenarios();
        for act in &mut self.manifest.acts {
            let index = sections.iter().position(|section| section.id == act.id);
            let missing = || LessonError::new(STORY, format!("no heading ends with {{#{}}}", act.id));
            let section = sections.remove(index.ok_or_else(missing)?);
            (act.title, act.story) = (section.title, section.text);
            if act.check.is_empty() {
                let is_required = required.contains(&act.scenario);
                act.check = if is_required { required.clone() } else { vec![act.scenario.clone()] };
            }
            act.goals.iter_mut().for_each(|goal| goal.scenario = act.scenario.clone());
        }
        if let Some(section) = sections.first() {
            return Err(LessonError::new(
                STORY,
                format!("{MANIFEST} has no act for the heading {{#{}}}", section.id),
            ));
        }
        for index in 0..self.manifest.presets.len() {
            let inputs = self.resolve(&self.manifest.presets[index].set);
            self.manifest.presets[index].inputs = inputs.map_err(|why| LessonError::new(MANIFEST, why))?;
        }
        Ok(())
    }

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

    /// What the goals of `scenario` wait to see.
    pub(crate) fn signs<'a>(&'a self, scenario: &'a str) -> impl Iterator<Item = &'a sign::Sign> {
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

fn parse(text: &str) -> Result<Manifest, LessonError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let located = |error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
        LessonError::new(MANIFEST, format!("line {line}: {}", error.message()))
    };
    // The version comes first, so that a newer file is not blamed for its new keys.
    let Versioned { format } = toml::from_str(text).map_err(located)?;
    if format != FORMAT {
        let message = format!("the lesson is in format {format}, and this lab reads format {FORMAT}");
        return Err(LessonError::new(MANIFEST, message));
    }
    let mut manifest: Manifest = toml::from_str(text).map_err(located)?;
    let of_scenarios = manifest.scenarios.iter_mut().map(|scenario| &mut scenario.editable);
    let of_variants = manifest.variants.iter_mut().map(|variant| &mut variant.replaces);
    for file in of_scenarios.chain(of_variants).filter(|file| file.is_empty()) {
        file.clone_from(&manifest.editable);
    }
    Ok(manifest)
}

fn describe(manifest: &Manifest) -> Result<Preview, LessonError> {
    let of_variants = manifest.variants.iter().map(|variant| variant.file.clone());
    let of_scenarios = manifest.scenarios.iter().flat_map(Scenario::tabs);
    let files: BTreeSet<String> = of_scenarios.chain(of_variants).chain([STORY.to_owned()]).collect();
    if let Some(name) = files.iter().find(|name| !validate::stays_in_folder(name)) {
        let message =
            format!("`{name}` must be a path inside the lesson's folder, of letters, digits and . _ - /");
        return Err(LessonError::new(MANIFEST, message));
    }
    Ok(Preview {
        id: manifest.id.clone(),
        title: manifest.title.clone(),
        topic: manifest.topic.clone(),
        origin: manifest.origin.clone(),
        minutes: manifest.minutes,
        summary: manifest.summary.clone(),
        outcomes: manifest.outcomes.clone(),
        files: files.into_iter().collect(),
    })
}
