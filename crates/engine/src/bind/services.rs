//! The kernel's services that work by MADs, as the world drives them.

use super::{Context, Stack};
use crate::cm::{ConnectionId, Handle};
use crate::ipoib::Timer;
use crate::mad::RequestId;
use crate::transport::Incoming;
use crate::wire::mad::CLASS_CM;

/// A timer of one of a host's services.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alarm {
    Connection(ConnectionId),
    Resolution(Handle),
    Request(RequestId),
    /// Of the IPoIB interface on this host, which may be a peer.
    Ipoib(usize, Timer),
}

impl std::fmt::Display for Alarm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Alarm::Connection(id) => id.fmt(f),
            Alarm::Resolution(id) => id.fmt(f),
            Alarm::Request(id) => id.fmt(f),
            Alarm::Ipoib(host, Timer::Sweep) => write!(f, "the sweep on host {}", host + 1),
            Alarm::Ipoib(host, Timer::Connection(id)) => write!(f, "{id} on host {}", host + 1),
        }
    }
}

impl Stack {
    /// Every running timer, with the nanoseconds that it has left.
    pub fn alarms(&self) -> impl Iterator<Item = (u64, Alarm)> {
        let of_connections = self.connections.timers.iter().map(|(left, id)| (left, Alarm::Connection(id)));
        of_connections
            .chain(self.identifiers.timers.iter().map(|(left, id)| (left, Alarm::Resolution(id))))
            .chain(self.agents.timers.iter().map(|(left, id)| (left, Alarm::Request(id))))
            .chain(
                self.ipoib
                    .iter()
                    .flat_map(|own| own.timers())
                    .map(|(left, host, timer)| (left, Alarm::Ipoib(host, timer))),
            )
    }

    pub fn feels_time(&self) -> bool {
        self.ipoib.is_some()
            || !(self.connections.timers.is_empty()
                && self.identifiers.timers.is_empty()
                && self.agents.timers.is_empty())
    }

    pub fn elapse(&mut self, nanoseconds: u64) {
        self.ipoib.iter_mut().for_each(|ipoib| ipoib.elapse(nanoseconds));
        if !self.connections.timers.is_empty() {
            self.connections.timers.elapse(nanoseconds);
        }
        if !self.identifiers.timers.is_empty() {
            self.identifiers.timers.elapse(nanoseconds);
        }
        if !self.agents.timers.is_empty() {
            self.agents.timers.elapse(nanoseconds);
        }
    }
}

impl Context<'_> {
    pub fn take_mad(&mut self, incoming: Incoming) {
        if incoming.mad.class() == CLASS_CM {
            self.take_cm_message(&incoming);
        } else {
            self.take_for_agents(incoming);
            self.take_routes();
        }
    }

    pub fn ring(&mut self, alarm: Alarm) {
        match alarm {
            Alarm::Connection(id) => self.connection_timed_out(id),
            Alarm::Ipoib(host, timer) => self.ipoib_timed_out(host, timer),
            Alarm::Resolution(id) => self.resolution_timed_out(id),
            Alarm::Request(id) => {
                self.request_timed_out(id);
                self.take_routes();
            }
        }
    }
}
