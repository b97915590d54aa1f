//! Routing by fewest hops. Of the ports that are equally near, a LID takes the one that carries the fewest adapters.

use std::collections::{BTreeMap, VecDeque};

use super::Manager;
use crate::subnet::End;
use crate::subnet::node::NO_PORT;
use crate::wire::mad::smp::LIDS_PER_BLOCK;

impl Manager {
    /// Fills in each switch's table in the database.
    pub(super) fn route(&mut self) {
        let switches: Vec<usize> = (0..self.nodes.len()).filter(|&node| self.is_switch(node)).collect();
        let trunks: Vec<Vec<(u8, usize)>> = (0..self.nodes.len()).map(|node| self.trunks(node)).collect();
        let top = self.addressed().map(|(_, port)| usize::from(port.lid())).max().unwrap_or(0);
        let mut loads = vec![Vec::new(); self.nodes.len()];
        for &switch in &switches {
            self.nodes[switch].forwarding = vec![NO_PORT; (top + 1).next_multiple_of(LIDS_PER_BLOCK)];
            loads[switch] = vec![0u32; self.nodes[switch].ports.len()];
        }
        let mut nearer = Vec::new();
        for (last, exits) in self.exits() {
            let distances = distances(&trunks, last);
            for &switch in &switches {
                nearer.clear();
                let trunks = trunks[switch].iter().filter(|(_, next)| distances[*next] < distances[switch]);
                nearer.extend(trunks.map(|(port, _)| *port));
                let (table, loads) = (&mut self.nodes[switch].forwarding, &mut loads[switch]);
                for &(lid, exit) in &exits {
                    let lightest = nearer.iter().copied().min_by_key(|port| loads[usize::from(*port)]);
                    let Some(port) = (switch == last).then_some(exit).or(lightest) else { continue };
                    table[usize::from(lid)] = port;
                    loads[usize::from(port)] += u32::from(exit != 0);
                }
            }
        }
    }

    /// A switch's ports that lead to switches, and those switches.
    fn trunks(&self, node: usize) -> Vec<(u8, usize)> {
        let ports = self.nodes[node].ports.iter().zip(0..=u8::MAX).filter(|_| self.is_switch(node));
        let peers = ports.filter_map(|(port, number)| Some((number, port.as_ref()?.peer?.node)));
        peers.filter(|(_, peer)| self.is_switch(*peer)).collect()
    }

    /// For each switch, the LIDs whose way ends there, and the port for each.
    fn exits(&self) -> BTreeMap<usize, Vec<(u16, u8)>> {
        let mut exits: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (end, port) in self.addressed() {
            if let Some(End { node, port: exit }) =
                if self.is_switch(end.node) { Some(end) } else { port.peer }
            {
                exits.entry(node).or_default().push((port.lid(), exit));
            }
        }
        exits
    }
}

/// The hops from each switch to `goal`.
fn distances(trunks: &[Vec<(u8, usize)>], goal: usize) -> Vec<u16> {
    let mut distances = vec![u16::MAX; trunks.len()];
    distances[goal] = 0;
    let mut queue = VecDeque::from([goal]);
    while let Some(switch) = queue.pop_front() {
        for &(_, next) in &trunks[switch] {
            if distances[next] == u16::MAX {
                distances[next] = distances[switch] + 1;
                queue.push_back(next);
            }
        }
    }
    distances
}
