//! Taking packets from adapter to adapter, and what can befall them on the way.

use std::net::Ipv4Addr;
use std::rc::Rc;

use super::{DELAY_NANOSECONDS, Dma, Fabric, Flight, Interference, LinkId, Move, PacketId, Traffic};
use crate::shared::Shared;
use crate::transport::{Bus, Parcel, Problem};
use crate::wire::{LinkLayer, Packet};
use crate::words::listed;

/// The most ports that an explanation lists.
const PORTS_NAMED: usize = 4;

pub(super) type Log<'a> = &'a mut dyn FnMut(Traffic);

impl Fabric {
    /// Makes a move whose time has come.
    pub(crate) fn perform(&mut self, next: Move, memory: &mut dyn Dma, log: Log) {
        match next {
            Move::Transmit { host, qp, role } if host < self.adapters.len() => {
                let parcel = self.adapter_mut(host).transmit(qp, role, &mut Bus { dma: memory, host });
                self.launch(host, parcel, log);
                self.report(host, log);
            }
            Move::Expire { host, qp }
                if self.adapters.get(host).and_then(|a| a.agenda.timers.left(qp)).is_some() =>
            {
                log(Traffic::TimedOut { host, qp });
                self.adapter_mut(host).expire(qp);
                self.report(host, log);
            }
            Move::Deliver(id) => {
                self.take_flight(id).into_iter().for_each(|flight| self.deliver(flight, memory, log))
            }
            Move::Transmit { .. } | Move::Expire { .. } => {}
        }
    }

    /// Passes on what an adapter has done since it was last asked, and sends its MADs.
    pub(crate) fn report(&mut self, host: usize, log: Log) {
        if !self.adapters[host].agenda.activities.0.is_empty() {
            let activities = self.adapter_mut(host).agenda.activities.0.drain(..);
            activities.for_each(|activity| log(Traffic::Adapter { host, activity }));
        }
        if !self.adapters[host].agenda.outbox.is_empty() {
            for parcel in std::mem::take(&mut self.adapter_mut(host).agenda.outbox) {
                self.launch(host, Some(parcel), log);
            }
        }
    }

    pub(super) fn launch(&mut self, from: usize, parcel: Option<Parcel>, log: Log) {
        let Some(parcel) = parcel else { return };
        self.packets_sent += 1;
        let flight = Flight { id: self.packets_sent, from, parcel: Shared::new(parcel), delay: 0 };
        log(Traffic::Sent { flight: flight.clone(), to: self.addressee(&flight) });
        self.flights.push_back(flight);
    }

    fn take_flight(&mut self, id: PacketId) -> Option<Flight> {
        self.flights.remove(self.flights.iter().position(|flight| flight.id == id)?)
    }

    fn deliver(&mut self, flight: Flight, memory: &mut dyn Dma, log: Log) {
        if let Some((mad, trip)) = self.smp_trip(&flight) {
            return self.deliver_smp(flight, mad, trip, log);
        }
        self.copy_to_members(&flight, memory, log);
        let to = match self.reach(&flight) {
            Ok(to) => to,
            Err(problem) => return self.lose(flight, problem, log),
        };
        let reception = self.adapter_mut(to).receive(&flight.parcel, &mut Bus { dma: memory, host: to });
        let problem = reception.problem.map(Rc::new);
        problem.iter().for_each(|problem| self.note_loss(&flight, problem));
        if problem.as_deref().is_some_and(Problem::is_of_pkey) {
            self.raise_trap(to, &flight.parcel.packet, flight.parcel.sender.0);
        }
        log(Traffic::Arrived { flight, to, problem });
        self.report(to, log);
        self.launch(to, reception.reply, log);
    }

    pub(super) fn lose(&mut self, flight: Flight, problem: Problem, log: Log) {
        let problem = Rc::new(problem);
        self.note_loss(&flight, &problem);
        log(Traffic::Lost { flight, problem });
    }

    fn note_loss(&mut self, flight: &Flight, problem: &Rc<Problem>) {
        let Some((host, qp)) = flight.parcel.tag.0.requester else { return };
        let now = self.clock;
        self.adapter_mut(host).note_loss(qp, &flight.parcel.packet, problem, now);
    }

    /// The node that a packet is bound for. Only an SMP can be for one that is not a host.
    pub(crate) fn addressee(&self, flight: &Flight) -> Option<usize> {
        match self.smp_trip(flight) {
            Some((_, trip)) => trip.end.ok().map(|end| end.node),
            None => self.destination(&flight.parcel.packet),
        }
    }

    pub(crate) fn destination(&self, packet: &Packet) -> Option<usize> {
        let addressee =
            self.adapters.iter().position(|adapter| adapter.port.is_destination_of(&packet.route));
        addressee.or_else(|| self.members(packet).next())
    }

