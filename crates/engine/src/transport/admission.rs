//! The checks that every arriving packet passes. One that fails is dropped, and its sender is not told.

use super::Problem;
use super::turn::Turn;
use crate::verbs::{QpState, QpType};
use crate::wire::ipoib::MULTICAST_QPN;
use crate::wire::{Body, Packet, Route, pkeys_match};

impl Turn<'_> {
    pub(super) fn admit(&mut self, packet: &Packet) -> Result<(), Problem> {
        let (qp, state, qp_type) = (self.id, self.qp.state(), self.qp.init.qp_type);
        let grh = packet.route.global().filter(|_| packet.destination_qp != MULTICAST_QPN);
        if let Some(grh) = grh.filter(|grh| !self.port.has_gid(grh.destination)) {
            return Err(Problem::OtherGid(grh.destination));
        }
        if packet.service != qp_type.service() {
            return Err(Problem::OtherService { qp, qp_type, sent: packet.service });
        }
        let is_ready = match state {
            QpState::Rts | QpState::Sqd => true,
            QpState::Rtr | QpState::Sqe => !packet.body.is_response(),
            QpState::Reset | QpState::Init | QpState::Err => false,
        };
        if !is_ready {
            return Err(Problem::NotReady { qp, state });
        }
        if !pkeys_match(packet.pkey, self.pkey()) {
            let port = &mut **self.port;
            port.bad_pkey_cntr = port.bad_pkey_cntr.saturating_add(1);
            return Err(Problem::PKey { qp, sent: packet.pkey, own: self.pkey() });
        }
        match packet.body {
            Body::Datagram { qkey, .. } if qkey != self.qp.attr.qkey => {
                let port = &mut **self.port;
                port.qkey_viol_cntr = port.qkey_viol_cntr.saturating_add(1);
                Err(Problem::QKey { qp, sent: qkey, own: self.qp.attr.qkey })
            }
            _ if qp_type == QpType::Ud => Ok(()),
            _ => self.admit_sender(&packet.route),
        }
    }

    /// A connected QP hears only the port that its own path leads to.
    fn admit_sender(&self, arrived: &Route) -> Result<(), Problem> {
        let own = self.port.route(&self.qp.attr.ah_attr, self.id);
        let is_peer = match (arrived, &own) {
            (Route::InfiniBand { source, .. }, Route::InfiniBand { destination, .. }) => {
                source == destination
            }
            _ => arrived.global().map(|grh| grh.source) == own.global().map(|grh| grh.destination),
        };
        if is_peer {
            return Ok(());
        }
        Err(Problem::OtherSender { qp: self.id, sender: arrived.source_text(), peer: own.destination_text() })
    }
}
