//! Work completions: how a request ended.

use std::fmt;
use std::rc::Rc;

use super::{Operation, QpId};
use crate::aside::{Aside, Origin};
use crate::transport::Problem;
use crate::wire::Atomic;

/// The statuses that the lab can produce. The numbers are those of `enum ibv_wc_status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WcStatus {
    Success = 0,
    LocalLength = 1,
    LocalQpOperation = 2,
    LocalProtection = 4,
    Flushed = 5,
    BadResponse = 7,
    LocalAccess = 8,
    RemoteInvalidRequest = 9,
    RemoteAccess = 10,
    RemoteOperation = 11,
    RetryExceeded = 12,
    RnrRetryExceeded = 13,
}

impl WcStatus {
    pub(crate) const ALL: [WcStatus; 12] = {
        use WcStatus::*;
        [
            Success,
            LocalLength,
            LocalQpOperation,
            LocalProtection,
            Flushed,
            BadResponse,
            LocalAccess,
            RemoteInvalidRequest,
            RemoteAccess,
            RemoteOperation,
            RetryExceeded,
            RnrRetryExceeded,
        ]
    };

    /// Its C name without `IBV_WC_`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            WcStatus::Success => "SUCCESS",
            WcStatus::LocalLength => "LOC_LEN_ERR",
            WcStatus::LocalQpOperation => "LOC_QP_OP_ERR",
            WcStatus::LocalProtection => "LOC_PROT_ERR",
            WcStatus::Flushed => "WR_FLUSH_ERR",
            WcStatus::BadResponse => "BAD_RESP_ERR",
            WcStatus::LocalAccess => "LOC_ACCESS_ERR",
            WcStatus::RemoteInvalidRequest => "REM_INV_REQ_ERR",
            WcStatus::RemoteAccess => "REM_ACCESS_ERR",
            WcStatus::RemoteOperation => "REM_OP_ERR",
            WcStatus::RetryExceeded => "RETRY_EXC_ERR",
            WcStatus::RnrRetryExceeded => "RNR_RETRY_EXC_ERR",
        }
    }
}

impl fmt::Display for WcStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IBV_WC_{} ({})", self.name(), *self as u32)
    }
}

/// The numbers are those of `enum ibv_wc_opcode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WcOpcode {
    Send,
    Write,
    Read,
    CompareSwap,
    FetchAdd,
    Recv = 128,
    RecvWriteWithImmediate,
}

impl WcOpcode {
    pub(crate) const ALL: [WcOpcode; 7] = {
        use WcOpcode::*;
        [Send, Write, Read, CompareSwap, FetchAdd, Recv, RecvWriteWithImmediate]
    };

    /// Its C name without `IBV_WC_`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            WcOpcode::Send => "SEND",
            WcOpcode::Write => "RDMA_WRITE",
            WcOpcode::Read => "RDMA_READ",
            WcOpcode::CompareSwap => "COMP_SWAP",
            WcOpcode::FetchAdd => "FETCH_ADD",
            WcOpcode::Recv => "RECV",
            WcOpcode::RecvWriteWithImmediate => "RECV_RDMA_WITH_IMM",
        }
    }

    pub(crate) fn of(operation: Operation) -> WcOpcode {
        match operation {
            Operation::Send { .. } | Operation::Datagram { .. } => WcOpcode::Send,
            Operation::Write { .. } => WcOpcode::Write,
            Operation::Read { .. } => WcOpcode::Read,
            Operation::Atomic { operation: Atomic::CompareSwap { .. }, .. } => WcOpcode::CompareSwap,
            Operation::Atomic { operation: Atomic::FetchAdd { .. }, .. } => WcOpcode::FetchAdd,
        }
    }

    /// What to call the request in a sentence.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            WcOpcode::Send => "SEND",
            WcOpcode::Write => "WRITE",
            WcOpcode::Read => "READ",
            WcOpcode::CompareSwap => "CMP_AND_SWP",
            WcOpcode::FetchAdd => "FETCH_AND_ADD",
            WcOpcode::Recv | WcOpcode::RecvWriteWithImmediate => "receive",
        }
    }
}

/// Who sent a datagram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DatagramSource {
    pub src_qp: u32,
    /// Zero on RoCE.
    pub slid: u16,
    pub sl: u8,
    /// Whether the buffer's first 40 bytes were filled in.
    pub has_grh: bool,
}

/// `struct ibv_wc`. After a failure, a program may rely only on `wr_id`, `status` and `qp`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Completion {
    pub wr_id: u64,
    pub status: WcStatus,
    pub opcode: WcOpcode,
    pub qp: QpId,
    pub byte_len: u32,
    pub immediate: Option<u32>,
    pub source: Option<DatagramSource>,
    /// The send slots that polling it frees: its own, and those of the unsignaled requests before it.
    pub(crate) frees: u32,
    pub(crate) origin: Origin,
    /// A send request's length, even if it failed.
    pub(crate) length: Aside<u64>,
    /// Where a receive's buffer starts, if the message lies in one piece there.
    pub(crate) buffer: Aside<Option<u64>>,
    pub(crate) cause: Aside<Option<Rc<Problem>>>,
}

impl Completion {
    pub(crate) fn new(qp: QpId, wr_id: u64, opcode: WcOpcode, origin: Origin) -> Completion {
        Completion {
            wr_id,
            status: WcStatus::Success,
            opcode,
            qp,
            byte_len: 0,
            immediate: None,
            source: None,
            frees: 0,
            origin,
            length: Aside(0),
            buffer: Aside(None),
            cause: Aside(None),
        }
    }

    /// Why it failed, which real hardware does not say.
    pub fn explanation(&self) -> Option<String> {
        self.cause.0.as_ref().map(ToString::to_string)
    }
}
