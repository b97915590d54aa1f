//! How a packet crosses the subnet: by the switches' tables, or by the ports that an SMP lists.

use super::node::NO_PORT;
use super::{End, Subnet};
use crate::wire::mad::Mad;
use crate::wire::mad::smp::{MOST_HOPS, directed};

/// The way that a packet takes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trip {
    /// Each cable, with the port that it leads into. The last may be cut.
    pub hops: Vec<(usize, End)>,
    /// The port at which it comes into its last node, or why it gets nowhere.
    pub end: Result<End, Stop>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stop {
    Cut(usize),
    /// The port has no cable, or does not exist.
    Unplugged(End),
    /// This node is an adapter, and passes nothing on.
    NotASwitch(usize),
    /// This switch has no port for the LID.
    NoRoute(usize),
    /// The tables send it round and round.
    Loop,
}

impl Subnet {
    /// The trip of a packet that `from` sends to `lid`.
    pub(crate) fn trace(&self, from: End, lid: u16) -> Trip {
        self.travel(from, |at, hops| {
            let node = &self.nodes[at.node];
            if node.addressed_port(at.port).lid == lid {
                return Ok(None);
            }
            if !node.is_switch() {
                return if hops == 0 { Ok(Some(at.port)) } else { Err(Stop::NotASwitch(at.node)) };
            }
            // No two nodes that a manager can reach are further apart than this.
            if hops > 2 * MOST_HOPS {
                return Err(Stop::Loop);
            }
            let is_forwarded = lid <= node.forwarding_top;
            let port = node.forwarding.get(usize::from(lid)).filter(|port| is_forwarded && **port != NO_PORT);
            port.map(|port| Some(*port)).ok_or(Stop::NoRoute(at.node))
        })
    }

    /// The trip of a directed SMP, on its way out or back.
    pub(crate) fn follow(&self, from: End, smp: &Mad) -> Trip {
        let is_returning = smp.get(directed::IS_RETURNING) != 0;
        let ports = smp.hops(if is_returning { directed::RETURN_PATH } else { directed::INITIAL_PATH });
        self.travel(from, |at, hops| {
            let index = if is_returning { ports.len().wrapping_sub(hops + 1) } else { hops };
            match ports.get(index) {
                None => Ok(None),
                Some(&port) if self.nodes[at.node].is_switch() => Ok(Some(port)),
                Some(&port) if hops == 0 && (is_returning || port == at.port) => Ok(Some(port)),
                Some(_) => Err(Stop::NotASwitch(at.node)),
            }
        })
    }

    /// `next` gives the port to leave a node by, or `None` if the packet has arrived.
    fn travel(&self, from: End, next: impl Fn(End, usize) -> Result<Option<u8>, Stop>) -> Trip {
        let (mut hops, mut at) = (Vec::new(), from);
        let end = loop {
            let exit = match next(at, hops.len()) {
                Ok(Some(port)) => End { port, ..at },
                Ok(None) => break Ok(at),
                Err(stop) => break Err(stop),
            };
            let port = self.nodes[exit.node].ports.get(usize::from(exit.port));
            let Some(cable) = port.and_then(|port| port.cable) else { break Err(Stop::Unplugged(exit)) };
            at = self.cables[cable][usize::from(self.cables[cable][0] == exit)];
            hops.push((cable, at));
            if self.port(at).is_cut {
                break Err(Stop::Cut(cable));
            }
        };
        Trip { hops, end }
    }

    /// Takes a directed SMP from `from` to its agent, and the response back, with no time passing.
    pub(crate) fn exchange(&mut self, from: End, request: Mad) -> Option<Mad> {
        let trip = self.follow(from, &request);
        let End { node, port } = trip.end.ok()?;
        let response = self.nodes[node].answer(port, &trip.deliver(request))?;
        Some(response.with(directed::HOP_POINTER, 0u8))
    }
}

impl Trip {
    /// The nodes that it comes to more than once, in the order in which it first does.
    pub fn revisited(&self) -> Vec<usize> {
        let nodes = || self.hops.iter().map(|(_, entry)| entry.node);
        let is_second_visit =
            |&(hop, node): &(usize, usize)| nodes().take(hop).filter(|&at| at == node).count() == 1;
        nodes().enumerate().filter(is_second_visit).map(|(_, node)| node).collect()
    }

    /// A directed SMP as this trip leaves it. On the way out, each node notes the port that it came in at.
    pub fn deliver(&self, mut smp: Mad) -> Mad {
        if smp.get(directed::IS_RETURNING) != 0 {
            return smp.with(directed::HOP_POINTER, 0u8);
        }
        let path = &mut smp.0[directed::RETURN_PATH.start / 8 + 1..];
        path.iter_mut().zip(&self.hops).for_each(|(held, (_, entry))| *held = entry.port);
        smp.with(directed::HOP_POINTER, self.hops.len() as u8)
    }
}
