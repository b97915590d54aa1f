//! The text on the fabric page, as it is stored.

use serde::{Deserialize, Serialize};

use crate::model::record::Record;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Topology,
    Partitions,
}

impl Kind {
    pub const ALL: [Kind; 2] = [Kind::Topology, Kind::Partitions];

    /// What the page and the messages call the file.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Topology => "Topology",
            Kind::Partitions => "partitions.conf",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Files {
    pub topology: String,
    /// Blank for no such file.
    pub partitions: String,
    pub allow_both_pkeys: bool,
}

impl Files {
    pub fn text(&self, kind: Kind) -> &str {
        match kind {
            Kind::Topology => &self.topology,
            Kind::Partitions => &self.partitions,
        }
    }

    pub fn with(mut self, kind: Kind, text: String) -> Files {
        match kind {
            Kind::Topology => self.topology = text,
            Kind::Partitions => self.partitions = text,
        }
        self
    }

    /// With a whole file from elsewhere. An example's partitions would make no sense for another topology.
    pub fn with_file(self, kind: Kind, text: String) -> Files {
        let is_example = kind == Kind::Topology && self.example().is_some();
        let files = if is_example { self.with(Kind::Partitions, String::new()) } else { self };
        files.with(kind, text)
    }

    /// The index of the example that they are.
    pub fn example(&self) -> Option<usize> {
        EXAMPLES.iter().position(|example| example.files() == *self)
    }

    /// Whether these have text that `others` lack, and that no example would bring back.
    fn would_lose_to(&self, others: &Files) -> bool {
        Kind::ALL.into_iter().any(|kind| {
            let text = self.text(kind);
            !text.is_empty()
                && text != others.text(kind)
                && EXAMPLES.iter().all(|example| example.files().text(kind) != text)
        })
    }
}

pub(crate) struct Example {
    pub title: &'static str,
    topology: &'static str,
    partitions: &'static str,
    allow_both_pkeys: bool,
}

const TREE: &str = include_str!("examples/tree.topo");

pub(crate) const EXAMPLES: [Example; 4] = [
    Example {
        title: "Storage and a job",
        topology: TREE,
        partitions: include_str!("examples/storage.conf"),
        allow_both_pkeys: false,
    },
    Example {
        title: "A missing semicolon",
        topology: TREE,
        partitions: include_str!("examples/semicolon.conf"),
        allow_both_pkeys: false,
    },
    Example {
        title: "Both memberships",
        topology: TREE,
        partitions: include_str!("examples/both.conf"),
        allow_both_pkeys: true,
    },
    Example {
        title: "Two switches, for ibsim",
        topology: include_str!("examples/pair.net"),
        partitions: "",
        allow_both_pkeys: false,
    },
];

impl Example {
    pub fn files(&self) -> Files {
        let Example { topology, partitions, allow_both_pkeys, .. } = *self;
        Files { topology: topology.into(), partitions: partitions.into(), allow_both_pkeys }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub files: Files,
    /// The user's own text that an example or an opened file has last taken the place of.
    pub replaced: Option<Files>,
}

impl Record for Saved {
    const FORMAT: u32 = 1;
}

impl Default for Saved {
    fn default() -> Self {
        Saved { files: EXAMPLES[0].files(), replaced: None }
    }
}

impl Saved {
    pub fn replace(&mut self, files: Files) {
        let old = std::mem::replace(&mut self.files, files);
        if old.would_lose_to(&self.files) {
            self.replaced = Some(old);
        }
    }

    pub fn bring_back(&mut self) {
        if let Some(files) = self.replaced.take() {
            self.replace(files);
        }
    }
}
