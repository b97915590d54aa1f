//! QP1, which belongs to the kernel. It needs no posted work: a MAD leaves as it is sent, and waits in
//! an inbox when it arrives.

use super::{Parcel, Problem, Tag};
use crate::aside::{Aside, Origin};
use crate::verbs::{Adapter, AddressVector, DatagramSource, QpId};
use crate::wire::mad::{GENERAL_QKEY, Mad};
use crate::wire::{self, Body, Packet, Service, pkeys_match};

pub(crate) const GENERAL_SERVICES: QpId = QpId(1);

/// The way to another port's QP1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MadPath {
    pub address: AddressVector,
    /// Which of this port's P_Keys the packets carry.
    pub pkey_index: u16,
}

/// A MAD that has arrived, and the way back to its sender.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Incoming {
    pub mad: Mad,
    pub from: MadPath,
    /// The call that caused it. An answer that no call asks for passes this on.
    pub origin: Origin,
}

impl Adapter {
    pub(crate) fn send_mad(&mut self, path: &MadPath, mad: &Mad, origin: Origin, is_repeat: bool) {
        let packet = Packet {
            route: self.port.route(&path.address, GENERAL_SERVICES),
            service: Service::Ud,
            pkey: self.port.query_pkey(path.pkey_index.into()).unwrap_or(0),
            destination_qp: GENERAL_SERVICES.number(),
            psn: 0,
            solicited: false,
            ack_request: false,
            body: Body::Datagram {
                qkey: GENERAL_QKEY,
                source_qp: GENERAL_SERVICES.number(),
                immediate: None,
            },
            payload: mad.0.to_vec(),
        };
        let tag = Aside(Tag { requester: None, origin, diagnosis: None });
        self.agenda.outbox.push(Parcel {
            packet,
            sender: Aside(GENERAL_SERVICES),
            is_repeat: Aside(is_repeat),
            tag,
        });
    }

    pub(crate) fn take_mad(&mut self) -> Option<Incoming> {
        self.agenda.inbox.pop_front()
    }

    /// Unlike any other QP, QP1 takes a packet that matches any entry of the P_Key table.
    pub(super) fn receive_mad(&mut self, parcel: &Parcel) -> Result<(), Problem> {
        let (packet, qp) = (&parcel.packet, GENERAL_SERVICES);
        let (Some(mad), Body::Datagram { qkey, .. }) = (Mad::of(packet), packet.body) else {
            return Err(Problem::NotAMad);
        };
        let matching = (0u16..).zip(&self.port.pkeys).filter(|(_, own)| pkeys_match(packet.pkey, **own));
        // Of two entries for one partition, the full one is the greater.
        let Some((pkey_index, _)) = matching.max_by_key(|(_, own)| **own) else {
            let port = &mut *self.port;
            port.bad_pkey_cntr = port.bad_pkey_cntr.saturating_add(1);
            return Err(Problem::PKeyTable { sent: packet.pkey, table: port.pkeys.clone() });
        };
        if qkey != GENERAL_QKEY {
            let port = &mut *self.port;
            port.qkey_viol_cntr = port.qkey_viol_cntr.saturating_add(1);
            return Err(Problem::QKey { qp, sent: qkey, own: GENERAL_QKEY });
        }
        let (slid, sl) = packet.route.source_and_level();
        let source = DatagramSource { slid, sl, ..DatagramSource::default() };
        let address =
            self.return_path(source, wire::grh_area(packet).as_ref(), 1).map_err(|_| Problem::NotAMad)?;
        self.agenda.inbox.push_back(Incoming {
            mad,
            from: MadPath { address, pkey_index },
            origin: parcel.tag.0.origin,
        });
        Ok(())
    }
}
