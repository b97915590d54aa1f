//! `poll`, `select` and epoll.

use std::collections::BTreeMap;

use cvm::{Fault, Flow, Obstacle};

use super::{Answer, Kernel, fail, system_calls, unmodelled};
use crate::bind::Native;
use crate::errno::{EBADF, EEXIST, EINVAL, ENOENT, EPERM};
use crate::os::{Awaited, MOST_DESCRIPTORS, Ready, Source, Watch, free_key};

pub(super) const NATIVES: &[Native] = system_calls! {
    "poll.h" {
        "int poll(struct pollfd *, nfds_t, int)" => poll;
    }
    "sys/select.h" {
        "int select(int, fd_set *, fd_set *, fd_set *, struct timeval *)" => select;
    }
    "sys/epoll.h" {
        "int epoll_create(int)" => |k| if k.int(0)? > 0 { create_set(k, 0) } else { fail(EINVAL) };
        "int epoll_create1(int)" => |k| create_set(k, k.int(0)?);
        "int epoll_ctl(int, int, int, struct epoll_event *)" => change_set;
        "int epoll_wait(int, struct epoll_event *, int, int)" => wait_for_set;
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

/// A negative time is for ever.
fn from_milliseconds(milliseconds: i32) -> Option<u64> {
    u64::try_from(milliseconds).ok().map(|milliseconds| milliseconds * 1_000_000)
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
        wait(k, watched, from_milliseconds(milliseconds))?;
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

fn create_set(k: &mut Kernel, flags: i32) -> Answer {
    if flags & !super::O_CLOEXEC != 0 {
        return fail(EINVAL);
    }
    k.check_room_for(1)?;
    let key = free_key(&k.system().epolls);
    k.system_mut().epolls.insert(key, BTreeMap::new());
    Ok(k.install(Source::Epoll(key), flags))
}

/// The set in the first argument.
fn set_at<'a>(k: &'a mut Kernel) -> Result<&'a mut BTreeMap<u32, Watch>, Obstacle> {
    let Source::Epoll(key) = k.descriptor(k.number(0)?)?.source else { return fail(EINVAL) };
    Ok(k.system_mut().epolls.entry(key).or_default())
}

/// `EPOLLET` is taken as level-triggered, which reports all that it would, and more.
fn change_set(k: &mut Kernel) -> Answer {
    const ADD: i32 = 1;
    const DELETE: i32 = 2;
    const MODIFY: i32 = 3;
    const ONE_SHOT: u64 = 1 << 30;

    let (operation, number, event) = (k.int(1)?, k.number(2)?, k.arg(3)?);
    let source = k.descriptor(number)?.source;
    match (source, operation, set_at(k)?.contains_key(&number)) {
        (Source::Epoll(_), ..) => return unmodelled("an epoll set inside another"),
        (Source::File(_) | Source::Device(_), ..) => return fail(EPERM),
        (_, ADD, true) => return fail(EEXIST),
        (_, DELETE | MODIFY, false) => return fail(ENOENT),
        (_, DELETE, true) => set_at(k)?.remove(&number),
        (_, ADD | MODIFY, _) => {
            // Programs set one member of the union, and leave its other bytes alone.
            let data =
                k.call.memory().read(event.saturating_add(4), 8)?.try_into().map_or(0, u64::from_le_bytes);
            let events = k.get(event, 0, 4)?;
            let wanted = Ready::from_bits_truncate(events as u16) | Ready::ERROR | Ready::HUNG_UP;
            set_at(k)?.insert(number, Watch { wanted, is_one_shot: events & ONE_SHOT != 0, data })
        }
        _ => return fail(EINVAL),
    };
    Ok(0)
}

fn wait_for_set(k: &mut Kernel) -> Answer {
    const EVENT_BYTES: u64 = 12;

    let (array, most @ 1..) = (k.arg(1)?, k.int(2)?) else { return fail(EINVAL) };
    let mut ready = 0;
    for (number, watch) in set_at(k)?.clone() {
        let found = check(k, number, watch.wanted).unwrap_or(Ready::empty());
        if !found.is_empty() && ready < most as u64 {
            let event = [&u32::from(found.bits()).to_le_bytes()[..], &watch.data.to_le_bytes()].concat();
            k.put(array.saturating_add(ready * EVENT_BYTES), &event)?;
            ready += 1;
            if watch.is_one_shot {
                set_at(k)?.insert(number, Watch { wanted: Ready::empty(), ..watch });
            }
        }
    }
    if ready == 0 {
        wait(k, vec![(k.number(0)?, Ready::IN)], from_milliseconds(k.int(3)?))?;
    }
    Ok(ready)
}
