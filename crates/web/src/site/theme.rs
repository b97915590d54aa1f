//! Light and dark. The system decides until the learner does; `boot.js` applies a saved choice.

use gloo::utils::{document_element, window};
use yew::prelude::*;

use crate::outside::store::{THEME, set_preference};

fn is_dark() -> bool {
    let system = || window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    match document_element().get_attribute("data-theme") {
        Some(theme) => theme == "dark",
        None => system().is_some_and(|query| query.matches()),
    }
}

#[component]
pub(super) fn ThemeToggle() -> Html {
    let toggle = |_| {
        let theme = if is_dark() { "light" } else { "dark" };
        document_element().set_attribute("data-theme", theme).ok();
        set_preference(THEME, theme);
    };
    let label = "Switch between light and dark";
    html! {
        <button class="button icon" aria-label={label} title={label} onclick={toggle}>
            <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
                <circle cx="8" cy="8" r="6.25" fill="none" stroke="currentColor" stroke-width="1.5" />
                <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
            </svg>
        </button>
    }
}
