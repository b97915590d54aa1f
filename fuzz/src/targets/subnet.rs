//! The two files of a subnet, as far as routed and drawn.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cvm::{Diagnostic, Severity};
use engine::subnet::{CableEnd, Partitions, Subnet};

use crate::model::fabric::{Files, Layout, Report, Style};
use crate::repository;

const FOLDERS: &[&str] = &["crates/engine/tests", "crates/web/src/model/fabric", "static/lessons"];
const DEFAULT_PARTITION: u16 = 0x7fff;

pub fn topologies() -> Vec<Vec<u8>> {
    let mut seeds = repository::seeds(FOLDERS, &[".net", ".topo"]);
    seeds.retain(|seed| seed.len() < 8_000);
    seeds
}

pub fn partition_files() -> Vec<Vec<u8>> {
    repository::seeds(FOLDERS, &[".conf"])
}

/// What was read, once its messages are found to point into `text`.
fn checked<T>(outcome: Result<(T, Vec<Diagnostic>), Diagnostic>, text: &str) -> Option<T> {
    let check = |remark: &Diagnostic, severity| {
        let is_in_file = (1..=text.lines().count().max(1)).contains(&(remark.location.line as usize));
        assert!(is_in_file && remark.severity == severity && remark.message.len() < 1_000, "{remark}");
    };
    let (read, warnings) = outcome.inspect_err(|error| check(error, Severity::Error)).ok()?;
    warnings.iter().for_each(|warning| check(warning, Severity::Warning));
    Some(read)
}

pub fn topology(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let Some(mut subnet) = checked(Subnet::read("t", &text), &text) else { return false };
    let manager = subnet.bring_up(Partitions::default());
    let summary = subnet.summary(&manager);
    let mut lids = BTreeSet::new();
    for (node, port) in
        (0..).zip(&summary.nodes).flat_map(|(at, it)| it.ports.iter().map(move |port| (at, port)))
    {
        assert!(port.lid == 0 || port.lid < 0xc000 && lids.insert(port.lid), "LID {}", port.lid);
        let end = CableEnd { node, port: port.number };
        if port.lid != 0 && port.state == "active" && end != summary.manager {
            let route = subnet.passage(summary.manager, end).and_then(|passage| passage.route);
            assert!(route.is_some(), "{end:?} is active, and the manager has no route to it");
        }
    }
    let files = Files { topology: text.into(), partitions: String::new(), allow_both_pkeys: false };
    let fabric = Report::of(&files).fabric.expect("the page refuses what the engine takes");
    for style in [Style::Named, Style::Compact] {
        let layout = Layout::new(&fabric, style, 600);
        assert!(layout.chips().all(|(_, chip)| chip.x + chip.width <= layout.width));
    }
    true
}

pub fn partitions(input: &[u8]) -> bool {
    static FIVE_HOSTS: LazyLock<String> =
        LazyLock::new(|| repository::text("crates/engine/tests/reference/subnet/partitions/fabric.net"));
    let (text, allows_both) = (String::from_utf8_lossy(input), input.len().is_multiple_of(2));
    let Some(partitions) = checked(Partitions::read("p", &text, allows_both), &text) else { return false };
    let (mut subnet, _) = Subnet::read("t", &FIVE_HOSTS).unwrap();
    let manager = subnet.bring_up(partitions);
    for node in subnet.summary(&manager).nodes.iter().filter(|node| node.kind == "adapter") {
        let keys = &node.ports[0].pkeys;
        let distinct = keys.iter().map(|key| if allows_both { *key } else { key & DEFAULT_PARTITION });
        assert_eq!(distinct.collect::<BTreeSet<_>>().len(), keys.len(), "{keys:x?}");
        assert!(keys.iter().any(|key| key & DEFAULT_PARTITION == DEFAULT_PARTITION), "{keys:x?}");
    }
    true
}
