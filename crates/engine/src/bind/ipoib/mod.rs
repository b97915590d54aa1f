//! `lab/ipoib.h`: an IPoIB interface whose driver is C, and the peers that talk to it.

mod driver;
mod harness;
mod network;
mod threads;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use cvm::{Call, Fault, FaultKind, Flow, ThreadId};
use serde::Deserialize;

pub(crate) use driver::layout;
pub(crate) use words::{Namer, id_text};

use super::connections::Client;
use super::{Context, Native};
use crate::cm::ConnectionId;
use crate::ipoib::{Below, Interface, Memory, Node, RingId, Timer};
use crate::shared::Shared;
use crate::verbs::{Adapter, Refusal};

pub(super) const TABLES: [&[Native]; 3] = [driver::NATIVES, harness::NATIVES, threads::NATIVES];

const fn native(
    prototype: &'static str,
    handler: fn(&mut Call, &mut Context) -> Result<Flow, Fault>,
) -> Native {
    Native { header: "lab/ipoib.h", prototype, handler }
}

/// Something that has happened in a run, which a goal can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sighting {
    PostedWrongSlot,
    PostedForeignBuffer,
    PostedTornList,
    PostedNoBuffer,
    FreedWhilePosted,
    WroteFreedMemory,
    WroteForeignMemory,
    SweptConnection,
}

/// The interface of the first host. Every other host of the fabric is a peer.
#[derive(Clone, Hash)]
pub(crate) struct Ipoib {
    pub interface: Shared<Interface>,
    pub(super) peers: Shared<Vec<Shared<Node>>>,
    /// The driver's functions.
    fill: u64,
    receive: u64,
    workers: Vec<ThreadId>,
    napi: ThreadId,
    /// Whether a wrong post stops the run, and not only the damage that it leads to.
    audits_posts: bool,
    /// Where C finds each ring, and its private bytes.
    mirrors: Shared<BTreeMap<RingId, [u64; 2]>>,
    /// The ring that each thread has been called for.
    pub in_hand: BTreeMap<ThreadId, RingId>,
    pub postings: BTreeMap<ThreadId, driver::Posting>,
    /// What the driver allocated as the interface came up, which lasts as long as that does.
    lasting: Shared<Vec<u64>>,
    pub sightings: BTreeSet<Sighting>,
}

impl Ipoib {
    /// The memory of a host's kernel, if `address` is there.
    pub fn memory(&self, host: usize, address: u64) -> Option<&Memory> {
        match host.checked_sub(1) {
            Some(peer) => Some(&*self.peers.get(peer)?.interface.memory),
            None => Memory::is_kernel(address).then_some(&*self.interface.memory),
        }
    }

    pub fn write(&mut self, host: usize, address: u64, bytes: &[u8]) {
        match host.checked_sub(1) {
            Some(peer) => self.peers[peer].interface.memory.write(address, bytes),
            None => self.interface.memory.write(address, bytes),
        }
    }

    /// Whether a heap block is the kernel's to keep.
    pub fn keeps(&self, address: u64) -> bool {
        self.lasting.iter().chain(self.mirrors.values().flatten()).any(|&kept| kept == address)
    }

    /// The `struct rx_ring` that `thread` has been called for. No other thread may change it meanwhile.
    pub fn own_block(&self, thread: ThreadId) -> Option<u64> {
        Some(self.mirrors.get(self.in_hand.get(&thread)?)?[0])
    }

    /// Whether a kernel thread has a piece of work to begin. `None` for any other thread.
    pub fn has_work_for(&self, thread: ThreadId, adapter: &Adapter) -> Option<bool> {
        match thread == self.napi {
            true => Some(self.interface.needs_poll(adapter)),
            false => self.workers.contains(&thread).then(|| self.request_for(thread).is_some()),
        }
    }

    /// Requests arrive on the workers' CPUs in turn.
    fn request_for(&self, worker: ThreadId) -> Option<ConnectionId> {
        let turn = |id: ConnectionId| (id.ordinal() as usize).saturating_sub(1) % self.workers.len();
        self.interface.requests.iter().copied().find(|&id| self.workers[turn(id)] == worker)
    }

    pub fn is_busy(&self, adapter: &Adapter) -> bool {
        !self.interface.requests.is_empty() || self.interface.needs_poll(adapter)
    }

    /// The timers of every host, but for the first host's CM.
    pub(super) fn timers(&self) -> impl Iterator<Item = (u64, usize, Timer)> {
        let of_peers = (1..)
            .zip(self.peers.iter())
            .flat_map(|(host, peer)| peer.timers().map(move |(left, timer)| (left, host, timer)));
        self.interface.next_sweep.map(|left| (left, 0, Timer::Sweep)).into_iter().chain(of_peers)
    }

    pub(super) fn elapse(&mut self, nanoseconds: u64) {
        self.interface.elapse(nanoseconds);
        self.peers.iter_mut().for_each(|peer| peer.elapse(nanoseconds));
    }
}

fn not_up() -> Fault {
    Fault::unmodelled("this call before `lab_ipoib_up` has brought the interface up")
}

/// The model asks only for what is allowed, so the adapter has run out of something.
fn exhausted(refusal: Refusal) -> Fault {
    Fault::new(FaultKind::Limit, format!("the IPoIB interface cannot go on: {refusal}"))
}

impl Context<'_> {
    fn ipoib(&self) -> Result<&Ipoib, Fault> {
        self.stack.ipoib.as_deref().ok_or_else(not_up)
    }

    fn ipoib_mut(&mut self) -> Result<&mut Ipoib, Fault> {
        self.stack.ipoib.as_deref_mut().ok_or_else(not_up)
    }

    fn with_interface<T>(
        &mut self,
        work: impl FnOnce(&mut Interface, &mut Below<Client>) -> Result<T, Refusal>,
    ) -> Result<T, Fault> {
        let ipoib = self.stack.ipoib.as_deref_mut().ok_or_else(not_up)?;
        let (adapter, cm) = (self.fabric.adapter_mut(self.host), &mut *self.stack.connections);
        work(&mut ipoib.interface, &mut Below { adapter, cm, owner: Client::Ipoib }).map_err(exhausted)
    }

    fn with_peer(
        &mut self,
        host: usize,
        work: impl FnOnce(&mut Node, &mut Adapter) -> Result<(), Refusal>,
    ) -> Result<(), Fault> {
        let ipoib = self.stack.ipoib.as_deref_mut().ok_or_else(not_up)?;
        work(&mut ipoib.peers[host - 1], self.fabric.adapter_mut(host)).map_err(exhausted)
    }

    /// Narrates with the names of hosts and buffers at hand.
    fn tell_of(&mut self, words: impl FnOnce(Namer) -> (String, String)) {
        if let Some(ipoib) = self.stack.ipoib.as_deref().filter(|_| self.sink.listening()) {
            let told = words(Namer { fabric: self.fabric, interface: &ipoib.interface });
            self.tell(|| told);
        }
    }

    fn namer(&self) -> Result<Namer<'_>, Fault> {
        Ok(Namer { fabric: self.fabric, interface: &self.ipoib()?.interface })
    }
}
