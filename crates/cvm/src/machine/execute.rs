//! The interpreter's inner loop, which runs the common instructions in their common cases.
//!
//! Whatever it cannot finish it leaves untouched for [`Run::step`], which also words faults and notes.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::arithmetic::{compare_floats, cut, float, integer, narrow, shorten_float, widen_float};
use super::meter::Meter;
use super::thread::{Slot, Thread};
use crate::bytecode::{Code, Op};
use crate::fault::Fault;
use crate::host::{Host, Stop};
use crate::memory::{Memory, Touch, Word};
use crate::program::Program;
use crate::source::Span;
use crate::types::Scalar;

/// One thread, and everything that it needs to run C code.
pub(super) struct Run<'a, 'p> {
    pub program: &'a Program,
    pub memory: &'a mut Memory,
    pub thread: &'a mut Thread,
    pub meter: &'a mut Meter<'p>,
    /// How many registers the thread may have.
    pub room: usize,
    /// `None` while a thread is being set up.
    pub audience: Option<Audience<'a>>,
}

pub(super) struct Audience<'a> {
    pub host: &'a mut dyn Host,
    pub listening: bool,
    /// The instructions that have raised a note.
    pub noted: &'a mut Rc<BTreeSet<u32>>,
}

/// Why the inner loop gave up on an instruction.
enum Break {
    Statement,
    OutOfFuel,
    Shared,
    Step,
    Fault(Box<Fault>),
}

