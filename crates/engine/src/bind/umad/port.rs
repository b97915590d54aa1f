//! Finding, describing, opening and closing a port.

use cvm::{Call, Fault, Flow};

use super::Failure;
use crate::bind::Context;
use crate::errno::{EINVAL, EIO, EMFILE, ENODEV, ENOMEM};
use crate::os::Source;
use crate::subnet::{End, Rate};
use crate::wire::mad::smp::{self, port_info};
use crate::wire::mad::{METHOD_GET, Mad};

const NAME_BYTES: usize = 20;

fn padded(name: &str) -> Vec<u8> {
    name.bytes().chain([0; NAME_BYTES]).take(NAME_BYTES).collect()
}

pub(super) fn names(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (list, has_room) = (call.arg(0)?, call.arg(1)? as i32 > 0);
    if has_room {
        call.memory_mut().write(list, &padded(context.adapter().limits().name))?;
    }
    Ok(Flow::Return(has_room.into()))
}

/// The port that the first two arguments name. A null name and port 0 each mean any.
fn named_port(call: &Call, context: &Context) -> Result<Result<End, Failure>, Fault> {
    let (subnet, _) = context.fabric.subnet().ok_or_else(|| Fault::unmodelled("umad on RoCE"))?;
    let (name, number, own) = (call.arg(0)?, call.arg(1)? as i32, context.adapter().limits().name);
    if (name == 0 || call.memory().read_string(name)? == own.as_bytes()) && (0..=1).contains(&number) {
        return Ok(Ok(subnet.main_port(context.host)));
    }
    let errno = if name != 0 && number != 0 { EINVAL } else { ENODEV };
    Ok(Err(Failure(errno, format!("this host has only port 1 of {own}"))))
}

/// Fills in a `umad_port_t` from what the port's own agent says.
pub(super) fn describe(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let own = match named_port(call, context)? {
        Ok(own) => own,
        Err(failure) => return context.umad_fails(call, "umad_get_port", ENODEV, failure),
    };
    let request = Mad::directed(METHOD_GET, smp::PORT_INFO, 0, &[]);
    let info = context.fabric.ask_agent(own, &request).unwrap_or(request);
    let port = &context.adapter().port;
    let mut table: Vec<u8> = port.pkeys.iter().flat_map(|key| key.to_le_bytes()).collect();
    table.resize(2 * usize::from(port.pkey_tbl_len), 0);
    let Some(pkeys) = call.allocate(table.len() as u64) else { return Ok(Flow::Return(-ENOMEM as u64)) };
    call.memory_mut().write(pkeys, &table)?;
    let gigabits = Rate::of_port_info(&info).map_or(0, |rate| rate.megabits() / 1000);
    let [lid, lmc, sm_lid, state, physical] =
        [port_info::LID, port_info::LMC, port_info::SM_LID, port_info::STATE, port_info::PHYSICAL_STATE]
            .map(|field| info.get(field) as u32);
    let (number, sm_sl) = (1, 0);
    let image = [
        &padded(context.adapter().limits().name)[..],
        [number, lid, lmc, sm_lid, sm_sl, state, physical, gigabits].map(u32::to_le_bytes).as_flattened(),
        info.bytes(port_info::CAPABILITIES),
        &port.gids[0].gid.0,
        [port.pkey_tbl_len.into(), pkeys].map(u64::to_le_bytes).as_flattened(),
        &padded("InfiniBand"),
    ]
    .concat();
    let address = call.arg(2)?;
    call.memory_mut().write(address, &image)?;
    context.did(|| ("query port", format!("finds that the port has LID {lid}")));
    Ok(Flow::Return(0))
}

pub(super) fn open(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if let Err(failure) = named_port(call, context)? {
        return context.umad_fails(call, "umad_open_port", failure.0, failure);
    }
    if let Err(why) = context.stack.descriptors.check_room_for(1) {
        return context.umad_fails(call, "umad_open_port", EIO, Failure(EMFILE, why));
    }
    let number = context.descriptors_mut().open(Source::Mads);
    context.descriptors_mut().get_mut(number).into_iter().for_each(|opened| opened.is_nonblocking = true);
    context.agents_mut().open(number);
    context.did(|| ("open port", format!("opens the port as descriptor {number}")));
    Ok(Flow::Return(number.into()))
}

/// The library does not look at what `close` returns.
pub(super) fn close(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if let Ok(number) = context.umad_port(call)? {
        context.agents_mut().close(number);
        context.close_descriptor(number);
        context.did(|| ("close port", format!("closes descriptor {number}")));
    }
    Ok(Flow::Return(0))
}
