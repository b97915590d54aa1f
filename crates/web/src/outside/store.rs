//! One lesson's record, or the sandbox's, in localStorage. A record that this tab did not read or write is never
//! replaced without asking.

use std::rc::Rc;

use web_sys::Storage;
use yew::prelude::*;

use crate::model::progress::Records;
use crate::model::record::{Record, Unreadable};

const PREFIX: &str = "rdma-lab/";
pub(crate) const THEME: &str = "theme";
pub(crate) const LATEST_LESSON: &str = "latest";
pub(crate) const LEARNER: &str = "learner";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trouble {
    Blocked,
    Full,
    Damaged,
    Newer,
    ChangedElsewhere,
}

impl Trouble {
    pub fn explanation(self) -> &'static str {
        match self {
            Trouble::Blocked => {
                "This browser blocks storage, so your work will be gone when you leave the page."
            }
            Trouble::Full => "This browser's storage is full, so your latest work is not saved.",
            Trouble::Damaged => {
                "The saved record of this page is damaged. It is left as it is, and new work is not saved."
            }
            Trouble::Newer => {
                "Your work was saved by a newer RDMA Lab. It is left as it is, and new work is not saved."
            }
            Trouble::ChangedElsewhere => {
                "Another tab has saved this page, so the work here is not saved. Reload to see that tab's."
            }
        }
    }

    /// Whether saving waits only for the learner's consent.
    pub fn can_overwrite(self) -> bool {
        !matches!(self, Trouble::Blocked | Trouble::Full)
    }
}

pub(crate) struct Store<Saved> {
    page: String,
    /// The record as this tab last saw it.
    known: Option<String>,
    pub work: Saved,
    pub trouble: Option<Trouble>,
}

fn local_storage() -> Result<Storage, Trouble> {
    gloo::utils::window().local_storage().ok().flatten().ok_or(Trouble::Blocked)
}

fn read(page: &str) -> Result<Option<String>, Trouble> {
    local_storage()?.get_item(&format!("{PREFIX}{page}")).or(Err(Trouble::Blocked))
}

pub(crate) fn write(page: &str, text: &str) -> Result<(), Trouble> {
    local_storage()?.set_item(&format!("{PREFIX}{page}"), text).or(Err(Trouble::Full))
}

pub(crate) fn preference(name: &str) -> Option<String> {
    read(name).ok().flatten()
}

/// Without storage, a preference simply lasts as long as the page.
pub(crate) fn set_preference(name: &str, value: &str) {
    write(name, value).ok();
}

pub(crate) fn all_records() -> Records {
    let Ok(storage) = local_storage() else { return Records::new() };
    let record = |index| {
        let page = storage.key(index).ok()??.strip_prefix(PREFIX)?.to_owned();
        Some((page.clone(), read(&page).ok()??))
    };
    (0..storage.length().unwrap_or(0)).filter_map(record).collect()
}

impl<Saved: Record> Store<Saved> {
    /// `page` is its route, such as "lesson/some-id".
    pub fn open(page: &str) -> Self {
        let mut store = Store { page: page.into(), known: None, work: Saved::default(), trouble: None };
        store.trouble = store.load().err();
        store
    }

    pub fn save(&mut self, work: Saved) {
        self.work = work;
        if !self.trouble.is_some_and(Trouble::can_overwrite) {
            self.trouble = match read(&self.page) {
                Ok(Some(record)) if Some(&record) != self.known.as_ref() => Some(Trouble::ChangedElsewhere),
                _ => self.write().err(),
            };
        }
    }

    pub fn overwrite(&mut self) {
        self.known = read(&self.page).ok().flatten();
        self.trouble = self.write().err();
    }

    fn load(&mut self) -> Result<(), Trouble> {
        self.known = read(&self.page)?;
        if let Some(record) = &self.known {
            self.work = Saved::parse(record).map_err(|unreadable| match unreadable {
                Unreadable::Damaged => Trouble::Damaged,
                Unreadable::Newer => Trouble::Newer,
            })?;
        }
        Ok(())
    }

    fn write(&mut self) -> Result<(), Trouble> {
        let record = self.work.to_json();
        write(&self.page, &record)?;
        self.known = Some(record);
        Ok(())
    }
}

/// What a page had stored, the way to store more, and the banner for any trouble with that. A `quiet` page
/// mentions trouble only once there is something to save.
#[hook]
pub(crate) fn use_storage<Saved>(page: &str, quiet: bool) -> (Rc<Saved>, Callback<Saved>, Html)
where
    Saved: Record,
{
    let store = use_mut_ref(|| Store::<Saved>::open(page));
    let restored = use_memo((), |()| store.borrow().work.clone());
    let trouble = use_state_eq(|| store.borrow().trouble.filter(|_| !quiet));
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
