//! Looking up hosts, and what a host says of itself.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use cvm::{Fault, FaultKind, Obstacle};

use super::address::{AF_INET, AF_INET6, AF_UNSPEC, encode, family, least_length, mapped};
use super::sockets::{IPPROTO_TCP, SOCK_DGRAM, SOCK_STREAM};
use super::{Answer, Kernel, fail, system_calls};
use crate::bind::Native;
use crate::errno::ENAMETOOLONG;
use crate::fabric::Fabric;
use crate::verbs::LinkLayer;
use crate::words::excerpt;

pub(super) const NATIVES: &[Native] = system_calls! {
    "netdb.h" {
        "int getaddrinfo(const char *, const char *, const struct addrinfo *, struct addrinfo **)" => address_info;
        "void freeaddrinfo(struct addrinfo *)" => |k| free_list(k, ADDRINFO_NEXT);
        "const char *gai_strerror(int)" => error_text;
        "int getnameinfo(const struct sockaddr *, socklen_t, char *, socklen_t, char *, socklen_t, int)" => name_info;
        "struct hostent *gethostbyname(const char *)" => host_by_name;
    }
    "unistd.h" {
        "int gethostname(char *, size_t)" => host_name;
    }
    "sys/utsname.h" {
        "int uname(struct utsname *)" => uname;
    }
    "ifaddrs.h" {
        "int getifaddrs(struct ifaddrs **)" => interfaces;
        "void freeifaddrs(struct ifaddrs *)" => |k| free_list(k, 0);
    }
};

const ADDRINFO_NEXT: u64 = 40;

const AI_PASSIVE: i32 = 1;
const AI_CANONNAME: i32 = 2;
const AI_NUMERICHOST: i32 = 4;
const AI_V4MAPPED: i32 = 8;
const AI_ADDRCONFIG: i32 = 0x20;
const AI_NUMERICSERV: i32 = 0x400;
const AI_KNOWN: i32 = 0x7ff;

/// The `EAI_` errors from -1 down, with glibc's texts.
const ERRORS: [(&str, &str); 12] = [
    ("EAI_BADFLAGS", "Bad value for ai_flags"),
    ("EAI_NONAME", "Name or service not known"),
    ("EAI_AGAIN", "Temporary failure in name resolution"),
    ("EAI_FAIL", "Non-recoverable failure in name resolution"),
    ("EAI_NODATA", "No address associated with hostname"),
    ("EAI_FAMILY", "ai_family not supported"),
    ("EAI_SOCKTYPE", "ai_socktype not supported"),
    ("EAI_SERVICE", "Servname not supported for ai_socktype"),
    ("EAI_ADDRFAMILY", "Address family for hostname not supported"),
    ("EAI_MEMORY", "Memory allocation failure"),
    ("EAI_SYSTEM", "System error"),
    ("EAI_OVERFLOW", "Result too large for supplied buffer"),
];
const EAI_BADFLAGS: i32 = -1;
const EAI_NONAME: i32 = -2;
const EAI_FAMILY: i32 = -6;
const EAI_SOCKTYPE: i32 = -7;
const EAI_SERVICE: i32 = -8;
const EAI_ADDRFAMILY: i32 = -9;
const EAI_OVERFLOW: i32 = -12;

/// An `EAI_` error, and why.
type Miss = (i32, String);

fn error_entry(error: i32) -> (&'static str, &'static str) {
    ERRORS.get(!error as usize).copied().unwrap_or(("", "Unknown error"))
}

fn error_text(k: &mut Kernel) -> Answer {
    let text = error_entry(k.int(0)?).1;
    kept(k, &format!("the text \"{text}\""), |_| terminated(text))
}

fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A heap block with `contents`, which are made from its address so that they can point into it.
fn block(k: &mut Kernel, contents: impl Fn(u64) -> Vec<u8>) -> Answer {
    let no_room = || Fault::new(FaultKind::Limit, "the process has no memory left");
    let address = k.call.allocate(contents(0).len() as u64).ok_or_else(no_room)?;
    k.put(address, &contents(address)).and(Ok(address))
}

/// As [`block`], for what the library owns. Each call with the same `key` overwrites it.
fn kept(k: &mut Kernel, key: &str, contents: impl Fn(u64) -> Vec<u8>) -> Answer {
    const ROOM: u64 = 512;

    let address = k.call.static_buffer(key, ROOM)?;
    k.put(address, &contents(address)).and(Ok(address))
}

fn free_list(k: &mut Kernel, next_offset: u64) -> Answer {
    let mut node = k.arg(0)?;
    while node != 0 {
        let next = k.get(node, next_offset, 8)?;
        k.call.free(node)?;
        node = next;
    }
    Ok(0)
}

fn unknown_host(k: &Kernel, name: &str) -> String {
    format!("no host is called \"{}\"; {}", excerpt(name, 60), k.context.fabric.hosts_text())
}

