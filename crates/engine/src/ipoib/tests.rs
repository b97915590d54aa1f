//! Interfaces on a fabric, with no C.

use super::ring::wr_id;
use super::*;
use crate::aside::Origin;
use crate::fabric::{Dma, Fabric, Interference, Move, Topology};
use crate::verbs::{DeviceKind, LinkLayer, RecvRequest};
use crate::wire::Packet;
use crate::wire::mad::Mad;
use crate::wire::mad::cm::{rej, rep, req};

const SECOND: u64 = 1_000_000_000;
const SERVER: usize = 0;

struct Nodes(Vec<Node>);

impl Dma for Nodes {
    fn read(&mut self, host: usize, address: u64, length: u32, into: &mut Vec<u8>) {
        self.0[host].interface.memory.read(address, length, into);
    }

    fn write(&mut self, host: usize, address: u64, bytes: &[u8]) {
        self.0[host].interface.memory.write(address, bytes);
    }
}

struct Subnet {
    fabric: Fabric,
    nodes: Nodes,
    seen: Vec<Packet>,
    /// Packets of this name are dropped.
    loses: &'static str,
    /// Whether the server leaves its work undone.
    is_stalled: bool,
}

impl Subnet {
    fn new(hosts: usize, server: impl Fn(Settings) -> Settings) -> Self {
        let topology = Topology::star((0..hosts).map(|host| format!("node{host}")));
        let mut fabric = Fabric::new(topology, DeviceKind::Mlx5, LinkLayer::InfiniBand);
        let open = |host| {
            let settings = Settings::new(Fabric::ip_address(host));
            Node::open(if host == SERVER { server(settings) } else { settings }, fabric.adapter_mut(host))
                .unwrap()
        };
        let nodes = Nodes((0..hosts).map(open).collect());
        Self { fabric, nodes, seen: Vec::new(), loses: "", is_stalled: false }
    }

    fn server(&self) -> &Interface {
        &self.nodes.0[SERVER].interface
    }

    fn received(&self, from: usize) -> u32 {
        self.server().received.get(&Fabric::ip_address(from)).copied().unwrap_or(0)
    }

    fn send(&mut self, from: usize, bytes: usize) {
        let (interface, mut below) = self.nodes.0[from].on(self.fabric.adapter_mut(from));
        interface
            .send(&mut below, Fabric::ip_address(SERVER), (0..bytes).map(|n| n as u8).collect())
            .unwrap();
        self.settle();
    }

    fn settle(&mut self) {
        loop {
            for (host, node) in self.nodes.0.iter_mut().enumerate().skip(self.is_stalled.into()) {
                if node.has_work(self.fabric.adapter(host)) {
                    node.serve(self.fabric.adapter_mut(host)).unwrap();
                }
                self.fabric.report(host, &mut drop);
            }
            let Some(next) = self.fabric.next_move() else { return };
            if let Move::Deliver(id) = next {
                let packet = self.fabric.flight(id).unwrap().parcel.packet.clone();
                if packet.name() == self.loses {
                    self.fabric.interfere(Interference::Drop(id));
                }
                self.seen.push(packet);
            }
            self.fabric.apply(next, &mut self.nodes);
        }
    }

    fn wait(&mut self, seconds: u64) {
        let mut left = seconds * SECOND;
        while left > 0 {
            let timers = self.nodes.0.iter().flat_map(Node::timers).map(|(due, _)| due);
            let step = timers.chain(self.fabric.next_timer().map(|(due, _)| due)).fold(left, u64::min);
            left -= step;
            self.fabric.elapse(step);
            if let Some((0, next)) = self.fabric.next_timer() {
                self.fabric.apply(next, &mut self.nodes);
            }
            for (host, node) in self.nodes.0.iter_mut().enumerate() {
                node.elapse(step);
                for (_, timer) in node.timers().filter(|(due, _)| *due == 0).collect::<Vec<_>>() {
                    node.time_out(self.fabric.adapter_mut(host), timer).unwrap();
                }
            }
            self.settle();
        }
    }

    fn names(&mut self) -> Vec<String> {
        self.seen.drain(..).map(|packet| packet.name()).collect()
    }

    fn mad(&self, name: &str) -> Mad {
        self.seen.iter().find(|packet| packet.name() == name).and_then(Mad::of).unwrap()
    }
}

fn with_srq(has_srq: bool) -> impl Fn(Settings) -> Settings {
    move |settings| Settings { has_srq, ..settings }
}

