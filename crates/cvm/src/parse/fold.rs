//! Arithmetic on constants. An operation is folded as it is built unless its result is undefined, in which
//! case it is left for the machine to carry out and remark on.

use std::cmp::Ordering;

use super::Parser;
use crate::hir::{BinaryOp, CompareOp, Expr, ExprKind, UnaryOp};
use crate::source::Span;
use crate::types::{Scalar, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Number {
    Int(i128),
    Float(f64),
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Exact(Number),
    /// What gcc makes of an undefined operation where a constant is needed, and the warning it deserves.
    Undefined(Number, Option<&'static str>),
    DivisionByZero,
}

impl Number {
    pub(super) fn is_true(self) -> bool {
        self != Number::Int(0) && self != Number::Float(0.0)
    }

    pub(super) fn from_truth(truth: bool) -> Number {
        Number::Int(truth.into())
    }
}

fn rounded(value: f64, scalar: Scalar) -> Outcome {
    // Hosts disagree on the sign of a computed NaN.
    let value = if value.is_nan() { f64::NAN } else { value };
    Outcome::Exact(Number::Float(if scalar == Scalar::F32 { f64::from(value as f32) } else { value }))
}

fn wrapped(value: i128, scalar: Scalar) -> Outcome {
    match scalar.wrap(value) {
        result if result == value || !scalar.is_signed() => Outcome::Exact(Number::Int(result)),
        result => Outcome::Undefined(Number::Int(result), Some("this constant overflows its type")),
    }
}

fn converted(number: Number, to: Scalar) -> Outcome {
    Outcome::Exact(match (number, to) {
        (_, Scalar::Bool) => Number::from_truth(number.is_true()),
        (Number::Int(value), Scalar::F32) => Number::Float(f64::from(value as f32)),
        (Number::Int(value), Scalar::F64) => Number::Float(value as f64),
        (Number::Int(value), _) => Number::Int(to.wrap(value)),
        (Number::Float(value), Scalar::F32) => Number::Float(f64::from(value as f32)),
        (Number::Float(_), Scalar::F64) => number,
        (Number::Float(value), _) => {
            let least = if to.is_signed() { -(1 << (8 * to.size() - 1)) } else { 0 };
            let nearest = (value as i128).clamp(least, to.wrap(least - 1));
            if nearest != value as i128 || value.is_nan() {
                return Outcome::Undefined(Number::Int(nearest), Some("this constant does not fit its type"));
            }
            Number::Int(nearest)
        }
    })
}

fn integer_operation(op: BinaryOp, a: i128, b: i128, scalar: Scalar) -> Outcome {
    use BinaryOp::*;
    let bits = 8 * i128::from(scalar.size());
    let result = match op {
        Divide | Remainder if b == 0 => return Outcome::DivisionByZero,
        ShiftLeft | ShiftRight if !(0..bits).contains(&b) => {
            let filled = if op == ShiftRight && a < 0 { -1 } else { 0 };
            return Outcome::Undefined(
                Number::Int(filled),
                Some("this shift count is outside the width of the type"),
            );
        }
        // Shifting into the sign bit is undefined, but too common in constants to warn of.
        ShiftLeft if scalar.is_signed() && (a << b) >> (bits - 1) == 1 => {
            return Outcome::Undefined(Number::Int(scalar.wrap(a << b)), None);
        }
        Remainder if scalar.wrap(a / b) != a / b => return Outcome::Undefined(Number::Int(0), None),
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide => a / b,
        Remainder => a % b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft => a << b,
        ShiftRight => a >> b,
    };
    wrapped(result, scalar)
}

pub(super) fn holds(op: CompareOp, order: Option<Ordering>) -> bool {
    order.map_or(op == CompareOp::NotEqual, |order| match op {
        CompareOp::Equal => order.is_eq(),
        CompareOp::NotEqual => order.is_ne(),
        CompareOp::Less => order.is_lt(),
        CompareOp::LessEqual => order.is_le(),
        CompareOp::Greater => order.is_gt(),
        CompareOp::GreaterEqual => order.is_ge(),
    })
}

/// Applies the operator of `kind` to `operands`, if it is one that works on numbers alone.
pub(super) fn apply(kind: &ExprKind, operands: &[Number], scalar: Scalar) -> Option<Outcome> {
    use Number::{Float, Int};
    Some(match (kind, operands) {
        (ExprKind::Convert(_), &[a]) => converted(a, scalar),
        (ExprKind::Unary(UnaryOp::Not, _), &[a]) => Outcome::Exact(Number::from_truth(!a.is_true())),
        (ExprKind::Unary(UnaryOp::Negate, _), &[Float(a)]) => Outcome::Exact(Float(-a)),
        (ExprKind::Unary(UnaryOp::Negate, _), &[Int(a)]) => wrapped(-a, scalar),
        (ExprKind::Unary(UnaryOp::Complement, _), &[Int(a)]) => wrapped(!a, scalar),
        (ExprKind::Binary(op, ..), &[Int(a), Int(b)]) => integer_operation(*op, a, b, scalar),
        (ExprKind::Binary(BinaryOp::Add, ..), &[Float(a), Float(b)]) => rounded(a + b, scalar),
        (ExprKind::Binary(BinaryOp::Subtract, ..), &[Float(a), Float(b)]) => rounded(a - b, scalar),
        (ExprKind::Binary(BinaryOp::Multiply, ..), &[Float(a), Float(b)]) => rounded(a * b, scalar),
        (ExprKind::Binary(BinaryOp::Divide, ..), &[Float(a), Float(b)]) => rounded(a / b, scalar),
        (ExprKind::Compare(op, ..), [a, b]) => {
            Outcome::Exact(Number::from_truth(holds(*op, a.partial_cmp(b))))
        }
        (ExprKind::And(..), &[a, b]) => Outcome::Exact(Number::from_truth(a.is_true() && b.is_true())),
        (ExprKind::Or(..), &[a, b]) => Outcome::Exact(Number::from_truth(a.is_true() || b.is_true())),
        (ExprKind::Offset { scale, .. }, &[Int(pointer), Int(index)]) => {
            wrapped(pointer.wrapping_add(index.wrapping_mul((*scale).into())), Scalar::U64)
        }
        _ => return None,
    })
}

/// The built-in functions on the `width` bits of `value` that gcc accepts in constants.
pub(super) fn bit_function(name: &str, value: u64, width: u32) -> Option<u64> {
    let (unused, name) = (64 - width, name.strip_prefix("__builtin_")?);
    let value = value << unused >> unused;
    Some(u64::from(match name.trim_end_matches('l') {
        "bswap16" | "bswap32" | "bswap64" => return Some(value.swap_bytes() >> unused),
        "popcount" => value.count_ones(),
        "parity" => value.count_ones() % 2,
        "ffs" if value == 0 => 0,
        "ffs" => value.trailing_zeros() + 1,
        "ctz" if value != 0 => value.trailing_zeros(),
        "clz" if value != 0 => value.leading_zeros() - unused,
        _ => return None,
    }))
}

impl Parser<'_> {
    pub(super) fn literal_number(&self, expr: &Expr) -> Option<Number> {
        match expr.kind {
            ExprKind::Int(bits) => Some(Number::Int(self.types.scalar(expr.ty)?.wrap(bits.into()))),
            ExprKind::Float(value) => Some(Number::Float(value)),
            _ => None,
        }
    }

    pub(super) fn literal_integer(&self, expr: &Expr) -> Option<i128> {
        if let Number::Int(value) = self.literal_number(expr)? { Some(value) } else { None }
    }

    /// Builds an operator's node, or its result if the operands are constants.
    pub(super) fn fold(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> Expr {
        let expr = Expr::new(kind, ty, span);
        let mut operands = Vec::new();
        expr.for_each_operand(|operand| operands.extend(self.literal_number(operand)));
        match self.types.scalar(ty).and_then(|scalar| apply(&expr.kind, &operands, scalar)) {
            Some(Outcome::Exact(Number::Int(value))) => Expr::new(ExprKind::Int(value as u64), ty, span),
            Some(Outcome::Exact(Number::Float(value))) => Expr::new(ExprKind::Float(value), ty, span),
            _ => expr,
        }
    }
}
