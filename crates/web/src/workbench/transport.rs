//! Reset, Back, Step and Run, and the sentence for the last step.

use engine::view::{Status, StepKind};
use engine::{StartError, Violation};
use yew::prelude::*;

use super::parts::{View, file_and_line, flag};
use crate::markdown::sentence;
use crate::model::Action;
use crate::model::commands::Command;

/// `stride` goes after the buttons, and `extra` after the sentence.
pub(super) fn bar(view: View, stride: Html, extra: Html) -> Html {
    let commands = [Command::Reset, Command::Back, Command::Step, Command::Run, Command::Finish];
    html! {
        <section class="transport" aria-label="Controls">
            <div class="commands">
                for command in commands.into_iter().filter(|&command| view.bench.subject.offers(command)) {
                    {view.command_button(command)}
                }
            </div>
            {stride}
            <div class="narration" role="status" aria-label="Narration" tabindex="0"
                aria-busy={flag(view.bench.playing.is_some())}>
                {narration(view)}
            </div>
            {extra}
            <button class="button icon help-button" aria-label={Command::Help.entry().name}
                onclick={view.on(Action::Command(Command::Help))}>
                {Command::Help.entry().hint}
            </button>
        </section>
    }
}

fn narration(view: View) -> Html {
    let bench = view.bench;
    match &bench.failure {
        _ if bench.dirty => return html! { <p class="muted">{"Editing…"}</p> },
        Some(StartError::Compile(diagnostics)) => {
            let first = diagnostics.iter().find(|diagnostic| diagnostic.severity == cvm::Severity::Error);
            return html! {
                <p class="outcome bad">
                    <strong>{"The code does not compile. "}</strong>
                    if let Some(first) = first {
                        {view.place(&first.location, first.location.to_string())}{" "}
                        {sentence(&first.message)}
                    }
                </p>
            };
        }
        Some(failure) => return html! { <p class="outcome bad">{sentence(&failure.to_string())}</p> },
        None => {}
    }
    let step = bench.last_step();
    html! {
        <>
            {match &bench.scene.status {
                Status::Violated(violation) => ending(view, "bad", violation),
                Status::Stopped(reason) => ending(view, "warning", reason),
                Status::Running | Status::Finished => Html::default(),
            }}
            if let Some(step) = step {
                <p>
                    {view.actor(&step.actor)}{" "}{sentence(&step.sentence)}{" "}
                    if bench.scene.status == Status::Finished {
                        <strong class="finished">{"The run has finished. "}</strong>
                    }
                </p>
                for note in &step.notes { <p class="note">{sentence(note)}{" "}</p> }
            } else {
                <p class="muted">{ready(bench.stride)}</p>
            }
        </>
    }
}

fn ready(stride: StepKind) -> &'static str {
    match stride {
        StepKind::Verb => "Ready. Step goes to the next verb, and Run plays on from there.",
        StepKind::Packet => "Ready. Step goes to the next move of a packet, and Run plays on from there.",
        _ => "Ready. Step runs one line, and Run plays on from there.",
    }
}

fn ending(view: View, tone: &'static str, violation: &Violation) -> Html {
    html! {
        <p class={classes!("outcome", tone)}>
            <strong>{violation.kind.title()}{": "}</strong>
            {sentence(&violation.message)}{" "}
            if let Some(location) = &violation.location {
                {view.place(location, file_and_line(location))}{" "}
            }
            for (location, note) in &violation.notes {
                <span class="note">
                    {"· "}{sentence(note)}{" "}{view.place(location, file_and_line(location))}{" "}
                </span>
            }
        </p>
    }
}
