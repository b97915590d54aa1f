//! The instructions of the register machine.
//!
//! A register holds an integer extended to 64 bits as its sign says, the bits of an `f64` (for a `float`
//! too, already rounded), or the address of a struct or array. A struct argument is the address of a copy
//! that the caller made, and a struct result is copied to the address that the call's `dst` holds.

use std::cell::OnceCell;

use crate::hir::{BinaryOp, CompareOp, FunctionId};
use crate::machine::Liveness;
use crate::memory;
use crate::program::Local;
use crate::source::{FileId, Span};
use crate::types::{BitField, Scalar, TypeId};

pub(crate) type Reg = u16;

/// `shared` on an access means that another thread might reach the memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Statement {
        file: FileId,
    },
    Const {
        dst: Reg,
        value: u64,
    },
    Move {
        dst: Reg,
        src: Reg,
    },
    Undefine {
        dst: Reg,
    },
    ThreadLocal {
        dst: Reg,
        index: u32,
    },

    Integer {
        op: BinaryOp,
        ty: Scalar,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    IntegerConst {
        op: BinaryOp,
        ty: Scalar,
        dst: Reg,
        a: Reg,
        value: u64,
    },
    /// The commonest cases of `Integer` and `IntegerConst`, which save a second dispatch.
    AddInt {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    AddIntConst {
        dst: Reg,
        a: Reg,
        value: i32,
    },
    SubtractInt {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    SubtractIntConst {
        dst: Reg,
        a: Reg,
        value: i32,
    },
    AddLong {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    AndConst {
        dst: Reg,
        a: Reg,
        value: u64,
    },
    /// `a + value`, wrapping at 64 bits.
    Offset {
        dst: Reg,
        a: Reg,
        value: u64,
    },
    /// `a + b * scale`, wrapping at 64 bits.
    Index {
        dst: Reg,
        a: Reg,
        b: Reg,
        scale: u64,
    },
    Negate {
        ty: Scalar,
        dst: Reg,
        src: Reg,
    },
    Float {
        op: BinaryOp,
        ty: Scalar,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Compare {
        test: Test,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    CompareFloat {
        op: CompareOp,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    /// From any integer to the integer type `to`.
    Narrow {
        to: Scalar,
        dst: Reg,
        src: Reg,
    },
    /// At least one of the two types is floating.
    Convert {
        from: Scalar,
        to: Scalar,
        dst: Reg,
        src: Reg,
    },
    /// What a bit-field reads as once `src` is stored in it.
    Cut {
        width: u8,
        signed: bool,
        dst: Reg,
        src: Reg,
    },
    Overflows {
        op: BinaryOp,
        signed: [bool; 2],
        fits: Scalar,
        dst: Reg,
        a: Reg,
        b: Reg,
    },

    Load {
        ty: Scalar,
        shared: bool,
        dst: Reg,
        base: Reg,
        offset: u64,
    },
    Store {
        ty: Scalar,
        shared: bool,
        src: Reg,
        base: Reg,
        offset: u64,
    },
    /// The commonest widths of `Load` and `Store`. A word is any eight bytes.
    LoadInt {
        shared: bool,
        dst: Reg,
        base: Reg,
        offset: u64,
    },
    LoadWord {
        shared: bool,
        dst: Reg,
        base: Reg,
        offset: u64,
    },
    StoreInt {
        shared: bool,
        src: Reg,
        base: Reg,
        offset: u64,
    },
    StoreWord {
        shared: bool,
        src: Reg,
        base: Reg,
        offset: u64,
    },
    LoadBits {
        bits: BitField,
        signed: bool,
        shared: bool,
        dst: Reg,
        base: Reg,
    },
    StoreBits {
        bits: BitField,
        shared: bool,
        src: Reg,
        base: Reg,
    },
    Copy {
        shared: bool,
        to: Reg,
        from: Reg,
        size: u64,
    },
    Zero {
        base: Reg,
        size: u64,
    },
    /// Makes the bytes uninitialised again.
    Forget {
        base: Reg,
        size: u64,
    },
    /// Ends the objects of the scopes that are left, and creates those of the scopes that are entered.
    Scope {
        scope: u32,
    },
    /// Replaces the variable-length array that `dst` points to.
    Array {
        dst: Reg,
        size: Reg,
    },
    Alloca {
        dst: Reg,
        size: Reg,
    },
    /// Gives the address of the next unnamed argument, and steps the `va_list` past it.
    NextArgument {
        dst: Reg,
        list: Reg,
    },

    Jump {
        target: u32,
    },
    JumpIf {
        test: Test,
        a: Reg,
        b: Reg,
        target: u32,
    },
    JumpIfConst {
        test: Test,
        a: Reg,
        value: u64,
        target: u32,
    },
    Switch {
        src: Reg,
        table: u32,
    },
    /// The arguments are in the `count` registers from `first`.
    Call {
        dst: Reg,
        first: Reg,
        count: u16,
        shape: u32,
        function: FunctionId,
    },
    CallPointer {
        dst: Reg,
        first: Reg,
        count: u16,
        shape: u32,
        pointer: Reg,
    },
    Return {
        src: Reg,
    },
    ReturnRecord {
        src: Reg,
        size: u64,
    },
    ReturnNothing,
    Trap {
        message: u32,
    },

    Assigned {
        src: Reg,
        ty: TypeId,
    },
    Branched {
        taken: bool,
    },
}

/// A comparison of two integers: the orderings that make it true, and whether it is unsigned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Test(u8);

impl Test {
    const LESS: u8 = 1;
    const EQUAL: u8 = 2;
    const GREATER: u8 = 4;
    const UNSIGNED: u8 = 128;
    pub(crate) const NOT_EQUAL: Test = Test(Test::LESS | Test::GREATER);

    pub(crate) fn new(op: CompareOp, ty: Scalar) -> Test {
        let orderings = match op {
            CompareOp::Equal => Test::EQUAL,
            CompareOp::NotEqual => Test::LESS | Test::GREATER,
            CompareOp::Less => Test::LESS,
            CompareOp::LessEqual => Test::LESS | Test::EQUAL,
            CompareOp::Greater => Test::GREATER,
            CompareOp::GreaterEqual => Test::GREATER | Test::EQUAL,
        };
        Test(orderings | if ty.is_signed() { 0 } else { Test::UNSIGNED })
    }

    /// This test if `sense` is true, and otherwise its opposite.
    pub(crate) fn is(self, sense: bool) -> Test {
        if sense { self } else { Test(self.0 ^ (Test::LESS | Test::EQUAL | Test::GREATER)) }
    }

    #[inline(always)]
    pub(crate) fn holds(self, a: u64, b: u64) -> bool {
        let bias = u64::from(self.0 & Test::UNSIGNED) << 56;
        let (a, b) = ((a ^ bias) as i64, (b ^ bias) as i64);
        (self.0 >> (u8::from(a >= b) + u8::from(a > b))) & 1 != 0
    }
}

/// How a value is passed or returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Void,
    Scalar(Scalar),
    Record { size: u64 },
}

/// What a call passes and expects back, or what a function takes and gives. Equal shapes share an index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub returns: Class,
    pub parameters: Vec<Class>,
    pub variadic: bool,
}

/// One compiled function.
#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// The source of each instruction.
    pub spans: Vec<Span>,
    /// How many instructions the functions before this one have, which numbers every instruction.
    pub first_site: u32,
    pub shape: u32,
    /// The registers below this belong to variables, and start out uninitialised.
    pub variables: usize,
    pub registers: usize,
    /// Holds the address of the unnamed arguments.
    pub unnamed_arguments: Option<Reg>,
    /// Empty if the function has no objects and never calls `alloca`.
    pub scopes: Vec<Scope>,
    /// Whether scope 0 may own any memory.
    pub has_frame: bool,
    pub returns_void: bool,
    pub switches: Vec<SwitchTable>,
    pub traps: Vec<&'static str>,
    /// In the order they come into scope.
    pub locals: Vec<Local>,
    pub liveness: OnceCell<Liveness>,
}

/// A block that owns memory. Scope 0 is the function's own, and a parent comes before its children.
pub(crate) struct Scope {
    pub parent: u32,
    pub objects: Vec<Object>,
}

/// A local that lives in memory.
pub(crate) struct Object {
    /// Holds its address.
    pub register: Reg,
    pub shape: memory::Shape,
    /// Created by [`Op::Array`], which also gives its size.
    pub variable_length: bool,
    /// Set for a parameter, whose value arrives in `register`.
    pub parameter: Option<Scalar>,
}

pub(crate) struct SwitchTable {
    /// Flips the top bit of a signed value, so that all values sort as unsigned.
    pub bias: u64,
    /// Sorted and disjoint `(low, high, target)`, with the bias applied.
    pub cases: Vec<(u64, u64, u32)>,
    pub default: u32,
}

impl SwitchTable {
    pub(crate) fn target(&self, value: u64) -> u32 {
        let key = value ^ self.bias;
        match self.cases.get(self.cases.partition_point(|&(_, high, _)| high < key)) {
            Some(&(low, _, target)) if low <= key => target,
            _ => self.default,
        }
    }
}

impl Op {
    /// The quickest instruction that does the same.
    pub(crate) fn special(self) -> Op {
        use BinaryOp::{Add, And, Subtract};
        use Scalar::{F64, I32, I64, U32, U64};
        match self {
            Op::Integer { op: Add, ty: I32, dst, a, b } => Op::AddInt { dst, a, b },
            Op::Integer { op: Add, ty: I64, dst, a, b } => Op::AddLong { dst, a, b },
            Op::Integer { op: Add, ty: U64, dst, a, b } => Op::Index { dst, a, b, scale: 1 },
            Op::Integer { op: Subtract, ty: I32, dst, a, b } => Op::SubtractInt { dst, a, b },
            Op::IntegerConst { op: Add, ty: I32, dst, a, value } => {
                Op::AddIntConst { dst, a, value: value as i32 }
            }
            Op::IntegerConst { op: Add, ty: U64, dst, a, value } => Op::Offset { dst, a, value },
            Op::IntegerConst { op: Subtract, ty: I32, dst, a, value } => {
                Op::SubtractIntConst { dst, a, value: value as i32 }
            }
            Op::IntegerConst { op: And, dst, a, value, .. } => Op::AndConst { dst, a, value },
            Op::Load { ty: I32, shared, dst, base, offset } => Op::LoadInt { shared, dst, base, offset },
            Op::Load { ty: I64 | U64 | F64, shared, dst, base, offset } => {
                Op::LoadWord { shared, dst, base, offset }
            }
            Op::Store { ty: I32 | U32, shared, src, base, offset } => {
                Op::StoreInt { shared, src, base, offset }
            }
            Op::Store { ty: I64 | U64 | F64, shared, src, base, offset } => {
                Op::StoreWord { shared, src, base, offset }
            }
            other => other,
        }
    }

    /// Undoes [`Op::special`] for the instructions that can fail.
    pub(crate) fn general(self) -> Op {
        use BinaryOp::{Add, Subtract};
        use Scalar::{I32, I64, U64};
        match self {
            Op::AddInt { dst, a, b } => Op::Integer { op: Add, ty: I32, dst, a, b },
            Op::AddLong { dst, a, b } => Op::Integer { op: Add, ty: I64, dst, a, b },
            Op::SubtractInt { dst, a, b } => Op::Integer { op: Subtract, ty: I32, dst, a, b },
            Op::AddIntConst { dst, a, value } => {
                Op::IntegerConst { op: Add, ty: I32, dst, a, value: value as u64 }
            }
            Op::SubtractIntConst { dst, a, value } => {
                Op::IntegerConst { op: Subtract, ty: I32, dst, a, value: value as u64 }
            }
            Op::LoadInt { shared, dst, base, offset } => Op::Load { ty: I32, shared, dst, base, offset },
            Op::LoadWord { shared, dst, base, offset } => Op::Load { ty: U64, shared, dst, base, offset },
            Op::StoreInt { shared, src, base, offset } => Op::Store { ty: I32, shared, src, base, offset },
            Op::StoreWord { shared, src, base, offset } => Op::Store { ty: U64, shared, src, base, offset },
            other => other,
        }
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut u32> {
        match self {
            Op::Jump { target } | Op::JumpIf { target, .. } | Op::JumpIfConst { target, .. } => Some(target),
            _ => None,
        }
    }
}

const _: () = assert!(size_of::<Op>() == 16);
