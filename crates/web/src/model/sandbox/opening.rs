//! Files that the user has opened or dropped, as a program's own.

use super::project::{Content, Kind, MOST_FILES, Project, check_path, folder};
use crate::format::{counted, grouped};
use crate::model::text::{MAX_CHARACTERS, utf16_length};

pub(crate) const MOST_FILE_BYTES: usize = 1 << 20;
/// A browser stores about 5 MB for a site.
pub(crate) const MOST_PROGRAM_BYTES: usize = 2 << 20;
/// How many files are named for one reason.
const MOST_NAMED: usize = 3;

/// A file as it was read, or why it was not.
#[derive(Clone)]
pub(crate) struct Opened {
    pub path: String,
    pub bytes: Result<Vec<u8>, String>,
}

/// `.git`, `.DS_Store` and their kind, which are left out in silence.
pub(crate) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') || part == "__MACOSX")
}

/// Files by what there is to say about them.
#[derive(Default)]
struct Remarks(Vec<(String, Vec<String>)>);

impl Remarks {
    fn add(&mut self, remark: String, path: &str) {
        let path = path.replace('`', "'");
        match self.0.iter_mut().find(|(known, _)| *known == remark) {
            Some((_, paths)) => paths.push(path),
            None => self.0.push((remark, vec![path])),
        }
    }

    fn sentences(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(remark, paths)| {
            let named: Vec<String> = paths.iter().take(MOST_NAMED).map(|path| format!("`{path}`")).collect();
            let others = (paths.len() - named.len()) as u64;
            let others =
                if others > 0 { format!(" and {}", counted(others, "other")) } else { String::new() };
            format!("{}{others}: {remark}.", named.join(", "))
        })
    }
}

/// Takes off the one folder that holds them all, and returns its name.
pub(super) fn strip_folder(files: &mut [Opened]) -> Option<String> {
    let mut name = None;
    while let Some((first, _)) = files.first().and_then(|file| file.path.split_once('/')) {
        let prefix = format!("{first}/");
        if !files.iter().all(|file| folder(&file.path).starts_with(&prefix)) {
            break;
        }
        name.get_or_insert(first.to_owned());
        files.iter_mut().for_each(|file| file.path.replace_range(..prefix.len(), ""));
    }
    name
}

/// Adds those that fit, C first. Returns their paths, and a sentence on each kind of change or refusal.
pub(super) fn add_all(project: &mut Project, mut files: Vec<Opened>) -> (Vec<String>, Vec<String>) {
    files.sort_by_cached_key(|file| (Kind::of(&file.path) == Kind::Data, file.path.clone()));
    let (mut added, mut remarks, restorable) = (Vec::new(), Remarks::default(), project.deleted.len());
    for Opened { mut path, bytes } in files.into_iter().filter(|file| !is_hidden(&file.path)) {
        if let Some(stem) = path.strip_suffix(".C") {
            remarks.add("renamed to end in `.c`, since gcc takes `.C` for C++".into(), &path);
            path = format!("{stem}.c");
        }
        match bytes.and_then(|bytes| Ok((admit(project, &path, &bytes)?, bytes))) {
            Ok((content, bytes)) => {
                if Kind::of(&path) == Kind::Data && content.bytes() != bytes {
                    remarks.add("converted to UTF-8 with Unix line ends".into(), &path);
                }
                if project.files.get(&path).is_some_and(|old| *old != content) {
                    remarks.add("replaced, and the old text can be restored under Files".into(), &path);
                }
                project.add(path.clone(), content);
                added.push(path);
            }
            Err(reason) => remarks.add(format!("left out, since {reason}"), &path),
        }
    }
    project.forget_oldest(restorable);
    (added, remarks.sentences().collect())
}

fn admit(project: &Project, path: &str, bytes: &[u8]) -> Result<Content, String> {
    check_path(path)?;
    let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    match extension.as_deref() {
        Some("cpp" | "cc" | "cxx" | "hpp" | "hh") => return Err("the lab runs C and not C++".into()),
        _ if bytes.starts_with(b"\x7fELF") => return Err("the lab runs source and not compiled code".into()),
        _ if bytes.len() > MOST_FILE_BYTES => return Err(too_large()),
        _ => {}
    }
    let is_plain = |text: &str| !text.contains(|letter: char| letter.is_control() && !letter.is_whitespace());
    let fits = |text: &str| utf16_length(text) <= MAX_CHARACTERS;
    let content = match (Kind::of(path), cvm::decode(bytes)) {
        (Kind::Data, Ok(text)) if is_plain(&text) && fits(&text) => Content::Text(text),
        (Kind::Data, _) => Content::Bytes(bytes.to_vec()),
        (_, Ok(text)) if fits(&text) => Content::Text(text),
        (_, Ok(_)) => return Err(format!("a C file holds at most {} characters", grouped(MAX_CHARACTERS))),
        (_, Err(reason)) => return Err(reason),
    };
    let others = project.files.iter().filter(|(other, _)| *other != path);
    if others.map(|(_, other)| other.bytes().len()).sum::<usize>() + content.bytes().len()
        > MOST_PROGRAM_BYTES
    {
        return Err(too_many());
    }
    if !project.files.contains_key(path) {
        project.check_new(path)?;
    }
    Ok(content)
}

pub(crate) fn too_large() -> String {
    format!("a file holds at most {} MiB", MOST_FILE_BYTES >> 20)
}

pub(crate) fn too_many() -> String {
    format!("a program holds at most {MOST_FILES} files and {} MiB", MOST_PROGRAM_BYTES >> 20)
}
