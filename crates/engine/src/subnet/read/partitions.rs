//! OpenSM's `partitions.conf`, read as OpenSM reads it.
//!
//! ```text
//! NAME=KEY, FLAG, FLAG=VALUE : PORT, PORT=MEMBERSHIP ;
//! ```
//!
//! Everything up to the colon is on one line. After it, the end of a line serves as a comma. Most keywords
//! may be cut short, and none is known in another case.

use std::collections::BTreeMap;

use cvm::Diagnostic;

use super::{Remarks, lines, number, quoted};
use crate::subnet::partitions::{DEFAULT_PARTITION, Membership, Mention, Ports};
use crate::subnet::{NodeKind, Partitions};
use crate::wire::FULL_MEMBER;
use crate::words::grouped;

/// OpenSM reads a longer line in pieces, and takes each for a line.
const LONGEST_LINE: usize = 4_093;
const MOST_MENTIONS: usize = 262_144;
/// Each of these is a pass over every port.
const MOST_GROUPS: usize = 4_096;
/// These shape multicast groups, and no P_Key table.
const GROUP_FLAGS: [&str; 8] = ["mtu", "rate", "scope", "Q_Key", "TClass", "sl", "FlowLabel", "ipoib"];
const OPENS_UP: &str =
    "OpenSM then ignores the whole file and makes every port a full member of the default partition";

/// The rule whose ports are being read.
#[derive(Clone, Copy)]
struct Rule {
    line: u32,
    key: u16,
    membership: Membership,
    is_at_index_0: bool,
    /// Its key has the top bit, and no warning has said yet that this means nothing.
    looks_full: bool,
}

struct Reader<'a> {
    remarks: Remarks<'a>,
    allows_both: bool,
    rule: Option<Rule>,
    first_rule: Option<u32>,
    /// Whether a rule names each partition that exists.
    keys: BTreeMap<u16, bool>,
    names: BTreeMap<&'a str, u16>,
    last_made_up_key: u16,
    mentions: Vec<Mention>,
    groups: usize,
    /// OpenSM's buffer for a line, in which the ends of earlier and longer lines remain.
    buffer: Vec<u8>,
}

impl Partitions {
    /// Reads the text of a partitions file, and gives the warnings too. `file` is its name, for messages.
    ///
    /// As in OpenSM, a mistake of syntax is only a warning, and leaves no partition but the default one.
    pub fn read(
        file: &str,
        text: &str,
        allow_both_pkeys: bool,
    ) -> Result<(Partitions, Vec<Diagnostic>), Diagnostic> {
        let mut reader = Reader {
            remarks: Remarks::new(file),
            allows_both: allow_both_pkeys,
            rule: None,
            first_rule: None,
            keys: BTreeMap::from([(DEFAULT_PARTITION, false)]),
            names: BTreeMap::from([("Default", DEFAULT_PARTITION)]),
            last_made_up_key: 0,
            mentions: Vec::new(),
            groups: 0,
            buffer: vec![0; LONGEST_LINE + 3],
        };
        let open = |line, why: String| {
            let mut remarks = Remarks::new(file);
            remarks.warn(line, || format!("{why}; {OPENS_UP}"));
            Ok((Partitions::default(), remarks.finish()))
        };
        for (line, text) in lines(text) {
            let outcome = (text.len() <= LONGEST_LINE).then(|| reader.line(line, text));
            reader.check_size(text).map_err(|why| reader.remarks.error(line, why))?;
            if let Some(Err(why)) = outcome {
                return open(line, why);
            }
        }
        let Some(first_rule) = reader.first_rule else { return open(1, "there is no rule".into()) };
        if !reader.keys[&DEFAULT_PARTITION] {
            reader.remarks.warn(first_rule, || {
                "no rule is for the default partition (0x7fff), so every port but the manager's is a limited member of it".into()
            });
        }
        let partitions = Partitions::new(file, reader.mentions, allow_both_pkeys);
        Ok((partitions, reader.remarks.finish()))
    }
}

