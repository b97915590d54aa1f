//! Evaluating an expression where C demands a constant: a number, or an address that the linker can fix.

use super::fold::{self, Number, Outcome};
use super::{Failed, Parsed, Parser};
use crate::hir::{BinaryOp, CompareOp, Expr, ExprKind, GlobalId, GlobalKind, Symbol, UnaryOp};
use crate::source::Span;
use crate::types::Scalar;

#[derive(Clone, Copy, Debug)]
pub(super) enum Constant {
    Number(Number),
    Address(Symbol, i64),
}

/// The part of an expression that stops it being a constant.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    NotConstant(Span),
    DivisionByZero(Span),
}

type Evaluated<T> = Result<T, Obstacle>;

impl Constant {
    pub(super) fn is_true(self) -> bool {
        if let Constant::Number(number) = self { number.is_true() } else { true }
    }

    fn from_truth(truth: bool) -> Constant {
        Constant::Number(Number::from_truth(truth))
    }
}

impl Parser<'_> {
    /// constant: a conditional expression of integer type. `what` names its purpose.
    pub(super) fn integer_constant(&mut self, what: &str) -> Parsed<(i128, Span)> {
        let expr = self.nested(Self::conditional)?;
        let value = self.value(expr)?;
        let message = format!("{what} must be an integer constant");
        match self.evaluate(&value) {
            Ok(Constant::Number(Number::Int(number))) if self.is_integer(value.ty) => {
                Ok((number, value.span))
            }
            Ok(_) => Err(self.error(value.span, message)),
            Err(obstacle) => Err(self.obstructed(obstacle, &message)),
        }
    }

    pub(super) fn try_integer(&mut self, value: &Expr) -> Option<i128> {
        if let Ok(Constant::Number(Number::Int(number))) = self.evaluate(value) { Some(number) } else { None }
    }

    pub(super) fn obstructed(&mut self, obstacle: Obstacle, message: &str) -> Failed {
        match obstacle {
            Obstacle::NotConstant(span) => self.error(span, message),
            Obstacle::DivisionByZero(span) => self.error(span, "this constant divides by zero"),
        }
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Evaluated<Constant> {
        let obstacle = Obstacle::NotConstant(expr.span);
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::Float(_) => {
                self.literal_number(expr).map(Constant::Number).ok_or(obstacle)
            }
            ExprKind::Function(id) => Ok(Constant::Address(Symbol::Function(*id), 0)),
            ExprKind::AddressOf(place) => self.locate(place),
            ExprKind::Load(place) if self.in_static_initialiser => self.read_constant(place).ok_or(obstacle),
            ExprKind::And(a, b) => {
                Ok(Constant::from_truth(self.evaluate(a)?.is_true() && self.evaluate(b)?.is_true()))
            }
            ExprKind::Or(a, b) => {
                Ok(Constant::from_truth(self.evaluate(a)?.is_true() || self.evaluate(b)?.is_true()))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let chosen = if self.evaluate(condition)?.is_true() { then } else { otherwise };
                self.evaluate(chosen)
            }
            ExprKind::Convert(a) | ExprKind::Unary(_, a) => {
                let operands = [self.evaluate(a)?];
                self.operate(expr, &operands)
            }
            ExprKind::Binary(_, a, b)
            | ExprKind::Compare(_, a, b)
            | ExprKind::Offset { pointer: a, index: b, .. } => {
                let operands = [self.evaluate(a)?, self.evaluate(b)?];
                self.operate(expr, &operands)
            }
            _ => Err(obstacle),
        }
    }

    fn operate(&mut self, expr: &Expr, operands: &[Constant]) -> Evaluated<Constant> {
        let obstacle = Obstacle::NotConstant(expr.span);
        let scalar = self.types.scalar(expr.ty).ok_or(obstacle)?;
        let number =
            |operand: &Constant| if let Constant::Number(number) = *operand { Some(number) } else { None };
        let Some(numbers) = operands.iter().map(number).collect::<Option<Vec<_>>>() else {
            return operate_on_address(&expr.kind, operands, scalar).ok_or(obstacle);
        };
        match fold::apply(&expr.kind, &numbers, scalar).ok_or(obstacle)? {
            Outcome::Exact(number) | Outcome::Undefined(number, None) => Ok(Constant::Number(number)),
            Outcome::Undefined(number, Some(warning)) => {
                self.warn(expr.span, warning);
                Ok(Constant::Number(number))
            }
            Outcome::DivisionByZero => Err(Obstacle::DivisionByZero(expr.span)),
        }
    }

    fn locate(&mut self, place: &Expr) -> Evaluated<Constant> {
        match &place.kind {
            ExprKind::Global(id) if !self.linker.global(*id).thread_local => {
                Ok(Constant::Address(Symbol::Global(*id), 0))
            }
            ExprKind::Deref(pointer) => self.evaluate(pointer),
            ExprKind::Member { base, offset, bits: None } => Ok(match self.locate(base)? {
                Constant::Address(symbol, addend) => {
                    Constant::Address(symbol, addend.wrapping_add(*offset as i64))
                }
                Constant::Number(Number::Int(address)) => {
                    Constant::Number(Number::Int(Scalar::U64.wrap(address + i128::from(*offset))))
                }
                other => other,
            }),
            _ => Err(Obstacle::NotConstant(place.span)),
        }
    }

    /// Where `size` bytes at `place` are, if they are part of an object whose contents are known for good.
    pub(super) fn constant_source(&mut self, place: &Expr, size: u64) -> Option<(GlobalId, u64)> {
        let Ok(Constant::Address(Symbol::Global(id), offset)) = self.locate(place) else { return None };
        let (global, offset) = (self.linker.global(id), u64::try_from(offset).ok()?);
        let is_fixed = global.read_only || global.kind == GlobalKind::Literal;
        (is_fixed && self.linker.is_defined(id) && offset + size <= global.size).then_some((id, offset))
    }

    /// gcc lets an initialiser read a `const` variable that already has its value.
    fn read_constant(&mut self, place: &Expr) -> Option<Constant> {
        let scalar = self.types.scalar(place.ty)?;
        let (id, offset) = self.constant_source(place, scalar.size().into())?;
        if let Some(relocation) = self.initial_relocations(id, offset, 1).first() {
            return (scalar.size() == 8).then_some(Constant::Address(relocation.target, relocation.addend));
        }
        let bytes = self.initial_bytes(id, offset, scalar.size().into());
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(Constant::Number(match scalar {
            Scalar::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Number::Float(f64::from_bits(bits)),
            _ => Number::Int(scalar.wrap(bits.into())),
        }))
    }
}

