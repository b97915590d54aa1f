//! What to add to the reason for which a verb was refused.

use super::Why;
use super::ports::gid_table;
use crate::fabric::Fabric;
use crate::verbs::{Access, Object, ObjectKind, PAGE_SIZE, QpState, Refusal};
use crate::words::{grouped, listed};

/// `subject` is the object that the verb was called on.
pub(crate) fn refusal(refusal: &Refusal, fabric: &Fabric, host: usize, subject: Option<Object>) -> Why {
    let (why, history) = (Why::new(refusal), fabric.history());
    let sized = |why: Why| {
        subject
            .into_iter()
            .fold(why, |why, queue| why.at(history.made(host, queue), format!("{queue} got its sizes here")))
    };
    let gids = || gid_table(&fabric.adapter(host).port);
    match refusal {
        Refusal::TooLarge { field: field @ "cap.max_inline_data", largest, .. } => why.fix(format!(
            "set `{field}` to {largest} or less, and send longer messages from registered memory"
        )),
        Refusal::TooLarge { field, largest, .. } => why
            .fix(format!("set `{field}` to {largest} or less; `ibv_query_device` gives the device's limits")),
        Refusal::OutOfRange { field, value: 0, least: 1, most: 1 } => {
            why.fix(format!("set `{field}` to 1: ports are numbered from 1"))
        }
        Refusal::Exhausted { kind, .. } => {
            why.fix(format!("destroy each {kind} when it is no longer needed"))
        }
        Refusal::Busy { object, users, .. } => {
            let made =
                |why: Why, user: &Object| why.at(history.made(host, *user), format!("{user} was made here"));
            let mut calls: Vec<_> = users.iter().map(|user| format!("`{}`", destroyer(user.kind))).collect();
            calls.dedup();
            users
                .iter()
                .fold(why, made)
                .fix(format!("call {} first, and destroy {object} last", listed(calls, "and")))
        }
        Refusal::NeedsLocalWrite(_) => why.fix(format!("add `{}` to the access flags", Access::LOCAL_WRITE)),
        Refusal::LockedMemory { pages, pinned, .. } => {
            let largest = fabric.adapter(host).mrs.iter().max_by_key(|(_, mr)| mr.region.length);
            let why = largest.into_iter().fold(why, |why, (id, mr)| {
                let bytes = grouped(mr.region.pages() * PAGE_SIZE);
                why.at(history.made(host, id), format!("the largest region, {id}, pins {bytes} bytes"))
            });
            let kibibytes = (pages + pinned).saturating_mul(PAGE_SIZE >> 10);
            why.fix(format!("register less at a time, or raise `ulimit -l` to {kibibytes} KiB or more"))
                .option("`--memlock` sets the limit here")
        }
        Refusal::NoTransition { .. } => {
            why.fix("take the QP through INIT, RTR and RTS with one call each, and check every result")
        }
        Refusal::WrongMask { from, to, .. } if from == to => why,
        Refusal::WrongMask { missing, extra, .. } => {
            let add = (!missing.is_empty())
                .then(|| format!("add `{missing}` to the mask and fill in what it names"));
            let remove = (!extra.is_empty()).then(|| format!("take `{extra}` out of the mask"));
            why.fix(listed(add.into_iter().chain(remove), "and"))
        }
        Refusal::BadMtu { .. } => why.fix("give a code such as `IBV_MTU_1024`, or the port's `active_mtu`"),
        Refusal::NeedsGlobalRoute { field } => why.note(gids()).fix(format!(
            "set `{field}` to 1, `grh.dgid` to the peer's GID, `grh.sgid_index` to an index above and \
             `grh.hop_limit` to 1 or more. Many programs do so when given a GID index, as with `-g`"
        )),
        Refusal::NoSuchGid { field, .. } => why
            .note(gids())
            .fix(format!("set `{field}` to an index that the table has; they differ between hosts")),
        Refusal::UnusableGid { .. } => why
            .note(gids())
            .fix("on each side, read a GID of the same kind with `ibv_query_gid`, and send it to the other"),
        Refusal::TooEarly { needed: QpState::Init, .. } => {
            why.fix("move the QP to INIT before posting receives")
        }
        Refusal::TooEarly { .. } => {
            why.fix("post sends only once `ibv_modify_qp` to RTS has succeeded, or rdma_cm has connected")
        }
        Refusal::SendQueueFull { unfinished, unpolled, unsignaled, .. } => {
            sized(why).fix(match (unfinished, unpolled, unsignaled) {
                (0, 0, 0) => "set `cap.max_send_wr` to 1 or more".into(),
                _ if !signals(fabric, host, subject) && *unpolled == 0 => format!(
                    "only polling a completion frees slots, and unsignaled requests make none: give \
                     `IBV_SEND_SIGNALED` to at least one in every {}, and poll for it",
                    unfinished + unsignaled
                ),
                _ => "poll the send CQ before posting more, or raise `cap.max_send_wr`".into(),
            })
        }
        Refusal::ReceiveQueueFull { .. } => {
            sized(why).fix("post another receive only when one has completed, or make the queue deeper")
        }
        Refusal::TooManySendSges { .. } => sized(why).fix("raise `cap.max_send_sge`, or use fewer SGEs"),
        Refusal::TooManyReceiveSges { .. } => {
            sized(why).fix("raise `cap.max_recv_sge` (`max_sge` for an SRQ), or use fewer SGEs")
        }
        Refusal::InlineTooLong { .. } => {
            sized(why).fix("raise `cap.max_inline_data`, or leave out `IBV_SEND_INLINE` and give an lkey")
        }
        Refusal::CannotBeInline(_) => why.fix("leave out `IBV_SEND_INLINE`"),
        _ => why,
    }
}

/// Whether any of the QP's unfinished requests will make a completion.
fn signals(fabric: &Fabric, host: usize, qp: Option<Object>) -> bool {
    qp.and_then(|qp| fabric.adapter(host).qps.get(qp.id()?).ok()).is_some_and(|qp| qp.awaits_completion())
}

fn destroyer(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::Context => "ibv_close_device",
        ObjectKind::Pd => "ibv_dealloc_pd",
        ObjectKind::Mr => "ibv_dereg_mr",
        ObjectKind::Cq => "ibv_destroy_cq",
        ObjectKind::Qp => "ibv_destroy_qp",
        ObjectKind::Srq => "ibv_destroy_srq",
        ObjectKind::Ah => "ibv_destroy_ah",
        ObjectKind::Channel => "ibv_destroy_comp_channel",
    }
}
