//! The right-hand panel: a form, then a picture, the variables or the output.

use yew::prelude::*;

use super::parts::View;
use super::{cluster, variables};
use crate::model::{Action, Panel};

/// Only the end of longer output is drawn.
const MAX_OUTPUT_BYTES: usize = 50_000;

/// `form` goes under the tabs, and `pictures` fills the panels that the subject draws.
pub(super) fn panel(view: View, form: Html, pictures: Html) -> Html {
    let bench = view.bench;
    let panels = bench.panels();
    if panels.is_empty() {
        return Html::default();
    }
    let tab = |&panel: &Panel| (html! { {name(panel)} }, panel == bench.panel, Action::OpenPanel(panel));
    let content = |panel| match panel {
        // The pictures stay while hidden, since they hold the range maps that have been computed.
        Panel::Picture => pictures.clone(),
        _ if panel != bench.panel => Html::default(),
        Panel::Hosts | Panel::Settings => pictures.clone(),
        Panel::Fabric => cluster::fabric_and_queues(view),
        Panel::Packets => cluster::packets(view),
        Panel::Memory => cluster::memory(view),
        Panel::States => cluster::states(view),
        Panel::Variables => variables::panel(view),
        Panel::Output => output(&bench.scene.output),
    };
    html! {
        <section class="panel side" aria-label="State">
            <div class="panel-head">{view.tabs("Views", panels.iter().map(tab).collect())}</div>
            {form}
            for &panel in &panels {
                <div class="view" role="tabpanel" aria-label={name(panel)} tabindex="0"
                    hidden={panel != bench.panel}>
                    if bench.session.is_some() || matches!(panel, Panel::Hosts | Panel::Settings) {
                        {content(panel)}
                    } else {
                        <p class="muted">{"There is nothing to show until the code runs."}</p>
                    }
                </div>
            }
        </section>
    }
}

fn name(panel: Panel) -> &'static str {
    match panel {
        Panel::Picture => "Picture",
        Panel::Hosts => "Hosts",
        Panel::Settings => "Settings",
        Panel::Fabric => "Fabric",
        Panel::Packets => "Packets",
        Panel::Memory => "Memory",
        Panel::States => "QP states",
        Panel::Variables => "Variables",
        Panel::Output => "Output",
    }
}

fn output(text: &str) -> Html {
    let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_OUTPUT_BYTES));
    html! {
        if text.is_empty() {
            <p class="muted">{"The program has printed nothing yet."}</p>
        } else {
            if start > 0 { <p class="muted">{"Only the end is shown. Download the run to see it all."}</p> }
            <pre class="output">{&text[start..]}</pre>
        }
    }
}
