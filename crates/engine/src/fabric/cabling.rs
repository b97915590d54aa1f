//! Putting a cluster's hosts into an InfiniBand subnet. A node or a link has the same number in both.

use super::{Fabric, NodeId, Topology};
use crate::subnet::{End, Node, NodeKind, Partitions, PortState, Rate, Subnet};
use crate::verbs::{Adapter, DeviceKind, LinkLayer};
use crate::words::plural;

const SWITCH_GUID_BASE: u64 = 0x0002_c902_0000_0000;
const MELLANOX: u32 = 0x02c9;

impl Fabric {
    /// Puts each of `hosts` on the adapter whose description starts with its name, or else on the first that is
    /// left. The manager runs on the first host.
    pub(crate) fn in_subnet(
        hosts: &[&str],
        subnet: Subnet,
        partitions: Partitions,
        device: DeviceKind,
    ) -> Result<Fabric, String> {
        let seats = seats(hosts, &subnet)?;
        let mut others: Vec<usize> = (0..subnet.nodes.len()).filter(|node| !seats.contains(node)).collect();
        others.sort_by_key(|&node| !subnet.nodes[node].is_switch());
        let mut subnet = subnet.reordered(&[seats, others].concat());
        subnet.nodes[..hosts.len()].iter_mut().for_each(|node| fit(node, device));
        let mut fabric =
            Fabric::unmanaged(Topology::of_subnet(hosts, &subnet), device, LinkLayer::InfiniBand);
        fabric.manage(subnet, partitions);
        match (0..hosts.len()).find(|&host| !fabric.adapter(host).port.is_active) {
            Some(host) => Err(format!("no cables join the adapters of {} and {}", hosts[0], hosts[host])),
            None => Ok(fabric),
        }
    }

    /// The subnet that the topology stands for. Each node starts with a LID, which the manager lets it keep.
    pub(super) fn own_subnet(&self, device: DeviceKind) -> Subnet {
        let topology = self.topology();
        let rate =
            Rate::named(if device == DeviceKind::Mthca { "4xDDR" } else { "4xEDR" }).unwrap_or_default();
        let mut used = vec![0; topology.names().len()];
        let mut next_port = |node: NodeId| {
            used[node] += 1;
            End { node, port: used[node] }
        };
        let cables: Vec<[End; 2]> = topology.links().iter().map(|ends| ends.map(&mut next_port)).collect();
        let mut nodes = Vec::new();
        for (index, name) in topology.names().iter().enumerate() {
            let mut node = match self.adapters.get(index) {
                Some(adapter) => host_node(name, adapter),
                None => switch_node(name, index - topology.hosts(), used[index]),
            };
            node.vendor_id = MELLANOX;
            node.ports.iter_mut().for_each(|port| port.rate = rate);
            nodes.push(node);
        }
        let mut subnet = Subnet::new("", nodes);
        cables.into_iter().for_each(|ends| subnet.connect(ends));
        subnet
    }

    /// Whether a manager has made the port of `host` active.
    pub(super) fn is_active_in(subnet: &Subnet, host: usize) -> bool {
        subnet.port(subnet.main_port(host)).state() == PortState::Active
    }
}

fn host_node(name: &str, adapter: &Adapter) -> Node {
    let description = format!("{name} {}", adapter.limits().name);
    let mut node = Node::new(NodeKind::Adapter, &description, adapter.guid(), Adapter::PORT_COUNT);
    fit(&mut node, adapter.kind());
    node.device_id = adapter.limits().vendor_part_id as u16;
    (node.ports[1].guid, node.ports[1].lid) = (adapter.guid(), adapter.port.lid);
    node
}

/// The switches' LIDs follow the highest that a host can have.
fn switch_node(name: &str, index: usize, ports: u8) -> Node {
    let mut node = Node::new(NodeKind::Switch, name, SWITCH_GUID_BASE | (index as u64 + 1) << 8, ports);
    node.ports[0].lid = (Fabric::MOST_HOSTS + 1 + index) as u16;
    node
}

fn fit(node: &mut Node, device: DeviceKind) {
    (node.pkey_capacity, node.mtu) = (device.limits().max_pkeys, device.limits().max_mtu);
}

/// The node of each host.
fn seats(hosts: &[&str], subnet: &Subnet) -> Result<Vec<usize>, String> {
    let is_usable = |node: &usize| {
        subnet.nodes[*node].kind == NodeKind::Adapter && subnet.port(subnet.main_port(*node)).cable.is_some()
    };
    let mut free: Vec<usize> = (0..subnet.nodes.len()).filter(is_usable).collect();
    let too_few = format!(
        "the topology has {} with a cable, for {}",
        plural(free.len() as u64, "adapter"),
        plural(hosts.len() as u64, "host")
    );
    let mut take_named = |host: &&str| {
        let first_word = |node: usize| subnet.nodes[node].description.split(' ').next().unwrap_or_default();
        free.iter()
            .position(|&node| first_word(node).eq_ignore_ascii_case(host))
            .map(|index| free.remove(index))
    };
    let named: Vec<Option<usize>> = hosts.iter().map(&mut take_named).collect();
    let mut left = free.into_iter();
    named.into_iter().map(|seat| seat.or_else(|| left.next())).collect::<Option<_>>().ok_or(too_few)
}
