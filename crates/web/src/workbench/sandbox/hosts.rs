//! A card for each host: its command line, its terminal, and folded away, how it is set up.

use engine::view::Status;
use yew::prelude::*;

use super::fields::{self, Prompt};
use crate::format::counted;
use crate::model::Action;
use crate::model::commands::Command;
use crate::model::sandbox::project::{Host, Kind, MOST_HOSTS, stem};
use crate::model::sandbox::{Export, HostChange, Sandbox, SandboxAction, Terminal};
use crate::workbench::Download;
use crate::workbench::parts::{View, lane_class, remainder};

pub(super) fn panel(view: View<Sandbox>, on_download: &Callback<Download>) -> Html {
    let (sandbox, hosts) = (view.subject(), &view.subject().project().hosts);
    let shapes = |hosts: &[Host]| hosts.iter().map(|host| host.units.first().cloned()).collect::<Vec<_>>();
    let chosen = sandbox.plans.iter().position(|plan| shapes(&plan.hosts) == shapes(hosts));
    let titles = sandbox.plans.iter().map(|plan| plan.title.clone()).collect();
    let idle = Terminal::default();
    let cards = hosts.iter().enumerate().map(|(index, host)| {
        Card { view, index, host, terminal: sandbox.terminals.get(index).unwrap_or(&idle), on_download }
            .draw()
    });
    html! {
        <div class="terminals">
            if sandbox.plans.len() > 1 {
                <div class="plans">
                    {fields::menu("What to run", titles, chosen, view.send.reform(|it| SandboxAction::UsePlan(it).into()))}
                </div>
            }
            <div class={classes!("terminal-grid", (hosts.len() > 2).then_some("many"))}>{for cards}</div>
            if hosts.len() < MOST_HOSTS { {view.button("small", "Add a host", SandboxAction::AddHost.into())} }
        </div>
    }
}

#[derive(Clone, Copy)]
struct Card<'a> {
    view: View<'a, Sandbox>,
    index: usize,
    host: &'a Host,
    terminal: &'a Terminal,
    on_download: &'a Callback<Download>,
}

