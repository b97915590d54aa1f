//! Macro expansion.
//!
//! An expansion goes back on a stack to be read again, above a mark that names its macro. Until that mark is read
//! the macro is off, and any use of its name met meanwhile stays a plain name for good. That is what ends recursion.

use super::define::{Body, Macro, Signature};
use super::substitute::Call;
use super::{Fatal, Pass};
use crate::lex::{Punct, Symbol, Token, TokenKind};
use crate::limits::{MAX_MACRO_BYTES, MAX_MACRO_NESTING, MAX_MACRO_TOKENS};
use crate::parse::{is_attribute, is_builtin};
use crate::source::Span;

pub(super) enum Pending {
    Token(Token),
    EndOf(Symbol),
}

/// A macro whose value the preprocessor works out at each use.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Computed {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    HasInclude,
    HasIncludeNext,
    HasAttribute,
    HasBuiltin,
}

impl Computed {
    pub(super) const ALL: [(&'static str, Computed); 10] = [
        ("__FILE__", Computed::File),
        ("__FILE_NAME__", Computed::FileName),
        ("__BASE_FILE__", Computed::BaseFile),
        ("__LINE__", Computed::Line),
        ("__COUNTER__", Computed::Counter),
        ("__INCLUDE_LEVEL__", Computed::IncludeLevel),
        ("__has_include", Computed::HasInclude),
        ("__has_include_next", Computed::HasIncludeNext),
        ("__has_attribute", Computed::HasAttribute),
        ("__has_builtin", Computed::HasBuiltin),
    ];

    pub(super) fn signature(self) -> Option<Signature> {
        matches!(self, Self::HasInclude | Self::HasIncludeNext | Self::HasAttribute | Self::HasBuiltin)
            .then_some(Signature { parameters: 1, is_variadic: false })
    }
}

impl Pass<'_, '_> {
    /// The next token, even if it names a macro.
    pub(super) fn next_unexpanded(&mut self) -> Result<Option<Token>, Fatal> {
        self.leave_finished_macros();
        let mut token = match self.pending.pop() {
            Some(Pending::Token(token)) => Some(token),
            _ if self.isolation > 0 => None,
            _ => self.next_from_file()?,
        };
        if let Some(token) = &mut token {
            token.follows_space |= std::mem::take(&mut self.owes_space);
            token.never_expands |= token.identifier().is_some_and(|name| self.macros.is_expanding(name));
        }
        Ok(token)
    }

    fn leave_finished_macros(&mut self) {
        while let Some(&Pending::EndOf(name)) = self.pending.last() {
            self.macros.set_expanding(name, false);
            self.pending.pop();
        }
    }

    fn parenthesis_follows(&mut self) -> bool {
        self.leave_finished_macros();
        match self.pending.last() {
            Some(Pending::Token(token)) => token.is(Punct::LeftParen),
            _ => {
                self.isolation == 0
                    && self.current_file().peek().is_some_and(|token| token.is(Punct::LeftParen))
            }
        }
    }

    pub(super) fn next_expanded(&mut self) -> Result<Option<Token>, Fatal> {
        while let Some(token) = self.next_unexpanded()? {
            let name = token.identifier().filter(|_| !token.never_expands);
            match name.and_then(|name| Some((name, self.macros.get(name)?.clone()))) {
                Some((name, definition)) if definition.signature.is_none() || self.parenthesis_follows() => {
                    self.expand(token, name, &definition)?;
                }
                _ => return Ok(Some(token)),
            }
        }
        Ok(None)
    }

    fn expand(&mut self, token: Token, name: Symbol, definition: &Macro) -> Result<(), Fatal> {
        let mut call = Call::new(token.span);
        if let Some(signature) = definition.signature {
            self.collect_arguments(token, signature, &mut call)?;
            if !call.fit(signature) {
                self.report_argument_count(token, definition, signature, &call);
                return Ok(());
            }
        }
        let mut expansion = Vec::new();
        match &definition.body {
            Body::Pieces(pieces) => self.substitute(pieces, &mut call, &mut expansion)?,
            Body::Computed(computed) => expansion.push(self.compute(*computed, token, &call)?),
        }
        self.macros.set_expanding(name, true);
        self.pending.push(Pending::EndOf(name));
        self.pending.extend(expansion.into_iter().rev().map(Pending::Token));
        self.owes_space = token.follows_space;
        Ok(())
    }

