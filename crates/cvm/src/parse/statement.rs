//! Statements, lowered to labels and jumps as they are read.

use std::collections::BTreeMap;

use super::attribute::Attributes;
use super::convert::int;
use super::jump::{Origin, Target};
use super::keyword::Keyword;
use super::{Failed, Parsed, Parser};
use crate::hir::{Case, Expr, ExprKind, LabelId, Stmt};
use crate::lex::{Punct, TokenKind};
use crate::source::Span;
use crate::types::{Scalar, TypeId};

/// The `switch` whose body is being read.
pub(super) struct Switch {
    /// `None` if the value was wrong.
    scalar: Option<Scalar>,
    /// By lowest value.
    cases: BTreeMap<i128, (Case, Span)>,
    default: Option<(LabelId, Span)>,
    origin: Origin,
}

impl Parser<'_> {
    /// Reads up to and including the `}` that matches `open`.
    pub(super) fn block_items(&mut self, open: Span) -> Parsed<()> {
        while !self.at(Punct::RightBrace) && !self.at_end() {
            self.recovering(true);
        }
        self.close(Punct::RightBrace, open).map(drop)
    }

    /// Reads one statement, or one declaration if `in_block`, and skips what is left of it after an error.
    fn recovering(&mut self, in_block: bool) {
        let (start, lengths) = (self.position, self.pending_lengths.len());
        if self.nested(|parser| parser.statement(in_block)).is_err() {
            self.function.has_gaps = true;
            if self.position > start || !self.at(Punct::RightBrace) {
                self.skip_statement(start);
            }
        }
        self.pending_lengths.truncate(lengths);
    }

    fn statement(&mut self, in_block: bool) -> Parsed<()> {
        if self.labels()? && self.at(Punct::RightBrace) {
            return Ok(());
        }
        if self.starts_declaration() {
            if !in_block && self.keyword() != Some(Keyword::Attribute) {
                self.error(self.peek().span, "a declaration cannot stand alone here; put it inside '{ }'");
            }
            return self.declaration();
        }
        let start = self.peek().span;
        if self.eat(Punct::LeftBrace) {
            let (scope, body, ()) = self.in_block(|parser| parser.block_items(start))?;
            self.emit(Stmt::Block { scope, body });
            return Ok(());
        }
        let rule: fn(&mut Self, Span) -> Parsed<()> = match self.keyword() {
            Some(Keyword::If) => Self::if_statement,
            Some(Keyword::Switch) => Self::switch_statement,
            Some(Keyword::While) => Self::while_statement,
            Some(Keyword::Do) => Self::do_statement,
            Some(Keyword::For) => Self::for_statement,
            Some(Keyword::Goto) => Self::goto_statement,
            Some(Keyword::Return) => Self::return_statement,
            Some(Keyword::Asm) => Self::asm_statement,
            Some(Keyword::LocalLabel) => |parser, _| parser.local_labels(),
            Some(Keyword::Break) => {
                |parser, span| parser.leave(parser.function.jumps.break_to, span, "'break'", " or a 'switch'")
            }
            Some(Keyword::Continue) => {
                |parser, span| parser.leave(parser.function.jumps.continue_to, span, "'continue'", "")
            }
            Some(Keyword::Else) => |parser, span| {
                if !parser.function.has_gaps {
                    parser
                        .error(span, "this 'else' has no 'if'; look above for a stray ';' or missing '{ }'");
                }
                parser.recovering(false);
                Ok(())
            },
            _ => return self.expression_statement(),
        };
        self.advance();
        rule(self, start)
    }

    fn expression_statement(&mut self) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        let start = self.peek().span;
        let value = self.expression_value()?;
        self.emit(Stmt::Step(self.since(start)));
        self.emit(Stmt::Expr(value));
        self.semicolon("the expression")?;
        self.function.last_expression_end = self.position;
        Ok(())
    }

    /// Reads any labels before a statement, and says whether there were some.
    fn labels(&mut self) -> Parsed<bool> {
        let first = self.position;
        loop {
            let start = self.peek().span;
            if self.eat_keyword(Keyword::Case) {
                self.case_label(start)?;
            } else if self.eat_keyword(Keyword::Default) {
                self.default_label(start)?;
            } else if let Some(name) =
                self.name_of(self.peek()).filter(|_| self.peek_ahead(1).is(Punct::Colon))
            {
                if self.peek_ahead(2).is(Punct::Colon) {
                    return Err(self.refuse_cpp(name).unwrap_or_else(|| {
                        self.abandon(start, "'::' is C++, and the lab does not model C++")
                    }));
                }
                self.position += 2;
                self.define_label(name);
                if self.keyword() == Some(Keyword::Attribute) {
                    self.attributes(&mut Attributes::default())?;
                }
            } else {
                return Ok(self.position > first);
            }
        }
    }

    /// Places a label of the enclosing `switch`.
    fn switch_label(&mut self, span: Span) -> Parsed<LabelId> {
        self.expect(Punct::Colon)?;
        let origin = self.function.jumps.switch.as_ref().map(|switch| switch.origin);
        let origin = origin.ok_or_else(|| self.error(span, "this label is not inside a 'switch'"))?;
        self.check_entry(origin, span);
        let label = self.new_label();
        self.place(label);
        Ok(label)
    }

    fn case_label(&mut self, start: Span) -> Parsed<()> {
        let (low, first) = self.integer_constant("a 'case' label")?;
        let high = if self.eat(Punct::Ellipsis) { self.integer_constant("a 'case' label")?.0 } else { low };
        let span = self.since(first);
        let target = self.switch_label(start)?;
        let Some(Switch { scalar: Some(scalar), cases, .. }) = &mut self.function.jumps.switch else {
            return Ok(());
        };
        let (low, high) = (scalar.wrap(low), scalar.wrap(high));
        if low > high {
            self.warn(span, "this range is empty");
        } else if let Some((_, &(_, earlier))) =
            cases.range(..=high).next_back().filter(|(_, (case, _))| case.high >= low)
        {
            self.error(span, "this 'switch' already has a case for this value");
            self.note(earlier, "the other case is here");
        } else {
            cases.insert(low, (Case { low, high, target }, span));
        }
        Ok(())
    }

    fn default_label(&mut self, span: Span) -> Parsed<()> {
        let label = self.switch_label(span)?;
        if let Some((_, earlier)) =
            self.function.jumps.switch.as_mut().and_then(|switch| switch.default.replace((label, span)))
        {
            self.error(span, "this 'switch' already has a 'default'");
            self.note(earlier, "the other one is here");
        }
        Ok(())
    }

    /// `(` rule `)`. After an error inside, gives `None` and moves on to the body.
    fn header<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let (position, open) = (self.position, self.expect(Punct::LeftParen)?);
        let found = rule(self).and_then(|found| self.close(Punct::RightParen, open).map(|_| found));
        if found.is_err() {
            self.function.has_gaps = true;
            self.skip_header(position)?;
        }
        Ok(found.ok())
    }

    fn condition(&mut self) -> Parsed<Expr> {
        let (start, is_parenthesised) = (self.peek().span, self.at(Punct::LeftParen));
        let value = self.expression()?;
        if matches!(value.kind, ExprKind::Assign { .. }) && !is_parenthesised {
            self.warn(
                value.span,
                "this condition assigns with '='; write '==' to compare, or add parentheses",
            );
        }
        Ok(Expr { span: self.since(start), ..self.truth_value(value)? })
    }

    fn branch(&mut self, condition: Expr, when: bool, target: LabelId) {
        self.emit(Stmt::Branch { condition, when, target });
    }

    fn step_and_branch(&mut self, condition: Option<Expr>, when: bool, target: LabelId) {
        if let Some(condition) = condition {
            self.emit(Stmt::Step(condition.span));
            self.branch(condition, when, target);
        }
    }

    /// A loop rather than recursion reads `else if`, so a ladder may be any length.
    fn if_statement(&mut self, _: Span) -> Parsed<()> {
        let end = self.new_label();
        loop {
            let (condition, next) = (self.header(Self::condition)?, self.new_label());
            self.step_and_branch(condition, false, next);
            self.recovering(false);
            let has_else = self.eat_keyword(Keyword::Else);
            if has_else {
                self.emit(Stmt::Goto(end));
            }
            self.place(next);
            if has_else && self.eat_keyword(Keyword::If) {
                continue;
            }
            if has_else {
                self.recovering(false);
            }
            self.place(end);
            return Ok(());
        }
    }

    fn switch_statement(&mut self, _: Span) -> Parsed<()> {
        let value = self.header(|parser| {
            let value = parser.expression_value()?;
            if !parser.is_integer(value.ty) {
                return Err(parser
                    .error(value.span, format!("'switch' needs an integer, not {}", parser.show(value.ty))));
            }
            Ok(parser.promote(value))
        })?;
        let scalar = value.as_ref().and_then(|value| self.types.scalar(value.ty));
        let (end, origin) = (self.new_target(), self.origin());
        let dispatch = self.function.definition.body.len();
        let jumps = &mut self.function.jumps;
        let outer = (
            jumps.break_to.replace(end),
            jumps.switch.replace(Switch { scalar, cases: BTreeMap::new(), default: None, origin }),
        );
        self.recovering(false);
        self.function.jumps.break_to = outer.0;
        let switch = std::mem::replace(&mut self.function.jumps.switch, outer.1);
        if let (Some(value), Some(Switch { cases, default, .. })) = (value, switch) {
            let cases = cases.into_values().map(|(case, _)| case).collect();
            let default = default.map_or(end.label, |(label, _)| label);
            let statements = [Stmt::Step(value.span), Stmt::Switch { value, cases, default }];
            self.function.definition.body.splice(dispatch..dispatch, statements);
        }
        self.place(end.label);
        Ok(())
    }

    /// Reads a loop's body, leaving off where `continue` goes. Gives the labels of its top and of its end.
    fn loop_body(&mut self) -> (LabelId, LabelId) {
        let (top, next, end) = (self.new_label(), self.new_target(), self.new_target());
        let outer =
            (self.function.jumps.break_to.replace(end), self.function.jumps.continue_to.replace(next));
        self.place(top);
        self.recovering(false);
        self.place(next.label);
        (self.function.jumps.break_to, self.function.jumps.continue_to) = outer;
        (top, end.label)
    }

    fn while_statement(&mut self, _: Span) -> Parsed<()> {
        let (condition, test) = (self.header(Self::condition)?, self.new_label());
        self.emit(Stmt::Goto(test));
        let (top, end) = self.loop_body();
        self.place(test);
        self.step_and_branch(condition, true, top);
        self.place(end);
        Ok(())
    }

    fn do_statement(&mut self, _: Span) -> Parsed<()> {
        let (top, end) = self.loop_body();
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("'while'"));
        }
        let condition = self.header(Self::condition)?;
        self.step_and_branch(condition, true, top);
        self.place(end);
        self.semicolon("'do ... while (...)'")
    }

    fn for_statement(&mut self, start: Span) -> Parsed<()> {
        let (scope, body, ()) = self.in_block(|parser| parser.for_loop(start))?;
        self.emit(Stmt::Block { scope, body });
        Ok(())
    }

    fn for_clauses(&mut self) -> Parsed<(Option<Expr>, Option<Expr>)> {
        if self.starts_declaration() { self.declaration() } else { self.expression_statement() }?;
        let condition = if self.at(Punct::Semicolon) { None } else { Some(self.condition()?) };
        self.expect(Punct::Semicolon)?;
        let increment = if self.at(Punct::RightParen) { None } else { Some(self.expression_value()?) };
        Ok((condition, increment))
    }

    fn for_loop(&mut self, start: Span) -> Parsed<()> {
        let (condition, increment) = self.header(Self::for_clauses)?.unwrap_or_default();
        let spans = condition.iter().chain(&increment).map(|clause| clause.span);
        let span = spans.reduce(Span::to).unwrap_or(self.since(start));
        if !self.function.definition.body.iter().any(|stmt| matches!(stmt, Stmt::Step(_))) {
            self.emit(Stmt::Step(span));
        }
        let test = self.new_label();
        self.emit(Stmt::Goto(test));
        let (top, end) = self.loop_body();
        self.emit(Stmt::Step(span));
        self.function.definition.body.extend(increment.map(Stmt::Expr));
        self.place(test);
        match condition {
            Some(condition) => self.branch(condition, true, top),
            None => self.emit(Stmt::Goto(top)),
        }
        self.place(end);
        Ok(())
    }

    fn leave(&mut self, target: Option<Target>, span: Span, word: &str, alternative: &str) -> Parsed<()> {
        let target =
            target.ok_or_else(|| self.error(span, format!("{word} is not inside a loop{alternative}")))?;
        self.emit(Stmt::Step(span));
        self.run_cleanups(target.cleanups)?;
        self.emit(Stmt::Goto(target.label));
        self.semicolon(word)
    }

    fn return_statement(&mut self, start: Span) -> Parsed<()> {
        let is_bare = self.at(Punct::Semicolon) || self.at(Punct::RightBrace);
        let value = if is_bare { None } else { Some(self.expression_value()?) };
        let (span, returns) = (self.since(start), self.sound(self.function.returns)?);
        self.emit(Stmt::Step(span));
        let value = match value {
            Some(value) if self.types.is_void(returns) => {
                if !self.types.is_void(value.ty) {
                    self.warn(value.span, "this function returns 'void', so the value is thrown away");
                }
                self.emit(Stmt::Expr(value));
                None
            }
            Some(value) => {
                let value = self.coerce(value, returns, &|_| "the return value".to_owned())?;
                Some(self.before_cleanups(value, 0))
            }
            None => {
                if !self.types.is_void(returns) {
                    self.warn(
                        span,
                        format!("'return' with no value, in a function that returns {}", self.show(returns)),
                    );
                }
                None
            }
        };
        self.run_cleanups(0)?;
        self.emit(Stmt::Return { value, span });
        self.semicolon("'return'")
    }

    /// Only a compiler barrier is accepted: an empty template, with no operands.
    fn asm_statement(&mut self, start: Span) -> Parsed<()> {
        while let Some(Keyword::Qualifier(_) | Keyword::Inline) = self.keyword() {
            self.advance();
        }
        self.expect(Punct::LeftParen)?;
        let mut is_template = true;
        while !self.eat(Punct::RightParen) {
            match self.peek().kind {
                TokenKind::String(text) if !is_template || self.text(text) == "\"\"" => {}
                TokenKind::Punct(Punct::Colon | Punct::Comma) => is_template = false,
                _ => return Err(self.unmodelled(start, "inline assembly")),
            }
            self.advance();
        }
        self.emit(Stmt::Step(self.since(start)));
        self.semicolon("'asm'")
    }

    /// `(` `{` block-items `}` `)`, from after the `(`.
    pub(super) fn statement_expression(&mut self, start: Span) -> Parsed<Expr> {
        if self.function.name.is_none() {
            return Err(self.error(start, "'({ ... })' can be used only inside a function"));
        }
        let open = self.advance();
        self.calls += 1;
        let had_gaps = std::mem::take(&mut self.function.has_gaps);
        let was_static = std::mem::take(&mut self.in_static_initialiser);
        let cleanups = self.function.jumps.mark().cleanups;
        let block = self.in_block(|parser| {
            parser.raise_barrier("a statement expression");
            parser.block_items(open)?;
            let ends_with_value = parser.function.last_expression_end + 1 == parser.position;
            match parser
                .function
                .definition
                .body
                .pop_if(|last| ends_with_value && matches!(last, Stmt::Expr(_)))
            {
                _ if parser.function.has_gaps => Err(Failed),
                Some(Stmt::Expr(value)) => Ok(parser.before_cleanups(value, cleanups)),
                _ => Ok(int(0, TypeId::VOID, open)),
            }
        });
        self.function.has_gaps |= had_gaps;
        self.in_static_initialiser = was_static;
        let (scope, body, value) = block?;
        let ty = value.ty;
        Ok(Expr::new(ExprKind::Block { scope, body, value: Box::new(value) }, ty, self.since(start)))
    }
}
