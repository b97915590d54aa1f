//! Who moves next.

use engine::view::{Actor, Status};
use yew::prelude::*;

use super::parts::{View, flag, lane_class};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::commands::Command;

pub(super) fn cards(view: View) -> Html {
    let scene = &view.bench.scene;
    if !view.bench.trim.shows("actors") || view.bench.failure.is_some() || scene.status != Status::Running {
        return Html::default();
    }
    let has_choice = scene.actors.iter().filter(|actor| actor.can_move).count() > 1;
    match scene.actors.as_slice() {
        [] => Html::default(),
        [only] => html! {
            <p class="actors single">
                <span class="eyebrow">{"Next"}</span>
                <span>{view.actor(&only.name)}{" "}{sentence(&only.next)}</span>
            </p>
        },
        actors => html! {
            <div class="actors" role="group" aria-label="Who moves next">
                <h2 class="eyebrow">{"Who moves next?"}{has_choice.then_some(" You choose")}</h2>
                {for actors.iter().enumerate().map(|(index, actor)| card(view, index, actor))}
            </div>
        },
    }
}

fn card(view: View, index: usize, actor: &Actor) -> Html {
    let command = Command::Move(index);
    let key = command.entry().keys.get(index).copied();
    let is_default = view.bench.scene.next_actor.as_ref() == Some(&actor.name);
    html! {
        <button
            class={classes!("mover", lane_class(view.bench.lane(&actor.name)))}
            aria-disabled={flag(!actor.can_move)}
            aria-keyshortcuts={key}
            title={actor.next.replace('`', "")}
            onclick={view.on(Action::Command(command))}
        >
            <span class="mover-head">
                {view.actor(&actor.name)}
                <kbd aria-hidden="true" data-key={key} />
                if is_default { <span class="default" aria-hidden="true" /> }
            </span>
            {" "}<span class="mover-next">{sentence(&actor.next)}</span>
        </button>
    }
}
