//! Cuts text into lexemes that cover every byte. A backslash at the end of a line joins it to the next, anywhere.

use std::borrow::Cow;
use std::ops::Range;

use super::Punct;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Lexeme {
    Space,
    Newline,
    Comment,
    Identifier,
    /// The word after a `#` that starts a line.
    DirectiveName,
    /// The `<name>` after `#include`.
    HeaderName,
    Number,
    Character,
    String,
    Punct(Punct),
    UnclosedComment,
    /// Runs to the end of its line.
    UnclosedQuote,
    Stray,
}

/// How much of `#include` the line has spelt so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Start,
    Hash,
    Include,
    Other,
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    position: usize,
    line: Line,
}

/// The length of the line splice that `bytes` starts with. Like gcc, this allows blanks after the backslash.
fn splice_length(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"\\")?;
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    (rest.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
}

pub(crate) fn without_splices(text: &str) -> Cow<'_, str> {
    if !text.as_bytes().contains(&b'\n') {
        return Cow::Borrowed(text);
    }
    let mut scanner = Scanner::new(text);
    std::iter::from_fn(|| scanner.bump()).collect()
}

/// Includes the non-breaking spaces that come with code copied from web pages.
fn is_space(c: char) -> bool {
    c != '\n' && (c.is_whitespace() || c == '\u{feff}')
}

