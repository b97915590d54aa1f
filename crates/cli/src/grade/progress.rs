//! The file that a learner exports from the site. Fields that grading does not need are ignored.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::disk;

const FORMAT: &str = "rdma-lab-progress";
/// Of the file, and of a record.
const VERSION: u64 = 1;

#[derive(Deserialize)]
pub struct Progress {
    #[serde(default)]
    pub learner: String,
    records: BTreeMap<String, Value>,
    /// What the site itself could not read.
    #[serde(default)]
    damaged: BTreeMap<String, Value>,
}

/// A learner's work on one lesson.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Work {
    pub acts_done: u32,
    pub act_count: u32,
    pub files: BTreeMap<String, Drafts>,
}

#[derive(Deserialize)]
pub struct Drafts {
    pub chosen: Version,
    pub drafts: Vec<Draft>,
}

#[derive(Deserialize)]
pub struct Draft {
    pub version: Version,
    pub text: String,
}

#[derive(PartialEq, Deserialize)]
pub struct Version {
    pub variant: String,
    draft: u32,
}

impl Progress {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = disk::read_bytes(path)?;
        Self::parse(&bytes).map_err(|why| format!("{}: {why}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        // `decode` knows how editors save text, but takes only as much as one source file may hold.
        let document: Value = serde_json::from_slice(bytes).or_else(|_| {
            serde_json::from_str(&cvm::decode(bytes)?).map_err(|error| match error.is_eof() {
                true => "the file is cut short; ask for a new export".to_owned(),
                false => format!("this is not JSON: {error}"),
            })
        })?;
        if document["format"] != FORMAT {
            return Err("this is not an export of progress from RDMA Lab".into());
        }
        check_version(&document, "file")?;
        Self::deserialize(document).map_err(|error| format!("the file is damaged: {error}"))
    }

    /// The keys of the records that belong to lessons, each with the lesson's id.
    pub fn lessons(&self) -> impl Iterator<Item = (&str, &str)> {
        self.records.keys().chain(self.damaged.keys()).filter_map(|key| {
            let (kind, id) = key.split_once('/')?;
            ["lesson", "folder"].contains(&kind).then_some((key.as_str(), id))
        })
    }

    /// `None` if the learner has not started.
    pub fn work(&self, key: &str) -> Option<Result<Work, String>> {
        let Some(record) = self.records.get(key) else {
            return self.damaged.contains_key(key).then(|| Err("the site could not read the record".into()));
        };
        let work =
            || Work::deserialize(&record["work"]).map_err(|error| format!("the record is damaged: {error}"));
        Some(check_version(record, "record").and_then(|()| work()))
    }
}

fn check_version(document: &Value, what: &str) -> Result<(), String> {
    match document["version"].as_u64() {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => {
            Err(format!("the {what} is in version {newer}, and this rdmalab reads version {VERSION}"))
        }
        _ => Err(format!("the {what} is damaged: it has no version")),
    }
}
