//! IP over InfiniBand in connected mode, with the rules of Linux 2.6.26.
//!
//! An [`Interface`] finds its neighbours by ARP on the broadcast group, opens an RC connection to each that it
//! sends to, and accepts one from each that sends to it. It leaves two jobs to a driver: filling a new ring
//! with buffers, and replacing a buffer when a packet has arrived. A [`Node`] does them in Rust, and a lesson
//! does them in C.

mod memory;
mod node;
mod poll;
mod receiver;
mod ring;
mod sender;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::net::Ipv4Addr;

pub(crate) use memory::{Buffer, Lane, Memory};
pub(crate) use node::{Node, Timer};
pub(crate) use poll::Polled;
pub(crate) use receiver::Stage;
pub(crate) use ring::{Mispost, RingId, Stray, piece_bytes, slot_of};

use crate::cm::{ConnectionId, Connections, Notice, Request};
use crate::shared::Shared;
use crate::verbs::{
    Access, Adapter, Completion, CqId, PdId, QpAttr, QpCaps, QpId, QpInit, QpMask, QpState, QpType, Refusal,
    Region, SrqId, Transition,
};
use crate::wire::FULL_MEMBER;
use crate::wire::ipoib::{BROADCAST_QKEY, Greeting, HardwareAddress, broadcast_mgid, service_id};

/// The bits of a `wr_id` that say what kind of request it was.
const OP_RECV: u64 = 1 << 31;
const OP_CM: u64 = 1 << 30;
/// A buffer is a head, which leaves room to align the IP header, and then whole pages.
const HEAD_BYTES: u32 = 4084;
const PAGE_BYTES: u32 = 4096;
const SEND_RING_SIZE: u32 = 64;
/// Only ARP travels as datagrams, so few buffers wait for them.
const DATAGRAM_RING_SIZE: u32 = 4;
const ARP_FRAME_BYTES: u32 = 60;

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Settings {
    pub address: Ipv4Addr,
    /// The slots of each receive ring.
    pub ring_size: u32,
    /// The pieces of each buffer, and so the SGEs of each receive.
    pub pieces: u32,
    /// Whether all connections draw on one ring, through an SRQ.
    pub has_srq: bool,
    /// The connections that it accepts without an SRQ.
    pub most_connections: u32,
}

impl Settings {
    pub const MOST_SLOTS: u32 = 8192;
    pub const MOST_PIECES: u32 = 16;

    /// Linux's defaults, on an adapter with no SRQ.
    pub fn new(address: Ipv4Addr) -> Self {
        Self { address, ring_size: 128, pieces: Self::MOST_PIECES, has_srq: false, most_connections: 128 }
    }

    pub fn buffer_bytes(&self) -> u32 {
        HEAD_BYTES + (self.pieces - 1) * PAGE_BYTES
    }
}

/// What an interface works through.
pub(crate) struct Below<'a, Owner> {
    pub adapter: &'a mut Adapter,
    pub cm: &'a mut Connections<Owner>,
    /// What the CM calls the interface.
    pub owner: Owner,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Interface {
    pub settings: Settings,
    pub memory: Shared<Memory>,
    pub lkey: u32,
    pub srq: Option<SrqId>,
    pub cq: CqId,
    /// For each slot of each ring, the buffer that the driver has put there.
    pub rings: BTreeMap<RingId, Shared<Vec<Option<Buffer>>>>,
    pub receivers: Shared<BTreeMap<QpId, receiver::Receiver>>,
    /// The REQs that no worker has taken yet.
    pub requests: VecDeque<ConnectionId>,
    /// Completions that the last poll took, and that are still to be handled.
    pub batch: VecDeque<Completion>,
    /// By source, the datagrams that have gone up the stack intact.
    pub received: BTreeMap<Ipv4Addr, u32>,
    /// The datagrams that it has been given to send.
    pub sent: u32,
    /// Nanoseconds until the next sweep for stale connections.
    pub next_sweep: Option<u64>,
    neighbours: Shared<BTreeMap<Ipv4Addr, sender::Neighbour>>,
    hardware: HardwareAddress,
    /// With its membership bit set.
    pkey: u16,
    pkey_index: u16,
    pd: PdId,
    datagrams: QpId,
    /// The datagram QP's own, which is emptied before each send.
    send_cq: CqId,
}

