//! A task, as a component uses it.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::{Job, SubnetTask, Update};

pub(crate) struct Outcome {
    /// The latest task that has ended, which may be an earlier one, and its result.
    pub last: Option<Rc<(SubnetTask, Update)>>,
    pub is_busy: bool,
}

/// Starts `task` once it has stayed the same for `delay` milliseconds. Changing it cancels the one before.
#[hook]
pub(crate) fn use_job(task: Option<SubnetTask>, delay: u32) -> Outcome {
    let last = use_state(|| None::<Rc<(SubnetTask, Update)>>);
    let pending = task.filter(|task| last.as_ref().is_none_or(|last| last.0 != *task));
    let outcome = Outcome { last: Option::clone(&last), is_busy: pending.is_some() };
    let (delay, last) = (if last.is_some() { delay } else { 0 }, last.setter());
    use_delayed_job(pending, delay, Job::subnet, move |task, update| last.set(Some(Rc::new((task, update)))));
    outcome
}

/// The same for any kind of task. `on_end` gets it with its last update.
#[hook]
pub(crate) fn use_delayed_job<T, Start, End>(task: Option<T>, delay: u32, start: Start, on_end: End)
where
    T: Clone + PartialEq + 'static,
    Start: FnOnce(T, Callback<Update>) -> Job + 'static,
    End: Fn(T, Update) + 'static,
{
    use_effect_with(task, move |task| {
        let job = Rc::new(RefCell::new(None));
        let timer = task.clone().map(|task| {
            let (job, key) = (job.clone(), task.clone());
            let on_update = Callback::from(move |update: Update| {
                if update.is_final() {
                    on_end(key.clone(), update);
                }
            });
            Timeout::new(delay, move || *job.borrow_mut() = Some(start(task, on_update)))
        });
        move || drop((timer, job.take()))
    });
}
