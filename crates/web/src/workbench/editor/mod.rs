//! A textarea under a highlight layer. Both have the size of the whole text and scroll as one, so
//! they cannot drift apart. The browser owns the text while it is typed, which keeps its undo.

mod layers;

use std::collections::BTreeSet;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDocument, HtmlTextAreaElement};
use yew::prelude::*;

use crate::format::grouped;
use crate::model::commands::Command;
use crate::model::diff::changed_lines;
use crate::model::text::{self, MAX_CHARACTERS, Splice};
use crate::model::{Action, Reveal};
use crate::workbench::parts::offset_within;
use layers::Highlight;
pub(super) use layers::{Mark, MarkKind};

/// Matches `--line-height` in the style sheet.
const LINE_HEIGHT: i32 = 20;
/// Past either of these the text is shown plain, since colouring it would slow typing down.
const MAX_COLOURED_BYTES: usize = 80_000;
const MAX_COLOURED_LINES: usize = 2_500;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub file: AttrValue,
    pub text: AttrValue,
    /// Lines that differ from this are marked.
    pub original: Option<AttrValue>,
    /// When it changes, `text` replaces what the textarea holds.
    pub revision: u32,
    pub editable: bool,
    pub shown: bool,
    pub marks: Vec<Mark>,
    pub breakpoints: BTreeSet<u32>,
    pub reveal: Option<Reveal>,
    /// Each row's line, where some lines are hidden.
    pub numbers: Option<Rc<[u32]>>,
    pub send: Callback<Action>,
}

#[component]
pub(super) fn Editor(props: &Props) -> Html {
    let (scroller, area) = (use_node_ref(), use_node_ref());
    let tab_leaves = use_mut_ref(|| false);
    // A program may have a hundred files, and most are never looked at.
    let was_shown = use_mut_ref(|| false);
    *was_shown.borrow_mut() |= props.shown;
    let first_text = use_memo((), |()| props.text.clone());
    // Not an effect: Yew may put one off, and a key pressed meanwhile would edit the old text.
    use_memo(props.revision, |_| {
        if let Some(area) = area.cast::<HtmlTextAreaElement>().filter(|area| area.value() != *props.text) {
            area.set_value(&props.text);
            area.set_selection_range(0, 0).ok();
        }
    });
    use_effect_with(props.reveal.clone(), {
        let (scroller, area) = (scroller.clone(), area.clone());
        move |reveal| {
            if let (Some(reveal), Some(scroller), Some(area)) = (reveal, scroller.cast(), area.cast()) {
                bring_into_view(reveal, &scroller, &area);
            }
        }
    });
    use_effect_with((), {
        let (area, send, file) = (area.clone(), props.send.clone(), props.file.clone());
        move |()| {
            let guards = area.cast().map(|area: HtmlTextAreaElement| {
                [open_before_undo(area.clone(), file, send.clone()), refuse_huge_input(area, send)]
            });
            move || drop(guards)
        }
    });

    let changed = use_memo((props.original.clone(), props.text.clone()), |(old, new)| {
        old.as_ref().map(|old| changed_lines(old, new)).unwrap_or_default()
    });
    let line_count = props.text.split('\n').count();
    let plain = props.text.len() > MAX_COLOURED_BYTES || line_count > MAX_COLOURED_LINES;
    let is_drawn = !plain && *was_shown.borrow();
    let line_of = use_callback(props.numbers.clone(), |row: u32, numbers| {
        numbers.as_ref().and_then(|numbers| numbers.get(row.checked_sub(1)? as usize).copied()).unwrap_or(row)
    });
    let on_breakpoint = props.send.reform({
        let line_of = line_of.clone();
        move |row| Action::ToggleBreakpoint(line_of.emit(row))
    });
    let onkeydown = {
        let (send, editable, on_breakpoint) = (props.send.clone(), props.editable, on_breakpoint.clone());
        move |event: KeyboardEvent| {
            let leaves = *tab_leaves.borrow();
            if event.key() != "Shift" {
                tab_leaves.replace(event.key() == "Escape");
            }
            handle_key(&event, editable && !leaves, &send, &on_breakpoint);
        }
    };
    // An edit is for the open file, so a hidden editor must never send one.
    let oninput = props.shown.then(|| {
        props.send.reform(|event: InputEvent| {
            Action::Edit(event.target_unchecked_into::<HtmlTextAreaElement>().value())
        })
    });
    // Typing can nudge the textarea before the layer beneath has grown to fit.
    let onscroll = (!plain).then_some(Callback::from(|event: Event| {
        event.target_unchecked_into::<Element>().scroll_to_with_x_and_y(0.0, 0.0);
    }));
    let on_gutter = move |event: MouseEvent| {
        let row = offset_within(&event.target_unchecked_into(), &event).1 as u32 / LINE_HEIGHT as u32 + 1;
        if row as usize <= line_count {
            on_breakpoint.emit(row);
        }
    };
    let editable = props.editable;
    let description = match props.editable {
        true => "Tab indents. Press Escape and then Tab to leave. F1 explains the name at the caret.",
        false => "Read-only.",
    };

    html! {
        <div class={classes!("editor", plain.then_some("plain"))} ref={scroller} hidden={!props.shown}>
            <div class="sheet">
                <div class="gutter" aria-hidden="true" title="Set or clear a breakpoint" onclick={on_gutter}>
                    if is_drawn { {layers::gutter(line_count, &|row| line_of.emit(row), &changed, &props.marks, &props.breakpoints)} }
                </div>
                <div class="source">
                    <div class="layers" aria-hidden="true">
                        if is_drawn {
                            {layers::lines(&props.text, &props.marks)}
                            <Highlight text={&props.text} />
                        }
                    </div>
                    <textarea
                        ref={area}
                        defaultvalue={&*first_text}
                        aria-label={&props.file}
                        aria-description={description}
                        readonly={!props.editable}
                        wrap="off" spellcheck="false" autocapitalize="off"
                        autocomplete="off" autocorrect="off"
                        onfocus={props.send.reform(move |_| Action::Typing(editable))}
                        onblur={props.send.reform(|_| Action::Typing(false))}
                        {onkeydown} {oninput} {onscroll}
                    />
                </div>
            </div>
            <p class="spoken" aria-live="polite">{describe(&props.breakpoints)}</p>
        </div>
    }
}

