//! The pages around the workbench.

mod desk;
mod fabric_page;
mod fetch;
mod home;
mod lesson_page;
mod sandbox_page;
mod store;
mod theme;

use gloo::events::EventListener;
use gloo::utils::{document, window};
use yew::prelude::*;

use fabric_page::FabricPage;
use home::Home;
use lesson_page::LessonPage;
use sandbox_page::SandboxPage;
use theme::ThemeToggle;

pub(crate) fn start() {
    std::panic::set_hook(Box::new(|panic| show_crash(&panic.to_string())));
    if let Some(root) = document().get_element_by_id("site") {
        root.set_text_content(None);
        yew::Renderer::<Site>::with_root(root).render();
    }
}

/// Yew cannot draw after a panic, so the message is already in the page, hidden.
fn show_crash(reason: &str) {
    web_sys::console::error_1(&reason.into());
    if let Some(detail) = document().get_element_by_id("crash-reason") {
        detail.set_text_content(Some(reason));
    }
    if let Some(message) = document().get_element_by_id("crash") {
        message.remove_attribute("hidden").ok();
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Route {
    Home,
    Lesson(String),
    Sandbox,
    Fabric,
    Unknown(String),
}

impl Route {
    fn parse(hash: &str) -> Route {
        let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let path = hash.trim_start_matches('#').split('?').next().unwrap_or("").trim_matches('/');
        match path.split_once('/') {
            None if path.is_empty() => Route::Home,
            None if path == "sandbox" => Route::Sandbox,
            None if path == "fabric" => Route::Fabric,
            Some(("lesson", id)) if is_id(id) => Route::Lesson(id.to_owned()),
            _ => Route::Unknown(hash.to_owned()),
        }
    }

    fn current() -> Route {
        Route::parse(&window().location().hash().unwrap_or_default())
    }
}

#[component]
fn Site() -> Html {
    let route = use_state_eq(Route::current);
    use_effect_with((), {
        let route = route.setter();
        move |()| {
            let listener = EventListener::new(&window(), "hashchange", move |_| {
                route.set(Route::current());
                window().scroll_to_with_x_and_y(0.0, 0.0);
            });
            move || drop(listener)
        }
    });
    let dead_end = |title: &str, text: String| html! { <>{header(None)}{message(title, &text, false)}</> };
    match &*route {
        Route::Home => html! { <Home /> },
        Route::Lesson(id) => html! { <LessonPage key={id.as_str()} id={id.clone()} /> },
        Route::Sandbox => html! { <SandboxPage /> },
        Route::Fabric => html! { <FabricPage /> },
        Route::Unknown(hash) => dead_end("No such page", format!("The lab has nothing at `{hash}`.")),
    }
}

#[derive(PartialEq, Properties)]
struct HeaderProps {
    place: Option<AttrValue>,
}

#[component]
fn Header(props: &HeaderProps) -> Html {
    use_effect_with(props.place.clone(), |place| match place {
        Some(place) => document().set_title(&format!("{place} · RDMA Lab")),
        None => document().set_title("RDMA Lab"),
    });
    html! {
        <header class="masthead">
            <a class="brand" href="#/"><img src="icon.svg" alt="" width="20" height="20" />{"RDMA Lab"}</a>
            <span class="place">{props.place.as_ref().map(|place| format!("/ {place}"))}</span>
            if props.place.as_deref() != Some(sandbox_page::TITLE) {
                <a class="button" href="#/sandbox">{sandbox_page::TITLE}</a>
            }
            <ThemeToggle />
        </header>
    }
}

fn header(place: Option<&str>) -> Html {
    html! { <Header place={place.map(|place| AttrValue::from(place.to_owned()))} /> }
}

fn message(title: &str, text: &str, can_retry: bool) -> Html {
    html! {
        <main class="message">
            <h1>{title}</h1>
            <p role="alert">{crate::markdown::sentence(text)}</p>
            <p class="row">
                if can_retry { {retry_button()} }
                <a class="button" href="#/">{"See the lessons"}</a>
            </p>
        </main>
    }
}

fn retry_button() -> Html {
    let reload = |_| drop(window().location().reload());
    html! { <button class="button primary" onclick={reload}>{"Try again"}</button> }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_parse() {
        assert_eq!(Route::parse(""), Route::Home);
        assert_eq!(Route::parse("#/"), Route::Home);
        assert_eq!(Route::parse("#/sandbox"), Route::Sandbox);
        assert_eq!(Route::parse("#/fabric"), Route::Fabric);
        assert_eq!(Route::parse("#/lesson/a-b/"), Route::Lesson("a-b".into()));
    }

    #[test]
    fn a_lesson_id_cannot_leave_the_lessons_folder() {
        for hash in ["#/lesson/../x", "#/lesson/%2e%2e", "#/lesson/a/b", "#/lesson/"] {
            assert_eq!(Route::parse(hash), Route::Unknown(hash.into()));
        }
    }
}
