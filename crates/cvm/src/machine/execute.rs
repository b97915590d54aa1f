//! The interpreter's inner loop, which runs the common instructions in their common cases.
//!
//! Whatever it cannot finish it leaves untouched for [`Run::step`], which also words faults and notes.

use std::collections::BTreeSet;
use std::hint::cold_path;
use std::rc::Rc;

use super::access::{load, load_quickly, store, store_quickly, touch};
use super::arithmetic::{compare_floats, cut, float, integer, narrow};
use super::calls::MAX_CALL_DEPTH;
use super::meter::Meter;
use super::stack::Stack;
use super::thread::{Activation, Slot, Thread};
use crate::bytecode::{Code, Op};
use crate::fault::Fault;
use crate::host::{Host, Stop};
use crate::memory::{Memory, Touch, Word};
use crate::program::Program;
use crate::types::Scalar;

/// What a run counts besides its statements. It is a constant, so that plain runs pay nothing for the others.
pub(super) type Mode = u8;
pub(super) const PLAIN: Mode = 0;
pub(super) const COUNTED: Mode = 1;
pub(super) const SPRINT: Mode = 2;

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
    /// `None` in a sprint.
    pub host: Option<&'a mut dyn Host>,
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
    /// Of an access.
    Fault(Box<Fault>),
    /// For the objects of a scope.
    NoRoom(Box<Fault>),
}

