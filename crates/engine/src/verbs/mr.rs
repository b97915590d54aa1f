//! Memory regions and access rights.

use std::fmt;

use super::refusal::write_flags;
use super::{Adapter, MrId, PdId, Refusal};

pub(crate) const PAGE_SIZE: u64 = 4096;
/// The bits in which a region's two keys differ.
const RKEY_MARK: u32 = 0x6c;

bitflags::bitflags! {
    /// `enum ibv_access_flags`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u32 {
        const LOCAL_WRITE = 1;
        const REMOTE_WRITE = 1 << 1;
        const REMOTE_READ = 1 << 2;
        const REMOTE_ATOMIC = 1 << 3;
        const MW_BIND = 1 << 4;
        const ZERO_BASED = 1 << 5;
        const ON_DEMAND = 1 << 6;
        const HUGETLB = 1 << 7;
        const RELAXED_ORDERING = 1 << 20;
    }
}

impl Access {
    /// Hints that a device ignores if it does not know them.
    const OPTIONAL_RANGE: Access = Access::from_bits_retain(0x3ff0_0000);
    const CHANGES_MEMORY: Access = Access::REMOTE_WRITE.union(Access::REMOTE_ATOMIC);

    /// Whether the pages must be writable to be registered with these rights.
    pub fn needs_writable_memory(self) -> bool {
        self.intersects(Access::LOCAL_WRITE | Access::CHANGES_MEMORY | Access::MW_BIND)
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_flags(f, "IBV_ACCESS_", self)
    }
}

/// Bytes of a process's memory, and what may be done to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub address: u64,
    pub length: u64,
    pub access: Access,
}

impl Region {
    /// How many pages it touches.
    pub(crate) fn pages(&self) -> u64 {
        self.address.saturating_add(self.length).div_ceil(PAGE_SIZE) - self.address / PAGE_SIZE
    }

    /// The checks that come before pages are pinned. Whether the memory exists is for its owner to say.
    pub fn check(&self) -> Result<(), Refusal> {
        let Region { address, length, access } = *self;
        let plain = Access::LOCAL_WRITE | Access::CHANGES_MEMORY | Access::REMOTE_READ | Access::MW_BIND;
        let unknown = access - plain - Access::OPTIONAL_RANGE;
        if !unknown.is_empty() {
            return Err(Refusal::UnknownAccess(unknown));
        }
        if access.intersects(Access::CHANGES_MEMORY) && !access.contains(Access::LOCAL_WRITE) {
            return Err(Refusal::NeedsLocalWrite(access & Access::CHANGES_MEMORY));
        }
        let end = address.checked_add(length).and_then(|end| end.checked_next_multiple_of(PAGE_SIZE));
        if end.is_none_or(|end| end == address) {
            return Err(Refusal::BadRange { address, length });
        }
        Ok(())
    }
}

/// A registered region.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mr {
    pub pd: PdId,
    pub region: Region,
    pub lkey: u32,
    /// Both real devices make it equal to `lkey`. Here it differs, so that a mix-up can be told, and either
    /// key is taken for the other unless keys are strict.
    pub rkey: u32,
}

impl MrId {
    /// The only region that could have this key.
    pub(crate) fn of_key(key: u32) -> MrId {
        MrId(key >> 8)
    }
}

impl Adapter {
    pub fn reg_mr(&mut self, pd: PdId, region: Region) -> Result<MrId, Refusal> {
        let (limit, seed) = (self.limits().max_mr, u32::from(self.key_seed));
        self.pds.get(pd)?;
        self.admit_region(region)?;
        let mr = self.mrs.insert(limit, |id| {
            // The low byte varies too, so that a key that is slightly wrong names no region.
            let key = id.0 << 8 | id.0.wrapping_mul(0x9d).wrapping_add(seed) & 0xff;
            Mr { pd, region, lkey: key, rkey: key ^ RKEY_MARK }
        })?;
        self.pds.get_mut(pd)?.users.insert(mr.into());
        self.pinned_pages = self.pinned_pages.saturating_add(region.pages());
        Ok(mr)
    }

    /// As in Linux, each region counts every page that it touches, even one that another has pinned.
    pub(crate) fn admit_region(&self, region: Region) -> Result<(), Refusal> {
        region.check()?;
        let (pages, pinned) = (region.pages(), self.pinned_pages);
        match self.locked_memory {
            Some(limit) if pinned.saturating_add(pages) > limit / PAGE_SIZE => {
                Err(Refusal::LockedMemory { length: region.length, pages, pinned, limit })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn unpin(&mut self, mr: MrId) -> Result<PdId, Refusal> {
        let removed = self.mrs.remove(mr)?;
        self.pinned_pages = self.pinned_pages.saturating_sub(removed.region.pages());
        Ok(removed.pd)
    }

    pub fn mr(&self, mr: MrId) -> Result<&Mr, Refusal> {
        self.mrs.get(mr)
    }

    pub fn dereg_mr(&mut self, mr: MrId) -> Result<(), Refusal> {
        let pd = self.unpin(mr)?;
        self.pds.get_mut(pd)?.users.remove(&mr.into());
        Ok(())
    }
}
