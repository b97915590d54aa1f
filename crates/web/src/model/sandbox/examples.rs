//! The programs that the sandbox offers to start from.

use engine::Texts;
use serde::Deserialize;

use super::project::Project;

/// `examples/index.json`.
#[derive(Deserialize)]
pub(crate) struct Index {
    headers: Vec<String>,
    examples: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    id: String,
    title: String,
    note: String,
    /// One for each host.
    arguments: Vec<String>,
}

pub(crate) struct Examples {
    /// Read-only, and stepped over.
    pub(super) headers: Texts,
    pub(super) list: Vec<Example>,
}

pub(super) struct Example {
    pub id: String,
    pub title: String,
    /// What to try.
    pub note: String,
    pub project: Project,
}

impl Index {
    /// The files beside it that it names.
    pub fn files(&self) -> Vec<String> {
        let sources = self.examples.iter().map(|example| format!("{}.c", example.id));
        self.headers.iter().cloned().chain(sources).collect()
    }

    /// `texts` are those of [`Index::files`], in order.
    pub fn load(self, texts: Vec<String>) -> Result<Examples, String> {
        let mut texts = texts.into_iter();
        let headers = self.headers.into_iter().zip(texts.by_ref()).collect();
        let example = |(Entry { id, title, note, arguments }, source)| Example {
            id,
            title,
            note,
            project: Project::new(source, arguments),
        };
        let list: Vec<Example> = self.examples.into_iter().zip(texts).map(example).collect();
        if list.is_empty() { Err("it lists no example".into()) } else { Ok(Examples { headers, list }) }
    }
}

impl Examples {
    pub(super) fn find(&self, id: &str) -> Option<&Example> {
        self.list.iter().find(|example| example.id == id)
    }
}
