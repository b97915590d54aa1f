//! The values that a learner, or Check, feeds to a harness.

use std::collections::BTreeMap;
use std::num::IntErrorKind;
use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::key_table;
use crate::words::{excerpt, grouped, listed};

/// Values by input name. An input that is missing has its default.
pub type Inputs = BTreeMap<String, u64>;

/// Inputs as `lesson.toml` writes them.
pub(crate) type Settings = BTreeMap<String, Setting>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a number that is not negative, or the name of a choice")]
pub(crate) enum Setting {
    Number(u64),
    Text(String),
}

/// An unsigned number, one of a few choices, or a P_Key table.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub name: String,
    pub label: String,
    #[serde(skip)]
    pub default: u64,
    #[serde(rename = "default")]
    pub(super) written_default: Setting,
    /// The host whose P_Key table it is.
    pub pkeys_of: Option<String>,
    #[serde(default = "largest_word")]
    pub max: u64,
    /// Empty for a number.
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// Whether it is best read in hexadecimal.
    #[serde(default)]
    pub hex: bool,
    #[serde(default)]
    pub(crate) sample: Sampling,
}

fn largest_word() -> u64 {
    u32::MAX.into()
}

/// One value that an input offers by name.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Choice {
    pub name: String,
    pub label: String,
    pub value: u64,
}

/// Where in a number's range Check looks.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Sampling {
    /// How far to each side of zero, the powers of two and the limits.
    pub within: u16,
    pub limits: Vec<u64>,
    /// How many of the highest values.
    pub top: u16,
    pub random: u16,
}

impl Input {
    /// The values around zero, each power of two and each limit. The ranges may overlap, but none is empty.
    pub(crate) fn sampled_ranges(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        let within = u64::from(self.sample.within);
        let centres =
            (0..u64::BITS).map(|shift| 1 << shift).chain([0]).chain(self.sample.limits.iter().copied());
        centres
            .map(move |centre| centre.saturating_sub(within)..=centre.saturating_add(within).min(self.max))
            .filter(|range| !range.is_empty())
    }

    /// Whether it has a range, as choices and tables do not.
    pub fn is_number(&self) -> bool {
        self.choices.is_empty() && self.pkeys_of.is_none()
    }

    /// The entries of a value that is a P_Key table, with the unused ones.
    pub fn entries(table: u64) -> Vec<u16> {
        key_table::unpack(table).into()
    }

    /// The P_Key table `table`, with the key that `text` spells at `index`. No text empties the entry.
    pub fn with_entry(&self, table: u64, index: usize, text: &str) -> Result<u64, String> {
        let (mut keys, text) = (key_table::unpack(table), text.trim());
        let entry = keys.get_mut(index).ok_or_else(|| format!("{} has no entry {index}", self.name))?;
        *entry = if text.is_empty() { 0 } else { key_table::parse_key(&self.name, text)? };
        Ok(key_table::pack(&keys))
    }

    /// Reads a choice's name, a number in decimal or hexadecimal, or a table's keys.
    pub fn parse(&self, text: &str) -> Result<u64, String> {
        let text = text.trim();
        if self.pkeys_of.is_some() {
            return key_table::parse(&self.name, text);
        }
        let named =
            |choice: &&Choice| [&choice.name, &choice.label].iter().any(|s| s.eq_ignore_ascii_case(text));
        if let Some(choice) = self.choices.iter().find(named) {
            return Ok(choice.value);
        }
        let plain = without_separators(text).to_ascii_lowercase();
        let number = match plain.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => plain.parse(),
        };
        let shown = excerpt(text, 24);
        match number {
            Ok(value) => self.admit(value),
            Err(_) if !self.choices.is_empty() => Err(self.not_a_choice(&shown)),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => Err(self.too_large(&shown)),
            Err(_) if text.starts_with('-') => {
                Err(format!("{} is unsigned, so it cannot be {shown}", self.name))
            }
            Err(_) if text.is_empty() => Err(format!("{} needs a number", self.name)),
            Err(_) => {
                Err(format!("{} takes a whole number such as 1024 or 0x400, not \"{shown}\"", self.name))
            }
        }
    }

    /// Writes a value in a form that [`Input::parse`] reads.
    pub fn show(&self, value: u64) -> String {
        match self.choices.iter().find(|choice| choice.value == value) {
            Some(choice) => choice.name.clone(),
            None if self.pkeys_of.is_some() => key_table::show(value),
            None if self.hex => format!("{value:#x}"),
            None => value.to_string(),
        }
    }

    pub(crate) fn admit(&self, value: u64) -> Result<u64, String> {
        if self.pkeys_of.is_some() {
            Ok(value)
        } else if self.choices.is_empty() {
            (value <= self.max).then_some(value).ok_or_else(|| self.too_large(&grouped(value)))
        } else {
            let offered = self.choices.iter().any(|choice| choice.value == value);
            offered.then_some(value).ok_or_else(|| self.not_a_choice(&value.to_string()))
        }
    }

    pub(crate) fn resolve(&self, setting: &Setting) -> Result<u64, String> {
        match setting {
            Setting::Number(_) if self.pkeys_of.is_some() => {
                Err(format!("{} is a P_Key table, which is written like \"ffff 8001\"", self.name))
            }
            Setting::Number(value) => self.admit(*value),
            Setting::Text(text) => self.parse(text),
        }
    }

    fn too_large(&self, shown: &str) -> String {
        format!("{} is at most {} ({:#X}), so {shown} does not fit", self.name, grouped(self.max), self.max)
    }

    fn not_a_choice(&self, shown: &str) -> String {
        let names = listed(self.choices.iter().map(|choice| &choice.name), "or");
        format!("{} is {names}, not \"{shown}\"", self.name)
    }
}

/// Drops `_`, and commas or spaces that group thousands. Others stay, so that "1,5" is refused and not read as 15.
fn without_separators(text: &str) -> String {
    let groups: Vec<&str> = text.split([',', ' ', '\u{a0}', '\u{202f}']).collect();
    let are_thousands =
        (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    if are_thousands { groups.concat() } else { text.to_owned() }.replace('_', "")
}
