//! What a switch or an adapter holds.

use super::Rate;
use crate::verbs::{DeviceKind, Mtu};
use crate::wire::DEFAULT_PKEY;

/// In a forwarding table, the port of a LID that has no route.
pub(super) const NO_PORT: u8 = 0xff;

/// The numbers are those of NodeInfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NodeKind {
    Adapter = 1,
    Switch,
    Router,
}

/// The numbers are those of PortInfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PortState {
    Down = 1,
    Initialize,
    Armed,
    Active,
}

/// One port of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct End {
    pub node: usize,
    pub port: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub description: String,
    /// The line of the topology file on which its record starts.
    pub line: u32,
    pub guid: u64,
    pub system_guid: u64,
    pub vendor_id: u32,
    pub device_id: u16,
    pub pkey_capacity: u16,
    pub mtu: Mtu,
    /// By number. Only a switch has a port 0, which holds its address; an adapter's is never used.
    pub ports: Vec<Port>,
    /// A switch's output port for each LID. The rest are [`NO_PORT`].
    pub forwarding: Vec<u8>,
    /// The highest LID that a switch forwards.
    pub forwarding_top: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Port {
    pub guid: u64,
    pub cable: Option<usize>,
    /// While its cable is cut it is down, and afterwards it is as it was.
    pub is_cut: bool,
    pub rate: Rate,
    pub state: PortState,
    pub gid_prefix: u64,
    pub lid: u16,
    pub sm_lid: u16,
    pub has_manager: bool,
    /// The start of the P_Key table; the rest is zero.
    pub pkeys: Vec<u16>,
    pub pkey_violations: u16,
    pub qkey_violations: u16,
}

impl Node {
    /// Port 255 cannot be named in a forwarding table.
    pub const MOST_PORTS: u8 = NO_PORT - 1;

    /// A node as it is when switched on.
    pub fn new(kind: NodeKind, description: &str, guid: u64, port_count: u8) -> Node {
        let is_switch = kind == NodeKind::Switch;
        let port = |number: u8| Port {
            guid: if is_switch { guid } else { guid.wrapping_add(number.into()) },
            cable: None,
            is_cut: false,
            rate: Rate::default(),
            state: if is_switch && number == 0 { PortState::Active } else { PortState::Down },
            gid_prefix: 0,
            lid: 0,
            sm_lid: 0,
            has_manager: false,
            pkeys: vec![DEFAULT_PKEY],
            pkey_violations: 0,
            qkey_violations: 0,
        };
        let limits = DeviceKind::default().limits();
        Node {
            kind,
            description: description.to_owned(),
            line: 0,
            guid,
            system_guid: guid,
            vendor_id: 0,
            device_id: 0,
            pkey_capacity: limits.max_pkeys,
            mtu: limits.max_mtu,
            ports: (0..=port_count).map(port).collect(),
            forwarding: Vec::new(),
            forwarding_top: 0,
        }
    }

    /// Undoes all that a manager has set.
    pub fn forget_manager(&mut self) {
        (self.forwarding, self.forwarding_top) = (Vec::new(), 0);
        for port in &mut self.ports {
            (port.gid_prefix, port.lid, port.sm_lid, port.has_manager) = (0, 0, 0, false);
            port.pkeys = vec![DEFAULT_PKEY];
            if port.cable.is_some() {
                port.state = PortState::Initialize;
            }
        }
    }

    pub fn is_switch(&self) -> bool {
        self.kind == NodeKind::Switch
    }

    pub fn port_count(&self) -> u8 {
        (self.ports.len() - 1) as u8
    }

    /// The port whose address the node answers to, for a packet that comes in at `port`.
    pub fn addressed_port(&self, port: u8) -> &Port {
        &self.ports[if self.is_switch() { 0 } else { port.into() }]
    }
}

impl Port {
    pub fn state(&self) -> PortState {
        if self.is_cut { PortState::Down } else { self.state }
    }
}
