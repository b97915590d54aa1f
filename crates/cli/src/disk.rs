//! Reading text files as people save them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

const MOST_TEXT_MEBIBYTES: u64 = 4;
const MOST_DATA_MEBIBYTES: u64 = 64;

thread_local! {
    /// A pipe can be read only once, and a text may be wanted several times.
    static PIPED: RefCell<BTreeMap<PathBuf, Result<Option<String>, String>>> = RefCell::default();
}

/// `Ok(None)` if there is no such file.
fn bytes_if_present(path: &Path, most_mebibytes: u64) -> Result<Option<Vec<u8>>, String> {
    let most = most_mebibytes << 20;
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 > most => {
            Err(format!("the file is larger than the lab's limit of {most_mebibytes} MiB"))
        }
        Ok(_) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

/// `Ok(None)` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<String>, String> {
    let read = || bytes_if_present(path, MOST_TEXT_MEBIBYTES)?.map(|bytes| cvm::decode(&bytes)).transpose();
    if path.is_file() || !path.exists() {
        return read();
    }
    PIPED.with_borrow_mut(|piped| piped.entry(path.into()).or_insert_with(read).clone())
}

fn required<T>(path: &Path, contents: Result<Option<T>, String>) -> Result<T, String> {
    let contents = contents.and_then(|contents| contents.ok_or_else(|| "there is no such file".into()));
    contents.map_err(|why| format!("{}: {why}", path.display()))
}

/// A file for a program to read, as it is.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    required(path, bytes_if_present(path, MOST_DATA_MEBIBYTES))
}

pub fn read(path: &Path) -> Result<String, String> {
    required(path, read_if_present(path))
}

/// The file system, as the compiler sees it.
pub struct Disk;

impl cvm::Files for Disk {
    fn read(&self, path: &str) -> Result<Option<String>, String> {
        read_if_present(Path::new(path))
    }
}
