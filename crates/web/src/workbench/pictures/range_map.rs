//! What the code does over an input's whole range.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use engine::{Band, Input, Inputs, Setup, Tone};
use gloo::timers::callback::Timeout;
use web_sys::Element;
use yew::prelude::*;

use crate::format::grouped;
use crate::jobs::{Job, Task, Update};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::course::LessonAction;
use crate::workbench::Shared;
use crate::workbench::parts::{Menu, flag, remainder};

const DELAY_MILLISECONDS: u32 = 250;
const CACHED_MAPS: usize = 24;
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

type Outcome = Result<Rc<[Band]>, String>;

#[component]
pub(super) fn RangeMap(props: &Props) -> Html {
    let lesson = &props.lesson.0;
    let chosen = use_state(|| props.input.to_string());
    let names = lesson.scenario(&props.setup.scenario).map_or(&[][..], |scenario| &scenario.inputs);
    let axes: Vec<&Input> =
        names.iter().filter_map(|name| lesson.input(name)).filter(|input| input.choices.is_empty()).collect();
    let selected = axes.iter().position(|axis| axis.name == *chosen).unwrap_or(0);
    let axis = axes.get(selected).copied();
    // The map does not depend on the axis's own value.
    let mut setup = props.setup.clone();
    let value = axis.and_then(|axis| setup.inputs.remove(&axis.name)).unwrap_or(0);
    let task = axis.filter(|_| props.compiled).map(|axis| Task::Map { setup, input: axis.name.clone() });
    let outcome = use_map(&props.lesson, task);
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
            {match &outcome {
                Some(Ok(bands)) => strip(bands, value, &set),
                Some(Err(reason)) => waiting(&format!("No map: {reason}")),
                None if props.compiled => waiting("Running the code on samples…"),
                None => waiting("Waiting for code that compiles…"),
            }}
            <div class="axis">
                <span>{"0"}</span>
                <Menu label="Axis of the map" {options} selected={Some(selected)} {on_choose} />
                <span>{grouped(axis.max)}</span>
            </div>
            if let Some(Ok(bands)) = &outcome { {table(bands, value, &set)} }
            <p class="footnote">
                {"Sampled: the code ran on Check's samples, and each edge was found by bisection, so a \
                  narrow band can hide between two samples. Thin bands are drawn wider. Click to try a \
                  value."}
            </p>
        </div>
    }
}

/// The task's outcome once it is known. Changing the task cancels the one before.
#[hook]
fn use_map(lesson: &Shared<engine::Lesson>, task: Option<Task>) -> Option<Outcome> {
    let cache = use_mut_ref(VecDeque::<(Task, Outcome)>::new);
    let redraw = use_force_update();
    let cached =
        cache.borrow().iter().find(|(known, _)| Some(known) == task.as_ref()).map(|(_, map)| map.clone());
    let lesson = lesson.0.clone();
    use_effect_with(task.filter(|_| cached.is_none()), move |task| {
        let job = Rc::new(RefCell::new(None));
        let timer = task.clone().map(|task| {
            let key = task.clone();
            let on_update = Callback::from(move |update| {
                let outcome = match update {
                    Update::Mapped(bands) => Ok(bands.into()),
                    Update::Failed(reason) => Err(reason),
                    Update::Progress(_) | Update::Checked(_) => return,
                };
                cache.borrow_mut().truncate(CACHED_MAPS - 1);
                cache.borrow_mut().push_front((key.clone(), outcome));
                redraw.force_update();
            });
            let job = job.clone();
            Timeout::new(DELAY_MILLISECONDS, move || {
                *job.borrow_mut() = Some(Job::start(lesson, task, on_update))
            })
        });
        move || drop((timer, job.take()))
    });
    cached
}

fn look(tone: Tone) -> (&'static str, &'static str) {
    match tone {
        Tone::Good => ("good", "✓"),
        Tone::Neutral => ("neutral", "–"),
        Tone::Warning => ("warning", "!"),
        Tone::Bad => ("bad", "✕"),
        Tone::Strange => ("strange", "?"),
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
            <div class={classes!("band", class)} {style} {title} {onclick}>
                <span class="band-name">{sign}<span>{" "}{&band.class}</span></span>
                if holds(band, value) { <span class="marker" style={format!("left:{percent}%")} /> }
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
