use super::path::{Path, PathAnswer, PathQuery};
use super::{Agents, Outgoing};
use crate::aside::Origin;
use crate::fabric::{Fabric, Interference, Topology};
use crate::subnet::Partitions;
use crate::subnet::tests::{recording, subnet_of};
use crate::transport::MadPath;
use crate::verbs::{AddressVector, DeviceKind, Gid, LinkLayer, Mtu};
use crate::wire::mad::smp::{self, PERMISSIVE_LID, node_info, port_info};
use crate::wire::mad::{Bits, Mad, sa};

const SECOND: u64 = 1_000_000_000;
const DESCRIPTOR: u32 = 3;

/// A fabric, and the MAD layer of each host.
struct Rig(Fabric, Vec<Agents>);

impl Rig {
    /// The subnet of `mads.txt`, with the LIDs that OpenSM chose and the sizes of ibsim's tables.
    fn recorded() -> Rig {
        let mut subnet = subnet_of(&recording("partitions/fabric.net"));
        for (node, lid) in subnet.nodes.iter_mut().zip([1, 3, 4, 5, 6, 2]) {
            let port = usize::from(!node.is_switch());
            node.ports[port].lid = lid;
        }
        let (partitions, _) = Partitions::read("", &recording("partitions/storage.conf"), false).unwrap();
        let hosts = ["host01", "host02", "host03", "host04", "host05"];
        Rig(
            Fabric::in_subnet(&hosts, subnet, partitions, DeviceKind::Mthca).unwrap(),
            vec![Agents::default(); 5],
        )
    }

    /// Runs until nothing moves and no timer is left, and gives the time that has passed.
    fn settle(&mut self) -> u64 {
        let (Rig(fabric, layers), mut elapsed) = (self, 0);
        loop {
            for (host, agents) in layers.iter_mut().enumerate() {
                while let Some(incoming) = fabric.adapter_mut(host).take_mad() {
                    agents.receive(fabric, host, incoming);
                }
                fabric.report(host, &mut drop);
            }
            let timer = layers
                .iter()
                .enumerate()
                .find_map(|(host, agents)| Some((host, agents.timers.iter().next()?)));
            match (fabric.next_move(), timer) {
                (Some(next), _) => fabric.apply(next, &mut Vec::<Vec<u8>>::new()),
                (None, Some((host, (left, request)))) => {
                    elapsed += left;
                    layers[host].expire(fabric, host, request);
                }
                (None, None) => return elapsed,
            }
        }
    }

    fn query(&self, to: usize, pkey: Option<u16>) -> PathQuery {
        let (destination, origin) = (self.0.adapter(to).port.gids[0].gid, Origin::default());
        PathQuery {
            destination,
            pkey,
            service_id: 0x0106_1d2f,
            timeout_nanoseconds: SECOND,
            retries: 2,
            origin,
        }
    }

    fn path(&mut self, from: usize, query: PathQuery) -> (PathAnswer, u64) {
        let id = self.1[from].ask_for_path(&mut self.0, from, query);
        let elapsed = self.settle();
        let (answered, answer) = self.1[from].take_path().unwrap();
        assert_eq!((answered, self.1[from].take_path()), (id, None));
        (answer, elapsed)
    }
}

fn mad_in(text: &str) -> Mad {
    let digits: String = text.lines().filter_map(|line| line.strip_prefix("  hex ")).collect();
    let bytes: Vec<u8> =
        (0..512).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect();
    Mad(bytes.try_into().unwrap())
}

/// Clears what belongs to ibsim and its stand-in for the kernel.
fn comparable(mut mad: Mad) -> Vec<u8> {
    use port_info::*;
    let bytes = |start: usize, count: usize| Bits { name: "", start: start * 8, width: count * 8 };
    let of_attribute: &[Bits] = match mad.attribute() {
        smp::NODE_INFO if mad.get(node_info::KIND) == 2 => &[node_info::PKEY_CAPACITY, bytes(96, 4)],
        smp::NODE_INFO => &[bytes(96, 4)],
        // Capabilities, supported rates, the M_Key's lease, arbitration, and the sizes of tables.
        smp::PORT_INFO => &[
            CAPABILITIES,
            bytes(90, 2),
            WIDTH_ENABLED,
            WIDTH_SUPPORTED,
            SPEED_SUPPORTED,
            SPEED_ENABLED,
            bytes(103, 2),
            bytes(106, 1),
            bytes(114, 1),
            SUBNET_TIMEOUT,
            bytes(124, 2),
            EXTENDED_SPEED_SUPPORTED,
            EXTENDED_SPEED_ENABLED,
        ],
        _ => &[],
    };
    [bytes(8, 4), bytes(192, 1)].iter().chain(of_attribute).for_each(|field| mad.set(*field, 0u8));
    mad.0[..224].to_vec()
}

