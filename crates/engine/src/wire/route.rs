//! The addresses that take a packet from port to port.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const LINK_LOCAL_PREFIX: u128 = 0xfe80 << 112;
/// The bit of a MAC address that says it was assigned locally. An EUI-64 has it inverted.
const LOCAL_MAC: u8 = 2;

/// What carries the packets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkLayer {
    #[default]
    #[serde(alias = "ib")]
    InfiniBand,
    Roce,
}

impl FromStr for LinkLayer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "ib" | "infiniband" => Ok(LinkLayer::InfiniBand),
            "roce" => Ok(LinkLayer::Roce),
            _ => Err(format!("there is no link layer \"{text}\"; choose ib or roce")),
        }
    }
}

impl fmt::Display for LinkLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            LinkLayer::InfiniBand => "InfiniBand",
            LinkLayer::Roce => "RoCE",
        })
    }
}

/// A 128-bit global address, in network byte order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gid(pub [u8; 16]);

impl Gid {
    pub(crate) fn link_local(interface: u64) -> Gid {
        Gid((LINK_LOCAL_PREFIX | u128::from(interface)).to_be_bytes())
    }

    pub(crate) fn of_ipv4(address: Ipv4Addr) -> Gid {
        Gid(address.to_ipv6_mapped().octets())
    }

    /// The link-local address that IPv6 forms from a MAC address.
    pub(crate) fn of_mac([a, b, c, d, e, f]: [u8; 6]) -> Gid {
        Gid::link_local(u64::from_be_bytes([a ^ LOCAL_MAC, b, c, 0xff, 0xfe, d, e, f]))
    }

    pub(crate) fn ipv4(self) -> Option<Ipv4Addr> {
        Ipv6Addr::from(self.0).to_ipv4_mapped()
    }

    /// An Ethernet interface of the lab has a MAC address made from its IPv4 address, so no ARP is needed.
    pub(crate) fn mac(self) -> [u8; 6] {
        let [.., a, b, c, _, d, e, f, g] = self.0;
        if self.ipv4().is_some() { [LOCAL_MAC, 0, d, e, f, g] } else { [a ^ LOCAL_MAC, b, c, e, f, g] }
    }
}

impl fmt::Display for Gid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ipv6Addr::from(self.0).fmt(f)
    }
}

/// The fields that a global route header and an IP header have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grh {
    pub source: Gid,
    pub destination: Gid,
    pub traffic_class: u8,
    pub flow_label: u32,
    pub hop_limit: u8,
}

/// The headers before the transport's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// Switches go by the LIDs.
    InfiniBand { source: u16, destination: u16, service_level: u8, global: Option<Grh> },
    /// A GRH directly in Ethernet.
    RoceV1(Grh),
    /// UDP over IPv4 if both GIDs are IPv4 addresses, or else over IPv6.
    RoceV2 { ip: Grh, source_port: u16 },
}

impl Route {
    /// The sender's LID and the service level, which are 0 on RoCE.
    pub(crate) fn source_and_level(&self) -> (u16, u8) {
        match *self {
            Route::InfiniBand { source, service_level, .. } => (source, service_level),
            _ => (0, 0),
        }
    }

    pub(crate) fn global(&self) -> Option<&Grh> {
        match self {
            Route::InfiniBand { global, .. } => global.as_ref(),
            Route::RoceV1(grh) | Route::RoceV2 { ip: grh, .. } => Some(grh),
        }
    }

    /// "LID 2" or "GID ::ffff:192.0.2.2": what the fabric goes by.
    pub(crate) fn destination_text(&self) -> String {
        match self {
            Route::InfiniBand { destination, .. } => format!("LID {destination}"),
            Route::RoceV1(grh) | Route::RoceV2 { ip: grh, .. } => format!("GID {}", grh.destination),
        }
    }

    pub(crate) fn source_text(&self) -> String {
        match self {
            Route::InfiniBand { source, .. } => format!("LID {source}"),
            Route::RoceV1(grh) | Route::RoceV2 { ip: grh, .. } => format!("GID {}", grh.source),
        }
    }
}
