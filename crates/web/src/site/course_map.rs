//! Lessons with the learner's progress through them.

use engine::Preview;
use yew::prelude::*;

use super::frame::retry_button;
use crate::format::counted;
use crate::markdown::sentence;
use crate::model::course::Saved;
use crate::outside::fetch::{self, Course, Failure};
use crate::outside::store::{LATEST_LESSON, Store, preference};
use crate::outside::use_loaded;

pub(super) struct Catalogue {
    course: Course,
    previews: Vec<Result<Preview, Failure>>,
}

#[hook]
pub(super) fn use_catalogue() -> Option<std::rc::Rc<Result<Catalogue, Failure>>> {
    use_loaded(async || {
        fetch::of_this_release(fetch::catalogue())
            .await
            .map(|(course, previews)| Catalogue { course, previews })
    })
}

pub(super) struct Entry<'a> {
    pub id: &'a str,
    /// Its place in the whole course, from 1.
    pub number: usize,
    pub preview: &'a Result<Preview, Failure>,
    store: Store<Saved>,
}

impl Catalogue {
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let lessons = self.course.lessons.iter().zip(&self.previews).zip(1..);
        lessons
            .map(|((id, preview), number)| Entry {
                id,
                number,
                preview,
                store: Store::open(&format!("lesson/{id}")),
            })
            .collect()
    }

    /// Each track's title, summary and lessons.
    pub fn tracks(&self) -> Vec<(&str, &str, Vec<Entry<'_>>)> {
        let mut tracks: Vec<(&str, &str, Vec<Entry>)> = Vec::new();
        for entry in self.entries() {
            match (self.course.tracks.iter().find(|track| track.from == entry.id), tracks.last_mut()) {
                (Some(track), _) => tracks.push((&track.title, &track.summary, vec![entry])),
                (None, Some((.., entries))) => entries.push(entry),
                (None, None) => tracks.push(("Lessons", "", vec![entry])),
            }
        }
        tracks
    }
}

impl Entry<'_> {
    fn is_started(&self) -> bool {
        self.store.work.act_count > 0
    }

    fn is_done(&self) -> bool {
        self.is_started() && self.store.work.acts_done >= self.store.work.act_count
    }
}

/// "7 lessons · 1 h 5 min · 2 done".
pub(super) fn tally(entries: &[Entry]) -> String {
    let minutes: u32 = entries.iter().flat_map(|entry| entry.preview).map(|preview| preview.minutes).sum();
    let time = if minutes < 60 {
        format!("{minutes} min")
    } else {
        format!("{} h {} min", minutes / 60, minutes % 60)
    };
    let done = entries.iter().filter(|entry| entry.is_done()).count();
    let done = if done > 0 { format!(" · {done} done") } else { String::new() };
    format!("{} · {time}{done}", counted(entries.len() as u64, "lesson"))
}

/// Leads to the latest lesson, or else to the next that is not done. `query` goes on its address.
pub(super) fn continue_button(entries: &[Entry], query: &str) -> Html {
    let latest = preference(LATEST_LESSON).and_then(|id| entries.iter().position(|entry| entry.id == id));
    let (before, after) = entries.split_at(latest.unwrap_or(0));
    let next = after
        .iter()
        .chain(before)
        .filter(|entry| !entry.is_done())
        .find_map(|entry| Some((entry, entry.preview.as_ref().ok()?)));
    let Some((entry, preview)) = next else {
        return html! { if entries.iter().any(Entry::is_done) { <strong class="complete">{"✓ You have finished every lesson"}</strong> } };
    };
    let verb = if latest.is_some() || entries.iter().any(Entry::is_started) { "Continue" } else { "Start" };
    html! {
        <a class="button primary large" href={format!("#/lesson/{}/{query}", entry.id)}>
            {format!("{verb}: {}", preview.title)}<span aria-hidden="true">{"→"}</span>
        </a>
    }
}

pub(super) fn cards(entries: &[Entry], query: &str) -> Html {
    html! { <div class="cards">for entry in entries { {card(entry, query)} }</div> }
}

fn card(entry: &Entry, query: &str) -> Html {
    let preview = match entry.preview {
        Ok(preview) => preview,
        Err(failure) => return failed(&format!("The lesson {} did not load", entry.id), failure),
    };
    let work = &entry.store.work;
    let has_bad_record = entry.store.trouble.is_some_and(|trouble| trouble.can_overwrite());
    html! {
        <a class="card" href={format!("#/lesson/{}{query}", entry.id)}>
            <span class={classes!("tick", entry.is_done().then_some("done"))} aria-hidden="true">
                {if entry.is_done() { "✓".into() } else { entry.number.to_string() }}
            </span>
            <h3>{&preview.title}</h3>
            <p>{sentence(&preview.summary)}</p>
            <span class="row muted">
                {format!("{} · {} min", preview.topic, preview.minutes)}
                if has_bad_record {
                    <span class="done">{"Its record cannot be read"}</span>
                } else if entry.is_started() {
                    <span class="done">
                        <progress aria-hidden="true" max={work.act_count.to_string()} value={work.acts_done.to_string()} />
                        {format!("{} of {} acts", work.acts_done, work.act_count)}
                    </span>
                }
            </span>
        </a>
    }
}

pub(super) fn failed(title: &str, failure: &Failure) -> Html {
    html! {
        <div class="card" role="alert">
            <h3>{title}</h3>
            <p>{sentence(&failure.reason())}</p>
            <span class="row">{retry_button()}</span>
        </div>
    }
}
