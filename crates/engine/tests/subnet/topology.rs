//! Reading topology files.

use rdma_lab_engine::subnet::{Partitions, Subnet, Summary};

use crate::{damaged, resaved};

const OLD: &str = include_str!("old.topo");

fn read(text: &str) -> Result<(Summary, Vec<String>), String> {
    let (mut subnet, mut warnings) = Subnet::read("t", text).map_err(|error| error.to_string())?;
    let manager = subnet.bring_up(Partitions::default());
    warnings.extend(subnet.unreached(&manager));
    Ok((subnet.summary(&manager), warnings.iter().map(ToString::to_string).collect()))
}

/// Each node's name, and the GUID and LID of each port that has a LID.
fn addresses(summary: &Summary) -> Vec<(&str, Vec<(u64, u16)>)> {
    let nodes = summary.nodes.iter();
    nodes
        .map(|node| {
            (
                &node.name[..],
                node.ports.iter().filter(|port| port.lid != 0).map(|port| (port.guid, port.lid)).collect(),
            )
        })
        .collect()
}

#[test]
fn a_dump_keeps_its_names_guids_and_lids_unless_two_ports_claim_one() {
    let (summary, warnings) = read(OLD).unwrap();
    let expected = [
        ("core #1", vec![(0xaa0010, 6)]),
        ("edge", vec![(0xaa0020, 3)]),
        ("node HCA-1", vec![(0xbb0016, 10), (0xbb0017, 14)]),
        ("node HCA-1", vec![(0xbb0021, 1)]),
    ];
    assert_eq!(addresses(&summary), expected);
    assert_eq!(
        summary.links.iter().map(|link| &link.rate[..]).collect::<Vec<_>>(),
        ["1xSDR", "4xDDR", "4xFDR10", "4xQDR"]
    );
    assert!(matches!(&warnings[..], [only] if only.starts_with("t:5:1: warning: `ibwarn:")), "{warnings:?}");
    resaved(OLD).iter().for_each(|text| assert_eq!(read(text), read(OLD)));
}

#[test]
fn an_ibsim_file_gets_the_guids_and_rates_that_ibsim_gives() {
    let text = "Switch 8 \"sw\"\n[1] \"a\" w=1\n[2] \"b\"[2] s=4 e=3\n\nHca 2 \"a\"\n[1] \"sw\"\n\nextspeed=2\nHca 2 \"b\"\n[2] \"sw\"[2]\nHca 1 \"alone\"\n";
    let (summary, warnings) = read(text).unwrap();
    let expected = [
        ("sw", vec![(0x200000, 3)]),
        ("a", vec![(0x100001, 1)]),
        ("b", vec![(0x100005, 2)]),
        ("alone", vec![]),
    ];
    assert_eq!(addresses(&summary), expected);
    assert_eq!([&summary.links[0].rate, &summary.links[1].rate], ["1xSDR", "4xEDR"]);
    assert_eq!(
        warnings,
        ["t:11:1: warning: the subnet manager on a cannot reach alone, so it is not active"]
    );
}

#[test]
fn two_adapters_need_no_switch_and_a_switch_needs_no_adapter() {
    let (pair, _) = read("Ca 1 \"a\"\n[1] \"b\"\nCa 1 \"b\"\n[1] \"a\"").unwrap();
    assert_eq!(
        pair.nodes.iter().map(|node| (node.ports[0].lid, node.ports[0].state)).collect::<Vec<_>>(),
        [(1, "active"), (2, "active")]
    );
    let (looped, _) = read("Switch 2 \"s\"\n[1] \"s\"[2]\n[2] \"s\"[1]").unwrap();
    assert_eq!(
        looped.nodes[0].ports.iter().map(|port| (port.lid, port.state)).collect::<Vec<_>>(),
        [(1, "active"), (0, "active"), (0, "active")]
    );
}

#[test]
fn a_broken_file_gets_an_error_with_its_line() {
    for (text, line, words) in [
        ("# nothing\n", 1, "not a topology"),
        ("Ca 1 \"a\"\n\nSwtich 8 \"s\"\n[1] \"a\"", 4, "must follow its node's"),
        ("\nSwitch 8 s", 2, "in double quotes"),
        ("Switch 255 \"s\"", 1, "from 1 to 254"),
        ("Ca 1 \"a\"\nCa 1 \"a\"", 2, "line 1 already has a node `a`"),
        ("Ca 1 \"a\"\n[2] \"b\"", 2, "has 1 port, and so no port 2"),
        ("Ca 1 \"a\"\n[1] \"b\"\n[1] \"c\"", 3, "line 2 already connects"),
        ("Ca 1 \"a\"\n[1] \"b\"", 2, "no node `b`"),
        ("Ca 1 \"a\"\n[1] \"a\"", 2, "this very port"),
        ("Ca 1 \"a\"\n[1] \"b\"[3]\nCa 1 \"b\"", 2, "port 3 of `b` does not exist"),
        ("Ca 1 \"a\"\n[1] \"b\"\nCa 1 \"b\"", 2, "missing from its record on line 3"),
        ("Ca 2 \"a\"\n[1] \"b\"\nCa 1 \"b\"\n[1] \"a\"[2]", 2, "leads elsewhere, on line 4"),
        ("Ca 1 \"a\"\n[1](xyz) \"b\"", 2, "`xyz` is not a GUID"),
        ("Ca 1 \"a\"\n[1] \"b\" w=32", 2, "cannot be 32"),
        ("caguid=5\nCa 1 \"a\"\ncaguid=0x5\nCa 1 \"b\"", 4, "line 2 already has GUID 0x5"),
        ("vendid=acme", 1, "`acme` is not a number"),
        ("include \"other.net\"", 1, "the lab does not model"),
    ] {
        let error = read(text).unwrap_err();
        assert!(
            error.starts_with(&format!("t:{line}:1: error: ")) && error.contains(words),
            "{text:?}: {error}"
        );
    }
}

#[test]
fn a_file_is_refused_at_the_line_that_passes_a_limit() {
    for (record, line, words) in [
        ("Switch 1", 1_025, "1,024 switches"),
        ("Ca 1", 16_385, "16,384 nodes"),
        ("Ca 128", 1_025, "131,072 ports"),
    ] {
        let text: String = (0..17_000).map(|node| format!("{record} \"{node}\"\n")).collect();
        assert_eq!(read(&text).unwrap_err(), format!("t:{line}:1: error: a subnet has at most {words}"));
    }
    let (_, warnings) = read(&format!("Switch 1 \"s\"\n{}", "noise\n".repeat(1_050))).unwrap();
    assert_eq!((warnings.len(), &warnings[50][..]), (51, "t:52:1: warning: and 1,000 more like these"));
}

#[test]
fn a_damaged_file_is_refused_or_brought_up_with_distinct_lids() {
    let (mut refused, mut taken) = (0, 0);
    for text in damaged(&OLD[OLD.find("vendid").unwrap()..], &["\"", "é\n", "9"]) {
        let Ok((summary, _)) = read(&text).inspect_err(|_| refused += 1) else { continue };
        let mut lids: Vec<u16> =
            addresses(&summary).into_iter().flat_map(|(_, ports)| ports).map(|(_, lid)| lid).collect();
        lids.sort_unstable();
        assert!(lids.is_sorted_by(|one, next| one < next), "{text}");
        taken += 1;
    }
    assert!(refused > 1_000 && taken > 1_000, "{refused} and {taken}");
}
