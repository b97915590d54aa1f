//! The accesses that need no decision: in bounds, to a live object, and with nothing to copy or split first.
//!
//! Each gives `None` for any other access, which [`Memory::load`] or [`Memory::store`] then makes or refuses.

use super::contents::{Bytes, BytesMut};
use super::layout::{ZONE_BITS, ZONES};
use super::{MAX_TOUCHED_BYTES, Memory, ObjectKind};

/// Up to this size, buffering the bytes of a copy is cheaper than keeping a snapshot of their object.
const BUFFERED: usize = 128;

impl Memory {
    /// It may be wrong for an address beyond the zones, which is then in none of that arena's slots.
    #[inline(always)]
    fn likely_arena(&self, address: u64) -> usize {
        self.directory[(address >> ZONE_BITS) as usize % ZONES].into()
    }

    /// The bytes from `address` to the end of their object or page.
    #[inline(always)]
    pub(crate) fn bytes_at(&self, address: u64) -> Option<Bytes<'_>> {
        let object = self.arenas.get(self.likely_arena(address))?.object(address)?;
        object.contents.bytes_at(address.wrapping_sub(object.record.address), object.record.size)
    }

    /// The same bytes for writing, if there are at least `size`. This counts as the write.
    #[inline(always)]
    pub(crate) fn bytes_to_write(&mut self, address: u64, size: usize) -> Option<BytesMut<'_>> {
        let arena = self.likely_arena(address);
        let object = self.arenas.get_mut(arena)?.unshared_object(address)?;
        if object.record.kind == ObjectKind::ReadOnly || self.touched > MAX_TOUCHED_BYTES {
            return None;
        }
        let offset = address.wrapping_sub(object.record.address);
        let bytes = object.contents.unshared_bytes_at(offset, object.record.size)?;
        if bytes.length() < size {
            return None;
        }
        self.version += 1;
        self.last_written = address;
        Some(bytes)
    }

    /// Copies a small struct. It tells no watch.
    #[inline(never)]
    pub(crate) fn copy_quickly(&mut self, destination: u64, source: u64, length: u64) -> Option<()> {
        if length != 8 {
            return self.copy_through_buffer(destination, source, length);
        }
        let word = self.bytes_at(source)?.word::<8>()?;
        self.bytes_to_write(destination, 8)?.set_word::<8>(word)
    }

    #[inline(never)]
    fn copy_through_buffer(&mut self, destination: u64, source: u64, length: u64) -> Option<()> {
        let from = self.bytes_at(source)?;
        let length = usize::try_from(length).ok().filter(|length| (1..=BUFFERED).contains(length))?;
        let (mut bytes, mut undefined) = ([0; BUFFERED], [0; BUFFERED]);
        let mut buffer = BytesMut(&mut bytes[..length], &mut undefined[..length]);
        buffer.copy(&from, length)?;
        self.bytes_to_write(destination, length)?.copy(&Bytes(buffer.0, buffer.1), length)
    }
}
