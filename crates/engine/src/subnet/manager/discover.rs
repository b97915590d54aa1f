//! Discovery: breadth first by directed routes, since no port has a LID yet.

use super::{Courier, Found, FoundPort, Manager};
use crate::subnet::{End, NodeKind, PortState};
use crate::wire::mad::Mad;
use crate::wire::mad::smp::{self, MOST_HOPS, node_info, port_info};

impl Manager {
    pub(super) fn discover(&mut self, courier: &mut Courier) {
        self.nodes.clear();
        self.by_guid.clear();
        self.addressed.clear();
        let Some(own) = self.visit(&[], courier) else { return };
        if !self.is_switch(own.node) {
            self.look_through(own, courier);
        }
        let mut node = 0;
        while node < self.nodes.len() {
            if self.is_switch(node) {
                let last = (self.nodes[node].ports.len() - 1) as u8;
                (1..=last).for_each(|port| self.look_through(End { node, port }, courier));
            }
            node += 1;
        }
    }

    /// Finds out what is at the other end of a port's cable, unless that is known.
    fn look_through(&mut self, near: End, courier: &mut Courier) {
        let port = self
            .port(near)
            .filter(|port| port.peer.is_none() && port.path.len() < MOST_HOPS && is_up(&port.info));
        let Some(path) = port.map(|port| [&port.path[..], &[near.port]].concat()) else { return };
        let Some(far) = self.visit(&path, courier) else { return };
        for (end, peer) in [(near, far), (far, near)] {
            self.port_mut(end).into_iter().for_each(|port| port.peer = Some(peer));
        }
    }

    /// Asks the node at the end of `path` about itself, and gives the port by which the path comes into it.
    fn visit(&mut self, path: &[u8], courier: &mut Courier) -> Option<End> {
        let info = courier.get(path, smp::NODE_INFO, 0)?;
        let guid = info.get(node_info::GUID);
        if !self.knows(guid) {
            let found = Found::new(&info, path, courier)?;
            self.by_guid.insert(guid, self.nodes.len());
            self.nodes.push(found);
        }
        let entry = End { node: self.by_guid[&guid], port: info.get(node_info::LOCAL_PORT) as u8 };
        // A switch answers for all its ports. Each port of an adapter has to be reached by its own cable.
        let (own, last) = match self.is_switch(entry.node) {
            true => (End { port: 0, ..entry }, info.get(node_info::PORT_COUNT) as u8),
            false => (entry, entry.port),
        };
        if self.port(own).is_none() {
            let guid = info.get(node_info::PORT_GUID);
            for number in own.port..=last {
                let info = courier.get(path, smp::PORT_INFO, number.into());
                *self.nodes[own.node].ports.get_mut(usize::from(number))? = info
                    .filter(|info| number == own.port || is_up(info))
                    .map(|info| FoundPort { guid, path: path.to_vec(), info, peer: None, pkeys: Vec::new() });
            }
            self.addressed.extend(self.port(own).map(|_| own));
        }
        Some(entry)
    }
}

impl Found {
    fn new(info: &Mad, path: &[u8], courier: &mut Courier) -> Option<Found> {
        let kinds = [NodeKind::Adapter, NodeKind::Switch, NodeKind::Router];
        let kind = kinds.into_iter().find(|kind| *kind as u64 == info.get(node_info::KIND))?;
        Some(Found {
            kind,
            guid: info.get(node_info::GUID),
            description: courier.get(path, smp::NODE_DESCRIPTION, 0)?.description(),
            pkey_capacity: info.get(node_info::PKEY_CAPACITY) as u16,
            ports: vec![None; info.get(node_info::PORT_COUNT) as usize + 1],
            switch_info: (kind == NodeKind::Switch).then(|| courier.get(path, smp::SWITCH_INFO, 0)).flatten(),
            forwarding: Vec::new(),
        })
    }
}

fn is_up(info: &Mad) -> bool {
    info.get(port_info::STATE) != PortState::Down as u64
}
