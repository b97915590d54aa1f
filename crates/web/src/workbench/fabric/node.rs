//! Finding a node, and its ports and P_Key tables.

use engine::subnet::{CableEnd, Membership};
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::node_link;
use super::route::membership;
use crate::model::fabric::{Fabric, Port};
use crate::workbench::Shared;
use crate::workbench::parts::{flag, remainder};

const MOST_MATCHES: usize = 8;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub fabric: Shared<Fabric>,
    pub selected: Option<usize>,
    pub on_select: Callback<usize>,
    pub on_pick: Callback<(usize, CableEnd)>,
}

#[component]
pub(super) fn NodePanel(props: &Props) -> Html {
    let (fabric, query, heading) = (&*props.fabric.0, use_state(String::new), use_node_ref());
    let matches = fabric.search(&query);
    let oninput = Callback::from({
        let (query, fabric, on_select) = (query.setter(), props.fabric.0.clone(), props.on_select.clone());
        move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            fabric.search(&text).into_iter().take(1).for_each(|node| on_select.emit(node));
            query.set(text);
        }
    });
    // The link that was followed goes away with its node, and would take the keyboard's place with it.
    let follow = props.on_select.reform({
        let heading = heading.clone();
        move |node| {
            heading.cast::<HtmlElement>().map(|heading| heading.focus());
            node
        }
    });
    let node = props.selected.unwrap_or(fabric.manager.node);
    let own = &fabric.nodes[node];
    let found = |&other: &usize| {
        html! {
            <button class="chip" aria-pressed={flag(props.selected == Some(other))}
                onclick={props.on_select.reform(move |_| other)}>
                {&fabric.nodes[other].name}
            </button>
        }
    };
    let cables = || own.ports.iter().filter_map(|port| Some((port.number, port.cable.as_ref()?)));
    html! {
        <section class="tile" aria-label="Node">
            <label class="subnet-field">
                <span class="eyebrow">{"Find a node"}</span>
                <input type="text" value={String::clone(&query)} {oninput} placeholder="Name, LID or GUID"
                    spellcheck="false" autocapitalize="off" />
            </label>
            <div class="presets" role="status" aria-label="Matches">
                {for matches.iter().take(MOST_MATCHES).map(found)}
                {remainder(matches.len(), MOST_MATCHES)}
                if matches.is_empty() && !query.trim().is_empty() { <p class="muted">{"No node matches."}</p> }
            </div>
            <div>
                <h2 ref={heading} tabindex="-1">{&own.name}</h2>
                <p class="muted">
                    {if own.is_switch { "Switch" } else { "Adapter" }}
                    {", node GUID "}<code>{format!("{:#018x}", own.guid)}</code>
                    if node == fabric.manager.node { {". The subnet manager runs here."} }
                </p>
            </div>
            for port in own.ports.iter().filter(|port| !own.is_switch || port.number == 0) {
                {address(port, (!own.is_switch).then_some(node), &props.on_pick)}
            }
            if cables().next().is_none() {
                <p class="muted">{"It has no cable."}</p>
            } else {
                <table aria-label="Cables">
                    <thead><tr>for name in ["Port", "Cable to", "Its port", "Rate"] { <th scope="col">{name}</th> }</tr></thead>
                    <tbody>
                        for (number, (far, rate)) in cables() {
                            <tr>
                                <td>{number}</td><td>{node_link(fabric, far.node, &follow)}</td>
                                <td>{far.port}</td><td>{rate}</td>
                            </tr>
                        }
                    </tbody>
                </table>
            }
        </section>
    }
}

fn address(port: &Port, adapter: Option<usize>, on_pick: &Callback<(usize, CableEnd)>) -> Html {
    let pick = |side: usize, text: &'static str| {
        let end = CableEnd { node: adapter?, port: port.number };
        Some(
            html! { <button class="button small" onclick={on_pick.reform(move |_| (side, end))}>{text}</button> },
        )
    };
    let entry = |&(index, key): &(u16, u16)| {
        let (partition, member) = Membership::of_key(key);
        html! {
            <tr>
                <td>{index}</td><td><code>{format!("{key:#06x}")}</code></td>
                <td><code>{format!("{partition:#06x}")}</code></td><td>{membership(member)}</td>
            </tr>
        }
    };
    html! {
        <div class="subnet-port">
            <p>
                <b>{format!("Port {}: ", port.number)}</b>
                if port.is_active { <b>{format!("LID {}", port.lid)}</b> } else { <span class="badge bad">{"not active"}</span> }
                {", GUID "}<code>{format!("{:#018x}", port.guid)}</code>
            </p>
            <table aria-label={format!("P_Key table of port {}", port.number)}>
                <thead><tr>for name in ["Index", "P_Key", "Partition", "Member"] { <th scope="col">{name}</th> }</tr></thead>
                <tbody>{for port.pkeys.iter().map(entry)}</tbody>
            </table>
            if adapter.is_some() { <p class="row">{pick(0, "Route from here")}{pick(1, "Route to here")}</p> }
        </div>
    }
}
