//! Finding lessons: built in, or in a folder.

use std::path::Path;
use std::rc::Rc;

use engine::{Lesson, Texts};

use crate::disk;

const MANIFEST: &str = "lesson.toml";

type Folder = &'static [(&'static str, &'static [u8])];

const BUILT_IN: &[(&str, Folder)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

pub fn built_in_ids() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(id, _)| *id)
}

/// A built-in id wins over a folder of the same name; `./name` means the folder.
pub fn open(name: &str) -> Result<Rc<Lesson>, String> {
    if let Some((_, folder)) = BUILT_IN.iter().find(|(id, _)| id.eq_ignore_ascii_case(name)) {
        return load(name, |wanted| {
            let (_, bytes) =
                folder.iter().find(|(file, _)| *file == wanted).ok_or(format!("{wanted} is missing"))?;
            cvm::decode(bytes)
        });
    }
    let path = Path::new(name);
    let folder = if path.ends_with(MANIFEST) { path.parent().unwrap_or(path) } else { path };
    if !path.exists() {
        let ids = built_in_ids().collect::<Vec<_>>().join(", ");
        return Err(format!("`{name}` is neither a folder nor a built-in lesson ({ids})"));
    }
    load(name, |file| disk::read(&folder.join(file)))
}

fn load(name: &str, read: impl Fn(&str) -> Result<String, String>) -> Result<Rc<Lesson>, String> {
    let in_lesson = |error| format!("{name}: {error}");
    let manifest = read(MANIFEST)?;
    let mut files = Texts::new();
    for file in Lesson::preview(&manifest).map_err(in_lesson)?.files {
        let text = read(&file)?;
        files.insert(file, text);
    }
    files.insert(MANIFEST.into(), manifest);
    Lesson::load(files).map(Rc::new).map_err(in_lesson)
}
