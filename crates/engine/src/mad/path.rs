//! How a kernel service asks the subnet administrator for a path.

use super::{Agents, Outgoing, PATH_AGENT, RequestId};
use crate::aside::Origin;
use crate::fabric::Fabric;
use crate::transport::MadPath;
use crate::verbs::{AddressVector, Gid, Mtu};
use crate::wire::DEFAULT_PKEY;
use crate::wire::mad::sa::{self, component, path_record, query};
use crate::wire::mad::{METHOD_GET, Mad, header};

/// A query for one reversible path from this host's port.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathQuery {
    pub destination: Gid,
    /// The answer repeats this key. Without one, it has this port's key for a partition that both are in.
    pub pkey: Option<u16>,
    pub service_id: u64,
    /// For each attempt.
    pub timeout_nanoseconds: u64,
    pub retries: u32,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) enum PathAnswer {
    Found(Path),
    /// The response's status, which is 0x0300 if there is no such path.
    Refused(u16),
    TimedOut,
}

/// The fields of a path record.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) struct Path {
    pub source: Gid,
    pub destination: Gid,
    pub slid: u16,
    pub dlid: u16,
    pub pkey: u16,
    pub service_level: u8,
    pub mtu: Mtu,
    /// As in `enum ibv_rate`.
    pub rate: u8,
    /// A packet lives for 4.096 µs × 2 to this power.
    pub lifetime: u8,
}

impl Agents {
    /// Sends a query. Unless it is [forgotten](Agents::forget), [`Agents::take_path`] later gives its one answer.
    pub fn ask_for_path(&mut self, fabric: &mut Fabric, host: usize, asked: PathQuery) -> RequestId {
        use component::{DGID, PATH_COUNT, PKEY, REVERSIBLE, SERVICE_ID, SGID};

        let port = &fabric.adapter(host).port;
        self.path_queries = self.path_queries.wrapping_add(1);
        let tid = u64::from(PATH_AGENT) << 32 | u64::from(self.path_queries);
        let mad = Mad::new(sa::CLASS, sa::VERSION, METHOD_GET, sa::PATH_RECORD, tid)
            .with(
                query::COMPONENTS,
                SERVICE_ID | DGID | SGID | REVERSIBLE | PATH_COUNT | asked.pkey.map_or(0, |_| PKEY),
            )
            .with(path_record::SERVICE_ID, asked.service_id)
            .with_bytes(path_record::DGID, &asked.destination.0)
            .with_bytes(path_record::SGID, &port.gids[0].gid.0)
            .with(path_record::REVERSIBLE, true)
            .with(path_record::PATH_COUNT, 1u8)
            .with(path_record::PKEY, asked.pkey.unwrap_or(0));
        let address = AddressVector { dlid: port.sm_lid, port_num: 1, ..AddressVector::default() };
        let to = MadPath { address, pkey_index: port.best_pkey_index(DEFAULT_PKEY).unwrap_or(0) };
        let (id, timeout) = (RequestId::of(&mad), Some(asked.timeout_nanoseconds.max(1)));
        self.transmit(
            fabric,
            host,
            Outgoing { mad, to, timeout, retries: asked.retries, origin: asked.origin },
            false,
        );
        id
    }

    pub fn take_path(&mut self) -> Option<(RequestId, PathAnswer)> {
        self.path_answers.pop_front()
    }
}

impl PathAnswer {
    pub(super) fn of(response: &Mad) -> PathAnswer {
        let gid = |field| Gid(response.bytes(field).try_into().unwrap_or_default());
        match (response.get(header::STATUS) as u16, Mtu::from_code(response.get(path_record::MTU) as u32)) {
            (0, Some(mtu)) => PathAnswer::Found(Path {
                source: gid(path_record::SGID),
                destination: gid(path_record::DGID),
                slid: response.get(path_record::SLID) as u16,
                dlid: response.get(path_record::DLID) as u16,
                pkey: response.get(path_record::PKEY) as u16,
                service_level: response.get(path_record::SERVICE_LEVEL) as u8,
                mtu,
                rate: response.get(path_record::RATE) as u8,
                lifetime: response.get(path_record::LIFETIME) as u8,
            }),
            (status, _) => PathAnswer::Refused(status),
        }
    }
}
