//! Abbreviations and C names that explain themselves. `tips.js` shows whatever has a `data-tip`.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Deserialize;
use yew::prelude::*;

#[derive(Default, Deserialize)]
pub(crate) struct Glossary {
    pub terms: BTreeMap<String, Term>,
    pub names: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(crate) struct Term {
    pub stands_for: String,
    pub means: String,
}

thread_local! {
    /// It never changes once loaded, so every workbench on a page can share it.
    static LOADED: OnceCell<Rc<Glossary>> = const { OnceCell::new() };
}

pub(crate) fn loaded() -> Option<Rc<Glossary>> {
    LOADED.with(|loaded| loaded.get().cloned())
}

pub(crate) fn install(glossary: Glossary) {
    LOADED.with(|loaded| loaded.set(Rc::new(glossary)).ok());
}

/// What a C name means. A call's brackets do not count.
pub(crate) fn name_tip(name: &str) -> Option<String> {
    let glossary = loaded()?;
    let name = name.trim_start_matches("struct ").trim_end_matches("()");
    glossary.names.get(name).map(|text| text.replace('`', "")).or_else(|| glossary.term_tip(name))
}

impl Glossary {
    fn term_tip(&self, word: &str) -> Option<String> {
        let (name, term) =
            self.terms.get_key_value(word).or_else(|| self.terms.get_key_value(word.strip_suffix('s')?))?;
        Some(format!("{name}: {}. {}", term.stands_for, term.means).replace('`', ""))
    }
}

/// `text` in pieces, each with its tip if it is a word that has one.
fn split(text: &str, tip_of: impl Fn(&str) -> Option<String>) -> Vec<(&str, Option<String>)> {
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let (mut pieces, mut plain, mut at) = (Vec::new(), 0, 0);
    for piece in text.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        if let Some(tip) = tip_of(word) {
            pieces.extend([(&text[plain..at], None), (word, Some(tip))]);
            plain = at + word.len();
        }
        at += piece.len();
    }
    pieces.push((&text[plain..], None));
    pieces.retain(|(piece, _)| !piece.is_empty());
    pieces
}

/// The tips that have a tab stop. Only a term's first use gets one, and none inside a control.
pub(crate) type Stops<'a> = Option<&'a mut BTreeSet<String>>;

fn stop(stops: &mut Stops, tip: &str) -> Option<&'static str> {
    stops.as_mut().is_some_and(|stops| stops.insert(tip.to_owned())).then_some("0")
}

pub(crate) fn words(text: &str, mut stops: Stops) -> Html {
    let Some(glossary) = loaded() else { return html! { {text} } };
    let piece = |(piece, tip): (&str, Option<String>)| match tip {
        Some(tip) => html! { <abbr tabindex={stop(&mut stops, &tip)} data-tip={tip}>{piece}</abbr> },
        None => html! { {piece} },
    };
    split(text, |word| glossary.term_tip(word)).into_iter().map(piece).collect()
}

/// A stretch of the editor's text.
pub(crate) fn names(text: &str) -> Html {
    let piece = |(piece, tip): (&str, Option<String>)| match tip {
        Some(tip) => html! { <span data-tip={tip}>{piece}</span> },
        None => html! { {piece} },
    };
    split(text, name_tip).into_iter().map(piece).collect()
}

pub(crate) fn code(text: &str, mut stops: Stops) -> Html {
    let tip = name_tip(text);
    html! { <code tabindex={tip.as_ref().and_then(|tip| stop(&mut stops, tip))} data-tip={tip}>{text}</code> }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_terms() {
        let term = Term { stands_for: "queue pair".into(), means: "An end.".into() };
        let glossary = Glossary { terms: [("QP".into(), term)].into(), ..Glossary::default() };
        let pieces = split("Two QPs—a QP's IBV_QP qp QP", |word| glossary.term_tip(word));
        let marked: String = pieces
            .iter()
            .map(|(text, tip)| if tip.is_some() { format!("[{text}]") } else { text.to_string() })
            .collect();
        assert_eq!(marked, "Two [QPs]—a [QP]'s IBV_QP qp [QP]");
        assert_eq!(pieces[1].1.as_deref(), Some("QP: queue pair. An end."));
    }
}
