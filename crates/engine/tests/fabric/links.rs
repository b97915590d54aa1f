//! Switches, cut links and port events.

use rdma_lab_engine::fabric::{Interference, Topology};
use rdma_lab_engine::verbs::*;

use crate::rig::{LINKS, Rig, SEND};

#[test]
fn traffic_takes_a_way_round_a_cut_link_while_there_is_one() {
    for link in LINKS {
        let mut topology = Topology::new(["a", "b"]);
        let [left, right, top] = ["left", "right", "top"].map(|name| topology.add_switch(name));
        let cables = [(left, right), (top, right), (left, top), (0, left), (1, right)];
        let [direct, detour, ..] = cables.map(|(one, other)| topology.connect(one, other).unwrap());
        assert_eq!(topology.connect(0, top), None, "a host has one port");
        let mut rig = Rig::new(topology, link, QpType::Rc, false);
        rig.connect(|_, _| {});
        for (cut, status) in [(direct, WcStatus::Success), (detour, WcStatus::RetryExceeded)] {
            assert!(rig.fabric.interfere(Interference::Cut(cut)));
            rig.expect(0, 8);
            rig.request(0, SEND, b"ping");
            assert_eq!(rig.outcomes(), [status]);
        }
        assert_eq!([rig.events(0), rig.events(1)], [[], []], "neither port lost its own link");
    }
}

#[test]
fn a_port_reports_its_link_and_a_retry_gets_through_once_that_is_mended() {
    for link in LINKS {
        let mut rig = Rig::connected(link, QpType::Rc, |_, _| {});
        let is_active = |rig: &Rig| rig.fabric.adapter(1).query_port(1).unwrap().is_active;
        assert!(rig.fabric.interfere(Interference::Cut(1)) && !rig.fabric.interfere(Interference::Cut(1)));
        let buffer = rig.expect(0, 4);
        rig.request(0, SEND, b"ping");
        assert!((0..6).all(|_| rig.step()) && rig.received(1).is_empty() && !is_active(&rig));
        assert!(rig.fabric.interfere(Interference::Mend(1)) && is_active(&rig));
        assert_eq!(rig.outcomes(), [WcStatus::Success]);
        assert_eq!(rig.held(1, &[buffer]), b"ping");
        assert_eq!(
            [rig.events(0), rig.events(1)],
            [vec![], vec![EventType::PortError, EventType::PortActive]]
        );
    }
}

#[test]
fn a_host_with_no_cable_hears_nothing() {
    let mut rig = Rig::new(Topology::new(["a", "b"]), LinkLayer::InfiniBand, QpType::Rc, false);
    rig.connect(|_, _| {});
    rig.request(0, SEND, b"ping");
    rig.settle();
    let [completion] = &rig.sent(0)[..] else { panic!("one request has one completion") };
    assert_eq!(completion.status, WcStatus::RetryExceeded);
    assert!(completion.explanation().unwrap().contains("no cable leads from a to b"), "{completion:?}");
}
