//! A port with its addresses and its GID and P_Key tables.

use std::fmt;
use std::net::Ipv4Addr;
use std::str::FromStr;

use super::refusal::within;
use super::{AddressVector, Gid, Limits, LinkLayer, QpId, Refusal};
use crate::wire::ipoib::{broadcast_mgid, pkey_in_mgid};
use crate::wire::{DEFAULT_PKEY, Grh, Route};

const ROCE_GID_TABLE_LENGTH: u16 = 255;

/// The largest payload of one packet. The numbers are those of `enum ibv_mtu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mtu {
    Bytes256 = 1,
    Bytes512,
    Bytes1024,
    Bytes2048,
    Bytes4096,
}

impl Mtu {
    pub const ALL: [Mtu; 5] = [Mtu::Bytes256, Mtu::Bytes512, Mtu::Bytes1024, Mtu::Bytes2048, Mtu::Bytes4096];

    pub fn from_code(code: u32) -> Option<Mtu> {
        Mtu::ALL.into_iter().find(|&mtu| mtu as u32 == code)
    }

    pub fn bytes(self) -> u32 {
        128 << self as u32
    }
}

/// Its bytes.
impl fmt::Display for Mtu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes().fmt(f)
    }
}

impl FromStr for Mtu {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Mtu::ALL.into_iter().find(|mtu| mtu.to_string() == text);
        found.ok_or_else(|| format!("there is no MTU \"{text}\"; choose 256, 512, 1024, 2048 or 4096"))
    }
}

/// A slot of a RoCE port's GID table: a version of RoCE, with the interface's link-local or IPv4 address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GidKind {
    V1Ipv6,
    V2Ipv6,
    V1Ipv4,
    V2Ipv4,
}

impl GidKind {
    /// In the order of the default table.
    pub const ALL: [GidKind; 4] = [GidKind::V1Ipv6, GidKind::V2Ipv6, GidKind::V1Ipv4, GidKind::V2Ipv4];

    pub(crate) fn entry(self, address: Ipv4Addr) -> GidEntry {
        let (mapped, is_v1) = (Gid::of_ipv4(address), matches!(self, GidKind::V1Ipv6 | GidKind::V1Ipv4));
        GidEntry {
            gid: if matches!(self, GidKind::V1Ipv4 | GidKind::V2Ipv4) {
                mapped
            } else {
                Gid::of_mac(mapped.mac())
            },
            gid_type: if is_v1 { GidType::RoceV1 } else { GidType::RoceV2 },
        }
    }
}

impl fmt::Display for GidKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["v1-ipv6", "v2-ipv6", "v1-ipv4", "v2-ipv4"][*self as usize])
    }
}

impl FromStr for GidKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = GidKind::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            format!("there is no kind of GID \"{text}\"; choose v1-ipv6, v2-ipv6, v1-ipv4 or v2-ipv4")
        })
    }
}

/// The framing that a GID selects. The numbers are those of `enum ibv_gid_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GidType {
    InfiniBand,
    RoceV1,
    RoceV2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GidEntry {
    pub gid: Gid,
    pub gid_type: GidType,
}

impl fmt::Display for GidEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gid_type {
            GidType::InfiniBand => write!(f, "{}", self.gid),
            GidType::RoceV1 => write!(f, "{} (RoCE v1)", self.gid),
            GidType::RoceV2 => write!(f, "{} (RoCE v2)", self.gid),
        }
    }
}

/// An adapter's port. The fields are those of `struct ibv_port_attr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Port {
    pub link_layer: LinkLayer,
    /// False while its link is cut, or it awaits a manager.
    pub is_active: bool,
    /// Its link is up, but no subnet manager has made it active.
    pub awaits_manager: bool,
    /// A manager has taken it halfway.
    pub(crate) is_armed: bool,
    /// Zero on RoCE, which has no LIDs.
    pub lid: u16,
    pub sm_lid: u16,
    pub max_mtu: Mtu,
    pub active_mtu: Mtu,
    pub gid_tbl_len: u16,
    pub pkey_tbl_len: u16,
    /// The start of the GID table; the rest is empty.
    pub gids: Vec<GidEntry>,
    /// The start of the P_Key table; the rest is zero.
    pub pkeys: Vec<u16>,
    /// Packets dropped for their P_Key.
    pub bad_pkey_cntr: u16,
    /// Datagrams dropped for their Q_Key.
    pub qkey_viol_cntr: u16,
    /// The key of the IPoIB child interface that has the host's IP address, if the parent does not.
    pub(crate) child_pkey: Option<u16>,
}

impl Port {
    pub(super) fn infiniband(limits: &Limits, guid: u64, lid: u16) -> Port {
        Port {
            link_layer: LinkLayer::InfiniBand,
            lid,
            sm_lid: 1,
            max_mtu: limits.max_mtu,
            active_mtu: limits.max_mtu,
            gid_tbl_len: limits.max_gids,
            pkey_tbl_len: limits.max_pkeys,
            gids: vec![GidEntry { gid: Gid::link_local(guid), gid_type: GidType::InfiniBand }],
            pkeys: vec![DEFAULT_PKEY],
            is_active: true,
            awaits_manager: false,
            is_armed: false,
            bad_pkey_cntr: 0,
            qkey_viol_cntr: 0,
            child_pkey: None,
        }
    }

