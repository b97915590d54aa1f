//! Adapters joined by switches and links, and the packets in flight between them.
//!
//! Nothing happens by itself: [`Fabric::moves`] lists what may happen next, and [`Fabric::apply`] does one
//! of those things. Left alone, the fabric loses nothing and keeps each sender's packets in order.
//!
//! ```
//! use rdma_lab_engine::fabric::{Fabric, Topology};
//! use rdma_lab_engine::verbs::*;
//!
//! let mut fabric = Fabric::new(Topology::star(["alpha"]), DeviceKind::Mlx5, LinkLayer::InfiniBand);
//! let mut memory = vec![b"ping....".to_vec()];
//!
//! // One UC QP that is connected to itself.
//! let adapter = fabric.adapter_mut(0);
//! let context = adapter.open_device()?;
//! let (pd, cq) = (adapter.alloc_pd(context)?, adapter.create_cq(context, 4, None, 0)?);
//! let mr = adapter.reg_mr(pd, Region { address: 0, length: 8, access: Access::LOCAL_WRITE })?;
//! let cap = QpCaps { max_send_wr: 1, max_recv_wr: 1, max_send_sge: 1, max_recv_sge: 1, max_inline_data: 0 };
//! let qp = adapter.create_qp(pd, QpInit::new(QpType::Uc, cq, cap))?;
//! let ah_attr = AddressVector { dlid: 1, port_num: 1, ..AddressVector::default() };
//! let path_mtu = Some(Mtu::Bytes1024);
//! let mut attr = QpAttr { port_num: 1, ah_attr, path_mtu, dest_qp_num: qp.number(), ..QpAttr::default() };
//! for to in [QpState::Init, QpState::Rtr, QpState::Rts] {
//!     let needed = Transition::between(QpType::Uc, attr.qp_state, to).unwrap().required;
//!     attr.qp_state = to;
//!     adapter.modify_qp(qp, &attr, needed | QpMask::STATE)?;
//! }
//!
//! let lkey = adapter.mr(mr)?.lkey;
//! adapter.post_recv(qp, RecvRequest::new(1, vec![Sge { address: 4, length: 4, lkey }]))?;
//! let data = Data::Registered(vec![Sge { address: 0, length: 4, lkey }]);
//! adapter.post_send(qp, SendRequest::new(2, Operation::Send { immediate: None }, data))?;
//! while let Some(next) = fabric.next_move() {
//!     fabric.apply(next, &mut memory);
//! }
//! assert_eq!(memory[0], b"pingping");
//! # Ok::<(), Refusal>(())
//! ```

mod cabling;
mod carry;
mod history;
mod management;
mod multicast;
mod settings;
mod topology;

use std::collections::{BTreeSet, VecDeque};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub use topology::{LinkId, NodeId, Topology};

pub use crate::transport::{Dma, Role};

pub(crate) use history::{Downfall, Life, Listen, Moment};

use crate::shared::Shared;
use crate::subnet::Partitions;
use crate::transport::{Activity, Parcel, Problem};
use crate::verbs::{Adapter, DeviceKind, LinkLayer, Qp, QpId};
use crate::wire::Packet;

/// The requests, and apart from them the responses, that one adapter may have in flight.
const CREDITS: usize = 8;
/// How long [`Interference::Delay`] holds a packet: longer than the usual ACK time-out of 67 ms.
pub(crate) const DELAY_NANOSECONDS: u64 = 100_000_000;

/// Counts the packets of a run from 1.
pub type PacketId = u64;

/// One thing that the fabric may do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Move {
    /// An adapter reads memory and sends one packet.
    Transmit { host: usize, qp: QpId, role: Role },
    /// A packet arrives, once any delay is over, and the adapter there acts on it.
    Deliver(PacketId),
    /// Time passes until a QP's timer runs out.
    Expire { host: usize, qp: QpId },
}

/// Something done to the fabric from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interference {
    Drop(PacketId),
    /// Holds a packet for 100 ms, while others overtake it.
    Delay(PacketId),
    Duplicate(PacketId),
    Cut(LinkId),
    Mend(LinkId),
}

#[derive(Clone, Debug)]
pub(crate) struct Flight {
    pub id: PacketId,
    pub from: usize,
    pub parcel: Shared<Parcel>,
    /// The nanoseconds for which it is still held back.
    pub delay: u64,
}

impl Flight {
    fn role(&self) -> Role {
        if self.parcel.packet.body.is_response() { Role::Responder } else { Role::Requester }
    }
}

