//! Reading numbers from text, for `strtol`, `strtod` and `scanf`.

use super::ctype::is_space;
use super::errno::{EINVAL, ERANGE};
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, real, text_limit};
use crate::fault::Fault;
use crate::memory::Memory;

pub(super) const TABLES: &[Table] = &[Table::new("stdlib.h", STDLIB), Table::new("inttypes.h", INTTYPES)];

const STDLIB: &[Row] = &[
    ("int atoi(const char *)", atol),
    ("long atol(const char *)", atol),
    ("long long atoll(const char *)", atol),
    ("double atof(const char *)", |c| to_real(c, 0, Precision::Double)),
    ("long strtol(const char *, char **, int)", strtol),
    ("long long strtoll(const char *, char **, int)", strtol),
    ("unsigned long strtoul(const char *, char **, int)", strtoul),
    ("unsigned long long strtoull(const char *, char **, int)", strtoul),
    ("float strtof(const char *, char **)", |c| to_real(c, c.arg(1)?, Precision::Single)),
    ("double strtod(const char *, char **)", |c| to_real(c, c.arg(1)?, Precision::Double)),
    ("long double strtold(const char *, char **)", |c| to_real(c, c.arg(1)?, Precision::Double)),
];

const INTTYPES: &[Row] = &[
    ("intmax_t strtoimax(const char *, char **, int)", strtol),
    ("uintmax_t strtoumax(const char *, char **, int)", strtoul),
];

/// Gives the byte at an offset, or 0 past the end. It is never asked for a byte beyond a 0.
pub(super) type Peek<'a> = &'a mut dyn FnMut(u64) -> Result<u8, Fault>;

/// A number, and how many bytes it took. No bytes means that there was no number.
#[derive(Default)]
pub(super) struct Parsed<T> {
    pub value: T,
    pub length: u64,
    pub out_of_range: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Single,
    Double,
}

struct Cursor<'a> {
    peek: Peek<'a>,
    at: u64,
}

impl Cursor<'_> {
    fn current(&mut self) -> Result<u8, Fault> {
        if self.at > MAX_TEXT_BYTES { Err(text_limit()) } else { (self.peek)(self.at) }
    }

    /// Takes `word`, in either case, or takes nothing.
    fn take(&mut self, word: &str) -> Result<bool, Fault> {
        let start = self.at;
        for expected in word.bytes() {
            if self.current()?.to_ascii_lowercase() != expected {
                self.at = start;
                return Ok(false);
            }
            self.at += 1;
        }
        Ok(true)
    }

    fn digit(&mut self, base: u32) -> Result<Option<u32>, Fault> {
        let digit = char::from(self.current()?).to_digit(base);
        self.at += u64::from(digit.is_some());
        Ok(digit)
    }

    fn skip_space(&mut self) -> Result<(), Fault> {
        while is_space(self.current()?) {
            self.at += 1;
        }
        Ok(())
    }

    fn is_negative(&mut self) -> Result<bool, Fault> {
        Ok(!self.take("+")? && self.take("-")?)
    }

    /// Takes "0x" if a number follows it.
    fn take_hex_prefix(&mut self, allows_point: bool) -> Result<bool, Fault> {
        let start = self.at;
        let mut found = self.take("0x")?;
        if found && allows_point {
            self.take(".")?;
        }
        found = found && self.current()?.is_ascii_hexdigit();
        self.at = if found { start + 2 } else { start };
        Ok(found)
    }

    /// Takes an exponent that starts with `letter`, if there is one.
    fn exponent(&mut self, letter: &str) -> Result<i64, Fault> {
        let start = self.at;
        if !self.take(letter)? {
            return Ok(0);
        }
        let negative = self.is_negative()?;
        let (first, mut value) = (self.at, 0);
        while let Some(digit) = self.digit(10)? {
            value = (value * 10 + i64::from(digit)).min(1 << 30);
        }
        if self.at == first {
            self.at = start;
        }
        Ok(if negative { -value } else { value })
    }

    /// Takes digits with an optional point among them, and says how many came after the point.
    fn digits_with_point(&mut self, base: u32) -> Result<(Vec<u8>, i64), Fault> {
        let (mut digits, mut point) = (Vec::new(), None);
        loop {
            if let Some(digit) = self.digit(base)? {
                digits.push(digit as u8);
            } else if point.is_none() && self.take(".")? {
                point = Some(digits.len());
            } else {
                let after_point = point.map_or(0, |point| digits.len() - point);
                return Ok((digits, after_point as i64));
            }
        }
    }
}

