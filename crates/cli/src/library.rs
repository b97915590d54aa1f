//! Finding lessons: built in, or in a folder.

use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use engine::Lesson;

use crate::disk;

pub const MANIFEST: &str = "lesson.toml";

type Folder = &'static [(&'static str, &'static [u8])];

const BUILT_IN: &[(&str, Folder)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

pub fn built_in_ids() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(id, _)| *id)
}

pub fn is_built_in(name: &str) -> bool {
    built_in(name).is_some()
}

fn built_in(name: &str) -> Option<Folder> {
    BUILT_IN.iter().find(|(id, _)| id.eq_ignore_ascii_case(name)).map(|(_, folder)| *folder)
}

/// A built-in id wins over a folder of the same name; `./name` means the folder.
pub fn open(name: &str) -> Result<Rc<Lesson>, String> {
    let built_in = built_in(name);
    if built_in.is_none() && !Path::new(name).exists() {
        let ids = built_in_ids().collect::<Vec<_>>().join(", ");
        return Err(format!("`{name}` is neither a folder nor a built-in lesson ({ids})"));
    }
    let read = |file: &str| {
        let text = match built_in {
            Some(folder) => {
                folder.iter().find(|(name, _)| *name == file).map(|(_, bytes)| cvm::decode(bytes)).transpose()
            }
            None => disk::read_if_present(&folder_of(name).join(file)),
        };
        text?.ok_or_else(|| "there is no such file".into())
    };
    Lesson::read(&read).map(Rc::new).map_err(|error| {
        let lines: Vec<String> = error.mistakes().iter().map(|mistake| locate(name, mistake)).collect();
        let count = if lines.len() == 1 { "a mistake".into() } else { format!("{} mistakes", lines.len()) };
        format!("{name} has {count}\n{}", lines.join("\n"))
    })
}

fn folder_of(name: &str) -> &Path {
    let path = Path::new(name);
    if path.ends_with(MANIFEST) { path.parent().unwrap_or(path) } else { path }
}

/// Puts the lesson's folder before text that starts with one of its files, so that an editor can jump there.
pub fn locate(name: &str, text: impl Display) -> String {
    format!("{}{text}", folder_of(name).join("").display())
}
