//! Posting lists of work requests. Only the fields that a request really uses need to be set.

use cvm::{Fault, FaultKind};

use super::layout::{Layout, ibv_recv_wr, ibv_send_wr, ibv_sge};
use super::record::Record;
use super::verb::{Answer, Failure, Verb};
use crate::diagnose::{Why, request_name};
use crate::errno::EINVAL;
use crate::event::{Event, Posted};
use crate::verbs::{
    AhId, Atomic, Data, Object, Operation, QpId, QpType, RecvRequest, Refusal, SendFlags, SendRequest, Sge,
    SrqId, total_length,
};

const IBV_SEND_INLINE: u32 = 8;

pub(super) fn send(verb: &mut Verb) -> Answer {
    let qp = verb.object(0, "qp")?;
    post_list(verb, ibv_send_wr::LAYOUT, |verb, address| {
        let request = read_send(verb, qp, address)?;
        let posted = Posted {
            queue: qp.into(),
            wr_id: request.wr_id,
            operation: Some(request.operation),
            length: request.data.length(),
            is_inline: matches!(request.data, Data::Inline(_)),
            is_signaled: request.flags.contains(SendFlags::SIGNALED)
                || verb.adapter().query_qp(qp)?.init.sq_sig_all,
            origin: request.origin,
        };
        verb.adapter_mut().post_send(qp, request)?;
        verb.context.lend(verb.call.memory_mut(), qp);
        Ok(posted)
    })
}

pub(super) fn receive(verb: &mut Verb) -> Answer {
    let qp: QpId = verb.object(0, "qp")?;
    post_list(verb, ibv_recv_wr::LAYOUT, |verb, address| {
        verb.adapter().admit_recv(qp, sge_count(verb, address)?)?;
        let (request, posted) = read_receive(verb, qp.into(), address)?;
        verb.adapter_mut().post_recv(qp, request)?;
        Ok(posted)
    })
}

pub(super) fn shared_receive(verb: &mut Verb) -> Answer {
    let srq: SrqId = verb.object(0, "srq")?;
    post_list(verb, ibv_recv_wr::LAYOUT, |verb, address| {
        verb.adapter().admit_srq_recv(srq, sge_count(verb, address)?)?;
        let (request, posted) = read_receive(verb, srq.into(), address)?;
        verb.adapter_mut().post_srq_recv(srq, request)?;
        Ok(posted)
    })
}

/// Posts up to the first request that is refused, and leaves that one in `*bad_wr`. A list that goes round
/// in a circle ends when the queue is full.
fn post_list(
    verb: &mut Verb,
    layout: Layout,
    post: impl Fn(&mut Verb, u64) -> Result<Posted, Failure>,
) -> Answer {
    /// Receives that are posted to a failed QP never fill it.
    const LONGEST_LIST: u32 = 1 << 17;
    let mut address = verb.call.arg(1)?;
    for index in 0..LONGEST_LIST {
        if address == 0 {
            return Ok(0);
        }
        verb.check_pointer("wr", address, layout.size.into(), false)?;
        match post(verb, address) {
            Ok(posted) if verb.context.sink.wants_explanations() => {
                verb.context.sink.event(Event::Posted(posted))
            }
            Ok(_) => {}
            Err(fault @ Failure::Fault(_)) => return Err(fault),
            Err(refusal) => {
                verb.output(2, "bad_wr", &address.to_le_bytes())?;
                return Err(with_bad_wr(verb, refusal, address, index)?);
            }
        }
        address = head(verb, address)?.get(ibv_recv_wr::next)?;
    }
    Err(verb
        .fault(FaultKind::Limit, format!("the list has more than {LONGEST_LIST} requests, the lab's limit"))
        .into())
}

/// Adds to a refusal which request of the list it was for.
fn with_bad_wr(verb: &Verb, failure: Failure, address: u64, index: u32) -> Result<Failure, Fault> {
    let (errno, why) = match failure {
        Failure::Refused(refusal) if !matches!(refusal, Refusal::OtherContext(..)) => {
            (refusal.errno(), verb.why(&refusal))
        }
        Failure::Errno(errno, reason) => (errno, Why::new(reason)),
        other => return Ok(other),
    };
    let request = request_name("wr_id", head(verb, address)?.get_or_zero(ibv_recv_wr::wr_id));
    let note = match index {
        0 => format!("`*bad_wr` points to the first request ({request}), so nothing was posted"),
        _ => format!(
            "`*bad_wr` points to request {} of the list ({request}); all before it are posted",
            index + 1
        ),
    };
    Ok(Failure::Told(errno, why.note(note).into()))
}

/// Send and receive requests start with the same fields.
fn head<'a>(verb: &'a Verb, address: u64) -> Result<Record<'a>, Fault> {
    verb.input_at(address, "wr", ibv_recv_wr::LAYOUT)
}

