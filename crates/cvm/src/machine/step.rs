//! The rare instructions, and the rare cases of the common ones.

use std::rc::Rc;

use super::access::touch;
use super::arithmetic::{self, Undefined};
use super::execute::{Audience, Run};
use super::explain::{self, Use};
use super::thread::Slot;
use crate::bytecode::{Code, Op, Reg};
use crate::fault::{Fault, FaultKind};
use crate::hir::BinaryOp;
use crate::host::{Event, Stop};
use crate::memory::{Fill, Touch, Word};
use crate::source::Span;
use crate::types::{BitField, Scalar};

impl Run<'_, '_> {
    /// Runs the one instruction at `pc`, unless the run has to stop before it.
    #[inline(never)]
    pub(super) fn step(&mut self, code: &Code, pc: usize) -> Result<Option<Stop>, Fault> {
        let (op, span) = (code.ops[pc].general(), code.spans[pc]);
        match op {
            Op::Call { first, count, shape, function, .. } => {
                return self.call(function, first, count, shape).map(|()| None);
            }
            Op::CallPointer { first, count, shape, pointer, .. } => {
                let address = self.defined(pointer, Use::Callee)?;
                let function = explain::function_at(self.program, address);
                let function = function.map_err(|fault| self.in_expression(fault, code, pc))?;
                return self.call(function, first, count, shape).map(|()| None);
            }
            // A thread does not end before it has been run.
            Op::Return { .. } | Op::ReturnRecord { .. } | Op::ReturnNothing if self.audience.is_none() => {
                return Ok(Some(Stop::OutOfFuel));
            }
            Op::Return { src } => {
                let result = self.get(src);
                return self.leave(code, result).map(|()| None);
            }
            Op::ReturnRecord { src, size } => return self.leave_with_record(code, src, size).map(|()| None),
            Op::ReturnNothing => return self.leave(code, Slot::undefined_at(code, pc)).map(|()| None),
            Op::Trap { message } => return Err(Fault::new(FaultKind::Abort, code.traps[message as usize])),

            Op::ThreadLocal { dst, index } => {
                self.set(dst, Slot::of(self.thread.thread_locals[index as usize]))
            }
            Op::Array { dst, size } => self.create_array(code, dst, size, span)?,
            Op::Alloca { dst, size } => {
                let size = self.defined(size, Use::Size)?;
                let address = self.alloca(size, span)?;
                self.set(dst, Slot::of(address));
            }
            Op::Assigned { src, ty } => {
                let slot = self.get(src);
                let value = explain::value_text(self.program, self.memory, ty, slot);
                self.report(Event::Assigned { target: span, value });
            }
            Op::Branched { taken } => self.report(Event::Branched { condition: span, taken }),
            Op::JumpIf { a, b, .. } => {
                self.defined(a, Use::Branch)?;
                self.defined(b, Use::Branch)?;
            }
            Op::JumpIfConst { a, .. } | Op::Switch { src: a, .. } => _ = self.defined(a, Use::Branch)?,
            Op::Load { .. }
            | Op::Store { .. }
            | Op::LoadBits { .. }
            | Op::StoreBits { .. }
            | Op::Copy { .. }
            | Op::Zero { .. }
            | Op::Forget { .. }
            | Op::NextArgument { .. } => {
                if !self.access(code, pc).map_err(|fault| self.in_expression(fault, code, pc))? {
                    return Ok(Some(Stop::Shared));
                }
            }
            _ => self.compute(op, code.first_site + pc as u32)?,
        }
        if let Some(call) = self.thread.calls.last_mut() {
            call.pc += 1;
        }
        Ok(None)
    }

    fn get(&mut self, register: Reg) -> Slot {
        *self.thread.register(register)
    }

    fn set(&mut self, register: Reg, slot: Slot) {
        *self.thread.register(register) = slot;
    }

    pub(super) fn defined(&mut self, register: Reg, usage: Use<'_>) -> Result<u64, Fault> {
        let slot = self.get(register);
        slot.get().ok_or_else(|| explain::uninitialised(self.program, slot, usage))
    }

    pub(super) fn report(&mut self, event: Event) {
        if let Some(Audience { host: Some(host), .. }) = &mut self.audience {
            host.event(event);
        }
    }

    fn touch_bits(&mut self, span: Span, address: u64, bits: BitField, how: Touch) {
        if self.memory.has_watches() {
            touch(self.program, self.memory, &self.thread.calls, span, address, bits.bytes(), how);
        }
    }

