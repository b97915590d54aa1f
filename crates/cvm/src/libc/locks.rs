//! Mutexes, spin locks, read-write locks and semaphores. Their state is in the program's own objects,
//! laid out as `pthread.h` says. A lock's first word holds its owner's number plus one.

use super::context::member;
use super::errno::{EAGAIN, EBUSY, EDEADLK, EINVAL, EOVERFLOW, EPERM, ETIMEDOUT};
use super::threads::{attribute, destroy_attributes, get_attribute, set_attribute};
use super::time::{CLOCK_REALTIME, time_until};
use super::{Context, Outcome, Row, Table, done, signed};
use crate::fault::{Fault, FaultKind};
use crate::host::{Flow, Wait, WaitOn};
use crate::memory::Fill;

const MUTEX_SIZE: u64 = 40;
/// How many more times the owner has locked a recursive mutex.
const DEPTH_OFFSET: u64 = 4;
const KIND_OFFSET: u64 = 8;
const NORMAL: u32 = 0;
const RECURSIVE: u32 = 1;
const ERROR_CHECKING: u32 = 2;
const DESTROYED: u32 = u32::MAX;

const RWLOCK_SIZE: u64 = 56;
const READERS_OFFSET: u64 = 4;

const SEMAPHORE_SIZE: u64 = 32;
const MAX_SEMAPHORE_VALUE: u32 = i32::MAX as u32;

pub(super) const TABLES: &[Table] =
    &[Table::synchronising("pthread.h", PTHREAD), Table::synchronising("semaphore.h", SEMAPHORE)];

const PTHREAD: &[Row] = &[
    ("int pthread_mutexattr_init(pthread_mutexattr_t *)", |c| clear(c, 4)),
    ("int pthread_mutexattr_destroy(pthread_mutexattr_t *)", destroy_attributes),
    ("int pthread_mutexattr_settype(pthread_mutexattr_t *, int)", |c| set_attribute(c, ERROR_CHECKING)),
    ("int pthread_mutexattr_gettype(const pthread_mutexattr_t *, int *)", get_attribute),
    ("int pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *)", |c| {
        clear(c, MUTEX_SIZE)?;
        c.set32(c.arg(0)? + KIND_OFFSET, attribute(c)?).and(done(0))
    }),
    ("int pthread_mutex_destroy(pthread_mutex_t *)", |c| match c.get32(c.arg(0)?)? {
        0 => c.set32(c.arg(0)? + KIND_OFFSET, DESTROYED).and(done(0)),
        _ => signed(EBUSY),
    }),
    ("int pthread_mutex_lock(pthread_mutex_t *)", |c| lock_mutex(c, c.arg(0)?, Patience::Endless)),
    ("int pthread_mutex_trylock(pthread_mutex_t *)", |c| lock_mutex(c, c.arg(0)?, Patience::None)),
    ("int pthread_mutex_timedlock(pthread_mutex_t *, const struct timespec *)", |c| {
        lock_mutex(c, c.arg(0)?, Patience::Deadline)
    }),
    ("int pthread_mutex_unlock(pthread_mutex_t *)", |c| signed(unlock_mutex(c, c.arg(0)?)?)),
    ("int pthread_spin_init(pthread_spinlock_t *, int)", |c| clear(c, 4)),
    ("int pthread_spin_destroy(pthread_spinlock_t *)", |c| c.get32(c.arg(0)?).and(done(0))),
    ("int pthread_spin_lock(pthread_spinlock_t *)", |c| {
        acquire(c, c.arg(0)?, Patience::Endless, "a spin lock")
    }),
    ("int pthread_spin_trylock(pthread_spinlock_t *)", |c| {
        acquire(c, c.arg(0)?, Patience::None, "a spin lock")
    }),
    ("int pthread_spin_unlock(pthread_spinlock_t *)", |c| release(c, c.arg(0)?, "a spin lock").and(done(0))),
    ("int pthread_rwlockattr_init(pthread_rwlockattr_t *)", |c| clear(c, 8)),
    ("int pthread_rwlockattr_destroy(pthread_rwlockattr_t *)", destroy_attributes),
    ("int pthread_rwlock_init(pthread_rwlock_t *, const pthread_rwlockattr_t *)", |c| clear(c, RWLOCK_SIZE)),
    ("int pthread_rwlock_destroy(pthread_rwlock_t *)", |c| c.get32(c.arg(0)?).and(done(0))),
    ("int pthread_rwlock_rdlock(pthread_rwlock_t *)", |c| lock_for_reading(c, Patience::Endless)),
    ("int pthread_rwlock_tryrdlock(pthread_rwlock_t *)", |c| lock_for_reading(c, Patience::None)),
    ("int pthread_rwlock_timedrdlock(pthread_rwlock_t *, const struct timespec *)", |c| {
        lock_for_reading(c, Patience::Deadline)
    }),
    ("int pthread_rwlock_wrlock(pthread_rwlock_t *)", |c| lock_for_writing(c, Patience::Endless)),
    ("int pthread_rwlock_trywrlock(pthread_rwlock_t *)", |c| lock_for_writing(c, Patience::None)),
    ("int pthread_rwlock_timedwrlock(pthread_rwlock_t *, const struct timespec *)", |c| {
        lock_for_writing(c, Patience::Deadline)
    }),
    ("int pthread_rwlock_unlock(pthread_rwlock_t *)", |c| {
        let readers = member(c.arg(0)?, READERS_OFFSET);
        match c.get32(readers)? {
            0 => release(c, c.arg(0)?, RWLOCK).and(done(0)),
            count => c.set32(readers, count - 1).and(done(0)),
        }
    }),
];

