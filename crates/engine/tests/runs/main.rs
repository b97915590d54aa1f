//! Whole runs of programs: long ones, hostile ones, and the search for a bad one.

mod long;
mod stops;

use rdma_lab_engine::{HostOptions, Pause, RunOptions, Session, Stops, Texts};

const PING_PONG: &str = include_str!("../../benches/ping_pong/ping_pong.c");

fn files(source: &str) -> Texts {
    let files = [("main.c", source), ("rig.h", include_str!("../reference/rig.h"))];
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
