//! The adapter itself: its port, its open contexts and their protection domains.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::Ipv4Addr;

use super::ah::Ah;
use super::refusal::{unused, within};
use super::{
    AhId, AsyncEvent, Channel, ChannelId, ContextId, Cq, CqId, DeviceKind, EventType, Gid, Limits, LinkLayer,
    Mr, MrId, Object, PdId, Port, Qp, QpId, Refusal, Srq, SrqId, Table,
};
use crate::shared::Shared;
use crate::transport::{Activity, Agenda};

const GUID_BASE: u64 = 0x0002_c903_0000_0000;
/// The numbers below belong to management and to the driver.
const FIRST_QP_NUMBER: u32 = 0x48;
/// Stands in for the process's limit on open files, since each context and channel takes descriptors.
pub(super) const MAX_DESCRIPTORS: u32 = 1024;

/// One channel adapter with one port. Cloning is cheap: clones share what neither has changed.
#[derive(Clone, Debug, Hash)]
pub struct Adapter {
    kind: DeviceKind,
    pub(crate) guid: u64,
    pub(crate) port: Shared<Port>,
    pub(crate) contexts: Table<ContextId, Context>,
    pub(crate) pds: Table<PdId, Pd>,
    pub(crate) mrs: Table<MrId, Mr>,
    pub(crate) cqs: Table<CqId, Cq>,
    pub(crate) qps: Table<QpId, Qp>,
    pub(crate) srqs: Table<SrqId, Srq>,
    pub(crate) ahs: Table<AhId, Ah>,
    pub(crate) channels: Table<ChannelId, Channel>,
    pub(super) groups: Shared<BTreeMap<Gid, QpId>>,
    pub(crate) agenda: Agenda,
    /// The process's `RLIMIT_MEMLOCK` in bytes, and the pages that its regions count against it.
    pub(crate) locked_memory: Option<u64>,
    pub(super) pinned_pages: u64,
    /// Whether an lkey is refused in place of its rkey, and the other way round.
    pub(crate) has_strict_keys: bool,
    /// Keeps the keys of different hosts apart.
    pub(super) key_seed: u8,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Context {
    pub(crate) pds: BTreeSet<PdId>,
    pub(crate) cqs: BTreeSet<CqId>,
    pub(crate) channels: BTreeSet<ChannelId>,
    pub(crate) events: VecDeque<AsyncEvent>,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Pd {
    pub(crate) context: ContextId,
    pub(crate) users: BTreeSet<Object>,
}

impl Adapter {
    /// Ports are numbered from 1.
    pub const PORT_COUNT: u8 = 1;

    /// The adapter of a cluster's first host.
    pub fn new(kind: DeviceKind, link: LinkLayer) -> Adapter {
        Adapter::of_host(kind, link, 1)
    }

    /// The adapter of host number `host`, from 1. It has that LID, or on RoCE the address 192.0.2.`host`.
    pub fn of_host(kind: DeviceKind, link: LinkLayer, host: u8) -> Adapter {
        let guid = GUID_BASE | u64::from(host) << 8;
        let port = match link {
            LinkLayer::InfiniBand => Port::infiniband(kind.limits(), guid, host.into()),
            LinkLayer::Roce => Port::roce(kind.limits(), Ipv4Addr::new(192, 0, 2, host)),
        };
        Adapter {
            kind,
            guid,
            port: Shared::new(port),
            contexts: Table::starting_at(1),
            pds: Table::starting_at(1),
            mrs: Table::starting_at(1),
            cqs: Table::starting_at(1),
            qps: Table::starting_at(FIRST_QP_NUMBER),
            srqs: Table::starting_at(1),
            ahs: Table::starting_at(1),
            channels: Table::starting_at(1),
            groups: Shared::default(),
            agenda: Agenda::default(),
            locked_memory: None,
            pinned_pages: 0,
            has_strict_keys: false,
            key_seed: host.wrapping_sub(1).wrapping_mul(0x35),
        }
    }

    /// Gives each host QP numbers of its own, so that a program which takes its own for its peer's fails.
    pub(crate) fn number_qps_for(&mut self, host: usize) {
        self.qps = Table::starting_at(FIRST_QP_NUMBER + 0x100 * host as u32);
    }

    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    pub fn link_layer(&self) -> LinkLayer {
        self.port.link_layer
    }

    pub fn limits(&self) -> &'static Limits {
        self.kind.limits()
    }

    /// The node GUID, in host byte order.
    pub fn guid(&self) -> u64 {
        self.guid
    }

    pub fn query_port(&self, port_num: u32) -> Result<&Port, Refusal> {
        within("port_num", port_num, 1, Self::PORT_COUNT)?;
        Ok(&self.port)
    }

    pub fn open_device(&mut self) -> Result<ContextId, Refusal> {
        self.contexts.insert(MAX_DESCRIPTORS, |_| Context::default())
    }

    /// Never busy: the kernel destroys whatever the program left in the context. Returns those objects.
    pub fn close_device(&mut self, context: ContextId) -> Result<Vec<Object>, Refusal> {
        let closed = self.contexts.remove(context)?;
        let mut left = Vec::new();
        for &pd in &closed.pds {
            for &user in &self.pds.remove(pd)?.users {
                if let Some(mr) = user.id() {
                    self.unpin(mr)?;
                } else if let Some(qp) = user.id() {
                    self.qps.remove(qp)?;
                    self.agenda.forget(qp);
                } else if let Some(srq) = user.id() {
                    self.srqs.remove(srq)?;
                } else if let Some(ah) = user.id() {
                    self.ahs.remove(ah)?;
                }
                left.push(user);
            }
            left.push(pd.into());
        }
        for &cq in &closed.cqs {
            self.cqs.remove(cq)?;
            left.push(cq.into());
        }
        for &channel in &closed.channels {
            self.channels.remove(channel)?;
            left.push(channel.into());
        }
        Ok(left)
    }

    pub fn alloc_pd(&mut self, context: ContextId) -> Result<PdId, Refusal> {
        let owner = self.contexts.get_mut(context)?;
        let pd = self.pds.insert(self.kind.limits().max_pd, |_| Pd { context, users: BTreeSet::new() })?;
        owner.pds.insert(pd);
        Ok(pd)
    }

    /// Busy while any MR, QP, SRQ or AH is in the domain.
    pub fn dealloc_pd(&mut self, pd: PdId) -> Result<(), Refusal> {
        unused(pd, &self.pds.get(pd)?.users)?;
        let context = self.pds.remove(pd)?.context;
        self.contexts.get_mut(context)?.pds.remove(&pd);
        Ok(())
    }

    /// The context that a protection domain was allocated through.
    pub fn context_of(&self, pd: PdId) -> Result<ContextId, Refusal> {
        Ok(self.pds.get(pd)?.context)
    }

    /// Every live object, parents before their children.
    pub fn objects(&self) -> Vec<Object> {
        let parents = self.contexts.objects().chain(self.pds.objects()).chain(self.channels.objects());
        let queues = self.cqs.objects().chain(self.srqs.objects()).chain(self.qps.objects());
        parents.chain(self.mrs.objects()).chain(self.ahs.objects()).chain(queues).collect()
    }

    /// Programs the start of the P_Key table, as a subnet manager does. Keys past its end are left out.
    pub fn set_pkeys(&mut self, pkeys: &[u16]) {
        let port = &mut *self.port;
        port.pkeys = pkeys.iter().copied().take(port.pkey_tbl_len.into()).collect();
    }

    /// Tells every context that the link has come up or gone down.
    pub(crate) fn set_link(&mut self, is_up: bool) {
        self.port.is_active = is_up;
        let event_type = if is_up { EventType::PortActive } else { EventType::PortError };
        let event = AsyncEvent { event_type, element: None };
        self.contexts.values_mut().for_each(|context| context.events.push_back(event));
        self.agenda.record(Activity::Raised(event));
    }
}
