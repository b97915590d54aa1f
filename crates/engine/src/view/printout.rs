//! What a run has printed, as one text of which every position sees a beginning.

/// It covers the recorded future too.
pub(crate) struct Printout {
    text: String,
    /// One for each step that printed, after one for the set-up.
    pieces: Vec<Piece>,
}

struct Piece {
    position: usize,
    end: usize,
    printer: Option<String>,
}

impl Printout {
    pub fn new(set_up: String) -> Self {
        Self { pieces: vec![Piece { position: 0, end: set_up.len(), printer: None }], text: set_up }
    }

    /// With a `printer`, each line starts with that name, and no line has two printers.
    pub fn record(&mut self, position: usize, printer: Option<&str>, output: &str) {
        if output.is_empty() {
            return;
        }
        let mut is_same = self.pieces.last().is_some_and(|last| last.printer.as_deref() == printer);
        for line in output.split_inclusive('\n') {
            let is_mid_line = !self.text.is_empty() && !self.text.ends_with('\n');
            if let Some(printer) = printer.filter(|_| !(is_mid_line && is_same)) {
                self.text += &format!("{}{printer}: ", if is_mid_line { "\n" } else { "" });
            }
            self.text += line;
            is_same = true;
        }
        self.pieces.push(Piece { position, end: self.text.len(), printer: printer.map(str::to_owned) });
    }

    /// Forgets the steps after `position`.
    pub fn truncate(&mut self, position: usize) {
        self.text.truncate(self.up_to(position).len());
        self.pieces.truncate(self.pieces_up_to(position));
    }

    pub fn up_to(&self, position: usize) -> &str {
        &self.text[..self.pieces[self.pieces_up_to(position) - 1].end]
    }

    fn pieces_up_to(&self, position: usize) -> usize {
        self.pieces.partition_point(|piece| piece.position <= position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_one_printer() {
        let mut printout = Printout::new(String::new());
        for (position, (printer, text)) in [("a", "1"), ("a", "2\n3"), ("b", "4\n")].into_iter().enumerate() {
            printout.record(position + 1, Some(printer), text);
        }
        assert_eq!(printout.up_to(3), "a: 12\na: 3\nb: 4\n");
        assert_eq!(printout.up_to(1), "a: 1");
        printout.truncate(2);
        printout.record(3, Some("a"), "5");
        assert_eq!(printout.up_to(9), "a: 12\na: 35");
    }
}
