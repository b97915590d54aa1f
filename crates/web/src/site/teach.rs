//! An instructor's link to chosen lessons: making one, and opening it.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::course_map::{cards, continue_button, tally, use_catalogue};
use super::frame::{dead_end, failed, header, waiting};
use super::route::Assignment;
use super::share::Copyable;
use super::transfer::Transfer;
use crate::markdown::sentence;
use crate::outside::fetch::own;

#[component]
pub(super) fn TeachPage() -> Html {
    let (catalogue, title, chosen) = (use_catalogue(), use_state(String::new), use_state(Vec::<String>::new));
    let catalogue = match catalogue.as_deref() {
        None => return waiting("Loading the lessons…"),
        Some(Err(failure)) => return failed("The lessons did not load", failure),
        Some(Ok(catalogue)) => catalogue,
    };
    let toggle = |id: &str| {
        let (chosen, id) = (chosen.clone(), id.to_owned());
        move |_| {
            let others = chosen.iter().filter(|other| **other != id).cloned();
            chosen.set(others.chain((!chosen.contains(&id)).then(|| id.clone())).collect());
        }
    };
    let mut entries = catalogue.entries();
    entries.retain(|entry| chosen.iter().any(|id| id == entry.id));
    let lessons = entries.iter().map(|entry| entry.id.to_owned()).collect();
    let link = own(&format!("#/assignment{}", Assignment { title: title.trim().into(), lessons }.query()));
    let oninput = {
        let title = title.setter();
        move |event: InputEvent| title.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <>
            {header(Some("Teach"))}
            <main class="page">
                <h1>{"Assign lessons"}</h1>
                <p class="lead">{sentence("Choose lessons and send the link. Learners hand back a file, and \
                    `rdmalab grade FILES` checks their code again and writes a CSV.")}</p>
                <div class="choices">
                    for (track, _, entries) in catalogue.tracks() {
                        <fieldset>
                            <legend>{track}</legend>
                            for (entry, preview) in entries.iter().filter_map(|entry| Some((entry, entry.preview.as_ref().ok()?))) {
                                <label>
                                    <input type="checkbox" checked={chosen.iter().any(|id| id == entry.id)} onchange={toggle(entry.id)} />
                                    <span>{&preview.title}{" "}<small>{format!("{} min", preview.minutes)}</small></span>
                                </label>
                            }
                        </fieldset>
                    }
                </div>
                <section>
                    <h2>{"The link"}</h2>
                    <label class="row">{"Title"}<input type="text" maxlength="100" placeholder="Week 1" {oninput} /></label>
                    if entries.is_empty() {
                        <p>{"Choose at least one lesson."}</p>
                    } else {
                        <p>{tally(&entries)}{". "}<a href={link.clone()} target="_blank">{"See it as a learner will"}</a></p>
                        <Copyable label="Link" verb="Copy link" text={link} />
                    }
                </section>
            </main>
        </>
    }
}

#[component]
pub(super) fn AssignmentPage() -> Html {
    let (catalogue, redraw) = (use_catalogue(), use_force_update());
    let Some(assignment) = Assignment::current().filter(|assignment| !assignment.lessons.is_empty()) else {
        return dead_end(
            "No lessons are assigned",
            "The link names no lessons. It may have been cut short.",
            false,
        );
    };
    let mut entries = match catalogue.as_deref() {
        None => return waiting("Loading the lessons…"),
        Some(Err(failure)) => return failed("The lessons did not load", failure),
        Some(Ok(catalogue)) => catalogue.entries(),
    };
    let place = |id: &str| assignment.lessons.iter().position(|assigned| assigned == id);
    entries.retain(|entry| place(entry.id).is_some());
    entries.sort_by_key(|entry| place(entry.id));
    let unknown: Vec<&str> = assignment
        .lessons
        .iter()
        .map(String::as_str)
        .filter(|id| entries.iter().all(|entry| entry.id != *id))
        .collect();
    let query = assignment.query();
    html! {
        <>
            {header(Some("Assignment"))}
            <main class="page">
                <h1>{if assignment.title.is_empty() { "Your assignment" } else { &assignment.title }}</h1>
                <p class="lead">{tally(&entries)}</p>
                if !unknown.is_empty() {
                    <p class="banner" role="alert">{format!("This lab has no lesson called {}. Tell your instructor.", unknown.join(" or "))}</p>
                }
                <p>{continue_button(&entries, &query)}</p>
                <section aria-label="Lessons"><h2 class="spoken">{"Lessons"}</h2>{cards(&entries, &query)}</section>
                <Transfer heading="Hand in" on_import={move |()| redraw.force_update()} />
            </main>
        </>
    }
}
