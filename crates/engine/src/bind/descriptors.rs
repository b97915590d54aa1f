//! `fcntl`, `poll` and `select`, with which programs wait for events.

use cvm::{Call, Fault, Flow};

use super::{Context, Native};
use crate::errno::{EBADF, EINVAL};
use crate::os::{Awaited, Descriptors};

pub(super) const NATIVES: &[Native] = &[
    Native { header: "fcntl.h", prototype: "int fcntl(int, int, ...)", handler: fcntl },
    Native { header: "poll.h", prototype: "int poll(struct pollfd *, nfds_t, int)", handler: poll },
    Native {
        header: "sys/select.h",
        prototype: "int select(int, fd_set *, fd_set *, fd_set *, struct timeval *)",
        handler: select,
    },
];

const MOST_DESCRIPTORS: u64 = 1024;
const POLLIN: u64 = 1;
const POLLOUT: u64 = 4;
const POLLNVAL: u64 = 32;

fn fail(call: &mut Call, errno: i32) -> Result<Flow, Fault> {
    call.set_errno(errno);
    Ok(Flow::Return(u64::MAX))
}

fn fcntl(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    const F_GETFD: i32 = 1;
    const F_SETFD: i32 = 2;
    const F_GETFL: i32 = 3;
    const F_SETFL: i32 = 4;
    const FD_CLOEXEC: u64 = 1;
    const O_NONBLOCK: u64 = 0o4000;

    let (number, command) = (call.arg(0)? as u32, call.arg(1)? as i32);
    if Descriptors::is_standard(number) {
        return Err(Fault::unmodelled("fcntl on the standard streams"));
    }
    let Some(descriptor) = context.descriptors_mut().get_mut(number) else { return fail(call, EBADF) };
    Ok(Flow::Return(match command {
        F_GETFD => FD_CLOEXEC,
        F_SETFD => 0,
        F_GETFL => O_NONBLOCK * u64::from(descriptor.is_nonblocking),
        F_SETFL => {
            descriptor.is_nonblocking = call.arg(2)? & O_NONBLOCK != 0;
            0
        }
        _ => return Err(Fault::unmodelled(format_args!("the fcntl command {command}"))),
    }))
}

/// The `poll` bits that hold for a descriptor now.
fn readiness(number: u32, context: &Context) -> u64 {
    let descriptors = &context.stack.descriptors;
    match number {
        0 => POLLIN,
        1 | 2 => POLLOUT,
        _ if descriptors.get(number).is_none() => POLLNVAL,
        _ => POLLIN * u64::from(context.stack.is_readable(number, context.adapter())),
    }
}

/// Blocks a caller that found nothing ready, unless its time is up.
fn wait(call: &Call, context: &mut Context, readers: Vec<u32>, timeout: Option<u64>) -> Option<Flow> {
    if timeout == Some(0) {
        context.found_nothing(|| "finds no descriptor ready".into());
    }
    let has_time = timeout != Some(0) && !call.timed_out();
    has_time.then(|| context.block(call, Awaited::Readable(readers), "a descriptor to be ready", timeout))
}

fn poll(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    const ENTRY_BYTES: u64 = 8;
    if call.phase() == 0 && context.yields_before_system_call() {
        return Ok(Flow::Again { phase: 0 });
    }
    let (array, count, milliseconds) = (call.arg(0)?, call.arg(1)?, call.arg(2)? as i32);
    if count > MOST_DESCRIPTORS {
        return fail(call, EINVAL);
    }
    call.memory().check(array, count * ENTRY_BYTES, true)?;
    let (mut ready, mut readers) = (0, Vec::new());
    for entry in (0..count).map(|index| array + index * ENTRY_BYTES) {
        let number = call.memory().read_uint(entry, 4)? as u32;
        let mut found = 0;
        if number as i32 >= 0 {
            let wanted = call.memory().read_uint(entry + 4, 2)?;
            found = readiness(number, context) & (wanted | POLLNVAL);
            readers.extend((wanted & POLLIN != 0).then_some(number));
        }
        call.memory_mut().write_uint(entry + 6, 2, found)?;
        ready += u64::from(found != 0);
    }
    let timeout = u64::try_from(milliseconds).ok().map(|milliseconds| milliseconds * 1_000_000);
    Ok((ready == 0).then(|| wait(call, context, readers, timeout)).flatten().unwrap_or(Flow::Return(ready)))
}

fn select(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if call.phase() == 0 && context.yields_before_system_call() {
        return Ok(Flow::Again { phase: 0 });
    }
    let (count, time) = (call.arg(0)?, call.arg(4)?);
    let field = |offset| call.memory().read_uint(time.saturating_add(offset), 8).map(|value| value as i64);
    let limit = (time != 0).then(|| Ok::<_, Fault>((field(0)?, field(8)?))).transpose()?;
    if count > MOST_DESCRIPTORS || limit.is_some_and(|(seconds, micros)| seconds < 0 || micros < 0) {
        return fail(call, EINVAL);
    }
    let (mut ready, mut readers, mut results) = (0, Vec::new(), Vec::new());
    for (set, condition) in [(call.arg(1)?, POLLIN), (call.arg(2)?, POLLOUT), (call.arg(3)?, 0)] {
        let mut bits = if set == 0 { continue } else { call.memory().read(set, count.div_ceil(64) * 8)? };
        for number in 0..count as u32 {
            let (byte, bit) = (&mut bits[number as usize / 8], 1 << (number % 8));
            match readiness(number, context) {
                _ if *byte & bit == 0 => {}
                POLLNVAL => return fail(call, EBADF),
                found if found & condition != 0 => ready += 1,
                _ => {
                    *byte &= !bit;
                    readers.extend((condition == POLLIN).then_some(number));
                }
            }
        }
        results.push((set, bits));
    }
    let timeout = limit.map(|(seconds, micros)| {
        (seconds as u64).saturating_mul(1_000_000).saturating_add(micros as u64).saturating_mul(1000)
    });
    if let Some(blocked) = (ready == 0).then(|| wait(call, context, readers, timeout)).flatten() {
        return Ok(blocked);
    }
    results.iter().try_for_each(|(set, bits)| call.memory_mut().write(*set, bits))?;
    if ready == 0 && time != 0 {
        call.memory_mut().write(time, &[0; 16])?;
    }
    Ok(Flow::Return(ready))
}
