use super::*;
use QpState::{Init, Reset, Rtr, Rts, Sqd, Sqe};

fn good() -> QpAttr {
    let path =
        AddressVector { grh: Some(GlobalRoute::default()), dlid: 1, port_num: 1, ..AddressVector::default() };
    QpAttr {
        port_num: 1,
        ah_attr: path,
        alt: AlternatePath { ah_attr: path, port_num: 1, ..AlternatePath::default() },
        path_mtu: Some(Mtu::Bytes1024),
        ..QpAttr::default()
    }
}

fn smallest_mask(qp_type: QpType, from: QpState, to: QpState) -> QpMask {
    Transition::between(qp_type, from, to).unwrap().required | QpMask::STATE
}

impl Rig {
    fn step(&mut self, qp: QpId, qp_state: QpState, attr: QpAttr, extra: QpMask) -> Result<(), Refusal> {
        let held = self.adapter.query_qp(qp).unwrap();
        let mask = smallest_mask(held.init.qp_type, held.state(), qp_state) | extra;
        self.adapter.modify_qp(qp, &QpAttr { qp_state, ..attr }, mask)
    }

    fn qp_in(&mut self, qp_type: QpType, state: QpState) -> QpId {
        let qp = self.qp(qp_type);
        for next in [Init, Rtr, Rts, Sqd].into_iter().take(state as usize) {
            self.step(qp, next, good(), QpMask::empty()).unwrap();
        }
        qp
    }
}

#[test]
fn the_smallest_masks_are_those_of_the_manual() {
    let masks =
        |qp_type| [(Reset, Init), (Init, Rtr), (Rtr, Rts)].map(|(a, b)| smallest_mask(qp_type, a, b).bits());
    assert_eq!(
        QpType::ALL.map(masks),
        [[0x39, 0x129181, 0x12e01], [0x39, 0x101181, 0x10001], [0x71, 0x1, 0x10001]]
    );
}

#[test]
fn the_rarer_moves_take_what_linux_allows() {
    let optional = |from, to| {
        QpType::ALL.map(|qp_type| Transition::between(qp_type, from, to).map(|rule| rule.optional.bits()))
    };
    assert_eq!(optional(Init, Init), [Some(0x38), Some(0x38), Some(0x70)]);
    assert_eq!(optional(Rts, Rts), [Some(0x4c00a), Some(0x4400a), Some(0x42)]);
    assert_eq!(optional(Sqd, Rts), optional(Rts, Rts));
    assert_eq!(optional(Rts, Sqd), [Some(0x4); 3]);
    assert_eq!(optional(Sqd, Sqd), [Some(0x6eeb8), Some(0x44098), Some(0x50)]);
    assert_eq!(optional(Sqe, Rts), [None, Some(0xa), Some(0x42)]);
    for from in QpState::ALL {
        assert_eq!(optional(from, Sqe), [None; 3]);
        assert_eq!(optional(from, Reset), [Some(0); 3]);
        assert_eq!(optional(from, QpState::Err), [(from != Reset).then_some(0); 3]);
    }
}

#[test]
fn a_wrong_move_or_mask_is_spelt_out() {
    let mut rig = Rig::mlx5();
    let qp = rig.qp_in(QpType::Rc, Init);
    let mut modify =
        |qp_state, mask| refusal(rig.adapter.modify_qp(qp, &QpAttr { qp_state, ..good() }, mask));
    assert_eq!(modify(Rts, QpMask::STATE), "22: a QP cannot go from INIT to RTS, only to RESET, RTR or ERR");
    let mask = (smallest_mask(QpType::Rc, Init, Rtr) - QpMask::MIN_RNR_TIMER) | QpMask::QKEY;
    assert_eq!(
        modify(Rtr, mask | QpMask::from_bits_retain(1 << 30)),
        "22: to take this RC QP from INIT to RTR, attr_mask must also have IBV_QP_MIN_RNR_TIMER, \
         and must not have IBV_QP_QKEY | 0x40000000"
    );
}