    /// The host at which a packet arrives.
    fn reach(&self, flight: &Flight) -> Result<usize, Problem> {
        let packet = &flight.parcel.packet;
        if self.adapters.get(flight.from).is_some_and(|adapter| adapter.port.awaits_manager) {
            return Err(self.unready(flight.from));
        }
        let no_such_port =
            || Problem::NoSuchPort { address: packet.route.destination_text(), ports: self.ports_text() };
        let to =
            self.destination(packet).ok_or_else(|| self.unattended(packet).unwrap_or_else(no_such_port))?;
        let name = |host: usize| self.topology.names()[host].clone();
        let no_way = || Problem::NoWay { from: name(flight.from), to: name(to) };
        let why_not = || self.misrouting(flight.from, to).unwrap_or_else(no_way);
        let path = self.path(flight.from, Some(to)).ok_or_else(why_not)?;
        if let Some(&link) = path.iter().find(|&&link| !self.is_up(link)) {
            return Err(Problem::LinkDown(self.topology.link_name(link)));
        }
        let ends = [flight.from, to].into_iter().filter_map(|end| self.adapters.get(end));
        let mtu = ends.map(|adapter| adapter.port.active_mtu.bytes()).min().unwrap_or(0);
        let length = packet.payload.len() as u32;
        if length > mtu { Err(Problem::OverLinkMtu { length, mtu }) } else { Ok(to) }
    }

    /// The way round any cut link, or else the way that is cut. With no destination, only as far as a switch.
    pub(crate) fn path(&self, from: usize, to: Option<usize>) -> Option<Vec<LinkId>> {
        let Some(to) = to else { return Some(vec![self.topology.link_of(from)?]) };
        if let Some((subnet, _)) = self.subnet().filter(|_| from != to) {
            return self.routed_path(subnet, from, to);
        }
        self.topology
            .path(from, to, |link| self.is_up(link))
            .or_else(|| self.topology.path(from, to, |_| true))
    }

    /// What packets for `host` are addressed to: "LID 2", or its IP address.
    pub(crate) fn address_text(&self, host: usize) -> String {
        let port = &self.adapters[host].port;
        match port.link_layer {
            LinkLayer::InfiniBand => format!("LID {}", port.lid),
            LinkLayer::Roce => port
                .gids
                .iter()
                .find_map(|entry| entry.gid.ipv4())
                .map(|ip| ip.to_string())
                .unwrap_or_default(),
        }
    }

    /// Host n has 192.0.2.n, on either link layer.
    pub(crate) fn ip_address(host: usize) -> Ipv4Addr {
        Ipv4Addr::new(192, 0, 2, host as u8 + 1)
    }

    pub(crate) fn host_at(&self, address: std::net::IpAddr) -> Option<usize> {
        (0..self.topology.hosts()).find(|&host| address.to_canonical() == Fabric::ip_address(host))
    }

    /// "server has 192.0.2.1 and client has 192.0.2.2".
    pub(crate) fn hosts_text(&self) -> String {
        let hosts = self.topology.names().iter().take(self.adapters.len().min(PORTS_NAMED)).enumerate();
        listed(hosts.map(|(host, name)| format!("{name} has {}", Fabric::ip_address(host))), "and")
    }

    fn ports_text(&self) -> String {
        let hosts = self.topology.names().iter().take(self.adapters.len().min(PORTS_NAMED)).enumerate();
        listed(hosts.map(|(host, name)| format!("{name} has {}", self.address_text(host))), "and")
    }

    pub(crate) fn disturb(&mut self, interference: Interference, log: Log) -> bool {
        let done = match interference {
            Interference::Drop(id) => {
                self.take_flight(id).map(|flight| self.lose(flight, Problem::Dropped, log))
            }
            Interference::Delay(id) => self.flights.iter_mut().find(|flight| flight.id == id).map(|flight| {
                flight.delay = flight.delay.saturating_add(DELAY_NANOSECONDS);
                log(Traffic::Delayed(flight.clone()));
            }),
            Interference::Duplicate(id) => {
                self.flights.iter().position(|flight| flight.id == id).map(|index| {
                    self.packets_sent += 1;
                    let flight = Flight { id: self.packets_sent, ..self.flights[index].clone() };
                    log(Traffic::Copied { flight: flight.clone(), to: self.addressee(&flight) });
                    self.flights.insert(index + 1, flight);
                })
            }
            Interference::Cut(link) => self.set_link(link, false, log),
            Interference::Mend(link) => self.set_link(link, true, log),
        };
        done.is_some()
    }

    fn set_link(&mut self, link: LinkId, is_up: bool, log: Log) -> Option<()> {
        let ends = *self.topology.links().get(link)?;
        let has_changed = if is_up { self.cut.remove(&link) } else { self.cut.insert(link) };
        has_changed.then(|| {
            log(Traffic::Link { link, is_up });
            let is_own =
                |&node: &usize| node < self.adapters.len() && self.topology.link_of(node) == Some(link);
            for host in ends.into_iter().filter(is_own).collect::<Vec<_>>() {
                self.adapter_mut(host).set_link(is_up);
                self.report(host, log);
            }
            self.reroute(link, is_up);
        })
    }
}
