//! Which registers still matter at an instruction. Only hashing asks, so nothing is worked out before then.

use std::cell::OnceCell;

use crate::bytecode::{Class, Code, Op, Reg};
use crate::program::Program;

/// The most steps to spend on one function. Past it every register counts as live, which is safe: fewer
/// states are seen to be the same.
const MAX_WORK: usize = 1 << 24;

pub(crate) struct Liveness {
    /// The first instruction of each basic block, then the end of the code.
    starts: Vec<u32>,
    /// The registers that are live on entry to each block, or `None` if that was too much work.
    on_entry: Option<Vec<Set>>,
    answers: Vec<OnceCell<Box<[Reg]>>>,
}

#[derive(Clone, PartialEq)]
struct Set(Vec<u64>);

impl Set {
    fn new(code: &Code) -> Set {
        Set(vec![0; code.registers.div_ceil(64)])
    }

    fn set(&mut self, register: Reg, live: bool) {
        let (word, bit) = (&mut self.0[usize::from(register / 64)], register % 64);
        *word = *word & !(1 << bit) | u64::from(live) << bit;
    }

    fn contains(&self, register: Reg) -> bool {
        self.0[usize::from(register / 64)] >> (register % 64) & 1 != 0
    }
}

impl Code {
    /// The registers that the instructions from `pc` on may read before they write them.
    pub(super) fn live_before(&self, program: &Program, pc: u32) -> &[Reg] {
        let liveness = self.liveness.get_or_init(|| Liveness::new(program, self));
        liveness.answers[pc as usize].get_or_init(|| {
            let live =
                liveness.on_entry.as_ref().map(|on_entry| liveness.before(program, self, on_entry, pc));
            (0..self.registers as Reg)
                .filter(|&r| live.as_ref().is_none_or(|live| live.contains(r)))
                .collect()
        })
    }

    /// Where the instruction may jump, apart from the one after it.
    fn for_each_target(&self, op: Op, mut visit: impl FnMut(u32)) {
        match op {
            Op::Jump { target } | Op::JumpIf { target, .. } | Op::JumpIfConst { target, .. } => visit(target),
            Op::Switch { table, .. } => {
                let table = &self.switches[table as usize];
                table.cases.iter().map(|case| case.2).chain([table.default]).for_each(visit);
            }
            _ => {}
        }
    }
}

impl Liveness {
    fn new(program: &Program, code: &Code) -> Liveness {
        let mut starts = vec![0, code.ops.len() as u32];
        let mut edges = 0;
        for (next, &op) in (1..).zip(&code.ops) {
            code.for_each_target(op, |target| {
                starts.extend([target, next]);
                edges += 1;
            });
            starts.extend(ends_flow(op).then_some(next));
        }
        starts.sort_unstable();
        starts.dedup();
        let answers = code.ops.iter().map(|_| OnceCell::new()).collect();
        let mut liveness = Liveness { starts, on_entry: None, answers };
        let cost = (liveness.starts.len() + edges).saturating_mul(code.registers / 64 + 1);
        liveness.on_entry = liveness.solve(program, code, MAX_WORK / cost.saturating_add(code.ops.len()));
        liveness
    }

    fn solve(&self, program: &Program, code: &Code, passes: usize) -> Option<Vec<Set>> {
        let blocks = self.starts.len() - 1;
        let mut on_entry = (passes > 1).then(|| vec![Set::new(code); blocks])?;
        for _ in 0..passes {
            let mut changed = false;
            for block in (0..blocks).rev() {
                let live = self.before(program, code, &on_entry, self.starts[block]);
                changed |= live != on_entry[block];
                on_entry[block] = live;
            }
            if !changed {
                return Some(on_entry);
            }
        }
        None
    }

    fn block_of(&self, pc: u32) -> usize {
        self.starts.partition_point(|&start| start <= pc) - 1
    }

    fn before(&self, program: &Program, code: &Code, on_entry: &[Set], pc: u32) -> Set {
        let end = self.starts[self.block_of(pc) + 1];
        let (last, mut live) = (code.ops[end as usize - 1], Set::new(code));
        let mut include = |target| {
            live.0.iter_mut().zip(&on_entry[self.block_of(target)].0).for_each(|(word, more)| *word |= more);
        };
        if !ends_flow(last) {
            include(end);
        }
        code.for_each_target(last, include);
        for &op in code.ops[pc as usize..end as usize].iter().rev() {
            step_back(program, op, &mut live);
        }
        live
    }
}

fn ends_flow(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Jump { .. } | Switch { .. } | Return { .. } | ReturnRecord { .. } | ReturnNothing | Trap { .. }
    )
}

/// Turns what is live after `op` into what is live before it.
///
/// Entering a scope writes the registers of its objects and leaving it unsets them, so they never hold
/// anything stale, and the hash of memory covers the objects themselves.
fn step_back(program: &Program, op: Op, live: &mut Set) {
    use Op::*;
    let (written, read) = match op {
        Statement { .. } | Scope { .. } | Jump { .. } | ReturnNothing | Trap { .. } | Branched { .. } => {
            return;
        }
        Const { dst, .. } | Undefine { dst } | ThreadLocal { dst, .. } => (Some(dst), [None; 2]),
        Move { dst, src: a }
        | IntegerConst { dst, a, .. }
        | AddIntConst { dst, a, .. }
        | SubtractIntConst { dst, a, .. }
        | AndConst { dst, a, .. }
        | Offset { dst, a, .. }
        | Negate { dst, src: a, .. }
        | Narrow { dst, src: a, .. }
        | Convert { dst, src: a, .. }
        | Cut { dst, src: a, .. }
        | Load { dst, base: a, .. }
        | LoadInt { dst, base: a, .. }
        | LoadWord { dst, base: a, .. }
        | LoadBits { dst, base: a, .. }
        | Array { dst, size: a }
        | Alloca { dst, size: a }
        | NextArgument { dst, list: a } => (Some(dst), [Some(a), None]),
        Integer { dst, a, b, .. }
        | AddInt { dst, a, b }
        | SubtractInt { dst, a, b }
        | AddLong { dst, a, b }
        | Index { dst, a, b, .. }
        | Float { dst, a, b, .. }
        | Compare { dst, a, b, .. }
        | CompareFloat { dst, a, b, .. }
        | Overflows { dst, a, b, .. } => (Some(dst), [Some(a), Some(b)]),
        Store { src: a, base: b, .. }
        | StoreInt { src: a, base: b, .. }
        | StoreWord { src: a, base: b, .. }
        | StoreBits { src: a, base: b, .. }
        | Copy { to: a, from: b, .. }
        | JumpIf { a, b, .. } => (None, [Some(a), Some(b)]),
        Zero { base: a, .. }
        | Forget { base: a, .. }
        | JumpIfConst { a, .. }
        | Switch { src: a, .. }
        | Return { src: a }
        | ReturnRecord { src: a, .. }
        | Assigned { src: a, .. } => (None, [Some(a), None]),
        Call { dst, first, count, shape, .. } | CallPointer { dst, first, count, shape, .. } => {
            live.set(dst, matches!(program.shapes[shape as usize].returns, Class::Record { .. }));
            (first..first + count).for_each(|argument| live.set(argument, true));
            (None, [if let CallPointer { pointer, .. } = op { Some(pointer) } else { None }, None])
        }
    };
    written.into_iter().for_each(|register| live.set(register, false));
    read.into_iter().flatten().for_each(|register| live.set(register, true));
}
