//! Call stacks, locals and globals.

use cvm::Variable;
use engine::view::Actor;
use yew::prelude::*;

use super::parts::{View, file_and_line, flag, remainder, spoken};
use crate::model::Action;

pub(super) fn panel(view: View) -> Html {
    let scene = &view.bench.scene;
    let scope = &scene.scope;
    let threads = scene.actors.iter().filter(|actor| !actor.frames.is_empty());
    html! {
        <>
            <h2 class="eyebrow">{"Call stack"}</h2>
            if scope.actor.is_empty() { <p class="muted">{"No thread is running."}</p> }
            {for threads.map(|thread| stack(view, thread))}
            <h2 class="eyebrow">{"Locals"}</h2>
            {list(&scope.locals, scope.locals_before.as_deref())}
            <h2 class="eyebrow">{"Globals"}</h2>
            {list(&scope.globals, scope.globals_before.as_deref())}
        </>
    }
}

fn stack(view: View, thread: &Actor) -> Html {
    /// Runaway recursion has thousands.
    const MAX_FRAMES: usize = 40;
    let scope = &view.bench.scene.scope;
    html! {
        <div class="stack">
            {view.actor(&thread.name)}
            for (index, frame) in thread.frames.iter().enumerate().take(MAX_FRAMES) {
                <button aria-pressed={flag(scope.actor == thread.name && scope.frame == index)}
                    onclick={view.on(Action::Inspect(thread.name.clone(), index))}>
                    <span>{&frame.function}</span>{" "}
                    <span class="muted">{file_and_line(&frame.location)}</span>
                </button>
            }
            {remainder(thread.frames.len(), MAX_FRAMES)}
        </div>
    }
}

fn list(variables: &[Variable], before: Option<&[Variable]>) -> Html {
    if variables.is_empty() {
        return html! { <p class="muted">{"None."}</p> };
    }
    let item = |(index, variable): (usize, &Variable)| {
        let earlier = before.map(|before| {
            let same_name = |earlier: &&Variable| earlier.name == variable.name;
            before.get(index).filter(same_name).or_else(|| before.iter().find(same_name))
        });
        let changed = earlier.is_some_and(|earlier| earlier != Some(variable));
        html! { <Entry variable={variable.clone()} earlier={earlier.flatten().cloned()} {changed} /> }
    };
    html! { <ul class="variables">{for variables.iter().enumerate().map(item)}</ul> }
}

#[derive(PartialEq, Properties)]
struct EntryProps {
    variable: Variable,
    earlier: Option<Variable>,
    changed: bool,
}

/// Members are drawn only once they are opened.
#[component]
fn Entry(props: &EntryProps) -> Html {
    let opened = use_state(|| None::<String>);
    let Variable { name, type_name, value, children, .. } = &props.variable;
    let open = opened.as_ref() == Some(name);
    let old_value = props.earlier.as_ref().map(|earlier| &earlier.value).filter(|old| *old != value);
    let row = html! {
        <>
            <span class="name">{name}</span>{" "}
            <span class="muted type-name">{type_name}</span>{" "}
            <span class="value">
                if let Some(old) = old_value { <s>{old}</s>{" → "} }
                {value}
            </span>
            if props.changed { {spoken(" (changed)")} }
        </>
    };
    let class = classes!("variable", props.changed.then_some("changed"));
    let onclick = {
        let name = name.clone();
        move |_| opened.set((!open).then(|| name.clone()))
    };
    html! {
        <li>
            if children.is_empty() {
                <div {class}>{row}</div>
            } else {
                <button {class} aria-expanded={flag(open)} {onclick}>{row}</button>
                if open { {list(children, props.earlier.as_ref().map(|earlier| &earlier.children[..]))} }
            }
        </li>
    }
}
