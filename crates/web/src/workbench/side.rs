//! The right-hand panel: inputs, then the picture, the variables or the output.

use yew::prelude::*;

use super::parts::View;
use super::{inputs, pictures, variables};
use crate::model::{Action, Panel};

const PANELS: [(Panel, &str); 3] =
    [(Panel::Picture, "Picture"), (Panel::Variables, "Variables"), (Panel::Output, "Output")];
/// Only the end of longer output is drawn.
const MAX_OUTPUT_BYTES: usize = 50_000;

pub(super) fn panel(view: View) -> Html {
    let bench = view.bench;
    let tab = |(panel, name)| (html! { {name} }, panel == bench.panel, Action::OpenPanel(panel));
    let content = |panel| match panel {
        // The pictures stay while hidden, since they hold the range maps that have been computed.
        Panel::Picture => pictures::all(view),
        _ if panel != bench.panel => Html::default(),
        Panel::Variables => variables::panel(view),
        Panel::Output => output(&bench.scene.output),
    };
    html! {
        <section class="panel side" aria-label="State">
            <div class="panel-head">{view.tabs("Views", PANELS.map(tab).into())}</div>
            {inputs::form(view)}
            for (panel, name) in PANELS {
                <div class="view" role="tabpanel" aria-label={name} tabindex="0"
                    hidden={panel != bench.panel}>
                    if bench.session.is_some() {
                        {content(panel)}
                    } else {
                        <p class="muted">{"There is nothing to show until the code runs."}</p>
                    }
                </div>
            }
        </section>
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
