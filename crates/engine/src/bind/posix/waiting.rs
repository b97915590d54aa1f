//! `poll` and `select`.

use cvm::{Fault, Flow, Obstacle};

use super::{Answer, Kernel, fail, system_calls};
use crate::bind::Native;
use crate::errno::{EBADF, EINVAL};
use crate::os::{Awaited, MOST_DESCRIPTORS, Ready, Source};

pub(super) const NATIVES: &[Native] = system_calls! {
    "poll.h" {
        "int poll(struct pollfd *, nfds_t, int)" => poll;
    }
    "sys/select.h" {
        "int select(int, fd_set *, fd_set *, fd_set *, struct timeval *)" => select;
    }
};

/// Which of the `wanted` conditions hold. `None` if the descriptor is not open.
fn check(k: &mut Kernel, number: u32, wanted: Ready) -> Option<Ready> {
    if k.descriptor(number).ok()?.source == Source::Input && wanted.intersects(Ready::IN) {
        k.context.want_input();
    }
    Some(k.context.stack.readiness(number, k.context.adapter(), k.context.tcp) & wanted)
}

/// What is left of `timeout`. A call that has waited has its deadline as its phase.
fn time_left(k: &Kernel, timeout: Option<u64>) -> Option<u64> {
    timeout.map(|timeout| match k.call.phase() {
        0 => timeout,
        _ if k.call.timed_out() => 0,
        deadline => deadline.saturating_sub(k.context.clock),
    })
}

/// Blocks a caller that found nothing ready, unless its time is up.
fn wait(k: &mut Kernel, watched: Vec<(u32, Ready)>, timeout: Option<u64>) -> Result<(), Obstacle> {
    /// The world gives phases with the top bit set a meaning of its own.
    const LATEST: u64 = u64::MAX >> 1;

    let left = time_left(k, timeout);
    if timeout == Some(0) {
        k.context.found_nothing(|| "finds no descriptor ready".into());
    }
    if left == Some(0) {
        return Ok(());
    }
    let phase = left.map_or(0, |left| k.context.clock.saturating_add(left).min(LATEST));
    Err(Obstacle::Flow(
        match k.context.block(k.call, Awaited::Ready(watched), "a descriptor to be ready", left) {
            Flow::Wait { wait, .. } => Flow::Wait { wait, phase },
            flow => flow,
        },
    ))
}

fn poll(k: &mut Kernel) -> Answer {
    const ENTRY_BYTES: u64 = 8;

    let (array, count, milliseconds) = (k.arg(0)?, k.arg(1)?, k.int(2)?);
    if count > MOST_DESCRIPTORS.into() {
        return fail(EINVAL);
    }
    k.call.memory().check(array, count * ENTRY_BYTES, true)?;
    let (mut ready, mut watched) = (0, Vec::new());
    for entry in (0..count).map(|index| array + index * ENTRY_BYTES) {
        let (number, mut found) = (k.get(entry, 0, 4)? as u32, Ready::empty());
        if number as i32 >= 0 {
            let wanted =
                Ready::from_bits_truncate(k.get(entry, 4, 2)? as u16) | Ready::ERROR | Ready::HUNG_UP;
            found = check(k, number, wanted).unwrap_or(Ready::NOT_OPEN);
            watched.push((number, wanted));
        }
        k.put(entry + 6, &found.bits().to_le_bytes())?;
        ready += u64::from(!found.is_empty());
    }
    if ready == 0 {
        wait(k, watched, u64::try_from(milliseconds).ok().map(|milliseconds| milliseconds * 1_000_000))?;
    }
    Ok(ready)
}

fn select(k: &mut Kernel) -> Answer {
    let (Ok(count), time) = (u32::try_from(k.int(0)?), k.arg(4)?) else { return fail(EINVAL) };
    let count = count.min(MOST_DESCRIPTORS);
    let limit = (time != 0).then(|| Ok::<_, Fault>((k.get(time, 0, 8)?, k.get(time, 8, 8)?))).transpose()?;
    if limit.is_some_and(|(seconds, micros)| (seconds as i64) < 0 || (micros as i64) < 0) {
        return fail(EINVAL);
    }
    let timeout = limit.map(|(seconds, micros)| {
        seconds.saturating_mul(1_000_000).saturating_add(micros).saturating_mul(1000)
    });
    let conditions = [Ready::IN | Ready::HUNG_UP | Ready::ERROR, Ready::OUT | Ready::ERROR, Ready::empty()];
    let (mut ready, mut watched, mut results) = (0, Vec::new(), Vec::new());
    for (index, wanted) in (1..).zip(conditions) {
        let set = k.arg(index)?;
        let mut bits =
            if set == 0 { continue } else { k.call.memory().read(set, u64::from(count).div_ceil(64) * 8)? };
        for number in 0..8 * bits.len() as u32 {
            let (byte, bit) = (&mut bits[number as usize / 8], 1 << (number % 8));
            if *byte & bit == 0 || number >= count {
                *byte &= !bit;
            } else if check(k, number, wanted).ok_or(Obstacle::Errno(EBADF))?.is_empty() {
                *byte &= !bit;
                watched.push((number, wanted));
            } else {
                ready += 1;
            }
        }
        results.push((set, bits));
    }
    if ready == 0 {
        wait(k, watched, timeout)?;
    }
    // Linux says how much of the time is left.
    let left = time_left(k, timeout).map(|left| [left / 1_000_000_000, left % 1_000_000_000 / 1000]);
    results.extend(left.map(|left| (time, left.map(u64::to_le_bytes).concat())));
    results.iter().try_for_each(|(address, bytes)| k.call.memory_mut().write(*address, bytes))?;
    Ok(ready)
}
