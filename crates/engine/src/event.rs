//! What happens during a step. Events are not part of the state.

use cvm::Span;

use crate::aside::{Origin, Site};
use crate::cm::{CepId, Change, ListenError, ListenKey, Misuse, ObjectId, Overlap};
use crate::diagnose::{Finding, Why};
use crate::fabric::Traffic;
use crate::mad::{Delivery, RequestId};
use crate::thread::Thread;
use crate::verbs::{Object, Operation};

#[derive(Clone, Debug)]
pub(crate) enum Event {
    /// The C on this host did something.
    Program(usize, cvm::Event),
    Output {
        host: usize,
        descriptor: i32,
        bytes: Vec<u8>,
    },
    Verb {
        label: &'static str,
        clause: String,
    },
    /// What a step means to a protocol or a kernel. It is told in place of the calls and packets that it is made of.
    Told {
        label: String,
        clause: String,
    },
    /// What a call will lead to, as a clause. It goes among the step's notes, which a lesson can hide.
    Remark(String),
    /// A post has read the field at this address.
    Copied {
        address: u64,
    },
    Refused {
        function: String,
        errno: i32,
        why: Why,
        site: Site,
    },
    Finding(Box<Finding>),
    Posted(Posted),
    Mad(MadEvent),
    CmEventTaken {
        host: usize,
        name: &'static str,
    },
    PKeyRead {
        host: usize,
        index: u16,
    },
    /// A poll, as a clause.
    FoundNothing(String),
    Traffic {
        nanoseconds: u64,
        traffic: Traffic,
    },
    /// What a kernel service did about a packet or a timer, as a clause.
    Service(String),
    /// A kernel service's timer ran out, as a clause.
    Alarm(String),
    /// Hostile timing holds somebody up, as a clause.
    HeldUp(String),
    /// How an earlier call has turned out, if badly.
    Outcome {
        site: Site,
        message: String,
    },
    Object {
        change: Change,
        cause: Cause,
    },
    Misuse {
        misuse: Misuse,
        cause: Cause,
    },
    Endpoint(EndpointEvent),
    Lock {
        acquired: bool,
    },
    /// A thread is about to enter a function at which the scenario lets another thread run.
    Window {
        function: &'static str,
    },
    Waits {
        reason: &'static str,
    },
    Slept,
    TimerFired {
        thread: Thread,
        reason: &'static str,
    },
    ThreadEnded,
    Exited(i32),
}

/// A work request that a queue has taken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posted {
    pub queue: Object,
    pub wr_id: u64,
    /// `None` for a receive.
    pub operation: Option<Operation>,
    pub length: u64,
    pub is_inline: bool,
    pub is_signaled: bool,
    pub origin: Origin,
}

/// What a program has done with a MAD.
#[derive(Clone, Debug)]
pub(crate) enum MadEvent {
    Sent { id: RequestId, written_tid: u64 },
    Read(Delivery),
}

/// The call behind a change to an object.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cause {
    /// `None` for the stack's own worker.
    pub call: Option<(cvm::ThreadId, Span)>,
    /// Set while an endpoint's destroy callback runs.
    pub endpoint: Option<CepId>,
}

#[derive(Clone, Debug)]
pub(crate) enum EndpointEvent {
    Created {
        cep: CepId,
        owner: ObjectId,
    },
    /// `nearest` is the listen that it came closest to clashing with.
    Listening {
        cep: CepId,
        key: ListenKey,
        nearest: Option<(CepId, Overlap)>,
    },
    ListenRefused {
        cep: CepId,
        key: ListenKey,
        error: ListenError,
    },
    Failed {
        function: &'static str,
        error: ListenError,
    },
    Destroyed {
        cep: CepId,
        deferred: bool,
    },
    /// A connection request arrived, and found this listen if any.
    Request {
        service: u64,
        found: Option<(CepId, ObjectId)>,
    },
}

/// Receives the events of a step.
pub(crate) trait Sink {
    /// Whether to narrate. When false, most events are never built.
    fn listening(&self) -> bool;

    /// Whether output, traffic, refusals and notes are wanted even without narration.
    fn wants_explanations(&self) -> bool {
        self.listening()
    }

    fn event(&mut self, event: Event);
}

/// For runs that nobody watches.
pub(crate) struct Silent;

impl Sink for Silent {
    fn listening(&self) -> bool {
        false
    }

    fn event(&mut self, _: Event) {}
}

/// Keeps the events that are built even without narration.
#[derive(Default)]
pub(crate) struct Gist(pub Vec<Event>);

impl Sink for Gist {
    fn listening(&self) -> bool {
        false
    }

    fn wants_explanations(&self) -> bool {
        true
    }

    fn event(&mut self, event: Event) {
        self.0.push(event);
    }
}

impl Sink for Vec<Event> {
    fn listening(&self) -> bool {
        true
    }

    fn event(&mut self, event: Event) {
        self.push(event);
    }
}