impl Run<'_, '_> {
    /// Gives `None` once the innermost call is that of a native function.
    pub(super) fn execute<const COUNTED: bool>(&mut self) -> Result<Option<Stop>, Fault> {
        let program = self.program;
        loop {
            let Some(call) = self.thread.calls.last() else { return Ok(Some(Stop::ThreadEnded)) };
            let Some(code) = program.function(call.function).code() else { return Ok(None) };
            let (reason, pc) = self.inner_loop::<COUNTED>(code);
            if self.memory.has_watches() {
                // What narration looks at is not the program's doing.
                let is_narration = matches!(code.ops[pc], Op::Assigned { .. } | Op::Return { .. });
                self.memory
                    .stand_at((!is_narration || !self.is_listening()).then(|| self.thread.position(program)));
            }
            match (reason, code.ops[pc]) {
                (Break::Statement, _) => return Ok(Some(Stop::Statement)),
                (Break::OutOfFuel, _) => return Ok(Some(Stop::OutOfFuel)),
                (Break::Shared, _) => return Ok(Some(Stop::Shared)),
                (Break::Fault(fault), _) => return Err(self.in_expression(*fault, code, pc)),
                (Break::Step, Op::Call { first, count, shape, function, .. }) => {
                    self.call(function, first, count, shape)?;
                }
                // A thread does not end before it has been run.
                (Break::Step, Op::Return { .. } | Op::ReturnRecord { .. } | Op::ReturnNothing)
                    if self.audience.is_none() =>
                {
                    return Ok(Some(Stop::OutOfFuel));
                }
                (Break::Step, Op::Return { src }) => {
                    let result = *self.thread.register(src);
                    self.leave(code, result)?;
                }
                (Break::Step, _) => {
                    if let Some(stop) = self.step(code, pc)? {
                        return Ok(Some(stop));
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn is_listening(&self) -> bool {
        self.audience.as_ref().is_some_and(|audience| audience.listening)
    }

    #[inline(always)]
    fn inner_loop<const COUNTED: bool>(&mut self, code: &Code) -> (Break, usize) {
        let (listening, splits) = (self.is_listening(), self.meter.splits());
        let (program, memory, meter) = (self.program, &mut *self.memory, &mut *self.meter);
        let call = self.thread.calls.last_mut().expect("the caller has looked at it");
        let registers = &mut self.thread.registers[call.base as usize..];
        let (ops, mut pc) = (&code.ops[..], call.pc as usize);

        macro_rules! r {
            ($register:expr) => {
                registers[usize::from($register)]
            };
        }
        macro_rules! or_step {
            ($option:expr) => {
                match $option {
                    Some(value) => value,
                    None => break Break::Step,
                }
            };
        }

        let reason = loop {
            if COUNTED {
                let Some(left) = meter.instructions.checked_sub(1) else { break Break::OutOfFuel };
                meter.instructions = left;
            }
            match ops[pc] {
                Op::Statement { file } => {
                    if meter.pause_in.get(file.0 as usize) == Some(&true) {
                        break Break::Statement;
                    }
                    let Some(fuel) = meter.fuel.checked_sub(1) else { break Break::OutOfFuel };
                    meter.fuel = fuel;
                }
                Op::Const { dst, value } => r!(dst) = Slot::of(value),
                Op::Move { dst, src } => r!(dst) = r!(src),
                Op::Undefine { dst } => r!(dst) = Slot::undefined_at(code, pc),
                Op::Integer { op, ty, dst, a, b } => {
                    let (a, b) = (r!(a), r!(b));
                    r!(dst) = a.joined(b, or_step!(integer(op, ty, a.value, b.value)));
                }
                Op::IntegerConst { op, ty, dst, a, value } => {
                    let a = r!(a);
                    r!(dst) = a.with(or_step!(integer(op, ty, a.value, value)));
                }
                Op::AndConst { dst, a, value } => {
                    let a = r!(a);
                    r!(dst) = a.with(a.value & value);
                }
                Op::AddInt { dst, a, b } => {
                    let (a, b) = (r!(a), r!(b));
                    r!(dst) = a.joined(b, or_step!((a.value as i32).checked_add(b.value as i32)) as u64);
                }
                Op::AddIntConst { dst, a, value } => {
                    let a = r!(a);
                    r!(dst) = a.with(or_step!((a.value as i32).checked_add(value)) as u64);
                }
                Op::Offset { dst, a, value } => {
                    let a = r!(a);
                    r!(dst) = a.with(a.value.wrapping_add(value));
                }
                Op::Index { dst, a, b, scale } => {
                    let (a, b) = (r!(a), r!(b));
                    r!(dst) = a.joined(b, a.value.wrapping_add(b.value.wrapping_mul(scale)));
                }
                Op::Float { op, ty, dst, a, b } => {
                    let (a, b) = (r!(a), r!(b));
                    r!(dst) = a.joined(b, float(op, ty, a.value, b.value));
                }
                Op::Compare { test, dst, a, b } => {
                    let (a, b) = (r!(a), r!(b));
                    r!(dst) = a.joined(b, test.holds(a.value, b.value).into());
                }
                Op::CompareFloat { op, dst, a, b } => {
                    let (a, b) = (r!(a), r!(b));
                    r!(dst) = a.joined(b, compare_floats(op, a.value, b.value).into());
                }
                Op::Narrow { to, dst, src } => {
                    let src = r!(src);
                    r!(dst) = src.with(narrow(to, src.value));
                }
                Op::Cut { width, signed, dst, src } => {
                    let src = r!(src);
                    r!(dst) = src.with(cut(src.value, width, signed));
                }
                Op::Load { ty, shared, dst, base, offset } => {
                    let address = or_step!(r!(base).get()).wrapping_add(offset);
                    if splits && shared && !meter.admits_read(memory, address) {
                        break Break::Shared;
                    }
                    if memory.may_be_watched(address, 8) {
                        touch(program, memory, code.spans[pc], address, ty, Touch::Read);
                    }
                    r!(dst) = match load(memory, address, ty) {
                        Ok(Word { value, undefined: 0 }) => Slot::of(value),
                        Ok(Word { value, .. }) => Slot::undefined_at(code, pc).with(value),
                        Err(fault) => break Break::Fault(fault),
                    };
                }
                Op::Store { ty, shared, src, base, offset } => {
                    let address = or_step!(r!(base).get()).wrapping_add(offset);
                    if splits && shared && !meter.admits_write(address) {
                        break Break::Shared;
                    }
                    if memory.may_be_watched(address, 8) {
                        touch(program, memory, code.spans[pc], address, ty, Touch::Write);
                    }
                    if let Err(fault) = store(memory, address, ty, r!(src)) {
                        break Break::Fault(fault);
                    }
                }
                Op::Jump { target } => {
                    pc = target as usize;
                    continue;
                }
                Op::JumpIf { test, a, b, target } => {
                    if test.holds(or_step!(r!(a).get()), or_step!(r!(b).get())) {
                        pc = target as usize;
                        continue;
                    }
                }
                Op::JumpIfConst { test, a, value, target } => {
                    if test.holds(or_step!(r!(a).get()), value) {
                        pc = target as usize;
                        continue;
                    }
                }
                Op::Switch { src, table } => {
                    pc = code.switches[table as usize].target(or_step!(r!(src).get())) as usize;
                    continue;
                }
                Op::Assigned { .. } | Op::Branched { .. } if !listening => {}
                _ => break Break::Step,
            }
            pc += 1;
        };
        call.pc = pc as u32;
        (reason, pc)
    }
}

/// What a built-in header's code touches is put down to the line that called it.
#[cold]
#[inline(never)]
fn touch(program: &Program, memory: &mut Memory, span: Span, address: u64, ty: Scalar, touch: Touch) {
    if !program.sources.is_system(span.file) {
        memory.stand_at(Some(span));
    }
    memory.note(address, ty.size().into(), touch);
}

/// Each width has its own copy of the access, which makes it one move for the value and one for its shadow.
#[inline(always)]
fn load(memory: &Memory, address: u64, ty: Scalar) -> Result<Word, Box<Fault>> {
    let mut word;
    match ty {
        Scalar::I64 | Scalar::U64 | Scalar::F64 => word = memory.load(address, 8)?,
        Scalar::I32 | Scalar::U32 | Scalar::F32 => {
            word = memory.load(address, 4)?;
            word.value = match ty {
                Scalar::I32 => word.value as i32 as u64,
                Scalar::F32 => widen_float(word.value),
                _ => word.value,
            };
        }
        Scalar::I16 | Scalar::U16 => {
            word = memory.load(address, 2)?;
            word.value = cut(word.value, 16, ty == Scalar::I16);
        }
        Scalar::I8 | Scalar::U8 | Scalar::Bool => {
            word = memory.load(address, 1)?;
            word.value = cut(word.value, 8, ty == Scalar::I8);
        }
    }
    Ok(word)
}

#[inline(always)]
fn store(memory: &mut Memory, address: u64, ty: Scalar, slot: Slot) -> Result<(), Box<Fault>> {
    match ty {
        Scalar::I64 | Scalar::U64 | Scalar::F64 => memory.store(address, 8, to_memory(Scalar::U64, slot))?,
        Scalar::I32 | Scalar::U32 | Scalar::F32 => memory.store(address, 4, to_memory(ty, slot))?,
        Scalar::I16 | Scalar::U16 => memory.store(address, 2, to_memory(Scalar::U16, slot))?,
        Scalar::I8 | Scalar::U8 | Scalar::Bool => memory.store(address, 1, to_memory(Scalar::U8, slot))?,
    }
    Ok(())
}

#[inline(always)]
pub(super) fn to_memory(ty: Scalar, slot: Slot) -> Word {
    let value = if ty == Scalar::F32 { shorten_float(slot.value) } else { slot.value };
    Word { value, undefined: if slot.shadow == 0 { 0 } else { u64::MAX } }
}
