//! `lesson.toml` as it is written: every mistake in its shape, and the line of each value.
//!
//! A path names a value by its keys and indexes, as in `act/0/goal/1/run`. Serde stops at the first mistake, so
//! each one is noted and patched over, and the reading starts again.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::manifest::Manifest;
use super::reader::{Error, Node, read};
use super::{FORMAT, MANIFEST, Mistake, limits};
use crate::words::listed;

const MOST_MISTAKES: usize = 100;
/// What is tried in turn for a required value: one of each type that the manifest requires.
const STAND_INS: [&str; 6] = ["'0'", "0", "[]", "{}", "'neutral'", "'fabric'"];
const NOWHERE: Range<usize> = usize::MAX..usize::MAX;
/// Other parts depend on these keys, and on the root's arrays. Without them, good references would look bad.
const LOAD_BEARING: [&str; 7] = ["name", "editable", "replaces", "required", "hosts", "choices", "pkeys_of"];

pub(super) struct Document<'t> {
    text: &'t str,
    root: Node<'t>,
    /// The paths of the values that were dropped or made up.
    patched: Vec<String>,
    pub mistakes: Vec<Mistake>,
}

impl<'t> Document<'t> {
    pub fn parse(text: &'t str) -> Self {
        let refusal = limits::check_manifest(text).err();
        let (table, errors) = DeTable::parse_recoverable(if refusal.is_some() { "" } else { text });
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let mut document = Self { text, root, patched: Vec::new(), mistakes: Vec::from_iter(refusal) };
        for error in errors.iter().take(MOST_MISTAKES) {
            // The parser may stumble several times over one slip.
            let line = document.line_at(error.span().map_or(0, |span| span.start));
            if document.mistakes.iter().all(|earlier| earlier.line != Some(line)) {
                // It takes a bare word for a misspelt `true`, `false`, `inf` or `nan`.
                let is_bare =
                    ["invalid boolean", "invalid float"].iter().any(|it| error.message().starts_with(it));
                let message = if is_bare {
                    "this is not a number, `true` or `false`; text must be quoted"
                } else {
                    error.message()
                };
                document.mistakes.push(Mistake::new(MANIFEST, line, message));
            }
        }
        document
    }

    /// `None` if it is too broken for its parts to be checked against each other.
    pub fn manifest(&mut self) -> Option<Manifest> {
        if !self.mistakes.is_empty() {
            return None;
        }
        // The version comes first, so that a newer file is not blamed for its new keys.
        let format = self.root.get_ref().get("format").and_then(|format| format.get_ref().as_integer());
        if let Some(format) = format.map(ToString::to_string).filter(|format| *format != FORMAT.to_string()) {
            self.note(
                "format",
                format!("the lesson is in format {format}, and this lab reads format {FORMAT}"),
            );
            return None;
        }
        let mut attempt = 0;
        while self.mistakes.len() < MOST_MISTAKES {
            let error = match read(&self.root) {
                Ok(manifest) => {
                    return (!self.patched.iter().any(|path| is_load_bearing(path))).then_some(manifest);
                }
                Err(error) => error,
            };
            attempt = if error.span() == Some(NOWHERE) { attempt + 1 } else { 0 };
            if attempt == 0 { self.patch(&error) } else { self.stand_in(attempt) }?;
        }
        None
    }

