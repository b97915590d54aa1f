//! Making TCP sockets, connecting them, and their options.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use cvm::Obstacle;

use super::address::{AF_INET, AF_INET6, AF_UNSPEC, least_length};
use super::{Answer, Kernel, O_CLOEXEC, O_NONBLOCK, fail, past_limit, system_calls, transfer, unmodelled};
use crate::bind::Native;
use crate::errno::{
    self, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, ECONNABORTED, ECONNREFUSED, EDOM,
    EHOSTUNREACH, EINPROGRESS, EINVAL, EISCONN, ENETUNREACH, ENOPROTOOPT, ENOTCONN, ENOTSOCK,
    EPROTONOSUPPORT,
};
use crate::fabric::Fabric;
use crate::os::tcp::{
    Holder, LINGER, ONLY_IPV6, REUSE_ADDRESS, REUSE_PORT, Socket, SocketId, SocketOption, State,
};
use crate::os::{Ready, Source};
use crate::words::listed;

pub(super) const NATIVES: &[Native] = system_calls! {
    "sys/socket.h" {
        "int socket(int, int, int)" => socket;
        "int bind(int, const struct sockaddr *, socklen_t)" => bind;
        "int listen(int, int)" => listen;
        "int accept(int, struct sockaddr *, socklen_t *)" => |k| accept(k, 0);
        "int accept4(int, struct sockaddr *, socklen_t *, int)" => |k| accept(k, k.int(3)?);
        "int connect(int, const struct sockaddr *, socklen_t)" => connect;
        "int shutdown(int, int)" => shut_down;
        "int getsockname(int, struct sockaddr *, socklen_t *)" => own_name;
        "int getpeername(int, struct sockaddr *, socklen_t *)" => peer_name;
        "int setsockopt(int, int, int, const void *, socklen_t)" => set_option;
        "int getsockopt(int, int, int, void *, socklen_t *)" => get_option;
    }
};

pub(super) const SOCK_STREAM: i32 = 1;
pub(super) const SOCK_DGRAM: i32 = 2;
pub(super) const IPPROTO_TCP: i32 = 6;

const TYPE: SocketOption = (1, 3);
const ERROR: SocketOption = (1, 4);
const SEND_BUFFER: SocketOption = (1, 7);
const RECEIVE_BUFFER: SocketOption = (1, 8);
pub(super) const RECEIVE_TIMEOUT: SocketOption = (1, 20);
pub(super) const SEND_TIMEOUT: SocketOption = (1, 21);
const IS_LISTENING: SocketOption = (1, 30);
/// Besides those with names: `SO_KEEPALIVE`, `TCP_NODELAY`, `TCP_CORK` and `TCP_QUICKACK`, which change nothing here.
const SWITCHES: [SocketOption; 7] = [REUSE_ADDRESS, REUSE_PORT, ONLY_IPV6, (1, 9), (6, 1), (6, 3), (6, 12)];
/// With their defaults. The others are `IP_TOS` and the three of keep-alive. None changes anything here.
const NUMBERS: [(SocketOption, u64); 6] =
    [(SEND_BUFFER, 16384), (RECEIVE_BUFFER, 131_072), ((0, 1), 0), ((6, 4), 7200), ((6, 5), 75), ((6, 6), 9)];

/// Of all hosts together, with those that wait to be accepted.
const MOST_SOCKETS: usize = 4096;
const FIRST_UNPRIVILEGED_PORT: u16 = 1024;

/// The socket in the first argument.
pub(super) fn socket_at(k: &mut Kernel) -> Result<SocketId, Obstacle> {
    let number = k.number(0)?;
    match k.descriptor(number)?.source {
        Source::Socket(id) => Ok(id),
        _ => k.refuse(ENOTSOCK, format!("descriptor {number} is not a socket")),
    }
}

fn check_socket_count(k: &Kernel) -> Result<(), Obstacle> {
    if k.context.tcp.socket_count() < MOST_SOCKETS {
        Ok(())
    } else {
        past_limit(format!("the hosts have {MOST_SOCKETS} sockets"))
    }
}

