//! Checked memory: a set of objects, far apart in a 47-bit address space.
//!
//! A pointer is only a number, so it survives casts and the wire; the number alone names its object.
//! Clones share everything until it is written, and digests are cached at every level, so a model
//! checker pays only for what a step changed.

mod arena;
mod contents;
mod explain;
mod layout;
mod lifetime;
mod quick;
mod sharing;
#[cfg(test)]
mod tests;
mod watch;

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use arena::{Arena, Object};
pub(crate) use arena::{ObjectKind, Record};
use contents::Contents;
pub(crate) use contents::{Fill, Hashed, Run, Word, digest};
use layout::{ZONE_BITS, ZONES};
pub(crate) use layout::{function_address, function_index};
pub use lifetime::HeapBlock;
pub(crate) use lifetime::Shape;
pub use watch::{Touch, WatchId};

use crate::fault::Fault;

/// The most memory a process may really use. Pages that hold one repeated byte do not count.
const MAX_TOUCHED_BYTES: u64 = 256 << 20;

/// The memory of one process.
#[derive(Clone)]
pub struct Memory {
    /// For each zone, its index in `arenas`, or an index past the end.
    directory: Rc<[u8; ZONES]>,
    arenas: Vec<Arena>,
    touched: u64,
    largest_request: u64,
    version: u64,
    last_written: u64,
    /// A string that was read to just past the end of its block, until that has been reported.
    overrun: Cell<Option<u64>>,
    watches: watch::Watches,
}

impl Default for Memory {
    fn default() -> Memory {
        let directory = Rc::new([u8::MAX; ZONES]);
        Memory {
            directory,
            arenas: Vec::new(),
            touched: 0,
            largest_request: 0,
            version: 0,
            last_written: 0,
            overrun: Cell::new(None),
            watches: Default::default(),
        }
    }
}

/// Covers the address, size and bytes of each live, writable object, and nothing of the past.
impl Hash for Memory {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let sum = self.arenas.iter().fold(0u128, |sum, arena| sum.wrapping_add(arena.digest()));
        state.write(&sum.to_le_bytes());
    }
}

impl Memory {
    #[inline(always)]
    fn arena_index(&self, address: u64) -> Option<usize> {
        self.directory.get((address >> ZONE_BITS) as usize).map(|&index| usize::from(index))
    }

    #[inline(always)]
    fn arena(&self, address: u64) -> Option<&Arena> {
        self.arenas.get(self.arena_index(address)?)
    }

    #[inline(always)]
    fn arena_mut(&mut self, address: u64) -> Option<&mut Arena> {
        let index = self.arena_index(address)?;
        self.arenas.get_mut(index)
    }

    /// The newest object, live or dead, in the slot that `address` falls in.
    #[inline(always)]
    fn object(&self, address: u64) -> Option<&Rc<Hashed<Object>>> {
        self.arena(address)?.object(address)
    }

    #[inline(always)]
    fn live_object(&self, address: u64, length: u64) -> Option<&Rc<Hashed<Object>>> {
        self.object(address).filter(|object| object.record.covers(address, length) && object.record.is_live())
    }

    #[inline(always)]
    fn readable(&self, address: u64, length: u64) -> Result<(&Contents, u64), Fault> {
        match self.live_object(address, length) {
            Some(object) => Ok((&object.contents, address - object.record.address)),
            None => Err(self.access_fault(address, length, false)),
        }
    }

    /// Runs `change` on the contents that hold the range, with the range's offset and the touched count.
    #[inline(always)]
    fn edit(
        &mut self,
        address: u64,
        length: u64,
        even_read_only: bool,
        change: impl FnOnce(&mut Contents, u64, &mut u64),
    ) -> Result<(), Fault> {
        let arena = self.arena_index(address).and_then(|index| self.arenas.get_mut(index));
        match arena.and_then(|arena| arena.object_mut(address)) {
            Some(Object { record, contents, .. })
                if record.covers(address, length)
                    && record.is_live()
                    && (even_read_only || record.kind != ObjectKind::ReadOnly) =>
            {
                change(contents, address - record.address, &mut self.touched);
                self.version += 1;
                self.last_written = address;
                if self.touched > MAX_TOUCHED_BYTES { Err(explain::touched_limit()) } else { Ok(()) }
            }
            _ => Err(self.access_fault(address, length, true)),
        }
    }

    /// The object, live or dead, that `address` points into or has most likely strayed from.
    pub(crate) fn record_near(&self, address: u64) -> Option<&Record> {
        let object = self.object(address)?;
        let previous = object.previous.as_deref().filter(|previous| previous.covers(address, 0));
        previous.filter(|_| !object.record.covers(address, 0)).or(Some(&object.record))
    }

