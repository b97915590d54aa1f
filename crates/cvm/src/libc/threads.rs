//! Starting and ending threads, and what each thread owns. A `pthread_t` is the thread's number plus one.

use std::collections::{BTreeMap, BTreeSet};

use super::context::member;
use super::errno::{EAGAIN, EDEADLK, EINVAL, ESRCH};
use super::state::Feed;
use super::stdlib::check_registered;
use super::unistd::PROCESSORS;
use super::{Context, Outcome, Row, Table, done, signed};
use crate::fault::Fault;
use crate::host::{Flow, ThreadId, Wait, WaitOn};
use crate::memory::Fill;

const MAX_KEYS: u32 = 1024;
/// How many times a thread's key destructors may set values again.
const DESTRUCTOR_ROUNDS: u64 = 4;

const ATTRIBUTES_SIZE: u64 = 56;
const STACK_SIZE_OFFSET: u64 = 8;
const DEFAULT_STACK_SIZE: u64 = 8 << 20;
const MIN_STACK_SIZE: u64 = 16384;

pub(super) const TABLES: &[Table] =
    &[Table::synchronising("pthread.h", PTHREAD), Table::synchronising("sched.h", SCHED)];

const PTHREAD: &[Row] = &[
    ("int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *)", create),
    ("int pthread_join(pthread_t, void **)", join),
    ("int pthread_detach(pthread_t)", |c| match joinable(c)? {
        Ok(thread) => claim(c, thread),
        Err(error) => signed(error),
    }),
    ("_Noreturn void pthread_exit(void *)", exit),
    ("pthread_t pthread_self(void)", |c| signed(c.thread() + 1)),
    ("int pthread_equal(pthread_t, pthread_t)", |c| signed(c.arg(0)? == c.arg(1)?)),
    ("int pthread_yield(void)", give_way),
    ("int pthread_setname_np(pthread_t, const char *)", |c| c.string(1).and(done(0))),
    ("int pthread_setaffinity_np(pthread_t, size_t, const cpu_set_t *)", set_affinity),
    ("int pthread_getaffinity_np(pthread_t, size_t, cpu_set_t *)", get_affinity),
    ("int pthread_attr_setaffinity_np(pthread_attr_t *, size_t, const cpu_set_t *)", set_affinity),
    ("int pthread_attr_init(pthread_attr_t *)", |c| {
        let attributes = c.arg(0)?;
        c.memory_mut().fill(attributes, ATTRIBUTES_SIZE, Fill::ZERO)?;
        c.set64(attributes + STACK_SIZE_OFFSET, DEFAULT_STACK_SIZE).and(done(0))
    }),
    ("int pthread_attr_destroy(pthread_attr_t *)", destroy_attributes),
    ("int pthread_attr_setdetachstate(pthread_attr_t *, int)", |c| set_attribute(c, 1)),
    ("int pthread_attr_getdetachstate(const pthread_attr_t *, int *)", get_attribute),
    ("int pthread_attr_setstacksize(pthread_attr_t *, size_t)", |c| match c.arg(1)? {
        ..MIN_STACK_SIZE => signed(EINVAL),
        size => c.set64(member(c.arg(0)?, STACK_SIZE_OFFSET), size).and(done(0)),
    }),
    ("int pthread_attr_getstacksize(const pthread_attr_t *, size_t *)", |c| {
        c.set64(c.arg(1)?, c.get64(member(c.arg(0)?, STACK_SIZE_OFFSET))?).and(done(0))
    }),
    ("int pthread_once(pthread_once_t *, void (*)(void))", once),
    ("int pthread_key_create(pthread_key_t *, void (*)(void *))", create_key),
    ("int pthread_key_delete(pthread_key_t)", delete_key),
    ("void *pthread_getspecific(pthread_key_t)", |c| {
        done(c.state.threads.values.get(&(c.thread(), c.arg(0)? as u32)).copied().unwrap_or(0))
    }),
    ("int pthread_setspecific(pthread_key_t, const void *)", set_specific),
    ("void __pthread_cleanup_push(void (*)(void *), void *)", |c| {
        check_registered(c.state.threads.cleanups.len(), "cleanup handlers")?;
        let cleanup = Cleanup { thread: c.thread(), function: c.arg(0)?, argument: c.arg(1)? };
        c.state.threads.cleanups.push(cleanup);
        done(0)
    }),
    ("void __pthread_cleanup_pop(int)", |c| {
        let (cleanup, runs) = (if c.call.phase() == 0 { pop_cleanup(c) } else { None }, c.int(0)? != 0);
        cleanup.filter(|_| runs).map_or(done(0), |cleanup| call_with(cleanup.function, cleanup.argument, 1))
    }),
];

