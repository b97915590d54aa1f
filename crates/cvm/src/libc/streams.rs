//! What a `FILE` is: a descriptor, and the input that has been fetched from it but not yet used.
//!
//! A call that has to wait starts again from the top. So readers use nothing up until they have all
//! that they need, and writers keep the number of bytes written as their phase.

use std::collections::{BTreeMap, VecDeque};

use super::errno::{EBADF, EINVAL};
use super::state::Feed;
use super::stdlib::check_registered;
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, signed, text_limit};
use crate::fault::{Fault, FaultKind};
use crate::host::{Flow, Obstacle, SystemCall};

/// The values of `stdin`, `stdout` and `stderr` in `stdio.h`. No object is there.
pub(super) const STDIN: u64 = 0x40_4000_1000;
pub(super) const STDOUT: u64 = STDIN + SPACING;
pub(super) const STDERR: u64 = STDOUT + SPACING;
const SPACING: u64 = 0x100;

pub(super) const EOF: i32 = -1;
const BUFFER_BYTES: usize = 4096;

const ACCESS_MODE: i32 = 3;
pub(super) const SEEK_SET: i32 = 0;
pub(super) const SEEK_CUR: i32 = 1;

pub(super) const TABLES: &[Table] = &[Table::system_calls("stdio.h", ROWS)];

const ROWS: &[Row] = &[
    ("FILE *fopen(const char *, const char *)", |c| attempt(c, 0, |c| open(c, None))),
    ("FILE *freopen(const char *, const char *, FILE *)", |c| {
        attempt(c, 0, |c| {
            let file = stream(c, 2)?;
            if c.arg(0)? == 0 {
                return Ok(file);
            }
            close(c, file).ok();
            open(c, Some(file))
        })
    }),
    ("FILE *fdopen(int, const char *)", |c| {
        attempt(c, 0, |c| Ok(register(c, None, Stream::new(c.int(0)?, open_flags(&c.string(1)?)?))?))
    }),
    ("int fclose(FILE *)", |c| attempt(c, EOF, |c| close(c, stream(c, 0)?))),
    ("int fseek(FILE *, long, int)", |c| attempt(c, -1, |c| seek(c, c.arg(1)?, c.int(2)?))),
    ("int fseeko(FILE *, off_t, int)", |c| attempt(c, -1, |c| seek(c, c.arg(1)?, c.int(2)?))),
    ("int fsetpos(FILE *, const fpos_t *)", |c| attempt(c, -1, |c| seek(c, c.get64(c.arg(1)?)?, SEEK_SET))),
    ("void rewind(FILE *)", |c| {
        argument(c, 0)?.has_failed = false;
        attempt(c, -1, |c| seek(c, 0, SEEK_SET))
    }),
    ("long ftell(FILE *)", |c| attempt(c, -1, tell)),
    ("off_t ftello(FILE *)", |c| attempt(c, -1, tell)),
    ("int fgetpos(FILE *, fpos_t *)", |c| {
        attempt(c, -1, |c| {
            let position = tell(c)?;
            Ok(c.set64(c.arg(1)?, position).and(Ok(0))?)
        })
    }),
    ("int ungetc(int, FILE *)", |c| {
        let (character, stream) = (c.int(0)?, argument(c, 1)?);
        if !stream.reads || character == EOF || stream.pending.len() >= 4 * BUFFER_BYTES {
            return signed(EOF);
        }
        stream.pending.push_front(character as u8);
        stream.has_ended = false;
        signed(character as u8)
    }),
    ("int feof(FILE *)", |c| signed(argument(c, 0)?.has_ended)),
    ("int ferror(FILE *)", |c| signed(argument(c, 0)?.has_failed)),
    ("void clearerr(FILE *)", |c| {
        let stream = argument(c, 0)?;
        (stream.has_ended, stream.has_failed) = (false, false);
        done(0)
    }),
    ("int fileno(FILE *)", |c| signed(argument(c, 0)?.descriptor)),
    ("int fflush(FILE *)", |c| if c.arg(0)? == 0 { done(0) } else { nothing_to_do(c) }),
    ("int setvbuf(FILE *, char *, int, size_t)", nothing_to_do),
    ("void setbuf(FILE *, char *)", nothing_to_do),
    ("void setlinebuf(FILE *)", nothing_to_do),
    ("void flockfile(FILE *)", nothing_to_do),
    ("void funlockfile(FILE *)", nothing_to_do),
];

#[derive(Clone, Default)]
struct Stream {
    descriptor: i32,
    reads: bool,
    writes: bool,
    pending: VecDeque<u8>,
    has_ended: bool,
    has_failed: bool,
}

