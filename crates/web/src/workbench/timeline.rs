//! The swim lanes, which draw only the steps in view, and the slider over the whole run.

use std::ops::Range;

use engine::Session;
use engine::view::Step;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlInputElement, ResizeObserver};
use yew::prelude::*;

use super::parts::{View, actor_name, lane_class, offset_within};
use crate::format::{duration, grouped};
use crate::model::Action;

/// Matches `--slot` in the style sheet.
const SLOT_WIDTH: f64 = 116.0;
/// Steps handed to the lanes on each side of the position: more than any screen shows.
const REACH: usize = 36;

pub(super) fn panel(view: View, downloads: Html) -> Html {
    if !view.bench.trim.shows("timeline") {
        return Html::default();
    }
    let session = view.bench.session.as_ref();
    let (position, length) = (view.bench.position(), session.map_or(0, Session::length));
    let nearby = position.saturating_sub(REACH)..(position + REACH).min(length);
    let block = |index: usize| {
        let Step { actor, label, fails, .. } = session?.step_to(index + 1)?;
        Some(Block { index, lane: view.bench.lane(actor), label: label.clone(), fails: *fails })
    };
    let oninput = view.send.reform(|event: InputEvent| {
        Action::Seek(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize)
    });
    let place = format!("step {} of {}", grouped(position as u64), grouped(length as u64));
    let time = session.map(Session::simulated_nanoseconds).filter(|&time| time > 0);
    html! {
        <section class="timeline" aria-label="Timeline">
            <Lanes
                names={session.map(|session| session.lanes().to_vec()).unwrap_or_default()}
                blocks={nearby.filter_map(block).collect::<Vec<_>>()}
                {position}
                {length}
                send={view.send}
            />
            <div class="scrubber">
                <input type="range" min="0" max={length.to_string()} value={position.to_string()}
                    aria-label="Position in the run" aria-valuetext={place.clone()} {oninput} />
                <span class="muted counter">
                    {place}{time.map(|time| format!(" · {} simulated", duration(time)))}
                </span>
                {downloads}
            </div>
        </section>
    }
}

#[derive(PartialEq)]
struct Block {
    index: usize,
    lane: usize,
    label: String,
    fails: bool,
}

#[derive(PartialEq, Properties)]
struct LanesProps {
    names: Vec<String>,
    blocks: Vec<Block>,
    position: usize,
    length: usize,
    send: Callback<Action>,
}

/// The steps to draw. The window stays put until the position comes near one of its ends.
fn window(first: usize, slots: usize, position: usize, length: usize) -> Range<usize> {
    let margin = usize::from(slots > 2);
    let earliest = (position + margin).saturating_sub(slots);
    let latest = position.saturating_sub(1 + margin).min((length + margin).saturating_sub(slots));
    let first = first.min(latest).max(earliest);
    first..first + slots
}

#[component]
fn Lanes(props: &LanesProps) -> Html {
    let track = use_node_ref();
    let slots = use_slots(&track);
    let first = use_mut_ref(|| 0);
    let shown = window(*first.borrow(), slots, props.position, props.length);
    first.replace(shown.start);

    let seek = {
        let (track, send, first, position) = (track.clone(), props.send.clone(), shown.start, props.position);
        Callback::from(move |event: PointerEvent| {
            let Some(track) = track.cast::<Element>().filter(|_| event.buttons() == 1) else { return };
            if event.type_() == "pointerdown" {
                track.set_pointer_capture(event.pointer_id()).ok();
            }
            let offset = offset_within(&track, &event).0;
            let target = (first as f64 + offset / SLOT_WIDTH).ceil().max(0.0) as usize;
            if track.has_pointer_capture(event.pointer_id()) && target != position {
                send.emit(Action::Seek(target));
            }
        })
    };
    let in_view = |block: &&Block| (shown.start..=shown.end).contains(&block.index);
    let block = |block: &Block| {
        let class = classes!(
            "block",
            lane_class(block.lane),
            block.fails.then_some("fails"),
            (block.index + 1 == props.position).then_some("current"),
            (block.index >= props.position).then_some("future"),
        );
        let style = format!("--at:{};--row:{}", block.index - shown.start, block.lane);
        html! {
            <div key={block.index} {class} ~style={style} title={block.label.clone()}>{block.fails.then_some("✕ ")}{&block.label}</div>
        }
    };
    html! {
        <div class="lanes" aria-hidden="true">
            <div class="lane-names">
                for (lane, name) in props.names.iter().enumerate() { <div>{actor_name(lane, name)}</div> }
            </div>
            <div class="track" ref={track} onpointerdown={&seek} onpointermove={&seek}>
                {props.blocks.iter().filter(in_view).map(block).collect::<Html>()}
                <div class="playhead" ~style={format!("--at:{}", props.position - shown.start)} />
            </div>
        </div>
    }
}

/// How many steps fit across the track.
#[hook]
fn use_slots(track: &NodeRef) -> usize {
    let slots = use_state_eq(|| 1);
    use_effect_with(track.clone(), {
        let slots = slots.setter();
        move |track| {
            let watched = track.cast::<Element>().and_then(|track| {
                let measured = track.clone();
                let measure = Closure::<dyn Fn()>::new(move || {
                    slots.set(((f64::from(measured.client_width()) / SLOT_WIDTH) as usize).clamp(1, REACH));
                });
                let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).ok()?;
                observer.observe(&track);
                Some((observer, measure))
            });
            move || watched.iter().for_each(|(observer, _)| observer.disconnect())
        }
    });
    *slots
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_always_holds_the_last_step() {
        for slots in 1..6 {
            for first in 0..20 {
                for position in 1..=12 {
                    assert!(window(first, slots, position, 12).contains(&(position - 1)));
                }
            }
        }
    }

    #[test]
    fn the_window_moves_only_when_it_must() {
        assert_eq!(window(100, 10, 105, 10_000), 100..110);
        assert_eq!(window(100, 10, 110, 10_000), 101..111);
        assert_eq!(window(100, 10, 0, 0), 0..10);
    }
}
