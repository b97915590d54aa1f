//! The machine as an embedder sees it: pausing, splitting, native calls, events, hashes and faults.

mod events;
mod faults;
mod hashing;
mod natives;
mod rig;
mod splitting;
mod stepping;
#[path = "../support/mod.rs"]
mod support;
mod watches;
