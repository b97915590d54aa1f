//! The headers before the transport's, and the CRCs after it.

use std::net::Ipv4Addr;

use super::frame::Writer;
use super::{Gid, Grh, Packet, Route, checksum, transport};

pub(super) const LRH_BYTES: usize = 8;
pub(super) const ETHERNET_BYTES: usize = 14;
pub(crate) const GRH_BYTES: usize = 40;
pub(super) const IPV4_BYTES: usize = 20;
pub(super) const UDP_BYTES: usize = 8;

const MANAGEMENT_LANE: u8 = 15;
pub(super) const NEXT_IS_GRH: u8 = 3;
const NEXT_IS_BTH: u8 = 2;
pub(super) const ETHERTYPE_IPV4: u16 = 0x0800;
pub(super) const ETHERTYPE_IPV6: u16 = 0x86dd;
const ETHERTYPE_ROCE_V1: u16 = 0x8915;
const PROTOCOL_BTH: u8 = 0x1b;
pub(super) const PROTOCOL_UDP: u8 = 17;
const ROCE_V2_PORT: u16 = 4791;

/// `length` is that of the transport's part.
pub(super) fn write_headers(writer: &mut Writer, packet: &Packet, length: usize) {
    match packet.route {
        Route::InfiniBand { source, destination, service_level, global } => {
            let words = (LRH_BYTES + global.map_or(0, |_| GRH_BYTES) + length) / 4;
            let (next, name) = if global.is_some() { (NEXT_IS_GRH, "GRH") } else { (NEXT_IS_BTH, "BTH") };
            writer
                .layer("LRH", "Local route header")
                .decimal("Virtual lane", 4, if packet.is_smp() { MANAGEMENT_LANE } else { 0 })
                .decimal("Version", 4, 0u8)
                .decimal("Service level", 4, service_level)
                .reserved(2)
                .code("Next header", 2, next, name)
                .decimal("Destination LID", 16, destination)
                .reserved(5)
                .decimal("Length in words", 11, words as u64)
                .decimal("Source LID", 16, source);
            if let Some(grh) = global {
                write_grh(writer, &grh, length);
            }
        }
        Route::RoceV1(grh) => {
            write_ethernet(writer, &grh, ETHERTYPE_ROCE_V1, "RoCE v1");
            write_grh(writer, &grh, length);
        }
        Route::RoceV2 { ip, source_port } => {
            let length = UDP_BYTES + length;
            if let Some(addresses) = ipv4_addresses(&ip) {
                write_ethernet(writer, &ip, ETHERTYPE_IPV4, "IPv4");
                write_ipv4(writer, &ip, addresses, length);
            } else {
                write_ethernet(writer, &ip, ETHERTYPE_IPV6, "IPv6");
                write_ipv6(writer.layer("IPv6", "Internet protocol"), &ip, length, (PROTOCOL_UDP, "UDP"));
            }
            writer
                .layer("UDP", "User datagram protocol")
                .decimal("Source port", 16, source_port)
                .described("Destination port", 16, ROCE_V2_PORT.into(), || format!("{ROCE_V2_PORT}: RoCE v2"))
                .decimal("Length", 16, length as u64)
                .hex("Checksum", 16, 0u8);
        }
    }
}

fn ipv4_addresses(grh: &Grh) -> Option<(Ipv4Addr, Ipv4Addr)> {
    grh.source.ipv4().zip(grh.destination.ipv4())
}

fn write_ethernet(writer: &mut Writer, grh: &Grh, ethertype: u16, name: &str) {
    writer
        .layer("Ethernet", "Ethernet header")
        .mac("Destination", grh.destination.mac())
        .mac("Source", grh.source.mac())
        .code("Type", 16, ethertype, name);
}

/// A GRH is laid out as an IPv6 header.
fn write_grh(writer: &mut Writer, grh: &Grh, length: usize) {
    write_ipv6(writer.layer("GRH", "Global route header"), grh, length, (PROTOCOL_BTH, "BTH"));
}

fn write_ipv6(writer: &mut Writer, grh: &Grh, length: usize, (next, name): (u8, &str)) {
    writer
        .decimal("Version", 4, 6u8)
        .decimal("Traffic class", 8, grh.traffic_class)
        .hex("Flow label", 20, grh.flow_label)
        .decimal("Payload length", 16, length as u64)
        .code("Next header", 8, next, name)
        .decimal("Hop limit", 8, grh.hop_limit)
        .gid("Source GID", grh.source)
        .gid("Destination GID", grh.destination);
}

