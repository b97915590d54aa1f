//! The subnet under an InfiniBand fabric: its routes, and the SMPs that travel on QP0.

use std::rc::Rc;

use super::carry::Log;
use super::{Fabric, Flight, LinkId, NodeId, Traffic};
use crate::aside::{Aside, Origin};
use crate::fingerprint;
use crate::shared::Shared;
use crate::subnet::{End, Manager, Node, Partitions, PortState, Stop, Subnet, Trip};
use crate::transport::{Incoming, MadPath, Parcel, Problem, Tag};
use crate::verbs::{AddressVector, Gid, Mtu, Port, QpId};
use crate::wire::mad::smp::{self, PERMISSIVE_LID, directed, notice};
use crate::wire::mad::{METHOD_GET_RESPONSE, METHOD_SET, METHOD_TRAP, Mad};
use crate::wire::{Body, DEFAULT_PKEY, Packet, Route, Service};
use crate::words::listed;

const SUBNET_MANAGEMENT: QpId = QpId(0);

#[derive(Clone, Debug)]
pub(super) struct Managed {
    subnet: Subnet,
    manager: Manager,
    is_manager_running: bool,
    /// Stands for the subnet in a state's hash. It is 0 until something changes after the first sweep.
    pub fingerprint: u128,
}

impl Fabric {
    /// Lets a manager on the first host bring the subnet up, with no time passing.
    pub(super) fn manage(&mut self, mut subnet: Subnet, partitions: Partitions) {
        let manager = subnet.manage_from(subnet.main_port(0), partitions);
        for host in 0..self.adapters.len() {
            let adapter = self.adapter_mut(host);
            adapter.guid = subnet.nodes[host].guid;
            adapter.port.gids[0].gid = Gid::link_local(subnet.port(subnet.main_port(host)).guid);
        }
        self.managed = Some(Rc::new(Managed { subnet, manager, is_manager_running: true, fingerprint: 0 }));
        self.update_adapters();
    }

    /// The subnet and its manager. RoCE has neither.
    pub(crate) fn subnet(&self) -> Option<(&Subnet, &Manager)> {
        self.managed.as_deref().map(|managed| (&managed.subnet, &managed.manager))
    }

    /// The manager, if it runs on `node`.
    pub(crate) fn manager_on(&self, node: NodeId) -> Option<&Manager> {
        let managed = self.managed.as_deref().filter(|managed| managed.is_manager_running)?;
        Some(&managed.manager).filter(|manager| manager.home.node == node)
    }

    /// Leaves the subnet as it would be if no manager had ever run.
    pub(crate) fn remove_manager(&mut self) {
        self.change_subnet(|managed| {
            managed.is_manager_running = false;
            managed.subnet.nodes.iter_mut().for_each(Node::forget_manager);
        });
    }

    /// The manager sweeps again, so that its path records have the new MTU.
    pub(super) fn set_node_mtu(&mut self, host: usize, mtu: Mtu) {
        self.change_subnet(|Managed { subnet, manager, .. }| {
            subnet.nodes[host].mtu = mtu;
            subnet.sweep(manager);
        });
    }

    /// The manager hears of a cut or a mend at once, and sweeps again.
    pub(super) fn reroute(&mut self, link: LinkId, is_up: bool) {
        self.change_subnet(|Managed { subnet, manager, is_manager_running, .. }| {
            for End { node, port } in subnet.cables[link] {
                subnet.nodes[node].ports[usize::from(port)].is_cut = !is_up;
            }
            if *is_manager_running {
                subnet.sweep(manager);
            }
        });
    }

    /// Has the manager give some hosts exactly these P_Key tables, with no time passing.
    pub(crate) fn assign_pkeys(&mut self, tables: impl Iterator<Item = (usize, Vec<u16>)>) {
        self.change_subnet(|Managed { subnet, manager, .. }| subnet.assign_pkeys(manager, tables));
    }

