//! An input that is a P_Key table. Its entries are packed into the one number, with index 0 lowest.

use crate::words::excerpt;

const ENTRIES: usize = 4;

pub(crate) fn unpack(table: u64) -> [u16; ENTRIES] {
    std::array::from_fn(|index| (table >> (16 * index)) as u16)
}

pub(crate) fn pack(keys: &[u16]) -> u64 {
    keys.iter().rev().fold(0, |table, &key| table << 16 | u64::from(key))
}

pub(crate) fn parse_key(name: &str, word: &str) -> Result<u16, String> {
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+')).ok_or_else(|| {
        format!("a P_Key of {name} is up to four hex digits, such as 8001, not \"{}\"", excerpt(word, 24))
    })
}

/// Reads keys in hexadecimal, with spaces or commas between them.
pub(crate) fn parse(name: &str, text: &str) -> Result<u64, String> {
    let words =
        text.trim_start_matches('[').trim_end_matches(']').split([',', ' ']).filter(|w| !w.is_empty());
    match words.map(|word| parse_key(name, word)).collect::<Result<Vec<_>, _>>()? {
        keys if keys.len() > ENTRIES => Err(format!("{name} holds {ENTRIES} P_Keys, not {}", keys.len())),
        keys => Ok(pack(&keys)),
    }
}

/// "[ffff 0001]"
pub(crate) fn show(table: u64) -> String {
    let keys = unpack(table);
    let used = keys.iter().rposition(|&key| key != 0).map_or(0, |last| last + 1);
    format!("[{}]", keys[..used].iter().map(|key| format!("{key:04x}")).collect::<Vec<_>>().join(" "))
}
