//! The story, its acts, and the card that says what to do now.

use engine::{Act, Goal};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::prediction;
use crate::markdown::Markdown;
use crate::model::Action;
use crate::model::course::{Course, LessonAction, NextMove};
use crate::model::drafts::{Version, VersionChange};
use crate::workbench::parts::{View, flag, spoken};

pub(super) fn panel(view: View<Course>, exit: &Html) -> Html {
    let lesson = &view.subject().lesson;
    let about = lesson.about();
    // Once the learner sets to work, the introduction makes room for the act.
    let has_run = view.bench.session.as_ref().is_some_and(|session| session.length() > 0);
    let is_fresh = view.subject().act == 0 && view.subject().saved.reached.is_empty() && !has_run;
    html! {
        <section class="panel story" aria-label="Story">
            <Reader act={view.subject().act}>
                <p class="eyebrow">{format!("{} · {} min", about.origin, about.minutes)}</p>
                <h1>{&about.title}</h1>
                <details class="introduction" open={is_fresh && !view.bench.trim.is_embedded}>
                    <summary>{"Introduction"}</summary>
                    <Markdown text={lesson.introduction().to_owned()} />
                    if !lesson.outcomes().is_empty() {
                        <div class="outcomes">
                            <h2 class="eyebrow">{"You will be able to"}</h2>
                            <Markdown text={lesson.outcomes().iter().map(|it| format!("- {it}\n")).collect::<String>()} />
                        </div>
                    }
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

fn act(view: View<Course>, index: usize, act: &Act) -> Html {
    let open = index == view.subject().act;
    let finished = view.subject().saved.has_finished(act);
    html! {
        <div class={classes!("act", open.then_some("open"))}>
            <h2>
                <button aria-expanded={flag(open)} onclick={(!open).then(|| view.on(LessonAction::OpenAct(index).into()))}>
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

fn goal_card(view: View<Course>, exit: &Html) -> Html {
    let course = view.subject();
    if let Some(question) = course.open_prediction() {
        return prediction::question(view, question);
    }
    let Some(goal) = course.goal() else {
        return html! { <div class="goal plain">{prediction::outcome(view)}<div class="row">{onwards(view, exit)}</div></div> };
    };
    let reached = course.unreached_goal().is_none();
    html! {
        <div class={classes!("goal", reached.then_some("reached"))}>
            <div class="goal-head">
                <h2 class="eyebrow">{if reached { "✓ Goal reached" } else { "Your goal" }}</h2>
                {goal_picker(view)}
            </div>
            <div class="goal-text" aria-live="polite" tabindex="0" role="group" aria-label="Goal">
                <div class="goal-ask"><Markdown text={goal.text.clone()} /></div>
                if reached {
                    {prediction::outcome(view)}
                    <Markdown text={goal.success.clone()} />
                } else {
                    for hint in goal.hints.iter().take(course.hints_shown) { <Hint text={hint.clone()} /> }
                }
            </div>
            <div class="row">
                if reached { {onwards(view, exit)} } else { {aids(view, goal)} }
                {view.button("", "Show me", LessonAction::ShowMe.into())}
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

fn goal_picker(view: View<Course>) -> Html {
    let (course, act) = (view.subject(), view.subject().act());
    let button = |(index, goal): (usize, &Goal)| {
        let done = course.saved.has_reached(act, goal);
        html! {
            <button
                aria-label={format!("Goal {}{}", index + 1, if done { " (done)" } else { "" })}
                aria-current={flag(index == course.goal)}
                onclick={view.on(LessonAction::OpenGoal(index).into())}
            >
                {tick(index, done)}
            </button>
        }
    };
    html! {
        if act.goals.len() > 1 { <div class="goal-picker">{for act.goals.iter().enumerate().map(button)}</div> }
    }
}

fn aids(view: View<Course>, goal: &Goal) -> Html {
    let course = view.subject();
    let preparation = match (course.next_move(&view.bench.scene.status), course.variant_to_load()) {
        (NextMove::RestoreScenario, _) => {
            view.button("primary", "Return to this act", LessonAction::RestoreScenario.into())
        }
        (NextMove::LoadVariant, Some(variant)) => view.button(
            "primary",
            &format!("Load “{}”", variant.title),
            Action::Version(VersionChange::Choose(Version::of(&variant.name))),
        ),
        _ => Html::default(),
    };
    html! {
        <>
            {preparation}
            if course.hints_shown < goal.hints.len() {
                {view.button("", if course.hints_shown == 0 { "Hint" } else { "Another hint" }, LessonAction::Hint.into())}
            }
        </>
    }
}

fn onwards(view: View<Course>, exit: &Html) -> Html {
    let course = view.subject();
    let acts = course.lesson.acts();
    let open = |verb: &str, index: usize| {
        view.button("primary", &format!("{verb}: {}", acts[index].title), LessonAction::OpenAct(index).into())
    };
    if course.goal + 1 < course.act().goals.len() {
        view.button("primary", "Next goal", LessonAction::OpenGoal(course.goal + 1).into())
    } else if course.act + 1 < acts.len() {
        open("Next", course.act + 1)
    } else if let Some(skipped) = acts.iter().position(|act| !course.saved.has_finished(act)) {
        open("Still to do", skipped)
    } else {
        html! { <><strong class="complete">{"✓ Lesson complete"}</strong>{exit.clone()}</> }
    }
}
