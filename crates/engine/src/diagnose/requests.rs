//! What goes wrong for work requests while the adapters move, and what goes right only by luck.

use super::problems::Exchange;
use super::{Finding, HOSTILE_TIMING, STRICT_KEYS, Why, keys};
use crate::fabric::{Fabric, Flight, Traffic};
use crate::transport::{Activity, Problem};
use crate::verbs::{Completion, MrId, QpId, WcOpcode, WcStatus};
use crate::wire::{BITS_24, Body, Remote, Service};
use crate::words::plural;

/// The QP numbers below this are the management QPs, whose users send again by themselves.
const FIRST_ORDINARY_QP: u32 = 2;

/// Explains one move of the fabric, which stands as that move has left it.
pub(crate) fn findings<'a>(
    fabric: &'a Fabric,
    happened: &'a [Traffic],
) -> impl Iterator<Item = Finding> + 'a {
    happened.iter().filter_map(move |traffic| match traffic {
        Traffic::Adapter { host, activity: Activity::Completed { completion, .. } } => {
            failed(fabric, *host, completion, happened)
        }
        Traffic::Adapter { host, activity: Activity::Overran { cq, size, origin } } => {
            let held = plural((*size).into(), "completion");
            let why = Why::new(format!("it holds {held} that nobody has polled, so this request's is lost"))
                .at(fabric.history().made(*host, *cq), format!("{cq} got its size here"))
                .fix("poll sooner, or make the CQ as large as all the queues that report to it");
            Some(why.failure(origin.0?, format!("{cq} overruns, and raises IBV_EVENT_CQ_ERR")))
        }
        Traffic::Sent { flight, .. } => too_many_reads(fabric, flight),
        Traffic::Arrived { flight, to, problem: None } => lkey_as_rkey(fabric, flight, *to),
        Traffic::Arrived { flight, problem: Some(problem), .. } | Traffic::Lost { flight, problem } => {
            vanished(fabric, flight, problem, happened)
        }
        _ => None,
    })
}

fn exchange_of<'a>(fabric: &'a Fabric, flight: &Flight) -> Exchange<'a> {
    let (packet, sender) = (&flight.parcel.packet, (flight.from, flight.parcel.sender.0));
    let receiver = fabric.destination(packet).map(|host| (host, QpId(packet.destination_qp)));
    Exchange { fabric, sender, receiver, posted: None, length: None }
}

fn completions(happened: &[Traffic]) -> impl Iterator<Item = &Completion> {
    happened.iter().filter_map(|traffic| match traffic {
        Traffic::Adapter { activity: Activity::Completed { completion, .. }, .. } => Some(completion),
        _ => None,
    })
}

/// The flushes that follow from a failure are folded under it.
fn failed(fabric: &Fabric, host: usize, completion: &Completion, happened: &[Traffic]) -> Option<Finding> {
    let (problem, qp) = (completion.cause.0.as_deref()?, completion.qp);
    let arrival = happened.iter().find_map(|traffic| match traffic {
        Traffic::Arrived { flight, .. } if completion.opcode == WcOpcode::Recv => Some(flight),
        _ => None,
    });
    let mut why = match arrival {
        _ if completion.status == WcStatus::LocalProtection => {
            let own = Exchange::of(fabric, host, qp);
            keys::add_to(Why::new(problem), problem, &own, host)
        }
        Some(flight) => {
            let sender = fabric.adapter(flight.from).qps.get(flight.parcel.sender.0).ok();
            let psn = flight.parcel.packet.psn;
            let request = sender.and_then(|qp| {
                qp.requester
                    .queue
                    .iter()
                    .find(|wqe| u64::from(psn.wrapping_sub(wqe.psn as u32) & BITS_24) < wqe.packets)
            });
            let (posted, length) = (flight.parcel.tag.0.origin.0, request.map(|wqe| wqe.length));
            Exchange { posted, length, ..exchange_of(fabric, flight) }.diagnose(problem)
        }
        None if completion.status == WcStatus::BadResponse => {
            Exchange::of(fabric, host, qp).diagnose_answer(problem)
        }
        None if completion.status == WcStatus::RemoteOperation => {
            let why = Exchange::of(fabric, host, qp).diagnose(problem);
            Why {
                cause: why.cause.as_ref().map(|cause| format!("the receive that it came to failed: {cause}")),
                ..why
            }
        }
        None => {
            Exchange { length: Some(completion.length.0), ..Exchange::of(fabric, host, qp) }.diagnose(problem)
        }
    };
    let flushed = completions(happened).filter(|other| other.status == WcStatus::Flushed).count() as u64;
    if flushed > 0 {
        let others = plural(flushed, "other request");
        why = why.note(format!(
            "this takes {qp} out of service, which flushes {others} with {}",
            WcStatus::Flushed
        ));
    }
    let request = request_name(completion.opcode.noun(), completion.wr_id);
    Some(why.failure(completion.origin.0?, format!("{request} of {qp} fails with {}", completion.status)))
}

