//! Breakpoints, watchpoints, and running to a completion or an error.

use rdma_lab_engine::{Pause, Session, Stops, Watchpoint};

use super::{alone, line_of};

const PROGRAM: &str = r#"#include "rig.h"
#include <pthread.h>
struct end a, b; char table[4096];
void *helper(void *unused) {
    table[3000] = 9;
    return 0;
}
int main(void) {
    pthread_t thread; struct ibv_wc wc; rig_open(); pair(&a, &b, IBV_QPT_RC);
    for (int round = 1; round <= 3; round++) {
        a.buf[20] = round;
        recv_at(&b, 2, 0, 32); send_at(&a, 1, 0, 32);
        wait_wc(a.cq, &wc, 100);
    }
    pthread_create(&thread, 0, helper, 0); pthread_join(thread, 0);
    ibv_dealloc_pd(rig.pd);
}"#;

/// Every pause up to the end, with the last mover. Slices of any length must give the same.
fn pauses(session: &mut Session, set: impl Fn(&mut Stops)) -> Vec<(Pause, String)> {
    let (mut stops, start) = (Stops::default(), session.position());
    set(&mut stops);
    let [whole, sliced] = [true, false].map(|goes_on| {
        session.seek(start);
        let mut pauses = Vec::new();
        loop {
            match session.run(&stops, &mut || goes_on) {
                Pause::Still => return pauses,
                Pause::Interrupted => {}
                pause => pauses.push((pause, session.step_to(session.position()).unwrap().actor.clone())),
            }
        }
    });
    assert_eq!(whole, sliced);
    whole
}

fn changes(session: &mut Session, watchpoint: Result<Watchpoint, String>) -> Vec<String> {
    let words = |(pause, actor)| match pause {
        Pause::Watchpoint { before, after, .. } => format!("{actor}: {before} > {after}"),
        other => panic!("{other:?}"),
    };
    pauses(session, |stops| stops.watchpoints.push(watchpoint.clone().unwrap()))
        .into_iter()
        .map(words)
        .collect()
}

#[test]
fn a_breakpoint_stops_before_its_line_each_time_and_in_any_thread() {
    let lines = ["a.buf[20] = round", "table[3000] = 9"].map(|text| line_of(PROGRAM, text));
    let mark = |stops: &mut Stops| stops.breakpoints = [("main.c".into(), lines.into())].into();
    let line = |(pause, _)| if let Pause::Breakpoint(location) = pause { location.line } else { 0 };
    let mut session = alone(PROGRAM);
    let stopped: Vec<u32> = pauses(&mut session, mark).into_iter().map(line).collect();
    assert_eq!(stopped, [lines[0], lines[0], lines[0], lines[1]]);
}

#[test]
fn a_watchpoint_sees_changes_by_threads_and_by_dma() {
    let of = |text| changes(&mut alone(PROGRAM), Watchpoint::expression(0, text));
    assert_eq!(of("+b.buf[20]"), ["network: 0 > 1", "network: 1 > 2", "network: 2 > 3"]);
    assert!(of("round").contains(&"main: 2 > 3".to_owned()));
    let [change] = &of("table")[..] else { panic!() };
    assert!(change.starts_with("helper: "), "{change}");
}

#[test]
fn a_watchpoint_on_a_range_says_where_it_changed() {
    let mut session = alone(PROGRAM);
    let mut stops = Stops::default();
    stops.completion = true;
    assert_eq!(session.run(&stops, &mut || true), Pause::Completion);
    let address = session.watched(&Watchpoint::expression(0, "(unsigned long)b.buf").unwrap()).unwrap();
    let address = address.split(' ').next().unwrap().parse().unwrap();
    assert_eq!(
        changes(&mut session, Watchpoint::memory(0, address, 22)),
        [
            "network: 01 00 at offset 20 > 02 00 at offset 20",
            "network: 02 00 at offset 20 > 03 00 at offset 20"
        ]
    );
}

#[test]
fn bad_watchpoints_say_what_is_wrong() {
    assert!(Watchpoint::expression(0, "a +").is_err() && Watchpoint::memory(0, 8, 1 << 20).is_err());
    let mut session = alone(PROGRAM);
    for (watchpoint, why) in [
        (Watchpoint::expression(0, "nobody"), "the program has no 'nobody'"),
        (Watchpoint::expression(7, "table"), "there is no such host"),
        (Watchpoint::memory(0, u64::MAX, 8), "unreadable"),
    ] {
        assert_eq!(session.watched(watchpoint.as_ref().unwrap()), Err(why.into()));
        session.reset();
        assert!(changes(&mut session, watchpoint).is_empty());
    }
}

#[test]
fn a_run_stops_at_each_completion_or_error() {
    assert_eq!(pauses(&mut alone(PROGRAM), |stops| stops.completion = true).len(), 6);
    let (mut session, mut stops) = (alone(PROGRAM), Stops::default());
    stops.error = true;
    assert_eq!(session.run(&stops, &mut || true), Pause::Error);
    assert_eq!(session.explanations()[0].step, session.position());
}
