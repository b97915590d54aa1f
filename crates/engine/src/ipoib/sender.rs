//! Reaching a neighbour: ARP for its address, and then a connection that carries data one way.

use std::collections::VecDeque;
use std::net::Ipv4Addr;

use super::{ARP_FRAME_BYTES, Below, Buffer, Interface, Lane, OP_CM, OP_RECV, SEND_RING_SIZE};
use crate::aside::Origin;
use crate::cm::{ConnectionId, Notice, Offer, Path};
use crate::transport::MadPath;
use crate::verbs::{
    Adapter, AddressVector, Completion, Data, GlobalRoute, Operation, QpCaps, QpId, QpInit, QpState, QpType,
    RecvRequest, Refusal, SendRequest, Sge, WcStatus,
};
use crate::wire::GRH_BYTES;
use crate::wire::ipoib::{
    Arp, BROADCAST_QKEY, Datagram, FIRST_MULTICAST_LID, Greeting, HEADER_BYTES, HardwareAddress,
    MULTICAST_QPN, broadcast_mgid, service_id,
};

/// The frames that may wait for an address or a connection. Further ones are dropped.
const MOST_WAITING: usize = 3;
/// About two seconds: one more than the packet lifetime that OpenSM reports.
const ACK_TIMEOUT: u8 = 19;
const RESPONDER_RESOURCES: u8 = 4;

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Neighbour {
    /// Its address and LID, once ARP has told them.
    known: Option<(HardwareAddress, u16)>,
    sender: Option<Sender>,
    waiting: VecDeque<Vec<u8>>,
}

#[derive(Clone, Debug, Hash)]
struct Sender {
    connection: ConnectionId,
    qp: QpId,
    /// The longest frame that the peer takes, once its REP has said.
    most_bytes: Option<u32>,
    /// The buffers of the sends that have not completed, oldest first.
    ring: VecDeque<Buffer>,
}

fn path_to(dlid: u16) -> AddressVector {
    AddressVector { dlid, port_num: 1, ..AddressVector::default() }
}

