//! What a workbench needs from beyond itself: the lab's files, and somewhere to keep work.

pub(crate) mod fetch;
pub(crate) mod opening;
pub(crate) mod store;

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::crash;

/// Called once by `loader.js`. `root` is the lab's folder.
#[wasm_bindgen]
pub fn prepare(root: String, release: String, reporter: crash::Reporter) {
    fetch::set_home(root, release);
    crash::report_to(reporter);
}

/// The result of a future that is started once.
#[hook]
pub(crate) fn use_loaded<T, F, Load>(load: Load) -> Option<Rc<T>>
where
    T: 'static,
    F: Future<Output = T> + 'static,
    Load: FnOnce() -> F + 'static,
{
    let loaded = use_state(|| None);
    let setter = loaded.setter();
    use_effect_with((), move |()| spawn_local(async move { setter.set(Some(Rc::new(load().await))) }));
    Option::clone(&loaded)
}
