//! `stdio.h` on the three standard streams. Output is not buffered, so it shows as each step runs.

use std::collections::VecDeque;

use super::allocation::{allocate_string, resize};
use super::errno::{self, EBADF, EINVAL, EOVERFLOW};
use super::format::Arguments::{self, Direct, List};
use super::format::format;
use super::scan::{Source, scan};
use super::state::Feed;
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, signed, text_limit};
use crate::fault::{Fault, FaultKind};
use crate::host::Host;

pub(super) const STDIN: i32 = 0;
pub(super) const STDOUT: i32 = 1;
pub(super) const STDERR: i32 = 2;

/// The values of `stdin`, `stdout` and `stderr` in `stdio.h`. No object is there.
const STREAMS: [u64; 3] = [0x40_4000_1000, 0x40_4000_1100, 0x40_4000_1200];

const EOF: i32 = -1;
const BUFFER_BYTES: usize = 4096;

pub(super) const TABLES: &[Table] =
    &[Table::new("stdio.h", ON_STRINGS), Table::system_calls("stdio.h", ON_STREAMS)];

const ON_STRINGS: &[Row] = &[
    ("int sprintf(char *, const char *, ...)", |c| print(c, Target::Buffer(u64::MAX), 1, Direct(2))),
    ("int vsprintf(char *, const char *, va_list)", |c| {
        print(c, Target::Buffer(u64::MAX), 1, List(c.arg(2)?))
    }),
    ("int snprintf(char *, size_t, const char *, ...)", |c| {
        print(c, Target::Buffer(c.arg(1)?), 2, Direct(3))
    }),
    ("int vsnprintf(char *, size_t, const char *, va_list)", |c| {
        print(c, Target::Buffer(c.arg(1)?), 2, List(c.arg(3)?))
    }),
    ("int asprintf(char **, const char *, ...)", |c| print(c, Target::NewBlock, 1, Direct(2))),
    ("int vasprintf(char **, const char *, va_list)", |c| print(c, Target::NewBlock, 1, List(c.arg(2)?))),
    ("int sscanf(const char *, const char *, ...)", |c| {
        scan(c, Source::String(c.arg(0)?), c.arg(1)?, Direct(2))
    }),
    ("int vsscanf(const char *, const char *, va_list)", |c| {
        scan(c, Source::String(c.arg(0)?), c.arg(1)?, List(c.arg(2)?))
    }),
];

const ON_STREAMS: &[Row] = &[
    ("int printf(const char *, ...)", |c| print(c, Target::Stream(STDOUT), 0, Direct(1))),
    ("int vprintf(const char *, va_list)", |c| print(c, Target::Stream(STDOUT), 0, List(c.arg(1)?))),
    ("int fprintf(FILE *, const char *, ...)", |c| print(c, Target::Stream(stream(c, 0)?), 1, Direct(2))),
    ("int vfprintf(FILE *, const char *, va_list)", |c| {
        print(c, Target::Stream(stream(c, 0)?), 1, List(c.arg(2)?))
    }),
    ("int dprintf(int, const char *, ...)", |c| print(c, Target::Stream(c.int(0)?), 1, Direct(2))),
    ("int vdprintf(int, const char *, va_list)", |c| print(c, Target::Stream(c.int(0)?), 1, List(c.arg(2)?))),
    ("int scanf(const char *, ...)", |c| scan(c, Source::StandardInput, c.arg(0)?, Direct(1))),
    ("int vscanf(const char *, va_list)", |c| scan(c, Source::StandardInput, c.arg(0)?, List(c.arg(1)?))),
    ("int fscanf(FILE *, const char *, ...)", |c| scan_stream(c, Direct(2))),
    ("int vfscanf(FILE *, const char *, va_list)", |c| scan_stream(c, List(c.arg(2)?))),
    ("int putchar(int)", |c| put_character(c, STDOUT)),
    ("int putc(int, FILE *)", |c| put_character(c, stream(c, 1)?)),
    ("int fputc(int, FILE *)", |c| put_character(c, stream(c, 1)?)),
    ("int puts(const char *)", puts),
    ("int fputs(const char *, FILE *)", |c| {
        let text = c.string(0)?;
        signed(if put(c, stream(c, 1)?, &text) { 1 } else { EOF })
    }),
    ("size_t fwrite(const void *, size_t, size_t, FILE *)", fwrite),
    ("void perror(const char *)", perror),
    ("int getchar(void)", |c| get_character(c, STDIN)),
    ("int getc(FILE *)", |c| get_character(c, stream(c, 0)?)),
    ("int fgetc(FILE *)", |c| get_character(c, stream(c, 0)?)),
    ("int ungetc(int, FILE *)", ungetc),
    ("char *fgets(char *, int, FILE *)", fgets),
    ("size_t fread(void *, size_t, size_t, FILE *)", fread),
    ("ssize_t getline(char **, size_t *, FILE *)", |c| get_delimited(c, b'\n', stream(c, 2)?)),
    ("ssize_t getdelim(char **, size_t *, int, FILE *)", |c| {
        get_delimited(c, c.arg(2)? as u8, stream(c, 3)?)
    }),
    ("int feof(FILE *)", |c| signed(stream(c, 0)? == STDIN && c.state.input.has_ended)),
    ("int ferror(FILE *)", nothing_to_do),
    ("void clearerr(FILE *)", |c| {
        c.state.input.has_ended &= stream(c, 0)? != STDIN;
        done(0)
    }),
    ("int fileno(FILE *)", |c| signed(stream(c, 0)?)),
    ("int fflush(FILE *)", |c| if c.arg(0)? == 0 { done(0) } else { nothing_to_do(c) }),
    ("int setvbuf(FILE *, char *, int, size_t)", nothing_to_do),
    ("void setbuf(FILE *, char *)", nothing_to_do),
    ("void setlinebuf(FILE *)", nothing_to_do),
];

