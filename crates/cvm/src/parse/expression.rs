//! The grammar of expressions, from the comma operator down to the prefix operators.
//!
//! A rule gives a place where C has an lvalue. [`Parser::value`] reads it.

use super::convert::{int, sequence};
use super::keyword::Keyword;
use super::operator::Operator;
use super::{Parsed, Parser};
use crate::hir::{BinaryOp, CompareOp, Expr, ExprKind, UnaryOp};
use crate::lex::{Punct, TokenKind};
use crate::limits::MAX_TREE_HEIGHT;
use crate::source::Span;
use crate::types::TypeId;

/// A chain such as `a + b + c + ...` is cut into steps of this many operators, so that its tree stays low.
const CHAIN_STEP: u32 = 24;

/// The operator and how tightly it binds.
fn binary_operator(kind: TokenKind) -> Option<(Operator, u8)> {
    use Operator::{Arithmetic, Compare};
    let TokenKind::Punct(punct) = kind else { return None };
    let operator = match punct {
        Punct::PipePipe => Operator::Or,
        Punct::AmpAmp => Operator::And,
        Punct::Pipe => Arithmetic(BinaryOp::Or),
        Punct::Caret => Arithmetic(BinaryOp::Xor),
        Punct::Amp => Arithmetic(BinaryOp::And),
        Punct::EqualEqual => Compare(CompareOp::Equal),
        Punct::BangEqual => Compare(CompareOp::NotEqual),
        Punct::Less => Compare(CompareOp::Less),
        Punct::LessEqual => Compare(CompareOp::LessEqual),
        Punct::Greater => Compare(CompareOp::Greater),
        Punct::GreaterEqual => Compare(CompareOp::GreaterEqual),
        Punct::ShiftLeft => Arithmetic(BinaryOp::ShiftLeft),
        Punct::ShiftRight => Arithmetic(BinaryOp::ShiftRight),
        Punct::Plus => Arithmetic(BinaryOp::Add),
        Punct::Minus => Arithmetic(BinaryOp::Subtract),
        Punct::Star => Arithmetic(BinaryOp::Multiply),
        Punct::Slash => Arithmetic(BinaryOp::Divide),
        Punct::Percent => Arithmetic(BinaryOp::Remainder),
        _ => return None,
    };
    Some((operator, punct.binding_power()?))
}

/// `Some(None)` is plain `=`.
fn assignment_operator(kind: TokenKind) -> Option<Option<BinaryOp>> {
    let TokenKind::Punct(punct) = kind else { return None };
    Some(Some(match punct {
        Punct::Assign => return Some(None),
        Punct::PlusAssign => BinaryOp::Add,
        Punct::MinusAssign => BinaryOp::Subtract,
        Punct::StarAssign => BinaryOp::Multiply,
        Punct::SlashAssign => BinaryOp::Divide,
        Punct::PercentAssign => BinaryOp::Remainder,
        Punct::AmpAssign => BinaryOp::And,
        Punct::PipeAssign => BinaryOp::Or,
        Punct::CaretAssign => BinaryOp::Xor,
        Punct::ShiftLeftAssign => BinaryOp::ShiftLeft,
        Punct::ShiftRightAssign => BinaryOp::ShiftRight,
        _ => return None,
    }))
}

