//! `getopt` and its long forms, which like glibc's move the operands behind the options.

use super::context::member;
use super::state::Feed;
use super::streams::{STDERR, put};
use super::{Context, Outcome, Table, signed};
use crate::fault::Fault;

const OPTION_SIZE: u64 = 32;
const UNKNOWN: i32 = b'?' as i32;

pub(super) const TABLES: &[Table] = &[
    Table::new("bits/getopt.h", &[("int getopt(int, char *const[], const char *)", |c| next(c, None))]),
    Table::new(
        "getopt.h",
        &[
            ("int getopt_long(int, char *const[], const char *, const struct option *, int *)", |c| {
                next(c, Some(Dashes::Two))
            }),
            ("int getopt_long_only(int, char *const[], const char *, const struct option *, int *)", |c| {
                next(c, Some(Dashes::OneOrTwo))
            }),
        ],
    ),
];

/// What a long option starts with.
#[derive(Clone, Copy, PartialEq)]
enum Dashes {
    Two,
    OneOrTwo,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The next letter of a group such as `-abc`, or NULL between words.
    letter: u64,
    /// The operands that have been passed over, as a range of `argv`.
    operands: (u64, u64),
    /// What `optopt` is set to at each call.
    culprit: i32,
}

impl Progress {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.list([self.letter, self.operands.0, self.operands.1, self.culprit as u64]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Required,
    Optional,
}

struct Long {
    index: u64,
    name: Vec<u8>,
    takes: Takes,
    flag: u64,
    value: i32,
}

struct Parser<'a, 'b, 'call> {
    c: &'a mut Context<'b, 'call>,
    progress: Progress,
    count: u64,
    /// `optind` and `optarg`.
    index: u64,
    argument: u64,
    /// A leading `+` or `-` of the option string, and the rest of it.
    ordering: Option<u8>,
    letters: Vec<u8>,
    complaint: Option<String>,
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn next(c: &mut Context, dashes: Option<Dashes>) -> Outcome {
    // A program that declares none of these still needs somewhere for them.
    let mut variable = |name| c.call.global(name).map_or_else(|| c.static_buffer(name, 8), Ok);
    let (optind, optarg, optopt) = (variable("optind")?, variable("optarg")?, variable("optopt")?);
    let (count, index, mut letters) = (c.int(0)?, c.get32(optind)? as i32, c.string(2)?);
    if count < 1 || index < 0 {
        return signed(-1);
    }
    let ordering = matches!(letters.first(), Some(b'+' | b'-')).then(|| letters.remove(0));
    let progress = if index == 0 { Progress::default() } else { c.state.options };
    let (count, index) = (count as u64, index.max(1) as u64);
    let dashes = if dashes.is_some() && c.arg(3)? == 0 { None } else { dashes };
    let mut parser = Parser { c, progress, count, index, argument: 0, ordering, letters, complaint: None };
    let result = parser.option(dashes)?;
    let program = parser.word(0)?;
    let Parser { progress, index, argument, letters, complaint, .. } = parser;
    c.state.options = progress;
    c.set32(optind, index as u32)?;
    c.set32(optopt, progress.culprit as u32)?;
    c.set64(optarg, argument)?;
    let complains = c.call.global("opterr").map_or(Ok(1), |opterr| c.get32(opterr))? != 0;
    if let Some(complaint) = complaint.filter(|_| complains && !letters.starts_with(b":")) {
        put(c, STDERR, format!("{}: {complaint}\n", text(&program)).as_bytes()).ok();
    }
    signed(result)
}

impl Parser<'_, '_, '_> {
    fn slot(&self, index: u64) -> Result<u64, Fault> {
        Ok(member(self.c.arg(1)?, 8 * index))
    }

    fn address(&self, index: u64) -> Result<u64, Fault> {
        self.c.get64(self.slot(index)?)
    }

    fn word(&self, index: u64) -> Result<Vec<u8>, Fault> {
        self.c.memory().read_string(self.address(index)?)
    }

    fn is_operand(&self, index: u64) -> Result<bool, Fault> {
        Ok(!matches!(self.word(index)?[..], [b'-', _, ..]))
    }

    fn take_word(&mut self) -> Result<(), Fault> {
        self.argument = self.address(self.index)?;
        self.index += 1;
        Ok(())
    }

    /// Moves the operands that were passed over behind the options that have been read since.
    fn gather_operands(&mut self) -> Result<(), Fault> {
        let (first, last) = self.progress.operands;
        let (first, last) = (first.min(self.index), last.min(self.index));
        if first < last && last < self.index {
            let start = self.slot(first)?;
            let mut slots = self.c.memory().read(start, 8 * (self.index - first))?;
            slots.rotate_left(8 * (last - first) as usize);
            self.c.memory_mut().write(start, &slots)?;
        }
        self.progress.operands = (self.index - (last - first), self.index);
        Ok(())
    }

