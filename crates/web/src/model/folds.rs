//! Hidden lines. The editor holds a one-line comment in place of each run of them, and the rest of the lab
//! sees the whole text.

use std::ops::RangeInclusive;

use crate::format::counted;

#[derive(Default)]
pub(crate) struct Folds {
    pub file: String,
    folds: Vec<Fold>,
    /// As last typed. Folding the whole text again could pick other lines that read the same.
    typed: String,
}

struct Fold {
    start: usize,
    lines: Vec<String>,
    placeholder: String,
}

impl Folds {
    pub fn new(file: &str, text: &str, hidden: &[RangeInclusive<usize>]) -> Folds {
        let mut folds: Vec<Fold> = Vec::new();
        for (index, line) in
            text.lines().enumerate().filter(|(index, _)| hidden.iter().any(|it| it.contains(&(index + 1))))
        {
            match folds.last_mut().filter(|fold| fold.start + fold.lines.len() == index) {
                Some(fold) => fold.lines.push(line.into()),
                None => {
                    folds.push(Fold { start: index, lines: vec![line.into()], placeholder: String::new() })
                }
            }
        }
        for (index, fold) in folds.iter_mut().enumerate() {
            let number = if index == 0 { String::new() } else { format!(" ({})", index + 1) };
            fold.placeholder =
                format!("/* … {} hidden{number} … */", counted(fold.lines.len() as u64, "line"));
        }
        Folds { file: file.into(), folds, typed: String::new() }
    }

    pub fn cover(&self, file: &str) -> bool {
        self.file == file && !self.folds.is_empty()
    }

    /// What the editor shows for the whole `text`. Lines that have changed are not hidden.
    pub fn fold(&self, text: &str) -> String {
        if self.unfold(&self.typed) == text {
            return self.typed.clone();
        }
        let lines: Vec<&str> = text.split('\n').collect();
        let (mut shown, mut next) = (Vec::new(), 0);
        for fold in &self.folds {
            let is_here =
                |&at: &usize| lines.get(at..at + fold.lines.len()).is_some_and(|it| it == fold.lines);
            if let Some(at) = (next..lines.len()).filter(is_here).min_by_key(|at| at.abs_diff(fold.start)) {
                shown.extend(&lines[next..at]);
                shown.push(fold.placeholder.as_str());
                next = at + fold.lines.len();
            }
        }
        shown.extend(&lines[next..]);
        shown.join("\n")
    }

    /// The whole text for what has been typed.
    pub fn retype(&mut self, shown: String) -> String {
        self.typed = shown;
        self.unfold(&self.typed)
    }

    fn unfold(&self, shown: &str) -> String {
        shown.split('\n').map(|line| self.expand(line)).collect::<Vec<_>>().join("\n")
    }

    /// Code that an edit has joined to a placeholder gets a line of its own.
    fn expand(&self, line: &str) -> String {
        let (mut lines, mut rest) = (Vec::new(), line);
        let first = |text: &str| {
            self.folds
                .iter()
                .filter_map(|fold| Some((text.find(&fold.placeholder)?, fold)))
                .min_by_key(|(at, _)| *at)
        };
        while let Some((at, fold)) = first(rest) {
            lines.extend(Some(&rest[..at]).filter(|before| !before.trim().is_empty()));
            lines.extend(fold.lines.iter().map(String::as_str));
            rest = &rest[at + fold.placeholder.len()..];
        }
        if lines.is_empty() || !rest.trim().is_empty() {
            lines.push(rest);
        }
        lines.join("\n")
    }

    /// The number in the whole text of each line that is `shown`.
    pub fn numbers(&self, shown: &str) -> Vec<u32> {
        let number = |next: &mut u32, line| {
            let height = self.expand(line).split('\n').count() as u32;
            Some(std::mem::replace(next, *next + height))
        };
        shown.split('\n').scan(1, number).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "a\nb\n}\nc\n}\nd\n";

    #[test]
    fn hidden_lines_keep_their_numbers_and_survive_an_edit() {
        let mut folds = Folds::new("x.c", TEXT, &[1..=2, 5..=5, 90..=99]);
        let shown = folds.fold(TEXT);
        assert_eq!(shown, "/* … 2 lines hidden … */\n}\nc\n/* … 1 line hidden (2) … */\nd\n");
        assert_eq!(folds.numbers(&shown), [1, 3, 4, 5, 6, 7]);

        let typed = shown.replace("}\nc", "x\ny\n}\nc");
        let whole = folds.retype(typed.clone());
        assert_eq!(whole, "a\nb\nx\ny\n}\nc\n}\nd\n");
        assert_eq!(folds.fold(&whole), typed);
    }

    #[test]
    fn joining_a_line_to_a_placeholder_loses_nothing() {
        let mut folds = Folds::new("x.c", TEXT, &[2..=3, 5..=5]);
        let joined = folds.fold(TEXT).replace('\n', "");
        assert_eq!(folds.retype(joined), TEXT.trim_end());
    }

    #[test]
    fn lines_that_another_version_changes_are_shown() {
        assert_eq!(Folds::new("x.c", TEXT, &[1..=1, 2..=2]).fold("a\nB\nc"), "a\nB\nc");
    }
}
