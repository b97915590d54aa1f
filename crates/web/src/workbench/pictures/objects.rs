//! The tree of reference-counted objects, with who holds each reference.

use engine::view::{Life, ObjectNode, Reference, ReferenceState};
use yew::prelude::*;

use crate::format::grouped;
use crate::workbench::parts::remainder;

/// A program that leaks in a loop can make any number of either.
const MAX_OBJECTS: usize = 40;
const MAX_REFERENCES: usize = 12;

pub(super) fn tree(all: &[ObjectNode]) -> Html {
    if all.is_empty() {
        return html! { <p class="muted">{"No objects yet."}</p> };
    }
    let nodes = &all[..all.len().min(MAX_OBJECTS)];
    html! {
        <>
            <div class="objects">{children(nodes, None)}</div>
            {remainder(all.len(), MAX_OBJECTS)}
        </>
    }
}

/// Only an earlier node counts as a parent, so the recursion always ends.
fn parent_of(nodes: &[ObjectNode], index: usize) -> Option<usize> {
    nodes[..index].iter().position(|node| Some(&node.name) == nodes[index].parent.as_ref())
}

fn children(nodes: &[ObjectNode], parent: Option<usize>) -> Html {
    let found: Vec<usize> = (0..nodes.len()).filter(|&index| parent_of(nodes, index) == parent).collect();
    html! {
        if !found.is_empty() {
            <ul>for index in found { <li>{object(&nodes[index])}{children(nodes, Some(index))}</li> }</ul>
        }
    }
}

fn object(node: &ObjectNode) -> Html {
    let (class, life) = match node.life {
        Life::Alive => ("alive", None),
        Life::Destroying => ("dying", Some("being destroyed")),
        Life::Doomed => ("dying", Some("free is queued")),
        Life::Freed => ("freed", Some("freed")),
    };
    let history: Vec<String> = node.history.iter().map(|&count| grouped(count)).collect();
    let hidden = node.references.len().saturating_sub(MAX_REFERENCES);
    let (changed, broken) = (node.changed.then_some("changed"), (node.count < 0).then_some("broken"));
    html! {
        <div class={classes!("object", class, changed, broken)}>
            <p class="object-head">
                <strong>{&node.name}</strong>{" "}
                if let Some(life) = life { <span class="badge">{life}</span>{" "} }
                <span class="tally">
                    <span class="history" title="The count so far">{history.join(" › ")}</span>{" "}
                    <span class="count"><small>{"count "}</small>{grouped(node.count)}</span>
                </span>
            </p>
            if !node.references.is_empty() {
                <p class="references">
                    if hidden > 0 { <span class="muted">{format!("{hidden} more, and")}</span> }
                    {for node.references[hidden..].iter().map(reference)}
                </p>
            }
        </div>
    }
}

fn reference(reference: &Reference) -> Html {
    let holder = &reference.holder;
    let (class, text) = match reference.state {
        ReferenceState::Held => ("held", html! { {holder} }),
        ReferenceState::JustTaken => ("taken", html! { {format!("+1 {holder}")} }),
        ReferenceState::JustReleased => ("released", html! { <>{"−1 "}<s>{holder}</s></> }),
        ReferenceState::Missing => {
            ("missing", html! { {format!("✕ No reference left to release for {holder}")} })
        }
    };
    let class = classes!("reference", class);
    html! { <span {class}><b>{text}</b>{" "}<small>{&reference.site}</small>{" "}</span> }
}
