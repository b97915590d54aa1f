//! A program's files, and the hosts that run it.

use std::collections::{BTreeMap, BTreeSet};

use engine::{HostOptions, RunOptions, Texts};
use serde::{Deserialize, Serialize};

use super::outline::include_folders;
use super::settings::{PARTITIONS, Settings};

pub(crate) const MOST_HOSTS: usize = 8;
pub(crate) const MOST_FILES: usize = 100;
/// With its folder in front, it still fits a tar header.
const LONGEST_PATH: usize = 90;
/// Older ones are forgotten.
const MOST_DELETED: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Project {
    pub files: BTreeMap<String, Content>,
    /// In the order in which they start.
    pub hosts: Vec<Host>,
    /// Whether the hosts are the page's guess, which it may revise.
    pub is_guessed: bool,
    pub stepped_over: Vec<String>,
    /// Files that were deleted or replaced, oldest first.
    pub deleted: Vec<(String, Content)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Content {
    Text(String),
    Bytes(#[serde(with = "hex")] Vec<u8>),
}

/// `arguments` and `defines` are as typed: a shell's words, which may not parse.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    pub name: String,
    /// The first names the program.
    pub units: Vec<String>,
    pub arguments: String,
    pub defines: String,
    /// What standard input starts with.
    pub input: String,
    /// The data files that it does not have.
    pub withheld: BTreeSet<String>,
    pub is_held: bool,
    pub is_unplugged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Unit,
    Header,
    Data,
}

impl Kind {
    pub fn of(path: &str) -> Kind {
        match path.rsplit_once('.').map(|(_, extension)| extension) {
            Some("c" | "C") => Kind::Unit,
            Some("h" | "H") => Kind::Header,
            _ => Kind::Data,
        }
    }
}

/// "src/net/a.c" is in "src/net/".
pub(super) fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// "src/net/a.c" as "a".
pub(crate) fn stem(path: &str) -> &str {
    let name = &path[folder(path).len()..];
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(super) fn check_path(path: &str) -> Result<(), String> {
    if path.is_empty() || path.len() > LONGEST_PATH {
        Err(format!("a file's name has from 1 to {LONGEST_PATH} bytes"))
    } else if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        Err("a file's name is a path within the program, such as `src/a.c`".into())
    } else if path.contains(|letter: char| letter.is_control() || "\\`<>".contains(letter)) {
        Err("a file's name holds no backslash, backtick, angle bracket or control character".into())
    } else {
        Ok(())
    }
}

impl Content {
    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = self { Some(text) } else { None }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Content::Text(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes,
        }
    }
}

impl Project {
    pub fn texts(&self) -> impl Iterator<Item = (&String, &str)> {
        self.files.iter().filter_map(|(path, content)| Some((path, content.text()?)))
    }

    pub fn paths(&self, kind: Kind) -> impl Iterator<Item = &String> {
        self.files.keys().filter(move |path| Kind::of(path) == kind)
    }

