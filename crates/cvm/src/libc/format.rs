//! The `printf` family's formats.

use super::context::read_text;
use super::{MAX_TEXT_BYTES, errno, format_float, text_limit};
use crate::fault::Fault;
use crate::host::Call;

/// Where the variable arguments of a call are.
#[derive(Clone, Copy)]
pub(super) enum Arguments {
    /// In the call itself, from this index on.
    Direct(usize),
    /// In the `va_list` at this address, whose first word points to 8-byte slots.
    List(u64),
}

impl Arguments {
    pub(super) fn get(self, call: &Call, index: usize) -> Result<u64, Fault> {
        match self {
            Arguments::Direct(first) => call.arg(first.saturating_add(index)),
            Arguments::List(list) => {
                let slots = call.memory().read_uint(list, 8)?;
                call.memory().read_uint(slots.wrapping_add(8 * index as u64), 8)
            }
        }
    }
}

/// Keeps the start of the text and only counts the rest, so that a huge width costs nothing.
pub(super) struct Output {
    pub kept: Vec<u8>,
    pub length: u64,
    room: u64,
    /// What `%n` asked for: address, size and value.
    pub counts: Vec<(u64, u8, u64)>,
}

impl Output {
    fn spare(&self, wanted: u64) -> usize {
        wanted.min(self.room.min(MAX_TEXT_BYTES) - self.kept.len() as u64) as usize
    }

    fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(&bytes[..self.spare(bytes.len() as u64)]);
        self.length += bytes.len() as u64;
    }

    fn pad(&mut self, byte: u8, count: u64) {
        self.kept.resize(self.kept.len() + self.spare(count), byte);
        self.length += count;
    }

    /// Whether the length is past what the `int` result can say.
    pub(super) fn overflows(&self) -> bool {
        self.length > i32::MAX as u64
    }

    /// Fails if some of the text that was wanted has been dropped.
    pub(super) fn check_complete(&self) -> Result<(), Fault> {
        if self.length.min(self.room) > MAX_TEXT_BYTES { Err(text_limit()) } else { Ok(()) }
    }
}

/// One conversion: `%`, flags, width, precision, size and letter.
#[derive(Default)]
pub(super) struct Spec {
    left: bool,
    zero: bool,
    plus: bool,
    space: bool,
    pub alternate: bool,
    width: u64,
    pub precision: Option<u64>,
    pub letter: u8,
}

impl Spec {
    pub(super) fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        }
    }
}

/// A converted value, in the order it is printed. Runs of zeros are counts.
#[derive(Default)]
pub(super) struct Field {
    pub prefix: String,
    pub leading_zeros: u64,
    pub body: Vec<u8>,
    pub trailing_zeros: u64,
    pub suffix: String,
    /// Whether the `0` flag applies.
    pub pads_with_zeros: bool,
}

impl Field {
    fn text(body: impl Into<Vec<u8>>) -> Field {
        Field { body: body.into(), ..Field::default() }
    }

    fn print(&self, spec: &Spec, output: &mut Output) {
        let text = (self.prefix.len() + self.body.len() + self.suffix.len()) as u64;
        let gap = spec.width.saturating_sub(text + self.leading_zeros + self.trailing_zeros);
        let (before, zeros, after) = match (spec.left, spec.zero && self.pads_with_zeros) {
            (true, _) => (0, 0, gap),
            (false, true) => (0, gap, 0),
            (false, false) => (gap, 0, 0),
        };
        output.pad(b' ', before);
        output.push(self.prefix.as_bytes());
        output.pad(b'0', zeros + self.leading_zeros);
        output.push(&self.body);
        output.pad(b'0', self.trailing_zeros);
        output.push(self.suffix.as_bytes());
        output.pad(b' ', after);
    }
}

/// What is left of a format string.
pub(super) struct Template<'a>(pub &'a [u8]);

impl Template<'_> {
    pub(super) fn next(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub(super) fn take(&mut self, wanted: u8) -> bool {
        self.0.first() == Some(&wanted) && self.next().is_some()
    }

    pub(super) fn number(&mut self) -> Option<u64> {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            number = Some((number.unwrap_or(0) * 10 + u64::from(digit - b'0')).min(1 << 31));
            self.0 = rest;
        }
        number
    }

    /// Takes `N$`, and returns the index of that argument.
    pub(super) fn position(&mut self) -> Option<usize> {
        let start = self.0;
        let position = self.number().filter(|&number| number > 0 && self.take(b'$'));
        if position.is_none() {
            self.0 = start;
        }
        position.map(|number| number as usize - 1)
    }

    /// Takes a length modifier, and returns the size it stands for: 16 for `L`.
    pub(super) fn size(&mut self) -> u8 {
        let (size, letters) = match self.0 {
            [b'h', b'h', ..] => (1, 2),
            [b'h', ..] => (2, 1),
            [b'l', b'l', ..] => (8, 2),
            [b'l' | b'q' | b'j' | b'z' | b'Z' | b't', ..] => (8, 1),
            [b'L', ..] => (16, 1),
            _ => (4, 0),
        };
        self.0 = &self.0[letters..];
        size
    }
}

struct Formatter<'a, 'call> {
    call: &'a Call<'call>,
    template: Template<'a>,
    arguments: Arguments,
    next_argument: usize,
    output: Output,
}

