//! What the kernel keeps for a process: its file descriptors, and what its threads are blocked on.

use std::collections::BTreeMap;

use crate::cm::Handle;
use crate::verbs::{ContextId, Object};

/// 0, 1 and 2 are the standard streams, which the C library handles.
const FIRST_DESCRIPTOR: u32 = 3;

/// What a descriptor leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Commands(ContextId),
    /// Those of a completion channel, or a context's asynchronous ones.
    Events(Object),
    /// An rdma_cm event channel.
    CmEvents,
    /// A port that libibumad has opened.
    Mads,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Descriptor {
    pub source: Source,
    pub is_nonblocking: bool,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Descriptors(BTreeMap<u32, Descriptor>);

/// What ends a thread's wait.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Awaited {
    /// Any of these descriptors.
    Readable(Vec<u32>),
    Acknowledgements(Object),
    CmAcknowledgements(Handle),
}

impl Descriptors {
    /// Takes the lowest free number.
    pub fn open(&mut self, source: Source) -> u32 {
        let mut number = FIRST_DESCRIPTOR;
        while self.0.contains_key(&number) {
            number += 1;
        }
        self.0.insert(number, Descriptor { source, is_nonblocking: false });
        number
    }

    pub fn close_all_of(&mut self, object: Object) {
        self.0.retain(|_, descriptor| match descriptor.source {
            Source::Commands(context) => object != context.into(),
            Source::Events(source) => object != source,
            Source::CmEvents | Source::Mads => true,
        });
    }

    pub fn close(&mut self, number: u32) {
        self.0.remove(&number);
    }

    pub fn is_standard(number: u32) -> bool {
        number < FIRST_DESCRIPTOR
    }

    pub fn get(&self, number: u32) -> Option<&Descriptor> {
        self.0.get(&number)
    }

    pub fn get_mut(&mut self, number: u32) -> Option<&mut Descriptor> {
        self.0.get_mut(&number)
    }

    /// The descriptor for the events of `source`, and whether it has `O_NONBLOCK`.
    pub fn of_events(&self, source: Object) -> Option<(u32, bool)> {
        let found = self.0.iter().find(|(_, descriptor)| descriptor.source == Source::Events(source));
        found.map(|(&number, descriptor)| (number, descriptor.is_nonblocking))
    }
}