/// Something that happened in the fabric.
#[derive(Clone, Debug)]
pub(crate) enum Traffic {
    Sent {
        flight: Flight,
        to: Option<usize>,
    },
    /// `flight` is the copy.
    Copied {
        flight: Flight,
        to: Option<usize>,
    },
    Delayed(Flight),
    /// `problem` says why the adapter did not take it.
    Arrived {
        flight: Flight,
        to: usize,
        problem: Option<Rc<Problem>>,
    },
    Lost {
        flight: Flight,
        problem: Rc<Problem>,
    },
    Link {
        link: LinkId,
        is_up: bool,
    },
    TimedOut {
        host: usize,
        qp: QpId,
    },
    Adapter {
        host: usize,
        activity: Activity,
    },
}

/// A cluster's adapters and its network. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Fabric {
    topology: Rc<Topology>,
    adapters: Vec<Shared<Adapter>>,
    /// On InfiniBand, the subnet and its manager.
    managed: Option<Rc<management::Managed>>,
    cut: BTreeSet<LinkId>,
    flights: VecDeque<Flight>,
    packets_sent: u64,
    /// How long a node takes to answer an SMP. It works on any number at once.
    pub(crate) smp_nanoseconds: u64,
    /// How many the manager has received.
    pub(crate) traps_heard: u64,
    /// The nanoseconds that have passed, for the history.
    clock: u64,
    history: Rc<history::History>,
}

impl Hash for Fabric {
    /// The topology is the same throughout a search, and packets' numbers only ever grow.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.adapters, &self.cut, self.flights.len()).hash(state);
        self.managed.as_ref().map(|managed| managed.fingerprint).hash(state);
        self.flights.iter().for_each(|flight| (flight.from, &flight.parcel, flight.delay).hash(state));
    }
}

impl Fabric {
    /// The most hosts: each needs an address in 192.0.2.0/24.
    pub const MOST_HOSTS: usize = 254;

    /// Gives each host an adapter. The first has LID 1, or on RoCE the address 192.0.2.1, and so on.
    /// On InfiniBand, a subnet manager on the first host has brought up all that it can reach.
    ///
    /// # Panics
    /// If the topology has more than [`Fabric::MOST_HOSTS`] hosts.
    pub fn new(topology: Topology, device: DeviceKind, link: LinkLayer) -> Fabric {
        Fabric::partitioned(topology, Partitions::default(), device, link)
    }

    pub(crate) fn partitioned(
        topology: Topology,
        partitions: Partitions,
        device: DeviceKind,
        link: LinkLayer,
    ) -> Fabric {
        let mut fabric = Fabric::unmanaged(topology, device, link);
        if link == LinkLayer::InfiniBand && !fabric.adapters.is_empty() {
            fabric.manage(fabric.own_subnet(device), partitions);
        }
        fabric
    }

    fn unmanaged(topology: Topology, device: DeviceKind, link: LinkLayer) -> Fabric {
        assert!(topology.hosts() <= Self::MOST_HOSTS, "a fabric has at most {} hosts", Self::MOST_HOSTS);
        let adapter = |host: usize| {
            let mut adapter = Adapter::of_host(device, link, host as u8 + 1);
            adapter.port.is_active = topology.link_of(host).is_some();
            Shared::new(adapter)
        };
        let adapters = (0..topology.hosts()).map(adapter).collect();
        Fabric {
            topology: Rc::new(topology),
            adapters,
            managed: None,
            cut: BTreeSet::new(),
            flights: VecDeque::new(),
            packets_sent: 0,
            smp_nanoseconds: 0,
            traps_heard: 0,
            clock: 0,
            history: Rc::default(),
        }
    }

    /// # Panics
    /// If there is no such host.
    pub fn adapter(&self, host: usize) -> &Adapter {
        &self.adapters[host]
    }

    /// # Panics
    /// If there is no such host.
    pub fn adapter_mut(&mut self, host: usize) -> &mut Adapter {
        &mut self.adapters[host]
    }

    /// The packets in flight, oldest first.
    pub fn in_flight(&self) -> impl Iterator<Item = (PacketId, &Packet)> {
        self.flights.iter().map(|flight| (flight.id, &flight.parcel.packet))
    }

