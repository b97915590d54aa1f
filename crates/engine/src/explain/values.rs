//! How a value that the program stores or returns is written in a sentence.

use super::CODE_WIDTH;
use crate::verbs::MrId;
use crate::words::excerpt;
use crate::world::World;

/// The fields of the RDMA headers that every panel shows in hex.
const HEX_FIELDS: &[&str] = &[
    "addr",
    "remote_addr",
    "lkey",
    "rkey",
    "qkey",
    "remote_qkey",
    "pkey",
    "qp_num",
    "dest_qp_num",
    "remote_qpn",
];
const ADDRESS_DIGITS: usize = 12;

/// `holder` is the expression that takes the value, or the function that returns it. An address keeps only the
/// digits that tell it from its neighbours.
pub(super) fn brief(holder: &str, value: &str, world: &World) -> String {
    if let Some(name) = world.ipoib_namer().and_then(|names| names.value(value)) {
        return name;
    }
    let number = value.parse().ok().filter(|&number| reads_as_hex(last_field(holder), number, world));
    let value = number.map_or_else(|| value.to_owned(), |number| format!("{number:#x}"));
    match value.strip_prefix("0x") {
        Some(digits) if digits.len() == ADDRESS_DIGITS && digits.is_ascii() => format!("0x…{}", &digits[6..]),
        _ => excerpt(&value, CODE_WIDTH),
    }
}

/// `rkey` for `wr->wr.rdma.rkey`.
pub(super) fn last_field(expression: &str) -> &str {
    expression.rsplit(['.', '>']).next().unwrap_or(expression)
}

fn reads_as_hex(name: &str, number: u64, world: &World) -> bool {
    let is_address_on = |host: usize| {
        // The end of an object is an address too.
        [number, number - 1].iter().any(|&at| world.machine(host).memory().check(at, 1, false).is_ok())
    };
    let is_key_on = |host: usize| {
        let Ok(key) = u32::try_from(number) else { return false };
        let mr = world.fabric().adapter(host).mrs.get(MrId::of_key(key));
        mr.is_ok_and(|mr| key == mr.lkey || key == mr.rkey)
    };
    let hosts = || 0..world.host_count();
    // Keys are small enough to equal a count by chance, so for them the name has to agree.
    number != 0
        && (HEX_FIELDS.contains(&name)
            || number > u32::MAX.into() && hosts().any(is_address_on)
            || name.to_ascii_lowercase().contains("key") && hosts().any(is_key_on))
}
