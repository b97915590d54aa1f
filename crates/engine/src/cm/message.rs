//! The CM's messages, to and from their MADs.

use super::connection::{ConnectionId, RESPONSE_TIMEOUT, RETRIES, State};
use crate::transport::MadPath;
use crate::verbs::{Adapter, Gid, LinkLayer, Mtu, Port};
use crate::wire::mad::cm::{self, dreq, mra, rej, rep, req, rtu};
use crate::wire::mad::smp::PERMISSIVE_LID;
use crate::wire::mad::{CLASS_CM, METHOD_SEND, Mad, header};

const CLASS_VERSION: u8 = 2;
/// How long an MRA asks the peer to wait: about a minute, as rdma_cm does.
const SERVICE_TIMEOUT: u8 = 24;

/// A time-out of 4.096 µs times 2 to the power `code`, rounded to milliseconds as Linux does.
pub(super) fn nanoseconds(code: u8) -> u64 {
    1_000_000 << code.min(31).saturating_sub(8)
}

/// The reasons for which the lab rejects. The numbers are those on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    NoQp = 1,
    Timeout = 4,
    InvalidService = 8,
    StaleConnection = 10,
    InvalidGid = 12,
    Consumer = 28,
}

/// The way to the peer, for the CM's messages and for the connection's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Path {
    pub management: MadPath,
    /// The peer's, which on InfiniBand the packets do not carry.
    pub gid: Gid,
    /// As the path record has it, which may differ in its top bit from the table's entry.
    pub pkey: u16,
    pub mtu: Mtu,
    /// For the QP's `timeout`: twice a packet's lifetime.
    pub ack_timeout: u8,
}

impl Path {
    pub fn own_gid(&self, port: &Port) -> Gid {
        let index = self.management.address.grh.unwrap_or_default().sgid_index;
        port.gids.get(usize::from(index)).map(|entry| entry.gid).unwrap_or_default()
    }
}

/// What one side says of itself in its REQ or REP.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Offer {
    pub qpn: u32,
    pub responder_resources: u8,
    pub initiator_depth: u8,
    /// Only a REQ has it, and both sides use it.
    pub retry_count: u8,
    /// How often the other side is to retry after an RNR NAK.
    pub rnr_retry_count: u8,
    pub flow_control: bool,
    pub has_srq: bool,
    pub private_data: Vec<u8>,
    /// Whether a REQ's starting PSN is 0, as IPoIB's is.
    pub starts_at_zero: bool,
    /// The CM chooses these two.
    pub psn: u32,
    pub is_request: bool,
}

/// What every message after a REQ starts with.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub local_id: u32,
    pub remote_id: u32,
    pub tid: u64,
}

impl Header {
    /// The header of an answer to `mad`, for which there may be no connection.
    pub fn answering(mad: &Mad) -> Header {
        let local_id = if mad.attribute() == cm::REQ { 0 } else { mad.get(rtu::REMOTE_ID) as u32 };
        Header { local_id, remote_id: mad.get(rtu::LOCAL_ID) as u32, tid: mad.get(header::TID) }
    }

    fn message(self, attribute: u16) -> Mad {
        Mad::new(CLASS_CM, CLASS_VERSION, METHOD_SEND, attribute, self.tid)
            .with(rtu::LOCAL_ID, self.local_id)
            .with(rtu::REMOTE_ID, self.remote_id)
    }

    pub fn ready(self) -> Mad {
        self.message(cm::RTU)
    }

    /// `state` says which message is being considered.
    pub fn receipt(self, state: State) -> Mad {
        self.message(cm::MRA)
            .with(mra::MESSAGE, state == State::RepReceived)
            .with(mra::SERVICE_TIMEOUT, SERVICE_TIMEOUT)
    }

    /// A side that gives up on its own REQ does not know the peer's ID, so it names itself by its `guid`.
    pub fn rejection(self, state: State, reason: Reason, guid: u64, private_data: &[u8]) -> Mad {
        let rejected: u8 = match state {
            State::ReqReceived => 0,
            State::RepReceived => 1,
            _ => 2,
        };
        let mad = self.message(cm::REJ).with(rej::MESSAGE, rejected).with(rej::REASON, reason as u16);
        let mad = mad.with_bytes(rej::PRIVATE, private_data);
        if reason == Reason::Timeout { mad.with(rej::INFO_LENGTH, 8u8).with(rej::GUID, guid) } else { mad }
    }

    pub fn disconnection(self, remote_qpn: u32) -> Mad {
        self.message(cm::DREQ).with(dreq::REMOTE_QPN, remote_qpn)
    }

