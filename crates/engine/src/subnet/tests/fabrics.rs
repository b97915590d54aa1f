use std::collections::{BTreeMap, BTreeSet};

use super::{brought_up, get, port_named, recorded, recording, subnet_of};
use crate::subnet::{End, Stop, Subnet};
use crate::wire::mad::smp::{self, node_info, port_info};

/// Each command of a recording with its output, and whether the manager had run by then.
fn commands(text: &str) -> impl Iterator<Item = (Vec<&str>, &str, bool)> {
    let (before, after) = text.split_once("## After").unwrap();
    [(before, false), (after, true)].into_iter().flat_map(|(part, is_up)| {
        part.split("\n$ ").skip(1).map(move |block| {
            let (command, output) = block.split_once('\n').unwrap();
            (command.split(' ').collect(), output, is_up)
        })
    })
}

/// The value in a line such as `NumPorts:.......8`.
fn shown<'a>(output: &'a str, name: &str) -> &'a str {
    output
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
        .unwrap()
        .trim_start_matches('.')
}

fn shown_number(output: &str, name: &str) -> u64 {
    let words = [
        ("Channel Adapter", 1),
        ("Switch", 2),
        ("Down", 1),
        ("Initialize", 2),
        ("Active", 4),
        ("Polling", 2),
        ("LinkUp", 5),
    ];
    match shown(output, name) {
        hex if hex.starts_with("0x") => u64::from_str_radix(&hex[2..], 16).unwrap(),
        text => text.parse().unwrap_or_else(|_| words.iter().find(|(word, _)| *word == text).unwrap().1),
    }
}

fn check_query(subnet: &mut Subnet, words: &[&str], output: &str) {
    let path: Vec<u8> = words[3].split(',').skip(1).map(|port| port.parse().unwrap()).collect();
    let port: u32 = words.get(4).map_or(0, |port| port.parse().unwrap());
    let Some(node) = get(subnet, &path, smp::NODE_INFO, 0) else {
        return assert!(output.contains("[exit 255]"), "{words:?} should be answered");
    };
    assert!(!output.contains("[exit 255]"), "{words:?} should lead nowhere");
    match words[2] {
        "nodeinfo" => {
            use node_info::*;
            let names =
                "BaseVers ClassVers NodeType NumPorts SystemGuid Guid PortGuid DevId LocalPort VendorId";
            let fields = [
                BASE_VERSION,
                CLASS_VERSION,
                KIND,
                PORT_COUNT,
                SYSTEM_GUID,
                GUID,
                PORT_GUID,
                DEVICE_ID,
                LOCAL_PORT,
                VENDOR_ID,
            ];
            for (name, field) in names.split(' ').zip(fields) {
                assert_eq!(node.get(field), shown_number(output, name), "{name} of {words:?}");
            }
        }
        "nodedesc" => {
            let response = get(subnet, &path, smp::NODE_DESCRIPTION, 0).unwrap();
            assert_eq!(response.description(), shown(output, "Node Description"));
        }
        "portinfo" => {
            use port_info::*;
            let info = get(subnet, &path, smp::PORT_INFO, port).unwrap();
            let names = "GidPrefix SMLid LocalPort LinkState PhysLinkState LMC";
            for (name, field) in
                names.split(' ').zip([GID_PREFIX, SM_LID, LOCAL_PORT, STATE, PHYSICAL_STATE, LMC])
            {
                assert_eq!(info.get(field), shown_number(output, name), "{name} of {words:?}");
            }
            assert_eq!(info.get(LID) == 0, shown(output, "Lid") == "0", "{words:?}");
        }
        "pkeys" => {
            let table = get(subnet, &path, smp::PKEY_TABLE, port << 16).unwrap();
            let keys: Vec<String> = table.pkeys().take(8).map(|key| format!("{key:#06x}")).collect();
            assert_eq!(keys.join(" "), shown(output.trim_start(), "0").trim());
        }
        other => panic!("no test reads `smpquery {other}`"),
    }
}

#[test]
fn directed_queries_are_answered_as_recorded_before_and_after_the_sweep() {
    let mut count = 0;
    for name in recorded("fabrics") {
        let (cabling, output) = (recording(&format!("{name}.net")), recording(&format!("{name}.out")));
        let mut subnets = [subnet_of(&cabling), brought_up(&cabling).0];
        for (words, output, is_up) in commands(&output).filter(|(words, ..)| words[0] == "smpquery") {
            check_query(&mut subnets[usize::from(is_up)], &words, output);
            count += 1;
        }
    }
    assert_eq!(count, 56);
}

