//! What is wrong with a lesson's files, and where.

use std::fmt;

/// One thing that is wrong in a lesson's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Mistake {
    /// Relative to the lesson's folder.
    pub file: String,
    /// From 1. `None` if the file could not be read.
    pub line: Option<u32>,
    pub message: String,
}

impl Mistake {
    pub(super) fn new(file: &str, line: u32, message: impl Into<String>) -> Self {
        Self { file: file.into(), line: Some(line), message: message.into() }
    }

    pub(super) fn unreadable(file: &str, why: String) -> Self {
        Self { file: file.into(), line: None, message: why }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// Why a lesson cannot be used. It is shown as a line for each mistake.
#[derive(Clone, Debug, PartialEq)]
pub struct LessonError(Vec<Mistake>);

impl LessonError {
    pub(super) fn new(mut mistakes: Vec<Mistake>) -> Self {
        mistakes.sort_unstable();
        mistakes.dedup();
        Self(mistakes)
    }

    /// At least one, by file and line.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.0
    }
}

impl fmt::Display for LessonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Mistake::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for LessonError {}
