//! The hosts' names and IP addresses. Each has one IPv4 address, and the loopback ones.

use std::net::{IpAddr, Ipv4Addr};

use crate::fabric::Fabric;

/// The network as one host sees it.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    hosts: &'a [String],
    own: usize,
}

impl<'a> Names<'a> {
    pub fn new(fabric: &'a Fabric, own: usize) -> Self {
        Self { hosts: &fabric.topology().names()[..fabric.topology().hosts()], own }
    }

    pub fn name(self, host: usize) -> &'a str {
        &self.hosts[host]
    }

    /// The address for a host's name, for `localhost`, or for an address written out.
    pub fn resolve(self, name: &str) -> Option<IpAddr> {
        let is_called = |other: &str| other.eq_ignore_ascii_case(name);
        let host = self.hosts.iter().position(|host| is_called(host)).map(Fabric::ip_address);
        let named = host.or(is_called("localhost").then_some(Ipv4Addr::LOCALHOST));
        name.parse().ok().or(named.map(IpAddr::V4))
    }

    /// The host that is reached at `address`. The wildcard, like loopback, leads to the own one.
    pub fn host_at(self, address: IpAddr) -> Option<usize> {
        let address = address.to_canonical();
        let is_own = address.is_loopback() || address.is_unspecified();
        is_own
            .then_some(self.own)
            .or_else(|| (0..self.hosts.len()).find(|&host| address == Fabric::ip_address(host)))
    }

    /// The reverse of [`Names::resolve`].
    pub fn name_at(self, address: IpAddr) -> Option<&'a str> {
        match address.to_canonical() {
            address if address.is_unspecified() => None,
            address if address.is_loopback() => Some("localhost"),
            address => self.host_at(address).map(|host| self.name(host)),
        }
    }

    /// "server (192.0.2.1)"
    pub fn describe(self, host: usize) -> String {
        format!("{} ({})", self.name(host), Fabric::ip_address(host))
    }
}
