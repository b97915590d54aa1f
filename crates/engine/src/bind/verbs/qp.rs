//! Queue pairs.

use cvm::Fault;

use super::layout::{ibv_qp, ibv_qp_attr, ibv_qp_cap, ibv_qp_init_attr};
use super::qp_attr;
use super::record::{Image, Record};
use super::verb::{Answer, Failure, Verb};
use crate::verbs::{Adapter, QpCaps, QpId, QpInit, QpMask, QpType, Refusal};
use crate::wire::BITS_24;

pub(super) fn create(verb: &mut Verb) -> Answer {
    let pd = verb.object(0, "pd")?;
    let attr = verb.input(1, "attr", ibv_qp_init_attr::LAYOUT)?;
    let qp_context: u64 = attr.get_or_zero(ibv_qp_init_attr::qp_context);
    let init = read_init(verb, &attr)?;
    let attr_address = verb.call.arg(1)?;
    verb.check_pointer("attr", attr_address, ibv_qp_init_attr::LAYOUT.size.into(), true)?;

    let (qp, address) =
        verb.create(ibv_qp::LAYOUT, |adapter| adapter.create_qp(pd, init), Adapter::destroy_qp)?;
    let granted = verb.adapter().query_qp(qp)?.init.cap;
    let image = Image::of(ibv_qp::LAYOUT)
        .set(ibv_qp::context, verb.address_of(verb.adapter().context_of(pd)?))
        .set(ibv_qp::qp_context, qp_context)
        .set(ibv_qp::pd, verb.address_of(pd))
        .set(ibv_qp::send_cq, verb.address_of(init.send_cq))
        .set(ibv_qp::recv_cq, verb.address_of(init.recv_cq))
        .set(ibv_qp::srq, init.srq.map_or(0, |srq| verb.address_of(srq)))
        .set(ibv_qp::handle, qp.number())
        .set(ibv_qp::qp_num, qp.number())
        .set(ibv_qp::qp_type, init.qp_type as u32);
    let memory = verb.call.memory_mut();
    memory.write(address, &image)?;
    memory.write(attr_address + u64::from(ibv_qp_init_attr::cap.offset), &caps_image(granted))?;
    verb.did("create QP", || {
        let QpCaps { max_send_wr, max_recv_wr, max_inline_data, .. } = granted;
        format!(
            "creates {} {qp} with {max_send_wr} send and {max_recv_wr} receive slots, \
             and room for {max_inline_data} inline bytes",
            init.qp_type
        )
    });
    Ok(address)
}

fn read_init(verb: &Verb, attr: &Record) -> Result<QpInit, Failure> {
    let code = attr.get(ibv_qp_init_attr::qp_type)?;
    match code {
        8 => return Err(Fault::unmodelled("raw packet QPs").into()),
        9 | 10 => return Err(Fault::unmodelled("XRC QPs").into()),
        0xff => return Err(Fault::unmodelled("vendor-specific QPs").into()),
        _ => {}
    }
    let send_cq = verb.object_at(attr.get(ibv_qp_init_attr::send_cq)?, "attr->send_cq")?;
    let recv_cq = verb.object_at(attr.get(ibv_qp_init_attr::recv_cq)?, "attr->recv_cq")?;
    let srq = verb.optional_object_at(attr.get(ibv_qp_init_attr::srq)?, "attr->srq")?;
    let unknown = Refusal::OutOfRange {
        field: "qp_type",
        value: code.into(),
        least: QpType::Rc as i64,
        most: QpType::Ud as i64,
    };
    let cap = attr.member(ibv_qp_init_attr::cap);
    let of_receives = |field| if srq.is_some() { Ok(0) } else { cap.get(field) };
    Ok(QpInit {
        qp_type: QpType::from_code(code).ok_or(unknown)?,
        send_cq,
        recv_cq,
        srq,
        cap: QpCaps {
            max_send_wr: cap.get(ibv_qp_cap::max_send_wr)?,
            max_recv_wr: of_receives(ibv_qp_cap::max_recv_wr)?,
            max_send_sge: cap.get(ibv_qp_cap::max_send_sge)?,
            max_recv_sge: of_receives(ibv_qp_cap::max_recv_sge)?,
            max_inline_data: cap.get(ibv_qp_cap::max_inline_data)?,
        },
        sq_sig_all: attr.get::<u32>(ibv_qp_init_attr::sq_sig_all)? != 0,
    })
}

