//! Decides when a run has gone as far as its [`Pace`] allows.

use std::ops::Range;

use crate::host::{Pace, Split};
use crate::memory::{Memory, ObjectKind};

const WIDEST_SCALAR: u64 = 8;

pub(super) struct Meter<'a> {
    /// How many more statements may start.
    pub fuel: u64,
    /// How many more instructions may start, in a run that counts them.
    pub instructions: u32,
    /// In a sprint, how many more statements may leave the memory's version as it was, and what that last was.
    pub quiet: u64,
    pub version: u64,
    pub has_noted: bool,
    pub pause_in: &'a [bool],
    split: Split,
    own_block: Option<u64>,
    pub exposed: Option<&'a [Range<u64>]>,
    /// The next shared operation is one too many.
    armed: bool,
    pub touched_shared: bool,
}

impl<'a> Meter<'a> {
    pub(super) fn new(pace: Pace<'a>) -> Meter<'a> {
        let Pace { statements, pause_in, split, own_block, exposed } = pace;
        Meter {
            fuel: statements,
            instructions: 0,
            quiet: 0,
            version: 0,
            has_noted: false,
            pause_in,
            split,
            own_block,
            exposed,
            armed: false,
            touched_shared: false,
        }
    }

    /// Allows no statement and nothing that another thread could notice.
    pub(super) fn idle() -> Meter<'a> {
        Meter { armed: true, ..Meter::new(Pace { split: Split::Always, ..Pace::fuel(0) }) }
    }

    #[inline(always)]
    pub(super) fn splits(&self) -> bool {
        self.split != Split::Never
    }

    /// Whether a shared operation may go ahead. If so, it is counted.
    pub(super) fn admits(&mut self, synchronises: bool) -> bool {
        if self.armed {
            return false;
        }
        self.touched_shared = self.splits();
        self.armed = self.split == Split::Always || (self.split == Split::AfterSync && synchronises);
        true
    }

    /// Reading what no other thread can write is not a shared operation.
    #[inline(never)]
    pub(super) fn admits_read(&mut self, memory: &Memory, address: u64) -> bool {
        memory.record_near(address).is_some_and(|record| {
            record.kind == ObjectKind::ReadOnly || Some(record.address) == self.own_block
        }) || self.admits_access(address, WIDEST_SCALAR)
    }

    #[inline(never)]
    pub(super) fn admits_write(&mut self, address: u64) -> bool {
        self.admits_access(address, WIDEST_SCALAR)
    }

    pub(super) fn admits_copy(&mut self, to: u64, from: u64, size: u64) -> bool {
        !(self.is_exposed(to, size) || self.is_exposed(from, size)) || self.admits(false)
    }

    fn admits_access(&mut self, address: u64, size: u64) -> bool {
        !self.is_exposed(address, size) || self.admits(false)
    }

    fn is_exposed(&self, address: u64, size: u64) -> bool {
        let overlaps = |bytes: &Range<u64>| address < bytes.end && bytes.start < address.saturating_add(size);
        self.exposed.is_none_or(|exposed| exposed.iter().any(overlaps))
    }
}
