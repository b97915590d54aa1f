//! The connections on which an interface receives: accepting them, and dropping those that have gone stale.

use super::{Below, Interface, RingId};
use crate::aside::Origin;
use crate::cm::{ConnectionId, Notice, Offer, Reason, State};
use crate::shared::Shared;
use crate::verbs::{
    Adapter, Data, Operation, QpAttr, QpCaps, QpId, QpInit, QpMask, QpState, QpType, Refusal, SendRequest,
};

const SECOND: u64 = 1_000_000_000;
/// A stamp is renewed at most this often, and only by every fourth slot.
const STAMP_INTERVAL: u64 = 256 * SECOND;
const STAMPING_SLOTS: u32 = 4;
const STALE_AFTER: u64 = 512 * SECOND;
const SWEEP_INTERVAL: u64 = 768 * SECOND;
/// A QP on an SRQ has no receives to flush. When this send is flushed, its last completion has been seen.
pub(super) const DRAIN_ID: u64 = 0xffff_ffff;

#[derive(Clone, Debug, Hash)]
pub(crate) struct Receiver {
    pub lid: u16,
    pub stage: Stage,
    connection: ConnectionId,
    /// Nanoseconds since its activity was last stamped.
    idle: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// The REP waits until the driver has filled the ring.
    Filling,
    Live,
    /// Its QP has been moved to ERR.
    Closing,
}

impl Interface {
    pub(super) fn hear_as_receiver<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        id: ConnectionId,
        notice: Notice,
    ) -> Result<(), Refusal> {
        match notice {
            Notice::Requested => self.requests.push_back(id),
            Notice::Disconnecting | Notice::Rejected { .. } => {
                below.cm.disconnect(below.adapter, id, Origin::default()).ok();
                let live =
                    self.receivers.iter().find(|(_, own)| (own.connection, own.stage) == (id, Stage::Live));
                if let Some((&qp, _)) = live {
                    self.close(below.adapter, qp)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes the QP for one of [`Interface::requests`], and its ring unless there is an SRQ. The driver fills
    /// that ring, and then [`Interface::answer`] replies. `None` if the request is withdrawn or over the limit.
    pub fn take_request<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        id: ConnectionId,
    ) -> Result<Option<QpId>, Refusal> {
        self.requests.retain(|&other| other != id);
        let pending = below.cm.get(id).filter(|connection| connection.state == State::ReqReceived);
        let is_full = self.srq.is_none() && self.receivers.len() >= self.settings.most_connections as usize;
        let Some(lid) =
            pending.map(|connection| connection.path.management.address.dlid).filter(|_| !is_full)
        else {
            below.cm.reject(below.adapter, id, Reason::NoQp, &[], Origin::default()).ok();
            below.cm.destroy(below.adapter, id, Origin::default());
            return Ok(None);
        };
        let (max_recv_wr, max_recv_sge) = (self.settings.ring_size, self.settings.pieces);
        let cap = QpCaps { max_send_wr: 1, max_send_sge: 1, max_recv_wr, max_recv_sge, max_inline_data: 0 };
        let qp = below
            .adapter
            .create_qp(self.pd, QpInit { srq: self.srq, ..QpInit::new(QpType::Rc, self.cq, cap) })?;
        below.move_qp(id, qp, &[QpState::Init, QpState::Rtr, QpState::Rts])?;
        self.receivers.insert(qp, Receiver { lid, stage: Stage::Filling, connection: id, idle: 0 });
        if self.srq.is_none() {
            self.rings.insert(RingId::Of(qp), Shared::new(vec![None; self.settings.ring_size as usize]));
        }
        Ok(Some(qp))
    }

    /// Sends the REP, or a REJ if the driver could not fill the ring. Says whether the connection lives.
    pub fn answer<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        qp: QpId,
        is_filled: bool,
    ) -> Result<bool, Refusal> {
        let offer = Offer {
            qpn: qp.number(),
            has_srq: self.srq.is_some(),
            private_data: self.greeting(),
            ..Offer::default()
        };
        let Some(receiver) = self.receivers.get_mut(&qp) else { return Ok(false) };
        if is_filled && below.cm.accept(below.adapter, receiver.connection, offer, Origin::default()).is_ok()
        {
            (receiver.stage, receiver.idle) = (Stage::Live, 0);
            self.next_sweep.get_or_insert(SWEEP_INTERVAL);
            return Ok(true);
        }
        below.cm.reject(below.adapter, receiver.connection, Reason::Consumer, &[], Origin::default()).ok();
        self.close(below.adapter, qp).map(|()| false)
    }

    pub(super) fn stamp(&mut self, qp: QpId, slot: u32) {
        let is_due = |idle| slot.is_multiple_of(STAMPING_SLOTS) && idle >= STAMP_INTERVAL;
        self.receivers.get_mut(&qp).into_iter().filter(|own| is_due(own.idle)).for_each(|own| own.idle = 0);
    }

    pub fn elapse(&mut self, nanoseconds: u64) {
        self.next_sweep = self.next_sweep.map(|left| left.saturating_sub(nanoseconds));
        self.receivers.values_mut().for_each(|own| own.idle = own.idle.saturating_add(nanoseconds));
    }

    /// Closes the connections that have been idle for too long, and gives their peers' LIDs.
    pub fn sweep(&mut self, adapter: &mut Adapter) -> Result<Vec<u16>, Refusal> {
        let live = self.receivers.iter().filter(|(_, own)| own.stage == Stage::Live);
        let (stale, fresh): (Vec<_>, Vec<_>) =
            live.map(|(&qp, own)| (qp, own.lid, own.idle)).partition(|&(.., idle)| idle > STALE_AFTER);
        self.next_sweep = (!fresh.is_empty()).then_some(SWEEP_INTERVAL);
        stale.into_iter().map(|(qp, lid, _)| self.close(adapter, qp).map(|()| lid)).collect()
    }

    fn close(&mut self, adapter: &mut Adapter, qp: QpId) -> Result<(), Refusal> {
        self.receivers.entry(qp).and_modify(|own| own.stage = Stage::Closing);
        adapter.modify_qp(qp, &QpAttr { qp_state: QpState::Err, ..QpAttr::default() }, QpMask::STATE)?;
        let drain =
            SendRequest::new(DRAIN_ID, Operation::Send { immediate: None }, Data::Registered(Vec::new()));
        self.srq.map_or(Ok(()), |_| adapter.post_send(qp, drain))
    }

    /// A connection whose QP has failed, and whose completions have all been handled.
    pub(super) fn drained(&self, adapter: &Adapter) -> Option<QpId> {
        let has_failed = |qp| adapter.qps.get(qp).is_ok_and(|qp| qp.state() == QpState::Err);
        let mut failed =
            self.receivers.iter().filter(|&(&qp, own)| own.stage != Stage::Filling && has_failed(qp));
        failed.find_map(|(&qp, _)| self.completions(adapter).all(|other| other.qp != qp).then_some(qp))
    }

    /// Frees a drained connection with its ring, and tells the peer. Gives the peer's LID.
    pub(super) fn reap<O: Copy>(&mut self, below: &mut Below<O>, qp: QpId) -> Result<u16, Refusal> {
        let receiver = self.receivers.remove(&qp).ok_or(Refusal::NoSuchObject(qp.into()))?;
        for buffer in self.rings.remove(&RingId::Of(qp)).into_iter().flat_map(|ring| ring.to_vec()).flatten()
        {
            self.memory.free(buffer, Origin::default());
        }
        below.cm.destroy(below.adapter, receiver.connection, Origin::default());
        below.adapter.destroy_qp(qp).map(|()| receiver.lid)
    }
}
