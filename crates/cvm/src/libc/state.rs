//! What the library remembers between calls. Locks and the like live in the program's own memory.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use super::random::Random;
use super::sort::Sort;
use super::stdio::Input;
use super::threads::Threads;
use crate::source::Span;

#[derive(Clone, Default)]
pub(crate) struct State {
    pub(super) exit_handlers: Vec<u64>,
    /// Where `strtok` goes on.
    pub(super) next_token: u64,
    /// From each name to the address of its value.
    pub(super) environment: BTreeMap<Vec<u8>, u64>,
    pub(super) input: Input,
    pub(super) random: Random,
    /// The `qsort` calls in progress, innermost last.
    pub(super) sorts: Vec<Sort>,
    pub(super) threads: Threads,
    /// The library's own objects in memory. Not hashed: memory covers them.
    pub(super) statics: BTreeMap<String, u64>,
    /// Call sites that have been warned about. Not hashed: the program cannot see it.
    pub(super) noted: BTreeSet<Span>,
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
        self.input.feed(&mut feed);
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
