//! Each host's send, receive, shared and completion queues, slot by slot.

use engine::verbs::QpState;
use engine::view::{QpView, Queue, QueueEntry, Queues};
use yew::prelude::*;

use super::{Controls, tone_class};
use crate::format::grouped;
use crate::markdown::sentence;
use crate::model::cluster::{Request, Selection};
use crate::workbench::parts::lane_class;

/// Free slots are drawn until a queue shows this many.
const SLOTS_SHOWN: usize = 4;

pub(super) fn draw(hosts: &[Queues], controls: Controls) -> Html {
    let drawn = hosts.iter().enumerate().map(|(index, queues)| host(index, queues, controls));
    html! { <div class="hosts">{for drawn}</div> }
}

pub(super) fn state_badge(state: QpState) -> Html {
    let tone = match state {
        QpState::Rts => "good",
        QpState::Err | QpState::Sqe => "bad",
        _ => "warning",
    };
    html! { <span class={classes!("badge", tone)}>{state.to_string()}</span> }
}

fn host(index: usize, queues: &Queues, controls: Controls) -> Html {
    let is_empty = queues.qps.is_empty() && queues.srqs.is_empty() && queues.cqs.is_empty();
    // The busy QPs and their CQs stay together at the top, however many others there are.
    let (qps, later_qps) = queues.qps.split_at(queues.qps.len().min(Queues::LEADING));
    let (cqs, later_cqs) = queues.cqs.split_at(queues.cqs.len().min(Queues::LEADING));
    let parts = |qps: &[QpView], cqs: &[Queue], srqs: &[Queue]| {
        html! {
            if !(qps.is_empty() && cqs.is_empty() && srqs.is_empty()) {
                <div class="parts">
                    for entry in qps { {qp(&queues.host, entry, controls)} }
                    for entry in cqs.iter().chain(srqs) {
                        <div class="part">{queue(&queues.host, entry, controls)}</div>
                    }
                </div>
            }
        }
    };
    html! {
        <div class={classes!("host", lane_class(index))} role="group" aria-label={format!("Queues of {}", queues.host)}>
            <h2>{&queues.host}if queues.has_exited { {" "}<small>{"has exited"}</small> }</h2>
            if is_empty { <p class="muted">{if queues.has_exited { "No queues are left. Go back in the run to see them." } else { "No queues yet." }}</p> }
            {parts(qps, cqs, &queues.srqs)}
            {parts(later_qps, later_cqs, &[])}
            if queues.unlisted > 0 { <p class="muted">{format!("and {} older", grouped(queues.unlisted as u64))}</p> }
            for event in &queues.events { <p class="event warning">{"Event waiting: "}{sentence(event)}</p> }
        </div>
    }
}

fn qp(host: &str, qp: &QpView, controls: Controls) -> Html {
    let owner = format!("{host} {}", qp.id);
    let facts: Vec<String> = qp.facts.iter().map(|(name, value)| format!("{name} {value}")).collect();
    html! {
        <div class="part" role="group" aria-label={qp.id.to_string()}>
            <p class="part-head">
                <strong>{format!("{} · {}", qp.id, qp.qp_type)}</strong>{" "}{state_badge(qp.state)}{" "}
                if !qp.peer.is_empty() { <small>{"to "}{&qp.peer}</small> }
            </p>
            {queue(&owner, &qp.send, controls)}
            {queue(&owner, &qp.receive, controls)}
            <p class="facts roomy">{facts.join(" · ")}</p>
        </div>
    }
}

fn queue(owner: &str, queue: &Queue, controls: Controls) -> Html {
    let listed: u32 = queue.entries.iter().map(|entry| entry.slots).sum();
    let free = (queue.capacity.saturating_sub(queue.used) as usize)
        .min(SLOTS_SHOWN.saturating_sub(queue.entries.len()));
    let slot = |(index, entry)| slot(format!("{owner} {} {index}", queue.name), entry, controls);
    html! {
        <div class="queue" role="group" aria-label={queue.name.clone()}>
            <p>
                <b>{&queue.name}</b>{" "}
                <small>
                    if queue.capacity > 0 {
                        {format!("{} of {}", grouped(queue.used), grouped(queue.capacity))}
                        if !queue.note.is_empty() { {" · "} }
                    }
                    {sentence(&queue.note)}
                </small>
            </p>
            <div class="slots">
                {for queue.entries.iter().enumerate().map(slot)}
                if queue.used > listed { <span class="slot">{format!("{} more", grouped(queue.used - listed))}</span> }
                for _ in 0..free { <span class="slot" /> }
            </div>
        </div>
    }
}

fn slot(key: String, entry: &QueueEntry, controls: Controls) -> Html {
    let QueueEntry { name, status, detail, origin, .. } = entry.clone();
    let content = html! { <><b>{&name}</b>{" "}<span>{&status}</span></> };
    let request = Request { key, name: format!("{name}: {status}"), detail, origin };
    let class = classes!("slot", "filled", tone_class(entry.tone), entry.is_new.then_some("new"));
    controls.selector(Selection::Request(request), class, content)
}
