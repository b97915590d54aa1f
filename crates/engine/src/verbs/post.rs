//! Posting work. A post checks only that the request fits its queue: keys and buffers are checked
//! when the adapter gets to it.

use super::{Adapter, Data, Operation, QpId, QpState, QpType, RecvRequest, Refusal, SendRequest, SrqId};

const ATOMIC_BYTES: u64 = 8;

impl Adapter {
    /// A request posted to a QP that has failed is accepted, and flushed at once.
    pub fn post_send(&mut self, qp: QpId, request: SendRequest) -> Result<(), Refusal> {
        let inline = matches!(request.data, Data::Inline(_)).then(|| request.data.length());
        self.admit_send(qp, request.data.sges().len() as u64, inline)?;
        let qp_type = self.qps.get(qp)?.init.qp_type;
        let path = match (request.operation, qp_type) {
            (Operation::Datagram { ah, .. }, QpType::Ud) => {
                let handle = self.ahs.get(ah)?;
                if self.context_of(handle.pd)? != self.context_of(self.qps.get(qp)?.pd)? {
                    return Err(Refusal::OtherContext(ah.into(), qp.into()));
                }
                Some(handle.path)
            }
            (operation @ Operation::Datagram { .. }, _)
            | (operation @ Operation::Send { .. }, QpType::Ud) => {
                return Err(Refusal::NotOnQpType { operation: operation.name(), qp_type });
            }
            (operation, _) if operation.fetches() && inline.is_some() => {
                return Err(Refusal::CannotBeInline(operation.name()));
            }
            (Operation::Atomic { .. }, _) if request.data.length() < ATOMIC_BYTES => {
                return Err(Refusal::AtomicTooShort(request.data.length()));
            }
            _ => None,
        };
        self.work_on(qp, |turn| turn.enqueue(request, path))
    }

    /// Whether the send queue takes a request of this shape now.
    pub(crate) fn admit_send(&self, id: QpId, sges: u64, inline: Option<u64>) -> Result<(), Refusal> {
        let qp = self.qps.get(id)?;
        let (cap, requester) = (qp.init.cap, &qp.requester);
        if matches!(qp.state(), QpState::Reset | QpState::Init | QpState::Rtr) {
            return Err(Refusal::TooEarly { qp: id, state: qp.state(), needed: QpState::Rts });
        }
        if requester.occupied >= cap.max_send_wr {
            let (unfinished, unsignaled) = (requester.queue.len() as u32, requester.unreported);
            let unpolled = requester.occupied - unfinished - unsignaled;
            return Err(Refusal::SendQueueFull { qp: id, unfinished, unpolled, unsignaled });
        }
        if sges > cap.max_send_sge.into() {
            return Err(Refusal::TooManySendSges { given: sges, most: cap.max_send_sge });
        }
        match inline {
            Some(length) if length > cap.max_inline_data.into() => {
                Err(Refusal::InlineTooLong { length, most: cap.max_inline_data })
            }
            _ => Ok(()),
        }
    }

    pub fn post_recv(&mut self, qp: QpId, request: RecvRequest) -> Result<(), Refusal> {
        self.admit_recv(qp, request.sges.len() as u64)?;
        self.work_on(qp, |turn| turn.offer(request))
    }

    pub(crate) fn admit_recv(&self, id: QpId, sges: u64) -> Result<(), Refusal> {
        let qp = self.qps.get(id)?;
        if let Some(srq) = qp.init.srq {
            return Err(Refusal::UsesSrq { qp: id, srq });
        }
        if qp.state() == QpState::Reset {
            return Err(Refusal::TooEarly { qp: id, state: qp.state(), needed: QpState::Init });
        }
        let cap = qp.init.cap;
        has_room(id.into(), qp.responder.receives.len(), cap.max_recv_wr, sges, cap.max_recv_sge)
    }

    pub fn post_srq_recv(&mut self, srq: SrqId, request: RecvRequest) -> Result<(), Refusal> {
        self.admit_srq_recv(srq, request.sges.len() as u64)?;
        self.srqs.get_mut(srq)?.receives.push_back(request);
        Ok(())
    }

    pub(crate) fn admit_srq_recv(&self, id: SrqId, sges: u64) -> Result<(), Refusal> {
        let srq = self.srqs.get(id)?;
        has_room(id.into(), srq.receives.len(), srq.max_wr, sges, srq.max_sge)
    }
}

fn has_room(queue: super::Object, held: usize, slots: u32, sges: u64, most: u32) -> Result<(), Refusal> {
    if held >= slots as usize {
        return Err(Refusal::ReceiveQueueFull { queue, slots });
    }
    if sges > most.into() {
        return Err(Refusal::TooManyReceiveSges { given: sges, most });
    }
    Ok(())
}
