//! Carrying out the peer's requests, each once and in its turn.

use std::collections::VecDeque;
use std::rc::Rc;

use super::replies::{Answer, Reply};
use super::turn::Turn;
use super::{Bus, Parcel, Problem, Reception};
use crate::aside::Origin;
use crate::verbs::{Access, DatagramSource, EventType, QpState, QpType, RecvRequest, WcOpcode, WcStatus};
use crate::wire::{self, Atomic, BITS_24, Body, GRH_BYTES, Nak, Packet, Part, Remote, Syndrome};

/// Half of all PSNs count as ahead of the expected one, and half as duplicates.
const HALF_OF_PSNS: u32 = 1 << 23;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Responder {
    pub receives: VecDeque<RecvRequest>,
    /// The receive that has been taken from the queue for the message under way.
    pub filling: Option<RecvRequest>,
    pub message: Option<Message>,
    pub expected: u32,
    /// The messages that it has completed.
    pub(super) msn: u32,
    /// After a NAK, packets ahead of the expected one are dropped in silence.
    has_complained: bool,
    has_heard: bool,
    pub(super) replies: VecDeque<Reply>,
    /// The PSN and result of the latest atomics, so that a repeat is answered without running again.
    pub(super) atomics: VecDeque<(u32, u64)>,
}

/// A SEND or WRITE that has started to arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    /// `None` for a SEND.
    target: Option<Remote>,
    pub arrived: u64,
}

/// Why a request that came in its turn was not carried out.
pub(super) enum Rejection {
    NoReceive(Problem),
    /// The requester is at fault.
    Request(Nak, Problem),
    /// The receive that it was to fill is at fault.
    Receive(WcStatus, Problem),
}

fn invalid(problem: Problem) -> Rejection {
    Rejection::Request(Nak::InvalidRequest, problem)
}

fn denied(problem: Problem) -> Rejection {
    Rejection::Request(Nak::RemoteAccess, problem)
}

