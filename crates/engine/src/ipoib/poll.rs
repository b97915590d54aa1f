//! NAPI polling: completions are taken a few at a time, and handled one by one.

use super::receiver::DRAIN_ID;
use super::{Below, Interface, RingId};
use crate::verbs::{Adapter, Completion, QpId, Refusal, WcStatus};
use crate::wire::ipoib::Arp;

const COMPLETIONS_PER_POLL: usize = 4;

/// One piece of the poll's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Polled {
    /// The driver must replace this slot's buffer, pass the old one up, and post the slot again.
    Packet {
        qp: QpId,
        ring: RingId,
        slot: u32,
    },
    /// `None` unless it was ARP for this interface.
    Datagram(Option<Arp>),
    Sent,
    Failed {
        qp: QpId,
        slot: u32,
        status: WcStatus,
    },
    /// A completion whose id names no receive.
    Ignored(u64),
    Drained(QpId),
    /// The connection from this LID has been freed.
    Reaped {
        qp: QpId,
        lid: u16,
    },
}

impl Interface {
    /// Those that are still to be handled, oldest first.
    pub fn completions<'a>(&'a self, adapter: &'a Adapter) -> impl Iterator<Item = &'a Completion> {
        self.batch.iter().chain(adapter.cqs.get(self.cq).into_iter().flat_map(|cq| &cq.entries))
    }

    pub fn needs_poll(&self, adapter: &Adapter) -> bool {
        self.completions(adapter).next().is_some() || self.drained(adapter).is_some()
    }

    /// Does the next piece of work. The driver must have finished with the last.
    pub fn poll<O: Copy>(&mut self, below: &mut Below<O>) -> Result<Option<Polled>, Refusal> {
        if let Some(qp) = self.drained(below.adapter) {
            return self.reap(below, qp).map(|lid| Some(Polled::Reaped { qp, lid }));
        }
        if self.batch.is_empty() {
            for _ in 0..COMPLETIONS_PER_POLL {
                self.batch.extend(below.adapter.poll_cq(self.cq)?);
            }
        }
        let Some(completion) = self.batch.pop_front() else { return Ok(None) };
        Ok(Some(match self.ring_of(completion.qp) {
            Some(_) if completion.wr_id == DRAIN_ID => Polled::Drained(completion.qp),
            Some(ring) => self.take_receive(below.adapter, ring, &completion)?,
            None if completion.qp == self.datagrams => {
                Polled::Datagram(self.take_datagram(below, &completion)?)
            }
            None => self.take_sent(below, &completion).map(|()| Polled::Sent)?,
        }))
    }

    /// The QP gives the ring, and the id gives the slot. Nothing checks that the bytes went there.
    fn take_receive(
        &mut self,
        adapter: &mut Adapter,
        ring: RingId,
        completion: &Completion,
    ) -> Result<Polled, Refusal> {
        let Completion { qp, status, wr_id, .. } = *completion;
        let Some(slot) = self.slot_named(wr_id) else { return Ok(Polled::Ignored(wr_id)) };
        if status != WcStatus::Success {
            // An SRQ outlives the connection, so it needs its receive back.
            if ring == RingId::Shared && self.srq.is_some_and(|srq| adapter.admit_srq_recv(srq, 0).is_ok()) {
                self.post_slot(adapter, ring, slot)?;
            }
            return Ok(Polled::Failed { qp, slot, status });
        }
        self.stamp(qp, slot);
        if let Some(block) = self.buffer_in(ring, slot).and_then(|buffer| self.memory.live.get_mut(&buffer)) {
            block.length = completion.byte_len;
        }
        Ok(Polled::Packet { qp, ring, slot })
    }
}
