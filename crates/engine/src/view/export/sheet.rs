//! A page of SVG that grows downwards. It uses only attributes, since slide tools ignore style sheets.

use super::{Export, printable};
use crate::lesson::Tone;

// The site's light theme.
pub const INK: &str = "#1c2230";
pub const MUTED: &str = "#586174";
pub const RULE: &str = "#c4c3bc";
pub const RED: &str = "#b31f26";
const AMBER: &str = "#9d4e00";
const VIOLET: &str = "#7137b8";
const LANES: [&str; 5] = ["#0a5cba", AMBER, "#08666f", VIOLET, "#a82266"];

pub const MARGIN: usize = 20;
pub const LINE: usize = 18;
/// No font is embedded, so room is made for the widest that is likely: a monospaced one at 12 px.
const TENTHS_PER_CELL: usize = 73;
/// The most lines that one paragraph may fill.
const MOST_LINES: usize = 8;
const MOST_EXPLANATIONS: usize = 3;

pub const PLAIN: &str = "";
pub const BOLD: &str = r#" font-weight="bold""#;
pub const RIGHT: &str = r#" text-anchor="end""#;
pub const CENTRED: &str = r#" text-anchor="middle""#;
pub const DASHED: &str = r#" stroke-dasharray="5 4""#;

pub fn lane_colour(lane: usize) -> &'static str {
    LANES[lane % LANES.len()]
}

pub fn tone_colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "#11693f",
        Tone::Neutral => MUTED,
        Tone::Warning => AMBER,
        Tone::Bad => RED,
        Tone::Strange => VIOLET,
    }
}

/// East Asian scripts and emoji take two cells.
fn cells(character: char) -> usize {
    if character >= '\u{2e80}' { 2 } else { 1 }
}

pub fn width_of(text: &str) -> usize {
    text.chars().map(cells).sum::<usize>() * TENTHS_PER_CELL / 10
}

/// Breaks text into lines of at most `width` pixels. Code that spans lines is in backticks on each.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let room = width * 10 / TENTHS_PER_CELL;
    let (mut lines, mut line, mut used, mut is_code) = (Vec::new(), String::new(), 0, false);
    for word in text.split_inclusive(' ') {
        let visible = word.trim_end().chars().filter(|&character| character != '`');
        let length: usize = visible.map(cells).sum();
        let mut starts_line = used > 0 && used + length > room;
        for character in word.chars() {
            let is_full = !matches!(character, ' ' | '`') && used + cells(character) > room;
            if std::mem::take(&mut starts_line) || is_full {
                if lines.len() + 1 == MOST_LINES {
                    lines.push(line + "…");
                    return lines;
                }
                lines.push(std::mem::replace(&mut line, if is_code { "`" } else { "" }.into()));
                used = 0;
            }
            line.push(character);
            is_code ^= character == '`';
            used += if character == '`' { 0 } else { cells(character) };
        }
    }
    lines.push(line);
    lines
}

fn escaped(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(['\n', '\t'], " ")
}

pub struct Sheet {
    pub width: usize,
    /// Where the next thing goes.
    pub y: usize,
    title: String,
    /// Lines and boxes lie under all text.
    shapes: String,
    texts: String,
}

impl Sheet {
    pub fn new(export: &Export, width: usize) -> Self {
        let title = export.title();
        let mut sheet = Self { width, y: MARGIN, title, shapes: String::new(), texts: String::new() };
        for line in wrap(&sheet.title, (width - 2 * MARGIN) * 3 / 4) {
            sheet.text((MARGIN, sheet.y + LINE / 2), INK, r#" font-size="16" font-weight="bold""#, &line);
            sheet.y += LINE + 4;
        }
        sheet.y += LINE / 2;
        sheet
    }

    /// One line whose middle is at `y`, with code in backticks.
    pub fn text(&mut self, (x, y): (usize, usize), colour: &str, style: &str, text: &str) {
        self.texts += &format!(r#"<text x="{x}" y="{}" fill="{colour}"{style}>"#, y + 4);
        for (index, piece) in text.trim_end().split('`').map(escaped).enumerate() {
            self.texts += &match index % 2 {
                0 => piece,
                _ => format!(r#"<tspan font-family="Consolas, Menlo, monospace">{piece}</tspan>"#),
            };
        }
        self.texts += "</text>\n";
    }

    pub fn line(&mut self, (x1, y1): (usize, usize), (x2, y2): (usize, usize), colour: &str, style: &str) {
        self.shapes += &format!(r#"<path d="M{x1} {y1}L{x2} {y2}" fill="none" stroke="{colour}"{style}/>"#);
        self.shapes.push('\n');
    }

    /// A filled path whose commands are relative to `(x, y)`.
    pub fn shape(&mut self, (x, y): (usize, usize), colour: &str, commands: &str) {
        self.shapes += &format!("<path d=\"M{x} {y}{commands}\" fill=\"{colour}\"/>\n");
    }

    /// A white box, which hides the lines drawn before it.
    pub fn card(&mut self, (x, y): (usize, usize), (width, height): (usize, usize), border: &str) {
        self.shapes += &format!(
            r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="5" fill="#fff" stroke="{border}"/>"##
        );
        self.shapes.push('\n');
    }

    /// Words on a dashed rule across the page, whose middle is at `y`.
    pub fn divider(&mut self, y: usize, words: &str) {
        let (middle, width) = (self.width / 2, width_of(words) + 16);
        self.line((MARGIN, y), (self.width - MARGIN, y), RULE, DASHED);
        self.card((middle - width / 2, y - LINE / 2), (width, LINE), "none");
        self.text((middle, y), MUTED, CENTRED, words);
    }

    pub fn paragraph(&mut self, colour: &str, text: &str) {
        for line in wrap(text, self.width - 2 * MARGIN) {
            self.text((MARGIN, self.y + LINE / 2), colour, PLAIN, &line);
            self.y += LINE;
        }
    }

    /// Adds what went wrong and how the run stands, and gives the file.
    pub fn finish(mut self, export: &Export) -> String {
        self.y += LINE;
        let explanations = export.session.explanations();
        for explanation in explanations.iter().take(MOST_EXPLANATIONS) {
            let cause = explanation.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
            self.paragraph(
                AMBER,
                &format!("{}: {}{cause}.", explanation.place.location, explanation.symptom),
            );
        }
        if explanations.len() > MOST_EXPLANATIONS {
            self.paragraph(MUTED, "More went wrong. The run's text has the rest.");
        }
        let colour = if export.violation().is_some() { RED } else { INK };
        export.ending().lines().take(MOST_LINES).for_each(|line| self.paragraph(colour, line));
        let Self { width, y, title, shapes, texts } = self;
        let (height, title) = (y + MARGIN, escaped(&title));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" \
             stroke-width=\"1.5\" xml:space=\"preserve\" role=\"img\">\n<title>{title}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{shapes}{texts}</svg>\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEN_CELLS: usize = TENTHS_PER_CELL;

    #[test]
    fn code_that_is_wrapped_stays_code() {
        assert_eq!(wrap("runs `a = b + c` now", TEN_CELLS), ["runs `a = b ", "`+ c` now"]);
    }

    #[test]
    fn a_long_word_is_broken_and_an_endless_one_cut() {
        assert_eq!(wrap("0123456789ab 漢字漢字", TEN_CELLS), ["0123456789", "ab ", "漢字漢字"]);
        let lines = wrap(&"x".repeat(1000), TEN_CELLS);
        assert_eq!((lines.len(), lines[MOST_LINES - 1].as_str()), (MOST_LINES, "xxxxxxxxxx…"));
    }
}
