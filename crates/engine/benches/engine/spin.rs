//! SPIN on the Promela model of the IPoIB race.

use std::time::Duration;

use crate::measure::timed;
use crate::peer::{Scratch, output_of};

pub struct Verified {
    pub states: u64,
    /// For its states, without the fixed hash table and stack.
    pub bytes: u64,
    /// Generating the verifier, and compiling it.
    pub build: Duration,
    pub search: Duration,
}

/// Tries every order of the fixed driver's steps, with no partial-order reduction.
pub fn verify(peers: u32, slots: u32) -> Result<Verified, String> {
    let scratch = Scratch::with("ipoib.pml", include_str!("../peers/ipoib.pml"));
    let size = [format!("-DPEERS={peers}"), format!("-DRING={slots}")];
    let (built, build) = timed(|| {
        output_of(scratch.command("spin").args(size).args(["-a", "ipoib.pml"]))?;
        output_of(scratch.command("gcc").args(["-O2", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"]))
    });
    built?;
    let (report, search) = timed(|| output_of(&mut scratch.command(scratch.0.join("pan"))));
    let report = report?;
    if !report.contains("errors: 0") || report.contains("too small") || report.contains("not completed") {
        return Err("SPIN did not verify the model".into());
    }
    let figure = |label: &str| {
        let line = report.lines().find(|line| line.contains(label));
        let number = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
        number.ok_or_else(|| format!("SPIN did not report \"{label}\""))
    };
    let bytes = figure("actual memory usage for states")? * f64::from(1 << 20);
    Ok(Verified { states: figure("states, stored")? as u64, bytes: bytes as u64, build, search })
}
