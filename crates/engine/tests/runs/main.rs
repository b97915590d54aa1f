//! Whole runs of programs: long ones, hostile ones, and the search for a bad one.

mod exports;
mod hostile;
mod hunts;
mod long;
mod stops;

use rdma_lab_engine::{Ending, HostOptions, Pause, RunOptions, Session, Stops, Texts, Transcript};

const PING_PONG: &str = include_str!("../../benches/ping_pong/ping_pong.c");

fn files(source: &str) -> Texts {
    let files = [
        ("main.c", source),
        ("rig.h", include_str!("../reference/rig.h")),
        ("peer.h", include_str!("races/peer.h")),
    ];
    Texts::from(files.map(|(name, text)| (name.into(), text.into())))
}

/// `main.c` on two hosts. Only the client has an argument.
fn two_hosts() -> RunOptions {
    let mut options =
        RunOptions::on_hosts(["server", "client"].map(|name| HostOptions::new(name, ["main.c"])).into());
    options.hosts[1].arguments.push("client".into());
    options
}

fn ping_pong(rounds: u32) -> (Texts, RunOptions) {
    let mut options = two_hosts();
    options.defines.push(format!("ROUNDS={rounds}"));
    let source =
        PING_PONG.replace("*(int *)e.buf = round;", r#"*(int *)e.buf = round; printf("%d\n", round);"#);
    (files(&source), options)
}

/// Each has a bug that kind timing hides, and none once `FIXED` is defined.
const RACES: [(&str, &str); 7] = [
    ("reused_buffer", include_str!("races/reused_buffer.c")),
    ("late_receive", include_str!("races/late_receive.c")),
    ("lost_wake_up", include_str!("races/lost_wake_up.c")),
    ("early_flag", include_str!("races/early_flag.c")),
    ("two_queues", include_str!("races/two_queues.c")),
    ("deep_reads", include_str!("races/deep_reads.c")),
    ("lost_update", include_str!("races/lost_update.c")),
];

fn race(source: &str, is_fixed: bool) -> (Texts, RunOptions) {
    let mut options = if source.contains("peer.h") { two_hosts() } else { RunOptions::new(["main.c"]) };
    options.defines.extend(is_fixed.then(|| "FIXED".into()));
    (files(source), options)
}

fn run((files, options): &(Texts, RunOptions)) -> (Ending, Transcript) {
    let mut transcript = Transcript::default();
    (rdma_lab_engine::run(files, options, &mut transcript), transcript)
}

fn session_of((files, options): &(Texts, RunOptions)) -> Session {
    Session::of_program(files, options).unwrap()
}

fn alone(source: &str) -> Session {
    session_of(&(files(source), RunOptions::new(["main.c"])))
}

fn finish(session: &mut Session) {
    assert_eq!(session.run(&Stops::default(), &mut || true), Pause::Still);
}

/// The line of `source` that holds `text`.
fn line_of(source: &str, text: &str) -> u32 {
    source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
}