/// Standard input that has been fetched from the host but not yet used.
#[derive(Clone, Default)]
pub(super) struct Input {
    pending: VecDeque<u8>,
    has_ended: bool,
}

impl Input {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.list(self.pending.iter().map(|&byte| byte.into()));
        feed.word(self.has_ended.into());
    }

    pub(super) fn peek(&mut self, host: &mut dyn Host, ahead: usize) -> Option<u8> {
        while self.pending.len() <= ahead && !self.has_ended {
            let more = host.read_input(BUFFER_BYTES);
            self.has_ended = more.is_empty();
            self.pending.extend(more);
        }
        self.pending.get(ahead).copied()
    }

    pub(super) fn discard(&mut self, count: usize) {
        self.pending.drain(..count.min(self.pending.len()));
    }
}

/// The descriptor behind a `FILE *` argument.
fn stream(c: &Context, argument: usize) -> Result<i32, Fault> {
    let (pointer, name) = (c.arg(argument)?, c.call.name());
    let descriptor = STREAMS.iter().position(|&stream| stream == pointer).map(|index| index as i32);
    descriptor.ok_or_else(|| {
        let message = match pointer {
            0 => format!("null pointer: {name}() was given NULL as its stream"),
            _ => format!("wild pointer: {name}() was given {pointer:#x}, which is not an open stream"),
        };
        Fault::new(FaultKind::Memory, message)
    })
}

fn nothing_to_do(c: &mut Context) -> Outcome {
    stream(c, 0).and(done(0))
}

/// Writes, or sets `errno` and returns false.
pub(super) fn put(c: &mut Context, descriptor: i32, bytes: &[u8]) -> bool {
    let is_open = matches!(descriptor, STDOUT | STDERR);
    if !is_open {
        c.call.set_errno(EBADF);
    } else if !bytes.is_empty() {
        c.host.write(descriptor, bytes);
    }
    is_open
}

pub(super) fn put_memory(c: &mut Context, descriptor: i32, address: u64, length: u64) -> Result<bool, Fault> {
    c.memory().check(address, length, false)?;
    if length > MAX_TEXT_BYTES {
        return Err(text_limit());
    }
    let bytes = c.memory().read(address, length)?;
    Ok(put(c, descriptor, &bytes))
}

/// Reads up to `most` bytes, stopping after `delimiter`.
fn get(c: &mut Context, descriptor: i32, most: u64, delimiter: Option<u8>) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    if descriptor != STDIN {
        c.call.set_errno(EBADF);
        return Ok(bytes);
    }
    while (bytes.len() as u64) < most
        && let Some(byte) = c.state.input.peek(c.host, 0)
    {
        c.state.input.pending.pop_front();
        bytes.push(byte);
        if Some(byte) == delimiter {
            break;
        } else if bytes.len() as u64 > MAX_TEXT_BYTES {
            return Err(text_limit());
        }
    }
    Ok(bytes)
}

/// Where formatted text goes. The last two use the call's first argument.
#[derive(Clone, Copy)]
enum Target {
    Stream(i32),
    /// A buffer of this size.
    Buffer(u64),
    NewBlock,
}

