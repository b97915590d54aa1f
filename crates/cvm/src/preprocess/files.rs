//! Where source text comes from: the program's files and the built-in headers.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Preprocessor;
use crate::lex::{Punct, Symbol, Symbols, Token, tokenize};
use crate::limits::MAX_PROGRAM_BYTES;
use crate::source::{FileId, Span, check_size, normalise_path};

/// The files that a program may be made of.
pub trait Files {
    /// Gives `Ok(None)` if there is no such file. The path has no `./` or `dir/..` in it.
    fn read(&self, path: &str) -> Result<Option<String>, String>;
}

impl Files for BTreeMap<String, String> {
    fn read(&self, path: &str) -> Result<Option<String>, String> {
        let spelt_otherwise =
            || self.iter().find(|(name, _)| normalise_path(name) == path).map(|(_, text)| text);
        Ok(self.get(path).or_else(spelt_otherwise).cloned())
    }
}

/// A built-in header, named as in `infiniband/verbs.h`.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub name: &'static str,
    pub text: &'static str,
}

/// The declaration of a native function, with no semicolon. It is added to the end of its header.
#[derive(Clone, Copy, Debug)]
pub struct Prototype {
    pub header: &'static str,
    pub text: &'static str,
}

impl Prototype {
    /// The word before the parameter list.
    pub fn name(&self) -> &'static str {
        // In `void (*signal(int, ...))(int)` the first parenthesis only groups.
        let mut openings = self.text.match_indices('(').map(|(at, _)| at);
        let parameters =
            openings.find(|&at| !self.text[at + 1..].starts_with('*')).unwrap_or(self.text.len());
        self.text[..parameters]
            .trim_end()
            .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap_or("")
    }
}

pub(super) struct LexedFile {
    pub id: FileId,
    pub tokens: Vec<Token>,
    /// While this macro is defined, including the file has no effect.
    pub guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn load_unit(&mut self, path: &str) -> Option<Rc<LexedFile>> {
        let problem = match self.load(path) {
            Ok(Some(file)) => return Some(file),
            Ok(None) => format!("cannot read {path}: there is no such file"),
            Err(problem) => problem,
        };
        let file = self.sources.add(path, "", false);
        self.reports.error(Span { file, start: 0, end: 0 }, problem);
        None
    }

    pub(super) fn load(&mut self, path: &str) -> Result<Option<Rc<LexedFile>>, String> {
        let path = normalise_path(path);
        if let Some(known) = self.lexed.get(&path) {
            return Ok(known.clone());
        }
        let text = self.read(&path).map_err(|problem| format!("cannot read {path}: {problem}"))?;
        let file = text.map(|text| self.lex(&path, &text, false));
        self.lexed.insert(path, file.clone());
        Ok(file)
    }

    fn read(&mut self, path: &str) -> Result<Option<String>, String> {
        let Some(text) = self.setup.files.read(path)? else { return Ok(None) };
        check_size(text.len())?;
        self.bytes_loaded += text.len();
        if self.bytes_loaded > MAX_PROGRAM_BYTES {
            let limit = MAX_PROGRAM_BYTES >> 20;
            return Err(format!(
                "together, the program's files are larger than the lab's limit of {limit} MiB"
            ));
        }
        Ok(Some(text))
    }

    pub(super) fn load_built_in(&mut self, name: &str) -> Option<Rc<LexedFile>> {
        let name = normalise_path(name);
        let key = format!("<{name}>");
        if let Some(known) = self.lexed.get(&key) {
            return known.clone();
        }
        let headers = self.setup.headers.iter().filter(|header| header.name == name);
        let prototypes = self.setup.prototypes.iter().filter(|prototype| prototype.header == name);
        let text: String = headers
            .flat_map(|header| [header.text, "\n"])
            .chain(prototypes.flat_map(|prototype| [prototype.text, ";\n"]))
            .collect();
        let file = (!text.is_empty()).then(|| self.lex(&key, &text, true));
        self.lexed.insert(key, file.clone());
        file
    }

    pub(super) fn lex(&mut self, name: &str, text: &str, is_system: bool) -> Rc<LexedFile> {
        let id = self.sources.add(name, text, is_system);
        let tokens = tokenize(text, id, &mut self.symbols);
        Rc::new(LexedFile { id, guard: find_guard(&tokens, &self.symbols), tokens })
    }
}

/// The `NAME` of an `#ifndef NAME` whose `#endif` ends the file.
fn find_guard(tokens: &[Token], symbols: &Symbols) -> Option<Symbol> {
    let directive_at = |at: usize| match tokens.get(at..at + 2)? {
        [hash, name] if hash.starts_line && hash.is(Punct::Hash) && !name.starts_line => {
            Some(name.spelling(symbols))
        }
        _ => None,
    };
    if directive_at(0)? != "ifndef" {
        return None;
    }
    let mut depth = 0;
    for at in 2..tokens.len() {
        match directive_at(at) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") if depth > 0 => depth -= 1,
            Some("endif") => return tokens[2].identifier().filter(|_| at + 2 == tokens.len()),
            Some("else" | "elif" | "elifdef" | "elifndef") if depth == 0 => return None,
            _ => {}
        }
    }
    None
}
