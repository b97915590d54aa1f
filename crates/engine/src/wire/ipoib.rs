//! IP over InfiniBand: its addresses, its frames, and the ARP and UDP inside them. The layouts are Linux's.

use std::net::Ipv4Addr;
use std::ops::Range;

use super::checksum::internet;
use super::frame::Writer;
use super::network::{ETHERTYPE_IPV4, IPV4_BYTES, PROTOCOL_UDP, UDP_BYTES};
use super::{Body, FULL_MEMBER, Gid, Packet};
use crate::words::plural;

/// An EtherType and two reserved bytes start every frame.
pub(crate) const HEADER_BYTES: usize = 4;
/// What OpenSM gives the broadcast group.
pub(crate) const BROADCAST_QKEY: u32 = 0x0b1b;
/// A datagram for this QP number goes to whichever QP has joined its group.
pub(crate) const MULTICAST_QPN: u32 = 0xff_ffff;
pub(crate) const FIRST_MULTICAST_LID: u16 = 0xc000;

const TYPE_ARP: u16 = 0x0806;
/// Hardware type 32, protocol IPv4, and the lengths of the two kinds of address.
const ARP_PREAMBLE: [u8; 6] = [0, 32, 8, 0, 20, 4];
const SUPPORTS_RC: u8 = 0x80;
const DISCARD_PORT: u16 = 9;

pub(crate) const MGID_PKEY: Range<usize> = 4..6;
/// The bytes of a broadcast MGID, and what each part says.
pub(crate) const MGID_FIELDS: [(Range<usize>, &str); 6] = [
    (0..1, "group"),
    (1..2, "link"),
    (2..4, "IPv4"),
    (MGID_PKEY, "P_Key"),
    (6..12, "unused"),
    (12..16, "broadcast"),
];

/// The IPv4 broadcast group of a partition. Full and limited members must name the same group, so the
/// membership bit is always set.
pub(crate) fn broadcast_mgid(pkey: u16) -> Gid {
    Gid((0xff12_401b << 96 | u128::from(pkey | FULL_MEMBER) << 80 | 0xffff_ffff).to_be_bytes())
}

pub(crate) fn pkey_in_mgid(mgid: Gid) -> u16 {
    u16::from_be_bytes([mgid.0[MGID_PKEY.start], mgid.0[MGID_PKEY.start + 1]])
}

/// What an interface with this UD QP listens for.
pub(crate) fn service_id(qpn: u32) -> u64 {
    0x1000_0000_0000_0000 | u64::from(qpn)
}

/// An interface's link-layer address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct HardwareAddress {
    pub takes_connections: bool,
    /// Of its UD QP.
    pub qpn: u32,
    pub gid: Gid,
}

impl HardwareAddress {
    pub fn bytes(self) -> Vec<u8> {
        let flags = if self.takes_connections { SUPPORTS_RC } else { 0 };
        [&[flags], &self.qpn.to_be_bytes()[1..], &self.gid.0].concat()
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let (&[flags, a, b, c], gid) = bytes.split_first_chunk()?;
        let (qpn, gid) = (u32::from_be_bytes([0, a, b, c]), Gid(*gid.first_chunk()?));
        Some(Self { takes_connections: flags & SUPPORTS_RC != 0, qpn, gid })
    }
}

/// The private data of a REQ and of a REP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Greeting {
    /// The sender's UD QP.
    pub qpn: u32,
    /// The longest frame that it can receive.
    pub receive_size: u32,
}

impl Greeting {
    pub fn bytes(self) -> Vec<u8> {
        [self.qpn.to_be_bytes(), self.receive_size.to_be_bytes()].concat()
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let word = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        Some(Self { qpn: word(0)? & super::BITS_24, receive_size: word(4)? })
    }
}

fn header(ether_type: u16) -> [u8; HEADER_BYTES] {
    (u32::from(ether_type) << 16).to_be_bytes()
}

