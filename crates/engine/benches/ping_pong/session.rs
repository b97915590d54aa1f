//! The same ping-pong in a session that can be rewound, and under a hunt.

use std::time::{Duration, Instant};

use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Hunt, RunOptions, Session, Stops, Texts};

use super::peak_memory;

/// As the page works.
const SLICE: Duration = Duration::from_millis(40);
const SEEKS: usize = 100;

pub fn measure(files: &Texts, options_for: impl Fn(u32) -> RunOptions) {
    println!(
        "\nin a session: round trips, steps, time, longest slice, 95th percentile of a seek, peak memory"
    );
    for rounds in [1_000, 10_000, 1_000_000] {
        let start = Instant::now();
        let mut session = Session::of_program(files, &options_for(rounds)).unwrap();
        let mut longest = Duration::ZERO;
        while session.status() == Status::Running {
            let slice = Instant::now();
            session.run(&Stops::default(), &mut || slice.elapsed() < SLICE);
            longest = longest.max(slice.elapsed());
        }
        assert_eq!(session.status(), Status::Finished);
        let (time, steps) = (start.elapsed(), session.length());
        let seek = |index: usize| {
            let start = Instant::now();
            // 37 and 100 have no common factor, so this jumps about and reaches every hundredth of the run.
            session.seek(index * 37 % SEEKS * (steps / SEEKS));
            start.elapsed()
        };
        let mut seeks: Vec<_> = (0..SEEKS).map(seek).collect();
        seeks.sort();
        let (seek, memory) = (seeks[SEEKS * 95 / 100], peak_memory().unwrap_or_default());
        println!("{rounds:>9} {steps:>11} {time:>10.2?} {longest:>10.1?} {seek:>10.1?} {memory:>12}");
    }
    let start = Instant::now();
    let report = Hunt::new(files, &options_for(10), Hunt::USUAL_RUNS).unwrap().finish();
    println!(
        "\na hunt of 10 round trips: {} runs, {} steps, {:.2?}",
        report.runs,
        report.steps,
        start.elapsed()
    );
}
