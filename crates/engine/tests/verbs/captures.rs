//! Wireshark reads the lab's captures, and finds in them what it finds in those of Linux.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use rdma_lab_engine::wire::{Capture, Packet};
use rdma_lab_engine::{Console, Ending};

use super::{DeviceKind, LinkLayer, staged};

const PCAP_HEADER_BYTES: usize = 24;
/// The recordings in `reference/captures`, in the order in which `exchanges.c` repeats them.
const RECORDINGS: [&str; 7] =
    ["send_ack", "write_multi", "read", "atomic", "rnr_nak", "access_nak", "ud_send"];
const TRANSPORT: &[&str] = &[
    "infiniband.bth.opcode",
    "infiniband.bth.psn",
    "infiniband.bth.a",
    "infiniband.bth.se",
    "infiniband.bth.padcnt",
    "infiniband.bth.p_key",
    "infiniband.aeth.syndrome",
    "infiniband.aeth.msn",
    "infiniband.reth.dmalen",
    "infiniband.immdt",
    "infiniband.atomiceth.swapdt",
    "infiniband.atomiceth.cmpdt",
    "infiniband.atomicacketh.origremdt",
    "infiniband.deth.q_key",
];
/// A link layer, the GID index of the paths or -1 for no GRH, and the protocols that must then come first.
const FRAMINGS: [(LinkLayer, i32, &str); 5] = [
    (LinkLayer::InfiniBand, -1, "erf:infiniband"),
    (LinkLayer::InfiniBand, 0, "erf:infiniband"),
    (LinkLayer::Roce, 0, "eth:ethertype:infiniband"),
    (LinkLayer::Roce, 1, "eth:ethertype:ipv6:udp:infiniband"),
    (LinkLayer::Roce, 3, "eth:ethertype:ip:udp:infiniband"),
];

struct Tap {
    format: Capture,
    file: Vec<u8>,
    packets: Vec<Packet>,
}

impl Console for Tap {
    fn write(&mut self, _: usize, _: i32, bytes: &[u8]) {
        panic!("{}", String::from_utf8_lossy(bytes));
    }

    fn remark(&mut self, _: Option<usize>, _: &cvm::Diagnostic) {}

    fn packet(&mut self, nanoseconds: u64, packet: &Packet) {
        self.file.extend(self.format.record(nanoseconds, packet));
        self.packets.push(packet.clone());
    }
}

fn exchanges(link: LinkLayer, gid_index: i32) -> Tap {
    let (files, mut options) = staged(DeviceKind::Mlx5, link, include_str!("exchanges.c"));
    options.defines.push(format!("GID_INDEX={gid_index}"));
    let mut tap = Tap { format: Capture(link), file: Capture(link).header(), packets: Vec::new() };
    assert_eq!(rdma_lab_engine::run(&files, &options, &mut tap), Ending::Exited(0));
    tap
}

/// For each frame, the values of `fields`.
pub fn dissect(file: &[u8], fields: &[&str]) -> Vec<Vec<String>> {
    let mut tshark = Command::new("tshark")
        .args("-n -r - -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE -T fields".split(' '))
        .args(fields.iter().flat_map(|field| ["-e", field]))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("tshark is needed; `./dev test native` installs it");
    tshark.stdin.take().unwrap().write_all(file).unwrap();
    let output = tshark.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| line.split('\t').map(Into::into).collect())
        .collect()
}

/// All the recordings as one file.
fn linux() -> Vec<u8> {
    let read = |name| {
        fs::read(format!("{}/tests/reference/captures/{name}.pcap", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let files = RECORDINGS.map(read);
    let records = files.iter().flat_map(|file| &file[PCAP_HEADER_BYTES..]);
    files[0][..PCAP_HEADER_BYTES].iter().chain(records).copied().collect()
}

#[test]
fn every_framing_is_well_formed_and_carries_what_linux_sent() {
    let recorded = dissect(&linux(), TRANSPORT);
    let others = [
        "infiniband.bth.destqp",
        "frame.protocols",
        "infiniband.grh.sgid",
        "_ws.malformed",
        "_ws.expert.message",
    ];
    for (link, gid_index, protocols) in FRAMINGS {
        let tap = exchanges(link, gid_index);
        let frames = dissect(&tap.file, &[TRANSPORT, &others].concat());
        assert_eq!((frames.len(), tap.packets.len()), (recorded.len(), recorded.len()));
        for ((frame, packet), recorded) in frames.iter().zip(&tap.packets).zip(&recorded) {
            let context = format!("{} on {link} with GID {gid_index}: {frame:?}", packet.name());
            let (transport, [qp, layers, sgid, malformed, complaint]) = frame.split_last_chunk().unwrap();
            assert_eq!(transport, recorded, "{context}");
            assert_eq!(transport[..2], [packet.opcode().to_string(), packet.psn.to_string()], "{context}");
            assert_eq!(*qp, format!("{:#08x}", packet.destination_qp), "{context}");
            assert!(layers.starts_with(protocols) && sgid.is_empty() == (gid_index != 0), "{context}");
            assert!(malformed.is_empty() && complaint.is_empty(), "{context}");
        }
    }
}

#[test]
fn frames_over_ipv4_are_as_long_as_those_of_linux() {
    let fields = ["frame.len", "ip.len", "ip.flags", "udp.length", "udp.dstport"];
    assert_eq!(dissect(&exchanges(LinkLayer::Roce, 3).file, &fields), dissect(&linux(), &fields));
}
