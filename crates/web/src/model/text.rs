//! The arithmetic of editing. Browsers count a selection in UTF-16 units.

use std::collections::BTreeSet;

/// Matches `tab-size` in the style sheet.
const TAB_WIDTH: usize = 4;

/// A browser takes seconds to lay out a textarea much larger than this.
pub(crate) const MAX_CHARACTERS: u32 = 300_000;

/// Replace the UTF-16 range `from..to` with `text`.
#[derive(Debug, PartialEq)]
pub(crate) struct Splice {
    pub from: u32,
    pub to: u32,
    pub text: String,
}

pub(crate) fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

fn byte_offset(text: &str, units: u32) -> usize {
    let mut seen = 0;
    let found = text.char_indices().find(|(_, character)| {
        seen += character.len_utf16() as u32;
        seen > units
    });
    found.map_or(text.len(), |(offset, _)| offset)
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The 1-based line that holds the caret.
pub(crate) fn line_at(text: &str, caret: u32) -> u32 {
    text[..byte_offset(text, caret)].matches('\n').count() as u32 + 1
}

/// The caret position of a 1-based line and column.
pub(crate) fn caret_at(text: &str, line: u32, column: u32) -> u32 {
    let mut lines = text.split_inclusive('\n');
    let before: u32 = lines.by_ref().take(line.saturating_sub(1) as usize).map(utf16_length).sum();
    let characters = lines.next().unwrap_or("").chars().take(column.saturating_sub(1) as usize);
    before + characters.map(|character| character.len_utf16() as u32).sum::<u32>()
}

/// How many cells the first `characters` of a line take up.
pub(crate) fn cells(line: &str, characters: usize) -> usize {
    let advance =
        |cell, character| if character == '\t' { cell + TAB_WIDTH - cell % TAB_WIDTH } else { cell + 1 };
    line.chars().take(characters).fold(0, advance)
}

fn indent_unit(text: &str) -> &'static str {
    if text.contains("\n\t") || !text.contains("\n    ") { "\t" } else { "    " }
}

/// Enter: a new line that starts with the same indentation.
pub(crate) fn new_line(text: &str, from: u32, to: u32) -> Splice {
    let caret = byte_offset(text, from);
    let line = &text[line_start(text, caret)..caret];
    let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    Splice { from, to, text: format!("\n{indentation}") }
}

/// Tab or Shift+Tab: indents at the caret, or shifts every selected line.
pub(crate) fn indent(text: &str, from: u32, to: u32, outwards: bool) -> Splice {
    let unit = indent_unit(text);
    let (first, last) = (byte_offset(text, from), byte_offset(text, to));
    if !outwards && !text[first..last].contains('\n') {
        return Splice { from, to, text: unit.to_owned() };
    }
    let last = if last > first && text[..last].ends_with('\n') { last - 1 } else { last };
    let start = line_start(text, first);
    let end = text[last..].find('\n').map_or(text.len(), |newline| last + newline);
    let shift = |line: &str| match line.strip_prefix('\t') {
        _ if line.is_empty() => String::new(),
        _ if !outwards => format!("{unit}{line}"),
        Some(rest) => rest.to_owned(),
        None => line[line.bytes().take(TAB_WIDTH).take_while(|&byte| byte == b' ').count()..].to_owned(),
    };
    let lines: Vec<String> = text[start..end].split('\n').map(shift).collect();
    Splice { from: utf16_length(&text[..start]), to: utf16_length(&text[..end]), text: lines.join("\n") }
}

/// Keeps marks on their lines of code when lines are added or removed above them.
pub(crate) fn carry_lines(marks: &BTreeSet<u32>, old: &str, new: &str) -> BTreeSet<u32> {
    let (old_count, new_count) = (old.split('\n').count() as u32, new.split('\n').count() as u32);
    let same = |(before, after): &(&str, &str)| before == after;
    let tail = old.rsplit('\n').zip(new.rsplit('\n')).take_while(same).count() as u32;
    let carry = |&line: &u32| match line + tail > old_count {
        true => (line + new_count).checked_sub(old_count),
        false => (line + tail <= new_count).then_some(line),
    };
    marks.iter().filter_map(carry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enter_keeps_the_indentation() {
        assert_eq!(new_line("{\n\t  x;", 7, 7).text, "\n\t  ");
        assert_eq!(new_line("{\n\t  x;", 3, 3).text, "\n\t");
    }

    #[test]
    fn tab_follows_the_file() {
        assert_eq!(indent("{\n\tx;", 0, 0, false).text, "\t");
        assert_eq!(indent("{\n    x;", 0, 0, false).text, "    ");
    }

    #[test]
    fn a_selection_is_shifted_and_not_replaced() {
        assert_eq!(
            indent("ab\n\ncd\ne", 1, 7, false),
            Splice { from: 0, to: 6, text: "\tab\n\n\tcd".into() }
        );
        assert_eq!(indent("\ta\n      b", 0, 9, true).text, "a\n  b");
    }

    #[test]
    fn positions_are_in_utf16() {
        assert_eq!(line_at("😀\nb", 2), 1);
        assert_eq!(line_at("😀\nb", 3), 2);
        assert_eq!(caret_at("😀\n😀b", 2, 2), 5);
        assert_eq!(cells("a\tb", 3), 5);
    }

    #[test]
    fn marks_move_with_their_lines() {
        let marks = BTreeSet::from([1, 3]);
        assert_eq!(carry_lines(&marks, "a\nb\nc", "a\nb\nnew\nc"), BTreeSet::from([1, 4]));
        assert_eq!(carry_lines(&marks, "a\nb\nc", "a\nc"), BTreeSet::from([1, 2]));
        assert_eq!(carry_lines(&marks, "a\nb\nc", "a\nb\nc2"), marks);
    }
}
