//! Subnet management packets: their two headers and their attributes.

use super::{Layout, Mad, header, layouts};

pub(crate) const CLASS_LID_ROUTED: u8 = 0x01;
pub(crate) const CLASS_DIRECTED: u8 = 0x81;
pub(crate) const VERSION: u8 = 1;
/// Any port takes an SMP with this LID.
pub(crate) const PERMISSIVE_LID: u16 = 0xffff;
/// Entry 0 of a path is not used.
pub(crate) const MOST_HOPS: usize = 63;

pub(crate) const NOTICE: u16 = 0x02;
pub(crate) const NODE_DESCRIPTION: u16 = 0x10;
pub(crate) const NODE_INFO: u16 = 0x11;
pub(crate) const SWITCH_INFO: u16 = 0x12;
pub(crate) const PORT_INFO: u16 = 0x15;
pub(crate) const PKEY_TABLE: u16 = 0x16;
pub(crate) const FORWARDING_TABLE: u16 = 0x19;

/// The entries of a table that fit in one SMP.
pub(crate) const PKEYS_PER_BLOCK: usize = 32;
pub(crate) const LIDS_PER_BLOCK: usize = 64;

layouts! {
    lid_routed "SMP" "Subnet management packet, routed by LID" at 0 {
        M_KEY "M_Key": 24, 64;
    }
    directed "SMP" "Subnet management packet, on a directed route" at 0 {
        IS_RETURNING "Returning": 4, 1;
        STATUS "Status": 4 + 1, 15;
        HOP_POINTER "Hop pointer": 6, 8;
        HOP_COUNT "Hop count": 7, 8;
        M_KEY "M_Key": 24, 64;
        SLID "DrSLID": 32, 16;
        DLID "DrDLID": 34, 16;
        INITIAL_PATH "Initial path": 128, 512;
        RETURN_PATH "Return path": 192, 512;
    }
    notice "Notice" "A trap for a bad key" at 64 {
        IS_GENERIC "Generic": 0, 1;
        TYPE "Type": 0 + 1, 7;
        PRODUCER "Producer": 1, 24;
        TRAP "Trap number": 4, 16;
        ISSUER_LID "Issuer LID": 6, 16;
        SOURCE_LID "Source LID": 12, 16;
        DESTINATION_LID "Destination LID": 14, 16;
        KEY "Key": 16, 32;
        SERVICE_LEVEL "Service level": 20, 4;
        SOURCE_QP "Source QP": 21, 24;
        DESTINATION_QP "Destination QP": 25, 24;
        SOURCE_GID "Source GID": 28, 128;
        DESTINATION_GID "Destination GID": 44, 128;
    }
    node_description "NodeDescription" "A node's name" at 64 {
        TEXT "Description": 0, 512;
    }
    node_info "NodeInfo" "What a node is" at 64 {
        BASE_VERSION "Base version": 0, 8;
        CLASS_VERSION "Class version": 1, 8;
        KIND "Node type": 2, 8;
        PORT_COUNT "Ports": 3, 8;
        SYSTEM_GUID "System image GUID": 4, 64;
        GUID "Node GUID": 12, 64;
        PORT_GUID "Port GUID": 20, 64;
        PKEY_CAPACITY "Partition capacity": 28, 16;
        DEVICE_ID "Device ID": 30, 16;
        LOCAL_PORT "Local port": 36, 8;
        VENDOR_ID "Vendor ID": 37, 24;
    }
    switch_info "SwitchInfo" "The sizes of a switch's tables" at 64 {
        FORWARDING_CAPACITY "Linear table capacity": 0, 16;
        FORWARDING_TOP "Linear table top": 6, 16;
        PKEY_CAPACITY "Partition enforcement capacity": 14, 16;
    }
    port_info "PortInfo" "A port's addresses and state" at 64 {
        GID_PREFIX "GID prefix": 8, 64;
        LID "LID": 16, 16;
        SM_LID "SM LID": 18, 16;
        CAPABILITIES "Capability mask": 20, 32;
        LOCAL_PORT "Local port": 28, 8;
        WIDTH_ENABLED "Link width enabled": 29, 8;
        WIDTH_SUPPORTED "Link width supported": 30, 8;
        WIDTH_ACTIVE "Link width active": 31, 8;
        SPEED_SUPPORTED "Link speed supported": 32, 4;
        STATE "Port state": 32 + 4, 4;
        PHYSICAL_STATE "Physical state": 33, 4;
        DOWN_DEFAULT_STATE "Link down default state": 33 + 4, 4;
        LMC "LMC": 34 + 5, 3;
        SPEED_ACTIVE "Link speed active": 35, 4;
        SPEED_ENABLED "Link speed enabled": 35 + 4, 4;
        NEIGHBOUR_MTU "Neighbour MTU": 36, 4;
        LANE_CAPACITY "VL capacity": 37, 4;
        MTU_CAPACITY "MTU capacity": 41 + 4, 4;
        OPERATIONAL_LANES "Operational VLs": 43, 4;
        PKEY_VIOLATIONS "P_Key violations": 46, 16;
        QKEY_VIOLATIONS "Q_Key violations": 48, 16;
        SUBNET_TIMEOUT "Subnet time-out": 51 + 3, 5;
        EXTENDED_SPEED_ACTIVE "Extended speed active": 62, 4;
        EXTENDED_SPEED_SUPPORTED "Extended speed supported": 62 + 4, 4;
        EXTENDED_SPEED_ENABLED "Extended speed enabled": 63 + 3, 5;
    }
    pkey_table "P_KeyTable" "A block of a port's P_Keys" at 64 {
        KEYS "P_Keys": 0, 512;
    }
    forwarding_table "LinearForwardingTable" "A block of a switch's output ports, by LID" at 64 {
        PORTS "Output ports": 0, 512;
    }
}

