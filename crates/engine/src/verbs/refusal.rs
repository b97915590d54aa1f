//! Why a verb failed: the errno that the program gets, and the explanation that it does not.

use std::collections::BTreeSet;
use std::fmt;

use super::{
    Access, DeviceKind, Gid, GidEntry, Mtu, Object, ObjectKind, PAGE_SIZE, QpId, QpMask, QpState, QpType,
    SrqId, Transition,
};
use crate::errno::{EBUSY, EINVAL, ENODATA, ENOMEM, EPERM};
use crate::words::{grouped, listed, plural};

/// How many of an object's users a refusal names.
const USERS_NAMED: usize = 4;

/// A call that the adapter turned down. Fields are named as C names them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The value is beyond what this device can do.
    TooLarge {
        field: &'static str,
        value: u64,
        largest: u64,
        device: DeviceKind,
    },
    /// The value names nothing, or is not one of its field's codes.
    OutOfRange {
        field: &'static str,
        value: i64,
        least: i64,
        most: i64,
    },
    /// The adapter holds as many objects of this kind as it can.
    Exhausted {
        kind: ObjectKind,
        limit: u32,
    },
    /// `users` are the first few of the `count` objects that still depend on this one.
    Busy {
        object: Object,
        users: Vec<Object>,
        count: usize,
    },
    NoSuchObject(Object),
    /// The two were made through different contexts.
    OtherContext(Object, Object),
    /// These rights were asked for without `LOCAL_WRITE`.
    NeedsLocalWrite(Access),
    UnknownAccess(Access),
    /// The region covers no page, or runs past the end of the address space.
    BadRange {
        address: u64,
        length: u64,
    },
    /// The region's `pages`, with those `pinned` already, are more than the `limit` in bytes allows.
    LockedMemory {
        length: u64,
        pages: u64,
        pinned: u64,
        limit: u64,
    },
    NoTransition {
        from: QpState,
        to: QpState,
    },
    /// The transition exists, but not with these attributes.
    WrongMask {
        qp_type: QpType,
        from: QpState,
        to: QpState,
        missing: QpMask,
        extra: QpMask,
    },
    WrongCurrentState {
        given: QpState,
        actual: QpState,
    },
    /// `path_mtu` is not a code of `enum ibv_mtu`, or is above the device's largest.
    BadMtu {
        code: u32,
        largest: Mtu,
    },
    /// A RoCE path was given without a global route.
    NeedsGlobalRoute {
        field: &'static str,
    },
    /// The index is that of an empty slot, or past the table.
    NoSuchGid {
        field: &'static str,
        index: u32,
        is_in_table: bool,
    },
    /// On RoCE, the peer's GID is zero, or is not of the same IP version as the port's own.
    UnusableGid {
        dgid: Gid,
        own: GidEntry,
    },
    /// The bytes given as a datagram's header are not one that was addressed to this port.
    NotAGrh,
    /// The QP has not reached the state from which it takes such requests.
    TooEarly {
        qp: QpId,
        state: QpState,
        needed: QpState,
    },
    /// Every slot is held: by a request in progress, by one that waits for its own or a later completion
    /// to be polled, or by an unsignaled one that no completion follows yet.
    SendQueueFull {
        qp: QpId,
        unfinished: u32,
        unpolled: u32,
        unsignaled: u32,
    },
    ReceiveQueueFull {
        queue: Object,
        slots: u32,
    },
    TooManySendSges {
        given: u64,
        most: u32,
    },
    TooManyReceiveSges {
        given: u64,
        most: u32,
    },
    InlineTooLong {
        length: u64,
        most: u32,
    },
    CannotBeInline(&'static str),
    /// The buffer for an atomic's result has this many bytes.
    AtomicTooShort(u64),
    NotOnQpType {
        operation: &'static str,
        qp_type: QpType,
    },
    UsesSrq {
        qp: QpId,
        srq: SrqId,
    },
}

