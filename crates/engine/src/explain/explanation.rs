//! What the lab says beside an errno, a status or a silence.

use std::fmt;

use cvm::{Diagnostic, Location, Severity};
use serde::Serialize;

/// Why something went wrong, and what to change. Each text is a clause, with code in backticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Set where hardware would have let the mistake pass.
    pub is_warning: bool,
    /// What the program sees: the errno, the status or the silence.
    pub symptom: String,
    pub cause: Option<String>,
    pub place: Place,
    pub notes: Vec<Note>,
    pub advice: Option<String>,
    /// The position of a [`Session`](crate::Session) just after the step that raised it. 0 in a [`run`](crate::run).
    pub step: usize,
    /// How many more times its line has since gone wrong in this way.
    pub repeats: u64,
}

/// A fact that bears on an explanation, perhaps at a line on another host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    pub text: String,
    pub place: Option<Place>,
}

/// A piece of one host's source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// An index into [`RunOptions::hosts`](crate::RunOptions::hosts).
    pub host: usize,
    /// `None` if the run has only one host.
    pub host_name: Option<String>,
    pub location: Location,
    /// Characters to underline.
    pub length: u32,
    pub source_line: String,
}

impl Place {
    fn diagnostic(&self, severity: Severity, message: String) -> Diagnostic {
        let Place { location, length, source_line, .. } = self.clone();
        Diagnostic { severity, message, location, length, source_line, notes: Vec::new() }
    }

    /// The numbered line, and then the line of its caret.
    fn quoted(&self) -> Vec<String> {
        let shown = self.diagnostic(Severity::Note, String::new()).to_string();
        shown.lines().skip(1).map(Into::into).collect()
    }
}

impl Explanation {
    /// Its symptom, cause and lines, as a compiler would give them.
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        let severity = if self.is_warning { Severity::Warning } else { Severity::Note };
        let cause = self.cause.iter().map(|cause| format!(": {cause}"));
        let located = |note: &Note| Some(note.place.as_ref()?.diagnostic(Severity::Note, note.text.clone()));
        Diagnostic {
            notes: self.notes.iter().filter_map(located).collect(),
            ..self.place.diagnostic(severity, [self.symptom.clone()].into_iter().chain(cause).collect())
        }
    }
}

/// As `rdmalab run` prints it.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_warning { "warning" } else { "failure" };
        write!(f, "{}: {kind}: {}", self.place.location, self.symptom)?;
        self.place.quoted().iter().try_for_each(|line| write!(f, "\n{line}"))?;
        self.cause.iter().try_for_each(|cause| write!(f, "\n  cause: {cause}"))?;
        for Note { text, place } in &self.notes {
            write!(f, "\n  note: {text}")?;
            if let Some(place) = place {
                let host = place.host_name.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
                write!(f, " ({}:{}{host})", place.location.file, place.location.line)?;
                place.quoted().iter().take(1).try_for_each(|line| write!(f, "\n{line}"))?;
            }
        }
        self.advice.iter().try_for_each(|advice| write!(f, "\n  fix: {advice}"))
    }
}
