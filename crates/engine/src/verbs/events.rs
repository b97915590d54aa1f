//! The two ways in which an adapter calls for attention: completion channels and asynchronous events.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;

use super::adapter::MAX_DESCRIPTORS;
use super::refusal::unused;
use super::{Adapter, ChannelId, ContextId, CqId, Object, Refusal};

/// The events that the lab can raise. The numbers are those of `enum ibv_event_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventType {
    CqError = 0,
    QpFatal = 1,
    QpRequestError = 2,
    QpAccessError = 3,
    CommunicationEstablished = 4,
    SendQueueDrained = 5,
    PortActive = 9,
    PortError = 10,
    SrqLimitReached = 15,
    LastWqeReached = 16,
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("IBV_EVENT_")?;
        f.write_str(match self {
            EventType::CqError => "CQ_ERR",
            EventType::QpFatal => "QP_FATAL",
            EventType::QpRequestError => "QP_REQ_ERR",
            EventType::QpAccessError => "QP_ACCESS_ERR",
            EventType::CommunicationEstablished => "COMM_EST",
            EventType::SendQueueDrained => "SQ_DRAINED",
            EventType::PortActive => "PORT_ACTIVE",
            EventType::PortError => "PORT_ERR",
            EventType::SrqLimitReached => "SRQ_LIMIT_REACHED",
            EventType::LastWqeReached => "QP_LAST_WQE_REACHED",
        })
    }
}

/// `struct ibv_async_event`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AsyncEvent {
    pub event_type: EventType,
    /// `None` for the port.
    pub element: Option<Object>,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Channel {
    pub context: ContextId,
    pub events: VecDeque<CqId>,
    pub users: BTreeSet<Object>,
}

impl Adapter {
    pub fn create_comp_channel(&mut self, context: ContextId) -> Result<ChannelId, Refusal> {
        let owner = self.contexts.get_mut(context)?;
        let channel = Channel { context, events: VecDeque::new(), users: BTreeSet::new() };
        let channel = self.channels.insert(MAX_DESCRIPTORS, |_| channel)?;
        owner.channels.insert(channel);
        Ok(channel)
    }

    /// Busy while any CQ reports to it.
    pub fn destroy_comp_channel(&mut self, channel: ChannelId) -> Result<(), Refusal> {
        unused(channel, &self.channels.get(channel)?.users)?;
        let context = self.channels.remove(channel)?.context;
        self.contexts.get_mut(context)?.channels.remove(&channel);
        Ok(())
    }

    /// Takes the oldest event: the CQ that raised it.
    pub fn get_cq_event(&mut self, channel: ChannelId) -> Result<Option<CqId>, Refusal> {
        Ok(self.channels.get_mut(channel)?.events.pop_front())
    }

    pub fn get_async_event(&mut self, context: ContextId) -> Result<Option<AsyncEvent>, Refusal> {
        Ok(self.contexts.get_mut(context)?.events.pop_front())
    }

    /// Whether this channel or context has an event to take.
    pub(crate) fn has_event(&self, source: Object) -> bool {
        let of_channel = source.id().and_then(|id| self.channels.get(id).ok()).map(|held| held.events.len());
        let of_context = source.id().and_then(|id| self.contexts.get(id).ok()).map(|held| held.events.len());
        of_channel.or(of_context).unwrap_or(0) > 0
    }

    pub(super) fn forget_async_events(&mut self, context: ContextId, object: Object) -> Result<(), Refusal> {
        self.contexts.get_mut(context)?.events.retain(|event| event.element != Some(object));
        Ok(())
    }
}