impl<'a> Reader<'a> {
    fn check_size(&self, line: &str) -> Result<(), String> {
        let limits = [
            (line.len(), LONGEST_LINE, "bytes in a line, as OpenSM would cut a longer one in two"),
            (self.mentions.len(), MOST_MENTIONS, "members in its rules"),
            (self.groups, MOST_GROUPS, "members such as ALL"),
        ];
        match limits.into_iter().find(|(count, most, _)| count > most) {
            Some((_, most, things)) => {
                Err(format!("the file may have at most {} {things}", grouped(most as u64)))
            }
            None => Ok(()),
        }
    }

    fn line(&mut self, line: u32, whole: &'a str) -> Result<(), String> {
        let text = whole.split('#').next().unwrap_or_default();
        self.buffer[..whole.len() + 2].copy_from_slice(&[whole.as_bytes(), b"\n\0"].concat());
        // OpenSM cuts a line up in place.
        self.buffer[..=text.len()]
            .iter_mut()
            .filter(|byte| b",=:;#".contains(byte))
            .for_each(|byte| *byte = 0);
        if let (Some(rule), Some(rest)) = (self.rule, text.trim_start().strip_prefix(';')) {
            let end = if text == whole { text.len() + 2 } else { text.len() + 1 };
            return self.lone_semicolon(line, rule, rest, end);
        }
        for piece in text.split_inclusive(';').map(str::trim).filter(|piece| !piece.is_empty()) {
            let body = piece.trim_end_matches(';');
            let (rule, ports) = match self.rule {
                Some(rule) => (rule, body),
                None => {
                    let no_colon = || format!("{} has no `:` on its line to start a rule", quoted(piece));
                    let (head, ports) = body.split_once(':').ok_or_else(no_colon)?;
                    (self.head(line, head)?, ports)
                }
            };
            let rule = self.ports(line, rule, ports)?;
            self.rule = Some(rule).filter(|_| body == piece);
        }
        Ok(())
    }

    /// After a `;` that starts a line, OpenSM takes the `rest` for ports, and then reads on from `end`, which is
    /// past the end of the text. Whether that does harm depends on what happens to lie there.
    fn lone_semicolon(&mut self, line: u32, rule: Rule, rest: &str, end: usize) -> Result<(), String> {
        const WHY: &str = "a `;` at the start of a line makes OpenSM read past that line's end";
        const CURE: &str = "put it straight after the last member";
        let beyond = self.buffer[end..].split(|byte| *byte == 0).next().unwrap_or_default();
        if !beyond.trim_ascii().is_empty() || self.ports(line, rule, rest).is_err() {
            return Err(format!("{WHY}, where it finds no rule ({CURE})"));
        }
        self.remarks.warn(line, || format!("{WHY}, which is harmless here only by luck; {CURE}"));
        self.rule = None;
        Ok(())
    }

    fn head(&mut self, line: u32, text: &'a str) -> Result<Rule, String> {
        let mut items = text.split(',').map(assignment);
        let (name, key) = match items.next().unwrap_or_default() {
            (key, None) if key.starts_with(|c: char| c.is_ascii_digit()) => (None, Some(key)),
            (name, key) => (Some(name), key),
        };
        let given = key.map_or(Ok(0), |key| self.key(line, key))?;
        let key = match given & !FULL_MEMBER {
            0 => self.key_of(line, name)?,
            key => key,
        };
        if self.keys.insert(key, true).is_none() {
            self.names.extend(name.filter(|name| !self.names.contains_key(name)).map(|name| (name, key)));
        }
        self.first_rule.get_or_insert(line);
        let looks_full = given & FULL_MEMBER != 0;
        let mut rule = Rule { line, key, membership: Membership::Limited, is_at_index_0: false, looks_full };
        for (flag, value) in items {
            match value.and_then(membership) {
                _ if GROUP_FLAGS.iter().any(|known| known.starts_with(flag)) => {}
                Some(membership) if "defmember".starts_with(flag) => rule.membership = membership,
                _ if flag == "indx0" => rule.is_at_index_0 = true,
                _ => self.remarks.warn(line, || {
                    let flag = value.map_or(flag.to_owned(), |value| format!("{flag}={value}"));
                    format!("OpenSM does not know the flag {}, and ignores it", quoted(&flag))
                }),
            }
        }
        Ok(rule)
    }

