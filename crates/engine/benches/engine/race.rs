//! Check on the IPoIB race with its driver fixed, at the lesson's size and at a million states, beside SPIN.

use std::rc::Rc;

use rdma_lab_engine::{Check, Inputs, Lesson, Verdict};

use crate::measure::{cost, timed};
use crate::table::{duration, grouped, heading, megabytes, per_second, row};
use crate::{lessons, spin};

/// Peers, and slots in each ring.
const SIZES: [(u32, u32); 2] = [(2, 2), (3, 8)];
/// The statements between two looks at the heap.
const SLICE: u64 = 200;

pub fn measure() {
    let columns = [
        "Checker",
        "Peers",
        "Slots",
        "States",
        "Compile",
        "Search",
        "States a second",
        "Bytes a state",
        "Peak heap",
    ];
    heading("The IPoIB race", &columns);
    for (peers, slots) in SIZES {
        check(peers, slots);
        match spin::verify(peers, slots) {
            Ok(spin::Verified { states, bytes, build, search }) => {
                let (rate, [build, search]) = (per_second(states, search), [build, search].map(duration));
                row(&[
                    &"SPIN",
                    &peers,
                    &slots,
                    &grouped(states),
                    &build,
                    &search,
                    &rate,
                    &(bytes / states),
                    &"",
                ]);
            }
            Err(why) => row(&[&"SPIN", &peers, &slots, &format!("not measured: {why}")]),
        }
    }
}

fn check(peers: u32, slots: u32) {
    let lesson = Rc::new(crowded(peers, slots));
    let edits = lesson.edits_for(lesson.variant("on-stack").expect("the lesson has that fix"));
    let own_cpu = Inputs::from([("napi".into(), 1)]);
    let (check, build) = timed(|| Check::new(&lesson, &edits, &["crowd".into()], &own_cpu));
    let mut check = check.expect("the C compiles");
    let (mut held, mut peak, mut time) = (0, 0, std::time::Duration::ZERO);
    // The search is dropped when its frontier is empty, so what that frees is what the visited states cost.
    let mut freed = 0;
    let report = loop {
        let (report, slice) = cost(|| check.run(SLICE));
        peak = peak.max(slice.peak_bytes.saturating_add_signed(held));
        time += slice.time;
        (held, freed) = (held + slice.kept_bytes, freed.max(-slice.kept_bytes));
        if let Some(report) = report {
            break report;
        }
    };
    assert_eq!(report.verdict, Verdict::Verified, "{}", report.scenarios[0].summary);
    let (states, [build, search]) = (report.states, [build, time].map(duration));
    let (rate, bytes) = (per_second(states, time), freed / states as i64);
    row(&[&"Check", &peers, &slots, &grouped(states), &build, &search, &rate, &bytes, &megabytes(peak)]);
}

/// The lesson with larger rings, and with one more scenario.
fn crowded(peers: u32, slots: u32) -> Lesson {
    let mut files = lessons::read("ipoib-cm-race").files().clone();
    let hosts: String = (1..=peers).map(|peer| format!(", 'peer{peer}'")).collect();
    let workers: String = (2..=peers).map(|worker| format!(", 'cm-worker {worker}'")).collect();
    let scenario = format!(
        "
        [[scenario]]
        name = 'crowd'
        title = 'All connect at once'
        required = false
        harness = []
        library = ['ipoib.h', 'crowd.c']
        defines = ['PEERS={peers}']
        thread = 'peers'
        hosts = ['alpha'{hosts}]
        choices = ['napi', 'cm-worker'{workers}]
        inputs = ['napi']
        max_states = 5_000_000
        "
    );
    let header = files["ipoib.h"].replace("#define RING_SIZE 2\n", &format!("#define RING_SIZE {slots}\n"));
    // Each version needs an expectation, though only one is checked.
    let manifest = files["lesson.toml"].replace("expect = { join", "expect = { crowd = 'verified', join");
    files.insert("ipoib.h".into(), header);
    files.insert("lesson.toml".into(), manifest + &scenario);
    files.insert("crowd.c".into(), include_str!("../peers/crowd.c").into());
    Lesson::load(files).expect("the lesson is still sound")
}
