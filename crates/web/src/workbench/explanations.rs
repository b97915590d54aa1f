//! What went wrong so far: the symptom, the cause, the lines on each host, and what to change.

use engine::{Explanation, Place};
use yew::prelude::*;

use crate::format::{counted, grouped};
use crate::markdown::sentence;
use crate::model::Action;
use crate::workbench::parts::{View, file_and_line, lane_class, remainder};

const MOST_SHOWN: usize = 30;
const LONGEST_QUOTE: usize = 160;

pub(super) fn list(view: View) -> Html {
    let all = &view.bench.scene.explanations;
    if all.is_empty() || view.bench.dirty {
        return Html::default();
    }
    let warnings = all.iter().filter(|explanation| explanation.is_warning).count();
    let counts = [(all.len() - warnings, "failure"), (warnings, "warning")];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|&(count, noun)| counted(count as u64, noun))
        .collect();
    // The first failure is most often the cause of the rest.
    let mut shown: Vec<&Explanation> = all.iter().collect();
    shown.sort_by_key(|explanation| explanation.is_warning);
    shown.truncate(MOST_SHOWN);
    html! {
        <details class={classes!("explanations", if warnings < all.len() { "bad" } else { "warning" })} open=true>
            <summary>{counts.join(" and ")}{", explained"}</summary>
            <div role="group" aria-label="Explanations" tabindex="0">
                for explanation in &shown { {entry(view, explanation)} }
                {remainder(all.len(), shown.len())}
            </div>
        </details>
    }
}

/// The engine gives clauses.
fn as_sentence(clause: &str) -> Html {
    // A name such as ibv_post_send keeps its case.
    let first_word = clause.split(' ').next().unwrap_or_default();
    let mut text = clause.to_owned();
    if first_word.bytes().all(|byte| byte.is_ascii_lowercase()) && !first_word.is_empty() {
        text[..1].make_ascii_uppercase();
    }
    sentence(&(text + if clause.ends_with(['.', '?']) { "" } else { "." }))
}

fn entry(view: View, explanation: &Explanation) -> Html {
    let Explanation { is_warning, symptom, cause, place, notes, advice, step, repeats, .. } = explanation;
    html! {
        <div class={classes!("explanation", if *is_warning { "warning" } else { "bad" })}>
            <p class="symptom">
                <strong>{as_sentence(symptom)}</strong>{" "}
                if *repeats > 0 { <small>{counted(*repeats + 1, "time")}</small>{" "} }
                <button class="link" onclick={view.on(Action::Seek(*step))}>
                    {"Go to step "}{grouped(*step as u64)}
                </button>
            </p>
            {quote(view, place)}
            if let Some(cause) = cause { <p><b>{"Cause"}</b>{" "}<span>{as_sentence(cause)}</span></p> }
            for note in notes {
                <p><b>{"Note"}</b>{" "}<span>{as_sentence(&note.text)}</span></p>
                if let Some(place) = &note.place { {quote(view, place)} }
            }
            if let Some(advice) = advice { <p><b class="good">{"Fix"}</b>{" "}<span>{as_sentence(advice)}</span></p> }
        </div>
    }
}

fn quote(view: View, place: &Place) -> Html {
    let line: String = place.source_line.trim().chars().take(LONGEST_QUOTE).collect();
    html! {
        <p class={classes!("quote", lane_class(place.host))}>
            if let Some(host) = &place.host_name { <span class="actor">{host}</span>{" "} }
            {view.place(&place.location, file_and_line(&place.location))}{" "}
            <code>{line}</code>
        </p>
    }
}
