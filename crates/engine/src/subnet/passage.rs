//! Whether one port can talk to another: the route between them, and the partitions that they share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CableEnd, End, PortState, Subnet};
use crate::wire::{FULL_MEMBER, pkeys_match};

/// What a packet from one port to another meets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Passage {
    /// For each cable, the port that it leaves by and the one that it comes in at. `None` if the switches' tables
    /// lead nowhere, or a port is not active.
    pub route: Option<Vec<[CableEnd; 2]>>,
    /// Each partition that either port is in, by number.
    pub partitions: Vec<Standing>,
}

/// How two ports stand in one partition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The low 15 bits of its keys.
    pub partition: u16,
    pub members: [Membership; 2],
    pub can_talk: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Membership {
    None,
    Limited,
    Full,
    Both,
}

impl Membership {
    /// The partition that `key` names, and what it makes its holder.
    pub fn of_key(key: u16) -> (u16, Membership) {
        (key & !FULL_MEMBER, if key & FULL_MEMBER == 0 { Membership::Limited } else { Membership::Full })
    }

    fn of_keys(keys: &[u16]) -> Membership {
        let each = keys.iter().map(|&key| Membership::of_key(key).1);
        each.reduce(|one, other| if one == other { one } else { Membership::Both })
            .unwrap_or(Membership::None)
    }
}

impl Subnet {
    /// `None` if either is not a port of this subnet.
    pub fn passage(&self, from: CableEnd, to: CableEnd) -> Option<Passage> {
        let find = |end: CableEnd| self.nodes.get(end.node)?.ports.get(usize::from(end.port));
        let ports = [find(from)?, find(to)?];
        let [from, to] = [from, to].map(|CableEnd { node, port }| End { node, port });
        let trip = self.trace(from, ports[1].lid);
        let is_there = |end: End| end == to || end.node == to.node && self.nodes[to.node].is_switch();
        let arrives =
            ports.iter().all(|port| port.state() == PortState::Active) && trip.end.is_ok_and(is_there);
        let hop = |&(cable, entry): &(usize, End)| {
            let exit = self.cables[cable][usize::from(self.cables[cable][0] == entry)];
            [exit, entry].map(|End { node, port }| CableEnd { node, port })
        };

        let mut keys: BTreeMap<u16, [Vec<u16>; 2]> = BTreeMap::new();
        for (side, port) in ports.iter().enumerate() {
            for &key in port.pkeys.iter().filter(|&&key| key & !FULL_MEMBER != 0) {
                keys.entry(key & !FULL_MEMBER).or_default()[side].push(key);
            }
        }
        let standing = |(partition, keys): (u16, [Vec<u16>; 2])| Standing {
            partition,
            can_talk: keys[0].iter().any(|&one| keys[1].iter().any(|&other| pkeys_match(one, other))),
            members: keys.map(|keys| Membership::of_keys(&keys)),
        };
        Some(Passage {
            route: arrives.then(|| trip.hops.iter().map(hop).collect()),
            partitions: keys.into_iter().map(standing).collect(),
        })
    }
}
