//! TCP between the hosts, as their programs see it on Linux. It is a management network beside the fabric:
//! bytes arrive at once, in order, and are never lost.

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Ready, free_key};
use crate::aside::Aside;
use crate::errno::{EAGAIN, ECONNRESET, EINVAL, ENOTCONN, EPIPE};

/// What a sender can write before its peer reads: both ends' buffers, once Linux has grown them.
const WINDOW_BYTES: usize = 2 << 20;
const EPHEMERAL_PORTS: RangeInclusive<u16> = 32768..=60999;
const TIME_WAIT_NANOSECONDS: u64 = 60_000_000_000;

pub(crate) type SocketId = u32;

/// A level and a name, as given to `setsockopt`.
pub(crate) type SocketOption = (i32, i32);
pub(crate) const REUSE_ADDRESS: SocketOption = (1, 2);
pub(crate) const LINGER: SocketOption = (1, 13);
pub(crate) const REUSE_PORT: SocketOption = (1, 15);
pub(crate) const ONLY_IPV6: SocketOption = (41, 26);

#[derive(Clone, Debug, Default, Hash)]
pub(crate) enum State {
    #[default]
    Idle,
    /// With the connections that have yet to be accepted.
    Listening(VecDeque<SocketId>),
    /// With the other end, until that is closed.
    Connected(Option<SocketId>),
    /// Reset or refused.
    Broken,
}

/// Its addresses are canonical: an IPv4-mapped one is kept as IPv4.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Socket {
    pub host: usize,
    pub is_ipv6: bool,
    pub local: Option<SocketAddr>,
    pub remote: Option<SocketAddr>,
    pub state: State,
    pub options: BTreeMap<SocketOption, u64>,
    /// What the next call reports, or 0.
    pub error: i32,
    /// A `connect` has returned EINPROGRESS, and no later one has given its result.
    pub is_connecting: bool,
    pub inbox: VecDeque<u8>,
    cannot_read: bool,
    cannot_write: bool,
    peer_has_finished: bool,
    finished_first: bool,
}

impl Socket {
    pub fn new(host: usize, is_ipv6: bool) -> Socket {
        Socket { host, is_ipv6, ..Socket::default() }
    }

    pub fn has(&self, option: SocketOption) -> bool {
        self.options.get(&option).is_some_and(|&value| value != 0)
    }

    pub fn is_listening(&self) -> bool {
        matches!(self.state, State::Listening(_))
    }

    pub fn wildcard(&self) -> IpAddr {
        if self.is_ipv6 { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() }
    }

    /// Whether what is sent to `address` on its host would be for this socket.
    fn covers(&self, address: SocketAddr) -> bool {
        self.local.is_some_and(|local| {
            let takes_family =
                local.is_ipv4() == address.is_ipv4() || local.is_ipv6() && !self.has(ONLY_IPV6);
            local.port() == address.port()
                && (local.ip() == address.ip() || local.ip().is_unspecified() && takes_family)
        })
    }

    /// Whether the two cannot both have their addresses.
    fn clashes_with(&self, other: &Socket) -> bool {
        let covers = |one: &Socket, other: &Socket| other.local.is_some_and(|local| one.covers(local));
        let both_have = |option| self.has(option) && other.has(option);
        let may_share = both_have(REUSE_PORT) || both_have(REUSE_ADDRESS) && !other.is_listening();
        self.host == other.host && (covers(self, other) || covers(other, self)) && !may_share
    }

    pub fn break_with(&mut self, error: i32) {
        (self.state, self.error, self.cannot_read, self.cannot_write) = (State::Broken, error, true, true);
    }

    /// Makes a socket that was refused fit to connect again.
    pub fn mend(&mut self) {
        (self.state, self.cannot_read, self.cannot_write) = (State::Idle, false, false);
    }

    fn reset(&mut self) {
        self.break_with(if self.peer_has_finished { EPIPE } else { ECONNRESET });
    }

    fn take_error(&mut self) -> Result<(), i32> {
        match std::mem::take(&mut self.error) {
            0 => Ok(()),
            error => Err(error),
        }
    }

    /// Whether a read would find nothing now, but might later.
    pub fn expects_more(&self) -> bool {
        matches!(self.state, State::Connected(_)) && !self.cannot_read
    }

    /// What has arrived comes first, even after a reset.
    pub fn receive(&mut self, most: usize, peeks: bool) -> Result<Vec<u8>, i32> {
        let count = most.min(self.inbox.len());
        if self.inbox.is_empty() && !self.peer_has_finished {
            self.take_error()?;
            match self.state {
                State::Idle | State::Listening(_) => return Err(ENOTCONN),
                _ if self.expects_more() && most > 0 => return Err(EAGAIN),
                _ => {}
            }
        }
        Ok(if peeks {
            self.inbox.range(..count).copied().collect()
        } else {
            self.inbox.drain(..count).collect()
        })
    }
}

