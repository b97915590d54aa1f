//! The kernel's packet buffers. No address is used again for a long time, so an old one is known for what it is.

use std::collections::{BTreeMap, VecDeque};

use super::{PAGE_BYTES, RingId};
use crate::aside::{Aside, Origin};
use crate::shared::Shared;

/// An address is this bit, a lane, a serial number and an offset. C's own objects lie far below.
const KERNEL: u64 = 1 << 63;
const OFFSET_BITS: u32 = 16;
const SERIAL_BITS: u32 = 24;
const FREES_REMEMBERED: usize = 16;

/// What a buffer is for. Each lane counts its own, so addresses do not depend on the order of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Lane {
    /// Receiving from the port with this LID.
    Peer(u16),
    Shared,
    Datagrams,
    Sends,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Buffer {
    pub lane: Lane,
    /// From 1.
    pub serial: u32,
}

impl Buffer {
    pub fn address(self) -> u64 {
        let lane = match self.lane {
            Lane::Peer(lid) => lid.into(),
            Lane::Shared => 0x1_0000,
            Lane::Datagrams => 0x1_0001,
            Lane::Sends => 0x1_0002,
        };
        KERNEL | (lane << SERIAL_BITS | u64::from(self.serial)) << OFFSET_BITS
    }

    /// The address of its head, or of one of its pages.
    pub fn piece(self, index: u32) -> u64 {
        self.address() + u64::from(index * PAGE_BYTES)
    }
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Block {
    pub ring: Option<RingId>,
    /// The length that a completion has claimed for it.
    pub length: u32,
    /// As far as it has been written. The rest reads as zeros.
    bytes: Shared<Vec<u8>>,
}

impl Block {
    pub fn is_written(&self) -> bool {
        !self.bytes.is_empty()
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Memory {
    pub live: BTreeMap<Buffer, Block>,
    made: BTreeMap<Lane, u32>,
    frees: Aside<Shared<VecDeque<(Buffer, Origin)>>>,
}

impl Memory {
    /// Whether an address is outside the range in which C's objects lie.
    pub fn is_kernel(address: u64) -> bool {
        !(1 << 32..KERNEL).contains(&address)
    }

    pub fn allocate(&mut self, lane: Lane, ring: Option<RingId>) -> Buffer {
        let made = self.made.entry(lane).or_default();
        *made = *made % ((1 << SERIAL_BITS) - 1) + 1;
        let buffer = Buffer { lane, serial: *made };
        self.live.insert(buffer, Block { ring, length: 0, bytes: Shared::default() });
        buffer
    }

    pub fn free(&mut self, buffer: Buffer, origin: Origin) -> Option<Block> {
        let block = self.live.remove(&buffer)?;
        self.frees.0.truncate(FREES_REMEMBERED - 1);
        self.frees.0.push_front((buffer, origin));
        Some(block)
    }

    /// The call that freed a buffer, if that was lately.
    pub fn freed_at(&self, buffer: Buffer) -> Origin {
        self.frees.0.iter().find(|(freed, _)| *freed == buffer).map(|(_, origin)| *origin).unwrap_or_default()
    }

    /// The buffer, live or freed, that an address points into.
    pub fn buffer_at(&self, address: u64) -> Option<Buffer> {
        let serial = (address >> OFFSET_BITS) as u32 & ((1 << SERIAL_BITS) - 1);
        let mut made = self.made.iter().filter(|(_, made)| (1..=**made).contains(&serial));
        made.find_map(|(&lane, _)| {
            Some(Buffer { lane, serial })
                .filter(|buffer| buffer.address() >> OFFSET_BITS == address >> OFFSET_BITS)
        })
    }

    /// Appends exactly `length` bytes. What is in no live buffer reads as zeros.
    pub fn read(&self, address: u64, length: u32, into: &mut Vec<u8>) {
        let block = self.buffer_at(address).and_then(|buffer| self.live.get(&buffer));
        let held = block.and_then(|block| block.bytes.get(usize::from(address as u16)..)).unwrap_or_default();
        let end = into.len() + length as usize;
        into.extend_from_slice(&held[..held.len().min(length as usize)]);
        into.resize(end, 0);
    }

    /// What is in no live buffer takes no writes.
    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        let Some(block) = self.buffer_at(address).and_then(|buffer| self.live.get_mut(&buffer)) else {
            return;
        };
        let (held, start) = (&mut *block.bytes, usize::from(address as u16));
        held.resize(held.len().max(start + bytes.len()), 0);
        held[start..][..bytes.len()].copy_from_slice(bytes);
    }
}
