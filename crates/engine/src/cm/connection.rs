//! The InfiniBand CM's connections: what each side may ask for, and what happens when nobody answers.
//! The states and rules are those of Linux.

use std::collections::BTreeMap;
use std::fmt;

use super::message::{self, Offer, Path, Reason};
use crate::aside::Origin;
use crate::timers::Timers;
use crate::verbs::{Access, Adapter, QpAttr, QpMask, QpState, QpType, Transition};
use crate::wire::mad::Mad;

/// What rdma_cm and IPoIB both use: about four seconds, and the most retries that fit the field.
pub(super) const RESPONSE_TIMEOUT: u8 = 20;
pub(super) const RETRIES: u8 = 15;

/// A local communication ID. They are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ConnectionId(pub u32);

impl ConnectionId {
    /// Counts a host's connections from 1.
    pub fn ordinal(self) -> u32 {
        self.0 & 0xff_ffff
    }

    /// Linux draws it at random. Here it only looks so.
    fn first_psn(self) -> u32 {
        self.0.wrapping_mul(0x9e37_79b1) >> 8
    }
}

impl fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "connection {}", self.ordinal())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum State {
    Idle,
    ReqSent,
    /// The listener has the REQ, and has said that its answer will be late.
    MraReqReceived,
    ReqReceived,
    RepSent,
    MraRepReceived,
    RepReceived,
    Established,
    DreqSent,
    DreqReceived,
    /// Closed, but remembered until its packets have left the fabric.
    TimeWait,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            State::Idle => "IDLE",
            State::ReqSent => "REQ_SENT",
            State::MraReqReceived => "MRA_REQ_RCVD",
            State::ReqReceived => "REQ_RCVD",
            State::RepSent => "REP_SENT",
            State::MraRepReceived => "MRA_REP_RCVD",
            State::RepReceived => "REP_RCVD",
            State::Established => "ESTABLISHED",
            State::DreqSent => "DREQ_SENT",
            State::DreqReceived => "DREQ_RCVD",
            State::TimeWait => "TIMEWAIT",
        })
    }
}

/// What a connection's owner is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    /// A REQ has made a new connection, which its listener owns until told otherwise.
    Requested,
    Replied,
    Established,
    Rejected {
        reason: u16,
        private_data: Vec<u8>,
    },
    /// A REQ or a REP was never answered.
    Unreachable,
    /// The peer asks to disconnect.
    Disconnecting,
    Disconnected {
        is_acknowledged: bool,
    },
    TimeWaitOver,
}

/// The connection is not in a state that allows the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WrongState(pub State);

#[derive(Clone, Debug, Hash)]
pub(crate) struct Connection<Owner> {
    /// `None` once its owner has destroyed it.
    pub owner: Option<Owner>,
    pub state: State,
    pub path: Path,
    pub own: Offer,
    pub peer: Offer,
    pub(super) remote_id: u32,
    pub(super) remote_guid: u64,
    pub(super) tid: u64,
    /// The message that is sent again when the timer runs out, how often it still may be, and the wait for it.
    pub(super) unanswered: Option<(Mad, u8, u64)>,
    /// Nanoseconds to wait for an answer, unless an MRA asks for more.
    patience: u64,
    /// The call that last acted on it.
    pub origin: Origin,
}

/// Every connection of one host.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Connections<Owner> {
    pub(super) table: BTreeMap<ConnectionId, Connection<Owner>>,
    pub timers: Timers<ConnectionId>,
    made: u32,
}

impl<Owner> Default for Connections<Owner> {
    fn default() -> Self {
        Self { table: BTreeMap::new(), timers: Timers::default(), made: 0 }
    }
}

impl<Owner: Copy> Connections<Owner> {
    pub fn get(&self, id: ConnectionId) -> Option<&Connection<Owner>> {
        self.table.get(&id)
    }

    pub fn set_owner(&mut self, id: ConnectionId, owner: Owner) {
        self.table.entry(id).and_modify(|connection| connection.owner = Some(owner));
    }

    /// Each host's IDs start elsewhere, so that a capture tells the two ends apart.
    pub(super) fn add(
        &mut self,
        adapter: &Adapter,
        owner: Owner,
        state: State,
        path: Path,
        origin: Origin,
    ) -> ConnectionId {
        self.made += 1;
        let id = ConnectionId((adapter.guid() as u32 >> 8) << 24 | self.made & 0xff_ffff);
        let (own, peer) = (Offer { psn: id.first_psn(), ..Offer::default() }, Offer::default());
        let patience = message::nanoseconds(RESPONSE_TIMEOUT)
            + 2 * message::nanoseconds(path.ack_timeout.saturating_sub(1));
        let connection = Connection {
            owner: Some(owner),
            state,
            path,
            own,
            peer,
            remote_id: 0,
            remote_guid: 0,
            tid: id.0.into(),
            unanswered: None,
            patience,
            origin,
        };
        self.table.insert(id, connection);
        id
    }

