//! Where a version of the code departs from the original.

/// A longer text is a rewrite, and comparing it would slow typing down.
const MAX_LINES: usize = 400;

/// The 1-based lines of `new` that were added or changed, or that follow removed ones, in rising order.
pub(crate) fn changed_lines(old: &str, new: &str) -> Vec<u32> {
    let [old, new] =
        [old, new].map(|text| text.lines().map(str::trim).take(MAX_LINES + 1).collect::<Vec<_>>());
    if old.len().max(new.len()) > MAX_LINES {
        return Vec::new();
    }
    // `common[i][j]` is the length of the longest common subsequence of `old[i..]` and `new[j..]`.
    let mut common = vec![vec![0u16; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            common[i][j] = if old[i] == new[j] {
                common[i + 1][j + 1] + 1
            } else {
                common[i + 1][j].max(common[i][j + 1])
            };
        }
    }
    let (mut i, mut j, mut changed) = (0, 0, Vec::new());
    while j < new.len() {
        if old.get(i) == Some(&new[j]) {
            (i, j) = (i + 1, j + 1);
            continue;
        }
        changed.push(j as u32 + 1);
        if i < old.len() && common[i + 1][j] >= common[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    changed.dedup();
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_changed_and_removed_lines_are_found() {
        let old = "a\nb\nc\nd\n";
        assert_eq!(changed_lines(old, "a\nnew\nb\nc\nd\nlast\n"), [2, 6]);
        assert_eq!(changed_lines(old, "a\nB\nc\nd\n"), [2]);
        assert_eq!(changed_lines(old, "a\nd\n"), [2]);
    }

    #[test]
    fn indentation_is_no_change_and_a_long_text_is_not_compared() {
        assert!(changed_lines("a\nb\n", "a\n\tb\n").is_empty());
        assert!(changed_lines("a\n", &"b\n".repeat(MAX_LINES + 1)).is_empty());
    }
}
