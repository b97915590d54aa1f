//! The bar that says what a packet or a request is, and what can be done to it.

use cvm::Location;
use engine::fabric::Interference;
use engine::view::{Fate, Network, PacketKind, PacketSummary, QpPlace};
use yew::prelude::*;

use super::{Controls, packet_tone};
use crate::format::{counted, duration};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::cluster::Selection;
use crate::workbench::parts::{View, file_and_line, flag};

pub(super) fn bar(view: View, offers_inspector: bool) -> Html {
    let (scene, controls) = (&view.bench.scene.cluster, Controls::of(view));
    let request =
        if let Some(Selection::Request(request)) = controls.selection { Some(request) } else { None };
    let packet = scene.packet.as_ref().filter(|_| request.is_none());
    let text = match (request, packet, &scene.network) {
        (Some(request), ..) => html! {
            <>
                <p><strong>{&request.name}</strong>{" "}{posted(view, "posted at ", &request.origin)}</p>
                <p class="muted">{sentence(&request.detail)}</p>
            </>
        },
        (_, Some(packet), Some(network)) => describe(view, packet, network),
        _ => {
            let advice = controls
                .offers(Interference::Drop(0))
                .then_some(" Select one in flight to interfere with it.");
            html! { <p class="muted">{"No packet has been sent yet."}{advice}</p> }
        }
    };
    let button = |name: &'static str, action: Option<Action>| {
        let disabled = flag(action.is_none());
        html! {
            <button class="button small" aria-disabled={disabled} onclick={action.map(|action| controls.on(action))}>
                {name}
            </button>
        }
    };
    let flying = packet.filter(|it| matches!(it.fate, Fate::InFlight | Fate::Delayed(_)));
    let kinds = [
        ("Drop", Interference::Drop as fn(_) -> _),
        ("Delay", Interference::Delay),
        ("Duplicate", Interference::Duplicate),
    ];
    html! {
        <div class="focus-bar" role="group" aria-label="Selection">
            <div class="focus-text">{text}</div>
            <div class="focus-buttons">
                for (name, kind) in kinds.into_iter().filter(|(_, kind)| controls.offers(kind(0))) {
                    {button(name, flying.and_then(|packet| controls.interference(kind(packet.id))))}
                }
                if offers_inspector { {button("Inspect", packet.map(|packet| Action::OpenPacket(packet.id)))} }
            </div>
        </div>
    }
}

fn posted(view: View, words: &str, origin: &Option<Location>) -> Html {
    html! {
        if let Some(origin) = origin {
            <span class="origin muted">{words}{view.place(origin, file_and_line(origin))}</span>
        }
    }
}

fn describe(view: View, packet: &PacketSummary, network: &Network) -> Html {
    let place = |place: QpPlace| match packet.to.is_some_and(|to| to.host == packet.from.host) {
        true => place.qp.to_string(),
        false => network.nodes[place.host].name.clone(),
    };
    let words = if packet.kind == PacketKind::Request { "posted at " } else { "answers " };
    let mut text = format!("{} → {}", place(packet.from), packet.to.map_or("no such port".into(), place));
    if packet.payload_bytes > 0 {
        text += &format!(", {}", counted(packet.payload_bytes as u64, "byte"));
    }
    text += if packet.is_repeat { ", sent again. " } else { ". " };
    match &packet.fate {
        Fate::Declined { reason, .. } | Fate::Lost { reason, .. } if view.bench.subject.explains() => {
            text += reason
        }
        Fate::Delayed(left) => text += &format!("It is held for another {}.", duration(*left)),
        _ => {}
    }
    html! {
        <>
            <p>
                <strong>{format!("{}, PSN {}", packet.name, packet.psn)}</strong>{" "}
                <span class={classes!("badge", packet_tone(packet))}>{packet.fate.label()}</span>{" "}
                {posted(view, words, &packet.origin)}
            </p>
            <p class="muted">{sentence(&text)}</p>
        </>
    }
}
