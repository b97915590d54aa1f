//! What a piece of work costs. Time is by the wall clock. Memory is the bytes asked of the allocator.

use std::hint::black_box;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    /// The most that it held at once.
    pub peak_bytes: u64,
    /// What it held at its end, less what it freed of earlier work.
    pub kept_bytes: i64,
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (black_box(work()), start.elapsed())
}

pub fn cost<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    let mut outcome = None;
    let heap = allocation_counter::measure(|| outcome = Some(timed(work)));
    let (result, time) = outcome.expect("the work has run");
    (result, Cost { time, peak_bytes: heap.bytes_max, kept_bytes: heap.bytes_current })
}

pub fn percentile(percent: usize, mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}

pub fn median(rounds: usize, round: impl FnMut() -> Duration) -> Duration {
    percentile(50, std::iter::repeat_with(round).take(rounds).collect())
}
