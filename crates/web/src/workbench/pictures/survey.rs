//! What the range map, the matrix and the times share: running the code many times, away from the page.

use std::collections::VecDeque;
use std::rc::Rc;

use engine::Tone;
use yew::prelude::*;

use crate::jobs::{Job, Task, Update, use_delayed_job};
use crate::workbench::Shared;
use crate::workbench::parts::tone_class;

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
    let start = move |task, on_update| Job::start(lesson, task, on_update);
    use_delayed_job(task.filter(|_| cached.is_none()), DELAY_MILLISECONDS, start, move |task, update| {
        cache.borrow_mut().truncate(CACHED_RESULTS - 1);
        cache.borrow_mut().push_front((task, update.into()));
        redraw.force_update();
    });
    cached
}

/// A tone's class, and its sign.
pub(super) fn look(tone: Tone) -> (&'static str, &'static str) {
    let sign = match tone {
        Tone::Good => "✓",
        Tone::Neutral => "–",
        Tone::Warning => "!",
        Tone::Bad => "✕",
        Tone::Strange => "?",
    };
    (tone_class(tone), sign)
}
