//! The ladder diagram: QPs side by side, and time running down.

use cvm::Location;

use super::journal::{Entry, Happening};
use super::{Cluster, PacketSummary, QpPlace};
use crate::diagnose::request_name;
use crate::fabric::{PacketId, Traffic};
use crate::lesson::Tone;
use crate::transport::Activity;
use crate::verbs::WcStatus;
use crate::words::duration;

/// A stretch of the run's traffic.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ladder {
    /// The QPs that appear, each with its host's name.
    pub columns: Vec<(QpPlace, String)>,
    /// Oldest first.
    pub rungs: Vec<Rung>,
    /// Every packet that a rung names, and every one in flight, by rising number.
    pub packets: Vec<PacketSummary>,
    pub has_earlier: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rung {
    /// The step in which it happened.
    pub position: usize,
    pub nanoseconds: u64,
    pub moment: Moment,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    Leaves(PacketId),
    /// The packet arrives, or is lost.
    Ends(PacketId),
    /// A post, a completion, a time-out or a change of state.
    Mark {
        at: QpPlace,
        text: String,
        tone: Tone,
        origin: Option<Location>,
    },
}

impl Ladder {
    /// How many rails to draw, and the one for each column. Each host has a rail. A lone host has two, and
    /// the QPs that talk to each other go on opposite ones.
    pub fn rails(&self) -> (usize, Vec<usize>) {
        let mut hosts: Vec<usize> = self.columns.iter().map(|(place, _)| place.host).collect();
        hosts.dedup();
        let rail = |(index, (place, _)): (usize, &(QpPlace, String))| {
            let peer = |packet: &PacketSummary| match packet.to? {
                to if to == *place => Some(packet.from),
                to => (packet.from == *place).then_some(to),
            };
            match hosts.len() {
                1 => self.packets.iter().find_map(peer).map_or(index % 2, |peer| usize::from(peer < *place)),
                _ => hosts.partition_point(|&host| host < place.host),
            }
        };
        (hosts.len().max(2), self.columns.iter().enumerate().map(rail).collect())
    }
}

impl Cluster<'_> {
    /// The latest `most` rungs.
    pub fn ladder(&self, most: usize) -> Ladder {
        let mut all = self.journal.up_to(self.position).iter().rev().filter_map(|entry| self.rung(entry));
        let mut rungs: Vec<Rung> = all.by_ref().take(most).collect();
        rungs.reverse();
        let named = rungs.iter().filter_map(|rung| match rung.moment {
            Moment::Leaves(id) | Moment::Ends(id) => Some(id),
            Moment::Mark { .. } => None,
        });
        let mut ids: Vec<PacketId> =
            named.chain(self.world.fabric().flights().map(|flight| flight.id)).collect();
        ids.sort_unstable();
        ids.dedup();
        let packets: Vec<PacketSummary> = ids.into_iter().filter_map(|id| self.packet(id)).collect();
        let marked = rungs
            .iter()
            .filter_map(|rung| if let Moment::Mark { at, .. } = rung.moment { Some(at) } else { None });
        let mut places: Vec<QpPlace> = packets
            .iter()
            .flat_map(|packet| [Some(packet.from), packet.to])
            .flatten()
            .chain(marked)
            .collect();
        places.sort_unstable();
        places.dedup();
        let columns = places.into_iter().map(|place| (place, self.host_name(place.host))).collect();
        let has_earlier = all.next().is_some() || !self.journal.is_from_start() && self.packet_count() > 0;
        Ladder { columns, rungs, packets, has_earlier }
    }

    fn rung(&self, entry: &Entry) -> Option<Rung> {
        let mark =
            |host, qp, text, tone, origin| Moment::Mark { at: QpPlace { host, qp }, text, tone, origin };
        let moment = match &entry.happening {
            Happening::Posted(posted) => {
                let request = request_name(
                    posted.operation.map_or("receive", |operation| operation.name()),
                    posted.wr_id,
                );
                mark(
                    posted.origin.0?.host,
                    posted.queue.id()?,
                    format!("post {request}"),
                    Tone::Neutral,
                    self.locate(posted.origin),
                )
            }
            Happening::Traffic(Traffic::Sent { flight, .. } | Traffic::Copied { flight, .. }) => {
                Moment::Leaves(flight.id)
            }
            Happening::Traffic(Traffic::Arrived { flight, .. } | Traffic::Lost { flight, .. }) => {
                Moment::Ends(flight.id)
            }
            Happening::Traffic(Traffic::TimedOut { host, qp }) => {
                mark(*host, *qp, "timer runs out".into(), Tone::Warning, None)
            }
            Happening::Traffic(Traffic::Adapter { host, activity }) => {
                let (qp, text, tone, origin) = match activity {
                    Activity::Completed { completion, .. } => {
                        let request = request_name(completion.opcode.noun(), completion.wr_id);
                        let (text, tone) = match completion.status {
                            WcStatus::Success => (format!("{request} completes"), Tone::Good),
                            WcStatus::Flushed => (format!("{request} is flushed"), Tone::Warning),
                            status => (format!("{request}: {}", status.name()), Tone::Bad),
                        };
                        (completion.qp, text, tone, self.locate(completion.origin))
                    }
                    Activity::Finished { qp, wr_id, opcode, origin } => (
                        *qp,
                        format!("{} ends unsignaled", request_name(opcode.noun(), *wr_id)),
                        Tone::Neutral,
                        self.locate(*origin),
                    ),
                    Activity::Failed { qp, state } => (*qp, format!("enters {state}"), Tone::Bad, None),
                    Activity::GoesBack { qp, psn, .. } => {
                        (*qp, format!("back to PSN {psn}"), Tone::Warning, None)
                    }
                    Activity::BacksOff { qp, nanoseconds } => {
                        (*qp, format!("waits {}", duration(*nanoseconds)), Tone::Warning, None)
                    }
                    _ => return None,
                };
                mark(*host, qp, text, tone, origin)
            }
            Happening::Traffic(Traffic::Delayed(_) | Traffic::Link { .. }) => return None,
        };
        Some(Rung { position: entry.position, nanoseconds: entry.nanoseconds, moment })
    }
}
