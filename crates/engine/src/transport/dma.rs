//! The adapter's own reads and writes of memory, and the checks of keys that come first.

use super::turn::Turn;
use super::{Activity, Problem};
use crate::aside::Origin;
use crate::verbs::{Access, Mr, MrId, PdId, Sge};

/// The hosts' memory, as their adapters reach it. Registered pages are pinned, so an access cannot fail.
pub trait Dma {
    /// Appends exactly `length` bytes to `into`.
    fn read(&mut self, host: usize, address: u64, length: u32, into: &mut Vec<u8>);

    fn write(&mut self, host: usize, address: u64, bytes: &[u8]);
}

/// One flat memory for each host, in which an address is an index. Past its end are zeros.
impl Dma for Vec<Vec<u8>> {
    fn read(&mut self, host: usize, address: u64, length: u32, into: &mut Vec<u8>) {
        let start = usize::try_from(address).unwrap_or(usize::MAX);
        let held = self.get(host).and_then(|memory| memory.get(start..)).unwrap_or_default();
        into.extend(held.iter().copied().chain(std::iter::repeat(0)).take(length as usize));
    }

    fn write(&mut self, host: usize, address: u64, bytes: &[u8]) {
        let start = usize::try_from(address).unwrap_or(usize::MAX);
        let held = self.get_mut(host).and_then(|memory| memory.get_mut(start..)).unwrap_or_default();
        held.iter_mut().zip(bytes).for_each(|(held, byte)| *held = *byte);
    }
}

/// One host's share of a [`Dma`].
pub(crate) struct Bus<'a> {
    pub dma: &'a mut dyn Dma,
    pub host: usize,
}

/// Bytes whose key has been checked.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    mr: MrId,
    address: u64,
    length: u32,
}

/// A local buffer as a request names it.
#[derive(Clone, Copy)]
pub(super) struct Buffer<'a> {
    pub sges: &'a [Sge],
    pub pd: PdId,
    pub origin: Origin,
}

impl Turn<'_> {
    /// Checks that `piece` lies in a region of `pd` that grants `needs`.
    fn check(&self, name: &'static str, piece: Sge, pd: PdId, needs: Access) -> Result<Extent, Problem> {
        let Sge { address, length, lkey: key } = piece;
        let id = MrId::of_key(key);
        let is_its = |mr: &&Mr| match self.has_strict_keys {
            true => key == if name == "rkey" { mr.rkey } else { mr.lkey },
            false => key == mr.rkey || key == mr.lkey,
        };
        let mr = self.mrs.get(id).ok().filter(is_its).ok_or(Problem::UnknownKey { name, key, address })?;
        let region = mr.region;
        if mr.pd != pd {
            return Err(Problem::OtherDomain { mr: id, own: mr.pd, wanted: pd });
        }
        if !region.access.contains(needs) {
            return Err(Problem::RegionForbids { mr: id, missing: needs });
        }
        let offset = address.checked_sub(region.address);
        if offset.and_then(|offset| offset.checked_add(length.into())).is_none_or(|end| end > region.length) {
            return Err(Problem::OutOfBounds { mr: id, region, address, length });
        }
        Ok(Extent { mr: id, address, length })
    }

    /// The peer's access. An empty one touches nothing, so its key is not looked at.
    pub(super) fn remote(
        &self,
        address: u64,
        rkey: u32,
        length: u32,
        needs: Access,
    ) -> Result<Option<Extent>, Problem> {
        let piece = Sge { address, length, lkey: rkey };
        (length > 0).then(|| self.check("rkey", piece, self.qp.pd, needs)).transpose()
    }

    /// The pieces of `buffer` that hold `length` bytes from `offset`. Only those are checked.
    fn local(
        &self,
        buffer: Buffer,
        mut offset: u64,
        mut length: u32,
        needs: Access,
    ) -> Result<Vec<Extent>, Problem> {
        let mut extents = Vec::new();
        for sge in buffer.sges {
            let skipped = offset.min(sge.length.into());
            let taken = length.min(sge.length - skipped as u32);
            if taken > 0 {
                let piece = Sge { address: sge.address.wrapping_add(skipped), length: taken, lkey: sge.lkey };
                extents.push(self.check("lkey", piece, buffer.pd, needs)?);
            }
            (offset, length) = (offset - skipped, length - taken);
        }
        Ok(extents)
    }

    pub(super) fn gather(
        &mut self,
        buffer: Buffer,
        offset: u64,
        length: u32,
        bus: &mut Bus,
    ) -> Result<Vec<u8>, Problem> {
        let extents = self.local(buffer, offset, length, Access::empty())?;
        Ok(self.fetch(extents, buffer.origin, bus))
    }

    pub(super) fn scatter(
        &mut self,
        buffer: Buffer,
        offset: u64,
        bytes: &[u8],
        bus: &mut Bus,
    ) -> Result<(), Problem> {
        let extents = self.local(buffer, offset, bytes.len() as u32, Access::LOCAL_WRITE)?;
        self.place(extents, bytes, buffer.origin, bus);
        Ok(())
    }

    pub(super) fn fetch(
        &mut self,
        extents: impl IntoIterator<Item = Extent>,
        origin: Origin,
        bus: &mut Bus,
    ) -> Vec<u8> {
        let mut bytes = Vec::new();
        for Extent { mr, address, length } in extents {
            bus.dma.read(bus.host, address, length, &mut bytes);
            self.agenda.record(Activity::Dma { mr, address, length, writes: false, origin });
        }
        bytes
    }

    pub(super) fn place(
        &mut self,
        extents: impl IntoIterator<Item = Extent>,
        mut bytes: &[u8],
        origin: Origin,
        bus: &mut Bus,
    ) {
        for Extent { mr, address, length } in extents {
            let (piece, rest) = bytes.split_at(length as usize);
            bus.dma.write(bus.host, address, piece);
            self.agenda.record(Activity::Dma { mr, address, length, writes: true, origin });
            bytes = rest;
        }
    }
}
