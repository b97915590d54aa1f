//! Protection domains and memory regions.

use cvm::Fault;

use super::layout::{ibv_mr, ibv_pd};
use super::record::Image;
use super::verb::{Answer, Failure, Verb};
use crate::diagnose::Why;
use crate::errno::EFAULT;
use crate::verbs::{Access, Adapter, ContextId, PdId, Region};

pub(super) fn alloc_pd(verb: &mut Verb) -> Answer {
    let (pd, address) = make_pd(verb, verb.object(0, "context")?)?;
    verb.did("allocate PD", || format!("allocates {pd}"));
    Ok(address)
}

pub(super) fn make_pd(verb: &mut Verb, context: ContextId) -> Result<(PdId, u64), Failure> {
    let (pd, address) =
        verb.create(ibv_pd::LAYOUT, |adapter| adapter.alloc_pd(context), Adapter::dealloc_pd)?;
    let image = Image::of(ibv_pd::LAYOUT)
        .set(ibv_pd::context, verb.address_of(context))
        .set(ibv_pd::handle, pd.number());
    verb.call.memory_mut().write(address, &image)?;
    Ok((pd, address))
}

pub(super) fn dealloc_pd(verb: &mut Verb) -> Answer {
    let (pd, ()) = verb.destroy("pd", Adapter::dealloc_pd)?;
    verb.did("free PD", || format!("frees {pd}"));
    Ok(0)
}

pub(super) fn register(verb: &mut Verb) -> Answer {
    let pd = verb.object(0, "pd")?;
    let access = Access::from_bits_retain(verb.call.arg(3)? as u32);
    let region = Region { address: verb.call.arg(1)?, length: verb.call.arg(2)?, access };
    let unmodelled = access & (Access::ON_DEMAND | Access::ZERO_BASED);
    if !unmodelled.is_empty() {
        return Err(Fault::unmodelled(unmodelled).into());
    }
    verb.adapter().admit_region(region)?;
    if let Err(fault) =
        verb.call.memory().check(region.address, region.length, access.needs_writable_memory())
    {
        let is_read_only = verb.call.memory().check(region.address, region.length, false).is_ok();
        let why = Why::new(format!("the memory cannot be pinned: {fault}")).fix(match is_read_only {
            true => "register writable memory, or ask for no write access",
            false => "give the buffer's own address, and no more than its size",
        });
        return Err(Failure::Told(EFAULT, why.into()));
    }

    let (mr, address) =
        verb.create(ibv_mr::LAYOUT, |adapter| adapter.reg_mr(pd, region), Adapter::dereg_mr)?;
    let registered = verb.adapter().mr(mr)?.clone();
    verb.remember(mr, |life, _| life.mr = Some(registered.clone()));
    let image = Image::of(ibv_mr::LAYOUT)
        .set(ibv_mr::context, verb.address_of(verb.adapter().context_of(pd)?))
        .set(ibv_mr::pd, verb.address_of(pd))
        .set(ibv_mr::addr, region.address)
        .set(ibv_mr::length, region.length)
        .set(ibv_mr::handle, mr.number())
        .set(ibv_mr::lkey, registered.lkey)
        .set(ibv_mr::rkey, registered.rkey);
    verb.call.memory_mut().write(address, &image)?;
    verb.did("register MR", || {
        format!("registers {} bytes as {mr} in {pd}, with access `{access}`", region.length)
    });
    Ok(address)
}

pub(super) fn deregister(verb: &mut Verb) -> Answer {
    let (mr, ()) = verb.destroy("mr", Adapter::dereg_mr)?;
    verb.did("deregister MR", || format!("deregisters {mr}"));
    Ok(0)
}
