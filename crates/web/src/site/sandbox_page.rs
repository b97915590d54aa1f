//! Fetches the examples and opens the sandbox.

use std::rc::Rc;

use yew::platform::spawn_local;
use yew::prelude::*;

use super::desk::Desk;
use super::{fetch, header, message};
use crate::model::sandbox::Sandbox;
use crate::workbench::Shared;

pub(super) const TITLE: &str = "Sandbox";

#[component]
pub(super) fn SandboxPage() -> Html {
    let fetched = use_state(|| None);
    use_effect_with((), {
        let fetched = fetched.setter();
        move |()| spawn_local(async move { fetched.set(Some(fetch::examples().await.map(Rc::new))) })
    });
    let body = match &*fetched {
        None => html! { <main class="message"><p>{"Loading the examples…"}</p></main> },
        Some(Err(failure)) => message("The sandbox did not load", &failure.reason(), true),
        Some(Ok(examples)) => {
            html! { <Desk<Sandbox> page="sandbox" source={Shared(examples.clone())} heading={TITLE} /> }
        }
    };
    html! { <>{header(Some(TITLE))}{body}</> }
}
