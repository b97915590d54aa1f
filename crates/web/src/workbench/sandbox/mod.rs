//! The sandbox's workbench: a program's files, its hosts, and the pictures of the cluster.

mod fields;
mod files;
mod hosts;
mod hunt;
mod settings;
mod watches;

use std::rc::Rc;

use yew::prelude::*;

use super::parts::View;
use super::{Download, DropZone, Layout, Picker, code, explanations, side, timeline, transport};
use crate::jobs::Job;
use crate::markdown::Markdown;
use crate::model::drafts::{VersionChange, VersionMenu};
use crate::model::sandbox::{Examples, Export, FileChange, HuntState, RunTo, Sandbox, SandboxAction, Work};
use crate::model::{Action, Bench, Panel, Subject};

const GOALS: [(RunTo, &str); 3] =
    [(RunTo::End, "End"), (RunTo::Completion, "Completion"), (RunTo::Error, "Error")];

impl Layout for Sandbox {
    type Source = Examples;
    type Saved = Work;

    fn open(examples: Rc<Examples>, work: Work) -> Sandbox {
        Sandbox::new(examples, work)
    }

    fn saved(&self) -> &Work {
        &self.work
    }

    fn draw(view: View<Sandbox>, _: &Html, on_download: &Callback<Download>) -> Html {
        let (general, bench) = (view.general(), view.bench);
        let menu = view.subject().version_menu();
        let own_panel = match bench.panel {
            Panel::Hosts => hosts::panel(view, on_download),
            Panel::Settings => settings::panel(view),
            _ => Html::default(),
        };
        let beside_panel = html! {
            <>
                if bench.panel == Panel::Variables { {watches::form(view)} }
                {explanations::list(general)}
                {hunt::region(view)}
            </>
        };
        let on_goal = view.send.reform(|goal| SandboxAction::RunTo(goal).into());
        let reach = html! {
            <>
                {transport::stride_menu(general)}
                if !bench.trim.is_embedded { {fields::choice("Run to", &GOALS, view.subject().run_to, on_goal)} }
            </>
        };
        let is_whole = !bench.trim.is_embedded;
        let files = html! {
            if is_whole {
                {view.button("small", "Files", SandboxAction::ShowFiles(true).into())}
            } else if menu.versions.len() > 1 {
                {programs(view, &menu)}
            }
        };
        let change = if view.subject().files_open { FileChange::Add } else { FileChange::Open };
        html! {
            <DropZone on_drop={view.send.reform(move |files| SandboxAction::File(change(files)).into())}>
                <div class="panels sandbox">
                    if is_whole { {toolbar(view, &menu, on_download)} }
                    {code::panel(general, files, note(view, &menu), Html::default())}
                    {side::panel(general, beside_panel, own_panel)}
                    {timeline::panel(general, Download::Capture.button(on_download))}
                    {transport::bar(general, reach, Html::default())}
                </div>
                {files::dialog(view)}
            </DropZone>
        }
    }

    fn export(bench: &Bench<Sandbox>, export: &Export) -> Option<(String, Vec<u8>)> {
        bench.export(export)
    }

    fn wanted_job(&self) -> Option<u32> {
        matches!(self.hunting.state, HuntState::Running(_)).then_some(self.hunting.number)
    }

    fn start_job(&self, number: u32, send: &Callback<Action>) -> Job {
        let on_update = send.reform(move |update| SandboxAction::Hunted(number, update).into());
        Job::hunt(self.hunting.quarry.clone(), on_update)
    }
}

fn programs(view: View<Sandbox>, menu: &VersionMenu) -> Html {
    super::versions::labelled_menu(
        "Program",
        menu,
        view.send.reform(|change| SandboxAction::Program(change).into()),
    )
}

fn toolbar(view: View<Sandbox>, menu: &VersionMenu, on_download: &Callback<Download>) -> Html {
    let on_pick = view.send.reform(|files| SandboxAction::File(FileChange::Open(files)).into());
    let departures = view.subject().work.settings.departures().join(" · ");
    html! {
        <div class="toolbar" role="group" aria-label="Program">
            {programs(view, menu)}
            <Picker label="Open files" takes_folder=false on_pick={&on_pick} />
            <Picker label="Open folder" takes_folder=true {on_pick} />
            {Download::Own(Export::Program).button(on_download)}
            <span class="departures">
                if !departures.is_empty() {
                    <button class="chip" title="Settings that are not the default"
                        onclick={view.on(Action::OpenPanel(Panel::Settings))}>{departures}</button>
                }
            </span>
            {view.button("small", "Find a bad schedule", SandboxAction::Hunt.into())}
        </div>
    }
}

fn note(view: View<Sandbox>, menu: &VersionMenu) -> Html {
    let button = |label, change| view.button("small", label, SandboxAction::Program(change).into());
    html! {
        <>
            <Markdown text={menu.note.clone()} />
            if menu.chosen.draft > 0 {
                {button(if view.subject().began_as_example() { "Revert" } else { "Discard" }, VersionChange::Revert)}
            } else if menu.can_undo_revert {
                {button("Bring it back", VersionChange::UndoRevert)}
            }
        </>
    }
}
