//! Tokens, as the lexer makes them and the parser receives them.

use super::{Symbol, Symbols};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    pub follows_space: bool,
    pub starts_line: bool,
    /// A macro's name that was met inside its own expansion. It stays a plain name for good.
    pub never_expands: bool,
    pub is_digraph: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum TokenKind {
    /// A name or a keyword.
    Identifier(Symbol),
    /// A preprocessing number as written, such as `0x1fUL`, `1.5e-3f` or the invalid `12abc`.
    Number(Symbol),
    /// As written, with prefix, quotes and escapes: `L'\n'`.
    Character(Symbol),
    /// As written, with prefix, quotes and escapes. Neighbours are not joined.
    String(Symbol),
    Punct(Punct),
    /// A stray character or an unclosed quote. The preprocessor reports these and never passes them on.
    Invalid(Symbol),
    /// The end of the translation unit.
    End,
}

impl Token {
    pub(crate) fn new(kind: TokenKind, span: Span) -> Token {
        Token {
            kind,
            span,
            follows_space: false,
            starts_line: false,
            never_expands: false,
            is_digraph: false,
        }
    }

    pub(crate) fn is(&self, punct: Punct) -> bool {
        self.kind == TokenKind::Punct(punct)
    }

    pub(crate) fn identifier(&self) -> Option<Symbol> {
        match self.kind {
            TokenKind::Identifier(name) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a str {
        match self.kind {
            TokenKind::Identifier(symbol)
            | TokenKind::Number(symbol)
            | TokenKind::Character(symbol)
            | TokenKind::String(symbol)
            | TokenKind::Invalid(symbol) => symbols.text(symbol),
            TokenKind::Punct(punct) => {
                punct.digraph().filter(|_| self.is_digraph).unwrap_or(punct.spelling())
            }
            TokenKind::End => "",
        }
    }
}

macro_rules! punctuators {
    ($($name:ident $spelling:literal $(or $digraph:literal)?,)*) => {
        /// A punctuator. A digraph is the punctuator that it stands for.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Punct {
            $($name,)*
        }

        impl Punct {
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Punct::$name => $spelling,)*
                }
            }

            fn digraph(self) -> Option<&'static str> {
                match self {
                    $($(Punct::$name => Some($digraph),)?)*
                    _ => None,
                }
            }

            pub(super) fn from_spelling(text: &str) -> Option<Punct> {
                match text {
                    $($spelling $(| $digraph)? => Some(Punct::$name),)*
                    _ => None,
                }
            }
        }
    };
}

punctuators! {
    LeftParen "(",
    RightParen ")",
    LeftBracket "[" or "<:",
    RightBracket "]" or ":>",
    LeftBrace "{" or "<%",
    RightBrace "}" or "%>",
    Dot ".",
    Arrow "->",
    Ellipsis "...",
    Comma ",",
    Semicolon ";",
    Colon ":",
    Question "?",
    Plus "+",
    Minus "-",
    Star "*",
    Slash "/",
    Percent "%",
    Amp "&",
    Pipe "|",
    Caret "^",
    Tilde "~",
    Bang "!",
    ShiftLeft "<<",
    ShiftRight ">>",
    PlusPlus "++",
    MinusMinus "--",
    AmpAmp "&&",
    PipePipe "||",
    Less "<",
    Greater ">",
    LessEqual "<=",
    GreaterEqual ">=",
    EqualEqual "==",
    BangEqual "!=",
    Assign "=",
    PlusAssign "+=",
    MinusAssign "-=",
    StarAssign "*=",
    SlashAssign "/=",
    PercentAssign "%=",
    AmpAssign "&=",
    PipeAssign "|=",
    CaretAssign "^=",
    ShiftLeftAssign "<<=",
    ShiftRightAssign ">>=",
    Hash "#" or "%:",
    HashHash "##" or "%:%:",
}

impl Punct {
    /// How tightly a binary operator binds, from `||` at 1 to `*` at 10.
    pub(crate) fn binding_power(self) -> Option<u8> {
        Some(match self {
            Punct::PipePipe => 1,
            Punct::AmpAmp => 2,
            Punct::Pipe => 3,
            Punct::Caret => 4,
            Punct::Amp => 5,
            Punct::EqualEqual | Punct::BangEqual => 6,
            Punct::Less | Punct::Greater | Punct::LessEqual | Punct::GreaterEqual => 7,
            Punct::ShiftLeft | Punct::ShiftRight => 8,
            Punct::Plus | Punct::Minus => 9,
            Punct::Star | Punct::Slash | Punct::Percent => 10,
            _ => return None,
        })
    }
}
