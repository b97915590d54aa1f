//! The multicast groups that an adapter's UD QPs have joined.

use super::{Adapter, Gid, QpId};
use crate::wire::Packet;
use crate::wire::ipoib::MULTICAST_QPN;

impl Adapter {
    /// A group has at most one member on each adapter.
    pub(crate) fn attach_mcast(&mut self, qp: QpId, group: Gid) {
        self.groups.insert(group, qp);
    }

    /// The QP that takes a packet for a group.
    pub(crate) fn member_for(&self, packet: &Packet) -> Option<QpId> {
        let grh = packet.route.global().filter(|_| packet.destination_qp == MULTICAST_QPN)?;
        self.groups.get(&grh.destination).copied()
    }
}
