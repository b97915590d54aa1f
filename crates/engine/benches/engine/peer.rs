//! Running other people's programs.

use std::io::{Error, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// An empty folder, which is removed with all that a peer has left in it.
pub struct Scratch(pub PathBuf);

impl Scratch {
    /// It starts with one file.
    pub fn with(name: &str, text: &str) -> Scratch {
        let folder = std::env::temp_dir().join(format!("rdma-lab-bench-{}-{name}", std::process::id()));
        std::fs::create_dir(&folder).expect("a temporary folder can be made");
        std::fs::write(folder.join(name), text).expect("a temporary file can be written");
        Scratch(folder)
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0).stdin(Stdio::null());
        command
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

/// What a command printed, or why it failed.
pub fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| not_started(command, &error))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("`{}` failed with {}", command.get_program().display(), output.status)),
    }
}

pub fn not_started(command: &Command, error: &Error) -> String {
    let program = command.get_program().display();
    match error.kind() {
        ErrorKind::NotFound => format!("`{program}` is not installed"),
        _ => format!("`{program}` did not start: {error}"),
    }
}
