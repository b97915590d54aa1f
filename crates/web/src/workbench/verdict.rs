//! The box in which a search shows its progress, and then its verdict.

use engine::Verdict;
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
