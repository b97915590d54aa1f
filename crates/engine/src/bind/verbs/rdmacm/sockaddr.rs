//! IP socket addresses, to and from C.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use cvm::Fault;

use crate::bind::verbs::layout::{sockaddr_in, sockaddr_in6};
use crate::bind::verbs::verb::{Failure, Verb};
use crate::errno::EINVAL;

pub(super) const AF_INET: u16 = 2;
pub(super) const AF_INET6: u16 = 10;
const AF_IB: u16 = 27;

/// `None` for `AF_UNSPEC`.
pub(super) fn read_optional(
    verb: &Verb,
    pointer: u64,
    what: &'static str,
) -> Result<Option<SocketAddr>, Failure> {
    let given = verb.input_at(pointer, what, sockaddr_in::LAYOUT)?;
    let ip = match given.get(sockaddr_in::sin_family)? {
        0 => return Ok(None),
        AF_INET => Ipv4Addr::from(given.bytes(sockaddr_in::sin_addr)?).into(),
        AF_INET6 => Ipv6Addr::from(
            verb.input_at(pointer, what, sockaddr_in6::LAYOUT)?.bytes(sockaddr_in6::sin6_addr)?,
        )
        .into(),
        AF_IB => return Err(Fault::unmodelled("AF_IB addresses").into()),
        other => {
            return Err(Failure::Errno(
                EINVAL,
                format!("the family of `{what}` is {other}, not AF_INET or AF_INET6"),
            ));
        }
    };
    Ok(Some(SocketAddr::new(ip, u16::from_be_bytes(given.bytes(sockaddr_in::sin_port)?))))
}

pub(super) fn read(verb: &Verb, pointer: u64, what: &'static str) -> Result<SocketAddr, Failure> {
    read_optional(verb, pointer, what)?.ok_or_else(|| {
        Failure::Errno(EINVAL, format!("`{what}` has no family: set it to AF_INET or AF_INET6"))
    })
}

/// The wildcard of the same family, with no port.
pub(super) fn wildcard(like: SocketAddr) -> SocketAddr {
    if like.is_ipv4() { (Ipv4Addr::UNSPECIFIED, 0).into() } else { (Ipv6Addr::UNSPECIFIED, 0).into() }
}