    /// Reads 1 to 8 bytes, zero-extended, whether or not they are initialised.
    pub(crate) fn load(&self, address: u64, size: u8) -> Result<Word, Fault> {
        let (contents, offset) = self.readable(address, size.into())?;
        Ok(contents.load(offset, size))
    }

    /// Writes the low 1 to 8 bytes of `word`.
    pub(crate) fn store(&mut self, address: u64, size: u8, word: Word) -> Result<(), Fault> {
        self.edit(address, size.into(), false, |contents, offset, touched| {
            contents.store(offset, size, word, touched)
        })
    }

    /// Reads a little-endian number of `size` bytes (1 to 8), all of which must be initialised.
    pub fn read_uint(&self, address: u64, size: u8) -> Result<u64, Fault> {
        match self.load(address, size.clamp(1, 8))? {
            Word { value, undefined: 0 } => Ok(value),
            Word { undefined, .. } => {
                Err(self.uninitialised_fault(address + u64::from(undefined.trailing_zeros() / 8)))
            }
        }
    }

    /// Writes a little-endian number of `size` bytes (1 to 8).
    pub fn write_uint(&mut self, address: u64, size: u8, value: u64) -> Result<(), Fault> {
        self.note(address, size.into(), Touch::Write);
        self.store(address, size.clamp(1, 8), Word { value, undefined: 0 })
    }

    /// Checks that the range lies in one live object. An empty range is always fine.
    pub fn check(&self, address: u64, length: u64, writable: bool) -> Result<(), Fault> {
        match self.live_object(address, length) {
            Some(object) if !writable || object.record.kind != ObjectKind::ReadOnly => Ok(()),
            _ if length == 0 => Ok(()),
            _ => Err(self.access_fault(address, length, writable)),
        }
    }

