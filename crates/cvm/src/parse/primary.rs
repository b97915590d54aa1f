//! Primary expressions and the postfix operators.

use super::convert::{int, sequence};
use super::keyword::Keyword;
use super::scope::Meaning;
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{BinaryOp, Expr, ExprKind, GlobalKind};
use crate::lex::{Punct, TokenKind};
use crate::link::Strength;
use crate::source::Span;
use crate::types::{IntKind, Qualifiers, TypeId};

impl Parser<'_> {
    pub(super) fn primary_and_postfix(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let primary = if self.at(Punct::LeftParen) && !self.peek_ahead(1).is(Punct::LeftBrace) {
            self.advance();
            let inner = self.expression()?;
            self.close(Punct::RightParen, start)?;
            inner
        } else {
            self.primary()?
        };
        self.postfix(primary, start)
    }

    #[inline(never)]
    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        match token.kind {
            TokenKind::Number(spelling) => self.number(self.text(spelling)),
            TokenKind::Character(spelling) => self.character(self.text(spelling)),
            TokenKind::String(_) => self.string_literal(),
            _ if self.eat_keyword(Keyword::Generic) => self.generic_selection(),
            _ if self.keyword() == Some(Keyword::Unmodelled) => {
                Err(self.unmodelled(token.span, "complex numbers and extended types"))
            }
            _ if self.eat(Punct::LeftParen) => {
                let block = self.nested(|parser| parser.statement_expression(token.span))?;
                self.close(Punct::RightParen, token.span).map(|_| block)
            }
            _ => {
                let name = self.expect_name("an expression")?;
                if self.meaning(name.symbol).is_none() && self.at(Punct::LeftParen) {
                    return self.call_of_undeclared(name);
                }
                self.named(name)
            }
        }
    }

    pub(super) fn named_value(&mut self, name: Name) -> Parsed<Expr> {
        self.named(name).and_then(|expr| self.value(expr))
    }

    pub(super) fn named(&mut self, name: Name) -> Parsed<Expr> {
        let (text, span) = (self.text(name.symbol), name.span);
        let expr = match self.meaning(name.symbol) {
            Some(Meaning::Local(local)) => self.local_place(local, span),
            Some(Meaning::StaticLocal(id)) => {
                Expr::new(ExprKind::Global(id), self.linker.global(id).ty, span)
            }
            Some(Meaning::Entity) => self.entity_place(name)?,
            Some(Meaning::Constant(value, ty)) => int(value, ty, span),
            Some(Meaning::Typedef(_) | Meaning::Tag(_)) => {
                return Err(self.error(span, format!("'{text}' is a type, but a value is needed here")));
            }
            Some(Meaning::Unknown) => return Err(Failed),
            None if matches!(text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                let function = self.function.name.map_or("", |function| self.text(function.symbol));
                self.spend(function.len() as u64)?;
                let string = self.string(function.into(), IntKind::Char, span);
                Expr { ty: self.types.qualified(string.ty, Qualifiers::CONST), ..string }
            }
            None if self.function.unknown_names.contains(&name.symbol) => return Err(Failed),
            None => return Err(self.undeclared(name)),
        };
        self.sound(expr.ty).map(|_| expr)
    }

    /// postfix: (`[` expression `]` | `(` arguments `)` | `.` name | `->` name | `++` | `--`)*
    #[inline(never)]
    pub(super) fn postfix(&mut self, mut expr: Expr, start: Span) -> Parsed<Expr> {
        use Punct::*;
        loop {
            let token = self.peek();
            let TokenKind::Punct(punct @ (LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus)) =
                token.kind
            else {
                return Ok(expr);
            };
            self.advance();
            expr = match punct {
                LeftBracket => self.subscript(expr, token.span, start),
                LeftParen => self.nested(|parser| parser.call(expr, token.span, start)),
                Dot | Arrow => self.member(expr, punct == Arrow, token.span, start),
                _ => self.increment(expr, token, true, self.since(start)),
            }?;
            expr = self.within_height(expr)?;
        }
    }

    fn subscript(&mut self, array: Expr, open: Span, start: Span) -> Parsed<Expr> {
        let (array, index) = (self.value(array)?, self.nested(Self::expression_value)?);
        self.close(Punct::RightBracket, open)?;
        let (pointer, index) = if self.is_pointer(index.ty) && self.is_integer(array.ty) {
            (index, array)
        } else {
            (array, index)
        };
        if !self.is_pointer(pointer.ty) {
            return Err(self.error(
                pointer.span,
                format!("'[ ]' needs an array or a pointer, not {}", self.show(pointer.ty)),
            ));
        }
        if !self.is_integer(index.ty) {
            return Err(
                self.error(index.span, format!("an index must be an integer, not {}", self.show(index.ty)))
            );
        }
        let span = self.since(start);
        let address = self.offset(pointer, BinaryOp::Add, index, span)?;
        self.dereference(address, span)
    }

    pub(super) fn dereference(&mut self, pointer: Expr, span: Span) -> Parsed<Expr> {
        match self.types.pointee(pointer.ty) {
            Some(ty) => Ok(Expr::new(ExprKind::Deref(Box::new(pointer)), ty, span)),
            None => Err(self.error(span, format!("'*' needs a pointer, not {}", self.show(pointer.ty)))),
        }
    }

    fn member(&mut self, mut base: Expr, is_arrow: bool, operator: Span, start: Span) -> Parsed<Expr> {
        let name = self.expect_name("a member's name")?;
        if is_arrow && self.is_record(base.ty) {
            return Err(self.error(
                operator,
                format!("{} is not a pointer; use '.' instead of '->'", self.show(base.ty)),
            ));
        }
        if !is_arrow && self.types.pointee(base.ty).is_some_and(|target| self.is_record(target)) {
            return Err(
                self.error(operator, format!("{} is a pointer; use '->' instead of '.'", self.show(base.ty)))
            );
        }
        if is_arrow {
            let (span, pointer) = (base.span, self.value(base)?);
            if !self.is_pointer(pointer.ty) {
                return Err(self.error(
                    operator,
                    format!("'->' needs a pointer to a struct or union, not {}", self.show(pointer.ty)),
                ));
            }
            base = self.dereference(pointer, span)?;
        }
        self.select(base, name, self.since(start))
    }

    pub(super) fn select(&mut self, mut base: Expr, name: Name, span: Span) -> Parsed<Expr> {
        let (mut ty, mut offset, mut bits) = (base.ty, 0, None);
        for (_, member) in self.member_path(base.ty, name)? {
            ty = self.types.qualified(member.ty, self.types.qualifiers(ty));
            (offset, bits) = (offset + member.offset, member.bits);
        }
        let is_place = base.is_place();
        if !is_place {
            let mut steps = Vec::new();
            let copy = self.hold_in_local(base, &mut steps);
            base = self.place_after(steps, self.local_place(copy, span))?;
        }
        let kind = match base.kind {
            ExprKind::Member { base, offset: outer, .. } => {
                ExprKind::Member { base, offset: outer + offset, bits }
            }
            _ => ExprKind::Member { base: Box::new(base), offset, bits },
        };
        let member = Expr::new(kind, ty, span);
        if is_place || self.is_array(ty) { Ok(member) } else { self.value(member) }
    }

    /// `place`, once `steps` have run.
    pub(super) fn place_after(&mut self, steps: Vec<Expr>, place: Expr) -> Parsed<Expr> {
        let (span, address) = (place.span, self.address_of(place)?);
        self.dereference(sequence(steps, address), span)
    }

    /// The braces of `(type){ ... }`.
    pub(super) fn compound_literal(&mut self, ty: TypeId, start: Span) -> Parsed<Expr> {
        if !self.is_complete(ty) && !self.is_array(ty) {
            return Err(self.error(start, format!("this has {}", self.show_incomplete(ty))));
        }
        if self.function.name.is_none() || self.in_static_initialiser {
            let mut global = self.describe_global("", GlobalKind::Literal, ty, start);
            self.static_initialiser(&mut global)?;
            let (ty, id) = (global.ty, self.linker.mention_global(global.clone()));
            self.linker.define_global(id, global, Strength::Strong);
            return Ok(Expr::new(ExprKind::Global(id), ty, self.since(start)));
        }
        let local = self.new_local(None, ty, start);
        let initialisation = self.local_initialiser(local)?;
        self.place_after(vec![initialisation], self.local_place(local, self.since(start)))
    }

    /// `_Generic` `(` assignment (`,` (type-name | `default`) `:` assignment)+ `)`
    fn generic_selection(&mut self) -> Parsed<Expr> {
        let open = self.expect(Punct::LeftParen)?;
        let subject = self.nested(Self::assignment_value)?;
        let (mut chosen, mut fallback) = (None, None);
        while self.eat(Punct::Comma) {
            let span = self.peek().span;
            let ty = if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Punct::Colon)?;
            let arm = self.nested(Self::assignment)?;
            let earlier = match ty {
                Some(ty) if !self.compatible(ty, subject.ty) => None,
                Some(_) => chosen.replace(arm),
                None => fallback.replace(arm),
            };
            if earlier.is_some() {
                return Err(self.error(span, "this '_Generic' already has such a case"));
            }
        }
        self.close(Punct::RightParen, open)?;

        chosen.or(fallback).ok_or_else(|| {
            self.error(subject.span, format!("this '_Generic' has no case for {}", self.show(subject.ty)))
        })
    }
}