impl Stream {
    fn new(descriptor: i32, flags: i32) -> Stream {
        let mode = flags & ACCESS_MODE;
        Stream { descriptor, reads: mode != 1, writes: mode != 0, ..Stream::default() }
    }
}

#[derive(Clone)]
pub(super) struct Streams {
    open: BTreeMap<u64, Stream>,
    /// A pointer is never given out twice, so that use after `fclose` is caught.
    newest: u64,
}

impl Default for Streams {
    fn default() -> Streams {
        let standard = [(STDIN, Stream::new(0, 0)), (STDOUT, Stream::new(1, 1)), (STDERR, Stream::new(2, 1))];
        Streams { open: standard.into(), newest: STDERR }
    }
}

impl Streams {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.word(self.newest);
        for (&file, stream) in &self.open {
            let flags = [stream.reads, stream.writes, stream.has_ended, stream.has_failed].map(u64::from);
            feed.list([file, stream.descriptor as u64].into_iter().chain(flags));
            feed.list(stream.pending.iter().map(|&byte| byte.into()));
        }
    }
}

/// Runs a function that goes to the kernel. If that fails, it sets `errno` and returns `failure`.
pub(super) fn attempt(
    c: &mut Context,
    failure: i32,
    body: impl FnOnce(&mut Context) -> Result<u64, Obstacle>,
) -> Outcome {
    body(c).map_or_else(|obstacle| obstacle.into_flow(c.call, failure), done)
}

/// The `FILE *` in an argument, which must be open.
pub(super) fn stream(c: &Context, index: usize) -> Result<u64, Fault> {
    let (file, name, streams) = (c.arg(index)?, c.call.name(), &c.state.streams);
    let message = match file {
        _ if streams.open.contains_key(&file) => return Ok(file),
        0 => format!("null pointer: {name}() was given NULL as its stream"),
        _ if (STDIN..=streams.newest).contains(&file) && file % SPACING == 0 => {
            format!("use after free: {name}() was given a stream that has been closed")
        }
        _ => format!("wild pointer: {name}() was given {file:#x}, which is not an open stream"),
    };
    Err(Fault::new(FaultKind::Memory, message))
}

fn state<'a>(c: &'a mut Context, file: u64) -> &'a mut Stream {
    c.state.streams.open.entry(file).or_default()
}

fn argument<'a>(c: &'a mut Context, index: usize) -> Result<&'a mut Stream, Fault> {
    let file = stream(c, index)?;
    Ok(state(c, file))
}

fn nothing_to_do(c: &mut Context) -> Outcome {
    stream(c, 0).and(done(0))
}

fn open_flags(mode: &[u8]) -> Result<i32, Obstacle> {
    const CREATE: i32 = 0o100;
    const EXCLUSIVE: i32 = 0o200;
    const TRUNCATE: i32 = 0o1000;
    const APPEND: i32 = 0o2000;

    let (access, flags) = match mode.first() {
        Some(b'r') => (0, 0),
        Some(b'w') => (1, CREATE | TRUNCATE),
        Some(b'a') => (1, CREATE | APPEND),
        _ => return Err(Obstacle::Errno(EINVAL)),
    };
    let exclusive = if mode.contains(&b'x') { EXCLUSIVE } else { 0 };
    Ok(flags | exclusive | if mode.contains(&b'+') { 2 } else { access })
}

fn open(c: &mut Context, reused: Option<u64>) -> Result<u64, Obstacle> {
    let (path, flags) = (c.string(0)?, open_flags(&c.string(1)?)?);
    let descriptor = c.system_call(SystemCall::Open { path: &path, flags })?;
    Ok(register(c, reused, Stream::new(descriptor as i32, flags))?)
}

fn register(c: &mut Context, reused: Option<u64>, stream: Stream) -> Result<u64, Fault> {
    let streams = &mut c.state.streams;
    check_registered(streams.open.len(), "open streams")?;
    let file = reused.unwrap_or(streams.newest + SPACING);
    streams.newest = streams.newest.max(file);
    streams.open.insert(file, stream);
    Ok(file)
}

/// The standard streams outlive `fclose`, as in glibc, and fail from then on.
fn close(c: &mut Context, file: u64) -> Result<u64, Obstacle> {
    let descriptor =
        std::mem::replace(state(c, file), Stream { descriptor: -1, ..Stream::default() }).descriptor;
    if file > STDERR {
        c.state.streams.open.remove(&file);
    }
    c.system_call(SystemCall::Close { descriptor })
}