    fn collect_arguments(&mut self, name: Token, signature: Signature, call: &mut Call) -> Result<(), Fatal> {
        let mut argument = Vec::new();
        let mut depth = 0;
        self.next_unexpanded()?;
        while let Some(token) = self.next_unexpanded()? {
            self.spend(1, 0, name.span)?;
            let takes_commas = signature.is_variadic && call.arguments.len() + 1 == signature.parameters;
            match token.kind {
                TokenKind::Punct(Punct::RightParen) if depth == 0 => {
                    call.arguments.push(argument);
                    call.span = name.span.to(token.span);
                    return Ok(());
                }
                TokenKind::Punct(Punct::Comma) if depth == 0 && !takes_commas => {
                    call.arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                TokenKind::Punct(Punct::LeftParen) => depth += 1,
                TokenKind::Punct(Punct::RightParen) => depth -= 1,
                _ => {}
            }
            argument.push(token);
        }
        // An unclosed quote may have swallowed the parenthesis.
        let mut tokens = call.arguments.iter().flatten().chain(&argument);
        if let Some(&invalid) = tokens.find(|token| matches!(token.kind, TokenKind::Invalid(_))) {
            self.emit(invalid)?;
        }
        Err(self.fatal(name.span, format!("the call of macro '{}' has no closing ')'", self.spelling(&name))))
    }

    fn report_argument_count(&mut self, name: Token, definition: &Macro, signature: Signature, call: &Call) {
        let wanted = signature.parameters - usize::from(signature.is_variadic);
        let message = format!(
            "macro '{}' takes {}{wanted} argument{}, but is given {}",
            self.spelling(&name),
            if signature.is_variadic { "at least " } else { "" },
            if wanted == 1 { "" } else { "s" },
            call.arguments.len(),
        );
        self.error(call.span, message);
        if let Some(span) = definition.defined_at {
            self.shared.reports.note(span, "the macro is defined here");
        }
    }

    /// Runs `read` on `tokens` as if nothing came after them.
    pub(super) fn in_isolation<T>(
        &mut self,
        tokens: &[Token],
        at: Span,
        read: impl FnOnce(&mut Self) -> Result<T, Fatal>,
    ) -> Result<T, Fatal> {
        if self.isolation == MAX_MACRO_NESTING {
            let message =
                format!("macro calls are nested more than {MAX_MACRO_NESTING} deep, the lab's limit");
            return Err(self.fatal(at, message));
        }
        let outer =
            std::mem::replace(&mut self.pending, tokens.iter().rev().copied().map(Pending::Token).collect());
        self.isolation += 1;
        let result = read(self);
        self.isolation -= 1;
        self.pending = outer;
        self.owes_space = false;
        result
    }

    pub(super) fn expand_all(&mut self, tokens: &[Token], at: Span) -> Result<Vec<Token>, Fatal> {
        self.in_isolation(tokens, at, |pass| {
            std::iter::from_fn(|| pass.next_expanded().transpose()).collect()
        })
    }

    /// Counts work done for macros, so that one that grows without end is stopped early.
    pub(super) fn spend(&mut self, tokens: usize, bytes: usize, at: Span) -> Result<(), Fatal> {
        self.macro_tokens += tokens;
        self.macro_bytes += bytes;
        if self.macro_tokens <= MAX_MACRO_TOKENS && self.macro_bytes <= MAX_MACRO_BYTES {
            return Ok(());
        }
        let mebibytes = MAX_MACRO_BYTES >> 20;
        let limit = format!("{MAX_MACRO_TOKENS} tokens or {mebibytes} MiB");
        Err(self.fatal(at, format!("the macros in this file expand to more than {limit}, the lab's limit")))
    }

    fn compute(&mut self, computed: Computed, name: Token, call: &Call) -> Result<Token, Fatal> {
        let operand = call.arguments.first().map_or(&[][..], Vec::as_slice);
        let number = match computed {
            Computed::File | Computed::FileName | Computed::BaseFile => {
                let spelling = self.file_name_literal(computed);
                self.spend(1, spelling.len(), call.span)?;
                return Ok(Token::new(TokenKind::String(self.shared.symbols.intern(&spelling)), call.span));
            }
            Computed::Line => i64::from(self.shared.sources.line(name.span)) + self.current_file().line_shift,
            Computed::Counter => {
                self.counter += 1;
                i64::from(self.counter) - 1
            }
            Computed::IncludeLevel => self.open_files.len() as i64 - 1,
            Computed::HasInclude | Computed::HasIncludeNext => {
                let header = self.header_name(name, operand)?;
                self.find_header(&header, computed == Computed::HasIncludeNext)?.is_some().into()
            }
            Computed::HasAttribute => is_attribute(&self.spell_all(operand)).into(),
            Computed::HasBuiltin => is_builtin(&self.spell_all(operand)).into(),
        };
        Ok(Token::new(TokenKind::Number(self.shared.symbols.intern(&number.to_string())), call.span))
    }

    fn file_name_literal(&self, computed: Computed) -> String {
        let (open, sources) = (self.current_file(), &self.shared.sources);
        let path = match (computed, open.claimed_name) {
            (Computed::BaseFile, _) => sources.name(self.unit.file),
            (_, Some(claimed)) => return self.shared.symbols.text(claimed).to_owned(),
            (Computed::FileName, None) => sources.name(open.file.id).rsplit('/').next().unwrap_or(""),
            _ => sources.name(open.file.id),
        };
        format!("\"{}\"", super::substitute::escape(path))
    }
}