    /// As on Linux, each address of the interface has an entry for each version of RoCE.
    pub(super) fn roce(limits: &Limits, address: Ipv4Addr) -> Port {
        Port {
            link_layer: LinkLayer::Roce,
            lid: 0,
            sm_lid: 0,
            max_mtu: limits.max_mtu,
            // The largest that fits in a 1500-byte Ethernet frame.
            active_mtu: Mtu::Bytes1024,
            gid_tbl_len: ROCE_GID_TABLE_LENGTH,
            pkey_tbl_len: 1,
            gids: GidKind::ALL.map(|kind| kind.entry(address)).into(),
            pkeys: vec![DEFAULT_PKEY],
            is_active: true,
            awaits_manager: false,
            is_armed: false,
            bad_pkey_cntr: 0,
            qkey_viol_cntr: 0,
            child_pkey: None,
        }
    }

    /// The name and the number of its `enum ibv_port_state`.
    pub(crate) fn state(&self) -> (&'static str, u32) {
        match (self.is_active, self.awaits_manager) {
            (true, _) => ("ACTIVE", 4),
            (_, true) if self.is_armed => ("ARMED", 3),
            (_, true) => ("INIT", 2),
            _ => ("DOWN", 1),
        }
    }

    /// The entry at `index` of the GID table, or `None` if that slot is empty.
    pub fn query_gid(&self, index: i64) -> Result<Option<GidEntry>, Refusal> {
        within("the GID index", index, 0, self.gid_tbl_len - 1)?;
        Ok(self.gids.get(index as usize).copied())
    }

    /// The headers of a packet that `qp` sends along `path`.
    pub(crate) fn route(&self, path: &AddressVector, qp: QpId) -> Route {
        /// RoCE v2 varies the UDP source port by QP, so that switches can spread the flows.
        const DYNAMIC_PORTS: u16 = 0xc000;
        let given = path.grh.unwrap_or_default();
        let own = self.gids.get(usize::from(given.sgid_index));
        let grh = Grh {
            source: own.map(|entry| entry.gid).unwrap_or_default(),
            destination: given.dgid,
            traffic_class: given.traffic_class,
            flow_label: given.flow_label,
            hop_limit: given.hop_limit,
        };
        match (self.link_layer, own.map(|entry| entry.gid_type)) {
            (LinkLayer::InfiniBand, _) => Route::InfiniBand {
                source: self.lid,
                destination: path.dlid,
                service_level: path.sl & 15,
                global: path.grh.map(|_| grh),
            },
            (LinkLayer::Roce, Some(GidType::RoceV1)) => Route::RoceV1(grh),
            (LinkLayer::Roce, _) => {
                Route::RoceV2 { ip: grh, source_port: DYNAMIC_PORTS | qp.number() as u16 }
            }
        }
    }

    /// Whether the fabric brings a packet with this route here.
    pub(crate) fn is_destination_of(&self, route: &Route) -> bool {
        match route {
            Route::InfiniBand { destination, .. } => self.lid == *destination && self.lid != 0,
            Route::RoceV1(grh) | Route::RoceV2 { ip: grh, .. } => self.has_gid(grh.destination),
        }
    }

    /// The kernel's lookup: any entry of the same partition, and a full one if there is one.
    pub(crate) fn best_pkey_index(&self, pkey: u16) -> Option<u16> {
        let of_partition = (0..).zip(&self.pkeys).filter(|(_, own)| (*own ^ pkey) << 1 == 0);
        of_partition.min_by_key(|(_, own)| !**own).map(|(index, _)| index)
    }

    /// The key that IPoIB starts from: a child interface's own, or else the first entry.
    pub(crate) fn given_pkey(&self) -> u16 {
        self.child_pkey.or(self.pkeys.first().copied()).unwrap_or(0)
    }

    /// The key that names the partition of the host's IP interface. rdma_cm reads it out of the interface's
    /// broadcast address, where its top bit is always set.
    pub(crate) fn interface_pkey(&self) -> u16 {
        pkey_in_mgid(broadcast_mgid(self.given_pkey()))
    }

    /// The key that the IP interface's packets carry.
    pub(crate) fn interface_entry(&self) -> u16 {
        self.best_pkey_index(self.interface_pkey()).map_or(0, |index| self.pkeys[usize::from(index)])
    }

    pub(crate) fn has_gid(&self, gid: Gid) -> bool {
        self.gids.iter().any(|entry| entry.gid == gid)
    }

    /// The key at `index` of the P_Key table; zero if that slot is empty.
    pub fn query_pkey(&self, index: i64) -> Result<u16, Refusal> {
        within("the P_Key index", index, 0, self.pkey_tbl_len - 1)?;
        Ok(self.pkeys.get(index as usize).copied().unwrap_or(0))
    }
}