    /// Sends a REQ.
    pub fn connect(
        &mut self,
        adapter: &mut Adapter,
        owner: Owner,
        service: u64,
        path: Path,
        offer: Offer,
        origin: Origin,
    ) -> ConnectionId {
        let id = self.add(adapter, owner, State::Idle, path, origin);
        let offer =
            Offer { is_request: true, psn: if offer.starts_at_zero { 0 } else { id.first_psn() }, ..offer };
        let request = message::request(id, adapter, service, &path, &offer);
        self.table.entry(id).and_modify(|connection| connection.own = offer);
        self.send_until_answered(adapter, id, request, State::ReqSent);
        id
    }

    /// Answers a REQ with a REP.
    pub fn accept(
        &mut self,
        adapter: &mut Adapter,
        id: ConnectionId,
        offer: Offer,
        origin: Origin,
    ) -> Result<(), WrongState> {
        let connection = self.acting(id, &[State::ReqReceived], origin)?;
        let offer = Offer { psn: connection.own.psn, ..offer };
        let reply = message::reply(connection.header(id), adapter, &offer);
        connection.own = offer;
        self.send_until_answered(adapter, id, reply, State::RepSent);
        Ok(())
    }

    /// Answers a REP with an RTU.
    pub fn confirm(
        &mut self,
        adapter: &mut Adapter,
        id: ConnectionId,
        origin: Origin,
    ) -> Result<(), WrongState> {
        let connection = self.acting(id, &[State::RepReceived], origin)?;
        connection.send(adapter, &connection.header(id).ready());
        self.enter(id, State::Established);
        Ok(())
    }

    /// Data has arrived before the RTU, which proves as much.
    pub fn establish(&mut self, id: ConnectionId, origin: Origin) -> Result<(), WrongState> {
        self.acting(id, &[State::RepSent, State::MraRepReceived], origin)?;
        self.enter(id, State::Established);
        Ok(())
    }

    pub fn reject(
        &mut self,
        adapter: &mut Adapter,
        id: ConnectionId,
        reason: Reason,
        private_data: &[u8],
        origin: Origin,
    ) -> Result<(), WrongState> {
        use State::*;
        let connection = self.acting(
            id,
            &[ReqSent, MraReqReceived, ReqReceived, RepReceived, RepSent, MraRepReceived],
            origin,
        )?;
        let state = connection.state;
        connection
            .send(adapter, &connection.header(id).rejection(state, reason, adapter.guid(), private_data));
        // After a REP, the peer's QP may already be sending.
        self.enter(id, if matches!(state, RepSent | MraRepReceived) { TimeWait } else { Idle });
        Ok(())
    }

    /// Sends a DREQ, or the DREP that the peer is waiting for.
    pub fn disconnect(
        &mut self,
        adapter: &mut Adapter,
        id: ConnectionId,
        origin: Origin,
    ) -> Result<(), WrongState> {
        let connection = self.acting(id, &[State::Established, State::DreqReceived], origin)?;
        if connection.state == State::DreqReceived {
            connection.send(adapter, &connection.header(id).disconnected());
            self.enter(id, State::TimeWait);
        } else {
            connection.tid = 1 << 32 | u64::from(id.0);
            let request = connection.header(id).disconnection(connection.peer.qpn);
            self.send_until_answered(adapter, id, request, State::DreqSent);
        }
        Ok(())
    }

    /// Tells the peer, once, in the way that the state allows.
    pub fn destroy(&mut self, adapter: &mut Adapter, id: ConnectionId, origin: Origin) {
        let Some(state) = self.get(id).map(|connection| connection.state) else { return };
        let reason = if matches!(state, State::ReqSent | State::MraReqReceived) {
            Reason::Timeout
        } else {
            Reason::Consumer
        };
        self.reject(adapter, id, reason, &[], origin).or_else(|_| self.disconnect(adapter, id, origin)).ok();
        self.table.entry(id).and_modify(|connection| connection.owner = None);
        match self.get(id).map(|connection| connection.state) {
            Some(State::DreqSent) => self.enter(id, State::TimeWait),
            Some(State::TimeWait) => {}
            _ => self.forget(id),
        }
    }

    /// Drops a connection without a word, so that the peer's REQ is tried again.
    pub fn forget(&mut self, id: ConnectionId) {
        self.table.remove(&id);
        self.timers.cancel(id);
    }

