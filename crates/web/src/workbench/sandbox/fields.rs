//! Labelled controls.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::workbench::parts::Menu;

const LONGEST_LINE: &str = "4000";
const LONGEST_TEXT: &str = "100000";

/// A textarea has the same `value`.
fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub(super) fn choice<T: Copy + PartialEq>(
    label: &'static str,
    choices: &'static [(T, &str)],
    value: T,
    on_choose: Callback<T>,
) -> Html {
    let options = choices.iter().map(|(_, name)| (*name).to_owned()).collect();
    let selected = choices.iter().position(|(choice, _)| *choice == value);
    menu(label, options, selected, on_choose.reform(move |index: usize| choices[index].0))
}

pub(super) fn menu(
    label: &'static str,
    options: Vec<String>,
    selected: Option<usize>,
    on_choose: Callback<usize>,
) -> Html {
    html! { <label class="choice"><span>{label}</span><Menu {label} {options} {selected} {on_choose} /></label> }
}

/// One whose label is only spoken.
pub(super) fn bare_line(
    label: String,
    value: &str,
    example: &'static str,
    on_input: Callback<String>,
) -> Html {
    html! {
        <input type="text" aria-label={label} value={value.to_owned()} placeholder={example}
            maxlength={LONGEST_LINE} spellcheck="false" autocomplete="off" autocapitalize="off"
            oninput={on_input.reform(|event: InputEvent| value_of(&event))} />
    }
}

pub(super) fn line(
    label: &'static str,
    value: &str,
    example: &'static str,
    on_input: Callback<String>,
) -> Html {
    html! { <label><span>{label}</span>{bare_line(label.into(), value, example, on_input)}</label> }
}

pub(super) fn lines(
    label: &'static str,
    value: &str,
    example: &'static str,
    on_input: Callback<String>,
) -> Html {
    html! {
        <label class="wide">
            <span>{label}</span>
            <textarea rows="2" value={value.to_owned()} placeholder={example} maxlength={LONGEST_TEXT}
                spellcheck="false" autocapitalize="off"
                oninput={on_input.reform(|event: InputEvent| value_of(&event))} />
        </label>
    }
}

pub(super) fn tick(label: &str, checked: bool, on_change: Callback<bool>) -> Html {
    let onchange =
        on_change.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label class="check"><input type="checkbox" {checked} {onchange} /><span>{label}</span></label> }
}

#[derive(PartialEq, Properties)]
pub(super) struct PromptProps {
    pub label: AttrValue,
    pub placeholder: AttrValue,
    /// The button's name. Without one, only Enter submits.
    #[prop_or_default]
    pub verb: Option<AttrValue>,
    pub on_submit: Callback<String>,
    /// Ctrl-D.
    #[prop_or_default]
    pub on_end: Option<Callback<()>>,
}

/// A line that is handed over when it is complete, and then emptied.
#[component]
pub(super) fn Prompt(props: &PromptProps) -> Html {
    let field = use_node_ref();
    let onsubmit = {
        let (field, on_submit) = (field.clone(), props.on_submit.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            if let Some(field) = field.cast::<HtmlInputElement>() {
                let text = field.value();
                field.set_value("");
                on_submit.emit(text);
            }
        }
    };
    let on_end = props.on_end.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if let Some(on_end) = on_end.as_ref().filter(|_| event.ctrl_key() && event.key() == "d") {
            event.prevent_default();
            on_end.emit(());
        }
    };
    html! {
        <form class="prompt" {onsubmit}>
            <input ref={field} type="text" aria-label={&props.label} placeholder={&props.placeholder}
                maxlength={LONGEST_LINE} spellcheck="false" autocomplete="off" autocapitalize="off"
                enterkeyhint="send" {onkeydown} />
            if let Some(verb) = &props.verb { <button class="button small">{verb}</button> }
        </form>
    }
}