fn caps_image(cap: QpCaps) -> Image {
    Image::of(ibv_qp_cap::LAYOUT)
        .set(ibv_qp_cap::max_send_wr, cap.max_send_wr)
        .set(ibv_qp_cap::max_recv_wr, cap.max_recv_wr)
        .set(ibv_qp_cap::max_send_sge, cap.max_send_sge)
        .set(ibv_qp_cap::max_recv_sge, cap.max_recv_sge)
        .set(ibv_qp_cap::max_inline_data, cap.max_inline_data)
}

pub(super) fn modify(verb: &mut Verb) -> Answer {
    let qp = verb.object(0, "qp")?;
    let mask = QpMask::from_bits_retain(verb.call.arg(2)? as u32);
    let given = verb.input(1, "attr", ibv_qp_attr::LAYOUT)?;
    let from = verb.adapter().query_qp(qp)?.state();
    let to =
        if mask.contains(QpMask::STATE) { qp_attr::read_state(&given, ibv_qp_attr::qp_state)? } else { from };
    // A call with the wrong mask is refused whatever its fields hold, so they need not be set.
    verb.adapter().check_transition(qp, to, mask)?;
    let attr = qp_attr::read(&given, mask, verb.adapter())?;
    verb.adapter_mut().modify_qp(qp, &attr, mask)?;
    verb.remember(qp, |life, site| life.note_move(to, site));
    publish_state(verb, qp, mask)?;
    verb.did("modify QP", || match from == to {
        true => format!("modifies {qp}, which stays in {to}"),
        false => format!("moves {qp} from {from} to {to}"),
    });
    Ok(0)
}

/// The library refreshes `qp->state` only in calls whose mask has the state.
fn publish_state(verb: &mut Verb, qp: QpId, mask: QpMask) -> Result<(), Failure> {
    if mask.contains(QpMask::STATE) {
        let state = verb.adapter().query_qp(qp)?.state() as u32;
        verb.publish(qp, ibv_qp::state, state);
    }
    Ok(())
}

/// The mask is only a hint: as on both real devices, everything is filled in. The PSNs are the next ones.
pub(super) fn query(verb: &mut Verb) -> Answer {
    let qp = verb.object(0, "qp")?;
    let held = verb.adapter().query_qp(qp)?;
    let state = held.state();
    let cap = caps_image(held.init.cap);
    let init = Image::of(ibv_qp_init_attr::LAYOUT)
        .set(
            ibv_qp_init_attr::qp_context,
            verb.input(0, "qp", ibv_qp::LAYOUT)?.get_or_zero::<u64>(ibv_qp::qp_context),
        )
        .set(ibv_qp_init_attr::send_cq, verb.address_of(held.init.send_cq))
        .set(ibv_qp_init_attr::recv_cq, verb.address_of(held.init.recv_cq))
        .set(ibv_qp_init_attr::srq, held.init.srq.map_or(0, |srq| verb.address_of(srq)))
        .set_bytes(ibv_qp_init_attr::cap, &cap)
        .set(ibv_qp_init_attr::qp_type, held.init.qp_type as u32)
        .set(ibv_qp_init_attr::sq_sig_all, held.init.sq_sig_all);
    let attr = qp_attr::image(&held.attr)
        .set_bytes(ibv_qp_attr::cap, &cap)
        .set(ibv_qp_attr::sq_psn, held.requester.next as u32 & BITS_24)
        .set(ibv_qp_attr::rq_psn, held.responder.expected)
        .set(ibv_qp_attr::sq_draining, held.requester.is_draining);
    verb.output(1, "attr", &attr)?;
    verb.output(3, "init_attr", &init)?;
    publish_state(verb, qp, QpMask::from_bits_retain(verb.call.arg(2)? as u32))?;
    verb.did("query QP", || format!("finds {qp} in {state}"));
    Ok(0)
}

pub(super) fn destroy(verb: &mut Verb) -> Answer {
    let (qp, ()) = verb.destroy("qp", Adapter::destroy_qp)?;
    verb.did("destroy QP", || format!("destroys {qp}"));
    Ok(0)
}