    pub fn disconnected(self) -> Mad {
        self.message(cm::DREP)
    }
}

pub(super) fn request(id: ConnectionId, adapter: &Adapter, service: u64, path: &Path, offer: &Offer) -> Mad {
    let (address, port) = (path.management.address, &adapter.port);
    let route = address.grh.unwrap_or_default();
    let is_infiniband = port.link_layer == LinkLayer::InfiniBand;
    // A RoCE path has no LIDs.
    let lid = |lid| if is_infiniband { lid } else { PERMISSIVE_LID };
    Header { local_id: id.0, remote_id: 0, tid: id.0.into() }
        .message(cm::REQ)
        .with(req::SERVICE, service)
        .with(req::GUID, adapter.guid())
        .with(req::QPN, offer.qpn)
        .with(req::RESPONDER_RESOURCES, offer.responder_resources)
        .with(req::INITIATOR_DEPTH, offer.initiator_depth)
        .with(req::REMOTE_TIMEOUT, RESPONSE_TIMEOUT)
        .with(req::FLOW_CONTROL, offer.flow_control)
        .with(req::PSN, offer.psn)
        .with(req::LOCAL_TIMEOUT, RESPONSE_TIMEOUT)
        .with(req::RETRY_COUNT, offer.retry_count)
        .with(req::PKEY, path.pkey)
        .with(req::MTU, path.mtu as u8)
        .with(req::RNR_RETRY_COUNT, offer.rnr_retry_count)
        .with(req::CM_RETRIES, RETRIES)
        .with(req::SRQ, offer.has_srq)
        .with(req::LOCAL_LID, lid(port.lid))
        .with(req::REMOTE_LID, lid(address.dlid))
        .with_bytes(req::LOCAL_GID, &path.own_gid(port).0)
        .with_bytes(req::REMOTE_GID, &path.gid.0)
        .with(req::RATE, address.static_rate)
        .with(req::TRAFFIC_CLASS, route.traffic_class)
        .with(req::HOP_LIMIT, route.hop_limit)
        .with(req::SERVICE_LEVEL, address.sl)
        .with(req::SUBNET_LOCAL, is_infiniband)
        .with(req::ACK_TIMEOUT, path.ack_timeout)
        .with_bytes(req::PRIVATE, &offer.private_data)
}

pub(super) fn read_request(mad: &Mad) -> Offer {
    Offer {
        qpn: mad.get(req::QPN) as u32,
        responder_resources: mad.get(req::RESPONDER_RESOURCES) as u8,
        initiator_depth: mad.get(req::INITIATOR_DEPTH) as u8,
        retry_count: mad.get(req::RETRY_COUNT) as u8,
        rnr_retry_count: mad.get(req::RNR_RETRY_COUNT) as u8,
        flow_control: mad.get(req::FLOW_CONTROL) == 1,
        has_srq: mad.get(req::SRQ) == 1,
        private_data: mad.bytes(req::PRIVATE).to_vec(),
        psn: mad.get(req::PSN) as u32,
        starts_at_zero: false,
        is_request: true,
    }
}

pub(super) fn reply(header: Header, adapter: &Adapter, offer: &Offer) -> Mad {
    header
        .message(cm::REP)
        .with(rep::QPN, offer.qpn)
        .with(rep::PSN, offer.psn)
        .with(rep::RESPONDER_RESOURCES, offer.responder_resources)
        .with(rep::INITIATOR_DEPTH, offer.initiator_depth)
        .with(rep::ACK_DELAY, adapter.limits().local_ca_ack_delay)
        .with(rep::FLOW_CONTROL, offer.flow_control)
        .with(rep::RNR_RETRY_COUNT, offer.rnr_retry_count)
        .with(rep::SRQ, offer.has_srq)
        .with(rep::GUID, adapter.guid())
        .with_bytes(rep::PRIVATE, &offer.private_data)
}

pub(super) fn read_reply(mad: &Mad) -> Offer {
    Offer {
        qpn: mad.get(rep::QPN) as u32,
        responder_resources: mad.get(rep::RESPONDER_RESOURCES) as u8,
        initiator_depth: mad.get(rep::INITIATOR_DEPTH) as u8,
        retry_count: 0,
        rnr_retry_count: mad.get(rep::RNR_RETRY_COUNT) as u8,
        flow_control: mad.get(rep::FLOW_CONTROL) == 1,
        has_srq: mad.get(rep::SRQ) == 1,
        private_data: mad.bytes(rep::PRIVATE).to_vec(),
        psn: mad.get(rep::PSN) as u32,
        starts_at_zero: false,
        is_request: false,
    }
}
