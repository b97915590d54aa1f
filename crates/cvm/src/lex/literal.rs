//! The values of integer, character and string literals.

use std::iter::Peekable;
use std::str::Chars;

/// An integer constant, with the type that C gives it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Integer {
    pub value: u64,
    pub unsigned: bool,
    /// 0 for `int`, 1 for `long` and 2 for `long long`.
    pub longs: u8,
}

fn split_radix(spelling: &str) -> (u32, &str) {
    match spelling.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &spelling[2..]),
        [b'0', b'b' | b'B', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    }
}

pub(crate) fn is_floating(spelling: &str) -> bool {
    let (radix, rest) = split_radix(spelling);
    let after_digits = rest.trim_start_matches(|c: char| c.is_digit(radix.max(10)));
    after_digits.starts_with(if radix == 16 { ['.', 'p', 'P'] } else { ['.', 'e', 'E'] })
}

pub(crate) fn integer(spelling: &str) -> Result<Integer, String> {
    let (radix, rest) = split_radix(spelling);
    let (digits, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_digit(radix.max(10))).unwrap_or(rest.len()));
    if digits.is_empty() {
        return Err(format!("the number '{spelling}' has no digits after its prefix"));
    }
    if let Some(digit) = digits.chars().find(|c| !c.is_digit(radix)) {
        let base = if radix == 8 { "octal constant; a leading 0 means base 8" } else { "binary constant" };
        return Err(format!("invalid digit '{digit}' in {base}"));
    }
    let length = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let says_unsigned = length.is_some();
    let longs = match length.unwrap_or(suffix) {
        "" => 0,
        "l" | "L" => 1,
        "ll" | "LL" => 2,
        _ => return Err(format!("invalid suffix '{suffix}' on integer constant")),
    };
    let value = u64::from_str_radix(digits, radix)
        .map_err(|_| format!("integer constant '{spelling}' is too large: it does not fit in 64 bits"))?;
    let largest_int = if says_unsigned || radix != 10 { u32::MAX.into() } else { i32::MAX as u64 };
    let longs = if value > largest_int { longs.max(1) } else { longs };
    let largest_signed = if longs == 0 { i32::MAX as u64 } else { i64::MAX as u64 };
    Ok(Integer { value, unsigned: says_unsigned || value > largest_signed, longs })
}

/// What a literal's prefix asks for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Encoding {
    /// No prefix, or `u8`.
    Narrow,
    Wide,
    Utf16,
    Utf32,
}

pub(crate) fn encoding(spelling: &str) -> Encoding {
    match spelling.as_bytes() {
        [b'L', ..] => Encoding::Wide,
        [b'U', ..] => Encoding::Utf32,
        [b'u', b'"' | b'\'', ..] => Encoding::Utf16,
        _ => Encoding::Narrow,
    }
}

/// The text between a literal's quotes.
pub(crate) fn contents(spelling: &str) -> &str {
    let quoted = spelling.trim_start_matches(['L', 'u', 'U', '8']);
    quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or("")
}

pub(crate) fn character(spelling: &str) -> Result<(i64, Encoding), String> {
    let encoding = encoding(spelling);
    let value = match (encoding, &units(spelling, encoding)?[..]) {
        (_, []) => return Err("empty character constant; the NUL character is written '\\0'".to_owned()),
        (Encoding::Narrow, &[unit]) => (unit as i8).into(),
        (Encoding::Narrow, units) => (units.iter().fold(0, |value, unit| value << 8 | unit) as i32).into(),
        (Encoding::Wide, &[.., unit]) => (unit as i32).into(),
        (_, &[.., unit]) => unit.into(),
    };
    Ok((value, encoding))
}

/// The literal's code units, with no closing NUL. A neighbouring literal may decide the encoding.
pub(crate) fn units(spelling: &str, encoding: Encoding) -> Result<Vec<u32>, String> {
    let mut units = Vec::with_capacity(spelling.len());
    let mut rest = contents(spelling).chars().peekable();
    while let Some(c) = rest.next() {
        let element = if c == '\\' { escape(&mut rest)? } else { Element::Character(c) };
        match (element, encoding) {
            (Element::Unit(unit), Encoding::Narrow) => units.push(unit & 0xff),
            (Element::Unit(unit), Encoding::Utf16) => units.push(unit & 0xffff),
            (Element::Unit(unit), _) => units.push(unit),
            (Element::Character(c), Encoding::Narrow) => {
                units.extend(c.encode_utf8(&mut [0; 4]).bytes().map(u32::from));
            }
            (Element::Character(c), Encoding::Utf16) => {
                units.extend(c.encode_utf16(&mut [0; 2]).iter().copied().map(u32::from));
            }
            (Element::Character(c), _) => units.push(c.into()),
        }
    }
    Ok(units)
}

enum Element {
    Character(char),
    Unit(u32),
}

/// Reads what follows a backslash.
fn escape(rest: &mut Peekable<Chars<'_>>) -> Result<Element, String> {
    if rest.peek().is_some_and(|c| c.is_digit(8)) {
        return Ok(Element::Unit(digits(rest, 8, 3).0));
    }
    Ok(Element::Character(match rest.next().unwrap_or('\\') {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'x' => match digits(rest, 16, usize::MAX) {
            (_, 0) => return Err("\\x needs hexadecimal digits after it".to_owned()),
            (unit, _) => return Ok(Element::Unit(unit)),
        },
        letter @ ('u' | 'U') => {
            let wanted = if letter == 'u' { 4 } else { 8 };
            let (code, count) = digits(rest, 16, wanted);
            char::from_u32(code).filter(|_| count == wanted).ok_or_else(|| {
                format!("\\{letter} needs {wanted} hexadecimal digits that name a Unicode character")
            })?
        }
        other => other,
    }))
}

/// The value of up to `most` digits, and how many there were.
fn digits(rest: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> (u32, usize) {
    let digits = std::iter::from_fn(|| rest.next_if(|c| c.is_digit(radix))?.to_digit(radix));
    digits.take(most).fold((0, 0), |(value, count), digit| (value.wrapping_mul(radix) | digit, count + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_takes_the_first_type_that_holds_it() {
        for (spelling, unsigned, longs) in [
            ("2147483647", false, 0),
            ("2147483648", false, 1),
            ("0x80000000", true, 0),
            ("0x100000000", false, 1),
            ("4294967296u", true, 1),
            ("0xffffffffffffffffLL", true, 2),
            ("0b1lu", true, 1),
        ] {
            let integer = integer(spelling).unwrap();
            assert_eq!((integer.unsigned, integer.longs), (unsigned, longs), "{spelling}");
        }
    }

    #[test]
    fn bad_literals_say_what_is_wrong() {
        for (spelling, problem) in
            [("08", "octal"), ("0x", "no digits"), ("1lul", "suffix"), ("18446744073709551616", "too large")]
        {
            assert!(integer(spelling).unwrap_err().contains(problem), "{spelling}");
        }
        for (spelling, problem) in [("''", "empty"), (r"'\xg'", "hexadecimal"), (r"'\ud800'", "Unicode")] {
            assert!(character(spelling).unwrap_err().contains(problem), "{spelling}");
        }
    }
}
