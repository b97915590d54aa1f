//! Work requests: what a program asks its adapter to do.

use super::AhId;
use crate::aside::Origin;
use crate::wire::Atomic;

/// `struct ibv_sge`: a piece of a local buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sge {
    pub address: u64,
    pub length: u32,
    pub lkey: u32,
}

pub(crate) fn total_length(sges: &[Sge]) -> u64 {
    sges.iter().map(|sge| u64::from(sge.length)).sum()
}

bitflags::bitflags! {
    /// `enum ibv_send_flags`. A request is inline if its [`Data`] is.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SendFlags: u32 {
        /// Do not start until every earlier READ and atomic has finished.
        const FENCE = 1;
        const SIGNALED = 1 << 1;
        const SOLICITED = 1 << 2;
    }
}

/// What a send request does. Immediate data is a number, as `ntohl` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    Send {
        immediate: Option<u32>,
    },
    /// A SEND on a UD QP.
    Datagram {
        ah: AhId,
        remote_qpn: u32,
        remote_qkey: u32,
        immediate: Option<u32>,
    },
    Write {
        address: u64,
        rkey: u32,
        immediate: Option<u32>,
    },
    Read {
        address: u64,
        rkey: u32,
    },
    Atomic {
        address: u64,
        rkey: u32,
        operation: Atomic,
    },
}

impl Operation {
    /// Whether the responder answers with data, and so must keep a slot for it.
    pub(crate) fn fetches(self) -> bool {
        matches!(self, Operation::Read { .. } | Operation::Atomic { .. })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Operation::Send { immediate: None } | Operation::Datagram { immediate: None, .. } => "SEND",
            Operation::Send { .. } | Operation::Datagram { .. } => "SEND_WITH_IMM",
            Operation::Write { immediate: None, .. } => "WRITE",
            Operation::Write { .. } => "WRITE_WITH_IMM",
            Operation::Read { .. } => "READ",
            Operation::Atomic { operation: Atomic::CompareSwap { .. }, .. } => "CMP_AND_SWP",
            Operation::Atomic { operation: Atomic::FetchAdd { .. }, .. } => "FETCH_AND_ADD",
        }
    }
}

/// Where a send request's bytes are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// In registered memory, which the adapter uses when it gets to the request.
    Registered(Vec<Sge>),
    /// In the request itself.
    Inline(Vec<u8>),
}

impl Data {
    pub(crate) fn length(&self) -> u64 {
        match self {
            Data::Registered(sges) => total_length(sges),
            Data::Inline(bytes) => bytes.len() as u64,
        }
    }

    pub(crate) fn sges(&self) -> &[Sge] {
        match self {
            Data::Registered(sges) => sges,
            Data::Inline(_) => &[],
        }
    }
}

/// `struct ibv_send_wr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SendRequest {
    pub wr_id: u64,
    pub operation: Operation,
    pub data: Data,
    pub flags: SendFlags,
    pub(crate) origin: Origin,
}

impl SendRequest {
    /// A signaled request.
    pub fn new(wr_id: u64, operation: Operation, data: Data) -> SendRequest {
        SendRequest { wr_id, operation, data, flags: SendFlags::SIGNALED, origin: Origin::default() }
    }
}

/// `struct ibv_recv_wr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecvRequest {
    pub wr_id: u64,
    pub sges: Vec<Sge>,
    pub(crate) origin: Origin,
}

impl RecvRequest {
    pub fn new(wr_id: u64, sges: Vec<Sge>) -> RecvRequest {
        RecvRequest { wr_id, sges, origin: Origin::default() }
    }
}
