//! The kernel threads that call the driver. Each runs one of these natives for ever, and is let in only when it
//! has work.

use cvm::{Call, Fault, Flow};

use super::{Namer, id_text, native};
use crate::bind::{Context, Native, Weight};
use crate::ipoib::{Polled, RingId};
use crate::verbs::{QpId, WcStatus};
use crate::wire::ipoib::Arp;

pub(super) const NATIVES: &[Native] =
    &[native("void __cm_worker(void)", worker), native("void __napi(void)", napi)];

const IDLE: Flow = Flow::Again { phase: 0 };

fn admit(call: &Call, context: &mut Context) -> Result<(), Fault> {
    context.weight = Weight::Milestone;
    let is_kernel_thread = context.ipoib()?.has_work_for(call.thread(), context.adapter()).is_some();
    let is_outermost = call.program().sources().is_system(call.span().file);
    if is_kernel_thread && is_outermost {
        Ok(())
    } else {
        Err(Fault::unmodelled("a call to a kernel thread's own loop"))
    }
}

/// Handles a REQ: makes the QP, has the driver fill its ring, and only then replies.
fn worker(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    admit(call, context)?;
    let (thread, fill) = (call.thread(), context.ipoib()?.fill);
    if let Some(RingId::Of(qp)) = context.ipoib_mut()?.in_hand.remove(&thread) {
        context.admit_return(call, fill)?;
        context.kernel_thread(thread).is_working = false;
        return answer(context, qp, call.checked_return()? as i32 == 0);
    }
    let Some(id) = context.ipoib()?.request_for(thread) else { return Ok(IDLE) };
    let Some(qp) = context.with_interface(|interface, below| interface.take_request(below, id))? else {
        context.tell(|| ("CM REJ".into(), "drops a request that was withdrawn, or is one too many".into()));
        return Ok(IDLE);
    };
    if context.ipoib()?.interface.srq.is_some() {
        return answer(context, qp, true);
    }
    let ring = context.mirror(call, RingId::Of(qp))?;
    context.ipoib_mut()?.in_hand.insert(thread, RingId::Of(qp));
    context.kernel_thread(thread).is_working = true;
    context.tell_of(|names| {
        let (peer, function) = (peer_on(names, qp), call.program().function_name(fill).unwrap_or_default());
        (
            "create QP".into(),
            format!("takes {peer}'s request, creates a QP with an empty ring, and calls `{function}`"),
        )
    });
    Ok(Flow::Call { function: fill, arguments: vec![ring], phase: 0 })
}

fn answer(context: &mut Context, qp: QpId, is_filled: bool) -> Result<Flow, Fault> {
    let lives = context.with_interface(|interface, below| interface.answer(below, qp, is_filled))?;
    context.tell_of(|names| {
        let peer = peer_on(names, qp);
        match (lives, names.interface.srq) {
            (true, None) => ("accept".into(), format!("has filled the ring, and accepts {peer}'s request")),
            (true, _) => (
                "accept".into(),
                format!("creates a QP on the SRQ, and accepts {peer}'s request with no fill"),
            ),
            (false, _) => ("reject".into(), format!("has not filled the ring, and rejects {peer}'s request")),
        }
    });
    Ok(IDLE)
}

/// Handles one completion. The softirq lasts until none is left.
fn napi(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    admit(call, context)?;
    let (thread, receive) = (call.thread(), context.ipoib()?.receive);
    if context.ipoib_mut()?.in_hand.remove(&thread).is_some() {
        context.admit_return(call, receive)?;
        context.tell(|| ("done".into(), "has finished with that packet".into()));
    } else if let Some(polled) = context.with_interface(|interface, below| interface.poll(below))? {
        let function = call.program().function_name(receive).unwrap_or_default();
        context.tell_of(|names| words(names, polled, function));
        match polled {
            Polled::Packet { ring, slot, .. } => {
                context.kernel_thread(thread).is_working = true;
                context.ipoib_mut()?.in_hand.insert(thread, ring);
                let arguments = vec![context.mirror(call, ring)?, slot.into()];
                return Ok(Flow::Call { function: receive, arguments, phase: 0 });
            }
            Polled::Reaped { qp, .. } => {
                let mirror = context.ipoib_mut()?.mirrors.remove(&RingId::Of(qp));
                mirror.into_iter().flatten().try_for_each(|block| call.free(block))?;
            }
            _ => {}
        }
    }
    context.kernel_thread(thread).is_working = context.ipoib()?.interface.needs_poll(context.adapter());
    Ok(IDLE)
}

fn peer_on(names: Namer, qp: QpId) -> String {
    names.interface.receivers.get(&qp).map_or_else(|| qp.to_string(), |receiver| names.at_lid(receiver.lid))
}

fn words(names: Namer, polled: Polled, function: &str) -> (String, String) {
    let (label, clause) = match polled {
        Polled::Packet { qp, slot, .. } => {
            let clause =
                format!("polls a packet from {} in slot {slot}, and calls `{function}`", peer_on(names, qp));
            return (format!("poll: slot {slot}"), clause);
        }
        Polled::Datagram(Some(Arp { is_reply: false, sender, .. })) => (
            "answer ARP",
            format!("answers {}'s ARP request with its hardware address", names.at_address(sender.1)),
        ),
        Polled::Datagram(_) => ("datagram", "polls a datagram that needs no answer".into()),
        Polled::Sent => ("sent", "polls a send that has completed".into()),
        Polled::Failed { qp, slot, status } => {
            let fate = match status {
                WcStatus::Flushed => "was flushed".into(),
                _ => format!("failed with {status}"),
            };
            ("no packet", format!("finds that the receive for {}'s slot {slot} {fate}", peer_on(names, qp)))
        }
        Polled::Ignored(id) => {
            ("bad id", format!("ignores a completion for {}, which the ring lacks", id_text(id)))
        }
        Polled::Drained(qp) => {
            ("drained", format!("sees the last completion of {}'s connection", peer_on(names, qp)))
        }
        Polled::Reaped { lid, .. } => {
            ("free ring", format!("frees what is left of {}'s connection", names.at_lid(lid)))
        }
    };
    (label.into(), clause)
}
