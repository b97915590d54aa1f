//! Numbers, characters and strings.

use super::convert::int;
use super::{Parsed, Parser};
use crate::hir::{Expr, ExprKind, GlobalKind};
use crate::lex::TokenKind;
use crate::lex::literal::{self, Encoding};
use crate::source::Span;
use crate::types::{IntKind, Length, TypeId};

fn unit_type(encoding: Encoding) -> IntKind {
    match encoding {
        Encoding::Narrow => IntKind::Char,
        Encoding::Wide => IntKind::Int,
        Encoding::Utf16 => IntKind::UnsignedShort,
        Encoding::Utf32 => IntKind::UnsignedInt,
    }
}

/// Reads `1.8p3`, the part of a hexadecimal floating constant after `0x`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits past the precision matter only to rounding.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    (whole.len() + fraction.len() > 0)
        .then(|| libm::scalbn(mantissa as f64, exponent.clamp(-9999, 9999) as i32))
}

fn floating(spelling: &str) -> Option<(f64, TypeId)> {
    let (digits, ty) = match (spelling.strip_suffix(['f', 'F']), spelling.strip_suffix(['l', 'L'])) {
        (Some(digits), _) => (digits, TypeId::FLOAT),
        (_, Some(digits)) => (digits, TypeId::LONG_DOUBLE),
        _ => (spelling, TypeId::DOUBLE),
    };
    let value = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(digits) => hexadecimal_float(digits)?,
        None => digits.parse().ok()?,
    };
    Some((if ty == TypeId::FLOAT { f64::from(value as f32) } else { value }, ty))
}

impl Parser<'_> {
    pub(super) fn number(&mut self, spelling: &str) -> Parsed<Expr> {
        let span = self.advance();
        if literal::is_floating(spelling) {
            let (value, ty) = floating(spelling).ok_or_else(|| match spelling.ends_with(['i', 'j']) {
                true => self.unmodelled(span, "complex numbers"),
                false => self.error(span, format!("'{spelling}' is not a valid number")),
            })?;
            return Ok(Expr::new(ExprKind::Float(value), ty, span));
        }
        let integer = literal::integer(spelling).map_err(|message| self.error(span, message))?;
        let kinds = match integer.longs {
            0 => [IntKind::Int, IntKind::UnsignedInt],
            1 => [IntKind::Long, IntKind::UnsignedLong],
            _ => [IntKind::LongLong, IntKind::UnsignedLongLong],
        };
        Ok(int(integer.value.into(), kinds[usize::from(integer.unsigned)].id(), span))
    }

    pub(super) fn character(&mut self, spelling: &str) -> Parsed<Expr> {
        let span = self.advance();
        let (value, encoding) = literal::character(spelling).map_err(|message| self.error(span, message))?;
        if encoding != Encoding::Narrow {
            return Ok(int(value.into(), unit_type(encoding).id(), span));
        }
        if literal::units(spelling, encoding).is_ok_and(|units| units.len() > 1) {
            self.warn(span, "single quotes hold one character; a string needs double quotes");
        }
        Ok(int(value.into(), TypeId::INT, span))
    }

    /// Joins neighbouring strings into one array.
    pub(super) fn string_literal(&mut self) -> Parsed<Expr> {
        let (start, mut pieces, mut encoding) = (self.peek().span, Vec::new(), Encoding::Narrow);
        while let TokenKind::String(symbol) = self.peek().kind {
            let (spelling, span) = (self.text(symbol), self.advance());
            match literal::encoding(spelling) {
                Encoding::Narrow => {}
                own if encoding == Encoding::Narrow || encoding == own => encoding = own,
                _ => return Err(self.error(span, "strings with different prefixes cannot be joined")),
            }
            pieces.push((spelling, span));
        }
        if pieces.is_empty() {
            return Err(self.expected("a string"));
        }
        let (kind, mut bytes) = (unit_type(encoding), Vec::new());
        for (spelling, span) in pieces {
            for unit in literal::units(spelling, encoding).map_err(|message| self.error(span, message))? {
                bytes.extend_from_slice(&unit.to_le_bytes()[..kind.scalar().size().into()]);
            }
        }
        Ok(self.string(bytes, kind, self.since(start)))
    }

    /// The read-only array that holds `bytes` and a terminating zero.
    pub(super) fn string(&mut self, mut bytes: Vec<u8>, kind: IntKind, span: Span) -> Expr {
        let unit = usize::from(kind.scalar().size());
        bytes.resize(bytes.len() + unit, 0);
        let ty = self.types.array_of(kind.id(), Length::Fixed((bytes.len() / unit) as u64));
        let mut global = self.describe_global("", GlobalKind::String, ty, span);
        global.read_only = true;
        Expr::new(ExprKind::Global(self.linker.string(global, bytes)), ty, span)
    }
}