#[test]
fn a_wrong_value_is_named_and_changes_nothing() {
    type Spoil = fn(&mut QpAttr);
    let trials: [(QpState, Spoil, &str); 10] = [
        (Init, |a| a.port_num = 2, "port_num is 2, but it can only be 1"),
        (Init, |a| a.pkey_index = 64, "pkey_index is 64, but it must be from 0 to 63"),
        (Rtr, |a| a.ah_attr.port_num = 0, "ah_attr.port_num is 0, but it can only be 1"),
        (Rtr, |a| a.alt.port_num = 0, "alt_port_num is 0, but it can only be 1"),
        (
            Rtr,
            |a| a.path_mtu = None,
            "path_mtu is 0, but it must be from IBV_MTU_256 (1) to IBV_MTU_2048 (4)",
        ),
        (
            Rtr,
            |a| a.path_mtu = Some(Mtu::Bytes4096),
            "path_mtu is 5, but it must be from IBV_MTU_256 (1) to IBV_MTU_2048 (4)",
        ),
        (Rtr, |a| a.max_dest_rd_atomic = 5, "max_dest_rd_atomic is 5, but the most that mthca0 takes is 4"),
        (Rts, |a| a.max_rd_atomic = 129, "max_rd_atomic is 129, but the most that mthca0 takes is 128"),
        (Rts, |a| a.timeout = 32, "timeout is 32, but it must be from 0 to 31"),
        (Rts, |a| a.cur_qp_state = Init, "cur_qp_state is INIT, but the QP is in RTR"),
    ];
    let mut rig = Rig::new(DeviceKind::Mthca, LinkLayer::InfiniBand);
    for (to, spoil, explanation) in trials {
        let from = QpState::ALL[to as usize - 1];
        let qp = rig.qp_in(QpType::Rc, from);
        let before = rig.adapter.query_qp(qp).unwrap().clone();
        let mut attr = QpAttr { cur_qp_state: from, rq_psn: 7, sq_psn: 7, ..good() };
        spoil(&mut attr);
        let optional = Transition::between(QpType::Rc, from, to).unwrap().optional;
        assert_eq!(refusal(rig.step(qp, to, attr, optional)), format!("22: {explanation}"));
        assert_eq!(rig.adapter.query_qp(qp), Ok(&before));
    }
}

#[test]
fn roce_needs_a_global_route_from_a_real_gid() {
    let path = |grh| QpAttr { ah_attr: AddressVector { grh, ..good().ah_attr }, ..good() };
    let mut rig = Rig::new(DeviceKind::Mlx5, LinkLayer::Roce);
    let qp = rig.qp_in(QpType::Uc, Init);
    let local = refusal(rig.step(qp, Rtr, path(None), QpMask::empty()));
    assert_eq!(local, "22: ah_attr.is_global is 0, but RoCE has no LIDs, and needs a GID");
    let empty_slot = path(Some(GlobalRoute { sgid_index: 4, ..GlobalRoute::default() }));
    assert!(
        refusal(rig.step(qp, Rtr, empty_slot, QpMask::empty()))
            .starts_with("61: ah_attr.grh.sgid_index is 4")
    );

    let mut rig = Rig::mlx5();
    let qp = rig.qp_in(QpType::Uc, Init);
    assert_eq!(rig.step(qp, Rtr, path(None), QpMask::empty()), Ok(()));
}

#[test]
fn only_masked_fields_are_kept_and_reset_forgets_them() {
    let mut rig = Rig::mlx5();
    let qp = rig.qp_in(QpType::Rc, Rtr);
    let attr = QpAttr { sq_psn: 0x1234_5678, rq_psn: 9, retry_cnt: 9, timeout: 14, port_num: 0, ..good() };
    rig.step(qp, Rts, attr, QpMask::empty()).unwrap();
    let held = rig.adapter.query_qp(qp).unwrap().attr;
    assert_eq!(
        (held.sq_psn, held.rq_psn, held.retry_cnt, held.timeout, held.port_num),
        (0x34_5678, 0, 1, 14, 1)
    );
    rig.step(qp, Reset, attr, QpMask::empty()).unwrap();
    assert_eq!(rig.adapter.query_qp(qp).unwrap().attr, QpAttr::default());
}