impl<'a> Run<'a, '_> {
    /// Gives `None` once the innermost call is that of a native function.
    pub(super) fn execute<const MODE: Mode>(&mut self) -> Result<Option<Stop>, Fault> {
        let program = self.program;
        loop {
            let Some(call) = self.thread.calls.last() else { return Ok(Some(Stop::ThreadEnded)) };
            let Some(mut code) = program.function(call.function).code() else { return Ok(None) };
            let mut reason = Break::Step;
            let pc = self.inner_loop::<MODE>(&mut code, &mut reason);
            if self.memory.has_watches() {
                // What narration looks at is not the program's doing.
                let is_narration = matches!(code.ops[pc], Op::Assigned { .. } | Op::Return { .. });
                self.memory
                    .stand_at((!is_narration || !self.is_listening()).then(|| self.thread.position(program)));
            }
            match reason {
                Break::Statement => return Ok(Some(Stop::Statement)),
                Break::OutOfFuel => return Ok(Some(Stop::OutOfFuel)),
                Break::Shared => return Ok(Some(Stop::Shared)),
                Break::Fault(fault) => return Err(self.in_expression(*fault, code, pc)),
                Break::NoRoom(fault) => return Err(*fault),
                Break::Step => {
                    if let Some(stop) = self.step(code, pc)? {
                        return Ok(Some(stop));
                    }
                    if MODE == SPRINT && self.meter.has_noted {
                        return Ok(Some(Stop::Shared));
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn is_listening(&self) -> bool {
        self.audience.as_ref().is_some_and(|audience| audience.listening)
    }

    /// Gives the instruction that it stopped at, in the function that `current` then names. The reason is left
    /// alone if it is `Step`, since a result that each instruction had to set would slow them all.
    #[inline(never)]
    fn inner_loop<const MODE: Mode>(&mut self, current: &mut &'a Code, reason: &mut Break) -> usize {
        let (program, listening) = (self.program, self.is_listening());
        let calls_are_plain = !listening && self.audience.is_some();
        let is_careful = self.meter.splits() || self.memory.has_watches();
        let mut code = *current;
        let &Activation { mut base, pc: mut start, .. } =
            self.thread.calls.last().expect("the caller has looked at it");

        let pc = 'run: loop {
            let (memory, meter) = (&mut *self.memory, &mut *self.meter);
            let Thread { id, calls, registers, stack_bytes, .. } = &mut *self.thread;
            let registers = &mut registers[base as usize..];
            let ops = &code.ops[..];
            let mut ahead = ops[start as usize..].iter();

            macro_rules! pc {
                () => {
                    ops.len() - ahead.len() - 1
                };
            }
            macro_rules! jump {
                ($target:expr) => {
                    ahead = ops[$target as usize..].iter()
                };
            }
            macro_rules! stop {
                () => {{
                    cold_path();
                    break 'run pc!();
                }};
                ($reason:expr) => {{
                    *reason = $reason;
                    stop!()
                }};
            }
            macro_rules! r {
                ($register:expr) => {
                    registers[usize::from($register)]
                };
            }
            macro_rules! or_step {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => stop!(),
                    }
                };
            }
            macro_rules! load {
                ($ty:expr, $shared:expr, $dst:expr, $base:expr, $offset:expr) => {{
                    let address = or_step!(r!($base).get()).wrapping_add($offset);
                    if is_careful {
                        cold_path();
                        if $shared && meter.splits() && !meter.admits_read(memory, address) {
                            stop!(Break::Shared);
                        }
                        if memory.may_be_watched(address, 8) {
                            touch(
                                program,
                                memory,
                                calls,
                                code.spans[pc!()],
                                address,
                                $ty.size(),
                                Touch::Read,
                            );
                        }
                    }
                    match load_quickly(memory, address, $ty) {
                        Some(Word { value, undefined: 0 }) => r!($dst) = Slot::of(value),
                        _ => match load(memory, address, $ty, Slot::undefined_at(code, pc!())) {
                            Ok(slot) => r!($dst) = slot,
                            Err(fault) => stop!(Break::Fault(fault)),
                        },
                    }
                }};
            }
            macro_rules! store {
                ($ty:expr, $shared:expr, $src:expr, $base:expr, $offset:expr) => {{
                    let address = or_step!(r!($base).get()).wrapping_add($offset);
                    if is_careful {
                        cold_path();
                        if $shared && meter.splits() && !meter.admits_write(address) {
                            stop!(Break::Shared);
                        }
                        if memory.may_be_watched(address, 8) {
                            touch(
                                program,
                                memory,
                                calls,
                                code.spans[pc!()],
                                address,
                                $ty.size(),
                                Touch::Write,
                            );
                        }
                    }
                    let src = &r!($src);
                    if store_quickly(memory, address, $ty, src).is_none()
                        && let Err(fault) = store(memory, address, $ty, src)
                    {
                        stop!(Break::Fault(fault));
                    }
                }};
            }
            macro_rules! leave {
                ($result:expr) => {{
                    let result = $result;
                    let [.., caller, call] = &calls[..] else { stop!() };
                    let outer = or_step!(program.function(caller.function).code());
                    let Op::Call { dst, shape, .. } = outer.ops[caller.pc as usize] else { stop!() };
                    if shape != code.shape || code.has_frame || call.scope != 0 {
                        stop!();
                    }
                    (code, base, start) = (outer, caller.base, caller.pc + 1);
                    calls.pop();
                    self.thread.registers[base as usize + usize::from(dst)] = result;
                    continue 'run;
                }};
            }

            loop {
                let op = ahead.next().expect("a function ends with a return");
                if MODE == COUNTED {
                    let Some(left) = meter.instructions.checked_sub(1) else { stop!(Break::OutOfFuel) };
                    meter.instructions = left;
                }
                match *op {
                    Op::Statement { file } if MODE == SPRINT => {
                        if meter.pause_in.get(file.0 as usize) != Some(&true) {
                            stop!(Break::Statement);
                        }
                        meter.quiet -= u64::from(meter.version == memory.version());
                        meter.version = memory.version();
                        if meter.quiet == 0 || meter.fuel == 0 {
                            stop!(Break::OutOfFuel);
                        }
                        meter.fuel -= 1;
                    }
                    Op::Statement { file } => {
                        if meter.pause_in.get(file.0 as usize) == Some(&true) {
                            stop!(Break::Statement);
                        }
                        let Some(fuel) = meter.fuel.checked_sub(1) else { stop!(Break::OutOfFuel) };
                        meter.fuel = fuel;
                    }
                    Op::Const { dst, value } => r!(dst) = Slot::of(value),
                    Op::Move { dst, src } => r!(dst) = r!(src),
                    Op::Undefine { dst } => r!(dst) = Slot::undefined_at(code, pc!()),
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
                    Op::SubtractInt { dst, a, b } => {
                        let (a, b) = (r!(a), r!(b));
                        r!(dst) = a.joined(b, or_step!((a.value as i32).checked_sub(b.value as i32)) as u64);
                    }
                    Op::SubtractIntConst { dst, a, value } => {
                        let a = r!(a);
                        r!(dst) = a.with(or_step!((a.value as i32).checked_sub(value)) as u64);
                    }
                    Op::AddLong { dst, a, b } => {
                        let (a, b) = (r!(a), r!(b));
                        r!(dst) = a.joined(b, or_step!((a.value as i64).checked_add(b.value as i64)) as u64);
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
                    Op::Load { ty, ref shared, dst, base, offset } => load!(ty, *shared, dst, base, offset),
                    Op::LoadInt { ref shared, dst, base, offset } => {
                        load!(Scalar::I32, *shared, dst, base, offset)
                    }
                    Op::LoadWord { ref shared, dst, base, offset } => {
                        load!(Scalar::U64, *shared, dst, base, offset)
                    }
                    Op::Store { ty, ref shared, src, base, offset } => store!(ty, *shared, src, base, offset),
                    Op::StoreInt { ref shared, src, base, offset } => {
                        store!(Scalar::I32, *shared, src, base, offset)
                    }
                    Op::StoreWord { ref shared, src, base, offset } => {
                        store!(Scalar::U64, *shared, src, base, offset)
                    }
                    Op::Copy { to, from, size, .. } => {
                        let (to, from) = (or_step!(r!(to).get()), or_step!(r!(from).get()));
                        if is_careful || memory.copy_quickly(to, from, size).is_none() {
                            stop!();
                        }
                    }
                    Op::Jump { target } => jump!(target),
                    Op::JumpIf { test, a, b, target } => {
                        if test.holds(or_step!(r!(a).get()), or_step!(r!(b).get())) {
                            jump!(target);
                        }
                    }
                    Op::JumpIfConst { test, a, value, target } => {
                        if test.holds(or_step!(r!(a).get()), value) {
                            jump!(target);
                        }
                    }
                    Op::Switch { src, table } => {
                        jump!(code.switches[table as usize].target(or_step!(r!(src).get())));
                    }
                    Op::Call { first, count, shape, function, .. } => {
                        let callee = or_step!(program.function(function).code());
                        let (own, next) = registers.split_at_mut(code.registers);
                        if !calls_are_plain
                            || callee.shape != shape
                            || callee.has_frame
                            || callee.registers > next.len()
                            || calls.len() == MAX_CALL_DEPTH
                        {
                            stop!();
                        }
                        for (index, variable) in next[..callee.variables].iter_mut().enumerate() {
                            *variable = if index < count.into() {
                                own[usize::from(first) + index]
                            } else {
                                Slot::UNSET
                            };
                        }
                        or_step!(calls.last_mut()).pc = pc!() as u32;
                        (base, start, code) = (base + code.registers as u32, 0, callee);
                        calls.push(Activation {
                            function,
                            pc: 0,
                            scope: 0,
                            base,
                            end: base + code.registers as u32,
                        });
                        continue 'run;
                    }
                    Op::Return { src } if calls_are_plain => leave!(Slot::of(or_step!(r!(src).get()))),
                    Op::ReturnNothing if calls_are_plain && code.returns_void => {
                        leave!(Slot::undefined_at(code, pc!()))
                    }
                    Op::Scope { scope } => {
                        let (call, site) = (or_step!(calls.last_mut()), &code.spans[pc!()]);
                        let mut stack = Stack { memory, thread: *id, used: stack_bytes, registers };
                        if let Err(fault) = stack.change_scope(&code.scopes, &mut call.scope, scope, site) {
                            stop!(Break::NoRoom(fault));
                        }
                    }
                    Op::Assigned { .. } | Op::Branched { .. } if !listening => {}
                    // Naming them all saves the dispatch a range check.
                    Op::ThreadLocal { .. }
                    | Op::Negate { .. }
                    | Op::Convert { .. }
                    | Op::Overflows { .. }
                    | Op::LoadBits { .. }
                    | Op::StoreBits { .. }
                    | Op::Zero { .. }
                    | Op::Forget { .. }
                    | Op::Array { .. }
                    | Op::Alloca { .. }
                    | Op::NextArgument { .. }
                    | Op::CallPointer { .. }
                    | Op::Return { .. }
                    | Op::ReturnRecord { .. }
                    | Op::ReturnNothing
                    | Op::Trap { .. }
                    | Op::Assigned { .. }
                    | Op::Branched { .. } => stop!(),
                }
            }
        };
        if let Some(call) = self.thread.calls.last_mut() {
            call.pc = pc as u32;
        }
        *current = code;
        pc
    }
}
