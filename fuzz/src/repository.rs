//! The repository's own files, from which all seeds come.

use std::fs;
use std::path::{Path, PathBuf};

use engine::Texts;

fn place(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn text(path: &str) -> String {
    fs::read_to_string(place(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Every file under `folder`, by its path from there.
pub fn folder(folder: &str) -> Texts {
    let mut files = Texts::new();
    for entry in fs::read_dir(place(folder)).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = self::folder(&format!("{folder}/{name}"));
            files.extend(inner.into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
        } else if let Ok(text) = fs::read_to_string(entry.path()) {
            files.insert(name, text);
        }
    }
    files
}

/// The files under `folders` whose names end in one of `endings`.
pub fn seeds(folders: &[&str], endings: &[&str]) -> Vec<Vec<u8>> {
    let files = folders.iter().flat_map(|name| folder(name));
    let wanted = files.filter(|(path, _)| endings.iter().any(|ending| path.ends_with(ending)));
    wanted.map(|(_, text)| text.into_bytes()).collect()
}

/// The MADs that OpenSM and ibsim were recorded exchanging.
pub fn mads() -> Vec<Vec<u8>> {
    let recording = text("crates/engine/tests/reference/subnet/mads.txt");
    let digits: String = recording.lines().filter_map(|line| line.trim().strip_prefix("hex ")).collect();
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect::<Vec<_>>().chunks(256).map(Vec::from).collect()
}
