//! Assignment, compound assignment, `++` and `--`.

use super::convert::{assign, bit_field, int, sequence};
use super::operator::Operator;
use super::{Parsed, Parser};
use crate::hir::{BinaryOp, Expr, ExprKind};
use crate::lex::{Punct, Token};
use crate::source::Span;
use crate::types::{Qualifiers, TypeId, TypeKind};

impl Parser<'_> {
    /// Quotes the text of an expression, if it is short enough to read in a message.
    pub(super) fn quote(&self, span: Span) -> String {
        let text = self.sources.snippet(span);
        if text.len() > 48 || text.contains('\n') { "this".to_owned() } else { format!("'{text}'") }
    }

    pub(super) fn require_modifiable(&mut self, target: &Expr) -> Parsed<()> {
        let problem = match self.types.kind(target.ty) {
            _ if !target.is_place() => "is only a value, so it cannot be changed",
            TypeKind::Array(..) => {
                "is an array, so it cannot be assigned; copy into it with memcpy or strcpy"
            }
            TypeKind::Function(_) => "is a function, so it cannot be changed",
            _ if !self.is_complete(target.ty) => "has an incomplete type, so it cannot be changed",
            _ if self.types.qualifiers(target.ty).contains(Qualifiers::CONST) => {
                "is 'const', so it cannot be changed"
            }
            _ if self.has_constant_part(target.ty) => "has a 'const' member, so it cannot be assigned",
            _ => return Ok(()),
        };
        Err(self.error(target.span, format!("{} {problem}", self.quote(target.span))))
    }

    /// Reads an assignment from its operator on.
    #[inline(never)]
    pub(super) fn assignment_to(&mut self, target: Expr, op: Option<BinaryOp>, start: Span) -> Parsed<Expr> {
        let (token, calls) = (self.peek(), self.calls);
        self.advance();
        let value = self.assignment_value()?;
        self.require_modifiable(&target)?;
        let (span, name, bits) = (self.since(start), target.span, bit_field(&target));
        let Some(op) = op else {
            let value = self.coerce(value, target.ty, &|parser| parser.quote(name))?;
            return Ok(self.widen_bit_field(assign(target, value, span), bits));
        };
        // A call on the right may change the target, so it must run before the target is read.
        let mut steps = Vec::new();
        let value = if self.calls != calls || self.is_atomic(target.ty) {
            self.hold(value, &mut steps)
        } else {
            value
        };
        Ok(sequence(steps, self.update(target, op, token, value, false, span)?))
    }

    pub(super) fn increment(
        &mut self,
        target: Expr,
        token: Token,
        gives_old: bool,
        span: Span,
    ) -> Parsed<Expr> {
        self.require_modifiable(&target)?;
        let op = if token.is(Punct::PlusPlus) { BinaryOp::Add } else { BinaryOp::Subtract };
        self.update(target, op, token, int(1, TypeId::INT, token.span), gives_old, span)
    }

    fn is_atomic(&self, ty: TypeId) -> bool {
        self.types.qualifiers(ty).contains(Qualifiers::ATOMIC)
    }

    fn update(
        &mut self,
        target: Expr,
        op: BinaryOp,
        token: Token,
        operand: Expr,
        gives_old: bool,
        span: Span,
    ) -> Parsed<Expr> {
        let (ty, name, bits) = (self.types.unqualified(target.ty), target.span, bit_field(&target));
        let atomic = self.is_atomic(target.ty);
        let mut current = self.widen_bit_field(Expr::new(ExprKind::Current, ty, name), bits);
        if atomic
            && matches!(op, BinaryOp::Add | BinaryOp::Subtract)
            && self.is_integer(ty)
            && self.is_integer(operand.ty)
        {
            // Atomic sums wrap even when they are signed.
            current = self.convert(current, TypeId::ULONG);
        }
        let value = self.apply_operator(Operator::Arithmetic(op), token, current, operand, span)?;
        let value = self.coerce(value, ty, &|parser| parser.quote(name))?;
        let update = ExprKind::Update { target: Box::new(target), value: Box::new(value), gives_old, atomic };
        Ok(self.widen_bit_field(Expr::new(update, ty, span), bits))
    }
}
