//! pcap files that Wireshark reads.

use super::{LinkLayer, Packet};

const NANOSECOND_PCAP: u32 = 0xa1b2_3c4d;
const LONGEST_RECORD: u32 = 65_535;
const LINK_ETHERNET: u32 = 1;
/// Wireshark 4.0 refuses InfiniBand's own link type, but reads its frames inside Endace's records.
const LINK_ERF: u32 = 197;
const ERF_INFINIBAND: u8 = 21;
const ERF_VARYING_LENGTH: u8 = 4;
const ERF_HEADER_BYTES: u16 = 16;
const SECOND: u64 = 1_000_000_000;

/// Writes a capture piece by piece: its header, then a record for each packet.
#[derive(Clone, Copy, Debug)]
pub struct Capture(pub LinkLayer);

impl Capture {
    pub fn header(self) -> Vec<u8> {
        const VERSION_2_4: u32 = 2 | 4 << 16;
        let link = match self.0 {
            LinkLayer::InfiniBand => LINK_ERF,
            LinkLayer::Roce => LINK_ETHERNET,
        };
        [NANOSECOND_PCAP, VERSION_2_4, 0, 0, LONGEST_RECORD, link].map(u32::to_le_bytes).concat()
    }

    /// The record of a packet that was sent `nanoseconds` after the start.
    pub fn record(self, nanoseconds: u64, packet: &Packet) -> Vec<u8> {
        let (seconds, rest) = (nanoseconds / SECOND, nanoseconds % SECOND);
        let frame = packet.bytes();
        let mut wrapper = Vec::new();
        if self.0 == LinkLayer::InfiniBand {
            let length = frame.len() as u16;
            wrapper.extend((seconds << 32 | (rest << 32).div_ceil(SECOND)).to_le_bytes());
            wrapper.extend([ERF_INFINIBAND, ERF_VARYING_LENGTH]);
            wrapper.extend([ERF_HEADER_BYTES + length, 0, length].map(u16::to_be_bytes).concat());
        }
        let length = (wrapper.len() + frame.len()) as u32;
        let header = [seconds as u32, rest as u32, length, length].map(u32::to_le_bytes).concat();
        [header, wrapper, frame].concat()
    }
}
