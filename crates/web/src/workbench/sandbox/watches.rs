//! Watchpoints, above the variables.

use yew::prelude::*;

use super::fields::{self, Prompt};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::sandbox::{Sandbox, SandboxAction};
use crate::workbench::parts::View;
use engine::Pause;

pub(super) fn form(view: View<Sandbox>) -> Html {
    let sandbox = view.subject();
    let hosts: Vec<String> = sandbox.project().hosts.iter().map(|host| host.name.clone()).collect();
    let is_hit = |at| matches!(view.bench.pause, Some(Pause::Watchpoint { index, .. }) if index == at);
    html! {
        <div class="inputs watches" role="group" aria-label="Watchpoints">
            <NewWatch hosts={hosts.clone()} send={view.send} />
            <div aria-live="polite">
                if let Some(error) = &sandbox.watch_error { <p class="error">{"Cannot watch that: "}{sentence(error)}</p> }
            </div>
            for (index, watch) in sandbox.watches.iter().enumerate() {
                <p class={classes!("watch", is_hit(index).then_some("hit"))}>
                    <small>{hosts.get(watch.host).cloned()}</small>{" "}<code>{&watch.text}</code>{" "}
                    {match &watch.value {
                        Ok(value) => html! { <code class="value">{value}</code> },
                        Err(reason) => html! { <span class="value muted">{sentence(reason)}</span> },
                    }}
                    {view.close_button("Stop watching", SandboxAction::Unwatch(index).into())}
                </p>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    hosts: Vec<String>,
    send: Callback<Action>,
}

#[component]
fn NewWatch(props: &Props) -> Html {
    let chosen = use_state(|| 0);
    let host = (*chosen).min(props.hosts.len().saturating_sub(1));
    html! {
        <div class="row">
            if props.hosts.len() > 1 {
                {fields::menu("On", props.hosts.clone(), Some(host), Callback::from(move |host| chosen.set(host)))}
            }
            <Prompt label="Expression to watch" placeholder="stop when this changes: ctx->buf[0]" verb="Watch"
                on_submit={props.send.reform(move |text| SandboxAction::Watch(host, text).into())} />
        </div>
    }
}
