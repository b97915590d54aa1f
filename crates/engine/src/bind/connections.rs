//! Passes the CM's news on to whoever owns each connection.

use super::Context;
use crate::aside::Origin;
use crate::cm::{
    CmEvent, ConnectionId, Connections, EventKind, Handle, Identifiers, Notice, ObjectId, Offer, Phase,
    Request, State, TurnedAway,
};
use crate::errno::ETIMEDOUT;
use crate::event::Event;
use crate::fabric::Moment;
use crate::transport::Incoming;
use crate::verbs::Adapter;

/// A user of the CM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Client {
    RdmaCm(Handle),
    Ipoib,
    /// With the listen that took the request, on the passive side.
    AccessLayer(Option<ObjectId>),
}

impl Context<'_> {
    /// The CM, with the adapter through which it sends.
    pub(super) fn cm(&mut self) -> (&mut Connections<Client>, &mut Adapter) {
        (&mut *self.stack.connections, self.fabric.adapter_mut(self.host))
    }

    pub(super) fn identifiers(&mut self) -> &mut Identifiers {
        &mut self.stack.identifiers
    }

    pub(super) fn take_cm_message(&mut self, incoming: &Incoming) {
        let identifiers = self.stack.identifiers.clone();
        let (ipoib, layer) = (self.stack.ipoib.clone(), self.stack.access_layer.clone());
        let listener = move |request: &Request| match ipoib {
            Some(ipoib) if ipoib.interface.listens_for(request) => Some(Client::Ipoib),
            _ => (identifiers.listener_for(request).map(Client::RdmaCm))
                .or_else(|| Some(Client::AccessLayer(Some(layer.listens.owner_for(request)?)))),
        };
        let (connections, adapter) = self.cm();
        let news = connections.receive(adapter, incoming, listener);
        if let Some((id, notice)) = news {
            self.tell_owner(id, notice, incoming.origin);
        }
    }

    pub(super) fn connection_timed_out(&mut self, id: ConnectionId) {
        let (connections, adapter) = self.cm();
        let notice = connections.time_out(adapter, id);
        self.emit(|| Event::Alarm(format!("runs out for {id}")));
        if let Some(notice) = notice {
            self.tell_owner(id, notice, Origin::default());
        }
    }

    /// `sent` is the call that the message came from.
    fn tell_owner(&mut self, id: ConnectionId, notice: Notice, sent: Origin) {
        let Some(connection) = self.stack.connections.get(id) else { return };
        let (owner, state) = (connection.owner, connection.state);
        self.emit(|| Event::Service(format!("takes {id} to {state}")));
        match owner {
            Some(Client::RdmaCm(handle)) => self.tell_rdma_cm(handle, id, notice, sent),
            Some(Client::Ipoib) => self.tell_ipoib(id, notice),
            Some(Client::AccessLayer(listen)) => self.tell_access_layer(listen, id, notice),
            None => {}
        }
    }

    fn tell_rdma_cm(&mut self, handle: Handle, id: ConnectionId, notice: Notice, sent: Origin) {
        let Some(connection) = self.stack.connections.get(id).cloned() else { return };
        let phase = self.stack.identifiers.ids.get(&handle).map(|id| id.phase);
        let event = |kind, status| CmEvent::new(handle, kind, status);
        let (event, phase) = match (notice, phase) {
            (Notice::Requested, _) => {
                return match self.identifiers().take_request(handle, id, connection.path, &connection.peer) {
                    Ok(new) => self.cm().0.set_owner(id, Client::RdmaCm(new)),
                    Err(TurnedAway::BacklogFull) => self.cm().0.forget(id),
                    Err(TurnedAway::WrongAddress) => {
                        let (connections, adapter) = self.cm();
                        connections.destroy(adapter, id, connection.origin);
                    }
                };
            }
            (Notice::TimeWaitOver, Some(Phase::Disconnected)) => {
                (event(EventKind::TimeWaitExit, 0), Phase::Disconnected)
            }
            (Notice::TimeWaitOver, _) => return,
            (notice, Some(Phase::Connecting)) => match notice {
                Notice::Replied => (
                    CmEvent { offer: connection.peer, ..event(EventKind::ConnectResponse, 0) },
                    Phase::Connecting,
                ),
                Notice::Established => (event(EventKind::Established, 0), Phase::Connecting),
                Notice::Rejected { reason, private_data } => {
                    self.explain_rejection(handle, reason, connection.origin, sent);
                    let offer = Offer { private_data, ..Offer::default() };
                    (CmEvent { offer, ..event(EventKind::Rejected, reason.into()) }, Phase::Failed)
                }
                Notice::Unreachable => {
                    self.explain(connection.origin, || {
                        "this ends in RDMA_CM_EVENT_UNREACHABLE: the peer never answered".into()
                    });
                    (event(EventKind::Unreachable, -ETIMEDOUT), Phase::Failed)
                }
                Notice::Disconnected { is_acknowledged: false } => {
                    (event(EventKind::Disconnected, -ETIMEDOUT), Phase::Disconnected)
                }
                _ => (event(EventKind::Disconnected, 0), Phase::Disconnected),
            },
            _ => return,
        };
        let identifiers = self.identifiers();
        identifiers.ids.entry(handle).and_modify(|id| id.phase = phase);
        identifiers.raise(event);
    }

    /// Destroys an id, and tells its peers.
    pub(super) fn destroy_identifier(&mut self, handle: Handle, origin: Origin) {
        self.fabric.end_listen(self.host, handle, Moment { site: origin.0, nanoseconds: self.clock });
        for connection in self.identifiers().destroy(handle) {
            let (connections, adapter) = self.cm();
            connections.destroy(adapter, connection, origin);
        }
    }

    /// What the kernel does for a process that has exited.
    pub fn clean_up(&mut self) {
        self.agents_mut().close_all();
        for handle in self.stack.identifiers.ids.keys().copied().collect::<Vec<_>>() {
            self.destroy_identifier(handle, Origin::default());
        }
        let adapter = self.adapter_mut();
        for context in adapter.contexts.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            adapter.close_device(context).ok();
        }
        self.stack.descriptors.numbers().into_iter().for_each(|number| self.close_descriptor(number));
    }

    /// The state of an id's connection.
    pub(super) fn state_of(&self, connection: Option<ConnectionId>) -> State {
        connection
            .and_then(|id| self.stack.connections.get(id))
            .map_or(State::Idle, |connection| connection.state)
    }
}
