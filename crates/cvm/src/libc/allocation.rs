//! `malloc` and its kin.

use super::errno::{EINVAL, ENOMEM};
use super::{Context, Outcome, Row, Table, done, signed};
use crate::fault::Fault;
use crate::memory::{Fill, Shape};

pub(super) const PAGE_SIZE: u64 = 4096;

pub(super) const TABLES: &[Table] = &[Table::new("stdlib.h", STDLIB), Table::new("malloc.h", MALLOC)];

const STDLIB: &[Row] = &[
    ("void *malloc(size_t)", |c| done(allocate(c, c.arg(0)?)?)),
    ("void *calloc(size_t, size_t)", calloc),
    ("void *realloc(void *, size_t)", |c| done(resize(c, c.arg(0)?, c.arg(1)?)?)),
    ("void *reallocarray(void *, size_t, size_t)", |c| {
        done(resize(c, c.arg(0)?, c.arg(1)?.saturating_mul(c.arg(2)?))?)
    }),
    ("void free(void *)", |c| c.call.free(c.arg(0)?).and(done(0))),
    ("void *aligned_alloc(size_t, size_t)", memalign),
    ("int posix_memalign(void **, size_t, size_t)", posix_memalign),
    ("void *valloc(size_t)", |c| done(block(c, c.arg(0)?, PAGE_SIZE, Fill::UNINITIALISED)?)),
];

const MALLOC: &[Row] = &[
    ("void *memalign(size_t, size_t)", memalign),
    ("size_t malloc_usable_size(void *)", |c| match c.arg(0)? {
        0 => done(0),
        address => done(c.memory().block_size(address)?),
    }),
];

/// A new block, or NULL with `errno` set.
fn block(c: &mut Context, size: u64, alignment: u64, fill: Fill) -> Result<u64, Fault> {
    let (thread, shape) = (c.thread(), Shape { alignment, ..Shape::unnamed(size, c.call.span()) });
    let address = c.memory_mut().allocate(thread, &shape, fill)?;
    if address.is_none() {
        c.call.set_errno(ENOMEM);
    }
    Ok(address.unwrap_or(0))
}

pub(super) fn allocate(c: &mut Context, size: u64) -> Result<u64, Fault> {
    block(c, size, 1, Fill::UNINITIALISED)
}

/// A new block that holds `text` and a terminator. The text is far too short to be refused.
pub(super) fn allocate_string(c: &mut Context, text: &[u8]) -> Result<u64, Fault> {
    let address = allocate(c, text.len() as u64 + 1)?;
    c.write_string(address, text)?;
    Ok(address)
}

/// The block always moves, so that a pointer kept from before is caught on every run.
pub(super) fn resize(c: &mut Context, old: u64, size: u64) -> Result<u64, Fault> {
    if old == 0 {
        return allocate(c, size);
    }
    let old_size = c.memory().block_size(old)?;
    if size == 0 {
        return c.call.free(old).and(Ok(0));
    }
    let new = allocate(c, size)?;
    if new != 0 {
        c.memory_mut().copy(new, old, size.min(old_size))?;
        c.call.free(old)?;
    }
    Ok(new)
}

/// glibc rounds a block up to 24, 40, 56... bytes and clears them all, so a program that leaves no room for a
/// string's terminator usually works.
fn calloc(c: &mut Context) -> Outcome {
    let size = c.arg(0)?.saturating_mul(c.arg(1)?);
    let address = block(c, size, 1, Fill::ZERO)?;
    if c.host.is_forgiving() && (size < 24 || size % 16 != 8) {
        c.memory_mut().follow_with_zero(address);
    }
    done(address)
}

fn memalign(c: &mut Context) -> Outcome {
    let [alignment, size] = c.args()?;
    let alignment = alignment.checked_next_power_of_two().unwrap_or(u64::MAX);
    done(block(c, size, alignment, Fill::UNINITIALISED)?)
}

fn posix_memalign(c: &mut Context) -> Outcome {
    let [result, alignment, size] = c.args()?;
    if !alignment.is_power_of_two() || alignment < 8 {
        return signed(EINVAL);
    }
    match block(c, size, alignment, Fill::UNINITIALISED)? {
        0 => signed(ENOMEM),
        address => c.set64(result, address).and(done(0)),
    }
}