fn socket(k: &mut Kernel) -> Answer {
    let (family, flags) = (k.int(0)?, k.int(1)?);
    match (family, flags & !(O_NONBLOCK | O_CLOEXEC), k.int(2)?) {
        (AF_INET | AF_INET6, SOCK_STREAM, 0 | IPPROTO_TCP) => {}
        (AF_INET | AF_INET6, SOCK_STREAM, _) => return fail(EPROTONOSUPPORT),
        (AF_INET | AF_INET6, SOCK_DGRAM, _) => return unmodelled("UDP sockets"),
        (AF_UNSPEC, ..) => return k.refuse(EAFNOSUPPORT, "a socket's family cannot be AF_UNSPEC"),
        (_, kind, _) => return unmodelled(format_args!("sockets of family {family} and type {kind}")),
    }
    k.check_room_for(1)?;
    check_socket_count(k)?;
    let socket = Socket::new(k.context.host, family == AF_INET6);
    let id = k.context.tcp_mut().add(socket);
    Ok(k.install(Source::Socket(id), flags))
}

/// The address in the second and third arguments, which must suit the socket.
fn given_address(k: &mut Kernel, id: SocketId, binds: bool) -> Result<SocketAddr, Obstacle> {
    let (structure, length, is_ipv6) = (k.arg(1)?, k.int(2)?, k.context.tcp.socket(id).is_ipv6);
    let (expected, name, kind) =
        if is_ipv6 { (AF_INET6, "AF_INET6", "sockaddr_in6") } else { (AF_INET, "AF_INET", "sockaddr_in") };
    if !(least_length(is_ipv6)..=128).contains(&length) {
        return k.refuse(
            EINVAL,
            format!("the length is {length}, but an {name} socket takes a whole `struct {kind}`"),
        );
    }
    let (family, address) = (k.family_at(structure)?, k.address_at(structure, is_ipv6)?);
    // Linux forgives an unset family when the IPv4 wildcard is bound.
    if family != expected && !(binds && family == AF_UNSPEC && address.ip() == Ipv4Addr::UNSPECIFIED) {
        if family == AF_UNSPEC && !binds {
            k.note("the address's family is 0, AF_UNSPEC, so `connect` succeeds without connecting".into());
            return Err(Obstacle::Flow(cvm::Flow::Return(0)));
        }
        return k
            .refuse(EAFNOSUPPORT, format!("the address's family is {family}, but the socket's is {name}"));
    }
    Ok(SocketAddr::new(address.ip().to_canonical(), address.port()))
}

fn in_use(k: &mut Kernel, port: u16, taken: Holder) -> Answer {
    let holder = match taken {
        Holder::Listener => "another socket listens on it",
        Holder::Socket => "another socket has it, and they do not both have SO_REUSEADDR",
        Holder::ClosedConnection => {
            "a closed connection keeps it for 60 s, in TIME_WAIT; set SO_REUSEADDR before each `bind`"
        }
    };
    k.refuse(EADDRINUSE, format!("TCP port {port} is taken: {holder}"))
}

fn bind(k: &mut Kernel) -> Answer {
    let (id, host, now) = (socket_at(k)?, k.context.host, k.context.clock);
    let address = given_address(k, id, true)?;
    if k.names().host_at(address.ip()) != Some(host) {
        return k.refuse(
            EADDRNOTAVAIL,
            format!("{} is not an address of this host, {}", address.ip(), k.names().describe(host)),
        );
    } else if (1..FIRST_UNPRIVILEGED_PORT).contains(&address.port()) {
        return k.refuse(
            EACCES,
            format!("only root may bind port {}, which is below {FIRST_UNPRIVILEGED_PORT}", address.port()),
        );
    } else if let Some(local) = k.context.tcp.socket(id).local {
        return k.refuse(EINVAL, format!("the socket is already bound, to {local}"));
    }
    k.context
        .tcp_mut()
        .bind(id, address, now)
        .map_or_else(|taken| in_use(k, address.port(), taken), |()| Ok(0))
}

fn listen(k: &mut Kernel) -> Answer {
    let id = socket_at(k)?;
    let port = |k: &Kernel| k.context.tcp.socket(id).local.map_or(0, |local| local.port());
    match k.context.tcp.socket(id).state {
        State::Idle => {}
        State::Listening(_) => return Ok(0),
        _ => return k.refuse(EINVAL, "the socket has been connected"),
    }
    if let Err(taken) = k.context.tcp_mut().listen(id) {
        return in_use(k, port(k), taken);
    }
    let port = port(k);
    k.context.did(|| ("TCP listen", format!("listens on TCP port {port}")));
    Ok(0)
}

