//! What a run has printed. Of a long one it keeps the beginning and the end.

use std::collections::VecDeque;

const HEAD_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 3 << 20;
/// What it costs to keep a piece, besides its text.
const PIECE_BYTES: usize = 64;
const GAP: &str = "[output is left out here: the lab keeps the first and the latest]\n";

/// What one step printed.
pub(crate) struct Piece {
    pub position: usize,
    pub host: usize,
    /// The name with which its lines start, where several hosts' are mixed.
    pub printer: Option<String>,
    pub text: String,
}

impl Piece {
    fn cost(&self) -> usize {
        PIECE_BYTES + self.text.len()
    }
}

/// It covers the recorded future too.
#[derive(Default)]
pub(crate) struct Printout {
    head: Vec<Piece>,
    head_bytes: usize,
    tail: VecDeque<Piece>,
    tail_bytes: usize,
    /// The positions of the first and the last piece that were dropped between the two.
    gap: Option<(usize, usize)>,
}

impl Printout {
    pub fn record(&mut self, piece: Piece) {
        if self.head_bytes < HEAD_BYTES {
            self.head_bytes += piece.cost();
            return self.head.push(piece);
        }
        self.tail_bytes += piece.cost();
        self.tail.push_back(piece);
        while self.tail_bytes > TAIL_BYTES
            && let Some(dropped) = self.tail.pop_front()
        {
            self.tail_bytes -= dropped.cost();
            self.gap = Some((self.gap.map_or(dropped.position, |(first, _)| first), dropped.position));
        }
    }

    /// Forgets the steps after `position`.
    pub fn truncate(&mut self, position: usize) {
        while let Some(piece) = self.tail.pop_back_if(|piece| piece.position > position) {
            self.tail_bytes -= piece.cost();
        }
        while let Some(piece) = self.head.pop_if(|piece| piece.position > position) {
            self.head_bytes -= piece.cost();
        }
        self.gap = self.gap.filter(|gap| gap.0 <= position).map(|(first, last)| (first, last.min(position)));
    }

    /// The text at `position`, of one host or of all. `nearby` has the pieces around that position, which
    /// stand in for any that were dropped.
    pub fn text(&self, position: usize, host: Option<usize>, nearby: &[Piece]) -> String {
        let is_wanted = |piece: &&Piece| piece.position <= position && host.is_none_or(|h| h == piece.host);
        let mut page = Page { text: String::new(), names_printers: host.is_none(), printer: None };
        self.head.iter().filter(is_wanted).for_each(|piece| page.add(piece));
        if let Some((first, last)) = self.gap.filter(|(first, _)| *first <= position) {
            page.end_line();
            page.text += GAP;
            let was_dropped = |piece: &&Piece| (first..=last).contains(&piece.position);
            nearby.iter().filter(was_dropped).filter(is_wanted).for_each(|piece| page.add(piece));
        }
        self.tail.iter().filter(is_wanted).for_each(|piece| page.add(piece));
        page.text
    }
}

struct Page<'a> {
    text: String,
    names_printers: bool,
    printer: Option<&'a str>,
}

impl<'a> Page<'a> {
    fn is_mid_line(&self) -> bool {
        !self.text.is_empty() && !self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if self.is_mid_line() {
            self.text.push('\n');
        }
    }

    /// No line has two printers.
    fn add(&mut self, piece: &'a Piece) {
        let Some(printer) = piece.printer.as_deref().filter(|_| self.names_printers) else {
            return self.text += &piece.text;
        };
        if self.printer.replace(printer) != Some(printer) {
            self.end_line();
        }
        for line in piece.text.split_inclusive('\n') {
            if !self.is_mid_line() {
                self.text.extend([printer, ": "]);
            }
            self.text += line;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(position: usize, host: usize, text: &str) -> Piece {
        Piece { position, host, printer: Some(["a", "b"][host].into()), text: text.into() }
    }

    #[test]
    fn a_line_has_one_printer() {
        let mut printout = Printout::default();
        for (position, host, text) in [(1, 0, "1"), (2, 0, "2\n3"), (3, 1, "4\n")] {
            printout.record(piece(position, host, text));
        }
        assert_eq!(printout.text(3, None, &[]), "a: 12\na: 3\nb: 4\n");
        assert_eq!(printout.text(3, Some(0), &[]), "12\n3");
        assert_eq!(printout.text(1, None, &[]), "a: 1");
        printout.truncate(2);
        printout.record(piece(3, 0, "5"));
        assert_eq!(printout.text(9, None, &[]), "a: 12\na: 35");
    }

    #[test]
    fn the_middle_of_a_long_output_is_left_out_and_says_so() {
        let line = |position| piece(position, 0, &format!("{position}\n"));
        let mut printout = Printout::default();
        (1..=200_000).for_each(|position| printout.record(line(position)));
        let whole = printout.text(200_000, Some(0), &[]);
        assert!(whole.starts_with("1\n2\n") && whole.ends_with("\n200000\n") && whole.contains(GAP));
        assert!(!whole.contains("\n100000\n") && !printout.text(10, None, &[]).contains(GAP));
        let nearby = [99_999, 100_000, 100_001].map(line);
        assert!(printout.text(100_000, Some(0), &nearby).ends_with(&format!("{GAP}99999\n100000\n")));
        printout.truncate(100_000);
        printout.record(piece(100_001, 0, "new\n"));
        assert!(printout.text(100_001, Some(0), &[]).ends_with(&format!("{GAP}new\n")));
        printout.truncate(2);
        assert_eq!(printout.text(9, Some(0), &[]), "1\n2\n");
    }
}
