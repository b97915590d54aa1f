//! Decides when a run has gone as far as its [`Pace`] allows.

use crate::host::{Pace, Split};
use crate::memory::{Memory, ObjectKind};

pub(super) struct Meter<'a> {
    /// How many more statements may start.
    pub fuel: u64,
    pub pause_in: &'a [bool],
    split: Split,
    own_block: Option<u64>,
    /// The next shared operation is one too many.
    armed: bool,
    pub touched_shared: bool,
}

impl<'a> Meter<'a> {
    pub(super) fn new(pace: Pace<'a>) -> Meter<'a> {
        let Pace { statements, pause_in, split, own_block } = pace;
        Meter { fuel: statements, pause_in, split, own_block, armed: false, touched_shared: false }
    }

    /// Allows no statement and nothing that another thread could notice.
    pub(super) fn idle() -> Meter<'a> {
        Meter { armed: true, ..Meter::new(Pace { split: Split::Always, ..Pace::fuel(0) }) }
    }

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
    pub(super) fn admits_read(&mut self, memory: &Memory, address: u64) -> bool {
        memory.record_near(address).is_some_and(|record| {
            record.kind == ObjectKind::ReadOnly || Some(record.address) == self.own_block
        }) || self.admits(false)
    }
}