impl Refusal {
    /// The Linux error number.
    pub fn errno(&self) -> i32 {
        match self {
            Refusal::LockedMemory { limit: 0, .. } => EPERM,
            Refusal::Exhausted { .. }
            | Refusal::LockedMemory { .. }
            | Refusal::SendQueueFull { .. }
            | Refusal::ReceiveQueueFull { .. }
            | Refusal::TooManySendSges { .. }
            | Refusal::InlineTooLong { .. } => ENOMEM,
            Refusal::Busy { .. } => EBUSY,
            Refusal::NoSuchGid { is_in_table: true, .. } => ENODATA,
            _ => EINVAL,
        }
    }
}

pub(super) fn within(
    field: &'static str,
    value: impl Into<i64>,
    least: i64,
    most: impl Into<i64>,
) -> Result<(), Refusal> {
    let (value, most) = (value.into(), most.into());
    if (least..=most).contains(&value) {
        Ok(())
    } else {
        Err(Refusal::OutOfRange { field, value, least, most })
    }
}

pub(super) fn fits<T: Into<u64>>(
    device: DeviceKind,
    field: &'static str,
    value: T,
    largest: T,
) -> Result<(), Refusal> {
    let (value, largest) = (value.into(), largest.into());
    if value <= largest { Ok(()) } else { Err(Refusal::TooLarge { field, value, largest, device }) }
}

pub(super) fn unused(object: impl Into<Object>, users: &BTreeSet<Object>) -> Result<(), Refusal> {
    if users.is_empty() {
        return Ok(());
    }
    let named = users.iter().copied().take(USERS_NAMED).collect();
    Err(Refusal::Busy { object: object.into(), users: named, count: users.len() })
}