impl Interface {
    /// Sends a UDP datagram of at most [`Datagram::MOST_BYTES`]. As on any IP network, it may be dropped.
    pub fn send<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        to: Ipv4Addr,
        payload: Vec<u8>,
    ) -> Result<(), Refusal> {
        self.sent += 1;
        let datagram =
            Datagram { source: self.settings.address, destination: to, number: self.sent as u16, payload };
        let neighbour = self.neighbours.entry(to).or_default();
        if neighbour.waiting.len() < MOST_WAITING {
            neighbour.waiting.push_back(datagram.frame());
        }
        if neighbour.known.is_some() { self.advance(below, to) } else { self.resolve(below.adapter, to) }
    }

    /// Asks the broadcast group who has an IP address.
    pub fn resolve(&mut self, adapter: &mut Adapter, ip: Ipv4Addr) -> Result<(), Refusal> {
        let grh = Some(GlobalRoute { dgid: broadcast_mgid(self.pkey), ..GlobalRoute::default() });
        let path = AddressVector { grh, ..path_to(FIRST_MULTICAST_LID) };
        self.send_arp(adapter, path, MULTICAST_QPN, false, (HardwareAddress::default(), ip))
    }

    fn send_arp(
        &mut self,
        adapter: &mut Adapter,
        path: AddressVector,
        remote_qpn: u32,
        is_reply: bool,
        target: (HardwareAddress, Ipv4Addr),
    ) -> Result<(), Refusal> {
        while adapter.poll_cq(self.send_cq)?.is_some() {}
        if adapter.admit_send(self.datagrams, 0, None).is_err() {
            return Ok(());
        }
        let frame = Arp { is_reply, sender: (self.hardware, self.settings.address), target }.frame();
        let ah = adapter.create_ah(self.pd, path)?;
        let operation = Operation::Datagram { ah, remote_qpn, remote_qkey: BROADCAST_QKEY, immediate: None };
        adapter.post_send(self.datagrams, SendRequest::new(0, operation, Data::Inline(frame)))?;
        adapter.destroy_ah(ah)
    }

    pub(super) fn await_datagram(&mut self, adapter: &mut Adapter, slot: u32) -> Result<(), Refusal> {
        let address = self.memory.allocate(Lane::Datagrams, None).address();
        let sge = Sge { address, length: GRH_BYTES as u32 + ARP_FRAME_BYTES, lkey: self.lkey };
        adapter.post_recv(self.datagrams, RecvRequest::new(OP_RECV | u64::from(slot), vec![sge]))
    }

    /// Learns from an ARP message for this interface, and answers a request. Gives the message if it was one.
    pub(super) fn take_datagram<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        completion: &Completion,
    ) -> Result<Option<Arp>, Refusal> {
        // Receives complete in the order in which they were posted.
        let oldest = self.memory.live.keys().copied().find(|buffer| buffer.lane == Lane::Datagrams);
        let (Some(buffer), Some(source)) = (oldest, completion.source) else { return Ok(None) };
        let mut bytes = Vec::new();
        self.memory.read(buffer.address(), completion.byte_len, &mut bytes);
        self.memory.free(buffer, Origin::default());
        self.await_datagram(below.adapter, (completion.wr_id & !OP_RECV) as u32)?;
        let arp = bytes.get(GRH_BYTES..).and_then(Arp::read);
        let Some(arp) = arp.filter(|arp| arp.target.1 == self.settings.address) else { return Ok(None) };
        let (hardware, ip) = arp.sender;
        self.neighbours.entry(ip).or_default().known = Some((hardware, source.slid));
        if !arp.is_reply {
            self.send_arp(below.adapter, path_to(source.slid), hardware.qpn, true, arp.sender)?;
        }
        self.advance(below, ip).map(|()| Some(arp))
    }

    /// Sends what waits for a neighbour, or else asks for the connection that it waits for.
    fn advance<O: Copy>(&mut self, below: &mut Below<O>, ip: Ipv4Addr) -> Result<(), Refusal> {
        let private_data = self.greeting();
        let Some(neighbour) = self.neighbours.get_mut(&ip).filter(|own| !own.waiting.is_empty()) else {
            return Ok(());
        };
        match (&mut neighbour.sender, neighbour.known) {
            (Some(Sender { qp, most_bytes: Some(most), ring, .. }), _) => {
                for frame in neighbour.waiting.drain(..).filter(|frame| frame.len() <= *most as usize) {
                    if ring.len() < SEND_RING_SIZE as usize {
                        let buffer = self.memory.allocate(Lane::Sends, None);
                        self.memory.write(buffer.address(), &frame);
                        ring.push_back(buffer);
                        let sge =
                            Sge { address: buffer.address(), length: frame.len() as u32, lkey: self.lkey };
                        let id = OP_CM | u64::from(buffer.serial % SEND_RING_SIZE);
                        let (send, data) = (Operation::Send { immediate: None }, Data::Registered(vec![sge]));
                        below.adapter.post_send(*qp, SendRequest::new(id, send, data))?;
                    }
                }
                Ok(())
            }
            (None, Some((hardware, lid))) if hardware.takes_connections => {
                let cap = QpCaps { max_send_wr: SEND_RING_SIZE, max_send_sge: 1, ..QpCaps::default() };
                let qp = below.adapter.create_qp(self.pd, QpInit::new(QpType::Rc, self.cq, cap))?;
                let path = Path {
                    management: MadPath { address: path_to(lid), pkey_index: self.pkey_index },
                    gid: hardware.gid,
                    pkey: self.pkey,
                    mtu: below.adapter.port.active_mtu,
                    ack_timeout: ACK_TIMEOUT,
                };
                // Both retry counts stay 0: a lost packet ends the connection.
                let offer = Offer {
                    qpn: qp.number(),
                    responder_resources: RESPONDER_RESOURCES,
                    has_srq: self.srq.is_some(),
                    private_data,
                    starts_at_zero: true,
                    ..Offer::default()
                };
                let service = service_id(hardware.qpn);
                let connection =
                    below.cm.connect(below.adapter, below.owner, service, path, offer, Origin::default());
                neighbour.sender = Some(Sender { connection, qp, most_bytes: None, ring: VecDeque::new() });
                below.move_qp(connection, qp, &[QpState::Init])
            }
            _ => Ok(()),
        }
    }

    fn neighbour_with(&self, fits: impl Fn(&Sender) -> bool) -> Option<Ipv4Addr> {
        self.neighbours.iter().find(|(_, own)| own.sender.as_ref().is_some_and(&fits)).map(|(&ip, _)| ip)
    }

    pub(super) fn neighbour_on(&self, id: ConnectionId) -> Option<Ipv4Addr> {
        self.neighbour_with(|sender| sender.connection == id)
    }

    fn sender_mut(&mut self, ip: Ipv4Addr) -> Option<&mut Sender> {
        self.neighbours.get_mut(&ip)?.sender.as_mut()
    }

    pub(super) fn hear_as_sender<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        ip: Ipv4Addr,
        id: ConnectionId,
        notice: Notice,
    ) -> Result<(), Refusal> {
        match notice {
            Notice::Replied => {
                let greeting = below.cm.get(id).and_then(|own| Greeting::read(&own.peer.private_data));
                let usable = greeting.filter(|greeting| greeting.receive_size > HEADER_BYTES as u32);
                let (Some(greeting), Some(sender)) = (usable, self.sender_mut(ip)) else {
                    return self.hang_up(below, ip);
                };
                sender.most_bytes = Some(greeting.receive_size);
                below.move_qp(id, sender.qp, &[QpState::Rtr, QpState::Rts])?;
                below.cm.confirm(below.adapter, id, Origin::default()).ok();
                self.advance(below, ip)
            }
            // The connection is given up only when TIMEWAIT ends, or a send fails before that.
            Notice::Disconnecting => {
                below.cm.disconnect(below.adapter, id, Origin::default()).ok();
                Ok(())
            }
            Notice::Rejected { .. } | Notice::Unreachable | Notice::TimeWaitOver => self.hang_up(below, ip),
            _ => Ok(()),
        }
    }

    pub(super) fn take_sent<O: Copy>(
        &mut self,
        below: &mut Below<O>,
        completion: &Completion,
    ) -> Result<(), Refusal> {
        let Some(ip) = self.neighbour_with(|sender| sender.qp == completion.qp) else { return Ok(()) };
        if let Some(buffer) = self.sender_mut(ip).and_then(|sender| sender.ring.pop_front()) {
            self.memory.free(buffer, Origin::default());
        }
        if completion.status == WcStatus::Success { Ok(()) } else { self.hang_up(below, ip) }
    }

    /// Drops a connection and what waited for it. The next datagram starts a new one.
    fn hang_up<O: Copy>(&mut self, below: &mut Below<O>, ip: Ipv4Addr) -> Result<(), Refusal> {
        let neighbour = self.neighbours.entry(ip).or_default();
        neighbour.waiting.clear();
        let Some(sender) = neighbour.sender.take() else { return Ok(()) };
        for buffer in sender.ring {
            self.memory.free(buffer, Origin::default());
        }
        below.cm.destroy(below.adapter, sender.connection, Origin::default());
        below.adapter.destroy_qp(sender.qp)
    }
}
