//! Opens an author's lesson, from disk or by its address, or a file that Share made.

use std::rc::Rc;

use engine::Lesson;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::frame::{failed, header, waiting};
use super::pages::{VisitPage, lesson_desk};
use super::route::parameter;
use crate::markdown::sentence;
use crate::model::sandbox::opening::Opened;
use crate::model::visit::Visit;
use crate::outside::{fetch, opening, use_loaded};
use crate::workbench::{DropZone, FilePicker, Picker, Shared};

enum Picked {
    Lesson(Rc<Lesson>),
    /// And the file's text.
    Visit(Rc<Visit>, AttrValue),
}

fn shared(text: Result<String, String>) -> Result<Picked, String> {
    let open = |text: String| Ok(Picked::Visit(Rc::new(Visit::from_file(&text)?), text.into()));
    text.map_err(|why| why + ".").and_then(open).map_err(|why| format!("The file did not open. {why}"))
}

fn read(files: Vec<Opened>) -> Result<Picked, String> {
    match &files[..] {
        [only] if only.path.ends_with(".json") => {
            shared(only.bytes.clone().and_then(|bytes| cvm::decode(&bytes)))
        }
        _ => opening::folder_of(&files).map(Picked::Lesson),
    }
}

#[component]
pub(super) fn OpenPage() -> Html {
    let address = parameter("lesson");
    let is_fetching = address.is_some();
    let fetched = use_loaded(async move || {
        fetch::of_this_release(async {
            Ok(if let Some(it) = address { Some(opening::folder_at(&it).await?) } else { None })
        })
        .await
    });
    let (picked, field) = (use_state(|| None), use_node_ref());
    let refusal = match (fetched.as_deref(), &*picked) {
        (_, Some(Ok(Picked::Lesson(lesson)))) | (Some(Ok(Some(lesson))), _) => {
            return lesson_desk(lesson, false);
        }
        (_, Some(Ok(Picked::Visit(visit, origin)))) => {
            return html! { <VisitPage visit={Shared(visit.clone())} {origin} /> };
        }
        (Some(Err(failure)), _) => return failed("The lesson did not load", failure),
        (None, _) if is_fetching => return waiting("Loading the lesson…"),
        (_, picked) => picked.as_ref().and_then(|picked: &Result<Picked, String>| picked.as_ref().err()),
    };
    let setter = picked.setter();
    let on_picked = Callback::from(move |picked| setter.set(Some(picked)));
    let onsubmit = {
        let field = field.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            let address = field.cast::<HtmlInputElement>().map(|field| field.value()).unwrap_or_default();
            gloo::utils::window()
                .location()
                .set_hash(&format!("#/open?lesson={}", js_sys::encode_uri_component(&address)))
                .ok();
        }
    };
    html! {
        <>
            {header(Some("Open"))}
            <DropZone on_drop={on_picked.reform(read)}>
                <main class="page narrow">
                    <h1>{"Open a file or lesson"}</h1>
                    <p class="lead">{"Choose one below, or drop it here. Files stay in this browser."}</p>
                    <div role="alert">if let Some(why) = refusal { <p class="banner bad"><span class="lines">{sentence(why)}</span></p> }</div>
                    <section>
                        <h2>{"A lesson from your disk"}</h2>
                        <p>{sentence("A folder with a `lesson.toml`, such as `rdmalab new` makes.")}</p>
                        <Picker label="Open folder" takes_folder=true on_pick={on_picked.reform(read)} />
                    </section>
                    <section>
                        <h2>{"A lesson on the web"}</h2>
                        <form class="row" {onsubmit}>
                            <input ref={field} type="text" required=true aria-label="Address of the lesson's folder"
                                placeholder="https://example.org/lessons/my-lesson/" />
                            <button class="button small">{"Open address"}</button>
                        </form>
                    </section>
                    <section>
                        <h2>{"A file from Share"}</h2>
                        <FilePicker label="Open file" on_pick={on_picked.reform(shared)} />
                    </section>
                </main>
            </DropZone>
        </>
    }
}
