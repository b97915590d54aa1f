//! Why a running program was stopped.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::source::Span;

/// Something a program did that it cannot go on from.
#[derive(Clone, PartialEq, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// Where it happened: the innermost frame outside the built-in headers.
    pub span: Option<Span>,
    /// Other places that explain it, such as "allocated here".
    pub notes: Vec<(Span, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum FaultKind {
    /// A bad pointer, or a bad use of the allocator.
    Memory,
    /// A value that was never set decided something.
    Uninitialised,
    /// What x86-64 reports as SIGFPE.
    Arithmetic,
    Assertion,
    Abort,
    /// A gap in the lab, not a bug in the program.
    Unmodelled,
    /// One of the lab's stated limits was reached.
    Limit,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault { kind, message: message.into(), span: None, notes: Vec::new() }
    }

    /// The fault that says "the lab does not model `what`".
    pub fn unmodelled(what: impl fmt::Display) -> Fault {
        Fault::new(FaultKind::Unmodelled, format!("the lab does not model {what}"))
    }

    #[must_use]
    pub fn with_note(mut self, span: Span, text: impl Into<String>) -> Fault {
        self.notes.push((span, text.into()));
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