/// What has an address that is asked for.
pub(crate) enum Holder {
    Listener,
    Socket,
    ClosedConnection,
}

/// Every host's sockets.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Tcp {
    sockets: BTreeMap<SocketId, Rc<Socket>>,
    /// By host and port: the last connection that was closed from that side first, and until when it waits.
    time_wait: BTreeMap<(usize, u16), (Socket, Aside<u64>)>,
    ports_given: u16,
}

impl Tcp {
    pub fn add(&mut self, socket: Socket) -> SocketId {
        let id = free_key(&self.sockets);
        self.sockets.insert(id, Rc::new(socket));
        id
    }

    pub fn socket(&self, id: SocketId) -> &Socket {
        &self.sockets[&id]
    }

    pub fn socket_mut(&mut self, id: SocketId) -> &mut Socket {
        Rc::make_mut(self.sockets.get_mut(&id).expect("a socket lives as long as anything names it"))
    }

    pub fn socket_count(&self) -> usize {
        self.sockets.len()
    }

    pub fn unread_bytes(&self) -> usize {
        self.sockets.values().map(|socket| socket.inbox.len()).sum()
    }

    /// Each listener's host and address.
    pub fn listeners(&self) -> impl Iterator<Item = (usize, SocketAddr)> {
        let listening = self.sockets.values().filter(|socket| socket.is_listening());
        listening.filter_map(|socket| Some((socket.host, socket.local?)))
    }

    /// The same ports come on every run, and seem as arbitrary as a real host's.
    fn free_port(&mut self, host: usize) -> u16 {
        const STRIDE: u32 = 7919;

        let count = EPHEMERAL_PORTS.len() as u32;
        loop {
            self.ports_given = (self.ports_given + 1) % count as u16;
            let port = EPHEMERAL_PORTS.start() + (u32::from(self.ports_given) * STRIDE % count) as u16;
            let uses_it =
                |socket: &Rc<Socket>| socket.host == host && socket.local.is_some_and(|at| at.port() == port);
            if !self.sockets.values().any(uses_it) {
                return port;
            }
        }
    }

    fn rival_of(&self, id: SocketId, claimant: &Socket) -> Option<Holder> {
        let (_, rival) =
            self.sockets.iter().find(|&(&other, rival)| other != id && claimant.clashes_with(rival))?;
        Some(if rival.is_listening() { Holder::Listener } else { Holder::Socket })
    }

    /// Port 0 asks for any free one.
    pub fn bind(&mut self, id: SocketId, mut address: SocketAddr, now: u64) -> Result<(), Holder> {
        let mut claimant = self.socket(id).clone();
        if address.port() == 0 {
            address.set_port(self.free_port(claimant.host));
        } else {
            claimant.local = Some(address);
            self.rival_of(id, &claimant).map_or(Ok(()), Err)?;
            let closed = self.time_wait.get(&(claimant.host, address.port()));
            if closed.is_some_and(|(closed, until)| now < until.0 && claimant.clashes_with(closed)) {
                return Err(Holder::ClosedConnection);
            }
        }
        self.socket_mut(id).local = Some(address);
        Ok(())
    }

    /// The socket must be idle.
    pub fn listen(&mut self, id: SocketId) -> Result<(), Holder> {
        match self.socket(id) {
            socket @ Socket { local: None, .. } => self.bind(id, SocketAddr::new(socket.wildcard(), 0), 0)?,
            socket => self.rival_of(id, socket).map_or(Ok(()), Err)?,
        }
        self.socket_mut(id).state = State::Listening(VecDeque::new());
        Ok(())
    }

    /// Connects an idle socket to `remote`, which is on `host`, from the address `source` unless it is bound
    /// to one. False if nobody listens there.
    pub fn connect(&mut self, id: SocketId, source: IpAddr, host: usize, remote: SocketAddr) -> bool {
        let listeners =
            self.sockets.iter().filter(|(_, it)| it.host == host && it.is_listening() && it.covers(remote));
        let is_wildcard = |socket: &Socket| socket.local.is_some_and(|local| local.ip().is_unspecified());
        let Some((&listener, template)) = listeners.min_by_key(|(_, socket)| is_wildcard(socket)) else {
            return false;
        };
        let (options, is_ipv6) = (template.options.clone(), template.is_ipv6);
        let local = match self.socket(id).local {
            Some(local) if !local.ip().is_unspecified() => local,
            Some(local) => SocketAddr::new(source, local.port()),
            None => SocketAddr::new(source, self.free_port(self.socket(id).host)),
        };
        let state = State::Connected(Some(id));
        let accepted = self.add(Socket {
            local: Some(remote),
            remote: Some(local),
            state,
            options,
            ..Socket::new(host, is_ipv6)
        });
        if let State::Listening(queue) = &mut self.socket_mut(listener).state {
            queue.push_back(accepted);
        }
        let socket = self.socket_mut(id);
        (socket.local, socket.remote, socket.state) =
            (Some(local), Some(remote), State::Connected(Some(accepted)));
        true
    }

