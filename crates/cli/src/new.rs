//! `rdmalab new`

use std::io::ErrorKind;
use std::path::Path;
use std::{fs, io};

use crate::library;
use crate::output::say;

macro_rules! template {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../template/", $name)))),*] };
}

const TEMPLATE: [(&str, &str); 7] = template!(
    "lesson.toml",
    "lesson.md",
    "main.c",
    "note.c",
    "note.h",
    "variants/complete_first.c",
    "variants/sleep.c"
);
const TEMPLATE_ID: &str = "new-lesson";

pub fn new(folder: &Path) -> Result<u8, String> {
    let failed = |error: io::Error| format!("{}: {error}", folder.display());
    match fs::read_dir(folder).map(|mut entries| entries.next().is_none()) {
        Ok(true) => {}
        Ok(false) => return Err(format!("{} is not empty; name a new folder", folder.display())),
        Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(folder).map_err(failed)?,
        Err(error) => return Err(failed(error)),
    }
    let id = id_for(&folder.canonicalize().map_err(failed)?);
    fs::create_dir(folder.join("variants")).map_err(failed)?;
    for (name, text) in TEMPLATE {
        fs::write(folder.join(name), text.replace(TEMPLATE_ID, &id)).map_err(failed)?;
    }
    // A built-in id would win over the folder, and a leading dash would be an option.
    let name = folder.to_string_lossy();
    let is_ambiguous = name.starts_with('-') || library::is_built_in(&name);
    let name = if is_ambiguous { format!("./{name}") } else { name.into_owned() };
    let quoted = shlex::try_quote(&name).unwrap_or_default();
    say(format_args!(
        "Made the lesson `{id}`. Edit its files, and after each change run:\n  rdmalab test {quoted}"
    ));
    Ok(0)
}

/// The folder's name, in the characters that need no escaping in an address.
fn id_for(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("-")).filter(|id| !id.is_empty()).unwrap_or(TEMPLATE_ID.into())
}
