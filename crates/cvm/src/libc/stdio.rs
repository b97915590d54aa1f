//! Reading and printing text. Output is not buffered, so it shows as each step runs.

use super::allocation::{allocate_string, resize};
use super::errno::{self, EINVAL, EOVERFLOW};
use super::format::Arguments::{self, Direct, List};
use super::format::format;
use super::scan::{Source, scan};
use super::streams::{EOF, STDERR, STDIN, STDOUT, attempt, get, put, stream, write_all};
use super::{Context, Outcome, Row, Table, done};
use crate::host::{Flow, Obstacle};

pub(super) const TABLES: &[Table] = &[
    Table::new("stdio.h", ON_STRINGS),
    Table::system_calls("stdio.h", ON_STREAMS),
    Table::system_calls("err.h", WARNINGS),
];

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
    ("int dprintf(int, const char *, ...)", |c| print(c, Target::Descriptor, 1, Direct(2))),
    ("int vdprintf(int, const char *, va_list)", |c| print(c, Target::Descriptor, 1, List(c.arg(2)?))),
    ("int scanf(const char *, ...)", |c| scan(c, Source::Stream(STDIN), c.arg(0)?, Direct(1))),
    ("int vscanf(const char *, va_list)", |c| scan(c, Source::Stream(STDIN), c.arg(0)?, List(c.arg(1)?))),
    ("int fscanf(FILE *, const char *, ...)", |c| scan_stream(c, Direct(2))),
    ("int vfscanf(FILE *, const char *, va_list)", |c| scan_stream(c, List(c.arg(2)?))),
    ("int putchar(int)", |c| put_character(c, STDOUT)),
    ("int putc(int, FILE *)", |c| put_character(c, stream(c, 1)?)),
    ("int fputc(int, FILE *)", |c| put_character(c, stream(c, 1)?)),
    ("int puts(const char *)", puts),
    ("int fputs(const char *, FILE *)", |c| {
        attempt(c, EOF, |c| put(c, stream(c, 1)?, &c.string(0)?).and(Ok(1)))
    }),
    ("size_t fwrite(const void *, size_t, size_t, FILE *)", |c| attempt(c, 0, fwrite)),
    ("void perror(const char *)", perror),
    ("int getchar(void)", |c| get_character(c, STDIN)),
    ("int getc(FILE *)", |c| get_character(c, stream(c, 0)?)),
    ("int fgetc(FILE *)", |c| get_character(c, stream(c, 0)?)),
    ("char *fgets(char *, int, FILE *)", |c| attempt(c, 0, fgets)),
    ("size_t fread(void *, size_t, size_t, FILE *)", |c| attempt(c, 0, fread)),
    ("ssize_t getline(char **, size_t *, FILE *)", |c| {
        attempt(c, EOF, |c| get_delimited(c, b'\n', stream(c, 2)?))
    }),
    ("ssize_t getdelim(char **, size_t *, int, FILE *)", |c| {
        attempt(c, EOF, |c| get_delimited(c, c.arg(2)? as u8, stream(c, 3)?))
    }),
];

const WARNINGS: &[Row] = &[
    ("void warn(const char *, ...)", |c| warn(c, 0, true)),
    ("void warnx(const char *, ...)", |c| warn(c, 0, false)),
    ("_Noreturn void err(int, const char *, ...)", |c| warn_and_exit(c, true)),
    ("_Noreturn void errx(int, const char *, ...)", |c| warn_and_exit(c, false)),
];

/// Where formatted text goes. All but the first use the call's first argument.
#[derive(Clone, Copy)]
enum Target {
    Stream(u64),
    Descriptor,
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
        Target::Stream(file) => {
            return attempt(c, EOF, |c| put(c, file, &output.kept).and(Ok(output.length)));
        }
        Target::Descriptor => return attempt(c, EOF, |c| write_all(c, c.int(0)?, &output.kept)),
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
    scan(c, Source::Stream(stream(c, 0)?), c.arg(1)?, arguments)
}

fn put_character(c: &mut Context, file: u64) -> Outcome {
    let byte = c.arg(0)? as u8;
    attempt(c, EOF, |c| put(c, file, &[byte]).and(Ok(byte.into())))
}