const SCHED: &[Row] = &[
    ("int sched_yield(void)", give_way),
    ("int sched_setaffinity(pid_t, size_t, const cpu_set_t *)", set_affinity),
    ("int sched_getaffinity(pid_t, size_t, cpu_set_t *)", get_affinity),
    ("int sched_getcpu(void)", |c| done(u64::from(c.thread()) % PROCESSORS)),
];

#[derive(Clone, Copy)]
struct Cleanup {
    thread: u32,
    function: u64,
    argument: u64,
}

#[derive(Clone, Default)]
pub(super) struct Threads {
    /// Threads that are detached or have been joined.
    claimed: BTreeSet<u32>,
    /// From each key to its destructor, or NULL.
    keys: BTreeMap<u32, u64>,
    /// By thread and key. NULL is left out.
    values: BTreeMap<(u32, u32), u64>,
    cleanups: Vec<Cleanup>,
}

impl Threads {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.list(self.claimed.iter().map(|&thread| thread.into()));
        feed.list(self.keys.iter().flat_map(|(&key, &destructor)| [key.into(), destructor]));
        feed.list(self.values.iter().flat_map(|(&(thread, key), &value)| [thread.into(), key.into(), value]));
        feed.list(
            self.cleanups
                .iter()
                .flat_map(|cleanup| [cleanup.thread.into(), cleanup.function, cleanup.argument]),
        );
    }
}

/// Sets the `int` at the start of an attributes object, which may be from 0 to `largest`.
pub(super) fn set_attribute(c: &mut Context, largest: u32) -> Outcome {
    match c.int(1)? as u32 {
        value if value > largest => signed(EINVAL),
        value => c.set32(c.arg(0)?, value).and(done(0)),
    }
}

pub(super) fn get_attribute(c: &mut Context) -> Outcome {
    c.set32(c.arg(1)?, c.get32(c.arg(0)?)?).and(done(0))
}

/// The `int` at the start of the attributes object in the second argument, or 0 for NULL.
pub(super) fn attribute(c: &Context) -> Result<u32, Fault> {
    match c.arg(1)? {
        0 => Ok(0),
        attributes => c.get32(attributes),
    }
}

pub(super) fn destroy_attributes(c: &mut Context) -> Outcome {
    c.memory().check(c.arg(0)?, 4, true).and(done(0))
}

fn call_with(function: u64, argument: u64, phase: u64) -> Outcome {
    Ok(Flow::Call { function, arguments: vec![argument], phase })
}

fn create(c: &mut Context) -> Outcome {
    let [handle, _, function, argument] = c.args()?;
    let is_detached = attribute(c)? != 0;
    c.memory().check(handle, 8, true)?;
    let thread = c.call.spawn(function, &[argument])?;
    c.set64(handle, u64::from(thread.0) + 1)?;
    if is_detached { claim(c, thread) } else { done(0) }
}

/// The thread in the first argument, or the error for joining or detaching it.
fn joinable(c: &Context) -> Result<Result<ThreadId, i32>, Fault> {
    Ok(match c.named_thread()? {
        None => Err(ESRCH),
        Some(thread) if c.state.threads.claimed.contains(&thread.0) => Err(EINVAL),
        Some(thread) => Ok(thread),
    })
}

fn claim(c: &mut Context, thread: ThreadId) -> Outcome {
    c.state.threads.claimed.insert(thread.0);
    done(0)
}

fn join(c: &mut Context) -> Outcome {
    let thread = match joinable(c)? {
        Ok(thread) if thread == c.call.thread() => return signed(EDEADLK),
        Ok(thread) => thread,
        Err(error) => return signed(error),
    };
    let Some(result) = c.call.thread_result(thread) else {
        let wait = Wait { on: WaitOn::Thread(thread), timeout: None, reason: "a thread to end" };
        return Ok(Flow::Wait { wait, phase: 0 });
    };
    c.set64_if_wanted(c.arg(1)?, result)?;
    claim(c, thread)
}

