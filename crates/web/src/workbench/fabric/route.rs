//! The route between two adapters, and whether their partitions let them talk.

use engine::subnet::{CableEnd, Membership, Passage, Standing};
use yew::prelude::*;

use super::node_link;
use crate::format::counted;
use crate::model::fabric::Fabric;
use crate::workbench::parts::Menu;

/// Any others are reached by Find a node.
const MOST_OPTIONS: usize = 1_000;

pub(super) fn panel(
    fabric: &Fabric,
    ends: Option<[CableEnd; 2]>,
    passage: Result<Option<&Passage>, &str>,
    on_pick: &Callback<(usize, CableEnd)>,
    on_select: &Callback<usize>,
) -> Html {
    let Some(ends) = ends else {
        return html! { <section class="tile" aria-label="Route"><p class="muted">{"No adapter has a cable, so there is no route to show."}</p></section> };
    };
    let menu = |side: usize, label: &'static str| {
        let mut all: Vec<CableEnd> = fabric.endpoints().take(MOST_OPTIONS).collect();
        all.extend(Some(ends[side]).filter(|end| !all.contains(end)));
        let options: Vec<String> = all.iter().map(|end| fabric.name_of(*end)).collect();
        let selected = all.iter().position(|end| *end == ends[side]);
        html! {
            <div class="subnet-field">
                <span class="eyebrow" aria-hidden="true">{label}</span>
                <Menu {label} {options} {selected} on_choose={on_pick.reform(move |index: usize| (side, all[index]))} />
            </div>
        }
    };
    let (tone, verdict) = match passage {
        Ok(passage) => passage.map_or(("neutral", "Following the route…".into()), verdict),
        Err(reason) => ("bad", format!("The route could not be followed: {reason}")),
    };
    html! {
        <section class="tile" aria-label="Route">
            <div class="subnet-ends">{menu(0, "From")}{menu(1, "To")}</div>
            <p class={classes!("subnet-verdict", tone)} role="status" aria-label="Can they talk">{verdict}</p>
            if let Ok(Some(passage)) = passage {
                <table aria-label="Partitions">
                    <thead>
                        <tr>for name in ["Partition", "From", "To", "Can they talk?"] { <th scope="col">{name}</th> }</tr>
                    </thead>
                    <tbody>{for passage.partitions.iter().map(standing)}</tbody>
                </table>
                if let Some(route) = passage.route.as_ref().filter(|route| !route.is_empty()) {
                    {hops(fabric, route, on_select)}
                }
            }
        </section>
    }
}

fn verdict(passage: &Passage) -> (&'static str, String) {
    let open = passage.partitions.iter().filter(|standing| standing.can_talk);
    let open: Vec<String> = open.map(|standing| format!("{:#06x}", standing.partition)).collect();
    match &open[..] {
        _ if passage.route.is_none() => {
            ("bad", "They cannot talk: the subnet manager has set up no route between them.".into())
        }
        [] => ("bad", "They cannot talk: there is a route, but no partition allows it.".into()),
        [one] => ("good", format!("They can talk, in partition {one}.")),
        many => ("good", format!("They can talk, in {} partitions.", many.len())),
    }
}

pub(super) fn membership(member: Membership) -> &'static str {
    match member {
        Membership::None => "–",
        Membership::Limited => "limited",
        Membership::Full => "full",
        Membership::Both => "both",
    }
}

fn standing(standing: &Standing) -> Html {
    let (tone, answer) = match standing.members {
        _ if standing.can_talk => ("good", "✓ yes"),
        [Membership::Limited, Membership::Limited] => ("bad", "✕ both are limited"),
        _ => ("neutral", "✕ only one is in it"),
    };
    html! {
        <tr>
            <td><code>{format!("{:#06x}", standing.partition)}</code></td>
            for member in standing.members { <td>{membership(member)}</td> }
            <td><span class={classes!("badge", tone)}>{answer}</span></td>
        </tr>
    }
}

fn hops(fabric: &Fabric, route: &[[CableEnd; 2]], on_select: &Callback<usize>) -> Html {
    let stop = |index: usize| {
        let entry = index.checked_sub(1).map(|previous| route[previous][1]);
        let exit = route.get(index).map(|[exit, _]| *exit);
        let port = |end: Option<CableEnd>| end.map_or("–".into(), |end| end.port.to_string());
        Some(html! {
            <tr>
                <td>{node_link(fabric, entry.or(exit)?.node, on_select)}</td>
                <td>{port(entry)}</td><td>{port(exit)}</td>
            </tr>
        })
    };
    html! {
        <table aria-label="Hops">
            <thead>
                <tr>
                    <th scope="col">{format!("Route, over {}", counted(route.len() as u64, "cable"))}</th>
                    <th scope="col">{"In at port"}</th><th scope="col">{"Out at port"}</th>
                </tr>
            </thead>
            <tbody>{for (0..=route.len()).filter_map(stop)}</tbody>
        </table>
    }
}
