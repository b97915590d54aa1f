//! The connection manager: its listen table, the reference-counted objects that own listens, the messages
//! that make and end connections, and rdma_cm's ids on top.
//!
//! The rules for listens and objects are those of IBAL, the access layer of the Windows InfiniBand stack.
//! The rest are those of Linux.

mod connection;
mod destroy;
mod identifier;
mod listen;
mod message;
mod objects;
mod receive;

pub use destroy::{Destruction, Stage};
pub use listen::{ALL_PORTS, CepId, Compare, ListenError, ListenKey, ListenTable, Overlap, Request};
pub use objects::{Change, Misuse, ObjectId, ObjectKind, Objects, Role};

pub(crate) use connection::{ConnectionId, Connections, Notice, State, WrongState};
pub(crate) use identifier::{
    CmEvent, EventKind, HEADER_BYTES, Handle, Identifier, Identifiers, Phase, PortSpace, Refused, TurnedAway,
    ip_header, is_any, service_id,
};
pub(crate) use message::{Offer, Path, Reason};
