//! The preprocessor.
//!
//! Each file is lexed once, whatever the number of units that include it. A unit's tokens are then pulled through
//! three stages: `directive` reads files and obeys `#` lines, `expand` replaces macros, and `Pass::run` collects what is left.

mod condition;
mod define;
mod directive;
mod expand;
mod files;
mod include;
mod pragma;
mod substitute;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use files::{Files, Header, Prototype};

use crate::diagnostic::Reports;
use crate::lex::{Punct, Symbol, Symbols, Token, TokenKind, explain_invalid};
use crate::limits::MAX_UNIT_TOKENS;
use crate::source::{FileId, Sources, Span};
use define::{Macro, Macros};
use directive::OpenFile;
use expand::Pending;
use files::LexedFile;

/// What all the units of a program have in common.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub files: &'a dyn Files,
    pub include_dirs: &'a [String],
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: &'a [String],
    pub headers: &'a [Header],
    pub prototypes: &'a [Prototype],
}

pub(crate) struct Preprocessor<'a> {
    pub sources: Sources,
    pub symbols: Symbols,
    pub reports: Reports,
    setup: Setup<'a>,
    /// By path. `None` records that there is no such file.
    lexed: BTreeMap<String, Option<Rc<LexedFile>>>,
    bytes_loaded: usize,
    predefined: Option<Macros>,
}

/// A translation unit, ready to parse.
pub(crate) struct Unit {
    pub file: FileId,
    /// The last is `End`.
    pub tokens: Vec<Token>,
    /// Each `#pragma pack`, with the index of the first token that it governs.
    packings: Vec<(usize, Option<u32>)>,
}

impl Unit {
    /// The largest member alignment that `#pragma pack` allows at a token.
    pub(crate) fn packing_at(&self, token: usize) -> Option<u32> {
        let earlier = &self.packings[..self.packings.partition_point(|&(first, _)| first <= token)];
        earlier.last().and_then(|&(_, packing)| packing)
    }
}

/// An error has been reported, and reading on would only add confusing ones.
struct Fatal;

impl<'a> Preprocessor<'a> {
    pub(crate) fn new(setup: Setup<'a>) -> Self {
        Preprocessor {
            sources: Sources::default(),
            symbols: Symbols::default(),
            reports: Reports::default(),
            setup,
            lexed: BTreeMap::new(),
            bytes_loaded: 0,
            predefined: None,
        }
    }

    /// Gives `None` after reporting errors, since the tokens would then not be the ones that the author meant.
    pub(crate) fn preprocess(&mut self, path: &str) -> Option<Unit> {
        let main = self.load_unit(path)?;
        let mut pass = Pass::new(self, main.id);
        pass.run(main).ok()?;
        (!pass.has_failed).then_some(pass.unit)
    }
}

/// The state of one unit while it is preprocessed.
struct Pass<'p, 'a> {
    shared: &'p mut Preprocessor<'a>,
    unit: Unit,
    has_failed: bool,

    open_files: Vec<OpenFile>,
    included_once: BTreeSet<FileId>,
    bytes_read: usize,

    macros: Macros,
    /// Expansions that wait to be read again. The next token is the last.
    pending: Vec<Pending>,
    /// How many token lists are being expanded on their own. Files are read only when there is none.
    isolation: usize,
    /// A macro that followed a space has expanded, and its first token has yet to come.
    owes_space: bool,
    macro_tokens: usize,
    macro_bytes: usize,
    counter: u32,

    saved_packings: Vec<Option<u32>>,
    saved_macros: BTreeMap<Symbol, Vec<Option<Rc<Macro>>>>,
}

impl<'p, 'a> Pass<'p, 'a> {
    fn new(shared: &'p mut Preprocessor<'a>, file: FileId) -> Self {
        Pass {
            shared,
            unit: Unit { file, tokens: Vec::new(), packings: Vec::new() },
            has_failed: false,
            open_files: Vec::new(),
            included_once: BTreeSet::new(),
            bytes_read: 0,
            macros: Macros::default(),
            pending: Vec::new(),
            isolation: 0,
            owes_space: false,
            macro_tokens: 0,
            macro_bytes: 0,
            counter: 0,
            saved_packings: Vec::new(),
            saved_macros: BTreeMap::new(),
        }
    }

    fn run(&mut self, main: Rc<LexedFile>) -> Result<(), Fatal> {
        self.predefine();
        let start = Span { file: main.id, start: 0, end: 0 };
        let end = main.tokens.last().map_or(start, |last| Span { start: last.span.end, ..last.span });
        let pragma_operator = self.shared.symbols.intern("_Pragma");
        self.open(main, None, start)?;
        while !self.open_files.is_empty() {
            match self.next_expanded()? {
                Some(token) if token.identifier() == Some(pragma_operator) => self.pragma_operator(token)?,
                Some(token) => self.emit(token)?,
                None => self.close_file(),
            }
        }
        self.unit.tokens.push(Token::new(TokenKind::End, end));
        Ok(())
    }

    fn emit(&mut self, token: Token) -> Result<(), Fatal> {
        match token.kind {
            TokenKind::Invalid(_) => self.error(token.span, explain_invalid(self.spelling(&token))),
            TokenKind::Punct(Punct::Hash | Punct::HashHash) => {
                self.error(token.span, "stray '#' in program; a directive must start its line");
            }
            _ if self.unit.tokens.len() == MAX_UNIT_TOKENS => {
                let message =
                    format!("this file comes to more than {MAX_UNIT_TOKENS} tokens, the lab's limit");
                return Err(self.fatal(token.span, message));
            }
            _ => self.unit.tokens.push(token),
        }
        if self.shared.reports.is_full() { Err(Fatal) } else { Ok(()) }
    }

    fn spelling(&self, token: &Token) -> &str {
        token.spelling(&self.shared.symbols)
    }

    /// The tokens as text, with one space wherever there was any.
    fn spell_all(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.follows_space && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.spelling(token));
        }
        text
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.has_failed = true;
        self.shared.reports.error(span, message);
    }

    fn fatal(&mut self, span: Span, message: impl Into<String>) -> Fatal {
        self.error(span, message);
        Fatal
    }
}
