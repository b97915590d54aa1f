//! Shared receive queues.

use super::layout::{ibv_srq, ibv_srq_attr, ibv_srq_init_attr};
use super::record::Image;
use super::verb::{Answer, Verb};
use crate::verbs::{Adapter, Srq};

const IBV_SRQ_MAX_WR: i32 = 1;
const IBV_SRQ_LIMIT: i32 = 2;

fn attr_image(srq: &Srq) -> Image {
    Image::of(ibv_srq_attr::LAYOUT)
        .set(ibv_srq_attr::max_wr, srq.max_wr)
        .set(ibv_srq_attr::max_sge, srq.max_sge)
        .set(ibv_srq_attr::srq_limit, srq.limit)
}

pub(super) fn create(verb: &mut Verb) -> Answer {
    let pd = verb.object(0, "pd")?;
    let init = verb.input(1, "srq_init_attr", ibv_srq_init_attr::LAYOUT)?;
    let (attr, srq_context) =
        (init.member(ibv_srq_init_attr::attr), init.get_or_zero::<u64>(ibv_srq_init_attr::srq_context));
    let (max_wr, max_sge) = (attr.get(ibv_srq_attr::max_wr)?, attr.get(ibv_srq_attr::max_sge)?);
    let init_address = verb.call.arg(1)?;
    verb.check_pointer("srq_init_attr", init_address, ibv_srq_init_attr::LAYOUT.size.into(), true)?;

    let make = |adapter: &mut Adapter| adapter.create_srq(pd, max_wr, max_sge);
    let (srq, address) = verb.create(ibv_srq::LAYOUT, make, Adapter::destroy_srq)?;
    let image = Image::of(ibv_srq::LAYOUT)
        .set(ibv_srq::context, verb.address_of(verb.adapter().context_of(pd)?))
        .set(ibv_srq::srq_context, srq_context)
        .set(ibv_srq::pd, verb.address_of(pd))
        .set(ibv_srq::handle, srq.number());
    let held = verb.adapter().query_srq(srq)?;
    let (granted, slots) = (attr_image(held), held.max_wr);
    let memory = verb.call.memory_mut();
    memory.write(address, &image)?;
    let capacities = &granted[..ibv_srq_attr::srq_limit.offset.into()];
    memory.write(init_address + u64::from(ibv_srq_init_attr::attr.offset), capacities)?;
    verb.did("create SRQ", || format!("creates {srq} with {slots} slots"));
    Ok(address)
}

pub(super) fn modify(verb: &mut Verb) -> Answer {
    let (srq, mask) = (verb.object(0, "srq")?, verb.int(2)?);
    let attr = verb.input(1, "srq_attr", ibv_srq_attr::LAYOUT)?;
    let named = |bit, field| (mask & bit != 0).then(|| attr.get(field)).transpose();
    let (max_wr, limit) =
        (named(IBV_SRQ_MAX_WR, ibv_srq_attr::max_wr)?, named(IBV_SRQ_LIMIT, ibv_srq_attr::srq_limit)?);
    verb.adapter_mut().modify_srq(srq, max_wr, limit)?;
    verb.did("modify SRQ", || match limit {
        Some(limit) => format!("asks {srq} for an event when fewer than {limit} receives are left"),
        None => format!("modifies {srq}"),
    });
    Ok(0)
}

pub(super) fn query(verb: &mut Verb) -> Answer {
    let srq = verb.object(0, "srq")?;
    let image = attr_image(verb.adapter().query_srq(srq)?);
    verb.output(1, "srq_attr", &image)?;
    verb.did("query SRQ", || format!("reads the size and limit of {srq}"));
    Ok(0)
}

pub(super) fn destroy(verb: &mut Verb) -> Answer {
    let (srq, ()) = verb.destroy("srq", Adapter::destroy_srq)?;
    verb.did("destroy SRQ", || format!("destroys {srq}"));
    Ok(0)
}
