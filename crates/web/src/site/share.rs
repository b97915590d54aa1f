//! The dialog that gives a link, a snippet and files for what is on the bench.

use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlDocument, HtmlElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::format::grouped;
use crate::model::visit::Visit;
use crate::model::visit::link::LONGEST_LINK;
use crate::outside::fetch::own;
use crate::workbench::{Download, Message, Remote, Shared, save_file};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Link,
    Embed,
    Export,
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    /// The one that gets the focus.
    pub part: Part,
    pub visit: Shared<Visit>,
    pub remote: Remote,
    pub on_close: Callback<Event>,
}

#[component]
pub(super) fn ShareDialog(props: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(props.part, {
        let node = node.clone();
        move |part| {
            let Some(dialog) = node.cast::<HtmlDialogElement>() else { return };
            dialog.show_modal().ok();
            let button = dialog.query_selector(&format!("[data-part={part:?}] button")).ok().flatten();
            button.and_then(|button| button.unchecked_into::<HtmlElement>().focus().ok());
        }
    });
    let code = use_memo(props.visit.clone(), |visit| visit.0.to_code());
    let short = code.as_deref().filter(|code| code.len() <= LONGEST_LINK);
    let visit = props.visit.0.clone();
    let save = move |_| drop(save_file("shared.rdma-lab.json", visit.to_file().as_bytes()));
    let export = |label: &'static str, file: Download| {
        html! { <button class="button small" onclick={props.remote.reform(move |_| Message::Download(file.clone()))}>{label}</button> }
    };
    html! {
        <dialog class="help share" ref={node} aria-label="Share" onclose={&props.on_close}>
            <form method="dialog" class="row"><h2>{"Share"}</h2><button class="button">{"Close"}</button></form>
            <section data-part="Link">
                <h3>{"Link"}</h3>
                if let Some(code) = short {
                    <p>{"It holds the code, the settings, the run and this step. Nothing is uploaded."}</p>
                    <Copyable label="Link" verb="Copy link" text={own(&format!("#/share/{code}"))} />
                } else {
                    <p>{format!("This is too large for a link, which holds {} characters. Send it as a file.", grouped(LONGEST_LINK as u64))}</p>
                }
                <p class="row">
                    <button class="button small" onclick={save}>{"Download as a file"}</button>
                    <span>{"It opens at "}<a href="#/open">{"Open a file or lesson"}</a>{"."}</span>
                </p>
            </section>
            <section data-part="Embed">
                <h3>{"Embed"}</h3>
                if let Some(code) = &*code {
                    <p>{"Paste this into any page to show this view there."}</p>
                    <Copyable label="Snippet" verb="Copy snippet" text={format!(
                        "<script type=\"module\" src=\"{}\"></script>\n<rdma-lab share=\"{code}\"></rdma-lab>", own("embed.js"))} />
                } else {
                    <p>{"This is too large for a snippet. Put the files beside your page, and embed them by address."}</p>
                }
                if let Some(code) = short {
                    <Copyable label="Frame, for sites that allow no scripts" verb="Copy frame" text={format!(
                        "<iframe src=\"{}#share={code}\" title=\"RDMA Lab\" width=\"100%\" height=\"900\"></iframe>", own("embed.html"))} />
                }
            </section>
            <section data-part="Export">
                <h3>{"Export"}</h3>
                <p class="row">
                    {export("Ladder as SVG", Download::Drawing)}
                    // `start.js` answers this one, since it works on the drawn page alone.
                    <button class="button small" data-saves-picture="">{"Picture as SVG"}</button>
                    {export("Run as text", Download::Text)}
                    {export("Run as JSON", Download::Run)}
                    {export("Packets for Wireshark", Download::Capture)}
                </p>
            </section>
        </dialog>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct CopyableProps {
    pub label: AttrValue,
    pub verb: &'static str,
    pub text: AttrValue,
}

#[component]
pub(super) fn Copyable(props: &CopyableProps) -> Html {
    let (area, outcome) = (use_node_ref(), use_state(|| (AttrValue::default(), "")));
    let copy = {
        let (area, outcome, text) = (area.clone(), outcome.setter(), props.text.clone());
        move |_| {
            area.cast::<HtmlTextAreaElement>().inspect(|area| area.select());
            // Unlike the clipboard API, this works on a classroom's plain http.
            let copied = gloo::utils::document().unchecked_into::<HtmlDocument>().exec_command("copy");
            outcome
                .set((text.clone(), if copied == Ok(true) { "Copied" } else { "Press Ctrl+C to copy it" }));
        }
    };
    html! {
        <div class="copyable">
            <textarea ref={area} readonly=true rows="2" aria-label={&props.label} value={&props.text} />
            <div>
                <button class="button small" onclick={copy}>{props.verb}</button>
                <small aria-live="polite">{(outcome.0 == props.text).then_some(outcome.1)}</small>
            </div>
        </div>
    }
}
