//! What is fuzzed, from which seeds, and what must hold. `main.rs` hands it to libFuzzer, and `tests/mutants.rs`
//! tries a few seeded mutants.

mod mutate;
mod repository;
mod targets;

// The site is a program and not a library. Its model needs no browser, so it is compiled here as well.
#[allow(dead_code)]
#[path = "../../crates/web/src/format.rs"]
mod format;
#[allow(dead_code, unused_imports)]
#[path = "../../crates/web/src/model/mod.rs"]
mod model;

use fastrand::Rng;

pub use targets::TARGETS;

pub struct Target {
    pub name: &'static str,
    /// Panics if the lab does or an invariant is broken. Says whether the lab accepted the input.
    pub check: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub mutate: fn(&[u8], &mut Rng) -> Vec<u8>,
}

impl Target {
    pub fn called(name: &str) -> Option<&'static Target> {
        TARGETS.iter().find(|target| target.name == name)
    }
}
