//! The options that `check` and `trace` share.

use std::path::PathBuf;
use std::rc::Rc;

use engine::{Check, Inputs, Lesson, Report, StartError, Texts};

use crate::{disk, library};

#[derive(clap::Args)]
pub struct Selection {
    /// A built-in id or a lesson's folder
    lesson: String,
    /// Use this version of the editable file
    #[arg(long, value_name = "NAME", conflicts_with = "with")]
    variant: Option<String>,
    /// Use this file in place of the editable one
    #[arg(long, value_name = "FILE.c")]
    with: Option<PathBuf>,
    /// Only this scenario, instead of all required ones
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    /// Fix an input, in decimal, in hex or by a choice's name
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[arg(long)]
    pub json: bool,
}

/// A [`Selection`] with its names looked up and its files read.
pub struct Subject {
    pub lesson: Rc<Lesson>,
    pub edits: Texts,
    /// Never empty.
    pub scenarios: Vec<String>,
    pub inputs: Inputs,
    /// The editable file, and the path that `--with` gave for it.
    stand_in: Option<(String, String)>,
}

impl Selection {
    pub fn resolve(&self) -> Result<Subject, String> {
        let lesson = library::open(&self.lesson)?;
        let variant = self.variant.as_ref().map(|name| lesson.find_variant(name)).transpose()?;
        let scenario = self.scenario.as_ref().map(|name| lesson.find_scenario(name)).transpose()?;
        let file = match (scenario, variant) {
            (Some(scenario), Some(variant)) if scenario.editable != variant.replaces => {
                return Err(format!(
                    "the variant `{}` is a version of {}, but the scenario `{}` runs {}",
                    variant.name, variant.replaces, scenario.name, scenario.editable
                ));
            }
            (Some(scenario), _) => &scenario.editable,
            (_, Some(variant)) => &variant.replaces,
            _ => lesson.editable(),
        };
        let edits = match &self.with {
            Some(path) => Texts::from([(file.to_owned(), disk::read(path)?)]),
            None => variant.map(|variant| lesson.edits_for(variant)).unwrap_or_default(),
        };
        let setting = |text: &String| {
            let (key, value) = text.split_once('=').ok_or(format!("--set takes KEY=VALUE, not `{text}`"))?;
            let input = lesson.find_input(key.trim())?;
            Ok::<_, String>((input.name.clone(), input.parse(value)?))
        };
        Ok(Subject {
            edits,
            scenarios: scenario.map_or_else(|| lesson.scenarios_judging(file), |s| vec![s.name.clone()]),
            inputs: self.set.iter().map(setting).collect::<Result<_, _>>()?,
            stand_in: self.with.as_ref().map(|path| (file.to_owned(), path.display().to_string())),
            lesson: lesson.clone(),
        })
    }
}

impl Subject {
    pub fn check(&self) -> Result<Report, String> {
        let check = Check::new(&self.lesson, &self.edits, &self.scenarios, &self.inputs);
        check.map(Check::finish).map_err(|error| self.explain(error))
    }

    /// Compile errors name the user's own file, so that an editor can jump to them.
    pub fn explain(&self, mut error: StartError) -> String {
        let StartError::Compile(diagnostics) = &mut error else { return error.to_string() };
        if let Some((editable, path)) = &self.stand_in {
            let rename = |location: &mut cvm::Location| {
                if location.file == *editable {
                    location.file.clone_from(path);
                }
            };
            for diagnostic in diagnostics {
                rename(&mut diagnostic.location);
                diagnostic.notes.iter_mut().for_each(|note| rename(&mut note.location));
            }
        }
        format!("the code does not compile\n{error}")
    }
}
