//! What the range map and the matrix share: running the code many times, away from the page.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use engine::Tone;
use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::jobs::{Job, Task, Update};
use crate::workbench::Shared;

const DELAY_MILLISECONDS: u32 = 250;
const CACHED_RESULTS: usize = 24;

/// The task's last update once it is known. Changing the task cancels the one before.
#[hook]
pub(super) fn use_survey(lesson: &Shared<engine::Lesson>, task: Option<Task>) -> Option<Rc<Update>> {
    let cache = use_mut_ref(VecDeque::<(Task, Rc<Update>)>::new);
    let redraw = use_force_update();
    let cached =
        cache.borrow().iter().find(|(known, _)| Some(known) == task.as_ref()).map(|(_, last)| last.clone());
    let lesson = lesson.0.clone();
    use_effect_with(task.filter(|_| cached.is_none()), move |task| {
        let job = Rc::new(RefCell::new(None));
        let timer = task.clone().map(|task| {
            let key = task.clone();
            let on_update = Callback::from(move |update: Update| {
                if update.is_final() {
                    cache.borrow_mut().truncate(CACHED_RESULTS - 1);
                    cache.borrow_mut().push_front((key.clone(), update.into()));
                    redraw.force_update();
                }
            });
            let job = job.clone();
            Timeout::new(DELAY_MILLISECONDS, move || {
                *job.borrow_mut() = Some(Job::start(lesson, task, on_update))
            })
        });
        move || drop((timer, job.take()))
    });
    cached
}

/// A tone's class, and its sign.
pub(super) fn look(tone: Tone) -> (&'static str, &'static str) {
    match tone {
        Tone::Good => ("good", "✓"),
        Tone::Neutral => ("neutral", "–"),
        Tone::Warning => ("warning", "!"),
        Tone::Bad => ("bad", "✕"),
        Tone::Strange => ("strange", "?"),
    }
}
