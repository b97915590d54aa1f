//! Text to tokens. Lexing never fails: what is not C becomes an `Invalid` token, which is an error only if it is used.

pub(crate) mod literal;
mod scanner;
mod stray;
mod symbol;
mod token;

pub(crate) use scanner::{Lexeme, Scanner, without_splices};
pub(crate) use stray::explain_invalid;
pub(crate) use symbol::{Symbol, Symbols};
pub(crate) use token::{Punct, Token, TokenKind};

use crate::source::{FileId, Span};

/// The tokens of a file, with no `End`. The `<name>` after `#include` is one `String` token.
pub(crate) fn tokenize(text: &str, file: FileId, symbols: &mut Symbols) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 6);
    let (mut follows_space, mut starts_line) = (false, true);
    for (lexeme, range) in Scanner::new(text) {
        if matches!(lexeme, Lexeme::Space | Lexeme::Comment | Lexeme::Newline) {
            follows_space = true;
            starts_line |= lexeme == Lexeme::Newline;
            continue;
        }
        let span = Span { file, start: range.start as u32, end: range.end as u32 };
        let spelling = without_splices(&text[range]);
        let mut is_digraph = false;
        let kind = match lexeme {
            Lexeme::Identifier | Lexeme::DirectiveName => TokenKind::Identifier(symbols.intern(&spelling)),
            Lexeme::Number => TokenKind::Number(symbols.intern(&spelling)),
            Lexeme::Character => TokenKind::Character(symbols.intern(&spelling)),
            Lexeme::String | Lexeme::HeaderName => TokenKind::String(symbols.intern(&spelling)),
            Lexeme::Punct(punct) => {
                is_digraph = spelling.len() != punct.spelling().len();
                TokenKind::Punct(punct)
            }
            Lexeme::UnclosedComment => TokenKind::Invalid(symbols.intern("/*")),
            _ => TokenKind::Invalid(symbols.intern(&spelling)),
        };
        tokens.push(Token { kind, span, follows_space, starts_line, never_expands: false, is_digraph });
        (follows_space, starts_line) = (false, false);
    }
    tokens
}
