//! What the pointers that the library has handed out stand for.

use std::collections::BTreeMap;

use super::rdmacm;
use crate::cm;
use crate::verbs::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Handle {
    Object(Object),
    /// The object went when its context was closed, but its structure is still there.
    Orphan(Object),
    DeviceList,
    CmChannel(u32),
    CmId(cm::Handle),
    /// An event, by the id that cannot be destroyed until it is acknowledged.
    CmEvent(cm::Handle),
}

/// One process's pointers into the library. A verb goes by the pointer and never trusts the
/// structure behind it, which the program can overwrite.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Handles {
    by_address: BTreeMap<u64, Handle>,
    addresses: BTreeMap<Object, u64>,
    /// The `struct ibv_device`. As in libibverbs, it outlives every list that names it.
    pub(super) device: Option<u64>,
    /// The texts that the `_str` functions have returned.
    pub(super) strings: BTreeMap<&'static str, u64>,
    /// Events taken less events acknowledged, where that is not zero.
    debts: BTreeMap<(Object, EventKind), i64>,
    pub rdma_cm: rdmacm::Library,
}

/// The library counts the two kinds apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum EventKind {
    Completion,
    Asynchronous,
}

impl Handles {
    /// Whether the library keeps this heap block for the life of the process, so that it is no leak.
    pub(crate) fn keeps(&self, address: u64) -> bool {
        [self.rdma_cm.context, self.rdma_cm.pd].contains(&address)
            || self.device == Some(address)
            || self.strings.values().any(|&text| text == address)
    }

    /// What the structure at `address` is, and what the program should have done with it.
    pub(crate) fn describe(&self, address: u64) -> Option<(String, &'static str)> {
        Some(match self.get(address)? {
            Handle::Object(object) | Handle::Orphan(object) => (object.to_string(), "destroyed"),
            Handle::DeviceList => ("a list of devices".into(), "freed"),
            Handle::CmChannel(_) => ("an rdma_cm event channel".into(), "destroyed"),
            Handle::CmId(id) => (format!("rdma_cm {id}"), "destroyed"),
            Handle::CmEvent(id) => (format!("an event of rdma_cm {id}"), "acknowledged"),
        })
    }

    pub(crate) fn is_cm_id(&self, address: u64) -> bool {
        matches!(self.get(address), Some(Handle::CmId(_)))
    }

    /// Negative if more were acknowledged than taken, which blocks a destroy just the same.
    pub(crate) fn unacknowledged(&self, object: Object) -> Option<i64> {
        [EventKind::Completion, EventKind::Asynchronous]
            .iter()
            .find_map(|&kind| self.debts.get(&(object, kind)).copied())
    }

    /// The function that settles what is owed for `object`.
    pub(crate) fn acknowledger(&self, object: Object) -> &'static str {
        let is_completion = self.debts.contains_key(&(object, EventKind::Completion));
        if is_completion { "ibv_ack_cq_events" } else { "ibv_ack_async_event" }
    }

    pub(super) fn count_events(&mut self, object: Object, kind: EventKind, change: i64) {
        let debt = self.debts.remove(&(object, kind)).unwrap_or(0).saturating_add(change);
        self.debts.extend((debt != 0).then_some(((object, kind), debt)));
    }

    pub(super) fn get(&self, address: u64) -> Option<Handle> {
        self.by_address.get(&address).copied()
    }

    /// NULL if the object has no handle.
    pub(super) fn address_of(&self, object: Object) -> u64 {
        self.addresses.get(&object).copied().unwrap_or(0)
    }

    pub(super) fn insert(&mut self, address: u64, handle: Handle) {
        self.remove(address);
        self.by_address.insert(address, handle);
        if let Handle::Object(object) = handle {
            self.addresses.insert(object, address);
        }
    }

    pub(super) fn remove(&mut self, address: u64) {
        if let Some(Handle::Object(object)) = self.by_address.remove(&address) {
            self.addresses.remove(&object);
        }
    }

    pub(super) fn orphan(&mut self, object: Object) {
        self.debts.retain(|(owner, _), _| *owner != object);
        if let Some(address) = self.addresses.remove(&object) {
            self.by_address.insert(address, Handle::Orphan(object));
        }
    }
}
