//! How rdma_cm gets from an IP address to a port, and from there to a path.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use super::Context;
use crate::aside::Origin;
use crate::cm::{CmEvent, EventKind, Handle, Path, Phase, Refused, is_any, service_id};
use crate::diagnose::{Why, inactive_port, pkey_table};
use crate::errno::{EINVAL, ENETUNREACH, ENODEV, ETIMEDOUT};
use crate::event::Event;
use crate::fabric::Fabric;
use crate::mad::{PathAnswer, PathQuery};
use crate::transport::MadPath;
use crate::verbs::{AddressVector, Gid, GidType, GlobalRoute, LinkLayer};
use crate::wire::pkeys_match;

/// One more than the lifetime of a packet that Linux assumes on RoCE. On InfiniBand the path record has it.
const ACK_TIMEOUT: u8 = 17;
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
                return Err((
                    ENETUNREACH,
                    format!("{ip} is on no network with an RDMA port, so use the address of one: {hosts}"),
                ));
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
                self.point_out(|_| {
                    Some(why.failure(origin.0?, "this will end in RDMA_CM_EVENT_ADDR_ERROR with status -110"))
                });
                let identifiers = self.identifiers();
                identifiers.ids.entry(handle).and_modify(|id| id.phase = Phase::ResolvingAddress);
                identifiers.timers.set(handle, patience);
            }
        }
        Ok(())
    }

    /// The error says why the peer would not answer an ARP request.
    pub(super) fn path_to(&self, peer: Ipv4Addr) -> Result<Path, Why> {
        let host = self.fabric.host_at(peer.into()).ok_or_else(|| {
            Why::new(format!("no host has the address {peer}; {}", self.fabric.hosts_text()))
                .fix("give the server's address or name")
        })?;
        let (own, other) = (&self.adapter().port, &self.fabric.adapter(host).port);
        let (pkey, name) = (own.interface_pkey(), self.fabric.name(host));
        if host != self.host {
            if let Some(why) = [self.host, host].into_iter().find_map(|end| inactive_port(self.fabric, end)) {
                return Err(why);
            }
            let [sent, held] = [own, other].map(|port| port.interface_entry());
            if !pkeys_match(sent, held) {
                return Err(Why::new(format!(
                    "this host's interface has the P_Key {sent:#06x}, and that of {name} has {held:#06x}"
                ))
                .note(pkey_table(self.fabric, self.host))
                .note(pkey_table(self.fabric, host))
                .fix("make at least one of them a full member of a partition that both are in"));
            }
        }
        let mut address = AddressVector { dlid: other.lid, port_num: 1, ..AddressVector::default() };
        let gid = match own.link_layer {
            LinkLayer::InfiniBand => other.gids.first().map(|entry| entry.gid).unwrap_or_default(),
            LinkLayer::Roce => {
                let of_ipv4 = (0..).zip(&own.gids).filter(|(_, entry)| entry.gid.ipv4().is_some());
                let (sgid_index, _) = (of_ipv4.max_by_key(|(_, entry)| entry.gid_type == GidType::RoceV2))
                    .ok_or_else(|| {
                        Why::new("this host's GID table has no entry for its IPv4 address")
                            .fix("give the interface an IPv4 address")
                            .option("v2-ipv4 in `--gids` adds such an entry here")
                    })?;
                let dgid = Gid::of_ipv4(peer);
                address.grh =
                    Some(GlobalRoute { dgid, sgid_index, hop_limit: HOP_LIMIT, ..GlobalRoute::default() });
                dgid
            }
        };
        let management = MadPath { address, pkey_index: own.best_pkey_index(pkey).unwrap_or(0) };
        Ok(Path { management, gid, pkey, mtu: own.active_mtu, ack_timeout: ACK_TIMEOUT })
    }

    /// On InfiniBand the subnet administrator is asked. On RoCE the address says all that there is to know.
    pub(super) fn resolve_route(
        &mut self,
        handle: Handle,
        patience: u64,
        origin: Origin,
    ) -> Result<(), Refused> {
        let link = self.adapter().link_layer();
        let identifiers = self.identifiers();
        let id =
            identifiers.in_phase(handle, &[Phase::AddressResolved], "RDMA_CM_EVENT_ADDR_RESOLVED first")?;
        let (Some(to), Some(path)) = (id.destination, &mut id.path) else { return Ok(()) };
        id.origin = origin;
        if link == LinkLayer::Roce {
            if to.ip().is_loopback() {
                return Err((
                    ENODEV,
                    "the loopback interface has no RoCE port: use this host's own address".into(),
                ));
            }
            path.management.address.grh.iter_mut().for_each(|route| route.traffic_class = id.traffic_class);
            id.phase = Phase::RouteResolved;
            identifiers.raise(CmEvent::new(handle, EventKind::RouteResolved, 0));
            return Ok(());
        }
        id.phase = Phase::ResolvingRoute;
        let query = PathQuery {
            destination: path.gid,
            pkey: Some(path.pkey),
            service_id: service_id(id.port_space, to.port()),
            timeout_nanoseconds: patience,
            retries: 0,
            origin,
        };
        let request = self.stack.agents.ask_for_path(self.fabric, self.host, query);
        self.stack.route_queries.insert(request, handle);
        Ok(())
    }

    /// Passes the answers to path queries on to the ids that still wait for them.
    pub(super) fn take_routes(&mut self) {
        while !self.stack.route_queries.is_empty()
            && let Some((request, answer)) = self.agents_mut().take_path()
        {
            if let Some(handle) = self.stack.route_queries.remove(&request) {
                self.take_route(handle, answer);
            }
        }
    }

    fn take_route(&mut self, handle: Handle, answer: PathAnswer) {
        let Some(id) = self.identifiers().ids.get_mut(&handle) else { return };
        let (Some(path), origin) = (&mut id.path, id.origin) else { return };
        let (errno, why) = match answer {
            PathAnswer::Found(found) => {
                (path.management.address.dlid, path.management.address.sl) =
                    (found.dlid, found.service_level);
                (path.pkey, path.mtu, path.ack_timeout) =
                    (found.pkey, found.mtu, (found.lifetime + 1).min(31));
                path.management.address.static_rate = found.rate;
                id.phase = Phase::RouteResolved;
                return self.identifiers().raise(CmEvent::new(handle, EventKind::RouteResolved, 0));
            }
            PathAnswer::Refused(_) => (
                EINVAL,
                format!(
                    "the subnet administrator has no path to {} with the P_Key {:#06x}",
                    path.gid, path.pkey
                ),
            ),
            PathAnswer::TimedOut => (ETIMEDOUT, "the subnet administrator did not answer".into()),
        };
        id.phase = Phase::AddressResolved;
        self.identifiers().raise(CmEvent::new(handle, EventKind::RouteError, -errno));
        self.explain(origin, || {
            format!("this ends in RDMA_CM_EVENT_ROUTE_ERROR with status -{errno}: {why}")
        });
    }

    /// The id may try again.
    pub(super) fn resolution_timed_out(&mut self, handle: Handle) {
        self.emit(|| Event::Alarm(format!("runs out for {handle}")));
        let identifiers = self.identifiers();
        identifiers.timers.cancel(handle);
        identifiers.ids.entry(handle).and_modify(|id| id.phase = Phase::Bound);
        identifiers.raise(CmEvent::new(handle, EventKind::AddressError, -ETIMEDOUT));
    }
}