fn addresses(k: &Kernel, node: Option<&str>, flags: i32, wanted: i32) -> Result<Vec<IpAddr>, Miss> {
    let suits = |address: &IpAddr| wanted == AF_UNSPEC || wanted == family(*address);
    let Some(name) = node else {
        let both: [IpAddr; 2] = match flags & AI_PASSIVE {
            0 => [Ipv6Addr::LOCALHOST.into(), Ipv4Addr::LOCALHOST.into()],
            _ => [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()],
        };
        return Ok(both.into_iter().filter(suits).collect());
    };
    let is_numeric = name.parse::<IpAddr>().is_ok();
    if flags & AI_NUMERICHOST != 0 && !is_numeric {
        return Err((
            EAI_NONAME,
            format!("with AI_NUMERICHOST it takes an address, not \"{}\"", excerpt(name, 60)),
        ));
    }
    match k.names().resolve(name).ok_or_else(|| (EAI_NONAME, unknown_host(k, name)))? {
        address if suits(&address) => Ok(vec![address]),
        address if address.is_loopback() && !is_numeric => Ok(vec![Ipv6Addr::LOCALHOST.into()]),
        address if address.is_ipv4() && flags & AI_V4MAPPED != 0 => Ok(vec![mapped(address)]),
        _ => Err((
            if is_numeric { EAI_ADDRFAMILY } else { EAI_NONAME },
            format!("{name} has no address of the family in `ai_family`"),
        )),
    }
}

/// Each socket type that the hints allow, with its protocol.
fn kinds(socket_type: i32, protocol: i32) -> Result<Vec<(i32, i32)>, Miss> {
    const SOCK_RAW: i32 = 3;
    const IPPROTO_UDP: i32 = 17;

    let all = [(SOCK_STREAM, IPPROTO_TCP), (SOCK_DGRAM, IPPROTO_UDP), (SOCK_RAW, protocol)];
    let allowed = |kind: &(i32, i32)| [0, kind.0].contains(&socket_type) && [0, kind.1].contains(&protocol);
    match all.into_iter().find(allowed) {
        _ if (socket_type, protocol) == (0, 0) => Ok(all.into()),
        Some(kind) => Ok(vec![kind]),
        None => Err((
            EAI_SOCKTYPE,
            format!("`ai_socktype` {socket_type} does not go with `ai_protocol` {protocol}"),
        )),
    }
}

fn port(service: Option<&str>, flags: i32) -> Result<u16, Miss> {
    let Some(service) = service.filter(|service| !service.is_empty()) else { return Ok(0) };
    // glibc keeps the low 16 bits of a number that is too large.
    service.trim_start().parse::<u32>().map(|port| port as u16).map_err(|_| {
        let error = if flags & AI_NUMERICSERV != 0 { EAI_NONAME } else { EAI_SERVICE };
        (
            error,
            format!("\"{}\" is not a port number, and the hosts know no service names", excerpt(service, 60)),
        )
    })
}

fn address_info(k: &mut Kernel) -> Answer {
    let optional = |index| (k.arg(index)? != 0).then(|| k.text(index)).transpose();
    let (node, service, hints) = (optional(0)?, optional(1)?, k.arg(2)?);
    let hint = |offset, default| {
        Ok::<_, Obstacle>(if hints == 0 { default } else { k.get(hints, offset, 4)? as i32 })
    };
    let (flags, wanted) = (hint(0, AI_V4MAPPED | AI_ADDRCONFIG)?, hint(4, AF_UNSPEC)?);
    let (socket_type, protocol) = (hint(8, 0)?, hint(12, 0)?);
    let search = || match wanted {
        _ if node.is_none() && service.is_none() => {
            Err((EAI_NONAME, "both the host and the port are NULL".into()))
        }
        _ if flags & !AI_KNOWN != 0 || flags & AI_CANONNAME != 0 && node.is_none() => {
            Err((EAI_BADFLAGS, format!("`ai_flags` is {flags:#x}")))
        }
        AF_UNSPEC | AF_INET | AF_INET6 => {
            let (kinds, port) = (kinds(socket_type, protocol)?, port(service.as_deref(), flags)?);
            Ok((kinds, port, addresses(k, node.as_deref(), flags, wanted)?))
        }
        _ => Err((EAI_FAMILY, format!("`ai_family` is {wanted}"))),
    };
    let (kinds, port, addresses) = match search() {
        Ok(found) => found,
        Err((error, reason)) => {
            k.note(format!("`getaddrinfo` fails with {}: {reason}", error_entry(error).0));
            return Ok(error as u64);
        }
    };
    let entries: Vec<_> =
        addresses.iter().flat_map(|&ip| kinds.iter().map(move |&kind| (ip, kind))).collect();
    let mut next = 0;
    for (index, &(ip, (socket_type, protocol))) in entries.iter().enumerate().rev() {
        let address = encode(SocketAddr::new(ip, port));
        let name = node.as_deref().filter(|_| index == 0 && flags & AI_CANONNAME != 0).map(terminated);
        let (pair, length) =
            (|low: i32, high: i32| u64::from(low as u32) | (high as u64) << 32, address.len() as u64);
        next = block(k, |at| {
            let name_at = name.as_ref().map_or(0, |_| at + 48 + length);
            let head = words(&[
                pair(flags, family(ip)),
                pair(socket_type, protocol),
                length,
                at + 48,
                name_at,
                next,
            ]);
            [&head[..], &address, name.as_deref().unwrap_or_default()].concat()
        })?;
    }
    k.put(k.arg(3)?, &next.to_le_bytes())
}

