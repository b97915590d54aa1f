//! The adapter itself: its port, its open contexts and their protection domains.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::rc::Rc;

use super::refusal::{unused, within};
use super::table::Table;
use super::{
    ContextId, Cq, CqId, DeviceKind, Limits, LinkLayer, Mr, MrId, Object, ObjectSummary, PdId, Port, Qp,
    QpId, Refusal,
};

const GUID_BASE: u64 = 0x0002_c903_0000_0000;
/// The numbers below belong to management and to the driver.
const FIRST_QP_NUMBER: u32 = 0x48;
/// Stands in for the process's limit on open files, since each context takes descriptors.
const MAX_CONTEXTS: u32 = 512;

/// One channel adapter with one active port. Cloning is cheap: clones share what neither has changed.
#[derive(Clone, Debug, Hash)]
pub struct Adapter {
    kind: DeviceKind,
    guid: u64,
    pub(super) port: Rc<Port>,
    pub(super) contexts: Table<ContextId, Context>,
    pub(super) pds: Table<PdId, Pd>,
    pub(super) mrs: Table<MrId, Mr>,
    pub(super) cqs: Table<CqId, Cq>,
    pub(super) qps: Table<QpId, Qp>,
}

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Context {
    pub(super) pds: BTreeSet<PdId>,
    pub(super) cqs: BTreeSet<CqId>,
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Pd {
    pub(super) context: ContextId,
    pub(super) users: BTreeSet<Object>,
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
            LinkLayer::Roce => Port::roce(kind.limits(), guid, Ipv4Addr::new(192, 0, 2, host)),
        };
        Adapter {
            kind,
            guid,
            port: Rc::new(port),
            contexts: Table::starting_at(1),
            pds: Table::starting_at(1),
            mrs: Table::starting_at(1),
            cqs: Table::starting_at(1),
            qps: Table::starting_at(FIRST_QP_NUMBER),
        }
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
        self.contexts.insert(MAX_CONTEXTS, |_| Context::default())
    }

    /// Never busy: the kernel destroys whatever the program left in the context. Returns those objects.
    pub fn close_device(&mut self, context: ContextId) -> Result<Vec<Object>, Refusal> {
        let closed = self.contexts.remove(context)?;
        let mut left = Vec::new();
        for &pd in &closed.pds {
            for &user in &self.pds.remove(pd)?.users {
                if let Some(mr) = user.id() {
                    self.mrs.remove(mr)?;
                } else if let Some(qp) = user.id() {
                    self.qps.remove(qp)?;
                }
                left.push(user);
            }
            left.push(pd.into());
        }
        for &cq in &closed.cqs {
            self.cqs.remove(cq)?;
            left.push(cq.into());
        }
        Ok(left)
    }

    pub fn alloc_pd(&mut self, context: ContextId) -> Result<PdId, Refusal> {
        let owner = self.contexts.get_mut(context)?;
        let pd = self.pds.insert(self.kind.limits().max_pd, |_| Pd { context, users: BTreeSet::new() })?;
        owner.pds.insert(pd);
        Ok(pd)
    }

    /// Busy while any MR or QP is in the domain.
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
    pub fn objects(&self) -> Vec<ObjectSummary> {
        let mut objects = Vec::new();
        for (id, _) in self.contexts.iter() {
            objects.push(ObjectSummary::new(
                id,
                None,
                format!("{} on {}", self.limits().name, self.link_layer()),
            ));
        }
        for (id, pd) in self.pds.iter() {
            let detail = match pd.users.len() {
                0 => "empty".to_owned(),
                1 => "holds 1 object".to_owned(),
                count => format!("holds {count} objects"),
            };
            objects.push(ObjectSummary::new(id, Some(pd.context.into()), detail));
        }
        objects
            .extend(self.mrs.iter().map(|(id, mr)| ObjectSummary::new(id, Some(mr.pd.into()), mr.detail())));
        objects.extend(
            self.cqs.iter().map(|(id, cq)| ObjectSummary::new(id, Some(cq.context.into()), cq.detail())),
        );
        objects
            .extend(self.qps.iter().map(|(id, qp)| ObjectSummary::new(id, Some(qp.pd.into()), qp.detail())));
        objects
    }
}
