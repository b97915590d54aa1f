//! Writing MADs to a port's descriptor, and reading them from it.

use cvm::{Call, Fault, FaultKind, Flow};

use super::Failure;
use crate::bind::{Context, Weight};
use crate::errno::{EAGAIN, EINVAL, EIO, ETIMEDOUT};
use crate::event::{Event, MadEvent};
use crate::mad::{Delivery, Outgoing, RequestId};
use crate::os::Awaited;
use crate::transport::MadPath;
use crate::verbs::AddressVector;
use crate::wire::mad::{MAD_BYTES, Mad, header, smp};
use crate::words::{grouped, plural};

// Offsets in `ib_user_mad_t`.
const AGENT_ID: u64 = 0;
const STATUS: u64 = 4;
const TIMEOUT: u64 = 8;
const RETRIES: u64 = 12;
const LENGTH: u64 = 16;
const QPN: u64 = 20;
const LID: u64 = 28;
const SERVICE_LEVEL: u64 = 30;
const HAS_GRH: u64 = 32;
const PKEY_INDEX: u64 = 56;
const DATA: u64 = 64;

/// The kernel reads this much of any MAD: the common header and that of RMPP.
const SHORTEST: i32 = 36;
/// A notice has only the common header of its request.
const NOTICE_BYTES: usize = 24;
const MOST_BACKLOG: usize = 65_536;
const MILLISECOND: u64 = 1_000_000;
/// The phase of `umad_recv` after its poll.
const READING: u64 = 2;

pub(super) fn send(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if context.yields_before_system_call() {
        return Ok(Flow::Again { phase: 0 });
    }
    if context.stack.agents.backlog() >= MOST_BACKLOG {
        let message = format!(
            "{} MADs are unanswered or unread, which is all that the lab holds",
            grouped(MOST_BACKLOG as u64)
        );
        return Err(Fault::new(FaultKind::Limit, message));
    }
    context.weight = Weight::Milestone;
    match try_to_send(call, context)? {
        Ok(()) => Ok(Flow::Return(0)),
        Err(failure) => context.umad_fails(call, "umad_send", EIO, failure),
    }
}

fn try_to_send(call: &mut Call, context: &mut Context) -> Result<Result<(), Failure>, Fault> {
    let (agent, buffer, length) = (call.arg(1)? as u32, call.arg(2)?, call.arg(3)? as i32);
    let (milliseconds, retries) = (call.arg(4)? as i32, call.arg(5)? as u32);
    call.memory().check(buffer, DATA, true)?;
    for (offset, value) in [(AGENT_ID, agent), (TIMEOUT, milliseconds as u32), (RETRIES, retries)] {
        call.memory_mut().write_uint(buffer + offset, 4, value.into())?;
    }
    let port = match context.umad_port(call)? {
        Ok(port) if (SHORTEST..=MAD_BYTES as i32).contains(&length) => port,
        Ok(_) => {
            return Ok(Err(Failure(
                EINVAL,
                format!("a MAD has from {SHORTEST} to {MAD_BYTES} bytes, not {length}"),
            )));
        }
        Err(failure) => return Ok(Err(failure)),
    };
    let mut mad = Mad(Box::new([0; MAD_BYTES]));
    mad.0[..length as usize].copy_from_slice(&call.memory().read(buffer + DATA, length as u64)?);
    let to = destination(call, buffer, &mad)?;
    let timeout = u64::try_from(milliseconds).ok().map(|milliseconds| milliseconds * MILLISECOND);
    let (written_tid, class) = (mad.get(header::TID), mad.class());
    let outgoing = Outgoing { mad, to, timeout, retries, origin: context.origin(call) };
    match context.stack.agents.send(context.fabric, context.host, (port, agent), outgoing) {
        Ok(tid) => context.emit(|| Event::Mad(MadEvent::Sent { id: RequestId { tid, class }, written_tid })),
        Err(refusal) => return Failure::of(refusal).map(Err),
    }
    Ok(Ok(()))
}

/// The kernel uses QP1's own Q_Key, whatever the buffer says.
fn destination(call: &Call, buffer: u64, mad: &Mad) -> Result<MadPath, Fault> {
    let field = |offset, size| call.memory().read_uint(buffer + offset, size);
    let qp = (field(QPN, 4)? as u32).swap_bytes();
    if qp != qp_of(mad) {
        let (class, usual) = (mad.class(), qp_of(mad));
        return Err(Fault::unmodelled(format_args!(
            "a MAD of class {class:#x} for QP {qp}; that class belongs on QP {usual}"
        )));
    }
    if field(HAS_GRH, 1)? != 0 {
        return Err(Fault::unmodelled("a GRH on a program's MAD"));
    }
    let (dlid, sl) = ((field(LID, 2)? as u16).swap_bytes(), field(SERVICE_LEVEL, 1)? as u8);
    let address = AddressVector { dlid, sl, port_num: 1, ..AddressVector::default() };
    Ok(MadPath { address, pkey_index: field(PKEY_INDEX, 2)? as u16 })
}

fn qp_of(mad: &Mad) -> u32 {
    (!smp::is_class(mad.class())).into()
}

