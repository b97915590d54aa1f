//! The subnet from outside: its files, and C programs that send it MADs.

mod packets;
mod partitions;
mod topology;
mod umad;

use rdma_lab_engine::{HostOptions, RunOptions, Texts};

const FIVE_HOSTS: &str = include_str!("../reference/subnet/partitions/fabric.net");

/// `source` on each of `hosts`, with `mads.h` and the verbs' `rig.h` beside it. A host's argument is its name.
fn staged(source: &str, hosts: &[&str]) -> (Texts, RunOptions) {
    let files = [
        ("main.c", source),
        ("mads.h", include_str!("mads.h")),
        ("rig.h", include_str!("../reference/rig.h")),
        ("five.net", FIVE_HOSTS),
        ("parallel.net", include_str!("../reference/subnet/fabrics/parallel.net")),
        ("storage.conf", include_str!("../reference/subnet/partitions/storage.conf")),
    ];
    let host = |name: &&str| {
        let mut host = HostOptions::new(*name, ["main.c"]);
        host.arguments.push(name.to_string());
        host
    };
    let mut options = RunOptions::on_hosts(hosts.iter().map(host).collect());
    options.max_steps = 10_000_000;
    (Texts::from(files.map(|(name, text)| (name.into(), text.into()))), options)
}

/// `text` with each character in turn left out or replaced by each of `others`, and cut short there.
fn damaged<'a>(text: &'a str, others: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    text.char_indices().flat_map(move |(at, old)| {
        let (before, after) = (&text[..at], &text[at + old.len_utf8()..]);
        others.iter().chain(&[""]).map(move |new| format!("{before}{new}{after}")).chain([before.to_owned()])
    })
}

/// The same text as other editors save it.
fn resaved(text: &str) -> [String; 4] {
    [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\t', "    "),
        format!("{}\t \n\n# Größe", text.trim_end()),
    ]
}