const SEMAPHORE: &[Row] = &[
    ("int sem_init(sem_t *, int, unsigned)", |c| match c.arg(2)? as u32 {
        value @ ..=MAX_SEMAPHORE_VALUE => {
            clear(c, SEMAPHORE_SIZE)?;
            c.set32(c.arg(0)?, value).and(done(0))
        }
        _ => c.fail(EINVAL),
    }),
    ("int sem_destroy(sem_t *)", |c| c.get32(c.arg(0)?).and(done(0))),
    ("int sem_wait(sem_t *)", |c| take_unit(c, Patience::Endless)),
    ("int sem_trywait(sem_t *)", |c| take_unit(c, Patience::None)),
    ("int sem_timedwait(sem_t *, const struct timespec *)", |c| take_unit(c, Patience::Deadline)),
    ("int sem_post(sem_t *)", |c| match c.get32(c.arg(0)?)? {
        MAX_SEMAPHORE_VALUE.. => c.fail(EOVERFLOW),
        value => c.set32(c.arg(0)?, value + 1).and(done(0)),
    }),
    ("int sem_getvalue(sem_t *, int *)", get_attribute),
];

const MUTEX: &str = "a mutex";
const RWLOCK: &str = "a read-write lock";

/// How long a call will wait.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    None,
    /// Until the real time in the second argument.
    Deadline,
    Endless,
}

/// Zeroes the object in the first argument.
pub(super) fn clear(c: &mut Context, size: u64) -> Outcome {
    let object = c.arg(0)?;
    c.memory_mut().fill(object, size, Fill::ZERO).and(done(0))
}

/// Waits, to try again from the start, or returns the error for not waiting.
fn block(c: &mut Context, on: WaitOn, patience: Patience, reason: &'static str) -> Outcome {
    let timeout = match patience {
        Patience::None => return signed(EBUSY),
        Patience::Deadline if c.call.timed_out() => return signed(ETIMEDOUT),
        Patience::Deadline => match time_until(c, CLOCK_REALTIME, c.arg(1)?)? {
            None => return signed(EINVAL),
            timeout => timeout,
        },
        Patience::Endless => None,
    };
    Ok(Flow::Wait { wait: Wait { on, timeout, reason }, phase: 0 })
}

