//! Versions of the code side by side, by the simulated time that each takes.

use engine::{Lap, Setup};
use yew::prelude::*;

use super::survey::use_survey;
use crate::format::duration;
use crate::jobs::{Task, Update};
use crate::markdown::sentence;
use crate::workbench::Shared;
use crate::workbench::parts::flag;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub lesson: Shared<engine::Lesson>,
    /// With a value for each of the scenario's inputs.
    pub setup: Setup,
    /// False while the code on screen is not the code in `setup`.
    pub compiled: bool,
    pub variants: Vec<String>,
}

#[component]
pub(super) fn Times(props: &Props) -> Html {
    let task = Task::Time { setup: props.setup.clone(), variants: props.variants.clone() };
    let outcome = use_survey(&props.lesson, props.compiled.then_some(task));
    let (laps, footnote) = match outcome.as_deref() {
        Some(Update::Timed(laps)) => (&laps[..], "One run of each, on the schedule that Run takes.".into()),
        Some(Update::Failed(reason)) => (&[][..], format!("No times: {reason}")),
        _ if props.compiled => (&[][..], "Running each version…".into()),
        _ => (&[][..], "Waiting for code that compiles…".into()),
    };
    // A failure mostly takes a time-out, beside which the others would vanish.
    let longest = laps.iter().filter(|lap| lap.failure.is_none()).map(|lap| lap.nanoseconds).max();
    let row = |variant: Option<&String>| {
        let title =
            variant.and_then(|name| props.lesson.0.variant(name)).map_or("Your code", |own| &own.title);
        let lap = laps.iter().find(|lap| lap.variant.as_ref() == variant);
        html! {
            <li class={classes!(variant.is_none().then_some("own"))}>
                <p><span>{title}</span>{" "}{lap.map_or(html! { {"…"} }, result)}</p>
                if let Some(why) = lap.and_then(|lap| lap.failure.as_ref()) {
                    <p class="failure bad">{sentence(why)}</p>
                } else {
                    <div class="tracks" aria-hidden="true">{lap.map(|lap| tracks(lap, longest.unwrap_or(0)))}</div>
                }
            </li>
        }
    };
    html! {
        <div class="times" aria-busy={flag(outcome.is_none())}>
            <ol>{for props.variants.iter().map(Some).chain([None]).map(row)}</ol>
            <p class="footnote">{footnote}</p>
        </div>
    }
}

fn result(lap: &Lap) -> Html {
    html! {
        if lap.failure.is_some() {
            <b>{format!("fails after {}", duration(lap.nanoseconds))}</b>
        } else {
            <span><small>{format!("{} at once ", lap.tracks.len())}</small><b>{duration(lap.nanoseconds)}</b></span>
        }
    }
}

fn tracks(lap: &Lap, longest: u64) -> Html {
    let percent = |nanoseconds: u64| {
        let hundredths = u128::from(nanoseconds) * 10_000 / u128::from(longest.max(1));
        format!("{}.{:02}%", hundredths / 100, hundredths % 100)
    };
    let block = |&[start, end]: &[u64; 2]| {
        html! { <span ~style={format!("left:{};width:{}", percent(start), percent(end - start))} /> }
    };
    lap.tracks.iter().map(|track| html! { <div>{for track.iter().map(block)}</div> }).collect()
}
