//! An RC ping-pong of 4 KiB messages, written in C.

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::{Ending, HostOptions, RunOptions, Texts, Transcript, run};

use crate::measure::{Cost, cost};
use crate::table::{grouped, heading, megabytes, per_second, row};

pub fn measure() {
    heading("RC ping-pong of 4 KiB messages", &["Link", "Round trips", "A second", "Peak heap"]);
    for link in [LinkLayer::InfiniBand, LinkLayer::Roce] {
        for rounds in [20_000, 200_000] {
            let mut options = between_two(rounds);
            options.link = link;
            let Cost { time, peak_bytes, .. } = cost_of(&options);
            row(&[&link, &grouped(rounds), &per_second(rounds, time), &megabytes(peak_bytes)]);
        }
    }
}

pub fn files() -> Texts {
    let files = [
        ("ping_pong.c", include_str!("../ping_pong/ping_pong.c")),
        ("pairs.c", include_str!("../ping_pong/pairs.c")),
        ("rig.h", include_str!("../../tests/reference/rig.h")),
    ];
    Texts::from(files.map(|(name, text)| (name.into(), text.into())))
}

pub fn between_two(rounds: u64) -> RunOptions {
    let hosts = ["server", "client"].map(|name| HostOptions::new(name, ["ping_pong.c"]));
    let mut options = RunOptions::on_hosts(hosts.into());
    options.defines.push(format!("ROUNDS={rounds}"));
    options.hosts[1].arguments.push("client".into());
    options
}

pub fn in_pairs(hosts: u64, qps: u64, rounds: u64) -> RunOptions {
    let host = |index| {
        let mut host = HostOptions::new(format!("host{index}"), ["pairs.c"]);
        host.arguments.push(format!("{index}"));
        host
    };
    let mut options = RunOptions::on_hosts((0..hosts).map(host).collect());
    options.defines = vec![format!("QPS={qps}"), format!("ROUNDS={rounds}")];
    options
}

/// Of compiling and running.
pub fn cost_of(options: &RunOptions) -> Cost {
    let (ending, cost) = cost(|| run(&files(), options, &mut Transcript::default()));
    assert_eq!(ending, Ending::Exited(0));
    cost
}