#[test]
fn an_id_is_a_slot_and_two_flags() {
    assert_eq!([0, 5, 127].map(wr_id), [0xc000_0000, 0xc000_0005, 0xc000_007f]);
    assert_eq!([0xc000_007f, 0x8000_0001, 0x1_c000_0000].map(slot_of), [Some(127), None, None]);
}

#[test]
fn the_first_datagram_finds_its_peer_and_connects() {
    let mut subnet = Subnet::new(3, with_srq(false));
    subnet.send(1, 100);
    let (request, reply) = (subnet.mad("CM REQ"), subnet.mad("CM REP"));
    let fields = [req::SERVICE, req::PSN, req::RESPONDER_RESOURCES, req::REMOTE_TIMEOUT, req::LOCAL_TIMEOUT];
    assert_eq!(fields.map(|field| request.get(field)), [0x1000_0000_0000_0048, 0, 4, 20, 20]);
    assert_eq!(
        [req::CM_RETRIES, req::RETRY_COUNT, req::RNR_RETRY_COUNT].map(|field| request.get(field)),
        [15, 0, 0]
    );
    for private_data in [request.bytes(req::PRIVATE), reply.bytes(rep::PRIVATE)] {
        assert_eq!(private_data[..8], [0, 0, 0, 0x48, 0, 0, 0xff, 0xf4]);
    }
    assert_eq!(subnet.seen[0].route.global().unwrap().destination.to_string(), "ff12:401b:ffff::ffff:ffff");
    assert_eq!(
        subnet.names(),
        ["ARP request", "ARP reply", "CM REQ", "CM REP", "CM RTU", "SEND Only", "ACK"]
    );
    subnet.send(1, 100);
    assert_eq!(subnet.names(), ["SEND Only", "ACK"]);
    assert_eq!((subnet.received(1), subnet.received(2)), (2, 0));
}

#[test]
fn a_connection_costs_eight_megabytes_unless_there_is_an_srq() {
    for (has_srq, bytes) in [(false, 2 * 8_387_072), (true, 8_387_072)] {
        let mut subnet = Subnet::new(3, with_srq(has_srq));
        (0..300).for_each(|turn| subnet.send(1 + turn % 2, 10));
        let server = subnet.server();
        let posted = server.rings.keys().flat_map(|&ring| {
            let requests = server.posted(subnet.fabric.adapter(SERVER), ring).unwrap();
            requests.iter().inspect(move |request| assert_eq!(server.audit(ring, request), None))
        });
        assert_eq!(posted.flat_map(|request| &request.sges).map(|sge| sge.length).sum::<u32>(), bytes);
        assert_eq!((subnet.received(1), subnet.received(2)), (150, 150));
    }
}

#[test]
fn the_mtu_is_65520_bytes() {
    const IP_AND_UDP: usize = 28;
    let mut subnet = Subnet::new(2, with_srq(false));
    subnet.send(1, 65520 - IP_AND_UDP);
    subnet.send(1, 65521 - IP_AND_UDP);
    subnet.send(1, 0);
    assert_eq!(subnet.received(1), 2);
}

#[test]
fn the_129th_connection_is_rejected_for_want_of_a_qp() {
    for (has_srq, last) in [(false, 0), (true, 1)] {
        let mut subnet = Subnet::new(130, with_srq(has_srq));
        (1..=129).for_each(|peer| subnet.send(peer, 1));
        assert_eq!((subnet.received(128), subnet.received(129)), (1, last));
        if !has_srq {
            assert_eq!(subnet.mad("CM REJ").get(rej::REASON), 1);
        }
    }
}

#[test]
fn a_poll_takes_four_completions() {
    let mut subnet = Subnet::new(2, with_srq(false));
    subnet.send(1, 1);
    subnet.is_stalled = true;
    (0..6).for_each(|_| subnet.send(1, 1));
    let (interface, mut below) = subnet.nodes.0[SERVER].on(subnet.fabric.adapter_mut(SERVER));
    let left = [(); 6].map(|()| {
        assert!(matches!(interface.poll(&mut below), Ok(Some(Polled::Packet { .. }))));
        below.adapter.cq(interface.cq).unwrap().entries.len()
    });
    assert_eq!(left, [2, 2, 2, 2, 0, 0]);
}

