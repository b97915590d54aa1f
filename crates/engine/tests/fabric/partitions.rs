//! P_Keys and Q_Keys, and the counters that show a mismatch.

use rdma_lab_engine::verbs::*;

use crate::rig::{LINKS, QKEY, Rig, SEND};

fn counters(rig: &Rig, host: usize) -> (u16, u16) {
    let port = rig.fabric.adapter(host).query_port(1).unwrap();
    (port.bad_pkey_cntr, port.qkey_viol_cntr)
}

#[test]
fn a_packet_needs_the_same_partition_and_one_full_member() {
    for (pkeys, can_talk) in [
        ([0x8001, 0x8001], true),
        ([0x8001, 0x0001], true),
        ([0x0001, 0x8001], true),
        ([0x0001, 0x0001], false),
        ([0x8001, 0x8002], false),
        ([0x8000, 0x8000], false),
    ] {
        let mut rig = Rig::connected(LinkLayer::InfiniBand, QpType::Rc, |_, attr| {
            (attr.pkey_index, attr.retry_cnt) = (1, 2)
        });
        (0..2).for_each(|host| rig.fabric.adapter_mut(host).set_pkeys(&[0xffff, pkeys[host]]));
        rig.expect(0, 8);
        rig.request(0, SEND, b"ping");
        let (status, dropped) = if can_talk { (WcStatus::Success, 0) } else { (WcStatus::RetryExceeded, 3) };
        assert_eq!(rig.outcomes(), [status], "{pkeys:x?}");
        assert_eq!([counters(&rig, 0), counters(&rig, 1)], [(0, 0), (dropped, 0)], "{pkeys:x?}");
    }
}

#[test]
fn a_datagram_with_a_wrong_key_is_counted_and_dropped() {
    for link in LINKS {
        for (pkey, qkey, expected) in
            [(0xffff, QKEY, (0, 0)), (0xffff, QKEY + 1, (0, 1)), (0x8001, QKEY, (1, 0))]
        {
            let mut rig = Rig::connected(link, QpType::Ud, |_, _| {});
            rig.fabric.adapter_mut(0).set_pkeys(&[pkey]);
            let operation = rig.datagram(qkey);
            rig.expect(0, 64);
            rig.request(0, operation, b"ping");
            assert_eq!(rig.outcomes(), [WcStatus::Success]);
            assert_eq!(
                (counters(&rig, 1), rig.received(1).len()),
                (expected, usize::from(expected == (0, 0)))
            );
        }
    }
}
