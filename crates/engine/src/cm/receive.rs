//! What the CM does with each message that arrives. Any of them may be a repeat, or late.

use super::Request;
use super::connection::{ConnectionId, Connections, Notice, State};
use super::message::{self, Header, Path, Reason};
use crate::transport::{Incoming, MadPath};
use crate::verbs::{Adapter, Gid, Mtu};
use crate::wire::mad::Mad;
use crate::wire::mad::cm::{self, dreq, mra, rej, rep, req};

impl<Owner: Copy> Connections<Owner> {
    /// Gives the connection that has news for its owner. `listener` says who takes a new request.
    pub fn receive(
        &mut self,
        adapter: &mut Adapter,
        incoming: &Incoming,
        listener: impl FnOnce(&Request) -> Option<Owner>,
    ) -> Option<(ConnectionId, Notice)> {
        use State::*;

        let (mad, answer) = (&incoming.mad, Header::answering(&incoming.mad));
        if mad.attribute() == cm::REQ {
            return self.take_request(adapter, incoming, listener);
        }
        let id = self.addressee(mad);
        let Some((id, connection)) = id.and_then(|id| Some((id, self.table.get_mut(&id)?))) else {
            // Whoever sent a DREQ needs its answer, even if this side has forgotten everything.
            if mad.attribute() == cm::DREQ {
                adapter.send_mad(&incoming.from, &answer.disconnected(), incoming.origin, false);
            }
            return None;
        };
        let mut resend = |mad: Mad| {
            adapter.send_mad(&incoming.from, &mad, incoming.origin, true);
            None
        };
        let (state, notice) = match (mad.attribute(), connection.state) {
            (cm::REP, ReqSent | MraReqReceived) => {
                (connection.remote_id, connection.remote_guid) = (answer.remote_id, mad.get(rep::GUID));
                connection.peer = message::read_reply(mad);
                (RepReceived, Notice::Replied)
            }
            // The peer has not had an answer: it is slow in coming, or was lost.
            (cm::REP, RepReceived) => return resend(answer.receipt(RepReceived)),
            (cm::REP, Established) => return resend(answer.ready()),
            (cm::RTU, RepSent | MraRepReceived) => (Established, Notice::Established),
            (cm::MRA, state @ (ReqSent | RepSent)) => {
                connection.state = if state == ReqSent { MraReqReceived } else { MraRepReceived };
                let (.., patience) = connection.unanswered.as_mut()?;
                *patience = message::nanoseconds(mad.get(mra::SERVICE_TIMEOUT) as u8)
                    + message::nanoseconds(connection.path.ack_timeout);
                self.timers.set(id, *patience);
                return None;
            }
            (cm::REJ, state) if !matches!(state, Idle | TimeWait | DreqReceived) => {
                let notice = Notice::Rejected {
                    reason: mad.get(rej::REASON) as u16,
                    private_data: mad.bytes(rej::PRIVATE).to_vec(),
                };
                (if matches!(state, RepReceived | Established | DreqSent) { TimeWait } else { Idle }, notice)
            }
            (cm::DREQ, _) if mad.get(dreq::REMOTE_QPN) != u64::from(connection.own.qpn) => return None,
            // A DREQ can overtake the RTU, or cross this side's own.
            (cm::DREQ, Established | RepSent | MraRepReceived | DreqSent) => {
                connection.tid = answer.tid;
                (DreqReceived, Notice::Disconnecting)
            }
            (cm::DREQ, TimeWait) => return resend(answer.disconnected()),
            (cm::DREP, DreqSent | DreqReceived) => (TimeWait, Notice::Disconnected { is_acknowledged: true }),
            _ => return None,
        };
        self.enter(id, state);
        Some((id, notice))
    }

    /// The connection that a message other than a REQ is for.
    fn addressee(&self, mad: &Mad) -> Option<ConnectionId> {
        let Header { local_id, remote_id, .. } = Header::answering(mad);
        if mad.attribute() == cm::REJ && mad.get(rej::REASON) == Reason::Timeout as u64 {
            return self.known_as(mad.get(rej::GUID), remote_id);
        }
        let id = ConnectionId(local_id);
        self.get(id).filter(|connection| [0, remote_id].contains(&connection.remote_id)).map(|_| id)
    }

    fn known_as(&self, guid: u64, remote_id: u32) -> Option<ConnectionId> {
        let found =
            self.table.iter().find(|(_, known)| (known.remote_guid, known.remote_id) == (guid, remote_id));
        found.filter(|(_, known)| known.state != State::Idle).map(|(id, _)| *id)
    }

    fn take_request(
        &mut self,
        adapter: &mut Adapter,
        incoming: &Incoming,
        listener: impl FnOnce(&Request) -> Option<Owner>,
    ) -> Option<(ConnectionId, Notice)> {
        let (mad, header) = (&incoming.mad, Header::answering(&incoming.mad));
        let (guid, offer) = (mad.get(req::GUID), message::read_request(mad));
        let refusal = |reason| header.rejection(State::ReqReceived, reason, 0, &[]);
        let answer = match self.known_as(guid, header.remote_id).map(|id| (id, &self.table[&id])) {
            Some((id, known)) if known.state == State::ReqReceived => known.header(id).receipt(known.state),
            Some((_, known)) if known.state == State::TimeWait => refusal(Reason::StaleConnection),
            // The REP has a timer of its own.
            Some(_) => return None,
            None if self.table.values().any(|known| {
                known.state != State::Idle
                    && known.remote_guid == guid
                    && known.peer.qpn == offer.qpn
                    && known.peer.is_request
            }) =>
            {
                refusal(Reason::StaleConnection)
            }
            None => {
                let private_data = mad.bytes(req::PRIVATE).try_into().ok()?;
                let request = Request { service: mad.get(req::SERVICE), port: adapter.guid(), private_data };
                match (listener(&request), return_path(adapter, incoming)) {
                    (None, _) => refusal(Reason::InvalidService),
                    (_, None) => refusal(Reason::InvalidGid),
                    (Some(owner), Some(path)) => {
                        let id = self.add(adapter, owner, State::ReqReceived, path, incoming.origin);
                        let connection = self.table.get_mut(&id)?;
                        (connection.remote_id, connection.remote_guid) = (header.remote_id, guid);
                        (connection.tid, connection.peer) = (header.tid, offer);
                        return Some((id, Notice::Requested));
                    }
                }
            }
        };
        adapter.send_mad(&incoming.from, &answer, incoming.origin, false);
        None
    }
}

/// The passive side looks the request's P_Key up in its own table.
fn return_path(adapter: &Adapter, incoming: &Incoming) -> Option<Path> {
    let (mad, mut address) = (&incoming.mad, incoming.from.address);
    let pkey = mad.get(req::PKEY) as u16;
    address.sl = mad.get(req::SERVICE_LEVEL) as u8;
    address.static_rate = mad.get(req::RATE) as u8;
    if let Some(route) = &mut address.grh {
        (route.hop_limit, route.traffic_class) =
            (mad.get(req::HOP_LIMIT) as u8, mad.get(req::TRAFFIC_CLASS) as u8);
    }
    Some(Path {
        management: MadPath { address, pkey_index: adapter.port.best_pkey_index(pkey)? },
        gid: Gid(mad.bytes(req::LOCAL_GID).try_into().ok()?),
        pkey,
        mtu: Mtu::from_code(mad.get(req::MTU) as u32)?.min(adapter.port.active_mtu),
        ack_timeout: mad.get(req::ACK_TIMEOUT) as u8,
    })
}
