//! The `scanf` family's formats.

use super::allocation::allocate_string;
use super::context::read_text;
use super::ctype::is_space;
use super::format::{Arguments, Template};
use super::numbers::{self, Precision};
use super::streams;
use super::{Context, MAX_TEXT_BYTES, Outcome, signed, text_limit};
use crate::fault::Fault;
use crate::host::{Flow, Obstacle};
use crate::memory::Fill;

#[derive(Clone, Copy)]
pub(super) enum Source {
    String(u64),
    Stream(u64),
}

/// Why a directive did not match.
enum Failure {
    EndOfInput,
    Mismatch,
    Fault(Fault),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure::Fault(fault)
    }
}

enum Scanned {
    Integer(u64),
    Real(f64),
    Characters(Vec<u8>),
    String(Vec<u8>),
}

struct Scanner<'a, 'b, 'call> {
    c: &'a mut Context<'b, 'call>,
    source: Source,
    consumed: u64,
    arguments: Arguments,
    next_argument: usize,
    assigned: i32,
    /// Set once the stream has nothing more for now. The scan then sees an end, and is started again later.
    pause: Option<Flow>,
}

impl Scanner<'_, '_, '_> {
    fn peek(&mut self, ahead: u64) -> Result<Option<u8>, Fault> {
        match self.source {
            _ if self.consumed > MAX_TEXT_BYTES => Err(text_limit()),
            Source::String(text) => Ok(Some(numbers::byte_of(self.c.memory(), text, self.consumed + ahead)?)
                .filter(|&byte| byte != 0)),
            Source::Stream(_) if self.pause.is_some() => Ok(None),
            Source::Stream(file) => {
                streams::peek(self.c, file, self.consumed + ahead).or_else(|obstacle: Obstacle| {
                    self.pause = Some(obstacle.into_flow(self.c.call, -1)?);
                    Ok(None)
                })
            }
        }
    }

    fn consume(&mut self, count: u64) {
        self.consumed += count;
    }

    fn take_while(&mut self, most: u64, accepts: &dyn Fn(u8) -> bool) -> Result<Vec<u8>, Fault> {
        let mut taken = Vec::new();
        while (taken.len() as u64) < most
            && let Some(byte) = self.peek(0)?.filter(|&byte| accepts(byte))
        {
            taken.push(byte);
            self.consume(1);
        }
        Ok(taken)
    }

    fn skip_space(&mut self) -> Result<(), Fault> {
        self.take_while(u64::MAX, &is_space).map(drop)
    }

    fn literal(&mut self, expected: u8) -> Result<(), Failure> {
        if self.peek(0)?.ok_or(Failure::EndOfInput)? != expected {
            return Err(Failure::Mismatch);
        }
        self.consume(1);
        Ok(())
    }

    fn number(&mut self, letter: u8, width: u64, size: u8) -> Result<(Scanned, u64), Fault> {
        let peek = &mut |ahead| Ok(if ahead < width { self.peek(ahead)?.unwrap_or(0) } else { 0 });
        let (base, is_signed) = match letter {
            b'd' => (10, true),
            b'i' => (0, true),
            b'u' => (10, false),
            b'o' => (8, false),
            b'x' | b'p' => (16, false),
            _ => {
                let parsed =
                    numbers::floating(peek, if size < 8 { Precision::Single } else { Precision::Double })?;
                return Ok((Scanned::Real(parsed.value), parsed.length));
            }
        };
        let parsed = numbers::integer(peek, base, is_signed)?;
        Ok((Scanned::Integer(parsed.value), parsed.length))
    }

    fn value(
        &mut self,
        letter: u8,
        width: Option<u64>,
        size: u8,
        template: &mut Template,
    ) -> Result<Scanned, Failure> {
        if !matches!(letter, b'c' | b'[') {
            self.skip_space()?;
        }
        self.peek(0)?.ok_or(Failure::EndOfInput)?;
        let (start, most) = (self.consumed, width.unwrap_or(u64::MAX));
        let value = match letter {
            b'c' | b's' | b'[' if size == 8 => {
                return Err(Fault::unmodelled("wide characters in scanf").into());
            }
            b'c' => Scanned::Characters(self.take_while(width.unwrap_or(1), &|_| true)?),
            b's' => Scanned::String(self.take_while(most, &|byte| !is_space(byte))?),
            b'[' => {
                let set = character_set(template).ok_or(Failure::Mismatch)?;
                Scanned::String(self.take_while(most, &|byte| set[usize::from(byte)])?)
            }
            _ if b"diuoxXpaAeEfFgG".contains(&letter) => {
                let (value, length) = self.number(letter.to_ascii_lowercase(), most, size)?;
                self.consume(length);
                value
            }
            _ => return Err(Failure::Mismatch),
        };
        if self.consumed == start { Err(Failure::Mismatch) } else { Ok(value) }
    }

    /// Reads one conversion, whose `%` has been taken.
    fn conversion(&mut self, template: &mut Template) -> Result<(), Failure> {
        let position = template.position();
        let is_dropped = template.take(b'*');
        let width = template.number().filter(|&width| width > 0);
        let allocates = template.take(b'm');
        let size = template.size();
        let letter = template.next().ok_or(Failure::Mismatch)?;
        let value = match letter {
            b'%' => {
                self.skip_space()?;
                return self.literal(b'%');
            }
            b'n' => Scanned::Integer(self.consumed),
            _ => self.value(letter, width, size, template)?,
        };
        if !is_dropped && self.pause.is_none() {
            let target = self.arguments.get(self.c.call, position.unwrap_or(self.next_argument))?;
            self.next_argument += 1;
            store(self.c, target, value, if letter == b'p' { 8 } else { size }, allocates)?;
            self.assigned += i32::from(letter != b'n');
        }
        Ok(())
    }

    fn directives(&mut self, mut template: Template) -> Result<(), Failure> {
        while let Some(byte) = template.next() {
            match byte {
                b'%' => self.conversion(&mut template)?,
                _ if is_space(byte) => self.skip_space()?,
                _ => self.literal(byte)?,
            }
        }
        Ok(())
    }
}