    /// Everything that may happen with no time passing.
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        let deliveries = [Role::Responder, Role::Requester].into_iter().flat_map(move |role| {
            let is_first = move |flight: &&Flight| {
                self.lane(flight.from, role).next().is_some_and(|first| first.id == flight.id)
            };
            self.flights.iter().filter(is_first).map(|flight| Move::Deliver(flight.id))
        });
        let transmissions = self.adapters.iter().enumerate().flat_map(move |(host, adapter)| {
            let has_credit = move |(role, _): &&(Role, QpId)| self.lane(host, *role).count() < CREDITS;
            adapter.agenda.ready.iter().filter(has_credit).map(move |&(role, qp)| Move::Transmit {
                host,
                qp,
                role,
            })
        });
        transmissions.chain(deliveries)
    }

    /// What happens next if the timing is kind: adapters send what they can, and answers arrive before
    /// further requests.
    pub fn next_move(&self) -> Option<Move> {
        self.is_busy().then(|| self.moves().next())?
    }

    /// Whether there is a move. An adapter that is ready but has no credit has packets to deliver.
    pub(crate) fn is_busy(&self) -> bool {
        self.adapters.iter().any(|adapter| !adapter.agenda.ready.is_empty())
            || self.flights.iter().any(|flight| flight.delay == 0)
    }

    /// The move that needs the least time to pass, and how many nanoseconds that is.
    pub fn next_timer(&self) -> Option<(u64, Move)> {
        let delayed = self.flights.iter().filter(|flight| flight.delay > 0);
        let timers = self.adapters.iter().enumerate().filter_map(|(host, adapter)| {
            adapter.agenda.timers.iter().next().map(|(left, qp)| (left, Move::Expire { host, qp }))
        });
        delayed
            .map(|flight| (flight.delay, Move::Deliver(flight.id)))
            .chain(timers)
            .min_by_key(|(left, _)| *left)
    }

    /// Lets time pass. A timer that runs out still waits to be applied.
    pub fn elapse(&mut self, nanoseconds: u64) {
        self.clock = self.clock.saturating_add(nanoseconds);
        self.flights.iter_mut().for_each(|flight| flight.delay = flight.delay.saturating_sub(nanoseconds));
        for adapter in self.adapters.iter_mut().filter(|adapter| !adapter.agenda.timers.is_empty()) {
            adapter.agenda.timers.elapse(nanoseconds);
        }
    }

    /// Makes a move, after letting the time pass that it needs. One that is no longer possible does nothing.
    pub fn apply(&mut self, next: Move, memory: &mut dyn Dma) {
        self.elapse(self.wait_for(next));
        self.perform(next, memory, &mut drop);
    }

    /// False if there is no such packet or link, or if the link is already so.
    pub fn interfere(&mut self, interference: Interference) -> bool {
        self.disturb(interference, &mut drop)
    }

    /// The nanoseconds that must pass before `next`.
    pub(crate) fn wait_for(&self, next: Move) -> u64 {
        match next {
            Move::Transmit { .. } => None,
            Move::Deliver(id) => self.flight(id).map(|flight| flight.delay),
            Move::Expire { host, qp } => {
                self.adapters.get(host).and_then(|adapter| adapter.agenda.timers.left(qp))
            }
        }
        .unwrap_or(0)
    }

    /// Whether all that is left to happen is that QPs among `tried` go on retrying after RNR NAKs for ever.
    pub(crate) fn only_retries_for_ever(&self, tried: &BTreeSet<(usize, QpId)>) -> bool {
        let is_in_vain = |(host, adapter): (usize, &Shared<Adapter>)| {
            let is_endless =
                |qp| tried.contains(&(host, qp)) && adapter.qps.get(qp).is_ok_and(Qp::retries_for_ever);
            adapter.agenda.timers.iter().all(|(_, qp)| is_endless(qp))
        };
        self.flights.is_empty() && self.adapters.iter().enumerate().all(is_in_vain)
    }

    /// The packets of one sender that follow each other in order.
    fn lane(&self, host: usize, role: Role) -> impl Iterator<Item = &Flight> {
        self.flights
            .iter()
            .filter(move |flight| flight.from == host && flight.role() == role && flight.delay == 0)
    }

    pub(crate) fn flight(&self, id: PacketId) -> Option<&Flight> {
        self.flights.iter().find(|flight| flight.id == id)
    }

    pub(crate) fn flights(&self) -> impl Iterator<Item = &Flight> {
        self.flights.iter()
    }

    pub(crate) fn packets_sent(&self) -> u64 {
        self.packets_sent
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.topology
    }

    pub(crate) fn name(&self, node: NodeId) -> &str {
        &self.topology.names()[node]
    }

    /// " on server", or nothing where there is only one host.
    pub(crate) fn on(&self, host: usize) -> String {
        if self.adapters.len() > 1 { format!(" on {}", self.name(host)) } else { String::new() }
    }

    pub(crate) fn clock(&self) -> u64 {
        self.clock
    }

    pub(crate) fn is_up(&self, link: LinkId) -> bool {
        !self.cut.contains(&link)
    }
}
