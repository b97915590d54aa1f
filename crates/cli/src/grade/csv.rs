//! CSV whose cells a spreadsheet takes as text, whatever a learner has typed.

/// Without it, Excel reads UTF-8 as a legacy code page.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
const MONTHS: &str = "january february march april may june july august september october november december";

pub fn line(cells: &[&str]) -> String {
    cells.iter().map(|text| cell(text)).collect::<Vec<_>>().join(",") + "\r\n"
}

fn cell(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
    let text = text.trim();
    // Where the separator is a semicolon, a spreadsheet starts a new cell at one despite the quotes.
    let guarded = text.split(';').enumerate().map(|(index, part)| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(FORMULA_SIGNS);
        if is_formula || index == 0 && could_be_a_value(text) { format!("'{part}") } else { part.to_owned() }
    });
    format!("\"{}\"", guarded.collect::<Vec<_>>().join(";").replace('"', "\"\""))
}

/// Such as the student number 00123, the truth value TRUE or the date "May 5".
fn could_be_a_value(text: &str) -> bool {
    let letters = text.replace(|c: char| !c.is_alphabetic(), "").to_lowercase();
    let is_date = letters.len() >= 3
        && text.contains(|c: char| c.is_ascii_digit())
        && MONTHS.split(' ').any(|month| month.starts_with(&letters));
    let is_path = ["/", "./", "../"].iter().any(|start| text.starts_with(start));
    let starts_oddly = text.starts_with(|c: char| !c.is_alphabetic()) && !is_path;
    starts_oddly || is_date || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_spreadsheet_would_compute_or_convert_gets_an_apostrophe() {
        for text in ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "00123", "1/2", "$5", "TRUE", "May 5", "#N/A"] {
            assert_eq!(cell(text), format!("\"'{text}\""));
        }
        assert_eq!(cell("\t\r =1"), "\"'=1\"");
        assert_eq!(cell("a;=1; b"), "\"a;'=1; b\"");
    }

    #[test]
    fn words_stay_as_they_are_on_one_line() {
        assert_eq!(
            line(&["May", "Zoë \"Z\", 李", "a\nb", "./x.json", ""]),
            "\"May\",\"Zoë \"\"Z\"\", 李\",\"a b\",\"./x.json\",\"\"\r\n"
        );
    }
}
