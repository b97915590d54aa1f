//! `qsort` and `bsearch`, which leave for the program's comparison function and are re-entered.

use super::state::Feed;
use super::{Context, Outcome, Row, Table, done};
use crate::fault::{Fault, FaultKind};
use crate::host::Flow;
use crate::memory::Shape;

/// The most elements that one `qsort` takes.
const MAX_SORTED: u64 = 1 << 22;
/// A library function that compares starts no statement, so the sort pauses after this many calls of one.
const CALLS_BETWEEN_PAUSES: u64 = 1024;
/// The phase after such a pause. A later one counts the calls since.
const PAUSED: u64 = 1;

pub(super) const TABLES: &[Table] = &[Table::new("stdlib.h", ROWS)];

const ROWS: &[Row] = &[
    ("void qsort(void *, size_t, size_t, int (*)(const void *, const void *))", |c| sort(c, None)),
    ("void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *)", |c| {
        sort(c, Some(c.arg(4)?))
    }),
    (
        "void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *))",
        bsearch,
    ),
];

/// A merge sort of the elements' indices, so it is stable like glibc's. Elements move only at the end.
#[derive(Clone)]
pub(super) struct Sort {
    thread: u32,
    /// Sorted within each stretch of `width` indices.
    order: Vec<u32>,
    merged: Vec<u32>,
    width: usize,
    /// How many have been taken from the left one of the two stretches being merged.
    taken_left: usize,
}

impl Sort {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.list([self.thread.into(), self.width as u64, self.taken_left as u64]);
        feed.list(self.order.iter().chain(&self.merged).map(|&index| index.into()));
    }

    /// What is left of the two stretches being merged.
    fn remaining(&self) -> (&[u32], &[u32]) {
        let taken = self.merged.len() % (2 * self.width);
        let pair = &self.order[self.merged.len() - taken..];
        let (left, right) = pair[..pair.len().min(2 * self.width)].split_at(pair.len().min(self.width));
        (&left[self.taken_left..], &right[taken - self.taken_left..])
    }

    fn take(&mut self, from_left: bool) {
        let (left, right) = self.remaining();
        self.merged.push(if from_left { left[0] } else { right[0] });
        self.taken_left += usize::from(from_left);
        if self.merged.len() == self.order.len() {
            std::mem::swap(&mut self.order, &mut self.merged);
            self.merged.clear();
            self.width *= 2;
        }
        if self.merged.len().is_multiple_of(2 * self.width) {
            self.taken_left = 0;
        }
    }

    /// Merges until two elements must be compared; None once the order is final.
    fn next_pair(&mut self) -> Option<[u32; 2]> {
        while self.width < self.order.len() {
            match self.remaining() {
                ([left, ..], [right, ..]) => return Some([*left, *right]),
                (left, _) => self.take(!left.is_empty()),
            }
        }
        None
    }
}

fn sort(c: &mut Context, extra: Option<u64>) -> Outcome {
    let [base, count, size, function] = c.args()?;
    let (thread, bytes) = (c.thread(), count.saturating_mul(size));
    let in_progress = c.state.sorts.iter().rposition(|sort| sort.thread == thread);
    let index = match in_progress.filter(|_| c.call.phase() != 0) {
        Some(index) if c.call.phase() == PAUSED => index,
        Some(index) => {
            c.state.sorts[index].take(c.call.checked_return()? as i32 <= 0);
            index
        }
        None if count < 2 => return done(0),
        None => {
            c.memory().check(base, bytes, true)?;
            let waiting: u64 = c.state.sorts.iter().map(|sort| sort.order.len() as u64).sum();
            if count.saturating_add(waiting) > MAX_SORTED {
                let message = format!("qsort is given more than {MAX_SORTED} elements, the lab's limit");
                return Err(Fault::new(FaultKind::Limit, message));
            }
            let order = (0..count as u32).collect();
            c.state.sorts.push(Sort { thread, order, merged: Vec::new(), width: 1, taken_left: 0 });
            c.state.sorts.len() - 1
        }
    };
    if let Some(pair) = c.state.sorts[index].next_pair() {
        let is_c = c
            .call
            .program()
            .function_at(function)
            .is_some_and(|id| c.call.program().function(id).code().is_some());
        let phase = if is_c { PAUSED } else { c.call.phase().max(PAUSED) } + 1;
        if phase > PAUSED + CALLS_BETWEEN_PAUSES {
            return Ok(Flow::Again { phase: PAUSED });
        }
        let arguments = pair.iter().map(|&element| base + u64::from(element) * size).chain(extra).collect();
        return Ok(Flow::Call { function, arguments, phase });
    }
    let (order, site) = (c.state.sorts.remove(index).order, c.call.span());
    let memory = c.memory_mut();
    let unsorted = memory.push_local(thread, &Shape::unnamed(bytes, site))?;
    memory.copy(unsorted, base, bytes)?;
    for (to, from) in (0..).zip(order) {
        memory.copy(base + to * size, unsorted + u64::from(from) * size, size)?;
    }
    memory.pop_local(unsorted, site);
    done(0)
}

/// The phase holds the answers so far, one bit each under a leading 1, and the range follows from them.
fn bsearch(c: &mut Context) -> Outcome {
    let [key, base, count, size, function] = c.args()?;
    c.memory().check(base, count.saturating_mul(size), false)?;
    let middle_after = |answers: u64| {
        let (mut low, mut high) = (0u64, count.min(1 << 62));
        for bit in (0..answers.ilog2()).rev() {
            let middle = low.midpoint(high);
            if answers >> bit & 1 == 1 { low = middle + 1 } else { high = middle }
        }
        (low < high).then(|| base + low.midpoint(high) * size)
    };
    let phase = match (c.call.phase(), c.call.checked_return()? as i32) {
        (0, _) => 1,
        (answers, 0) => return done(middle_after(answers).unwrap_or(0)),
        (answers, order) => answers << 1 | u64::from(order > 0),
    };
    middle_after(phase)
        .map_or(done(0), |element| Ok(Flow::Call { function, arguments: vec![key, element], phase }))
}
