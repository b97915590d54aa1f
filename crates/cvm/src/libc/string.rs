//! `string.h` and `strings.h`. They work on whole runs of memory, so huge uniform ranges are cheap.

use super::allocation::allocate;
use super::context::read_text;
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, signed, text_limit};
use crate::fault::Fault;
use crate::memory::{Fill, Run};

pub(super) const TABLES: &[Table] = &[Table::new("string.h", STRING), Table::new("strings.h", STRINGS)];

const UNBOUNDED: u64 = u64::MAX;

const STRING: &[Row] = &[
    ("void *memcpy(void *, const void *, size_t)", memcpy),
    ("void *mempcpy(void *, const void *, size_t)", |c| {
        memcpy(c).and(done(c.arg(0)?.wrapping_add(c.arg(2)?)))
    }),
    ("void *memccpy(void *, const void *, int, size_t)", memccpy),
    ("void *memmove(void *, const void *, size_t)", memmove),
    ("void *memset(void *, int, size_t)", memset),
    ("int memcmp(const void *, const void *, size_t)", memcmp),
    ("void *memchr(const void *, int, size_t)", |c| find_first(c, c.arg(2)?)),
    ("void *rawmemchr(const void *, int)", |c| find_first(c, UNBOUNDED)),
    ("void *memrchr(const void *, int, size_t)", |c| find_last(c, c.arg(2)?)),
    ("void *memmem(const void *, size_t, const void *, size_t)", memmem),
    ("size_t strlen(const char *)", strlen),
    ("size_t strnlen(const char *, size_t)", |c| done(c.memory().string_length(c.arg(0)?, c.arg(1)?)?)),
    ("char *strcpy(char *, const char *)", strcpy),
    ("char *stpcpy(char *, const char *)", |c| done(copy_string(c, c.arg(0)?, c.arg(1)?, UNBOUNDED)?)),
    ("char *strncpy(char *, const char *, size_t)", |c| stpncpy(c).and(done(c.arg(0)?))),
    ("char *stpncpy(char *, const char *, size_t)", stpncpy),
    ("char *strcat(char *, const char *)", |c| append(c, UNBOUNDED)),
    ("char *strncat(char *, const char *, size_t)", |c| append(c, c.arg(2)?)),
    ("char *strdup(const char *)", |c| duplicate(c, UNBOUNDED)),
    ("char *strndup(const char *, size_t)", |c| duplicate(c, c.arg(1)?)),
    ("int strcmp(const char *, const char *)", strcmp),
    ("int strcoll(const char *, const char *)", strcmp),
    ("int strncmp(const char *, const char *, size_t)", |c| compare(c, c.arg(2)?, Compared::Strings)),
    ("size_t strxfrm(char *, const char *, size_t)", strxfrm),
    ("char *strchr(const char *, int)", strchr),
    ("char *strchrnul(const char *, int)", |c| done(character_or_end(c)?)),
    ("char *strrchr(const char *, int)", strrchr),
    ("char *strstr(const char *, const char *)", |c| find_string(c, |byte| *byte)),
    ("char *strcasestr(const char *, const char *)", |c| find_string(c, u8::to_ascii_lowercase)),
    ("size_t strspn(const char *, const char *)", |c| done(span(c, c.arg(0)?, true)?)),
    ("size_t strcspn(const char *, const char *)", |c| done(span(c, c.arg(0)?, false)?)),
    ("char *strpbrk(const char *, const char *)", strpbrk),
    ("char *strtok(char *, const char *)", strtok),
    ("char *strtok_r(char *, const char *, char **)", strtok_r),
    ("char *strsep(char **, const char *)", strsep),
];

const STRINGS: &[Row] = &[
    ("int strcasecmp(const char *, const char *)", |c| compare(c, UNBOUNDED, Compared::StringsInAnyCase)),
    ("int strncasecmp(const char *, const char *, size_t)", |c| {
        compare(c, c.arg(2)?, Compared::StringsInAnyCase)
    }),
    ("int bcmp(const void *, const void *, size_t)", memcmp),
    ("void bcopy(const void *, void *, size_t)", |c| {
        let [from, to, length] = c.args()?;
        c.memory_mut().copy(to, from, length).and(done(0))
    }),
    ("void bzero(void *, size_t)", bzero),
    ("void explicit_bzero(void *, size_t)", bzero),
    ("char *index(const char *, int)", strchr),
    ("char *rindex(const char *, int)", strrchr),
];

pub(super) fn memmove(c: &mut Context) -> Outcome {
    let [to, from, length] = c.args()?;
    c.memory_mut().copy(to, from, length).and(done(to))
}

pub(super) fn memcpy(c: &mut Context) -> Outcome {
    let [to, from, length] = c.args()?;
    c.memory_mut().copy(to, from, length)?;
    if to != from && to.abs_diff(from) < length {
        c.note("the source and destination of memcpy overlap, which is undefined: use memmove".into());
    }
    done(to)
}

