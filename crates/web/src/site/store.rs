//! One lesson's record, or the sandbox's, in localStorage. A record that this tab did not read or write is never
//! replaced without asking.

use web_sys::Storage;

use crate::model::record::{Record, Unreadable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trouble {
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

pub(super) struct Store<Saved> {
    key: String,
    /// The record as this tab last saw it.
    known: Option<String>,
    pub work: Saved,
    pub trouble: Option<Trouble>,
}

pub(super) fn local_storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok().flatten()
}

impl<Saved: Record> Store<Saved> {
    /// `page` is its route, such as "lesson/some-id".
    pub fn open(page: &str) -> Self {
        let key = format!("rdma-lab/{page}");
        let mut store = Store { key, known: None, work: Saved::default(), trouble: None };
        store.trouble = store.load().err();
        store
    }

    pub fn save(&mut self, work: Saved) {
        self.work = work;
        if !self.trouble.is_some_and(Trouble::can_overwrite) {
            self.trouble = match self.read() {
                Ok(Some(record)) if Some(&record) != self.known.as_ref() => Some(Trouble::ChangedElsewhere),
                _ => self.write().err(),
            };
        }
    }

    pub fn overwrite(&mut self) {
        self.known = self.read().ok().flatten();
        self.trouble = self.write().err();
    }

    fn load(&mut self) -> Result<(), Trouble> {
        self.known = self.read()?;
        if let Some(record) = &self.known {
            self.work = Saved::parse(record).map_err(|unreadable| match unreadable {
                Unreadable::Damaged => Trouble::Damaged,
                Unreadable::Newer => Trouble::Newer,
            })?;
        }
        Ok(())
    }

    fn read(&self) -> Result<Option<String>, Trouble> {
        local_storage().and_then(|storage| storage.get_item(&self.key).ok()).ok_or(Trouble::Blocked)
    }

    fn write(&mut self) -> Result<(), Trouble> {
        let record = self.work.to_json();
        local_storage().ok_or(Trouble::Blocked)?.set_item(&self.key, &record).or(Err(Trouble::Full))?;
        self.known = Some(record);
        Ok(())
    }
}
