//! The sandbox's workbench: code, settings, and the pictures of the cluster.

use std::rc::Rc;

use engine::verbs::{DeviceKind, LinkLayer};
use engine::view::StepKind;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::parts::{Menu, View};
use super::{Download, Layout, code, side, timeline, transport, versions};
use crate::model::Action;
use crate::model::sandbox::{Examples, Sandbox, Setting, Work};

const LINKS: [(LinkLayer, &str); 2] = [(LinkLayer::InfiniBand, "InfiniBand"), (LinkLayer::Roce, "RoCE")];
const DEVICES: [(DeviceKind, &str); 2] = [(DeviceKind::Mlx5, "mlx5"), (DeviceKind::Mthca, "mthca")];
const HOSTS: [(usize, &str); 2] = [(1, "One"), (2, "Two")];
const STRIDES: [(StepKind, &str); 3] =
    [(StepKind::Line, "Line"), (StepKind::Verb, "Verb"), (StepKind::Packet, "Packet")];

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
        let general = view.general();
        let (menu, note) = versions::menu_and_note(general, "Program");
        let downloads =
            [Download::Capture, Download::Run].iter().map(|file| file.button(on_download)).collect();
        let stride = choice(general, "Step by", &STRIDES, view.bench.stride, Action::StepBy);
        html! {
            <div class="panels sandbox">
                {code::panel(general, menu, note, Html::default())}
                {side::panel(general, settings(view), Html::default())}
                {timeline::panel(general, downloads)}
                {transport::bar(general, stride, Html::default())}
            </div>
        }
    }
}

fn settings(view: View<Sandbox>) -> Html {
    let (general, work, hosts) = (view.general(), &view.subject().work, &view.subject().project().hosts);
    let oninput = |index| {
        view.send.reform(move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            Action::Sandbox(Setting::Arguments(index, text))
        })
    };
    html! {
        <div class="inputs" role="group" aria-label="Settings">
            <div class="fields">
                {choice(general, "Link layer", &LINKS, work.link, |link| Action::Sandbox(Setting::Link(link)))}
                {choice(general, "Device", &DEVICES, work.device, |kind| Action::Sandbox(Setting::Device(kind)))}
                {choice(general, "Hosts", &HOSTS, hosts.len(), |count| Action::Sandbox(Setting::Hosts(count)))}
                for (index, host) in hosts.iter().enumerate() {
                    <label class="arguments">
                        <span>{"Arguments"}if hosts.len() > 1 { {" of "}{&host.name} }</span>
                        <input type="text" value={host.arguments.clone()} maxlength="2000" spellcheck="false"
                            autocomplete="off" autocapitalize="off" oninput={oninput(index)} />
                    </label>
                }
            </div>
        </div>
    }
}

fn choice<T: Copy + PartialEq>(
    view: View,
    label: &'static str,
    choices: &'static [(T, &str)],
    value: T,
    action: fn(T) -> Action,
) -> Html {
    let options = choices.iter().map(|(_, name)| (*name).to_owned()).collect();
    let selected = choices.iter().position(|(choice, _)| *choice == value);
    labelled_menu(label, options, selected, view.send.reform(move |index: usize| action(choices[index].0)))
}

fn labelled_menu(
    label: &'static str,
    options: Vec<String>,
    selected: Option<usize>,
    on_choose: Callback<usize>,
) -> Html {
    html! { <label class="choice"><span>{label}</span><Menu {label} {options} {selected} {on_choose} /></label> }
}