    fn option(&mut self, dashes: Option<Dashes>) -> Result<i32, Fault> {
        if self.progress.letter != 0 {
            return self.short();
        }
        self.index = self.index.min(self.count);
        self.gather_operands()?;
        while self.ordering.is_none() && self.index < self.count && self.is_operand(self.index)? {
            self.index += 1;
            self.progress.operands.1 = self.index;
        }
        let word = if self.index < self.count { Some(self.word(self.index)?) } else { None };
        if word.as_deref() == Some(b"--") {
            self.index += 1;
            self.gather_operands()?;
        }
        let Some(word) = word.filter(|word| word != b"--") else {
            self.index = self.progress.operands.0;
            return Ok(-1);
        };
        if self.is_operand(self.index)? {
            return if self.ordering == Some(b'-') { self.take_word().and(Ok(1)) } else { Ok(-1) };
        }
        let could_be_short = self.letters.contains(&word[1]);
        let prefix = match dashes {
            Some(_) if word[1] == b'-' => Some(2),
            Some(Dashes::OneOrTwo) if word.len() > 2 || !could_be_short => Some(1),
            _ => None,
        };
        if let Some(prefix) = prefix {
            let matches = self.matches(&word[prefix..], dashes == Some(Dashes::Two))?;
            if !matches.is_empty() || prefix == 2 || !could_be_short {
                return self.long(&word, prefix, &matches);
            }
        }
        self.progress.letter = self.address(self.index)? + 1;
        self.short()
    }

    fn fail(&mut self, culprit: i32, complaint: String) -> i32 {
        (self.progress.culprit, self.complaint) = (culprit, Some(complaint));
        UNKNOWN
    }

    fn lacks_argument(&mut self, culprit: i32, complaint: String) -> i32 {
        self.fail(culprit, complaint);
        if self.letters.starts_with(b":") { b':'.into() } else { UNKNOWN }
    }

    fn short(&mut self) -> Result<i32, Fault> {
        let at = std::mem::take(&mut self.progress.letter);
        let group = self.c.memory().read_string(at)?;
        let (letter, has_more) = (group.first().copied().unwrap_or(0), group.len() > 1);
        let (code, shown) = (i32::from(letter as i8), char::from(letter));
        let found = self.letters.iter().position(|&other| other == letter && !b":;".contains(&letter));
        let takes = match found.map(|at| &self.letters[at + 1..]) {
            Some([b':', b':', ..]) => Takes::Optional,
            Some([b':', ..]) => Takes::Required,
            _ => Takes::Nothing,
        };
        match takes {
            Takes::Nothing if has_more => self.progress.letter = at + 1,
            _ if has_more => (self.argument, self.index) = (at + 1, self.index + 1),
            _ => self.index += 1,
        }
        if found.is_none() {
            return Ok(self.fail(code, format!("invalid option -- '{shown}'")));
        }
        if takes == Takes::Required && !has_more {
            if self.index >= self.count {
                return Ok(self.lacks_argument(code, format!("option requires an argument -- '{shown}'")));
            }
            self.take_word()?;
        }
        Ok(code)
    }

    /// The long option of this name, or else those that it abbreviates.
    fn matches(&self, given: &[u8], merges_synonyms: bool) -> Result<Vec<Long>, Fault> {
        let given = given.split(|&byte| byte == b'=').next().unwrap_or(given);
        let mut matches: Vec<Long> = Vec::new();
        for index in 0.. {
            let entry = member(self.c.arg(3)?, index * OPTION_SIZE);
            let name = match self.c.get64(entry)? {
                0 => break,
                name => self.c.memory().read_string(name)?,
            };
            if !name.starts_with(given) {
                continue;
            }
            let takes = match self.c.get32(entry + 8)? {
                0 => Takes::Nothing,
                1 => Takes::Required,
                _ => Takes::Optional,
            };
            let (flag, value) = (self.c.get64(entry + 16)?, self.c.get32(entry + 24)? as i32);
            let is_synonym = |first: &Long| (first.takes, first.flag, first.value) == (takes, flag, value);
            if name == given {
                return Ok(vec![Long { index, name, takes, flag, value }]);
            } else if !(merges_synonyms && matches.first().is_some_and(is_synonym)) {
                matches.push(Long { index, name, takes, flag, value });
            }
        }
        Ok(matches)
    }

    fn long(&mut self, word: &[u8], prefix: usize, matches: &[Long]) -> Result<i32, Fault> {
        let address = self.address(self.index)?;
        self.index += 1;
        let spelt = |long: &Long| format!("'{}{}'", text(&word[..prefix]), text(&long.name));
        let long = match matches {
            [] => return Ok(self.fail(0, format!("unrecognized option '{}'", text(word)))),
            [long] => long,
            _ => {
                let names = matches.iter().map(spelt).collect::<Vec<_>>().join(" ");
                return Ok(
                    self.fail(0, format!("option '{}' is ambiguous; possibilities: {names}", text(word)))
                );
            }
        };
        match (word.iter().position(|&byte| byte == b'='), long.takes) {
            (Some(_), Takes::Nothing) => {
                return Ok(self.fail(long.value, format!("option {} doesn't allow an argument", spelt(long))));
            }
            (Some(sign), _) => self.argument = address + sign as u64 + 1,
            (None, Takes::Required) if self.index < self.count => self.take_word()?,
            (None, Takes::Required) => {
                return Ok(
                    self.lacks_argument(long.value, format!("option {} requires an argument", spelt(long)))
                );
            }
            (None, _) => {}
        }
        if self.c.arg(4)? != 0 {
            self.c.set32(self.c.arg(4)?, long.index as u32)?;
        }
        if long.flag == 0 { Ok(long.value) } else { self.c.set32(long.flag, long.value as u32).and(Ok(0)) }
    }
}
