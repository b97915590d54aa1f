//! `modify_qp`: the mask is checked, then the values, and only then does anything change.

use super::refusal::{fits, within};
use super::{
    Adapter, AddressVector, Gid, GidType, LinkLayer, QpAttr, QpId, QpMask, QpState, Refusal, Transition,
};
use crate::wire::BITS_24;

const LARGEST_TIMEOUT: u8 = 31;

/// What C calls the fields of a path that can be refused.
pub(super) struct PathNames {
    port_num: &'static str,
    is_global: &'static str,
    sgid_index: &'static str,
}

const PRIMARY: PathNames = PathNames {
    port_num: "ah_attr.port_num",
    is_global: "ah_attr.is_global",
    sgid_index: "ah_attr.grh.sgid_index",
};
const ALTERNATE: PathNames = PathNames {
    port_num: "alt_ah_attr.port_num",
    is_global: "alt_ah_attr.is_global",
    sgid_index: "alt_ah_attr.grh.sgid_index",
};
pub(super) const OF_ADDRESS_HANDLE: PathNames =
    PathNames { port_num: "port_num", is_global: "is_global", sgid_index: "grh.sgid_index" };

impl Adapter {
    /// Sets the attributes that `mask` names. Without `STATE`, the move is from the present state to itself.
    pub fn modify_qp(&mut self, qp: QpId, attr: &QpAttr, mask: QpMask) -> Result<(), Refusal> {
        let from = self.qps.get(qp)?.state();
        let to = if mask.contains(QpMask::STATE) { attr.qp_state } else { from };
        self.check_transition(qp, to, mask)?;
        if mask.contains(QpMask::CUR_STATE) && attr.cur_qp_state != from {
            return Err(Refusal::WrongCurrentState { given: attr.cur_qp_state, actual: from });
        }
        for bit in mask {
            self.check_value(attr, bit)?;
        }

        let held = &mut self.qps.get_mut(qp)?.attr;
        if to == QpState::Reset {
            *held = QpAttr::default();
        }
        (held.qp_state, held.cur_qp_state) = (to, to);
        for bit in mask {
            store(held, attr, bit);
        }
        self.work_on(qp, |turn| turn.was_moved(from))
    }

    /// Whether the QP can be moved to `to` with exactly these attributes, whatever their values.
    pub fn check_transition(&self, qp: QpId, to: QpState, mask: QpMask) -> Result<(), Refusal> {
        let qp = self.qps.get(qp)?;
        let (qp_type, from) = (qp.init.qp_type, qp.state());
        let rule = Transition::between(qp_type, from, to).ok_or(Refusal::NoTransition { from, to })?;
        let missing = rule.required - mask;
        let extra = mask - rule.required - rule.optional - QpMask::STATE;
        if missing.is_empty() && extra.is_empty() {
            return Ok(());
        }
        Err(Refusal::WrongMask { qp_type, from, to, missing, extra })
    }

    fn check_value(&self, attr: &QpAttr, bit: QpMask) -> Result<(), Refusal> {
        let (device, limits) = (self.kind(), self.limits());
        let last_pkey = self.port.pkey_tbl_len - 1;
        match bit {
            QpMask::PKEY_INDEX => within("pkey_index", attr.pkey_index, 0, last_pkey),
            QpMask::PORT => within("port_num", attr.port_num, 1, Self::PORT_COUNT),
            QpMask::AV => self.check_path(&attr.ah_attr, &PRIMARY),
            // An MTU above the link's but within the device's is accepted, and large packets are then lost.
            QpMask::PATH_MTU => match attr.path_mtu {
                Some(mtu) if mtu <= limits.max_mtu => Ok(()),
                other => {
                    Err(Refusal::BadMtu { code: other.map_or(0, |mtu| mtu as u32), largest: limits.max_mtu })
                }
            },
            QpMask::TIMEOUT => within("timeout", attr.timeout, 0, LARGEST_TIMEOUT),
            QpMask::MAX_QP_RD_ATOMIC => {
                fits(device, "max_rd_atomic", attr.max_rd_atomic, limits.max_qp_init_rd_atom)
            }
            QpMask::MAX_DEST_RD_ATOMIC => {
                fits(device, "max_dest_rd_atomic", attr.max_dest_rd_atomic, limits.max_qp_rd_atom)
            }
            QpMask::ALT_PATH => {
                within("alt_port_num", attr.alt.port_num, 1, Self::PORT_COUNT)?;
                within("alt_pkey_index", attr.alt.pkey_index, 0, last_pkey)?;
                within("alt_timeout", attr.alt.timeout, 0, LARGEST_TIMEOUT)?;
                self.check_path(&attr.alt.ah_attr, &ALTERNATE)
            }
            _ => Ok(()),
        }
    }

