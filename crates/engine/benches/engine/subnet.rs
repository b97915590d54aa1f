//! A subnet from the text of its topology file to routed and active, beside ibsim with OpenSM.

use std::fmt::Write;

use rdma_lab_engine::fabric::{Fabric, Topology};
use rdma_lab_engine::subnet::{Manager, Partitions, Subnet};
use rdma_lab_engine::verbs::{DeviceKind, LinkLayer};

use crate::measure::{Cost, cost, median, timed};
use crate::opensm;
use crate::table::{duration, grouped, heading, row};

pub fn measure() {
    heading("A fat tree from file to routed", &["Program", "Hosts", "Median time", "Beside the lab"]);
    let text = fat_tree(36);
    let (subnet, manager) = bring_up(&text);
    let summary = subnet.summary(&manager);
    assert!(summary.nodes.iter().flat_map(|node| &node.ports).all(|port| port.state == "active"));
    let own = median(21, || timed(|| bring_up(&text)).1);
    row(&[&"RDMA Lab", &648, &duration(own), &""]);
    let (time, ratio) = match opensm::median_bring_up(&text) {
        Ok(time) => (duration(time), format!("{:.0} times as long", time.div_duration_f64(own))),
        Err(why) => (format!("not measured: {why}"), String::new()),
    };
    row(&[&"ibsim with `opensm -o`", &648, &time, &ratio]);
    let star = || Fabric::new(Topology::star(["a", "b"]), DeviceKind::Mlx5, LinkLayer::InfiniBand);
    row(&[&"RDMA Lab, the default fabric", &2, &duration(median(21, || timed(star).1)), &""]);
}

/// Also says how large the job is: every switch needs a route to every node.
pub fn cost_with(ports: usize) -> (String, Cost) {
    let (text, hosts, switches) = (fat_tree(ports), (ports * ports / 2) as u64, (ports * 3 / 2) as u64);
    let size = format!("{} hosts, {} routes", grouped(hosts), grouped(switches * (hosts + switches)));
    (size, cost(|| bring_up(&text)).1)
}

fn bring_up(text: &str) -> (Subnet, Manager) {
    let (mut subnet, _) = Subnet::read("fat-tree.net", text).expect("the topology is sound");
    let manager = subnet.bring_up(Partitions::default());
    (subnet, manager)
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
