//! The help sheet.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::parts::shape;
use crate::model::commands::Command;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub open: bool,
    pub commands: Vec<Command>,
    pub on_close: Callback<Event>,
}

#[component]
pub(super) fn Help(props: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(props.open, {
        let node = node.clone();
        move |&open| {
            if let Some(dialog) = node.cast::<HtmlDialogElement>().filter(|_| open) {
                dialog.show_modal().ok();
            }
        }
    });
    html! {
        <dialog class="help" ref={node} aria-label="Help" onclose={&props.on_close}>
            <form method="dialog" class="row">
                <h2>{"Keys"}</h2>
                <button class="button">{"Close"}</button>
            </form>
            <dl>
                for entry in props.commands.iter().map(|command| command.entry()) {
                    <dt><kbd>{entry.hint}</kbd></dt>
                    <dd><strong>{entry.name}</strong>{". "}{entry.help}{"."}</dd>
                }
            </dl>
            <p>{"In the code, Tab indents, and F1 explains the name at the caret. Press Escape and then Tab to leave it."}</p>
            <p>
                {"Each thread has a colour and a shape. A solid "}{shape(0, false)}
                {" marks the line it runs next, and a hollow "}{shape(0, true)}
                {" marks a call that it will return to."}
            </p>
        </dialog>
    }
}
