//! Fetches a lesson and connects its workbench to storage.

use std::rc::Rc;

use yew::platform::spawn_local;
use yew::prelude::*;

use super::fetch::{self, Failure};
use super::store::Store;
use super::{header, message};
use crate::workbench::{SharedLesson, Workbench};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub id: AttrValue,
}

#[component]
pub(super) fn LessonPage(props: &Props) -> Html {
    let fetched = use_state(|| None);
    use_effect_with(props.id.clone(), {
        let fetched = fetched.setter();
        move |id: &AttrValue| {
            let id = id.clone();
            spawn_local(async move { fetched.set(Some(fetch::lesson(&id).await.map(Rc::new))) });
        }
    });
    let store = use_mut_ref(|| Store::open(&props.id));
    let restored = use_memo((), |()| store.borrow().work.clone());
    let trouble = use_state_eq(|| store.borrow().trouble);
    let on_save = use_callback((), {
        let (store, trouble) = (store.clone(), trouble.setter());
        move |work, ()| {
            store.borrow_mut().save(work);
            trouble.set(store.borrow().trouble);
        }
    });
    let overwrite = {
        let trouble = trouble.setter();
        move |_| {
            store.borrow_mut().overwrite();
            trouble.set(store.borrow().trouble);
        }
    };

    let lesson = fetched.as_ref().and_then(|result| result.as_ref().ok());
    let body = match &*fetched {
        None => html! { <main class="message"><p>{"Loading the lesson…"}</p></main> },
        Some(Err(Failure::Missing(_))) => {
            message("No such lesson", &format!("The lab has no lesson called `{}`.", props.id), false)
        }
        Some(Err(failure)) => message("The lesson did not load", &failure.reason(), true),
        Some(Ok(lesson)) => html! {
            <main class="lesson">
                <div role="alert">
                    if let Some(trouble) = *trouble {
                        <p class="banner">
                            <span>{trouble.explanation()}</span>
                            if trouble.can_overwrite() {
                                <button class="button small" onclick={overwrite}>
                                    {"Replace it with this tab's work"}
                                </button>
                            }
                        </p>
                    }
                </div>
                <Workbench lesson={SharedLesson(lesson.clone())} {restored} {on_save} autofocus=true
                    exit={html! { <a class="button primary" href="#/">{"More lessons"}</a> }} />
            </main>
        },
    };
    html! { <>{header(lesson.map(|lesson| lesson.about().topic.as_str()))}{body}</> }
}
