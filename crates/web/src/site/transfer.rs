//! Exporting and importing all of a learner's work.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::format::counted;
use crate::markdown::sentence;
use crate::model::progress;
use crate::outside::store::{LEARNER, all_records, preference, set_preference, write};
use crate::workbench::{FilePicker, save_file};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub heading: &'static str,
    pub on_import: Callback<()>,
}

fn import(text: Result<String, String>) -> Result<String, String> {
    let progress::Import { writes, mut skipped } = progress::import(&text?, &all_records())?;
    let mut written = 0;
    for (page, record) in writes {
        match write(&page, &record) {
            Ok(()) => written += 1,
            Err(_) => skipped.push((page, "this browser's storage is full or blocked")),
        }
    }
    let skipped =
        skipped.iter().map(|(page, why)| format!(" `{}` was left out, since {why}.", page.replace('`', "")));
    Ok(format!(
        "Imported {}, and kept all that was here.{}",
        counted(written, "record"),
        skipped.collect::<String>()
    ))
}

#[component]
pub(super) fn Transfer(props: &Props) -> Html {
    let name = use_state(|| preference(LEARNER).unwrap_or_default());
    let outcome = use_state(String::new);
    let oninput = {
        let name = name.setter();
        move |event: InputEvent| {
            let typed = event.target_unchecked_into::<HtmlInputElement>().value();
            set_preference(LEARNER, &typed);
            name.set(typed);
        }
    };
    let export = {
        let (name, outcome) = (name.clone(), outcome.setter());
        move |_| {
            let suffix: String = name
                .split(|it: char| !it.is_alphanumeric())
                .filter(|it| !it.is_empty())
                .flat_map(|it| ["-", it])
                .collect();
            let file = format!("rdma-lab-progress{suffix}.json");
            outcome.set(match save_file(&file, progress::export(&name, all_records()).as_bytes()) {
                Ok(()) => format!("Saved as `{file}`."),
                Err(_) => "The browser refused the download.".into(),
            });
        }
    };
    let on_pick = {
        let (outcome, on_import) = (outcome.setter(), props.on_import.clone());
        move |text| {
            outcome.set(import(text).unwrap_or_else(|why| format!("Nothing was imported: {why}.")));
            on_import.emit(());
        }
    };
    html! {
        <section class="transfer">
            <h2>{props.heading}</h2>
            <p>{"Your progress and drafts stay in this browser. Export them to keep a copy, to move to another \
                 browser, or to hand them to an instructor."}</p>
            <div class="row">
                <label class="row">{"Your name"}<input type="text" maxlength="100" value={(*name).clone()} {oninput} /></label>
                <button class="button small" onclick={export}>{"Export progress"}</button>
                <FilePicker label="Import progress" {on_pick} />
            </div>
            <p role="status" aria-label="Transfer">{sentence(&outcome)}</p>
        </section>
    }
}
