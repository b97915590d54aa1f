//! Pictures of the network and the adapters. Each takes the engine's view data, so it works for any
//! program, and follows the width that it is given. This file only arranges them in panels.

mod fabric;
mod focus;
mod inspector;
mod ladder;
mod queues;
mod regions;
mod states;

use engine::fabric::Interference;
use engine::view::{Ladder, Network, PacketSummary};
use yew::prelude::*;

use super::parts::View;
use super::parts::tone_class;
use crate::model::cluster::{Request, Selection};
use crate::model::{Action, Bench};
use inspector::Inspector;
use states::States;

/// How much of the output is shown under the queues.
const LATEST_LINES: usize = 3;
const LATEST_BYTES: usize = 400;

/// What is selected, and where a picture sends what the learner does.
#[derive(Clone, Copy)]
struct Controls<'a> {
    selection: Option<&'a Selection>,
    send: &'a Callback<Action>,
    bench: &'a Bench,
}

impl<'a> Controls<'a> {
    fn of(view: View<'a>) -> Controls<'a> {
        Controls { selection: view.bench.selection.as_ref(), send: view.send, bench: view.bench }
    }

    /// Whether there is a button for this kind of interference.
    fn offers(self, kind: Interference) -> bool {
        self.bench.subject.offers_interference(kind)
    }

    /// The action, if it can be done now.
    fn interference(self, interference: Interference) -> Option<Action> {
        let is_possible = self.bench.live().is_some_and(|session| session.can_interfere(interference));
        is_possible.then_some(Action::Interfere(interference))
    }

    fn on(self, action: Action) -> Callback<MouseEvent> {
        self.send.reform(move |_| action.clone())
    }

    /// A button that selects `selection`, which leads to the line that posted it.
    fn selector(self, selection: Selection, class: Classes, content: Html) -> Html {
        let pressed = super::parts::flag(self.selection == Some(&selection));
        let title = match &selection {
            Selection::Request(Request { name, detail, .. }) => {
                Some(format!("{name}. {detail}").replace('`', ""))
            }
            Selection::Packet(_) => None,
        };
        html! {
            <button {class} {title} aria-pressed={pressed} onclick={self.on(Action::Select(selection))}>
                {content}
            </button>
        }
    }
}

fn packet_tone(packet: &PacketSummary) -> &'static str {
    tone_class(packet.tone())
}

/// For a lesson's picture.
pub(super) fn fabric_alone(view: View, network: &Network) -> Html {
    html! { <div class="cluster">{fabric::draw(network, None, Controls::of(view))}</div> }
}

/// For a lesson's picture.
pub(super) fn ladder_alone(view: View, ladder: &Ladder) -> Html {
    match ladder.rungs.is_empty() {
        true => html! { <p class="muted">{"Nothing has been posted or sent yet."}</p> },
        false => html! { <div class="cluster">{ladder::draw(ladder, None, Controls::of(view))}</div> },
    }
}

/// The fabric, and under it whatever is selected.
fn fabric_and_focus(view: View) -> Html {
    let (scene, controls) = (&view.bench.scene.cluster, Controls::of(view));
    let Some(network) = &scene.network else { return Html::default() };
    html! {
        <>
            {fabric::draw(network, scene.packet.as_ref().map(|packet| packet.id), controls)}
            {focus::bar(view, true)}
        </>
    }
}

pub(super) fn fabric_and_queues(view: View) -> Html {
    let scene = &view.bench.scene;
    let output = scene.output.trim_end();
    let output = &output[output.ceil_char_boundary(output.len().saturating_sub(LATEST_BYTES))..];
    let start = output.rmatch_indices('\n').nth(LATEST_LINES - 1).map_or(0, |(index, _)| index + 1);
    html! {
        <div class="cluster">
            {fabric_and_focus(view)}
            {queues::draw(&scene.cluster.queues, Controls::of(view))}
            if !output.is_empty() {
                <div class="latest">
                    <h2 class="eyebrow">{"Latest output"}</h2>
                    <pre class="output">{&output[start..]}</pre>
                </div>
            }
        </div>
    }
}

pub(super) fn memory(view: View) -> Html {
    let scene = &view.bench.scene.cluster;
    let nodes = scene.network.iter().flat_map(|network| &network.nodes);
    let hosts: Vec<&str> = nodes.filter(|node| !node.is_switch).map(|node| node.name.as_str()).collect();
    html! {
        <div class="cluster">
            {fabric_and_focus(view)}
            {regions::draw(&hosts, &scene.regions, scene.unlisted_regions, Controls::of(view))}
        </div>
    }
}

pub(super) fn packets(view: View) -> Html {
    let scene = &view.bench.scene.cluster;
    let focus = scene.packet.as_ref().map(|packet| packet.id);
    match scene.ladder.as_ref().filter(|ladder| !ladder.rungs.is_empty()) {
        None => html! { <p class="muted">{"Nothing has been posted or sent yet."}</p> },
        Some(ladder) => html! {
            <div class="cluster fills">
                {focus::bar(view, false)}
                <div class="packets">
                    {ladder::draw(ladder, focus, Controls::of(view))}
                    if let Some(frame) = &scene.frame { <Inspector frame={frame.clone()} /> }
                </div>
            </div>
        },
    }
}

pub(super) fn states(view: View) -> Html {
    html! { <div class="cluster"><States qps={states::list(&view.bench.scene.cluster.queues)} /></div> }
}
