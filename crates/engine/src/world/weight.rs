//! How much memory it costs to keep a world.

use super::World;
use crate::os::System;
use crate::shared::Shared;
use crate::verbs::Adapter;

/// Guesses for what is not measured: a host's tables and threads, an object, and an entry of a queue.
const HOST_BYTES: u64 = 2 << 10;
const OBJECT_BYTES: u64 = 512;
const ENTRY_BYTES: u64 = 160;

impl World {
    /// Roughly the bytes that this world holds and does not share with `other`, a state of the same run.
    pub fn bytes_apart_from(&self, other: &World) -> u64 {
        let of_host = |host| {
            let (adapter, others) = (self.fabric.adapter(host), other.fabric.adapter(host));
            let queues = if std::ptr::eq(adapter, others) { 0 } else { adapter_bytes(adapter) };
            let kernel = system_bytes(&self.hosts[host].stack.system, &other.hosts[host].stack.system);
            HOST_BYTES + queues + kernel + self.machine(host).bytes_apart_from(other.machine(host))
        };
        let in_sockets = if self.tcp.is_shared_with(&other.tcp) { 0 } else { self.tcp.unread_bytes() };
        let in_flight: usize = self.fabric.in_flight().map(|(_, packet)| packet.payload.len()).sum();
        (0..self.hosts.len()).map(of_host).sum::<u64>() + (in_flight + in_sockets) as u64
    }
}

fn system_bytes(system: &Shared<System>, other: &Shared<System>) -> u64 {
    if system.is_shared_with(other) {
        return 0;
    }
    let in_pipes: usize = system.pipes.values().map(|pipe| pipe.bytes.len()).sum();
    (in_pipes + system.files.bytes_apart_from(&other.files)) as u64
}

fn adapter_bytes(adapter: &Adapter) -> u64 {
    let entries = (adapter.qps.iter().map(|(_, qp)| qp.requester.queue.len() + qp.responder.receives.len()))
        .chain(adapter.srqs.iter().map(|(_, srq)| srq.receives.len()))
        .chain(adapter.cqs.iter().map(|(_, cq)| cq.entries.len()));
    entries.map(|count| OBJECT_BYTES + ENTRY_BYTES * count as u64).sum()
}
