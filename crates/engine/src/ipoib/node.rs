//! A host that runs nothing but an interface, with a correct driver that never has to wait.

use super::{Below, Interface, Polled, RingId, Settings};
use crate::aside::Origin;
use crate::cm::{ConnectionId, Connections};
use crate::verbs::{Adapter, Refusal};
use crate::wire::mad::CLASS_CM;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timer {
    Sweep,
    Connection(ConnectionId),
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Node {
    pub interface: Interface,
    cm: Connections<()>,
}

impl Node {
    pub fn open(settings: Settings, adapter: &mut Adapter) -> Result<Self, Refusal> {
        let mut interface = Interface::open(settings, adapter)?;
        fill(&mut interface, adapter, RingId::Shared)?;
        Ok(Self { interface, cm: Connections::default() })
    }

    pub fn on<'a>(&'a mut self, adapter: &'a mut Adapter) -> (&'a mut Interface, Below<'a, ()>) {
        (&mut self.interface, Below { adapter, cm: &mut self.cm, owner: () })
    }

    pub fn has_work(&self, adapter: &Adapter) -> bool {
        !adapter.agenda.inbox.is_empty() || self.interface.needs_poll(adapter)
    }

    /// Deals with all that has arrived.
    pub fn serve(&mut self, adapter: &mut Adapter) -> Result<(), Refusal> {
        let (interface, mut below) = self.on(adapter);
        while let Some(incoming) = below.adapter.take_mad() {
            if incoming.mad.class() == CLASS_CM
                && let Some((id, notice)) = below
                    .cm
                    .receive(below.adapter, &incoming, |request| interface.listens_for(request).then_some(()))
            {
                interface.hear(&mut below, id, notice)?;
            }
        }
        while let Some(&id) = interface.requests.front() {
            if let Some(qp) = interface.take_request(&mut below, id)? {
                fill(interface, below.adapter, RingId::Of(qp))?;
                interface.answer(&mut below, qp, true)?;
            }
        }
        while let Some(polled) = interface.poll(&mut below)? {
            if let Polled::Packet { ring, slot, .. } = polled {
                let filled = interface.buffer_in(ring, slot);
                interface.refill(ring, slot);
                filled.and_then(|buffer| interface.pass_up(buffer, Origin::default()));
                interface.post_slot(below.adapter, ring, slot)?;
            }
        }
        Ok(())
    }

    /// Every running timer, with the nanoseconds that it has left.
    pub fn timers(&self) -> impl Iterator<Item = (u64, Timer)> {
        let sweep = self.interface.next_sweep.map(|left| (left, Timer::Sweep));
        self.cm.timers.iter().map(|(left, id)| (left, Timer::Connection(id))).chain(sweep)
    }

    pub fn elapse(&mut self, nanoseconds: u64) {
        self.cm.timers.elapse(nanoseconds);
        self.interface.elapse(nanoseconds);
    }

    pub fn time_out(&mut self, adapter: &mut Adapter, timer: Timer) -> Result<(), Refusal> {
        let (interface, mut below) = self.on(adapter);
        match timer {
            Timer::Sweep => drop(interface.sweep(below.adapter)?),
            Timer::Connection(id) => {
                if let Some(notice) = below.cm.time_out(below.adapter, id) {
                    interface.hear(&mut below, id, notice)?;
                }
            }
        }
        self.serve(adapter)
    }
}

/// Does nothing if the interface has no such ring.
fn fill(interface: &mut Interface, adapter: &mut Adapter, ring: RingId) -> Result<(), Refusal> {
    (0..interface.settings.ring_size).try_for_each(|slot| {
        interface.refill(ring, slot);
        interface.post_slot(adapter, ring, slot)
    })
}
