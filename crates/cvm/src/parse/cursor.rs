//! Reading tokens, reporting errors, and finding a place to resume after one.

use super::keyword::Keyword;
use super::{Failed, Name, Parsed, Parser};
use crate::lex::{Punct, Symbol, Token, TokenKind};
use crate::limits::{MAX_ERRORS, MAX_NESTING};
use crate::source::Span;
use crate::types::{TypeId, TypeKind};

impl<'a> Parser<'a> {
    pub(super) fn token_at(&self, position: usize) -> Token {
        let last = self.unit.tokens.len() - 1;
        self.unit.tokens[if self.abandoned { last } else { position.min(last) }]
    }

    pub(super) fn peek(&self) -> Token {
        self.token_at(self.position)
    }

    pub(super) fn peek_ahead(&self, distance: usize) -> Token {
        self.token_at(self.position + distance)
    }

    pub(super) fn advance(&mut self) -> Span {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token.span
    }

    pub(super) fn previous(&self) -> Span {
        self.token_at(self.position.saturating_sub(1)).span
    }

    /// From `start` to the last token read.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    pub(super) fn at(&self, punct: Punct) -> bool {
        self.peek().is(punct)
    }

    pub(super) fn at_end(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    pub(super) fn eat(&mut self, punct: Punct) -> bool {
        let found = self.at(punct);
        self.position += usize::from(found);
        found
    }

    pub(super) fn keyword_of(&self, token: Token) -> Option<Keyword> {
        self.keywords.get(token.identifier()?)
    }

    pub(super) fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.peek())
    }

    pub(super) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.position += usize::from(found);
        found
    }

    /// The token as a name, if it is an identifier and no keyword.
    pub(super) fn name_of(&self, token: Token) -> Option<Name> {
        let symbol = token.identifier().filter(|&symbol| self.keywords.get(symbol).is_none())?;
        Some(Name { symbol, span: token.span })
    }

    pub(super) fn eat_name(&mut self) -> Option<Name> {
        self.name_of(self.peek()).inspect(|_| self.position += 1)
    }

    pub(super) fn expect_name(&mut self, what: &str) -> Parsed<Name> {
        self.eat_name().ok_or_else(|| self.expected(what))
    }

    pub(super) fn text(&self, symbol: Symbol) -> &'a str {
        self.symbols.text(symbol)
    }

    /// A type in quotes, for a message.
    pub(super) fn show(&self, ty: TypeId) -> String {
        format!("'{}'", self.types.spell(ty))
    }

    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) -> Failed {
        if !self.abandoned {
            self.errors += 1;
            // One macro can repeat an error for ever, and repeats are not counted as reports.
            self.abandoned = self.reports.is_full() || self.errors > 10 * MAX_ERRORS;
            self.reports.error(span, message);
        }
        Failed
    }

    pub(super) fn note(&mut self, span: Span, message: &str) -> Failed {
        if !self.abandoned {
            self.reports.note(span, message);
        }
        Failed
    }

    pub(super) fn warn(&mut self, span: Span, message: impl Into<String>) {
        if !self.abandoned {
            self.reports.warning(span, message);
        }
    }

    pub(super) fn unmodelled(&mut self, span: Span, what: &str) -> Failed {
        self.error(span, format!("the lab does not model {what}"))
    }

    /// Reports an error after which nothing sensible can be said about the rest of the unit.
    pub(super) fn abandon(&mut self, span: Span, message: impl Into<String>) -> Failed {
        self.error(span, message);
        self.abandoned = true;
        Failed
    }

    /// Fails in silence on a type that has already been reported.
    pub(super) fn sound(&self, ty: TypeId) -> Parsed<TypeId> {
        if *self.types.kind(ty) == TypeKind::Error { Err(Failed) } else { Ok(ty) }
    }

    fn found(&self) -> String {
        match self.peek().kind {
            TokenKind::End => "at the end of the file".to_owned(),
            TokenKind::String(_) => "before the string".to_owned(),
            TokenKind::Character(_) => "before the character constant".to_owned(),
            _ => format!("before '{}'", self.peek().spelling(self.symbols)),
        }
    }

    pub(super) fn expected(&mut self, what: &str) -> Failed {
        let message = format!("expected {what} {}", self.found());
        if self.at_end() {
            return self.abandon(self.after_previous(), message);
        }
        self.error(self.peek().span, message)
    }

    fn after_previous(&self) -> Span {
        let previous = self.previous();
        Span { start: previous.end, ..previous }
    }

    pub(super) fn starts_new_line(&self) -> bool {
        self.starts_new_line_at(self.position)
    }

    fn starts_new_line_at(&self, position: usize) -> bool {
        let (previous, next) = (self.token_at(position.saturating_sub(1)).span, self.token_at(position).span);
        let previous = Span { start: previous.end, ..previous };
        previous.file != next.file || self.sources.line(previous) < self.sources.line(next)
    }

    pub(super) fn expect(&mut self, punct: Punct) -> Parsed<Span> {
        if self.at(punct) {
            return Ok(self.advance());
        }
        let span = if self.starts_new_line() { self.after_previous() } else { self.peek().span };
        Err(self.error(span, format!("expected '{}' {}", punct.spelling(), self.found())))
    }

    /// Expects the bracket that matches the one at `open`.
    pub(super) fn close(&mut self, punct: Punct, open: Span) -> Parsed<Span> {
        self.expect(punct).inspect_err(|_| {
            self.note(open, "to match this bracket");
            self.abandoned |= self.at_end();
        })
    }

    /// Where a `;` was plainly forgotten, this reports it and carries on as if it were there.
    pub(super) fn semicolon(&mut self, after: &str) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        if self.at(Punct::RightParen) || self.at(Punct::RightBracket) {
            let stray = self.peek().spelling(self.symbols);
            return Err(self.error(self.peek().span, format!("this '{stray}' has no opening bracket")));
        }
        self.error(self.after_previous(), format!("expected ';' after {after}"));
        let resumes = self.starts_new_line() || self.at(Punct::RightBrace) || self.keyword().is_some();
        if resumes && !self.at(Punct::LeftBrace) { Ok(()) } else { Err(Failed) }
    }

    /// Guards a recursive rule, so that no input can overflow the stack.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= MAX_NESTING {
            return Err(self.too_deep(self.peek().span));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    pub(super) fn too_deep(&mut self, span: Span) -> Failed {
        self.abandon(
            span,
            format!("this is nested too deeply: the lab's limit is about {MAX_NESTING} levels"),
        )
    }

    /// Accounts for work that is not proportional to the length of the source.
    pub(super) fn spend(&mut self, work: u64) -> Parsed<()> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 {
            let message = "this file passes the lab's limit on work for initialisers, members and jumps";
            return Err(self.abandon(self.previous(), message));
        }
        Ok(())
    }

    /// The position of the first closing bracket from `start` on that has no partner, or of the end.
    pub(super) fn end_of_group(&self, start: usize) -> usize {
        let mut depth = 0u32;
        for position in start.. {
            match self.token_at(position).kind {
                TokenKind::Punct(Punct::LeftParen | Punct::LeftBracket | Punct::LeftBrace) => depth += 1,
                TokenKind::Punct(Punct::RightParen | Punct::RightBracket | Punct::RightBrace)
                    if depth > 0 =>
                {
                    depth -= 1;
                }
                TokenKind::Punct(Punct::RightParen | Punct::RightBracket | Punct::RightBrace)
                | TokenKind::End => {
                    return position;
                }
                _ => {}
            }
        }
        start
    }

    /// Moves past the failed statement or declaration that began at `start`.
    pub(super) fn skip_statement(&mut self, start: usize) {
        let failed_at = self.position;
        let (mut braces, mut is_block, mut in_list) = (0u32, false, false);
        self.position = start;
        while !self.at_end() {
            let token = self.peek();
            if token.is(Punct::LeftBrace) {
                let before = self.token_at(self.position.saturating_sub(1));
                let follows_header = before.is(Punct::RightParen);
                in_list = before.is(Punct::Assign) && braces == 0 || in_list && !before.is(Punct::LeftParen);
                is_block = if braces == 0 { follows_header || self.position == start } else { is_block };
                braces += 1;
            } else if token.is(Punct::RightBrace) {
                if braces == 0 && self.position >= failed_at && self.position > start {
                    return;
                }
                braces = braces.saturating_sub(1);
            } else if token.is(Punct::Semicolon) && in_list && self.starts_new_line_at(self.position + 1) {
                // An initialiser holds no `;`, so its `}` was forgotten.
                braces = 0;
            }
            self.position += 1;
            let continues = matches!(self.peek().kind, TokenKind::Punct(next) if next != Punct::RightBrace);
            let ends_block =
                token.is(Punct::RightBrace) && !continues && (is_block || self.starts_new_line());
            if braces == 0 && self.position >= failed_at && (token.is(Punct::Semicolon) || ends_block) {
                return;
            }
        }
    }

    /// Moves past the failed header of an `if`, `switch` or loop, whose `(` is at `open`.
    pub(super) fn skip_header(&mut self, open: usize) -> Parsed<()> {
        let end = self.end_of_group(open + 1);
        self.spend((end - open) as u64)?;
        if self.token_at(end).is(Punct::RightParen) {
            self.position = end + 1;
        } else if !self.at(Punct::LeftBrace) && !self.starts_new_line() {
            return Err(Failed);
        }
        Ok(())
    }

    /// Moves to the `,` or `;` after the failed initialiser that began at `start`.
    pub(super) fn skip_initialiser(&mut self, start: usize) -> Parsed<()> {
        let failed_at = std::mem::replace(&mut self.position, start);
        loop {
            match self.peek().kind {
                TokenKind::Punct(Punct::Comma | Punct::Semicolon) if self.position >= failed_at => {
                    return Ok(());
                }
                TokenKind::Punct(Punct::LeftParen | Punct::LeftBracket | Punct::LeftBrace) => {
                    let end = self.end_of_group(self.position + 1);
                    self.spend((end - self.position) as u64)?;
                    let closes = self.token_at(end).is(Punct::RightBrace) == self.at(Punct::LeftBrace);
                    if !closes {
                        break;
                    }
                    self.position = end + 1;
                }
                TokenKind::Punct(Punct::RightParen | Punct::RightBracket | Punct::RightBrace)
                | TokenKind::End => break,
                _ => self.position += 1,
            }
        }
        self.position = failed_at;
        Err(Failed)
    }
}
