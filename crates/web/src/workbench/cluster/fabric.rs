//! Hosts, switches and links, with the packets on their way.

use engine::fabric::{Interference, NodeId, PacketId};
use engine::view::{Fate, Link, Network, Node, PacketSummary};
use yew::prelude::*;

use super::{Controls, packet_tone};
use crate::model::Action;
use crate::model::cluster::Selection;
use crate::workbench::parts::{flag, lane_class, remainder, spoken};

/// Each row holds two hosts, with a lane of packets above them and one below.
const ROW_HEIGHT: usize = 128;
const LANE_OFFSET: usize = 44;
/// In per cent of the width.
const COLUMNS: [usize; 3] = [12, 50, 88];
/// A sender has at most 16 in flight, but the learner can add any number of copies.
const MAX_PACKETS_PER_LANE: usize = 16;

/// Per cent across, and pixels down.
type Point = (usize, usize);

/// `focus` is the packet that the buttons beneath would act on.
pub(super) fn draw(network: &Network, focus: Option<PacketId>, controls: Controls) -> Html {
    let hosts = network.nodes.iter().filter(|node| !node.is_switch).count();
    let height = hosts.div_ceil(2) * ROW_HEIGHT;
    let point = |node: NodeId| match node.checked_sub(hosts) {
        None => (COLUMNS[node % 2 * 2], node / 2 * ROW_HEIGHT + ROW_HEIGHT / 2),
        Some(switch) => (
            COLUMNS[if hosts == 1 { 2 } else { 1 }],
            height * (switch + 1) / (network.nodes.len() - hosts + 1),
        ),
    };
    let points: Vec<Point> = (0..network.nodes.len()).map(point).collect();
    let placed = progress(network);
    let drawn = |&(packet, share): &(&PacketSummary, usize)| {
        let class = classes!(
            "packet",
            packet_tone(packet),
            has_ended(packet).then_some("ended"),
            (focus == Some(packet.id)).then_some("focus")
        );
        let style = format!("offset-path:{};--share:{share}", track(&packet.path, &points));
        html! {
            <div key={packet.id} class="carrier" ~style={style}>
                {controls.selector(Selection::Packet(packet.id), class, label(packet))}
            </div>
        }
    };
    html! {
        <>
            <div class="fabric" role="group" aria-label="Network" ~style={format!("height:{height}px")}>
                <svg aria-hidden="true">for link in &network.links { {wire(link, &points)} }</svg>
                for (index, entry) in network.nodes.iter().enumerate() { {node(index, entry, points[index])} }
                if controls.offers(Interference::Cut(0)) {
                    for link in &network.links { {cutter(link, network, &points, controls)} }
                }
                <div>{for placed.iter().map(drawn)}</div>
            </div>
            {remainder(network.in_flight.len() + network.just_ended.iter().len(), placed.len())}
        </>
    }
}

fn at((x, y): Point) -> String {
    format!("left:{x}%;top:{y}px")
}

fn wire(link: &Link, points: &[Point]) -> Html {
    let [(x1, y1), (x2, y2)] = link.ends.map(|node| points[node]);
    html! {
        <line class={classes!((!link.is_up).then_some("cut"))}
            x1={format!("{x1}%")} y1={y1.to_string()} x2={format!("{x2}%")} y2={y2.to_string()} />
    }
}

fn node(index: NodeId, node: &Node, point: Point) -> Html {
    let class = classes!("node", if node.is_switch { "switch".into() } else { lane_class(index) });
    html! {
        <div {class} ~style={at(point)}>
            <b>{&node.name}</b>{" "}<small>{&node.address}</small>
            for (name, count) in &node.counters { <small class="counter">{format!(" {name} {count}")}</small> }
        </div>
    }
}

