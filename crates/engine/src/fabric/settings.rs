//! What an administrator would set before any program runs.

use super::{Fabric, Interference};
use crate::verbs::{GidKind, Mtu};

impl Fabric {
    /// Gives the link of `host` this MTU.
    pub(crate) fn set_mtu(&mut self, host: usize, mtu: Mtu) -> Result<(), String> {
        let limits = self.adapter(host).limits();
        if mtu > limits.max_mtu {
            return Err(format!(
                "the MTU is {mtu}, but the most that {} takes is {}",
                limits.name, limits.max_mtu
            ));
        }
        self.adapter_mut(host).port.active_mtu = mtu;
        self.set_node_mtu(host, mtu);
        Ok(())
    }

    /// Fills the GID table of a RoCE port.
    pub(crate) fn set_gids(&mut self, host: usize, kinds: &[GidKind]) {
        let gids = kinds.iter().map(|kind| kind.entry(Fabric::ip_address(host))).collect();
        self.adapter_mut(host).port.gids = gids;
    }

    /// Starts each host's QP numbers elsewhere, so that a program cannot pass by using its own for its peer's.
    pub(crate) fn number_qps_apart(&mut self) {
        (0..self.adapters.len()).for_each(|host| self.adapter_mut(host).number_qps_for(host));
    }

    pub(crate) fn unplug(&mut self, host: usize) {
        if let Some(link) = self.topology.link_of(host) {
            self.interfere(Interference::Cut(link));
        }
    }
}
