//! Completion queues.

use std::collections::{BTreeSet, VecDeque};

use super::refusal::{fits, unused, within};
use super::{Adapter, ChannelId, Completion, ContextId, CqId, Object, Refusal};
use crate::aside::Aside;

/// Which completion raises a CQ's next event. A wider request is never narrowed by a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Armed {
    #[default]
    No,
    /// A solicited receive, or any failure.
    Solicited,
    Any,
}

/// A completion queue. Its size is only a number, so a huge one costs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cq {
    pub context: ContextId,
    /// The entries granted: at least those asked for.
    pub cqe: u32,
    pub channel: Option<ChannelId>,
    pub(crate) entries: VecDeque<Completion>,
    pub(crate) armed: Armed,
    /// How many of its entries were there when it was last armed.
    pub(crate) older_than_arming: Aside<usize>,
    /// Once it has overflowed, it takes no more completions.
    pub(crate) overran: bool,
    pub(super) users: BTreeSet<Object>,
}

impl Adapter {
    pub fn create_cq(
        &mut self,
        context: ContextId,
        cqe: i32,
        channel: Option<ChannelId>,
        comp_vector: i32,
    ) -> Result<CqId, Refusal> {
        let limits = self.limits();
        let cqe = self.ring_for(cqe)?;
        within("comp_vector", comp_vector, 0, limits.num_comp_vectors - 1)?;
        if let Some(channel) = channel
            && self.channels.get(channel)?.context != context
        {
            return Err(Refusal::OtherContext(channel.into(), context.into()));
        }
        let owner = self.contexts.get_mut(context)?;
        let (entries, armed, users) = Default::default();
        let cq =
            Cq { context, cqe, channel, entries, armed, older_than_arming: Aside(0), overran: false, users };
        let cq = self.cqs.insert(limits.max_cq, |_| cq)?;
        owner.cqs.insert(cq);
        if let Some(channel) = channel {
            self.channels.get_mut(channel)?.users.insert(cq.into());
        }
        Ok(cq)
    }

    /// The ring is a power of two, and one slot stays empty.
    fn ring_for(&self, cqe: i32) -> Result<u32, Refusal> {
        let largest = self.limits().max_cqe;
        fits(self.kind(), "cqe", cqe.max(0).unsigned_abs(), largest)?;
        within("cqe", cqe, 1, largest)?;
        Ok((cqe.unsigned_abs() + 1).next_power_of_two() - 1)
    }

    pub fn cq(&self, cq: CqId) -> Result<&Cq, Refusal> {
        self.cqs.get(cq)
    }

    /// Keeps the completions that are waiting, so it cannot shrink below them.
    pub fn resize_cq(&mut self, cq: CqId, cqe: i32) -> Result<(), Refusal> {
        let granted = self.ring_for(cqe)?;
        within("cqe", cqe, self.cqs.get(cq)?.entries.len() as i64, self.limits().max_cqe)?;
        self.cqs.get_mut(cq)?.cqe = granted;
        Ok(())
    }

    /// Takes the oldest completion. Only this frees slots in a send queue.
    pub fn poll_cq(&mut self, cq: CqId) -> Result<Option<Completion>, Refusal> {
        let cq = self.cqs.get_mut(cq)?;
        cq.older_than_arming.0 = cq.older_than_arming.0.saturating_sub(1);
        let completion = cq.entries.pop_front();
        if let Some(completion) = completion.as_ref().filter(|completion| completion.frees > 0) {
            self.qps.get_mut(completion.qp)?.requester.occupied -= completion.frees;
        }
        Ok(completion)
    }

    /// Asks for one event, for the next completion to arrive. Those already waiting raise none.
    pub fn req_notify_cq(&mut self, cq: CqId, solicited_only: bool) -> Result<(), Refusal> {
        let Cq { armed, older_than_arming, entries, .. } = self.cqs.get_mut(cq)?;
        older_than_arming.0 = entries.len();
        *armed = (*armed).max(if solicited_only { Armed::Solicited } else { Armed::Any });
        Ok(())
    }

    /// Whether any receive that reports to `cq` is posted.
    pub(crate) fn may_receive_into(&self, cq: CqId) -> bool {
        let mut users = self.qps.iter().filter(|(_, qp)| qp.init.recv_cq == cq);
        users.any(|(_, qp)| qp.init.srq.is_some() || !qp.responder.receives.is_empty())
    }

    /// Busy while any QP reports to it. Its unread events go with it.
    pub fn destroy_cq(&mut self, cq: CqId) -> Result<(), Refusal> {
        unused(cq, &self.cqs.get(cq)?.users)?;
        let destroyed = self.cqs.remove(cq)?;
        self.contexts.get_mut(destroyed.context)?.cqs.remove(&cq);
        if let Some(channel) = destroyed.channel {
            let channel = self.channels.get_mut(channel)?;
            channel.users.remove(&cq.into());
            channel.events.retain(|&other| other != cq);
        }
        self.forget_async_events(destroyed.context, cq.into())
    }
}
