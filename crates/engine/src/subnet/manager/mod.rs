//! The subnet manager. All that it knows, it has learnt from the responses to its own SMPs.

mod configure;
mod discover;
mod paths;
mod route;

use std::collections::BTreeMap;

use cvm::Diagnostic;

use super::{End, NodeKind, Partitions, Rate};
use crate::wire::mad::smp::{self, directed, port_info};
use crate::wire::mad::{METHOD_GET, METHOD_SET, METHOD_TRAP, METHOD_TRAP_REPRESS, Mad, header};

/// A subnet manager and its database.
#[derive(Clone, Debug)]
pub struct Manager {
    /// Where it runs. Only whoever carries its SMPs needs to know.
    pub(crate) home: End,
    partitions: Partitions,
    /// By port GUID: tables that overrule the partitions, entry by entry.
    assigned: BTreeMap<u64, Vec<u16>>,
    /// In the order of their discovery. An [`End`] in the database counts nodes in this order too.
    nodes: Vec<Found>,
    by_guid: BTreeMap<u64, usize>,
    /// The ports that have an address, its own first.
    addressed: Vec<End>,
    /// The LID of every port GUID that has ever had one.
    lids: BTreeMap<u64, u16>,
    warnings: Vec<Diagnostic>,
    smps_sent: u32,
}

/// A node that has answered.
#[derive(Clone, Debug)]
struct Found {
    kind: NodeKind,
    guid: u64,
    description: String,
    pkey_capacity: u16,
    /// Only the ports that are up.
    ports: Vec<Option<FoundPort>>,
    /// A switch's SwitchInfo, and the output port for each LID.
    switch_info: Option<Mad>,
    forwarding: Vec<u8>,
}

#[derive(Clone, Debug)]
struct FoundPort {
    guid: u64,
    /// The directed route to the agent that speaks for it.
    path: Vec<u8>,
    /// Its latest PortInfo.
    info: Mad,
    peer: Option<End>,
    pkeys: Vec<u16>,
}

/// Sends SMPs, one at a time.
struct Courier<'a> {
    carry: &'a mut dyn FnMut(Mad) -> Option<Mad>,
    sent: u32,
}

impl Manager {
    pub(super) fn new(home: End, partitions: Partitions) -> Manager {
        Manager {
            home,
            partitions,
            assigned: BTreeMap::new(),
            nodes: Vec::new(),
            by_guid: BTreeMap::new(),
            addressed: Vec::new(),
            lids: BTreeMap::new(),
            warnings: Vec::new(),
            smps_sent: 0,
        }
    }

    /// What there is to say of the partitions file, now that the ports are known.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Finds the subnet afresh and sets it up. `carry` gives the response to a directed SMP, if one comes.
    pub(super) fn sweep(&mut self, carry: &mut dyn FnMut(Mad) -> Option<Mad>) {
        let mut courier = Courier { carry, sent: 0 };
        self.discover(&mut courier);
        self.assign_lids(&mut courier);
        self.program_pkeys(&mut courier);
        self.route();
        self.program_switches(&mut courier);
        self.activate(&mut courier);
        self.smps_sent = courier.sent;
    }

    pub(super) fn assign_pkeys(
        &mut self,
        tables: BTreeMap<u64, Vec<u16>>,
        carry: &mut dyn FnMut(Mad) -> Option<Mad>,
    ) {
        self.assigned = tables;
        self.program_pkeys(&mut Courier { carry, sent: 0 });
    }

    /// The answer to a trap, which tells its sender that it has been heard.
    pub(crate) fn repress(trap: &Mad) -> Option<Mad> {
        (trap.method() == METHOD_TRAP).then(|| trap.clone().with(header::METHOD, METHOD_TRAP_REPRESS))
    }

    pub(super) fn knows(&self, node_guid: u64) -> bool {
        self.by_guid.contains_key(&node_guid)
    }

    pub(super) fn smps_sent(&self) -> u32 {
        self.smps_sent
    }

    fn port(&self, end: End) -> Option<&FoundPort> {
        self.nodes[end.node].ports.get(usize::from(end.port))?.as_ref()
    }

    fn port_mut(&mut self, end: End) -> Option<&mut FoundPort> {
        self.nodes[end.node].ports.get_mut(usize::from(end.port))?.as_mut()
    }

    /// Each port that has an address.
    fn addressed(&self) -> impl Iterator<Item = (End, &FoundPort)> {
        self.addressed.iter().filter_map(|&end| Some((end, self.port(end)?)))
    }

    fn is_switch(&self, node: usize) -> bool {
        self.nodes[node].kind == NodeKind::Switch
    }
}

impl FoundPort {
    fn lid(&self) -> u16 {
        self.info.get(port_info::LID) as u16
    }

    fn rate(&self) -> Rate {
        Rate::of_port_info(&self.info).unwrap_or_default()
    }

    /// Sets what `change` changes, and keeps the PortInfo that comes back.
    fn set_info(&mut self, number: u8, courier: &mut Courier, change: impl FnOnce(Mad) -> Mad) {
        let changed = courier.set(&self.path, smp::PORT_INFO, number.into(), |blank| {
            // In a Set, a state of 0 asks for no change.
            let same = blank
                .with_data_of(&self.info)
                .with(port_info::STATE, 0u8)
                .with(port_info::PHYSICAL_STATE, 0u8);
            change(same)
        });
        if let Some(info) = changed {
            self.info = info;
        }
    }
}

impl Courier<'_> {
    fn get(&mut self, path: &[u8], attribute: u16, modifier: u32) -> Option<Mad> {
        self.send(Mad::directed(METHOD_GET, attribute, modifier, path))
    }

    fn set(
        &mut self,
        path: &[u8],
        attribute: u16,
        modifier: u32,
        fill: impl FnOnce(Mad) -> Mad,
    ) -> Option<Mad> {
        self.send(fill(Mad::directed(METHOD_SET, attribute, modifier, path)))
    }

    fn send(&mut self, request: Mad) -> Option<Mad> {
        self.sent += 1;
        (self.carry)(request.with(header::TID, self.sent))
            .filter(|response| response.get(directed::STATUS) == 0)
    }
}