fn continues_identifier(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Scanner { text, position: 0, line: Line::Start }
    }

    /// The next character after any splices, and the position just past it.
    #[inline(always)]
    fn peek(&self) -> Option<(char, usize)> {
        match *self.text.as_bytes().get(self.position)? {
            byte if byte.is_ascii() && byte != b'\\' => Some((char::from(byte), self.position + 1)),
            _ => self.peek_slowly(),
        }
    }

    #[cold]
    #[inline(never)]
    fn peek_slowly(&self) -> Option<(char, usize)> {
        let mut position = self.position;
        while let Some(length) = splice_length(&self.text.as_bytes()[position..]) {
            position += length;
        }
        self.text[position..].chars().next().map(|c| (c, position + c.len_utf8()))
    }

    #[inline]
    fn bump_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let (c, end) = self.peek().filter(|&(c, _)| wanted(c))?;
        self.position = end;
        Some(c)
    }

    fn bump(&mut self) -> Option<char> {
        self.bump_if(|_| true)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.bump_if(|c| c == wanted).is_some()
    }

    fn eat_while(&mut self, wanted: impl Fn(char) -> bool) {
        while self.bump_if(&wanted).is_some() {}
    }

    /// Quicker than `eat_while`, which then has only splices and other scripts to look at. It must stop between characters.
    #[inline(always)]
    fn skip_bytes(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.text.as_bytes().get(self.position).is_some_and(|&byte| wanted(byte)) {
            self.position += 1;
        }
    }

    fn lexeme(&mut self) -> Lexeme {
        let start = self.position;
        let Some(first) = self.bump() else {
            // Only splices were left.
            self.position = self.text.len();
            return Lexeme::Space;
        };
        match first {
            '\n' => Lexeme::Newline,
            '(' => Lexeme::Punct(Punct::LeftParen),
            ')' => Lexeme::Punct(Punct::RightParen),
            ',' => Lexeme::Punct(Punct::Comma),
            ';' => Lexeme::Punct(Punct::Semicolon),
            '/' if self.eat('/') => {
                self.eat_while(|c| c != '\n');
                Lexeme::Comment
            }
            '/' if self.eat('*') => self.block_comment(),
            '"' | '\'' => self.quoted(first),
            '<' if self.line == Line::Include => {
                self.eat_while(|c| c != '>' && c != '\n');
                if self.eat('>') { Lexeme::HeaderName } else { Lexeme::UnclosedQuote }
            }
            '0'..='9' => self.number(),
            '.' if self.bump_if(|c| c.is_ascii_digit()).is_some() => self.number(),
            '“' => self.curly_quoted(['”', '"']),
            '‘' => self.curly_quoted(['’', '\'']),
            _ if is_space(first) => {
                self.eat_while(is_space);
                Lexeme::Space
            }
            _ if continues_identifier(first) => self.word(start),
            _ => self.punctuator(first),
        }
    }

    fn block_comment(&mut self) -> Lexeme {
        loop {
            self.skip_bytes(|byte| byte != b'*');
            if self.bump().is_none() {
                return Lexeme::UnclosedComment;
            }
            if self.eat('/') {
                return Lexeme::Comment;
            }
        }
    }

    fn quoted(&mut self, quote: char) -> Lexeme {
        while let Some(c) = self.bump_if(|c| c != '\n') {
            if c == quote {
                return if quote == '"' { Lexeme::String } else { Lexeme::Character };
            }
            if c == '\\' {
                self.bump_if(|c| c != '\n');
            }
        }
        Lexeme::UnclosedQuote
    }

    /// Takes the whole quotation, so that it causes one error.
    fn curly_quoted(&mut self, closers: [char; 2]) -> Lexeme {
        self.eat_while(|c| c != '\n' && !closers.contains(&c));
        self.bump_if(|c| c != '\n');
        Lexeme::Stray
    }

    fn number(&mut self) -> Lexeme {
        while let Some(c) = self.bump_if(|c| continues_identifier(c) || c == '.') {
            if matches!(c, 'e' | 'E' | 'p' | 'P') {
                self.bump_if(|c| c == '+' || c == '-');
            }
        }
        Lexeme::Number
    }

    fn word(&mut self, start: usize) -> Lexeme {
        self.skip_bytes(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.eat_while(continues_identifier);
        if let Some((quote @ ('"' | '\''), end)) = self.peek() {
            let prefix = without_splices(&self.text[start..self.position]);
            if matches!((&*prefix, quote), ("L" | "u" | "U", _) | ("u8", '"')) {
                self.position = end;
                return self.quoted(quote);
            }
        }
        if self.line == Line::Hash { Lexeme::DirectiveName } else { Lexeme::Identifier }
    }

    /// Takes the longest punctuator that the text starts with.
    fn punctuator(&mut self, first: char) -> Lexeme {
        let mut longest = (Lexeme::Stray, self.position);
        let mut spelling = [0; 4];
        let mut next = Some(first).filter(char::is_ascii);
        for length in 1..=spelling.len() {
            let Some(c) = next else { break };
            spelling[length - 1] = c as u8;
            if let Some(punct) = str::from_utf8(&spelling[..length]).ok().and_then(Punct::from_spelling) {
                longest = (Lexeme::Punct(punct), self.position);
            }
            next = self
                .bump_if(|c| matches!(c, '=' | '<' | '>' | '+' | '-' | '&' | '|' | '#' | '.' | ':' | '%'));
        }
        self.position = longest.1;
        longest.0
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Lexeme, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.position;
        if start == self.text.len() {
            return None;
        }
        let lexeme = self.lexeme();
        let range = start..self.position;
        self.line = match lexeme {
            Lexeme::Space | Lexeme::Comment => self.line,
            Lexeme::Newline => Line::Start,
            Lexeme::Punct(Punct::Hash) if self.line == Line::Start => Line::Hash,
            Lexeme::DirectiveName if without_splices(&self.text[range.clone()]).starts_with("include") => {
                Line::Include
            }
            _ => Line::Other,
        };
        Some((lexeme, range))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<String> {
        let pieces = Scanner::new(text).filter(|(lexeme, _)| *lexeme != Lexeme::Space);
        pieces.map(|(_, range)| without_splices(&text[range]).into_owned()).collect()
    }

    #[test]
    fn the_longest_token_wins() {
        assert_eq!(
            pieces("a+++++b..c...<<=%:%:%:%"),
            "a ++ ++ + b . . c ... <<= %:%: %: %".split(' ').collect::<Vec<_>>()
        );
        assert_eq!(
            pieces("0xe+1 .5e-3f 1..2 u8\"\\\"\" u8'a'"),
            ["0xe+1", ".5e-3f", "1..2", "u8\"\\\"\"", "u8", "'a'"]
        );
    }

    #[test]
    fn splices_join_any_token() {
        assert_eq!(
            pieces("in\\\nt -\\ \r\n> /\\\n* *\\\n/ //a\\\nb\nc\\\n"),
            ["int", "->", "/* */", "//ab", "\n", "c"]
        );
    }

    #[test]
    fn angle_brackets_quote_only_after_include() {
        assert_eq!(pieces("# include <a//b>\n<a>"), ["#", "include", "<a//b>", "\n", "<", "a", ">"]);
    }
}
