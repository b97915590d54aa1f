//! Completion channels and asynchronous events.

use super::handles::EventKind;
use super::layout::{ibv_async_event, ibv_comp_channel, ibv_cq};
use super::record::Image;
use super::verb::{Answer, Failure, Verb};
use crate::diagnose::Why;
use crate::errno::EAGAIN;
use crate::os::{Awaited, Source};
use crate::verbs::{Adapter, ChannelId, ContextId, CqId, EventType, Object, QpId, SrqId};
use crate::words::plural;

pub(super) fn create_channel(verb: &mut Verb) -> Answer {
    let context = verb.object(0, "context")?;
    verb.check_room_for(1)?;
    let make = |adapter: &mut Adapter| adapter.create_comp_channel(context);
    let (channel, address) = verb.create(ibv_comp_channel::LAYOUT, make, Adapter::destroy_comp_channel)?;
    let descriptor = verb.context.descriptors_mut().open(Source::Events(channel.into()));
    let image = Image::of(ibv_comp_channel::LAYOUT)
        .set(ibv_comp_channel::context, verb.address_of(context))
        .set(ibv_comp_channel::fd, descriptor);
    verb.call.memory_mut().write(address, &image)?;
    verb.did("create channel", || format!("creates completion {channel}, with descriptor {descriptor}"));
    Ok(address)
}

pub(super) fn destroy_channel(verb: &mut Verb) -> Answer {
    let (channel, ()) = verb.destroy("channel", Adapter::destroy_comp_channel)?;
    verb.context.close_descriptors_of(channel.into());
    verb.did("destroy channel", || format!("destroys {channel}"));
    Ok(0)
}

pub(super) fn publish_users(verb: &mut Verb, channel: Option<ChannelId>) {
    if let Some(channel) = channel {
        let users = verb.adapter().channels.get(channel).map_or(0, |channel| channel.users.len());
        verb.publish(channel, ibv_comp_channel::refcnt, users as u64);
    }
}

/// Blocks the caller, unless the descriptor has `O_NONBLOCK`.
fn none_yet(verb: &mut Verb, source: Object, what: &'static str) -> Failure {
    match verb.context.stack.descriptors.of_events(source) {
        Some((descriptor, false)) => Failure::Blocked(Awaited::Readable(descriptor), what),
        _ => {
            verb.context.found_nothing(|| format!("asks {source} for an event and gets EAGAIN"));
            Failure::Errno(EAGAIN, String::new())
        }
    }
}

pub(super) fn get_cq_event(verb: &mut Verb) -> Answer {
    let channel: ChannelId = verb.object(0, "channel")?;
    let Some(cq) = verb.adapter_mut().get_cq_event(channel)? else {
        return Err(none_yet(verb, channel.into(), "a completion event"));
    };
    let address = verb.address_of(cq);
    let cq_context: u64 = verb.input_at(address, "*cq", ibv_cq::LAYOUT)?.get_or_zero(ibv_cq::cq_context);
    verb.output(1, "cq", &address.to_le_bytes())?;
    verb.output(2, "cq_context", &cq_context.to_le_bytes())?;
    verb.context.handles_mut().count_events(cq.into(), EventKind::Completion, 1);
    verb.remember(cq, |life, site| life.event_taken = site);
    if verb.call.phase() > 0 {
        warn_of_oversleeping(verb, cq);
    }
    verb.did("get CQ event", || format!("takes an event from {channel}: {cq} has something to poll"));
    Ok(0)
}

/// The thread has slept, and been woken by a later completion than the one that it could have had.
fn warn_of_oversleeping(verb: &mut Verb, cq: CqId) {
    let site = verb.site();
    verb.context.point_out(|context| {
        let left = Some(context.adapter().cq(cq).ok()?.older_than_arming.0 as u64).filter(|left| *left > 0)?;
        let why = Why::new(format!(
            "{cq} held {} from before it was armed, and only a later completion raised the event. Without that, this would wait for ever",
            plural(left, "completion")
        ));
        let why = why.at(context.fabric.history().life(context.host, cq)?.armed, format!("{cq} was armed here"));
        let why = why.fix("after each `ibv_req_notify_cq`, poll until the CQ is empty, and only then wait");
        Some(why.warning(site, "this wait ends by luck"))
    });
}

pub(super) fn ack_cq_events(verb: &mut Verb) -> Answer {
    let (cq, count): (CqId, _) = (verb.object(0, "cq")?, verb.call.arg(1)? as u32);
    verb.context.handles_mut().count_events(cq.into(), EventKind::Completion, -i64::from(count));
    verb.remember(cq, |life, _| life.has_acknowledged = true);
    verb.did("ack CQ events", || format!("acknowledges {} of {cq}", plural(count.into(), "event")));
    Ok(0)
}

pub(super) fn get_async_event(verb: &mut Verb) -> Answer {
    let context: ContextId = verb.object(0, "context")?;
    let Some(event) = verb.adapter_mut().get_async_event(context)? else {
        return Err(none_yet(verb, context.into(), "an asynchronous event"));
    };
    let image = Image::of(ibv_async_event::LAYOUT)
        .set(ibv_async_event::element, event.element.map_or(1, |object| verb.address_of(object)))
        .set(ibv_async_event::event_type, event.event_type as u32);
    verb.output(1, "event", &image)?;
    if let Some(object) = event.element {
        verb.context.handles_mut().count_events(object, EventKind::Asynchronous, 1);
        verb.remember(object, |life, site| life.event_taken = site);
    }
    verb.did("get async event", || format!("takes the event `{}`", event.event_type));
    Ok(0)
}

pub(super) fn ack_async_event(verb: &mut Verb) -> Answer {
    const CQ_ERROR: u32 = EventType::CqError as u32;
    const FIRST_OF_QP: u32 = EventType::QpFatal as u32;
    const PATH_MIGRATION_ERROR: u32 = 7;
    const SRQ_ERROR: u32 = 14;
    const LAST_WQE: u32 = EventType::LastWqeReached as u32;
    const SRQ_LIMIT: u32 = EventType::SrqLimitReached as u32;

    let event = verb.input(0, "event", ibv_async_event::LAYOUT)?;
    let element = || event.get(ibv_async_event::element);
    let object: Object = match event.get(ibv_async_event::event_type)? {
        CQ_ERROR => verb.object_at::<CqId>(element()?, "event->element.cq")?.into(),
        FIRST_OF_QP..=PATH_MIGRATION_ERROR | LAST_WQE => {
            verb.object_at::<QpId>(element()?, "event->element.qp")?.into()
        }
        SRQ_ERROR | SRQ_LIMIT => verb.object_at::<SrqId>(element()?, "event->element.srq")?.into(),
        _ => return Ok(0),
    };
    verb.context.handles_mut().count_events(object, EventKind::Asynchronous, -1);
    verb.did("ack async event", || format!("acknowledges an event of {object}"));
    Ok(0)
}