pub(super) fn poll(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if call.phase() == 0 && context.yields_before_system_call() {
        return Ok(Flow::Again { phase: 0 });
    }
    let milliseconds = call.arg(1)? as i32;
    Ok(wait(call, context, milliseconds)?.unwrap_or(Flow::Return(0)))
}

/// How the call goes on, unless there is something to read. To `poll`, a descriptor that is not open is ready.
fn wait(call: &mut Call, context: &mut Context, milliseconds: i32) -> Result<Option<Flow>, Fault> {
    let port = call.arg(0)? as u32;
    if context.stack.agents.queue(port).is_none_or(|queue| !queue.is_empty()) {
        return Ok(None);
    }
    if milliseconds == 0 {
        context.found_nothing(|| format!("finds no MAD on descriptor {port}"));
    } else if call.timed_out() {
        context.did(|| ("no MAD", format!("gives up waiting for a MAD on descriptor {port}")));
    } else {
        let timeout = u64::try_from(milliseconds).ok().map(|milliseconds| milliseconds * MILLISECOND);
        return Ok(Some(context.block(call, Awaited::Readable(port), "a MAD", timeout)));
    }
    Ok(Some(Flow::Return(-ETIMEDOUT as u64)))
}

/// A poll and then a read, between which another thread may take the MAD.
pub(super) fn receive(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if call.phase() == 0 && context.yields_before_system_call() {
        return Ok(Flow::Again { phase: 0 });
    }
    let (buffer, length, milliseconds) = (call.arg(1)?, call.arg(2)?, call.arg(3)? as i32);
    if buffer == 0 || length == 0 {
        return context.umad_fails(
            call,
            "umad_recv",
            EINVAL,
            Failure(EINVAL, "`umad` or `length` is null".into()),
        );
    }
    if call.phase() != READING && milliseconds != 0 {
        let flow = wait(call, context, milliseconds)?;
        match flow {
            Some(Flow::Return(_)) => call.set_errno(ETIMEDOUT),
            None => context.did(|| ("poll", "sees that there is something to read".into())),
            Some(_) => {}
        }
        return Ok(flow.unwrap_or(Flow::Again { phase: READING }));
    }
    let room = call.memory().read_uint(length, 4)? as i32;
    let failure = match context
        .umad_port(call)?
        .map(|port| (port, context.stack.agents.queue(port).and_then(|queue| queue.front())))
    {
        Ok((port, Some(head))) if bytes_of(head).len() as i32 <= room => {
            let (image, id, size) = (image(head), head.agent_id, bytes_of(head).len());
            call.memory_mut().write(buffer, &image)?;
            call.memory_mut().write_uint(length, 4, size as u64)?;
            let read = context.agents_mut().read(port);
            context.weight = Weight::Milestone;
            read.into_iter().for_each(|read| context.emit(|| Event::Mad(MadEvent::Read(read))));
            return Ok(Flow::Return(id.into()));
        }
        Ok((_, Some(head))) => {
            let size = plural(bytes_of(head).len() as u64, "byte");
            Failure(
                EINVAL,
                format!("`*length` is {room}, but the next MAD has {size}; it stays in the queue"),
            )
        }
        Ok((port, None)) if milliseconds == 0 => {
            context.found_nothing(|| format!("finds no MAD on descriptor {port}"));
            spoil_length(call, buffer, length)?;
            call.set_errno(EAGAIN);
            return Ok(Flow::Return(-EAGAIN as u64));
        }
        Ok((_, None)) => Failure(EAGAIN, "another thread has read the MAD that the poll saw".into()),
        Err(failure) => failure,
    };
    spoil_length(call, buffer, length)?;
    context.umad_fails(call, "umad_recv", failure.0, failure)
}

/// After a failed read, the library works out `*length` from whatever the buffer's header held before.
fn spoil_length(call: &mut Call, buffer: u64, length: u64) -> Result<(), Fault> {
    let Ok(old) = call.memory().read_uint(buffer.saturating_add(LENGTH), 4) else { return Ok(()) };
    call.memory_mut().write_uint(length, 4, (old as u32).wrapping_sub(DATA as u32).into())
}

fn bytes_of(delivery: &Delivery) -> &[u8] {
    &delivery.mad.0[..if delivery.is_notice { NOTICE_BYTES } else { MAD_BYTES }]
}

/// An `ib_user_mad_t` and its data.
fn image(delivery: &Delivery) -> Vec<u8> {
    let (data, MadPath { address, pkey_index }) = (bytes_of(delivery), delivery.peer);
    let mut image = [&[0; DATA as usize], data].concat();
    let mut put = |offset: u64, bytes: &[u8]| image[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    put(AGENT_ID, &delivery.agent_id.to_le_bytes());
    put(STATUS, &if delivery.is_notice { ETIMEDOUT } else { 0 }.to_le_bytes());
    put(LENGTH, &(DATA as u32 + data.len() as u32).to_le_bytes());
    put(QPN, &qp_of(&delivery.mad).to_be_bytes());
    put(LID, &address.dlid.to_be_bytes());
    put(SERVICE_LEVEL, &[address.sl]);
    put(PKEY_INDEX, &pkey_index.to_le_bytes());
    image
}
