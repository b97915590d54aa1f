//! Shared receive queues.

use std::collections::{BTreeSet, VecDeque};

use super::refusal::{fits, unused, within};
use super::{Adapter, Object, PdId, RecvRequest, Refusal, SrqId};

/// Receives that any of several QPs may use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Srq {
    /// The domain in which its receives' keys are looked up.
    pub pd: PdId,
    pub max_wr: u32,
    pub max_sge: u32,
    /// An event is raised, once, when a message leaves fewer receives than this. Zero while disarmed.
    pub limit: u32,
    pub(crate) receives: VecDeque<RecvRequest>,
    pub(super) users: BTreeSet<Object>,
}

impl Adapter {
    pub fn create_srq(&mut self, pd: PdId, max_wr: u32, max_sge: u32) -> Result<SrqId, Refusal> {
        let (limits, max_wr) = (self.limits(), self.srq_ring_for(max_wr)?);
        fits(self.kind(), "attr.max_sge", max_sge, limits.max_srq_sge)?;
        let domain = self.pds.get_mut(pd)?;
        let (receives, users) = Default::default();
        let srq = Srq { pd, max_wr, max_sge: max_sge.max(1), limit: 0, receives, users };
        let srq = self.srqs.insert(limits.max_srq, |_| srq)?;
        domain.users.insert(srq.into());
        Ok(srq)
    }

    /// The ring is a power of two, and one slot stays empty.
    fn srq_ring_for(&self, max_wr: u32) -> Result<u32, Refusal> {
        let largest = self.limits().max_srq_wr;
        fits(self.kind(), "attr.max_wr", max_wr, largest)?;
        within("attr.max_wr", max_wr, 1, largest)?;
        Ok((max_wr + 1).next_power_of_two() - 1)
    }

    pub fn query_srq(&self, srq: SrqId) -> Result<&Srq, Refusal> {
        self.srqs.get(srq)
    }

    /// Resizes it, arms its limit, or both.
    pub fn modify_srq(&mut self, srq: SrqId, max_wr: Option<u32>, limit: Option<u32>) -> Result<(), Refusal> {
        let held = self.srqs.get(srq)?;
        let (mut size, limit) = (held.max_wr, limit.unwrap_or(held.limit));
        if let Some(max_wr) = max_wr {
            size = self.srq_ring_for(max_wr)?;
            let least = (held.receives.len() as i64).max(held.limit.into());
            within("attr.max_wr", max_wr, least, self.limits().max_srq_wr)?;
        }
        within("attr.srq_limit", limit, 0, size)?;
        let held = self.srqs.get_mut(srq)?;
        (held.max_wr, held.limit) = (size, limit);
        Ok(())
    }

    /// Busy while any QP draws on it. Its receives vanish without completions.
    pub fn destroy_srq(&mut self, srq: SrqId) -> Result<(), Refusal> {
        unused(srq, &self.srqs.get(srq)?.users)?;
        let pd = self.srqs.remove(srq)?.pd;
        self.pds.get_mut(pd)?.users.remove(&srq.into());
        self.forget_async_events(self.context_of(pd)?, srq.into())
    }
}
