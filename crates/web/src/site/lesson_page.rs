//! Fetches a lesson and opens its workbench.

use std::rc::Rc;

use yew::platform::spawn_local;
use yew::prelude::*;

use super::desk::Desk;
use super::fetch::{self, Failure};
use super::{header, message};
use crate::model::course::Course;
use crate::workbench::Shared;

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

    let lesson = fetched.as_ref().and_then(|result| result.as_ref().ok());
    let body = match &*fetched {
        None => html! { <main class="message"><p>{"Loading the lesson…"}</p></main> },
        Some(Err(Failure::Missing(_))) => {
            message("No such lesson", &format!("The lab has no lesson called `{}`.", props.id), false)
        }
        Some(Err(failure)) => message("The lesson did not load", &failure.reason(), true),
        Some(Ok(lesson)) => html! {
            <Desk<Course> page={format!("lesson/{}", props.id)} source={Shared(lesson.clone())} />
        },
    };
    html! { <>{header(lesson.map(|lesson| lesson.about().topic.as_str()))}{body}</> }
}