fn memccpy(c: &mut Context) -> Outcome {
    let [to, from, stop, most] = c.args()?;
    let before = c.memory().scan(from, most, |byte| byte == stop as u8)?;
    c.memory_mut().copy(to, from, most.min(before + 1))?;
    done(if before < most { to + before + 1 } else { 0 })
}

pub(super) fn memset(c: &mut Context) -> Outcome {
    let [to, byte, length] = c.args()?;
    c.memory_mut().fill(to, length, Fill::of(byte as u8)).and(done(to))
}

fn bzero(c: &mut Context) -> Outcome {
    let [to, length] = c.args()?;
    c.memory_mut().fill(to, length, Fill::ZERO).and(done(0))
}

fn length_of(c: &Context, argument: usize) -> Result<u64, Fault> {
    c.memory().string_length(c.arg(argument)?, UNBOUNDED)
}

pub(super) fn strlen(c: &mut Context) -> Outcome {
    done(length_of(c, 0)?)
}

/// Copies up to `most` characters and a terminator, and returns the address of the terminator.
fn copy_string(c: &mut Context, to: u64, from: u64, most: u64) -> Result<u64, Fault> {
    let length = c.memory().string_length(from, most)?;
    c.memory().check(to, length + 1, true)?;
    c.memory_mut().copy(to, from, length)?;
    c.memory_mut().write_uint(to + length, 1, 0)?;
    Ok(to + length)
}

pub(super) fn strcpy(c: &mut Context) -> Outcome {
    let [to, from] = c.args()?;
    copy_string(c, to, from, UNBOUNDED).and(done(to))
}

fn stpncpy(c: &mut Context) -> Outcome {
    let [to, from, size] = c.args()?;
    let length = c.memory().string_length(from, size)?;
    c.memory().check(to, size, true)?;
    c.memory_mut().copy(to, from, length)?;
    c.memory_mut().fill(to + length, size - length, Fill::ZERO).and(done(to + length))
}

fn append(c: &mut Context, most: u64) -> Outcome {
    let [to, from] = c.args()?;
    let length = length_of(c, 0)?;
    copy_string(c, to + length, from, most).and(done(to))
}

fn duplicate(c: &mut Context, most: u64) -> Outcome {
    let from = c.arg(0)?;
    let length = c.memory().string_length(from, most)?;
    match allocate(c, length + 1)? {
        0 => done(0),
        to => copy_string(c, to, from, length).and(done(to)),
    }
}

fn strxfrm(c: &mut Context) -> Outcome {
    let [to, from, size] = c.args()?;
    let length = length_of(c, 1)?;
    c.memory_mut().copy(to, from, size.min(length + 1)).and(done(length))
}

#[derive(Clone, Copy, PartialEq)]
enum Compared {
    Bytes,
    Strings,
    StringsInAnyCase,
}

pub(super) fn memcmp(c: &mut Context) -> Outcome {
    let [left, right, length] = c.args()?;
    c.memory().check(left, length, false)?;
    c.memory().check(right, length, false)?;
    compare(c, length, Compared::Bytes)
}

pub(super) fn strcmp(c: &mut Context) -> Outcome {
    compare(c, UNBOUNDED, Compared::Strings)
}

fn compare(c: &Context, most: u64, compared: Compared) -> Outcome {
    let (memory, [left, right]) = (c.memory(), c.args()?);
    let value = |start: u64, offset: u64, fill: Fill| match compared {
        _ if fill.undefined != 0 => Err(memory.uninitialised_fault(start + offset)),
        Compared::StringsInAnyCase => Ok(i32::from(fill.byte.to_ascii_lowercase())),
        _ => Ok(i32::from(fill.byte)),
    };
    let mut offset = 0;
    while offset < most {
        let run_at = |start: u64| match compared {
            Compared::Bytes => memory.run_at(start + offset, most - offset),
            _ => memory.text_at(start + offset, most - offset),
        };
        let runs = (run_at(left)?, run_at(right)?);
        let length = runs.0.length().min(runs.1.length());
        let distinct = if let (Run::Uniform { .. }, Run::Uniform { .. }) = runs { 1 } else { length };
        for index in 0..distinct {
            let first = value(left, offset + index, runs.0.at(index))?;
            let second = value(right, offset + index, runs.1.at(index))?;
            if first != second || first == 0 && compared != Compared::Bytes {
                return signed(first - second);
            }
        }
        offset += length;
    }
    done(0)
}

fn find_first(c: &Context, most: u64) -> Outcome {
    let [start, wanted] = c.args()?;
    let offset = c.memory().scan(start, most, |byte| byte == wanted as u8)?;
    done(if offset < most { start + offset } else { 0 })
}

