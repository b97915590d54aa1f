//! What the engine makes of the two files, in a form that a worker can hand to the page.

use cvm::Diagnostic;
use engine::subnet::{CableEnd, Manager, Partitions, Passage, PortSummary, Subnet, Summary};
use serde::{Deserialize, Serialize};

use super::{Files, Kind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Report {
    /// One error, or else the warnings.
    pub remarks: Vec<Diagnostic>,
    pub fabric: Option<Fabric>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fabric {
    pub nodes: Vec<Node>,
    pub link_count: usize,
    pub manager: CableEnd,
    pub smps: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub name: String,
    pub is_switch: bool,
    pub guid: u64,
    pub ports: Vec<Port>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Port {
    pub number: u8,
    pub guid: u64,
    pub is_active: bool,
    pub lid: u16,
    /// Each entry that is not empty, after its index.
    pub pkeys: Vec<(u16, u16)>,
    /// The far end of its cable, and the link's rate.
    pub cable: Option<(CableEnd, String)>,
}

fn bring_up(files: &Files) -> Result<(Subnet, Manager, Vec<Diagnostic>), Diagnostic> {
    let (mut subnet, of_topology) = Subnet::read(Kind::Topology.name(), &files.topology)?;
    let (partitions, of_partitions) = match files.partitions.trim() {
        "" => Default::default(),
        _ => Partitions::read(Kind::Partitions.name(), &files.partitions, files.allow_both_pkeys)?,
    };
    let manager = subnet.bring_up(partitions);
    let warnings = [&of_topology, &subnet.unreached(&manager), &of_partitions, manager.warnings()].concat();
    Ok((subnet, manager, warnings))
}

pub(crate) fn passage(files: &Files, [from, to]: [CableEnd; 2]) -> Option<Passage> {
    bring_up(files).ok()?.0.passage(from, to)
}

impl Report {
    pub fn of(files: &Files) -> Report {
        let (mut remarks, fabric) = match bring_up(files) {
            Ok((subnet, manager, warnings)) => (warnings, Some(Fabric::of(subnet.summary(&manager)))),
            Err(error) => (vec![error], None),
        };
        for remark in &mut remarks {
            let text = files.text(Kind::of(remark));
            let line =
                text.lines().nth((remark.location.line as usize).saturating_sub(1)).unwrap_or_default();
            remark.source_line = line.trim().chars().take(160).collect();
        }
        Report { remarks, fabric }
    }
}

impl Kind {
    pub fn of(remark: &Diagnostic) -> Kind {
        if remark.location.file == Kind::Partitions.name() { Kind::Partitions } else { Kind::Topology }
    }
}

impl Fabric {
    fn of(Summary { nodes, links, manager, smps, .. }: Summary) -> Fabric {
        let port = |port: PortSummary| Port {
            number: port.number,
            guid: port.guid,
            is_active: port.state == "active",
            lid: port.lid,
            pkeys: port.pkey_indexes.into_iter().zip(port.pkeys).collect(),
            cable: None,
        };
        let nodes = nodes.into_iter().map(|node| Node {
            name: node.name,
            is_switch: node.kind == "switch",
            guid: node.guid,
            ports: node.ports.into_iter().map(port).collect(),
        });
        let mut nodes: Vec<Node> = nodes.collect();
        for link in &links {
            for [near, far] in [link.ends, [link.ends[1], link.ends[0]]] {
                if let Some(port) = nodes[near.node].ports.iter_mut().find(|port| port.number == near.port) {
                    port.cable = Some((far, link.rate.clone()));
                }
            }
        }
        Fabric { nodes, link_count: links.len(), manager, smps }
    }

    /// Every port of an adapter that has a cable, in the order of the file.
    pub fn endpoints(&self) -> impl DoubleEndedIterator<Item = CableEnd> {
        let adapters = self.nodes.iter().enumerate().filter(|(_, node)| !node.is_switch);
        adapters
            .flat_map(|(node, own)| own.ports.iter().map(move |port| CableEnd { node, port: port.number }))
    }

    /// "node01, LID 4". Names need not differ, and a node may have several ports.
    pub fn name_of(&self, CableEnd { node, port }: CableEnd) -> String {
        let Node { name, ports, .. } = &self.nodes[node];
        let lid = ports.iter().find(|own| own.number == port).map_or(0, |own| own.lid);
        let port = if ports.len() > 1 { format!(", port {port}") } else { String::new() };
        if lid == 0 { format!("{name}{port}") } else { format!("{name}{port}, LID {lid}") }
    }

    /// The nodes with `query` in their name, or with it as a LID or a GUID. Exact names come first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let query = query.trim().to_lowercase();
        let digits = query.trim_start_matches("lid").trim_start();
        let lid = digits.strip_prefix("0x").map_or(digits.parse(), |hex| u16::from_str_radix(hex, 16)).ok();
        let guid = u64::from_str_radix(&query.trim_start_matches("0x").replace(':', ""), 16).ok();
        let rank = |node: &Node| {
            let name = node.name.to_lowercase();
            let is_its = |port: &Port| port.lid != 0 && Some(port.lid) == lid || Some(port.guid) == guid;
            let is_exact = name.split(' ').next() == Some(&query) || name == query;
            let has_address = Some(node.guid) == guid || node.ports.iter().any(is_its);
            [is_exact, has_address, name.contains(&query)].iter().position(|fits| *fits)
        };
        let ranks: Vec<_> = self.nodes.iter().map(rank).collect();
        let of_rank = |rank| ranks.iter().enumerate().filter(move |(_, own)| **own == Some(rank));
        (0..3).filter(|_| !query.is_empty()).flat_map(of_rank).map(|(node, _)| node).collect()
    }
}