impl Parser<'_> {
    pub(super) fn expression_value(&mut self) -> Parsed<Expr> {
        self.expression().and_then(|expr| self.value(expr))
    }

    pub(super) fn assignment_value(&mut self) -> Parsed<Expr> {
        self.assignment().and_then(|expr| self.value(expr))
    }

    pub(super) fn within_height(&mut self, expr: Expr) -> Parsed<Expr> {
        if expr.depth > MAX_TREE_HEIGHT { Err(self.too_deep(expr.span)) } else { Ok(expr) }
    }

    /// expression: assignment (`,` assignment)*
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let first = self.assignment()?;
        if self.at(Punct::Comma) { self.comma_list(first, start) } else { Ok(first) }
    }

    // The rules that every operand passes through keep their rare cases out of line, to keep stack frames small.
    #[inline(never)]
    fn comma_list(&mut self, first: Expr, start: Span) -> Parsed<Expr> {
        let (mut steps, mut last) = (Vec::new(), self.value(first)?);
        while self.eat(Punct::Comma) {
            steps.push(std::mem::replace(&mut last, self.assignment_value()?));
        }
        Ok(Expr { span: self.since(start), ..sequence(steps, last) })
    }

    /// assignment: conditional [assignment-operator assignment]
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let (start, mut expr) = (parser.peek().span, parser.conditional()?);
            if let Some(op) = assignment_operator(parser.peek().kind) {
                expr = parser.assignment_to(expr, op, start)?;
            }
            parser.within_height(expr)
        })
    }

    /// conditional: binary [`?` [expression] `:` conditional]
    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let condition = self.binary(1)?;
        if self.eat(Punct::Question) { self.conditional_arms(condition, start) } else { Ok(condition) }
    }

    #[inline(never)]
    fn conditional_arms(&mut self, condition: Expr, start: Span) -> Parsed<Expr> {
        let (mut condition, mut steps) = (self.truth_value(condition)?, Vec::new());
        let then = if self.at(Punct::Colon) {
            match self.evaluate(&condition) {
                Ok(constant) => {
                    let truth = int(constant.is_true().into(), TypeId::INT, start);
                    std::mem::replace(&mut condition, truth)
                }
                Err(_) => {
                    condition = self.hold(condition, &mut steps);
                    condition.clone()
                }
            }
        } else {
            self.expression_value()?
        };
        self.expect(Punct::Colon)?;
        let otherwise = self.nested(Self::conditional).and_then(|otherwise| self.value(otherwise))?;
        let chosen = self.choose(condition, then, otherwise, self.since(start))?;
        self.within_height(sequence(steps, chosen))
    }

    /// Operators that bind at least as tightly as `least`.
    fn binary(&mut self, least: u8) -> Parsed<Expr> {
        let start = self.peek().span;
        let first = self.unary()?;
        if binary_operator(self.peek().kind).is_some() { self.chain(first, least, start) } else { Ok(first) }
    }

    #[inline(never)]
    fn chain(&mut self, mut left: Expr, least: u8, start: Span) -> Parsed<Expr> {
        let (mut steps, mut length) = (Vec::new(), 0);
        while let Some((operator, binding)) =
            binary_operator(self.peek().kind).filter(|&(_, binding)| binding >= least)
        {
            let token = self.peek();
            self.advance();
            left = self.value(left)?;
            length += 1;
            if length % CHAIN_STEP == 0 && !self.in_static_initialiser && self.evaluate(&left).is_err() {
                left = self.hold(left, &mut steps);
            }
            let right =
                self.nested(|parser| parser.binary(binding + 1)).and_then(|right| self.value(right))?;
            left = self.apply_operator(operator, token, left, right, self.since(start))?;
            left = self.within_height(left)?;
        }
        Ok(sequence(steps, left))
    }

    /// unary: prefix-operator unary | `(` type-name `)` unary | postfix
    pub(super) fn unary(&mut self) -> Parsed<Expr> {
        use Punct::*;
        while self.eat_keyword(Keyword::Extension) {}
        let rule = match (self.peek().kind, self.keyword()) {
            (TokenKind::Punct(LeftParen), _) if self.type_in_parentheses_follows() => Self::cast_or_literal,
            (
                TokenKind::Punct(Plus | Minus | Tilde | Bang | Star | Amp | AmpAmp | PlusPlus | MinusMinus),
                _,
            ) => Self::prefixed,
            (_, Some(Keyword::Sizeof | Keyword::Alignof)) => Self::measure,
            _ => return self.primary_and_postfix(),
        };
        self.nested(rule).and_then(|expr| self.within_height(expr))
    }

    fn type_in_parentheses_follows(&self) -> bool {
        let is_unknown_pointer =
            || self.looks_like_unknown_type(1) && self.peek_ahead(3).is(Punct::RightParen);
        self.at(Punct::LeftParen) && (self.starts_type(self.peek_ahead(1)) || is_unknown_pointer())
    }

    fn type_in_parentheses(&mut self) -> Parsed<TypeId> {
        let open = self.advance();
        let ty = self.type_name()?;
        self.close(Punct::RightParen, open).map(|_| ty)
    }

    fn cast_or_literal(&mut self) -> Parsed<Expr> {
        let (start, earlier) = (self.peek().span, self.pending_lengths.len());
        let ty = self.type_in_parentheses()?;
        let lengths = if self.is_unevaluated { usize::MAX } else { earlier };
        if self.at(Punct::LeftBrace) {
            let lengths = self.take_lengths(lengths);
            let literal = self.compound_literal(ty, start)?;
            let literal = if lengths.is_empty() { literal } else { self.place_after(lengths, literal)? };
            return self.postfix(literal, start);
        }
        let operand = self.unary().and_then(|operand| self.value(operand))?;
        let value = self.cast(operand, ty, self.since(start))?;
        Ok(self.after_lengths(lengths, value))
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let start = self.advance();
        if token.is(Punct::AmpAmp) {
            return self.label_address(start);
        }
        let operand = self.unary()?;
        let span = self.since(start);
        match token.kind {
            TokenKind::Punct(Punct::Amp) => Ok(Expr { span, ..self.address_of(operand)? }),
            TokenKind::Punct(Punct::Star) => {
                self.value(operand).and_then(|pointer| self.dereference(pointer, span))
            }
            TokenKind::Punct(Punct::PlusPlus | Punct::MinusMinus) => {
                self.increment(operand, token, false, span)
            }
            TokenKind::Punct(Punct::Bang) => {
                let operand = self.truth_value(operand)?;
                Ok(self.fold(ExprKind::Unary(UnaryOp::Not, Box::new(operand)), TypeId::INT, span))
            }
            _ => self.sign_or_complement(token, operand, span),
        }
    }

    /// (`sizeof` | `_Alignof`) (`(` type-name `)` | unary)
    fn measure(&mut self) -> Parsed<Expr> {
        let wants_size = self.keyword() == Some(Keyword::Sizeof);
        let (start, lengths) = (self.advance(), self.pending_lengths.len());
        // The operand is never run, so it need not be a constant.
        let outer = std::mem::take(&mut self.in_static_initialiser);
        let operand = self.unevaluated(Self::measured_operand);
        self.in_static_initialiser = outer;
        let ((ty, align), span) = (operand?, self.since(start));
        let size = self.size_of(ty, span)?;
        if wants_size && self.literal_integer(&size).is_none() {
            return Ok(self.after_lengths(lengths, size));
        }
        self.pending_lengths.truncate(lengths);
        Ok(if wants_size { size } else { int(align.into(), TypeId::ULONG, span) })
    }

    /// Reads an operand that never runs. The lengths in its types still must, so they stay pending.
    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_unevaluated, true);
        let operand = rule(self);
        self.is_unevaluated = outer;
        operand
    }

    fn measured_operand(&mut self) -> Parsed<(TypeId, u64)> {
        let start = self.peek().span;
        let operand = if self.type_in_parentheses_follows() {
            let ty = self.type_in_parentheses()?;
            if !self.at(Punct::LeftBrace) {
                return Ok((ty, self.types.align(ty)));
            }
            self.compound_literal(ty, start).and_then(|literal| self.postfix(literal, start))?
        } else {
            self.unary()?
        };
        let align = match operand.kind {
            ExprKind::Member { bits: Some(_), .. } => {
                return Err(self.error(operand.span, "a bit-field has no size in bytes"));
            }
            ExprKind::Local(local) => {
                self.function.definition.locals.get(local.index()).map_or(1, |local| local.align)
            }
            ExprKind::Global(id) => self.linker.global(id).align,
            _ => self.types.align(operand.ty),
        };
        Ok((operand.ty, align))
    }
}
