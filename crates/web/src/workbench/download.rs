//! The files that a run can be saved as.

use engine::Session;
use engine::view::Step;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlAnchorElement, Url};
use yew::prelude::*;

use super::Layout;
use crate::format::counted;
use crate::model::Bench;
use crate::model::sandbox::Export;

const KEPT_MILLISECONDS: u32 = 60_000;

#[derive(Clone)]
pub(crate) enum Download {
    /// The steps, in the form that `rdmalab trace --json` prints.
    Run,
    /// The packets sent so far, for Wireshark.
    Capture,
    Own(Export),
}

impl Download {
    pub(super) fn button(self, on_download: &Callback<Download>) -> Html {
        let label = match &self {
            Download::Run => "Download run".into(),
            Download::Capture => "Download capture".into(),
            Download::Own(Export::Program) => "Download program".into(),
            Download::Own(Export::Output(_)) => "Download output".into(),
            Download::Own(Export::Written(_, path)) => format!("Download {path}"),
        };
        html! { <button class="link" onclick={on_download.reform(move |_| self.clone())}>{label}</button> }
    }

    /// Returns what there is to say about the file.
    pub(super) fn save<S: Layout>(self, bench: &Bench<S>) -> Result<Option<String>, JsValue> {
        #[derive(Serialize)]
        struct Run<'a> {
            steps: &'a [Step],
        }
        let (id, session) = (bench.subject.id(), bench.session.as_ref());
        match (self, session) {
            (Download::Run, _) => {
                let steps = session.map_or(&[][..], Session::steps);
                let json = serde_json::to_string(&Run { steps }).map_err(JsError::from)?;
                save(&format!("{id}-run.json"), json.as_bytes())?;
            }
            (Download::Capture, Some(session)) => {
                let capture = session.cluster().capture();
                save(&format!("{id}.pcap"), &capture)?;
                let omitted =
                    Some(capture.omitted).filter(|&count| count > 0).map(|it| counted(it, "packet"));
                return Ok(omitted.map(|omitted| format!("The capture leaves out the first {omitted}.")));
            }
            (Download::Capture, None) => {}
            (Download::Own(export), _) => {
                S::export(bench, &export).map_or(Ok(()), |(name, bytes)| save(&name, &bytes))?;
            }
        }
        Ok(None)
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
