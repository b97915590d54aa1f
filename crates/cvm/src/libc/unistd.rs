//! The process and the three standard descriptors.

use super::allocation::PAGE_SIZE;
use super::errno::{EBADF, ENOTTY};
use super::stdio::{STDIN, put_memory};
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, signed, stdlib};
use crate::fault::Fault;

/// Fixed, so that programs that seed from it repeat.
const PROCESS_ID: u64 = 4791;
const PROCESSORS: u64 = 4;
const PHYSICAL_BYTES: u64 = 16 << 30;

pub(super) const TABLES: &[Table] =
    &[Table::new("unistd.h", ROWS), Table::system_calls("unistd.h", SYSTEM_CALLS)];

const ROWS: &[Row] = &[
    ("pid_t getpid(void)", |_| done(PROCESS_ID)),
    ("pid_t gettid(void)", |c| done(PROCESS_ID + u64::from(c.thread()))),
    ("int getpagesize(void)", |_| done(PAGE_SIZE)),
    ("long sysconf(int)", sysconf),
    ("int isatty(int)", |c| c.fail(ENOTTY).and(done(0))),
];

const SYSTEM_CALLS: &[Row] = &[
    ("_Noreturn void _exit(int)", stdlib::exit_at_once),
    ("ssize_t read(int, void *, size_t)", read),
    ("ssize_t write(int, const void *, size_t)", write),
];

fn sysconf(c: &mut Context) -> Outcome {
    const CLOCK_TICKS: i32 = 2;
    const OPEN_MAX: i32 = 4;
    const PAGESIZE: i32 = 30;
    const PROCESSORS_CONFIGURED: i32 = 83;
    const PROCESSORS_ONLINE: i32 = 84;
    const PHYSICAL_PAGES: i32 = 85;
    const CACHE_LINE_SIZE: i32 = 190;

    done(match c.int(0)? {
        CLOCK_TICKS => 100,
        OPEN_MAX => 1024,
        PAGESIZE => PAGE_SIZE,
        PROCESSORS_CONFIGURED | PROCESSORS_ONLINE => PROCESSORS,
        PHYSICAL_PAGES => PHYSICAL_BYTES / PAGE_SIZE,
        CACHE_LINE_SIZE => 64,
        name => return Err(Fault::unmodelled(format_args!("sysconf({name})"))),
    })
}

fn read(c: &mut Context) -> Outcome {
    let [descriptor, buffer, most] = c.args()?;
    if descriptor as i32 != STDIN {
        return c.fail(EBADF);
    }
    let bytes = c.host.read_input(most.min(MAX_TEXT_BYTES) as usize);
    c.memory_mut().write(buffer, &bytes).and(done(bytes.len() as u64))
}

fn write(c: &mut Context) -> Outcome {
    let [descriptor, buffer, length] = c.args()?;
    if put_memory(c, descriptor as i32, buffer, length)? { done(length) } else { signed(-1) }
}
