//! The typing rules of the unary, binary and conditional operators.

use super::convert::int;
use super::{Failed, Parsed, Parser};
use crate::hir::{BinaryOp, CompareOp, Expr, ExprKind, UnaryOp};
use crate::lex::{Punct, Token};
use crate::source::Span;
use crate::types::TypeId;

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    And,
    Or,
}

impl Parser<'_> {
    /// Unary `+`, `-` and `~`.
    pub(super) fn sign_or_complement(&mut self, token: Token, operand: Expr, span: Span) -> Parsed<Expr> {
        let value = self.value(operand)?;
        let (allowed, wanted) = match token.is(Punct::Tilde) {
            true => (self.is_integer(value.ty), "an integer"),
            false => (self.is_arithmetic(value.ty), "a number"),
        };
        if !allowed {
            let message =
                format!("'{}' needs {wanted}, not {}", token.spelling(self.symbols), self.show(value.ty));
            return Err(self.error(token.span, message));
        }
        let value = self.promote(value);
        if token.is(Punct::Plus) {
            return Ok(Expr { span, ..value });
        }
        let (op, ty) = (if token.is(Punct::Minus) { UnaryOp::Negate } else { UnaryOp::Complement }, value.ty);
        Ok(self.fold(ExprKind::Unary(op, Box::new(value)), ty, span))
    }

    pub(super) fn apply_operator(
        &mut self,
        operator: Operator,
        token: Token,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Parsed<Expr> {
        self.require_value(&left)?;
        self.require_value(&right)?;
        match operator {
            Operator::Arithmetic(op) => self.calculate(op, token, left, right, span),
            Operator::Compare(op) => self.compare(op, token, left, right, span),
            Operator::And | Operator::Or => {
                let (left, right) = (Box::new(self.truth_value(left)?), Box::new(self.truth_value(right)?));
                let is_or = matches!(operator, Operator::Or);
                if self.literal_number(&left).is_some_and(|number| number.is_true() == is_or) {
                    return Ok(int(is_or.into(), TypeId::INT, span));
                }
                Ok(self.fold(
                    if is_or { ExprKind::Or(left, right) } else { ExprKind::And(left, right) },
                    TypeId::INT,
                    span,
                ))
            }
        }
    }

    fn wrong_operands(&mut self, token: Token, left: TypeId, right: TypeId) -> Failed {
        let spelling = token.spelling(self.symbols);
        self.error(
            token.span,
            format!("'{spelling}' cannot be used on {} and {}", self.show(left), self.show(right)),
        )
    }

    /// Converts both operands to `ty` and applies `op`.
    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        ty: TypeId,
        span: Span,
    ) -> Expr {
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        self.fold(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty, span)
    }

    fn calculate(&mut self, op: BinaryOp, token: Token, left: Expr, right: Expr, span: Span) -> Parsed<Expr> {
        use BinaryOp::*;
        let (a, b) = (left.ty, right.ty);
        let integers = self.is_integer(a) && self.is_integer(b);
        let numbers = self.is_arithmetic(a) && self.is_arithmetic(b);
        if matches!(op, Divide | Remainder)
            && integers
            && self.literal_integer(&right) == Some(0)
            && self.function.name.is_some()
        {
            self.warn(token.span, "this divides by zero");
        }
        match op {
            ShiftLeft | ShiftRight if integers => {
                let (left, right) = (self.promote(left), self.promote(right));
                let ty = left.ty;
                Ok(self.fold(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty, span))
            }
            _ if integers || numbers && matches!(op, Add | Subtract | Multiply | Divide) => {
                Ok(self.arithmetic(op, left, right, self.common_type(a, b), span))
            }
            Add | Subtract if self.is_pointer(a) && self.is_integer(b) => self.offset(left, op, right, span),
            Add if self.is_integer(a) && self.is_pointer(b) => self.offset(right, op, left, span),
            Subtract => match (self.types.pointee(a), self.types.pointee(b)) {
                (Some(element), Some(other)) if self.alike(element, other) => {
                    self.distance(left, right, element, span)
                }
                _ => Err(self.wrong_operands(token, a, b)),
            },
            _ => Err(self.wrong_operands(token, a, b)),
        }
    }

    /// A pointer plus or minus a number of elements.
    pub(super) fn offset(&mut self, pointer: Expr, op: BinaryOp, index: Expr, span: Span) -> Parsed<Expr> {
        let ty = pointer.ty;
        let size = self.size_of(self.types.pointee(ty).ok_or(Failed)?, span)?;
        let (index, scale) = match self.literal_integer(&size) {
            Some(size) => (index, size as i64),
            None => (self.arithmetic(BinaryOp::Multiply, index, size, TypeId::ULONG, span), 1),
        };
        let scale = if op == BinaryOp::Subtract { -scale } else { scale };
        Ok(self.fold(
            ExprKind::Offset { pointer: Box::new(pointer), index: Box::new(index), scale },
            ty,
            span,
        ))
    }

    fn distance(&mut self, left: Expr, right: Expr, element: TypeId, span: Span) -> Parsed<Expr> {
        let size = self.size_of(element, span)?;
        let bytes = self.arithmetic(BinaryOp::Subtract, left, right, TypeId::ULONG, span);
        match self.literal_integer(&size) {
            Some(0) => {
                Err(self.error(span, "these point at objects of no size, so they cannot be subtracted"))
            }
            Some(1) => Ok(self.convert(bytes, TypeId::LONG)),
            _ => Ok(self.arithmetic(BinaryOp::Divide, bytes, size, TypeId::LONG, span)),
        }
    }

    fn compare(&mut self, op: CompareOp, token: Token, left: Expr, right: Expr, span: Span) -> Parsed<Expr> {
        let (a, b) = (left.ty, right.ty);
        let ty = if self.is_arithmetic(a) && self.is_arithmetic(b) {
            self.common_type(a, b)
        } else {
            self.common_pointer(&left, &right, token.span).ok_or_else(|| self.wrong_operands(token, a, b))?
        };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        Ok(self.fold(ExprKind::Compare(op, Box::new(left), Box::new(right)), TypeId::INT, span))
    }

    /// The type that two operands share when at least one is a pointer.
    fn common_pointer(&mut self, left: &Expr, right: &Expr, span: Span) -> Option<TypeId> {
        let (a, b) = (left.ty, right.ty);
        let mixed = |parser: &Self, what: &str| {
            format!("this mixes {what}: {} and {}", parser.show(a), parser.show(b))
        };
        match (self.types.pointee(a), self.types.pointee(b)) {
            (Some(_), _) if self.is_null(right) => Some(a),
            (_, Some(_)) if self.is_null(left) => Some(b),
            (Some(first), Some(second)) => {
                let target = if self.alike(first, second) {
                    self.composite(first, second)
                } else {
                    if !self.types.is_void(first) && !self.types.is_void(second) {
                        self.warn(span, mixed(self, "pointers to different types"));
                    }
                    TypeId::VOID
                };
                let target = self
                    .types
                    .qualified(target, self.types.qualifiers(first).with(self.types.qualifiers(second)));
                Some(self.types.pointer_to(target))
            }
            (Some(_), None) | (None, Some(_)) if self.is_integer(a) || self.is_integer(b) => {
                self.warn(span, mixed(self, "a pointer and an integer"));
                Some(if self.is_pointer(a) { a } else { b })
            }
            _ => None,
        }
    }

    /// `condition ? then : otherwise`
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        then: Expr,
        otherwise: Expr,
        span: Span,
    ) -> Parsed<Expr> {
        let (a, b) = (then.ty, otherwise.ty);
        let ty = if self.is_arithmetic(a) && self.is_arithmetic(b) {
            self.common_type(a, b)
        } else if self.types.is_void(a) || self.types.is_void(b) {
            TypeId::VOID
        } else if self.is_record(a) && self.alike(a, b) {
            a
        } else {
            let common = self.common_pointer(&then, &otherwise, span);
            common.ok_or_else(|| {
                self.error(span, format!("'?:' cannot choose between {} and {}", self.show(a), self.show(b)))
            })?
        };
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        if let Some(number) = self.literal_number(&condition) {
            return Ok(Expr { span, ..if number.is_true() { then } else { otherwise } });
        }
        let (condition, then, otherwise) = (Box::new(condition), Box::new(then), Box::new(otherwise));
        Ok(Expr::new(ExprKind::Conditional { condition, then, otherwise }, ty, span))
    }
}
