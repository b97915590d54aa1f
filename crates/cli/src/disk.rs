//! Reading text files as people save them.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

const MOST_MEBIBYTES: u64 = 16;

/// `Ok(None)` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<String>, String> {
    let most = MOST_MEBIBYTES << 20;
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 > most => Err(format!("the file is larger than {MOST_MEBIBYTES} MiB")),
        Ok(_) => cvm::decode(&bytes).map(Some),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

pub fn read(path: &Path) -> Result<String, String> {
    let text = read_if_present(path).and_then(|text| text.ok_or_else(|| "there is no such file".into()));
    text.map_err(|why| format!("{}: {why}", path.display()))
}

/// The file system, as the compiler sees it.
pub struct Disk;

impl cvm::Files for Disk {
    fn read(&self, path: &str) -> Result<Option<String>, String> {
        read_if_present(Path::new(path))
    }
}