    fn change_subnet<T>(&mut self, change: impl FnOnce(&mut Managed) -> T) -> Option<T> {
        let managed = Rc::make_mut(self.managed.as_mut()?);
        for (host, adapter) in self.adapters.iter().enumerate() {
            let number = managed.subnet.main_port(host).port;
            copy_live(&adapter.port, &mut managed.subnet.nodes[host], number);
        }
        let result = change(managed);
        managed.fingerprint = fingerprint::of(&managed.subnet);
        self.update_adapters();
        Some(result)
    }

    /// Gives each adapter what has been set in its node.
    fn update_adapters(&mut self) {
        let Some(managed) = self.managed.clone() else { return };
        for host in 0..self.adapters.len() {
            let set = managed.subnet.port(managed.subnet.main_port(host));
            let port = Port {
                is_active: Fabric::is_active_in(&managed.subnet, host),
                awaits_manager: matches!(set.state(), PortState::Initialize | PortState::Armed),
                is_armed: set.state() == PortState::Armed,
                lid: set.lid,
                sm_lid: set.sm_lid,
                pkeys: set.pkeys.clone(),
                bad_pkey_cntr: set.pkey_violations,
                qkey_viol_cntr: set.qkey_violations,
                ..Port::clone(&self.adapters[host].port)
            };
            if port != *self.adapters[host].port {
                self.adapter_mut(host).port = Shared::new(port);
            }
        }
    }

    /// The response of the agent behind a port.
    pub(crate) fn ask_agent(&mut self, End { node, port }: End, request: &Mad) -> Option<Mad> {
        if request.method() == METHOD_SET {
            return self.change_subnet(|managed| managed.subnet.nodes[node].answer(port, request))?;
        }
        let (subnet, _) = self.subnet()?;
        let mut copy = subnet.nodes[node].clone();
        if let Some(adapter) = self.adapters.get(node) {
            copy_live(&adapter.port, &mut copy, subnet.main_port(node).port);
        }
        copy.answer(port, request)
    }

    /// The links that the switches' tables choose between two hosts, as far as any that is cut.
    pub(super) fn routed_path(&self, subnet: &Subnet, from: usize, to: usize) -> Option<Vec<LinkId>> {
        let Trip { hops, end } = subnet.trace(subnet.main_port(from), self.adapters.get(to)?.port.lid);
        let arrives = end == Ok(subnet.main_port(to)) && idle_port(subnet, &hops).is_none();
        (arrives || matches!(end, Err(Stop::Cut(_))))
            .then(|| hops.into_iter().map(|(link, _)| link).collect())
    }

    /// Why a subnet that a program has set up by hand takes no packet from one host to another.
    pub(super) fn misrouting(&self, from: usize, to: usize) -> Option<Problem> {
        let subnet = &self.managed.as_deref().filter(|managed| !managed.is_manager_running)?.subnet;
        let lid = self.adapters.get(to)?.port.lid;
        let trip = subnet.trace(subnet.main_port(from), lid);
        if let Some(end) = idle_port(subnet, &trip.hops) {
            return Some(self.idle(subnet, end));
        }
        let (why, advice) = match trip.end {
            Ok(end) => (
                format!(
                    "it goes no further than {}, which has LID {lid} as well as {}",
                    self.name(end.node),
                    self.name(to)
                ),
                "give every port a LID of its own",
            ),
            Err(stop) => match self.problem_of(stop, &trip, false, lid) {
                Problem::Undeliverable(why) => (
                    why,
                    "have each switch on the way forward that LID out of the port that leads towards it",
                ),
                other => return Some(other),
            },
        };
        Some(Problem::Misconfigured { why, advice })
    }

    /// Why a port that awaits a manager sends nothing.
    pub(super) fn unready(&self, host: usize) -> Problem {
        match self.subnet() {
            Some((subnet, _)) if self.adapters[host].port.lid != 0 => {
                self.idle(subnet, subnet.main_port(host))
            }
            _ => Problem::NoManager,
        }
    }

    fn idle(&self, subnet: &Subnet, end: End) -> Problem {
        let state = match subnet.port(end).state() {
            PortState::Down => "DOWN",
            PortState::Armed => "ARMED",
            _ => "in INIT",
        };
        Problem::Misconfigured {
            why: format!("port {} of {} is not ACTIVE, but {state}", end.port, self.name(end.node)),
            advice: "take every port on the way to ARMED, and then to ACTIVE",
        }
    }

