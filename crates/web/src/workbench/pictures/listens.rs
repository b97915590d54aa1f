//! The connection manager's endpoints.

use engine::view::{Endpoint, EndpointState};
use yew::prelude::*;

use crate::markdown::sentence;
use crate::workbench::parts::remainder;

const COLUMNS: [&str; 5] = ["Endpoint", "Service", "Port", "Compare", "State"];
const MAX_ROWS: usize = 40;

pub(super) fn table(rows: &[Endpoint]) -> Html {
    if rows.is_empty() {
        return html! { <p class="muted">{"No endpoints yet."}</p> };
    }
    html! {
        <>
            <table class="listens">
                <thead>
                    <tr>for name in COLUMNS { <th scope="col">{name}</th> }</tr>
                </thead>
                {for rows.iter().take(MAX_ROWS).map(endpoint)}
            </table>
            {remainder(rows.len(), MAX_ROWS)}
        </>
    }
}

fn endpoint(row: &Endpoint) -> Html {
    let (tone, state) = match row.state {
        EndpointState::Idle => ("neutral", "idle"),
        EndpointState::Listening if row.destroyed => ("neutral", "listened"),
        EndpointState::Listening => ("good", "✓ listening"),
        EndpointState::Refused => ("bad", "✕ refused"),
    };
    html! {
        <tbody class={classes!(row.changed.then_some("changed"), row.destroyed.then_some("destroyed"))}>
            <tr>
                <th scope="row">{&row.name}{" "}<small>{"for "}{&row.owner}</small></th>
                for text in [&row.service, &row.port, &row.compare] {
                    <td>{if text.is_empty() { "–" } else { text.as_str() }}</td>
                }
                <td>
                    <span class={classes!("badge", tone)}>{state}</span>
                    if row.destroyed { {" "}<small>{"destroyed"}</small> }
                </td>
            </tr>
            if !row.remark.is_empty() { <tr class="remark"><td colspan="5">{sentence(&row.remark)}</td></tr> }
        </tbody>
    }
}