// A directed route's fields lie in three places: in the common header, before the data and after it.
pub(super) const DIRECTED_HEADER: Layout = {
    use directed::{HOP_COUNT, HOP_POINTER, IS_RETURNING, STATUS};
    use header::{ATTRIBUTE, BASE_VERSION, CLASS, CLASS_VERSION, METHOD, MODIFIER, TID};
    let fields = &[
        BASE_VERSION,
        CLASS,
        CLASS_VERSION,
        METHOD,
        IS_RETURNING,
        STATUS,
        HOP_POINTER,
        HOP_COUNT,
        TID,
        ATTRIBUTE,
        MODIFIER,
    ];
    Layout { fields, ..header::LAYOUT }
};
pub(super) const DIRECTED_ENDS: Layout =
    Layout { fields: &[directed::M_KEY, directed::SLID, directed::DLID], ..directed::LAYOUT };
pub(super) const DIRECTED_PATHS: Layout = Layout {
    name: "Route",
    title: "The ports to leave by, and those to return by",
    fields: &[directed::INITIAL_PATH, directed::RETURN_PATH],
};

pub(crate) fn is_class(class: u8) -> bool {
    matches!(class, CLASS_LID_ROUTED | CLASS_DIRECTED)
}

/// `None` if the lab does not model the attribute.
pub(crate) fn layout(attribute: u16) -> Option<&'static Layout> {
    Some(match attribute {
        NOTICE => &notice::LAYOUT,
        NODE_DESCRIPTION => &node_description::LAYOUT,
        NODE_INFO => &node_info::LAYOUT,
        SWITCH_INFO => &switch_info::LAYOUT,
        PORT_INFO => &port_info::LAYOUT,
        PKEY_TABLE => &pkey_table::LAYOUT,
        FORWARDING_TABLE => &forwarding_table::LAYOUT,
        _ => return None,
    })
}

impl Mad {
    /// An SMP that leaves each node on its way by the next of `path`, which has at most [`MOST_HOPS`] ports.
    pub fn directed(method: u8, attribute: u16, modifier: u32, path: &[u8]) -> Mad {
        let mut mad = Mad::new(CLASS_DIRECTED, VERSION, method, attribute, 0)
            .with(header::MODIFIER, modifier)
            .with(directed::HOP_COUNT, path.len() as u8)
            .with(directed::SLID, PERMISSIVE_LID)
            .with(directed::DLID, PERMISSIVE_LID);
        mad.0[directed::INITIAL_PATH.start / 8 + 1..][..path.len()].copy_from_slice(path);
        mad
    }

    /// The ports of a directed route's initial or return path.
    pub fn hops(&self, path: super::Bits) -> &[u8] {
        &self.bytes(path)[1..=MOST_HOPS.min(self.get(directed::HOP_COUNT) as usize)]
    }

    /// Holds the same attribute as `other`.
    pub fn with_data_of(self, other: &Mad) -> Mad {
        self.with_bytes(node_description::TEXT, other.bytes(node_description::TEXT))
    }

    /// The block of a P_Key table.
    pub fn pkeys(&self) -> impl Iterator<Item = u16> {
        self.bytes(pkey_table::KEYS).as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair))
    }

    /// Holds block `block` of `table`, which is zero after its end.
    pub fn with_pkeys(mut self, table: &[u16], block: usize) -> Mad {
        let mut keys = table.iter().skip(block * PKEYS_PER_BLOCK);
        for pair in self.0[super::span(pkey_table::KEYS)].as_chunks_mut().0 {
            *pair = keys.next().unwrap_or(&0).to_be_bytes();
        }
        self
    }

    pub fn description(&self) -> String {
        let text = self.bytes(node_description::TEXT).split(|byte| *byte == 0).next();
        String::from_utf8_lossy(text.unwrap_or_default()).into_owned()
    }

    /// What the inspector shows of the 64-byte fields.
    pub(super) fn block_text(&self, field: super::Bits) -> Option<String> {
        let list = |items: Vec<String>| Some(if items.is_empty() { "none".into() } else { items.join(", ") });
        match self.attribute() {
            _ if !is_class(self.class()) || field.width != 512 => None,
            _ if field.start >= directed::INITIAL_PATH.start => {
                list(self.hops(field).iter().map(u8::to_string).collect())
            }
            NODE_DESCRIPTION => Some(format!("\"{}\"", self.description())),
            PKEY_TABLE => {
                list(self.pkeys().filter(|key| *key != 0).map(|key| format!("{key:#06x}")).collect())
            }
            _ => None,
        }
    }
}
