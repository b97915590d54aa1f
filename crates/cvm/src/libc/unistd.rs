//! The process, and reading and writing descriptors.

use super::allocation::PAGE_SIZE;
use super::errno::ENOTTY;
use super::streams::{attempt, write_all};
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, signed, stdlib};
use crate::fault::Fault;
use crate::host::{Obstacle, SystemCall};

/// An ordinary user, and the shell that started the process.
const USER_ID: u64 = 1000;
const PARENT_ID: u64 = 4000;
pub(super) const PROCESSORS: u64 = 4;
const PHYSICAL_BYTES: u64 = 16 << 30;

pub(super) const TABLES: &[Table] =
    &[Table::new("unistd.h", ROWS), Table::system_calls("unistd.h", SYSTEM_CALLS)];

const ROWS: &[Row] = &[
    ("pid_t getpid(void)", |c| signed(c.host.process_id())),
    ("pid_t gettid(void)", |c| signed(c.host.process_id() + c.thread())),
    ("pid_t getppid(void)", |_| done(PARENT_ID)),
    ("uid_t getuid(void)", |_| done(USER_ID)),
    ("uid_t geteuid(void)", |_| done(USER_ID)),
    ("gid_t getgid(void)", |_| done(USER_ID)),
    ("int getpagesize(void)", |_| done(PAGE_SIZE)),
    ("long sysconf(int)", sysconf),
    ("int isatty(int)", |c| c.fail(ENOTTY).and(done(0))),
];

const SYSTEM_CALLS: &[Row] = &[
    ("_Noreturn void _exit(int)", stdlib::exit_at_once),
    ("ssize_t read(int, void *, size_t)", |c| attempt(c, -1, read)),
    ("ssize_t write(int, const void *, size_t)", |c| attempt(c, -1, write)),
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

fn read(c: &mut Context) -> Result<u64, Obstacle> {
    let (descriptor, buffer, mut bytes) = (c.int(0)?, c.arg(1)?, Vec::new());
    let most = c.arg(2)?.min(4 * MAX_TEXT_BYTES) as usize;
    let count = c.system_call(SystemCall::Read { descriptor, most, into: &mut bytes })?;
    Ok(c.memory_mut().write(buffer, &bytes).and(Ok(count))?)
}

fn write(c: &mut Context) -> Result<u64, Obstacle> {
    write_all(c, c.int(0)?, &c.bytes(c.arg(1)?, c.arg(2)?)?)
}
