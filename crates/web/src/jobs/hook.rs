//! A task on a subnet, as a component uses it.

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
    use_effect_with(pending, move |task| {
        let job = Rc::new(RefCell::new(None));
        let timer = task.clone().map(|task| {
            let (job, key) = (job.clone(), task.clone());
            let on_update = Callback::from(move |update: Update| {
                if update.is_final() {
                    last.set(Some(Rc::new((key.clone(), update))));
                }
            });
            Timeout::new(delay, move || *job.borrow_mut() = Some(Job::subnet(task, on_update)))
        });
        move || drop((timer, job.take()))
    });
    outcome
}