    pub fn accept(&mut self, id: SocketId) -> Result<SocketId, i32> {
        match &mut self.socket_mut(id).state {
            State::Listening(queue) => queue.pop_front().ok_or(EAGAIN),
            _ => Err(EINVAL),
        }
    }

    fn room(&self, socket: &Socket) -> usize {
        let State::Connected(Some(peer)) = socket.state else { return WINDOW_BYTES };
        WINDOW_BYTES.saturating_sub(self.socket(peer).inbox.len())
    }

    /// Says how many bytes were taken.
    pub fn send(&mut self, id: SocketId, bytes: &[u8]) -> Result<usize, i32> {
        let count = bytes.len().min(self.room(self.socket(id)));
        let socket = self.socket_mut(id);
        socket.take_error()?;
        match socket.state {
            State::Connected(_) if socket.cannot_write => return Err(EPIPE),
            State::Connected(_) if bytes.is_empty() => {}
            State::Connected(_) if count == 0 => return Err(EAGAIN),
            State::Connected(Some(peer)) => self.socket_mut(peer).inbox.extend(&bytes[..count]),
            // The sender learns that its peer has gone only from the answer to what it sends.
            State::Connected(None) => socket.reset(),
            _ => return Err(EPIPE),
        }
        Ok(count)
    }

    pub fn shut_down(&mut self, id: SocketId, reading: bool, writing: bool) -> Result<(), i32> {
        let socket = self.socket_mut(id);
        match &mut socket.state {
            State::Listening(queue) if reading => {
                let queue = std::mem::take(queue);
                socket.state = State::Idle;
                queue.into_iter().for_each(|pending| self.abort(pending));
            }
            State::Listening(_) => {}
            &mut State::Connected(peer) if !(socket.cannot_write && socket.peer_has_finished) => {
                socket.finished_first |= writing && !socket.peer_has_finished;
                socket.cannot_read |= reading;
                socket.cannot_write |= writing;
                if let Some(peer) = peer.filter(|_| writing).map(|peer| self.socket_mut(peer)) {
                    (peer.peer_has_finished, peer.cannot_read) = (true, true);
                }
            }
            _ => return Err(ENOTCONN),
        }
        Ok(())
    }

    fn abort(&mut self, id: SocketId) {
        if let Some(State::Connected(Some(peer))) =
            self.sockets.remove(&id).map(|socket| socket.state.clone())
        {
            self.socket_mut(peer).reset();
        }
    }

    /// Closing with bytes unread resets the connection.
    pub fn close(&mut self, id: SocketId, now: u64) {
        /// `l_onoff` is set, and `l_linger` is 0.
        const NO_LINGERING: RangeInclusive<u64> = 1..=u32::MAX as u64;

        let socket = self.socket(id);
        let has_finished = socket.cannot_write && socket.peer_has_finished;
        let is_abrupt = socket.options.get(&LINGER).is_some_and(|linger| NO_LINGERING.contains(linger));
        if !has_finished && !socket.is_listening() && (is_abrupt || !socket.inbox.is_empty()) {
            return self.abort(id);
        }
        self.shut_down(id, true, true).ok();
        let Some(socket) = self.sockets.remove(&id) else { return };
        let (State::Connected(peer), Some(local)) = (&socket.state, socket.local) else { return };
        if let Some(peer) = *peer {
            self.socket_mut(peer).state = State::Connected(None);
        }
        if socket.finished_first {
            let remains = Socket {
                local: Some(local),
                options: socket.options.clone(),
                ..Socket::new(socket.host, socket.is_ipv6)
            };
            let until = Aside(now.saturating_add(TIME_WAIT_NANOSECONDS));
            self.time_wait.insert((socket.host, local.port()), (remains, until));
        }
    }

    pub fn readiness(&self, id: SocketId) -> Ready {
        let socket = self.socket(id);
        if let State::Listening(queue) = &socket.state {
            return Ready::IN.only_if(!queue.is_empty());
        }
        let is_over = matches!(socket.state, State::Idle) || socket.cannot_read && socket.cannot_write;
        Ready::IN.only_if(socket.cannot_read || !socket.inbox.is_empty())
            | Ready::OUT.only_if(socket.cannot_write || self.room(socket) > 0)
            | Ready::PEER_FINISHED.only_if(socket.cannot_read)
            | Ready::HUNG_UP.only_if(is_over)
            | Ready::ERROR.only_if(socket.error != 0)
    }
}
