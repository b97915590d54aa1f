//! A run's packets as a file for Wireshark.

use std::collections::VecDeque;
use std::ops::Deref;

use super::Cluster;
use super::journal::Happening;
use crate::event::{Event, Gist};
use crate::fabric::{Flight, Traffic};
use crate::wire::Capture;

/// How far back from the latest packet a capture reaches, and the most that it holds.
const MOST_STEPS: usize = 1_000_000;
const MOST_BYTES: usize = 64 << 20;

/// A pcap file. It derefs to its bytes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CaptureFile {
    pub bytes: Vec<u8>,
    /// How many packets were sent before its first. That is 0 unless the run is long.
    pub omitted: u64,
}

impl Deref for CaptureFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The latest packets, with the times at which they left.
#[derive(Default)]
struct Latest {
    packets: VecDeque<(u64, Flight)>,
    bytes: usize,
}

impl Latest {
    fn see(&mut self, nanoseconds: u64, traffic: &Traffic) {
        let (Traffic::Sent { flight, .. } | Traffic::Copied { flight, .. }) = traffic else { return };
        self.bytes += flight.parcel.packet.payload.len();
        self.packets.push_back((nanoseconds, flight.clone()));
        while self.bytes > MOST_BYTES
            && let Some((_, oldest)) = self.packets.pop_front()
        {
            self.bytes -= oldest.parcel.packet.payload.len();
        }
    }
}

impl Cluster<'_> {
    /// The packets sent so far, as they left their adapters. Of a long run it has only the latest.
    pub fn capture(&self) -> CaptureFile {
        let mut latest = Latest::default();
        if self.journal.covers(0..=self.position) {
            for entry in self.journal.up_to(self.position) {
                if let Happening::Traffic(traffic) = &entry.happening {
                    latest.see(entry.nanoseconds, traffic);
                }
            }
        } else {
            self.replay_into(&mut latest);
        }
        let format = Capture(self.link_layer());
        let mut bytes = format.header();
        for (nanoseconds, flight) in &latest.packets {
            bytes.extend(format.record(*nanoseconds, &flight.parcel.packet));
        }
        CaptureFile { bytes, omitted: self.packet_count() - latest.packets.len() as u64 }
    }

    fn replay_into(&self, latest: &mut Latest) {
        let mut cursor = self.timeline.cursor_at(self.last_traffic.saturating_sub(MOST_STEPS));
        let mut gist = Gist::default();
        while cursor.world.fabric().packets_sent() < self.packet_count()
            && self.timeline.replay(&mut cursor, &mut gist)
        {
            for event in gist.0.drain(..) {
                if let Event::Traffic { nanoseconds, traffic } = event {
                    latest.see(nanoseconds, &traffic);
                }
            }
        }
    }
}
