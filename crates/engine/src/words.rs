//! Small helpers for writing sentences.

/// 1234567 as "1,234,567".
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 byte", "2,048 bytes".
pub(crate) fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "once", "3 times".
pub(crate) fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { plural(count, "time") }
}

/// 1_280_000 nanoseconds as "1.28 ms".
pub(crate) fn duration(nanoseconds: u64) -> String {
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "µs")];
    // A unit starts where the next smaller one would round up to 1000.
    let fits = |&(size, _): &(u64, &str)| nanoseconds >= size - size / 200_000;
    let (size, unit) = units.into_iter().find(fits).unwrap_or((1, "ns"));
    let hundredths = (u128::from(nanoseconds) * 100 + u128::from(size / 2)) / u128::from(size);
    let text = format!("{}.{:02}", hundredths / 100, hundredths % 100);
    format!("{} {unit}", text.trim_end_matches('0').trim_end_matches('.'))
}

/// "a", "a or b", "a, b or c".
pub(crate) fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let words: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// The program's own text on one line of at most `width` characters, safe to put between backticks.
pub(crate) fn excerpt(text: &str, width: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let line: String = spaced.map(|c| if c == '`' { '\'' } else { c }).take(width + 2).collect();
    let line = line.trim_end();
    if line.chars().count() <= width {
        return line.to_owned();
    }
    line.chars().take(width - 1).chain(['…']).collect()
}

/// Gives a clause a capital and a full stop. A leading C name keeps its spelling, and so does
/// "the lab does not model", which scripts look for.
pub(crate) fn sentence(clause: &str) -> String {
    let mut text = clause.trim().to_owned();
    let first_word = text.split([' ', ':', ',']).next().unwrap_or_default();
    let is_word = !first_word.is_empty() && first_word.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_word && !text.starts_with("the lab does not model") {
        text[..1].make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?', '!']) {
        text.push('.');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_by_thousands() {
        assert_eq!([0, 999, 1000, 1_073_741_772].map(grouped), ["0", "999", "1,000", "1,073,741,772"]);
    }

    #[test]
    fn durations_have_no_idle_zeros() {
        assert_eq!([0, 10_000, 1_280_000, 100_000_000].map(duration), ["0 ns", "10 µs", "1.28 ms", "100 ms"]);
    }

    #[test]
    fn durations_are_rounded_to_the_nearest() {
        let times = [1_199_990_000, 67_108_864, 999_994, 999_995, 999];
        assert_eq!(times.map(duration), ["1.2 s", "67.11 ms", "999.99 µs", "1 ms", "999 ns"]);
    }

    #[test]
    fn lists_have_one_conjunction() {
        assert_eq!(listed(["a"], "or"), "a");
        assert_eq!(listed(["a", "b", "c"], "or"), "a, b or c");
    }

    #[test]
    fn excerpts_are_one_short_line() {
        assert_eq!(excerpt("a  <\n\t`b`", 10), "a < 'b'");
        assert_eq!(excerpt("abcd", 4), "abcd");
        assert_eq!(excerpt("abcd é", 4), "abc…");
    }

    #[test]
    fn sentences_keep_the_spelling_of_c_names() {
        assert_eq!(sentence("a leak"), "A leak.");
        assert_eq!(sentence("ibv_create_qp failed"), "ibv_create_qp failed.");
    }
}
