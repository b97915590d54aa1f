//! The subnet administrator, which answers queries for paths from the manager's database.

use super::{FoundPort, Manager};
use crate::subnet::{End, SUBNET_TIMEOUT};
use crate::wire::mad::sa::{self, component, path_record, query};
use crate::wire::mad::smp::port_info;
use crate::wire::mad::{BAD_VERSION, Bits, METHOD_GET, METHOD_GET_RESPONSE, Mad, UNSUPPORTED, header};
use crate::wire::{DEFAULT_PKEY, FULL_MEMBER, Gid, pkeys_match};

/// The selector that says that a value is exact.
const EXACTLY: u8 = 2;
const RECORD_BYTES: usize = 64;

type Status = u16;
type Located<'a> = (End, &'a FoundPort);

impl Manager {
    /// What an SA request asks for that the lab does not model, if anything.
    pub(crate) fn cannot_answer(request: &Mad) -> Option<String> {
        use component::*;
        // Without quality of service, the two classes change nothing.
        const KNOWN: u64 = SERVICE_ID
            | DGID
            | SGID
            | DLID
            | SLID
            | REVERSIBLE
            | PATH_COUNT
            | PKEY
            | TRAFFIC_CLASS
            | QOS_CLASS;
        let given = request.get(query::COMPONENTS);
        if request.attribute() != sa::PATH_RECORD {
            Some(format!("the SA attribute {:#x}", request.attribute()))
        } else if request.method() != METHOD_GET {
            Some(format!("the SA method {:#x}; ask for one path with Get", request.method()))
        } else if given & (SGID | SLID) == 0 || given & (DGID | DLID) == 0 {
            Some("a path query that does not name both ends".into())
        } else {
            (given & !KNOWN != 0).then(|| format!("the components {:#x} of a path query", given & !KNOWN))
        }
    }

    /// The response to an SA request from the port with the LID `asker`.
    pub(crate) fn administer(&self, request: &Mad, asker: u16) -> Mad {
        let answer = match Manager::cannot_answer(request) {
            _ if request.get(header::CLASS_VERSION) != u64::from(sa::VERSION) => Err(BAD_VERSION),
            Some(_) => Err(UNSUPPORTED),
            None => self.path_record(request, asker),
        };
        let response = answer.unwrap_or_else(|status| request.clone().with(header::STATUS, status));
        response.with(header::METHOD, METHOD_GET_RESPONSE).with(query::SM_KEY, 0u8)
    }

    fn path_record(&self, request: &Mad, asker: u16) -> Result<Mad, Status> {
        let is_given = |component| request.get(query::COMPONENTS) & component != 0;
        let given = |component, field| is_given(component).then_some(field);
        let (from, source) = self.end_named(
            request,
            given(component::SGID, path_record::SGID),
            given(component::SLID, path_record::SLID),
        )?;
        let (to, destination) = self.end_named(
            request,
            given(component::DGID, path_record::DGID),
            given(component::DLID, path_record::DLID),
        )?;
        let (_, asker) = self.addressed().find(|(_, port)| port.lid() == asker).ok_or(sa::NO_RECORDS)?;
        // A port is told nothing of others that it cannot talk to.
        if [source, destination]
            .iter()
            .any(|port| port.guid != asker.guid && shared_keys(asker, port).next().is_none())
        {
            return Err(sa::NO_RECORDS);
        }
        let pkey = match given(component::PKEY, path_record::PKEY).map(|field| request.get(field) as u16) {
            Some(asked) => {
                shared_keys(source, destination).any(|key| (key ^ asked) & !FULL_MEMBER == 0).then_some(asked)
            }
            None => shared_keys(source, destination)
                .min_by_key(|key| (key | FULL_MEMBER == DEFAULT_PKEY, key & !FULL_MEMBER, !key)),
        };
        let ports = self.ports_between(from, to).ok_or(sa::NO_RECORDS)?;
        let mtu = ports.iter().map(|port| port.info.get(port_info::MTU_CAPACITY)).min();
        // A switch's port 0 has no link of its own to slow anything down.
        let rate = ports.iter().min_by_key(|port| (port.peer.is_none(), port.rate().megabits()));
        let mut record = request.clone();
        record.0[path_record::SERVICE_ID.start / 8..].fill(0);
        Ok(record
            .with(header::STATUS, 0u8)
            .with(query::RECORD_WORDS, (RECORD_BYTES / 8) as u8)
            .with(
                path_record::SERVICE_ID,
                given(component::SERVICE_ID, path_record::SERVICE_ID).map_or(0, |id| request.get(id)),
            )
            .with_bytes(path_record::DGID, &gid(destination).0)
            .with_bytes(path_record::SGID, &gid(source).0)
            .with(path_record::DLID, destination.lid())
            .with(path_record::SLID, source.lid())
            .with(path_record::REVERSIBLE, true)
            .with(path_record::PKEY, pkey.ok_or(sa::NO_RECORDS)?)
            .with(path_record::MTU_SELECTOR, EXACTLY)
            .with(path_record::MTU, mtu.unwrap_or(0))
            .with(path_record::RATE_SELECTOR, EXACTLY)
            .with(path_record::RATE, rate.map_or(0, |port| port.rate().path_rate()))
            .with(path_record::LIFETIME_SELECTOR, EXACTLY)
            .with(path_record::LIFETIME, if from == to { 0 } else { SUBNET_TIMEOUT }))
    }

    /// The port that a query names by its GID, its LID or both.
    fn end_named(
        &self,
        request: &Mad,
        by_gid: Option<Bits>,
        by_lid: Option<Bits>,
    ) -> Result<Located<'_>, Status> {
        let find = |is_it: &dyn Fn(&FoundPort) -> bool| {
            self.addressed().find(|(_, port)| is_it(port)).ok_or(sa::NO_RECORDS)
        };
        let by_gid = by_gid.map(|field| find(&|port| gid(port).0 == request.bytes(field))).transpose()?;
        let by_lid = by_lid.map(|field| find(&|port| port.lid() == request.get(field) as u16)).transpose()?;
        match (by_gid, by_lid) {
            (Some((one, _)), Some((other, _))) if one != other => Err(sa::REQUEST_INVALID),
            _ => by_gid.or(by_lid).ok_or(sa::NO_RECORDS),
        }
    }

    /// Every port that a packet passes, by the tables in the database.
    fn ports_between(&self, from: End, to: End) -> Option<Vec<&FoundPort>> {
        let lid = usize::from(self.port(to)?.lid());
        let (mut ports, mut at) = (vec![self.port(from)?], from);
        while at != to && !(at.node == to.node && self.is_switch(to.node)) {
            let port =
                if self.is_switch(at.node) { *self.nodes[at.node].forwarding.get(lid)? } else { at.port };
            let exit =
                self.port(End { port, ..at }).filter(|_| self.is_switch(at.node) || ports.len() == 1)?;
            at = exit.peer?;
            ports.extend([exit, self.port(at)?]);
        }
        Some(ports)
    }
}

fn gid(port: &FoundPort) -> Gid {
    Gid::link_local(port.guid)
}

/// The keys of `own` that `other` takes.
fn shared_keys(own: &FoundPort, other: &FoundPort) -> impl Iterator<Item = u16> {
    own.pkeys.iter().copied().filter(|key| other.pkeys.iter().any(|theirs| pkeys_match(*key, *theirs)))
}
