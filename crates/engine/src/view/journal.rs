//! What the adapters and the network have done in a run, kept for the ladder, the inspector and captures.

use crate::event::{Event, Posted};
use crate::fabric::{Flight, PacketId, Traffic};

pub(super) enum Happening {
    Posted(Posted),
    Traffic(Traffic),
}

pub(super) struct Entry {
    /// The step that it belongs to, from 1. The set-up is 0.
    pub position: usize,
    pub nanoseconds: u64,
    pub happening: Happening,
}

/// Where in the journal a packet's story is.
#[derive(Clone, Copy)]
struct Trail {
    start: usize,
    end: Option<usize>,
}

/// It covers the recorded future too, so every reading takes a position.
#[derive(Default)]
pub(crate) struct Journal {
    entries: Vec<Entry>,
    /// By packet number, from 1.
    trails: Vec<Trail>,
    payload_bytes: usize,
}

impl Journal {
    pub fn record(&mut self, position: usize, now: u64, events: &[Event]) {
        for event in events {
            let (nanoseconds, happening) = match event {
                Event::Posted(posted) => (now, Happening::Posted(*posted)),
                Event::Traffic { nanoseconds, traffic } => {
                    (*nanoseconds, Happening::Traffic(traffic.clone()))
                }
                _ => continue,
            };
            let index = self.entries.len();
            match &happening {
                Happening::Traffic(Traffic::Sent { flight, .. } | Traffic::Copied { flight, .. }) => {
                    self.trails.push(Trail { start: index, end: None });
                    self.payload_bytes += flight.parcel.packet.payload.len();
                }
                Happening::Traffic(Traffic::Arrived { flight, .. } | Traffic::Lost { flight, .. }) => {
                    self.trails[flight.id as usize - 1].end = Some(index);
                }
                _ => {}
            }
            self.entries.push(Entry { position, nanoseconds, happening });
        }
    }

    /// Forgets the steps after `position`.
    pub fn truncate(&mut self, position: usize) {
        while let Some(entry) = self.entries.pop_if(|entry| entry.position > position) {
            match entry.happening {
                Happening::Traffic(Traffic::Sent { flight, .. } | Traffic::Copied { flight, .. }) => {
                    self.trails.pop();
                    self.payload_bytes -= flight.parcel.packet.payload.len();
                }
                Happening::Traffic(Traffic::Arrived { flight, .. } | Traffic::Lost { flight, .. }) => {
                    self.trails[flight.id as usize - 1].end = None;
                }
                _ => {}
            }
        }
    }

    /// The bytes of all the packets that it keeps.
    pub fn payload_bytes(&self) -> usize {
        self.payload_bytes
    }

    pub(super) fn up_to(&self, position: usize) -> &[Entry] {
        &self.entries[..self.entries.partition_point(|entry| entry.position <= position)]
    }

    /// What the step that led to `position` did. What the set-up did is not news.
    pub(super) fn news(&self, position: usize) -> &[Entry] {
        let known = self.up_to(position);
        &known[known.partition_point(|entry| entry.position < position.max(1))..]
    }

    pub(super) fn packets_up_to(&self, position: usize) -> usize {
        self.trails.partition_point(|trail| self.entries[trail.start].position <= position)
    }

    /// A packet as it stood at `position`: how it left, where it was bound, and how it ended if it had.
    pub(super) fn packet(&self, id: PacketId, position: usize) -> Option<Story<'_>> {
        let trail = self.trails.get(usize::try_from(id).ok()?.checked_sub(1)?)?;
        let known = |index: usize| Some(&self.entries[index]).filter(|entry| entry.position <= position);
        let start = known(trail.start)?;
        let Happening::Traffic(Traffic::Sent { flight, to } | Traffic::Copied { flight, to }) =
            &start.happening
        else {
            return None;
        };
        Some(Story { flight, to: *to, start, end: trail.end.and_then(known) })
    }
}

pub(super) struct Story<'a> {
    pub flight: &'a Flight,
    pub to: Option<usize>,
    pub start: &'a Entry,
    pub end: Option<&'a Entry>,
}