impl Card<'_> {
    fn on<T: 'static>(self, change: impl Fn(T) -> HostChange + 'static) -> Callback<T> {
        let index = self.index;
        self.view.send.reform(move |value| SandboxAction::Host(index, change(value)).into())
    }

    fn draw(self) -> Html {
        let Card { view, index, host, terminal, .. } = self;
        let program = view.subject().project().units_of(host).next().map_or("", |unit| stem(unit));
        let start = match terminal.is_held {
            true => view.on(SandboxAction::StartHost(index).into()),
            false => view.on(Action::Command(Command::Finish)),
        };
        let onsubmit = move |event: SubmitEvent| {
            event.prevent_default();
            start.emit(());
        };
        let arguments = format!("Arguments of {}", host.name);
        html! {
            <div class={classes!("terminal", lane_class(index))} role="group" aria-label={format!("Host {}", host.name)}>
                <div class="terminal-head">
                    <h2>{&host.name}</h2>
                    <small>{format!("192.0.2.{}", index + 1)}</small>
                    {self.state()}
                </div>
                <form class="command-line" {onsubmit}>
                    <code>{"./"}{program}</code>
                    {fields::bare_line(arguments, &host.arguments, "arguments", self.on(HostChange::Arguments))}
                    if terminal.is_held {
                        <button class={classes!("button", "small", view.subject().awaits_user.then_some("primary"))}
                            aria-label={format!("Start {}", host.name)}>{"Start"}</button>
                    }
                </form>
                {self.screen()}
                {self.keyboard()}
                <div class="folds">{self.set_up()}{self.facts()}{self.written()}</div>
            </div>
        }
    }

    fn state(self) -> Html {
        let (tone, words) = match self.terminal.exit_status {
            Some(0) => ("good", "exited with 0".to_owned()),
            Some(status) => ("bad", format!("exited with {status}")),
            None if self.terminal.is_held => ("neutral", "not started".into()),
            None if self.view.bench.scene.status == Status::Finished => ("neutral", "still waiting".into()),
            None if self.terminal.wants_input => ("warning", "waits for input".into()),
            None => return Html::default(),
        };
        html! { <span class={classes!("badge", tone)}>{words}</span> }
    }

    fn screen(self) -> Html {
        html! {
            <>
                <div class="screen" role="group" aria-label={format!("Output of {}", self.host.name)} tabindex="0">
                    <pre class="output">
                        for (printed, typed) in &self.terminal.pieces {
                            {printed}
                            if let Some(typed) = typed { <kbd>{typed}</kbd> }
                        }
                    </pre>
                </div>
                if self.terminal.is_cut {
                    <p class="muted">
                        {"Only the end is shown. "}{Download::Own(Export::Output(self.index)).button(self.on_download)}
                    </p>
                }
            </>
        }
    }

    /// It is always there, so that the focus stays in it from one line to the next.
    fn keyboard(self) -> Html {
        let Card { view, index, terminal, .. } = self;
        let end = SandboxAction::EndInput(index);
        html! {
            <div class={classes!("keyboard", terminal.wants_input.then_some("wanted"))}>
                <Prompt label={format!("Input of {}", self.host.name)}
                    placeholder={if terminal.wants_input { "type a line, and press Enter" } else { "stdin" }}
                    on_submit={view.send.reform(move |line| SandboxAction::TypeLine(index, line).into())}
                    on_end={view.on::<()>(end.clone().into())} />
                if terminal.wants_input { {view.button("small", "End input", end.into())} }
            </div>
        }
    }

    fn set_up(self) -> Html {
        let Card { view, index, host, .. } = self;
        let project = view.subject().project();
        let files = |legend: &'static str, kind, has: &dyn Fn(&String) -> bool| {
            let tick = |path: &String| {
                let name = path.clone();
                fields::tick(path, has(path), self.on(move |has| HostChange::Has(name.clone(), has)))
            };
            html! {
                if project.paths(kind).next().is_some() {
                    <fieldset><legend>{legend}</legend>{for project.paths(kind).map(tick)}</fieldset>
                }
            }
        };
        html! {
            <details>
                <summary>{"Set-up"}</summary>
                <div class="form">
                    {fields::line("Name", &host.name, "", self.on(HostChange::Name))}
                    {fields::line("-D values", &host.defines, "SIZE=64 DEBUG", self.on(HostChange::Defines))}
                    {files("Compiles", Kind::Unit, &|path| host.units.contains(path))}
                    {files("Has on its disk", Kind::Data, &|path| !host.withheld.contains(path))}
                    {fields::lines("Input that is typed ahead", &host.input, "", self.on(HostChange::Input))}
                    {fields::tick("Start it later, by hand", host.is_held, self.on(HostChange::Held))}
                    {fields::tick("Leave its cable out", host.is_unplugged, self.on(HostChange::Unplugged))}
                    if project.hosts.len() > 1 {
                        {view.button("small", "Remove this host", SandboxAction::RemoveHost(index).into())}
                    }
                </div>
            </details>
        }
    }

    fn facts(self) -> Html {
        html! {
            <details hidden={self.terminal.facts.is_empty()}>
                <summary>{"ibv_devinfo"}</summary>
                <dl class="device-facts">
                    for (name, value) in &self.terminal.facts { <dt>{name}</dt><dd>{value}</dd> }
                </dl>
            </details>
        }
    }

    fn written(self) -> Html {
        let Terminal { written, unlisted_files, .. } = self.terminal;
        let count = written.len() + unlisted_files;
        html! {
            <details hidden={count == 0}>
                <summary>{counted(count as u64, "file")}{" written"}</summary>
                for file in written {
                    <p>
                        {Download::Own(Export::Written(self.index, file.path.clone())).button(self.on_download)}
                        {" "}<small>{counted(file.size as u64, "byte")}</small>
                    </p>
                    if let Some(text) = &file.preview {
                        <pre class="output">{text}if text.len() < file.size { {"…"} }</pre>
                    }
                }
                {remainder(count, written.len())}
            </details>
        }
    }
}
