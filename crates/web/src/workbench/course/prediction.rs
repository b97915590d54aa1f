//! The question before a surprise, and how it came out.

use engine::Prediction;
use yew::prelude::*;

use crate::markdown::{Markdown, sentence};
use crate::model::course::{Course, LessonAction};
use crate::workbench::parts::View;

pub(super) fn question(view: View<Course>, prediction: &Prediction) -> Html {
    let predict = |option: &str| view.on(LessonAction::Predict(option.into()).into());
    html! {
        <div class="goal predicting" role="group" aria-label="Prediction">
            <div class="goal-head">
                <h2 class="eyebrow">{"First, predict"}</h2>
                <button class="link" onclick={predict("")}>{"Skip"}</button>
            </div>
            <div class="goal-text" aria-live="polite">
                <Markdown text={prediction.question.clone()} />
                <div class="options">
                    for option in &prediction.options {
                        <button class="option" onclick={predict(option)}>{sentence(option)}</button>
                    }
                </div>
            </div>
        </div>
    }
}

pub(super) fn outcome(view: View<Course>) -> Html {
    let Some((prediction, chosen)) = view.subject().settled_prediction() else { return Html::default() };
    let answer = prediction.answer.trim_end_matches('.');
    let (tone, verdict) = match chosen.trim_end_matches('.') {
        "" => ("neutral", format!("**The answer:** {answer}.")),
        chosen if chosen == answer => ("good", format!("**✓ As you predicted:** {answer}.")),
        chosen => ("warning", format!("**✕ You predicted** “{chosen}”. **The answer:** {answer}.")),
    };
    html! {
        <div class={classes!("predicted", tone)}>
            <Markdown text={format!("{verdict} {}", prediction.reason)} />
            <button class="link" onclick={view.on(LessonAction::AskAgain.into())}>{"Ask again"}</button>
        </div>
    }
}
