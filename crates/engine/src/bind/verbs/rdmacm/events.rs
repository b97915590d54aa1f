//! Taking and acknowledging events. The library finishes a connection while it takes the reply.

use super::{Owed, Pointer, address, connect, ids};
use crate::bind::verbs::layout::{rdma_cm_event, rdma_cm_id, rdma_conn_param};
use crate::bind::verbs::record::Image;
use crate::bind::verbs::strings::CM_EVENTS;
use crate::bind::verbs::verb::{Answer, Failure, Verb};
use crate::cm::{CmEvent, EventKind, Handle};
use crate::errno::{EAGAIN, ECONNREFUSED, EINVAL};
use crate::event::Event;
use crate::os::Awaited;

pub fn get(verb: &mut Verb) -> Answer {
    let descriptor = verb.channel_at(verb.call.arg(0)?)?;
    if verb.call.arg(1)? == 0 {
        return Err(Failure::Errno(EINVAL, "`event` is NULL".into()));
    }
    let (_, address) = take(verb, descriptor)?;
    verb.output(1, "event", &address.to_le_bytes())?;
    Ok(0)
}

/// The next event of a channel, and its structure.
fn take(verb: &mut Verb, descriptor: u32) -> Result<(CmEvent, u64), Failure> {
    let event = loop {
        if verb.context.stack.identifiers.channels.get(&descriptor).is_none_or(|events| events.is_empty()) {
            return Err(none_yet(verb, descriptor));
        }
        let next =
            verb.context.identifiers().channels.get_mut(&descriptor).and_then(|events| events.pop_front());
        if let Some(event) = next.map(|event| digest(verb, event)).transpose()?.flatten() {
            break event;
        }
    };
    let address = structure(verb, &event)?;
    let (debtor, origin) = (event.debtor(), verb.context.origin(verb.call));
    verb.context.handles_mut().insert(address, Pointer::CmEvent(debtor));
    verb.learn(debtor, |known| known.unacknowledged += 1);
    let (name, is_the_librarys) = (CM_EVENTS[event.kind as usize], verb.known(debtor).is_synchronous);
    verb.context
        .handles_mut()
        .rdma_cm
        .owed
        .0
        .insert(address, Owed { debtor, name, site: origin.0, is_the_librarys });
    verb.did(name.trim_start_matches("RDMA_CM_EVENT_"), || format!("takes `{name}` for {}", event.id));
    if verb.context.sink.wants_explanations() {
        verb.context.sink.event(Event::CmEventTaken { host: verb.context.host, name });
    }
    Ok((event, address))
}

fn none_yet(verb: &mut Verb, descriptor: u32) -> Failure {
    if verb.context.stack.descriptors.get(descriptor).is_some_and(|channel| channel.is_nonblocking) {
        verb.context.found_nothing(|| "asks for an rdma_cm event and gets EAGAIN".into());
        return Failure::Errno(EAGAIN, String::new());
    }
    Failure::Blocked(Awaited::Readable(descriptor), "an rdma_cm event")
}

/// Does the library's part for an event. `None` if the program is not to see it.
fn digest(verb: &mut Verb, mut event: CmEvent) -> Result<Option<CmEvent>, Failure> {
    let id = event.id;
    match event.kind {
        EventKind::AddressResolved | EventKind::RouteResolved => address::publish(verb, id)?,
        EventKind::ConnectRequest => {
            let inherited = |field| verb.member(event.debtor(), field);
            let (channel, context) = (inherited(rdma_cm_id::channel)?, inherited(rdma_cm_id::context)?);
            ids::introduce(verb, id, channel, context)?;
            address::publish(verb, id)?;
            if verb.known(event.debtor()).is_synchronous {
                ids::move_to(verb, id, 0)?;
            }
        }
        EventKind::ConnectResponse if verb.qp_of(id)?.is_some() => match connect::finish(verb, id) {
            Ok(()) => event.kind = EventKind::Established,
            Err(failure) => {
                let (_, reason) = failure.refusal()?;
                let origin = verb.context.origin(verb.call);
                verb.context.explain(origin, || format!("this gives RDMA_CM_EVENT_CONNECT_ERROR: {reason}"));
                connect::fail_qp(verb, id)?;
                verb.learn(id, |known| known.has_failed = true);
                (event.kind, event.status) = (EventKind::ConnectError, -1);
            }
        },
        EventKind::Rejected | EventKind::Disconnected if verb.known(id).has_failed => return Ok(None),
        EventKind::Rejected => connect::fail_qp(verb, id)?,
        _ => {}
    }
    Ok(Some(event))
}

