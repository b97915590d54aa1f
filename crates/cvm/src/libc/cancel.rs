//! Cancelling threads. A request takes effect in a call, by making the thread call `pthread_exit`.

use std::collections::BTreeMap;

use super::errno::{EINVAL, ESRCH, ETIMEDOUT};
use super::state::Feed;
use super::{Context, Outcome, Row, State, Table, done, signed};
use crate::host::{Call, Flow, ThreadId};
use crate::program::address_of;

const CANCELED: u64 = u64::MAX;

const REQUESTED: u8 = 1;
const DISABLED: u8 = 2;
const ASYNCHRONOUS: u8 = 4;
const EXITING: u8 = 8;

/// The cancellation points. Any function of the host's is one as well, when it blocks.
const POINTS: &str = "pthread_testcancel pthread_join pthread_cond_wait pthread_cond_timedwait sem_wait \
    sem_timedwait sleep usleep nanosleep clock_nanosleep open close read write pread pwrite readv writev accept \
    accept4 connect send sendto recv recvfrom poll select epoll_wait pause eventfd_read eventfd_write fsync \
    printf fprintf dprintf puts fputs fwrite getchar getc fgetc fgets fread getline getdelim scanf fscanf";

pub(super) const TABLES: &[Table] = &[Table::synchronising("pthread.h", ROWS)];

const ROWS: &[Row] = &[
    ("int pthread_cancel(pthread_t)", cancel),
    ("void pthread_testcancel(void)", |_| done(0)),
    ("int pthread_setcancelstate(int, int *)", |c| switch(c, DISABLED)),
    ("int pthread_setcanceltype(int, int *)", |c| switch(c, ASYNCHRONOUS)),
];

/// The flags of each thread that has any.
#[derive(Clone, Default)]
pub(super) struct Cancellation(BTreeMap<u32, u8>);

impl Cancellation {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.list(self.0.iter().map(|(&thread, &flags)| u64::from(thread) << 8 | u64::from(flags)));
    }

    fn flags(&self, thread: u32) -> u8 {
        self.0.get(&thread).copied().unwrap_or(0)
    }

    fn set(&mut self, thread: u32, flag: u8, is_set: bool) {
        match self.flags(thread) & !flag | if is_set { flag } else { 0 } {
            0 => self.0.remove(&thread),
            flags => self.0.insert(thread, flags),
        };
    }

    /// A thread that is on its way out cannot be cancelled.
    pub(super) fn note_exit(&mut self, thread: u32) {
        self.set(thread, EXITING, true);
    }
}

fn is_point(name: &str) -> bool {
    POINTS.split(' ').any(|point| point == name)
}

/// These have a mutex to take back before the thread may leave.
fn waits_for_condition(name: &str) -> bool {
    name.starts_with("pthread_cond_")
}

fn cancel(c: &mut Context) -> Outcome {
    let Some(thread) = c.named_thread()? else { return signed(ESRCH) };
    c.state.cancellation.set(thread.0, REQUESTED, true);
    if c.state.is_cancelled(thread) {
        let is_asynchronous = c.state.cancellation.flags(thread.0) & ASYNCHRONOUS != 0;
        c.call.interrupt(thread, |name| is_asynchronous || is_point(name));
    }
    done(0)
}

fn switch(c: &mut Context, flag: u8) -> Outcome {
    let (thread, value, old) = (c.thread(), c.int(0)?, c.arg(1)?);
    if !matches!(value, 0 | 1) {
        return signed(EINVAL);
    }
    if old != 0 {
        c.set32(old, (c.state.cancellation.flags(thread) & flag != 0).into())?;
    }
    c.state.cancellation.set(thread, flag, value == 1);
    done(0)
}

impl State {
    /// Whether `thread` is to end at its next cancellation point.
    #[inline]
    pub(crate) fn is_cancelled(&self, thread: ThreadId) -> bool {
        self.cancellation.flags(thread.0) & !ASYNCHRONOUS == REQUESTED
    }

    /// For a cancelled thread: whether it ends in place of this call.
    pub(crate) fn cancels_before(&self, call: &Call) -> bool {
        let is_asynchronous = self.cancellation.flags(call.thread().0) & ASYNCHRONOUS != 0;
        let is_leaving =
            call.name() == "pthread_exit" || waits_for_condition(call.name()) && call.phase() != 0;
        (is_asynchronous || is_point(call.name())) && !is_leaving
    }
}

/// For a cancelled thread: whether it ends in place of what its call asked for.
pub(crate) fn cancels_after(call: &Call, flow: &Flow) -> bool {
    match flow {
        Flow::Wait { wait, .. } => wait.on == crate::WaitOn::Host,
        Flow::Return(error) => waits_for_condition(call.name()) && *error == ETIMEDOUT as u64,
        _ => false,
    }
}

/// What a thread does when it is cancelled.
pub(crate) fn cancelled(call: &Call) -> Flow {
    call.program().thread_exit.map_or(Flow::EndThread(CANCELED), |exit| Flow::Call {
        function: address_of(exit),
        arguments: vec![CANCELED],
        phase: 0,
    })
}
