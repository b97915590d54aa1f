//! Fills a macro's body with the arguments of one call, applying `#`, `##` and `__VA_OPT__`.

use super::define::{Part, Piece, Signature};
use super::{Fatal, Pass};
use crate::lex::{Punct, Token, TokenKind, tokenize};
use crate::source::Span;

/// One use of a macro.
pub(super) struct Call {
    pub span: Span,
    pub arguments: Vec<Vec<Token>>,
    /// An argument is expanded at most once, and only if the body needs that.
    expanded: Vec<Option<Vec<Token>>>,
    variable_arguments: Option<usize>,
    omits_variable_arguments: bool,
}

impl Call {
    pub(super) fn new(span: Span) -> Call {
        let (arguments, expanded) = (Vec::new(), Vec::new());
        Call { span, arguments, expanded, variable_arguments: None, omits_variable_arguments: false }
    }

    /// Matches the arguments to the parameters, and says whether their numbers agree.
    pub(super) fn fit(&mut self, signature: Signature) -> bool {
        let has_empty_parentheses = matches!(&self.arguments[..], [only] if only.is_empty());
        if has_empty_parentheses && signature.parameters == usize::from(signature.is_variadic) {
            self.arguments.clear();
        }
        if signature.is_variadic {
            self.variable_arguments = Some(signature.parameters - 1);
            self.omits_variable_arguments = self.arguments.len() + 1 == signature.parameters;
            if self.omits_variable_arguments {
                self.arguments.push(Vec::new());
            }
        }
        self.expanded.resize(self.arguments.len(), None);
        self.arguments.len() == signature.parameters
    }
}

pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

impl Pass<'_, '_> {
    pub(super) fn substitute(
        &mut self,
        pieces: &[Piece],
        call: &mut Call,
        out: &mut Vec<Token>,
    ) -> Result<(), Fatal> {
        // Where the run of pieces joined by `##` starts in `out`.
        let mut run_start = out.len();
        let mut owes_space = false;
        for (index, piece) in pieces.iter().enumerate() {
            let start = out.len();
            let is_pasted_to_next = pieces.get(index + 1).is_some_and(|next| next.is_pasted);
            self.fill(&piece.part, piece.is_stringified || piece.is_pasted || is_pasted_to_next, call, out)?;
            let bytes =
                out[start..].iter().fold(0, |sum, token| self.spelling(token).len().saturating_add(sum));
            self.spend(1.max(out.len() - start), bytes.min(u32::MAX as usize / 2), call.span)?;
            if piece.is_stringified {
                let string = self.stringify(&out[start..], call.span);
                out.truncate(start);
                out.push(string);
            }

            let is_variable = call.variable_arguments.is_some_and(|last| piece.part == Part::Parameter(last));
            if piece.is_pasted && is_variable && start > run_start && out[start - 1].is(Punct::Comma) {
                // In GNU C, `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such arguments.
                if call.omits_variable_arguments {
                    out.remove(start - 1);
                }
                continue;
            }
            owes_space |= piece.follows_space;
            if let Some(first) = out.get_mut(start) {
                first.follows_space = std::mem::take(&mut owes_space);
            }
            if !piece.is_pasted {
                run_start = start;
            } else if run_start < start && start < out.len() {
                let right = out.remove(start);
                out[start - 1] = self.paste(out[start - 1], right, call.span)?;
            }
        }
        Ok(())
    }

    fn fill(
        &mut self,
        part: &Part,
        as_written: bool,
        call: &mut Call,
        out: &mut Vec<Token>,
    ) -> Result<(), Fatal> {
        match *part {
            Part::Token { kind, is_digraph } => out.push(Token { is_digraph, ..Token::new(kind, call.span) }),
            Part::Parameter(index) if as_written => out.extend_from_slice(&call.arguments[index]),
            Part::Parameter(index) => out.extend_from_slice(self.expanded_argument(call, index)?),
            Part::Optional(ref pieces) => {
                if let Some(last) = call.variable_arguments
                    && !self.expanded_argument(call, last)?.is_empty()
                {
                    self.substitute(pieces, call, out)?;
                }
            }
        }
        Ok(())
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call, index: usize) -> Result<&'c [Token], Fatal> {
        Ok(match &mut call.expanded[index] {
            Some(expanded) => expanded,
            empty => empty.insert(self.expand_all(&call.arguments[index], call.span)?),
        })
    }

    fn stringify(&mut self, tokens: &[Token], span: Span) -> Token {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            if token.follows_space && index > 0 {
                text.push(' ');
            }
            match self.spelling(token) {
                // Outside quotes a backslash is kept single, so `#x` of `\n` is a line break.
                "\\" if index + 1 < tokens.len() => text.push('\\'),
                spelling => text.push_str(&escape(spelling)),
            }
        }
        text.push('"');
        Token::new(TokenKind::String(self.shared.symbols.intern(&text)), span)
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Result<Token, Fatal> {
        let text = [self.spelling(&left), self.spelling(&right)].concat();
        self.spend(0, text.len(), span)?;
        match tokenize(&text, span.file, &mut self.shared.symbols)[..] {
            [token] if self.spelling(&token) == text && !matches!(token.kind, TokenKind::Invalid(_)) => {
                Ok(Token { span, follows_space: left.follows_space, starts_line: false, ..token })
            }
            _ => {
                let (first, second) = (self.spelling(&left), self.spelling(&right));
                self.error(
                    span,
                    format!("pasting '{first}' and '{second}' with ## does not give one valid token"),
                );
                Ok(left)
            }
        }
    }
}
