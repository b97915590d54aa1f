//! Making and ending connections, and taking an id's QP through its states.

use cvm::{Fault, FaultKind};

use super::events;
use crate::bind::connections::Client;
use crate::bind::verbs::layout::{Field, ibv_qp, ibv_qp_attr, rdma_conn_param};
use crate::bind::verbs::qp_attr;
use crate::bind::verbs::verb::{Answer, Failure, Verb};
use crate::cm::{
    CmEvent, ConnectionId, EventKind, HEADER_BYTES, Handle, Offer, Phase, Reason, State, WrongState,
    ip_header, service_id,
};
use crate::diagnose::Why;
use crate::errno::{EINVAL, EISCONN};
use crate::verbs::{EventType, QpAttr, QpId, QpMask, QpState, QpType};
use crate::wire::BITS_24;
use crate::wire::mad::cm::{rej, rep, req};

/// `RDMA_MAX_RESP_RES` and `RDMA_MAX_INIT_DEPTH`: as many as can be had.
const AS_MANY_AS_POSSIBLE: u8 = 0xff;
const MOST_RETRIES: u8 = 7;

fn invalid(reason: String) -> Failure {
    Failure::Errno(EINVAL, reason)
}

fn wrong_state(id: Handle, WrongState(state): WrongState, needs: &str) -> Failure {
    invalid(match state {
        State::Idle => format!("{id} has no connection, or its peer has given up; this call needs {needs}"),
        _ => format!("the connection of {id} is in {state}; this call needs {needs}"),
    })
}

fn connection_of(verb: &Verb, id: Handle, needs: &str) -> Result<ConnectionId, Failure> {
    verb.identifier(id)?.connection.ok_or_else(|| wrong_state(id, WrongState(State::Idle), needs))
}

/// Reads `conn_param`. `wanted` has the READ depths that stand for as many as possible.
fn read_offer(verb: &mut Verb, qp: Option<QpId>, wanted: (u8, u8)) -> Result<Offer, Failure> {
    use rdma_conn_param as c;

    let limits = verb.adapter().limits();
    let most = (limits.max_qp_rd_atom, limits.max_qp_init_rd_atom);
    let mut offer = Offer {
        responder_resources: wanted.0.min(most.0),
        initiator_depth: wanted.1.min(most.1),
        retry_count: MOST_RETRIES,
        rnr_retry_count: MOST_RETRIES,
        ..Offer::default()
    };
    let mut unset = Vec::new();
    if verb.call.arg(1)? != 0 {
        let given = verb.input(1, "conn_param", c::LAYOUT)?;
        let mut byte =
            |field: Field| given.get::<u8>(field).inspect_err(|_| unset.push(field.name)).unwrap_or(0);
        let mut depth = |field: Field, default, most| match byte(field) {
            AS_MANY_AS_POSSIBLE => Ok(default),
            asked if asked <= most => Ok(asked),
            asked => {
                Err(invalid(format!("`conn_param->{}` is {asked}, and the device allows {most}", field.name)))
            }
        };
        offer.responder_resources = depth(c::responder_resources, offer.responder_resources, most.0)?;
        offer.initiator_depth = depth(c::initiator_depth, offer.initiator_depth, most.1)?;
        offer.rnr_retry_count = byte(c::rnr_retry_count).min(MOST_RETRIES);
        offer.retry_count = given.get_or_zero::<u8>(c::retry_count).min(MOST_RETRIES);
        offer.flow_control = given.get_or_zero::<u8>(c::flow_control) != 0;
        if qp.is_none() {
            (offer.qpn, offer.has_srq) =
                (given.get::<u32>(c::qp_num)? & BITS_24, given.get_or_zero::<u8>(c::srq) != 0);
        }
        // With no pointer, the length does not matter.
        let length = if given.get(c::private_data) == Ok(0u64) { 0 } else { byte(c::private_data_len) };
        let pointer = if length == 0 { 0 } else { given.get(c::private_data)? };
        offer.private_data = private_data(verb, pointer, length)?;
    }
    if let Some(qp) = qp {
        (offer.qpn, offer.has_srq) = (qp.number(), verb.adapter().query_qp(qp)?.init.srq.is_some());
    }
    warn_of_unset(verb, &unset);
    Ok(offer)
}

fn warn_of_unset(verb: &mut Verb, fields: &[&str]) {
    if !fields.is_empty() {
        let symptom = format!("`conn_param` leaves `{}` uninitialised", fields.join("`, `"));
        let why = Why::new("hardware takes whatever the memory holds, and the lab takes 0");
        let finding = why.fix("clear the structure first").warning(verb.site(), symptom);
        verb.context.point_out(|_| Some(finding));
    }
}

fn private_data(verb: &Verb, pointer: u64, length: u8) -> Result<Vec<u8>, Fault> {
    if pointer == 0 || length == 0 {
        return Ok(Vec::new());
    }
    verb.check_pointer("private_data", pointer, length.into(), false)?;
    verb.call.memory().read(pointer, length.into())
}

