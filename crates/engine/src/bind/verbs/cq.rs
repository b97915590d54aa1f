//! Completion queues.

use cvm::FaultKind;

use super::layout::ibv_cq;
use super::record::Image;
use super::verb::{Answer, Verb};
use crate::verbs::Adapter;

pub(super) fn create(verb: &mut Verb) -> Answer {
    let context = verb.object(0, "context")?;
    let (asked, cq_context, vector) = (verb.int(1)?, verb.call.arg(2)?, verb.int(4)?);
    if verb.call.arg(3)? != 0 {
        return Err(verb
            .fault(FaultKind::Memory, "`channel` is neither NULL nor a completion channel".into())
            .into());
    }
    let (cq, address) = verb.create(
        ibv_cq::LAYOUT,
        |adapter| adapter.create_cq(context, asked, vector),
        Adapter::destroy_cq,
    )?;
    let granted = verb.adapter().cq(cq)?.cqe;
    let image = Image::of(ibv_cq::LAYOUT)
        .set(ibv_cq::context, verb.address_of(context))
        .set(ibv_cq::cq_context, cq_context)
        .set(ibv_cq::handle, cq.number())
        .set(ibv_cq::cqe, granted);
    verb.call.memory_mut().write(address, &image)?;
    verb.did("create CQ", || format!("creates {cq} and is granted `cqe` = {granted}"));
    Ok(address)
}

pub(super) fn destroy(verb: &mut Verb) -> Answer {
    let (cq, ()) = verb.destroy("cq", Adapter::destroy_cq)?;
    verb.did("destroy CQ", || format!("destroys {cq}"));
    Ok(0)
}
