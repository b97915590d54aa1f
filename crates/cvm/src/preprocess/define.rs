//! `#define`: a macro's parameters and body, checked once and stored ready for substitution.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Pass;
use super::expand::Computed;
use crate::lex::{Punct, Symbol, Symbols, Token, TokenKind, tokenize};
use crate::source::{FileId, Span};

const COMMAND_LINE: &str = "<command line>";

pub(super) struct Macro {
    /// `None` for the predefined macros.
    pub defined_at: Option<Span>,
    /// `None` for an object-like macro.
    pub signature: Option<Signature>,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Signature {
    /// The variable arguments count as the last one.
    pub parameters: usize,
    pub is_variadic: bool,
}

#[derive(PartialEq)]
pub(super) enum Body {
    Pieces(Vec<Piece>),
    Computed(Computed),
}

#[derive(PartialEq)]
pub(super) struct Piece {
    pub part: Part,
    pub follows_space: bool,
    /// It comes after `#`.
    pub is_stringified: bool,
    /// It comes after `##`.
    pub is_pasted: bool,
}

#[derive(PartialEq)]
pub(super) enum Part {
    Token {
        kind: TokenKind,
        is_digraph: bool,
    },
    Parameter(usize),
    /// `__VA_OPT__(...)`.
    Optional(Vec<Piece>),
}

#[derive(Clone, Default)]
struct Slot {
    definition: Option<Rc<Macro>>,
    is_expanding: bool,
}

/// The macros in force, by name.
#[derive(Clone, Default)]
pub(super) struct Macros(Vec<Slot>);

impl Macros {
    pub(super) fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        self.0.get(name.index())?.definition.as_ref()
    }

    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn set(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        if self.0.len() <= name.index() {
            self.0.resize(name.index() + 1, Slot::default());
        }
        self.0[name.index()].definition = definition;
    }

    pub(super) fn is_expanding(&self, name: Symbol) -> bool {
        self.0.get(name.index()).is_some_and(|slot| slot.is_expanding)
    }

    pub(super) fn set_expanding(&mut self, name: Symbol, is_expanding: bool) {
        self.0[name.index()].is_expanding = is_expanding;
    }
}

fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

impl Pass<'_, '_> {
    /// Starts the unit with gcc's macros and those given by `-D`.
    pub(super) fn predefine(&mut self) {
        if let Some(macros) = &self.shared.predefined {
            self.macros = macros.clone();
            return;
        }
        for (name, computed) in Computed::ALL {
            let definition =
                Macro { defined_at: None, signature: computed.signature(), body: Body::Computed(computed) };
            self.macros.set(self.shared.symbols.intern(name), Some(Rc::new(definition)));
        }
        for line in
            lines(&tokenize(include_str!("predefined.txt"), FileId::default(), &mut self.shared.symbols))
        {
            if let (Some(name), Ok(definition)) =
                (line[0].identifier(), parse(&line[1..], &mut self.shared.symbols))
            {
                self.macros.set(name, Some(Rc::new(definition)));
            }
        }
        if !self.shared.setup.defines.is_empty() {
            let line = |define: &String| {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                format!("{name} {value}").replace('\n', " ") + "\n\n"
            };
            let text: String = self.shared.setup.defines.iter().map(line).collect();
            for line in lines(&self.shared.lex(COMMAND_LINE, &text, true).tokens) {
                self.define(line[0].span, line);
            }
        }
        self.shared.predefined = Some(self.macros.clone());
    }

    pub(super) fn macro_name(&mut self, directive: Span, operands: &[Token]) -> Option<Symbol> {
        let first = operands.first();
        let name = first.filter(|name| self.spelling(name) != "defined").and_then(Token::identifier);
        if name.is_none() {
            self.error(first.map_or(directive, |token| token.span), "expected a macro name");
        }
        name
    }

    pub(super) fn define(&mut self, directive: Span, operands: &[Token]) {
        let Some(name) = self.macro_name(directive, operands) else { return };
        let span = operands[0].span;
        let definition = match parse(&operands[1..], &mut self.shared.symbols) {
            Ok(definition) => Macro { defined_at: Some(span), ..definition },
            Err((span, message)) => return self.error(span, message),
        };
        let differs = |old: &&Rc<Macro>| old.signature != definition.signature || old.body != definition.body;
        if let Some(old) = self.macros.get(name).filter(differs)
            && !self.shared.sources.is_system(span.file)
        {
            // Programs fix their sizes and counts for real hardware, and must be scaled down without an edit.
            if old.defined_at.is_some_and(|at| self.shared.sources.name(at.file) == COMMAND_LINE) {
                let name = self.shared.symbols.text(name);
                let message = format!("'{name}' keeps the value that -D gave it; gcc would take this one");
                return self.shared.reports.warning(span, message);
            }
            self.shared.reports.warning(span, format!("'{}' redefined", self.shared.symbols.text(name)));
            if let Some(old_span) = old.defined_at {
                self.shared.reports.note(old_span, "the previous definition is here");
            }
        }
        self.macros.set(name, Some(Rc::new(definition)));
    }
}

