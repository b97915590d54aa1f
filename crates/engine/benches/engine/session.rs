//! The ping-pong in a session that can be rewound, and under a hunt.

use std::time::{Duration, Instant};

use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Hunt, Session, Stops};

use crate::measure::{cost, percentile, timed};
use crate::ping_pong::{between_two, files};
use crate::table::{duration, grouped, heading, megabytes, row};

/// As the page works.
const SLICE: Duration = Duration::from_millis(30);
const SEEKS: usize = 100;

pub fn measure() {
    let columns =
        ["Round trips", "Steps", "Compile and run", "Longest slice", "Seek, 95th percentile", "Peak heap"];
    heading("The ping-pong in a session", &columns);
    for rounds in [1_000, 1_500, 15_000] {
        let ((mut session, longest), run) = cost(|| finished(rounds));
        let steps = session.length();
        // 37 and 100 have no common factor, so this jumps about and reaches every hundredth of the run.
        let seek = |index: usize| timed(|| session.seek(index * 37 % SEEKS * (steps / SEEKS))).1;
        let (seek, seeks) = cost(|| percentile(95, (0..SEEKS).map(seek).collect()));
        let peak = run.peak_bytes.max(seeks.peak_bytes.saturating_add_signed(run.kept_bytes));
        let [time, longest, seek] = [run.time, longest, seek].map(duration);
        row(&[&grouped(rounds), &grouped(steps as u64), &time, &longest, &seek, &megabytes(peak)]);
    }
    heading("A hunt over 10 round trips", &["Runs", "Steps", "Time"]);
    let hunt = || Hunt::new(&files(), &between_two(10), Hunt::USUAL_RUNS).expect("the C compiles").finish();
    let (report, time) = timed(hunt);
    row(&[&grouped(report.runs), &grouped(report.steps), &duration(time)]);
}

/// Runs the ping-pong to its end in slices, and says how long the longest took.
pub fn finished(rounds: u64) -> (Session, Duration) {
    let mut session = Session::of_program(&files(), &between_two(rounds)).expect("the C compiles");
    let mut longest = Duration::ZERO;
    while session.status() == Status::Running {
        let slice = Instant::now();
        session.run(&Stops::default(), &mut || slice.elapsed() < SLICE);
        longest = longest.max(slice.elapsed());
    }
    assert_eq!(session.status(), Status::Finished);
    (session, longest)
}
