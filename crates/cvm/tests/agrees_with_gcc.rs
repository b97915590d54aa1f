//! Runs each program in `tests/c` under both cvm and gcc. Their output and exit status must be the same.
//!
//! A program is a `.c` file, or a folder whose `.c` files are linked together. To run only those whose
//! names contain a word: `CVM_CASE=word cargo test --test agrees_with_gcc`.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use cvm::{Diagnostic, Files, Options, Severity};
use support::{End, Outcome, TestHost};

/// Differing lines that are shown for one program.
const MOST_DIFFERENCES: usize = 12;

fn suite() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c")
}

struct SuiteFiles;

impl Files for SuiteFiles {
    fn read(&self, path: &str) -> Result<Option<String>, String> {
        match fs::read(suite().join(path)) {
            Ok(bytes) => cvm::decode(&bytes).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn units_of(case: &str) -> Vec<String> {
    if case.ends_with(".c") {
        return vec![case.to_owned()];
    }
    let sources = names_in(&suite().join(case)).into_iter().filter(|name| name.ends_with(".c"));
    sources.map(|name| format!("{case}/{name}")).collect()
}

fn run_with_gcc(case: &str) -> Result<(String, i32), String> {
    let executable = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{case}-{}", std::process::id()));
    let compiled = Command::new("gcc")
        .current_dir(suite())
        .args(["-std=gnu17", "-O0", "-w", "-fmax-errors=1", "-pthread", "-o"])
        .arg(&executable)
        .args(units_of(case))
        .arg("-lm")
        .output()
        .expect("these tests need gcc");
    if !compiled.status.success() {
        return Err(format!("gcc rejects it:\n{}", String::from_utf8_lossy(&compiled.stderr)));
    }
    let ran = Command::new(&executable).env_clear().stdin(Stdio::null()).output().unwrap();
    fs::remove_file(executable).unwrap();
    let status = ran.status.code().ok_or(format!("gcc's build ended with {}", ran.status))?;
    Ok((String::from_utf8_lossy(&ran.stdout).into_owned(), status))
}

fn run_with_cvm(case: &str, narrate: bool) -> Result<Outcome, String> {
    let options = Options { units: units_of(case), narrate, ..Options::default() };
    let program = cvm::compile(&SuiteFiles, &options).map_err(|diagnostics| support::show(&diagnostics))?;
    Ok(support::finish(support::load(program), TestHost { listening: narrate, ..TestHost::default() }))
}

fn compare(case: &str) -> Result<(), String> {
    let (expected, status) = run_with_gcc(case)?;
    if expected.is_empty() {
        return Err("it prints nothing, so it checks nothing".to_owned());
    }
    // Narration adds instructions, and must change nothing.
    for narrate in [false, true] {
        let outcome = run_with_cvm(case, narrate)?;
        if outcome.stdout != expected || outcome.end != End::Exited(status) {
            return Err(format!("with narrate = {narrate}\n{}", differences(&expected, status, &outcome)));
        }
    }
    Ok(())
}

fn differences(expected: &str, status: i32, outcome: &Outcome) -> String {
    let lines = expected.lines().zip(outcome.stdout.lines()).filter(|(gcc, cvm)| gcc != cvm);
    let lines: String =
        lines.take(MOST_DIFFERENCES).map(|(gcc, cvm)| format!("gcc: {gcc}\ncvm: {cvm}\n")).collect();
    let end = match &outcome.end {
        End::Fault(fault) => {
            let sources = outcome.machine.program().sources();
            Diagnostic::new(Severity::Error, &fault.message, fault.span.unwrap_or_default(), sources)
                .to_string()
        }
        end => format!("{end:?}"),
    };
    let (gcc_lines, cvm_lines) = (expected.lines().count(), outcome.stdout.lines().count());
    format!("{lines}gcc: {gcc_lines} lines, then Exited({status})\ncvm: {cvm_lines} lines, then {end}")
}

#[test]
fn every_program_agrees_with_gcc() {
    let word = std::env::var("CVM_CASE").unwrap_or_default();
    let mut cases = names_in(&suite());
    cases.retain(|name| !name.ends_with(".h") && name.contains(&word));
    assert!(!cases.is_empty(), "no program has {word:?} in its name");
    let failures: Vec<String> = cases
        .iter()
        .filter_map(|case| compare(case).err().map(|problem| format!("---- {case}: {problem}")))
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} programs differ\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}
