//! The pages around the workbench.

mod course_map;
mod desk;
mod fabric_page;
mod frame;
mod home;
mod open_page;
mod pages;
mod reference;
mod route;
mod share;
mod teach;
mod theme;
mod transfer;

use gloo::events::EventListener;
use gloo::utils::window;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use route::Route;

#[wasm_bindgen]
pub fn start_site(root: Element) {
    root.set_text_content(None);
    yew::Renderer::<Site>::with_root(root).render();
}

#[component]
fn Site() -> Html {
    let hash = use_state_eq(route::hash);
    use_effect_with((), {
        let hash = hash.setter();
        move |()| {
            let listener = EventListener::new(&window(), "hashchange", move |_| {
                hash.set(route::hash());
                window().scroll_to_with_x_and_y(0.0, 0.0);
            });
            move || drop(listener)
        }
    });
    let page = match Route::parse(&hash) {
        Route::Home => html! { <home::Home /> },
        Route::Lesson(id) => html! { <pages::LessonPage text={id} /> },
        Route::Sandbox => html! { <pages::SandboxPage /> },
        Route::Share(code) => html! { <pages::LinkPage text={code} /> },
        Route::Fabric => html! { <fabric_page::FabricPage /> },
        Route::Open => html! { <open_page::OpenPage /> },
        Route::Assignment => html! { <teach::AssignmentPage /> },
        Route::Teach => html! { <teach::TeachPage /> },
        Route::Reference => html! { <reference::ReferencePage /> },
        Route::Unknown(hash) => {
            frame::dead_end("No such page", &format!("The lab has nothing at `{hash}`."), false)
        }
    };
    // Pages read their parameters once, so another address is another page.
    html! { <><div key={hash.as_str()}>{page}</div></> }
}
