//! How a reliable requester takes answers and their absence: progress, going back, and giving up.

use std::rc::Rc;

use super::dma::Buffer;
use super::turn::{Failure, Turn};
use super::{Activity, Attempt, Bus, Parcel, Problem, Stall, Wqe};
use crate::aside::Aside;
use crate::verbs::{Adapter, Operation, Qp, QpId, WcStatus};
use crate::wire::{BITS_24, Body, Nak, Packet, Syndrome, rnr_nanoseconds};

const TIMEOUT_UNIT_NANOSECONDS: u64 = 4096;
const RNR_FOR_EVER: u8 = 7;

impl Adapter {
    /// Notes why `packet` got nowhere, in case `qp` comes to give up. Only the oldest gap is worth telling.
    pub(crate) fn note_loss(&mut self, qp: QpId, packet: &Packet, problem: &Rc<Problem>, nanoseconds: u64) {
        let Ok(requester) = self.qps.get_mut(qp).map(|qp| &mut qp.requester) else { return };
        let is_oldest = packet.psn == requester.unacknowledged as u32 & BITS_24;
        let problem = match **problem {
            Problem::Unawaited(_) | Problem::AnswerMissing(_) => return,
            _ if packet.body.is_response() => Rc::new(Problem::AnswerLost(problem.clone())),
            Problem::Ahead { .. } | Problem::Duplicate { .. } if !is_oldest => return,
            _ => problem.clone(),
        };
        let retry = requester.retries;
        requester.attempts.0.pop_if(|attempt| attempt.retry == retry);
        requester.attempts.0.push(Attempt { retry, nanoseconds, problem });
    }
}

impl Qp {
    /// Whether its oldest request was last refused for want of a receive.
    pub(crate) fn waits_for_a_receive(&self) -> bool {
        let last = self.requester.attempts.0.last().filter(|_| !self.requester.queue.is_empty());
        last.is_some_and(|attempt| matches!(*attempt.problem, Problem::NoReceive(_)))
    }

    pub(crate) fn waits_for_ever_for_a_receive(&self) -> bool {
        self.waits_for_a_receive() && self.attr.rnr_retry == RNR_FOR_EVER
    }

    /// Whether it is waiting out an RNR NAK, and would never give up.
    pub(crate) fn retries_for_ever(&self) -> bool {
        self.requester.stall == Some(Stall::Rnr) && self.attr.rnr_retry == RNR_FOR_EVER
    }
}

