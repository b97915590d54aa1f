//! The story, its acts, and the card that says what to do now.

use engine::{Act, Goal};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::parts::{View, flag, spoken};
use crate::markdown::Markdown;
use crate::model::saved::Version;
use crate::model::{Action, NextMove};

pub(super) fn panel(view: View, exit: &Html) -> Html {
    let lesson = &view.bench.lesson;
    let about = lesson.about();
    html! {
        <section class="panel story" aria-label="Story">
            <Reader act={view.bench.act}>
                <p class="eyebrow">{format!("{} · {} min", about.origin, about.minutes)}</p>
                <h1>{&about.title}</h1>
                <details class="introduction" open={view.bench.act == 0}>
                    <summary>{"Introduction"}</summary>
                    <Markdown text={lesson.introduction().to_owned()} />
                </details>
                for (index, entry) in lesson.acts().iter().enumerate() { {act(view, index, entry)} }
            </Reader>
            {goal_card(view, exit)}
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct ReaderProps {
    act: usize,
    children: Html,
}

/// Brings an act into view when it opens. The first is read from the introduction on.
#[component]
fn Reader(props: &ReaderProps) -> Html {
    let node = use_node_ref();
    let opened_before = use_mut_ref(|| false);
    use_effect_with(props.act, {
        let node = node.clone();
        move |&act| {
            let arriving = !opened_before.replace(true);
            let Some(reader) = node.cast::<HtmlElement>() else { return };
            let Ok(Some(open)) = reader.query_selector(".act.open") else { return };
            reader.set_scroll_top(0);
            let (frame, text) = (reader.get_bounding_client_rect(), open.get_bounding_client_rect());
            if act > 0 && text.bottom() > frame.bottom() {
                reader.scroll_by_with_x_and_y(0.0, text.top() - frame.top());
            } else if text.top() < 0.0 && !arriving {
                open.scroll_into_view();
            }
        }
    });
    html! { <div class="reader" ref={node}>{props.children.clone()}</div> }
}

fn act(view: View, index: usize, act: &Act) -> Html {
    let open = index == view.bench.act;
    let finished = view.bench.saved.has_finished(act);
    html! {
        <div class={classes!("act", open.then_some("open"))}>
            <h2>
                <button aria-expanded={flag(open)} onclick={(!open).then(|| view.on(Action::OpenAct(index)))}>
                    {tick(index, finished)}{&act.title}
                    if finished { {spoken(" (done)")} }
                </button>
            </h2>
            if open { <Markdown text={act.story.clone()} /> }
        </div>
    }
}

fn tick(index: usize, done: bool) -> Html {
    let sign = if done { "✓".to_owned() } else { (index + 1).to_string() };
    html! { <span class={classes!("tick", done.then_some("done"))} aria-hidden="true">{sign}</span> }
}

fn goal_card(view: View, exit: &Html) -> Html {
    let bench = view.bench;
    let Some(goal) = bench.goal() else {
        return html! { <div class="goal plain"><div class="row">{onwards(view, exit)}</div></div> };
    };
    let reached = bench.unreached_goal().is_none();
    html! {
        <div class={classes!("goal", reached.then_some("reached"))}>
            <div class="goal-head">
                <h2 class="eyebrow">{if reached { "✓ Goal reached" } else { "Your goal" }}</h2>
                {goal_picker(view)}
            </div>
            <div class="goal-text" aria-live="polite" tabindex="0" role="group" aria-label="Goal">
                <div class="goal-ask"><Markdown text={goal.text.clone()} /></div>
                if reached {
                    <Markdown text={goal.success.clone()} />
                } else {
                    for hint in goal.hints.iter().take(bench.hints_shown) { <Hint text={hint.clone()} /> }
                }
            </div>
            <div class="row">
                if reached { {onwards(view, exit)} } else { {aids(view, goal)} }
                {view.button("", "Show me", Action::ShowMe)}
            </div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct HintProps {
    text: AttrValue,
}

/// Scrolls the goal's text down to itself when it appears.
#[component]
fn Hint(props: &HintProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        if let Some(text) = node.cast::<HtmlElement>().and_then(|hint| hint.parent_element()) {
            text.set_scroll_top(text.scroll_height());
        }
    });
    html! { <div class="hint" ref={node}><Markdown text={&props.text} /></div> }
}

fn goal_picker(view: View) -> Html {
    let (bench, act) = (view.bench, view.bench.act());
    let button = |(index, goal): (usize, &Goal)| {
        let done = bench.saved.has_reached(act, goal);
        html! {
            <button
                aria-label={format!("Goal {}{}", index + 1, if done { " (done)" } else { "" })}
                aria-current={flag(index == bench.goal)}
                onclick={view.on(Action::OpenGoal(index))}
            >
                {tick(index, done)}
            </button>
        }
    };
    html! {
        if act.goals.len() > 1 { <div class="goal-picker">{for act.goals.iter().enumerate().map(button)}</div> }
    }
}

fn aids(view: View, goal: &Goal) -> Html {
    let bench = view.bench;
    let preparation = match (bench.next_move(), bench.variant_to_load()) {
        (NextMove::RestoreScenario, _) => {
            view.button("primary", "Return to this act", Action::RestoreScenario)
        }
        (NextMove::LoadVariant, Some(variant)) => view.button(
            "primary",
            &format!("Load “{}”", variant.title),
            Action::ChooseVersion(Version::of(variant)),
        ),
        _ => Html::default(),
    };
    html! {
        <>
            {preparation}
            if bench.hints_shown < goal.hints.len() {
                {view.button("", if bench.hints_shown == 0 { "Hint" } else { "Another hint" }, Action::Hint)}
            }
        </>
    }
}

fn onwards(view: View, exit: &Html) -> Html {
    let bench = view.bench;
    let acts = bench.lesson.acts();
    let open = |verb: &str, index: usize| {
        view.button("primary", &format!("{verb}: {}", acts[index].title), Action::OpenAct(index))
    };
    if bench.goal + 1 < bench.act().goals.len() {
        view.button("primary", "Next goal", Action::OpenGoal(bench.goal + 1))
    } else if bench.act + 1 < acts.len() {
        open("Next", bench.act + 1)
    } else if let Some(skipped) = acts.iter().position(|act| !bench.saved.has_finished(act)) {
        open("Still to do", skipped)
    } else {
        html! { <><strong class="complete">{"✓ Lesson complete"}</strong>{exit.clone()}</> }
    }
}
