//! Splits `lesson.md` into its introduction and acts.

pub(super) struct Section {
    pub id: String,
    pub title: String,
    pub text: String,
}

/// An act starts at a heading like `## Make it hang {#hang}`.
pub(super) fn split(markdown: &str) -> Result<(String, Vec<Section>), String> {
    let mut introduction = String::new();
    let mut sections: Vec<Section> = Vec::new();
    let mut in_code = false;
    for (number, line) in (1..).zip(markdown.lines()) {
        in_code ^= line.starts_with("```");
        match line.strip_prefix("## ").filter(|_| !in_code) {
            Some(heading) => {
                let parts = heading.trim_end().strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"));
                let (title, id) = parts.ok_or_else(|| {
                    format!(
                        "line {number}: an act's heading ends with its id, as in `## Make it hang {{#hang}}`"
                    )
                })?;
                sections.push(Section { id: id.into(), title: title.trim().into(), text: String::new() });
            }
            None => {
                let text = sections.last_mut().map_or(&mut introduction, |section| &mut section.text);
                text.push_str(line);
                text.push('\n');
            }
        }
    }
    Ok((introduction, sections))
}