impl Turn<'_> {
    pub(super) fn take_response(&mut self, parcel: &Parcel, bus: &mut Bus) -> Result<(), Problem> {
        let (packet, requester) = (&parcel.packet, &self.qp.requester);
        let oldest = requester.unacknowledged;
        let psn = oldest + u64::from(packet.psn.wrapping_sub(oldest as u32) & BITS_24);
        if psn >= requester.unsent {
            return Err(Problem::Unawaited(packet.psn));
        }
        // Any answer also acknowledges everything before it.
        let is_ack = matches!(packet.body, Body::Acknowledge { syndrome: Syndrome::Ack, .. });
        self.acknowledge(psn + u64::from(is_ack))?;
        let diagnosis = parcel.tag.0.diagnosis.clone();
        match packet.body {
            Body::Acknowledge { syndrome: Syndrome::Ack, .. } => {}
            Body::Acknowledge { syndrome: Syndrome::Rnr(timer), .. } => self.back_off(timer, diagnosis),
            Body::Acknowledge { syndrome: Syndrome::Nak(nak), .. } => match nak {
                Nak::Sequence => self.go_back_once(),
                Nak::InvalidRequest => self.fail_oldest(Failure(WcStatus::RemoteInvalidRequest, diagnosis)),
                Nak::RemoteAccess => self.fail_oldest(Failure(WcStatus::RemoteAccess, diagnosis)),
                Nak::RemoteOperation => self.fail_oldest(Failure(WcStatus::RemoteOperation, diagnosis)),
            },
            _ => {
                let wqe = self.qp.requester.queue.front().cloned().ok_or(Problem::Unawaited(packet.psn))?;
                match self.take_data(&wqe, psn, packet, bus) {
                    Ok(()) => self.progress_to(psn + 1),
                    Err(failure) => self.fail_oldest(failure),
                }
            }
        }
        Ok(())
    }

    /// Only its data can finish a READ or an atomic. An answer to a later PSN shows that the data was lost.
    fn acknowledge(&mut self, end: u64) -> Result<(), Problem> {
        let requester = &self.qp.requester;
        let mut earlier = requester.queue.iter().take_while(|wqe| wqe.psn < end);
        let fetch = earlier.find(|wqe| wqe.request.operation.fetches());
        let reached = fetch.map_or(end, |wqe| wqe.psn.max(requester.unacknowledged));
        self.progress_to(reached);
        if reached == end {
            return Ok(());
        }
        self.go_back_once();
        Err(Problem::AnswerMissing(reached as u32 & BITS_24))
    }

    fn take_data(&mut self, wqe: &Wqe, psn: u64, packet: &Packet, bus: &mut Bus) -> Result<(), Failure> {
        let offset = (psn - wqe.psn) * u64::from(self.mtu());
        let expected = (wqe.length - offset).min(self.mtu().into());
        let result;
        let bytes = match (wqe.request.operation, packet.body) {
            (Operation::Read { .. }, Body::ReadResponse { .. })
                if packet.payload.len() as u64 == expected =>
            {
                &packet.payload[..]
            }
            (Operation::Read { .. }, Body::ReadResponse { .. }) => {
                let problem =
                    Problem::PacketSize { qp: self.id, length: packet.payload.len() as u32, mtu: self.mtu() };
                return Err(Failure::new(WcStatus::BadResponse, problem));
            }
            (Operation::Atomic { .. }, Body::AtomicAcknowledge { original, .. }) => {
                result = original.to_le_bytes();
                &result[..]
            }
            _ => return Err(Failure::new(WcStatus::BadResponse, Problem::OutOfTurn(packet.name()))),
        };
        let buffer = Buffer { sges: wqe.request.data.sges(), pd: self.qp.pd, origin: wqe.request.origin };
        self.scatter(buffer, offset, bytes, bus)
            .map_err(|problem| Failure::new(WcStatus::LocalProtection, problem))
    }

    fn progress_to(&mut self, end: u64) {
        let requester = &mut self.qp.requester;
        if end > requester.unacknowledged {
            (requester.retries, requester.rnr_retries, requester.went_back) = (0, 0, false);
            (requester.stall, requester.attempts) = (None, Aside::default());
            self.retire_up_to(end);
            self.restart_timer();
        }
    }

    pub(super) fn restart_timer(&mut self) {
        let (requester, timeout) = (&self.qp.requester, self.qp.attr.timeout);
        if requester.unacknowledged < requester.unsent && timeout > 0 {
            self.agenda.timers.set(self.id, TIMEOUT_UNIT_NANOSECONDS << timeout);
        } else {
            self.agenda.timers.cancel(self.id);
        }
    }

    pub(super) fn time_out(&mut self) {
        let requester = &mut self.qp.requester;
        if requester.stall != Some(Stall::Rnr) {
            return self.go_back();
        }
        (requester.stall, requester.next) = (None, requester.unacknowledged);
        self.agenda.record(Activity::Resumes { psn: requester.next as u32 & BITS_24 });
        self.restart_timer();
    }

    fn go_back_once(&mut self) {
        if !self.qp.requester.went_back && self.qp.requester.stall != Some(Stall::Rnr) {
            self.go_back();
        }
    }

    /// Go-back-N: everything from the oldest unacknowledged PSN is sent again.
    fn go_back(&mut self) {
        let (requester, allowed) = (&mut self.qp.requester, self.qp.attr.retry_cnt);
        if requester.retries >= allowed {
            let problem = Problem::Unanswered {
                retry_cnt: allowed,
                attempts: std::mem::take(&mut requester.attempts.0),
            };
            return self.fail_oldest(Failure::new(WcStatus::RetryExceeded, problem));
        }
        requester.retries += 1;
        (requester.next, requester.went_back, requester.stall) = (requester.unacknowledged, true, None);
        let psn = requester.next as u32 & BITS_24;
        self.agenda.record(Activity::GoesBack { qp: self.id, psn, retry: requester.retries, of: allowed });
        self.restart_timer();
    }

    fn back_off(&mut self, timer: u8, diagnosis: Option<Rc<Problem>>) {
        let (requester, allowed) = (&mut self.qp.requester, self.qp.attr.rnr_retry);
        let nanoseconds = rnr_nanoseconds(timer);
        if requester.stall == Some(Stall::Rnr) {
            return;
        }
        if allowed != RNR_FOR_EVER {
            if requester.rnr_retries >= allowed {
                let problem = Problem::NeverReady { rnr_retry: allowed, nanoseconds, last: diagnosis };
                return self.fail_oldest(Failure::new(WcStatus::RnrRetryExceeded, problem));
            }
            requester.rnr_retries += 1;
        }
        (requester.stall, requester.next) = (Some(Stall::Rnr), requester.unacknowledged);
        self.agenda.timers.set(self.id, nanoseconds);
        self.agenda.record(Activity::BacksOff { qp: self.id, nanoseconds });
    }
}