impl std::error::Error for Refusal {}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::TooLarge { field, value, largest, device } => {
                write!(f, "{field} is {value}, but the most that {} takes is {largest}", device.device_name())
            }
            Refusal::OutOfRange { field, value, least, most } if least == most => {
                write!(f, "{field} is {value}, but it can only be {least}")
            }
            Refusal::OutOfRange { field, value, least, most } => {
                write!(f, "{field} is {value}, but it must be from {least} to {most}")
            }
            Refusal::Exhausted { kind, limit } => {
                write!(f, "the adapter already has all its {limit} {kind}s")
            }
            Refusal::Busy { object, users, count } => {
                let others = (*count > users.len()).then(|| format!("{} more", count - users.len()));
                let users = users.iter().map(Object::to_string).chain(others);
                write!(f, "{object} is still used by {}", listed(users, "and"))
            }
            Refusal::NoSuchObject(object) => write!(f, "there is no {object}"),
            Refusal::OtherContext(one, other) => write!(f, "{one} and {other} belong to different contexts"),
            Refusal::NeedsLocalWrite(rights) => {
                write!(f, "access has {rights}, so it must also have {}", Access::LOCAL_WRITE)
            }
            Refusal::UnknownAccess(rights) => write!(f, "access has {rights}, which cannot be used here"),
            Refusal::BadRange { length: 0, .. } => write!(f, "length is 0, so there is no page to pin"),
            Refusal::BadRange { address, length } => {
                write!(
                    f,
                    "length is {length}, which from {address:#x} runs past the end of the address space"
                )
            }
            Refusal::LockedMemory { length, pages, pinned, limit } => {
                let [pages, pinned] = [pages, pinned].map(|pages| grouped(pages.saturating_mul(PAGE_SIZE)));
                write!(
                    f,
                    "the locked-memory limit is {}, and {pinned} are pinned already; ",
                    plural(*limit, "byte")
                )?;
                write!(f, "this call asks for {}, which in whole pages is {pages}", grouped(*length))
            }
            Refusal::NoTransition { from, to } if from == to => {
                write!(
                    f,
                    "a QP in {from} can be modified only by moving it on, with IBV_QP_STATE and a new qp_state"
                )
            }
            Refusal::NoTransition { from, to } => {
                let targets = Transition::targets(*from).map(|state| state.to_string());
                write!(f, "a QP cannot go from {from} to {to}, only to {}", listed(targets, "or"))
            }
            Refusal::WrongMask { qp_type, from, to, missing, extra } => {
                write!(f, "to take this {qp_type} QP from {from} to {to}, attr_mask ")?;
                match (missing.is_empty(), extra.is_empty()) {
                    (false, true) => write!(f, "must also have {missing}"),
                    (false, false) => write!(f, "must also have {missing}, and must not have {extra}"),
                    (true, _) if from == to => write!(
                        f,
                        "must not have {extra}; to change state, give IBV_QP_STATE and a new qp_state"
                    ),
                    (true, _) => write!(f, "must not have {extra}"),
                }
            }
            Refusal::WrongCurrentState { given, actual } => {
                write!(f, "cur_qp_state is {given}, but the QP is in {actual}")
            }
            Refusal::BadMtu { code, largest } => write!(
                f,
                "path_mtu is {code}, but it must be from IBV_MTU_256 (1) to IBV_MTU_{} ({})",
                largest.bytes(),
                *largest as u32
            ),
            Refusal::NeedsGlobalRoute { field } => {
                write!(f, "{field} is 0, but RoCE has no LIDs, and needs a GID")
            }
            Refusal::NoSuchGid { field, index, .. } => {
                write!(f, "{field} is {index}, where the port has no GID")
            }
            Refusal::UnusableGid { dgid, .. } if *dgid == Gid::default() => {
                write!(f, "grh.dgid is all zeros, but it must be the peer's GID")
            }
            Refusal::UnusableGid { dgid, own } => {
                write!(
                    f,
                    "grh.dgid is {dgid} and grh.sgid_index selects {own}, but both must be IPv4 or both IPv6"
                )
            }
            Refusal::NotAGrh => {
                write!(f, "grh does not hold the header of a datagram that came to this port")
            }
            Refusal::TooEarly { qp, state, needed } => {
                write!(f, "{qp} is in {state}, and takes such requests only from {needed} on")
            }
            Refusal::SendQueueFull { qp, unfinished, unpolled, unsignaled } => {
                let holders = [
                    (unfinished, "by requests in progress"),
                    (unpolled, "until a waiting completion is polled"),
                    (unsignaled, "by finished unsignaled requests, until a later signaled one is polled"),
                ];
                let held = holders.iter().filter(|(count, _)| **count > 0);
                match listed(held.map(|(count, why)| format!("{count} {why}")), "and").as_str() {
                    "" => write!(f, "{qp} has no send slots: cap.max_send_wr is 0"),
                    held => write!(f, "every send slot of {qp} is held: {held}"),
                }
            }
            Refusal::ReceiveQueueFull { queue, slots } => {
                write!(f, "{queue} has room for {}, and is full", plural((*slots).into(), "receive"))
            }
            Refusal::TooManySendSges { given, most } | Refusal::TooManyReceiveSges { given, most } => {
                write!(f, "num_sge is {}, but the queue was made for at most {most}", *given as i32)
            }
            Refusal::InlineTooLong { length, most } => {
                write!(
                    f,
                    "the request has {} inline, but cap.max_inline_data is {most}",
                    plural(*length, "byte")
                )
            }
            Refusal::CannotBeInline(operation) => write!(f, "a {operation} has no data to send inline"),
            Refusal::AtomicTooShort(length) => {
                write!(f, "an atomic returns 8 bytes, but its buffer has {length}")
            }
            Refusal::NotOnQpType { operation, qp_type } => write!(f, "a {qp_type} QP cannot use {operation}"),
            Refusal::UsesSrq { qp, srq } => {
                write!(f, "{qp} takes its receives from {srq}, so post them with ibv_post_srq_recv")
            }
        }
    }
}

/// Writes a set of flags as C would: `IBV_QP_STATE | IBV_QP_PORT`.
pub(super) fn write_flags(
    f: &mut fmt::Formatter<'_>,
    prefix: &str,
    flags: &impl bitflags::Flags<Bits = u32>,
) -> fmt::Result {
    let mut names = flags.iter_names();
    let mut terms: Vec<String> = names.by_ref().map(|(name, _)| format!("{prefix}{name}")).collect();
    match names.remaining().bits() {
        0 if terms.is_empty() => terms.push("0".into()),
        0 => {}
        unnamed => terms.push(format!("{unnamed:#x}")),
    }
    f.write_str(&terms.join(" | "))
}
