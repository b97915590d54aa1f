//! Tests of whether Check's "verified" can be trusted on the site's lessons. docs/soundness.md has the method.
//!
//! The ignored tests are the full runs. `LESSONS="a b"` limits them to some lessons.

mod deletions;
mod schedules;
mod walk;

use std::path::PathBuf;
use std::rc::Rc;
use std::{env, fs};

use crate::Lesson;

fn read(path: &str) -> String {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn lesson_in(folder: &str) -> Rc<Lesson> {
    Rc::new(Lesson::read(&|name| Ok(read(&format!("{folder}/{name}")))).unwrap())
}

fn all_ids() -> Vec<String> {
    let mut index: serde_json::Value =
        serde_json::from_str(&read("../../static/lessons/index.json")).unwrap();
    serde_json::from_value(index["lessons"].take()).unwrap()
}

fn chosen_ids() -> Vec<String> {
    env::var("LESSONS").map_or_else(|_| all_ids(), |ids| ids.split_whitespace().map(Into::into).collect())
}

fn built_in(id: &str) -> Rc<Lesson> {
    lesson_in(&format!("../../static/lessons/{id}"))
}
