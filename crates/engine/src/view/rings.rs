//! An IPoIB interface's receive path: what the driver believes, beside what the adapter has been told.

use super::requests::{Descriptor, Marks};
use crate::bind::{Ipoib, Namer, id_text};
use crate::ipoib::{Buffer, RingId, Stage};
use crate::verbs::{RecvRequest, WcStatus};
use crate::words::sentence;
use crate::world::{Hold, Thread, World};

/// The most of each that a picture holds.
const MOST_RINGS: usize = 3;
const MOST_ENTRIES: usize = 4;
const MOST_LOOSE: usize = 2;
const MOST_COMPLETIONS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rings {
    pub requests: Vec<Descriptor>,
    pub lists: Vec<Descriptor>,
    /// One for each connection, and an empty one for each peer that has none.
    pub rings: Vec<Ring>,
    /// What waits in the completion queue, oldest first.
    pub completions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ring {
    /// "From beta"
    pub title: String,
    /// Its queue's name and state, or why there is none.
    pub detail: String,
    /// Its first slots, and then any of its buffers that are in none.
    pub buffers: Vec<BufferView>,
    /// Its queue's oldest receives.
    pub queue: Vec<Receive>,
    /// How many receives the picture has room for.
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BufferView {
    pub slot: Option<u32>,
    /// Empty for a slot that has no buffer.
    pub name: String,
    pub state: BufferState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferState {
    Absent,
    Idle,
    Posted,
    /// The adapter has written to it.
    Filled,
    Freed,
}

/// An entry of a receive queue.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Receive {
    /// "slot 1"
    pub id: String,
    /// The buffers that it points into. Empty while its post has copied only the id.
    pub targets: Vec<String>,
    /// A sentence, if it is not the buffer in the slot that its id names.
    pub fault: Option<String>,
}

/// A kernel thread.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KernelThreadView {
    pub name: String,
    pub cpu: u32,
    pub is_softirq: bool,
    /// A word or two.
    pub state: &'static str,
    /// What its local arrays and structs take now, and the most that they have taken.
    pub stack_bytes: u64,
    pub most_stack_bytes: u64,
}

pub(super) fn rings(marks: &Marks, position: usize, world: &World) -> Rings {
    let (Some(ipoib), Some(names)) = (world.ipoib(), world.ipoib_namer()) else { return Rings::default() };
    let (interface, adapter) = (&ipoib.interface, world.fabric().adapter(0));
    let of_peer = |host| {
        let lid = world.fabric().adapter(host).port.lid;
        let own = interface.receivers.iter().filter(|(_, receiver)| receiver.lid == lid);
        let title = format!("From {}", names.host(host));
        let mut rings: Vec<Ring> = own
            .map(|(&qp, receiver)| {
                let state = match receiver.stage {
                    Stage::Filling => "filling",
                    Stage::Live => "live",
                    Stage::Closing => "closing",
                };
                Ring {
                    title: title.clone(),
                    detail: format!("{qp} · {state}"),
                    ..ring(world, ipoib, names, RingId::Of(qp))
                }
            })
            .collect();
        if rings.is_empty() {
            rings.push(Ring { title, detail: "no connection".into(), ..Ring::default() });
        }
        rings
    };
    let rings = match interface.srq {
        Some(srq) => {
            let users = interface.receivers.values().map(|receiver| names.at_lid(receiver.lid));
            let detail = [srq.to_string()].into_iter().chain(users).collect::<Vec<_>>().join(" · ");
            vec![Ring { title: "From everyone".into(), detail, ..ring(world, ipoib, names, RingId::Shared) }]
        }
        None => (1..world.fabric().topology().hosts()).flat_map(of_peer).take(MOST_RINGS).collect(),
    };
    let completions = interface.completions(adapter).take(MOST_COMPLETIONS).map(|completion| {
        let Some(receiver) = interface.receivers.get(&completion.qp) else { return "datagram".into() };
        let fate = if completion.status == WcStatus::Success { "" } else { ", failed" };
        format!("{}: {}{fate}", names.at_lid(receiver.lid), id_text(completion.wr_id))
    });
    let [requests, lists] = marks.descriptors(position, world);
    Rings { requests, lists, rings, completions: completions.collect() }
}

fn ring(world: &World, ipoib: &Ipoib, names: Namer, id: RingId) -> Ring {
    let (interface, adapter) = (&ipoib.interface, world.fabric().adapter(0));
    let queue_of = |ring| {
        let under_way = match ring {
            RingId::Of(qp) => adapter.qps.get(qp).ok().and_then(|qp| qp.responder.filling.as_ref()),
            RingId::Shared => None,
        };
        under_way.into_iter().chain(interface.posted(adapter, ring).into_iter().flatten())
    };
    let all_posted = interface.rings.keys().flat_map(|&ring| queue_of(ring).take(MOST_ENTRIES));
    let pointed_at: Vec<Buffer> = all_posted
        .flat_map(|own| &own.sges)
        .filter_map(|sge| interface.memory.buffer_at(sge.address))
        .collect();
    let view = |slot, buffer: Option<Buffer>| BufferView {
        slot,
        name: buffer.map(|buffer| names.buffer(buffer)).unwrap_or_default(),
        state: match buffer.map(|buffer| (buffer, interface.memory.live.get(&buffer))) {
            None => BufferState::Absent,
            Some((_, None)) => BufferState::Freed,
            Some((_, Some(block))) if block.is_written() => BufferState::Filled,
            Some((buffer, _)) if pointed_at.contains(&buffer) => BufferState::Posted,
            Some(_) => BufferState::Idle,
        },
    };
    let slots = interface.rings.get(&id).map_or(&[][..], |ring| ring.as_slice());
    let live =
        interface.memory.live.iter().filter(|(_, block)| block.ring == Some(id)).map(|(buffer, _)| buffer);
    let mut loose: Vec<Buffer> =
        (pointed_at.iter().filter(|buffer| buffer.lane == interface.lane_of(id)).chain(live))
            .copied()
            .filter(|&buffer| !slots.contains(&Some(buffer)))
            .collect();
    loose.sort_unstable();
    loose.dedup();
    let in_slots = (0..).zip(slots).take(MOST_ENTRIES).map(|(slot, buffer)| view(Some(slot), *buffer));
    let receive = |request: &RecvRequest| Receive {
        id: id_text(request.wr_id),
        targets: names.targets(request),
        fault: interface.audit(id, request).map(|mispost| sentence(&names.mispost(id, request, mispost))),
    };
    let half_read = ipoib.postings.values().filter(|posting| posting.ring == id).filter_map(|posting| {
        Some(Receive { id: id_text(posting.wr_id?), targets: Vec::new(), fault: None })
    });
    let depth = slots.len().min(MOST_ENTRIES);
    Ring {
        buffers: in_slots
            .chain(loose.into_iter().take(MOST_LOOSE).map(|buffer| view(None, Some(buffer))))
            .collect(),
        queue: queue_of(id).map(receive).chain(half_read).take(depth).collect(),
        depth,
        ..Ring::default()
    }
}

/// `before` is the same list one step earlier.
pub(super) fn kernel_threads(before: &[KernelThreadView], world: &World) -> Vec<KernelThreadView> {
    let view = |thread: Thread| {
        let (own, machine, name) =
            (world.kernel_thread(thread)?, world.machine(thread.host), world.thread_name(thread));
        let state = match world.hold_on(thread) {
            Some(Hold::Idle) => "idle",
            Some(Hold::Interrupted(_)) => "interrupted",
            Some(Hold::Masked(_)) => "held off",
            None if machine.waiting(thread.id).is_some() => "waits for a lock",
            None if !own.is_working => "has work",
            None if own.masks > 0 && !own.is_softirq => "softirqs off",
            None => "running",
        };
        let stack_bytes = machine.stack_bytes(thread.id);
        let most =
            before.iter().find(|earlier| earlier.name == name).map_or(0, |earlier| earlier.most_stack_bytes);
        let (cpu, is_softirq) = (own.cpu?, own.is_softirq);
        Some(KernelThreadView {
            name,
            cpu,
            is_softirq,
            state,
            stack_bytes,
            most_stack_bytes: most.max(stack_bytes),
        })
    };
    world.threads().filter_map(view).collect()
}
