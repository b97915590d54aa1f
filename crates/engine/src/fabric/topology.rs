//! Hosts, switches and the links between them.

use std::collections::VecDeque;

use crate::subnet::{Node, Subnet};

/// A host or a switch. The hosts come first, so a host's number is also its node's.
pub type NodeId = usize;
pub type LinkId = usize;

/// How a cluster is cabled. Each host uses one port, and so at most one link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    names: Vec<String>,
    hosts: usize,
    /// They follow the hosts. Any nodes after them are adapters on which nothing runs.
    switches: usize,
    links: Vec<[NodeId; 2]>,
    /// The link that each host uses, where a topology file may have cabled its other ports too.
    used_links: Vec<Option<LinkId>>,
}

impl Topology {
    /// Hosts with no links yet.
    pub fn new(hosts: impl IntoIterator<Item = impl Into<String>>) -> Topology {
        let names: Vec<String> = hosts.into_iter().map(Into::into).collect();
        Topology { hosts: names.len(), switches: 0, names, links: Vec::new(), used_links: Vec::new() }
    }

    /// Every host on one switch.
    pub fn star(hosts: impl IntoIterator<Item = impl Into<String>>) -> Topology {
        let mut topology = Topology::new(hosts);
        let switch = topology.add_switch("switch");
        topology.links = (0..topology.hosts).map(|host| [host, switch]).collect();
        topology
    }

    /// The first nodes of `subnet` are the hosts, and its switches come next.
    pub(super) fn of_subnet(hosts: &[&str], subnet: &Subnet) -> Topology {
        let mut topology = Topology::new(hosts.iter().copied());
        topology.names.extend(subnet.nodes[hosts.len()..].iter().map(|node| node.description.clone()));
        topology.switches = subnet.nodes.iter().filter(|node| node.is_switch()).count();
        topology.links = subnet.cables.iter().map(|ends| ends.map(|end| end.node)).collect();
        topology.used_links =
            (0..hosts.len()).map(|host| subnet.port(subnet.main_port(host)).cable).collect();
        topology
    }

    pub fn add_switch(&mut self, name: impl Into<String>) -> NodeId {
        self.switches += 1;
        self.names.push(name.into());
        self.names.len() - 1
    }

    /// `None` if the two are the same, either is not a node, or either has no port left.
    pub fn connect(&mut self, one: NodeId, other: NodeId) -> Option<LinkId> {
        let ports = |node| if self.is_host(node) { 1 } else { Node::MOST_PORTS.into() };
        let used = |node| self.links.iter().filter(|ends| ends.contains(&node)).count();
        let is_free = |node| node < self.names.len() && used(node) < ports(node);
        (one != other && is_free(one) && is_free(other)).then(|| {
            self.links.push([one, other]);
            self.links.len() - 1
        })
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn links(&self) -> &[[NodeId; 2]] {
        &self.links
    }

    pub(crate) fn hosts(&self) -> usize {
        self.hosts
    }

    pub(crate) fn is_host(&self, node: NodeId) -> bool {
        node < self.hosts
    }

    pub(crate) fn is_switch(&self, node: NodeId) -> bool {
        (self.hosts..self.hosts + self.switches).contains(&node)
    }

    pub(crate) fn link_of(&self, host: NodeId) -> Option<LinkId> {
        let first = || self.links.iter().position(|ends| ends.contains(&host));
        self.used_links.get(host).copied().unwrap_or_else(first)
    }

    /// "between alpha and switch"
    pub(crate) fn link_name(&self, link: LinkId) -> String {
        let [one, other] = self.links[link].map(|node| &self.names[node]);
        format!("between {one} and {other}")
    }

    pub(crate) fn across(&self, link: LinkId, from: NodeId) -> NodeId {
        let [one, other] = self.links[link];
        if from == one { other } else { one }
    }

    /// The links of a path with the fewest hops. A packet for its own host goes out over its link and back.
    pub(crate) fn path(
        &self,
        from: NodeId,
        to: NodeId,
        is_usable: impl Fn(LinkId) -> bool,
    ) -> Option<Vec<LinkId>> {
        if from == to {
            return self.link_of(from).filter(|&link| is_usable(link)).map(|link| vec![link, link]);
        }
        let mut towards_end = vec![None; self.names.len()];
        let mut queue = VecDeque::from([to]);
        while let Some(node) = queue.pop_front().filter(|_| towards_end[from].is_none()) {
            for link in
                (0..self.links.len()).filter(|&link| self.links[link].contains(&node) && is_usable(link))
            {
                let next = self.across(link, node);
                if next != to && towards_end[next].is_none() {
                    towards_end[next] = Some(link);
                    queue.push_back(next);
                }
            }
        }
        let (mut path, mut node) = (Vec::new(), from);
        while node != to {
            let link = towards_end[node]?;
            path.push(link);
            node = self.across(link, node);
        }
        Some(path)
    }
}
