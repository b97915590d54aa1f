//! Says what is wrong with text that is not a token. Most of it is pasted from slides and web pages.

/// The character's name, and what its author most likely meant.
fn look_alike(c: char) -> Option<(&'static str, &'static str)> {
    Some(match c {
        '“' | '”' | '„' | '″' => ("a curly double quote", "\""),
        '‘' | '’' | '‚' | '′' => ("a curly single quote", "'"),
        '`' | '´' => ("an accent mark", "'"),
        '–' => ("an en dash", "-"),
        '—' => ("an em dash", "--"),
        '−' | '‐' | '‑' => ("a typographic minus or hyphen", "-"),
        '…' => ("an ellipsis character", "..."),
        '×' | '∗' => ("a multiplication sign", "*"),
        '÷' => ("a division sign", "/"),
        '≤' => ("a less-or-equal sign", "<="),
        '≥' => ("a greater-or-equal sign", ">="),
        '≠' => ("a not-equal sign", "!="),
        '→' => ("an arrow character", "->"),
        '«' => ("an angle quote", "<<"),
        '»' => ("an angle quote", ">>"),
        '\u{37e}' => ("a Greek question mark", ";"),
        _ => return None,
    })
}

fn invisible(c: char) -> Option<&'static str> {
    Some(match c {
        '\0' => "a NUL character",
        '\u{ad}' => "a soft hyphen",
        '\u{200b}' => "a zero-width space",
        '\u{200c}' | '\u{200d}' | '\u{2060}' => "a zero-width joining mark",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "a text direction mark"
        }
        _ if c.is_control() => "a control character",
        _ => return None,
    })
}

/// The error message for an `Invalid` token.
pub(crate) fn explain_invalid(spelling: &str) -> String {
    let c = spelling.trim_start_matches(['L', 'u', 'U', '8']).chars().next().unwrap_or('\0');
    let code = u32::from(c);
    if let Some((name, meant)) = look_alike(c) {
        return format!("{c} is {name} (U+{code:04X}), which C does not accept; type {meant} instead");
    }
    if let Some(name) = invisible(c) {
        return format!("there is {name} (U+{code:04X}) here, which you cannot see; delete it");
    }
    match c {
        '/' => "unterminated comment: this /* has no */".to_owned(),
        '"' | '\'' => format!("missing terminating {c} character"),
        '<' => "missing terminating > character".to_owned(),
        '\\' => "stray '\\' in program; outside quotes, a backslash can only end a line".to_owned(),
        '\u{ff01}'..='\u{ff5e}' => {
            let meant = char::from((code - 0xfee0) as u8);
            format!(
                "{c} is a full-width character (U+{code:04X}), which C does not accept; type {meant} instead"
            )
        }
        _ if c.is_ascii() => format!("stray '{c}' in program"),
        _ => format!("stray '{c}' (U+{code:04X}) in program"),
    }
}
