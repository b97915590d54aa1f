//! Arithmetic as x86-64 does it, and what to say when C leaves the result undefined.

use crate::fault::{Fault, FaultKind};
use crate::hir::{BinaryOp, CompareOp};
use crate::host::NoteKind;
use crate::types::Scalar;

/// The NaN that x86-64 makes, whose sign bit is set. WebAssembly leaves the choice open.
const DEFAULT_NAN: u64 = 0xfff8 << 48;

/// A result, and why C does not define it.
pub(super) struct Undefined {
    pub value: u64,
    pub kind: NoteKind,
    pub cause: Cause,
}

/// Kept as data, because a loop may overflow a million times and be reported once.
pub(super) enum Cause {
    Binary { op: BinaryOp, ty: Scalar, a: u64, b: u64 },
    Negation { ty: Scalar },
    Conversion { real: f64, to: Scalar },
}

impl Cause {
    pub(super) fn describe(&self, value: u64) -> String {
        let (Cause::Binary { ty, .. } | Cause::Negation { ty } | Cause::Conversion { to: ty, .. }) = *self;
        let (name, result, bits) = (type_name(ty), number(ty.is_signed(), value), 8 * u64::from(ty.size()));
        let problem = match *self {
            Cause::Negation { .. } => format!("signed overflow: -({result}) does not fit in {name}"),
            Cause::Conversion { real, .. } => {
                format!("undefined conversion: {real:?} does not fit in {name}")
            }
            Cause::Binary { op, a, b, .. } => {
                let (x, y) = (number(ty.is_signed(), a), b as i64);
                let sum = format!("{x} {} {y}", symbol(op));
                match op {
                    BinaryOp::ShiftLeft | BinaryOp::ShiftRight if b >= bits => format!(
                        "undefined shift: in {sum}, {name} can only be shifted by 0 to {}, so {y} acts as {}",
                        bits - 1,
                        b % bits
                    ),
                    BinaryOp::ShiftLeft if x > 0 && x << b >> bits == 0 => {
                        format!("undefined shift: {sum} moves a bit into the sign of {name}")
                    }
                    BinaryOp::ShiftLeft => format!("undefined shift: {sum} does not fit in {name}"),
                    _ => format!("signed overflow: {sum} does not fit in {name}"),
                }
            }
        };
        format!("{problem}; x86-64 gives {result}")
    }
}

/// Converts any integer to the integer type `to`.
#[inline(always)]
pub(crate) fn narrow(to: Scalar, value: u64) -> u64 {
    match to {
        Scalar::Bool => u64::from(value != 0),
        Scalar::I8 => value as i8 as u64,
        Scalar::U8 => value as u8 as u64,
        Scalar::I16 => value as i16 as u64,
        Scalar::U16 => value as u16 as u64,
        Scalar::I32 => value as i32 as u64,
        Scalar::U32 => value as u32 as u64,
        Scalar::I64 | Scalar::U64 | Scalar::F32 | Scalar::F64 => value,
    }
}

/// Makes a value from outside the compiled code into one that a register of this type may hold.
pub(super) fn conform(ty: Scalar, value: u64) -> u64 {
    if ty.is_float() { round(ty, f64::from_bits(value)) } else { narrow(ty, value) }
}

/// The low `width` bits, extended.
#[inline(always)]
pub(super) fn cut(value: u64, width: u8, signed: bool) -> u64 {
    let unused = (64 - u32::from(width)) & 63;
    if signed { ((value << unused) as i64 >> unused) as u64 } else { value << unused >> unused }
}