fn sge_count(verb: &Verb, address: u64) -> Result<u64, Fault> {
    head(verb, address)?.get(ibv_recv_wr::num_sge)
}

/// An empty entry is skipped unread, and an inline one has no key.
fn read_sges(verb: &Verb, address: u64, has_keys: bool) -> Result<Vec<Sge>, Fault> {
    let mut sges = Vec::new();
    for index in 0..sge_count(verb, address)? {
        let list: u64 = head(verb, address)?.get(ibv_recv_wr::sg_list)?;
        let entry = list.saturating_add(index * u64::from(ibv_sge::LAYOUT.size));
        let sge = verb.input_at(entry, "wr->sg_list", ibv_sge::LAYOUT)?;
        let length = sge.get(ibv_sge::length)?;
        if length > 0 {
            let lkey = if has_keys { sge.get(ibv_sge::lkey)? } else { 0 };
            sges.push(Sge { address: sge.get(ibv_sge::addr)?, length, lkey });
        }
    }
    Ok(sges)
}

fn read_receive(verb: &mut Verb, queue: Object, address: u64) -> Result<(RecvRequest, Posted), Fault> {
    let (wr_id, origin) =
        (head(verb, address)?.get_or_zero(ibv_recv_wr::wr_id), verb.context.origin(verb.call));
    let sges = read_sges(verb, address, true)?;
    let length = total_length(&sges);
    verb.context.check_lkeys(&sges, origin.0);
    verb.context.check_lateness(queue, origin.0);
    let posted =
        Posted { queue, wr_id, operation: None, length, is_inline: false, is_signaled: true, origin };
    Ok((RecvRequest { wr_id, sges, origin }, posted))
}

fn read_send(verb: &Verb, qp: QpId, address: u64) -> Result<SendRequest, Failure> {
    let count = sge_count(verb, address)?;
    verb.adapter().admit_send(qp, count, None)?;
    let wr = verb.input_at(address, "wr", ibv_send_wr::LAYOUT)?;
    let operation = read_operation(verb, &wr, verb.adapter().query_qp(qp)?.init.qp_type)?;
    let flags: u32 = wr.get(ibv_send_wr::send_flags)?;
    let is_inline = flags & IBV_SEND_INLINE != 0;
    let sges = read_sges(verb, address, !is_inline)?;
    let data = if is_inline {
        verb.adapter().admit_send(qp, count, Some(total_length(&sges)))?;
        let mut bytes = Vec::new();
        for Sge { address, length, .. } in sges {
            verb.check_pointer("wr->sg_list->addr", address, length.into(), false)?;
            bytes.extend(verb.call.memory().read(address, length.into())?);
        }
        Data::Inline(bytes)
    } else {
        Data::Registered(sges)
    };
    let (wr_id, origin) = (wr.get_or_zero(ibv_send_wr::wr_id), verb.context.origin(verb.call));
    Ok(SendRequest { wr_id, operation, data, flags: SendFlags::from_bits_truncate(flags), origin })
}

fn read_operation(verb: &Verb, wr: &Record, qp_type: QpType) -> Result<Operation, Failure> {
    use ibv_send_wr as c;

    let immediate = |is_used: bool| is_used.then(|| wr.get(c::imm_data).map(u32::swap_bytes)).transpose();
    let atomic = |operation| {
        Ok::<_, Fault>(Operation::Atomic {
            address: wr.get(c::atomic_address)?,
            rkey: wr.get(c::atomic_rkey)?,
            operation,
        })
    };
    let opcode: u32 = wr.get(c::opcode)?;
    Ok(match opcode {
        0 | 1 => Operation::Write {
            address: wr.get(c::rdma_address)?,
            rkey: wr.get(c::rdma_rkey)?,
            immediate: immediate(opcode == 1)?,
        },
        2 | 3 if qp_type == QpType::Ud => Operation::Datagram {
            ah: verb.object_at::<AhId>(wr.get(c::ah)?, "wr->wr.ud.ah")?,
            remote_qpn: wr.get(c::remote_qpn)?,
            remote_qkey: wr.get(c::remote_qkey)?,
            immediate: immediate(opcode == 3)?,
        },
        2 | 3 => Operation::Send { immediate: immediate(opcode == 3)? },
        4 => Operation::Read { address: wr.get(c::rdma_address)?, rkey: wr.get(c::rdma_rkey)? },
        5 => atomic(Atomic::CompareSwap { compare: wr.get(c::compare_add)?, swap: wr.get(c::swap)? })?,
        6 => atomic(Atomic::FetchAdd { add: wr.get(c::compare_add)? })?,
        7..=9 => return Err(Fault::unmodelled("memory windows and invalidation").into()),
        10 | 11 | 15 => return Err(Fault::unmodelled(format_args!("the send opcode {opcode}")).into()),
        _ => {
            return Err(Failure::Errno(
                EINVAL,
                format!("opcode is {opcode}, which is no `enum ibv_wr_opcode`"),
            ));
        }
    })
}
