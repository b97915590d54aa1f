//! What the open panel shows of the network and the adapters, and what is selected there.

use cvm::Location;
use engine::Session;
use engine::fabric::PacketId;
use engine::view::{Cluster, Ladder, Network, PacketSummary, Queues, RegionView};
use engine::wire::Frame;

use super::Panel;

/// Earlier ones are reached by going back in the run.
const LADDER_RUNGS: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selection {
    Packet(PacketId),
    Request(Request),
}

/// A work request or its completion, wherever it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Request {
    /// Tells it from a namesake elsewhere in the picture.
    pub key: String,
    pub name: String,
    pub detail: String,
    pub origin: Option<Location>,
}

impl Selection {
    /// A packet stays selected until its journey is over, so that it can be followed.
    pub(super) fn outlasts_move(&self, cluster: Cluster) -> bool {
        let Selection::Packet(id) = *self else { return false };
        let network = cluster.network();
        network.in_flight.iter().chain(&network.just_ended).any(|packet| packet.id == id)
    }

    pub(super) fn origin(&self, cluster: Cluster) -> Option<(Location, String)> {
        match self {
            Selection::Packet(id) => {
                let packet = cluster.packet(*id)?;
                Some((packet.origin?, format!("{}, PSN {}", packet.name, packet.psn)))
            }
            Selection::Request(request) => Some((request.origin.clone()?, request.name.clone())),
        }
    }
}

/// Only what the open panel draws is filled in.
#[derive(Default)]
pub(crate) struct ClusterScene {
    pub network: Option<Network>,
    /// The selected packet, or else the one just sent, the next to arrive, or the last.
    pub packet: Option<PacketSummary>,
    pub frame: Option<Frame>,
    pub ladder: Option<Ladder>,
    pub queues: Vec<Queues>,
    pub regions: Vec<RegionView>,
    pub unlisted_regions: usize,
}

impl ClusterScene {
    pub(super) fn of(session: &Session, panel: Panel, selection: Option<&Selection>) -> ClusterScene {
        let (cluster, position) = (session.cluster(), session.position());
        let mut scene = ClusterScene::default();
        match panel {
            Panel::Fabric | Panel::States => scene.queues = cluster.queues(),
            Panel::Memory => (scene.regions, scene.unlisted_regions) = cluster.regions(),
            Panel::Packets => scene.ladder = Some(cluster.ladder(LADDER_RUNGS)),
            Panel::Picture | Panel::Hosts | Panel::Variables | Panel::Output | Panel::Settings => {
                return scene;
            }
        }
        let network = cluster.network();
        let id = match selection {
            Some(Selection::Packet(id)) => *id,
            _ => (network.in_flight.last().filter(|newest| newest.sent_at == position))
                .or(network.in_flight.first())
                .or(network.just_ended.as_ref())
                .map_or(cluster.packet_count(), |packet| packet.id),
        };
        scene.packet = cluster.packet(id);
        scene.frame = (panel == Panel::Packets).then(|| cluster.frame(id)).flatten();
        scene.network = Some(network);
        scene
    }
}