type Problem = (Span, &'static str);

/// Parses what follows the macro's name.
fn parse(tokens: &[Token], symbols: &mut Symbols) -> Result<Macro, Problem> {
    let mut parser =
        Parser { rest: tokens, parameters: BTreeMap::new(), signature: None, optional_keyword: None };
    if let Some(open) = parser.next_if(|token| token.is(Punct::LeftParen) && !token.follows_space) {
        let is_variadic = parser.parameter_list(open.span, symbols)?;
        parser.signature = Some(Signature { parameters: parser.parameters.len(), is_variadic });
        parser.optional_keyword = is_variadic.then(|| symbols.intern("__VA_OPT__"));
    }
    Ok(Macro { defined_at: None, body: Body::Pieces(parser.pieces(None)?), signature: parser.signature })
}

struct Parser<'t> {
    rest: &'t [Token],
    parameters: BTreeMap<Symbol, usize>,
    signature: Option<Signature>,
    optional_keyword: Option<Symbol>,
}

impl Parser<'_> {
    fn next_if(&mut self, wanted: impl Fn(&Token) -> bool) -> Option<Token> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| wanted(first))?;
        self.rest = rest;
        Some(*first)
    }

    fn eat(&mut self, punct: Punct) -> Option<Token> {
        self.next_if(|token| token.is(punct))
    }

    /// Reads up to the closing parenthesis, and says whether the macro is variadic.
    fn parameter_list(&mut self, open: Span, symbols: &mut Symbols) -> Result<bool, Problem> {
        if self.eat(Punct::RightParen).is_some() {
            return Ok(false);
        }
        loop {
            let span = self.rest.first().map_or(open, |token| token.span);
            let name =
                self.next_if(|token| token.identifier().is_some()).and_then(|token| token.identifier());
            let is_variadic = self.eat(Punct::Ellipsis).is_some();
            let name = name.or_else(|| is_variadic.then(|| symbols.intern("__VA_ARGS__")));
            let name = name.ok_or((span, "expected the name of a macro parameter"))?;
            if self.parameters.insert(name, self.parameters.len()).is_some() {
                return Err((span, "this macro already has a parameter of this name"));
            }
            if self.eat(Punct::RightParen).is_some() {
                return Ok(is_variadic);
            }
            if is_variadic || self.eat(Punct::Comma).is_none() {
                return Err((span, "expected ')' after the macro's parameters"));
            }
        }
    }

    /// Reads the whole body, or the rest of the `__VA_OPT__` at the given span.
    fn pieces(&mut self, optional: Option<Span>) -> Result<Vec<Piece>, Problem> {
        const LOOSE_PASTE: &str = "'##' needs a token on each side";
        const LOOSE_HASH: &str = "'#' is not followed by a macro parameter";
        let mut pieces = Vec::new();
        let mut depth = 0;
        loop {
            let paste = std::iter::from_fn(|| self.eat(Punct::HashHash)).last();
            let hash = self.signature.and_then(|_| self.eat(Punct::Hash));
            let ends_optional =
                |token: &Token| optional.is_some() && depth == 0 && token.is(Punct::RightParen);
            let token = self.next_if(|token| !ends_optional(token));
            if let Some(paste) = paste.filter(|_| pieces.is_empty() || token.is_none()) {
                return Err((paste.span, LOOSE_PASTE));
            }
            let part = token.map(|token| self.part(token, optional.is_some())).transpose()?;
            if let (Some(hash), None | Some(Part::Token { .. })) = (hash, &part) {
                return Err((hash.span, LOOSE_HASH));
            }
            let (Some(token), Some(part)) = (token, part) else { break };
            depth += i32::from(token.is(Punct::LeftParen)) - i32::from(token.is(Punct::RightParen));
            let follows_space = hash.unwrap_or(token).follows_space && !pieces.is_empty() && paste.is_none();
            pieces.push(Piece {
                part,
                follows_space,
                is_stringified: hash.is_some(),
                is_pasted: paste.is_some(),
            });
        }
        match optional {
            Some(span) if self.eat(Punct::RightParen).is_none() => {
                Err((span, "__VA_OPT__ has no closing ')'"))
            }
            _ => Ok(pieces),
        }
    }

    fn part(&mut self, token: Token, is_in_optional: bool) -> Result<Part, Problem> {
        let name = token.identifier();
        if name.is_some() && name == self.optional_keyword {
            if is_in_optional || self.eat(Punct::LeftParen).is_none() {
                return Err((token.span, "__VA_OPT__ needs '(' after it, and cannot be nested"));
            }
            return self.pieces(Some(token.span)).map(Part::Optional);
        }
        Ok(match name.and_then(|name| self.parameters.get(&name)) {
            Some(&index) => Part::Parameter(index),
            None => Part::Token { kind: token.kind, is_digraph: token.is_digraph },
        })
    }
}
