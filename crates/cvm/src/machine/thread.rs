//! The state of one thread: its calls, their registers, and whether it can run.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::bytecode::{Code, Op, Reg};
use crate::hir::FunctionId;
use crate::host::{ThreadId, Wait};
use crate::program::Program;
use crate::source::Span;

/// One register.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub value: u64,
    /// Zero if the value is initialised. Otherwise one more than the number of the instruction that the
    /// uninitialised value came from, so that a fault can name it.
    pub shadow: u32,
}

impl Slot {
    /// Uninitialised, for no known reason.
    pub(super) const UNSET: Slot = Slot { value: 0, shadow: u32::MAX };

    #[inline(always)]
    pub(super) fn of(value: u64) -> Slot {
        Slot { value, shadow: 0 }
    }

    #[inline(always)]
    pub(super) fn undefined_at(code: &Code, pc: usize) -> Slot {
        Slot { value: 0, shadow: code.first_site + pc as u32 + 1 }
    }

    /// A value that was computed from this one.
    #[inline(always)]
    pub(super) fn with(self, value: u64) -> Slot {
        Slot { value, shadow: self.shadow }
    }

    /// A value that was computed from both.
    #[inline(always)]
    pub(super) fn joined(self, other: Slot, value: u64) -> Slot {
        Slot { value, shadow: self.shadow.max(other.shadow) }
    }

    #[inline(always)]
    pub(super) fn get(self) -> Option<u64> {
        (self.shadow == 0).then_some(self.value)
    }
}

/// A call in progress. That of a native function has the registers `PHASE`, `RETURNED`, then its arguments.
#[derive(Clone, Copy)]
pub(super) struct Activation {
    pub function: FunctionId,
    /// The next instruction, or the call that it is waiting in.
    pub pc: u32,
    /// The innermost scope whose objects are alive.
    pub scope: u32,
    /// Its registers are `base..end` of the thread's.
    pub base: u32,
    pub end: u32,
}

pub(super) const PHASE: usize = 0;
pub(super) const RETURNED: usize = 1;
pub(super) const NATIVE_ARGUMENTS: usize = 2;

#[derive(Clone)]
pub(super) enum Status {
    Ready,
    Waiting(Wait),
    /// Ready, because its wait ran out of time.
    TimedOut,
    Ended(u64),
}

#[derive(Clone)]
pub(super) struct Thread {
    pub id: ThreadId,
    pub entry: FunctionId,
    pub status: Status,
    pub calls: Vec<Activation>,
    /// While the thread runs, this may be longer than its calls need.
    pub registers: Vec<Slot>,
    /// Objects that last until their function returns: how many calls there were, and the address.
    pub allocas: Vec<(usize, u64)>,
    pub stack_bytes: u64,
    pub thread_locals: Rc<[u64]>,
    /// Made on first use.
    pub errno: Option<u64>,
}

impl Thread {
    /// Where the next call's registers start.
    #[inline(always)]
    pub(super) fn top(&self) -> usize {
        self.calls.last().map_or(0, |call| call.end as usize)
    }

    pub(super) fn registers_of(&self, call: &Activation) -> &[Slot] {
        &self.registers[call.base as usize..call.end as usize]
    }

    /// A register of the innermost call.
    #[inline(always)]
    pub(super) fn register(&mut self, register: impl Into<usize>) -> &mut Slot {
        let base = self.calls.last().map_or(0, |call| call.base as usize);
        &mut self.registers[base + register.into()]
    }

    /// The calls of C functions, innermost first.
    pub(super) fn c_calls<'a>(
        &'a self,
        program: &'a Program,
    ) -> impl Iterator<Item = (&'a Activation, &'a Code)> {
        self.calls.iter().rev().filter_map(|call| Some((call, program.function(call.function).code()?)))
    }

    /// What the thread is doing, in the innermost function that is not from a built-in header.
    pub(super) fn position(&self, program: &Program) -> Span {
        position_among(program, &self.calls).unwrap_or(program.function(self.entry).span)
    }

    /// Leaves out the registers that nothing will read again.
    pub(super) fn hash(&self, program: &Program, state: &mut impl Hasher) {
        match &self.status {
            Status::Ready => state.write_u8(0),
            Status::TimedOut => state.write_u8(1),
            Status::Waiting(wait) => (2u8, wait).hash(state),
            Status::Ended(result) => return (3u8, result).hash(state),
        }
        (self.calls.len() as u32, self.errno.unwrap_or(0)).hash(state);
        for (index, call) in self.calls.iter().enumerate() {
            state.write_u64(u64::from(call.function.0) << 32 | u64::from(call.pc));
            let registers = self.registers_of(call);
            let Some(code) = program.function(call.function).code() else {
                state.write_u32(registers.len() as u32);
                registers.iter().for_each(|slot| hash_slot(*slot, state));
                continue;
            };
            let is_waiting = index + 1 < self.calls.len();
            let overwritten = is_waiting.then(|| awaited(code, call).0);
            let live = code.live_before(program, call.pc + u32::from(is_waiting));
            for &register in live.iter().filter(|&&register| Some(register) != overwritten) {
                hash_slot(registers[usize::from(register)], state);
            }
        }
    }
}

/// Where the innermost of these calls stands that is not in a built-in header.
pub(super) fn position_among(program: &Program, calls: &[Activation]) -> Option<Span> {
    (calls.iter().rev())
        .filter_map(|call| Some(program.function(call.function).code()?.spans[call.pc as usize]))
        .find(|span| !program.sources.is_system(span.file))
}

fn hash_slot(slot: Slot, state: &mut impl Hasher) {
    /// Stands for any uninitialised value. A byte after it tells it from the same bits as a real value.
    const MARK: u64 = u64::MAX / 3;

    let value = slot.get().unwrap_or(MARK);
    state.write_u64(value);
    if value == MARK {
        state.write_u8(u8::from(slot.shadow == 0));
    }
}

/// Where the call that `caller` is waiting in puts its result, and the shape of that call.
#[inline(always)]
pub(super) fn awaited(code: &Code, caller: &Activation) -> (Reg, u32) {
    match code.ops[caller.pc as usize] {
        Op::Call { dst, shape, .. } | Op::CallPointer { dst, shape, .. } => (dst, shape),
        _ => unreachable!("a caller rests on its call"),
    }
}
