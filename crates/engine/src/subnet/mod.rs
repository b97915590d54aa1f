//! An InfiniBand subnet: its nodes and cables, the agent in each node, and the manager that brings them up.
//!
//! ```
//! use rdma_lab_engine::subnet::{Partitions, Subnet};
//!
//! let cabling = r#"
//!     Switch 8 "leaf"
//!     [1] "alpha"[1]
//!
//!     Hca 1 "alpha"
//!     [1] "leaf"[1]
//! "#;
//! let (mut subnet, _warnings) = Subnet::read("lab.net", cabling)?;
//! let (partitions, _warnings) = Partitions::read("partitions.conf", "storage=0x10 : ALL=full ;", false)?;
//! let manager = subnet.bring_up(partitions);
//!
//! let alpha = &subnet.summary(&manager).nodes[1].ports[0];
//! assert_eq!((alpha.lid, &alpha.pkeys[..]), (1, &[0xffff, 0x8010][..]));
//! # Ok::<(), cvm::Diagnostic>(())
//! ```

mod agent;
mod forward;
mod manager;
mod node;
mod partitions;
mod passage;
mod rate;
mod read;
mod summary;
#[cfg(test)]
pub(crate) mod tests;

use cvm::Diagnostic;

pub use manager::Manager;
pub use partitions::Partitions;
pub use passage::{Membership, Passage, Standing};
pub use summary::{CableEnd, CableSummary, NodeSummary, PortSummary, Summary};

pub(crate) use forward::{Stop, Trip};
pub(crate) use node::{End, Node, NodeKind, PortState};
pub(crate) use rate::Rate;

use read::Remarks;

/// The highest LID of a single port. Those above are for multicast.
pub(crate) const LAST_UNICAST_LID: u16 = 0xbfff;
/// The longest that a packet lives in the subnet: 4.096 µs × 2^18, as OpenSM has it by default.
const SUBNET_TIMEOUT: u8 = 18;

/// Switches, adapters and cables, with whatever a manager has set in them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subnet {
    /// The file that described it.
    file: String,
    pub(crate) nodes: Vec<Node>,
    pub(crate) cables: Vec<[End; 2]>,
}

impl Subnet {
    /// Nodes with no cables yet. There is at least one.
    pub(crate) fn new(file: &str, nodes: Vec<Node>) -> Subnet {
        Subnet { file: file.to_owned(), nodes, cables: Vec::new() }
    }

    /// Starts a manager on the first adapter that has a cable, or else on the first node, and lets it sweep.
    pub fn bring_up(&mut self, partitions: Partitions) -> Manager {
        let adapter = |node: &usize| self.nodes[*node].kind == NodeKind::Adapter;
        let mut cabled = (0..self.nodes.len()).filter(adapter).map(|node| self.main_port(node));
        let home = cabled.find(|&end| self.port(end).cable.is_some()).unwrap_or_else(|| self.main_port(0));
        self.manage_from(home, partitions)
    }

    pub(crate) fn manage_from(&mut self, home: End, partitions: Partitions) -> Manager {
        let mut manager = Manager::new(home, partitions);
        self.nodes[home.node].ports[usize::from(home.port)].has_manager = true;
        self.sweep(&mut manager);
        manager
    }

    /// The manager is given nothing of the subnet but this way to send it an SMP.
    pub(crate) fn sweep(&mut self, manager: &mut Manager) {
        let home = manager.home;
        manager.sweep(&mut |request| self.exchange(home, request));
    }

    /// Has the manager load each node's table as it is given, whatever its partitions say.
    pub(crate) fn assign_pkeys(
        &mut self,
        manager: &mut Manager,
        tables: impl Iterator<Item = (usize, Vec<u16>)>,
    ) {
        let by_guid = tables.map(|(node, table)| (self.port(self.main_port(node)).guid, table)).collect();
        let home = manager.home;
        manager.assign_pkeys(by_guid, &mut |request| self.exchange(home, request));
    }

    /// A warning for each node that the manager has not found.
    pub fn unreached(&self, manager: &Manager) -> Vec<Diagnostic> {
        let mut remarks = Remarks::new(&self.file);
        let home = &self.nodes[manager.home.node].description;
        for node in self.nodes.iter().filter(|node| !manager.knows(node.guid)) {
            remarks.warn(node.line, || {
                format!("the subnet manager on {home} cannot reach {}, so it is not active", node.description)
            });
        }
        remarks.finish()
    }

    /// Lays a cable between two ports that have none.
    pub(crate) fn connect(&mut self, ends: [End; 2]) {
        let rate = self.port(ends[0]).rate.agreed_with(self.port(ends[1]).rate);
        for End { node, port } in ends {
            let port = &mut self.nodes[node].ports[usize::from(port)];
            (port.cable, port.rate, port.state) = (Some(self.cables.len()), rate, PortState::Initialize);
        }
        self.cables.push(ends);
    }

    /// The same subnet with its nodes in another order, and its cables in the order of their first ends.
    pub(crate) fn reordered(&self, order: &[usize]) -> Subnet {
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        let moved = |end: End| End { node: places[end.node], ..end };
        let mut cables: Vec<[End; 2]> = self.cables.iter().map(|ends| ends.map(moved)).collect();
        cables.iter_mut().for_each(|ends| ends.sort());
        cables.sort();
        let nodes = order.iter().map(|&node| self.nodes[node].clone()).collect();
        let mut subnet = Subnet::new(&self.file, nodes);
        cables.into_iter().for_each(|ends| subnet.connect(ends));
        subnet
    }

    pub(crate) fn port(&self, end: End) -> &node::Port {
        &self.nodes[end.node].ports[usize::from(end.port)]
    }

    /// The port from which a node itself speaks: a switch's port 0, or an adapter's first with a cable.
    pub(crate) fn main_port(&self, node: usize) -> End {
        let Node { kind, ports, .. } = &self.nodes[node];
        let cabled = || ports.iter().position(|port| port.cable.is_some()).unwrap_or(1);
        End { node, port: if *kind == NodeKind::Switch { 0 } else { cabled() as u8 } }
    }
}
