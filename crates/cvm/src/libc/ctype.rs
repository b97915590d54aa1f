//! Character classes, in the "C" locale.

use super::{Context, Outcome, Row, Table, done, signed};

pub(super) const TABLES: &[Table] = &[Table::new("ctype.h", ROWS)];

/// A true result is glibc's bit for the class, which programs sometimes print.
const ROWS: &[Row] = &[
    ("int isupper(int)", |c| class(c, 0x100, u8::is_ascii_uppercase)),
    ("int islower(int)", |c| class(c, 0x200, u8::is_ascii_lowercase)),
    ("int isalpha(int)", |c| class(c, 0x400, u8::is_ascii_alphabetic)),
    // gcc does this one inline.
    ("int isdigit(int)", |c| class(c, 1, u8::is_ascii_digit)),
    ("int isxdigit(int)", |c| class(c, 0x1000, u8::is_ascii_hexdigit)),
    ("int isspace(int)", |c| class(c, 0x2000, |&byte| is_space(byte))),
    ("int isprint(int)", |c| class(c, 0x4000, |byte| (b' '..=b'~').contains(byte))),
    ("int isgraph(int)", |c| class(c, 0x8000, u8::is_ascii_graphic)),
    ("int isblank(int)", |c| class(c, 1, |byte| matches!(byte, b' ' | b'\t'))),
    ("int iscntrl(int)", |c| class(c, 2, u8::is_ascii_control)),
    ("int ispunct(int)", |c| class(c, 4, u8::is_ascii_punctuation)),
    ("int isalnum(int)", |c| class(c, 8, u8::is_ascii_alphanumeric)),
    ("int isascii(int)", |c| class(c, 1, u8::is_ascii)),
    ("int toascii(int)", |c| done(c.arg(0)? & 0x7f)),
    ("int tolower(int)", |c| convert(c, u8::to_ascii_lowercase)),
    ("int toupper(int)", |c| convert(c, u8::to_ascii_uppercase)),
];

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn class(c: &Context, bit: u64, is_member: fn(&u8) -> bool) -> Outcome {
    done(if u8::try_from(c.int(0)?).is_ok_and(|byte| is_member(&byte)) { bit } else { 0 })
}

fn convert(c: &Context, change: fn(&u8) -> u8) -> Outcome {
    match c.int(0)? {
        // glibc reads a negative `char`, other than EOF, as the unsigned one.
        character @ (-128..=-2 | 0..=255) => signed(change(&(character as u8))),
        other => signed(other),
    }
}