impl Turn<'_> {
    pub(super) fn take_request(&mut self, parcel: &Parcel, bus: &mut Bus) -> Reception {
        let had_replies = self.qp.responder.has_replies();
        let problem = match self.qp.init.qp_type {
            QpType::Rc => self.take_reliably(parcel, bus),
            QpType::Uc | QpType::Ud => self.take_unreliably(parcel, bus),
        };
        // An acknowledgement needs no memory, so it leaves at once unless it must wait its turn.
        let is_prompt = !had_replies && self.qp.responder.replies.front().is_some_and(Reply::needs_no_memory);
        Reception { reply: is_prompt.then(|| self.next_reply(bus)).flatten(), problem: problem.err() }
    }

    fn take_reliably(&mut self, parcel: &Parcel, bus: &mut Bus) -> Result<(), Problem> {
        let (psn, expected) = (parcel.packet.psn, self.qp.responder.expected);
        match psn.wrapping_sub(expected) & BITS_24 {
            0 => self.qp.responder.has_complained = false,
            1..HALF_OF_PSNS => {
                let problem = Problem::Ahead { qp: self.id, psn, expected };
                if !self.qp.responder.has_complained {
                    self.complain(Syndrome::Nak(Nak::Sequence), parcel, &problem);
                }
                return Err(problem);
            }
            _ => {
                self.answer_duplicate(parcel);
                return Err(Problem::Duplicate { qp: self.id, psn, expected });
            }
        }
        let (syndrome, problem) = match self.carry_out(parcel, bus) {
            Ok(()) => return Ok(()),
            Err(Rejection::NoReceive(problem)) => (Syndrome::Rnr(self.qp.attr.min_rnr_timer), problem),
            Err(Rejection::Request(Nak::RemoteAccess, problem))
                if parcel.packet.body.immediate().is_some() && self.claim_receive().is_ok() =>
            {
                self.fail_filling(WcStatus::LocalAccess, &problem);
                (Syndrome::Nak(Nak::RemoteAccess), problem)
            }
            Err(Rejection::Request(nak, problem)) => {
                // No completion tells this side, so an event does.
                let is_access = nak == Nak::RemoteAccess;
                self.raise(
                    if is_access { EventType::QpAccessError } else { EventType::QpRequestError },
                    self.id,
                );
                self.fail();
                (Syndrome::Nak(nak), problem)
            }
            Err(Rejection::Receive(status, problem)) => {
                self.fail_filling(status, &problem);
                let is_length = status == WcStatus::LocalLength;
                (Syndrome::Nak(if is_length { Nak::InvalidRequest } else { Nak::RemoteOperation }), problem)
            }
        };
        self.complain(syndrome, parcel, &problem);
        Err(problem)
    }

    /// A NAK always names the expected PSN.
    fn complain(&mut self, syndrome: Syndrome, request: &Parcel, problem: &Problem) {
        self.qp.responder.has_complained = true;
        let diagnosis = Some(Rc::new(problem.clone()));
        self.queue_reply(self.qp.responder.expected, Answer::Acknowledge(syndrome), request, diagnosis);
    }

    /// A gap loses the rest of its message. The start of the next one is taken whatever its PSN.
    fn take_unreliably(&mut self, parcel: &Parcel, bus: &mut Bus) -> Result<(), Problem> {
        let (packet, responder) = (&parcel.packet, &mut self.qp.responder);
        let continues =
            matches!(packet.body, Body::Send { part, .. } | Body::Write { part, .. } if !part.starts());
        let is_broken = packet.psn != responder.expected || responder.message.is_none();
        if !continues || is_broken {
            responder.message = None;
        }
        if continues && is_broken {
            return Err(Problem::BrokenMessage(self.id));
        }
        responder.expected = packet.psn;
        self.carry_out(parcel, bus).map_err(|rejection| {
            self.qp.responder.message = None;
            match rejection {
                Rejection::NoReceive(problem) | Rejection::Request(_, problem) => problem,
                Rejection::Receive(status, problem) => {
                    self.fail_filling(status, &problem);
                    problem
                }
            }
        })
    }

    fn carry_out(&mut self, parcel: &Parcel, bus: &mut Bus) -> Result<(), Rejection> {
        let (packet, origin) = (&parcel.packet, parcel.tag.0.origin);
        let is_connected = self.qp.init.qp_type != QpType::Ud;
        if !std::mem::replace(&mut self.qp.responder.has_heard, true)
            && is_connected
            && self.qp.state() == QpState::Rtr
        {
            self.raise(EventType::CommunicationEstablished, self.id);
        }
        let mut psns = 1;
        let answer = match packet.body {
            Body::Datagram { source_qp, .. } => return self.take_datagram(packet, source_qp, bus),
            Body::Send { part, .. } => self.take_send(packet, part, bus).map(|()| None)?,
            Body::Write { part, target, .. } => {
                self.take_write(packet, part, target, origin, bus).map(|()| None)?
            }
            Body::ReadRequest(remote) => {
                self.admit_fetch(packet, Access::REMOTE_READ)?;
                self.remote(remote.address, remote.rkey, remote.length, Access::REMOTE_READ)
                    .map_err(denied)?;
                psns = remote.length.div_ceil(self.mtu()).max(1);
                Some(Answer::Read { remote, sent: 0 })
            }
            Body::Atomic { address, rkey, operation } => {
                self.admit_fetch(packet, Access::REMOTE_ATOMIC)?;
                let original = self.run_atomic(address, rkey, operation, origin, bus)?;
                self.remember_atomic(packet.psn, original);
                Some(Answer::Atomic(original))
            }
            _ => return Err(invalid(Problem::OutOfTurn(packet.name()))),
        };
        let responder = &mut self.qp.responder;
        responder.expected = packet.psn.wrapping_add(psns) & BITS_24;
        responder.msn = (responder.msn + u32::from(responder.message.is_none())) & BITS_24;
        if let Some(answer) = answer.or(packet.ack_request.then_some(Answer::Acknowledge(Syndrome::Ack))) {
            self.queue_reply(packet.psn, answer, parcel, None);
        }
        Ok(())
    }

    /// The message that this packet starts or continues.
    fn message_of(&self, packet: &Packet, part: Part, target: Option<Remote>) -> Result<Message, Rejection> {
        let is_write = matches!(packet.body, Body::Write { .. });
        let message = match self.qp.responder.message {
            None if part.starts() => Message { target, arrived: 0 },
            Some(message) if !part.starts() && message.target.is_some() == is_write => message,
            _ => return Err(invalid(Problem::OutOfTurn(packet.name()))),
        };
        let (length, mtu) = (packet.payload.len() as u32, self.mtu());
        if length > mtu || length < mtu && !part.ends() {
            return Err(invalid(Problem::PacketSize { qp: self.id, length, mtu }));
        }
        Ok(message)
    }

    fn advance(&mut self, message: Message, packet: &Packet, part: Part) -> u32 {
        let arrived = message.arrived + packet.payload.len() as u64;
        self.qp.responder.message = (!part.ends()).then_some(Message { arrived, ..message });
        arrived as u32
    }

    fn take_send(&mut self, packet: &Packet, part: Part, bus: &mut Bus) -> Result<(), Rejection> {
        let message = self.message_of(packet, part, None)?;
        self.fill(message.arrived, &packet.payload, bus)?;
        let length = self.advance(message, packet, part);
        if part.ends() {
            self.complete_receive(packet, WcOpcode::Recv, length, None);
        }
        Ok(())
    }

    fn take_write(
        &mut self,
        packet: &Packet,
        part: Part,
        target: Option<Remote>,
        origin: Origin,
        bus: &mut Bus,
    ) -> Result<(), Rejection> {
        let message = self.message_of(packet, part, target)?;
        let Remote { address, rkey, length } =
            message.target.ok_or(invalid(Problem::OutOfTurn(packet.name())))?;
        self.allows(Access::REMOTE_WRITE)?;
        let has_immediate = packet.body.immediate().is_some();
        if has_immediate && self.qp.responder.filling.is_none() && self.waiting_receives() == 0 {
            return Err(self.no_receive());
        }
        // The whole range is checked from the first packet on, so a write that overruns changes nothing.
        self.remote(address, rkey, length, Access::REMOTE_WRITE).map_err(denied)?;
        let end = message.arrived + packet.payload.len() as u64;
        if end > length.into() || part.ends() && end < length.into() {
            return Err(invalid(Problem::OutOfTurn(packet.name())));
        }
        let piece = self.remote(
            address.wrapping_add(message.arrived),
            rkey,
            packet.payload.len() as u32,
            Access::REMOTE_WRITE,
        );
        self.place(piece.map_err(denied)?, &packet.payload, origin, bus);
        self.advance(message, packet, part);
        if has_immediate {
            self.claim_receive()?;
            self.complete_receive(packet, WcOpcode::RecvWriteWithImmediate, length, None);
        }
        Ok(())
    }

    /// The first 40 bytes of the buffer are set aside whether or not the packet has a GRH.
    fn take_datagram(&mut self, packet: &Packet, src_qp: u32, bus: &mut Bus) -> Result<(), Rejection> {
        self.fill(GRH_BYTES as u64, &packet.payload, bus)?;
        let grh = wire::grh_area(packet);
        if let Some(grh) = &grh {
            self.fill(0, grh, bus)?;
        }
        let (slid, sl) = packet.route.source_and_level();
        let source = DatagramSource { src_qp, slid, sl, has_grh: grh.is_some() };
        self.complete_receive(
            packet,
            WcOpcode::Recv,
            (GRH_BYTES + packet.payload.len()) as u32,
            Some(source),
        );
        Ok(())
    }

    fn allows(&self, right: Access) -> Result<(), Rejection> {
        let is_allowed = self.qp.attr.qp_access_flags.contains(right);
        if is_allowed { Ok(()) } else { Err(invalid(Problem::QpForbids { qp: self.id, missing: right })) }
    }

    fn admit_fetch(&self, packet: &Packet, right: Access) -> Result<(), Rejection> {
        if self.qp.responder.message.is_some() {
            return Err(invalid(Problem::OutOfTurn(packet.name())));
        }
        self.allows(right)?;
        let depth = self.qp.attr.max_dest_rd_atomic;
        let is_full = self.qp.responder.fetches_in_progress() >= depth.into();
        if is_full { Err(invalid(Problem::TooManyReads { qp: self.id, depth })) } else { Ok(()) }
    }

    /// Returns the value that it found.
    fn run_atomic(
        &mut self,
        address: u64,
        rkey: u32,
        operation: Atomic,
        origin: Origin,
        bus: &mut Bus,
    ) -> Result<u64, Rejection> {
        if !address.is_multiple_of(8) {
            return Err(invalid(Problem::Misaligned(address)));
        }
        let word = self.remote(address, rkey, 8, Access::REMOTE_ATOMIC).map_err(denied)?;
        let original = u64::from_le_bytes(self.fetch(word, origin, bus).try_into().unwrap_or_default());
        let new = match operation {
            Atomic::CompareSwap { compare, swap } => (original == compare).then_some(swap),
            Atomic::FetchAdd { add } => Some(original.wrapping_add(add)),
        };
        if let Some(new) = new {
            self.place(word, &new.to_le_bytes(), origin, bus);
        }
        Ok(original)
    }
}
