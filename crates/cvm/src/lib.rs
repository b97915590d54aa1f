//! GNU C11 for x86-64 Linux, compiled to bytecode and run on checked memory.

mod diagnostic;
mod highlight;
mod lex;
mod limits;
mod source;

pub use diagnostic::{Diagnostic, Severity};
pub use highlight::{TokenClass, highlight};
pub use source::{FileId, Location, Sources, Span, decode};
