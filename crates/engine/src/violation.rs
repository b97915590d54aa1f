//! The ways in which a run goes wrong.

use std::fmt;

use cvm::{Fault, FaultKind, Location, Sources};
use serde::{Deserialize, Serialize};

use crate::words::sentence;

/// The kind of rule that a run broke, or of reason why the lab stopped it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ViolationKind {
    Memory,
    Uninitialised,
    Arithmetic,
    Assertion,
    /// A reference count was misused.
    References,
    /// The lesson's harness saw a wrong result, or the work was not done.
    Requirement,
    Deadlock,
    Livelock,
    /// A call exceeded its step bound.
    Hang,
    Leak,
    /// The lab does not model something. This is never the program's fault.
    Unmodelled,
    /// One of the lab's own limits was reached.
    Limit,
}

impl ViolationKind {
    /// A heading of a word or two.
    pub fn title(self) -> &'static str {
        match self {
            Self::Memory => "Memory fault",
            Self::Uninitialised => "Uninitialised value",
            Self::Arithmetic => "Arithmetic fault",
            Self::Assertion => "Abort",
            Self::References => "Reference count",
            Self::Requirement => "Requirement not met",
            Self::Deadlock => "Deadlock",
            Self::Livelock => "Livelock",
            Self::Hang => "Hang",
            Self::Leak => "Leak",
            Self::Unmodelled => "Not modelled",
            Self::Limit => "Limit reached",
        }
    }

    /// Whether this is a gap in the lab, which says nothing about the program.
    pub(crate) fn is_gap(self) -> bool {
        matches!(self, Self::Unmodelled | Self::Limit)
    }
}

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    pub kind: ViolationKind,
    /// A sentence, with code in backticks.
    pub message: String,
    pub location: Option<Location>,
    /// Other lines that bear on it, such as where a block was freed.
    pub notes: Vec<(Location, String)>,
    /// In a lesson, why a wait never ends. A [`Session`](crate::Session) has them among its explanations too.
    #[serde(default)]
    pub causes: Vec<(Location, String)>,
}

impl Violation {
    pub(crate) fn new(kind: ViolationKind, message: &str, location: Option<Location>) -> Self {
        Self { kind, message: sentence(message), location, notes: Vec::new(), causes: Vec::new() }
    }

    pub(crate) fn from_fault(fault: &Fault, kind: Option<ViolationKind>, sources: &Sources) -> Self {
        let kind = kind.unwrap_or(match fault.kind {
            FaultKind::Memory => ViolationKind::Memory,
            FaultKind::Uninitialised => ViolationKind::Uninitialised,
            FaultKind::Arithmetic => ViolationKind::Arithmetic,
            FaultKind::Assertion | FaultKind::Abort => ViolationKind::Assertion,
            FaultKind::Unmodelled => ViolationKind::Unmodelled,
            _ => ViolationKind::Limit,
        });
        let notes = fault.notes.iter().map(|(span, text)| (sources.locate(*span), text.clone())).collect();
        Self { notes, ..Self::new(kind, &fault.message, fault.span.map(|span| sources.locate(span))) }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}: {}", self.kind.title(), self.message)?;
        self.notes
            .iter()
            .chain(&self.causes)
            .try_for_each(|(location, text)| write!(f, "\n{location}: note: {text}"))
    }
}
