//! All of a learner's records in one file. Importing one only ever adds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::record::{Record, Unreadable};
use super::{course, fabric, sandbox};

const KIND: &str = "rdma-lab-progress";
const FORMAT: u32 = 1;

/// Stored text by page, such as "lesson/some-id".
pub(crate) type Records = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    #[serde(default)]
    learner: String,
    #[serde(default)]
    records: BTreeMap<String, Box<RawValue>>,
    /// What is not even JSON, so that somebody can still rescue its text.
    #[serde(default)]
    damaged: Records,
}

/// What importing a file comes to.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Import {
    pub writes: Records,
    /// Each page that stays as it is, and why.
    pub skipped: Vec<(String, &'static str)>,
}

type Join = fn(Option<&str>, &str) -> Result<String, &'static str>;

/// `None` for a key that holds a preference and no work.
fn join_for(page: &str) -> Option<Join> {
    match page.split('/').next()? {
        "lesson" | "folder" | "visited-lesson" => Some(join::<course::Saved>),
        "sandbox" | "visited-program" => Some(join::<sandbox::Work>),
        "fabric" => Some(join::<fabric::Saved>),
        _ => None,
    }
}

fn join<Work: Record>(here: Option<&str>, incoming: &str) -> Result<String, &'static str> {
    let theirs = Work::parse(incoming).map_err(|why| match why {
        Unreadable::Damaged => "the file's record is damaged",
        Unreadable::Newer => "the file's record is from a newer lab",
    })?;
    let Some(here) = here else { return Ok(incoming.to_owned()) };
    let mut ours = Work::parse(here).or(Err("this browser's own record cannot be read"))?;
    let is_joined = ours == theirs || ours.absorb(theirs);
    is_joined.then(|| ours.to_json()).ok_or("this browser has other work there")
}

pub(crate) fn export(learner: &str, stored: Records) -> String {
    let (records, damaged) = Default::default();
    let mut file =
        File { format: KIND.into(), version: FORMAT, learner: learner.trim().into(), records, damaged };
    for (page, text) in stored.into_iter().filter(|(page, _)| join_for(page).is_some()) {
        match RawValue::from_string(text.clone()) {
            Ok(record) => drop(file.records.insert(page, record)),
            Err(_) => drop(file.damaged.insert(page, text)),
        }
    }
    serde_json::to_string_pretty(&file).expect("every map has string keys")
}

pub(crate) fn import(text: &str, stored: &Records) -> Result<Import, String> {
    let file = serde_json::from_str(text).ok().filter(|file: &File| file.format == KIND);
    let file = file.ok_or("it is not a file that Export made, or it is cut short")?;
    if file.version != FORMAT {
        return Err(format!("it is in format {}, and this lab reads format {FORMAT}", file.version));
    }
    let mut import = Import::default();
    for (page, record) in file.records {
        let join = join_for(&page).ok_or("this lab has no such page");
        match join.and_then(|join| join(stored.get(&page).map(String::as_str), record.get())) {
            Ok(joined) => drop(import.writes.insert(page, joined)),
            Err(why) => import.skipped.push((page, why)),
        }
    }
    import.skipped.extend(file.damaged.into_keys().map(|page| (page, "the file's record is damaged")));
    Ok(import)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVED: &str = include_str!("course/tests/saved-v1.json");

    fn records<const N: usize>(entries: [(&str, &str); N]) -> Records {
        entries.map(|(page, text)| (page.into(), text.into())).into()
    }

    fn saved(goal: &str, draft: &str) -> String {
        let mut saved = course::Saved::default();
        saved.reached.insert(goal.into());
        saved.drafts_mut("a.c").adopt("original", draft.into());
        saved.to_json()
    }

    #[test]
    fn an_export_comes_back_whole_and_owns_up_to_damage() {
        let file =
            export("A", records([("lesson/x", SAVED.trim()), ("lesson/y", "{cut"), ("theme", "dark")]));
        assert!(file.contains("{cut") && !file.contains("dark"));
        let import = import(&file, &Records::new()).unwrap();
        assert_eq!(import.writes, records([("lesson/x", SAVED.trim())]));
        assert_eq!(import.skipped, [("lesson/y".to_owned(), "the file's record is damaged")]);
    }

    #[test]
    fn importing_keeps_both_sides_and_twice_is_once() {
        let file = export("", records([("lesson/x", &saved("a/one", "theirs"))]));
        let once = import(&file, &records([("lesson/x", &saved("a/two", "ours"))])).unwrap().writes;
        assert!(["a/one", "a/two", "theirs", "ours"].iter().all(|kept| once["lesson/x"].contains(kept)));
        assert_eq!(import(&file, &once).unwrap().writes, once);
    }

    #[test]
    fn a_record_that_cannot_be_read_is_never_replaced() {
        let file = export("", records([("lesson/x", SAVED)]));
        let import = import(&file, &records([("lesson/x", "{cut")])).unwrap();
        assert!(import.writes.is_empty() && import.skipped.len() == 1);
    }

    #[test]
    fn other_files_are_refused_by_cause() {
        assert!(import("{}", &Records::new()).unwrap_err().contains("not a file that Export made"));
        let newer = export("", Records::new()).replace("\"version\": 1", "\"version\": 2");
        assert!(import(&newer, &Records::new()).unwrap_err().contains("format 2"));
    }
}
