//! The kernel's half of rdma_cm: ids with IP addresses and ports, and the queues of their events.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use super::{CepId, ConnectionId, ListenKey, ListenTable, Offer, Path, Request};
use crate::aside::Origin;
use crate::errno::{EADDRINUSE, EADDRNOTAVAIL, EINVAL};
use crate::timers::Timers;
use crate::verbs::QpType;

const FIRST_FREE_PORT: u16 = 32_768;
const LONGEST_BACKLOG: u32 = 1024;
/// The IP header that rdma_cm puts before the application's private data in a REQ.
pub(crate) const HEADER_BYTES: usize = 36;

/// Names an id on its host. Numbers are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle(pub u32);

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "id {}", self.0)
    }
}

/// The numbers are those of `enum rdma_port_space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PortSpace {
    Ipoib = 0x0002,
    Tcp = 0x0106,
    Udp = 0x0111,
    Ib = 0x013f,
}

impl PortSpace {
    pub fn from_code(code: u32) -> Option<PortSpace> {
        [Self::Ipoib, Self::Tcp, Self::Udp, Self::Ib].into_iter().find(|&space| space as u32 == code)
    }

    pub fn qp_type(self) -> QpType {
        if matches!(self, Self::Tcp | Self::Ib) { QpType::Rc } else { QpType::Ud }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    New,
    Bound,
    Listening,
    ResolvingAddress,
    AddressResolved,
    ResolvingRoute,
    RouteResolved,
    Connecting,
    Disconnected,
    /// It was rejected or got no answer, and can only be destroyed.
    Failed,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Phase::New => "is new",
            Phase::Bound => "is bound, and has resolved no address",
            Phase::Listening => "is listening",
            Phase::ResolvingAddress => "is still resolving its address",
            Phase::AddressResolved => "has resolved its address, and not its route",
            Phase::ResolvingRoute => "is still resolving its route",
            Phase::RouteResolved => "has resolved its route, and has no connection",
            Phase::Connecting => "already has a connection",
            Phase::Disconnected => "has been disconnected",
            Phase::Failed => "has failed to connect",
        })
    }
}

/// The events that the lab can raise. The numbers are those of `enum rdma_cm_event_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EventKind {
    AddressResolved,
    AddressError,
    RouteResolved,
    RouteError,
    ConnectRequest,
    ConnectResponse,
    ConnectError,
    Unreachable,
    Rejected,
    Established,
    Disconnected,
    TimeWaitExit = 15,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct CmEvent {
    pub id: Handle,
    pub listener: Option<Handle>,
    pub kind: EventKind,
    /// A reject reason, or a negative errno.
    pub status: i32,
    /// What the peer said, if the event comes from a message.
    pub offer: Offer,
}

impl CmEvent {
    pub fn new(id: Handle, kind: EventKind, status: i32) -> CmEvent {
        CmEvent { id, listener: None, kind, status, offer: Offer::default() }
    }

    /// The id that cannot be destroyed until this event has been acknowledged.
    pub fn debtor(&self) -> Handle {
        self.listener.unwrap_or(self.id)
    }
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Identifier {
    pub channel: u32,
    pub port_space: PortSpace,
    pub phase: Phase,
    pub source: Option<SocketAddr>,
    pub destination: Option<SocketAddr>,
    pub has_device: bool,
    pub path: Option<Path>,
    pub connection: Option<ConnectionId>,
    /// An id that a request made uses its listener's port.
    owns_port: bool,
    endpoint: Option<CepId>,
    backlog: u32,
    pub reuses_address: bool,
    pub is_one_family: bool,
    pub traffic_class: u8,
    pub ack_timeout: Option<u8>,
    /// Until the program accepts a request, the kernel passes on no further event for it.
    pub is_unanswered: bool,
    /// The call that listened or resolved.
    pub origin: Origin,
}

/// Why a request does not reach its listener's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TurnedAway {
    /// It is rejected.
    WrongAddress,
    /// It is dropped, so that it comes again.
    BacklogFull,
}

