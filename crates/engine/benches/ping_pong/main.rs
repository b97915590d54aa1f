//! Times an RC ping-pong of 4 KiB messages between two hosts, written in C.

mod session;

use std::time::Instant;

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::{Ending, HostOptions, RunOptions, Texts, Transcript, run};

fn main() {
    // `cargo test --all-targets` starts this program too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let files =
        [("main.c", include_str!("ping_pong.c")), ("rig.h", include_str!("../../tests/reference/rig.h"))];
    let files = Texts::from(files.map(|(name, text)| (name.into(), text.into())));
    println!("{:<10} {:>11} {:>10} {:>12}", "link", "round trips", "per second", "peak memory");
    for link in [LinkLayer::InfiniBand, LinkLayer::Roce] {
        for rounds in [20_000, 200_000] {
            let mut options = options_for(rounds);
            options.link = link;
            let start = Instant::now();
            assert_eq!(run(&files, &options, &mut Transcript::default()), Ending::Exited(0));
            let rate = f64::from(rounds) / start.elapsed().as_secs_f64();
            println!("{link:<10} {rounds:>11} {rate:>10.0} {:>12}", peak_memory().unwrap_or_default());
        }
    }
    session::measure(&files, options_for);
}

fn options_for(rounds: u32) -> RunOptions {
    let mut options =
        RunOptions::on_hosts(["server", "client"].map(|name| HostOptions::new(name, ["main.c"])).into());
    options.defines.push(format!("ROUNDS={rounds}"));
    options.hosts[1].arguments.push("client".into());
    options
}

/// The most that this process has held so far, where Linux tells.
fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().to_owned())
}
