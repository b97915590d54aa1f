//! Queue pairs: their types and states, and how they are made and destroyed.

use std::fmt;

use super::{Adapter, CqId, Object, PdId, QpAttr, QpCaps, QpId, Refusal, SendFlags, SrqId};
use crate::transport::{Requester, Responder};
use crate::wire::Service;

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

    pub(crate) fn service(self) -> Service {
        match self {
            QpType::Rc => Service::Rc,
            QpType::Uc => Service::Uc,
            QpType::Ud => Service::Ud,
        }
    }
}

impl fmt::Display for QpType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.service().name())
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
    /// With one, the QP has no receive queue of its own.
    pub srq: Option<SrqId>,
    pub cap: QpCaps,
    pub sq_sig_all: bool,
}

impl QpInit {
    /// Both queues report to `cq`, and sends complete only when signaled.
    pub fn new(qp_type: QpType, cq: CqId, cap: QpCaps) -> QpInit {
        QpInit { qp_type, send_cq: cq, recv_cq: cq, srq: None, cap, sq_sig_all: false }
    }

    /// With an SRQ, the receive capacities are ignored.
    fn cap_to_grant(&self) -> QpCaps {
        match self.srq {
            Some(_) => QpCaps { max_recv_wr: 0, max_recv_sge: 0, ..self.cap },
            None => self.cap,
        }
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
    pub(crate) requester: Requester,
    pub(crate) responder: Responder,
}

impl Qp {
    pub fn state(&self) -> QpState {
        self.attr.qp_state
    }

    /// Whether any of its unfinished send requests is signaled.
    pub(crate) fn awaits_completion(&self) -> bool {
        let mut unfinished = self.requester.queue.iter();
        unfinished.any(|wqe| self.init.sq_sig_all || wqe.request.flags.contains(SendFlags::SIGNALED))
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
        let mut cap = self.kind().grant(init.qp_type, init.cap_to_grant())?;
        if let Some(srq) = init.srq {
            if self.context_of(self.srqs.get(srq)?.pd)? != context {
                return Err(Refusal::OtherContext(srq.into(), pd.into()));
            }
            if init.qp_type == QpType::Uc {
                return Err(Refusal::NotOnQpType { operation: "an SRQ", qp_type: init.qp_type });
            }
            (cap.max_recv_wr, cap.max_recv_sge) = (0, 0);
        }
        let (attr, requester, responder) = Default::default();
        let qp = Qp { pd, init: QpInit { cap, ..init }, attr, requester, responder };
        let qp = self.qps.insert(self.limits().max_qp, |_| qp)?;
        self.pds.get_mut(pd)?.users.insert(qp.into());
        if let Some(srq) = init.srq {
            self.srqs.get_mut(srq)?.users.insert(qp.into());
        }
        for cq in cqs {
            self.cqs.get_mut(cq)?.users.insert(qp.into());
        }
        Ok(qp)
    }

    pub fn query_qp(&self, qp: QpId) -> Result<&Qp, Refusal> {
        self.qps.get(qp)
    }

    /// Works in any state. Unfinished requests vanish without completions.
    pub fn destroy_qp(&mut self, qp: QpId) -> Result<(), Refusal> {
        self.work_on(qp, |turn| turn.reset())?;
        let (destroyed, object) = (self.qps.remove(qp)?, Object::from(qp));
        self.pds.get_mut(destroyed.pd)?.users.remove(&object);
        for cq in [destroyed.init.send_cq, destroyed.init.recv_cq] {
            self.cqs.get_mut(cq)?.users.remove(&object);
        }
        if let Some(srq) = destroyed.init.srq {
            self.srqs.get_mut(srq)?.users.remove(&object);
        }
        self.forget_async_events(self.context_of(destroyed.pd)?, object)
    }
}
