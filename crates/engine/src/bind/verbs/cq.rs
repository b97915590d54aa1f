//! Completion queues.

use super::events::publish_users;
use super::layout::{ibv_cq, ibv_wc};
use super::record::Image;
use super::verb::{Answer, Verb};
use crate::diagnose::request_name;
use crate::event::Event;
use crate::verbs::{Adapter, Completion, CqId, WcStatus};
use crate::words::{listed, plural};

pub(super) const IBV_WC_GRH: u32 = 1;
const IBV_WC_WITH_IMM: u32 = 2;
/// The most completions that the sentence for one poll names.
const COMPLETIONS_NAMED: usize = 2;

pub(super) fn create(verb: &mut Verb) -> Answer {
    let context = verb.object(0, "context")?;
    let (asked, vector) = (verb.int(1)?, verb.int(4)?);
    let channel = verb.optional_object_at(verb.call.arg(3)?, "channel")?;
    let make = |adapter: &mut Adapter| adapter.create_cq(context, asked, channel, vector);
    let (cq, address) = verb.create(ibv_cq::LAYOUT, make, Adapter::destroy_cq)?;
    let granted = verb.adapter().cq(cq)?.cqe;
    let image = Image::of(ibv_cq::LAYOUT)
        .set(ibv_cq::context, verb.address_of(context))
        .set(ibv_cq::channel, verb.call.arg(3)?)
        .set(ibv_cq::cq_context, verb.call.raw_arg(2).unwrap_or(0))
        .set(ibv_cq::handle, cq.number())
        .set(ibv_cq::cqe, granted);
    verb.call.memory_mut().write(address, &image)?;
    publish_users(verb, channel);
    verb.did("create CQ", || format!("creates {cq} and is granted `cqe` = {granted}"));
    Ok(address)
}

pub(super) fn resize(verb: &mut Verb) -> Answer {
    let (cq, asked) = (verb.object(0, "cq")?, verb.int(1)?);
    verb.adapter_mut().resize_cq(cq, asked)?;
    let granted = verb.adapter().cq(cq)?.cqe;
    verb.publish(cq, ibv_cq::cqe, granted);
    verb.did("resize CQ", || format!("resizes {cq} and is granted `cqe` = {granted}"));
    Ok(0)
}

pub(super) fn destroy(verb: &mut Verb) -> Answer {
    let channel = verb.adapter().cq(verb.object(0, "cq")?)?.channel;
    let (cq, ()) = verb.destroy("cq", Adapter::destroy_cq)?;
    publish_users(verb, channel);
    verb.did("destroy CQ", || format!("destroys {cq}"));
    Ok(0)
}

pub(super) fn arm(verb: &mut Verb) -> Answer {
    let (cq, solicited_only) = (verb.object(0, "cq")?, verb.int(1)? != 0);
    verb.adapter_mut().req_notify_cq(cq, solicited_only)?;
    verb.remember(cq, |life, site| life.armed = site);
    let waiting = verb.adapter().cq(cq)?.entries.len() as u64;
    verb.did("arm CQ", || {
        let which = if solicited_only { "solicited or failed completion" } else { "completion" };
        format!("asks {cq} for an event at its next {which}")
    });
    if waiting > 0 {
        verb.context.emit(|| {
            Event::Remark(format!(
                "the {} already in {cq} will raise no event",
                plural(waiting, "completion")
            ))
        });
    }
    Ok(0)
}

pub(super) fn poll(verb: &mut Verb) -> Answer {
    let cq: CqId = verb.object(0, "cq")?;
    let count = (verb.int(1)?.max(0) as usize).min(verb.adapter().cq(cq)?.entries.len()) as u64;
    let site = verb.site();
    if count == 0 {
        verb.context.polled_nothing(cq, site);
        verb.context.found_nothing(|| format!("polls {cq} and gets nothing"));
        return Ok(0);
    }
    let (array, size) = (verb.call.arg(2)?, u64::from(ibv_wc::LAYOUT.size));
    verb.check_pointer("wc", array, count * size, true)?;
    let mut named = Vec::new();
    for index in 0..count {
        let Some(completion) = verb.adapter_mut().poll_cq(cq)? else { break };
        verb.call.memory_mut().write(array + index * size, &image(&completion))?;
        verb.context.polled(verb.call.memory_mut(), cq, &completion, site);
        if verb.context.sink.listening() && named.len() < COMPLETIONS_NAMED {
            let request = request_name(completion.opcode.noun(), completion.wr_id);
            named.push(format!("{request}, with `{}`", completion.status.name()));
        }
    }
    verb.did("poll CQ", || {
        let others = (count > named.len() as u64).then(|| format!("{} more", count - named.len() as u64));
        format!("polls {cq} and gets the completion of {}", listed(named.into_iter().chain(others), "and"))
    });
    Ok(count)
}

/// After a failure the other fields are undefined. Zero there makes a failed receive look like a SEND.
fn image(completion: &Completion) -> Image {
    let image = Image::of(ibv_wc::LAYOUT)
        .set(ibv_wc::wr_id, completion.wr_id)
        .set(ibv_wc::status, completion.status as u32)
        .set(ibv_wc::qp_num, completion.qp.number());
    if completion.status != WcStatus::Success {
        return image;
    }
    let source = completion.source.unwrap_or_default();
    let flags =
        completion.immediate.map_or(0, |_| IBV_WC_WITH_IMM) | if source.has_grh { IBV_WC_GRH } else { 0 };
    image
        .set(ibv_wc::opcode, completion.opcode as u32)
        .set(ibv_wc::byte_len, completion.byte_len)
        .set(ibv_wc::imm_data, completion.immediate.unwrap_or(0).swap_bytes())
        .set(ibv_wc::src_qp, source.src_qp)
        .set(ibv_wc::wc_flags, flags)
        .set(ibv_wc::slid, source.slid)
        .set(ibv_wc::sl, source.sl)
}
