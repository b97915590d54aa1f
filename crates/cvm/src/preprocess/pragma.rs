//! `#pragma` and `_Pragma`. As in gcc, a pragma that is not known is ignored.

use super::{Fatal, Pass};
use crate::lex::{Punct, Token, TokenKind, literal, tokenize};
use crate::source::Span;

impl Pass<'_, '_> {
    pub(super) fn pragma_operator(&mut self, keyword: Token) -> Result<(), Fatal> {
        let operands = [self.next_expanded()?, self.next_expanded()?, self.next_expanded()?];
        match operands.map(|token| token.map(|token| token.kind)) {
            [
                Some(TokenKind::Punct(Punct::LeftParen)),
                Some(TokenKind::String(string)),
                Some(TokenKind::Punct(Punct::RightParen)),
            ] => {
                let symbols = &mut self.shared.symbols;
                let text =
                    literal::contents(symbols.text(string)).replace("\\\"", "\"").replace("\\\\", "\\");
                let tokens = tokenize(&text, keyword.span.file, symbols);
                self.pragma(keyword.span, &tokens);
            }
            _ => self.error(keyword.span, "_Pragma needs one string in parentheses"),
        }
        Ok(())
    }

    pub(super) fn pragma(&mut self, at: Span, tokens: &[Token]) {
        let words: Vec<String> = tokens.iter().map(|token| self.spelling(token).to_owned()).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["once"] => _ = self.included_once.insert(self.current_file().file.id),
            ["pack", "(", ref operands @ .., ")"] => self.pack(at, operands),
            ["push_macro", "(", name, ")"] => {
                let name = self.shared.symbols.intern(literal::contents(name));
                self.saved_macros.entry(name).or_default().push(self.macros.get(name).cloned());
            }
            ["pop_macro", "(", name, ")"] => {
                let name = self.shared.symbols.intern(literal::contents(name));
                if let Some(saved) = self.saved_macros.get_mut(&name).and_then(Vec::pop) {
                    self.macros.set(name, saved);
                }
            }
            ["GCC", "error", message] => self.error(at, literal::contents(message)),
            ["GCC", "warning", message] => self.shared.reports.warning(at, literal::contents(message)),
            ["weak", ..] => self.shared.reports.warning(at, "the lab does not model '#pragma weak'"),
            _ => {}
        }
    }

    fn pack(&mut self, at: Span, operands: &[&str]) {
        let current = self.unit.packing_at(self.unit.tokens.len());
        let size = |text: &str| match literal::integer(text).ok()?.value {
            0 => Some(None),
            size @ (1 | 2 | 4 | 8 | 16) => Some(Some(size as u32)),
            _ => None,
        };
        let packing = match *operands {
            [] => Some(None),
            ["pop"] | ["pop", ",", _] => self.saved_packings.pop(),
            ["push"] => Some(current),
            ["push", ",", bytes] | ["push", ",", _, ",", bytes] | [bytes] => size(bytes),
            _ => None,
        };
        let Some(packing) = packing else {
            let message =
                "this #pragma pack is ignored: it takes 1, 2, 4, 8 or 16, push, or pop after a push";
            return self.shared.reports.warning(at, message);
        };
        if operands.first() == Some(&"push") {
            self.saved_packings.push(current);
        }
        self.unit.packings.push((self.unit.tokens.len(), packing));
    }
}
