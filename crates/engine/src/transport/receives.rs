//! The receive queue: claiming a receive, filling it, and completing or flushing it.

use super::dma::Buffer;
use super::responder::Rejection;
use super::turn::{Failure, Turn};
use super::{Bus, Problem};
use crate::aside::Aside;
use crate::verbs::{
    Adapter, Completion, DatagramSource, EventType, Qp, QpState, QpType, RecvRequest, Srq, SrqId, Table,
    WcOpcode, WcStatus, total_length,
};
use crate::wire::{Body, Packet};

impl Turn<'_> {
    pub fn offer(&mut self, request: RecvRequest) {
        self.qp.responder.receives.push_back(request);
        if self.qp.state() == QpState::Err {
            self.flush_receives();
        }
    }

    pub(super) fn flush_receives(&mut self) {
        let responder = &mut self.qp.responder;
        responder.message = None;
        let posted = std::mem::take(&mut responder.receives);
        for request in responder.filling.take().into_iter().chain(posted) {
            self.fail_receive(&request, Failure::FLUSHED);
        }
    }

    fn fail_receive(&mut self, request: &RecvRequest, failure: Failure) {
        let completion = Completion::new(self.id, request.wr_id, WcOpcode::Recv, request.origin);
        self.complete(self.qp.init.recv_cq, failure.mark(completion), false);
    }

    pub(super) fn fail_filling(&mut self, status: WcStatus, problem: &Problem) {
        if let Some(request) = self.qp.responder.filling.take() {
            self.fail_receive(&request, Failure::new(status, problem.clone()));
        }
        self.fail();
    }

    pub(super) fn waiting_receives(&self) -> usize {
        receives_for(self.qp, self.srqs)
    }

    pub(super) fn no_receive(&self) -> Rejection {
        Rejection::NoReceive(Problem::NoReceive(self.qp.init.srq.map_or(self.id.into(), Into::into)))
    }

    pub(super) fn claim_receive(&mut self) -> Result<(), Rejection> {
        if self.qp.responder.filling.is_some() {
            return Ok(());
        }
        if self.waiting_receives() == 0 {
            return Err(self.no_receive());
        }
        match self.qp.init.srq.and_then(|id| Some((id, self.srqs.get_mut(id).ok()?))) {
            None => self.qp.responder.filling = self.qp.responder.receives.pop_front(),
            Some((id, srq)) => {
                self.qp.responder.filling = srq.receives.pop_front();
                if srq.receives.len() < srq.limit as usize {
                    srq.limit = 0;
                    self.raise(EventType::SrqLimitReached, id);
                }
            }
        }
        Ok(())
    }

    pub(super) fn fill(&mut self, offset: u64, bytes: &[u8], bus: &mut Bus) -> Result<(), Rejection> {
        self.claim_receive()?;
        let Some(request) = self.qp.responder.filling.take() else { return Err(self.no_receive()) };
        let (room, needed) = (total_length(&request.sges), offset + bytes.len() as u64);
        let filled = if needed > room {
            let is_datagram = self.qp.init.qp_type == QpType::Ud;
            let problem =
                Problem::ReceiveTooSmall { qp: self.id, room, needed, is_datagram, receive: request.origin };
            Err(Rejection::Receive(WcStatus::LocalLength, problem))
        } else {
            let pd =
                self.qp.init.srq.and_then(|srq| self.srqs.get(srq).ok()).map_or(self.qp.pd, |srq| srq.pd);
            let buffer = Buffer { sges: &request.sges, pd, origin: request.origin };
            let placed = self.scatter(buffer, offset, bytes, bus);
            placed.map_err(|problem| Rejection::Receive(WcStatus::LocalProtection, problem))
        };
        self.qp.responder.filling = Some(request);
        filled
    }

    pub(super) fn complete_receive(
        &mut self,
        packet: &Packet,
        opcode: WcOpcode,
        byte_len: u32,
        source: Option<DatagramSource>,
    ) {
        if let Some(request) = self.qp.responder.filling.take() {
            let bare = Completion::new(self.id, request.wr_id, opcode, request.origin);
            let buffer =
                Aside(request.sges.first().filter(|sge| sge.length >= byte_len).map(|sge| sge.address));
            let completion =
                Completion { byte_len, immediate: packet.body.immediate(), source, buffer, ..bare };
            self.complete(self.qp.init.recv_cq, completion, packet.solicited);
        }
    }
}

impl Adapter {
    /// Whether `packet` needs a receive, and its QP has none.
    pub(crate) fn lacks_receive_for(&self, packet: &Packet) -> bool {
        let needs_one = match packet.body {
            Body::Send { part, .. } => part.starts(),
            ref other => other.immediate().is_some(),
        };
        needs_one
            && self
                .qps
                .iter()
                .find(|(id, _)| id.number() == packet.destination_qp)
                .is_some_and(|(_, qp)| receives_for(qp, &self.srqs) == 0)
    }
}

/// How many wait in its own queue, or in the one that it shares.
fn receives_for(qp: &Qp, srqs: &Table<SrqId, Srq>) -> usize {
    let shared = qp.init.srq.and_then(|srq| srqs.get(srq).ok());
    shared.map_or(&qp.responder.receives, |srq| &srq.receives).len()
}
