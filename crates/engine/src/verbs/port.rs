//! A port with its addresses and its GID and P_Key tables.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::refusal::within;
use super::{Limits, LinkLayer, Refusal};

const LINK_LOCAL_PREFIX: u128 = 0xfe80 << 112;
const DEFAULT_PKEY: u16 = 0xffff;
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
    pub fn from_code(code: u32) -> Option<Mtu> {
        let all = [Mtu::Bytes256, Mtu::Bytes512, Mtu::Bytes1024, Mtu::Bytes2048, Mtu::Bytes4096];
        all.into_iter().find(|&mtu| mtu as u32 == code)
    }

    pub fn bytes(self) -> u32 {
        128 << self as u32
    }
}

/// A 128-bit global address, in network byte order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gid(pub [u8; 16]);

impl fmt::Display for Gid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ipv6Addr::from(self.0).fmt(f)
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

/// An active port. The fields are those of `struct ibv_port_attr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Port {
    pub link_layer: LinkLayer,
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
            gids: vec![GidEntry { gid: link_local(guid), gid_type: GidType::InfiniBand }],
            pkeys: vec![DEFAULT_PKEY],
        }
    }

    /// As on Linux, each address of the interface has an entry for each version of RoCE.
    pub(super) fn roce(limits: &Limits, guid: u64, address: Ipv4Addr) -> Port {
        let entries = |gid| [GidType::RoceV1, GidType::RoceV2].map(|gid_type| GidEntry { gid, gid_type });
        Port {
            link_layer: LinkLayer::Roce,
            lid: 0,
            sm_lid: 0,
            max_mtu: limits.max_mtu,
            // The largest that fits in a 1500-byte Ethernet frame.
            active_mtu: Mtu::Bytes1024,
            gid_tbl_len: ROCE_GID_TABLE_LENGTH,
            pkey_tbl_len: 1,
            gids: [link_local(guid), Gid(address.to_ipv6_mapped().octets())].map(entries).concat(),
            pkeys: vec![DEFAULT_PKEY],
        }
    }

    /// The entry at `index` of the GID table, or `None` if that slot is empty.
    pub fn query_gid(&self, index: i64) -> Result<Option<GidEntry>, Refusal> {
        within("the GID index", index, 0, self.gid_tbl_len - 1)?;
        Ok(self.gids.get(index as usize).copied())
    }

    /// The key at `index` of the P_Key table; zero if that slot is empty.
    pub fn query_pkey(&self, index: i64) -> Result<u16, Refusal> {
        within("the P_Key index", index, 0, self.pkey_tbl_len - 1)?;
        Ok(self.pkeys.get(index as usize).copied().unwrap_or(0))
    }
}

fn link_local(guid: u64) -> Gid {
    Gid((LINK_LOCAL_PREFIX | u128::from(guid)).to_be_bytes())
}
