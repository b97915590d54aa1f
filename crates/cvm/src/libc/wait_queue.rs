//! Condition variables and barriers. Each starts with a list of its waiters, oldest first.
//!
//! A waiter sleeps on a node on its own stack. So a signal wakes exactly one thread, no counter grows to
//! hide a repeated state, and the object may be destroyed as soon as its waiters have been woken.

use super::context::member;
use super::errno::{EBUSY, EINVAL, ETIMEDOUT};
use super::locks::{Patience, clear, lock_mutex, unlock_mutex};
use super::threads::{attribute, destroy_attributes, get_attribute, set_attribute};
use super::time::{CLOCK_MONOTONIC, time_until};
use super::{Context, Outcome, Row, Table, done, signed};
use crate::fault::{Fault, FaultKind};
use crate::host::{Flow, Wait, WaitOn};
use crate::memory::{Fill, Shape};

/// A node is a pointer to the next one, then a word that is set to wake its thread.
const NODE_SIZE: u64 = 12;
const WOKEN_OFFSET: u64 = 8;

const CONDITION_SIZE: u64 = 48;
const CLOCK_OFFSET: u64 = 8;

const BARRIER_SIZE: u64 = 32;
const COUNT_OFFSET: u64 = 8;
const ARRIVED_OFFSET: u64 = 12;
const SERIAL_THREAD: i32 = -1;

pub(super) const TABLES: &[Table] = &[Table::synchronising("pthread.h", ROWS)];

const ROWS: &[Row] = &[
    ("int pthread_condattr_init(pthread_condattr_t *)", |c| clear(c, 4)),
    ("int pthread_condattr_destroy(pthread_condattr_t *)", destroy_attributes),
    ("int pthread_condattr_setclock(pthread_condattr_t *, clockid_t)", |c| {
        set_attribute(c, CLOCK_MONOTONIC as u32)
    }),
    ("int pthread_condattr_getclock(const pthread_condattr_t *, clockid_t *)", get_attribute),
    ("int pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *)", |c| {
        clear(c, CONDITION_SIZE)?;
        c.set32(c.arg(0)? + CLOCK_OFFSET, attribute(c)?).and(done(0))
    }),
    ("int pthread_cond_destroy(pthread_cond_t *)", destroy),
    ("int pthread_cond_signal(pthread_cond_t *)", |c| wake_first(c, c.arg(0)?).and(done(0))),
    ("int pthread_cond_broadcast(pthread_cond_t *)", |c| wake_all(c, c.arg(0)?).and(done(0))),
    ("int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *)", |c| wait_for_signal(c, None)),
    ("int pthread_cond_timedwait(pthread_cond_t *, pthread_mutex_t *, const struct timespec *)", |c| {
        wait_for_signal(c, Some(c.arg(2)?))
    }),
    ("int pthread_barrier_init(pthread_barrier_t *, const pthread_barrierattr_t *, unsigned)", |c| {
        match c.arg(2)? as u32 {
            0 => signed(EINVAL),
            count => {
                clear(c, BARRIER_SIZE)?;
                c.set32(c.arg(0)? + COUNT_OFFSET, count).and(done(0))
            }
        }
    }),
    ("int pthread_barrier_destroy(pthread_barrier_t *)", destroy),
    ("int pthread_barrier_wait(pthread_barrier_t *)", wait_at_barrier),
];

fn destroy(c: &mut Context) -> Outcome {
    signed(if c.get64(c.arg(0)?)? == 0 { 0 } else { EBUSY })
}

/// The word in the list that points to `node`, or else its last word.
fn link_to(c: &Context, queue: u64, node: u64) -> Result<u64, Fault> {
    let mut link = queue;
    for _ in 0..=c.call.thread_count() {
        match c.get64(link)? {
            next if next == node || next == 0 => return Ok(link),
            next => link = next,
        }
    }
    Err(Fault::new(
        FaultKind::Memory,
        format!("{}() was given an object that has been overwritten", c.call.name()),
    ))
}

