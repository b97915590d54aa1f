//! The two files: typed, opened, dropped or taken from an example.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::when_some;
use crate::model::fabric::{EXAMPLES, Files, Kind, Saved};
use crate::workbench::parts::{flag, spoken};
use crate::workbench::picker::OneFile;

const MOST_MEBIBYTES: u32 = 4;
/// The style sheet's.
const LINE_HEIGHT: i32 = 18;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub saved: Saved,
    pub on_change: Callback<Saved>,
    /// By [`Kind`].
    pub editors: [NodeRef; 2],
}

#[component]
pub(super) fn FilesPanel(props: &Props) -> Html {
    let refusal = use_state(String::new);
    // A file takes a while to read, and must not undo what has happened meanwhile.
    let latest = use_mut_ref(Saved::default);
    latest.borrow_mut().clone_from(&props.saved);
    let change = Callback::from({
        let (on_change, refusal) = (props.on_change.clone(), refusal.setter());
        move |edit: Box<dyn FnOnce(&mut Saved)>| {
            edit(&mut latest.borrow_mut());
            let work = latest.borrow().clone();
            refusal.set(String::new());
            on_change.emit(work);
        }
    });
    let open = Callback::from({
        let (change, refusal) = (change.clone(), refusal.setter());
        move |(kind, file): (Kind, OneFile)| {
            let (change, refusal, name) = (change.clone(), refusal.clone(), file.name());
            let done = move |text| match text {
                Ok(text) => change
                    .emit(Box::new(move |saved| saved.replace(saved.files.clone().with_file(kind, text)))),
                Err(why) => refusal.set(format!("{name} was not opened: {why}.")),
            };
            file.read_text(MOST_MEBIBYTES, done.into());
        }
    });
    let files = &props.saved.files;
    let current = files.example();
    let example = |index: usize| {
        let onclick =
            change.reform(move |_| Box::new(move |saved: &mut Saved| saved.replace(EXAMPLES[index].files())));
        html! { <button class="chip" aria-pressed={flag(current == Some(index))} {onclick}>{EXAMPLES[index].title}</button> }
    };
    let toggle = change.reform(|_| Box::new(|saved: &mut Saved| saved.files.allow_both_pkeys ^= true));
    html! {
        <section class="tile subnet-files" aria-label="Files">
            <div>
                <h1>{"Your fabric"}</h1>
                <p class="muted">
                    {"A simulated subnet manager discovers it, routes it and sets its P_Key tables. The files stay in this browser."}
                </p>
            </div>
            <div class="presets" role="group" aria-label="Examples">{for (0..EXAMPLES.len()).map(example)}</div>
            if props.saved.replaced.is_some() {
                <p class="banner info">
                    <span>{"The text that was here before is kept."}</span>
                    <button class="button small" onclick={change.reform(|_| Box::new(Saved::bring_back))}>
                        {"Bring it back"}
                    </button>
                </p>
            }
            <p class="refusal bad" role="alert">{&*refusal}</p>
            {for Kind::ALL.map(|kind| editor(kind, files, &props.editors[kind as usize], &change, &open))}
            <label class="row">
                <input type="checkbox" checked={files.allow_both_pkeys} onchange={toggle} />
                {"Allow both P_Keys"}<small>{"as OpenSM's allow_both_pkeys"}</small>
            </label>
        </section>
    }
}

type Change = Callback<Box<dyn FnOnce(&mut Saved)>>;

fn editor(
    kind: Kind,
    files: &Files,
    node: &NodeRef,
    change: &Change,
    open: &Callback<(Kind, OneFile)>,
) -> Html {
    let oninput = change.reform(move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        Box::new(move |saved: &mut Saved| saved.files = saved.files.clone().with(kind, text))
    });
    let onchange = when_some(open, move |event: Event| Some((kind, OneFile::chosen(&event)?)));
    let ondrop = when_some(open, move |event: DragEvent| {
        let file = OneFile::dropped(&event)?;
        event.prevent_default();
        Some((kind, file))
    });
    let clear = change.reform(move |_| {
        Box::new(move |saved: &mut Saved| saved.replace(saved.files.clone().with_file(kind, String::new())))
    });
    let placeholder = match kind {
        Kind::Topology => "Paste or drop what ibnetdiscover prints, or an ibsim net file.",
        Kind::Partitions => {
            "Paste or drop OpenSM's partitions.conf.\nWith none, every port is a full member of 0x7fff."
        }
    };
    html! {
        <div class="subnet-file" {ondrop} ondragover={|event: DragEvent| event.prevent_default()}>
            <div class="row">
                <h2>{kind.name()}</h2>
                <button class="button small" onclick={clear}>{"Clear "}{spoken(kind.name())}</button>
                <label class="button small">
                    {"Open… "}{spoken(kind.name())}<input class="spoken" type="file" {onchange} />
                </label>
            </div>
            <textarea ref={node} aria-label={kind.name()} value={files.text(kind).to_owned()} {oninput} {placeholder}
                wrap="off" spellcheck="false" autocapitalize="off" autocomplete="off" />
        </div>
    }
}

/// Focuses a textarea, and selects and shows one of its lines.
pub(super) fn select_line(editor: &NodeRef, line: u32) {
    let Some(editor) = editor.cast::<HtmlTextAreaElement>() else { return };
    let text = editor.value();
    let mut lengths = text.split('\n').map(|line| line.encode_utf16().count() as u32);
    let start: u32 = lengths.by_ref().take(line.saturating_sub(1) as usize).map(|length| length + 1).sum();
    editor.set_selection_range(start, start + lengths.next().unwrap_or(0)).ok();
    editor.focus().ok();
    editor.set_scroll_top(line as i32 * LINE_HEIGHT - editor.client_height() / 2);
    editor.set_scroll_left(0);
}