/// `base` is 0, for C's prefixes, or from 2 to 36.
pub(super) fn integer(peek: Peek, base: u32, is_signed: bool) -> Result<Parsed<u64>, Fault> {
    let mut cursor = Cursor { peek, at: 0 };
    cursor.skip_space()?;
    let negative = cursor.is_negative()?;
    let base = match base {
        0 | 16 if cursor.take_hex_prefix(false)? => 16,
        0 if cursor.current()? == b'0' => 8,
        0 => 10,
        base => base,
    };
    let (first, mut magnitude) = (cursor.at, Some(0u64));
    while let Some(digit) = cursor.digit(base)? {
        magnitude = magnitude.and_then(|sum| sum.checked_mul(base.into())?.checked_add(digit.into()));
    }
    let limit = if is_signed { i64::MAX as u64 + u64::from(negative) } else { u64::MAX };
    let magnitude = magnitude.filter(|&magnitude| magnitude <= limit);
    Ok(Parsed {
        value: magnitude
            .map_or(limit, |magnitude| if negative { magnitude.wrapping_neg() } else { magnitude }),
        length: if cursor.at == first { 0 } else { cursor.at },
        out_of_range: magnitude.is_none(),
    })
}

pub(super) fn floating(peek: Peek, precision: Precision) -> Result<Parsed<f64>, Fault> {
    let mut cursor = Cursor { peek, at: 0 };
    cursor.skip_space()?;
    let negative = cursor.is_negative()?;
    let mut out_of_range = false;
    let magnitude = if cursor.take("infinity")? || cursor.take("inf")? {
        f64::INFINITY
    } else if cursor.take("nan")? {
        f64::from_bits(0x7ff8 << 48)
    } else {
        let is_hex = cursor.take_hex_prefix(true)?;
        let (digits, after_point) = cursor.digits_with_point(if is_hex { 16 } else { 10 })?;
        if digits.is_empty() {
            return Ok(Parsed::default());
        }
        let value = match is_hex {
            true => from_hex(&digits, cursor.exponent("p")? - 4 * after_point, precision),
            false => from_decimal(&digits, cursor.exponent("e")? - after_point, precision),
        };
        let smallest =
            if precision == Precision::Single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        out_of_range = value.is_infinite() || value < smallest && digits.iter().any(|&digit| digit != 0);
        value
    };
    Ok(Parsed { value: if negative { -magnitude } else { magnitude }, length: cursor.at, out_of_range })
}

fn from_decimal(digits: &[u8], exponent: i64, precision: Precision) -> f64 {
    let digits: String = digits.iter().map(|digit| char::from(b'0' + digit)).collect();
    let text = format!("{digits}e{exponent}");
    match precision {
        Precision::Single => text.parse::<f32>().unwrap_or_default().into(),
        Precision::Double => text.parse().unwrap_or_default(),
    }
}

fn from_hex(digits: &[u8], mut exponent: i64, precision: Precision) -> f64 {
    let mut mantissa = 0u64;
    for &digit in digits {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // Digits that do not fit can still break a tie in rounding.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let exponent = exponent.clamp(-4096, 4096) as i32;
    match precision {
        Precision::Single => libm::scalbnf(mantissa as f32, exponent).into(),
        Precision::Double => libm::scalbn(mantissa as f64, exponent),
    }
}

/// The byte at `offset` of the string at `text`.
pub(super) fn byte_of(memory: &Memory, text: u64, offset: u64) -> Result<u8, Fault> {
    memory.character_at(text.wrapping_add(offset))
}

fn finish<T>(c: &mut Context, text: u64, end: u64, parsed: Parsed<T>) -> Result<T, Fault> {
    if parsed.out_of_range {
        c.call.set_errno(ERANGE);
    }
    c.set64_if_wanted(end, text + parsed.length)?;
    Ok(parsed.value)
}

fn to_integer(c: &mut Context, end: u64, base: i32, is_signed: bool) -> Outcome {
    let text = c.arg(0)?;
    if !matches!(base, 0 | 2..=36) {
        c.call.set_errno(EINVAL);
        return done(0);
    }
    let parsed = integer(&mut |offset| byte_of(c.memory(), text, offset), base as u32, is_signed)?;
    done(finish(c, text, end, parsed)?)
}

fn atol(c: &mut Context) -> Outcome {
    to_integer(c, 0, 10, true)
}

fn strtol(c: &mut Context) -> Outcome {
    to_integer(c, c.arg(1)?, c.int(2)?, true)
}

fn strtoul(c: &mut Context) -> Outcome {
    to_integer(c, c.arg(1)?, c.int(2)?, false)
}

fn to_real(c: &mut Context, end: u64, precision: Precision) -> Outcome {
    let text = c.arg(0)?;
    let parsed = floating(&mut |offset| byte_of(c.memory(), text, offset), precision)?;
    real(finish(c, text, end, parsed)?)
}
