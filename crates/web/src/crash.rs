//! Leaves evidence with `crash.js`, which can still make a link of it when the WebAssembly has stopped.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use engine::Lesson;
use wasm_bindgen::prelude::*;

use crate::model::visit::trail::{Clue, Witness};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Reporter;

    /// Both are JSON. There are no deeds yet if the code is about to start.
    #[wasm_bindgen(method)]
    fn note(this: &Reporter, visit: &JsValue, deeds: Option<String>);

    #[wasm_bindgen(method)]
    fn forget(this: &Reporter, visit: &JsValue);

    #[wasm_bindgen(method)]
    fn crashed(this: &Reporter, reason: &str);

    /// Gives a function that reports a search's crash, with the evidence as it is now.
    #[wasm_bindgen(method, js_name = watchSearch)]
    fn watch_search(this: &Reporter) -> js_sys::Function;

    #[wasm_bindgen(method, js_name = takeCaution)]
    fn take_caution(this: &Reporter) -> bool;
}

thread_local!(static REPORTER: OnceCell<Reporter> = const { OnceCell::new() });

fn reporter() -> Option<Reporter> {
    REPORTER.with(|slot| slot.get().cloned())
}

pub(super) fn report_to(reporter: Reporter) {
    REPORTER.with(|slot| slot.set(reporter).ok());
    on_panic(|reason| self::reporter().iter().for_each(|reporter| reporter.crashed(reason)));
}

pub(crate) fn on_panic(tell: fn(&str)) {
    // Yew would replace a hook that it was not given.
    yew::set_custom_panic_hook(Box::new(move |panic| {
        let reason = panic.to_string();
        web_sys::console::error_1(&reason.as_str().into());
        tell(&reason);
    }));
}

/// The visit that a workbench last noted. It explains no crash once that workbench has gone.
struct Noted(RefCell<JsValue>);

impl Drop for Noted {
    fn drop(&mut self) {
        reporter().inspect(|reporter| reporter.forget(self.0.get_mut()));
    }
}

/// `folder` is a lesson that is not built in.
pub(crate) fn witness(folder: Option<Rc<Lesson>>) -> Witness {
    let noted = Noted(RefCell::new(JsValue::NULL));
    Rc::new(move |clue| {
        let Noted(last_visit) = &noted;
        let deeds = match clue {
            Clue::Visit(visit) => {
                last_visit.replace(visit.clone().with_folder(folder.as_deref()).to_json().into());
                None
            }
            Clue::Deeds(deeds) => serde_json::to_string(deeds).ok(),
        };
        reporter().inspect(|reporter| reporter.note(&last_visit.borrow(), deeds));
    })
}

/// Gives the way to report that the search which starts now has crashed.
pub(crate) fn watch_search() -> impl Fn(&JsValue) {
    let report = reporter().map(|reporter| reporter.watch_search());
    move |reason| drop(report.as_ref().map(|report| report.call1(&JsValue::NULL, reason)))
}

/// Whether the last load of this address crashed while it started some code. It is true only once.
pub(crate) fn take_caution() -> bool {
    reporter().is_some_and(|reporter| reporter.take_caution())
}
