//! Why a verb failed: the errno that the program gets, and the explanation that it does not.

use std::collections::BTreeSet;
use std::fmt;

use super::{Access, DeviceKind, GidEntry, Mtu, Object, ObjectKind, QpMask, QpState, QpType, Transition};

const ENOMEM: i32 = 12;
const EBUSY: i32 = 16;
const EINVAL: i32 = 22;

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
        gids: Vec<GidEntry>,
    },
    /// The index is that of an empty slot, or past the table.
    NoSuchGid {
        field: &'static str,
        index: u32,
        gids: Vec<GidEntry>,
    },
}

impl Refusal {
    /// The Linux error number.
    pub fn errno(&self) -> i32 {
        match self {
            Refusal::Exhausted { .. } => ENOMEM,
            Refusal::Busy { .. } => EBUSY,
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
                let users = users.iter().map(Object::to_string).chain(others).collect();
                write!(f, "{object} is still used by {}", list(users, "and"))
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
            Refusal::NoTransition { from, to } if from == to => {
                write!(
                    f,
                    "a QP in {from} can be modified only by moving it on, with IBV_QP_STATE and a new qp_state"
                )
            }
            Refusal::NoTransition { from, to } => {
                let targets = Transition::targets(*from).map(|state| state.to_string()).collect();
                write!(f, "a QP cannot go from {from} to {to}, only to {}", list(targets, "or"))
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
            Refusal::NeedsGlobalRoute { field, gids } => {
                write!(
                    f,
                    "{field} is 0, but RoCE has no LIDs: set it to 1 and fill in grh; {}",
                    gid_table(gids)
                )
            }
            Refusal::NoSuchGid { field, index, gids } => {
                write!(f, "{field} is {index}, where the port has no GID; {}", gid_table(gids))
            }
        }
    }
}

fn gid_table(gids: &[GidEntry]) -> String {
    let entries = gids.iter().enumerate().map(|(index, entry)| format!("[{index}] {entry}")).collect();
    format!("the GID table holds {}", list(entries, "and"))
}

/// "a, b and c".
fn list(mut items: Vec<String>, conjunction: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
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
