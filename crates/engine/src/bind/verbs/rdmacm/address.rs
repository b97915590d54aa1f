//! Binding, listening, and finding the way to a peer.

use std::net::SocketAddr;

use super::{events, ids, sockaddr};
use crate::bind::verbs::layout::{__rdma_id, ibv_sa_path_rec, rdma_cm_id};
use crate::bind::verbs::record::Image;
use crate::bind::verbs::verb::{Answer, Failure, Verb};
use crate::cm::{Handle, Path, Phase};
use crate::fabric::{Fabric, Listen, Moment};
use crate::verbs::Port;

fn bind_to(verb: &mut Verb, id: Handle, address: SocketAddr) -> Result<(), Failure> {
    let own = Fabric::ip_address(verb.context.host);
    Ok(verb.context.identifiers().bind(id, address, own)?)
}

pub fn bind(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    let asked = sockaddr::read(verb, verb.call.arg(1)?, "addr")?;
    bind_to(verb, id, asked)?;
    publish(verb, id)?;
    let bound = verb.identifier(id)?.source.unwrap_or(asked);
    verb.did("bind", || format!("binds {id} to {bound}"));
    Ok(0)
}

pub fn listen(verb: &mut Verb) -> Answer {
    let (id, backlog, own) = (verb.id()?, verb.int(1)?, Fabric::ip_address(verb.context.host));
    let origin = verb.context.origin(verb.call);
    let address = verb.context.identifiers().listen(id, backlog, own)?;
    verb.change(id, |id| id.origin = origin);
    let (host, began) = (verb.context.host, Moment { site: origin.0, nanoseconds: verb.context.clock });
    verb.context.fabric.history_mut().note_listen(Listen { host, id, address, began, ended: None });
    publish(verb, id)?;
    verb.did("listen", || format!("has {id} listen on {address}"));
    Ok(0)
}

pub fn resolve_address(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    if verb.is_first_entry() {
        let to = sockaddr::read(verb, verb.call.arg(2)?, "dst_addr")?;
        let from = match verb.call.arg(1)? {
            0 => None,
            pointer => sockaddr::read_optional(verb, pointer, "src_addr")?,
        };
        if verb.identifier(id)?.phase == Phase::New {
            bind_to(verb, id, from.unwrap_or(sockaddr::wildcard(to)))?;
        }
        let (patience, origin) = (patience(verb, 3)?, verb.context.origin(verb.call));
        verb.context.resolve_address(id, to, patience, origin)?;
        verb.store(id, rdma_cm_id::dst, &crate::bind::encode_address(to))?;
        verb.did("resolve address", || format!("asks which port has the address {}", to.ip()));
    }
    events::outcome(verb, id)
}

pub fn resolve_route(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    if verb.is_first_entry() {
        let (patience, origin) = (patience(verb, 1)?, verb.context.origin(verb.call));
        verb.context.resolve_route(id, patience, origin)?;
        verb.did("resolve route", || format!("asks for a path for {id}"));
    }
    events::outcome(verb, id)
}

/// The milliseconds in argument `index`, as nanoseconds.
fn patience(verb: &Verb, index: usize) -> Result<u64, Failure> {
    Ok(u64::from(verb.int(index)? as u32) * 1_000_000)
}

/// Copies what the kernel knows of an id's addresses, device and path into its structure.
pub(super) fn publish(verb: &mut Verb, id: Handle) -> Result<(), Failure> {
    let held = verb.identifier(id)?.clone();
    let Some(source) = held.source else { return Ok(()) };
    verb.store(id, rdma_cm_id::src, &crate::bind::encode_address(source))?;
    verb.store(
        id,
        rdma_cm_id::dst,
        &crate::bind::encode_address(held.destination.unwrap_or(sockaddr::wildcard(source))),
    )?;
    if held.has_device && verb.member(id, rdma_cm_id::verbs)? == 0 {
        let (context, pd) = ids::shared_device(verb)?;
        verb.store(id, rdma_cm_id::verbs, &context.to_le_bytes())?;
        verb.store(id, rdma_cm_id::pd, &pd.to_le_bytes())?;
        verb.store(id, rdma_cm_id::port_num, &[1])?;
    }
    let Some(path) = held.path else { return Ok(()) };
    let port = verb.adapter().port.clone();
    verb.store(id, rdma_cm_id::sgid, &path.own_gid(&port).0)?;
    verb.store(id, rdma_cm_id::dgid, &path.gid.0)?;
    verb.store(id, rdma_cm_id::pkey, &path.pkey.to_be_bytes())?;
    if !matches!(held.phase, Phase::AddressResolved | Phase::ResolvingRoute) {
        let record = verb.known(id).address + u64::from(__rdma_id::path.offset);
        verb.store(id, __rdma_id::path, &path_record(&path, &port))?;
        verb.store(id, rdma_cm_id::path_rec, &record.to_le_bytes())?;
        verb.store(id, rdma_cm_id::num_paths, &[1])?;
    }
    Ok(())
}

fn path_record(path: &Path, port: &Port) -> Image {
    use ibv_sa_path_rec as c;
    const EXACTLY: u8 = 2;

    let (address, route) = (path.management.address, path.management.address.grh.unwrap_or_default());
    Image::of(c::LAYOUT)
        .set_bytes(c::dgid, &path.gid.0)
        .set_bytes(c::sgid, &path.own_gid(port).0)
        .set(c::dlid, address.dlid.swap_bytes())
        .set(c::slid, port.lid.swap_bytes())
        .set(c::hop_limit, route.hop_limit)
        .set(c::traffic_class, route.traffic_class)
        .set(c::reversible, true)
        .set(c::numb_path, 1u8)
        .set(c::pkey, path.pkey.swap_bytes())
        .set(c::sl, address.sl)
        .set(c::mtu_selector, EXACTLY)
        .set(c::mtu, path.mtu as u8)
        .set(c::rate_selector, EXACTLY)
        .set(c::rate, address.static_rate)
        .set(c::packet_life_time_selector, EXACTLY)
        .set(c::packet_life_time, path.ack_timeout.saturating_sub(1))
}
