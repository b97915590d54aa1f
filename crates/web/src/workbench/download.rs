//! The files that a run can be saved as.

use engine::view;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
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
    Text,
    /// The ladder or the swim lanes, as SVG.
    Drawing,
    /// The packets sent so far, for Wireshark.
    Capture,
    Own(Export),
}

impl Download {
    pub(super) fn button(self, on_download: &Callback<Download>) -> Html {
        let label = match &self {
            Download::Run | Download::Text | Download::Drawing => "Download run".into(),
            Download::Capture => "Download capture".into(),
            Download::Own(Export::Program) => "Download program".into(),
            Download::Own(Export::Output(_)) => "Download output".into(),
            Download::Own(Export::Written(_, path)) => format!("Download {path}"),
        };
        html! { <button class="link" onclick={on_download.reform(move |_| self.clone())}>{label}</button> }
    }

    /// Returns what there is to say about the file.
    pub(super) fn save<S: Layout>(self, bench: &Bench<S>) -> Result<Option<String>, JsValue> {
        let (id, session) = (bench.subject.id(), bench.session.as_ref());
        let export =
            |run| bench.subject.ending(run).into_iter().fold(view::Export::of(run), view::Export::ending_in);
        match (self, session) {
            (Download::Run, Some(run)) => {
                save_file(&format!("{id}-run.json"), export(run).json().as_bytes())?
            }
            (Download::Text, Some(run)) => {
                save_file(&format!("{id}-run.txt"), export(run).text().as_bytes())?
            }
            (Download::Drawing, Some(run)) => {
                save_file(&format!("{id}-run.svg"), export(run).svg().as_bytes())?
            }
            (Download::Capture, Some(session)) => {
                let capture = session.cluster().capture();
                save_file(&format!("{id}.pcap"), &capture)?;
                let omitted =
                    Some(capture.omitted).filter(|&count| count > 0).map(|it| counted(it, "packet"));
                return Ok(omitted.map(|omitted| format!("The capture leaves out the first {omitted}.")));
            }
            (Download::Own(export), _) => {
                S::export(bench, &export).map_or(Ok(()), |(name, bytes)| save_file(&name, &bytes))?;
            }
            (_, None) => return Ok(Some("There is no run to download until the code compiles.".into())),
        }
        Ok(None)
    }
}

pub(crate) fn save_file(name: &str, bytes: &[u8]) -> Result<(), JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))?;
    let address = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = gloo::utils::document().create_element("a")?.unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    Timeout::new(KEPT_MILLISECONDS, move || drop(Url::revoke_object_url(&address))).forget();
    Ok(())
}
