use std::collections::BTreeSet;

use super::{port_named, recorded, recording, subnet_of};
use crate::subnet::{Manager, Partitions, Subnet};
use crate::wire::mad::sa::{self, component, path_record, query};
use crate::wire::mad::{METHOD_GET, Mad, header};

fn key(text: &str) -> u16 {
    u16::from_str_radix(&text[2..], 16).unwrap()
}

/// The key in the path record, or the status.
fn ask(manager: &Manager, [asker, from, to]: [u16; 3], pkey: Option<u16>) -> Result<u16, u16> {
    let request = Mad::new(sa::CLASS, sa::VERSION, METHOD_GET, sa::PATH_RECORD, 1)
        .with(query::COMPONENTS, component::SLID | component::DLID | pkey.map_or(0, |_| component::PKEY))
        .with(path_record::SLID, from)
        .with(path_record::DLID, to)
        .with(path_record::PKEY, pkey.unwrap_or(0));
    let response = manager.administer(&request, asker);
    match response.get(header::STATUS) {
        0 => Ok(response.get(path_record::PKEY) as u16),
        status => Err(status as u16),
    }
}

fn partitioned(name: &str, allows_both: bool) -> (Subnet, Manager, bool) {
    let (partitions, warnings) =
        Partitions::read("test.conf", &recording(&format!("{name}.conf")), allows_both).unwrap();
    let mut subnet = subnet_of(&recording("partitions/fabric.net"));
    let manager = subnet.bring_up(partitions);
    (subnet, manager, warnings.iter().any(|warning| warning.message.contains("ignores the whole file")))
}

fn check_table(subnet: &Subnet, row: &str) {
    let (port, entries) = row.split_once(' ').unwrap();
    let table = &subnet.port(port_named(subnet, port)).pkeys;
    let expected: BTreeSet<u16> =
        entries.split(' ').map(|entry| key(entry.split_once(':').unwrap().1)).collect();
    assert_eq!(table.iter().copied().filter(|key| *key != 0).collect::<BTreeSet<_>>(), expected, "{row}");
    if port.starts_with("host") {
        assert_eq!(table[0], entries.strip_prefix("0:").map_or(0, |first| key(&first[..6])), "{row}");
    }
}

fn check_paths(subnet: &Subnet, manager: &Manager, keys: &[&str], row: &[&str]) {
    let [from, to] = [row[0], row[1]].map(|name| subnet.port(port_named(subnet, name)));
    let ask = |pkey| ask(manager, [from.lid, from.lid, to.lid], pkey);
    let recorded = |cell: &str| if cell == "-" { Err(sa::NO_RECORDS) } else { Ok(key(cell)) };
    for (asked, cell) in keys.iter().zip(row).skip(3) {
        assert_eq!(ask(Some(key(asked))), recorded(cell), "{asked} in {row:?}");
    }
    // Where several partitions would do, the choice is free.
    let usable: Vec<u16> = row[3..].iter().filter_map(|cell| recorded(cell).ok()).collect();
    match ask(None) {
        Ok(chosen) if usable.len() > 1 || from.pkeys.contains(&(chosen ^ 0x8000)) => {
            assert!(
                from.pkeys.contains(&chosen) && usable.contains(&(chosen & 0x7fff)),
                "{chosen:#x} in {row:?}"
            );
        }
        answer => assert_eq!(answer, recorded(row[2]), "{row:?}"),
    }
}

#[test]
fn tables_and_paths_are_those_of_opensm() {
    let mut rows = 0;
    for name in recorded("partitions") {
        for part in recording(&format!("{name}.out")).split("## allow_both_pkeys ").skip(1) {
            let (subnet, manager, was_ignored) = partitioned(&name, part.starts_with("TRUE"));
            assert_eq!(was_ignored, part.contains("PARSE ERROR"), "{name}");
            let (tables, paths) =
                part.split_once("# P_Key tables").unwrap().1.split_once("# P_Key in the path").unwrap();
            tables.lines().skip(1).for_each(|row| check_table(&subnet, row));
            rows += tables.lines().count() - 1;
            let paths: Vec<Vec<&str>> =
                paths.trim_end().lines().skip(1).map(|row| row.split_whitespace().collect()).collect();
            rows += paths.len() - 1;
            paths[1..].iter().for_each(|row| check_paths(&subnet, &manager, &paths[0], row));
        }
    }
    assert_eq!(rows, 6 * 2 * (11 + 20));
}

#[test]
fn a_port_is_told_nothing_of_those_that_it_cannot_talk_to() {
    let (subnet, manager, _) = partitioned("partitions/storage", false);
    let [manager_lid, server, client, other] =
        ["host01", "host02", "host04", "host05"].map(|name| subnet.port(port_named(&subnet, name)).lid);
    assert_eq!(ask(&manager, [manager_lid, server, client], None), Ok(0x8010));
    assert_eq!(ask(&manager, [other, server, client], None), Err(sa::NO_RECORDS));
    assert_eq!(ask(&manager, [server, server, 99], None), Err(sa::NO_RECORDS));
}