fn print(c: &mut Context, target: Target, template: usize, arguments: Arguments) -> Outcome {
    let room = if let Target::Buffer(size) = target { size.saturating_sub(1) } else { u64::MAX };
    let output = format(c.call, c.arg(template)?, arguments, room)?;
    if output.overflows() {
        return c.fail(EOVERFLOW);
    }
    output.check_complete()?;
    for &(address, size, count) in &output.counts {
        c.memory_mut().write_uint(address, size, count)?;
    }
    match target {
        Target::Stream(descriptor) => {
            if !put(c, descriptor, &output.kept) {
                return signed(EOF);
            }
        }
        Target::Buffer(0) => {}
        Target::Buffer(_) => c.write_string(c.arg(0)?, &output.kept)?,
        Target::NewBlock => {
            let block = allocate_string(c, &output.kept)?;
            c.set64(c.arg(0)?, block)?;
        }
    }
    done(output.length)
}

fn scan_stream(c: &mut Context, arguments: Arguments) -> Outcome {
    match stream(c, 0)? {
        STDIN => scan(c, Source::StandardInput, c.arg(1)?, arguments),
        _ => c.fail(EBADF),
    }
}

fn put_character(c: &mut Context, descriptor: i32) -> Outcome {
    let byte = c.arg(0)? as u8;
    signed(if put(c, descriptor, &[byte]) { byte.into() } else { EOF })
}

fn puts(c: &mut Context) -> Outcome {
    let mut line = c.string(0)?;
    line.push(b'\n');
    put(c, STDOUT, &line);
    done(line.len() as u64)
}

fn fwrite(c: &mut Context) -> Outcome {
    let [address, size, count] = c.args()?;
    let was_written = put_memory(c, stream(c, 3)?, address, size.saturating_mul(count))?;
    done(if was_written && size > 0 { count } else { 0 })
}

fn perror(c: &mut Context) -> Outcome {
    let mut line = if c.arg(0)? == 0 { Vec::new() } else { c.string(0)? };
    if !line.is_empty() {
        line.extend(b": ");
    }
    line.extend(errno::message(c.call.errno()).bytes().chain([b'\n']));
    put(c, STDERR, &line);
    done(0)
}

fn get_character(c: &mut Context, descriptor: i32) -> Outcome {
    signed(get(c, descriptor, 1, None)?.first().map_or(EOF, |&byte| byte.into()))
}

fn ungetc(c: &mut Context) -> Outcome {
    let character = c.int(0)?;
    if stream(c, 1)? != STDIN || character == EOF || c.state.input.pending.len() >= 4 * BUFFER_BYTES {
        return signed(EOF);
    }
    c.state.input.pending.push_front(character as u8);
    c.state.input.has_ended = false;
    signed(character as u8)
}

fn fgets(c: &mut Context) -> Outcome {
    let (buffer, size) = (c.arg(0)?, c.int(1)?);
    if size < 1 {
        return done(0);
    }
    let line = get(c, stream(c, 2)?, size as u64 - 1, Some(b'\n'))?;
    if line.is_empty() && size > 1 { done(0) } else { c.write_string(buffer, &line).and(done(buffer)) }
}

fn fread(c: &mut Context) -> Outcome {
    let [buffer, size, count] = c.args()?;
    let bytes = get(c, stream(c, 3)?, size.saturating_mul(count), None)?;
    c.memory_mut().write(buffer, &bytes)?;
    done((bytes.len() as u64).checked_div(size).unwrap_or(0))
}

fn get_delimited(c: &mut Context, delimiter: u8, descriptor: i32) -> Outcome {
    /// The size of the first buffer that glibc makes.
    const FIRST_CAPACITY: u64 = 120;

    let [buffer_at, capacity_at] = c.args()?;
    if buffer_at == 0 || capacity_at == 0 {
        return c.fail(EINVAL);
    }
    let line = get(c, descriptor, u64::MAX, Some(delimiter))?;
    let (mut buffer, needed) = (c.get64(buffer_at)?, line.len() as u64 + 1);
    let capacity = if buffer == 0 { 0 } else { c.get64(capacity_at)? };
    if capacity < needed {
        let capacity = needed.max(2 * capacity).max(FIRST_CAPACITY);
        buffer = resize(c, buffer, capacity)?;
        c.set64(buffer_at, buffer)?;
        c.set64(capacity_at, capacity)?;
    }
    if line.is_empty() { signed(EOF) } else { c.write_string(buffer, &line).and(done(needed - 1)) }
}
