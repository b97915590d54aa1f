//! A workbench that fills a page: its storage, and the masthead's buttons for it.

use std::rc::Rc;

use engine::Lesson;
use gloo::utils::window;
use yew::prelude::*;

use super::frame::Header;
use super::route::{Assignment, parameter};
use super::share::{Part, ShareDialog};
use crate::model::visit::{Shown, Visit};
use crate::outside::store::{Trouble, use_storage};
use crate::workbench::{Layout, Message, Remote, Shared, Workbench};

#[derive(Properties)]
pub(super) struct Props<S: Layout> {
    /// Names the record.
    pub page: AttrValue,
    pub place: AttrValue,
    pub source: Shared<S::Source>,
    /// Whether the subject shows no heading of its own.
    #[prop_or_default]
    pub is_headless: bool,
    #[prop_or_default]
    pub exit: Html,
    /// A lesson that is not built in, and so travels in its links.
    #[prop_or_default]
    pub folder: Option<Shared<Lesson>>,
    #[prop_or_default]
    pub visit: Option<Shared<Visit>>,
    /// Copies a visit to the reader's own work, and gives its address.
    #[prop_or_default]
    pub on_keep: Option<Callback<Shown, Result<String, Trouble>>>,
}

impl<S: Layout> PartialEq for Props<S> {
    fn eq(&self, other: &Self) -> bool {
        self.page == other.page && self.source == other.source
    }
}

#[component]
pub(super) fn Desk<S: Layout>(props: &Props<S>) -> Html {
    let (restored, on_save, alert) = use_storage::<S::Saved>(&props.page, props.visit.is_some());
    let remote = use_state(Remote::noop);
    let on_ready = use_callback(remote.setter(), |ready, remote| remote.set(ready));
    let sharing = use_state(|| None);
    // A clicked button gives the keys back to the workbench. One that was reached by Tab keeps them.
    let give_keys_back = Callback::from({
        let remote = Remote::clone(&remote);
        move |event: MouseEvent| {
            if event.detail() > 0 {
                remote.emit(Message::TakeFocus);
            }
        }
    });
    let share = |part: Part| {
        let sharing = sharing.setter();
        let show = Callback::from(move |visit: Visit| sharing.set(Some((part, Shared(Rc::new(visit))))));
        let give_keys_back = give_keys_back.clone();
        remote.reform(move |event| {
            give_keys_back.emit(event);
            Message::Describe(show.clone())
        })
    };
    let on_close = use_callback(sharing.setter(), |_, sharing| sharing.set(None));
    let is_presenting = use_state(|| parameter("present").is_some());
    let present = give_keys_back.reform({
        let is_presenting = is_presenting.clone();
        move |event| {
            is_presenting.set(!*is_presenting);
            event
        }
    });
    html! {
        <>
            <Header place={props.place.clone()}>
                if let Some(assignment) = Assignment::current() {
                    <a class="page-link assignment" href={format!("#/assignment{}", assignment.query())}>{"Assignment"}</a>
                }
                <button class="button wide-only" aria-pressed={is_presenting.to_string()} onclick={present}
                    title="Large type, for a projector">{"Present"}</button>
                <button class="button wide-only" onclick={share(Part::Export)}>{"Export"}</button>
                <button class="button wide-only" onclick={share(Part::Embed)}>{"Embed"}</button>
                <button class="button" onclick={share(Part::Link)}>{"Share"}</button>
            </Header>
            <main class={classes!("desk", is_presenting.then_some("presenting"))}>
                if props.is_headless { <h1 class="spoken">{&props.place}</h1> }
                {alert}
                if props.visit.is_some() { <VisitBanner remote={&*remote} on_keep={props.on_keep.clone()} /> }
                <Workbench<S> source={props.source.clone()} {restored} {on_save} autofocus=true
                    exit={props.exit.clone()} visit={props.visit.clone()} folder={props.folder.clone()} {on_ready} />
                if let Some((part, visit)) = Option::clone(&sharing) {
                    <ShareDialog {part} {visit} remote={&*remote} {on_close} />
                }
            </main>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct BannerProps {
    remote: Remote,
    on_keep: Option<Callback<Shown, Result<String, Trouble>>>,
}

#[component]
fn VisitBanner(props: &BannerProps) -> Html {
    let trouble = use_state(|| None);
    let onclick = props.on_keep.clone().map(|on_keep| {
        let trouble = trouble.setter();
        let keep = Callback::from(move |visit: Visit| match on_keep.emit(visit.shown) {
            Ok(address) => drop(window().location().set_hash(&address)),
            Err(why) => trouble.set(Some(why)),
        });
        props.remote.reform(move |_| Message::Describe(keep.clone()))
    });
    html! {
        <p class="banner info visiting">
            <span aria-live="polite">
                {match *trouble {
                    Some(why) => format!("Nothing was copied. {}", why.explanation()),
                    None => "This is a shared copy. What you change here is kept apart from your own work.".into(),
                }}
            </span>
            if onclick.is_some() { <button class="button small" {onclick}>{"Copy to my drafts"}</button> }
        </p>
    }
}