    /// The range as it is stored, for work that must not take a step for each byte of a huge object.
    pub(crate) fn runs(&self, address: u64, length: u64) -> Result<impl Iterator<Item = Run<'_>>, Fault> {
        self.note(address, length, Touch::Read);
        let found = (length > 0).then(|| self.readable(address, length)).transpose()?;
        Ok(found.into_iter().flat_map(move |(contents, offset)| contents.runs(offset, length)))
    }

    /// The first run of at most `most` bytes at `address`. It is not empty unless `most` is zero.
    pub(crate) fn run_at(&self, address: u64, most: u64) -> Result<Run<'_>, Fault> {
        let object = self.live_object(address, 1).ok_or_else(|| self.access_fault(address, 1, false))?;
        // Its user may stop at any byte but the first.
        self.note(address, most.min(1), Touch::Read);
        let offset = address - object.record.address;
        Ok(object.contents.run(offset, most.min(object.record.size - offset)))
    }

    /// Copies bytes out, as a device would: uninitialised ones are not an error.
    pub fn read(&self, address: u64, length: u64) -> Result<Vec<u8>, Fault> {
        let runs = self.runs(address, length)?;
        if length > MAX_TOUCHED_BYTES {
            return Err(explain::touched_limit());
        }
        let mut result = Vec::with_capacity(length as usize);
        for run in runs {
            match run {
                Run::Uniform { fill, length } => result.resize(result.len() + length as usize, fill.byte),
                Run::Bytes { bytes, .. } => result.extend_from_slice(bytes),
            }
        }
        Ok(result)
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.write_bytes(address, bytes, false)
    }

    /// Writes even to read-only objects, to give them their value before the program starts.
    pub(crate) fn initialise(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.write_bytes(address, bytes, true)
    }

    fn write_bytes(&mut self, address: u64, bytes: &[u8], even_read_only: bool) -> Result<(), Fault> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.note(address, bytes.len() as u64, Touch::Write);
        self.edit(address, bytes.len() as u64, even_read_only, |contents, offset, touched| {
            contents.write(offset, bytes, None, touched);
        })
    }

    pub(crate) fn fill(&mut self, address: u64, length: u64, fill: Fill) -> Result<(), Fault> {
        if length == 0 {
            return Ok(());
        }
        self.note(address, length, Touch::Write);
        self.edit(address, length, false, |contents, offset, touched| {
            contents.fill(offset, length, fill, touched);
        })
    }

    /// Copies bytes along with whether they are initialised. The ranges may overlap.
    pub fn copy(&mut self, destination: u64, source: u64, length: u64) -> Result<(), Fault> {
        self.note(source, length, Touch::Read);
        self.note(destination, length, Touch::Write);
        match length {
            0 => return Ok(()),
            _ if self.copy_quickly(destination, source, length).is_some() => return Ok(()),
            8 => return self.store(destination, 8, self.load(source, 8)?),
            _ => {}
        }
        let Some(object) = self.live_object(source, length) else {
            return Err(self.access_fault(source, length, false));
        };
        let from = source - object.record.address;
        let snapshot = Rc::clone(object);
        self.edit(destination, length, false, |contents, mut offset, touched| {
            for run in snapshot.contents.runs(from, length) {
                match run {
                    _ if *touched > MAX_TOUCHED_BYTES => break,
                    Run::Uniform { fill, length } => contents.fill(offset, length, fill, touched),
                    Run::Bytes { bytes, undefined } => {
                        contents.write(offset, bytes, Some(undefined), touched)
                    }
                }
                offset += run.length();
            }
        })
    }

    /// Whether the range can be read and every bit of it has been set.
    pub fn is_initialised(&self, address: u64, length: u64) -> bool {
        self.runs(address, length).is_ok_and(|mut runs| {
            runs.all(|run| match run {
                Run::Uniform { fill, .. } => fill.undefined == 0,
                Run::Bytes { undefined, .. } => undefined.iter().all(|&shadow| shadow == 0),
            })
        })
    }

    /// The offset of the first byte that `stop` accepts, or `most` if there is none before that.
    /// The bytes up to it must be initialised.
    pub(crate) fn scan(&self, address: u64, most: u64, stop: impl Fn(u8) -> bool) -> Result<u64, Fault> {
        let mut offset = 0;
        while offset < most {
            let Ok(run) = self.run_at(address + offset, most - offset) else {
                if stop(0) && self.forgives_overrun(address + offset) {
                    return Ok(offset);
                }
                return Err(self.unterminated_fault(address));
            };
            let ends = |byte: u8, undefined: u8| undefined != 0 || stop(byte);
            let found = match run {
                Run::Uniform { fill, .. } => ends(fill.byte, fill.undefined).then_some(0),
                Run::Bytes { bytes, undefined } => {
                    bytes.iter().zip(undefined).position(|(&byte, &undefined)| ends(byte, undefined))
                }
            };
            match found.map(|index| index as u64) {
                Some(index) if run.at(index).undefined == 0 => return Ok(offset + index),
                Some(index) => return Err(self.uninitialised_fault(address + offset + index)),
                None => offset += run.length(),
            }
        }
        Ok(most)
    }

    /// Whether `address` is just past a block that a zero follows. If so, the overrun is recorded.
    fn forgives_overrun(&self, address: u64) -> bool {
        let record = self.live_object(address, 0).map(|object| &object.record);
        let block = record.filter(|record| record.is_followed_by_zero && !record.covers(address, 1));
        block.inspect(|block| self.overrun.set(Some(block.address))).is_some()
    }

    /// As [`Memory::run_at`], within a string.
    pub(crate) fn text_at(&self, address: u64, most: u64) -> Result<Run<'_>, Fault> {
        let terminator = Run::Uniform { fill: Fill::ZERO, length: 1 };
        self.run_at(address, most)
            .or_else(|fault| self.forgives_overrun(address).then_some(terminator).ok_or(fault))
    }

    /// A character of a string, or its terminator.
    pub(crate) fn character_at(&self, address: u64) -> Result<u8, Fault> {
        match self.text_at(address, 1)?.at(0) {
            Fill { byte, undefined: 0 } => Ok(byte),
            _ => Err(self.uninitialised_fault(address)),
        }
    }

    /// Lets strings run one byte past the heap block at `address`.
    pub(crate) fn follow_with_zero(&mut self, address: u64) {
        if let Some(object) = self.arena_mut(address).and_then(|arena| arena.object_mut(address)) {
            object.record.is_followed_by_zero = true;
        }
    }

    /// The overrun that was forgiven since this was last asked.
    #[inline]
    pub(crate) fn take_overrun(&self) -> Option<Fault> {
        self.overrun.take().map(|address| self.unterminated_fault(address))
    }

    /// The length of the C string at `address`, or `most` if it is longer.
    pub(crate) fn string_length(&self, address: u64, most: u64) -> Result<u64, Fault> {
        self.scan(address, most, |byte| byte == 0)
    }

    /// The C string at `address`, without its terminator.
    pub fn read_string(&self, address: u64) -> Result<Vec<u8>, Fault> {
        self.read(address, self.string_length(address, u64::MAX)?)
    }

    /// A number that grows with each write, allocation and free. It is not part of the hash.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Where the latest write began. It is not part of the hash.
    pub fn last_written(&self) -> u64 {
        self.last_written
    }
}
