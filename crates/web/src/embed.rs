//! The inside of `<rdma-lab>`. `embed.js` owns the element, and mounts this in its shadow root.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use engine::Lesson;
use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::AppHandle;
use yew::prelude::*;

use crate::markdown::sentence;
use crate::model::Action;
use crate::model::commands::Command;
use crate::model::course::Course;
use crate::model::news::News;
use crate::model::sandbox::opening::Opened;
use crate::model::sandbox::project::{Kind, Project};
use crate::model::sandbox::{Examples, Sandbox, Settings};
use crate::model::trim::Trim;
use crate::model::visit::{Code, Shown, ShownLesson, ShownProgram, Visit};
use crate::outside::fetch::{self, Failure};
use crate::outside::opening::{self, Material};
use crate::outside::store::use_storage;
use crate::outside::use_loaded;
use crate::workbench::{Layout, Message, Remote, Shared, Workbench};

/// The element's attributes, with its `=text` and the `=identity` under which a reader's edits are kept.
#[derive(PartialEq)]
struct Attributes(BTreeMap<String, String>);

impl Attributes {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn step(&self) -> Result<Option<u64>, Failure> {
        let parse = |text: &str| {
            text.trim().parse().or(Err(refused(format!("`step` is a whole number, and not `{text}`."))))
        };
        self.get("step").map(parse).transpose()
    }

    fn lesson(&self, lesson: &Lesson) -> Result<ShownLesson, Failure> {
        let mut shown = ShownLesson { id: lesson.about().id.clone(), ..ShownLesson::default() };
        if let Some(act) = self.get("act") {
            let ids: Vec<&str> = lesson.acts().iter().map(|act| act.id.as_str()).collect();
            let numbered = || ids.get(act.parse::<usize>().ok()?.checked_sub(1)?);
            let found = ids.iter().find(|id| **id == act).or_else(numbered);
            let unknown = || refused(format!("There is no act `{act}`: the lesson has {}.", ids.join(", ")));
            shown.act = (*found.ok_or_else(unknown)?).into();
        }
        let variant = self.get("variant").map_or(Ok(&lesson.variants()[0]), |name| lesson.find_variant(name));
        let variant = variant.map_err(|why| refused(format!("In `variant`, {why}.")))?;
        let code = Code { variant: variant.name.clone(), text: lesson.variant_text(variant).into() };
        shown.code.insert(variant.replaces.clone(), code);
        Ok(shown)
    }

    fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = Settings::default();
        if let Some(link) = self.get("link") {
            settings.link =
                link.to_lowercase().parse().map_err(|why| refused(format!("In `link`: {why}.")))?;
        }
        if let Some(device) = self.get("device") {
            settings.device =
                device.to_lowercase().parse().map_err(|why| refused(format!("In `device`: {why}.")))?;
        }
        Ok(settings)
    }

    async fn program(&self, addresses: &[&str]) -> Result<ShownProgram, Failure> {
        let mut shown = match self.get("example") {
            Some(id) => fetch::programs("examples", Some(id)).await?.first(),
            None => {
                let mut files = opening::files_at(addresses).await?;
                if !files.iter().any(|file| Kind::of(&file.path) == Kind::Unit) {
                    let text = self.get("=text").filter(|text| !text.trim().is_empty());
                    let text = text.ok_or(refused("Give it a `lesson`, a `src` or some C to run.".into()))?;
                    files.push(Opened { path: "main.c".into(), bytes: Ok(text.into()) });
                }
                let project = Project::of_files(files, self.get("hosts")).map_err(refused)?;
                ShownProgram { title: "The author's".into(), project, ..ShownProgram::default() }
            }
        };
        shown.settings = self.settings()?;
        Ok(shown)
    }

    async fn open(&self) -> Result<(Material, Rc<Visit>, Trim), Failure> {
        let lines = self.get("hide-lines").unwrap_or("");
        let trim = Trim::parse(self.get("panels"), lines, self.get("readonly").is_some()).map_err(refused)?;
        let step = self.step()?;
        if let Some(code) = self.get("share") {
            let code = code.rsplit('/').next().unwrap_or(code);
            let mut visit =
                Visit::from_code(code).map_err(|why| refused(format!("`share` did not open. {why}")))?;
            visit.step = step.unwrap_or(visit.step);
            return Ok((opening::material_for(&visit).await?, Rc::new(visit), trim));
        }
        let addresses: Vec<&str> = self.get("src").unwrap_or("").split_whitespace().collect();
        let is_c = |address: &&str| Kind::of(address.split(['?', '#']).next().unwrap_or("")) != Kind::Data;
        let lesson = match (self.get("lesson"), &addresses[..]) {
            (Some(id), _) => Some(opening::built_in(id.trim()).await?),
            (None, [folder]) if !is_c(folder) && self.get("example").is_none() => {
                Some(opening::folder_at(folder).await?)
            }
            _ => None,
        };
        let (shown, material) = match lesson {
            Some(lesson) => {
                (Shown::Lesson(self.lesson(&lesson)?), Material::Lesson(lesson, self.get("lesson").is_some()))
            }
            None => {
                let shown = self.program(&addresses).await?;
                let examples = Rc::new(Examples::only(&shown));
                (Shown::Program(shown), Material::Programs(examples))
            }
        };
        Ok((material, Rc::new(Visit::at(shown, step.unwrap_or(0))), trim))
    }
}

