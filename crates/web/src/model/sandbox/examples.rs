//! The programs that the sandbox offers to start from.

use std::collections::BTreeSet;

use engine::Texts;
use serde::Deserialize;

use super::project::{Content, Host, Project};
use crate::model::visit::ShownProgram;

/// `examples/index.json`.
#[derive(Deserialize)]
pub(crate) struct Index {
    examples: Vec<Entry>,
    /// Files that lie in `examples/`, and not beside this index.
    #[serde(default)]
    pub borrowed: Vec<String>,
}

#[derive(Deserialize)]
struct Entry {
    id: String,
    title: String,
    note: String,
    /// They are stepped over.
    #[serde(default)]
    headers: Vec<String>,
    hosts: Vec<Host>,
    #[serde(default)]
    opens_fabric: bool,
}

pub(crate) struct Examples {
    pub(super) list: Vec<Example>,
}

pub(super) struct Example {
    pub id: String,
    pub title: String,
    /// What to try.
    pub note: String,
    /// Whether there is more to see there than in the terminals.
    pub opens_fabric: bool,
    pub project: Project,
}

impl Entry {
    fn files(&self) -> impl Iterator<Item = &String> {
        self.hosts.iter().flat_map(|host| &host.units).chain(&self.headers)
    }
}

impl Index {
    /// The files beside it that it names.
    pub fn files(&self) -> Vec<String> {
        Vec::from_iter(self.examples.iter().flat_map(Entry::files).cloned().collect::<BTreeSet<_>>())
    }

    /// `texts` are those of [`Index::files`], in order.
    pub fn load(self, texts: Vec<String>) -> Result<Examples, String> {
        let texts: Texts = self.files().into_iter().zip(texts).collect();
        let example = |entry: Entry| {
            let files =
                entry.files().map(|file| (file.clone(), Content::Text(texts[file].clone()))).collect();
            let Entry { id, title, note, headers, hosts, opens_fabric } = entry;
            let project = Project { files, hosts, stepped_over: headers, ..Project::default() };
            Example { id, title, note, opens_fabric, project }
        };
        let list: Vec<Example> = self.examples.into_iter().map(example).collect();
        if list.is_empty() { Err("it lists no example".into()) } else { Ok(Examples { list }) }
    }

    /// Leaves only this example, so that no other's files are fetched.
    pub fn narrow(&mut self, id: &str) {
        self.examples.retain(|entry| entry.id == id);
    }
}

impl Examples {
    /// A shared or embedded program, as the only one on offer.
    pub fn only(shown: &ShownProgram) -> Examples {
        let (title, project) = (shown.title.clone(), shown.project.clone());
        Examples {
            list: vec![Example {
                id: "own".into(),
                title,
                note: String::new(),
                opens_fabric: false,
                project,
            }],
        }
    }

    pub fn first(&self) -> ShownProgram {
        let Example { title, project, .. } = &self.list[0];
        ShownProgram { title: title.clone(), project: project.clone(), ..ShownProgram::default() }
    }

    pub(super) fn find(&self, id: &str) -> Option<&Example> {
        self.list.iter().find(|example| example.id == id)
    }
}
