//! Why a packet was not taken or a request failed. Each comes from the check that found it.

use std::fmt;
use std::rc::Rc;

use crate::aside::Origin;
use crate::verbs::{Access, Gid, MrId, Object, PdId, QpId, QpState, QpType, Region};
use crate::wire::Service;
use crate::words::{duration, grouped, listed, plural};

/// What became of one sending of a request's oldest packet.
#[derive(Clone, Debug)]
pub(crate) struct Attempt {
    /// 0 for the first.
    pub retry: u8,
    pub nanoseconds: u64,
    pub problem: Rc<Problem>,
}

#[derive(Clone, Debug)]
pub(crate) enum Problem {
    // On the way.
    Dropped,
    LinkDown(String),
    NoManager,
    Undeliverable(String),
    Misconfigured { why: String, advice: &'static str },
    NoWay { from: String, to: String },
    NoSuchPort { address: String, ports: String },
    OverLinkMtu { length: u32, mtu: u32 },

    // On arrival.
    OtherGid(Gid),
    NoSuchQp(QpId),
    OtherService { qp: QpId, qp_type: QpType, sent: Service },
    NotReady { qp: QpId, state: QpState },
    PKey { qp: QpId, sent: u16, own: u16 },
    QKey { qp: QpId, sent: u32, own: u32 },
    PKeyTable { sent: u16, table: Vec<u16> },
    NotAMad,
    OtherSender { qp: QpId, sender: String, peer: String },

    // In the sequence.
    Ahead { qp: QpId, psn: u32, expected: u32 },
    Duplicate { qp: QpId, psn: u32, expected: u32 },
    BrokenMessage(QpId),
    Unawaited(u32),
    AnswerMissing(u32),
    OutOfTurn(String),
    PacketSize { qp: QpId, length: u32, mtu: u32 },

    // In the request.
    NotOffered { operation: &'static str, qp_type: QpType },
    TooLong { length: u64, what: &'static str, most: u32 },
    NoReceive(Object),
    ReceiveTooSmall { qp: QpId, room: u64, needed: u64, is_datagram: bool, receive: Origin },
    QpForbids { qp: QpId, missing: Access },
    TooManyReads { qp: QpId, depth: u8 },
    Misaligned(u64),

    // In its keys.
    UnknownKey { name: &'static str, key: u32, address: u64 },
    OtherDomain { mr: MrId, own: PdId, wanted: PdId },
    RegionForbids { mr: MrId, missing: Access },
    OutOfBounds { mr: MrId, region: Region, address: u64, length: u32 },

    // After every retry.
    AnswerLost(Rc<Problem>),
    Unanswered { retry_cnt: u8, attempts: Vec<Attempt> },
    NeverReady { rnr_retry: u8, nanoseconds: u64, last: Option<Rc<Problem>> },
}

impl Problem {
    /// Whether it shows in one of the port's counters.
    pub fn is_counted(&self) -> bool {
        self.is_of_pkey() || matches!(self, Problem::QKey { .. })
    }

    pub(crate) fn is_of_pkey(&self) -> bool {
        matches!(self, Problem::PKey { .. } | Problem::PKeyTable { .. })
    }

    /// Whether the adapter that a request came to found it.
    pub fn is_found_on_arrival(&self) -> bool {
        use Problem::*;
        !matches!(
            self,
            Dropped
                | LinkDown(_)
                | NoManager
                | Undeliverable(_)
                | Misconfigured { .. }
                | NoWay { .. }
                | NoSuchPort { .. }
                | OverLinkMtu { .. }
                | NotOffered { .. }
                | TooLong { .. }
                | AnswerLost(_)
                | Unanswered { .. }
                | NeverReady { .. }
        )
    }

    /// A word or two for a picture.
    pub fn label(&self) -> &'static str {
        match self {
            Problem::Dropped => "dropped",
            Problem::LinkDown(_) | Problem::NoWay { .. } => "link down",
            Problem::Undeliverable(_) | Problem::Misconfigured { .. } | Problem::NoManager => "no route",
            Problem::NoSuchPort { .. } | Problem::OtherGid(_) => "no such port",
            Problem::OverLinkMtu { .. } | Problem::PacketSize { .. } => "wrong size",
            Problem::NoSuchQp(_) => "no such QP",
            Problem::NotReady { .. } => "QP not ready",
            Problem::PKey { .. } | Problem::PKeyTable { .. } => "wrong P_Key",
            Problem::QKey { .. } => "wrong Q_Key",
            Problem::Ahead { .. } | Problem::BrokenMessage(_) | Problem::AnswerMissing(_) => "after a gap",
            Problem::Duplicate { .. } => "duplicate",
            Problem::Unawaited(_) => "ignored",
            Problem::NoReceive(_) => "no receive",
            _ => "refused",
        }
    }
}

/// The alternate form leaves out what became of the last attempt.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Problem::Dropped => write!(f, "the network dropped it"),
            Problem::Undeliverable(why) | Problem::Misconfigured { why, .. } => f.write_str(why),
            Problem::LinkDown(link) => write!(f, "the link {link} is cut"),
            Problem::NoManager => write!(f, "no subnet manager has brought the subnet up"),
            Problem::NoWay { from, to } => write!(f, "no cable leads from {from} to {to}"),
            Problem::NoSuchPort { address, ports } => write!(f, "no port has {address}; {ports}"),
            Problem::OverLinkMtu { length, mtu } => {
                write!(f, "it carries {length} bytes, but the link's MTU is {mtu}")
            }
            Problem::OtherGid(gid) => write!(f, "its GRH names GID {gid}, which that port does not have"),
            Problem::NoSuchQp(qp) => write!(f, "that adapter has no {qp}"),
            Problem::OtherService { qp, qp_type, sent } => {
                write!(f, "it is for {}, but {qp} is {qp_type}", sent.name())
            }
            Problem::NotReady { qp, state } => write!(f, "{qp} is in {state}, where it takes no such packet"),
            Problem::PKey { qp, sent, own } => {
                write!(f, "its P_Key is {sent:#06x} and that of {qp} is {own:#06x}")?;
                let are_limited = sent == own && *own != 0;
                f.write_str(if are_limited { ", and two limited members never talk" } else { "" })
            }
            Problem::QKey { qp, sent, own } => {
                write!(f, "its Q_Key is {sent:#x}, but that of {qp} is {own:#x}")
            }
            Problem::PKeyTable { sent, table } => {
                let table = listed(table.iter().map(|pkey| format!("{pkey:#06x}")), "and");
                write!(f, "its P_Key is {sent:#06x}, which nothing in that port's table accepts: {table}")
            }
            Problem::NotAMad => write!(f, "QP 1 takes only management datagrams"),
            Problem::OtherSender { qp, sender, peer } => {
                write!(f, "it comes from {sender}, but {qp} is connected to {peer}")
            }
            Problem::Ahead { qp, psn, expected } => {
                write!(f, "its PSN is {psn}, but {qp} expects {expected}")
            }
            Problem::Duplicate { qp, psn, expected } => {
                write!(f, "{qp} expects PSN {expected}, so it takes {psn} for a duplicate")
            }
            Problem::BrokenMessage(qp) => write!(f, "{qp} missed an earlier packet of this message"),
            Problem::Unawaited(psn) => write!(f, "no request waits for an answer to PSN {psn}"),
            Problem::AnswerMissing(psn) => write!(f, "the data for PSN {psn} should have come first"),
            Problem::OutOfTurn(name) => write!(f, "a {name} does not fit the message under way"),
            Problem::PacketSize { qp, length, mtu } => {
                write!(f, "a packet carries {length} bytes, but the `path_mtu` of {qp} is {mtu}")
            }
            Problem::NotOffered { operation, qp_type } => write!(f, "a {qp_type} QP cannot do a {operation}"),
            Problem::TooLong { length, what, most } => {
                write!(
                    f,
                    "the message has {}, but {what} is {}",
                    plural(*length, "byte"),
                    grouped((*most).into())
                )
            }
            Problem::NoReceive(queue) => write!(f, "{queue} has no receive posted"),
            Problem::ReceiveTooSmall { qp, room, needed, is_datagram, .. } => {
                let (room, needed) = (plural(*room, "byte"), grouped(*needed));
                write!(f, "the next receive of {qp} holds {room}, but the message needs at least {needed}")?;
                f.write_str(if *is_datagram { ", counting 40 for the GRH" } else { "" })
            }
            Problem::QpForbids { qp, missing } => write!(f, "the `qp_access_flags` of {qp} lack {missing}"),
            Problem::TooManyReads { qp, depth } => {
                write!(f, "{qp} has `max_dest_rd_atomic` = {depth}, and no slot for this READ or atomic")
            }
            Problem::Misaligned(address) => {
                write!(f, "an atomic's address must be a multiple of 8, and {address:#x} is not")
            }
            Problem::UnknownKey { name, key, .. } => write!(f, "no region has the {name} {key:#x}"),
            Problem::OtherDomain { mr, own, wanted } => {
                write!(f, "{mr} is in {own}, but the queue is in {wanted}")
            }
            Problem::RegionForbids { mr, missing } => write!(f, "{mr} was registered without {missing}"),
            Problem::OutOfBounds { mr, region, address, length } => write!(
                f,
                "the access covers {} from {address:#x}, but {mr} covers {} from {:#x}",
                plural((*length).into(), "byte"),
                grouped(region.length),
                region.address
            ),
            Problem::AnswerLost(why) => write!(f, "its answer was lost, because {why}"),
            Problem::Unanswered { retry_cnt, attempts: made } => {
                write!(f, "no acknowledgement came in {} (`retry_cnt` = {retry_cnt})", attempts(*retry_cnt))?;
                let last = made.last().filter(|_| !f.alternate());
                last.iter().try_for_each(|last| write!(f, "; the last failed because {}", last.problem))
            }
            Problem::NeverReady { rnr_retry, nanoseconds, last } => {
                let last = last.as_ref().filter(|_| !f.alternate());
                last.iter().try_for_each(|why| write!(f, "{why}; "))?;
                match rnr_retry {
                    0 => write!(f, "the sender gave up at once"),
                    _ => write!(
                        f,
                        "the sender gave up after {}, {} apart",
                        attempts(*rnr_retry),
                        duration(*nanoseconds)
                    ),
                }
            }
        }
    }
}

fn attempts(retries: u8) -> String {
    plural(u64::from(retries) + 1, "attempt")
}
