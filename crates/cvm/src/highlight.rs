//! Classes for an editor to colour. They come from the real lexer, and any half-typed text has them.

use std::ops::Range;

use crate::lex::{Lexeme, Punct, Scanner};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TokenClass {
    Keyword,
    Type,
    Function,
    Number,
    String,
    Comment,
    Directive,
    /// A name in capitals.
    Constant,
    Plain,
}

fn class_of_word(word: &str) -> TokenClass {
    match word {
        "auto" | "break" | "case" | "const" | "continue" | "default" | "do" | "else" | "enum" | "extern"
        | "for" | "goto" | "if" | "inline" | "register" | "restrict" | "return" | "sizeof" | "static"
        | "struct" | "switch" | "typedef" | "union" | "volatile" | "while" | "_Alignas" | "_Alignof"
        | "_Atomic" | "_Generic" | "_Noreturn" | "_Static_assert" | "_Thread_local" | "asm" | "typeof"
        | "__attribute__" | "__extension__" | "__thread" | "__typeof__" => TokenClass::Keyword,
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool"
        | "bool" | "FILE" | "va_list" | "__auto_type" | "__be16" | "__be32" | "__be64" | "u8" | "u16"
        | "u32" | "u64" => TokenClass::Type,
        "true" | "false" => TokenClass::Constant,
        _ if word.ends_with("_t") => TokenClass::Type,
        _ if word.len() > 1 && word.contains(char::is_uppercase) && !word.contains(char::is_lowercase) => {
            TokenClass::Constant
        }
        _ => TokenClass::Plain,
    }
}

/// Byte ranges that cover `text` in order, each with its class. Neighbours never share a class.
pub fn highlight(text: &str) -> Vec<(Range<usize>, TokenClass)> {
    let mut pieces: Vec<(Range<usize>, TokenClass)> = Vec::new();
    // The piece before this one, not counting spaces and comments.
    let mut previous: Option<(usize, Lexeme)> = None;
    for (lexeme, range) in Scanner::new(text) {
        let follows_tag_keyword = || {
            previous.is_some_and(|(at, _)| matches!(&text[pieces[at].0.clone()], "struct" | "union" | "enum"))
        };
        let class = match lexeme {
            Lexeme::Comment | Lexeme::UnclosedComment => TokenClass::Comment,
            Lexeme::Number => TokenClass::Number,
            Lexeme::Character | Lexeme::String | Lexeme::HeaderName | Lexeme::UnclosedQuote => {
                TokenClass::String
            }
            Lexeme::DirectiveName | Lexeme::Punct(Punct::Hash | Punct::HashHash) => TokenClass::Directive,
            Lexeme::Identifier => match class_of_word(&text[range.clone()]) {
                TokenClass::Plain | TokenClass::Constant if follows_tag_keyword() => TokenClass::Type,
                class => class,
            },
            _ => TokenClass::Plain,
        };
        if let (Lexeme::Punct(Punct::LeftParen), Some((at, Lexeme::Identifier))) = (lexeme, previous)
            && pieces[at].1 == TokenClass::Plain
        {
            pieces[at].1 = TokenClass::Function;
        }
        if !matches!(lexeme, Lexeme::Space | Lexeme::Comment) {
            previous = Some((pieces.len(), lexeme));
        }
        pieces.push((range, class));
    }
    pieces.dedup_by(|next, kept| {
        let joins = next.1 == kept.1;
        if joins {
            kept.0.end = next.0.end;
        }
        joins
    });
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str =
        "#include <a.h>\nstatic struct qp *f (uint8_t é) { return g(MAX, 1.5, \"s\\\n\"); } // “c”\n'x /*";

    #[test]
    fn each_kind_of_token_has_its_class() {
        let coloured = highlight(SAMPLE).into_iter().filter(|(_, class)| *class != TokenClass::Plain);
        let shown: Vec<String> =
            coloured.map(|(range, class)| format!("{class:?} {}", &SAMPLE[range])).collect();
        assert_eq!(
            shown.join("|"),
            "Directive #include|String <a.h>|Keyword static|Keyword struct|Type qp|Function f|Type uint8_t|\
             Keyword return|Function g|Constant MAX|Number 1.5|String \"s\\\n\"|Comment // “c”|String 'x /*"
        );
    }

    #[test]
    fn any_part_of_a_text_is_covered_exactly() {
        let cuts: Vec<usize> = SAMPLE.char_indices().map(|(at, _)| at).collect();
        for (index, &start) in cuts.iter().enumerate() {
            for &end in &cuts[index..] {
                let text = &SAMPLE[start..end];
                assert_eq!(
                    highlight(text).into_iter().map(|(range, _)| &text[range]).collect::<String>(),
                    text
                );
            }
        }
    }
}
