//! `rdma_getaddrinfo`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use cvm::Fault;

use super::sockaddr::{self, AF_INET, AF_INET6};
use crate::bind::verbs::layout::rdma_addrinfo as c;
use crate::bind::verbs::record::Image;
use crate::bind::verbs::verb::{Answer, Failure, Verb};
use crate::cm::PortSpace;
use crate::errno::EINVAL;
use crate::verbs::QpType;

const RAI_PASSIVE: u32 = 1;
const RAI_NUMERICHOST: u32 = 2;
const RAI_FAMILY: u32 = 8;
const EAI_NONAME: i64 = -2;
const EAI_SERVICE: i64 = -8;

#[derive(Default)]
struct Hints {
    flags: u32,
    wants_ipv6: bool,
    qp_type: u32,
    port_space: u32,
    source: Option<SocketAddr>,
    destination: Option<SocketAddr>,
}

fn read_hints(verb: &Verb) -> Result<Hints, Failure> {
    if verb.call.arg(2)? == 0 {
        return Ok(Hints::default());
    }
    let given = verb.input(2, "hints", c::LAYOUT)?;
    let address = |length, pointer, what| match given.get::<u32>(length)? {
        0 => Ok(None),
        _ => sockaddr::read_optional(verb, given.get(pointer)?, what),
    };
    let flags = given.get(c::ai_flags)?;
    Ok(Hints {
        flags,
        wants_ipv6: flags & RAI_FAMILY != 0 && given.get::<u16>(c::ai_family)? == AF_INET6,
        qp_type: given.get(c::ai_qp_type)?,
        port_space: given.get(c::ai_port_space)?,
        source: address(c::ai_src_len, c::ai_src_addr, "hints->ai_src_addr")?,
        destination: address(c::ai_dst_len, c::ai_dst_addr, "hints->ai_dst_addr")?,
    })
}

fn text(verb: &Verb, index: usize) -> Result<Option<String>, Fault> {
    let pointer = verb.call.arg(index)?;
    let bytes = (pointer != 0).then(|| verb.call.memory().read_string(pointer)).transpose()?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

pub fn get(verb: &mut Verb) -> Answer {
    let (node, service, mut hints) = (text(verb, 0)?, text(verb, 1)?, read_hints(verb)?);
    let is_passive = hints.flags & RAI_PASSIVE != 0;
    if node.is_some() || service.is_some() {
        let Ok(port) = service.map_or(Ok(0), |service| service.parse()) else {
            return Ok(EAI_SERVICE as u64);
        };
        let ip: IpAddr = match (&node, is_passive, hints.wants_ipv6) {
            (None, true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (None, true, true) => Ipv6Addr::UNSPECIFIED.into(),
            (None, false, false) => Ipv4Addr::LOCALHOST.into(),
            (None, false, true) => Ipv6Addr::LOCALHOST.into(),
            (Some(name), ..) => {
                let named =
                    || verb.context.names().resolve(name).filter(|_| hints.flags & RAI_NUMERICHOST == 0);
                let Some(ip) = name.parse().ok().or_else(named) else {
                    let (hosts, origin) = (verb.context.fabric.hosts_text(), verb.context.origin(verb.call));
                    verb.context
                        .explain(origin, || format!("this gives EAI_NONAME: \"{name}\" is no host; {hosts}"));
                    return Ok(EAI_NONAME as u64);
                };
                ip
            }
        };
        *(if is_passive { &mut hints.source } else { &mut hints.destination }) =
            Some(SocketAddr::new(ip, port));
    } else if verb.call.arg(2)? == 0 {
        return Err(Failure::Errno(EINVAL, "there is no node, service or hint to go by".into()));
    }
    let result = structure(verb, &hints)?;
    verb.output(3, "res", &result.to_le_bytes())?;
    Ok(0)
}

/// One block holds the result and its addresses.
fn structure(verb: &mut Verb, found: &Hints) -> Answer {
    let is_datagram = found.qp_type == QpType::Ud as u32;
    let space = PortSpace::from_code(found.port_space).unwrap_or(if is_datagram {
        PortSpace::Udp
    } else {
        PortSpace::Tcp
    });
    let is_ipv6 = found.destination.or(found.source).is_some_and(|address| address.is_ipv6());
    let [source, destination] = [found.source, found.destination]
        .map(|address| address.map_or(Vec::new(), crate::bind::encode_address));
    let image = Image::of(c::LAYOUT)
        .set(c::ai_flags, found.flags & !RAI_FAMILY)
        .set(c::ai_family, if is_ipv6 { AF_INET6 } else { AF_INET })
        .set(c::ai_qp_type, if found.qp_type == 0 { space.qp_type() as u32 } else { found.qp_type })
        .set(c::ai_port_space, space as u16)
        .set(c::ai_src_len, source.len() as u32)
        .set(c::ai_dst_len, destination.len() as u32);
    let address = verb.allocate(&[&image, &source[..], &destination[..]].concat())?;
    let mut next = address + image.len() as u64;
    for (field, bytes) in [(c::ai_src_addr, source), (c::ai_dst_addr, destination)] {
        if !bytes.is_empty() {
            verb.call.memory_mut().write_uint(address + u64::from(field.offset), 8, next)?;
            next += bytes.len() as u64;
        }
    }
    Ok(address)
}

pub fn free(verb: &mut Verb) -> Answer {
    match verb.call.arg(0)? {
        0 => Ok(0),
        list => Ok(verb.call.free(list).map(|()| 0)?),
    }
}
