//! Clocks and sleeps, all in the host's simulated time.

use super::context::member;
use super::errno::EINVAL;
use super::{Context, Outcome, Row, Table, done, real, signed};
use crate::fault::Fault;
use crate::host::{Flow, Wait, WaitOn};

const SECOND: u64 = 1_000_000_000;
const MICROSECOND: u64 = 1000;

/// What the clocks read when the simulation starts: 1 January 2024, on a host that has been up for an hour.
const START_OF_REAL_TIME: u64 = 1_704_067_200 * SECOND;
const START_OF_UPTIME: u64 = 3600 * SECOND;

pub(super) const CLOCK_REALTIME: i32 = 0;
pub(super) const CLOCK_MONOTONIC: i32 = 1;

pub(super) const TABLES: &[Table] = &[
    Table::new("time.h", CLOCKS),
    Table::new("sys/time.h", &[("int gettimeofday(struct timeval *, void *)", gettimeofday)]),
    Table::synchronising("time.h", PRECISE_SLEEPS),
    Table::synchronising("unistd.h", SLEEPS),
];

const CLOCKS: &[Row] = &[
    ("time_t time(time_t *)", |c| {
        let seconds = real_time(c) / SECOND;
        c.set64_if_wanted(c.arg(0)?, seconds).and(done(seconds))
    }),
    ("clock_t clock(void)", |c| done(c.host.now() / MICROSECOND)),
    ("double difftime(time_t, time_t)", |c| real(c.arg(0)? as i64 as f64 - c.arg(1)? as i64 as f64)),
    ("int clock_gettime(clockid_t, struct timespec *)", |c| match read_clock(c, c.int(0)?) {
        Some(now) => write_time(c, c.arg(1)?, now, 1),
        None => c.fail(EINVAL),
    }),
    ("int clock_getres(clockid_t, struct timespec *)", |c| match (read_clock(c, c.int(0)?), c.arg(1)?) {
        (None, _) => c.fail(EINVAL),
        (_, 0) => done(0),
        (_, result) => write_time(c, result, 1, 1),
    }),
    ("int timespec_get(struct timespec *, int)", |c| {
        let now = real_time(c);
        write_time(c, c.arg(0)?, now, 1).and(signed(c.int(1)?))
    }),
];

const PRECISE_SLEEPS: &[Row] = &[
    ("int nanosleep(const struct timespec *, struct timespec *)", |c| match read_timespec(c, c.arg(0)?)? {
        Some(duration) => sleep(c, duration),
        None => c.fail(EINVAL),
    }),
    ("int clock_nanosleep(clockid_t, int, const struct timespec *, struct timespec *)", |c| {
        let is_absolute = c.int(1)? & 1 == 1;
        let time = c.arg(2)?;
        let duration = if is_absolute { time_until(c, c.int(0)?, time)? } else { read_timespec(c, time)? };
        duration.map_or(signed(EINVAL), |duration| sleep(c, duration))
    }),
];

const SLEEPS: &[Row] = &[
    ("unsigned sleep(unsigned)", |c| sleep(c, u64::from(c.arg(0)? as u32) * SECOND)),
    ("int usleep(useconds_t)", |c| sleep(c, u64::from(c.arg(0)? as u32) * MICROSECOND)),
];

fn real_time(c: &mut Context) -> u64 {
    START_OF_REAL_TIME.saturating_add(c.host.now())
}

fn read_clock(c: &mut Context, clock: i32) -> Option<u64> {
    const PROCESS_TIME: i32 = 2;
    const THREAD_TIME: i32 = 3;
    const MONOTONIC_RAW: i32 = 4;
    const REALTIME_COARSE: i32 = 5;
    const MONOTONIC_COARSE: i32 = 6;
    const BOOT_TIME: i32 = 7;

    let start = match clock {
        CLOCK_REALTIME | REALTIME_COARSE => START_OF_REAL_TIME,
        CLOCK_MONOTONIC | MONOTONIC_RAW | MONOTONIC_COARSE | BOOT_TIME => START_OF_UPTIME,
        PROCESS_TIME | THREAD_TIME => 0,
        _ => return None,
    };
    Some(start.saturating_add(c.host.now()))
}

/// Writes a `timespec` or a `timeval`, whose second member counts in `unit`.
fn write_time(c: &mut Context, address: u64, nanoseconds: u64, unit: u64) -> Outcome {
    c.set64(address, nanoseconds / SECOND)?;
    c.set64(address + 8, nanoseconds % SECOND / unit).and(done(0))
}

/// Nanoseconds, or None if the `timespec` is not valid.
fn read_timespec(c: &Context, address: u64) -> Result<Option<u64>, Fault> {
    let (seconds, nanoseconds) = (c.get64(address)?, c.get64(member(address, 8))?);
    let is_valid = seconds as i64 >= 0 && nanoseconds < SECOND;
    Ok(is_valid.then(|| seconds.saturating_mul(SECOND).saturating_add(nanoseconds)))
}

/// Nanoseconds until the `timespec` at `deadline`, or None if it or the clock is not valid.
pub(super) fn time_until(c: &mut Context, clock: i32, deadline: u64) -> Result<Option<u64>, Fault> {
    Ok(read_timespec(c, deadline)?.and_then(|deadline| Some(deadline.saturating_sub(read_clock(c, clock)?))))
}

fn gettimeofday(c: &mut Context) -> Outcome {
    let [time, zone] = c.args()?;
    c.set64_if_wanted(zone, 0)?;
    let now = real_time(c);
    if time == 0 { done(0) } else { write_time(c, time, now, MICROSECOND) }
}

fn sleep(c: &Context, nanoseconds: u64) -> Outcome {
    let wait = Wait { on: WaitOn::Time, timeout: Some(nanoseconds), reason: "a sleep to end" };
    if c.call.phase() == 0 { Ok(Flow::Wait { wait, phase: 1 }) } else { done(0) }
}
