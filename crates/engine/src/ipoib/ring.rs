//! Receive rings: what a driver does with their slots, and how to tell that it has gone wrong.

use std::collections::VecDeque;

use super::{Buffer, HEAD_BYTES, Interface, Lane, OP_CM, OP_RECV, PAGE_BYTES};
use crate::aside::Origin;
use crate::verbs::{Adapter, QpId, RecvRequest, Refusal, Sge};
use crate::wire::ipoib::Datagram;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RingId {
    /// The SRQ's.
    Shared,
    Of(QpId),
}

/// How a receive differs from the slot that its id names, in the ring of the queue that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mispost {
    /// The id names no slot.
    BadId,
    /// Its addresses are those of no buffer.
    NoBuffer,
    /// Its addresses are from different buffers.
    Torn,
    Foreign(Buffer),
    Freed(Buffer),
    /// The buffer is the ring's own, but not that slot's.
    OtherSlot(Buffer),
}

/// Where an adapter has written, though it should not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stray {
    NoBuffer,
    Foreign(Buffer),
    Freed(Buffer),
}

/// An id says what kind of request it was and which slot, but not which connection.
pub(super) fn wr_id(slot: u32) -> u64 {
    u64::from(slot) | OP_CM | OP_RECV
}

pub(crate) fn slot_of(id: u64) -> Option<u32> {
    let slot = (id & (OP_CM - 1)) as u32;
    (wr_id(slot) == id).then_some(slot)
}

pub(crate) fn piece_bytes(index: u32) -> u32 {
    if index == 0 { HEAD_BYTES } else { PAGE_BYTES }
}

impl Interface {
    /// The ring that a connection's receives come from.
    pub fn ring_of(&self, qp: QpId) -> Option<RingId> {
        self.receivers.contains_key(&qp).then_some(if self.srq.is_some() {
            RingId::Shared
        } else {
            RingId::Of(qp)
        })
    }

    pub fn lane_of(&self, ring: RingId) -> Lane {
        match ring {
            RingId::Of(qp) => {
                self.receivers.get(&qp).map_or(Lane::Shared, |receiver| Lane::Peer(receiver.lid))
            }
            RingId::Shared => Lane::Shared,
        }
    }

    pub fn buffer_in(&self, ring: RingId, slot: u32) -> Option<Buffer> {
        *self.rings.get(&ring)?.get(slot as usize)?
    }

    /// Puts a new buffer in a slot. The one that was there is the caller's. `None` if there is no such slot.
    pub fn refill(&mut self, ring: RingId, slot: u32) -> Option<Buffer> {
        let lane = self.lane_of(ring);
        let held = self.rings.get_mut(&ring)?.get_mut(slot as usize)?;
        Some(*held.insert(self.memory.allocate(lane, Some(ring))))
    }

    fn pieces(&self, buffer: Buffer) -> impl Iterator<Item = Sge> + use<> {
        let lkey = self.lkey;
        (0..self.settings.pieces).map(move |index| Sge {
            address: buffer.piece(index),
            length: piece_bytes(index),
            lkey,
        })
    }

    pub fn post(&self, adapter: &mut Adapter, ring: RingId, request: RecvRequest) -> Result<(), Refusal> {
        match (ring, self.srq) {
            (RingId::Of(qp), _) => adapter.post_recv(qp, request),
            (RingId::Shared, srq) => srq.map_or(Ok(()), |srq| adapter.post_srq_recv(srq, request)),
        }
    }

    /// Posts the buffer in a slot, as a correct driver does.
    pub(super) fn post_slot(&self, adapter: &mut Adapter, ring: RingId, slot: u32) -> Result<(), Refusal> {
        let Some(buffer) = self.buffer_in(ring, slot) else { return Ok(()) };
        self.post(adapter, ring, RecvRequest::new(wr_id(slot), self.pieces(buffer).collect()))
    }

    /// The receives that wait on a ring's queue, oldest first.
    pub fn posted<'a>(&self, adapter: &'a Adapter, ring: RingId) -> Option<&'a VecDeque<RecvRequest>> {
        match ring {
            RingId::Of(qp) => Some(&adapter.qps.get(qp).ok()?.responder.receives),
            RingId::Shared => Some(&adapter.srqs.get(self.srq?).ok()?.receives),
        }
    }

    pub(super) fn slot_named(&self, id: u64) -> Option<u32> {
        slot_of(id).filter(|&slot| slot < self.settings.ring_size)
    }

    /// Hardware makes no such check: it takes any id with any addresses.
    pub fn audit(&self, ring: RingId, request: &RecvRequest) -> Option<Mispost> {
        let Some(slot) = self.slot_named(request.wr_id) else {
            return Some(Mispost::BadId);
        };
        let whole = |(index, sge): (u32, &Sge)| {
            self.memory.buffer_at(sge.address).filter(|buffer| buffer.piece(index) == sge.address)
        };
        let mut buffers = (0..).zip(&request.sges).map(whole);
        let first = buffers.next().flatten();
        if buffers.any(|other| other != first) {
            return Some(Mispost::Torn);
        }
        let Some(buffer) = first else { return Some(Mispost::NoBuffer) };
        match self.memory.live.get(&buffer) {
            None => Some(Mispost::Freed(buffer)),
            Some(block) if block.ring != Some(ring) => Some(Mispost::Foreign(buffer)),
            Some(_) => (self.buffer_in(ring, slot) != first).then_some(Mispost::OtherSlot(buffer)),
        }
    }

    /// Judges the adapter's write of bytes that came for `ring`.
    pub fn stray(&self, ring: RingId, address: u64) -> Option<Stray> {
        let Some(buffer) = self.memory.buffer_at(address) else { return Some(Stray::NoBuffer) };
        match self.memory.live.get(&buffer) {
            None => Some(Stray::Freed(buffer)),
            Some(block) => (block.ring != Some(ring)).then_some(Stray::Foreign(buffer)),
        }
    }

    /// Gives a buffer to the IP stack, which frees it. `None` if it held no intact datagram.
    pub fn pass_up(&mut self, buffer: Buffer, origin: Origin) -> Option<Datagram> {
        let (length, mut frame) = (self.memory.live.get(&buffer)?.length, Vec::new());
        for piece in self.pieces(buffer) {
            self.memory.read(piece.address, piece.length.min(length - frame.len() as u32), &mut frame);
        }
        self.memory.free(buffer, origin);
        let datagram =
            Datagram::read(&frame).filter(|datagram| datagram.destination == self.settings.address)?;
        *self.received.entry(datagram.source).or_default() += 1;
        Some(datagram)
    }
}
