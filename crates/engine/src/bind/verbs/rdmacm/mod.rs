//! librdmacm for C programs. The kernel's half is `cm::Identifiers`.

pub(super) mod address;
pub(super) mod connect;
pub(super) mod events;
pub(super) mod ids;
pub(super) mod names;
mod sockaddr;

use std::collections::BTreeMap;

use cvm::{Fault, FaultKind};

use super::handles::Handle as Pointer;
use super::layout::{Field, rdma_cm_id};
use super::verb::{Failure, Verb};
use crate::aside::{Aside, Site};
use crate::cm::{Handle, Identifier, Refused};
use crate::errno::EBADF;
use crate::verbs::QpId;

/// What the library keeps for the process.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Library {
    pub ids: BTreeMap<Handle, Known>,
    /// Every id shares one context and one default PD, which last as long as the process.
    pub(super) context: u64,
    pub(super) pd: u64,
    /// The events that have been taken and not acknowledged, by address.
    owed: Aside<BTreeMap<u64, Owed>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Owed {
    pub debtor: Handle,
    pub name: &'static str,
    pub site: Option<Site>,
    /// A synchronous id took it, and acknowledges it by itself.
    pub is_the_librarys: bool,
}

impl Library {
    pub fn owed(&self) -> impl Iterator<Item = &Owed> {
        self.owed.0.values()
    }
}

/// The library's half of an id.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Known {
    address: u64,
    /// It has a channel of its own, on which each call waits for its outcome.
    is_synchronous: bool,
    /// Its QP could not be made ready. The events that follow are not passed on.
    has_failed: bool,
    /// Events that have been taken and not acknowledged.
    pub unacknowledged: u32,
}

impl From<Refused> for Failure {
    fn from((errno, reason): Refused) -> Failure {
        Failure::Errno(errno, reason)
    }
}

impl Verb<'_, '_, '_> {
    /// What the library gave out at `address`, as `pick` reads it.
    fn given_out<T>(
        &self,
        address: u64,
        what: &str,
        kind: &str,
        pick: impl FnOnce(Pointer) -> Option<T>,
    ) -> Result<T, Fault> {
        self.check_pointer(what, address, 1, false)?;
        self.context.handles().get(address).and_then(pick).ok_or_else(|| {
            let problem =
                format!("`{what}` is not {kind} that the library made; a copy of one does not count");
            self.fault(FaultKind::Memory, problem)
        })
    }

    /// The id in the first argument, which may have lost its channel.
    fn any_id(&self) -> Result<Handle, Fault> {
        self.given_out(self.call.arg(0)?, "id", "an id", |pointer| match pointer {
            Pointer::CmId(id) => Some(id),
            _ => None,
        })
    }

    /// The id in the first argument.
    fn id(&self) -> Result<Handle, Failure> {
        let id = self.any_id()?;
        self.identifier(id).map(|_| id)
    }

    fn identifier(&self, id: Handle) -> Result<&Identifier, Failure> {
        let gone = || Failure::Errno(EBADF, format!("the event channel of {id} has been destroyed"));
        self.context.stack.identifiers.ids.get(&id).ok_or_else(gone)
    }

    fn change(&mut self, id: Handle, change: impl FnOnce(&mut Identifier)) {
        self.context.identifiers().ids.entry(id).and_modify(change);
    }

    /// The descriptor of the event channel at `address`.
    fn channel_at(&self, address: u64) -> Result<u32, Fault> {
        self.given_out(address, "channel", "an event channel", |pointer| match pointer {
            Pointer::CmChannel(descriptor) => Some(descriptor),
            _ => None,
        })
    }

    fn known(&self, id: Handle) -> Known {
        self.context.handles().rdma_cm.ids.get(&id).cloned().unwrap_or_default()
    }

    fn learn(&mut self, id: Handle, change: impl FnOnce(&mut Known)) {
        self.context.handles_mut().rdma_cm.ids.entry(id).and_modify(change);
    }

    /// A pointer in the structure of `id`.
    fn member(&self, id: Handle, field: Field) -> Result<u64, Fault> {
        self.input_at(self.known(id).address, "id", rdma_cm_id::LAYOUT)?.get(field)
    }

    fn store(&mut self, id: Handle, field: Field, bytes: &[u8]) -> Result<(), Fault> {
        let address = self.known(id).address + u64::from(field.offset);
        self.call.memory_mut().write(address, &bytes[..bytes.len().min(field.size.into())])
    }

    fn qp_of(&self, id: Handle) -> Result<Option<QpId>, Fault> {
        self.optional_object_at(self.member(id, rdma_cm_id::qp)?, "id->qp")
    }

    /// False when a call is entered again after waiting for its outcome.
    fn is_first_entry(&self) -> bool {
        self.call.phase() == 0
    }
}
