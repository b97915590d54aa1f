//! What the code does for each pair of two inputs' choices.

use engine::{Choice, MatrixCell, Setup};
use yew::prelude::*;

use super::survey::{look, use_survey};
use crate::jobs::{Task, Update};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::course::LessonAction;
use crate::workbench::Shared;
use crate::workbench::parts::flag;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub lesson: Shared<engine::Lesson>,
    /// With a value for each of the scenario's inputs.
    pub setup: Setup,
    /// False while the code on screen is not the code in `setup`.
    pub compiled: bool,
    pub axes: [String; 2],
    pub send: Callback<Action>,
}

#[component]
pub(super) fn Matrix(props: &Props) -> Html {
    // The cells do not depend on which of them is chosen.
    let mut setup = props.setup.clone();
    let chosen = props.axes.each_ref().map(|axis| setup.inputs.remove(axis));
    let task = props.compiled.then(|| Task::Matrix { setup, axes: props.axes.clone() });
    let outcome = use_survey(&props.lesson, task);
    let [Some(rows), Some(columns)] = props.axes.each_ref().map(|axis| props.lesson.0.input(axis)) else {
        return Html::default();
    };
    let (cells, footnote) = match outcome.as_deref() {
        Some(Update::Tabulated(cells)) => {
            (&cells[..], "Each cell is a run of this code. Click one to load it.".into())
        }
        Some(Update::Failed(reason)) => (&[][..], format!("No matrix: {reason}")),
        _ if props.compiled => (&[][..], "Running the code for each cell…".into()),
        _ => (&[][..], "Waiting for code that compiles…".into()),
    };

    let draw = |row: &Choice, column: &Choice| {
        let pair = [row.value, column.value];
        let found = cells.iter().find(|cell| [cell.row, cell.column] == pair);
        let (tone, text) = match found {
            Some(cell) if cell.class.is_empty() => return html! { <td /> },
            Some(cell) => (look(cell.tone).0, html! { <>{sign(cell)}{&cell.class}</> }),
            None => ("unknown", html! { {"…"} }),
        };
        let inputs = props.axes.iter().cloned().zip(pair).collect();
        let action = Action::from(LessonAction::SetInputs(inputs));
        let label = format!(
            "{} to {}: {}",
            row.label,
            column.label,
            found.map_or("not known yet", |cell| &cell.class)
        );
        html! {
            <td>
                <button class={tone} aria-label={label} aria-pressed={flag(chosen == pair.map(Some))}
                    title={found.map(|cell| cell.detail.clone())} onclick={props.send.reform(move |_| action.clone())}>
                    {text}
                </button>
            </td>
        }
    };
    let current = cells.iter().find(|cell| chosen == [Some(cell.row), Some(cell.column)]);
    html! {
        <div class="matrix" aria-busy={flag(outcome.is_none())}>
            <table>
                <thead>
                    <tr>
                        <th scope="col"><small>{format!("{} ↓ {} →", rows.label, columns.label)}</small></th>
                        for column in &columns.choices { <th scope="col">{&column.label}</th> }
                    </tr>
                </thead>
                <tbody>
                    for row in &rows.choices {
                        <tr>
                            <th scope="row">{&row.label}</th>
                            {for columns.choices.iter().map(|column| draw(row, column))}
                        </tr>
                    }
                </tbody>
            </table>
            <p class="footnote">
                if let Some(cell) = current {
                    <b class={look(cell.tone).0}>{sign(cell)}{sentence(&cell.detail)}{". "}</b>
                }
                {footnote}
            </p>
        </div>
    }
}

fn sign(cell: &MatrixCell) -> Html {
    html! { <span aria-hidden="true">{look(cell.tone).1}{" "}</span> }
}