fn accept(k: &mut Kernel, flags: i32) -> Answer {
    let id = socket_at(k)?;
    k.check_room_for(1)?;
    let accepted = match k.context.tcp_mut().accept(id) {
        Ok(accepted) => accepted,
        Err(EAGAIN) => {
            let patience = transfer::patience(k, Source::Socket(id), RECEIVE_TIMEOUT, 0);
            return Err(k.wait_for(k.number(0)?, Ready::IN, "a TCP connection", patience));
        }
        Err(errno) => return k.refuse(errno, "the socket is not listening"),
    };
    let number = k.install(Source::Socket(accepted), flags);
    if let Socket { remote: Some(remote), is_ipv6, .. } = *k.context.tcp.socket(accepted) {
        k.context.did(|| ("TCP accept", format!("accepts a TCP connection from {remote}")));
        if k.arg(1)? != 0 {
            k.put_address(1, remote, is_ipv6)?;
        }
    }
    Ok(number)
}

fn connect(k: &mut Kernel) -> Answer {
    let id = socket_at(k)?;
    let mut remote = given_address(k, id, false)?;
    let socket = k.context.tcp_mut().socket_mut(id);
    match (std::mem::take(&mut socket.is_connecting), &socket.state) {
        (_, State::Idle) => {}
        (true, State::Connected(_)) => return Ok(0),
        (true, _) if socket.remote.is_none() => {
            socket.mend();
            return fail(
                Some(std::mem::take(&mut socket.error)).filter(|&error| error != 0).unwrap_or(ECONNABORTED),
            );
        }
        _ => return fail(EISCONN),
    }
    let loopback: IpAddr =
        if remote.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
    if remote.ip().is_unspecified() {
        remote.set_ip(loopback);
    }
    let own = Fabric::ip_address(k.context.host);
    let source = if remote.ip().is_loopback() { loopback } else { own.into() };
    let host = k.names().host_at(remote.ip());
    check_socket_count(k)?;
    let (errno, reason) = match host {
        Some(host) if k.context.tcp_mut().connect(id, source, host, remote) => (0, String::new()),
        Some(host) => (ECONNREFUSED, who_listens(k, host, remote)),
        None => {
            let reason =
                format!("no host has the address {}; {}", remote.ip(), k.context.fabric.hosts_text());
            if !matches!(remote.ip(), IpAddr::V4(ip) if ip.octets()[..3] == own.octets()[..3]) {
                return k.refuse(ENETUNREACH, reason);
            }
            (EHOSTUNREACH, reason)
        }
    };
    if errno == 0 {
        k.context.did(|| ("TCP connect", format!("connects to {remote} over TCP")));
    }
    if !k.descriptor(k.number(0)?)?.is_nonblocking {
        return if errno == 0 { Ok(0) } else { k.refuse(errno, reason) };
    }
    let socket = k.context.tcp_mut().socket_mut(id);
    socket.is_connecting = true;
    if errno != 0 {
        socket.break_with(errno);
        k.note(format!("this connection ends in {}: {reason}", errno::name(errno)));
    }
    fail(EINPROGRESS)
}

/// Why `host` refuses a connection to `remote`, and where the caller might have meant to go.
fn who_listens(k: &Kernel, host: usize, remote: SocketAddr) -> String {
    const MOST_NAMED: usize = 4;

    let (names, port) = (k.names(), remote.port());
    let place = match remote.ip().is_loopback() {
        true => format!("{}, which is {} itself", remote.ip(), names.name(host)),
        false => names.describe(host),
    };
    let mut listeners: Vec<_> = k.context.tcp.listeners().collect();
    listeners.sort_by_key(|(other, local)| (local.port() != port, *other != host));
    let clause = |&(host, local): &(usize, SocketAddr)| match local.ip() {
        ip if !ip.is_unspecified() => format!("{} listens on {local} only", names.describe(host)),
        ip if local.port() == port
            && ip.is_ipv4() != remote.is_ipv4()
            && Some(host) == names.host_at(remote.ip()) =>
        {
            format!("it listens on that port for {} only", if ip.is_ipv4() { "IPv4" } else { "IPv6" })
        }
        _ => format!("{} listens on port {}", names.describe(host), local.port()),
    };
    let others = match listeners.is_empty() {
        true => "no host has a listening socket just now".into(),
        false => listed(listeners.iter().take(MOST_NAMED).map(clause), "and"),
    };
    let swapped = port.swap_bytes();
    let is_swapped = swapped != port && listeners.iter().any(|(_, local)| local.port() == swapped);
    let hint = if is_swapped {
        format!("; {swapped} is {port} with its bytes swapped, so one side lacks `htons`")
    } else {
        String::new()
    };
    format!("nothing listens on TCP port {port} at {place}; {others}{hint}")
}

