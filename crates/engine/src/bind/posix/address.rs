//! `sockaddr_in` and `sockaddr_in6`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use cvm::Fault;

use super::{Answer, Kernel, fail};
use crate::errno::EINVAL;

pub(super) const AF_UNSPEC: i32 = 0;
pub(super) const AF_INET: i32 = 2;
pub(super) const AF_INET6: i32 = 10;

pub(super) fn family(address: IpAddr) -> i32 {
    if address.is_ipv4() { AF_INET } else { AF_INET6 }
}

/// The least that the kernel takes for an address of this kind.
pub(super) fn least_length(is_ipv6: bool) -> i32 {
    if is_ipv6 { 24 } else { 16 }
}

/// The address as an IPv6 socket shows it.
pub(super) fn mapped(address: IpAddr) -> IpAddr {
    if let IpAddr::V4(address) = address { address.to_ipv6_mapped().into() } else { address }
}

pub(in crate::bind) fn encode(address: SocketAddr) -> Vec<u8> {
    let head = [(family(address.ip()) as u16).to_le_bytes(), address.port().to_be_bytes()].concat();
    match address.ip() {
        IpAddr::V4(ip) => [&head[..], &ip.octets(), &[0; 8]].concat(),
        IpAddr::V6(ip) => [&head[..], &[0; 4], &ip.octets(), &[0; 4]].concat(),
    }
}

impl Kernel<'_, '_, '_> {
    pub(super) fn family_at(&self, structure: u64) -> Result<i32, Fault> {
        Ok(self.get(structure, 0, 2)? as i32)
    }

    /// Only the port and the address are read, since programs often leave the rest unset.
    pub(super) fn address_at(&self, structure: u64, is_ipv6: bool) -> Result<SocketAddr, Fault> {
        let ip: IpAddr = if is_ipv6 {
            let halves =
                u128::from(self.get(structure, 16, 8)?) << 64 | u128::from(self.get(structure, 8, 8)?);
            Ipv6Addr::from(halves.to_le_bytes()).into()
        } else {
            Ipv4Addr::from((self.get(structure, 4, 4)? as u32).to_le_bytes()).into()
        };
        Ok(SocketAddr::new(ip, (self.get(structure, 2, 2)? as u16).swap_bytes()))
    }

    /// Stores as much of `bytes` as the `socklen_t` in the next argument has room for, and then its whole length.
    pub(super) fn put_sized(&mut self, index: usize, bytes: &[u8]) -> Answer {
        let length_at = self.arg(index + 1)?;
        let Ok(room) = usize::try_from(self.get(length_at, 0, 4)? as i32) else { return fail(EINVAL) };
        self.put(self.arg(index)?, &bytes[..bytes.len().min(room)])?;
        self.put(length_at, &(bytes.len() as u32).to_le_bytes())
    }

    pub(super) fn put_address(&mut self, index: usize, address: SocketAddr, is_ipv6: bool) -> Answer {
        let ip = if is_ipv6 { mapped(address.ip()) } else { address.ip() };
        self.put_sized(index, &encode(SocketAddr::new(ip, address.port())))
    }
}
