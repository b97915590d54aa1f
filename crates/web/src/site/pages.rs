//! The pages that fetch something and open a workbench on it.

use std::rc::Rc;

use engine::Lesson;
use yew::prelude::*;

use super::desk::Desk;
use super::frame::{dead_end, dead_end_with, failed, waiting};
use super::route::{Assignment, hash, parameter};
use crate::model::course::{self, Course};
use crate::model::record::Record;
use crate::model::sandbox::project::MOST_FILES;
use crate::model::sandbox::{Sandbox, Work};
use crate::model::text::MAX_CHARACTERS;
use crate::model::visit::{Shown, Visit};
use crate::outside::fetch::{self, Failure};
use crate::outside::opening::{self, Material};
use crate::outside::store::{LATEST_LESSON, Store, Trouble, set_preference};
use crate::outside::use_loaded;
use crate::workbench::Shared;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub text: AttrValue,
}

#[component]
pub(super) fn LessonPage(props: &Props) -> Html {
    let id = props.text.clone();
    let loaded = use_loaded(async move || fetch::of_this_release(opening::built_in(&id)).await);
    match loaded.as_deref() {
        None => waiting("Loading the lesson…"),
        Some(Err(Failure::Refused(reason))) if reason.starts_with("The lab has no") => {
            dead_end("No such lesson", reason, false)
        }
        Some(Err(failure)) => failed("The lesson did not load", failure),
        Some(Ok(lesson)) => {
            set_preference(LATEST_LESSON, &props.text);
            lesson_desk(lesson, true)
        }
    }
}

fn page_of(lesson: &Lesson, is_built_in: bool) -> String {
    format!("{}/{}", if is_built_in { "lesson" } else { "folder" }, lesson.about().id)
}

pub(super) fn lesson_desk(lesson: &Rc<Lesson>, is_built_in: bool) -> Html {
    html! {
        <Desk<Course> page={page_of(lesson, is_built_in)} place={lesson.about().topic.clone()}
            source={Shared(lesson.clone())} folder={(!is_built_in).then(|| Shared(lesson.clone()))}
            exit={html! { <Onwards text={lesson.about().id.clone()} /> }} />
    }
}

/// Where to go from a finished lesson.
#[component]
fn Onwards(props: &Props) -> Html {
    let id = props.text.clone();
    let next = use_loaded(async move || {
        let lessons = fetch::course().await.ok()?.lessons;
        fetch::preview(lessons.iter().skip_while(|other| **other != *id).nth(1)?).await.ok()
    });
    let (href, text) = match (Assignment::current(), next.as_deref()) {
        (Some(assignment), _) => {
            (format!("#/assignment{}", assignment.query()), "Back to the assignment".into())
        }
        (None, Some(Some(next))) => (format!("#/lesson/{}", next.id), format!("Next lesson: {}", next.title)),
        (None, _) => ("#/".into(), "More lessons".into()),
    };
    html! { <a class="button primary" {href}>{text}</a> }
}

#[component]
pub(super) fn SandboxPage() -> Html {
    let run = parameter("run");
    let folder = if run.is_some() { "reference/runs" } else { "examples" };
    let loaded = use_loaded(async move || {
        let programs = fetch::of_this_release(fetch::programs(folder, run.as_deref())).await?;
        let visit = run.map(|_| Rc::new(Visit::at(Shown::Program(programs.first()), 0)));
        Ok((Rc::new(programs), visit))
    });
    match loaded.as_deref() {
        None => waiting("Loading the examples…"),
        Some(Err(failure)) => failed("The sandbox did not load", failure),
        Some(Ok((programs, Some(visit)))) => {
            visit_desk(&Material::Programs(programs.clone()), visit, &hash())
        }
        Some(Ok((programs, None))) => html! {
            <Desk<Sandbox> page="sandbox" place="Sandbox" source={Shared(programs.clone())} is_headless=true />
        },
    }
}

#[component]
pub(super) fn LinkPage(props: &Props) -> Html {
    match &*use_memo((), |()| Visit::from_code(&props.text).map(Rc::new)) {
        Ok(visit) => html! { <VisitPage visit={Shared(visit.clone())} origin={&props.text} /> },
        Err(reason) => dead_end("The link did not open", reason, false),
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct VisitProps {
    pub visit: Shared<Visit>,
    /// The link or file that it was read from.
    pub origin: AttrValue,
}

#[component]
pub(super) fn VisitPage(props: &VisitProps) -> Html {
    let visit = props.visit.0.clone();
    let loaded = use_loaded(async move || fetch::of_this_release(opening::material_for(&visit)).await);
    match loaded.as_deref() {
        None => waiting("Opening what was shared…"),
        Some(Ok(material)) => visit_desk(material, &props.visit.0, &props.origin),
        Some(Err(failure)) => {
            let can_retry = matches!(failure, Failure::Other(_));
            dead_end_with(
                "The link did not open",
                &failure.reason(),
                can_retry,
                rescued(&props.visit.0.shown),
            )
        }
    }
}

/// The code of a link whose lesson is gone.
fn rescued(shown: &Shown) -> Html {
    let Shown::Lesson(shown) = shown else { return Html::default() };
    let fits = |text: &str| text.len() <= MAX_CHARACTERS as usize;
    html! {
        for (file, code) in shown.code.iter().filter(|(_, code)| fits(&code.text)).take(MOST_FILES) {
            <h2>{"Its "}<code>{file}</code></h2>
            <pre class="rescued" tabindex="0">{&code.text}</pre>
        }
    }
}

/// Adds to the reader's own record, and returns the address at which to find it.
fn keep<Saved: Record>(page: &str, add: impl FnOnce(&mut Saved)) -> Result<String, Trouble> {
    let mut store = Store::<Saved>::open(page);
    let mut work = store.work.clone();
    add(&mut work);
    store.save(work);
    store.trouble.map_or(Ok(format!("#/{page}")), Err)
}

fn visit_desk(material: &Material, visit: &Rc<Visit>, origin: &str) -> Html {
    let (page, visit) = (opening::page_for(visit, origin), Shared(visit.clone()));
    let own = material.clone();
    let on_keep = Callback::from(move |shown: Shown| match (&own, shown) {
        (Material::Lesson(lesson, _), Shown::Lesson(shown)) => {
            keep(&page_of(lesson, true), |saved: &mut course::Saved| saved.take_code(lesson, &shown))
        }
        (_, Shown::Program(shown)) => keep("sandbox", |work: &mut Work| work.copy_program(&shown)),
        _ => Ok("#/".into()),
    });
    match material.clone() {
        Material::Lesson(lesson, is_built_in) => html! {
            <Desk<Course> {page} place={lesson.about().topic.clone()} source={Shared(lesson.clone())} {visit}
                folder={(!is_built_in).then(|| Shared(lesson.clone()))} on_keep={is_built_in.then_some(on_keep)}
                exit={html! { <a class="button primary" href="#/">{"More lessons"}</a> }} />
        },
        Material::Programs(programs) => html! {
            <Desk<Sandbox> {page} place="Shared program" source={Shared(programs)} {visit} {on_keep} is_headless=true />
        },
    }
}