fn name_info(k: &mut Kernel) -> Answer {
    const NI_NUMERICHOST: i32 = 1;
    const NI_NAMEREQD: i32 = 8;

    let (family, flags) = (k.family_at(k.arg(0)?)?, k.int(6)?);
    if !matches!(family, AF_INET | AF_INET6) || k.int(1)? < least_length(family == AF_INET6) {
        return Ok(EAI_FAMILY as u64);
    }
    let address = k.address_at(k.arg(0)?, family == AF_INET6)?;
    let name = k.names().name_at(address.ip()).filter(|_| flags & NI_NUMERICHOST == 0).map(String::from);
    if name.is_none() && flags & NI_NAMEREQD != 0 {
        return Ok(EAI_NONAME as u64);
    }
    for (index, text) in
        [(2, name.unwrap_or_else(|| address.ip().to_string())), (4, address.port().to_string())]
    {
        match (k.arg(index)?, k.number(index + 1)? as usize) {
            (0, _) | (_, 0) => {}
            (_, room) if room <= text.len() => return Ok(EAI_OVERFLOW as u64),
            (buffer, _) => drop(k.put(buffer, &terminated(&text))?),
        }
    }
    Ok(0)
}

fn host_by_name(k: &mut Kernel) -> Answer {
    const HOST_NOT_FOUND: u32 = 1;

    let name = k.text(0)?;
    let Some(IpAddr::V4(ip)) = k.names().resolve(&name) else {
        k.note(format!("`gethostbyname` returns NULL: {}", unknown_host(k, &name)));
        return k
            .call
            .global("h_errno")
            .map_or(Ok(0), |h_errno| k.put(h_errno, &HOST_NOT_FOUND.to_le_bytes()));
    };
    // After the structure come its list of one address, whose NULL is also the empty list of aliases.
    kept(k, "the result of gethostbyname", |at| {
        let head = words(&[at + 52, at + 40, 4 << 32 | AF_INET as u64, at + 32, at + 48, 0]);
        [&head[..], &ip.octets(), &terminated(&name)].concat()
    })
}

fn host_name(k: &mut Kernel) -> Answer {
    let (name, room) = (terminated(k.names().name(k.context.host)), k.arg(1)?);
    k.put(k.arg(0)?, &name[..room.min(name.len() as u64) as usize])?;
    if room < name.len() as u64 { fail(ENAMETOOLONG) } else { Ok(0) }
}

fn uname(k: &mut Kernel) -> Answer {
    const FIELD_BYTES: usize = 65;

    let fields = ["Linux", k.names().name(k.context.host), "6.1.0", "#1 SMP RDMA Lab", "x86_64", "(none)"];
    let bytes: Vec<u8> =
        fields.iter().flat_map(|field| field.bytes().chain([0; FIELD_BYTES]).take(FIELD_BYTES)).collect();
    k.put(k.arg(0)?, &bytes)
}

fn interfaces(k: &mut Kernel) -> Answer {
    /// Both are up and running.
    const LOOPBACK: u64 = 0x49;
    const BROADCAST_AND_MULTICAST: u64 = 0x1043;

    let name = if k.context.adapter().port.link_layer == LinkLayer::Roce { "eth0" } else { "ib0" };
    let own =
        (name, BROADCAST_AND_MULTICAST, Fabric::ip_address(k.context.host), Ipv4Addr::new(255, 255, 255, 0));
    let mut next = 0;
    for (name, flags, ip, mask) in [own, ("lo", LOOPBACK, Ipv4Addr::LOCALHOST, Ipv4Addr::new(255, 0, 0, 0))] {
        let addresses =
            [ip, mask, if flags == LOOPBACK { ip } else { ip | !mask }].map(|ip| encode((ip, 0).into()));
        next = block(k, |at| {
            [
                words(&[next, at + 104, flags, at + 56, at + 72, at + 88, 0]),
                addresses.concat(),
                terminated(name),
            ]
            .concat()
        })?;
    }
    k.put(k.arg(0)?, &next.to_le_bytes())
}
