//! The kernel's MAD layer: agents, the requests that they wait on, and the queues from which programs read.
//!
//! Each agent has a number, which becomes the upper half of the TID of every request that it sends. That is
//! how a response finds its agent. What a program then does with its one queue is up to the program.

pub(crate) mod path;
mod send;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

pub(crate) use path::{PathAnswer, PathQuery};
pub(crate) use send::{Outgoing, Refusal};

use crate::fabric::Fabric;
use crate::timers::Timers;
use crate::transport::{Incoming, MadPath};
use crate::wire::mad::{METHOD_GET, METHOD_GET_RESPONSE, METHOD_SET, Mad, UNSUPPORTED, header, sa, smp};

/// The agents that one descriptor may have.
const MOST_AGENTS: u32 = 32;
/// The number of the kernel's own agent for path queries. Programs' agents follow it.
const PATH_AGENT: u32 = 1;

/// A request that waits for its response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RequestId {
    pub tid: u64,
    pub class: u8,
}

/// A program's agent.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Agent {
    pub descriptor: u32,
    /// What the program calls it.
    pub id: u32,
    pub class: u8,
    pub version: u8,
    /// A bit for each method whose requests it serves.
    pub methods: u128,
}

/// What a program reads: a MAD that has arrived, or its own request back as a notice that the time ran out.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Delivery {
    pub agent_id: u32,
    pub mad: Mad,
    pub peer: MadPath,
    pub is_notice: bool,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Agents {
    /// By number. A number is not used again, so a late response finds no new agent.
    agents: BTreeMap<u32, Agent>,
    registrations: u32,
    /// By descriptor: all of its agents share one.
    queues: BTreeMap<u32, VecDeque<Delivery>>,
    requests: BTreeMap<RequestId, Outgoing>,
    pub timers: Timers<RequestId>,
    path_queries: u32,
    path_answers: VecDeque<(RequestId, PathAnswer)>,
}

/// What became of a MAD that arrived, or of a request whose time ran out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Queued {
        descriptor: u32,
    },
    /// It ended one of the kernel's path queries.
    PathSettled,
    Resent,
    /// The subnet administrator has answered it.
    Administered,
    /// Nothing waited for it, or nobody serves it.
    Unwanted,
}

impl RequestId {
    pub fn of(mad: &Mad) -> RequestId {
        RequestId { tid: mad.get(header::TID), class: mad.class() }
    }

    fn agent(self) -> u32 {
        (self.tid >> 32) as u32
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "request {:#x} of class {:#x}", self.tid, self.class)
    }
}

impl Agents {
    pub fn open(&mut self, descriptor: u32) {
        self.queues.insert(descriptor, VecDeque::new());
    }

    pub fn close(&mut self, descriptor: u32) {
        (0..MOST_AGENTS).for_each(|id| _ = self.unregister(descriptor, id));
        self.queues.remove(&descriptor);
    }

    /// Closes every descriptor, as when the process ends.
    pub fn close_all(&mut self) {
        while let Some(&descriptor) = self.queues.keys().next() {
            self.close(descriptor);
        }
    }

    /// `None` if the descriptor is not one of this layer's.
    pub fn queue(&self, descriptor: u32) -> Option<&VecDeque<Delivery>> {
        self.queues.get(&descriptor)
    }

    pub fn queues(&self) -> impl Iterator<Item = (u32, &VecDeque<Delivery>)> {
        self.queues.iter().map(|(descriptor, queue)| (*descriptor, queue))
    }

    /// The number and the class of each agent of a descriptor.
    pub fn on(&self, descriptor: u32) -> impl Iterator<Item = (u32, u8)> {
        let own = self.agents.iter().filter(move |(_, agent)| agent.descriptor == descriptor);
        own.map(|(number, agent)| (*number, agent.class))
    }

    /// Those that wait for a response.
    pub fn requests(&self) -> impl Iterator<Item = (RequestId, &Outgoing)> {
        self.requests.iter().map(|(id, request)| (*id, request))
    }

    pub fn read(&mut self, descriptor: u32) -> Option<Delivery> {
        self.queues.get_mut(&descriptor)?.pop_front()
    }

    /// The requests that wait and the MADs that have not been read.
    pub fn backlog(&self) -> usize {
        self.requests.len() + self.queues.values().map(VecDeque::len).sum::<usize>()
    }

