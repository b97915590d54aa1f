//! What is drawn around and under the text.

use std::collections::{BTreeMap, BTreeSet};

use cvm::TokenClass;
use yew::prelude::*;

use crate::glossary;
use crate::model::text::cells;
use crate::workbench::parts::{lane_class, shape};

/// A long step can store to one line many times; only the latest are shown.
const MAX_STORES_PER_LINE: usize = 2;
/// On a fuller line a lone store goes without its name, so as not to cover the code.
const ROOMY_CELLS: usize = 58;

#[derive(Clone, PartialEq)]
pub(crate) struct Mark {
    pub line: u32,
    pub kind: MarkKind,
}

#[derive(Clone, PartialEq)]
pub(crate) enum MarkKind {
    Thread {
        lane: usize,
        is_caller: bool,
    },
    Store {
        lane: usize,
        target: String,
        value: String,
    },
    Violation(String),
    /// The line posted what is selected in a picture.
    Posted(String),
    Message {
        column: u32,
        length: u32,
        is_error: bool,
    },
}

#[derive(PartialEq, Properties)]
pub(super) struct HighlightProps {
    pub text: AttrValue,
}

#[component]
pub(super) fn Highlight(props: &HighlightProps) -> Html {
    let token = |(range, class): (std::ops::Range<usize>, TokenClass)| {
        let text = &props.text[range];
        let class = match class {
            TokenClass::Keyword => "keyword",
            TokenClass::Type => "type",
            TokenClass::Function => "function",
            TokenClass::Number | TokenClass::Constant => "number",
            TokenClass::String => "string",
            TokenClass::Comment => "comment",
            TokenClass::Directive => "directive",
            _ => return glossary::names(text),
        };
        let tip = glossary::name_tip(text);
        html! { <span {class} data-tip={tip}>{text}</span> }
    };
    // A <pre> drops a last empty line, which a textarea keeps.
    html! { <pre class="highlight">{for cvm::highlight(&props.text).into_iter().map(token)}{"\n"}</pre> }
}

fn by_line(marks: &[Mark]) -> BTreeMap<u32, Vec<&MarkKind>> {
    let mut lines: BTreeMap<u32, Vec<&MarkKind>> = BTreeMap::new();
    for mark in marks {
        let kinds = lines.entry(mark.line).or_default();
        if !kinds.contains(&&mark.kind) {
            kinds.push(&mark.kind);
        }
    }
    lines
}

fn at(line: u32) -> String {
    format!("--line:{line}")
}

pub(super) fn gutter(
    line_count: usize,
    line_of: &dyn Fn(u32) -> u32,
    changed: &[u32],
    marks: &[Mark],
    breakpoints: &BTreeSet<u32>,
) -> Html {
    let numbers: String = (1..=line_count as u32).map(|row| format!("{}\n", line_of(row))).collect();
    let sign = |kind: &MarkKind| match *kind {
        MarkKind::Thread { lane, is_caller } => shape(lane, is_caller),
        MarkKind::Message { is_error: true, .. } => html! { <b class="error">{"✕"}</b> },
        MarkKind::Message { is_error: false, .. } => html! { <b class="warning">{"!"}</b> },
        MarkKind::Store { .. } | MarkKind::Violation(_) | MarkKind::Posted(_) => Html::default(),
    };
    html! {
        <>
            <pre>{numbers}</pre>
            for &line in changed { <div class="differs" ~style={at(line)} /> }
            for &line in breakpoints { <div class="breakpoint" ~style={at(line)}>{line_of(line)}</div> }
            for (line, kinds) in by_line(marks) {
                <div class="signs" ~style={at(line)}>{for kinds.into_iter().map(sign)}</div>
            }
        </>
    }
}

pub(super) fn lines(text: &str, marks: &[Mark]) -> Html {
    let source: Vec<&str> = text.split('\n').collect();
    let marked = |(line, kinds): (u32, Vec<&MarkKind>)| {
        let source = source.get(line.checked_sub(1)? as usize)?;
        Some(marked_line(line, source, &kinds))
    };
    by_line(marks).into_iter().filter_map(marked).collect()
}

fn marked_line(line: u32, source: &str, kinds: &[&MarkKind]) -> Html {
    let store_count = kinds.iter().filter(|kind| matches!(kind, MarkKind::Store { .. })).count();
    let mut tint = None;
    let (mut underlines, mut stores, mut verdicts) = (Vec::new(), Vec::new(), Vec::new());
    for kind in kinds {
        match kind {
            MarkKind::Thread { lane, is_caller: false } => tint = tint.or(Some(lane_class(*lane))),
            MarkKind::Thread { .. } => {}
            MarkKind::Store { lane, target, value } => {
                let fits = cells(source, usize::MAX) + target.len() + value.len() <= ROOMY_CELLS;
                let text = format!("{} = {value}", if fits || store_count > 1 { target } else { "" });
                stores.push(html! { <span class={classes!("store", lane_class(*lane))}>{text}</span> });
            }
            MarkKind::Violation(title) => {
                tint = Some("bad".into());
                verdicts.push(html! { <span class="store fault">{"✕ "}{title}</span> });
            }
            MarkKind::Posted(what) => {
                tint = Some("posted".into());
                verdicts.push(html! { <span class="store posted">{what}</span> });
            }
            MarkKind::Message { column, length, is_error } => {
                let before = column.saturating_sub(1) as usize;
                let from = cells(source, before);
                let width = (cells(source, before + *length as usize) - from).max(1);
                let class = classes!("underline", if *is_error { "error" } else { "warning" });
                underlines.push(html! { <span {class} ~style={format!("--from:{from};--width:{width}")} /> });
            }
        }
    }
    let latest = stores.split_off(stores.len().saturating_sub(MAX_STORES_PER_LINE));
    let style = format!("{};--cells:{}", at(line), cells(source, usize::MAX));
    html! {
        <>
            if let Some(tint) = tint { <div class={classes!("line", "tint", tint)} ~style={at(line)} /> }
            <div class="line over" ~style={style}>
                {for underlines}
                <span class="stores">{for latest}{for verdicts}</span>
            </div>
        </>
    }
}
