//! The command line's contract, through the built binary.

mod authoring;
mod explanations;
mod fabric;
mod grading;
mod hosts;
mod hunting;
mod lessons;
mod limits;
mod running;

use std::fs;
use std::path::Path;
use std::process::Command;

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
    folder: tempfile::TempDir,
}

impl Outcome {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Runs `rdmalab` in a fresh folder that holds `files`.
fn rdmalab_in<'a>(files: &[(&str, &[u8])], arguments: impl Iterator<Item = &'a str>) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    outcome_of(Command::new(env!("CARGO_BIN_EXE_rdmalab")).args(arguments), folder)
}

fn outcome_of(command: &mut Command, folder: tempfile::TempDir) -> Outcome {
    let output = command.current_dir(folder.path()).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        status: output.status.code().unwrap_or_else(|| panic!("{}: {}", output.status, text(&output.stderr))),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        folder,
    }
}

/// The arguments are separated by spaces.
fn rdmalab_with(files: &[(&str, &[u8])], arguments: &str) -> Outcome {
    rdmalab_in(files, arguments.split(' '))
}

fn rdmalab(arguments: &str) -> Outcome {
    rdmalab_with(&[], arguments)
}

fn lesson_file(id: &str, name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/lessons").join(id).join(name))
        .unwrap()
}