#[test]
fn what_ibnetdiscover_printed_is_the_subnet_that_it_ran_on() {
    let cables = |subnet: &Subnet| -> BTreeSet<_> {
        let end = |end: End| {
            let (node, port) = (&subnet.nodes[end.node], subnet.port(end));
            (
                node.description.clone(),
                node.guid,
                node.port_count(),
                end.port,
                port.guid,
                port.rate.to_string(),
            )
        };
        subnet.cables.iter().map(|ends| BTreeSet::from(ends.map(end))).collect()
    };
    for name in recorded("fabrics") {
        let output = recording(&format!("{name}.out"));
        let (_, dump, _) = commands(&output).find(|(words, ..)| words[0] == "ibnetdiscover").unwrap();
        let ((dumped, manager), original) = (brought_up(dump), subnet_of(&recording(&format!("{name}.net"))));
        assert_eq!(cables(&dumped), cables(&original));
        assert_eq!(dumped.unreached(&manager), []);
        let lids = |subnet: &Subnet| -> Vec<u16> {
            subnet.nodes.iter().flat_map(|node| &node.ports).map(|port| port.lid).collect()
        };
        assert_eq!(lids(&dumped), lids(&subnet_of(dump)), "a dump's LIDs are kept");
    }
}

#[test]
fn every_route_crosses_as_many_links_as_ibtracert_counted() {
    for name in recorded("fabrics") {
        let ((subnet, _), output) =
            (brought_up(&recording(&format!("{name}.net"))), recording(&format!("{name}.out")));
        let table = output
            .split_once("## Links crossed")
            .unwrap()
            .1
            .lines()
            .skip(1)
            .take_while(|row| !row.is_empty());
        let rows: Vec<(End, &str)> = table
            .map(|row| row.split_once(' ').unwrap())
            .map(|(port, row)| (port_named(&subnet, port), row))
            .collect();
        assert!(rows.len() >= 2);
        for (from, row) in &rows {
            let count = |(to, _): &(End, &str)| {
                let trip = subnet.trace(*from, subnet.port(*to).lid);
                assert_eq!(trip.end, Ok(*to));
                trip.hops.len().to_string()
            };
            assert_eq!(rows.iter().map(count).collect::<Vec<_>>().join(" "), *row);
        }
    }
}

#[test]
fn a_leaf_spreads_the_other_hosts_evenly_over_its_uplinks() {
    let (subnet, _) = brought_up(&recording("fabrics/fattree36.net"));
    let (from, mut loads) = (port_named(&subnet, "host01"), BTreeMap::new());
    for host in 7..=36 {
        let trip = subnet.trace(from, subnet.port(port_named(&subnet, &format!("host{host:02}"))).lid);
        *loads.entry(trip.hops[1].0).or_insert(0) += 1;
    }
    assert_eq!(loads.into_values().collect::<Vec<_>>(), [5; 6]);
}

#[test]
fn an_adapter_with_a_port_on_each_switch_carries_nothing_between_them() {
    let (mut subnet, mut manager) = brought_up(&recording("fabrics/parallel.net"));
    let [from, to] = ["host01", "host03"].map(|name| port_named(&subnet, name));
    let lid = subnet.port(to).lid;
    for is_last in [false, true] {
        let trunk = subnet.trace(from, lid).hops[1].0;
        for End { node, port } in subnet.cables[trunk] {
            subnet.nodes[node].ports[usize::from(port)].is_cut = true;
        }
        subnet.sweep(&mut manager);
        assert_eq!(subnet.trace(from, lid).end, if is_last { Err(Stop::Cut(trunk)) } else { Ok(to) });
    }
}

#[test]
fn a_directed_route_reaches_63_hops_and_no_further() {
    let switch = |n: usize| {
        format!("Switch 2 \"n{n}\"\n[1] \"n{}\"[{}]\n[2] \"n{}\"[1]\n", n - 1, 1 + usize::from(n > 1), n + 1)
    };
    let chain: String = (1..64).map(switch).collect();
    let (subnet, manager) =
        brought_up(&format!("Hca 1 \"n0\"\n[1] \"n1\"[1]\n{chain}Hca 1 \"n64\"\n[1] \"n63\"[2]\n"));
    let [warning] = &subnet.unreached(&manager)[..] else { panic!("only the last node is too far") };
    assert!(warning.message.contains("cannot reach n64"), "{warning}");
    let last = subnet.main_port(63);
    assert_eq!(subnet.trace(manager.home, subnet.port(last).lid).hops.len(), 63);
}