fn operate_on_address(kind: &ExprKind, operands: &[Constant], scalar: Scalar) -> Option<Constant> {
    use Constant::{Address, Number as Plain};
    let moved = |symbol, addend: i64, by: i128, scale: i64| {
        Address(symbol, addend.wrapping_add((by as i64).wrapping_mul(scale)))
    };
    Some(match (kind, operands) {
        (ExprKind::Convert(_), _) if scalar == Scalar::Bool => Constant::from_truth(true),
        (ExprKind::Convert(_), &[address]) if matches!(scalar, Scalar::I64 | Scalar::U64) => address,
        (ExprKind::Unary(UnaryOp::Not, _), _) => Constant::from_truth(false),
        (ExprKind::Offset { scale, .. }, &[Address(symbol, addend), Plain(Number::Int(by))]) => {
            moved(symbol, addend, by, *scale)
        }
        (
            ExprKind::Binary(BinaryOp::Add, ..),
            &[Address(symbol, addend), Plain(Number::Int(by))]
            | &[Plain(Number::Int(by)), Address(symbol, addend)],
        ) => moved(symbol, addend, by, 1),
        (ExprKind::Binary(BinaryOp::Subtract, ..), &[Address(symbol, addend), Plain(Number::Int(by))]) => {
            moved(symbol, addend, by, -1)
        }
        (ExprKind::Binary(BinaryOp::Subtract, ..), &[Address(a, from), Address(b, to)]) if a == b => {
            Plain(Number::Int(scalar.wrap(from.wrapping_sub(to).into())))
        }
        (ExprKind::Compare(op, ..), &[Address(a, left), Address(b, right)]) if a == b => {
            Constant::from_truth(fold::holds(*op, Some(left.cmp(&right))))
        }
        (ExprKind::Compare(op @ (CompareOp::Equal | CompareOp::NotEqual), ..), _)
            if operands.iter().any(|operand| !operand.is_true()) =>
        {
            Constant::from_truth(*op == CompareOp::NotEqual)
        }
        _ => return None,
    })
}
