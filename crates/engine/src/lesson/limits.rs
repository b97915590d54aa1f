//! How large a lesson's own two files may be. Both are measured before they are parsed.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::{MANIFEST, Mistake};

const MOST_KIBIBYTES: usize = 256;
/// The parser bounds brackets and dotted keys only apart, and what it builds is walked by recursion.
const MOST_LEVELS: usize = 64;

pub(super) fn check_size(file: &str, text: &str) -> Result<(), Mistake> {
    if text.len() <= MOST_KIBIBYTES << 10 {
        return Ok(());
    }
    Err(Mistake::new(file, 1, format!("the file is larger than the lab's limit of {MOST_KIBIBYTES} KiB")))
}

pub(super) fn check_manifest(text: &str) -> Result<(), Mistake> {
    check_size(MANIFEST, text)?;
    // For each open bracket, the level inside it.
    let (mut open, mut level) = (Vec::new(), 0);
    for token in Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => level += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                level += 1;
                open.push(level);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                level = open.pop().map_or(level, |inside| inside - 1);
            }
            TokenKind::Comma => level = open.last().copied().unwrap_or(level),
            TokenKind::Newline if open.is_empty() => level = 0,
            _ => {}
        }
        if level > MOST_LEVELS {
            let line =
                text.bytes().take(token.span().start()).filter(|byte| *byte == b'\n').count() as u32 + 1;
            let message = format!("this is nested more than {MOST_LEVELS} deep, the lab's limit");
            return Err(Mistake::new(MANIFEST, line, message));
        }
    }
    Ok(())
}