fn refused(reason: String) -> Failure {
    Failure::Refused(reason)
}

#[derive(Clone, PartialEq, Properties)]
struct Props {
    attributes: Rc<Attributes>,
    on_ready: Callback<Result<Remote, String>>,
    on_news: Callback<News>,
}

#[component]
fn Embed(props: &Props) -> Html {
    let Props { attributes, on_ready, .. } = props.clone();
    let opened = use_loaded(async move || {
        let opened = fetch::of_this_release(attributes.open()).await;
        opened.inspect_err(|failure| on_ready.emit(Err(failure.reason())))
    });
    match opened.as_deref() {
        None => html! { <p class="embed-message">{"Loading the lab…"}</p> },
        Some(Err(failure)) => html! {
            <p class="embed-message bad" role="alert">
                <strong>{"This RDMA Lab demo did not open. "}</strong>{sentence(&failure.reason())}
            </p>
        },
        Some(Ok((material, visit, trim))) => {
            let (visit, trim, embed) = (Shared(visit.clone()), trim.clone(), props.clone());
            match material.clone() {
                Material::Lesson(lesson, is_built_in) => {
                    let folder = (!is_built_in).then(|| Shared(lesson.clone()));
                    html! { <Kept<Course> source={Shared(lesson)} {folder} {visit} {trim} {embed} /> }
                }
                Material::Programs(all) => {
                    html! { <Kept<Sandbox> source={Shared(all)} {visit} {trim} {embed} /> }
                }
            }
        }
    }
}

#[derive(Properties)]
struct KeptProps<S: Layout> {
    source: Shared<S::Source>,
    #[prop_or_default]
    folder: Option<Shared<Lesson>>,
    visit: Shared<Visit>,
    trim: Trim,
    embed: Props,
}

impl<S: Layout> PartialEq for KeptProps<S> {
    fn eq(&self, other: &Self) -> bool {
        self.visit == other.visit
    }
}

/// A workbench that keeps the reader's edits.
#[component]
fn Kept<S: Layout>(props: &KeptProps<S>) -> Html {
    let page = opening::page_for(&props.visit.0, props.embed.attributes.get("=identity").unwrap_or_default());
    let (restored, on_save, alert) = use_storage::<S::Saved>(&page, true);
    let restored = if props.trim.is_read_only { Rc::default() } else { restored };
    let exit = html! { <a class="button" href={fetch::own("")} target="_blank">{"More lessons"}</a> };
    html! {
        <>
            {alert}
            <Workbench<S> source={props.source.clone()} {restored} {on_save} autofocus=false {exit}
                visit={props.visit.clone()} folder={props.folder.clone()} trim={props.trim.clone()}
                on_ready={props.embed.on_ready.reform(Ok)} on_news={&props.embed.on_news} />
        </>
    }
}

/// One element's workbench.
#[wasm_bindgen]
pub struct Mounted {
    app: AppHandle<Embed>,
    remote: Rc<RefCell<Option<Remote>>>,
}

#[wasm_bindgen]
impl Mounted {
    /// `attributes` is a JSON object. `tell` is given each event as JSON: `ready` or `error` first.
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element, attributes: &str, tell: Function) -> Result<Mounted, JsError> {
        let attributes = Rc::new(Attributes(serde_json::from_str(attributes)?));
        let on_news = Callback::from(move |news: News| {
            tell.call1(&JsValue::NULL, &serde_json::to_string(&news).unwrap_or_default().into()).ok();
        });
        let remote = Rc::new(RefCell::new(None));
        let on_ready = on_news.reform({
            let remote = remote.clone();
            move |ready: Result<Remote, String>| {
                remote.replace(ready.clone().ok());
                ready.map_or_else(|message| News::Error { message }, |_| News::Ready)
            }
        });
        let app = yew::Renderer::with_root_and_props(root, Props { attributes, on_ready, on_news }).render();
        Ok(Mounted { app, remote })
    }

    /// `done` is called once the workbench stands still or plays. Any other name only waits for that.
    pub fn command(&self, name: &str, step: u32, done: Function) {
        let action = match name {
            "step" => Some(Action::Command(Command::Step)),
            "back" => Some(Action::Command(Command::Back)),
            "run" => Some(Action::Command(Command::Run)),
            "reset" => Some(Action::Command(Command::Reset)),
            "check" => Some(Action::Command(Command::Check)),
            "seek" => Some(Action::ReachStep(step as usize)),
            _ => None,
        };
        let remote = self.remote.borrow().clone().unwrap_or_default();
        action.into_iter().for_each(|action| remote.emit(Message::Act(action)));
        remote.emit(Message::WhenSettled(Callback::from(move |()| drop(done.call0(&JsValue::NULL)))));
    }

    pub fn unmount(self) {
        self.app.destroy();
    }
}