    /// Gives the new agent's id, which is the lowest that the descriptor does not use.
    pub fn register(
        &mut self,
        descriptor: u32,
        class: u8,
        version: u8,
        methods: u128,
    ) -> Result<u32, Refusal> {
        if methods != 0 && send::is_served_by_the_lab(class) {
            return Err(Refusal::Unmodelled(format!("a program that serves requests of class {class:#x}")));
        }
        if self.server(class, version, methods).is_some() {
            return Err(Refusal::Invalid("another agent already serves one of those methods".into()));
        }
        let id =
            (0..MOST_AGENTS).find(|&id| self.number_of(descriptor, id).is_none()).ok_or(Refusal::Full)?;
        self.registrations += 1;
        self.agents
            .insert(PATH_AGENT + self.registrations, Agent { descriptor, id, class, version, methods });
        Ok(id)
    }

    /// Its requests are forgotten, with no notice. False if there is no such agent.
    pub fn unregister(&mut self, descriptor: u32, id: u32) -> bool {
        let Some(number) = self.number_of(descriptor, id) else { return false };
        let own: Vec<RequestId> = self.requests.keys().copied().filter(|id| id.agent() == number).collect();
        own.into_iter().for_each(|request| _ = self.forget(request));
        self.agents.remove(&number);
        true
    }

    /// Stops waiting for a response.
    pub fn forget(&mut self, request: RequestId) -> Option<Outgoing> {
        self.timers.cancel(request);
        self.requests.remove(&request)
    }

    /// Takes a MAD that has reached `host`.
    pub fn receive(&mut self, fabric: &mut Fabric, host: usize, incoming: Incoming) -> Outcome {
        let Incoming { mad, from, origin } = incoming;
        if mad.is_response() {
            return self.match_response(mad, from);
        }
        if let Some(agent) = self.server(mad.class(), mad.get(header::CLASS_VERSION) as u8, 1 << mad.method())
        {
            return self.deliver(agent, mad, from, false);
        }
        let (response, outcome) = match fabric.manager_on(host).filter(|_| mad.class() == sa::CLASS) {
            Some(manager) => (manager.administer(&mad, from.address.dlid), Outcome::Administered),
            None if matches!(mad.method(), METHOD_GET | METHOD_SET) && !smp::is_class(mad.class()) => (
                mad.with(header::METHOD, METHOD_GET_RESPONSE).with(header::STATUS, UNSUPPORTED),
                Outcome::Unwanted,
            ),
            None => return Outcome::Unwanted,
        };
        fabric.adapter_mut(host).send_mad(&from, &response, origin, false);
        outcome
    }

    /// A match ends the request, so no notice follows even if the response is then thrown away.
    fn match_response(&mut self, mad: Mad, from: MadPath) -> Outcome {
        let id = RequestId::of(&mad);
        let is_from_there = |request: &Outgoing| {
            id.class == smp::CLASS_DIRECTED || request.to.address.dlid == from.address.dlid
        };
        if !self.requests.get(&id).is_some_and(is_from_there) {
            return Outcome::Unwanted;
        }
        self.forget(id);
        self.settle(id, mad, from, false)
    }

    /// Sends a request again, or gives it up.
    pub fn expire(&mut self, fabric: &mut Fabric, host: usize, id: RequestId) -> Outcome {
        match self.forget(id) {
            Some(request) if request.retries > 0 => {
                self.transmit(fabric, host, Outgoing { retries: request.retries - 1, ..request }, true);
                Outcome::Resent
            }
            Some(request) => self.settle(id, request.mad, request.to, true),
            None => Outcome::Unwanted,
        }
    }

    fn settle(&mut self, id: RequestId, mad: Mad, peer: MadPath, has_timed_out: bool) -> Outcome {
        match self.agents.get(&id.agent()) {
            Some(&agent) => self.deliver(agent, mad, peer, has_timed_out),
            None => {
                self.path_answers
                    .push_back((id, if has_timed_out { PathAnswer::TimedOut } else { PathAnswer::of(&mad) }));
                Outcome::PathSettled
            }
        }
    }

    fn deliver(
        &mut self,
        Agent { descriptor, id, .. }: Agent,
        mad: Mad,
        peer: MadPath,
        is_notice: bool,
    ) -> Outcome {
        self.queues.entry(descriptor).or_default().push_back(Delivery { agent_id: id, mad, peer, is_notice });
        Outcome::Queued { descriptor }
    }

    fn number_of(&self, descriptor: u32, id: u32) -> Option<u32> {
        let found = self.agents.iter().find(|(_, agent)| (agent.descriptor, agent.id) == (descriptor, id));
        found.map(|(number, _)| *number)
    }

    /// The agent that serves any of `methods`.
    fn server(&self, class: u8, version: u8, methods: u128) -> Option<Agent> {
        let serves =
            |agent: &Agent| (agent.class, agent.version) == (class, version) && agent.methods & methods != 0;
        self.agents.values().copied().find(serves)
    }
}
