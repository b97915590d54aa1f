//! A workbench that is connected to storage.

use std::rc::Rc;

use yew::prelude::*;

use super::store::{Store, Trouble};
use crate::model::record::Record;
use crate::workbench::{Layout, Shared, Workbench};

#[derive(Properties)]
pub(super) struct Props<S: Layout> {
    /// Names the record.
    pub page: AttrValue,
    pub source: Shared<S::Source>,
    /// For a subject that shows no heading of its own.
    #[prop_or_default]
    pub heading: Option<&'static str>,
}

impl<S: Layout> PartialEq for Props<S> {
    fn eq(&self, other: &Self) -> bool {
        self.page == other.page && self.source == other.source && self.heading == other.heading
    }
}

#[component]
pub(super) fn Desk<S: Layout>(props: &Props<S>) -> Html {
    let (restored, on_save, alert) = use_storage::<S::Saved>(&props.page);
    let exit = html! { <a class="button primary" href="#/">{"More lessons"}</a> };
    html! {
        <main class="desk">
            if let Some(heading) = props.heading { <h1 class="spoken">{heading}</h1> }
            {alert}
            <Workbench<S> source={props.source.clone()} {restored} {on_save} autofocus=true {exit} />
        </main>
    }
}

/// What a page had stored, the way to store more, and the banner for any trouble with that.
#[hook]
pub(super) fn use_storage<Saved>(page: &str) -> (Rc<Saved>, Callback<Saved>, Html)
where
    Saved: Record,
{
    let store = use_mut_ref(|| Store::<Saved>::open(page));
    let restored = use_memo((), |()| store.borrow().work.clone());
    let trouble = use_state_eq(|| store.borrow().trouble);
    let on_save = use_callback((), {
        let (store, trouble) = (store.clone(), trouble.setter());
        move |work, ()| {
            store.borrow_mut().save(work);
            trouble.set(store.borrow().trouble);
        }
    });
    let overwrite = Callback::from({
        let trouble = trouble.setter();
        move |_| {
            store.borrow_mut().overwrite();
            trouble.set(store.borrow().trouble);
        }
    });
    (restored, on_save, html! { <div role="alert">{trouble.map(|trouble| banner(trouble, overwrite))}</div> })
}

fn banner(trouble: Trouble, overwrite: Callback<MouseEvent>) -> Html {
    html! {
        <p class="banner">
            <span>{trouble.explanation()}</span>
            if trouble.can_overwrite() {
                <button class="button small" onclick={overwrite}>{"Replace it with this tab's work"}</button>
            }
        </p>
    }
}
