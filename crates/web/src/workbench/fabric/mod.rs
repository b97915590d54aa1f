//! A subnet from a topology file and a partitions file. The engine brings it up, in a worker.

mod drawing;
mod files;
mod node;
mod route;

use std::rc::Rc;

use cvm::{Diagnostic, Severity};
use engine::subnet::CableEnd;
use yew::prelude::*;

use super::Shared;
use crate::format::{counted, grouped};
use crate::jobs::{SubnetTask, Update, use_job};
use crate::markdown::sentence;
use crate::model::fabric::{Fabric, Files, Kind, Saved};
use drawing::Drawing;
use files::FilesPanel;
use node::NodePanel;

/// How long typing has to pause before the subnet is brought up again.
const TYPING_MILLISECONDS: u32 = 250;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub restored: Rc<Saved>,
    pub on_save: Callback<Saved>,
}

/// The latest subnet that has come up, and the files that it came from.
#[derive(Clone, PartialEq)]
struct Running {
    fabric: Shared<Fabric>,
    files: Shared<Files>,
}

#[component]
pub(crate) fn FabricBench(props: &Props) -> Html {
    let saved = use_state(|| Saved::clone(&props.restored));
    let on_change = Callback::from({
        let (saved, on_save) = (saved.setter(), props.on_save.clone());
        move |work: Saved| {
            on_save.emit(work.clone());
            saved.set(work);
        }
    });
    let is_blank = saved.files.topology.trim().is_empty();
    let outcome = use_job((!is_blank).then(|| SubnetTask::BringUp(saved.files.clone())), TYPING_MILLISECONDS);
    let running = use_memo(outcome.last.clone().map(Shared), |last| match &*last.as_ref()?.0 {
        (SubnetTask::BringUp(files), Update::BroughtUp(report)) => Some(Running {
            fabric: Shared(report.fabric.clone()?.into()),
            files: Shared(files.clone().into()),
        }),
        _ => None,
    });
    let editors = [use_node_ref(), use_node_ref()];
    let (headline, remarks) = match outcome.last.as_deref().map(|(_, update)| update) {
        _ if is_blank => ("Paste, open or drop a topology file, or pick an example.".into(), &[][..]),
        Some(Update::BroughtUp(report)) => {
            (report.fabric.as_ref().map_or("The subnet cannot come up.".into(), counts), &report.remarks[..])
        }
        Some(Update::Failed(reason)) => (format!("The subnet did not come up: {reason}"), &[][..]),
        _ => ("Bringing the subnet up…".into(), &[][..]),
    };
    html! {
        <div class="subnet">
            <FilesPanel saved={Saved::clone(&saved)} {on_change} editors={editors.clone()} />
            <div class="subnet-results" aria-busy={super::parts::flag(outcome.is_busy)}>
                <section class="tile" aria-label="Summary">
                    <p class="headline" role="status" aria-label="Subnet">
                        {headline}
                        if outcome.is_busy && outcome.last.is_some() { <small>{" Updating…"}</small> }
                    </p>
                    if !remarks.is_empty() {
                        <ul class="remarks" aria-label="Errors and warnings">
                            {for remarks.iter().map(|own| remark(own, &editors))}
                        </ul>
                    }
                </section>
                <Explorer running={Option::clone(&running).filter(|_| !is_blank)} />
            </div>
        </div>
    }
}

fn counts(fabric: &Fabric) -> String {
    let switches = fabric.nodes.iter().filter(|node| node.is_switch).count() as u64;
    format!(
        "{} {}, {}, {}. The subnet manager runs on {} and sent {}.",
        grouped(switches),
        if switches == 1 { "switch" } else { "switches" },
        counted(fabric.nodes.len() as u64 - switches, "adapter"),
        counted(fabric.link_count as u64, "link"),
        fabric.nodes[fabric.manager.node].name,
        counted(fabric.smps.into(), "SMP")
    )
}

fn remark(remark: &Diagnostic, editors: &[NodeRef; 2]) -> Html {
    let (kind, line) = (Kind::of(remark), remark.location.line);
    let editor = editors[kind as usize].clone();
    let (tone, word) =
        if remark.severity == Severity::Error { ("bad", "Error") } else { ("warning", "Warning") };
    html! {
        <li class={tone}>
            <span class="badge">{word}</span>{" "}
            <button class="link" onclick={move |_| files::select_line(&editor, line)}>
                {format!("{}, line {line}", kind.name())}
            </button>
            {": "}{sentence(&remark.message)}
            if !remark.source_line.is_empty() { <code class="quoted">{&remark.source_line}</code> }
        </li>
    }
}

#[derive(PartialEq, Properties)]
struct ExplorerProps {
    running: Option<Running>,
}

/// What is chosen is kept by GUID, so that it outlasts an edit, and an error on the way.
#[component]
fn Explorer(props: &ExplorerProps) -> Html {
    let chosen = use_state(|| None::<u64>);
    let picked = use_state(|| [None::<(u64, u8)>; 2]);
    let ends = props.running.as_ref().and_then(|Running { fabric: Shared(fabric), .. }| {
        let find = |side: usize| {
            fabric.endpoints().find(|end| Some((fabric.nodes[end.node].guid, end.port)) == picked[side])
        };
        Some([find(0).or(fabric.endpoints().next())?, find(1).or(fabric.endpoints().next_back())?])
    });
    let task =
        props.running.as_ref().zip(ends).map(|(up, ends)| SubnetTask::Route(Files::clone(&up.files.0), ends));
    let outcome = use_job(task, 0);
    let Some(Running { fabric, .. }) = props.running.clone() else { return Html::default() };

    let passage = match outcome.last.as_deref().filter(|_| !outcome.is_busy && ends.is_some()) {
        Some((_, Update::Routed(passage))) => Ok(passage.as_ref()),
        Some((_, Update::Failed(reason))) => Err(reason.as_str()),
        _ => Ok(None),
    };
    let selected = fabric.0.nodes.iter().position(|node| Some(node.guid) == *chosen);
    let on_select = Callback::from({
        let fabric = fabric.0.clone();
        move |node: usize| chosen.set(Some(fabric.nodes[node].guid))
    });
    let on_pick = Callback::from({
        let fabric = fabric.0.clone();
        move |(side, end): (usize, CableEnd)| {
            let mut pair = *picked;
            pair[side] = Some((fabric.nodes[end.node].guid, end.port));
            picked.set(pair);
        }
    });
    let route = passage.ok().flatten().and_then(|passage| passage.route.clone()).unwrap_or_default();
    html! {
        <>
            <Drawing fabric={fabric.clone()} {selected} {ends} {route} on_select={on_select.clone()} />
            <div class="subnet-details">
                <NodePanel fabric={fabric.clone()} {selected} on_select={on_select.clone()} on_pick={on_pick.clone()} />
                {route::panel(&fabric.0, ends, passage, &on_pick, &on_select)}
            </div>
        </>
    }
}

fn node_link(fabric: &Fabric, node: usize, on_select: &Callback<usize>) -> Html {
    html! { <button class="link" onclick={on_select.reform(move |_| node)}>{&fabric.nodes[node].name}</button> }
}

/// Passes on what `pick` finds in an event, if anything.
fn when_some<E, T: 'static>(callback: &Callback<T>, pick: impl Fn(E) -> Option<T> + 'static) -> Callback<E> {
    let callback = callback.clone();
    Callback::from(move |event| pick(event).into_iter().for_each(|found| callback.emit(found)))
}
