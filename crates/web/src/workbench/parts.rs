//! Small pieces that several panels share.

use cvm::Location;
use engine::Tone;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlSelectElement};
use yew::prelude::*;

use crate::model::commands::Command;
use crate::model::{Action, Bench, Subject};

/// One for each of the style sheet's `lane-N` colours.
const SHAPES: [&str; 6] = [
    "M6 1.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
    "M2 2h8v8H2z",
    "M6 1l5 5-5 5-5-5z",
    "M6 1.5l5 9H1z",
    "M1 1.5h10l-5 9z",
    "M4.3 1h3.4v3.3H11v3.4H7.7V11H4.3V7.7H1V4.3h3.3z",
];

/// What a panel needs: the state to draw and the way to change it.
pub(crate) struct View<'a, S: ?Sized = dyn Subject> {
    pub bench: &'a Bench<S>,
    pub send: &'a Callback<Action>,
}

impl<S: ?Sized> Clone for View<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: ?Sized> Copy for View<'_, S> {}

impl<'a, S: Subject> View<'a, S> {
    pub fn subject(self) -> &'a S {
        &self.bench.subject
    }

    /// For the panels that are the same whatever is being run.
    pub fn general(self) -> View<'a> {
        View { bench: self.bench, send: self.send }
    }
}

impl<S: ?Sized> View<'_, S> {
    pub fn on<E: 'static>(self, action: Action) -> Callback<E> {
        self.send.reform(move |_| action.clone())
    }

    pub fn button(self, class: &'static str, label: &str, action: Action) -> Html {
        html! { <button class={classes!("button", class)} onclick={self.on(action)}>{label}</button> }
    }

    pub fn close_button(self, label: &'static str, action: Action) -> Html {
        html! { <button class="close" aria-label={label} onclick={self.on(action)}>{"×"}</button> }
    }
}

impl View<'_> {
    /// It stays focusable while it cannot be used, so that the keyboard keeps its place.
    pub fn command_button(self, command: Command) -> Html {
        let entry = command.entry();
        let pauses = command == Command::Run && self.bench.playing.is_some();
        let is_next = self.bench.subject.suggestion(&self.bench.scene.status) == Some(command);
        html! {
            <button
                class={classes!("button", "command", (command == Command::Run).then_some("run"), is_next.then_some("primary"))}
                title={format!("{} ({})", entry.help, entry.hint)}
                aria-keyshortcuts={entry.keys.join(" ")}
                aria-disabled={flag(!self.bench.can(command))}
                onclick={self.on(Action::Command(command))}
            >
                {if pauses { "Pause" } else { entry.name }}
                <kbd aria-hidden="true" data-key={entry.hint} />
            </button>
        }
    }

    pub fn actor(self, name: &str) -> Html {
        actor_name(self.bench.lane(name), name)
    }

    /// "file.c:12", which leads there if the file has a tab.
    pub fn place(self, location: &Location, text: String) -> Html {
        if self.bench.subject.tabs().contains(&location.file) {
            let onclick = self.on(Action::GoTo(location.clone()));
            html! { <button class="link place" {onclick}>{text}</button> }
        } else {
            html! { <span class="place">{text}</span> }
        }
    }

    /// Each tab is its label, whether it is open, and the action that opens it.
    pub fn tabs(self, label: &'static str, tabs: Vec<(Html, bool, Action)>) -> Html {
        html! {
            <div class="tabs" role="tablist" aria-label={label} onkeydown={move_between_tabs}>
                for (label, open, action) in tabs {
                    <button role="tab" aria-selected={flag(open)} tabindex={if open { "0" } else { "-1" }}
                        onclick={self.on(action)}>
                        {label}
                    </button>
                }
            </div>
        }
    }
}

fn move_between_tabs(event: KeyboardEvent) {
    let Some(tab) = event.target_dyn_into::<HtmlElement>() else { return };
    let neighbour = match event.key().as_str() {
        "ArrowRight" => tab.next_element_sibling().or_else(|| tab.parent_element()?.first_element_child()),
        "ArrowLeft" => tab.previous_element_sibling().or_else(|| tab.parent_element()?.last_element_child()),
        _ => None,
    };
    if let Some(neighbour) = neighbour.map(JsCast::unchecked_into::<HtmlElement>) {
        event.prevent_default();
        neighbour.focus().ok();
        neighbour.click();
    }
}

pub(super) fn flag(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

pub(super) fn lane_class(lane: usize) -> String {
    format!("lane-{}", lane % SHAPES.len())
}

pub(super) fn shape(lane: usize, hollow: bool) -> Html {
    html! {
        <svg class={classes!("shape", lane_class(lane), hollow.then_some("hollow"))} viewBox="0 0 12 12"
            aria-hidden="true">
            <path d={SHAPES[lane % SHAPES.len()]} />
        </svg>
    }
}

pub(super) fn actor_name(lane: usize, name: &str) -> Html {
    html! { <span class={classes!("actor", lane_class(lane))}>{shape(lane, false)}{name}</span> }
}

/// Words for a screen reader that the eye gets from a sign.
pub(super) fn spoken(text: &str) -> Html {
    html! { <span class="spoken">{text}</span> }
}

/// Owns up to what a list leaves out.
pub(super) fn remainder(total: usize, shown: usize) -> Html {
    html! { if total > shown { <p class="muted">{format!("and {} more", total - shown)}</p> } }
}

/// Where the pointer is in the element's own pixels, which the presenter's view enlarges.
pub(super) fn offset_within(element: &Element, event: &MouseEvent) -> (f64, f64) {
    let frame = element.get_bounding_client_rect();
    let zoom = (frame.width() / f64::from(element.client_width().max(1))).max(0.1);
    // Widths are rounded, so a ratio near 1 is 1.
    let zoom = (zoom * 20.0).round() / 20.0;
    ((f64::from(event.client_x()) - frame.left()) / zoom, (f64::from(event.client_y()) - frame.top()) / zoom)
}

pub(super) fn file_and_line(location: &Location) -> String {
    format!("{}:{}", location.file, location.line)
}

#[derive(PartialEq, Properties)]
pub(super) struct MenuProps {
    pub label: AttrValue,
    pub options: Vec<String>,
    pub selected: Option<usize>,
    pub on_choose: Callback<usize>,
}

/// A `<select>` that follows its properties; the `selected` attribute alone stops counting once used.
#[component]
pub(super) fn Menu(props: &MenuProps) -> Html {
    let node = use_node_ref();
    use_effect({
        let (node, selected) = (node.clone(), props.selected);
        move || {
            if let Some(select) = node.cast::<HtmlSelectElement>() {
                select.set_selected_index(selected.map_or(-1, |index| index as i32));
            }
        }
    });
    let on_choose = props.on_choose.clone();
    let onchange = move |event: Event| {
        if let Ok(index) = event.target_unchecked_into::<HtmlSelectElement>().selected_index().try_into() {
            on_choose.emit(index);
        }
    };
    html! {
        <select ref={node} aria-label={&props.label} {onchange}>
            for option in &props.options { <option>{option}</option> }
        </select>
    }
}

pub(super) fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Neutral => "neutral",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
        Tone::Strange => "strange",
    }
}