impl Formatter<'_, '_> {
    fn argument(&mut self, position: Option<usize>) -> Result<u64, Fault> {
        let index = position.unwrap_or(self.next_argument);
        self.next_argument += usize::from(position.is_none());
        self.arguments.get(self.call, index)
    }

    /// A width or a precision, written out or given as `*`.
    fn amount(&mut self) -> Result<i64, Fault> {
        if !self.template.take(b'*') {
            return Ok(self.template.number().unwrap_or(0) as i64);
        }
        let position = self.template.position();
        Ok((self.argument(position)? as i32).into())
    }

    fn spec(&mut self) -> Result<Spec, Fault> {
        let mut spec = Spec::default();
        loop {
            match self.template.0.first() {
                Some(b'-') => spec.left = true,
                Some(b'0') => spec.zero = true,
                Some(b'+') => spec.plus = true,
                Some(b' ') => spec.space = true,
                Some(b'#') => spec.alternate = true,
                // The "C" locale does not group digits.
                Some(b'\'') => {}
                _ => break,
            }
            self.template.next();
        }
        let width = self.amount()?;
        spec.left |= width < 0;
        spec.width = width.unsigned_abs();
        if self.template.take(b'.') {
            spec.precision = u64::try_from(self.amount()?).ok();
        }
        Ok(spec)
    }

    /// Prints one conversion, whose `%` has been taken.
    fn conversion(&mut self) -> Result<(), Fault> {
        let source = self.template.0;
        let position = self.template.position();
        let mut spec = self.spec()?;
        let size = self.template.size().min(8);
        spec.letter = self.template.next().unwrap_or(0);
        let most = spec.precision.unwrap_or(u64::MAX);
        let field = match spec.letter {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' => integer(&spec, self.argument(position)?, size),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                format_float::field(&spec, f64::from_bits(self.argument(position)?))
            }
            b'c' | b's' if size == 8 => return Err(Fault::unmodelled("wide characters in printf")),
            b'c' => Field::text([self.argument(position)? as u8]),
            b's' => match self.argument(position)? {
                0 => Field::text(if most < 6 { "" } else { "(null)" }),
                address => Field::text(read_text(self.call.memory(), address, most)?),
            },
            b'p' => match self.argument(position)? {
                0 => Field::text("(nil)"),
                address => integer(&Spec { alternate: true, ..spec }, address, 8),
            },
            b'm' => {
                let message = errno::message(self.call.errno());
                Field::text(&message[..most.min(message.len() as u64) as usize])
            }
            b'n' => {
                let address = self.argument(position)?;
                self.output.counts.push((address, size, self.output.length));
                return Ok(());
            }
            letter => {
                // glibc prints what it does not understand.
                self.output.push(b"%");
                if letter != b'%' {
                    self.output.push(&source[..source.len() - self.template.0.len()]);
                }
                return Ok(());
            }
        };
        field.print(&spec, &mut self.output);
        Ok(())
    }
}

fn integer(spec: &Spec, argument: u64, size: u8) -> Field {
    let unused = 64 - 8 * u32::from(size);
    let (sign, value) = match (spec.letter, (argument << unused) as i64 >> unused) {
        (b'd' | b'i', value) => (spec.sign(value < 0), value.unsigned_abs()),
        (b'p', _) => (spec.sign(false), argument),
        _ => ("", argument << unused >> unused),
    };
    let (radix, digits) = match spec.letter {
        _ if value == 0 && spec.precision == Some(0) => ("", String::new()),
        b'o' => ("", format!("{value:o}")),
        b'x' | b'p' => ("0x", format!("{value:x}")),
        b'X' => ("0X", format!("{value:X}")),
        b'b' => ("0b", format!("{value:b}")),
        _ => ("", value.to_string()),
    };
    let needs_octal_zero = spec.alternate && spec.letter == b'o' && !digits.starts_with('0');
    Field {
        prefix: if spec.alternate && value != 0 { [sign, radix].concat() } else { sign.into() },
        leading_zeros: spec
            .precision
            .unwrap_or(0)
            .saturating_sub(digits.len() as u64)
            .max(needs_octal_zero.into()),
        pads_with_zeros: spec.precision.is_none(),
        ..Field::text(digits)
    }
}

/// Formats the string at `template`, keeping the first `room` bytes.
pub(super) fn format(call: &Call, template: u64, arguments: Arguments, room: u64) -> Result<Output, Fault> {
    let text = read_text(call.memory(), template, u64::MAX)?;
    let output = Output { kept: Vec::new(), length: 0, room, counts: Vec::new() };
    let mut formatter = Formatter { call, template: Template(&text), arguments, next_argument: 0, output };
    while !formatter.template.0.is_empty() && !formatter.output.overflows() {
        let rest = formatter.template.0;
        let (plain, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'%').unwrap_or(rest.len()));
        formatter.output.push(plain);
        formatter.template = Template(rest);
        if formatter.template.take(b'%') {
            formatter.conversion()?;
        }
    }
    Ok(formatter.output)
}

impl Call<'_> {
    /// Formats as `printf` does, with the format string at argument `first` and its values after it.
    pub fn format(&self, first: usize) -> Result<Vec<u8>, Fault> {
        let output = format(self, self.arg(first)?, Arguments::Direct(first + 1), u64::MAX)?;
        output.check_complete()?;
        Ok(output.kept)
    }
}
