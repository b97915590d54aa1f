//! Reads tokens from the open files, obeying the directives on the way.

use std::rc::Rc;

use super::files::LexedFile;
use super::{Fatal, Pass};
use crate::lex::{Punct, Symbol, Token, TokenKind, explain_invalid};
use crate::source::Span;

pub(super) struct OpenFile {
    pub file: Rc<LexedFile>,
    pub include_dir: Option<usize>,
    /// What `#line` has added to `__LINE__`, and the string it has set `__FILE__` to.
    pub line_shift: i64,
    pub claimed_name: Option<Symbol>,
    position: usize,
    conditionals: Vec<Conditional>,
}

/// An `#if` whose `#endif` has yet to come.
struct Conditional {
    opened_at: Span,
    has_taken_a_group: bool,
    has_seen_else: bool,
}

impl OpenFile {
    pub(super) fn new(file: Rc<LexedFile>, include_dir: Option<usize>) -> OpenFile {
        OpenFile {
            file,
            include_dir,
            line_shift: 0,
            claimed_name: None,
            position: 0,
            conditionals: Vec::new(),
        }
    }

    pub(super) fn peek(&self) -> Option<&Token> {
        self.file.tokens.get(self.position)
    }
}

fn starts_directive(token: &Token) -> bool {
    token.starts_line && token.is(Punct::Hash)
}

/// The tokens after the first, up to the end of its line.
fn rest_of_line(tokens: &[Token]) -> &[Token] {
    let rest = &tokens[1..];
    &rest[..rest.iter().position(|token| token.starts_line).unwrap_or(rest.len())]
}

impl Pass<'_, '_> {
    pub(super) fn current_file(&self) -> &OpenFile {
        self.open_files.last().expect("tokens are read only while a file is open")
    }

    fn current_file_mut(&mut self) -> &mut OpenFile {
        self.open_files.last_mut().expect("tokens are read only while a file is open")
    }

    /// Gives `None` at the end of each file, so that a macro call cannot run on into the includer.
    pub(super) fn next_from_file(&mut self) -> Result<Option<Token>, Fatal> {
        loop {
            let open = self.current_file_mut();
            let Some(&token) = open.peek() else { return Ok(None) };
            if !starts_directive(&token) {
                open.position += 1;
                return Ok(Some(token));
            }
            let file = open.file.clone();
            let line = rest_of_line(&file.tokens[open.position..]);
            open.position += 1 + line.len();
            if let [name, operands @ ..] = line {
                self.directive(*name, operands)?;
            }
            if self.shared.reports.is_full() {
                return Err(Fatal);
            }
        }
    }

    pub(super) fn close_file(&mut self) {
        let Some(closed) = self.open_files.pop() else { return };
        // An unclosed comment swallows the rest of the file, even from a directive or a skipped group.
        if let Some(last) = closed.file.tokens.last().filter(|last| self.spelling(last) == "/*") {
            return self.error(last.span, explain_invalid("/*"));
        }
        for conditional in closed.conditionals {
            self.error(conditional.opened_at, "unterminated conditional: this has no #endif");
        }
    }

    fn directive(&mut self, name: Token, operands: &[Token]) -> Result<(), Fatal> {
        match self.spelling(&name) {
            "define" => self.define(name.span, operands),
            "undef" => {
                if let Some(name) = self.macro_name(name.span, operands) {
                    self.macros.set(name, None);
                }
            }
            "include" | "include_next" => self.include(name, operands)?,
            "if" | "ifdef" | "ifndef" => {
                let conditional =
                    Conditional { opened_at: name.span, has_taken_a_group: false, has_seen_else: false };
                self.current_file_mut().conditionals.push(conditional);
                self.start_group(name, operands)?;
            }
            "elif" | "elifdef" | "elifndef" | "else" => self.start_group(name, operands)?,
            "endif" => {
                if self.current_file_mut().conditionals.pop().is_none() {
                    self.error(name.span, "#endif without #if");
                }
            }
            "error" => self.error(name.span, format!("#error {}", self.spell_all(operands))),
            "warning" => {
                self.shared.reports.warning(name.span, format!("#warning {}", self.spell_all(operands)))
            }
            "pragma" => self.pragma(name.span, operands),
            "line" => {
                let expanded = self.expand_all(operands, name.span)?;
                self.set_line(operands.last().unwrap_or(&name).span, &expanded);
            }
            "ident" | "sccs" => {}
            // `# 12 "a.c"`, as in the output of another preprocessor.
            _ if matches!(name.kind, TokenKind::Number(_)) => {
                self.set_line(name.span, &[&[name], operands].concat())
            }
            other => self.error(name.span, format!("invalid preprocessing directive #{other}")),
        }
        Ok(())
    }

    /// Enters or skips the lines that follow `#if`, `#elif`, `#else` and their kin.
    fn start_group(&mut self, name: Token, operands: &[Token]) -> Result<(), Fatal> {
        let word = self.spelling(&name).to_owned();
        let Some(conditional) = self.current_file_mut().conditionals.last_mut() else {
            self.error(name.span, format!("#{word} without #if"));
            return Ok(());
        };
        let is_decided = conditional.has_taken_a_group;
        if std::mem::replace(&mut conditional.has_seen_else, word == "else") {
            self.error(name.span, format!("#{word} after #else"));
        }
        let is_taken = match &*word {
            _ if is_decided => false,
            "else" => true,
            "if" | "elif" => self.condition(name.span, operands)?,
            _ => self
                .macro_name(name.span, operands)
                .is_some_and(|tested| self.macros.is_defined(tested) != word.ends_with("ndef")),
        };
        if !is_taken {
            self.skip_group();
        } else if let Some(conditional) = self.current_file_mut().conditionals.last_mut() {
            conditional.has_taken_a_group = true;
        }
        Ok(())
    }

    /// Moves to the directive that ends the current group.
    fn skip_group(&mut self) {
        let open = self.current_file();
        let tokens = &open.file.tokens;
        let mut depth = 0;
        let end = (open.position..tokens.len()).filter(|&at| starts_directive(&tokens[at])).find(|&at| {
            match tokens.get(at + 1).filter(|name| !name.starts_line).map(|name| self.spelling(name)) {
                Some("if" | "ifdef" | "ifndef") => depth += 1,
                Some("elif" | "elifdef" | "elifndef" | "else" | "endif") if depth == 0 => return true,
                Some("endif") => depth -= 1,
                _ => {}
            }
            false
        });
        self.current_file_mut().position = end.unwrap_or(tokens.len());
    }

    fn set_line(&mut self, directive: Span, operands: &[Token]) {
        let Some(next_line) = operands.first().and_then(|number| self.spelling(number).parse::<u32>().ok())
        else {
            return self.error(directive, "#line needs a line number in decimal");
        };
        let real_next_line = self.shared.sources.line(directive) + 1;
        let open = self.current_file_mut();
        open.line_shift = i64::from(next_line) - i64::from(real_next_line);
        match operands.get(1).map(|name| name.kind) {
            Some(TokenKind::String(name)) => open.claimed_name = Some(name),
            Some(_) => self.error(directive, "the file name in #line must be a string"),
            None => {}
        }
    }
}
