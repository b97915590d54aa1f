//! The transport and the fabric through their Rust API, with no C.

mod links;
mod partitions;
mod plan;
mod reliable;
mod rig;
mod unreliable;