/// Joins the queue and sleeps. The call is re-entered with its node as the phase.
fn enqueue(c: &mut Context, queue: u64, timeout: Option<u64>, reason: &'static str) -> Outcome {
    let (thread, shape) = (c.thread(), Shape::unnamed(NODE_SIZE, c.call.span()));
    let node = c.memory_mut().push_local(thread, &shape)?;
    c.memory_mut().fill(node, NODE_SIZE, Fill::ZERO)?;
    c.set64(link_to(c, queue, 0)?, node)?;
    let on = WaitOn::Word { address: node + WOKEN_OFFSET, value: 0 };
    Ok(Flow::Wait { wait: Wait { on, timeout, reason }, phase: node })
}

/// Ends a sleep, and says whether it was woken rather than timed out.
fn leave(c: &mut Context, queue: u64) -> Result<bool, Fault> {
    let (node, site) = (c.call.phase(), c.call.span());
    let was_woken = c.get32(node + WOKEN_OFFSET)? != 0;
    if !was_woken {
        c.set64(link_to(c, queue, node)?, c.get64(node)?)?;
    }
    c.memory_mut().pop_local(node, site);
    Ok(was_woken)
}

fn wake_first(c: &mut Context, queue: u64) -> Result<bool, Fault> {
    let node = c.get64(queue)?;
    if node != 0 {
        c.set64(queue, c.get64(node)?)?;
        c.set64(node, 0)?;
        c.set32(node + WOKEN_OFFSET, 1)?;
    }
    Ok(node != 0)
}

fn wake_all(c: &mut Context, queue: u64) -> Result<(), Fault> {
    link_to(c, queue, 0)?;
    while wake_first(c, queue)? {}
    Ok(())
}

fn wait_for_signal(c: &mut Context, deadline: Option<u64>) -> Outcome {
    const RELOCKING: u64 = 1;
    const RELOCKING_AFTER_TIMEOUT: u64 = 2;

    let [condition, mutex] = c.args()?;
    let phase = match c.call.phase() {
        0 => return start_waiting(c, condition, mutex, deadline),
        phase @ (RELOCKING | RELOCKING_AFTER_TIMEOUT) => phase,
        _ if leave(c, condition)? => RELOCKING,
        _ => RELOCKING_AFTER_TIMEOUT,
    };
    match lock_mutex(c, mutex, Patience::Endless)? {
        Flow::Wait { wait, .. } => Ok(Flow::Wait { wait, phase }),
        Flow::Return(0) if phase == RELOCKING_AFTER_TIMEOUT => signed(ETIMEDOUT),
        result => Ok(result),
    }
}

fn start_waiting(c: &mut Context, condition: u64, mutex: u64, deadline: Option<u64>) -> Outcome {
    let clock = c.get32(member(condition, CLOCK_OFFSET))? as i32;
    let timeout = deadline.map(|deadline| time_until(c, clock, deadline)).transpose()?;
    if timeout == Some(None) {
        return signed(EINVAL);
    }
    match unlock_mutex(c, mutex)? {
        0 => enqueue(c, condition, timeout.flatten(), "a condition variable"),
        error => signed(error),
    }
}

fn wait_at_barrier(c: &mut Context) -> Outcome {
    let barrier = c.arg(0)?;
    if c.call.phase() != 0 {
        return leave(c, barrier).and(done(0));
    }
    let arrived = c.get32(member(barrier, ARRIVED_OFFSET))?.saturating_add(1);
    if arrived < c.get32(barrier + COUNT_OFFSET)? {
        c.set32(barrier + ARRIVED_OFFSET, arrived)?;
        return enqueue(c, barrier, None, "the other threads to reach a barrier");
    }
    c.set32(barrier + ARRIVED_OFFSET, 0)?;
    wake_all(c, barrier).and(signed(SERIAL_THREAD))
}
