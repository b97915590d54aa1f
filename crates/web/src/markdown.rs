//! Lesson prose and engine sentences as Yew nodes. Nothing here ever becomes raw HTML.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use yew::prelude::*;
use yew::virtual_dom::VTag;

use crate::glossary;

/// Deeper elements are flattened, so that drawing cannot exhaust the stack.
const MAX_DEPTH: usize = 24;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub text: AttrValue,
}

#[component]
pub(crate) fn Markdown(props: &Props) -> Html {
    render(&props.text).into()
}

/// A sentence in which backticks mark code and nothing else is special.
pub(crate) fn sentence(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => glossary::words(part, None),
        _ => glossary::code(part, None),
    };
    text.split('`').enumerate().map(part).collect()
}

fn render(text: &str) -> VTag {
    let mut current = VTag::new("div");
    current.add_attribute("class", "prose");
    let mut parents: Vec<VTag> = Vec::new();
    let mut flattened = 0;
    let (mut in_header, mut stops) = (false, BTreeSet::new());
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(_) if parents.len() >= MAX_DEPTH => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::Start(tag) => {
                in_header |= tag == Tag::TableHead;
                parents.push(std::mem::replace(&mut current, element(&tag, in_header)));
            }
            Event::End(end) => {
                in_header &= end != TagEnd::TableHead;
                if let Some(parent) = parents.pop() {
                    let child = std::mem::replace(&mut current, parent);
                    current.add_child(child.into());
                }
            }
            Event::Text(text) if !matches!(current.tag(), "pre" | "a") => {
                current.add_child(glossary::words(&text, Some(&mut stops)));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                current.add_child(html! { {&*text} });
            }
            Event::Code(text) => current.add_child(glossary::code(&text, Some(&mut stops))),
            Event::SoftBreak => current.add_child(html! { " " }),
            Event::HardBreak => current.add_child(html! { <br /> }),
            Event::Rule => current.add_child(html! { <hr /> }),
            _ => {}
        }
    }
    current
}

fn element(tag: &Tag, in_header: bool) -> VTag {
    let mut element = VTag::new(match tag {
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "h3",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if in_header => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Link { dest_url, .. } if is_allowed_link(dest_url) => "a",
        _ => "span",
    });
    match tag {
        Tag::List(Some(first)) => element.add_attribute("start", first.to_string()),
        Tag::Link { dest_url, .. } if is_allowed_link(dest_url) => {
            element.add_attribute("href", dest_url.to_string());
            if !dest_url.starts_with('#') {
                element.add_attribute("target", "_blank");
                element.add_attribute("rel", "noopener noreferrer");
            }
        }
        _ => {}
    }
    element
}

fn is_allowed_link(address: &str) -> bool {
    ["https://", "http://", "#"].iter().any(|start| address.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Elements as `name(children)`, and text as it is.
    fn outline(node: &Html) -> String {
        match node {
            Html::VTag(tag) => format!("{}({})", tag.tag(), tag.children().map(outline).unwrap_or_default()),
            Html::VList(list) => list.iter().map(outline).collect(),
            Html::VText(text) => text.text.to_string(),
            other => panic!("unexpected node {other:?}"),
        }
    }

    fn rendered(text: &str) -> String {
        outline(&render(text).into())
    }

    #[test]
    fn raw_html_stays_text() {
        assert_eq!(rendered("a <b>bold</b> `c`"), "div(p(a <b>bold</b> code(c)))");
        assert_eq!(rendered("<script>x</script>"), "div(p(<script>x</script>))");
    }

    #[test]
    fn only_web_and_fragment_links_are_links() {
        assert_eq!(rendered("[a](https://example.org) [b](#/)"), "div(p(a(a) a(b)))");
        assert_eq!(rendered("[a](javascript:x) ![b](https://example.org/b.png)"), "div(p(span(a) span(b)))");
    }

    #[test]
    fn tables_have_header_cells() {
        assert_eq!(rendered("| a |\n|---|\n| b |"), "div(table(tr(th(a))tr(td(b))))");
    }

    #[test]
    fn nesting_is_bounded() {
        let text = rendered(&format!("{} deep", ">".repeat(5000)));
        assert_eq!(text.matches("blockquote").count(), MAX_DEPTH);
        assert!(text.contains("deep"));
    }

    #[test]
    fn sentences_mark_only_code() {
        assert_eq!(outline(&sentence("sets `*p` to *4*.")), "sets code(*p) to *4*.");
    }
}