#[test]
fn responses_have_the_recorded_bytes() {
    let (mut rig, text) = (Rig::recorded(), recording("mads.txt"));
    rig.1[0].open(DESCRIPTOR);
    let exchanges: Vec<_> =
        text.split("\n== ").skip(1).map(|text| text.split_once("received: ").unwrap()).collect();
    assert_eq!(exchanges.len(), 7);
    for (sent, received) in exchanges {
        let mad = mad_in(sent);
        let agent = rig.1[0].register(DESCRIPTOR, mad.class(), 1, 0).unwrap();
        let dlid = if mad.class() == sa::CLASS { 1 } else { PERMISSIVE_LID };
        let to = MadPath { address: AddressVector { dlid, ..AddressVector::default() }, pkey_index: 0 };
        let outgoing = Outgoing { mad, to, timeout: Some(SECOND), retries: 0, origin: Origin::default() };
        rig.1[0].send(&mut rig.0, 0, (DESCRIPTOR, agent), outgoing).unwrap();
        rig.settle();
        let delivery = rig.1[0].read(DESCRIPTOR).unwrap();
        assert_eq!((delivery.agent_id, delivery.is_notice), (agent, received.starts_with("umad_status 110")));
        assert_eq!(comparable(delivery.mad), comparable(mad_in(received)), "{}", &sent[..16]);
    }
}

#[test]
fn a_path_query_is_answered_with_a_record_or_a_status() {
    let mut rig = Rig::recorded();
    let gid = Gid::link_local;
    let (source, destination) = (gid(0x0002_c903_0000_0401), gid(0x0002_c903_0000_0201));
    let path = Path {
        source,
        destination,
        slid: 5,
        dlid: 3,
        pkey: 0x0010,
        service_level: 0,
        mtu: Mtu::Bytes2048,
        rate: 16,
        lifetime: 18,
    };
    assert_eq!(rig.path(3, rig.query(1, None)), (PathAnswer::Found(path), 0));
    assert_eq!(rig.path(3, rig.query(1, Some(0x8010))).0, PathAnswer::Found(Path { pkey: 0x8010, ..path }));
    assert_eq!(rig.path(3, rig.query(4, None)).0, PathAnswer::Refused(sa::NO_RECORDS));
    assert_eq!(rig.path(3, rig.query(4, Some(0x8010))).0, PathAnswer::Refused(sa::NO_RECORDS));
    assert_eq!(
        rig.path(3, PathQuery { destination: gid(7), ..rig.query(1, None) }).0,
        PathAnswer::Refused(sa::NO_RECORDS)
    );
}

#[test]
fn a_path_query_times_out_after_its_retries_unless_it_is_forgotten() {
    let fabric = Fabric::new(Topology::star(["a", "b"]), DeviceKind::Mlx5, LinkLayer::InfiniBand);
    let mut rig = Rig(fabric, vec![Agents::default(); 2]);
    assert!(matches!(
        rig.path(0, rig.query(1, None)).0,
        PathAnswer::Found(Path { slid: 1, dlid: 2, mtu: Mtu::Bytes4096, .. })
    ));
    rig.0.interfere(Interference::Cut(0));
    let query = rig.query(0, None);
    assert_eq!(rig.path(1, query), (PathAnswer::TimedOut, 3 * SECOND));
    rig.0.interfere(Interference::Mend(0));
    let id = rig.1[1].ask_for_path(&mut rig.0, 1, query);
    rig.1[1].forget(id);
    assert_eq!((rig.settle(), rig.1[1].take_path()), (0, None));
}