fn describe(breakpoints: &BTreeSet<u32>) -> String {
    let lines: Vec<String> = breakpoints.iter().map(|line| format!("line {line}")).collect();
    if lines.is_empty() { "No breakpoints".into() } else { format!("Breakpoints: {}", lines.join(", ")) }
}

fn selection(area: &HtmlTextAreaElement) -> (u32, u32) {
    let from = area.selection_start().ok().flatten().unwrap_or(0);
    (from, area.selection_end().ok().flatten().unwrap_or(from))
}

fn handle_key(event: &KeyboardEvent, edits: bool, send: &Callback<Action>, on_breakpoint: &Callback<u32>) {
    let area: HtmlTextAreaElement = event.target_unchecked_into();
    let (from, to) = selection(&area);
    let bare = !(event.ctrl_key() || event.meta_key() || event.alt_key() || event.is_composing());
    match event.key().as_str() {
        _ if super::command_for(event) == Some(Command::Breakpoint) => {
            on_breakpoint.emit(text::line_at(&area.value(), from));
        }
        "Enter" if edits && bare => splice(&area, text::new_line(&area.value(), from, to), send),
        "Tab" if edits && bare => {
            let change = text::indent(&area.value(), from, to, event.shift_key());
            let lines = change.text.contains('\n').then(|| (change.from, text::utf16_length(&change.text)));
            splice(&area, change, send);
            if let Some((start, length)) = lines {
                area.set_selection_range(start, start + length).ok();
            }
        }
        _ => return,
    }
    event.prevent_default();
}

/// `insertText` is the only way to change a textarea that its undo history records.
fn splice(area: &HtmlTextAreaElement, change: Splice, send: &Callback<Action>) {
    if change.from == change.to && change.text.is_empty() {
        return;
    }
    area.set_selection_range(change.from, change.to).ok();
    let document: HtmlDocument = gloo::utils::document().unchecked_into();
    if document.exec_command_with_show_ui_and_value("insertText", false, &change.text) != Ok(true) {
        area.set_range_text_with_start_and_end_and_mode(&change.text, change.from, change.to, "end").ok();
        send.emit(Action::Edit(area.value()));
    }
}

/// Chromium has one undo history for the page. It would spend a step on a hidden editor, and fail to change it.
fn open_before_undo(area: HtmlTextAreaElement, file: AttrValue, send: Callback<Action>) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&area.clone(), "beforeinput", options, move |event| {
        if matches!(area.closest(".editor[hidden]"), Ok(Some(_))) {
            event.prevent_default();
            send.emit(Action::OpenFile(file.to_string()));
        }
    })
}

fn refuse_huge_input(area: HtmlTextAreaElement, send: Callback<Action>) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&area.clone(), "beforeinput", options, move |event| {
        let added = event.unchecked_ref::<InputEvent>().data().map_or(0, |data| text::utf16_length(&data));
        let (from, to) = selection(&area);
        if added > 0 && area.text_length() - (to - from) + added > MAX_CHARACTERS {
            event.prevent_default();
            let limit = grouped(MAX_CHARACTERS);
            let notice = format!("Nothing was inserted: a file here holds at most {limit} characters.");
            send.emit(Action::Notify(Some(notice)));
        }
    })
}

fn bring_into_view(reveal: &Reveal, scroller: &Element, area: &HtmlTextAreaElement) {
    let top = (reveal.location.line as i32 - 1) * LINE_HEIGHT;
    let (first, height) = (scroller.scroll_top(), scroller.client_height());
    if top < first + LINE_HEIGHT || top > first + height - 3 * LINE_HEIGHT {
        scroller.set_scroll_top(top - height / 3);
    }
    if reveal.take_focus {
        let caret = text::caret_at(&area.value(), reveal.location.line, reveal.location.column);
        area.set_selection_range(caret, caret).ok();
        area.focus().ok();
    }
}
