//! Runs random programs, each free of undefined behaviour by construction, under both cvm and gcc.
//!
//! `CVM_PROGRAMS` sets how many, `CVM_SEED` the seed of the first, and `CVM_GCC_FLAGS` replaces gcc's `-O0 -w`.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod expression;
mod place;
mod program;
mod statement;
#[path = "../support/mod.rs"]
mod support;
mod types;
mod value;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cvm::{Event, Options};
use support::{End, TestHost};

const PRELUDE: &str = include_str!("prelude.h");
/// Programs in one run of gcc.
const BATCH: usize = 25;
/// What gcc's build prints after each program.
const SEPARATOR: &str = "~~~~";

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// What each of the programs prints.
fn run_with_gcc(programs: &[(u64, String)], more_flags: &[&str]) -> Vec<String> {
    let executable = scratch(&format!("random-batch-{}", std::process::id()));
    let source = executable.with_extension("c");
    let texts: String = programs.iter().map(|(_, text)| text.as_str()).collect();
    let calls: String =
        programs.iter().map(|(seed, _)| format!("run_{seed}(); printf(\"{SEPARATOR}\");\n")).collect();
    fs::write(&source, format!("{PRELUDE}{texts}int main(void) {{\n{calls}}}\n")).unwrap();
    let flags = env::var("CVM_GCC_FLAGS").unwrap_or("-O0 -w".to_owned());
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=gnu17", "-fmax-errors=3"])
        .args(more_flags)
        .args(flags.split_whitespace())
        .arg("-o")
        .args([&executable, &source]);
    let compiled = gcc.output().expect("these tests need gcc");
    assert!(compiled.status.success(), "gcc rejects it:\n{}", String::from_utf8_lossy(&compiled.stderr));
    let ran = Command::new(&executable).output().unwrap();
    let complaint = String::from_utf8_lossy(&ran.stderr);
    assert!(
        ran.status.success() && complaint.is_empty(),
        "{source:?} ended with {}:\n{complaint}",
        ran.status
    );
    fs::remove_file(executable).and_then(|()| fs::remove_file(source)).unwrap();
    String::from_utf8(ran.stdout).unwrap().split_terminator(SEPARATOR).map(str::to_owned).collect()
}

fn compare(source: &str, narrate: bool, expected: &str) -> Result<(), String> {
    let files = BTreeMap::from([("main.c".to_owned(), source.to_owned())]);
    let options = Options { units: vec!["main.c".into()], narrate, ..Options::default() };
    let program = cvm::compile(&files, &options).map_err(|diagnostics| support::show(&diagnostics))?;
    let outcome =
        support::finish(support::load(program), TestHost { listening: narrate, ..TestHost::default() });
    if let Some((gcc, cvm)) = expected.lines().zip(outcome.stdout.lines()).find(|(gcc, cvm)| gcc != cvm) {
        return Err(format!("gcc prints {gcc}, and cvm {cvm}"));
    }
    match outcome.events.iter().find(|event| matches!(event, Event::Note { .. })) {
        Some(note) => Err(format!("cvm sees undefined behaviour: {note:?}")),
        None if outcome.end != End::Exited(0) => Err(format!("cvm ends with {:?}", outcome.end)),
        None if outcome.stdout != expected => Err("one prints more than the other".to_owned()),
        None => Ok(()),
    }
}

#[test]
fn random_programs_agree_with_gcc() {
    let (first, count) = (setting("CVM_SEED", 0), setting("CVM_PROGRAMS", 50));
    let seeds: Vec<u64> = (first..first + count).collect();
    let (mut failures, mut lines, mut printed) = (Vec::new(), 0, 0);
    for batch in seeds.chunks(BATCH) {
        let programs: Vec<(u64, String)> =
            batch.iter().map(|&seed| (seed, program::generate(seed))).collect();
        let outputs = run_with_gcc(&programs, &[]);
        assert_eq!(outputs.len(), programs.len());
        for ((seed, text), expected) in programs.iter().zip(outputs) {
            assert!(!expected.is_empty(), "program {seed} prints nothing, so it checks nothing");
            (lines, printed) = (lines + text.lines().count(), printed + expected.lines().count());
            let source = format!("{PRELUDE}{text}int main(void) {{ run_{seed}(); }}\n");
            // Narration adds instructions, and takes calls out of the inner loop.
            let agrees = |expected: &str| {
                compare(&source, false, expected).and_then(|()| compare(&source, true, expected))
            };
            // gcc turns `0.0 - i` into a negation, and gives -0.0 where IEEE 754 has 0.0. This flag stops it, but
            // cannot be used throughout, since it makes some constant initialisers variable.
            let second_opinion = |_| {
                println!("program {seed} is compared again, with -frounding-math");
                agrees(&run_with_gcc(&[(*seed, text.clone())], &["-frounding-math"])[0])
            };
            if let Err(problem) = agrees(&expected).or_else(second_opinion) {
                let path = scratch(&format!("random-{seed}.c"));
                fs::write(&path, source).unwrap();
                failures.push(format!("{}: {problem}", path.display()));
            }
        }
    }
    println!("{count} programs, of {lines} lines in all, printed {printed} lines");
    assert!(failures.is_empty(), "{} of {count} programs differ\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn zero_minus_an_integer_zero_is_positive() {
    let outcome = support::run("#include <stdio.h>\nint main(void) { int i = 0; printf(\"%g\", 0.0 - i); }");
    assert_eq!(outcome.stdout, "0");
}