    /// Only the local end is checked: a wrong destination shows when packets go unanswered.
    pub(super) fn check_path(&self, path: &AddressVector, names: &PathNames) -> Result<(), Refusal> {
        within(names.port_num, path.port_num, 1, Self::PORT_COUNT)?;
        let gids = &self.port.gids;
        match path.grh {
            None if self.link_layer() == LinkLayer::Roce => {
                Err(Refusal::NeedsGlobalRoute { field: names.is_global })
            }
            Some(grh) if usize::from(grh.sgid_index) >= gids.len() => Err(Refusal::NoSuchGid {
                field: names.sgid_index,
                index: grh.sgid_index.into(),
                is_in_table: u16::from(grh.sgid_index) < self.port.gid_tbl_len,
            }),
            Some(grh) if self.link_layer() == LinkLayer::Roce => {
                let own = gids[usize::from(grh.sgid_index)];
                let is_other_family =
                    own.gid_type == GidType::RoceV2 && own.gid.ipv4().is_some() != grh.dgid.ipv4().is_some();
                let is_unusable = grh.dgid == Gid::default() || is_other_family;
                if is_unusable { Err(Refusal::UnusableGid { dgid: grh.dgid, own }) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }
}

/// Values that are not checked lose the bits that their field on the wire has no room for.
fn store(held: &mut QpAttr, given: &QpAttr, bit: QpMask) {
    match bit {
        QpMask::EN_SQD_ASYNC_NOTIFY => held.en_sqd_async_notify = given.en_sqd_async_notify,
        QpMask::ACCESS_FLAGS => held.qp_access_flags = given.qp_access_flags,
        QpMask::PKEY_INDEX => held.pkey_index = given.pkey_index,
        QpMask::PORT => held.port_num = given.port_num,
        QpMask::QKEY => held.qkey = given.qkey,
        QpMask::AV => held.ah_attr = given.ah_attr,
        QpMask::PATH_MTU => held.path_mtu = given.path_mtu,
        QpMask::TIMEOUT => held.timeout = given.timeout,
        QpMask::RETRY_CNT => held.retry_cnt = given.retry_cnt & 7,
        QpMask::RNR_RETRY => held.rnr_retry = given.rnr_retry & 7,
        QpMask::RQ_PSN => held.rq_psn = given.rq_psn & BITS_24,
        QpMask::MAX_QP_RD_ATOMIC => held.max_rd_atomic = given.max_rd_atomic,
        QpMask::ALT_PATH => held.alt = given.alt,
        QpMask::MIN_RNR_TIMER => held.min_rnr_timer = given.min_rnr_timer & 31,
        QpMask::SQ_PSN => held.sq_psn = given.sq_psn & BITS_24,
        QpMask::MAX_DEST_RD_ATOMIC => held.max_dest_rd_atomic = given.max_dest_rd_atomic,
        QpMask::PATH_MIG_STATE => held.path_mig_state = given.path_mig_state,
        QpMask::DEST_QPN => held.dest_qp_num = given.dest_qp_num & BITS_24,
        _ => {}
    }
}