    /// Why a packet for a port that is no host's comes to nothing.
    pub(super) fn unattended(&self, packet: &Packet) -> Option<Problem> {
        let Route::InfiniBand { destination: lid @ 1.., .. } = packet.route else { return None };
        let node =
            self.subnet()?.0.nodes.iter().find(|node| node.ports.iter().any(|port| port.lid == lid))?;
        Some(Problem::Undeliverable(format!(
            "LID {lid} is a port of {} that no program uses",
            node.description
        )))
    }

    /// An SMP and the way that it takes. `None` for any other packet.
    pub(super) fn smp_trip(&self, flight: &Flight) -> Option<(Mad, Trip)> {
        let packet = Some(&flight.parcel.packet).filter(|packet| packet.is_smp())?;
        let Route::InfiniBand { source, destination, .. } = packet.route else { return None };
        let (mad, (subnet, _), node) = (Mad::of(packet)?, self.subnet()?, flight.from);
        let port = subnet.nodes[node].ports.iter().position(|port| source != 0 && port.lid == source);
        let from = port.map_or(subnet.main_port(node), |port| End { node, port: port as u8 });
        let trip = if mad.class() == smp::CLASS_DIRECTED {
            subnet.follow(from, &mad)
        } else {
            subnet.trace(from, destination)
        };
        Some((mad, trip))
    }

    /// The links that a packet crosses. `to` is where it was bound for when it left.
    pub(crate) fn way(&self, flight: &Flight, to: Option<NodeId>) -> Option<Vec<LinkId>> {
        match self.smp_trip(flight) {
            Some((_, trip)) if !trip.hops.is_empty() => {
                Some(trip.hops.into_iter().map(|(link, _)| link).collect())
            }
            _ => self.path(flight.from, to),
        }
    }

    /// Sends an SMP from `host` with its next report. One for a directed route starts with its pointer at 0.
    pub(crate) fn send_smp(&mut self, host: usize, lid: u16, mut mad: Mad, origin: Origin, is_repeat: bool) {
        let mut source = self.adapters[host].port.lid;
        if mad.class() == smp::CLASS_DIRECTED {
            mad.set(directed::HOP_POINTER, 1u8);
            source = PERMISSIVE_LID;
        }
        let tag = Tag { requester: None, origin, diagnosis: None };
        let parcel = Parcel { is_repeat: Aside(is_repeat), ..smp_parcel(source, lid, &mad, tag) };
        self.adapter_mut(host).agenda.outbox.push(parcel);
    }

    pub(super) fn deliver_smp(&mut self, flight: Flight, mad: Mad, trip: Trip, log: Log) {
        let Route::InfiniBand { source, destination, .. } = flight.parcel.packet.route else { return };
        let is_directed = mad.class() == smp::CLASS_DIRECTED;
        let end = match trip.end {
            Ok(end) => end,
            Err(stop) => {
                return self.lose(flight, self.problem_of(stop, &trip, is_directed, destination), log);
            }
        };
        let mad = if is_directed { trip.deliver(mad) } else { mad };
        let tag = flight.parcel.tag.0.clone();
        log(Traffic::Arrived { flight, to: end.node, problem: None });
        let reply = match mad.method() {
            METHOD_TRAP => {
                let answer = self.manager_on(end.node).and_then(|_| Manager::repress(&mad));
                self.traps_heard += u64::from(answer.is_some());
                answer
            }
            METHOD_GET_RESPONSE if end.node < self.adapters.len() => {
                let address = AddressVector { dlid: source, port_num: 1, ..AddressVector::default() };
                let incoming = Incoming { mad, from: MadPath { address, pkey_index: 0 }, origin: tag.origin };
                return self.adapter_mut(end.node).agenda.inbox.push_back(incoming);
            }
            _ => self.ask_agent(end, &mad),
        };
        let delay = reply.as_ref().map(|_| self.smp_nanoseconds);
        self.launch(end.node, reply.map(|reply| smp_parcel(destination, source, &reply, tag)), log);
        if let Some((delay, flight)) = delay.zip(self.flights.back_mut()) {
            flight.delay = delay;
        }
    }

