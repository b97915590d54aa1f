//! The connection manager: its listen table, and the reference-counted objects that own listens.
//!
//! The rules are those of IBAL, the access layer of the Windows InfiniBand stack.

mod destroy;
mod listen;
mod objects;

pub use destroy::{Destruction, Stage};
pub use listen::{ALL_PORTS, CepId, Compare, ListenError, ListenKey, ListenTable, Overlap, Request};
pub use objects::{Change, Misuse, ObjectId, ObjectKind, Objects, Role};
