//! Source files, and places in them.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::limits::MAX_FILE_BYTES;

/// One file of a program. A path has one id, however many translation units include it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// A range of bytes in a file.
///
/// A token from a macro's body has the span of the outermost macro use. Macro arguments keep their own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both, or `self` if they are in different files.
    #[must_use]
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A place as people name it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Characters are counted ahead of time in blocks of this many bytes, so a huge line is no slower to search.
const BLOCK: usize = 256;

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: Rc<str>,
    is_system: bool,
    line_starts: Vec<u32>,
    characters_before_block: Vec<u32>,
}

impl File {
    fn characters_before(&self, offset: usize) -> u32 {
        let block = offset / BLOCK;
        self.characters_before_block[block] + count_characters(&self.text.as_bytes()[block * BLOCK..offset])
    }
}

fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

/// Every file that went into a program. Built-in headers are named as they are included: `<stdio.h>`.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    by_name: BTreeMap<String, FileId>,
}

impl Sources {
    pub(crate) fn add(&mut self, name: &str, text: &str, is_system: bool) -> FileId {
        let id = FileId(self.files.len() as u32);
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
        let mut characters_before_block = vec![0];
        let mut characters = 0;
        for block in text.as_bytes().chunks(BLOCK) {
            characters += count_characters(block);
            characters_before_block.push(characters);
        }
        let (name, text) = (name.to_owned(), text.into());
        self.by_name.insert(name.clone(), id);
        self.files.push(File { name, text, is_system, line_starts, characters_before_block });
        id
    }

    fn file(&self, file: FileId) -> Option<&File> {
        self.files.get(file.0 as usize)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn name(&self, file: FileId) -> &str {
        self.file(file).map_or("", |file| &file.name)
    }

    pub fn text(&self, file: FileId) -> &str {
        self.file(file).map_or("", |file| &file.text)
    }

    /// Whether the file is one of the lab's own headers.
    pub fn is_system(&self, file: FileId) -> bool {
        self.file(file).is_some_and(|file| file.is_system)
    }

    pub fn find(&self, name: &str) -> Option<FileId> {
        self.by_name.get(name).or_else(|| self.by_name.get(&normalise_path(name))).copied()
    }

    pub fn snippet(&self, span: Span) -> &str {
        self.text(span.file).get(span.start as usize..span.end as usize).unwrap_or("")
    }

    /// The line that the span starts on, from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).map_or(1, |file| file.line_starts.partition_point(|&at| at <= span.start) as u32)
    }

    /// Where the span starts.
    pub fn locate(&self, span: Span) -> Location {
        let line = self.line(span);
        let column = self.file(span.file).map_or(0, |file| {
            let offset = file.text.len().min(span.start as usize);
            file.characters_before(offset)
                - file.characters_before(file.line_starts[line as usize - 1] as usize)
        });
        Location { file: self.name(span.file).to_owned(), line, column: column + 1 }
    }

    /// The text of a line, without its line break.
    pub fn line_text(&self, file: FileId, line: u32) -> &str {
        let Some(file) = self.file(file) else { return "" };
        let Some(&start) = file.line_starts.get((line as usize).wrapping_sub(1)) else { return "" };
        let end = file.line_starts.get(line as usize).map_or(file.text.len(), |&next| next as usize - 1);
        file.text[start as usize..end].trim_end_matches('\r')
    }
}

/// Removes `.`, `dir/..` and doubled slashes, so that a file has one name however it is reached.
pub(crate) fn normalise_path(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            ".." if is_absolute => {}
            _ => parts.push(part),
        }
    }
    format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"))
}

const BINARY_FORMATS: &[(&[u8], &str)] = &[
    (b"\x7fELF", "a compiled program or object file"),
    (b"!<arch>\n", "a compiled library"),
    (b"PK\x03\x04", "a zip archive or an office document"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
];

/// Turns a file's bytes into text with `\n` line breaks. Reads UTF-8, UTF-16 and Latin-1.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if let Some((_, format)) = BINARY_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(format!("this is {format}, not plain text"));
    }
    check_size(bytes.len())?;
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes)?,
        [1..0x80, 0, 1..0x80, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0, 1..0x80, 0, 1..0x80, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        _ => {
            let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
            match str::from_utf8(bytes) {
                Ok(text) => text.to_owned(),
                Err(_) => bytes.iter().map(|&byte| char::from(byte)).collect(),
            }
        }
    };
    if text.contains('\0') {
        return Err("this is a binary file, not plain text: it holds NUL bytes".to_owned());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!("the file is larger than the lab's limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text: Option<String> = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect();
    text.filter(|_| odd_byte.is_empty())
        .ok_or_else(|| "this is a binary file or damaged UTF-16 text".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16 = |unit: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(unit).collect();
        let encodings: [Vec<u8>; 7] = [
            "a;\né\n".into(),
            "\u{feff}a;\r\né\r\n".into(),
            b"a;\r\xe9\r".into(),
            utf16(u16::to_le_bytes, "\u{feff}a;\r\né\r\n"),
            utf16(u16::to_be_bytes, "\u{feff}a;\né\n"),
            utf16(u16::to_le_bytes, "a;\né\n"),
            utf16(u16::to_be_bytes, "a;\né\n"),
        ];
        for bytes in encodings {
            assert_eq!(decode(&bytes).as_deref(), Ok("a;\né\n"), "{bytes:?}");
        }
    }

    #[test]
    fn what_is_not_text_is_refused_by_name() {
        assert!(decode(b"\x7fELF\x02\x01").unwrap_err().contains("compiled program"));
        assert!(decode(b"abc\0def").unwrap_err().contains("binary"));
        assert!(decode(b"\xff\xfea").unwrap_err().contains("UTF-16"));
        assert!(decode(&vec![b' '; MAX_FILE_BYTES + 1]).unwrap_err().contains("4 MiB"));
    }

    #[test]
    fn columns_count_characters() {
        let mut sources = Sources::default();
        let text = format!("one\n{}x", "é".repeat(1000));
        let file = sources.add("a.c", &text, false);
        let at = |start| sources.locate(Span { file, start, end: start }).to_string();
        assert_eq!([at(0), at(3), at(4), at(2004)], ["a.c:1:1", "a.c:1:4", "a.c:2:1", "a.c:2:1001"]);
        assert_eq!(at(u32::MAX), "a.c:2:1002");
        assert_eq!(sources.find("./b/../a.c"), Some(file));
    }

    #[test]
    fn paths_have_one_spelling() {
        for (path, normal) in [("./a//b.h", "a/b.h"), ("a/../../b", "../b"), ("/../a/./b", "/a/b")] {
            assert_eq!(normalise_path(path), normal);
        }
    }
}
