//! What a workbench needs from beyond itself: the lab's files, and somewhere to keep work.

pub(crate) mod fetch;
pub(crate) mod opening;
pub(crate) mod store;

use std::rc::Rc;

use js_sys::Function;
use wasm_bindgen::prelude::*;
use yew::platform::spawn_local;
use yew::prelude::*;

/// Called once by `loader.js`. `root` is the lab's folder, and `on_crash` is given a panic's message.
#[wasm_bindgen]
pub fn prepare(root: String, release: String, on_crash: Function) {
    thread_local!(static ON_CRASH: std::cell::OnceCell<Function> = const { std::cell::OnceCell::new() });
    ON_CRASH.with(|slot| slot.set(on_crash).ok());
    fetch::set_home(root, release);
    std::panic::set_hook(Box::new(|panic| {
        let reason = JsValue::from(panic.to_string());
        web_sys::console::error_1(&reason);
        ON_CRASH.with(|slot| slot.get().and_then(|on_crash| on_crash.call1(&JsValue::NULL, &reason).ok()));
    }));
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