fn seek(c: &mut Context, offset: u64, whence: i32) -> Result<u64, Obstacle> {
    reposition(c, stream(c, 0)?, offset as i64, whence)
}

fn reposition(c: &mut Context, file: u64, offset: i64, whence: i32) -> Result<u64, Obstacle> {
    let Stream { descriptor, ref pending, .. } = *state(c, file);
    let offset = if whence == SEEK_CUR { offset.saturating_sub(pending.len() as i64) } else { offset };
    c.system_call(SystemCall::Seek { descriptor, offset, whence })?;
    let stream = state(c, file);
    (stream.pending, stream.has_ended) = (VecDeque::new(), false);
    Ok(0)
}

fn tell(c: &mut Context) -> Result<u64, Obstacle> {
    let Stream { descriptor, ref pending, .. } = *argument(c, 0)?;
    let unread = pending.len() as u64;
    Ok(c.system_call(SystemCall::Seek { descriptor, offset: 0, whence: SEEK_CUR })?.saturating_sub(unread))
}

/// Writes all of `bytes`, unless an error comes first. Says how many were written.
pub(super) fn write_all(c: &mut Context, descriptor: i32, bytes: &[u8]) -> Result<u64, Obstacle> {
    let mut written = c.call.phase();
    loop {
        let rest = bytes.get(written as usize..).unwrap_or_default();
        match c.system_call(SystemCall::Write { descriptor, bytes: rest }) {
            Ok(count) if count == rest.len() as u64 => return Ok(written + count),
            Ok(count) => written += count,
            Err(Obstacle::Flow(Flow::Wait { wait, .. })) => {
                return Err(Obstacle::Flow(Flow::Wait { wait, phase: written }));
            }
            Err(Obstacle::Errno(error)) if written > 0 => {
                c.call.set_errno(error);
                return Ok(written);
            }
            Err(obstacle) => return Err(obstacle),
        }
    }
}

pub(super) fn put(c: &mut Context, file: u64, bytes: &[u8]) -> Result<(), Obstacle> {
    let Stream { descriptor, writes, ref pending, .. } = *state(c, file);
    if writes && !pending.is_empty() {
        // What was read ahead is given back. A socket cannot take it back, and keeps it.
        reposition(c, file, 0, SEEK_CUR).ok();
    }
    let outcome = match write_all(c, if writes { descriptor } else { -1 }, bytes) {
        Ok(written) if written < bytes.len() as u64 => Err(Obstacle::Errno(c.call.errno())),
        outcome => outcome.map(drop),
    };
    state(c, file).has_failed |= matches!(outcome, Err(Obstacle::Errno(_)));
    outcome
}

/// The unread byte `ahead` of the next. `None` at the end, and after an error.
pub(super) fn peek(c: &mut Context, file: u64, ahead: u64) -> Result<Option<u8>, Obstacle> {
    if ahead > MAX_TEXT_BYTES {
        return Err(text_limit().into());
    }
    loop {
        let Stream { descriptor, reads, ref pending, has_ended, .. } = *state(c, file);
        if pending.len() as u64 > ahead || has_ended {
            return Ok(pending.get(ahead as usize).copied());
        }
        let mut more = Vec::new();
        let request = SystemCall::Read { descriptor, most: BUFFER_BYTES, into: &mut more };
        match if reads { c.system_call(request) } else { Err(Obstacle::Errno(EBADF)) } {
            Ok(count) => state(c, file).has_ended = count == 0,
            Err(Obstacle::Errno(error)) => {
                c.call.set_errno(error);
                state(c, file).has_failed = true;
                return Ok(None);
            }
            Err(obstacle) => return Err(obstacle),
        }
        state(c, file).pending.extend(more);
    }
}

/// Uses up bytes that have been peeked at.
pub(super) fn take(c: &mut Context, file: u64, count: u64) -> Vec<u8> {
    let pending = &mut state(c, file).pending;
    pending.drain(..pending.len().min(count as usize)).collect()
}

/// Reads up to `most` bytes, stopping after `delimiter`.
pub(super) fn get(c: &mut Context, file: u64, most: u64, delimiter: Option<u8>) -> Result<Vec<u8>, Obstacle> {
    let mut length = 0;
    while length < most && peek(c, file, length)?.is_some() {
        let fresh = state(c, file).pending.range(length as usize..);
        let (available, end) = (fresh.len(), fresh.into_iter().position(|&byte| Some(byte) == delimiter));
        length += end.map_or(available, |end| end + 1) as u64;
        if end.is_some() {
            break;
        }
    }
    Ok(take(c, file, length.min(most)))
}
