//! Packets as typed values, and their bytes on InfiniBand and RoCE. Nothing here knows a QP.
//!
//! The models pass [`Packet`]s. Bytes and CRCs are made only when someone asks for a [`Frame`].

mod capture;
mod checksum;
mod frame;
pub(crate) mod ipoib;
pub(crate) mod mad;
mod network;
mod packet;
mod pkey;
mod route;
mod transport;

pub use capture::Capture;
pub use frame::{Field, Frame, Layer};
pub use packet::{Atomic, Body, Nak, Packet, Part, Remote, Service, Syndrome};
pub use route::{Gid, Grh, LinkLayer, Route};

pub(crate) use network::{GRH_BYTES, grh_area, read_grh_area};
pub(crate) use packet::rnr_nanoseconds;
pub(crate) use pkey::{DEFAULT_PKEY, FULL_MEMBER, pkeys_match};

/// PSNs, MSNs and QP numbers have 24 bits.
pub(crate) const BITS_24: u32 = 0xff_ffff;