/// An errno, and why.
pub(crate) type Refused = (i32, String);

/// Every id and event channel of one process. A channel is known by its descriptor.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Identifiers {
    pub ids: BTreeMap<Handle, Identifier>,
    pub channels: BTreeMap<u32, VecDeque<CmEvent>>,
    /// For the ids that wait for an address that nobody has.
    pub timers: Timers<Handle>,
    listens: ListenTable<Handle>,
    made: u32,
    ports_given: u16,
}

/// As in Linux, the loopback address binds like the wildcard.
pub(crate) fn is_any(ip: IpAddr) -> bool {
    ip.is_unspecified() || ip.is_loopback()
}

pub(crate) fn service_id(port_space: PortSpace, port: u16) -> u64 {
    (port_space as u64) << 16 | u64::from(port)
}

/// The first bytes of a REQ's private data.
pub(crate) fn ip_header(source: SocketAddr, destination: SocketAddr) -> Vec<u8> {
    let field = |address: SocketAddr| match address.ip() {
        IpAddr::V4(ip) => u128::from(ip.to_bits()).to_be_bytes(),
        IpAddr::V6(ip) => ip.octets(),
    };
    let version = if destination.is_ipv4() { 0x40 } else { 0x60 };
    [&[0, version][..], &source.port().to_be_bytes(), &field(source), &field(destination)].concat()
}

/// The sender's address, and the IP address that it asked for.
fn read_ip_header(data: &[u8]) -> Option<(SocketAddr, IpAddr)> {
    let ip = |at: usize| {
        let bits = u128::from_be_bytes(data.get(at..at + 16)?.try_into().ok()?);
        Some(if data[1] >> 4 == 4 {
            Ipv4Addr::from(bits as u32).into()
        } else {
            IpAddr::from(Ipv6Addr::from(bits))
        })
    };
    let (source, destination) = (ip(4)?, ip(20)?);
    Some((SocketAddr::new(source, u16::from_be_bytes([data[2], data[3]])), destination))
}

impl Identifiers {
    pub fn create(&mut self, channel: u32, port_space: PortSpace) -> Handle {
        self.made += 1;
        let id = Identifier {
            channel,
            port_space,
            phase: Phase::New,
            source: None,
            destination: None,
            has_device: false,
            path: None,
            connection: None,
            owns_port: false,
            endpoint: None,
            backlog: 0,
            reuses_address: false,
            is_one_family: false,
            traffic_class: 0,
            ack_timeout: None,
            is_unanswered: false,
            origin: Origin::default(),
        };
        self.ids.insert(Handle(self.made), id);
        Handle(self.made)
    }

    /// The id, if it is in one of `phases`. `needs` says what the call takes.
    pub fn in_phase(
        &mut self,
        handle: Handle,
        phases: &[Phase],
        needs: &str,
    ) -> Result<&mut Identifier, Refused> {
        match self.ids.get_mut(&handle) {
            Some(id) if phases.contains(&id.phase) => Ok(id),
            id => Err((
                EINVAL,
                format!("{handle} {}, but this call needs {needs}", id.map_or(Phase::Failed, |id| id.phase)),
            )),
        }
    }

    /// `own` is the host's address. Port 0 takes a free one.
    pub fn bind(&mut self, handle: Handle, mut address: SocketAddr, own: Ipv4Addr) -> Result<(), Refused> {
        self.in_phase(handle, &[Phase::New], "a new id")?;
        if !is_any(address.ip()) && address.ip().to_canonical() != own {
            return Err((
                EADDRNOTAVAIL,
                format!("{} is not this host's address, which is {own}", address.ip()),
            ));
        }
        if address.port() == 0 {
            address
                .set_port(self.free_port(handle).ok_or((EADDRNOTAVAIL, "every port is taken".to_owned()))?);
        }
        self.check_port(handle, address, false)?;
        let id = self.in_phase(handle, &[Phase::New], "")?;
        (id.phase, id.source, id.owns_port, id.has_device) =
            (Phase::Bound, Some(address), true, !is_any(address.ip()));
        Ok(())
    }

