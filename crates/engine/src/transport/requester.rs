//! The send queue, and cutting its requests into packets.
//!
//! PSNs are counted here without wrapping. Only their low 24 bits go on the wire.

use std::collections::VecDeque;
use std::rc::Rc;

use super::dma::Buffer;
use super::turn::{Failure, Turn};
use super::{Activity, Attempt, Bus, Parcel, Problem, Tag};
use crate::aside::{Aside, Origin};
use crate::verbs::{
    AddressVector, Completion, Data, Operation, Qp, QpState, QpType, SendFlags, SendRequest, WcOpcode,
    WcStatus,
};
use crate::wire::{BITS_24, Body, Part, Remote};

/// The most PSNs that may be unacknowledged, and how often a long message asks for an ACK, as in Soft-RoCE.
const WINDOW: u64 = 128;
const PACKETS_PER_ACK: u64 = 64;
/// A request's Q_Key with this bit stands for the QP's own.
const OWN_QKEY: u32 = 1 << 31;

/// A posted send request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wqe {
    pub request: SendRequest,
    /// A datagram's, copied from its address handle.
    path: Option<AddressVector>,
    pub length: u64,
    pub psn: u64,
    /// The PSNs that it takes. A READ takes one for each packet of its answer.
    pub packets: u64,
}

impl Wqe {
    pub fn end(&self) -> u64 {
        self.psn + self.packets
    }
}

/// Why the next request is not being sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stall {
    /// The responder had no receive, and said how long to wait.
    Rnr,
    /// It has failed, but completions come in order, so earlier requests finish first.
    Doomed,
    Window,
    Fence,
    /// `max_rd_atomic` READs and atomics are outstanding.
    ReadDepth,
    Drained,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Requester {
    /// The requests that have not finished, oldest first.
    pub queue: VecDeque<Rc<Wqe>>,
    /// Slots in use. A finished request keeps its slot until its own or a later completion is polled.
    pub occupied: u32,
    /// Unsignaled requests that have finished since the last completion.
    pub unreported: u32,
    pub last_unreported: Origin,
    /// The oldest PSN that is not acknowledged.
    pub unacknowledged: u64,
    /// The PSN to send next, which goes back on a retry.
    pub next: u64,
    /// The first PSN that has never been sent.
    pub unsent: u64,
    /// The first PSN that no request has yet.
    unassigned: u64,
    pub(super) stall: Option<Stall>,
    /// Retries since the last progress.
    pub retries: u8,
    pub rnr_retries: u8,
    /// One gap shows in many answers, and only the first of them causes a retry.
    pub(super) went_back: bool,
    pub is_draining: bool,
    /// What became of each attempt since the last progress.
    pub attempts: Aside<Vec<Attempt>>,
}

impl Requester {
    pub(super) fn start_at(&mut self, psn: u64) {
        (self.unacknowledged, self.next, self.unsent, self.unassigned) = (psn, psn, psn, psn);
    }

    pub(super) fn has_started_work(&self) -> bool {
        self.queue.front().is_some_and(|wqe| wqe.psn < self.unsent)
    }

    /// The position in the queue of the request that `next` belongs to.
    fn cursor(&self) -> usize {
        self.queue.partition_point(|wqe| wqe.end() <= self.next)
    }
}

impl Qp {
    /// The request whose turn it is, or what holds it up. `None` if everything has been sent.
    pub(crate) fn next_to_send(&self) -> Option<Result<&Rc<Wqe>, Stall>> {
        let requester = &self.requester;
        let cursor = requester.cursor();
        let wqe = requester.queue.get(cursor)?;
        let fetching =
            || requester.queue.range(..cursor).filter(|wqe| wqe.request.operation.fetches()).count();
        let is_reliable = self.init.qp_type == QpType::Rc;
        Some(match requester.stall {
            Some(Stall::Rnr) => Err(Stall::Rnr),
            Some(Stall::Doomed) if cursor > 0 => Err(Stall::Doomed),
            _ if self.state() == QpState::Sqd && wqe.psn >= requester.unsent => Err(Stall::Drained),
            _ if !is_reliable => Ok(wqe),
            _ if requester.next - requester.unacknowledged >= WINDOW => Err(Stall::Window),
            _ if wqe.request.flags.contains(SendFlags::FENCE) && fetching() > 0 => Err(Stall::Fence),
            _ if wqe.request.operation.fetches() && fetching() >= self.attr.max_rd_atomic.into() => {
                Err(Stall::ReadDepth)
            }
            _ => Ok(wqe),
        })
    }
}