fn cutter(link: &Link, network: &Network, points: &[Point], controls: Controls) -> Html {
    let [(x1, y1), (x2, y2)] = link.ends.map(|node| points[node]);
    let [one, other] = link.ends.map(|node| &network.nodes[node].name);
    let (verb, interference) =
        if link.is_up { ("Cut", Interference::Cut(link.id)) } else { ("Mend", Interference::Mend(link.id)) };
    html! {
        <button class={classes!("cutter", (!link.is_up).then_some("bad"))}
            ~style={at(((x1 + x2) / 2, (y1 + y2) / 2))}
            aria-label={format!("{verb} the link between {one} and {other}")}
            aria-disabled={flag(!controls.bench.is_running())}
            onclick={controls.on(Action::Interfere(interference))}>
            {verb}
        </button>
    }
}

fn has_ended(packet: &PacketSummary) -> bool {
    !matches!(packet.fate, Fate::InFlight | Fate::Delayed(_))
}

/// Each packet by its number, with how far along its path it is drawn, in thousandths. The engine knows only
/// their order, so those that share a path are spread evenly along it, the next to arrive in front.
fn progress<'a>(network: &'a Network) -> Vec<(&'a PacketSummary, usize)> {
    let all = || network.in_flight.iter().chain(&network.just_ended);
    let has_arrived = |packet: &PacketSummary| matches!(packet.fate, Fate::Taken | Fate::Declined { .. });
    let rank = |packet: &PacketSummary| (matches!(packet.fate, Fate::Delayed(_)), packet.id);
    let place = |packet: &'a PacketSummary| {
        let lane = || all().filter(|other| !has_arrived(other) && other.path == packet.path);
        let ahead = lane().filter(|other| rank(other) < rank(packet)).count();
        let count = lane().count().min(MAX_PACKETS_PER_LANE);
        match has_arrived(packet) {
            true => Some((packet, 1000)),
            false => (ahead < count).then(|| (packet, 1000 * (count - ahead) / (count + 1))),
        }
    };
    let mut placed: Vec<(&PacketSummary, usize)> = Vec::new();
    // A fixed order keeps the browser from moving elements, which would restart their animations.
    for entry in all().filter_map(place) {
        placed.insert(placed.partition_point(|(other, _)| other.id < entry.0.id), entry);
    }
    placed
}

/// The way beside the links: above them going right, and below going left. Only a polygon may mix per cent
/// and pixels, so it goes there and back, and a packet uses the first half.
fn track(path: &[NodeId], points: &[Point]) -> String {
    let mut corners = Vec::new();
    for hop in path.windows(2) {
        let (from, to) = (points[hop[0]], points[hop[1]]);
        for (x, y) in [from, to] {
            let y = if from.0 <= to.0 { y.saturating_sub(LANE_OFFSET) } else { y + LANE_OFFSET };
            corners.push(format!("{x}% {y}px"));
        }
    }
    let both_ways: Vec<&str> = corners.iter().chain(corners.iter().rev()).map(String::as_str).collect();
    format!("polygon({})", both_ways.join(","))
}

fn label(packet: &PacketSummary) -> Html {
    let word = packet.name.split(' ').next().unwrap_or_default();
    let sign = match packet.fate {
        Fate::Lost { .. } | Fate::Declined { .. } => "✕ ",
        Fate::Taken => "✓ ",
        Fate::InFlight | Fate::Delayed(_) => "",
    };
    html! {
        <>
            <b aria-hidden="true">{word}</b>
            <span aria-hidden="true">{sign}{packet.psn}</span>
            {spoken(&format!("{}, PSN {}, {}", packet.name, packet.psn, packet.fate.label()))}
        </>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_for_its_own_host_goes_out_above_the_link_and_returns_below() {
        let there = "12% 20px,88% 20px,88% 108px,12% 108px";
        let back = "12% 108px,88% 108px,88% 20px,12% 20px";
        assert_eq!(track(&[0, 1, 0], &[(12, 64), (88, 64)]), format!("polygon({there},{back})"));
    }
}
