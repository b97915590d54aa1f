//! What the kernel keeps: each process's descriptors and files, and the TCP connections between hosts.

mod files;
mod names;
mod system;
pub(crate) mod tcp;

use std::collections::BTreeMap;

pub(crate) use files::{FileSystem, HOME, Inode, MOST_FILE_BYTES, MOST_FILES, OpenFile, absolute};
pub(crate) use names::Names;
pub(crate) use system::{Counter, Pipe, System, Watch};

use crate::cm::Handle;
use crate::verbs::{ContextId, Object};

pub(crate) const MOST_DESCRIPTORS: u32 = 1024;

/// The lowest number that `table` does not use, so that equal states get equal numbers.
pub(crate) fn free_key<T>(table: &BTreeMap<u32, T>) -> u32 {
    (0..)
        .zip(table.keys())
        .find(|(expected, key)| expected != *key)
        .map_or(table.len() as u32, |(free, _)| free)
}

bitflags::bitflags! {
    /// What `poll` reports. Reading and writing have two bits each.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Ready: u16 {
        const IN = 0x41;
        const OUT = 0x104;
        const ERROR = 8;
        const HUNG_UP = 0x10;
        const NOT_OPEN = 0x20;
        const PEER_FINISHED = 0x2000;
    }
}

impl Ready {
    pub fn only_if(self, holds: bool) -> Ready {
        if holds { self } else { Ready::empty() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Device {
    Null,
    Zero,
    Random,
}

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
    Input,
    /// The terminal's stream 1 or 2.
    Output(i32),
    Device(Device),
    Socket(tcp::SocketId),
    /// These are keys into the tables of the host's [`System`].
    File(u32),
    PipeReader(u32),
    PipeWriter(u32),
    Counter(u32),
    Epoll(u32),
}

impl Source {
    pub fn is_of_rdma(self) -> bool {
        matches!(self, Source::Commands(_) | Source::Events(_) | Source::CmEvents | Source::Mads)
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Descriptor {
    pub source: Source,
    pub is_nonblocking: bool,
    pub closes_on_exec: bool,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Descriptors(BTreeMap<u32, Descriptor>);

impl Default for Descriptors {
    fn default() -> Self {
        let mut descriptors = Self(BTreeMap::new());
        for source in [Source::Input, Source::Output(1), Source::Output(2)] {
            descriptors.open(source);
        }
        descriptors
    }
}

/// What ends a thread's wait.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Awaited {
    Readable(u32),
    /// Any of these conditions, each on its descriptor.
    Ready(Vec<(u32, Ready)>),
    Acknowledgements(Object),
    CmAcknowledgements(Handle),
    /// News of one of its connections.
    AccessLayer,
}

impl Descriptors {
    /// Takes the lowest free number.
    pub fn open(&mut self, source: Source) -> u32 {
        let number = free_key(&self.0);
        self.insert(
            number,
            Descriptor { source, is_nonblocking: false, closes_on_exec: source.is_of_rdma() },
        );
        number
    }

    pub fn insert(&mut self, number: u32, descriptor: Descriptor) {
        self.0.insert(number, descriptor);
    }

    pub fn lowest_free(&self, least: u32) -> u32 {
        (least..).find(|number| !self.0.contains_key(number)).unwrap_or(least)
    }

    /// The error is the reason for `EMFILE`.
    pub fn check_room_for(&self, more: usize) -> Result<(), String> {
        let fits = self.0.len() + more <= MOST_DESCRIPTORS as usize;
        fits.then_some(())
            .ok_or_else(|| format!("the process has used up its {MOST_DESCRIPTORS} descriptors"))
    }

    pub fn numbers(&self) -> Vec<u32> {
        self.0.keys().copied().collect()
    }

    pub fn leads_to(&self, source: Source) -> bool {
        self.0.values().any(|descriptor| descriptor.source == source)
    }

    /// The descriptor's duplicates share the flag.
    pub fn set_nonblocking(&mut self, number: u32, is_nonblocking: bool) {
        let source =
            self.get(number).map(|descriptor| descriptor.source).filter(|source| !source.is_of_rdma());
        for (&other, descriptor) in &mut self.0 {
            if other == number || Some(descriptor.source) == source {
                descriptor.is_nonblocking = is_nonblocking;
            }
        }
    }

    pub fn all_of(&self, object: Object) -> Vec<u32> {
        let is_its = |source| match source {
            Source::Commands(context) => object == context.into(),
            Source::Events(source) => object == source,
            _ => false,
        };
        self.0.iter().filter(|(_, descriptor)| is_its(descriptor.source)).map(|(number, _)| *number).collect()
    }

    pub fn close(&mut self, number: u32) {
        self.0.remove(&number);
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
