//! The progress and verdict of "Find a bad schedule".

use engine::{HuntReport, Progress, Verdict};
use yew::prelude::*;

use crate::format::{counted, grouped};
use crate::markdown::sentence;
use crate::model::Subject;
use crate::model::sandbox::{HuntState, Sandbox, SandboxAction};
use crate::workbench::parts::View;
use crate::workbench::verdict::{corner, frame, progress_bar, tone};

pub(super) fn region(view: View<Sandbox>) -> Html {
    let hunting = &view.subject().hunting;
    let headline = |text: &str| html! { <p class="headline">{sentence(text)}</p> };
    let (class, text) = match &hunting.state {
        HuntState::Idle if hunting.replay.is_some() => {
            ("warning", headline("This run follows a bad schedule."))
        }
        HuntState::Idle => ("idle", Html::default()),
        HuntState::Running(_) => ("busy", headline("Searching…")),
        HuntState::Cancelled => ("", headline("Cancelled: there is no verdict.")),
        HuntState::Failed(reason) => ("warning", headline(&format!("Cannot search: {reason}"))),
        HuntState::Stale => {
            ("stale", headline("Stale: the program or its settings have changed. Search again."))
        }
        HuntState::Done(report) => (tone(report.verdict), details(view, report)),
    };
    let folds = matches!(hunting.state, HuntState::Done(_));
    let unfolded = folds && hunting.is_unfolded;
    let controls = match &hunting.state {
        HuntState::Idle if hunting.replay.is_some() => {
            html! { <div class="corner">{view.button("small", "Run as usual", SandboxAction::CloseHunt.into())}</div> }
        }
        HuntState::Idle => Html::default(),
        HuntState::Running(progress) => running(view, progress.as_ref()),
        _ => corner(
            view,
            unfolded,
            folds.then(|| SandboxAction::FoldHunt.into()),
            SandboxAction::CloseHunt.into(),
        ),
    };
    frame(class, unfolded, text, controls)
}

fn running(view: View<Sandbox>, progress: Option<&Progress>) -> Html {
    let counts = progress.map(|it| format!("{} of {}", grouped(it.cases_done), counted(it.cases, "run")));
    progress_bar(view.general(), "Runs tried", progress, counts, SandboxAction::CancelHunt.into())
}

fn details(view: View<Sandbox>, report: &HuntReport) -> Html {
    let is_replaying = view.subject().hunting.replay.is_some();
    html! {
        <>
            <p class="headline">{report.headline()}{" "}</p>
            if is_replaying {
                <p class="row replaying">
                    {"The timeline follows this schedule. "}
                    {view.button("small", "Back to ordinary runs", SandboxAction::Replay(false).into())}
                </p>
            }
            <div class="scenario">
                if view.subject().explains() || report.verdict != Verdict::Violation { <p>{sentence(&report.summary)}{" "}</p> }
                if let Some(schedule) = &report.schedule {
                    <p class="row">
                        {view.button("small primary", "Load this run", SandboxAction::Replay(true).into())}
                        <small>{"or "}<code>{format!("rdmalab run --schedule {schedule}")}</code></small>
                    </p>
                }
                <ul class="bounds">for bound in &report.bounds { <li>{sentence(bound)}</li> }</ul>
            </div>
        </>
    }
}
