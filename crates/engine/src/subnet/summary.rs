//! A subnet as plain data, for a listing or a picture.

use serde::{Deserialize, Serialize, Serializer};

use super::node::Port;
use super::{End, Manager, PortState, Subnet};

/// What the nodes of a subnet hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// In the order of the file.
    pub nodes: Vec<NodeSummary>,
    pub links: Vec<CableSummary>,
    /// Where the subnet manager runs.
    pub manager: CableEnd,
    /// How many SMPs its last sweep sent.
    pub smps: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodeSummary {
    /// Its description, which need not be unique.
    pub name: String,
    /// "switch", or "adapter" for anything else.
    pub kind: &'static str,
    #[serde(serialize_with = "in_hexadecimal")]
    pub guid: u64,
    /// A switch's port 0, and every port with a cable.
    pub ports: Vec<PortSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PortSummary {
    pub number: u8,
    #[serde(serialize_with = "in_hexadecimal")]
    pub guid: u64,
    /// "down", "initialize", "armed" or "active".
    pub state: &'static str,
    /// 0 if it has none, like every port of a switch but port 0.
    pub lid: u16,
    /// The entries of its table that are not empty, and where each is.
    pub pkeys: Vec<u16>,
    pub pkey_indexes: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CableSummary {
    pub ends: [CableEnd; 2],
    /// "4xEDR"
    pub rate: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CableEnd {
    /// An index into [`Summary::nodes`].
    pub node: usize,
    pub port: u8,
}

/// JavaScript's numbers cannot hold a GUID.
fn in_hexadecimal<S: Serializer>(guid: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{guid:#018x}"))
}

impl Subnet {
    pub fn summary(&self, manager: &Manager) -> Summary {
        let end = |End { node, port }| CableEnd { node, port };
        let nodes = self.nodes.iter().map(|node| {
            let ports = node.ports.iter().zip(0..=u8::MAX);
            let listed =
                ports.filter(|(port, number)| port.cable.is_some() || node.is_switch() && *number == 0);
            NodeSummary {
                name: node.description.clone(),
                kind: if node.is_switch() { "switch" } else { "adapter" },
                guid: node.guid,
                ports: listed.map(|(port, number)| PortSummary::new(number, port)).collect(),
            }
        });
        let cable =
            |ends: &[End; 2]| CableSummary { ends: ends.map(end), rate: self.port(ends[0]).rate.to_string() };
        Summary {
            nodes: nodes.collect(),
            links: self.cables.iter().map(cable).collect(),
            manager: end(manager.home),
            smps: manager.smps_sent(),
        }
    }
}

impl PortSummary {
    fn new(number: u8, port: &Port) -> PortSummary {
        let (pkeys, pkey_indexes) =
            port.pkeys.iter().copied().zip(0u16..).filter(|(key, _)| *key != 0).unzip();
        let state = match port.state() {
            PortState::Down => "down",
            PortState::Initialize => "initialize",
            PortState::Armed => "armed",
            PortState::Active => "active",
        };
        // A LID from a dump is only a wish until a manager has granted it.
        let lid = if port.sm_lid == 0 { 0 } else { port.lid };
        PortSummary { number, guid: port.guid, state, lid, pkeys, pkey_indexes }
    }
}
