//! GNU C11 for x86-64 Linux, compiled to bytecode and run on checked memory.

mod bytecode;
mod codegen;
mod compile;
mod diagnostic;
mod fault;
mod highlight;
mod hir;
mod host;
mod inspect;
mod lex;
mod libc;
mod limits;
mod link;
mod machine;
mod memory;
mod parse;
mod preprocess;
mod program;
mod source;
mod types;

pub use compile::{Options, compile};
pub use diagnostic::{Diagnostic, Severity};
pub use fault::{Fault, FaultKind};
pub use highlight::{TokenClass, highlight};
pub use host::{
    Event, Flow, Host, NoteKind, Obstacle, Pace, Ran, Split, Stop, SystemCall, ThreadId, Wait, WaitOn,
};
pub use inspect::{Expression, Instance, Unavailable, Value, Variable};
pub use machine::{Call, Distance, Frame, Machine};
pub use memory::{HeapBlock, Memory, Touch, WatchId};
pub use preprocess::{Files, Header, Prototype};
pub use program::Program;
pub use source::{FileId, Location, Sources, Span, decode};
