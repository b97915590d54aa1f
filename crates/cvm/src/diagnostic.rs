//! Errors and warnings: collecting them while compiling, and showing them as gcc does.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_ERRORS, MAX_WARNINGS};
use crate::source::{Location, Sources, Span};

/// Characters of a source line that are shown around the caret.
const WINDOW: usize = 120;
/// Characters of a message that are kept, since a message may quote a name of any length.
const LONGEST_MESSAGE: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        })
    }
}

/// A message about a place in the source. It holds all that is needed to show it.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Location,
    /// Characters to underline: at least one, and all on the first line.
    pub length: u32,
    pub source_line: String,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>, span: Span, sources: &Sources) -> Diagnostic {
        let mut message = message.into();
        if let Some((cut, _)) = message.char_indices().nth(LONGEST_MESSAGE) {
            message.replace_range(cut.., "…");
        }
        let location = sources.locate(span);
        let length = sources.snippet(span).chars().take_while(|&c| c != '\n').count().max(1) as u32;
        let source_line = sources.line_text(span.file, location.line).to_owned();
        Diagnostic { severity, message, location, length, source_line, notes: Vec::new() }
    }

    fn show_line(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = (self.location.column as usize).saturating_sub(1);
        let skipped = if column < WINDOW * 3 / 4 { 0 } else { column - WINDOW / 2 };
        let mut rest = self.source_line.chars().skip(skipped);
        let shown: Vec<char> = rest
            .by_ref()
            .take(WINDOW)
            .map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c })
            .collect();
        let (before, after) = shown.split_at(shown.len().min(column - skipped));
        let (cut_before, gap) = if skipped > 0 { ("…", " ") } else { ("", "") };
        let cut_after = if rest.next().is_some() { "…" } else { "" };
        // Repeating the line's tabs keeps the caret in place at any tab width.
        let indent: String = before.iter().map(|&c| if c == '\t' { c } else { ' ' }).collect();
        let underline = "~".repeat(after.len().min(self.length as usize).saturating_sub(1));
        let number = format!("{:>5}", self.location.line);
        write!(f, "\n{number} | {cut_before}{}{cut_after}", String::from_iter(&shown))?;
        write!(f, "\n{} | {gap}{indent}^{underline}", " ".repeat(number.len()))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.location, self.severity, self.message)?;
        if !self.source_line.is_empty() {
            self.show_line(f)?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

#[derive(Debug)]
struct Report {
    severity: Severity,
    span: Span,
    message: String,
    notes: Vec<(Span, String)>,
}

/// What has been found wrong so far. Repeats, and anything past the limits, are dropped.
#[derive(Debug, Default)]
pub(crate) struct Reports {
    reports: Vec<Report>,
    errors: usize,
    last_was_kept: bool,
}

impl Reports {
    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.add(Severity::Error, span, message.into(), self.is_full());
        self.errors += usize::from(self.last_was_kept);
    }

    pub(crate) fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.add(Severity::Warning, span, message.into(), self.reports.len() - self.errors >= MAX_WARNINGS);
    }

    fn add(&mut self, severity: Severity, span: Span, message: String, is_full: bool) {
        self.last_was_kept =
            !is_full && !self.reports.iter().any(|old| old.span == span && old.message == message);
        if self.last_was_kept {
            self.reports.push(Report { severity, span, message, notes: Vec::new() });
        }
    }

    /// Adds to the error or warning that was just reported.
    pub(crate) fn note(&mut self, span: Span, message: impl Into<String>) {
        if let Some(report) = self.reports.last_mut().filter(|_| self.last_was_kept) {
            report.notes.push((span, message.into()));
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether more errors would go unseen, so that there is no point in going on.
    pub(crate) fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    pub(crate) fn finish(self, sources: &Sources) -> Vec<Diagnostic> {
        let note = |(span, message): (Span, String)| Diagnostic::new(Severity::Note, message, span, sources);
        let diagnostic = |report: Report| Diagnostic {
            notes: report.notes.into_iter().map(note).collect(),
            ..Diagnostic::new(report.severity, report.message, report.span, sources)
        };
        self.reports.into_iter().map(diagnostic).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, marked: &str) -> String {
        let mut sources = Sources::default();
        let file = sources.add("a.c", text, false);
        let start = text.find(marked).unwrap() as u32;
        let span = Span { file, start, end: start + marked.len() as u32 };
        Diagnostic::new(Severity::Error, "wrong", span, &sources).to_string()
    }

    #[test]
    fn the_caret_follows_tabs_and_accents() {
        let expected = "a.c:2:6: error: wrong\n    2 | \té = bad +\n      | \t    ^~~~~";
        assert_eq!(shown("\n\té = bad +\n1;", "bad +\n1"), expected);
    }

    #[test]
    fn a_long_line_is_cut_around_the_caret() {
        let shown = shown(&format!("{0}bad{0}", "x ".repeat(500)), "bad");
        let lines: Vec<Vec<char>> = shown.lines().map(|line| line.chars().collect()).collect();
        assert!(lines[1].len() < WINDOW + 12);
        assert_eq!(lines[1].iter().position(|&c| c == 'b'), lines[2].iter().position(|&c| c == '^'));
    }

    #[test]
    fn repeats_and_floods_are_dropped_with_their_notes() {
        let mut reports = Reports::default();
        for number in 0..200 {
            reports.error(Span::default(), format!("error {}", number / 2));
            reports.note(Span::default(), "note");
        }
        let diagnostics = reports.finish(&Sources::default());
        assert_eq!(diagnostics.len(), MAX_ERRORS);
        assert!(diagnostics.iter().all(|diagnostic| diagnostic.notes.len() == 1));
    }
}
