//! What every page has: the masthead, and the ways to wait and to fail.

use gloo::utils::{document, window};
use yew::prelude::*;

use super::theme::ThemeToggle;
use crate::markdown::sentence;
use crate::outside::fetch::Failure;

const PAGES: [(&str, &str); 2] = [("Reference", "#/reference"), ("Sandbox", "#/sandbox")];

#[derive(PartialEq, Properties)]
pub(super) struct HeaderProps {
    pub place: Option<AttrValue>,
    /// The page's own buttons.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub(super) fn Header(props: &HeaderProps) -> Html {
    use_effect_with(props.place.clone(), |place| match place {
        Some(place) => document().set_title(&format!("{place} · RDMA Lab")),
        None => document().set_title("RDMA Lab"),
    });
    html! {
        <header class="masthead">
            <a class="brand" href="#/"><img src="icon.svg" alt="" width="20" height="20" />{"RDMA Lab"}</a>
            <span class="place">{props.place.as_ref().map(|place| format!("/ {place}"))}</span>
            for (title, href) in PAGES.into_iter().filter(|(title, _)| props.place.as_deref() != Some(title)) {
                <a class={classes!("page-link", (title == "Reference").then_some("wide-only"))} {href}>{title}</a>
            }
            {props.children.clone()}
            <ThemeToggle />
        </header>
    }
}

pub(super) fn header(place: Option<&'static str>) -> Html {
    html! { <Header place={place.map(AttrValue::from)} /> }
}

pub(super) fn waiting(text: &'static str) -> Html {
    html! { <>{header(None)}<main class="message"><p>{text}</p></main></> }
}

pub(super) fn dead_end(title: &str, text: &str, can_retry: bool) -> Html {
    dead_end_with(title, text, can_retry, Html::default())
}

pub(super) fn dead_end_with(title: &str, text: &str, can_retry: bool, more: Html) -> Html {
    html! {
        <>
            {header(None)}
            <main class="message">
                <h1>{title}</h1>
                <p role="alert">{sentence(text)}</p>
                {more}
                <p class="row">
                    if can_retry { {retry_button()} }
                    <a class="button" href="#/">{"See the lessons"}</a>
                </p>
            </main>
        </>
    }
}

pub(super) fn failed(title: &str, failure: &Failure) -> Html {
    dead_end(title, &failure.reason(), !matches!(failure, Failure::Refused(_)))
}

pub(super) fn retry_button() -> Html {
    let reload = |_| drop(window().location().reload());
    html! { <button class="button primary" onclick={reload}>{"Try again"}</button> }
}