/// The result, if C defines one.
#[inline(always)]
pub(super) fn integer(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> Option<u64> {
    macro_rules! within {
        ($int:ty, $add:expr, $subtract:expr, $multiply:expr) => {{
            let (x, y, count) = (a as $int, b as $int, (b < <$int>::BITS.into()).then_some(b as u32));
            let result = match op {
                BinaryOp::Add => $add(x, y),
                BinaryOp::Subtract => $subtract(x, y),
                BinaryOp::Multiply => $multiply(x, y),
                BinaryOp::Divide => x.checked_div(y),
                BinaryOp::Remainder => x.checked_rem(y),
                BinaryOp::And => Some(x & y),
                BinaryOp::Or => Some(x | y),
                BinaryOp::Xor => Some(x ^ y),
                BinaryOp::ShiftLeft => count.filter(|n| <$int>::MIN == 0 || x << n >> n == x).map(|n| x << n),
                BinaryOp::ShiftRight => count.map(|n| x >> n),
            };
            result.map(|result| result as u64)
        }};
    }
    macro_rules! wrapping {
        ($int:ty) => {
            within!(
                $int,
                |x: $int, y| Some(x.wrapping_add(y)),
                |x: $int, y| Some(x.wrapping_sub(y)),
                |x: $int, y| Some(x.wrapping_mul(y))
            )
        };
    }
    match ty {
        Scalar::I32 => within!(i32, i32::checked_add, i32::checked_sub, i32::checked_mul),
        Scalar::I64 => within!(i64, i64::checked_add, i64::checked_sub, i64::checked_mul),
        Scalar::U32 => wrapping!(u32),
        _ => wrapping!(u64),
    }
}

/// What happens when [`integer`] gives nothing.
pub(super) fn undefined_integer(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> Result<Undefined, Fault> {
    let (x, y) = (number(ty.is_signed(), a), number(ty.is_signed(), b));
    let count = b % (8 * u64::from(ty.size()));
    let (kind, exact) = match op {
        BinaryOp::Divide | BinaryOp::Remainder => {
            let (symbol, name) = (symbol(op), type_name(ty));
            let message = match b {
                0 => format!("division by zero: {x} {symbol} 0"),
                _ => format!("division overflow: in {x} {symbol} {y} the quotient does not fit in {name}"),
            };
            return Err(Fault::new(FaultKind::Arithmetic, message));
        }
        BinaryOp::ShiftLeft => (NoteKind::Shift, x << count),
        BinaryOp::ShiftRight => (NoteKind::Shift, x >> count),
        _ => (NoteKind::Overflow, exact(op, x, y).unwrap_or(0)),
    };
    Ok(Undefined { value: narrow(ty, exact as u64), kind, cause: Cause::Binary { op, ty, a, b } })
}

pub(super) fn negate(ty: Scalar, value: u64) -> Result<u64, Undefined> {
    if ty.is_float() {
        return Ok(value ^ (1 << 63));
    }
    let undefined = Undefined { value, kind: NoteKind::Overflow, cause: Cause::Negation { ty } };
    integer(BinaryOp::Subtract, ty, 0, value).ok_or(undefined)
}

pub(super) fn overflows(op: BinaryOp, signed: [bool; 2], fits: Scalar, a: u64, b: u64) -> bool {
    exact(op, number(signed[0], a), number(signed[1], b)).is_none_or(|exact| fits.wrap(exact) != exact)
}

fn exact(op: BinaryOp, x: i128, y: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => x.checked_add(y),
        BinaryOp::Subtract => x.checked_sub(y),
        _ => x.checked_mul(y),
    }
}

fn number(signed: bool, value: u64) -> i128 {
    if signed { (value as i64).into() } else { value.into() }
}

/// Rounding the exact `f64` result again gives the right `float` for all four operations.
#[inline(always)]
pub(super) fn float(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    let (x, y) = (f64::from_bits(a), f64::from_bits(b));
    let result = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Subtract => x - y,
        BinaryOp::Multiply => x * y,
        _ => x / y,
    };
    match result.is_nan() {
        false => round(ty, result),
        true if x.is_nan() => a,
        true if y.is_nan() => b,
        true => DEFAULT_NAN,
    }
}

#[inline(always)]
fn round(ty: Scalar, value: f64) -> u64 {
    if ty == Scalar::F32 { widen_float(shorten_float(value.to_bits())) } else { value.to_bits() }
}

/// The bits of a `float` in memory, from those of a register. NaNs are converted by hand, so that every
/// target keeps the same sign and payload.
#[inline(always)]
pub(super) fn shorten_float(bits: u64) -> u64 {
    let value = f64::from_bits(bits);
    if value.is_nan() {
        return (bits >> 63 << 31) | 0x7fc0_0000 | (bits >> 29 & 0x3f_ffff);
    }
    (value as f32).to_bits().into()
}

#[inline(always)]
pub(super) fn widen_float(bits: u64) -> u64 {
    let value = f32::from_bits(bits as u32);
    if value.is_nan() {
        return (bits >> 31 << 63) | (0x7ff8 << 48) | (bits & 0x3f_ffff) << 29;
    }
    f64::from(value).to_bits()
}

#[inline(always)]
pub(super) fn compare_floats(op: CompareOp, a: u64, b: u64) -> bool {
    let (x, y) = (f64::from_bits(a), f64::from_bits(b));
    match op {
        CompareOp::Equal => x == y,
        CompareOp::NotEqual => x != y,
        CompareOp::Less => x < y,
        CompareOp::LessEqual => x <= y,
        CompareOp::Greater => x > y,
        CompareOp::GreaterEqual => x >= y,
    }
}

/// A conversion from or to a floating type.
pub(super) fn convert(from: Scalar, to: Scalar, value: u64) -> Result<u64, Undefined> {
    let real = match (from, to) {
        (Scalar::F32 | Scalar::F64, _) => f64::from_bits(value),
        (Scalar::U64, Scalar::F32) => f64::from(value as f32),
        (_, Scalar::F32) => f64::from(value as i64 as f32),
        (Scalar::U64, _) => value as f64,
        _ => value as i64 as f64,
    };
    match to {
        Scalar::F32 | Scalar::F64 => Ok(round(to, real)),
        Scalar::Bool => Ok((real != 0.0).into()),
        _ => truncate(real, to),
    }
}

fn truncate(real: f64, to: Scalar) -> Result<u64, Undefined> {
    let whole = real as i128;
    if !real.is_nan() && to.wrap(whole) == whole {
        return Ok(whole as u64);
    }
    // The instruction gives the most negative value for whatever it cannot represent.
    let instruction = |whole: i128, ty: Scalar| match real.is_nan() || ty.wrap(whole) != whole {
        true => u64::MAX << (8 * ty.size() - 1),
        false => whole as u64,
    };
    let value = match to {
        Scalar::U64 if whole > 0 => 0,
        Scalar::U32 | Scalar::I64 | Scalar::U64 => narrow(to, instruction(whole, Scalar::I64)),
        _ => narrow(to, instruction(whole, Scalar::I32)),
    };
    Err(Undefined { value, kind: NoteKind::Conversion, cause: Cause::Conversion { real, to } })
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Remainder => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
    }
}

pub(super) fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "a _Bool",
        Scalar::I8 => "a char",
        Scalar::U8 => "an unsigned char",
        Scalar::I16 => "a short",
        Scalar::U16 => "an unsigned short",
        Scalar::I32 => "an int",
        Scalar::U32 => "an unsigned int",
        Scalar::I64 => "a long",
        Scalar::U64 => "an unsigned long",
        Scalar::F32 => "a float",
        Scalar::F64 => "a double",
    }
}
