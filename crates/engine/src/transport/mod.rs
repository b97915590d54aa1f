//! What an adapter does with posted work, packet by packet.
//!
//! A QP has two independent halves. The requester turns send requests into packets and retires them as
//! answers come. The responder takes the peer's packets in order, moves their bytes, and answers.

mod acknowledge;
mod admission;
mod dma;
mod management;
mod problem;
mod receives;
mod replies;
mod requester;
mod responder;
mod turn;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

pub use dma::Dma;

pub(crate) use dma::Bus;
pub(crate) use management::{Incoming, MadPath};
pub(crate) use problem::{Attempt, Problem};
pub(crate) use requester::{Requester, Stall, Wqe};
pub(crate) use responder::Responder;

use crate::aside::{Aside, Origin};
use crate::timers::Timers;
use crate::verbs::{Adapter, AsyncEvent, Completion, CqId, MrId, QpId, QpState, WcOpcode};
use crate::wire::Packet;

/// A long flush is told only this far.
const MOST_ACTIVITIES: usize = 1024;

/// One of the two halves of a QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Responder,
    Requester,
}

/// What the lab knows of a packet, and the wire does not carry.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    /// The host and QP whose work request it serves. An answer inherits these, and a MAD has none.
    pub requester: Option<(usize, QpId)>,
    pub origin: Origin,
    /// Why a NAK was sent.
    pub diagnosis: Option<Rc<Problem>>,
}

/// A packet on its way.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Parcel {
    pub packet: Packet,
    pub sender: Aside<QpId>,
    /// Whether its PSN has been sent before.
    pub is_repeat: Aside<bool>,
    pub tag: Aside<Tag>,
}

/// Something that an adapter did, besides sending and receiving.
#[derive(Clone, Debug)]
pub(crate) enum Activity {
    Dma {
        mr: MrId,
        address: u64,
        length: u32,
        writes: bool,
        origin: Origin,
    },
    Completed {
        cq: CqId,
        completion: Completion,
    },
    /// An unsignaled request succeeded.
    Finished {
        qp: QpId,
        wr_id: u64,
        opcode: WcOpcode,
        origin: Origin,
    },
    /// A completion was lost.
    Overran {
        cq: CqId,
        size: u32,
        origin: Origin,
    },
    Notified(CqId),
    Raised(AsyncEvent),
    Failed {
        qp: QpId,
        state: QpState,
    },
    GoesBack {
        qp: QpId,
        psn: u32,
        retry: u8,
        of: u8,
    },
    BacksOff {
        qp: QpId,
        nanoseconds: u64,
    },
    /// The wait after an RNR NAK is over.
    Resumes {
        psn: u32,
    },
}

/// What an adapter has yet to do, and what it has just done.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Agenda {
    /// Who has a packet to send.
    pub ready: BTreeSet<(Role, QpId)>,
    /// A requester has one timer: for an acknowledgement, or to wait out an RNR NAK.
    pub timers: Timers<QpId>,
    /// MADs that are about to leave, and MADs that the kernel has yet to take.
    pub outbox: Vec<Parcel>,
    pub inbox: VecDeque<Incoming>,
    pub activities: Aside<Vec<Activity>>,
}

impl Agenda {
    pub fn record(&mut self, activity: Activity) {
        if self.activities.0.len() < MOST_ACTIVITIES {
            self.activities.0.push(activity);
        }
    }

    pub fn forget(&mut self, qp: QpId) {
        self.ready.remove(&(Role::Responder, qp));
        self.ready.remove(&(Role::Requester, qp));
        self.timers.cancel(qp);
    }
}

/// What came of a packet at an adapter.
#[derive(Default)]
pub(crate) struct Reception {
    pub reply: Option<Parcel>,
    /// Why it was not taken.
    pub problem: Option<Problem>,
}

impl Adapter {
    /// Sends the next packet of one half of a QP, unless it finds that it cannot.
    pub(crate) fn transmit(&mut self, qp: QpId, role: Role, bus: &mut Bus) -> Option<Parcel> {
        let sent = self.work_on(qp, |turn| match role {
            Role::Requester => turn.next_request(bus),
            Role::Responder => turn.next_reply(bus),
        });
        sent.ok().flatten()
    }

    pub(crate) fn receive(&mut self, parcel: &Parcel, bus: &mut Bus) -> Reception {
        let packet = &parcel.packet;
        let qp = self.member_for(packet).unwrap_or(QpId(packet.destination_qp));
        if qp == management::GENERAL_SERVICES {
            return Reception { reply: None, problem: self.receive_mad(parcel).err() };
        }
        let received = self.work_on(qp, |turn| match turn.admit(packet) {
            Err(problem) => Reception { reply: None, problem: Some(problem) },
            Ok(()) if packet.body.is_response() => {
                Reception { reply: None, problem: turn.take_response(parcel, bus).err() }
            }
            Ok(()) => turn.take_request(parcel, bus),
        });
        received.unwrap_or(Reception { reply: None, problem: Some(Problem::NoSuchQp(qp)) })
    }

    pub(crate) fn expire(&mut self, qp: QpId) {
        self.work_on(qp, |turn| turn.time_out()).ok();
    }
}