fn store(c: &mut Context, target: u64, value: Scanned, size: u8, allocates: bool) -> Result<(), Fault> {
    match value {
        Scanned::Integer(value) => c.memory_mut().write_uint(target, size.min(8), value),
        Scanned::Real(value) if size < 8 => c.set32(target, (value as f32).to_bits()),
        Scanned::Real(value) => {
            c.memory_mut().fill(target, size.into(), Fill::ZERO)?;
            c.set64(target, value.to_bits())
        }
        Scanned::Characters(text) | Scanned::String(text) if allocates => {
            let block = allocate_string(c, &text)?;
            c.set64(target, block)
        }
        Scanned::Characters(text) => c.memory_mut().write(target, &text),
        Scanned::String(text) => c.write_string(target, &text),
    }
}

/// Reads a set whose `[` has been taken; None if it is not closed.
fn character_set(template: &mut Template) -> Option<[bool; 256]> {
    let is_negated = template.take(b'^');
    let mut set = [is_negated; 256];
    loop {
        let first = template.next()?;
        let last = match *template.0 {
            [b'-', last, ..] if last != b']' && last >= first => {
                template.0 = &template.0[2..];
                last
            }
            _ => first,
        };
        set[usize::from(first)..=usize::from(last)].fill(!is_negated);
        if template.take(b']') {
            return Some(set);
        }
    }
}

pub(super) fn scan(c: &mut Context, source: Source, template: u64, arguments: Arguments) -> Outcome {
    let text = read_text(c.memory(), template, u64::MAX)?;
    let mut scanner =
        Scanner { c, source, consumed: 0, arguments, next_argument: 0, assigned: 0, pause: None };
    let outcome = scanner.directives(Template(&text));
    let Scanner { consumed, assigned, pause, .. } = scanner;
    if let (Source::Stream(file), None) = (source, &pause) {
        streams::take(c, file, consumed);
    }
    match (outcome, pause) {
        (Err(Failure::Fault(fault)), _) => Err(fault),
        (_, Some(pause)) => Ok(pause),
        (Err(Failure::EndOfInput), _) if assigned == 0 => signed(-1),
        _ => signed(assigned),
    }
}
