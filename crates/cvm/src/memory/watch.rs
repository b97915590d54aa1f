//! Watches: ranges whose next read or write by the program is noted, with its line. They are not part of the hash.

use std::cell::Cell;
use std::ops::Range;

use super::Memory;
use crate::source::Span;

/// The kind of access that ends a watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
}

/// Names a watch on one memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WatchId(u64);

#[derive(Clone)]
struct Watch {
    id: WatchId,
    bytes: Range<u64>,
    touch: Touch,
    touched_at: Cell<Option<Span>>,
}

#[derive(Clone, Default)]
pub(super) struct Watches {
    all: Vec<Watch>,
    /// Covers them all, so that most accesses cost one comparison.
    hull: Range<u64>,
    /// Where the running thread stands. `None` between runs, when only the embedder has access.
    position: Option<Span>,
    has_news: Cell<bool>,
    made: u64,
}

impl Memory {
    /// Notes the first line of the program that touches any of `bytes` in this way, by itself or by a call.
    pub fn watch(&mut self, bytes: Range<u64>, touch: Touch) -> WatchId {
        self.watches.made += 1;
        let id = WatchId(self.watches.made);
        self.watches.all.push(Watch { id, bytes, touch, touched_at: Cell::new(None) });
        self.fit_hull();
        id
    }

    pub fn unwatch(&mut self, id: WatchId) {
        self.watches.all.retain(|watch| watch.id != id);
        self.fit_hull();
    }

    /// Ends the watches that have been touched, and gives their lines.
    pub fn take_touches(&mut self) -> Vec<(WatchId, Span)> {
        let mut touches = Vec::new();
        if self.watches.has_news.take() {
            touches.extend(
                self.watches.all.iter().filter_map(|watch| Some((watch.id, watch.touched_at.get()?))),
            );
            self.watches.all.retain(|watch| watch.touched_at.get().is_none());
            self.fit_hull();
        }
        touches
    }

    fn fit_hull(&mut self) {
        let ranges = || self.watches.all.iter().map(|watch| &watch.bytes);
        let start = ranges().map(|bytes| bytes.start).min().unwrap_or(0);
        self.watches.hull = start..ranges().map(|bytes| bytes.end).max().unwrap_or(0);
    }

    #[inline(always)]
    pub(crate) fn has_watches(&self) -> bool {
        self.watches.hull.end != 0
    }

    #[inline(always)]
    pub(crate) fn may_be_watched(&self, address: u64, length: u64) -> bool {
        address < self.watches.hull.end && address.saturating_add(length) > self.watches.hull.start
    }

    pub(crate) fn stand_at(&mut self, position: Option<Span>) {
        self.watches.position = position;
    }

    #[inline(always)]
    pub(crate) fn note(&self, address: u64, length: u64, touch: Touch) {
        if self.may_be_watched(address, length) {
            self.note_within_hull(address..address.saturating_add(length), touch);
        }
    }

    #[cold]
    fn note_within_hull(&self, bytes: Range<u64>, touch: Touch) {
        for watch in self.watches.all.iter().filter(|watch| watch.touch == touch) {
            if bytes.start.max(watch.bytes.start) < bytes.end.min(watch.bytes.end) {
                watch.touched_at.set(watch.touched_at.get().or(self.watches.position));
                self.watches.has_news.set(true);
            }
        }
    }
}