fn puts(c: &mut Context) -> Outcome {
    let mut line = c.string(0)?;
    line.push(b'\n');
    attempt(c, EOF, |c| put(c, STDOUT, &line).and(Ok(line.len() as u64)))
}

fn fwrite(c: &mut Context) -> Result<u64, Obstacle> {
    let [address, size, count] = c.args()?;
    put(c, stream(c, 3)?, &c.bytes(address, size.saturating_mul(count))?)?;
    Ok(if size > 0 { count } else { 0 })
}

/// Prints the parts to standard error as one line, with colons between them.
fn complain(c: &mut Context, parts: impl IntoIterator<Item = Option<Vec<u8>>>) -> Outcome {
    let mut line = parts.into_iter().flatten().collect::<Vec<_>>().join(&b": "[..]);
    line.push(b'\n');
    attempt(c, 0, |c| put(c, STDERR, &line).and(Ok(0)))
}

fn perror(c: &mut Context) -> Outcome {
    let subject = (c.arg(0)? != 0).then(|| c.string(0)).transpose()?.filter(|subject| !subject.is_empty());
    complain(c, [subject, Some(errno::message(c.call.errno()).into())])
}

fn warn(c: &mut Context, template: usize, with_errno: bool) -> Outcome {
    let message = match c.arg(template)? {
        0 => None,
        address => Some(format(c.call, address, Direct(template + 1), u64::MAX)?.kept),
    };
    let program = c.state.program_name.as_bytes().to_vec();
    complain(c, [Some(program), message, with_errno.then(|| errno::message(c.call.errno()).into())])
}

fn warn_and_exit(c: &mut Context, with_errno: bool) -> Outcome {
    let function = crate::program::address_of(c.call.program().exit);
    match warn(c, 1, with_errno)? {
        Flow::Return(_) => Ok(Flow::Call { function, arguments: vec![c.arg(0)?], phase: 0 }),
        flow => Ok(flow),
    }
}

fn get_character(c: &mut Context, file: u64) -> Outcome {
    attempt(c, EOF, |c| Ok(get(c, file, 1, None)?.first().map_or(EOF as u64, |&byte| byte.into())))
}

fn fgets(c: &mut Context) -> Result<u64, Obstacle> {
    let (buffer, size) = (c.arg(0)?, c.int(1)?);
    if size < 1 {
        return Ok(0);
    }
    let line = get(c, stream(c, 2)?, size as u64 - 1, Some(b'\n'))?;
    Ok(if line.is_empty() && size > 1 { 0 } else { c.write_string(buffer, &line).and(Ok(buffer))? })
}

fn fread(c: &mut Context) -> Result<u64, Obstacle> {
    let [buffer, size, count] = c.args()?;
    let bytes = get(c, stream(c, 3)?, size.saturating_mul(count), None)?;
    c.memory_mut().write(buffer, &bytes)?;
    Ok((bytes.len() as u64).checked_div(size).unwrap_or(0))
}

fn get_delimited(c: &mut Context, delimiter: u8, file: u64) -> Result<u64, Obstacle> {
    /// The size of the first buffer that glibc makes.
    const FIRST_CAPACITY: u64 = 120;

    let [buffer_at, capacity_at] = c.args()?;
    if buffer_at == 0 || capacity_at == 0 {
        return Err(Obstacle::Errno(EINVAL));
    }
    let line = get(c, file, u64::MAX, Some(delimiter))?;
    let (mut buffer, needed) = (c.get64(buffer_at)?, line.len() as u64 + 1);
    let capacity = if buffer == 0 { 0 } else { c.get64(capacity_at)? };
    if capacity < needed {
        let capacity = needed.max(2 * capacity).max(FIRST_CAPACITY);
        buffer = resize(c, buffer, capacity)?;
        c.set64(buffer_at, buffer)?;
        c.set64(capacity_at, capacity)?;
    }
    Ok(if line.is_empty() { EOF as u64 } else { c.write_string(buffer, &line).and(Ok(needed - 1))? })
}