    /// Records a mistake at a value, unless it only follows from one that is recorded.
    pub fn note(&mut self, path: &str, message: impl Into<String>) {
        let follows = self.patched.iter().any(|patched| contains(patched, path) || contains(path, patched));
        if !follows && self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(Mistake::new(MANIFEST, self.line_of(path), message));
        }
    }

    /// The line of a value, or else of the nearest table around it.
    pub fn line_of(&self, path: &str) -> u32 {
        let mut node = &self.root;
        for part in path.split('/') {
            let child = match node.get_ref() {
                DeValue::Array(items) => part.parse().ok().and_then(|index: usize| items.get(index)),
                value => value.get(part),
            };
            let Some(child) = child.filter(|child| child.span() != NOWHERE) else { break };
            node = child;
        }
        self.line_at(node.span().start)
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u32 + 1
    }

    /// Records `error`, and changes the document so that it does not arise again. `None` if it cannot.
    fn patch(&mut self, error: &Error) -> Option<()> {
        let (message, span) = (error.message(), error.span().unwrap_or(0..0));
        let line = self.line_at(span.start);
        let mut quoted = message.split('`').skip(1).step_by(2);
        let key = quoted.next().unwrap_or_default();
        if message.starts_with("missing field `") {
            let is_it =
                |_: Option<Range<usize>>, node: &Node| node.get_ref().is_table() && node.span() == span;
            let path = join(&find(&self.root, "", &is_it).unwrap_or_default(), key);
            if !self.patched.contains(&path) {
                self.mistakes.push(Mistake::new(MANIFEST, line, format!("the key `{key}` is missing")));
            } else if self.entry(&path).is_none_or(|(table, key)| table.contains_key(key)) {
                return None;
            }
            self.patched.push(path);
            return self.stand_in(0);
        }
        let is_unknown = message.starts_with("unknown field `");
        let known: Vec<&str> = quoted.filter(|_| is_unknown).collect();
        let meant = known
            .iter()
            .copied()
            .filter(|known| is_slip(key, known))
            .min_by_key(|known| strsim::osa_distance(key, known));
        let message = match meant {
            Some(meant) => format!("unknown key `{key}`; did you mean `{meant}`?"),
            None if is_unknown => format!("unknown key `{key}`; the keys here are {}", listed(&known, "and")),
            None => message.into(),
        };
        self.mistakes.push(Mistake::new(MANIFEST, line, message));
        let holds_it = |key: Option<Range<usize>>, node: &Node| {
            key.is_some_and(|key| key.contains(&span.start) || node.span().contains(&span.start))
        };
        let path = find(&self.root, "", &holds_it)?;
        let (table, written) = self.entry(&path)?;
        let (written, value) = table.remove_entry(written)?;
        match meant.filter(|meant| !table.contains_key(*meant) && written.get_ref() == key) {
            Some(meant) => drop(table.insert(Spanned::new(written.span(), meant.to_owned().into()), value)),
            None if is_unknown && written.get_ref() == key => {}
            None => self.patched.push(path),
        }
        Some(())
    }

    /// Gives the value that was last patched one of the [`STAND_INS`].
    fn stand_in(&mut self, attempt: usize) -> Option<()> {
        let value = DeValue::parse(STAND_INS.get(attempt)?).ok()?.into_inner();
        let path = self.patched.last()?.clone();
        let (table, key) = self.entry(&path)?;
        table.insert(Spanned::new(NOWHERE, key.to_owned().into()), Spanned::new(NOWHERE, value));
        Some(())
    }

    /// The table that holds `path`, and the key in it.
    fn entry<'p>(&mut self, path: &'p str) -> Option<(&mut DeTable<'t>, &'p str)> {
        let (parents, key) = path.rsplit_once('/').unwrap_or(("", path));
        let mut node = &mut self.root;
        for part in parents.split('/').filter(|part| !part.is_empty()) {
            node = match node.get_mut() {
                DeValue::Table(table) => table.get_mut(part)?,
                DeValue::Array(items) => items.get_mut(part.parse::<usize>().ok()?)?,
                _ => return None,
            };
        }
        if let DeValue::Table(table) = node.get_mut() { Some((table, key)) } else { None }
    }
}

/// The path of the innermost value under `node` that `is_it`, given the span of its key if it has one.
fn find(node: &Node, path: &str, is_it: &dyn Fn(Option<Range<usize>>, &Node) -> bool) -> Option<String> {
    let search = |name: &str, key, child| {
        let path = join(path, name);
        find(child, &path, is_it).or_else(|| is_it(key, child).then_some(path))
    };
    match node.get_ref() {
        DeValue::Table(table) => {
            table.iter().find_map(|(key, child)| search(key.get_ref(), Some(key.span()), child))
        }
        DeValue::Array(items) => {
            (0..).zip(items).find_map(|(index, child): (usize, _)| search(&index.to_string(), None, child))
        }
        _ => None,
    }
}

pub(super) fn join(path: &str, rest: &str) -> String {
    if path.is_empty() || rest.is_empty() { [path, rest].concat() } else { format!("{path}/{rest}") }
}

fn contains(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn is_load_bearing(path: &str) -> bool {
    let is_act_id = path.starts_with("act/") && path.ends_with("/id") && !path.contains("goal");
    is_act_id
        || ["input", "scenario", "variant", "act"].contains(&path)
        || path.rsplit('/').next().is_some_and(|key| LOAD_BEARING.contains(&key))
}

fn is_slip(written: &str, known: &str) -> bool {
    written.len() < 64 && strsim::osa_distance(&written.to_lowercase(), known) <= (known.len() / 4).max(1)
}
