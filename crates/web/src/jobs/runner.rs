//! Both ends of the worker, and the fallback for pages that cannot start one.

use std::cell::{Cell, OnceCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use engine::{Lesson, Texts};
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::{Array, Date, Function};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Url, Worker, WorkerOptions, WorkerType};
use yew::Callback;
use yew::platform::{spawn_local, time::sleep};

use super::{Search, SubnetTask, Task, Update};
use crate::crash;
use crate::model::sandbox::Settings;
use crate::model::sandbox::project::Project;

const PAGE_SLICE_MILLISECONDS: f64 = 8.0;
const REPORT_MILLISECONDS: f64 = 80.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static BUNDLE_URL: String;

    #[wasm_bindgen(js_name = reportError)]
    fn report_error(reason: &str);
}

/// A task under way. Dropping it cancels the task.
pub(crate) struct Job {
    _state: Rc<State>,
}

/// All that a worker needs to know.
#[derive(Serialize, Deserialize)]
enum Request {
    Lesson(Texts, Task),
    Hunt(Box<(Project, Settings)>),
    Subnet(SubnetTask),
}

impl Request {
    fn search(&self) -> Search {
        match self {
            Request::Lesson(files, task) => match Lesson::load(files.clone()) {
                Ok(lesson) => Search::new(&Rc::new(lesson), task),
                Err(error) => Search::Refused(error.to_string()),
            },
            Request::Subnet(task) => Search::Subnet(task.clone()),
            Request::Hunt(quarry) => Search::for_bad_schedule(&quarry.0, &quarry.1),
        }
    }
}

struct State {
    request: Request,
    on_update: Callback<Update>,
    worker: OnceCell<(Worker, [EventListener; 2])>,
    worker_started: Cell<bool>,
}

impl Job {
    pub fn start(lesson: Rc<Lesson>, task: Task, on_update: Callback<Update>) -> Job {
        Job::of(Request::Lesson(lesson.files().clone(), task), on_update)
    }

    pub fn hunt(quarry: (Project, Settings), on_update: Callback<Update>) -> Job {
        Job::of(Request::Hunt(Box::new(quarry)), on_update)
    }

    pub(super) fn subnet(task: SubnetTask, on_update: Callback<Update>) -> Job {
        Job::of(Request::Subnet(task), on_update)
    }

    fn of(request: Request, on_update: Callback<Update>) -> Job {
        let state =
            Rc::new(State { request, on_update, worker: OnceCell::new(), worker_started: false.into() });
        if start_worker(&state).is_err() {
            spawn_local(run_on_page(Rc::downgrade(&state)));
        }
        Job { _state: state }
    }
}

impl State {
    fn end_worker(&self) {
        if let Some((worker, _)) = self.worker.get() {
            worker.terminate();
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.end_worker();
    }
}

fn start_worker(state: &Rc<State>) -> Result<(), JsValue> {
    let bundle = BUNDLE_URL.with(String::clone);
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let worker = Worker::new_with_options(&Url::new_with_base("worker.js", &bundle)?.href(), &options)?;

    let weak = Rc::downgrade(state);
    let on_message = EventListener::new(&worker, "message", move |event| {
        let Some(state) = weak.upgrade() else { return };
        state.worker_started.set(true);
        // The first message is null, and only says that the bundle has loaded.
        let Some(json) = event.unchecked_ref::<MessageEvent>().data().as_string() else { return };
        let update = serde_json::from_str(&json).unwrap_or_else(|error| Update::Failed(error.to_string()));
        if update.is_final() {
            state.end_worker();
        }
        state.on_update.emit(update);
    });
    let weak = Rc::downgrade(state);
    let report_crash = crash::watch_search();
    let cancelable = EventListenerOptions::enable_prevent_default();
    let on_error = EventListener::new_with_options(&worker, "error", cancelable, move |event| {
        event.prevent_default();
        let Some(state) = weak.upgrade() else { return };
        state.end_worker();
        if state.worker_started.get() {
            report_crash(&js_sys::Reflect::get(event, &"message".into()).unwrap_or_default());
            let reason = "the lab's search crashed or ran out of memory. This says nothing about your code.";
            state.on_update.emit(Update::Failed(reason.into()));
        } else {
            spawn_local(run_on_page(weak.clone()));
        }
    });

    let request = serde_json::to_string(&state.request).map_err(JsError::from)?;
    let (worker, _) = state.worker.get_or_init(|| (worker, [on_message, on_error]));
    worker.post_message(&Array::of3(&bundle.into(), &wasm_bindgen::module(), &request.into()))
}

async fn run_on_page(state: Weak<State>) {
    let mut search = None;
    loop {
        sleep(Duration::ZERO).await;
        let Some(state) = state.upgrade() else { return };
        let search = search.get_or_insert_with(|| state.request.search());
        let update = advance_for(search, PAGE_SLICE_MILLISECONDS);
        let is_final = update.is_final();
        state.on_update.emit(update);
        if is_final {
            return;
        }
    }
}

fn advance_for(search: &mut Search, milliseconds: f64) -> Update {
    let deadline = Date::now() + milliseconds;
    search.advance(|| Date::now() >= deadline)
}

/// The worker's entry point: does one task, and hands each update to `post` as JSON.
#[wasm_bindgen]
pub fn run_job(request: &str, post: &Function) -> Result<(), JsValue> {
    crash::on_panic(report_error);
    let mut search = serde_json::from_str::<Request>(request).map_err(JsError::from)?.search();
    loop {
        let update = advance_for(&mut search, REPORT_MILLISECONDS);
        post.call1(&JsValue::NULL, &serde_json::to_string(&update).map_err(JsError::from)?.into())?;
        if update.is_final() {
            return Ok(());
        }
    }
}
