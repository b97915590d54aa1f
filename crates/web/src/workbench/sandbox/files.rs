//! The list of files, where they are added, renamed, deleted and restored.

use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use super::fields::Prompt;
use crate::format::counted;
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::sandbox::opening::{MOST_FILE_BYTES, MOST_PROGRAM_BYTES};
use crate::model::sandbox::project::{Content, MOST_FILES};
use crate::model::sandbox::{FileChange, Sandbox, SandboxAction};
use crate::workbench::Picker;
use crate::workbench::parts::View;

fn action(change: FileChange) -> Action {
    SandboxAction::File(change).into()
}

pub(super) fn dialog(view: View<Sandbox>) -> Html {
    let (sandbox, project) = (view.subject(), view.subject().project());
    if !sandbox.files_open {
        return Html::default();
    }
    let limits = format!(
        "Hosts compile the C files, and can read the others. At most {MOST_FILES} files, of {} MiB each and {} MiB \
         in all. They stay in this browser.",
        MOST_FILE_BYTES >> 20,
        MOST_PROGRAM_BYTES >> 20
    );
    html! {
        <Dialog on_close={view.on(SandboxAction::ShowFiles(false).into())}>
            <form method="dialog" class="row">
                <h2>{"Files"}</h2>
                <button class="button">{"Close"}</button>
            </form>
            <ul>for (path, content) in &project.files { {row(view, path, content)} }</ul>
            <div class="row">
                <Prompt label="Name of a new file" placeholder="client.c" verb="New file"
                    on_submit={view.send.reform(|name: String| action(FileChange::New(name.trim().into())))} />
                <Picker label="Add files" takes_folder=false
                    on_pick={view.send.reform(|files| action(FileChange::Add(files)))} />
            </div>
            <div aria-live="polite">
                if let Some(message) = &sandbox.files_message { <p class="banner"><span>{sentence(message)}</span></p> }
            </div>
            if !project.deleted.is_empty() {
                <h3 class="eyebrow">{"Deleted or replaced"}</h3>
                <ul>
                    for (index, (path, content)) in project.deleted.iter().enumerate().rev() {
                        <li>
                            <code>{path}</code>{size(content)}
                            <button class="button small" aria-label={format!("Restore {path}")}
                                onclick={view.on(action(FileChange::Restore(index)))}>{"Restore"}</button>
                        </li>
                    }
                </ul>
            }
            <p>{limits}</p>
        </Dialog>
    }
}

fn size(content: &Content) -> Html {
    let kind = if content.text().is_some() { "" } else { ", binary" };
    html! { <small>{counted(content.bytes().len() as u64, "byte")}{kind}</small> }
}

fn row(view: View<Sandbox>, path: &str, content: &Content) -> Html {
    html! {
        <li>
            <Name path={path.to_owned()} send={view.send} />
            {size(content)}
            <button class="button small" aria-label={format!("Delete {path}")}
                onclick={view.on(action(FileChange::Delete(path.into())))}>{"Delete"}</button>
        </li>
    }
}

#[derive(PartialEq, Properties)]
struct NameProps {
    path: String,
    send: Callback<Action>,
}

/// A component of its own, so that drawing the page again does not undo a half-typed name.
#[component]
fn Name(props: &NameProps) -> Html {
    let old = props.path.clone();
    let onchange = props.send.reform(move |event: Event| {
        let field = event.target_unchecked_into::<HtmlInputElement>();
        let new = field.value();
        // The new name may be refused.
        field.set_value(&old);
        action(FileChange::Rename(old.clone(), new.trim().into()))
    });
    html! {
        <input type="text" aria-label={format!("Name of {}", props.path)} value={props.path.clone()}
            maxlength="200" spellcheck="false" autocomplete="off" autocapitalize="off" {onchange} />
    }
}

#[derive(PartialEq, Properties)]
struct DialogProps {
    on_close: Callback<Event>,
    children: Html,
}

/// It is open for as long as it is drawn.
#[component]
fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| _ = node.cast::<HtmlDialogElement>().map(|it| it.show_modal()));
    html! {
        <dialog class="help file-list" ref={node} aria-label="Files" onclose={&props.on_close}>
            {props.children.clone()}
        </dialog>
    }
}
