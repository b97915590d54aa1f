//! The fabric's picture, and single packets.

use cvm::Location;

use super::Cluster;
use super::journal::{Happening, Story};
use crate::fabric::{Flight, LinkId, NodeId, PacketId, Traffic};
use crate::lesson::Tone;
use crate::transport::Problem;
use crate::verbs::QpId;
use crate::wire::{Body, Frame, Syndrome};
use crate::words::sentence;

/// Hosts, switches, links, and the packets between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Network {
    /// The hosts come first.
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// Oldest first.
    pub in_flight: Vec<PacketSummary>,
    /// The packet that arrived or was lost in the last step.
    pub just_ended: Option<PacketSummary>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    pub name: String,
    pub is_switch: bool,
    /// A host's LID or IP address.
    pub address: String,
    /// The port's error counters that are not zero.
    pub counters: Vec<(&'static str, u16)>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    pub id: LinkId,
    pub ends: [NodeId; 2],
    pub is_up: bool,
}

/// One packet, as it stands at the cluster's position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PacketSummary {
    pub id: PacketId,
    /// "SEND First"
    pub name: String,
    pub kind: PacketKind,
    pub psn: u32,
    pub payload_bytes: usize,
    pub from: QpPlace,
    /// `None` if no port has the address that it is sent to.
    pub to: Option<QpPlace>,
    /// The nodes on its way, from its sender on. The way ends early at a cut link or an unknown address.
    pub path: Vec<NodeId>,
    /// Whether its PSN had been sent before.
    pub is_repeat: bool,
    pub fate: Fate,
    /// The step in which it left, and the simulated time then.
    pub sent_at: usize,
    pub nanoseconds: u64,
    /// The line that posted the request which it carries or answers.
    pub origin: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PacketKind {
    Request,
    /// An ACK, or the data for a READ or an atomic.
    Response,
    /// Any NAK.
    Complaint,
}

/// A QP number on a host. There may be no such QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct QpPlace {
    pub host: NodeId,
    pub qp: QpId,
}

/// What has become of a packet.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    InFlight,
    /// It is in flight, but held back for this many more nanoseconds.
    Delayed(u64),
    Taken,
    /// It reached an adapter, which did not carry it out.
    Declined {
        label: &'static str,
        reason: String,
    },
    Lost {
        label: &'static str,
        reason: String,
    },
}

impl PacketSummary {
    /// A request is strange and an answer good, unless something is wrong with it.
    pub fn tone(&self) -> Tone {
        match (&self.fate, self.kind) {
            (Fate::Lost { .. }, _) | (_, PacketKind::Complaint) => Tone::Bad,
            (Fate::Delayed(_) | Fate::Declined { .. }, _) => Tone::Warning,
            (_, PacketKind::Response) => Tone::Good,
            (_, PacketKind::Request) => Tone::Strange,
        }
    }
}

impl Fate {
    /// A word or two.
    pub fn label(&self) -> &'static str {
        match self {
            Self::InFlight => "in flight",
            Self::Delayed(_) => "delayed",
            Self::Taken => "arrived",
            Self::Declined { label, .. } | Self::Lost { label, .. } => label,
        }
    }
}

impl Cluster<'_> {
    pub fn network(&self) -> Network {
        let fabric = self.world.fabric();
        let topology = fabric.topology();
        let node = |(node, name): (NodeId, &String)| {
            let port = topology.is_host(node).then(|| &fabric.adapter(node).port);
            let counters = port.iter().flat_map(|port| {
                [("bad_pkey_cntr", port.bad_pkey_cntr), ("qkey_viol_cntr", port.qkey_viol_cntr)]
            });
            Node {
                name: name.clone(),
                is_switch: topology.is_switch(node),
                address: port.map(|_| fabric.address_text(node)).unwrap_or_default(),
                counters: counters.filter(|(_, count)| *count > 0).collect(),
            }
        };
        let ended = self.journal.news(self.position).iter().find_map(|entry| match &entry.happening {
            Happening::Traffic(Traffic::Arrived { flight, .. } | Traffic::Lost { flight, .. }) => {
                Some(flight.id)
            }
            _ => None,
        });
        Network {
            nodes: topology.names().iter().enumerate().map(node).collect(),
            links: topology
                .links()
                .iter()
                .enumerate()
                .map(|(id, &ends)| Link { id, ends, is_up: fabric.is_up(id) })
                .collect(),
            in_flight: fabric.flights().filter_map(|flight| self.packet(flight.id)).collect(),
            just_ended: ended.and_then(|id| self.packet(id)),
        }
    }

    /// How many packets have been sent. They are numbered from 1.
    pub fn packet_count(&self) -> u64 {
        self.world.fabric().packets_sent()
    }

    /// `None` if it has not been sent yet, or if it ended long before the position.
    pub fn packet(&self, id: PacketId) -> Option<PacketSummary> {
        let story = self.journal.packet(id, self.position)?;
        let (parcel, from) = (&story.flight.parcel, story.flight.from);
        let packet = &parcel.packet;
        Some(PacketSummary {
            id,
            name: packet.name(),
            kind: match packet.body {
                Body::Acknowledge { syndrome: Syndrome::Rnr(_) | Syndrome::Nak(_), .. } => {
                    PacketKind::Complaint
                }
                body if body.is_response() => PacketKind::Response,
                _ => PacketKind::Request,
            },
            psn: packet.psn,
            payload_bytes: packet.payload.len(),
            from: QpPlace { host: from, qp: parcel.sender.0 },
            to: story.to.map(|host| QpPlace { host, qp: QpId(packet.destination_qp) }),
            path: self.nodes_between(story.flight, story.to),
            is_repeat: parcel.is_repeat.0,
            fate: self.fate(&story),
            sent_at: story.start.position,
            nanoseconds: story.start.nanoseconds,
            origin: self.locate(parcel.tag.0.origin),
        })
    }

    /// A packet's bytes and decoded fields.
    pub fn frame(&self, id: PacketId) -> Option<Frame> {
        Some(self.journal.packet(id, self.position)?.flight.parcel.packet.frame())
    }

    fn nodes_between(&self, flight: &Flight, to: Option<NodeId>) -> Vec<NodeId> {
        let fabric = self.world.fabric();
        let mut nodes = vec![flight.from];
        for link in fabric.way(flight, to).into_iter().flatten() {
            nodes.push(fabric.topology().across(link, nodes[nodes.len() - 1]));
            if !fabric.is_up(link) {
                break;
            }
        }
        nodes
    }

    fn fate(&self, story: &Story) -> Fate {
        let words = |problem: &Problem| (problem.label(), sentence(&problem.to_string()));
        match story.end.map(|entry| &entry.happening) {
            Some(Happening::Traffic(Traffic::Arrived { problem: Some(problem), .. })) => {
                let (label, reason) = words(problem);
                Fate::Declined { label, reason }
            }
            Some(Happening::Traffic(Traffic::Lost { problem, .. })) => {
                let (label, reason) = words(problem);
                Fate::Lost { label, reason }
            }
            Some(_) => Fate::Taken,
            None => match self.world.fabric().flight(story.flight.id).map_or(0, |flight| flight.delay) {
                0 => Fate::InFlight,
                left => Fate::Delayed(left),
            },
        }
    }
}