/// The private data follow the structure in one block, so they too are gone after the acknowledgement.
fn structure(verb: &mut Verb, event: &CmEvent) -> Answer {
    use rdma_conn_param as c;

    let offer = &event.offer;
    // The peer's responder resources are what this side may ask for.
    let parameters = Image::of(c::LAYOUT)
        .set(c::private_data_len, offer.private_data.len() as u64)
        .set(c::responder_resources, offer.initiator_depth)
        .set(c::initiator_depth, offer.responder_resources)
        .set(c::flow_control, offer.flow_control)
        .set(c::retry_count, offer.retry_count)
        .set(c::rnr_retry_count, offer.rnr_retry_count)
        .set(c::srq, offer.has_srq)
        .set(c::qp_num, offer.qpn);
    let image = Image::of(rdma_cm_event::LAYOUT)
        .set(rdma_cm_event::id, verb.known(event.id).address)
        .set(rdma_cm_event::listen_id, event.listener.map_or(0, |listener| verb.known(listener).address))
        .set(rdma_cm_event::event, event.kind as u32)
        .set(rdma_cm_event::status, event.status as u32)
        .set_bytes(rdma_cm_event::conn, &parameters);
    let address = verb.allocate(&[&image, &offer.private_data[..]].concat())?;
    if !offer.private_data.is_empty() {
        let (pointer, data) = (address + u64::from(rdma_cm_event::conn.offset), address + image.len() as u64);
        verb.call.memory_mut().write_uint(pointer, 8, data)?;
    }
    Ok(address)
}

pub fn acknowledge(verb: &mut Verb) -> Answer {
    let address = verb.call.arg(0)?;
    if address == 0 {
        return Err(Failure::Errno(EINVAL, "`event` is NULL".into()));
    }
    let id = release(verb, address)?;
    verb.did("ack event", || format!("acknowledges an event of {id}"));
    Ok(0)
}

fn release(verb: &mut Verb, address: u64) -> Result<Handle, Failure> {
    let debtor = verb.given_out(address, "event", "an event", |pointer| match pointer {
        Pointer::CmEvent(debtor) => Some(debtor),
        _ => None,
    })?;
    verb.learn(debtor, |known| known.unacknowledged = known.unacknowledged.saturating_sub(1));
    verb.context.handles_mut().remove(address);
    verb.context.handles_mut().rdma_cm.owed.0.remove(&address);
    verb.call.free(address)?;
    Ok(debtor)
}

/// Acknowledges `id->event`, which a synchronous id keeps until its next call.
pub(super) fn release_last(verb: &mut Verb, id: Handle) -> Result<(), Failure> {
    let last = verb.member(id, rdma_cm_id::event)?;
    if last != 0 {
        release(verb, last)?;
        verb.store(id, rdma_cm_id::event, &[0; 8])?;
    }
    Ok(())
}

/// Ends a call that has an event for its outcome. On a synchronous id, that means waiting for it.
pub(super) fn outcome(verb: &mut Verb, id: Handle) -> Answer {
    if !verb.known(id).is_synchronous {
        return Ok(0);
    }
    let (event, address) = next_of(verb, id)?;
    verb.store(id, rdma_cm_id::event, &address.to_le_bytes())?;
    let errno = match event.status {
        0 => return Ok(0),
        _ if event.kind == EventKind::Rejected => ECONNREFUSED,
        status => status.abs(),
    };
    Err(Failure::Explained(errno))
}

fn next_of(verb: &mut Verb, id: Handle) -> Result<(CmEvent, u64), Failure> {
    release_last(verb, id)?;
    take(verb, verb.identifier(id)?.channel)
}

/// `rdma_get_request`, without the QP.
pub fn get_request(verb: &mut Verb) -> Answer {
    let listener = verb.id()?;
    if !verb.known(listener).is_synchronous {
        return Err(Failure::Errno(
            EINVAL,
            format!("{listener} has an event channel, so its requests come from `rdma_get_cm_event`"),
        ));
    }
    let (event, address) = next_of(verb, listener)?;
    verb.store(event.id, rdma_cm_id::event, &address.to_le_bytes())?;
    if event.kind != EventKind::ConnectRequest {
        return Err(Failure::Errno(EINVAL, format!("{listener} is not listening")));
    }
    verb.output(1, "id", &verb.known(event.id).address.to_le_bytes())?;
    Ok(0)
}
