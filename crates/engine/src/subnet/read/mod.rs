//! The files that describe a subnet, and what their readers share.

mod partitions;
mod topology;

use cvm::{Diagnostic, Location, Severity};

use crate::words::{excerpt, grouped};

const MOST_WARNINGS: usize = 50;

/// What there is to say about one file.
pub(super) struct Remarks<'a> {
    file: &'a str,
    warnings: Vec<Diagnostic>,
    /// The line of the first warning that was left out, and how many were.
    untold: Option<(u32, u64)>,
}

impl<'a> Remarks<'a> {
    pub fn new(file: &'a str) -> Self {
        Remarks { file, warnings: Vec::new(), untold: None }
    }

    pub fn warn(&mut self, line: u32, message: impl FnOnce() -> String) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(self.at(Severity::Warning, line, message()));
        } else {
            self.untold.get_or_insert((line, 0)).1 += 1;
        }
    }

    fn error(&self, line: u32, message: String) -> Diagnostic {
        self.at(Severity::Error, line, message)
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.warnings.sort_by_key(|warning| warning.location.line);
        if let Some((line, count)) = self.untold {
            let message = format!("and {} more like these", grouped(count));
            self.warnings.push(self.at(Severity::Warning, line, message));
        }
        self.warnings
    }

    fn at(&self, severity: Severity, line: u32, message: String) -> Diagnostic {
        let location = Location { file: self.file.to_owned(), line, column: 1 };
        Diagnostic { severity, message, location, length: 1, source_line: String::new(), notes: Vec::new() }
    }
}

/// Each line with its number.
fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.trim_start_matches('\u{feff}').lines())
}

/// A whole number as C's `strtoul` reads it: hexadecimal after `0x`, and octal after `0`.
fn number(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', _, ..] => (&text[1..], 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().filter(|_| radix == 10 || !digits.starts_with('+'))
}

/// A piece of the file, for a message.
fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text, 40).replace(char::is_control, "?"))
}
