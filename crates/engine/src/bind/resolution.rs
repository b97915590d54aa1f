//! How rdma_cm gets from an IP address to a port, and from there to a path.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use super::Context;
use crate::aside::Origin;
use crate::cm::{CmEvent, EventKind, Handle, Path, Phase, Refused, is_any};
use crate::errno::{EINVAL, ENETUNREACH, ENODEV, ETIMEDOUT};
use crate::event::Event;
use crate::fabric::Fabric;
use crate::transport::MadPath;
use crate::verbs::{AddressVector, Gid, GidType, GlobalRoute, LinkLayer};
use crate::wire::pkeys_match;

/// One more than the lifetime of a packet, which OpenSM gives as 18 and Linux takes as 16 on RoCE.
const ACK_TIMEOUT_ON_INFINIBAND: u8 = 19;
const ACK_TIMEOUT_ON_ROCE: u8 = 17;
const HOP_LIMIT: u8 = 64;

impl Context<'_> {
    /// The answer is looked up, not asked for on the wire. Silence takes `patience` nanoseconds.
    pub(super) fn resolve_address(
        &mut self,
        handle: Handle,
        mut to: SocketAddr,
        patience: u64,
        origin: Origin,
    ) -> Result<(), Refused> {
        let own = Fabric::ip_address(self.host);
        let id =
            self.identifiers().in_phase(handle, &[Phase::Bound], "an id that has resolved nothing yet")?;
        let Some(mut from) = id.source.filter(|from| from.is_ipv4() == to.is_ipv4()) else {
            return Err((EINVAL, format!("{handle} is bound to an address of another family than {to}")));
        };
        let peer = match to.ip().to_canonical() {
            ip if is_any(ip) => {
                to.set_ip(if to.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
                from.set_ip(to.ip());
                own
            }
            IpAddr::V4(ip) if ip.octets()[..3] == own.octets()[..3] => {
                from.set_ip(if to.is_ipv4() { own.into() } else { own.to_ipv6_mapped().into() });
                ip
            }
            ip => {
                let hosts = self.fabric.hosts_text();
                return Err((ENETUNREACH, format!("{ip} is on no network with an RDMA port; {hosts}")));
            }
        };
        (id.destination, id.origin) = (Some(to), origin);
        match self.path_to(peer) {
            Ok(path) => {
                let identifiers = self.identifiers();
                identifiers.ids.entry(handle).and_modify(|id| {
                    (id.phase, id.source, id.has_device, id.path) =
                        (Phase::AddressResolved, Some(from), true, Some(path));
                });
                identifiers.raise(CmEvent::new(handle, EventKind::AddressResolved, 0));
            }
            Err(why) => {
                self.explain(origin, || {
                    format!("this will end in RDMA_CM_EVENT_ADDR_ERROR with status -110: {why}")
                });
                let identifiers = self.identifiers();
                identifiers.ids.entry(handle).and_modify(|id| id.phase = Phase::ResolvingAddress);
                identifiers.timers.set(handle, patience);
            }
        }
        Ok(())
    }

    /// The error says why the peer would not answer an ARP request.
    fn path_to(&self, peer: Ipv4Addr) -> Result<Path, String> {
        let hosts = self.fabric.topology().hosts();
        let host = (0..hosts).find(|&host| Fabric::ip_address(host) == peer);
        let host =
            host.ok_or_else(|| format!("no host has the address {peer}; {}", self.fabric.hosts_text()))?;
        let (own, other) = (&self.adapter().port, &self.fabric.adapter(host).port);
        let (pkey, name) = (own.interface_pkey(), &self.fabric.topology().names()[host]);
        if host != self.host {
            if !own.is_active || !other.is_active {
                return Err(format!(
                    "the port of {} is down",
                    if own.is_active { name } else { "this host" }
                ));
            }
            let [sent, held] = [own, other].map(|port| port.interface_entry());
            if !pkeys_match(sent, held) {
                return Err(format!(
                    "this host's interface has the P_Key {sent:#06x}, and that of {name} has {held:#06x}"
                ));
            }
        }
        let mut address = AddressVector { dlid: other.lid, port_num: 1, ..AddressVector::default() };
        let (gid, ack_timeout) = match own.link_layer {
            LinkLayer::InfiniBand => {
                (other.gids.first().map(|entry| entry.gid).unwrap_or_default(), ACK_TIMEOUT_ON_INFINIBAND)
            }
            LinkLayer::Roce => {
                let of_ipv4 = (0..).zip(&own.gids).filter(|(_, entry)| entry.gid.ipv4().is_some());
                let (sgid_index, _) = (of_ipv4.max_by_key(|(_, entry)| entry.gid_type == GidType::RoceV2))
                    .ok_or("this host's GID table has no entry for its IPv4 address")?;
                let dgid = Gid::of_ipv4(peer);
                address.grh =
                    Some(GlobalRoute { dgid, sgid_index, hop_limit: HOP_LIMIT, ..GlobalRoute::default() });
                (dgid, ACK_TIMEOUT_ON_ROCE)
            }
        };
        let management = MadPath { address, pkey_index: own.best_pkey_index(pkey).unwrap_or(0) };
        Ok(Path { management, gid, pkey, mtu: own.active_mtu, ack_timeout })
    }

    pub(super) fn resolve_route(
        &mut self,
        handle: Handle,
        _patience: u64,
        origin: Origin,
    ) -> Result<(), Refused> {
        let link = self.adapter().link_layer();
        let identifiers = self.identifiers();
        let id =
            identifiers.in_phase(handle, &[Phase::AddressResolved], "RDMA_CM_EVENT_ADDR_RESOLVED first")?;
        if link == LinkLayer::Roce && id.destination.is_some_and(|to| to.ip().is_loopback()) {
            return Err((
                ENODEV,
                "the loopback interface has no RoCE port: use this host's own address".into(),
            ));
        }
        if let Some(route) = id.path.as_mut().and_then(|path| path.management.address.grh.as_mut()) {
            route.traffic_class = id.traffic_class;
        }
        (id.phase, id.origin) = (Phase::RouteResolved, origin);
        identifiers.raise(CmEvent::new(handle, EventKind::RouteResolved, 0));
        Ok(())
    }

    /// The id may try again.
    pub(super) fn resolution_timed_out(&mut self, handle: Handle) {
        self.emit(|| Event::Alarm(format!("runs out for {handle}")));
        let identifiers = self.identifiers();
        identifiers.timers.cancel(handle);
        let Some(id) = identifiers.ids.get_mut(&handle) else { return };
        let kind;
        (id.phase, kind) = match id.phase {
            Phase::ResolvingAddress => (Phase::Bound, EventKind::AddressError),
            _ => (Phase::AddressResolved, EventKind::RouteError),
        };
        identifiers.raise(CmEvent::new(handle, kind, -ETIMEDOUT));
    }
}
