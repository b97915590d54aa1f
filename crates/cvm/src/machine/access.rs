//! Moving a scalar between a register and memory.

use super::arithmetic::{narrow, shorten_float, widen_float};
use super::thread::{Activation, Slot, position_among};
use crate::fault::Fault;
use crate::memory::{Memory, Touch, Word};
use crate::program::Program;
use crate::source::Span;
use crate::types::Scalar;

/// What a built-in header's code touches is put down to the line that called it.
#[cold]
#[inline(never)]
pub(super) fn touch(
    program: &Program,
    memory: &mut Memory,
    calls: &[Activation],
    span: Span,
    address: u64,
    size: u8,
    touch: Touch,
) {
    let own = Some(span).filter(|span| !program.sources.is_system(span.file));
    if let Some(position) = own.or_else(|| position_among(program, &calls[..calls.len() - 1])) {
        memory.stand_at(Some(position));
    }
    memory.note(address, size.into(), touch);
}

/// Each width has its own copy of the access, which makes it one move for the value and one for its shadow.
#[inline(always)]
pub(super) fn load_quickly(memory: &Memory, address: u64, ty: Scalar) -> Option<Word> {
    let bytes = memory.bytes_at(address)?;
    Some(match ty {
        Scalar::I64 | Scalar::U64 | Scalar::F64 => bytes.word::<8>()?,
        Scalar::I32 => from_memory(Scalar::I32, bytes.word::<4>()?),
        Scalar::U32 => bytes.word::<4>()?,
        Scalar::F32 => from_memory(Scalar::F32, bytes.word::<4>()?),
        Scalar::I16 => from_memory(Scalar::I16, bytes.word::<2>()?),
        Scalar::U16 => bytes.word::<2>()?,
        Scalar::I8 => from_memory(Scalar::I8, bytes.word::<1>()?),
        Scalar::U8 | Scalar::Bool => bytes.word::<1>()?,
    })
}

#[inline(always)]
pub(super) fn store_quickly(memory: &mut Memory, address: u64, ty: Scalar, slot: &Slot) -> Option<()> {
    let mut bytes = memory.bytes_to_write(address, ty.size().into())?;
    match ty {
        Scalar::I64 | Scalar::U64 | Scalar::F64 => bytes.set_word::<8>(to_memory(Scalar::U64, *slot)),
        Scalar::I32 | Scalar::U32 => bytes.set_word::<4>(to_memory(Scalar::U32, *slot)),
        Scalar::F32 => bytes.set_word::<4>(to_memory(Scalar::F32, *slot)),
        Scalar::I16 | Scalar::U16 => bytes.set_word::<2>(to_memory(Scalar::U16, *slot)),
        Scalar::I8 | Scalar::U8 | Scalar::Bool => bytes.set_word::<1>(to_memory(Scalar::U8, *slot)),
    }
}

#[cold]
#[inline(never)]
pub(super) fn load(memory: &Memory, address: u64, ty: Scalar, undefined: Slot) -> Result<Slot, Box<Fault>> {
    let word = from_memory(ty, memory.load(address, ty.size())?);
    Ok(if word.undefined == 0 { Slot::of(word.value) } else { undefined.with(word.value) })
}

#[cold]
#[inline(never)]
pub(super) fn store(memory: &mut Memory, address: u64, ty: Scalar, slot: &Slot) -> Result<(), Box<Fault>> {
    Ok(memory.store(address, ty.size(), to_memory(ty, *slot))?)
}

#[inline(always)]
fn from_memory(ty: Scalar, word: Word) -> Word {
    let value = match ty {
        Scalar::F32 => widen_float(word.value),
        Scalar::I8 | Scalar::I16 | Scalar::I32 => narrow(ty, word.value),
        _ => word.value,
    };
    Word { value, ..word }
}

#[inline(always)]
pub(super) fn to_memory(ty: Scalar, slot: Slot) -> Word {
    let value = if ty == Scalar::F32 { shorten_float(slot.value) } else { slot.value };
    Word { value, undefined: if slot.shadow == 0 { 0 } else { u64::MAX } }
}
