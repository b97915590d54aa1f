//! Reading OpenSM's partitions files.

use rdma_lab_engine::subnet::{Partitions, Subnet};

use crate::{FIVE_HOSTS, damaged, resaved};

const DEFAULT: &str = "Default=0x7fff : ALL=full ;\n";
const HOST02: &str = "0x2c90300000201";

/// The table of host02 as "INDEX:KEY ...", and each warning as "LINE: MESSAGE".
fn outcome(text: &str, allows_both: bool) -> (String, Vec<String>) {
    let (partitions, warnings) = Partitions::read("p", &text.replace("HOST02", HOST02), allows_both).unwrap();
    let (mut subnet, _) = Subnet::read("t", FIVE_HOSTS).unwrap();
    let manager = subnet.bring_up(partitions);
    let port = subnet.summary(&manager).nodes.swap_remove(1).ports.swap_remove(0);
    let entries: Vec<String> =
        port.pkey_indexes.iter().zip(port.pkeys).map(|(index, key)| format!("{index}:{key:04x}")).collect();
    let warnings = warnings
        .iter()
        .chain(manager.warnings())
        .map(|warning| format!("{}: {}", warning.location.line, warning.message));
    (entries.join(" "), warnings.collect())
}

#[test]
fn the_usual_ways_of_writing_rules_get_no_warning() {
    for (rules, table) in [
        ("a=1 : ALL, HOST02=full ; b=2, ipoib, mtu=5, defmember=full : ALL_CAS", "0:ffff 1:8001 2:8002"),
        ("a=1 :\n HOST02=f # the end of a line is a comma\n ALL_SWITCHES ;", "0:ffff 1:8001"),
        ("a=1, ipoib :\n mgid=ff12:401b::1, sl=1\n ALL=full ;", "0:ffff 1:8001"),
        ("0x10 : HOST02 ; a=0x20 : NONE ; a : HOST02=full ;", "0:ffff 1:0010 2:8020"),
        ("a=5, indx0 : HOST02=full ;", "0:8005 1:ffff"),
    ] {
        assert_eq!(outcome(&format!("{DEFAULT}{rules}\n"), false), (table.into(), vec![]), "{rules}");
    }
}

#[test]
fn a_surprise_is_carried_out_and_warned_of_with_its_line() {
    for (rules, table, warning) in [
        ("a=010 : HOST02 ;", "0:ffff 1:0008", "2: `010` starts with 0, so it is octal"),
        ("a=0x10002 : HOST02 ;", "0:ffff 1:0002", "2: a P_Key has 16 bits"),
        ("a=0x8001 : HOST02 ;", "0:ffff 1:0001", "2: the top bit of a rule's key is ignored"),
        (
            "a=1 : HOST02=full,\n ALL ;",
            "0:ffff 1:0001",
            "3: the last mention wins, so this undoes the membership of host02",
        ),
        ("a=1 : HOST02=Full ;", "0:ffff 1:0001", "2: `Full` is not full, limited or both"),
        ("a=1 : HOST02=both ;", "0:ffff 1:8001", "2: `0x2c90300000201` is only a full member"),
        (
            "a=1, defmember=Full : HOST02 ;",
            "0:ffff 1:0001",
            "2: OpenSM does not know the flag `defmember=Full`",
        ),
        (
            "a=1 : NONE ; b : HOST02 ;",
            "0:ffff 1:0002",
            "2: this rule names no partition, so it is given 0x0002",
        ),
        (
            "a=1 : 0x2c90300000200 ;",
            "0:ffff",
            "2: no port has GUID 0x2c90300000200; that is the node GUID of host02",
        ),
        (
            "a=1 : HOST02\nb=2 : ALL ;",
            "0:ffff",
            "3: `b` is not a port GUID (is the `;` missing from the rule on line 2?); OpenSM then ignores",
        ),
        ("a=1,\n ipoib : ALL ;", "0:ffff", "2: `a=1,` has no `:` on its line"),
        ("a=1 : ALL ;\nb=0x1g : ALL ;", "0:ffff", "3: `0x1g` is not a P_Key"),
        (
            "a=1 :\n HOST02=full,\n;",
            "0:ffff",
            "4: a `;` at the start of a line makes OpenSM read past that line's end, where",
        ),
        ("a=1 : HOST02\n                              ;", "0:ffff 1:0001", "3: a `;` at the start of a line"),
        ("a=1 : all ;", "0:ffff", "2: `all` is not a port GUID"),
    ] {
        let (found, warnings) = outcome(&format!("{DEFAULT}{rules}\n"), false);
        assert!(
            found == table && matches!(&warnings[..], [only] if only.starts_with(warning)),
            "{rules}: {found}, {warnings:?}"
        );
    }
}

#[test]
fn the_default_partition_is_warned_of_when_it_is_left_out_or_shuts_out_the_manager() {
    for (rules, table, warning) in [
        ("# none\n", "0:ffff", "1: there is no rule"),
        ("\na=1 : ALL=full ;", "0:7fff 1:8001", "2: no rule is for the default partition"),
        ("Default=0x7fff : ALL ;", "0:7fff", "1: this leaves the manager a limited member"),
    ] {
        let (found, warnings) = outcome(rules, false);
        assert!(
            found == table && matches!(&warnings[..], [only] if only.starts_with(warning)),
            "{rules}: {found}, {warnings:?}"
        );
    }
}

#[test]
fn with_both_keys_the_limited_one_comes_first() {
    assert_eq!(
        outcome(&format!("{DEFAULT}a=1 : HOST02=both ;"), true),
        ("0:ffff 1:0001 2:8001".into(), vec![])
    );
}

#[test]
fn a_full_table_and_an_oversized_file_are_reported() {
    let rules: String = (1..=128).map(|key| format!("p{key}={key} : HOST02 ;\n")).collect();
    let (table, warnings) = outcome(&format!("{DEFAULT}{rules}"), false);
    assert!(table.starts_with("0:ffff") && table.ends_with("127:007f"), "{table}");
    assert_eq!(warnings, ["129: the table of host02 mlx5_0 holds 128 P_Keys, and has no room for 0x0080"]);
    for (text, line) in
        [(format!("\na=1 : {};", "1, ".repeat(2_000)), 2), ("a=1 : ALL ;\n".repeat(5_000), 4_097)]
    {
        let error = Partitions::read("p", &text, false).unwrap_err();
        assert!(error.location.line == line && error.message.contains("at most"), "{error}");
    }
}

#[test]
fn saving_a_file_otherwise_changes_nothing_and_no_damage_takes_the_default_key_away() {
    let text = include_str!("../reference/subnet/partitions/decimal.conf");
    resaved(text).iter().for_each(|other| assert_eq!(outcome(other, false), outcome(text, false)));
    for text in damaged(
        "a=1, indx0, defmember=both : SELF=full,\n HOST02 ; 0x7fff : ALL=l ;",
        &[";", ":", "=", ",", "é", "\n"],
    ) {
        assert!(outcome(&text, true).0.contains("fff"), "{text}");
    }
}