/// A message that comes to nothing, while its sender is told of success.
fn vanished(fabric: &Fabric, flight: &Flight, problem: &Problem, happened: &[Traffic]) -> Option<Finding> {
    let (packet, exchange) = (&flight.parcel.packet, exchange_of(fabric, flight));
    let symptom = match *problem {
        Problem::Duplicate { expected, .. } if exchange.psns_differ() => {
            // The ACK names the PSN before the expected one, and counts if the sender has sent that.
            let requester = &fabric.adapter(flight.from).qps.get(exchange.sender.1).ok()?.requester;
            let acknowledged = expected.wrapping_sub(requester.unacknowledged as u32) & BITS_24;
            (u64::from(acknowledged) <= requester.unsent - requester.unacknowledged)
                .then_some("this request succeeds, but nothing arrives")?
        }
        _ if packet.service == Service::Rc => return None,
        Problem::BrokenMessage(_) => return None,
        Problem::Dropped if packet.destination_qp < FIRST_ORDINARY_QP => return None,
        // The receive's own failure tells it.
        _ if completions(happened).any(|completion| completion.cause.0.is_some()) => return None,
        _ => "this message is dropped in silence",
    };
    Some(exchange.diagnose(problem).failure(flight.parcel.tag.0.origin.0?, symptom))
}

fn lkey_as_rkey(fabric: &Fabric, flight: &Flight, host: usize) -> Option<Finding> {
    let key = match flight.parcel.packet.body {
        Body::Write { target: Some(Remote { rkey, length: 1.., .. }), .. }
        | Body::ReadRequest(Remote { rkey, length: 1.., .. })
        | Body::Atomic { rkey, .. } => rkey,
        _ => return None,
    };
    let id = MrId::of_key(key);
    let mr = fabric.adapter(host).mrs.get(id).ok().filter(|mr| mr.lkey == key)?;
    let why = Why::new(format!(
        "its rkey is {key:#x}, which is the lkey of {id}{}; the rkey is {:#x}",
        fabric.on(host),
        mr.rkey
    ))
    .at(fabric.history().made(host, id), format!("{id} was registered here"))
    .note("adapters that use one number for both keys take it, and others give IBV_WC_REM_ACCESS_ERR (10)")
    .option(STRICT_KEYS)
    .fix("send the peer `mr->rkey`");
    Some(why.warning(flight.parcel.tag.0.origin.0?, "this request passes by luck"))
}

/// With kind timing each READ is answered before the next one arrives, so the responder never notices.
fn too_many_reads(fabric: &Fabric, flight: &Flight) -> Option<Finding> {
    if !matches!(flight.parcel.packet.body, Body::ReadRequest(_) | Body::Atomic { .. }) {
        return None;
    }
    let exchange = exchange_of(fabric, flight);
    let [sender, receiver] =
        [exchange.sender, exchange.receiver?].map(|(host, qp)| fabric.adapter(host).qps.get(qp).ok());
    let (requester, depth) = (&sender?.requester, receiver?.attr.max_dest_rd_atomic);
    if depth == 0 || sender?.attr.max_rd_atomic <= depth {
        return None;
    }
    let sent = requester.queue.iter().take_while(|wqe| wqe.psn < requester.unsent);
    let outstanding = sent.filter(|wqe| wqe.request.operation.fetches()).count();
    if outstanding <= depth.into() {
        return None;
    }
    let why = Why::new(format!(
        "{outstanding} READs or atomics are outstanding, but {} serves only {depth} at a time",
        exchange.name(exchange.receiver?)
    ));
    let why = exchange.read_depths(why).note(
        "they pass if each is answered before the next arrives, and else fail with IBV_WC_REM_INV_REQ_ERR (9)",
    );
    Some(
        why.option(HOSTILE_TIMING)
            .warning(flight.parcel.tag.0.origin.0?, "this request can pass only by luck"),
    )
}

/// "SEND 7". An id with flags in its top bits is in hexadecimal, and one that is really a pointer is cut short.
pub(crate) fn request_name(noun: &str, wr_id: u64) -> String {
    match u32::try_from(wr_id) {
        Ok(0x4000_0000..) => format!("{noun} {wr_id:#x}"),
        Ok(_) => format!("{noun} {wr_id}"),
        Err(_) => format!("{noun} 0x…{:06x}", wr_id & 0xff_ffff),
    }
}
