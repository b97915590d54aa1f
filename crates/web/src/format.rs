//! Numbers as people read them.

/// `1073741772` as "1,073,741,772".
pub(crate) fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "−" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// The two's complement pattern of `number` in a word of `bits` bits.
pub(crate) fn pattern(number: i128, bits: u32) -> u64 {
    number as u64 & (u64::MAX >> (64 - bits.clamp(1, 64)))
}

pub(crate) fn hex(number: i128, bits: u32) -> String {
    format!("0x{:X}", pattern(number, bits))
}

/// "1 state", "2,048 states".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(crate) fn duration(nanoseconds: u64) -> String {
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "µs")];
    match units.into_iter().find(|&(size, _)| nanoseconds >= size) {
        Some((size, unit)) => format!("{}.{} {unit}", nanoseconds / size, nanoseconds % size * 10 / size),
        None => format!("{nanoseconds} ns"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(grouped(0), "0");
        assert_eq!(grouped(999), "999");
        assert_eq!(grouped(1_073_741_772), "1,073,741,772");
        assert_eq!(grouped(-128_000), "−128,000");
    }

    #[test]
    fn hex_shows_the_bits_of_the_c_type() {
        assert_eq!(hex(i32::MIN.into(), 32), "0x80000000");
        assert_eq!(hex(-1, 64), "0xFFFFFFFFFFFFFFFF");
    }

    #[test]
    fn durations_pick_their_unit() {
        assert_eq!(duration(999), "999 ns");
        assert_eq!(duration(14_250), "14.2 µs");
        assert_eq!(duration(3_000_000_000), "3.0 s");
    }
}
