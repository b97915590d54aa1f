//! `#include`: finding a header, and explaining why one is missing.

use std::rc::Rc;

use super::directive::OpenFile;
use super::files::LexedFile;
use super::{Fatal, Pass};
use crate::lex::{Token, TokenKind, explain_invalid};
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_UNIT_BYTES};
use crate::source::Span;

pub(super) struct HeaderName {
    path: String,
    is_quoted: bool,
    span: Span,
}

pub(super) struct Found {
    file: Rc<LexedFile>,
    /// Which `-I` folder it is in.
    include_dir: Option<usize>,
}

impl Pass<'_, '_> {
    pub(super) fn include(&mut self, directive: Token, operands: &[Token]) -> Result<(), Fatal> {
        let name = self.header_name(directive, operands)?;
        let is_next = self.spelling(&directive) == "include_next";
        let Some(Found { file, include_dir }) = self.find_header(&name, is_next)? else {
            self.report_missing(&name);
            return Ok(());
        };
        if self.included_once.contains(&file.id)
            || file.guard.is_some_and(|guard| self.macros.is_defined(guard))
        {
            return Ok(());
        }
        if name.is_quoted && name.path == "config.h" && self.shared.sources.is_system(file.id) {
            let message =
                "there is no config.h beside this file, so the lab's stand-in for a generated one is used";
            self.shared.reports.warning(name.span, message);
        }
        // The meaning of assert depends on NDEBUG at each inclusion.
        if self.shared.sources.is_system(file.id) && name.path != "assert.h" {
            self.included_once.insert(file.id);
        }
        self.open(file, include_dir, name.span)
    }

    pub(super) fn open(
        &mut self,
        file: Rc<LexedFile>,
        include_dir: Option<usize>,
        at: Span,
    ) -> Result<(), Fatal> {
        if self.open_files.len() > MAX_INCLUDE_DEPTH {
            let message = format!(
                "#include is nested more than {MAX_INCLUDE_DEPTH} deep; \
                 does a header include itself with no include guard?"
            );
            return Err(self.fatal(at, message));
        }
        self.bytes_read += self.shared.sources.text(file.id).len();
        if self.bytes_read > MAX_UNIT_BYTES {
            let limit = MAX_UNIT_BYTES >> 20;
            return Err(
                self.fatal(at, format!("the included text comes to more than {limit} MiB, the lab's limit"))
            );
        }
        self.open_files.push(OpenFile::new(file, include_dir));
        Ok(())
    }

    /// Reads `"name"` or `<name>`, or macros that expand to one of them.
    pub(super) fn header_name(&mut self, keyword: Token, operands: &[Token]) -> Result<HeaderName, Fatal> {
        let expanded;
        let tokens = match operands {
            [first, ..] if first.identifier().is_some() => {
                expanded = self.expand_all(operands, keyword.span)?;
                &expanded
            }
            [first @ Token { kind: TokenKind::String(_), .. }, extra, ..] => {
                self.shared.reports.warning(extra.span, "extra tokens after the header's name are ignored");
                std::slice::from_ref(first)
            }
            [first @ Token { kind: TokenKind::Invalid(_), .. }, ..] => {
                return Err(self.fatal(first.span, explain_invalid(self.spelling(first))));
            }
            _ => operands,
        };
        let span = tokens.iter().map(|token| token.span).reduce(Span::to).unwrap_or(keyword.span);
        let text = self.spell_all(tokens);
        match text.as_bytes() {
            [b'"', _, .., b'"'] | [b'<', _, .., b'>'] => Ok(HeaderName {
                path: text[1..text.len() - 1].to_owned(),
                is_quoted: text.starts_with('"'),
                span,
            }),
            _ => Err(self.fatal(span, "expected a header's name, as \"name.h\" or <name.h>")),
        }
    }

    /// Looks beside the including file (for quoted names), then in the `-I` folders, then among the built-in headers.
    pub(super) fn find_header(&mut self, name: &HeaderName, is_next: bool) -> Result<Option<Found>, Fatal> {
        let includer = self.current_file();
        let first_dir = includer.include_dir.filter(|_| is_next).map_or(0, |dir| dir + 1);
        // A program's own time.h must not change what the built-in headers mean.
        if !self.shared.sources.is_system(includer.file.id) {
            let beside = (name.is_quoted && !is_next) || name.path.starts_with('/');
            let beside = beside.then(|| (self.path_beside_includer(&name.path), None));
            let dirs = self.shared.setup.include_dirs.iter().enumerate().skip(first_dir);
            let in_dirs = dirs.map(|(index, dir)| (join(dir, &name.path), Some(index)));
            for (path, include_dir) in beside.into_iter().chain(in_dirs) {
                if let Some(file) =
                    self.shared.load(&path).map_err(|problem| self.fatal(name.span, problem))?
                {
                    return Ok(Some(Found { file, include_dir }));
                }
            }
        }
        Ok(self.shared.load_built_in(&name.path).map(|file| Found { file, include_dir: None }))
    }

    fn path_beside_includer(&self, path: &str) -> String {
        let includer = self.shared.sources.name(self.current_file().file.id);
        join(includer.rfind('/').map_or("", |slash| &includer[..=slash]), path)
    }

    fn report_missing(&mut self, name: &HeaderName) {
        let path = &name.path;
        let beside = self.path_beside_includer(path);
        let message = if is_cpp_header(path, name.is_quoted) {
            format!("<{path}> is a C++ header, and the lab runs only C")
        } else if name.is_quoted {
            format!(
                "cannot find \"{path}\": it is not beside this file, in an include folder or built into the lab"
            )
        } else if matches!(self.shared.load(&beside), Ok(Some(_))) {
            format!(
                "cannot find <{path}>; to include the file beside this one, write \"{path}\" or add its folder with -I"
            )
        } else {
            format!("the lab does not model <{path}>, and no include folder has a file of that name")
        };
        self.error(name.span, message);
        if let Some(header) = self.shared.setup.headers.iter().find(|header| is_typo_of(path, header.name)) {
            self.shared.reports.note(name.span, format!("did you mean <{}>?", header.name));
        }
    }
}

fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') { path.to_owned() } else { format!("{folder}/{path}") }
}

fn is_cpp_header(path: &str, is_quoted: bool) -> bool {
    match path.rsplit_once('.') {
        Some((stem, extension)) => {
            matches!(extension, "hpp" | "hh" | "hxx") || matches!(stem, "bits/stdc++" | "iostream")
        }
        None => {
            !is_quoted && !path.contains('/') && !matches!(path, "stdio" | "stdlib" | "unistd" | "stdint")
        }
    }
}

/// Whether the two differ only in case, by one letter, by a swap of neighbours, or by a missing folder or `.h`.
fn is_typo_of(typed: &str, name: &str) -> bool {
    let typed = typed.to_ascii_lowercase();
    if name.strip_suffix(".h") == Some(&typed) || name.rsplit('/').next() == Some(&typed) {
        return true;
    }
    let (mut typed, mut name) = (typed.as_bytes(), name.as_bytes());
    while !typed.is_empty() && typed.first() == name.first() {
        (typed, name) = (&typed[1..], &name[1..]);
    }
    while !typed.is_empty() && typed.last() == name.last() {
        (typed, name) = (&typed[..typed.len() - 1], &name[..name.len() - 1]);
    }
    match (typed, name) {
        ([a, b], [c, d]) => a == d && b == c,
        _ => typed.len() <= 1 && name.len() <= 1,
    }
}
