//! The bar that says what a packet or a request is, and what can be done to it.

use cvm::Location;
use engine::fabric::Interference;
use engine::view::{Fate, Network, PacketKind, PacketSummary, QpPlace};
use yew::prelude::*;

use super::{Controls, fate_label, packet_tone};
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
            html! { <p class="muted">{"No packet has been sent yet. Select one in flight to interfere with it."}</p> }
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
    let flying =
        packet.filter(|it| controls.is_running && matches!(it.fate, Fate::InFlight | Fate::Delayed(_)));
    let interfere = |how: fn(_) -> Interference| flying.map(|packet| Action::Interfere(how(packet.id)));
    html! {
        <div class="focus-bar" role="group" aria-label="Selection">
            <div class="focus-text">{text}</div>
            <div class="focus-buttons">
                if controls.offers_interference {
                    {button("Drop", interfere(Interference::Drop))}
                    {button("Delay", interfere(Interference::Delay))}
                    {button("Duplicate", interfere(Interference::Duplicate))}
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
        Fate::Declined { reason, .. } | Fate::Lost { reason, .. } => text += reason,
        Fate::Delayed(left) => text += &format!("It is held for another {}.", duration(*left)),
        Fate::InFlight | Fate::Taken => {}
    }
    html! {
        <>
            <p>
                <strong>{format!("{}, PSN {}", packet.name, packet.psn)}</strong>{" "}
                <span class={classes!("badge", packet_tone(packet))}>{fate_label(&packet.fate)}</span>{" "}
                {posted(view, words, &packet.origin)}
            </p>
            <p class="muted">{sentence(&text)}</p>
        </>
    }
}
