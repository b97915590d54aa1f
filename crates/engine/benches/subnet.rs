//! Times a subnet from the text of its topology file to routed and active.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rdma_lab_engine::fabric::{Fabric, Topology};
use rdma_lab_engine::subnet::{Partitions, Subnet};
use rdma_lab_engine::verbs::{DeviceKind, LinkLayer};

fn main() {
    // `cargo test --all-targets` starts this program too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("{:>6} {:>9} {:>6} {:>8} {:>10}", "hosts", "switches", "links", "SMPs", "median");
    for ports in [36, 64] {
        let text = fat_tree(ports);
        let bring_up = || {
            let (mut subnet, _) = Subnet::read("fat-tree.net", &text).expect("the topology is sound");
            (subnet.bring_up(Partitions::default()), subnet)
        };
        let (manager, subnet) = bring_up();
        let summary = subnet.summary(&manager);
        assert!(summary.nodes.iter().flat_map(|node| &node.ports).all(|port| port.state == "active"));
        let (hosts, links, smps) = (ports * ports / 2, summary.links.len(), summary.smps);
        println!(
            "{hosts:>6} {:>9} {links:>6} {smps:>8} {:>10.1?}",
            summary.nodes.len() - hosts,
            median(bring_up)
        );
    }
    let star = || Fabric::new(Topology::star(["a", "b"]), DeviceKind::Mlx5, LinkLayer::InfiniBand);
    println!("the default fabric of two hosts: {:.1?}", median(star));
}

fn median<T>(work: impl Fn() -> T) -> Duration {
    let mut times = [(); 21].map(|()| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    });
    times.sort();
    times[times.len() / 2]
}

/// The largest tree of two levels that switches with this many ports make.
fn fat_tree(ports: usize) -> String {
    let (half, mut text) = (ports / 2, String::new());
    let mut node = |kind, name: String, cables: Vec<(String, usize)>| {
        writeln!(text, "\n{kind} {} \"{name}\"", cables.len()).ok();
        for ((other, far), near) in cables.into_iter().zip(1..) {
            writeln!(text, "[{near}]\t\"{other}\"[{far}]\t\t# \"{other}\" lid 0 4xEDR").ok();
        }
    };
    for leaf in 1..=ports {
        let hosts = || (1..=half).map(|host| (format!("host{leaf}-{host}"), host));
        hosts().for_each(|(name, port)| node("Ca", name, vec![(format!("leaf{leaf}"), port)]));
        let spines = (1..=half).map(|spine| (format!("spine{spine}"), leaf));
        node("Switch", format!("leaf{leaf}"), hosts().map(|(name, _)| (name, 1)).chain(spines).collect());
    }
    for spine in 1..=half {
        node(
            "Switch",
            format!("spine{spine}"),
            (1..=ports).map(|leaf| (format!("leaf{leaf}"), half + spine)).collect(),
        );
    }
    text
}