fn check_room(data: &[u8], room: usize) -> Result<(), Failure> {
    match data.len() {
        length if length > room => {
            Err(invalid(format!("there are {length} bytes of private data, and room for {room}")))
        }
        _ => Ok(()),
    }
}

pub fn connect(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    if verb.is_first_entry() {
        request(verb, id)?;
    }
    events::outcome(verb, id)
}

fn request(verb: &mut Verb, id: Handle) -> Result<(), Failure> {
    let needs = "RDMA_CM_EVENT_ROUTE_RESOLVED first";
    let held = verb.context.identifiers().in_phase(id, &[Phase::RouteResolved], needs)?.clone();
    let (Some(source), Some(to), Some(path)) = (held.source, held.destination, held.path) else {
        return Ok(());
    };
    if held.port_space.qp_type() != QpType::Rc {
        return Err(Fault::unmodelled("rdma_cm with UD QPs").into());
    }
    let qp = verb.qp_of(id)?;
    if qp.is_none() && verb.call.arg(1)? == 0 {
        return Err(invalid(format!("{id} has no QP, and there is no `conn_param` to name one")));
    }
    let mut offer = read_offer(verb, qp, (AS_MANY_AS_POSSIBLE, AS_MANY_AS_POSSIBLE))?;
    check_room(&offer.private_data, req::PRIVATE.byte_count() - HEADER_BYTES)?;
    offer.private_data.splice(0..0, ip_header(source, to));
    let (service, origin) = (service_id(held.port_space, to.port()), verb.context.origin(verb.call));
    let (connections, adapter) = verb.context.cm();
    let connection = connections.connect(adapter, Client::RdmaCm(id), service, path, offer, origin);
    verb.change(id, |id| (id.phase, id.connection) = (Phase::Connecting, Some(connection)));
    verb.did("connect", || format!("asks {to} for a connection"));
    Ok(())
}

pub fn accept(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    if verb.is_first_entry() {
        reply(verb, id)?;
    }
    events::outcome(verb, id)
}

fn reply(verb: &mut Verb, id: Handle) -> Result<(), Failure> {
    const NEEDS: &str = "an unanswered request, whose id is `event->id`";

    let (connection, qp) = (connection_of(verb, id, NEEDS)?, verb.qp_of(id)?);
    let asked = match verb.context.stack.connections.get(connection) {
        Some(held) if held.state == State::ReqReceived => held.peer.clone(),
        _ => return Err(wrong_state(id, WrongState(verb.context.state_of(Some(connection))), NEEDS)),
    };
    if qp.is_none() && verb.call.arg(1)? == 0 {
        return Err(verb
            .fault(FaultKind::Memory, format!("`conn_param` is NULL, and {id} has no QP"))
            .into());
    }
    let offer = read_offer(verb, qp, (asked.initiator_depth, asked.responder_resources))?;
    make_ready(verb, id, Some(&offer))?;
    verb.change(id, |id| id.is_unanswered = false);
    let origin = verb.context.origin(verb.call);
    if let Err(failure) = check_room(&offer.private_data, rep::PRIVATE.byte_count()) {
        let (connections, adapter) = verb.context.cm();
        connections.reject(adapter, connection, Reason::Consumer, &[], origin).ok();
        return fail_qp(verb, id).and(Err(failure));
    }
    let (connections, adapter) = verb.context.cm();
    connections.accept(adapter, connection, offer, origin).map_err(|state| wrong_state(id, state, NEEDS))?;
    verb.did("accept", || format!("accepts the request of {id}"));
    Ok(())
}

pub fn reject(verb: &mut Verb) -> Answer {
    const NEEDS: &str = "a connection that is not yet established";

    let id = verb.id()?;
    let data = private_data(verb, verb.call.arg(1)?, verb.call.arg(2)? as u8)?;
    check_room(&data, rej::PRIVATE.byte_count())?;
    let (connection, origin) = (connection_of(verb, id, NEEDS)?, verb.context.origin(verb.call));
    let (connections, adapter) = verb.context.cm();
    (connections.reject(adapter, connection, Reason::Consumer, &data, origin))
        .map_err(|state| wrong_state(id, state, NEEDS))?;
    verb.did("reject", || format!("rejects the connection of {id}"));
    Ok(0)
}

/// Makes the active side's QP ready, and sends the RTU.
pub(super) fn finish(verb: &mut Verb, id: Handle) -> Result<(), Failure> {
    const NEEDS: &str = "a reply that has not been confirmed";

    make_ready(verb, id, None)?;
    let (connection, origin) = (connection_of(verb, id, NEEDS)?, verb.context.origin(verb.call));
    let (connections, adapter) = verb.context.cm();
    connections.confirm(adapter, connection, origin).map_err(|state| wrong_state(id, state, NEEDS))
}

pub fn establish(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    if verb.qp_of(id)?.is_some() {
        return Err(invalid(format!("{id} has a QP, so the library establishes it")));
    }
    finish(verb, id)?;
    verb.did("establish", || format!("confirms the connection of {id}"));
    Ok(0)
}