fn holds(c: &Context, lock: u64) -> Result<bool, Fault> {
    Ok(c.get32(lock)? == c.thread() + 1)
}

fn acquire(c: &mut Context, address: u64, patience: Patience, what: &'static str) -> Outcome {
    match c.get32(address)? {
        0 => c.set32(address, c.thread() + 1).and(done(0)),
        _ => block(c, WaitOn::Lock { address }, patience, what),
    }
}

fn release(c: &mut Context, lock: u64, what: &str) -> Result<(), Fault> {
    let problem = match c.get32(lock)? {
        0 => "is not locked",
        _ if holds(c, lock)? => return c.set32(lock, 0),
        _ => "another thread holds",
    };
    Err(Fault::new(FaultKind::Assertion, format!("{}() unlocks {what} that {problem}", c.call.name())))
}

pub(super) fn lock_mutex(c: &mut Context, mutex: u64, patience: Patience) -> Outcome {
    match (holds(c, mutex)?, c.get32(mutex + KIND_OFFSET)?) {
        (_, DESTROYED) => signed(EINVAL),
        (true, RECURSIVE) => match c.get32(mutex + DEPTH_OFFSET)?.checked_add(1) {
            Some(depth) => c.set32(mutex + DEPTH_OFFSET, depth).and(done(0)),
            None => signed(EAGAIN),
        },
        (true, ERROR_CHECKING) if patience != Patience::None => signed(EDEADLK),
        _ => acquire(c, mutex, patience, MUTEX),
    }
}

/// Returns 0 or an error number. A normal mutex has no error for a wrong unlock, so that is a fault.
pub(super) fn unlock_mutex(c: &mut Context, mutex: u64) -> Result<i32, Fault> {
    match (holds(c, mutex)?, c.get32(mutex + KIND_OFFSET)?, c.get32(mutex + DEPTH_OFFSET)?) {
        (_, DESTROYED, _) => Ok(EINVAL),
        (_, NORMAL, _) | (true, _, 0) => release(c, mutex, MUTEX).and(Ok(0)),
        (true, _, depth) => c.set32(mutex + DEPTH_OFFSET, depth - 1).and(Ok(0)),
        (false, ..) => Ok(EPERM),
    }
}

/// Readers do not wait for a writer that is only waiting, as with glibc's default.
fn lock_for_reading(c: &mut Context, patience: Patience) -> Outcome {
    let address = c.arg(0)?;
    match (c.get32(address)?, c.get32(address + READERS_OFFSET)?) {
        (0, u32::MAX) => signed(EAGAIN),
        (0, readers) => c.set32(address + READERS_OFFSET, readers + 1).and(done(0)),
        _ if patience != Patience::None && holds(c, address)? => signed(EDEADLK),
        _ => block(c, WaitOn::Lock { address }, patience, RWLOCK),
    }
}

fn lock_for_writing(c: &mut Context, patience: Patience) -> Outcome {
    let lock = c.arg(0)?;
    match (holds(c, lock)?, c.get32(lock + READERS_OFFSET)?) {
        (true, _) if patience != Patience::None => signed(EDEADLK),
        (_, 0) => acquire(c, lock, patience, RWLOCK),
        (_, value) => block(c, WaitOn::Word { address: lock + READERS_OFFSET, value }, patience, RWLOCK),
    }
}

fn take_unit(c: &mut Context, patience: Patience) -> Outcome {
    let address = c.arg(0)?;
    match c.get32(address)? {
        0 if patience == Patience::None => c.fail(EAGAIN),
        0 => match block(c, WaitOn::Word { address, value: 0 }, patience, "a semaphore")? {
            Flow::Return(error) => c.fail(error as i32),
            wait => Ok(wait),
        },
        value => c.set32(address, value - 1).and(done(0)),
    }
}
