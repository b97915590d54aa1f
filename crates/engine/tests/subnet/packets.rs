//! Management traffic as Wireshark, the inspector and the narration show it.

use std::io::Write;
use std::process::{Command, Stdio};

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::wire::{Capture, Packet};
use rdma_lab_engine::{Console, Ending, RunOptions, Session, Texts};

use crate::staged;

const CAPTURE: Capture = Capture(LinkLayer::InfiniBand);

struct Tap(Vec<u8>, Vec<Packet>);

impl Console for Tap {
    fn write(&mut self, _: usize, _: i32, bytes: &[u8]) {
        panic!("{}", String::from_utf8_lossy(bytes));
    }

    fn remark(&mut self, _: Option<usize>, _: &cvm::Diagnostic) {}

    fn packet(&mut self, nanoseconds: u64, packet: &Packet) {
        self.0.extend(CAPTURE.record(nanoseconds, packet));
        self.1.push(packet.clone());
    }
}

fn program() -> (Texts, RunOptions) {
    let (files, mut options) = staged(include_str!("packets.c"), &["host01", "host04", "host05"]);
    (options.topology, options.partitions) = (Some("five.net".into()), Some("storage.conf".into()));
    (files, options)
}

fn tapped() -> Tap {
    let ((files, options), mut tap) = (program(), Tap(CAPTURE.header(), Vec::new()));
    assert_eq!(rdma_lab_engine::run(&files, &options, &mut tap), Ending::Exited(0));
    tap
}

/// The values of `fields` in each frame that passes `filter`.
fn dissect(file: &[u8], filter: &str, fields: &str) -> Vec<String> {
    let mut tshark = Command::new("tshark")
        .args(["-n", "-r", "-", "-T", "fields", "-E", "separator=/s", "-Y", filter])
        .args(fields.split(' ').flat_map(|field| ["-e", field]))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("tshark is needed; `./dev test native` installs it");
    tshark.stdin.take().unwrap().write_all(file).unwrap();
    let output = tshark.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn wireshark_reads_smps_path_records_and_the_trap() {
    let Tap(file, packets) = tapped();
    let lanes = dissect(
        &file,
        "infiniband.mad && !_ws.malformed && !_ws.expert",
        "infiniband.lrh.vl infiniband.bth.destqp",
    );
    let (smp, general) = ("0x0f 0x000000", "0x00 0x000001");
    assert_eq!(lanes, [[smp; 12].as_slice(), &[general; 3], &[smp; 2]].concat());
    assert_eq!(packets.len(), lanes.len());
    let fields = "infiniband.nodedescription.nodestring infiniband.nodeinfo.nodeguid infiniband.switchinfo.linearfdbtop \
        infiniband.portinfo.lid infiniband.pathrecord.dgid infiniband.pathrecord.p_key infiniband.notice.trapnumberdeviceid \
        infiniband.trap.lidaddr1 infiniband.trap.lidaddr2 infiniband.trap.key";
    let values = dissect(&file, "infiniband.mad.method in {0x81, 0x05}", fields);
    assert_eq!(
        values,
        [
            "sw1",
            "0x0002c90200000100",
            "0x0006",
            "",
            "",
            "0x0004",
            "fe80::2:c903:0:201 0x0010",
            "0x0101 0x0005 0x0004 0x00000010"
        ]
    );
}

#[test]
fn the_inspector_labels_each_part_once() {
    let Tap(_, packets) = tapped();
    let shown = |name: &str, label: &str| {
        let frame = packets.iter().find(|packet| packet.name() == name).expect(name).frame();
        assert!(frame.layers.is_sorted_by(|one, next| one.bytes.end <= next.bytes.start), "{name}");
        frame
            .layers
            .into_iter()
            .flat_map(|layer| layer.fields)
            .find(|field| field.name == label)
            .expect(label)
            .value
    };
    assert_eq!(shown("SubnGetResp(NodeDescription)", "Description"), "\"sw1\"");
    assert_eq!(shown("SubnGet(P_KeyTable)", "Initial path"), "1, 4");
    assert_eq!(shown("SubnGetResp(P_KeyTable)", "Return path"), "5, 1");
    assert_eq!(shown("SubnGetResp(P_KeyTable)", "P_Keys"), "0x7fff, 0x0010");
    assert_eq!(shown("SubnAdmGetResp(PathRecord)", "Source GID"), "fe80::2:c903:0:501");
    assert_eq!(shown("SubnTrapRepress(Notice)", "Trap number"), "0x101");
}

#[test]
fn a_stepped_run_shows_smps_going_to_the_switch_and_back() {
    let (files, options) = program();
    let mut session = Session::of_program(&files, &options).unwrap();
    while session.step() {}
    let cluster = session.cluster();
    let nodes = cluster.network().nodes;
    assert_eq!(
        nodes.iter().map(|node| node.is_switch).collect::<Vec<_>>(),
        [false, false, false, true, false, false]
    );
    let way = |id| {
        cluster
            .packet(id)
            .unwrap()
            .path
            .iter()
            .map(|&node| &nodes[node].name[..])
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        [1, 2, 9, 10].map(way),
        ["host05 sw1", "sw1 host05", "host05 sw1 host04", "host04 sw1 host05"]
    );
    assert!(cluster.ladder(100).columns.iter().any(|(_, name)| name == "sw1"));
}
