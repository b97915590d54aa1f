//! What the library remembers between calls. Locks and the like live in the program's own memory.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::cancel::Cancellation;
use super::getopt::Progress;
use super::random::Random;
use super::sort::Sort;
use super::streams::Streams;
use super::threads::Threads;
use crate::memory::{Hashed, digest};
use crate::source::Span;

#[derive(Clone, Default)]
pub(crate) struct State {
    pub(super) exit_handlers: Vec<u64>,
    /// Where `strtok` goes on.
    pub(super) next_token: u64,
    /// From each name to the address of its value.
    pub(super) environment: BTreeMap<Vec<u8>, u64>,
    pub(super) streams: Streams,
    pub(super) options: Progress,
    /// From the start of each mapping to its size.
    pub(super) mappings: BTreeMap<u64, u64>,
    pub(super) cancellation: Cancellation,
    pub(super) random: Random,
    /// The `qsort` calls in progress, innermost last.
    pub(super) sorts: Vec<Sort>,
    pub(super) threads: Threads,
    /// The last part of `argv[0]`. Not hashed: it never changes.
    pub(super) program_name: String,
    /// Call sites that have been warned about. Not hashed: the program cannot see it.
    pub(super) noted: BTreeSet<Span>,
}

/// A [`State`] that clones share, with its digest, until a call changes it. Most calls do not.
#[derive(Clone)]
pub(crate) struct Library(Rc<Hashed<State>>);

impl Library {
    pub(crate) fn new(command: &str) -> Library {
        let program_name = command.rsplit('/').next().unwrap_or(command).into();
        Library(Hashed::new(State { program_name, ..State::default() }))
    }
}

impl Deref for Library {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl DerefMut for Library {
    fn deref_mut(&mut self) -> &mut State {
        Hashed::edit(&mut self.0)
    }
}

impl Hash for Library {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&self.0.cached(|state| digest(|hasher| state.hash(hasher))).to_le_bytes());
    }
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let mut feed = Feed(hasher);
        feed.list(self.exit_handlers.iter().copied());
        feed.word(self.next_token);
        feed.word(self.environment.len() as u64);
        for (name, &value) in &self.environment {
            feed.list(name.iter().map(|&byte| byte.into()));
            feed.word(value);
        }
        self.streams.feed(&mut feed);
        self.options.feed(&mut feed);
        feed.list(self.mappings.keys().copied());
        self.cancellation.feed(&mut feed);
        self.random.feed(&mut feed);
        feed.word(self.sorts.len() as u64);
        self.sorts.iter().for_each(|sort| sort.feed(&mut feed));
        self.threads.feed(&mut feed);
    }
}

/// Hashes only 64-bit words, so that the stream is the same on every target.
pub(super) struct Feed<'a>(&'a mut dyn Hasher);

impl Feed<'_> {
    pub(super) fn word(&mut self, word: u64) {
        self.0.write_u64(word);
    }

    pub(super) fn list(&mut self, words: impl IntoIterator<Item = u64>) {
        let mut count = 0;
        for word in words {
            self.word(word);
            count += 1;
        }
        self.word(count);
    }
}