    /// Gives false, having done nothing, if this would be one shared operation too many.
    fn access(&mut self, code: &Code, pc: usize) -> Result<bool, Fault> {
        match code.ops[pc].general() {
            // The inner loop leaves these only when the address is uninitialised.
            Op::Load { base, .. } | Op::Store { base, .. } => _ = self.defined(base, Use::Address)?,
            Op::LoadBits { bits, signed, shared, dst, base } => {
                let address = self.defined(base, Use::Address)?;
                if shared && !self.meter.admits_read(self.memory, address) {
                    return Ok(false);
                }
                self.touch_bits(code.spans[pc], address, bits, Touch::Read);
                let word = self.memory.load(address, bits.bytes())?;
                let value = arithmetic::cut(word.value >> bits.shift, bits.width, signed);
                let is_set = word.undefined & mask(bits) == 0;
                self.set(
                    dst,
                    if is_set { Slot::of(value) } else { Slot::undefined_at(code, pc).with(value) },
                );
            }
            Op::StoreBits { bits, shared, src, base } => {
                let (address, src) = (self.defined(base, Use::Address)?, self.get(src));
                if shared && !self.meter.admits_write(address) {
                    return Ok(false);
                }
                self.touch_bits(code.spans[pc], address, bits, Touch::Write);
                // Setting a field counts as setting the bytes it touches.
                let old = self.memory.load(address, bits.bytes())?;
                let value = old.value & !mask(bits) | (src.value << bits.shift) & mask(bits);
                let undefined = if src.shadow == 0 { 0 } else { old.undefined | mask(bits) };
                self.memory.store(address, bits.bytes(), Word { value, undefined })?;
            }
            Op::Copy { shared, to, from, size } => {
                let (to, from) = (self.defined(to, Use::Address)?, self.defined(from, Use::Address)?);
                if shared && !self.meter.admits_copy(to, from, size) {
                    return Ok(false);
                }
                self.memory.copy(to, from, size)?;
            }
            Op::Zero { base, size } => self.fill(base, size, Fill::ZERO)?,
            Op::Forget { base, size } => self.fill(base, size, Fill::UNINITIALISED)?,
            Op::NextArgument { dst, list } => {
                let list = self.defined(list, Use::Address)?;
                let next = self.memory.read_uint(list, 8)?;
                if self.memory.record_near(next).is_some_and(|record| next == record.address + record.size) {
                    return Err(Fault::new(
                        FaultKind::Memory,
                        "va_arg asks for more arguments than were passed",
                    ));
                }
                self.memory.write_uint(list, 8, next.wrapping_add(8))?;
                self.set(dst, Slot::of(next));
            }
            op => unreachable!("{op:?} is not an access"),
        }
        Ok(true)
    }

    fn fill(&mut self, base: Reg, size: u64, fill: Fill) -> Result<(), Fault> {
        let address = self.defined(base, Use::Address)?;
        self.memory.fill(address, size, fill)
    }

    fn compute(&mut self, op: Op, site: u32) -> Result<(), Fault> {
        let (dst, operand, result) = match op {
            Op::Integer { op, ty, dst, a, b } => {
                let b = self.get(b);
                return self.undefined_integer(op, ty, dst, a, b, site);
            }
            Op::IntegerConst { op, ty, dst, a, value } => {
                return self.undefined_integer(op, ty, dst, a, Slot::of(value), site);
            }
            Op::Negate { ty, dst, src } => (dst, self.get(src), arithmetic::negate(ty, self.get(src).value)),
            Op::Convert { from, to, dst, src } => {
                (dst, self.get(src), arithmetic::convert(from, to, self.get(src).value))
            }
            Op::Overflows { op, signed, fits, dst, a, b } => {
                let (a, b) = (self.get(a), self.get(b));
                (dst, a.joined(b, 0), Ok(arithmetic::overflows(op, signed, fits, a.value, b.value).into()))
            }
            op => unreachable!("the inner loop finishes {op:?}"),
        };
        let value = result.unwrap_or_else(|undefined| self.note(undefined, operand, site));
        self.set(dst, operand.with(value));
        Ok(())
    }

    fn undefined_integer(
        &mut self,
        op: BinaryOp,
        ty: Scalar,
        dst: Reg,
        a: Reg,
        b: Slot,
        site: u32,
    ) -> Result<(), Fault> {
        let a = self.get(a);
        let undefined =
            arithmetic::undefined_integer(op, ty, a.value, b.value).map_err(|fault| match b.shadow {
                0 => fault,
                _ => explain::uninitialised(self.program, b, Use::Divisor),
            })?;
        let value = self.note(undefined, a.joined(b, 0), site);
        self.set(dst, a.joined(b, value));
        Ok(())
    }

    /// Reports undefined arithmetic, unless its operands mean nothing anyway, and gives its result.
    fn note(&mut self, undefined: Undefined, operands: Slot, site: u32) -> u64 {
        let Undefined { value, kind, cause } = undefined;
        if let Some(audience) = self.audience.as_mut().filter(|_| operands.shadow == 0) {
            let is_new = !audience.noted.contains(&site) && Rc::make_mut(audience.noted).insert(site);
            if is_new || audience.listening {
                let (message, span) = (cause.describe(value), self.thread.position(self.program));
                self.meter.has_noted = true;
                self.report(Event::Note { kind, message, span });
            }
        }
        value
    }

    /// Names the expression whose memory access failed.
    pub(super) fn in_expression(&self, mut fault: Fault, code: &Code, pc: usize) -> Fault {
        if let Some(text) =
            explain::quote(self.program, code.spans[pc]).filter(|_| fault.kind == FaultKind::Memory)
        {
            fault.message += &format!(", in {text}");
        }
        fault
    }
}

fn mask(bits: BitField) -> u64 {
    arithmetic::cut(u64::MAX, bits.width, false) << bits.shift
}
