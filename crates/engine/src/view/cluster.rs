//! The cluster at one position of a run, from which its pictures are drawn.

use cvm::Location;

use super::journal::{Happening, Journal};
use crate::aside::Origin;
use crate::fabric::Traffic;
use crate::transport::Activity;
use crate::wire::{Capture, LinkLayer};
use crate::world::World;

/// Read-only pictures of the network and the adapters. They work for any program.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub(crate) world: &'a World,
    pub(crate) journal: &'a Journal,
    pub(crate) position: usize,
}

impl Cluster<'_> {
    pub fn link_layer(&self) -> LinkLayer {
        self.world.fabric().adapter(0).link_layer()
    }

    /// A pcap file of every packet sent so far, as it left its adapter.
    pub fn capture(&self) -> Vec<u8> {
        let capture = Capture(self.link_layer());
        let mut file = capture.header();
        for entry in self.journal.up_to(self.position) {
            if let Happening::Traffic(Traffic::Sent { flight, .. } | Traffic::Copied { flight, .. }) =
                &entry.happening
            {
                file.extend(capture.record(entry.nanoseconds, &flight.parcel.packet));
            }
        }
        file
    }

    pub(super) fn locate(&self, origin: Origin) -> Option<Location> {
        origin.0.map(|site| self.world.locate(site))
    }

    pub(super) fn host_name(&self, host: usize) -> String {
        self.world.fabric().topology().names()[host].clone()
    }

    /// What the adapter of `host` did in the last step.
    pub(super) fn news_of(&self, host: usize) -> impl Iterator<Item = &Activity> {
        self.journal.news(self.position).iter().filter_map(move |entry| match &entry.happening {
            Happening::Traffic(Traffic::Adapter { host: actor, activity }) if *actor == host => {
                Some(activity)
            }
            _ => None,
        })
    }
}
