//! A lesson's manifest and story. One that loads is played and checked for a moment.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use engine::view::Picture;
use engine::{Check, Inputs, Lesson, Matrix, RangeMap, Session, Texts};

use super::session;
use crate::repository;

const MANIFEST: &str = "lesson.toml";
const STORY: &str = "lesson.md";
/// In an input, this lies between those two. The other files are those of the lesson with its id.
const SEPARATOR: char = '\x0c';
const STATEMENTS: u64 = 300;

pub static FOLDERS: LazyLock<BTreeMap<String, Texts>> = LazyLock::new(|| {
    let mut folders = BTreeMap::<String, Texts>::new();
    for (path, text) in repository::folder("static/lessons") {
        if let Some((id, name)) = path.split_once('/') {
            folders.entry(id.into()).or_default().insert(name.into(), text);
        }
    }
    folders
});

/// Prose is left out, since changing it changes nothing.
pub fn seeds() -> Vec<Vec<u8>> {
    let prose = ["title", "summary", "text", "success", "note", "question", "reason", "detail"];
    let brief = |line: &str| match line.split_once(" = \"") {
        Some((key, rest)) if prose.contains(&key) && !rest.starts_with('"') => format!("{key} = \"a\"\n"),
        _ if line.starts_with('#') || line.starts_with("hints") && line.ends_with(']') => String::new(),
        _ => format!("{line}\n"),
    };
    let seed = |files: &Texts| {
        let manifest: String = files[MANIFEST].lines().map(brief).collect();
        let headings: Vec<&str> = files[STORY].lines().filter(|line| line.starts_with('#')).collect();
        format!("{manifest}{SEPARATOR}{}", headings.join("\n")).into_bytes()
    };
    FOLDERS.values().map(seed).collect()
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (manifest, story) = text.split_once(SEPARATOR).unwrap_or((&text, ""));
    let preview = Lesson::preview(manifest);
    let mut files = preview.iter().find_map(|about| FOLDERS.get(&about.id)).cloned().unwrap_or_default();
    files.extend([(MANIFEST.into(), manifest.into()), (STORY.into(), story.into())]);
    match Lesson::load(files.clone()) {
        Ok(lesson) => {
            assert_eq!(preview.as_ref(), Ok(lesson.about()));
            try_out(&Rc::new(lesson), input.len());
            true
        }
        Err(error) => {
            assert!(!error.mistakes().is_empty(), "it is refused for no reason");
            for mistake in error.mistakes() {
                let lines = 1..=files[&mistake.file].split('\n').count() as u32;
                assert!(mistake.line.is_some_and(|line| lines.contains(&line)), "{mistake}");
            }
            false
        }
    }
}

/// Each use compiles the lesson's C, so `choice` picks one act and one use.
fn try_out(lesson: &Rc<Lesson>, choice: usize) {
    let act = &lesson.acts()[choice / 2 % lesson.acts().len()];
    let setup = lesson.setup(act);
    if choice.is_multiple_of(2) {
        let check = Check::new(lesson, &setup.edits, &act.check[..1], &Inputs::new());
        return drop(check.map(|mut check| check.run(STATEMENTS)));
    }
    let Ok(mut session) = Session::start(lesson, &setup) else { return };
    session::play(&mut session, 1);
    act.goals.iter().for_each(|goal| _ = session.meets(goal));
    for picture in session.pictures() {
        match picture {
            Picture::RangeMap { input, .. } => {
                drop(RangeMap::new(lesson, &setup, &input).map(|mut it| it.run(0)))
            }
            Picture::Matrix { axes, .. } => drop(Matrix::new(lesson, &setup, &axes).map(|mut it| it.run(0))),
            _ => {}
        }
    }
}
