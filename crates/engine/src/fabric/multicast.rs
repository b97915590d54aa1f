//! Datagrams for a group, which the switches copy to each of its members.

use std::rc::Rc;

use super::carry::Log;
use super::{Dma, Fabric, Flight, Traffic};
use crate::transport::Bus;
use crate::wire::ipoib::MULTICAST_QPN;
use crate::wire::{Packet, Route};

impl Fabric {
    /// The hosts, other than its sender, that have joined the group which a packet is for.
    pub(super) fn members(&self, packet: &Packet) -> impl Iterator<Item = usize> {
        let is_sender = move |lid| matches!(packet.route, Route::InfiniBand { source, .. } if source == lid);
        let hosts = if packet.destination_qp == MULTICAST_QPN { self.adapters.len() } else { 0 };
        (0..hosts).filter(move |&host| {
            self.adapters[host].member_for(packet).is_some() && !is_sender(self.adapters[host].port.lid)
        })
    }

    /// Gives a copy to each member but the first, which takes the packet itself as any addressee does.
    pub(super) fn copy_to_members(&mut self, flight: &Flight, memory: &mut dyn Dma, log: Log) {
        let is_reachable = |&to: &usize| {
            self.path(flight.from, Some(to)).is_some_and(|path| path.iter().all(|&link| self.is_up(link)))
        };
        for to in self.members(&flight.parcel.packet).skip(1).filter(is_reachable).collect::<Vec<_>>() {
            let reception = self.adapter_mut(to).receive(&flight.parcel, &mut Bus { dma: memory, host: to });
            if let Some(problem) = reception.problem {
                log(Traffic::Arrived { flight: flight.clone(), to, problem: Some(Rc::new(problem)) });
            }
            self.report(to, log);
        }
    }
}
