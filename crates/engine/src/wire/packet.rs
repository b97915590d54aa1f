//! What a packet says.

use super::Route;
use super::ipoib::Arp;
use super::mad::{METHOD_TRAP, Mad};

/// The RNR timer's codes, in units of 10 µs. Code 0 is the longest.
const RNR_TIMES: [u32; 32] = [
    65536, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048,
    3072, 4096, 6144, 8192, 12288, 16384, 24576, 32768, 49152,
];

pub(crate) fn rnr_nanoseconds(code: u8) -> u64 {
    u64::from(RNR_TIMES[usize::from(code & 31)]) * 10_000
}

/// One packet, without the lengths, padding and CRCs that follow from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packet {
    pub route: Route,
    pub service: Service,
    pub pkey: u16,
    pub destination_qp: u32,
    pub psn: u32,
    pub solicited: bool,
    pub ack_request: bool,
    pub body: Body,
    pub payload: Vec<u8>,
}

/// The transport service. The numbers are the top bits of the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Service {
    Rc = 0x00,
    Uc = 0x20,
    Ud = 0x60,
}

/// The operation, with its extended headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Body {
    Send {
        part: Part,
        immediate: Option<u32>,
    },
    Datagram {
        qkey: u32,
        source_qp: u32,
        immediate: Option<u32>,
    },
    /// Only the first packet names the target.
    Write {
        part: Part,
        target: Option<Remote>,
        immediate: Option<u32>,
    },
    ReadRequest(Remote),
    ReadResponse {
        part: Part,
        msn: u32,
    },
    Atomic {
        address: u64,
        rkey: u32,
        operation: Atomic,
    },
    Acknowledge {
        syndrome: Syndrome,
        msn: u32,
    },
    AtomicAcknowledge {
        original: u64,
        msn: u32,
    },
}

/// Where in its message a packet stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    First,
    Middle,
    Last,
    Only,
}

/// Bytes in the responder's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Remote {
    pub address: u64,
    pub rkey: u32,
    pub length: u32,
}

/// An operation on eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    CompareSwap { compare: u64, swap: u64 },
    FetchAdd { add: u64 },
}

/// What an acknowledgement says of its PSN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syndrome {
    Ack,
    /// Receiver not ready, with the code of the time to wait.
    Rnr(u8),
    Nak(Nak),
}

/// The numbers are the codes on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nak {
    Sequence,
    InvalidRequest,
    RemoteAccess,
    RemoteOperation,
}

impl Part {
    pub(crate) fn of(is_first: bool, is_last: bool) -> Part {
        match (is_first, is_last) {
            (true, true) => Part::Only,
            (true, false) => Part::First,
            (false, true) => Part::Last,
            (false, false) => Part::Middle,
        }
    }

    pub(crate) fn starts(self) -> bool {
        matches!(self, Part::First | Part::Only)
    }

    pub(crate) fn ends(self) -> bool {
        matches!(self, Part::Last | Part::Only)
    }

    fn name(self) -> &'static str {
        ["First", "Middle", "Last", "Only"][self as usize]
    }
}

impl Service {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Service::Rc => "RC",
            Service::Uc => "UC",
            Service::Ud => "UD",
        }
    }
}

impl Syndrome {
    pub(super) fn code(self) -> u8 {
        /// In an ACK, this credit count says that the responder does not count credits.
        const NO_CREDIT_COUNT: u8 = 0x1f;
        match self {
            Syndrome::Ack => NO_CREDIT_COUNT,
            Syndrome::Rnr(timer) => 0x20 | timer & 0x1f,
            Syndrome::Nak(nak) => 0x60 | nak as u8,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Syndrome::Ack => "ACK",
            Syndrome::Rnr(_) => "RNR NAK",
            Syndrome::Nak(Nak::Sequence) => "NAK (sequence)",
            Syndrome::Nak(Nak::InvalidRequest) => "NAK (invalid request)",
            Syndrome::Nak(Nak::RemoteAccess) => "NAK (access)",
            Syndrome::Nak(Nak::RemoteOperation) => "NAK (operation)",
        }
    }
}

impl Body {
    /// Whether it is for the requester's half of a QP.
    pub(crate) fn is_response(&self) -> bool {
        matches!(self, Body::ReadResponse { .. } | Body::Acknowledge { .. } | Body::AtomicAcknowledge { .. })
    }

    /// Whether it is the last packet of a request.
    pub(crate) fn ends_request(&self) -> bool {
        match self {
            Body::Send { part, .. } | Body::Write { part, .. } => part.ends(),
            other => !other.is_response(),
        }
    }

    pub(crate) fn immediate(&self) -> Option<u32> {
        match *self {
            Body::Send { immediate, .. }
            | Body::Datagram { immediate, .. }
            | Body::Write { immediate, .. } => immediate,
            _ => None,
        }
    }
}

impl Packet {
    /// The first byte of the base transport header.
    pub fn opcode(&self) -> u8 {
        let with_immediate = u8::from(self.body.immediate().is_some());
        let of_part = |part| match part {
            Part::First => 0,
            Part::Middle => 1,
            Part::Last => 2 + with_immediate,
            Part::Only => 4 + with_immediate,
        };
        let operation = match self.body {
            Body::Send { part, .. } => of_part(part),
            Body::Datagram { .. } => of_part(Part::Only),
            Body::Write { part, .. } => 6 + of_part(part),
            Body::ReadRequest(_) => 12,
            Body::ReadResponse { part, .. } => 13 + part as u8,
            Body::Acknowledge { .. } => 17,
            Body::AtomicAcknowledge { .. } => 18,
            Body::Atomic { operation: Atomic::CompareSwap { .. }, .. } => 19,
            Body::Atomic { operation: Atomic::FetchAdd { .. }, .. } => 20,
        };
        self.service as u8 | operation
    }

    /// Whether it goes from QP0 to QP0.
    pub(crate) fn is_smp(&self) -> bool {
        self.destination_qp == 0 && matches!(self.body, Body::Datagram { source_qp: 0, .. })
    }

    /// The notice that it carries, if it is a trap for the subnet manager.
    pub(crate) fn trap(&self) -> Option<Mad> {
        self.is_smp().then(|| Mad::of(self))?.filter(|mad| mad.method() == METHOD_TRAP)
    }

    /// Its operation in a few words, such as "SEND First" or "RNR NAK".
    pub fn name(&self) -> String {
        let immediate = if self.body.immediate().is_some() { " + Imm" } else { "" };
        match self.body {
            Body::Send { part, .. } => format!("SEND {}{immediate}", part.name()),
            Body::Datagram { .. } => match (Mad::of(self), Arp::of(self)) {
                (Some(mad), _) => mad.name(),
                (_, Some(arp)) => if arp.is_reply { "ARP reply" } else { "ARP request" }.into(),
                _ => format!("UD SEND{immediate}"),
            },
            Body::Write { part, .. } => format!("WRITE {}{immediate}", part.name()),
            Body::ReadRequest(_) => "READ Request".into(),
            Body::ReadResponse { part, .. } => format!("READ Response {}", part.name()),
            Body::Atomic { operation: Atomic::CompareSwap { .. }, .. } => "Compare & Swap".into(),
            Body::Atomic { operation: Atomic::FetchAdd { .. }, .. } => "Fetch & Add".into(),
            Body::Acknowledge { syndrome, .. } => syndrome.name().into(),
            Body::AtomicAcknowledge { .. } => "Atomic ACK".into(),
        }
    }
}
