//! Reset, Back, Step and Run, and the sentence for the last step.

use engine::view::{Status, StepKind};
use engine::{Pause, StartError, Violation};
use yew::prelude::*;

use super::parts::{Menu, View, file_and_line, flag};
use crate::markdown::sentence;
use crate::model::commands::Command;
use crate::model::{Action, Panel};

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

pub(super) fn stride_menu(view: View) -> Html {
    const STRIDES: [(StepKind, &str); 3] =
        [(StepKind::Line, "Line"), (StepKind::Verb, "Verb"), (StepKind::Packet, "Packet")];
    let options = STRIDES.map(|(_, name)| name.to_owned()).to_vec();
    let selected = STRIDES.iter().position(|(stride, _)| *stride == view.bench.stride);
    let on_choose = view.send.reform(|index: usize| Action::StepBy(STRIDES[index].0));
    html! { <label class="choice"><span>{"Step by"}</span><Menu label="Step by" {options} {selected} {on_choose} /></label> }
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
    if let Some(hurry) = bench.playing.as_ref().and_then(|playing| playing.hurry()) {
        return html! { <p class="muted">{hurry}</p> };
    }
    let step = bench.last_step();
    html! {
        <>
            {match &bench.scene.status {
                Status::Violated(violation) => ending(view, "bad", violation),
                Status::Stopped(reason) => ending(view, "warning", reason),
                Status::Running => reason_for_pause(view),
                Status::Finished => Html::default(),
            }}
            if let Some(step) = step {
                <p>
                    {view.actor(&step.actor)}{" "}{sentence(&step.sentence)}{" "}
                    if bench.scene.status == Status::Finished {
                        <strong class="finished">{"The run has finished. "}</strong>
                    }
                </p>
                for note in step.notes.iter().filter(|_| bench.subject.explains()) { <p class="note">{sentence(note)}{" "}</p> }
            } else {
                <p class="muted">{ready(bench.stride)}</p>
            }
        </>
    }
}

fn reason_for_pause(view: View) -> Html {
    let scene = &view.bench.scene;
    let reason = match (&view.bench.pause, &scene.next_actor) {
        (_, None) if view.bench.subject.panels().contains(&Panel::Hosts) => html! {
            <>
                <strong>{"Your move: "}</strong>{"start a host or type at its terminal, under "}
                <button class="link" onclick={view.on(Action::OpenPanel(Panel::Hosts))}>{"Hosts"}</button>{". "}
            </>
        },
        (Some(Pause::Breakpoint(location)), Some(actor)) => html! {
            <>
                <strong>{"Breakpoint: "}</strong>{view.actor(actor)}{" is about to run "}
                {view.place(location, file_and_line(location))}{" "}
            </>
        },
        (Some(Pause::Watchpoint { before, after, .. }), _) => html! {
            <>
                <strong>{"Watchpoint: "}</strong>{"the value went from "}<code>{before}</code>{" to "}
                <code>{after}</code>{". "}
            </>
        },
        _ => return Html::default(),
    };
    html! { <p class="outcome lane-0">{reason}</p> }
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
            for (location, note) in violation.notes.iter().chain(violation.causes.iter().filter(|_| view.bench.subject.explains())) {
                <span class="note">
                    {"· "}{sentence(note)}{" "}{view.place(location, file_and_line(location))}{" "}
                </span>
            }
        </p>
    }
}