    fn sharing(&self, handle: Handle, port: u16) -> impl Iterator<Item = (Handle, &Identifier, SocketAddr)> {
        let space = self.ids.get(&handle).map(|id| id.port_space);
        let others = self
            .ids
            .iter()
            .filter(move |(other, id)| **other != handle && id.owns_port && Some(id.port_space) == space);
        others.filter_map(move |(other, id)| {
            Some((*other, id, id.source.filter(|source| source.port() == port)?))
        })
    }

    fn free_port(&mut self, handle: Handle) -> Option<u16> {
        (0..FIRST_FREE_PORT).find_map(|_| {
            self.ports_given = (self.ports_given + 1) % FIRST_FREE_PORT;
            Some(FIRST_FREE_PORT + self.ports_given)
                .filter(|&port| self.sharing(handle, port).next().is_none())
        })
    }

    fn check_port(&self, handle: Handle, address: SocketAddr, is_listen: bool) -> Result<(), Refused> {
        let Some(own) = self.ids.get(&handle) else { return Ok(()) };
        for (other, id, bound) in self.sharing(handle, address.port()) {
            let both_share =
                own.reuses_address && !is_listen && id.reuses_address && id.phase != Phase::Listening;
            let are_apart = if address.is_ipv4() { id.is_one_family } else { own.is_one_family }
                && bound.is_ipv4() != address.is_ipv4();
            let errno = match is_any(address.ip()) || is_any(bound.ip()) {
                _ if both_share || are_apart => continue,
                true => EADDRNOTAVAIL,
                false => EADDRINUSE,
            };
            return Err((errno, format!("{other} is already bound to {bound}")));
        }
        Ok(())
    }

    /// An id that is not bound gets the wildcard address and a free port.
    pub fn listen(&mut self, handle: Handle, backlog: i32, own: Ipv4Addr) -> Result<SocketAddr, Refused> {
        if self.in_phase(handle, &[Phase::New], "").is_ok() {
            self.bind(handle, (Ipv4Addr::UNSPECIFIED, 0).into(), own)?;
        }
        let id = self.in_phase(handle, &[Phase::Bound], "an id that is only bound")?;
        let (address, port_space) = (id.source.unwrap_or((own, 0).into()), id.port_space);
        self.check_port(handle, address, true)?;
        // The compare data tell an IPv4 listen from an IPv6 one on the same port.
        let version = vec![if address.is_ipv4() { 0x40 } else { 0x60 }];
        let is_one_family = address.is_ipv4() || self.ids[&handle].is_one_family;
        let compare = is_one_family.then_some(super::Compare { offset: 1, bytes: version });
        let key =
            ListenKey { service: service_id(port_space, address.port()), port: super::ALL_PORTS, compare };
        let endpoint = self.listens.admits(&key).and_then(|()| self.listens.create(handle));
        let endpoint = endpoint
            .and_then(|cep| self.listens.listen(cep, key).map(|()| cep))
            .map_err(|error| (EADDRINUSE, error.to_string()))?;
        let id = self.in_phase(handle, &[Phase::Bound], "")?;
        let backlog = u32::try_from(backlog).ok().filter(|backlog| (1..LONGEST_BACKLOG).contains(backlog));
        (id.phase, id.endpoint, id.backlog) =
            (Phase::Listening, Some(endpoint), backlog.unwrap_or(LONGEST_BACKLOG));
        Ok(address)
    }

    /// A listener on the request's port gets it even if its address is wrong, and then refuses it.
    pub fn listener_for(&self, request: &Request) -> Option<Handle> {
        let on_port =
            |id: &Identifier, at: SocketAddr| service_id(id.port_space, at.port()) == request.service;
        self.listens
            .owner_for(request)
            .or_else(|| Some(self.listeners().find(|(_, id, at)| on_port(id, *at))?.0))
    }

