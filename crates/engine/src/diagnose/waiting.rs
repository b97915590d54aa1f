//! Why a completion or an event that a program waits for never comes.

use super::problems::Exchange;
use super::{Finding, Why, request_name};
use crate::aside::Site;
use crate::fabric::Fabric;
use crate::transport::{Problem, Stall};
use crate::verbs::{Armed, CqId, QpId, WcStatus};
use crate::words::{duration, listed, plural, times};

/// The most completions that a cause names.
const COMPLETIONS_NAMED: usize = 3;

/// The oldest request of a QP, if it will never finish as things stand.
pub(crate) fn stalled(fabric: &Fabric, host: usize, id: QpId) -> Option<Finding> {
    let qp = fabric.adapter(host).qps.get(id).ok()?;
    let (request, exchange) = (&qp.requester.queue.front()?.request, Exchange::of(fabric, host, id));
    let and = |why: Why, more: &str| Why {
        cause: why.cause.as_ref().map(|cause| format!("{cause}, and {more}")),
        ..why
    };
    let why = match (qp.next_to_send(), qp.requester.attempts.0.last().map(|attempt| &*attempt.problem)) {
        (Some(Err(Stall::ReadDepth)), _) if qp.attr.max_rd_atomic == 0 => {
            exchange.read_depths(Why::new("`max_rd_atomic` is 0, so the adapter never starts it"))
        }
        (Some(Err(Stall::Drained)), _) => Why::new("the QP is in SQD").fix("move it back to RTS"),
        (None, Some(loss)) if qp.attr.timeout == 0 => {
            and(exchange.diagnose(loss), "with `timeout` = 0 it is never sent again")
        }
        (_, Some(loss @ Problem::NoReceive(queue))) if qp.attr.rnr_retry == 7 => {
            let why = exchange.rnr_settings(and(exchange.diagnose(loss), "`rnr_retry` = 7 retries for ever"));
            fabric.history().starved.get(&(exchange.receiver?.0, *queue)).into_iter().fold(
                why,
                |why, starved| {
                    let waited = duration(fabric.clock() - starved.first.nanoseconds);
                    why.note(format!("it has been refused {} in {waited}", times(starved.refusals)))
                },
            )
        }
        _ => return None,
    };
    let name = request_name(request.operation.name(), request.wr_id);
    Some(why.failure(request.origin.0?, format!("{name} of {id} never finishes")))
}

/// The last request of a QP, if it has finished unsignaled. `waiter` looks for its completion.
pub(crate) fn unsignaled(fabric: &Fabric, host: usize, id: QpId, waiter: Option<Site>) -> Option<Finding> {
    let qp = fabric.adapter(host).qps.get(id).ok()?;
    if qp.requester.unreported == 0 || !qp.requester.queue.is_empty() {
        return None;
    }
    let why = Why::new(format!(
        "{id} has finished it, but without `IBV_SEND_SIGNALED` it gives no completion"
    ))
    .at(waiter, format!("the program waits for {} here", qp.init.send_cq))
    .fix("to wait for it, set `IBV_SEND_SIGNALED` in `send_flags`, or create the QP with `sq_sig_all` = 1");
    let why = match fabric.adapter(host).may_receive_into(qp.init.send_cq) {
        true => {
            why.note("a receive is posted too; if the program waits for that, see why the peer sends nothing")
        }
        false => why,
    };
    Some(why.failure(qp.requester.last_unreported.0?, "no completion comes for this request"))
}

/// A CQ holds completions while a thread sleeps at `site` for an event that they will not raise.
pub(crate) fn stranded(fabric: &Fabric, host: usize, id: CqId, site: Site) -> Option<Finding> {
    let cq = fabric.adapter(host).cqs.get(id).ok().filter(|cq| !cq.entries.is_empty())?;
    let life = fabric.history().life(host, id)?;
    let named = cq.entries.iter().take(COMPLETIONS_NAMED).map(|entry| {
        let name = request_name(entry.opcode.noun(), entry.wr_id);
        if entry.status == WcStatus::Success { name } else { format!("{name} with {}", entry.status) }
    });
    let more = (cq.entries.len() > COMPLETIONS_NAMED).then(|| "more".to_owned());
    let count = plural(cq.entries.len() as u64, "completion");
    let held = format!("{id} already holds {count} ({})", listed(named.chain(more), "and"));
    let why = match (cq.armed, life.armed) {
        (Armed::Any, armed) => {
            Why::new(format!("{held}, but only one that comes after the arming raises an event"))
                .at(armed, format!("{id} was last armed here, when it held them already"))
                .fix("after each `ibv_req_notify_cq`, poll until the CQ is empty, and only then wait")
        }
        (Armed::Solicited, armed) => Why::new(format!("{held}, but it is armed for solicited ones only"))
            .at(armed, format!("{id} was armed here"))
            .fix("arm it with `solicited_only` = 0, or have the sender set `IBV_SEND_SOLICITED`"),
        (Armed::No, None) => Why::new(format!("{held}, but it has never been armed"))
            .fix("call `ibv_req_notify_cq` before posting, and again after each event"),
        (Armed::No, armed) => Why::new(format!("{held}, but it has not been armed since its last event"))
            .at(armed, "an arming gives one event, and this was the last")
            .fix("after each event, call `ibv_req_notify_cq` and then poll until the CQ is empty"),
    };
    Some(why.failure(site, "no completion event comes"))
}
