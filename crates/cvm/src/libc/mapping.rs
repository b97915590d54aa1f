//! `mmap`. A mapping is one object, so it is unmapped as a whole, and that of a file is a copy.

use super::allocation::PAGE_SIZE;
use super::errno::{EINVAL, ENOMEM};
use super::streams::{SEEK_CUR, SEEK_SET, attempt};
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done};
use crate::fault::Fault;
use crate::host::{Obstacle, SystemCall};
use crate::memory::{Fill, Shape};

const PROT_WRITE: i32 = 2;
const MAP_SHARED: i32 = 1;
const MAP_PRIVATE: i32 = 2;
const MAP_FIXED: i32 = 0x10;
const MAP_ANONYMOUS: i32 = 0x20;

pub(super) const TABLES: &[Table] = &[Table::system_calls("sys/mman.h", ROWS)];

const ROWS: &[Row] = &[
    ("void *mmap(void *, size_t, int, int, int, off_t)", |c| attempt(c, -1, map)),
    ("int munmap(void *, size_t)", unmap),
    // Nothing is ever paged out.
    ("int mlock(const void *, size_t)", must_be_mapped),
    ("int munlock(const void *, size_t)", must_be_mapped),
    ("int mlockall(int)", |_| done(0)),
    ("int munlockall(void)", |_| done(0)),
    ("int madvise(void *, size_t, int)", |c| {
        const DONT_NEED: i32 = 4;
        match c.int(2)? {
            _ if c.arg(0)? % PAGE_SIZE != 0 => c.fail(EINVAL),
            DONT_NEED => Err(Fault::unmodelled("MADV_DONTNEED")),
            _ => done(0),
        }
    }),
];

fn must_be_mapped(c: &mut Context) -> Outcome {
    if c.memory().check(c.arg(0)?, c.arg(1)?, false).is_ok() { done(0) } else { c.fail(ENOMEM) }
}

fn map(c: &mut Context) -> Result<u64, Obstacle> {
    let (length, protection, flags, offset) = (c.arg(1)?, c.int(2)?, c.int(3)?, c.arg(5)?);
    if length == 0 || offset % PAGE_SIZE != 0 || flags & (MAP_SHARED | MAP_PRIVATE) == 0 {
        return Err(Obstacle::Errno(EINVAL));
    }
    let (is_writable, is_of_file) = (protection & PROT_WRITE != 0, flags & MAP_ANONYMOUS == 0);
    let gap = match protection {
        0 => Some("PROT_NONE"),
        _ if flags & MAP_FIXED != 0 => Some("MAP_FIXED"),
        _ => {
            (is_of_file && is_writable && flags & MAP_SHARED != 0).then_some("writing to a file through mmap")
        }
    };
    gap.map_or(Ok(()), |gap| Err(Fault::unmodelled(gap)))?;
    let size = length.checked_next_multiple_of(PAGE_SIZE).ok_or(Obstacle::Errno(ENOMEM))?;
    let contents = if is_of_file { read_at(c, c.int(4)?, offset as i64, size)? } else { Vec::new() };
    let (thread, shape) = (c.thread(), Shape { alignment: PAGE_SIZE, ..Shape::unnamed(size, c.call.span()) });
    let address = match is_writable {
        true => c.memory_mut().allocate(thread, &shape, Fill::ZERO)?.ok_or(Obstacle::Errno(ENOMEM))?,
        false => c.memory_mut().define(&shape, true)?,
    };
    c.memory_mut().initialise(address, &contents)?;
    c.state.mappings.insert(address, size);
    Ok(address)
}

/// Reads without moving the descriptor's position.
fn read_at(c: &mut Context, descriptor: i32, offset: i64, most: u64) -> Result<Vec<u8>, Obstacle> {
    const ENODEV: i32 = 19;

    let seek =
        |c: &mut Context, offset, whence| c.system_call(SystemCall::Seek { descriptor, offset, whence });
    let position = seek(c, 0, SEEK_CUR).map_err(|obstacle| match obstacle {
        Obstacle::Errno(super::errno::EBADF) => obstacle,
        _ => Obstacle::Errno(ENODEV),
    })?;
    seek(c, offset, SEEK_SET)?;
    let mut bytes = Vec::new();
    let most = most.min(4 * MAX_TEXT_BYTES) as usize;
    let outcome = c.system_call(SystemCall::Read { descriptor, most, into: &mut bytes });
    seek(c, position as i64, SEEK_SET).and(outcome).and(Ok(bytes))
}

fn unmap(c: &mut Context) -> Outcome {
    let [address, length] = c.args()?;
    if address % PAGE_SIZE != 0 || length == 0 {
        return c.fail(EINVAL);
    }
    match c.state.mappings.get(&address) {
        Some(&size) if size / PAGE_SIZE == length.div_ceil(PAGE_SIZE) => {
            c.state.mappings.remove(&address);
            // A read-only mapping is not on the heap, and stays readable.
            c.call.free(address).ok();
            done(0)
        }
        _ if c.memory().check(address, 1, false).is_err() => done(0),
        _ => Err(Fault::unmodelled("munmap of anything but one whole mapping")),
    }
}
