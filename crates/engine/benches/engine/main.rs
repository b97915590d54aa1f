//! The engine's benchmarks, as Markdown tables. `cargo bench --bench engine -- SECTION...` runs only those sections.

mod lessons;
mod measure;
mod opensm;
mod peer;
mod ping_pong;
mod race;
mod scaling;
mod session;
mod spin;
mod subnet;
mod table;

use std::process::ExitCode;

const SECTIONS: [(&str, fn()); 6] = [
    ("ping-pong", ping_pong::measure),
    ("session", session::measure),
    ("lessons", lessons::measure),
    ("race", race::measure),
    ("subnet", subnet::measure),
    ("scaling", scaling::measure),
];

fn main() -> ExitCode {
    let (flags, chosen): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` starts this program too, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no section \"{unknown}\"; the sections are {}", names.join(", "));
        return ExitCode::from(2);
    }
    for (name, measure) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            measure();
        }
    }
    ExitCode::SUCCESS
}
