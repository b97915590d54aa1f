//! Time and memory at a usual size, and at ten times that.

use crate::measure::{Cost, cost};
use crate::ping_pong::{between_two, cost_of, in_pairs};
use crate::table::{duration, grouped, heading, megabytes, row};
use crate::{session, subnet};

pub fn measure() {
    heading("At ten times the size", &["Job", "Size", "Time", "Growth", "Peak heap", "Growth"]);
    let of = |count: u64, noun: &str| format!("{} {noun}", grouped(count));
    compare("Ping-pong", [10_000, 100_000], |rounds| {
        (of(rounds, "round trips"), cost_of(&between_two(rounds)))
    });
    compare("Ping-pong in a session", [1_500, 15_000], |rounds| {
        let ((session, _), cost) = cost(|| session::finished(rounds));
        (of(session.length() as u64, "steps"), cost)
    });
    compare("2,000 round trips in each pair", [6, 60], |hosts| {
        (of(hosts, "hosts"), cost_of(&in_pairs(hosts, 1, 2_000)))
    });
    compare("10 round trips on each QP", [500, 5_000], |qps| {
        (of(qps, "QPs"), cost_of(&in_pairs(2, qps, 10)))
    });
    compare("Fat tree from file to routed", [36, 114], |ports| subnet::cost_with(ports as usize));
}

fn compare(job: &str, sizes: [u64; 2], measure: impl Fn(u64) -> (String, Cost)) {
    let (size, usual) = measure(sizes[0]);
    row(&[&job, &size, &duration(usual.time), &"", &megabytes(usual.peak_bytes), &""]);
    let (size, large) = measure(sizes[1]);
    let growths =
        [large.time.div_duration_f64(usual.time), large.peak_bytes as f64 / usual.peak_bytes as f64];
    let [slower, larger] = growths.map(|growth| format!("{growth:.1}×"));
    row(&[&"", &size, &duration(large.time), &slower, &megabytes(large.peak_bytes), &larger]);
}
