//! The scenario's inputs and presets.

use engine::view::{PKeyTable, Picture};
use engine::{Input, Inputs, Preset};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::markdown::sentence;
use crate::model::course::{Course, LessonAction};
use crate::workbench::parts::{Menu, View, flag};

pub(super) fn form(view: View<Course>) -> Html {
    let course = view.subject();
    let names = &course.scenario().inputs;
    let inputs = names.iter().filter_map(|name| course.lesson.input(name));
    let inputs: Vec<&Input> = inputs.filter(|input| !is_in_picture(view, input)).collect();
    let offered = |preset: &&Preset| preset.inputs.keys().all(|name| names.contains(name));
    html! {
        if !names.is_empty() {
            <div class="inputs" role="group" aria-label="Inputs">
                <div class="fields">{for inputs.iter().map(|input| field(view, input))}</div>
                <div role="alert">
                    for input in &inputs {
                        if let Some(error) = error(view, input) {
                            <p class="error">{&input.label}{": "}{sentence(&error)}</p>
                        }
                    }
                </div>
                <div class="presets">
                    {for course.lesson.presets().iter().filter(offered).map(|entry| preset(view, entry))}
                </div>
            </div>
        }
    }
}

/// A P_Key table is edited where it is drawn.
fn is_in_picture(view: View<Course>, input: &Input) -> bool {
    let is_its = |table: &PKeyTable| input.pkeys_of.as_ref() == Some(&table.host);
    let pictures = &view.bench.scene.pictures;
    pictures
        .iter()
        .any(|picture| matches!(picture, Picture::PKeys { tables, .. } if tables.iter().any(is_its)))
}

fn error(view: View<Course>, input: &Input) -> Option<String> {
    input.parse(view.subject().typed.get(&input.name)?).err()
}

fn field(view: View<Course>, input: &Input) -> Html {
    let (name, value) = (input.name.clone(), view.subject().input_value(&input.name));
    let control = if input.choices.is_empty() {
        let text = view.subject().typed.get(&name).cloned().unwrap_or_else(|| input.show(value));
        let oninput = view.send.reform(move |event: InputEvent| {
            LessonAction::TypeInput(name.clone(), event.target_unchecked_into::<HtmlInputElement>().value())
                .into()
        });
        html! {
            <input type="text" value={text} maxlength="40" title="Decimal, or hex after 0x" spellcheck="false"
                autocomplete="off" aria-invalid={flag(error(view, input).is_some())} {oninput} />
        }
    } else {
        let values: Vec<u64> = input.choices.iter().map(|choice| choice.value).collect();
        let selected = values.iter().position(|&choice| choice == value);
        let on_choose = view.send.reform(move |index: usize| {
            LessonAction::SetInputs(Inputs::from([(name.clone(), values[index])])).into()
        });
        let options: Vec<String> = input.choices.iter().map(|choice| choice.label.clone()).collect();
        html! { <Menu label={input.label.clone()} {options} {selected} {on_choose} /> }
    };
    html! { <label key={input.name.as_str()}><span>{&input.label}</span>{control}</label> }
}

fn preset(view: View<Course>, preset: &Preset) -> Html {
    let in_use = preset.inputs.iter().all(|(name, &value)| view.subject().input_value(name) == value);
    html! {
        <button class="chip" aria-pressed={flag(in_use)}
            onclick={view.on(LessonAction::SetInputs(preset.inputs.clone()).into())}>
            {&preset.label}
        </button>
    }
}
