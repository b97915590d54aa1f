//! The box in which a search shows its progress, and then its verdict.

use engine::{Progress, Verdict};
use yew::prelude::*;

use super::parts::View;
use crate::model::Action;

/// The status region is always there, or a screen reader would miss its first text.
pub(super) fn frame(class: &'static str, is_unfolded: bool, text: Html, controls: Html) -> Html {
    html! {
        <div class={classes!("verdict", class, is_unfolded.then_some("unfolded"))}>
            <div role="status" aria-label="Verdict" tabindex={is_unfolded.then_some("0")}>{text}</div>
            {controls}
        </div>
    }
}

/// The buttons of a search that is over. `fold` is given if there are details to show.
pub(super) fn corner<S>(view: View<S>, is_unfolded: bool, fold: Option<Action>, close: Action) -> Html {
    html! {
        <div class="corner">
            {fold.map(|fold| view.button("small", if is_unfolded { "Less" } else { "Details" }, fold))}
            {view.close_button("Close the verdict", close)}
        </div>
    }
}

pub(super) fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Verified => "good",
        Verdict::Violation => "bad",
        Verdict::Inconclusive => "warning",
    }
}

pub(super) fn progress_bar(
    view: View,
    label: &'static str,
    progress: Option<&Progress>,
    counts: Option<String>,
    cancel: Action,
) -> Html {
    html! {
        <>
            <progress aria-label={label}
                max={progress.map(|progress| progress.cases.max(1).to_string())}
                value={progress.map(|progress| progress.cases_done.to_string())} />
            <span class="muted counts">{counts}</span>
            {view.button("small", "Cancel", cancel)}
        </>
    }
}
