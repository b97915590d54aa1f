//! UC and UD lose whole messages, and never tell the sender.

use rdma_lab_engine::fabric::{Interference, Move};
use rdma_lab_engine::verbs::*;

use crate::rig::{Dice, LINKS, QKEY, Rig, SEND};

#[test]
fn a_message_arrives_intact_exactly_if_all_its_packets_do() {
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let (qp_type, first_psn) = (dice.pick(&[QpType::Uc, QpType::Ud]), 0xff_fff8);
        let mut rig = Rig::connected(dice.pick(&LINKS), qp_type, |_, attr| {
            (attr.sq_psn, attr.rq_psn) = (first_psn, first_psn)
        });
        let (operation, header) = if qp_type == QpType::Ud { (rig.datagram(QKEY), 40) } else { (SEND, 0) };
        let buffers: Vec<Sge> = (0..12).map(|id| rig.expect(id, 1100)).collect();
        let mut survivors = Vec::new();
        for id in 0..12 {
            let length = dice.below(1000);
            let (bytes, mut is_whole) = (dice.bytes(length), true);
            rig.request(id, operation, &bytes);
            while let Some(next) = rig.fabric.next_move() {
                match next {
                    Move::Deliver(packet) if dice.one_in(5) => {
                        is_whole &= !rig.fabric.interfere(Interference::Drop(packet))
                    }
                    _ => rig.fabric.apply(next, &mut rig.memory),
                }
            }
            survivors.extend(is_whole.then_some(bytes));
        }
        assert_eq!(rig.outcomes(), [WcStatus::Success; 12], "seed {seed}");
        let completions = rig.received(1);
        let message = |completion: Completion| {
            let sge = Sge { length: completion.byte_len, ..buffers[completion.wr_id as usize] };
            rig.held(1, &[sge]).split_off(header)
        };
        assert!(completions.into_iter().map(message).eq(survivors), "seed {seed}");
    }
}

#[test]
fn a_duplicated_datagram_is_received_twice() {
    let mut rig = Rig::connected(LinkLayer::InfiniBand, QpType::Ud, |_, _| {});
    let operation = rig.datagram(QKEY);
    let buffers = [0, 1].map(|id| rig.expect(id, 44));
    rig.request(0, operation, b"ping");
    rig.step();
    assert!(rig.fabric.interfere(Interference::Duplicate(1)));
    assert_eq!(rig.outcomes(), [WcStatus::Success]);
    assert_eq!(buffers.map(|sge| rig.held(1, &[sge]).split_off(40)), [b"ping"; 2]);
}
