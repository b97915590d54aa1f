//! What the code does over an input's whole range.

use engine::{Band, Input, Inputs, Setup};
use web_sys::Element;
use yew::prelude::*;

use super::survey::{look, use_survey};
use crate::format::grouped;
use crate::jobs::{Task, Update};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::course::LessonAction;
use crate::workbench::Shared;
use crate::workbench::parts::{Menu, flag, remainder};

const MAX_LISTED_BANDS: usize = 60;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub lesson: Shared<engine::Lesson>,
    /// With a value for each of the scenario's inputs.
    pub setup: Setup,
    /// False while the code on screen is not the code in `setup`.
    pub compiled: bool,
    /// The axis to start with.
    pub input: AttrValue,
    pub send: Callback<Action>,
}

#[component]
pub(super) fn RangeMap(props: &Props) -> Html {
    let lesson = &props.lesson.0;
    let chosen = use_state(|| props.input.to_string());
    let names = lesson.scenario(&props.setup.scenario).map_or(&[][..], |scenario| &scenario.inputs);
    let axes: Vec<&Input> =
        names.iter().filter_map(|name| lesson.input(name)).filter(|input| input.is_number()).collect();
    let selected = axes.iter().position(|axis| axis.name == *chosen).unwrap_or(0);
    let axis = axes.get(selected).copied();
    // The map does not depend on the axis's own value.
    let mut setup = props.setup.clone();
    let value = axis.and_then(|axis| setup.inputs.remove(&axis.name)).unwrap_or(0);
    let task = axis.filter(|_| props.compiled).map(|axis| Task::Map { setup, input: axis.name.clone() });
    let outcome = use_survey(&props.lesson, task);
    let Some(axis) = axis else { return Html::default() };

    let options: Vec<String> = axes.iter().map(|axis| axis.label.clone()).collect();
    let names: Vec<String> = axes.iter().map(|axis| axis.name.clone()).collect();
    let on_choose = move |index: usize| chosen.set(names[index].clone());
    let name = axis.name.clone();
    let set =
        props.send.reform(move |value| LessonAction::SetInputs(Inputs::from([(name.clone(), value)])).into());
    let waiting = |text: &str| html! { <div class="strip waiting">{text}</div> };
    html! {
        <div class="range-map" aria-busy={flag(outcome.is_none())}>
            {match outcome.as_deref() {
                Some(Update::Mapped(bands)) => strip(bands, value, &set),
                Some(Update::Failed(reason)) => waiting(&format!("No map: {reason}")),
                _ if props.compiled => waiting("Running the code on samples…"),
                _ => waiting("Waiting for code that compiles…"),
            }}
            <div class="axis">
                <span>{"0"}</span>
                <Menu label="Axis of the map" {options} selected={Some(selected)} {on_choose} />
                <span>{grouped(axis.max)}</span>
            </div>
            if let Some(Update::Mapped(bands)) = outcome.as_deref() { {table(bands, value, &set)} }
            <p class="footnote">
                {"Sampled: the code ran on Check's samples, and each edge was found by bisection, so a \
                  narrow band can hide between two samples. Thin bands are drawn wider. Click to try a \
                  value."}
            </p>
        </div>
    }
}

fn holds(band: &Band, value: u64) -> bool {
    (band.from..=band.to).contains(&value)
}

fn strip(bands: &[Band], value: u64, set: &Callback<u64>) -> Html {
    let draw = |band: &Band| {
        let (class, sign) = look(band.tone);
        let (from, span) = (band.from, band.to - band.from);
        let onclick = set.reform(move |event: MouseEvent| {
            let width = event.target_unchecked_into::<Element>().client_width().max(1);
            from + (u128::from(span) * event.offset_x().clamp(0, width) as u128 / width as u128) as u64
        });
        let percent = u128::from(value.saturating_sub(from)) * 100 / u128::from(span.max(1));
        let title = format!("{} to {}: {}", grouped(from), grouped(band.to), band.detail);
        let style = format!("flex-grow:{}", span.saturating_add(1));
        html! {
            <div class={classes!("band", class)} ~style={style} {title} {onclick}>
                <span class="band-name">{sign}<span>{" "}{&band.class}</span></span>
                if holds(band, value) { <span class="marker" ~style={format!("left:{percent}%")} /> }
            </div>
        }
    };
    html! { <div class="strip" aria-hidden="true">{for bands.iter().map(draw)}</div> }
}

fn table(bands: &[Band], value: u64, set: &Callback<u64>) -> Html {
    let edge = |edge: u64| {
        html! { <td><button class="link" onclick={set.reform(move |_| edge)}>{grouped(edge)}</button></td> }
    };
    let row = |band: &Band| {
        let (class, sign) = look(band.tone);
        html! {
            <tr aria-current={flag(holds(band, value))}>
                {edge(band.from)}{edge(band.to)}
                <td>
                    <span class={classes!("badge", class)}>
                        <span aria-hidden="true">{sign}{" "}</span>{&band.class}
                    </span>
                    {" "}<small>{sentence(&band.detail)}</small>
                </td>
            </tr>
        }
    };
    html! {
        <>
            <table class="bands">
                <thead><tr>for name in ["From", "To", "The code"] { <th scope="col">{name}</th> }</tr></thead>
                <tbody>{for bands.iter().take(MAX_LISTED_BANDS).map(row)}</tbody>
            </table>
            {remainder(bands.len(), MAX_LISTED_BANDS)}
        </>
    }
}