#[test]
fn a_stale_connection_is_swept_and_rebuilt() {
    for has_srq in [false, true] {
        let mut subnet = Subnet::new(2, with_srq(has_srq));
        let buffers = subnet.server().memory.live.len();
        subnet.send(1, 1);
        subnet.wait(767);
        assert_eq!(subnet.server().receivers.len(), 1);
        subnet.seen.clear();
        subnet.wait(10);
        assert_eq!(subnet.names(), ["CM DREQ", "CM DREP"]);
        assert_eq!((subnet.server().receivers.len(), subnet.server().memory.live.len()), (0, buffers));
        assert_eq!(subnet.server().next_sweep, None);
        subnet.send(1, 1);
        assert_eq!((subnet.names()[0].as_str(), subnet.received(1)), ("CM REQ", 2));
    }
}

#[test]
fn a_peer_that_is_not_told_loses_one_datagram() {
    let mut subnet = Subnet::new(2, with_srq(false));
    subnet.loses = "CM DREQ";
    subnet.send(1, 1);
    subnet.wait(800);
    subnet.seen.clear();
    subnet.send(1, 1);
    subnet.wait(10);
    assert_eq!(subnet.names(), ["SEND Only", "CM DREQ"]);
    subnet.send(1, 1);
    assert_eq!(subnet.received(1), 2);
}

#[test]
fn only_every_fourth_slot_and_only_after_256_seconds_counts_as_activity() {
    for (after, datagrams, survives) in [(300, 3, false), (300, 4, true), (255, 4, false), (256, 4, true)] {
        let mut subnet = Subnet::new(2, with_srq(false));
        subnet.send(1, 1);
        subnet.wait(after);
        (0..datagrams).for_each(|_| subnet.send(1, 1));
        subnet.wait(770 - after);
        assert_eq!(subnet.server().receivers.len(), usize::from(survives), "{after} s, {datagrams}");
    }
}

#[test]
fn an_empty_ring_ends_the_connection_and_the_next_datagram_starts_another() {
    let mut subnet = Subnet::new(2, |settings| Settings { ring_size: 2, ..settings });
    subnet.send(1, 1);
    subnet.is_stalled = true;
    (0..3).for_each(|_| subnet.send(1, 1));
    assert!(subnet.names().ends_with(&["RNR NAK".into(), "CM DREQ".into()]));
    subnet.is_stalled = false;
    subnet.send(1, 1);
    assert_eq!((subnet.received(1), subnet.server().receivers.len()), (4, 1));
}

#[test]
fn the_audit_tells_each_way_in_which_a_receive_can_be_wrong() {
    let mut subnet = Subnet::new(3, |settings| Settings { ring_size: 2, pieces: 2, ..settings });
    (1..=2).for_each(|peer| subnet.send(peer, 1));
    let server = &mut subnet.nodes.0[SERVER].interface;
    let [own, other] = server.rings.keys().copied().collect::<Vec<_>>()[..] else { panic!() };
    let [first, second, foreign] =
        [(own, 0), (own, 1), (other, 0)].map(|(ring, slot)| server.buffer_in(ring, slot).unwrap());
    let audit = |server: &Interface, id, addresses: [u64; 2]| {
        let sges = addresses.map(|address| crate::verbs::Sge { address, length: 1, lkey: 0 });
        server.audit(own, &RecvRequest::new(id, sges.into()))
    };
    let whole = |buffer: Buffer| [buffer.piece(0), buffer.piece(1)];
    assert_eq!(audit(server, wr_id(0), whole(first)), None);
    assert_eq!(audit(server, wr_id(2), whole(first)), Some(Mispost::BadId));
    assert_eq!(audit(server, wr_id(0), [0, 0]), Some(Mispost::NoBuffer));
    assert_eq!(audit(server, wr_id(0), [first.piece(0), foreign.piece(1)]), Some(Mispost::Torn));
    assert_eq!(audit(server, wr_id(0), whole(second)), Some(Mispost::OtherSlot(second)));
    assert_eq!(audit(server, wr_id(0), whole(foreign)), Some(Mispost::Foreign(foreign)));
    assert_eq!(server.pass_up(first, Origin::default()), None);
    assert_eq!(audit(server, wr_id(0), whole(first)), Some(Mispost::Freed(first)));
    let strays =
        [first.piece(1), second.piece(1), foreign.piece(0), 0].map(|address| server.stray(own, address));
    assert_eq!(
        strays,
        [Some(Stray::Freed(first)), None, Some(Stray::Foreign(foreign)), Some(Stray::NoBuffer)]
    );
}
