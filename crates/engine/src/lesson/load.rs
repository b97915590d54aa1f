//! Reading a lesson's folder, and going on after a mistake to find the others.

use std::collections::BTreeSet;

use super::document::Document;
use super::manifest::Manifest;
use super::{Lesson, LessonError, MANIFEST, Mistake, Preview, STORY, Texts, limits, story, validate};

/// Gives a file's text by its name in the folder, or says why not.
type Reader<'a> = &'a dyn Fn(&str) -> Result<String, String>;

impl Lesson {
    /// Reads `lesson.toml` for its description and the names of the other files.
    pub fn preview(manifest: &str) -> Result<Preview, LessonError> {
        let mut document = Document::parse(manifest);
        let about = manifest_of(&mut document).map(|manifest| describe(&manifest, &mut document));
        about.filter(|_| document.mistakes.is_empty()).ok_or_else(|| LessonError::new(document.mistakes))
    }

    /// Reads a lesson from `lesson.toml` and the files that its [`Preview`] names.
    pub fn load(files: Texts) -> Result<Self, LessonError> {
        match assemble(&|name| files.get(name).cloned().ok_or_else(|| "the file is missing".into())) {
            (Some(lesson), mistakes) if mistakes.is_empty() => Ok(Self { files, ..lesson }),
            (_, mistakes) => Err(LessonError::new(mistakes)),
        }
    }

    /// Like [`Lesson::load`], but asks `read` for each file by its name in the folder. If the lesson is
    /// refused, its [mistakes in C](Lesson::mistakes_in_c) are listed too.
    pub fn read(read: &dyn Fn(&str) -> Result<String, String>) -> Result<Self, LessonError> {
        match assemble(read) {
            (Some(lesson), mistakes) if mistakes.is_empty() => Ok(lesson),
            (lesson, mut mistakes) => {
                mistakes.extend(lesson.iter().flat_map(Lesson::mistakes_in_c));
                Err(LessonError::new(mistakes))
            }
        }
    }

    /// Gives each act its part of the story.
    fn tell(&mut self, document: &mut Document) {
        let Some(markdown) = self.files.get(STORY) else { return };
        let (introduction, mut sections) = story::split(markdown, &mut document.mistakes);
        self.introduction = introduction;
        // A heading that lacks its id is probably that of an act that lacks its heading.
        let mut nameless = sections.iter().filter(|section| section.id.is_none()).count();
        for (at, act) in self.manifest.acts.iter_mut().enumerate() {
            if let Some(index) = sections.iter().position(|section| section.id.as_ref() == Some(&act.id)) {
                let section = sections.remove(index);
                (act.title, act.story) = (section.title, section.text);
            } else if nameless > 0 {
                nameless -= 1;
            } else {
                document.note(
                    &format!("act/{at}/id"),
                    format!("no heading in {STORY} ends with {{#{}}}", act.id),
                );
            }
        }
        for section in sections {
            let Some(id) = section.id else { continue };
            let message = match self.acts().iter().any(|act| act.id == id) {
                true => format!("an earlier heading also ends with {{#{id}}}"),
                false => format!("{MANIFEST} has no act for the heading {{#{id}}}"),
            };
            document.mistakes.push(Mistake::new(STORY, section.line, message));
        }
    }

    /// Fills in what the manifest leaves to defaults. Validation names the values that do not resolve.
    fn complete(&mut self) {
        for input in &mut self.manifest.inputs {
            input.default = input.resolve(&input.written_default).unwrap_or_default();
        }
        let required = self.required_scenarios();
        for act in &mut self.manifest.acts {
            if act.check.is_empty() {
                let is_required = required.contains(&act.scenario);
                act.check = if is_required { required.clone() } else { vec![act.scenario.clone()] };
            }
            act.goals.iter_mut().for_each(|goal| goal.scenario = act.scenario.clone());
        }
        for index in 0..self.manifest.presets.len() {
            self.manifest.presets[index].inputs =
                self.resolve(&self.manifest.presets[index].set).unwrap_or_default();
        }
    }
}

