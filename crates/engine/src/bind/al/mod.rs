//! `iba/ib_al.h`: the access layer's objects, endpoints and spin locks.

mod endpoints;
mod objects;
mod peers;
mod spinlock;

use std::collections::{BTreeMap, VecDeque};

use cvm::{Call, Fault, FaultKind, Span, ThreadId};

use super::{Context, Native};
use crate::cm::{CepId, Destruction, ListenTable, ObjectId, Objects};

const HEADER: &str = "iba/ib_al.h";

pub(super) const TABLES: [&[Native]; 4] =
    [objects::NATIVES, endpoints::NATIVES, peers::NATIVES, spinlock::NATIVES];

/// `ib_api_status_t`
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    InsufficientResources = 1,
    InvalidParameter = 3,
    InvalidSetting = 4,
    InvalidState = 5,
    InvalidHandle = 6,
}

/// Where an object lives in the program's memory.
#[derive(Clone, Hash)]
struct Binding {
    address: u64,
    /// The C function to call when destruction begins, or 0.
    hook: u64,
    /// Blamed for the free, which no line of C asks for.
    constructed_at: Span,
}

/// The connection manager's state, and its ties to one process.
#[derive(Clone, Default, Hash)]
pub(crate) struct AccessLayer {
    pub objects: Objects,
    pub listens: ListenTable,
    bindings: BTreeMap<ObjectId, Binding>,
    /// Destroys in progress; a hook may start another, so each thread has a stack.
    destructions: BTreeMap<ThreadId, Vec<Destruction>>,
    /// Callbacks of destroyed endpoints, held until their last up-call ends.
    deferred_callbacks: BTreeMap<CepId, u64>,
    /// The endpoint whose destroy callback each thread is running.
    in_callback: BTreeMap<ThreadId, CepId>,
    news: VecDeque<peers::News>,
}

impl AccessLayer {
    /// The object whose `al_obj_t` is at `address`.
    fn object_at(&self, call: &Call, address: u64) -> Result<ObjectId, Fault> {
        call.memory().check(address, 1, true)?;
        let found = self.bindings.iter().find(|(_, binding)| binding.address == address);
        found.map(|(id, _)| *id).ok_or_else(|| {
            Fault::new(FaultKind::Memory, "this `al_obj_t` has not been through `construct_al_obj`")
        })
    }

    fn address_of(&self, object: ObjectId) -> Result<u64, Fault> {
        self.bindings.get(&object).map(|binding| binding.address).ok_or_else(|| {
            Fault::new(
                FaultKind::Memory,
                format!("use after free: a CEP calls up into {object}, which was freed"),
            )
        })
    }

    pub fn has_news(&self) -> bool {
        !self.news.is_empty()
    }

    pub fn constructed_at(&self, object: ObjectId) -> Option<Span> {
        self.bindings.get(&object).map(|binding| binding.constructed_at)
    }
}

impl Context<'_> {
    fn access_layer(&mut self) -> &mut AccessLayer {
        &mut self.stack.access_layer
    }

    fn object_argument(&self, call: &Call, index: usize) -> Result<ObjectId, Fault> {
        self.stack.access_layer.object_at(call, call.arg(index)?)
    }
}