    pub fn listeners(&self) -> impl Iterator<Item = (Handle, &Identifier, SocketAddr)> {
        let listening = self.ids.iter().filter(|(_, id)| id.phase == Phase::Listening);
        listening.filter_map(|(handle, id)| Some((*handle, id, id.source?)))
    }

    /// Makes the id for a new connection, and its event.
    pub fn take_request(
        &mut self,
        listener: Handle,
        connection: ConnectionId,
        path: Path,
        offer: &Offer,
    ) -> Result<Handle, TurnedAway> {
        let parent = self.ids.get(&listener).ok_or(TurnedAway::WrongAddress)?.clone();
        let (Some(bound), Some((peer, asked))) = (parent.source, read_ip_header(&offer.private_data)) else {
            return Err(TurnedAway::WrongAddress);
        };
        let takes_family = bound.is_ipv4() == asked.is_ipv4() || bound.is_ipv6() && !parent.is_one_family;
        if !(bound.ip() == asked || is_any(bound.ip()) && takes_family) {
            return Err(TurnedAway::WrongAddress);
        }
        let events = self.channels.get(&parent.channel).into_iter().flatten();
        if events.filter(|event| event.listener == Some(listener)).count() >= parent.backlog as usize {
            return Err(TurnedAway::BacklogFull);
        }
        let handle = self.create(parent.channel, parent.port_space);
        let id = self.ids.get_mut(&handle).ok_or(TurnedAway::WrongAddress)?;
        (id.source, id.destination) = (Some(SocketAddr::new(asked, bound.port())), Some(peer));
        (id.phase, id.has_device, id.path, id.connection) =
            (Phase::Connecting, true, Some(path), Some(connection));
        (id.ack_timeout, id.is_unanswered) = (parent.ack_timeout, true);
        let offer = Offer { private_data: offer.private_data[HEADER_BYTES..].to_vec(), ..offer.clone() };
        self.raise(CmEvent {
            listener: Some(listener),
            offer,
            ..CmEvent::new(handle, EventKind::ConnectRequest, 0)
        });
        Ok(handle)
    }

    pub fn raise(&mut self, event: CmEvent) {
        let told = self.ids.get(&event.debtor()).filter(|id| !id.is_unanswered);
        let channel = told.and_then(|id| self.channels.get_mut(&id.channel));
        channel.into_iter().for_each(|events| events.push_back(event.clone()));
    }

    /// Moves an id to another channel, with the events that wait for it.
    pub fn migrate(&mut self, handle: Handle, channel: u32) {
        let waiting = self.take_events_of(handle);
        for moved in waiting.iter().map(|event| event.id).chain([handle]) {
            self.ids.entry(moved).and_modify(|id| id.channel = channel);
        }
        self.channels.entry(channel).or_default().extend(waiting);
    }

    /// The events of `handle`, and of the requests to it that nobody has taken.
    fn take_events_of(&mut self, handle: Handle) -> VecDeque<CmEvent> {
        let Some(events) = self.ids.get(&handle).and_then(|id| self.channels.get_mut(&id.channel)) else {
            return VecDeque::new();
        };
        let family: Vec<Handle> = events
            .iter()
            .filter(|event| event.listener == Some(handle))
            .map(|event| event.id)
            .chain([handle])
            .collect();
        let (taken, left) = std::mem::take(events).into_iter().partition(|event| family.contains(&event.id));
        *events = left;
        taken
    }

    /// Gives the connections to destroy: its own, and those of requests that nobody has taken.
    pub fn destroy(&mut self, handle: Handle) -> Vec<ConnectionId> {
        let doomed: Vec<Handle> =
            self.take_events_of(handle).iter().map(|event| event.id).chain([handle]).collect();
        let removed: Vec<Identifier> = doomed.iter().filter_map(|handle| self.ids.remove(handle)).collect();
        self.timers.cancel(handle);
        for cep in removed.iter().filter_map(|id| id.endpoint) {
            self.listens.destroy(cep).ok();
        }
        removed.iter().filter_map(|id| id.connection).collect()
    }
}
