//! One QP with the parts of its adapter that it works on; and what both its halves share: completions,
//! events, failure and flushing.

use std::rc::Rc;

use super::{Activity, Agenda, Parcel, Problem, Requester, Responder, Role, Tag};
use crate::aside::Aside;
use crate::shared::Shared;
use crate::verbs::{
    Adapter, AddressVector, Armed, AsyncEvent, Channel, ChannelId, Completion, Context, ContextId, Cq, CqId,
    EventType, Limits, Mr, MrId, Object, Port, Qp, QpId, QpState, QpType, Refusal, Srq, SrqId, Table,
    WcStatus,
};
use crate::wire::{BITS_24, Body, Packet};

/// How a request failed: the status that the program sees, and the cause that it does not.
#[derive(Clone)]
pub(super) struct Failure(pub WcStatus, pub Option<Rc<Problem>>);

impl Failure {
    pub const FLUSHED: Failure = Failure(WcStatus::Flushed, None);

    pub fn new(status: WcStatus, problem: Problem) -> Failure {
        Failure(status, Some(Rc::new(problem)))
    }

    pub fn mark(self, completion: Completion) -> Completion {
        Completion { status: self.0, cause: Aside(self.1), byte_len: 0, ..completion }
    }
}

pub(crate) struct Turn<'a> {
    pub(super) id: QpId,
    pub(super) qp: &'a mut Qp,
    pub(super) limits: &'static Limits,
    pub(super) port: &'a mut Shared<Port>,
    pub(super) mrs: &'a Table<MrId, Mr>,
    pub(super) has_strict_keys: bool,
    pub(super) srqs: &'a mut Table<SrqId, Srq>,
    pub(super) agenda: &'a mut Agenda,
    cqs: &'a mut Table<CqId, Cq>,
    channels: &'a mut Table<ChannelId, Channel>,
    contexts: &'a mut Table<ContextId, Context>,
    context: ContextId,
    lost_a_completion: bool,
}

impl Adapter {
    /// Lets `work` change a QP, and then brings the agenda up to date with it.
    pub(crate) fn work_on<T>(&mut self, id: QpId, work: impl FnOnce(&mut Turn) -> T) -> Result<T, Refusal> {
        let (limits, has_strict_keys) = (self.limits(), self.has_strict_keys);
        let Adapter { port, contexts, pds, mrs, cqs, qps, srqs, channels, agenda, .. } = self;
        let qp = qps.get_mut(id)?;
        let context = pds.get(qp.pd)?.context;
        let mut turn = Turn {
            id,
            qp,
            limits,
            port,
            mrs,
            has_strict_keys,
            srqs,
            agenda,
            cqs,
            channels,
            contexts,
            context,
            lost_a_completion: false,
        };
        let result = work(&mut turn);
        turn.finish();
        Ok(result)
    }
}

