//! The QP state diagram, and the attributes that each move needs.

use engine::verbs::{QpState, QpType};
use engine::view::{Queues, StateMove};
use yew::prelude::*;

use super::queues::state_badge;
use crate::workbench::parts::flag;

/// Half of a state's box.
const REACH: (i32, i32) = (30, 14);

#[derive(Clone, PartialEq)]
pub(super) struct Qp {
    name: String,
    qp_type: QpType,
    state: QpState,
}

pub(super) fn list(hosts: &[Queues]) -> Vec<Qp> {
    let mut qps = Vec::new();
    for queues in hosts {
        let owner = if hosts.len() > 1 { format!("{}'s ", queues.host) } else { String::new() };
        for qp in &queues.qps {
            qps.push(Qp { name: format!("{owner}{}", qp.id), qp_type: qp.qp_type, state: qp.state });
        }
    }
    qps
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub qps: Vec<Qp>,
}

/// Until a QP is chosen, it shows the first that is not ready to send, which is the one being set up.
#[component]
pub(super) fn States(props: &Props) -> Html {
    let chosen = use_state(|| None::<String>);
    let qps = || props.qps.iter();
    let shown = (qps().find(|qp| chosen.as_ref() == Some(&qp.name)))
        .or(qps().find(|qp| qp.state != QpState::Rts))
        .or(props.qps.last());
    let (qp_type, state) = (shown.map_or(QpType::Rc, |qp| qp.qp_type), shown.map(|qp| qp.state));
    let moves = StateMove::all(qp_type);
    let chip = |qp: &Qp| {
        let (chosen, name) = (chosen.setter(), qp.name.clone());
        html! {
            <button class="chip" aria-pressed={flag(shown == Some(qp))} onclick={move |_| chosen.set(Some(name.clone()))}>
                {&qp.name}{" "}{state_badge(qp.state)}
            </button>
        }
    };
    html! {
        <>
            <div class="row qp-chips">
                if props.qps.is_empty() { <p class="muted">{"There is no QP now. These are the moves of an RC one."}</p> }
                {for qps().map(chip)}
            </div>
            {diagram(&moves, state)}
            {table(&moves, qp_type, state)}
        </>
    }
}

fn centre(state: QpState) -> (i32, i32) {
    match state {
        QpState::Reset => (32, 62),
        QpState::Init => (122, 62),
        QpState::Rtr => (212, 62),
        QpState::Rts => (302, 62),
        QpState::Sqd => (398, 16),
        QpState::Sqe => (398, 108),
        QpState::Err => (167, 124),
    }
}

/// Those that lead from nearly everywhere would bury the rest, so each kind is drawn and listed once.
fn is_way_out(step: &StateMove) -> bool {
    matches!(step.to, QpState::Reset | QpState::Err)
}

fn diagram(moves: &[StateMove], current: Option<QpState>) -> Html {
    let is_open = |from: Option<QpState>, to| {
        moves.iter().any(|step| {
            Some(step.from) == current && from.is_none_or(|from| from == step.from) && step.to == to
        })
    };
    let between = |from: QpState, to: QpState, class: Classes| {
        let ((x1, y1), (x2, y2)) = (centre(from), centre(to));
        let (way, slope) = ((x2 - x1).signum(), (y2 - y1).signum());
        // The two arrows of a pair keep to their own sides.
        let side = if slope == 0 { 0 } else { -5 * way };
        arrow(
            (x1 + way * REACH.0, y1 + 7 * slope + side),
            (x2 - way * (REACH.0 + 2), y2 - 7 * slope + side),
            class,
        )
    };
    let way_out = |to: QpState, from_below: bool, words: &'static str| {
        let (x, y) = centre(to);
        let class = classes!(is_open(None, to).then_some("open"));
        let (start, end, label) = match from_below {
            true => ((x, y + 40), (x, y + REACH.1 + 2), (x, y + 52)),
            false => ((x + 58, y), (x + REACH.0 + 2, y), (x + 112, y + 4)),
        };
        html! { <>{arrow(start, end, class)}<text class="faint" x={label.0.to_string()} y={label.1.to_string()}>{words}</text></> }
    };
    let has = |state| moves.iter().any(|step| step.from == state);
    let label = current.map_or("QP states".into(), |state| format!("QP states; this one is in {state}"));
    html! {
        <svg class="states" viewBox="0 0 430 140" role="img" aria-label={label}>
            for step in moves.iter().filter(|step| step.from != step.to && !is_way_out(step)) {
                {between(step.from, step.to, classes!(is_open(Some(step.from), step.to).then_some("open")))}
            }
            if has(QpState::Sqe) { {between(QpState::Rts, QpState::Sqe, classes!("by-itself"))} }
            {way_out(QpState::Reset, true, "from any")}
            {way_out(QpState::Err, false, "from any but RESET")}
            for state in QpState::ALL.into_iter().filter(|&state| has(state)) { {state_box(state, current)} }
        </svg>
    }
}

fn arrow((x1, y1): (i32, i32), (x2, y2): (i32, i32), mut class: Classes) -> Html {
    let (across, down) = (f64::from(x2 - x1), f64::from(y2 - y1));
    let length = (across * across + down * down).sqrt();
    let barb = |side: f64| {
        let (x, y) = ((side * down - 6.0 * across) / length, (-side * across - 6.0 * down) / length);
        format!("M{x2} {y2}l{} {}", x.round() as i32, y.round() as i32)
    };
    class.push("arrow");
    html! { <path {class} d={format!("M{x1} {y1}L{x2} {y2}{}{}", barb(4.0), barb(-4.0))} /> }
}

fn state_box(state: QpState, current: Option<QpState>) -> Html {
    let (x, y) = centre(state);
    html! {
        <g class={classes!((current == Some(state)).then_some("current"))} transform={format!("translate({x} {y})")}>
            <rect x="-30" y="-14" width="60" height="28" rx="7" />
            <text y="4">{state.to_string()}</text>
        </g>
    }
}

fn table(moves: &[StateMove], qp_type: QpType, current: Option<QpState>) -> Html {
    let names = |names: &[&str]| if names.is_empty() { "–".into() } else { names.join(", ") };
    let row = |title: String, step: &StateMove, is_open: bool| {
        html! {
            <tr aria-current={flag(is_open)}>
                <th scope="row">{title}</th><td>{names(&step.required)}</td><td>{names(&step.optional)}</td>
            </tr>
        }
    };
    let way_out = |to| {
        let all = || moves.iter().filter(move |step| step.to == to);
        all().next().map(|step| row(format!("→ {to}"), step, all().any(|step| Some(step.from) == current)))
    };
    html! {
        <table class="moves">
            <caption>
                {format!("The bits of attr_mask for {qp_type}, without IBV_QP_ and besides STATE. The moves open now are marked.")}
            </caption>
            <thead><tr>for name in ["Move", "Needs", "May also set"] { <th scope="col">{name}</th> }</tr></thead>
            <tbody>
                for step in moves.iter().filter(|step| !is_way_out(step)) {
                    {row(format!("{} → {}", step.from, step.to), step, Some(step.from) == current)}
                }
                {way_out(QpState::Err)}{way_out(QpState::Reset)}
            </tbody>
        </table>
    }
}