fn find_last(c: &Context, length: u64) -> Outcome {
    let [mut address, wanted] = c.args()?;
    let mut found = 0;
    for run in c.memory().runs(address, length)? {
        let index = match run {
            Run::Uniform { fill, length } => (fill.byte == wanted as u8).then_some(length - 1),
            Run::Bytes { bytes, .. } => {
                bytes.iter().rposition(|&byte| byte == wanted as u8).map(|at| at as u64)
            }
        };
        found = index.map_or(found, |index| address + index);
        address += run.length();
    }
    done(found)
}

fn character_or_end(c: &Context) -> Result<u64, Fault> {
    let [start, wanted] = c.args()?;
    Ok(start + c.memory().scan(start, UNBOUNDED, |byte| byte == 0 || byte == wanted as u8)?)
}

fn strchr(c: &mut Context) -> Outcome {
    let address = character_or_end(c)?;
    done(if c.memory().character_at(address)? == c.arg(1)? as u8 { address } else { 0 })
}

fn strrchr(c: &mut Context) -> Outcome {
    let length = length_of(c, 0)?;
    if c.arg(1)? as u8 == 0 { done(c.arg(0)? + length) } else { find_last(c, length) }
}

/// Goes through `str` because its search takes linear time on any input.
fn search(haystack: &[u8], needle: &[u8], fold: fn(&u8) -> u8) -> Option<u64> {
    let [haystack, needle] =
        [haystack, needle].map(|bytes| bytes.iter().map(fold).map(char::from).collect::<String>());
    haystack.find(&needle).map(|at| haystack[..at].chars().count() as u64)
}

fn memmem(c: &mut Context) -> Outcome {
    let [haystack, haystack_length, needle, needle_length] = c.args()?;
    if haystack_length.max(needle_length) > MAX_TEXT_BYTES {
        return Err(text_limit());
    }
    let (text, needle) =
        (c.memory().read(haystack, haystack_length)?, c.memory().read(needle, needle_length)?);
    done(search(&text, &needle, |byte| *byte).map_or(0, |offset| haystack + offset))
}

/// Reads more and more of the haystack, so that an early match does not pay for all of it.
fn find_string(c: &Context, fold: fn(&u8) -> u8) -> Outcome {
    let (haystack, needle) = (c.arg(0)?, c.string(1)?);
    let mut window = 64 + needle.len() as u64;
    loop {
        let text = read_text(c.memory(), haystack, window)?;
        match search(&text, &needle, fold) {
            Some(offset) => return done(haystack + offset),
            None if (text.len() as u64) < window => return done(0),
            None => window *= 2,
        }
    }
}

/// How many characters at `start` are (or are not) among those of the second argument.
fn span(c: &Context, start: u64, among: bool) -> Result<u64, Fault> {
    let mut listed = [false; 256];
    c.string(1)?.into_iter().for_each(|byte| listed[usize::from(byte)] = true);
    c.memory().scan(start, UNBOUNDED, |byte| byte == 0 || listed[usize::from(byte)] != among)
}

/// The first delimiter at or after `start`, if there is one, and else the end of the string.
fn delimiter(c: &Context, start: u64) -> Result<(u64, bool), Fault> {
    let address = span(c, start, false)? + start;
    Ok((address, c.memory().character_at(address)? != 0))
}

fn strpbrk(c: &mut Context) -> Outcome {
    let (address, found) = delimiter(c, c.arg(0)?)?;
    done(if found { address } else { 0 })
}

/// Cuts off the first token at `start`. Returns it, or NULL, and where to go on.
fn cut_token(c: &mut Context, start: u64) -> Result<(u64, u64), Fault> {
    let token = span(c, start, true)? + start;
    match delimiter(c, token)? {
        (end, true) => c.memory_mut().write_uint(end, 1, 0).and(Ok((token, end + 1))),
        (end, false) => Ok((if end == token { 0 } else { token }, end)),
    }
}

fn strtok(c: &mut Context) -> Outcome {
    let start = c.arg(0)?;
    let (token, rest) = cut_token(c, if start == 0 { c.state.next_token } else { start })?;
    c.state.next_token = rest;
    done(token)
}

fn strtok_r(c: &mut Context) -> Outcome {
    let [start, _, saved] = c.args()?;
    let (token, rest) = cut_token(c, if start == 0 { c.get64(saved)? } else { start })?;
    c.set64(saved, rest).and(done(token))
}

fn strsep(c: &mut Context) -> Outcome {
    let saved = c.arg(0)?;
    let token = c.get64(saved)?;
    if token != 0 {
        let (end, found) = delimiter(c, token)?;
        if found {
            c.memory_mut().write_uint(end, 1, 0)?;
        }
        c.set64(saved, if found { end + 1 } else { 0 })?;
    }
    done(token)
}
