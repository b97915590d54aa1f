//! A run as narrated text.

use super::{Export, place, printable};
use crate::words::grouped;

const HEAD: usize = 500;
const TAIL: usize = 100;

impl Export<'_> {
    /// See [`run_text`](super::run_text).
    pub fn text(&self) -> String {
        let excerpt = self.excerpt(HEAD, TAIL);
        let width = excerpt.numbered().map(|(_, step)| place(step).chars().count()).max().unwrap_or(0);
        // `format!` refuses a huge width, and one odd file name should not push every line aside.
        let width = width.min(40);
        let digits = grouped(self.session.position() as u64).len().max(5);
        let mut text = self.title() + "\n\n";
        for (number, step) in excerpt.numbered() {
            if let Some(gap) = excerpt.gap_before(number) {
                text += &format!("{:digits$}  ... {gap} ...\n", "");
            }
            let number = grouped(number as u64);
            text += &format!("{number:>digits$}  {:width$}  {} {}\n", place(step), step.actor, step.sentence);
            for note in &step.notes {
                text += &format!("{:digits$}  {:width$}    {note}\n", "", "");
            }
        }
        for explanation in self.session.explanations() {
            text += &format!("\n{explanation}\n");
        }
        text += &format!("\n{}\n", self.ending());
        text.chars().map(printable).collect()
    }
}
