//! Queue pairs: their types and states, and how they are made and destroyed.

use std::fmt;

use super::{Adapter, CqId, PdId, QpAttr, QpCaps, QpId, Refusal};

/// The transport service. The numbers are those of `enum ibv_qp_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QpType {
    /// Reliable connected.
    Rc = 2,
    /// Unreliable connected.
    Uc,
    /// Unreliable datagram.
    Ud,
}

impl QpType {
    pub const ALL: [QpType; 3] = [QpType::Rc, QpType::Uc, QpType::Ud];

    pub fn from_code(code: u32) -> Option<QpType> {
        QpType::ALL.into_iter().find(|&qp_type| qp_type as u32 == code)
    }
}

impl fmt::Display for QpType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            QpType::Rc => "RC",
            QpType::Uc => "UC",
            QpType::Ud => "UD",
        })
    }
}

/// The numbers are those of `enum ibv_qp_state`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum QpState {
    #[default]
    Reset,
    Init,
    /// Ready to receive.
    Rtr,
    /// Ready to send.
    Rts,
    /// Send queue drained.
    Sqd,
    /// Send queue error, which only the adapter can cause.
    Sqe,
    Err,
}

impl QpState {
    pub const ALL: [QpState; 7] =
        [QpState::Reset, QpState::Init, QpState::Rtr, QpState::Rts, QpState::Sqd, QpState::Sqe, QpState::Err];

    pub fn from_code(code: u32) -> Option<QpState> {
        QpState::ALL.into_iter().find(|&state| state as u32 == code)
    }
}

impl fmt::Display for QpState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"][*self as usize])
    }
}

/// `struct ibv_qp_init_attr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct QpInit {
    pub qp_type: QpType,
    pub send_cq: CqId,
    pub recv_cq: CqId,
    pub cap: QpCaps,
    pub sq_sig_all: bool,
}

impl QpInit {
    /// Both queues report to `cq`, and sends complete only when signaled.
    pub fn new(qp_type: QpType, cq: CqId, cap: QpCaps) -> QpInit {
        QpInit { qp_type, send_cq: cq, recv_cq: cq, cap, sq_sig_all: false }
    }
}

/// A queue pair. Its depths are only numbers, so a deep one costs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Qp {
    pub pd: PdId,
    /// What it was created with, but with the capacities that were granted.
    pub init: QpInit,
    /// Its state, and all that `modify_qp` has set since it was last in RESET.
    pub attr: QpAttr,
}

impl Qp {
    pub fn state(&self) -> QpState {
        self.attr.qp_state
    }

    pub(super) fn detail(&self) -> String {
        let cap = self.init.cap;
        format!(
            "{}, {}, {} send and {} receive slots, {} inline bytes",
            self.init.qp_type,
            self.state(),
            cap.max_send_wr,
            cap.max_recv_wr,
            cap.max_inline_data
        )
    }
}

impl Adapter {
    /// Makes a QP in RESET. [`Adapter::query_qp`] tells what capacities it was granted.
    pub fn create_qp(&mut self, pd: PdId, init: QpInit) -> Result<QpId, Refusal> {
        let context = self.context_of(pd)?;
        let cqs = [init.send_cq, init.recv_cq];
        for cq in cqs {
            if self.cqs.get(cq)?.context != context {
                return Err(Refusal::OtherContext(cq.into(), pd.into()));
            }
        }
        let init = QpInit { cap: self.kind().grant(init.qp_type, init.cap)?, ..init };
        let qp = self.qps.insert(self.limits().max_qp, |_| Qp { pd, init, attr: QpAttr::default() })?;
        self.pds.get_mut(pd)?.users.insert(qp.into());
        for cq in cqs {
            self.cqs.get_mut(cq)?.users.insert(qp.into());
        }
        Ok(qp)
    }

    pub fn query_qp(&self, qp: QpId) -> Result<&Qp, Refusal> {
        self.qps.get(qp)
    }

    /// Works in any state.
    pub fn destroy_qp(&mut self, qp: QpId) -> Result<(), Refusal> {
        let destroyed = self.qps.remove(qp)?;
        self.pds.get_mut(destroyed.pd)?.users.remove(&qp.into());
        for cq in [destroyed.init.send_cq, destroyed.init.recv_cq] {
            self.cqs.get_mut(cq)?.users.remove(&qp.into());
        }
        Ok(())
    }
}
