//! A reliable responder's answers. They leave in the order of the requests.

use std::rc::Rc;

use super::turn::Turn;
use super::{Bus, Parcel, Problem, Responder, Tag};
use crate::aside::Aside;
use crate::verbs::{Access, EventType, QpState};
use crate::wire::{BITS_24, Body, Nak, Part, Remote, Syndrome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Answer {
    Acknowledge(Syndrome),
    Atomic(u64),
    /// The bytes are read as each packet leaves, so a later WRITE that is not fenced can change them.
    Read {
        remote: Remote,
        sent: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reply {
    psn: u32,
    msn: u32,
    answer: Answer,
    is_repeat: bool,
    tag: Aside<Tag>,
}

impl Reply {
    pub fn needs_no_memory(&self) -> bool {
        !matches!(self.answer, Answer::Read { .. })
    }
}

impl Responder {
    pub(super) fn has_replies(&self) -> bool {
        !self.replies.is_empty()
    }

    pub(super) fn forget_replies(&mut self) {
        self.replies.clear();
    }

    /// A repeat uses the slot that its original had.
    pub(super) fn fetches_in_progress(&self) -> usize {
        let holds_a_slot =
            |reply: &&Reply| !reply.is_repeat && !matches!(reply.answer, Answer::Acknowledge(_));
        self.replies.iter().filter(holds_a_slot).count()
    }

    /// How many PSNs `psn` lies before the expected one.
    fn age(&self, psn: u32) -> u32 {
        self.expected.wrapping_sub(psn) & BITS_24
    }
}

impl Turn<'_> {
    pub(super) fn queue_reply(
        &mut self,
        psn: u32,
        answer: Answer,
        request: &Parcel,
        diagnosis: Option<Rc<Problem>>,
    ) {
        let responder = &mut self.qp.responder;
        let tag = Aside(Tag { diagnosis, ..request.tag.0.clone() });
        responder.replies.push_back(Reply { psn, msn: responder.msn, answer, is_repeat: false, tag });
    }

    pub(super) fn remember_atomic(&mut self, psn: u32, original: u64) {
        let atomics = &mut self.qp.responder.atomics;
        atomics.push_front((psn, original));
        atomics.truncate(self.qp.attr.max_dest_rd_atomic.into());
    }

    /// A SEND, WRITE or atomic is never carried out twice. A READ is, since it changes nothing.
    pub(super) fn answer_duplicate(&mut self, request: &Parcel) {
        let (packet, responder) = (&request.packet, &self.qp.responder);
        let age = responder.age(packet.psn);
        let answer = match packet.body {
            Body::ReadRequest(remote) => {
                let was_asked = remote.length.div_ceil(self.mtu()) <= age;
                let is_allowed = self.qp.attr.qp_access_flags.contains(Access::REMOTE_READ)
                    && self.remote(remote.address, remote.rkey, remote.length, Access::REMOTE_READ).is_ok();
                (was_asked && is_allowed).then_some(Answer::Read { remote, sent: 0 })
            }
            Body::Atomic { .. } => {
                let saved = responder.atomics.iter().find(|(psn, _)| *psn == packet.psn);
                saved.map(|&(_, original)| Answer::Atomic(original))
            }
            _ if packet.ack_request => {
                let latest = responder.expected.wrapping_sub(1);
                return self.queue_reply(latest, Answer::Acknowledge(Syndrome::Ack), request, None);
            }
            _ => None,
        };
        let Some(answer) = answer else { return };
        let reply =
            Reply { psn: packet.psn, msn: responder.msn, answer, is_repeat: true, tag: request.tag.clone() };
        // It takes the place of an answer to the same request that has not all left, or else its own in the order.
        let span = if let Answer::Read { remote, .. } = answer { remote.length } else { 0 };
        let last_age = age - span.div_ceil(self.mtu()).saturating_sub(1);
        let responder = &mut self.qp.responder;
        let expected = responder.expected;
        let age_of = |reply: &Reply| expected.wrapping_sub(reply.psn) & BITS_24;
        responder.replies.retain(|queued| !(last_age..=age).contains(&age_of(queued)));
        let place = responder.replies.iter().position(|queued| age_of(queued) < age);
        responder.replies.insert(place.unwrap_or(responder.replies.len()), reply);
    }

    pub(super) fn next_reply(&mut self, bus: &mut Bus) -> Option<Parcel> {
        let Reply { psn, msn, answer, is_repeat, tag } = self.qp.responder.replies.pop_front()?;
        let mut parcel =
            self.parcel(None, psn, Body::Acknowledge { syndrome: Syndrome::Ack, msn }, tag.0.clone());
        parcel.is_repeat = Aside(is_repeat);
        parcel.packet.body = match answer {
            Answer::Acknowledge(syndrome) => Body::Acknowledge { syndrome, msn },
            Answer::Atomic(original) => Body::AtomicAcknowledge { original, msn },
            Answer::Read { remote, sent } => {
                let length = (remote.length - sent).min(self.mtu());
                let address = remote.address.wrapping_add(sent.into());
                match self.remote(address, remote.rkey, length, Access::REMOTE_READ) {
                    Ok(extent) => parcel.packet.payload = self.fetch(extent, tag.0.origin, bus),
                    Err(problem) => return Some(self.break_off(parcel, msn, problem)),
                }
                let part = Part::of(sent == 0, sent + length == remote.length);
                if !part.ends() {
                    let (psn, answer) = ((psn + 1) & BITS_24, Answer::Read { remote, sent: sent + length });
                    self.qp.responder.replies.push_front(Reply { psn, msn, answer, is_repeat, tag });
                }
                Body::ReadResponse { part, msn }
            }
        };
        Some(parcel)
    }

    /// The region went away in the middle of a READ.
    fn break_off(&mut self, mut parcel: Parcel, msn: u32, problem: Problem) -> Parcel {
        self.qp.responder.forget_replies();
        if self.qp.state() != QpState::Err {
            self.raise(EventType::QpAccessError, self.id);
            self.fail();
        }
        parcel.packet.body = Body::Acknowledge { syndrome: Syndrome::Nak(Nak::RemoteAccess), msn };
        parcel.tag.0.diagnosis = Some(Rc::new(problem));
        parcel
    }
}
