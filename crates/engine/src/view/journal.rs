//! What the adapters and the network have done in a run, kept for the ladder, the inspector and captures.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::event::{Event, Posted};
use crate::fabric::{Flight, PacketId, Traffic};
use crate::world::World;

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

/// It covers a stretch of the run, and the recorded future too, so every reading takes a position.
#[derive(Default)]
pub(crate) struct Journal {
    entries: Vec<Entry>,
    /// How many of the first entries only stand for the packets that were in flight when it began.
    inherited: usize,
    trails: BTreeMap<PacketId, Trail>,
    /// The position at which it began, and that up to which it has missed no step.
    start: usize,
    end: usize,
    payload_bytes: usize,
}

impl Journal {
    /// A journal of what follows `position`, at which the run is in `world`.
    pub fn starting_at(position: usize, world: &World) -> Self {
        let (fabric, nanoseconds) = (world.fabric(), world.clock());
        let departure = |flight: &Flight| {
            let traffic = Traffic::Sent { flight: flight.clone(), to: fabric.addressee(flight) };
            Event::Traffic { nanoseconds, traffic }
        };
        let mut journal = Self { start: position, end: position, ..Self::default() };
        journal.record(position, nanoseconds, &fabric.flights().map(departure).collect::<Vec<_>>());
        journal.inherited = journal.entries.len();
        journal
    }

    pub fn record(&mut self, position: usize, now: u64, events: &[Event]) {
        self.end += usize::from(position == self.end + 1);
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
                    self.trails.insert(flight.id, Trail { start: index, end: None });
                    self.payload_bytes += flight.parcel.packet.payload.len();
                }
                Happening::Traffic(Traffic::Arrived { flight, .. } | Traffic::Lost { flight, .. }) => {
                    self.trails.entry(flight.id).and_modify(|trail| trail.end = Some(index));
                }
                _ => {}
            }
            self.entries.push(Entry { position, nanoseconds, happening });
        }
    }

    pub fn record_silence_until(&mut self, position: usize) {
        self.end = position;
    }

    /// Forgets the steps after `position`.
    pub fn truncate(&mut self, position: usize) {
        self.end = self.end.min(position);
        while let Some(entry) = self.entries.pop_if(|entry| entry.position > position) {
            match entry.happening {
                Happening::Traffic(Traffic::Sent { flight, .. } | Traffic::Copied { flight, .. }) => {
                    self.trails.remove(&flight.id);
                    self.payload_bytes -= flight.parcel.packet.payload.len();
                }
                Happening::Traffic(Traffic::Arrived { flight, .. } | Traffic::Lost { flight, .. }) => {
                    self.trails.entry(flight.id).and_modify(|trail| trail.end = None);
                }
                _ => {}
            }
        }
    }

    pub fn covers(&self, positions: RangeInclusive<usize>) -> bool {
        self.start <= *positions.start() && *positions.end() <= self.end
    }

    /// Whether it goes back to the start of the run.
    pub(super) fn is_from_start(&self) -> bool {
        self.start == 0
    }

    /// The bytes of all the packets that it keeps.
    pub fn payload_bytes(&self) -> usize {
        self.payload_bytes
    }

    pub(super) fn up_to(&self, position: usize) -> &[Entry] {
        let own = &self.entries[self.inherited..];
        &own[..own.partition_point(|entry| entry.position <= position)]
    }

    /// What the step that led to `position` did. What the set-up did is not news.
    pub(super) fn news(&self, position: usize) -> &[Entry] {
        let known = self.up_to(position);
        &known[known.partition_point(|entry| entry.position < position.max(1))..]
    }

    /// A packet as it stood at `position`: how it left, where it was bound, and how it ended if it had.
    pub(super) fn packet(&self, id: PacketId, position: usize) -> Option<Story<'_>> {
        let trail = self.trails.get(&id)?;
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
