//! Check's progress and verdict.

use engine::{Progress, Report, ScenarioReport, Verdict};
use yew::prelude::*;

use crate::format::{counted, grouped};
use crate::markdown::sentence;
use crate::model::course::{CheckState, Course, LessonAction};
use crate::workbench::parts::View;
use crate::workbench::verdict::{corner, frame, progress_bar, tone};

pub(super) fn region(view: View<Course>) -> Html {
    let course = view.subject();
    let stale = course.verdict_is_stale();
    let headline = |text: &str| html! { <p class="headline">{text}</p> };
    let (class, text) = match &course.check {
        CheckState::Idle => ("idle", Html::default()),
        CheckState::Running(_) => ("busy", headline("Checking…")),
        CheckState::Cancelled => ("", headline("Cancelled: there is no verdict.")),
        CheckState::Failed(reason) => ("warning", headline(&format!("Cannot check: {reason}"))),
        CheckState::Done(_) if stale => {
            ("stale", headline("Stale: the code has changed since this verdict. Check it again."))
        }
        CheckState::Done(report) => (tone(report.verdict), details(view, report)),
    };
    let folds = matches!(course.check, CheckState::Done(_)) && !stale;
    let unfolded = folds && course.verdict_unfolded;
    let controls = match &course.check {
        CheckState::Idle => Html::default(),
        CheckState::Running(progress) => running(view, progress.as_ref()),
        _ => corner(
            view,
            unfolded,
            folds.then(|| LessonAction::FoldVerdict.into()),
            LessonAction::CloseVerdict.into(),
        ),
    };
    frame(class, unfolded, text, controls)
}

fn running(view: View<Course>, progress: Option<&Progress>) -> Html {
    let counts = progress.map(|progress| {
        let states = counted(progress.states, "state");
        format!("{} of {} · {states}", grouped(progress.cases_done), counted(progress.cases, "case"))
    });
    progress_bar(view.general(), "Cases checked", progress, counts, LessonAction::CancelCheck.into())
}

fn details(view: View<Course>, report: &Report) -> Html {
    // What failed comes first, where it is seen without scrolling.
    let mut scenarios: Vec<_> = report.scenarios.iter().enumerate().collect();
    scenarios.sort_by_key(|(_, scenario)| scenario.verdict == Verdict::Verified);
    html! {
        <>
            <p class="headline">{report.headline()}{" "}</p>
            for (index, found) in scenarios { {scenario(view, index, found)} }
        </>
    }
}

fn scenario(view: View<Course>, index: usize, report: &ScenarioReport) -> Html {
    html! {
        <div class={classes!("scenario", tone(report.verdict))}>
            <p class="row">
                <span class="badge">{report.verdict.to_string()}</span>{" "}
                <strong>{&report.title}</strong>{" "}
                if report.counterexample.is_some() {
                    {view.button("small", "Load counterexample", LessonAction::LoadCounterexample(index).into())}
                }
            </p>
            <p>{sentence(&report.summary)}</p>
            <ul class="bounds">for bound in &report.bounds { <li>{sentence(bound)}</li> }</ul>
        </div>
    }
}
