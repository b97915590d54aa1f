//! The files that a run can be saved as.

use engine::Session;
use engine::view::Step;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlAnchorElement, Url};
use yew::prelude::*;

const KEPT_MILLISECONDS: u32 = 60_000;

#[derive(Clone, Copy)]
pub(crate) enum Download {
    /// The steps, in the form that `rdmalab trace --json` prints.
    Run,
    /// The packets sent so far, for Wireshark.
    Capture,
}

impl Download {
    pub(super) fn button(self, on_download: &Callback<Download>) -> Html {
        let label = match self {
            Download::Run => "Download run",
            Download::Capture => "Download capture",
        };
        html! { <button class="link" onclick={on_download.reform(move |_| self)}>{label}</button> }
    }

    pub(super) fn save(self, id: &str, session: Option<&Session>) -> Result<(), JsValue> {
        #[derive(Serialize)]
        struct Run<'a> {
            steps: &'a [Step],
        }
        match (self, session) {
            (Download::Run, _) => {
                let steps = session.map_or(&[][..], Session::steps);
                let json = serde_json::to_string(&Run { steps }).map_err(JsError::from)?;
                save(&format!("{id}-run.json"), json.as_bytes())
            }
            (Download::Capture, Some(session)) => save(&format!("{id}.pcap"), &session.cluster().capture()),
            (Download::Capture, None) => Ok(()),
        }
    }
}

fn save(name: &str, bytes: &[u8]) -> Result<(), JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))?;
    let address = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = gloo::utils::document().create_element("a")?.unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    Timeout::new(KEPT_MILLISECONDS, move || drop(Url::revoke_object_url(&address))).forget();
    Ok(())
}