/// As much of a lesson as can be read, and what is wrong with it.
fn assemble(read: Reader) -> (Option<Lesson>, Vec<Mistake>) {
    let text = match read(MANIFEST) {
        Ok(text) => text,
        Err(why) => return (None, vec![Mistake::unreadable(MANIFEST, why)]),
    };
    let mut document = Document::parse(&text);
    let mut files = Texts::from([(MANIFEST.into(), text.clone())]);
    let (manifest, story) = (manifest_of(&mut document), read(STORY));
    let story = story.map_err(|why| Mistake::unreadable(STORY, why));
    match story.and_then(|story| limits::check_size(STORY, &story).map(|()| story)) {
        Ok(story) => drop(files.insert(STORY.into(), story)),
        Err(mistake) => document.mistakes.push(mistake),
    }
    let Some(manifest) = manifest else {
        story::split(files.get(STORY).map_or("", String::as_str), &mut document.mistakes);
        return (None, document.mistakes);
    };
    let about = describe(&manifest, &mut document);
    for (path, name) in mentions(&manifest).into_iter().filter(|(_, name)| validate::stays_in_folder(name)) {
        match read(name) {
            Ok(text) => drop(files.insert(name.clone(), text)),
            Err(why) => document.note(&path, format!("{name}: {why}")),
        }
    }
    let mut lesson = Lesson { about, introduction: String::new(), manifest, files };
    lesson.tell(&mut document);
    lesson.complete();
    validate::check(&lesson, &mut document);
    (Some(lesson), document.mistakes)
}

fn manifest_of(document: &mut Document) -> Option<Manifest> {
    let mut manifest = document.manifest().filter(|manifest| validate::check_counts(manifest, document))?;
    let of_scenarios = manifest.scenarios.iter_mut().map(|scenario| &mut scenario.editable);
    let of_variants = manifest.variants.iter_mut().map(|variant| &mut variant.replaces);
    for file in of_scenarios.chain(of_variants).filter(|file| file.is_empty()) {
        file.clone_from(&manifest.editable);
    }
    Some(manifest)
}

/// Each file that the manifest names, with the path of its first mention.
fn mentions(manifest: &Manifest) -> Vec<(String, &String)> {
    let mut all = vec![("editable".to_owned(), &manifest.editable)];
    for (at, scenario) in manifest.scenarios.iter().enumerate() {
        let lists = [
            ("editable", std::slice::from_ref(&scenario.editable)),
            ("harness", &scenario.harness[..]),
            ("library", &scenario.library[..]),
            ("topology", scenario.topology.as_slice()),
        ];
        for (key, names) in lists {
            all.extend(
                names.iter().enumerate().map(|(index, name)| (format!("scenario/{at}/{key}/{index}"), name)),
            );
        }
    }
    all.extend(
        manifest
            .variants
            .iter()
            .enumerate()
            .map(|(at, variant)| (format!("variant/{at}/file"), &variant.file)),
    );
    let mut seen = BTreeSet::new();
    all.retain(|(_, name)| seen.insert(*name));
    all
}

fn describe(manifest: &Manifest, document: &mut Document) -> Preview {
    let mut files = BTreeSet::from([STORY.to_owned()]);
    for (path, name) in mentions(manifest) {
        if !validate::stays_in_folder(name) {
            let rule = "must be a path inside the lesson's folder, of letters, digits and . _ - /";
            document.note(&path, format!("`{name}` {rule}"));
        }
        files.insert(name.clone());
    }
    Preview {
        id: manifest.id.clone(),
        title: manifest.title.clone(),
        topic: manifest.topic.clone(),
        origin: manifest.origin.clone(),
        minutes: manifest.minutes,
        summary: manifest.summary.clone(),
        outcomes: manifest.outcomes.clone(),
        files: files.into_iter().collect(),
    }
}