impl Turn<'_> {
    pub fn enqueue(&mut self, request: SendRequest, path: Option<AddressVector>) {
        let length = request.data.length();
        let packets = match request.operation {
            Operation::Atomic { .. } | Operation::Datagram { .. } => 1,
            _ => length.div_ceil(self.mtu().into()).max(1),
        };
        let requester = &mut self.qp.requester;
        requester.queue.push_back(Rc::new(Wqe { request, path, length, psn: requester.unassigned, packets }));
        requester.unassigned += packets;
        requester.occupied += 1;
        if matches!(self.qp.state(), QpState::Sqe | QpState::Err) {
            self.flush_sends();
        }
    }

    pub(super) fn next_request(&mut self, bus: &mut Bus) -> Option<Parcel> {
        let wqe = self.qp.next_to_send()?.ok()?.clone();
        self.qp.requester.stall = None;
        let parcel = match self.cut(&wqe, bus) {
            Ok(parcel) => parcel,
            Err(_) if self.qp.requester.cursor() > 0 => {
                self.qp.requester.stall = Some(Stall::Doomed);
                return None;
            }
            Err(failure) => {
                self.fail_oldest(failure);
                return None;
            }
        };
        let requester = &mut self.qp.requester;
        requester.next = if wqe.request.operation.fetches() { wqe.end() } else { requester.next + 1 };
        requester.unsent = requester.unsent.max(requester.next);
        if self.qp.init.qp_type != QpType::Rc {
            // Nothing will answer, so a request is done once its last packet has left.
            self.retire_up_to(self.qp.requester.next);
        } else if self.agenda.timers.left(self.id).is_none() {
            self.restart_timer();
        }
        Some(parcel)
    }

    /// The packet of `wqe` that has the next PSN. Its bytes are read now, each time that it is sent.
    fn cut(&mut self, wqe: &Wqe, bus: &mut Bus) -> Result<Parcel, Failure> {
        let (request, psn) = (&wqe.request, self.qp.requester.next);
        self.check_request(wqe)?;
        let offset = (psn - wqe.psn) * u64::from(self.mtu());
        let left = (wqe.length - offset) as u32;
        let part = Part::of(psn == wqe.psn, psn + 1 == wqe.end());
        let at_end = |immediate: Option<u32>| immediate.filter(|_| part.ends());
        let body = match request.operation {
            Operation::Send { immediate } => Body::Send { part, immediate: at_end(immediate) },
            Operation::Datagram { remote_qkey, immediate, .. } => {
                let qkey = if remote_qkey & OWN_QKEY == 0 { remote_qkey } else { self.qp.attr.qkey };
                Body::Datagram { qkey, source_qp: self.id.number(), immediate }
            }
            Operation::Write { address, rkey, immediate } => {
                let target = part.starts().then_some(Remote { address, rkey, length: left });
                Body::Write { part, target, immediate: at_end(immediate) }
            }
            // A retry asks only for what has not arrived.
            Operation::Read { address, rkey } => {
                Body::ReadRequest(Remote { address: address.wrapping_add(offset), rkey, length: left })
            }
            Operation::Atomic { address, rkey, operation } => Body::Atomic { address, rkey, operation },
        };
        let tag = Tag { requester: Some((bus.host, self.id)), origin: request.origin, diagnosis: None };
        let mut parcel = self.parcel(wqe.path.as_ref(), psn as u32, body, tag);
        parcel.is_repeat = Aside(psn < self.qp.requester.unsent);
        let packet = &mut parcel.packet;
        if let Operation::Datagram { remote_qpn, .. } = request.operation {
            packet.destination_qp = remote_qpn & BITS_24;
        }
        let (fetches, length) = (request.operation.fetches(), left.min(self.mtu()));
        let uses_a_receive = !fetches && !matches!(body, Body::Write { immediate: None, .. });
        packet.solicited = request.flags.contains(SendFlags::SOLICITED) && part.ends() && uses_a_receive;
        packet.ack_request =
            self.is_reliable() && (fetches || part.ends() || (psn + 1).is_multiple_of(PACKETS_PER_ACK));
        packet.payload = match &request.data {
            _ if fetches => Vec::new(),
            Data::Inline(bytes) => bytes[offset as usize..][..length as usize].to_vec(),
            Data::Registered(sges) => {
                let buffer = Buffer { sges, pd: self.qp.pd, origin: request.origin };
                let bytes = self.gather(buffer, offset, length, bus);
                bytes.map_err(|problem| Failure::new(WcStatus::LocalProtection, problem))?
            }
        };
        Ok(parcel)
    }

    fn check_request(&self, wqe: &Wqe) -> Result<(), Failure> {
        let (operation, length) = (wqe.request.operation, wqe.length);
        let qp_type = self.qp.init.qp_type;
        let is_offered = match qp_type {
            QpType::Rc => true,
            QpType::Uc => !operation.fetches(),
            QpType::Ud => wqe.path.is_some(),
        };
        if !is_offered {
            let problem = Problem::NotOffered { operation: operation.name(), qp_type };
            return Err(Failure::new(WcStatus::LocalQpOperation, problem));
        }
        let (what, most) = match operation {
            Operation::Datagram { .. } => ("a datagram is one packet, and the port's MTU", self.mtu()),
            _ => ("the port's max_msg_sz", self.limits.max_msg_sz),
        };
        if length > most.into() {
            return Err(Failure::new(WcStatus::LocalLength, Problem::TooLong { length, what, most }));
        }
        Ok(())
    }

    /// Takes every PSN before `end` as done, and completes the requests that this finishes.
    pub(super) fn retire_up_to(&mut self, end: u64) {
        let requester = &mut self.qp.requester;
        (requester.unacknowledged, requester.next) = (end, requester.next.max(end));
        while let Some(wqe) = self.qp.requester.queue.pop_front_if(|wqe| wqe.end() <= end) {
            self.report(&wqe, None);
        }
    }

    pub(super) fn fail_oldest(&mut self, failure: Failure) {
        if let Some(wqe) = self.qp.requester.queue.pop_front() {
            self.report(&wqe, Some(failure));
        }
        self.fail_sending();
    }

    pub(super) fn flush_sends(&mut self) {
        while let Some(wqe) = self.qp.requester.queue.pop_front() {
            self.report(&wqe, Some(Failure::FLUSHED));
        }
        let requester = &mut self.qp.requester;
        requester.start_at(requester.unsent);
        (requester.stall, requester.is_draining) = (None, false);
        self.agenda.timers.cancel(self.id);
    }

    /// A failure is reported whether or not the request was signaled.
    fn report(&mut self, wqe: &Wqe, failure: Option<Failure>) {
        let SendRequest { wr_id, operation, flags, origin, .. } = wqe.request;
        let (qp, opcode) = (self.id, WcOpcode::of(operation));
        if failure.is_none() && !flags.contains(SendFlags::SIGNALED) && !self.qp.init.sq_sig_all {
            self.qp.requester.unreported += 1;
            self.qp.requester.last_unreported = origin;
            return self.agenda.record(Activity::Finished { qp, wr_id, opcode, origin });
        }
        let completion = Completion {
            byte_len: wqe.length as u32,
            length: Aside(wqe.length),
            frees: 1 + std::mem::take(&mut self.qp.requester.unreported),
            ..Completion::new(qp, wr_id, opcode, origin)
        };
        let completion = match failure {
            Some(failure) => failure.mark(completion),
            None => completion,
        };
        self.complete(self.qp.init.send_cq, completion, false);
    }
}
