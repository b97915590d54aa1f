//! The cluster at one position of a run, from which its pictures are drawn.

use cvm::Location;

use super::journal::{Happening, Journal};
use crate::aside::Origin;
use crate::fabric::Traffic;
use crate::timeline::Timeline;
use crate::transport::Activity;
use crate::wire::LinkLayer;
use crate::world::World;

/// Read-only pictures of the network and the adapters. They work for any program.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub(crate) world: &'a World,
    pub(crate) journal: &'a Journal,
    pub(crate) timeline: &'a Timeline,
    pub(crate) position: usize,
    pub(crate) last_traffic: usize,
}

impl Cluster<'_> {
    pub fn link_layer(&self) -> LinkLayer {
        self.world.fabric().adapter(0).link_layer()
    }

    /// What `ibv_devinfo` would say of the adapter of `host` now.
    pub fn device_facts(&self, host: usize) -> Vec<(String, String)> {
        if host < self.world.host_count() { self.world.fabric().adapter(host).facts() } else { Vec::new() }
    }

    pub(super) fn locate(&self, origin: Origin) -> Option<Location> {
        origin.0.map(|site| self.world.locate(site))
    }

    pub(super) fn host_name(&self, host: usize) -> String {
        self.world.fabric().name(host).to_owned()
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