impl Turn<'_> {
    fn finish(&mut self) {
        if self.lost_a_completion && self.qp.state() != QpState::Err {
            self.raise(EventType::QpFatal, self.id);
            self.fail();
        }
        if self.qp.requester.is_draining && !self.qp.requester.has_started_work() {
            self.qp.requester.is_draining = false;
            if self.qp.attr.en_sqd_async_notify {
                self.raise(EventType::SendQueueDrained, self.id);
            }
        }
        let can_request = self.qp.next_to_send().is_some_and(|next| next.is_ok());
        for (role, is_ready) in
            [(Role::Requester, can_request), (Role::Responder, self.qp.responder.has_replies())]
        {
            if is_ready {
                self.agenda.ready.insert((role, self.id));
            } else {
                self.agenda.ready.remove(&(role, self.id));
            }
        }
    }

    /// Follows a `modify_qp` that has just set the new state.
    pub fn was_moved(&mut self, from: QpState) {
        let Qp { attr, requester, responder, .. } = &mut *self.qp;
        match (from, attr.qp_state) {
            (_, QpState::Reset) => self.reset(),
            (QpState::Err, QpState::Err) => {}
            (_, QpState::Err) => {
                responder.forget_replies();
                self.flush();
            }
            (QpState::Init, QpState::Rtr) => responder.expected = attr.rq_psn,
            (QpState::Rtr, QpState::Rts) => requester.start_at(attr.sq_psn.into()),
            (QpState::Rts, QpState::Sqd) => requester.is_draining = true,
            (QpState::Sqd, QpState::Rts) => requester.is_draining = false,
            _ => {}
        }
    }

    /// Forgets all work. Completions already in a CQ stay there, and no longer free any slot.
    pub fn reset(&mut self) {
        let has_unpolled = self.qp.requester.occupied > 0;
        (self.qp.requester, self.qp.responder) = (Requester::default(), Responder::default());
        self.agenda.forget(self.id);
        if has_unpolled && let Ok(cq) = self.cqs.get_mut(self.qp.init.send_cq) {
            cq.entries.iter_mut().filter(|entry| entry.qp == self.id).for_each(|entry| entry.frees = 0);
        }
    }

    /// The adapter's own move to ERR.
    pub(super) fn fail(&mut self) {
        self.enter(QpState::Err);
        self.flush();
    }

    /// An unreliable QP goes on receiving after a send has failed.
    pub(super) fn fail_sending(&mut self) {
        if self.is_reliable() {
            return self.fail();
        }
        self.enter(QpState::Sqe);
        self.flush_sends();
    }

    fn enter(&mut self, state: QpState) {
        (self.qp.attr.qp_state, self.qp.attr.cur_qp_state) = (state, state);
        self.agenda.record(Activity::Failed { qp: self.id, state });
    }

    fn flush(&mut self) {
        self.flush_sends();
        self.flush_receives();
        if self.qp.init.srq.is_some() {
            self.raise(EventType::LastWqeReached, self.id);
        }
    }

    pub(super) fn is_reliable(&self) -> bool {
        self.qp.init.qp_type == QpType::Rc
    }

    pub(super) fn complete(&mut self, id: CqId, completion: Completion, is_solicited: bool) {
        let Ok(cq) = self.cqs.get_mut(id) else { return };
        if cq.overran || cq.entries.len() >= cq.cqe as usize {
            self.lost_a_completion = true;
            if !std::mem::replace(&mut cq.overran, true) {
                self.agenda.record(Activity::Overran { cq: id, size: cq.cqe, origin: completion.origin });
                self.raise(EventType::CqError, id);
            }
            return;
        }
        let is_urgent = is_solicited || completion.status != WcStatus::Success;
        self.agenda.record(Activity::Completed { cq: id, completion: completion.clone() });
        cq.entries.push_back(completion);
        if cq.armed == Armed::Any || cq.armed == Armed::Solicited && is_urgent {
            cq.armed = Armed::No;
            if let Some(channel) = cq.channel.and_then(|channel| self.channels.get_mut(channel).ok()) {
                channel.events.push_back(id);
                self.agenda.record(Activity::Notified(id));
            }
        }
    }

    pub(super) fn raise(&mut self, event_type: EventType, element: impl Into<Object>) {
        let event = AsyncEvent { event_type, element: Some(element.into()) };
        self.contexts.get_mut(self.context).into_iter().for_each(|context| context.events.push_back(event));
        self.agenda.record(Activity::Raised(event));
    }

    pub(super) fn pkey(&self) -> u16 {
        self.port.query_pkey(self.qp.attr.pkey_index.into()).unwrap_or(0)
    }

    /// A packet from this QP to its peer, or along a datagram's own `path`.
    pub(super) fn parcel(&self, path: Option<&AddressVector>, psn: u32, body: Body, tag: Tag) -> Parcel {
        let packet = Packet {
            route: self.port.route(path.unwrap_or(&self.qp.attr.ah_attr), self.id),
            service: self.qp.init.qp_type.service(),
            pkey: self.pkey(),
            destination_qp: self.qp.attr.dest_qp_num,
            psn: psn & BITS_24,
            solicited: false,
            ack_request: false,
            body,
            payload: Vec::new(),
        };
        Parcel { packet, sender: Aside(self.id), is_repeat: Aside(false), tag: Aside(tag) }
    }

    /// The most payload in one packet.
    pub(super) fn mtu(&self) -> u32 {
        self.qp.attr.path_mtu.unwrap_or(self.port.active_mtu).bytes()
    }
}