    fn key(&mut self, line: u32, text: &str) -> Result<u16, String> {
        let key = number(text).ok_or_else(|| format!("{} is not a P_Key", quoted(text)))?;
        if key > 7 && text.starts_with('0') && !text.contains(['x', 'X']) {
            self.remarks.warn(line, || format!("{} starts with 0, so it is octal: {key:#06x}", quoted(text)));
        }
        if key > u16::MAX.into() {
            self.remarks
                .warn(line, || format!("a P_Key has 16 bits, so {} is {:#06x}", quoted(text), key as u16));
        }
        Ok(key as u16)
    }

    /// The key of a rule that gives none: that of an earlier rule of its name, or else the next free one.
    fn key_of(&mut self, line: u32, name: Option<&str>) -> Result<u16, String> {
        if let Some(&key) = name.and_then(|name| self.names.get(name)) {
            return Ok(key);
        }
        let free = (self.last_made_up_key + 1..DEFAULT_PARTITION).find(|key| !self.keys.contains_key(key));
        let key = free.ok_or("no P_Key is left for this rule")?;
        self.remarks.warn(line, || format!("this rule names no partition, so it is given {key:#06x}"));
        self.last_made_up_key = key;
        Ok(key)
    }

    fn ports(&mut self, line: u32, mut rule: Rule, text: &str) -> Result<Rule, String> {
        // A multicast group's flags take the rest of its line.
        let items = text.split(',').map(assignment).take_while(|(name, _)| *name != "mgid");
        for (name, given) in items.filter(|(name, _)| !"NONE".starts_with(name)) {
            let ports = ports_named(name).ok_or_else(|| {
                let hint = format!(" (is the `;` missing from the rule on line {}?)", rule.line);
                let starts_rule = rule.line < line && text.contains(':');
                format!("{} is not a port GUID{}", quoted(name), if starts_rule { &hint } else { "" })
            })?;
            let membership = given.map_or(rule.membership, |word| self.membership(line, word));
            if membership == Membership::Both && !self.allows_both {
                self.remarks.warn(line, || {
                    format!("{} is only a full member, as both P_Keys are not allowed", quoted(name))
                });
            }
            if given.is_none() && membership == Membership::Limited && std::mem::take(&mut rule.looks_full) {
                self.remarks.warn(line, || {
                    format!("the top bit of a rule's key is ignored, so {} is a limited member", quoted(name))
                });
            }
            self.groups += usize::from(ports.is_group());
            self.mentions.push(Mention {
                line,
                key: rule.key,
                ports,
                membership,
                is_at_index_0: rule.is_at_index_0,
            });
        }
        Ok(rule)
    }

    fn membership(&mut self, line: u32, word: &str) -> Membership {
        membership(word).unwrap_or_else(|| {
            self.remarks.warn(line, || {
                format!("{} is not full, limited or both, and counts as limited", quoted(word))
            });
            Membership::Limited
        })
    }
}

/// `NAME` or `NAME=VALUE`.
fn assignment(text: &str) -> (&str, Option<&str>) {
    text.split_once('=').map_or((text.trim(), None), |(name, value)| (name.trim(), Some(value.trim())))
}

fn membership(word: &str) -> Option<Membership> {
    keyword(word, [("full", Membership::Full), ("both", Membership::Both), ("limited", Membership::Limited)])
}

fn ports_named(name: &str) -> Option<Ports> {
    let keywords = [
        ("ALL", Ports::All),
        ("ALL_CAS", Ports::Every(NodeKind::Adapter)),
        ("ALL_SWITCHES", Ports::Every(NodeKind::Switch)),
        ("ALL_ROUTERS", Ports::Every(NodeKind::Router)),
        ("SELF", Ports::Manager),
    ];
    keyword(name, keywords).or_else(|| number(name).filter(|guid| *guid != 0).map(Ports::Guid))
}

/// The meaning of the first keyword that starts with `word`.
fn keyword<T, const N: usize>(word: &str, keywords: [(&str, T); N]) -> Option<T> {
    keywords.into_iter().find(|(keyword, _)| keyword.starts_with(word)).map(|(_, meaning)| meaning)
}