    /// Acts on a timer that has run out.
    pub fn time_out(&mut self, adapter: &mut Adapter, id: ConnectionId) -> Option<Notice> {
        self.timers.cancel(id);
        let connection = self.table.get_mut(&id)?;
        if let Some((mad, left @ 1.., patience)) = &mut connection.unanswered {
            *left -= 1;
            adapter.send_mad(&connection.path.management, mad, connection.origin, true);
            self.timers.set(id, *patience);
            return None;
        }
        let (state, notice) = match connection.state {
            State::TimeWait => (State::Idle, Notice::TimeWaitOver),
            State::DreqSent => (State::TimeWait, Notice::Disconnected { is_acknowledged: false }),
            _ => (State::Idle, Notice::Unreachable),
        };
        match connection.owner {
            Some(_) => self.enter(id, state),
            None => self.forget(id),
        }
        Some(notice)
    }

    fn acting(
        &mut self,
        id: ConnectionId,
        allowed: &[State],
        origin: Origin,
    ) -> Result<&mut Connection<Owner>, WrongState> {
        let connection = self.table.get_mut(&id).ok_or(WrongState(State::Idle))?;
        if !allowed.contains(&connection.state) {
            return Err(WrongState(connection.state));
        }
        connection.origin = origin;
        Ok(connection)
    }

    /// Every change of state ends the wait for an answer.
    pub(super) fn enter(&mut self, id: ConnectionId, state: State) {
        let Some(connection) = self.table.get_mut(&id) else { return };
        (connection.state, connection.unanswered) = (state, None);
        match state {
            State::TimeWait => self.timers.set(id, message::nanoseconds(connection.path.ack_timeout)),
            _ => self.timers.cancel(id),
        }
    }

    fn send_until_answered(&mut self, adapter: &mut Adapter, id: ConnectionId, mad: Mad, state: State) {
        self.enter(id, state);
        let Some(connection) = self.table.get_mut(&id) else { return };
        connection.send(adapter, &mad);
        connection.unanswered = Some((mad, RETRIES, connection.patience));
        self.timers.set(id, connection.patience);
    }
}

impl<Owner> Connection<Owner> {
    pub(super) fn header(&self, id: ConnectionId) -> message::Header {
        message::Header { local_id: id.0, remote_id: self.remote_id, tid: self.tid }
    }

    pub(super) fn send(&self, adapter: &mut Adapter, mad: &Mad) {
        adapter.send_mad(&self.path.management, mad, self.origin, false);
    }

    /// What `modify_qp` needs to take this connection's RC QP to INIT, RTR or RTS. `None` until the peer has
    /// said what is needed.
    pub fn qp_attr(&self, to: QpState) -> Option<(QpAttr, QpMask)> {
        use State::*;
        let knows_peer =
            matches!(self.state, ReqReceived | RepSent | MraRepReceived | RepReceived | Established);
        // A side answers as many READs as the other may ask for. The REP has the last word.
        let has_replied = !self.own.is_request && self.state != ReqReceived;
        let (serves, asks) = match has_replied || !knows_peer {
            true => (self.own.responder_resources, self.own.initiator_depth),
            false => (self.peer.initiator_depth, self.peer.responder_resources),
        };
        let fetches = if serves > 0 { Access::REMOTE_READ | Access::REMOTE_ATOMIC } else { Access::empty() };
        let attr = QpAttr {
            qp_state: to,
            qp_access_flags: Access::REMOTE_WRITE | fetches,
            pkey_index: self.path.management.pkey_index,
            port_num: 1,
            ah_attr: self.path.management.address,
            path_mtu: Some(self.path.mtu),
            dest_qp_num: self.peer.qpn,
            // Linux takes the PSN in a message as the first that its sender expects.
            rq_psn: self.own.psn,
            sq_psn: self.peer.psn,
            max_dest_rd_atomic: serves,
            max_rd_atomic: asks,
            timeout: self.path.ack_timeout,
            retry_cnt: if self.own.is_request { self.own.retry_count } else { self.peer.retry_count },
            rnr_retry: self.peer.rnr_retry_count,
            ..QpAttr::default()
        };
        let from = match to {
            QpState::Init if knows_peer || matches!(self.state, ReqSent | MraReqReceived) => QpState::Reset,
            QpState::Rtr if knows_peer => QpState::Init,
            QpState::Rts if knows_peer => QpState::Rtr,
            _ => return None,
        };
        let rule = Transition::between(QpType::Rc, from, to)?;
        Some((attr, rule.required | QpMask::STATE))
    }
}
