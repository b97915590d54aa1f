//! MADs from top to bottom: on the wire, in a descriptor's queue, and read.

use engine::view::{MadCard, MadKind, MadQueue, Mads};
use yew::prelude::*;

use crate::workbench::parts::{View, remainder, spoken};

pub(super) fn draw(view: View, mads: &Mads) -> Html {
    let read = html! { <>{"Taken by a thread"}if mads.read_count > mads.read.len() { <small>{format!(" the last {} of {}", mads.read.len(), mads.read_count)}</small> }</> };
    html! {
        <div class="mads">
            <p class="tid-key">
                {"A TID is "}
                <span class="tid"><span class="upper">{"kernel's half"}</span><span class="lower">{"caller's half"}</span></span>
            </p>
            {stage(view, html! { {"On the wire"} }, &mads.wire, mads.wire_count, "The kernel waits for no reply.")}
            <div class="mad-queues">{for mads.queues.iter().map(|own| queue(view, own))}</div>
            {stage(view, read, &mads.read, 0, "Nothing yet.")}
        </div>
    }
}

fn queue(view: View, queue: &MadQueue) -> Html {
    let agents: Vec<String> =
        queue.agents.iter().map(|(number, class)| format!("agent {number} (class {class:#04x})")).collect();
    let title = html! {
        <>
            {format!("Queue of descriptor {} ", queue.descriptor)}<small>{agents.join(", ")}</small>
            if !queue.waiters.is_empty() {
                <span class="waiters"><small>{"waiting:"}</small>for name in &queue.waiters { {" "}{view.actor(name)} }</span>
            }
        </>
    };
    stage(view, title, &queue.cards, queue.length, "Empty.")
}

fn stage(view: View, title: Html, cards: &[MadCard], total: usize, when_empty: &'static str) -> Html {
    html! {
        <div class="mad-stage">
            <h3>{title}</h3>
            if cards.is_empty() {
                <p class="muted vacant">{when_empty}</p>
            } else {
                <ol>{for cards.iter().map(|own| card(view, own))}</ol>
            }
            {remainder(total, cards.len())}
        </div>
    }
}

fn card(view: View, card: &MadCard) -> Html {
    let (tone, kind) = match card.kind {
        MadKind::Request => ("neutral", "→ request"),
        MadKind::Reply => ("good", "← reply"),
        MadKind::Lost => ("bad", "✕ lost; timer runs"),
        MadKind::Notice => ("warning", "! time-out notice"),
    };
    let attribute = card.name.split(['(', ')']).nth(1).unwrap_or(&card.name);
    let is_foreign = card.sender.is_some() && card.reader.is_some() && card.sender != card.reader;
    html! {
        <li class={classes!("mad", card.changed.then_some("changed"), is_foreign.then_some("foreign"))}>
            <p>
                <span><span class={classes!("badge", tone)}>{kind}</span>{" "}<span title={card.name.clone()}>{attribute}</span></span>
                {" "}
                <span class="tid">
                    {spoken("TID ")}
                    <span class="upper">{format!("{:08x}", card.tid >> 32)}</span>
                    <span class="lower">{format!("{:08x}", card.tid as u32)}</span>
                </span>
            </p>
            <p>
                <span>
                    if let Some(sender) = &card.sender { {"asked by "}{view.actor(sender)} }
                    if card.sends > 1 { {format!(" {} times", card.sends)} }
                    if let Some(reader) = &card.reader {
                        if is_foreign { {", "}<b>{"but taken by "}</b> } else { {", taken by "} }
                        {view.actor(reader)}
                    }
                </span>
                if card.written_tid != card.tid && !is_foreign {
                    {" "}<small class="written">{"caller wrote "}<s>{format!("{:08x}", card.written_tid >> 32)}</s></small>
                }
            </p>
        </li>
    }
}
