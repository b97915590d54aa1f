//! What `modify_qp` can set, and the mask that says which of it to set.

use std::fmt;

use super::refusal::write_flags;
use super::{Access, Gid, LinkLayer, Mtu, QpState};

bitflags::bitflags! {
    /// `enum ibv_qp_attr_mask`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct QpMask: u32 {
        const STATE = 1;
        const CUR_STATE = 1 << 1;
        const EN_SQD_ASYNC_NOTIFY = 1 << 2;
        const ACCESS_FLAGS = 1 << 3;
        const PKEY_INDEX = 1 << 4;
        const PORT = 1 << 5;
        const QKEY = 1 << 6;
        const AV = 1 << 7;
        const PATH_MTU = 1 << 8;
        const TIMEOUT = 1 << 9;
        const RETRY_CNT = 1 << 10;
        const RNR_RETRY = 1 << 11;
        const RQ_PSN = 1 << 12;
        const MAX_QP_RD_ATOMIC = 1 << 13;
        const ALT_PATH = 1 << 14;
        const MIN_RNR_TIMER = 1 << 15;
        const SQ_PSN = 1 << 16;
        const MAX_DEST_RD_ATOMIC = 1 << 17;
        const PATH_MIG_STATE = 1 << 18;
        const CAP = 1 << 19;
        const DEST_QPN = 1 << 20;
        const RATE_LIMIT = 1 << 25;
    }
}

impl fmt::Display for QpMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_flags(f, "IBV_QP_", self)
    }
}

/// `struct ibv_global_route`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GlobalRoute {
    pub dgid: Gid,
    pub flow_label: u32,
    pub sgid_index: u8,
    pub hop_limit: u8,
    pub traffic_class: u8,
}

/// `struct ibv_ah_attr`: the way to a remote port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddressVector {
    /// Present when `is_global` is set, which RoCE requires.
    pub grh: Option<GlobalRoute>,
    pub dlid: u16,
    pub sl: u8,
    pub src_path_bits: u8,
    pub static_rate: u8,
    pub port_num: u8,
}

impl AddressVector {
    /// "LID 2", or on RoCE the GID.
    pub(crate) fn destination_text(&self, link: LinkLayer) -> String {
        match link {
            LinkLayer::InfiniBand => format!("LID {}", self.dlid),
            LinkLayer::Roce => self.grh.unwrap_or_default().dgid.to_string(),
        }
    }
}

/// The `alt_` fields of `struct ibv_qp_attr`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AlternatePath {
    pub ah_attr: AddressVector,
    pub pkey_index: u16,
    pub port_num: u8,
    pub timeout: u8,
}

/// `struct ibv_qp_attr`. A field matters to `modify_qp` only if the mask has its bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct QpAttr {
    pub qp_state: QpState,
    pub cur_qp_state: QpState,
    pub en_sqd_async_notify: bool,
    pub qp_access_flags: Access,
    pub pkey_index: u16,
    pub port_num: u8,
    pub qkey: u32,
    pub ah_attr: AddressVector,
    /// `None` until it is set.
    pub path_mtu: Option<Mtu>,
    /// The ACK time-out is 4.096 µs times 2 to this power; 0 means never.
    pub timeout: u8,
    pub retry_cnt: u8,
    /// 7 means without end.
    pub rnr_retry: u8,
    pub rq_psn: u32,
    pub max_rd_atomic: u8,
    pub alt: AlternatePath,
    /// A code: 1 is 0.01 ms and 31 is 491.52 ms, but 0 is the longest, 655.36 ms.
    pub min_rnr_timer: u8,
    pub sq_psn: u32,
    pub max_dest_rd_atomic: u8,
    /// A code of `enum ibv_mig_state`.
    pub path_mig_state: u32,
    pub dest_qp_num: u32,
}
