//! Names for an interface's peers, rings and buffers.

use std::net::Ipv4Addr;

use crate::fabric::Fabric;
use crate::ipoib::{Buffer, Interface, Lane, Mispost, RingId, slot_of};
use crate::verbs::RecvRequest;
use crate::words::listed;

#[derive(Clone, Copy)]
pub(crate) struct Namer<'a> {
    pub fabric: &'a Fabric,
    pub interface: &'a Interface,
}

/// "slot 1", or the bare number if it names none.
pub(crate) fn id_text(wr_id: u64) -> String {
    slot_of(wr_id).map_or_else(|| format!("{wr_id:#x}"), |slot| format!("slot {slot}"))
}

impl Namer<'_> {
    pub fn host(self, host: usize) -> String {
        self.fabric.name(host).to_owned()
    }

    fn host_that(self, fits: impl Fn(usize) -> bool) -> Option<String> {
        (0..self.fabric.topology().hosts()).find(|&host| fits(host)).map(|host| self.host(host))
    }

    pub fn at_lid(self, lid: u16) -> String {
        self.host_that(|host| self.fabric.adapter(host).port.lid == lid)
            .unwrap_or_else(|| format!("LID {lid}"))
    }

    pub fn at_address(self, ip: Ipv4Addr) -> String {
        self.host_that(|host| Fabric::ip_address(host) == ip).unwrap_or_else(|| ip.to_string())
    }

    fn lane(self, lane: Lane) -> String {
        match lane {
            Lane::Peer(lid) => self.at_lid(lid),
            Lane::Shared => "srq".into(),
            Lane::Datagrams => "ud".into(),
            Lane::Sends => "send".into(),
        }
    }

    /// "beta-3" is the third buffer that was made for packets from beta.
    pub fn buffer(self, buffer: Buffer) -> String {
        format!("{}-{}", self.lane(buffer.lane), buffer.serial)
    }

    pub fn address(self, address: u64) -> String {
        self.interface
            .memory
            .buffer_at(address)
            .map_or_else(|| format!("{address:#x}"), |own| self.buffer(own))
    }

    /// What a number that C has printed stands for, if it is a buffer's address or a receive's id.
    pub fn value(self, text: &str) -> Option<String> {
        let number =
            text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16)).ok()?;
        let buffer = self.interface.memory.buffer_at(number).map(|buffer| self.buffer(buffer));
        buffer.or_else(|| slot_of(number).map(|_| id_text(number)))
    }

    /// "beta's", to go before "ring" or "queue".
    pub fn whose(self, ring: RingId) -> String {
        match self.interface.lane_of(ring) {
            Lane::Peer(lid) => format!("{}'s", self.at_lid(lid)),
            _ => "the shared".into(),
        }
    }

    /// The different buffers that a receive points into.
    pub fn targets(self, request: &RecvRequest) -> Vec<String> {
        let mut names: Vec<String> = request.sges.iter().map(|sge| self.address(sge.address)).collect();
        names.dedup();
        names
    }

    /// A sentence on what is wrong with a receive.
    pub fn mispost(self, ring: RingId, request: &RecvRequest, mispost: Mispost) -> String {
        let (whose, id) = (self.whose(ring), id_text(request.wr_id));
        let held = slot_of(request.wr_id).and_then(|slot| self.interface.buffer_in(ring, slot));
        let slot = held.map_or("is still empty".into(), |buffer| format!("holds {}", self.buffer(buffer)));
        let (targets, start) = (listed(self.targets(request), "and"), format!("a receive on {whose} queue"));
        match mispost {
            Mispost::BadId => {
                format!("{start} has the id {:#x}, which names no slot of the ring", request.wr_id)
            }
            Mispost::NoBuffer if request.sges.is_empty() => format!("{start} has no addresses"),
            Mispost::NoBuffer => format!("{start} points at {targets}, which is no buffer; {id} {slot}"),
            Mispost::Torn => format!("{start} mixes the addresses of {targets}; {id} {slot}"),
            Mispost::Foreign(_) => {
                format!("{start} points at {targets}, another connection's buffer; {id} {slot}")
            }
            Mispost::Freed(_) => format!("{start} points at {targets}, which has been freed; {id} {slot}"),
            Mispost::OtherSlot(_) => format!("{start} points at {targets} but says {id}, and {id} {slot}"),
        }
    }
}