    fn problem_of(&self, stop: Stop, trip: &Trip, is_directed: bool, lid: u16) -> Problem {
        let name = |node: NodeId| &self.topology.names()[node];
        Problem::Undeliverable(match stop {
            Stop::Cut(link) => return Problem::LinkDown(self.topology.link_name(link)),
            Stop::Unplugged(End { node, port }) => format!("{} has no cable at port {port}", name(node)),
            Stop::NotASwitch(node) if is_directed => {
                format!("its route goes on from {}, which is not a switch", name(node))
            }
            Stop::NotASwitch(node) => format!("it comes to {}, which does not have LID {lid}", name(node)),
            Stop::NoRoute(node) => format!("{} has no route to LID {lid}", name(node)),
            Stop::Loop => format!(
                "the tables of {} send LID {lid} round in a loop",
                listed(trip.revisited().into_iter().map(name), "and")
            ),
        })
    }

    /// Tells the manager that `host` has dropped a packet for its P_Key.
    pub(super) fn raise_trap(&mut self, host: usize, packet: &Packet, sender: QpId) {
        const SECURITY: u8 = 2;
        const FROM_AN_ADAPTER: u8 = 1;
        const BAD_PKEY: u16 = 257;

        let Route::InfiniBand { source, destination, service_level, global } = packet.route else { return };
        let Port { lid, sm_lid, bad_pkey_cntr, .. } = *self.adapters[host].port;
        let grh = global.unwrap_or_default();
        let trap =
            Mad::new(smp::CLASS_LID_ROUTED, smp::VERSION, METHOD_TRAP, smp::NOTICE, bad_pkey_cntr.into())
                .with(notice::IS_GENERIC, true)
                .with(notice::TYPE, SECURITY)
                .with(notice::PRODUCER, FROM_AN_ADAPTER)
                .with(notice::TRAP, BAD_PKEY)
                .with(notice::ISSUER_LID, lid)
                .with(notice::SOURCE_LID, source)
                .with(notice::DESTINATION_LID, destination)
                .with(notice::KEY, packet.pkey)
                .with(notice::SERVICE_LEVEL, service_level)
                .with(notice::SOURCE_QP, sender.number())
                .with(notice::DESTINATION_QP, packet.destination_qp)
                .with_bytes(notice::SOURCE_GID, &grh.source.0)
                .with_bytes(notice::DESTINATION_GID, &grh.destination.0);
        self.send_smp(host, sm_lid, trap, Aside(None), false);
    }
}

/// The first port on the way that carries only SMPs.
fn idle_port(subnet: &Subnet, hops: &[(usize, End)]) -> Option<End> {
    let mut ends = hops.iter().flat_map(|(link, _)| subnet.cables[*link]);
    ends.find(|end| subnet.port(*end).state() != PortState::Active)
}

/// An adapter counts violations by itself, and its table can be set from outside.
fn copy_live(live: &Port, node: &mut Node, number: u8) {
    let port = &mut node.ports[usize::from(number)];
    (port.pkey_violations, port.qkey_violations) = (live.bad_pkey_cntr, live.qkey_viol_cntr);
    port.pkeys.clone_from(&live.pkeys);
}

/// Nobody checks the keys of an SMP.
fn smp_parcel(source: u16, destination: u16, mad: &Mad, tag: Tag) -> Parcel {
    let packet = Packet {
        route: Route::InfiniBand { source, destination, service_level: 0, global: None },
        service: Service::Ud,
        pkey: DEFAULT_PKEY,
        destination_qp: SUBNET_MANAGEMENT.number(),
        psn: 0,
        solicited: false,
        ack_request: false,
        body: Body::Datagram { qkey: 0, source_qp: SUBNET_MANAGEMENT.number(), immediate: None },
        payload: mad.0.to_vec(),
    };
    Parcel { packet, sender: Aside(SUBNET_MANAGEMENT), is_repeat: Aside(false), tag: Aside(tag) }
}
