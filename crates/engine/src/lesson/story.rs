//! Splits `lesson.md` into its introduction and acts.

use super::{Mistake, STORY};

pub(super) struct Section {
    /// `None` if the heading lacks one.
    pub id: Option<String>,
    pub line: u32,
    pub title: String,
    pub text: String,
}

/// An act starts at a heading like `## Make it hang {#hang}`.
pub(super) fn split(markdown: &str, mistakes: &mut Vec<Mistake>) -> (String, Vec<Section>) {
    let mut introduction = String::new();
    let mut sections: Vec<Section> = Vec::new();
    let mut code_since = None;
    for (number, line) in (1..).zip(markdown.trim_start_matches('\u{feff}').lines()) {
        if line.starts_with("```") {
            code_since = code_since.xor(Some(number));
        }
        let Some(heading) = line.strip_prefix("## ").filter(|_| code_since.is_none()) else {
            let text = sections.last_mut().map_or(&mut introduction, |section| &mut section.text);
            text.push_str(line);
            text.push('\n');
            continue;
        };
        let parts = heading.trim_end().strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"));
        if parts.is_none() {
            let rule = "an act's heading ends with its id, as in `## Make it hang {#hang}`";
            mistakes.push(Mistake::new(STORY, number, rule));
        }
        let (title, id) =
            (parts.map_or(heading, |(title, _)| title).trim().into(), parts.map(|(_, id)| id.into()));
        sections.push(Section { id, line: number, title, text: String::new() });
    }
    mistakes.extend(code_since.map(|line| Mistake::new(STORY, line, "this block of code is never closed")));
    (introduction, sections)
}