fn write_ipv4(writer: &mut Writer, grh: &Grh, (source, destination): (Ipv4Addr, Ipv4Addr), length: usize) {
    const CHECKSUM_OFFSET: usize = 10;
    let start = writer.frame.bytes.len();
    writer
        .layer("IPv4", "Internet protocol")
        .decimal("Version", 4, 4u8)
        .decimal("Header words", 4, (IPV4_BYTES / 4) as u8)
        .decimal("Traffic class", 8, grh.traffic_class)
        .decimal("Total length", 16, (IPV4_BYTES + length) as u64)
        .decimal("Identification", 16, 0u8)
        .code("Flags", 3, 2u8, "do not fragment")
        .reserved(13)
        .decimal("Time to live", 8, grh.hop_limit)
        .code("Protocol", 8, PROTOCOL_UDP, "UDP")
        .hex("Checksum", 16, 0u8)
        .ipv4("Source", source)
        .ipv4("Destination", destination);
    writer.amend(start + CHECKSUM_OFFSET, checksum::internet(&writer.frame.bytes[start..]));
}

pub(super) fn write_crcs(writer: &mut Writer, route: &Route) {
    let is_infiniband = matches!(route, Route::InfiniBand { .. });
    let bytes = &writer.frame.bytes;
    let icrc = if is_infiniband { checksum::infiniband_icrc(bytes) } else { checksum::roce_icrc(bytes) };
    writer.layer("CRC", "Check values").hex("ICRC, end to end", 32, u32::from_be_bytes(icrc));
    match route {
        Route::InfiniBand { .. } => {
            let vcrc = checksum::vcrc(&writer.frame.bytes);
            writer.hex("VCRC, hop by hop", 16, u16::from_be_bytes(vcrc));
        }
        Route::RoceV2 { ip, .. } if ipv4_addresses(ip).is_none() => amend_udp_checksum(writer),
        _ => {}
    }
}

/// RoCE needs no UDP checksum, but tools that read IPv6 call a zero one an error.
fn amend_udp_checksum(writer: &mut Writer) {
    const ADDRESSES: usize = ETHERNET_BYTES + 8;
    const UDP: usize = ETHERNET_BYTES + GRH_BYTES;
    let bytes = &writer.frame.bytes;
    let covered = [&[0, PROTOCOL_UDP], &bytes[UDP + 4..UDP + 6], &bytes[ADDRESSES..]].concat();
    let sum = checksum::internet(&covered);
    writer.amend(UDP + 6, if sum == 0 { u16::MAX } else { sum });
}

/// What a datagram's receiver finds in the first 40 bytes of its buffer. An IPv4 header takes the last 20.
pub(crate) fn grh_area(packet: &Packet) -> Option<[u8; GRH_BYTES]> {
    let grh = packet.route.global()?;
    let mut writer = Writer::default();
    write_headers(&mut writer, packet, transport::length(packet));
    let (start, length) = match packet.route {
        Route::InfiniBand { .. } => (LRH_BYTES, GRH_BYTES),
        Route::RoceV2 { .. } if ipv4_addresses(grh).is_some() => (ETHERNET_BYTES, IPV4_BYTES),
        _ => (ETHERNET_BYTES, GRH_BYTES),
    };
    let mut area = [0; GRH_BYTES];
    area[GRH_BYTES - length..].copy_from_slice(&writer.frame.bytes[start..][..length]);
    Some(area)
}

/// Reads a [`grh_area`] back, and says whether the packet came over UDP.
pub(crate) fn read_grh_area(area: &[u8; GRH_BYTES]) -> Option<(Grh, bool)> {
    let word = |at: usize| u32::from_be_bytes([area[at], area[at + 1], area[at + 2], area[at + 3]]);
    let gid = |at: usize| area[at..][..16].try_into().ok().map(Gid);
    let ipv4 = &area[GRH_BYTES - IPV4_BYTES..];
    if ipv4[0] == 0x45 && checksum::internet(ipv4) == 0 {
        let [source, destination] = [32, 36].map(|at| Gid::of_ipv4(word(at).into()));
        return Some((
            Grh { source, destination, traffic_class: ipv4[1], flow_label: 0, hop_limit: ipv4[8] },
            true,
        ));
    }
    let grh = Grh {
        source: gid(8)?,
        destination: gid(24)?,
        traffic_class: (word(0) >> 20) as u8,
        flow_label: word(0) & 0xf_ffff,
        hop_limit: area[7],
    };
    (area[0] >> 4 == 6).then_some((grh, area[6] == PROTOCOL_UDP))
}