fn shut_down(k: &mut Kernel) -> Answer {
    let (id, how @ 0..=2) = (socket_at(k)?, k.int(1)?) else { return fail(EINVAL) };
    k.context.tcp_mut().shut_down(id, how != 1, how != 0).map_or_else(fail, |()| Ok(0))
}

fn own_name(k: &mut Kernel) -> Answer {
    let id = socket_at(k)?;
    let socket = k.context.tcp.socket(id);
    k.put_address(1, socket.local.unwrap_or(SocketAddr::new(socket.wildcard(), 0)), socket.is_ipv6)
}

fn peer_name(k: &mut Kernel) -> Answer {
    let id = socket_at(k)?;
    match *k.context.tcp.socket(id) {
        Socket { state: State::Connected(_), remote: Some(remote), is_ipv6, .. } => {
            k.put_address(1, remote, is_ipv6)
        }
        _ => fail(ENOTCONN),
    }
}

fn unknown_option<T>((level, name): SocketOption) -> Result<T, Obstacle> {
    unmodelled(format_args!("the socket option {name} of level {level}"))
}

fn set_option(k: &mut Kernel) -> Answer {
    /// Linux doubles a buffer's size, after holding it to this.
    const LARGEST_BUFFER: u64 = 212_992;

    let (id, option, at, length) = (socket_at(k)?, (k.int(1)?, k.int(2)?), k.arg(3)?, k.int(4)?);
    let needed = match option {
        RECEIVE_TIMEOUT | SEND_TIMEOUT => 16,
        LINGER => 8,
        _ => 4,
    };
    if length < needed {
        return k.refuse(
            EINVAL,
            format!("the option's value takes {needed} bytes, but its length is given as {length}"),
        );
    }
    let value = match option {
        ONLY_IPV6 if !k.context.tcp.socket(id).is_ipv6 => return fail(ENOPROTOOPT),
        ONLY_IPV6 if k.context.tcp.socket(id).local.is_some() => return fail(EINVAL),
        TYPE | ERROR | IS_LISTENING => return fail(ENOPROTOOPT),
        RECEIVE_TIMEOUT | SEND_TIMEOUT => match (k.get(at, 0, 8)?, k.get(at, 8, 8)?) {
            (seconds, micros @ ..1_000_000) => {
                seconds.saturating_mul(1_000_000_000).saturating_add(micros * 1000)
            }
            _ => return fail(EDOM),
        },
        LINGER if k.get(at, 0, 4)? == 0 => 0,
        LINGER => k.get(at, 4, 4)? << 32 | 1,
        SEND_BUFFER | RECEIVE_BUFFER => 2 * k.get(at, 0, 4)?.min(LARGEST_BUFFER),
        _ if SWITCHES.contains(&option) => (k.get(at, 0, 4)? != 0).into(),
        _ if NUMBERS.iter().any(|(known, _)| *known == option) => k.get(at, 0, 4)?,
        _ => return unknown_option(option),
    };
    k.context.tcp_mut().socket_mut(id).options.insert(option, value);
    Ok(0)
}

fn get_option(k: &mut Kernel) -> Answer {
    let (id, option) = (socket_at(k)?, (k.int(1)?, k.int(2)?));
    let socket = k.context.tcp_mut().socket_mut(id);
    let default = NUMBERS.iter().find(|(known, _)| *known == option).map(|(_, default)| *default);
    let value = socket.options.get(&option).copied().or(default).unwrap_or(0);
    let (value, size): (u128, usize) = match option {
        TYPE => (SOCK_STREAM as u128, 4),
        ERROR => (std::mem::take(&mut socket.error) as u128, 4),
        IS_LISTENING => (socket.is_listening().into(), 4),
        LINGER => (value.into(), 8),
        RECEIVE_TIMEOUT | SEND_TIMEOUT => {
            (u128::from(value % 1_000_000_000 / 1000) << 64 | u128::from(value / 1_000_000_000), 16)
        }
        _ if default.is_some() || SWITCHES.contains(&option) => (value.into(), 4),
        _ => return unknown_option(option),
    };
    let room = k.get(k.arg(4)?, 0, 4)? as usize;
    k.put_sized(3, &value.to_le_bytes()[..size.min(room)])
}