    /// Says why no file can be added under this name.
    pub(super) fn check_new(&self, path: &str) -> Result<(), String> {
        check_path(path)?;
        let is_within =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|it| it.starts_with('/'));
        match self
            .files
            .keys()
            .find(|other| *other == path || is_within(other, path) || is_within(path, other))
        {
            Some(other) => Err(format!("the name is taken by `{other}`")),
            None if self.files.len() >= MOST_FILES => {
                Err(format!("a program has at most {MOST_FILES} files"))
            }
            None => Ok(()),
        }
    }

    /// A file that it replaces can be restored.
    pub(super) fn add(&mut self, path: String, content: Content) {
        if let Some(old) = self.files.insert(path.clone(), content).filter(|old| *old != self.files[&path]) {
            self.remember(path, old);
        }
    }

    /// Hosts keep its name, so that restoring it puts it back in their lists.
    pub(super) fn delete(&mut self, path: &str) {
        if let Some((path, content)) = self.files.remove_entry(path) {
            let earlier = self.deleted.len();
            self.remember(path, content);
            self.forget_oldest(earlier);
        }
    }

    /// Follows a change, before which `earlier` files could be restored. All that it took away still can be.
    pub(super) fn forget_oldest(&mut self, earlier: usize) {
        let kept = MOST_DELETED.max(earlier).max(self.deleted.len() - earlier);
        self.deleted.drain(..self.deleted.len().saturating_sub(kept));
    }

    fn remember(&mut self, path: String, content: Content) {
        if !content.bytes().is_empty() {
            self.deleted.push((path, content));
        }
    }

    /// It changes places with a file that has taken its name.
    pub(super) fn restore(&mut self, index: usize) -> Result<String, String> {
        let (path, _) = self.deleted.get(index).ok_or("there is no such file")?;
        if !self.files.contains_key(path) {
            self.check_new(path)?;
        }
        let (path, content) = self.deleted.remove(index);
        self.add(path.clone(), content);
        Ok(path)
    }

    pub(super) fn rename(&mut self, from: &str, to: &str) -> Result<(), String> {
        let content = self.files.remove(from).ok_or("there is no such file")?;
        let is_unfit = content.text().is_none() && Kind::of(to) != Kind::Data;
        let verdict =
            if is_unfit { Err("a binary file cannot be C source".into()) } else { self.check_new(to) };
        self.files.insert(if verdict.is_ok() { to } else { from }.to_owned(), content);
        verdict?;
        for host in self.hosts.iter_mut().filter(|_| from != to) {
            host.units.retain(|unit| unit != to);
            if host.withheld.remove(from) {
                host.withheld.insert(to.to_owned());
            }
        }
        let names = self.hosts.iter_mut().flat_map(|host| &mut host.units).chain(&mut self.stepped_over);
        names.filter(|name| *name == from).for_each(|name| *name = to.to_owned());
        Ok(())
    }

    /// Those of its list that exist.
    pub fn units_of<'a>(&'a self, host: &'a Host) -> impl Iterator<Item = &'a String> {
        host.units.iter().filter(|unit| Kind::of(unit) == Kind::Unit && self.files.contains_key(*unit))
    }

    /// The new host runs `units`, or else what the last one does.
    pub(super) fn add_host(&mut self, units: Option<Vec<String>>) {
        if self.hosts.len() >= MOST_HOSTS {
            return;
        }
        if let [only] = &mut self.hosts[..]
            && only.name == "host"
        {
            only.name = "server".into();
        }
        let numbered = (2..).map(|number| format!("client{number}"));
        let mut names = std::iter::once("client".to_owned()).chain(numbered);
        let name = names.find(|name| self.hosts.iter().all(|host| host.name != *name)).unwrap_or_default();
        let host = match units {
            Some(units) => Host { units, ..Host::default() },
            None => self.hosts.last().cloned().unwrap_or_default(),
        };
        self.hosts.push(Host { name, ..host });
    }

    /// What the engine needs. Unless `is_attended`, every host starts by itself.
    pub fn stage(&self, settings: &Settings, is_attended: bool) -> Result<(Disk, RunOptions), String> {
        let hosts = self.hosts.iter().map(|host| self.host_options(host, is_attended));
        let mut options = RunOptions::on_hosts(hosts.collect::<Result<_, _>>()?);
        options.include_dirs = include_folders(self);
        options.stepped_over = self.stepped_over.clone();
        settings.apply(&mut options)?;
        let mut texts: Texts = self.texts().map(|(path, text)| (path.clone(), text.to_owned())).collect();
        texts.insert(PARTITIONS.into(), settings.partitions.clone());
        Ok((Disk(texts), options))
    }

    fn host_options(&self, host: &Host, is_attended: bool) -> Result<HostOptions, String> {
        let mut options = HostOptions::new(&host.name, self.units_of(host));
        if options.units.is_empty() {
            return Err(format!(
                "The host {} has no C file. Choose one under Hosts, in its Set-up.",
                host.name
            ));
        }
        options.is_held = host.is_held && is_attended;
        if !options.is_held {
            options.arguments = host.words()?;
        }
        options.defines = host.definitions()?;
        options.input = host.input.clone().into_bytes();
        if !host.input.is_empty() && !host.input.ends_with('\n') {
            options.input.push(b'\n');
        }
        (options.is_interactive, options.is_unplugged) = (true, host.is_unplugged);
        let given = self.paths(Kind::Data).filter(|path| !host.withheld.contains(*path));
        options.files = given.map(|path| (path.clone(), self.files[path].bytes().to_vec())).collect();
        Ok(options)
    }
}

impl Host {
    pub(super) fn words(&self) -> Result<Vec<String>, String> {
        self.split("arguments", &self.arguments)
    }

    /// Each may be written with or without its `-D`.
    pub(super) fn definitions(&self) -> Result<Vec<String>, String> {
        let words = self.split("-D values", &self.defines)?;
        let bare = words.iter().map(|word| word.strip_prefix("-D").unwrap_or(word));
        let checked = |word: &str| match word.starts_with(|first: char| first.is_alphabetic() || first == '_')
        {
            true => Ok(word.to_owned()),
            false => Err(format!("The -D values of {} are NAME or NAME=VALUE, and not `{word}`.", self.name)),
        };
        bare.filter(|word| !word.is_empty()).map(checked).collect()
    }

    fn split(&self, what: &str, text: &str) -> Result<Vec<String>, String> {
        shlex::split(text)
            .ok_or_else(|| format!("The {what} of {} have a quote that is not closed.", self.name))
    }
}

/// The files as the compiler sees them.
pub(crate) struct Disk(Texts);

impl cvm::Files for Disk {
    fn read(&self, path: &str) -> Result<Option<String>, String> {
        let found = self.0.read(path)?;
        match self.0.keys().find(|name| found.is_none() && name.eq_ignore_ascii_case(path)) {
            Some(name) => Err(format!("the file is called \"{name}\", and on Linux letter case counts")),
            None => Ok(found),
        }
    }
}

/// Bytes in JSON, at two characters each.
mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        serializer
            .serialize_str(&digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>())
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        let text = String::deserialize(deserializer)?;
        let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
        (0..text.len()).step_by(2).map(byte).collect::<Option<_>>().ok_or_else(|| D::Error::custom("not hex"))
    }
}