impl Interface {
    /// Brings an interface up in the port's first partition. With an SRQ, the driver fills
    /// [`RingId::Shared`] next.
    pub fn open(settings: Settings, adapter: &mut Adapter) -> Result<Self, Refusal> {
        let context = adapter.open_device()?;
        let pd = adapter.alloc_pd(context)?;
        let all_memory =
            Region { address: 0, length: 0u64.wrapping_sub(PAGE_BYTES.into()), access: Access::LOCAL_WRITE };
        let mr = adapter.reg_mr(pd, all_memory)?;
        let cq = adapter.create_cq(context, adapter.limits().max_cqe as i32, None, 0)?;
        let send_cq = adapter.create_cq(context, SEND_RING_SIZE as i32, None, 0)?;
        let srq = settings
            .has_srq
            .then(|| adapter.create_srq(pd, settings.ring_size, settings.pieces))
            .transpose()?;
        let cap = QpCaps {
            max_send_wr: SEND_RING_SIZE,
            max_recv_wr: DATAGRAM_RING_SIZE,
            max_send_sge: 1,
            max_recv_sge: 1,
            max_inline_data: ARP_FRAME_BYTES,
        };
        let datagrams = adapter.create_qp(pd, QpInit { send_cq, ..QpInit::new(QpType::Ud, cq, cap) })?;
        let pkey = adapter.port.query_pkey(0)? | FULL_MEMBER;
        let pkey_index = adapter.port.best_pkey_index(pkey).unwrap_or(0);
        let mut attr = QpAttr { port_num: 1, pkey_index, qkey: BROADCAST_QKEY, ..QpAttr::default() };
        for to in [QpState::Init, QpState::Rtr, QpState::Rts] {
            let needed = Transition::between(QpType::Ud, attr.qp_state, to).map(|rule| rule.required);
            attr.qp_state = to;
            adapter.modify_qp(datagrams, &attr, needed.unwrap_or_default() | QpMask::STATE)?;
        }
        adapter.attach_mcast(datagrams, broadcast_mgid(pkey));
        let gid = adapter.port.query_gid(0)?.map(|entry| entry.gid).unwrap_or_default();
        let mut interface = Self {
            settings,
            memory: Shared::default(),
            lkey: adapter.mr(mr)?.lkey,
            srq,
            cq,
            rings: srq
                .iter()
                .map(|_| (RingId::Shared, Shared::new(vec![None; settings.ring_size as usize])))
                .collect(),
            receivers: Shared::default(),
            requests: VecDeque::new(),
            batch: VecDeque::new(),
            received: BTreeMap::new(),
            sent: 0,
            next_sweep: None,
            neighbours: Shared::default(),
            hardware: HardwareAddress { takes_connections: true, qpn: datagrams.number(), gid },
            pkey,
            pkey_index,
            pd,
            datagrams,
            send_cq,
        };
        (0..DATAGRAM_RING_SIZE).try_for_each(|slot| interface.await_datagram(adapter, slot))?;
        Ok(interface)
    }

    pub fn listens_for(&self, request: &Request) -> bool {
        request.service == service_id(self.hardware.qpn)
    }

    /// Acts on the CM's news of one of its connections.
    pub fn hear<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        id: ConnectionId,
        notice: Notice,
    ) -> Result<(), Refusal> {
        match self.neighbour_on(id) {
            Some(neighbour) => self.hear_as_sender(below, neighbour, id, notice),
            None => self.hear_as_receiver(below, id, notice),
        }
    }

    fn greeting(&self) -> Vec<u8> {
        Greeting { qpn: self.hardware.qpn, receive_size: self.settings.buffer_bytes() }.bytes()
    }
}

impl<O: Copy> Below<'_, O> {
    /// Takes a connection's QP through `states`, with what the CM has learnt.
    fn move_qp(&mut self, id: ConnectionId, qp: QpId, states: &[QpState]) -> Result<(), Refusal> {
        let Some(connection) = self.cm.get(id) else { return Ok(()) };
        let mut moves = states.iter().filter_map(|&state| connection.qp_attr(state));
        moves.try_for_each(|(attr, mask)| self.adapter.modify_qp(qp, &attr, mask))
    }
}
