//! The ICRC, the VCRC and the Internet checksum. A CRC is given in the order in which it is sent.

use crc::{Algorithm, CRC_32_ISO_HDLC, Crc};

use super::network::{
    ETHERNET_BYTES, ETHERTYPE_IPV4, ETHERTYPE_IPV6, GRH_BYTES, IPV4_BYTES, LRH_BYTES, NEXT_IS_GRH, UDP_BYTES,
};

static INVARIANT: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
static VARIANT: Crc<u16> = Crc::<u16>::new(&Algorithm {
    width: 16,
    poly: 0x100b,
    init: 0xffff,
    refin: true,
    refout: true,
    xorout: 0xffff,
    check: 0x0a3d,
    residue: 0,
});

// The ICRC counts as ones the bits that may change on the way. These are their masks, by offset.
const VIRTUAL_LANE: &[(usize, u8)] = &[(0, 0xf0)];
/// Traffic class, flow label and hop limit.
const IN_GRH: &[(usize, u8)] = &[(0, 0x0f), (1, 0xff), (2, 0xff), (3, 0xff), (7, 0xff)];
/// Type of service, time to live and checksum.
const IN_IPV4: &[(usize, u8)] = &[(1, 0xff), (8, 0xff), (10, 0xff), (11, 0xff)];
const UDP_CHECKSUM: &[(usize, u8)] = &[(6, 0xff), (7, 0xff)];
/// The congestion marks.
const IN_BTH: &[(usize, u8)] = &[(4, 0xff)];

type Header = (usize, &'static [(usize, u8)]);

/// `frame` runs from the LRH to the end of the padding.
pub(super) fn infiniband_icrc(frame: &[u8]) -> [u8; 4] {
    if frame[1] & 3 == NEXT_IS_GRH {
        after_local_header(&frame[LRH_BYTES..], &[(GRH_BYTES, IN_GRH)])
    } else {
        masked(Vec::new(), frame, &[(LRH_BYTES, VIRTUAL_LANE)])
    }
}

/// `frame` runs from the Ethernet header to the end of the padding.
pub(super) fn roce_icrc(frame: &[u8]) -> [u8; 4] {
    let headers: &[Header] = match u16::from_be_bytes([frame[12], frame[13]]) {
        ETHERTYPE_IPV4 => &[(IPV4_BYTES, IN_IPV4), (UDP_BYTES, UDP_CHECKSUM)],
        ETHERTYPE_IPV6 => &[(GRH_BYTES, IN_GRH), (UDP_BYTES, UDP_CHECKSUM)],
        _ => &[(GRH_BYTES, IN_GRH)],
    };
    after_local_header(&frame[ETHERNET_BYTES..], headers)
}

/// A router replaces the local header, so eight bytes of ones stand in for it.
fn after_local_header(rest: &[u8], headers: &[Header]) -> [u8; 4] {
    masked(vec![0xff; LRH_BYTES], rest, headers)
}

fn masked(mut covered: Vec<u8>, rest: &[u8], headers: &[Header]) -> [u8; 4] {
    let mut start = covered.len();
    covered.extend(rest);
    for (length, masks) in headers.iter().chain(&[(0, IN_BTH)]) {
        masks.iter().for_each(|(offset, mask)| covered[start + offset] |= mask);
        start += length;
    }
    INVARIANT.checksum(&covered).to_le_bytes()
}

/// `frame` runs from the LRH to the end of the ICRC.
pub(super) fn vcrc(frame: &[u8]) -> [u8; 2] {
    VARIANT.checksum(frame).to_le_bytes()
}

/// `bytes` has an even length.
pub(super) fn internet(bytes: &[u8]) -> u16 {
    let mut sum: u64 = bytes.as_chunks().0.iter().map(|&pair| u64::from(u16::from_be_bytes(pair))).sum();
    while sum > 0xffff {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    !(sum as u16)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::wire::transport::ICRC_BYTES;

    /// The frames of a little-endian pcap file.
    fn frames(mut file: &[u8]) -> Vec<&[u8]> {
        file = &file[24..];
        let mut frames = Vec::new();
        while !file.is_empty() {
            let length = u32::from_le_bytes(file[8..12].try_into().unwrap()) as usize;
            frames.push(&file[16..][..length]);
            file = &file[16 + length..];
        }
        frames
    }

    #[test]
    fn every_frame_that_linux_sent_has_our_icrc_and_ip_checksum() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/captures");
        let mut checked = 0;
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            for frame in frames(&fs::read(&path).unwrap()) {
                let (covered, icrc) = frame.split_at(frame.len() - ICRC_BYTES);
                assert_eq!(roce_icrc(covered), icrc, "{}", path.display());
                assert_eq!(internet(&frame[ETHERNET_BYTES..][..IPV4_BYTES]), 0);
                checked += 1;
            }
        }
        assert_eq!(checked, 41);
    }

    /// The worked example of the InfiniBand specification, section 7.8.4: a local RDMA WRITE.
    #[test]
    fn the_specifications_example_has_its_icrc_and_vcrc() {
        let words: [u32; 13] = [
            0x7012_375c,
            0x000e_17d2,
            0x0a20_2487,
            0x0087_b1b3,
            0x000d_ec2a,
            0x0171_0a1c,
            0x015d_4002,
            0x38f2_7a05,
            0x0000_000e,
            0xbb88_4d85,
            0xfd5c_fba4,
            0x728b_c069,
            0x0ed4_0000,
        ];
        let mut frame = words.map(u32::to_be_bytes).concat();
        assert_eq!(infiniband_icrc(&frame), [0x96, 0x25, 0xb7, 0x5a]);
        frame.extend(infiniband_icrc(&frame));
        assert_eq!(vcrc(&frame), [0x45, 0xfa]);
    }
}
