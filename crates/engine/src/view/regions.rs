//! Registered memory: who owns which bytes, and the bytes that are moving.

use std::collections::BTreeSet;
use std::ops::Range;

use cvm::Location;

use super::Cluster;
use super::journal::Happening;
use crate::aside::Origin;
use crate::diagnose::request_name;
use crate::fabric::Traffic;
use crate::transport::Activity;
use crate::verbs::{Mr, MrId, Sge};

const ROW_BYTES: u64 = 16;
/// For each host, each region and each queue, only so much is listed.
const MOST_REGIONS: usize = 12;
const MOST_ROWS: usize = 8;
const MOST_REQUESTS: usize = 16;
/// How many rows of one stretch are shown, and how far back the journal is read for accesses.
const ROWS_PER_STRETCH: usize = 2;
const RECENT_ENTRIES: usize = 200;

/// One memory region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionView {
    pub host: String,
    pub id: MrId,
    pub address: u64,
    pub length: u64,
    pub lkey: u32,
    pub rkey: u32,
    /// Its rights, without `IBV_ACCESS_`.
    pub access: Vec<&'static str>,
    /// The program has freed the memory, though the region is still registered.
    pub is_freed: bool,
    pub stretches: Vec<Stretch>,
    /// The rows around the stretches and the latest accesses, in order. There may be gaps between them.
    pub rows: Vec<ByteRow>,
}

/// Some of a region's bytes, and what the adapter has to do with them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stretch {
    /// Offsets in the region.
    pub bytes: Range<u64>,
    pub usage: Usage,
    /// "SEND 7". Empty for an access.
    pub request: String,
    pub origin: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// The adapter may still read them for a posted request.
    ToBeRead,
    /// The adapter may still write them for a posted request.
    ToBeWritten,
    /// The adapter read them in the last step.
    JustRead,
    JustWritten,
}

/// Up to 16 bytes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ByteRow {
    pub offset: u64,
    /// `None` for a byte that was never set.
    pub bytes: Vec<Option<u8>>,
}

impl Cluster<'_> {
    /// Each host's newest regions, and how many more there are.
    pub fn regions(&self) -> (Vec<RegionView>, usize) {
        let (mut regions, mut unlisted) = (Vec::new(), 0);
        for host in 0..self.world.host_count() {
            let mrs = &self.world.fabric().adapter(host).mrs;
            let (skipped, posted) = (mrs.len().saturating_sub(MOST_REGIONS), self.posted_buffers(host));
            regions.extend(mrs.iter().skip(skipped).map(|(id, mr)| self.region(host, id, mr, &posted)));
            unlisted += skipped;
        }
        (regions, unlisted)
    }

    fn posted_buffers(&self, host: usize) -> Vec<(Sge, Usage, &'static str, u64, Origin)> {
        let adapter = self.world.fabric().adapter(host);
        let mut buffers = Vec::new();
        for wqe in adapter.qps.iter().flat_map(|(_, qp)| qp.requester.queue.iter().take(MOST_REQUESTS)) {
            let request = &wqe.request;
            let usage = if request.operation.fetches() { Usage::ToBeWritten } else { Usage::ToBeRead };
            buffers.extend(
                request
                    .data
                    .sges()
                    .iter()
                    .map(|sge| (*sge, usage, request.operation.name(), request.wr_id, request.origin)),
            );
        }
        let own = adapter.qps.iter().flat_map(|(_, qp)| {
            qp.responder.filling.iter().chain(&qp.responder.receives).take(MOST_REQUESTS)
        });
        for request in
            own.chain(adapter.srqs.iter().flat_map(|(_, srq)| srq.receives.iter().take(MOST_REQUESTS)))
        {
            buffers.extend(
                request
                    .sges
                    .iter()
                    .map(|sge| (*sge, Usage::ToBeWritten, "receive", request.wr_id, request.origin)),
            );
        }
        buffers
    }

    fn region(
        &self,
        host: usize,
        id: MrId,
        mr: &Mr,
        posted: &[(Sge, Usage, &'static str, u64, Origin)],
    ) -> RegionView {
        let region = mr.region;
        let offsets = |address: u64, length: u32| {
            let clamped = |address: u64| address.saturating_sub(region.address).min(region.length);
            clamped(address)..clamped(address.saturating_add(length.into()))
        };
        let access_of = |activity: &Activity| match *activity {
            Activity::Dma { mr, address, length, writes, origin } if mr == id => {
                Some((offsets(address, length), writes, origin))
            }
            _ => None,
        };
        let moving = self.news_of(host).filter_map(access_of).map(|(bytes, writes, origin)| Stretch {
            bytes,
            usage: if writes { Usage::JustWritten } else { Usage::JustRead },
            request: String::new(),
            origin: self.locate(origin),
        });
        let owned = posted.iter().filter(|(sge, ..)| sge.lkey == mr.lkey).take(MOST_REQUESTS).map(
            |&(sge, usage, noun, wr_id, origin)| Stretch {
                bytes: offsets(sge.address, sge.length),
                usage,
                request: request_name(noun, wr_id),
                origin: self.locate(origin),
            },
        );
        let stretches: Vec<Stretch> =
            moving.chain(owned).filter(|stretch| !stretch.bytes.is_empty()).collect();
        let recent =
            self.journal.up_to(self.position).iter().rev().take(RECENT_ENTRIES).filter_map(|entry| {
                match &entry.happening {
                    Happening::Traffic(Traffic::Adapter { host: actor, activity }) if *actor == host => {
                        access_of(activity)
                    }
                    _ => None,
                }
            });
        let mut recent = recent.map(|(bytes, ..)| bytes);
        // What moved last matters most, then what is about to, then what moved before.
        let wanted = recent
            .next()
            .into_iter()
            .chain(stretches.iter().map(|stretch| stretch.bytes.clone()))
            .chain(recent);
        let mut rows = BTreeSet::new();
        for bytes in wanted.chain(std::iter::once(0..region.length)) {
            let of_stretch = (bytes.start / ROW_BYTES..bytes.end.div_ceil(ROW_BYTES)).take(ROWS_PER_STRETCH);
            rows.extend(of_stretch.take(MOST_ROWS - rows.len()));
        }
        let memory = self.world.machine(host).memory();
        let byte = |offset: u64| memory.read_uint(region.address + offset, 1).ok().map(|value| value as u8);
        let row = |row: u64| {
            let offset = row * ROW_BYTES;
            ByteRow { offset, bytes: (offset..region.length.min(offset + ROW_BYTES)).map(byte).collect() }
        };
        let is_freed = memory.check(region.address, region.length, false).is_err();
        RegionView {
            host: self.host_name(host),
            id,
            address: region.address,
            length: region.length,
            lkey: mr.lkey,
            rkey: mr.rkey,
            access: region.access.iter_names().map(|(name, _)| name).collect(),
            is_freed,
            stretches,
            rows: rows.into_iter().filter(|_| !is_freed).map(row).collect(),
        }
    }
}