fn address_at(bytes: &[u8], at: usize) -> Option<Ipv4Addr> {
    Some(Ipv4Addr::from(*bytes.get(at..)?.first_chunk::<4>()?))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arp {
    pub is_reply: bool,
    pub sender: (HardwareAddress, Ipv4Addr),
    pub target: (HardwareAddress, Ipv4Addr),
}

impl Arp {
    pub fn frame(self) -> Vec<u8> {
        let party =
            |(hardware, ip): (HardwareAddress, Ipv4Addr)| [hardware.bytes(), ip.octets().into()].concat();
        let operation = [0, 1 + u8::from(self.is_reply)];
        [&header(TYPE_ARP)[..], &ARP_PREAMBLE, &operation, &party(self.sender), &party(self.target)].concat()
    }

    pub fn read(frame: &[u8]) -> Option<Self> {
        let rest = frame.strip_prefix(&header(TYPE_ARP))?.strip_prefix(&ARP_PREAMBLE)?;
        let ([0, operation @ (1 | 2)], rest) = rest.split_first_chunk()? else { return None };
        let party = |at: usize| Some((HardwareAddress::read(rest.get(at..)?)?, address_at(rest, at + 20)?));
        Some(Self { is_reply: *operation == 2, sender: party(0)?, target: party(24)? })
    }

    /// The ARP message that a packet carries, if it carries one.
    pub fn of(packet: &Packet) -> Option<Self> {
        matches!(packet.body, Body::Datagram { .. }).then(|| Self::read(&packet.payload))?
    }
}

/// A UDP datagram for the discard port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Datagram {
    pub source: Ipv4Addr,
    pub destination: Ipv4Addr,
    /// The identification field of its IP header.
    pub number: u16,
    pub payload: Vec<u8>,
}

impl Datagram {
    /// The longest payload that an IP packet can hold.
    pub const MOST_BYTES: usize = u16::MAX as usize - IPV4_BYTES - UDP_BYTES;

    pub fn frame(&self) -> Vec<u8> {
        const DO_NOT_FRAGMENT: u16 = 0x4000;
        const TIME_TO_LIVE: u16 = 64;
        let words = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<u8>>();
        let addresses = [self.source.octets(), self.destination.octets()].concat();
        let length = (UDP_BYTES + self.payload.len()) as u16;
        let ip = |checksum| {
            let (total, protocol) = (length + IPV4_BYTES as u16, TIME_TO_LIVE << 8 | u16::from(PROTOCOL_UDP));
            [words(&[0x4500, total, self.number, DO_NOT_FRAGMENT, protocol, checksum]), addresses.clone()]
                .concat()
        };
        let udp = |checksum| {
            [words(&[DISCARD_PORT, DISCARD_PORT, length, checksum]), self.payload.clone()].concat()
        };
        // The last byte pads an odd length, and is otherwise left out.
        let covered = [addresses.clone(), words(&[PROTOCOL_UDP.into(), length]), udp(0), vec![0]].concat();
        // A checksum of zero would mean that there is none.
        let checksum = Some(internet(&covered)).filter(|&sum| sum != 0).unwrap_or(u16::MAX);
        [header(ETHERTYPE_IPV4).into(), ip(internet(&ip(0))), udp(checksum)].concat()
    }

    /// `None` unless its lengths and both checksums are right.
    pub fn read(frame: &[u8]) -> Option<Self> {
        let payload = frame.get(HEADER_BYTES + IPV4_BYTES + UDP_BYTES..)?;
        let start = Self::start_of(frame).filter(|_| payload.len() <= Self::MOST_BYTES)?;
        Some(Self { payload: payload.into(), ..start }).filter(|datagram| datagram.frame() == frame)
    }

    /// What the IP header says, with no payload.
    pub fn start_of(frame: &[u8]) -> Option<Self> {
        let ip = frame.strip_prefix(&header(ETHERTYPE_IPV4))?.get(..IPV4_BYTES)?;
        let (source, destination) = (address_at(ip, 12)?, address_at(ip, 16)?);
        let number = u16::from_be_bytes([ip[4], ip[5]]);
        (ip[0] == 0x45 && ip[9] == PROTOCOL_UDP && internet(ip) == 0).then(|| Self {
            source,
            destination,
            number,
            payload: Vec::new(),
        })
    }
}