fn pop_cleanup(c: &mut Context) -> Option<Cleanup> {
    let index = c.state.threads.cleanups.iter().rposition(|cleanup| cleanup.thread == c.thread())?;
    Some(c.state.threads.cleanups.remove(index))
}

/// Runs the cleanup handlers, then the key destructors. The phase counts through the keys, round by round.
fn exit(c: &mut Context) -> Outcome {
    if c.call.program().thread_exit.is_some() {
        c.state.cancellation.note_exit(c.call.thread().0);
    }
    if let Some(cleanup) = pop_cleanup(c) {
        return call_with(cleanup.function, cleanup.argument, c.call.phase());
    }
    let (thread, keys) = (c.thread(), u64::from(MAX_KEYS));
    let threads = &mut c.state.threads;
    let mut next = c.call.phase();
    while next < DESTRUCTOR_ROUNDS * keys {
        let round = next - next % keys;
        let owned = threads.values.range((thread, (next % keys) as u32)..(thread, MAX_KEYS)).next();
        let Some((&(_, key), &value)) = owned else {
            next = round + keys;
            continue;
        };
        next = round + u64::from(key) + 1;
        if let Some(&destructor) = threads.keys.get(&key).filter(|&&destructor| destructor != 0) {
            threads.values.remove(&(thread, key));
            return call_with(destructor, value, next);
        }
    }
    threads.values.retain(|&(owner, _), _| owner != thread);
    // A thread function often ends without a return value, which is harmless unless it is used.
    Ok(Flow::EndThread(c.call.raw_arg(0).unwrap_or(0)))
}

fn give_way(c: &mut Context) -> Outcome {
    if c.call.phase() == 0 { Ok(Flow::Again { phase: 1 }) } else { done(0) }
}

/// Which processor a thread runs on changes nothing that a program can see here.
fn set_affinity(c: &mut Context) -> Outcome {
    c.memory().check(c.arg(2)?, c.arg(1)?, false).and(done(0))
}

fn get_affinity(c: &mut Context) -> Outcome {
    let [_, size, set] = c.args()?;
    c.memory_mut().fill(set, size, Fill::ZERO)?;
    c.memory_mut().write_uint(set, 1, (1 << PROCESSORS) - 1).and(done(0))
}

fn once(c: &mut Context) -> Outcome {
    const NOT_STARTED: u32 = 0;
    const RUNNING: u32 = 1;
    const FINISHED: u32 = 2;

    let [address, function] = c.args()?;
    match c.get32(address)? {
        _ if c.call.phase() == 1 => c.set32(address, FINISHED).and(done(0)),
        NOT_STARTED => {
            c.set32(address, RUNNING).and(Ok(Flow::Call { function, arguments: Vec::new(), phase: 1 }))
        }
        RUNNING => {
            let on = WaitOn::Word { address, value: RUNNING };
            Ok(Flow::Wait { wait: Wait { on, timeout: None, reason: "a pthread_once routine" }, phase: 0 })
        }
        _ => done(0),
    }
}

fn create_key(c: &mut Context) -> Outcome {
    let [result, destructor] = c.args()?;
    let Some(key) = (0..MAX_KEYS).find(|key| !c.state.threads.keys.contains_key(key)) else {
        return signed(EAGAIN);
    };
    c.state.threads.keys.insert(key, destructor);
    c.set32(result, key).and(done(0))
}

fn delete_key(c: &mut Context) -> Outcome {
    let deleted = c.arg(0)? as u32;
    c.state.threads.values.retain(|&(_, key), _| key != deleted);
    signed(c.state.threads.keys.remove(&deleted).map_or(EINVAL, |_| 0))
}

fn set_specific(c: &mut Context) -> Outcome {
    let (thread, key) = (c.thread(), c.arg(0)? as u32);
    match c.arg(1)? {
        _ if !c.state.threads.keys.contains_key(&key) => return signed(EINVAL),
        0 => c.state.threads.values.remove(&(thread, key)),
        value => c.state.threads.values.insert((thread, key), value),
    };
    done(0)
}
