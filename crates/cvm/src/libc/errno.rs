//! Error numbers and their messages.

use super::{Context, Outcome, Table, done, signed};

pub(super) const EPERM: i32 = 1;
pub(super) const ESRCH: i32 = 3;
pub(super) const EBADF: i32 = 9;
pub(super) const EAGAIN: i32 = 11;
pub(super) const ENOMEM: i32 = 12;
pub(super) const EBUSY: i32 = 16;
pub(super) const EINVAL: i32 = 22;
pub(super) const ENOTTY: i32 = 25;
pub(super) const EDOM: i32 = 33;
pub(super) const ERANGE: i32 = 34;
pub(super) const EDEADLK: i32 = 35;
pub(super) const EOVERFLOW: i32 = 75;
pub(super) const ETIMEDOUT: i32 = 110;

/// One line for each number, from 0.
const MESSAGES: &str = include_str!("errno_messages.txt");

pub(super) const TABLES: &[Table] = &[
    Table::new("errno.h", &[("int *__errno_location(void)", |c| done(c.call.errno_address()?))]),
    Table::new(
        "string.h",
        &[
            ("char *strerror(int)", strerror),
            ("const char *strerrorname_np(int)", name),
            ("int __xpg_strerror_r(int, char *, size_t)", posix_strerror_r),
        ],
    ),
];

fn known_message(error: i32) -> Option<&'static str> {
    MESSAGES.lines().nth(usize::try_from(error).ok()?)
}

pub(super) fn message(error: i32) -> String {
    known_message(error).map_or_else(|| format!("Unknown error {error}"), String::from)
}

fn strerror(c: &mut Context) -> Outcome {
    let error = c.int(0)?;
    if let Some(text) = known_message(error) {
        return done(c.static_string(text)?);
    }
    let buffer = c.static_buffer("the result of strerror", 32)?;
    c.write_string(buffer, message(error).as_bytes())?;
    done(buffer)
}

fn name(c: &mut Context) -> Outcome {
    let number = c.int(0)?.to_string();
    let mut definitions =
        include_str!("../../include/errno.h").lines().filter_map(|line| line.strip_prefix("#define "));
    match definitions.find_map(|definition| definition.split_once(' ').filter(|(_, value)| *value == number))
    {
        Some((name, _)) => done(c.static_string(name)?),
        None if number == "0" => done(c.static_string("0")?),
        None => done(0),
    }
}

fn posix_strerror_r(c: &mut Context) -> Outcome {
    let [error, buffer, size] = c.args()?;
    let text = message(error as i32);
    if size > 0 {
        c.write_string(buffer, &text.as_bytes()[..(size - 1).min(text.len() as u64) as usize])?;
    }
    match known_message(error as i32) {
        None => signed(EINVAL),
        Some(_) if size <= text.len() as u64 => signed(ERANGE),
        Some(_) => done(0),
    }
}