/// Writes and explains a payload that starts an IPoIB frame. Nothing in a packet's headers says that it
/// does, so this goes by its look. False, with nothing written, if it does not.
pub(super) fn write(writer: &mut Writer, packet: &Packet) -> bool {
    let frame = &packet.payload;
    let starts_message = matches!(packet.body, Body::Send { part, .. } if part.starts());
    let (name, title, fields) = match (Arp::of(packet), Datagram::start_of(frame)) {
        (Some(Arp { is_reply, sender, target }), _) => {
            let hardware = |address: HardwareAddress| format!("QP {:#x} at {}", address.qpn, address.gid);
            let fields = vec![
                ("Hardware type", 4..6, "32: InfiniBand".into()),
                ("Operation", 10..12, if is_reply { "2: reply" } else { "1: request" }.into()),
                ("Sender's hardware address", 12..32, hardware(sender.0)),
                ("Sender's IP address", 32..36, sender.1.to_string()),
                ("Target's hardware address", 36..56, hardware(target.0)),
                ("Target's IP address", 56..60, target.1.to_string()),
            ];
            ("ARP", "Address resolution", fields)
        }
        (_, Some(Datagram { source, destination, number, .. })) if starts_message => {
            let rest = HEADER_BYTES + IPV4_BYTES..frame.len();
            let fields = vec![
                ("Version", 4..5, "4".into()),
                ("Total length", 6..8, u16::from_be_bytes([frame[6], frame[7]]).to_string()),
                ("Identification", 8..10, number.to_string()),
                ("Source", 16..20, source.to_string()),
                ("Destination", 20..24, destination.to_string()),
                ("UDP", rest.clone(), plural(rest.len() as u64, "byte")),
            ];
            ("IP", "Internet protocol", fields)
        }
        _ => return false,
    };
    writer.layer("IPoIB", "IP over InfiniBand");
    writer.code("EtherType", 16, u16::from_be_bytes([frame[0], frame[1]]), name).reserved(16);
    let start = writer.unlabelled(&frame[HEADER_BYTES..]) - HEADER_BYTES;
    writer.overlay(name, title, start, fields.into_iter());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_memberships_name_one_broadcast_group() {
        let groups = [0x7fff, 0xffff, 0x0001, 0x8001].map(|pkey| broadcast_mgid(pkey).to_string());
        let [default, first] = ["ff12:401b:ffff::ffff:ffff", "ff12:401b:8001::ffff:ffff"];
        assert_eq!(groups, [default, default, first, first]);
    }

    #[test]
    fn an_interface_presents_itself_as_linux_does() {
        let (qpn, gid) = (0x000404, Gid::link_local(7));
        assert_eq!(service_id(qpn), 0x1000_0000_0000_0404);
        let greeting = Greeting { qpn, receive_size: 65524 };
        assert_eq!(greeting.bytes(), [0, 0, 4, 4, 0, 0, 0xff, 0xf4]);
        assert_eq!(Greeting::read(&[0xaa, 0, 4, 4, 0, 0, 0xff, 0xf4]), Some(greeting));
        let address = HardwareAddress { takes_connections: true, qpn, gid };
        assert_eq!(address.bytes(), [&[0x80, 0, 4, 4], &gid.0[..]].concat());
    }

    #[test]
    fn a_frame_that_is_cut_or_changed_is_not_read() {
        let (source, destination) = (Ipv4Addr::new(192, 0, 2, 2), Ipv4Addr::new(192, 0, 2, 1));
        let datagram = Datagram { source, destination, number: 3, payload: b"odd".into() };
        let party = |ip| (HardwareAddress::default(), ip);
        let arp = Arp { is_reply: true, sender: party(source), target: party(destination) };
        let (frame, arp_frame) = (datagram.frame(), arp.frame());
        assert_eq!((Datagram::read(&frame), Arp::read(&arp_frame)), (Some(datagram), Some(arp)));
        assert!((0..arp_frame.len()).all(|length| Arp::read(&arp_frame[..length]).is_none()));
        for at in 0..frame.len() {
            let mut changed = frame.clone();
            changed[at] ^= 1;
            assert_eq!((Datagram::read(&changed), Datagram::read(&frame[..at])), (None, None), "{at}");
        }
    }
}