pub fn notify(verb: &mut Verb) -> Answer {
    const NEEDS: &str = "an accepted request that waits for its RTU";

    let id = verb.id()?;
    if verb.int(1)? != EventType::CommunicationEstablished as i32 {
        return Err(invalid("the lab's connections take only IBV_EVENT_COMM_EST".into()));
    }
    let (connection, origin) = (connection_of(verb, id, NEEDS)?, verb.context.origin(verb.call));
    verb.context.cm().0.establish(connection, origin).map_err(|state| match state.0 {
        State::Established => Failure::Explained(EISCONN),
        _ => wrong_state(id, state, NEEDS),
    })?;
    verb.context.identifiers().raise(CmEvent::new(id, EventKind::Established, 0));
    verb.did("notify", || format!("tells the CM that data has arrived for {id}"));
    Ok(0)
}

/// As in Linux, it succeeds even where there is nothing left to tell the peer.
pub fn disconnect(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    if verb.is_first_entry() {
        fail_qp(verb, id)?;
        let held = verb.identifier(id)?;
        if !(held.phase == Phase::Listening && held.has_device) {
            let (connection, origin) = (connection_of(verb, id, "one")?, verb.context.origin(verb.call));
            let (connections, adapter) = verb.context.cm();
            connections.disconnect(adapter, connection, origin).ok();
        }
        verb.did("disconnect", || format!("disconnects {id}"));
    }
    events::outcome(verb, id)
}

/// What takes the QP of `id` to the state `to`.
fn attributes(verb: &Verb, id: Handle, to: QpState) -> Result<(QpAttr, QpMask), Failure> {
    let held = verb.identifier(id)?;
    let Some(connection) = held.connection else {
        let port = &verb.adapter().port;
        let pkey_index = port.best_pkey_index(held.path.map_or(port.interface_pkey(), |path| path.pkey));
        let attr =
            QpAttr { qp_state: to, pkey_index: pkey_index.unwrap_or(0), port_num: 1, ..QpAttr::default() };
        return match to {
            QpState::Init if held.has_device => {
                Ok((attr, QpMask::STATE | QpMask::PKEY_INDEX | QpMask::PORT | QpMask::ACCESS_FLAGS))
            }
            _ => Err(invalid(format!("{id} {}, so it does not know what {to} needs", held.phase))),
        };
    };
    let found = verb.context.stack.connections.get(connection).and_then(|connection| connection.qp_attr(to));
    let state = WrongState(verb.context.state_of(Some(connection)));
    let (attr, mask) = found.ok_or_else(|| wrong_state(id, state, "the peer's request or reply"))?;
    Ok((QpAttr { timeout: held.ack_timeout.unwrap_or(attr.timeout), ..attr }, mask))
}

pub fn init_qp_attr(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    let to = qp_attr::read_state(&verb.input(1, "qp_attr", ibv_qp_attr::LAYOUT)?, ibv_qp_attr::qp_state)?;
    let (attr, mask) = attributes(verb, id, to)?;
    let image =
        qp_attr::image(&attr).set(ibv_qp_attr::sq_psn, attr.sq_psn).set(ibv_qp_attr::rq_psn, attr.rq_psn);
    verb.output(1, "qp_attr", &image)?;
    verb.output(2, "qp_attr_mask", &mask.bits().to_le_bytes())?;
    Ok(0)
}

/// Takes the id's QP, if it has one, to RTS. The passive side's `reply` decides its READ depths.
fn make_ready(verb: &mut Verb, id: Handle, reply: Option<&Offer>) -> Result<(), Failure> {
    let Some(qp) = verb.qp_of(id)? else { return Ok(()) };
    for to in [QpState::Init, QpState::Rtr, QpState::Rts] {
        let (mut attr, mask) = attributes(verb, id, to)?;
        if let Some(offer) = reply {
            (attr.max_dest_rd_atomic, attr.max_rd_atomic) =
                (offer.responder_resources, offer.initiator_depth);
        }
        modify(verb, qp, &attr, mask)?;
    }
    verb.did("QP to RTS", || format!("takes {qp} through RTR to RTS"));
    Ok(())
}

/// Moves the id's QP, if it has one, to ERR, which flushes its queues.
pub(super) fn fail_qp(verb: &mut Verb, id: Handle) -> Result<(), Failure> {
    let Some(qp) = verb.qp_of(id)? else { return Ok(()) };
    modify(verb, qp, &QpAttr { qp_state: QpState::Err, ..QpAttr::default() }, QpMask::STATE)
}

fn modify(verb: &mut Verb, qp: QpId, attr: &QpAttr, mask: QpMask) -> Result<(), Failure> {
    verb.adapter_mut().modify_qp(qp, attr, mask)?;
    verb.remember(qp, |life, site| life.note_move(attr.qp_state, site));
    verb.publish(qp, ibv_qp::state, attr.qp_state as u32);
    Ok(())
}
