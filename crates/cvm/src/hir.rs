//! The checked and linked program, which is what the code generator reads.
//!
//! Every conversion is explicit and control flow is already labels and jumps, so only blocks and
//! expressions nest. The parser bounds both depths, so a pass may recurse over the tree.

use std::rc::Rc;

use crate::source::Span;
use crate::types::{BitField, TypeId, Types};

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index!(/** Into [`Linked::functions`]. */ FunctionId);
index!(/** Into [`Linked::globals`]. */ GlobalId);
index!(/** Into [`Definition::locals`]. */ LocalId);
index!(/** Into [`Definition::scopes`]. Scope 0 holds the parameters and the function's own block. */ ScopeId);
index!(/** Into [`Definition::labels`]. */ LabelId);

#[derive(Debug)]
pub(crate) struct Linked {
    pub types: Types,
    /// Only the functions that the program defines or mentions.
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Has a [`Body::Defined`].
    pub main: FunctionId,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Rc<str>,
    pub ty: TypeId,
    /// The name in the definition, or else in the first declaration.
    pub span: Span,
    pub body: Body,
}

#[derive(Debug)]
pub(crate) enum Body {
    Defined(Box<Definition>),
    Native(Native),
    /// Declared by a built-in header and implemented nowhere.
    Unmodelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    /// An index into `Options::natives`.
    Host(usize),
    /// An index into `libc::prototypes()`.
    Libc(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Definition {
    /// The first this many locals are the parameters.
    pub parameters: usize,
    pub variadic: bool,
    pub locals: Vec<Local>,
    pub scopes: Vec<Scope>,
    /// The scope each label stands in. A jump may leave and enter any number of scopes.
    pub labels: Vec<ScopeId>,
    /// Runs in scope 0, and never falls off its end.
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    /// The `static` variables declared here.
    pub statics: Vec<GlobalId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    /// `None` for a temporary. It has no `Declare` and is written before it is read.
    pub name: Option<Rc<str>>,
    pub ty: TypeId,
    pub align: u64,
    pub span: Span,
    pub scope: ScopeId,
    /// Some `AddressOf` names it or one of its members. Using an array counts.
    pub address_taken: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub name: Rc<str>,
    pub kind: GlobalKind,
    pub ty: TypeId,
    /// More than the type's size when a flexible array member is initialised.
    pub size: u64,
    pub align: u64,
    pub span: Span,
    pub read_only: bool,
    pub thread_local: bool,
    /// Runs of initial bytes by offset, sorted and disjoint. All other bytes are zero.
    pub data: Vec<(u64, Vec<u8>)>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GlobalKind {
    /// File scope, visible to every unit.
    External,
    /// File scope and `static`.
    Internal,
    StaticLocal,
    /// A string literal or `__func__`.
    String,
    /// A compound literal outside any function.
    Literal,
}

/// Eight bytes at `offset` start out as the address of `target` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relocation {
    pub offset: u64,
    pub target: Symbol,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Symbol {
    Global(GlobalId),
    Function(FunctionId),
}

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    /// A debugger stops here, and it costs one unit of fuel. Every loop passes one.
    Step(Span),
    /// Evaluate and discard.
    Expr(Expr),
    /// The variable comes into view, uninitialised again. `size` is the byte size of a variable-length
    /// array, as an `unsigned long`; its storage lasts until its scope ends or this runs again.
    Declare {
        local: LocalId,
        size: Option<Expr>,
    },
    Block {
        scope: ScopeId,
        body: Vec<Stmt>,
    },
    Label(LabelId),
    Goto(LabelId),
    /// Jumps if the scalar `condition` is non-zero and `when` is true, or zero and `when` is false.
    Branch {
        condition: Expr,
        when: bool,
        target: LabelId,
    },
    /// `value` is an integer at least as wide as `int`. The cases are sorted and disjoint.
    Switch {
        value: Expr,
        cases: Vec<Case>,
        default: LabelId,
    },
    /// With no value in a function that returns one, the caller gets an uninitialised value.
    Return {
        value: Option<Expr>,
        span: Span,
    },
}

/// Both bounds are inclusive, and are values of the switch's type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub low: i128,
    pub high: i128,
    pub target: LabelId,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
    /// The height of this tree.
    pub depth: u16,
}

/// The first four kinds are *places*. A place appears only where a field says so; every other operand
/// is a value: a scalar, a whole struct or union, or void.
#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Local(LocalId),
    Global(GlobalId),
    /// What a pointer value points at.
    Deref(Box<Expr>),
    /// Part of the place `base`, which is never itself a `Member`.
    Member {
        base: Box<Expr>,
        offset: u64,
        bits: Option<BitField>,
    },

    /// An integer or pointer, extended to 64 bits as its type's sign says. Also the void value.
    Int(u64),
    /// Already rounded if the type is `float`.
    Float(f64),
    /// The address of a function.
    Function(FunctionId),
    Load(Box<Expr>),
    AddressOf(Box<Expr>),
    /// From the operand's scalar type to this scalar type, or from anything to void.
    Convert(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have the result's type (`int` or wider, or floating), except that a shift count is
    /// of any promoted integer type.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Both operands have the same [`Scalar`](crate::types::Scalar). Gives an `int`.
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// `pointer + index * scale`, wrapping. `index` is an integer of any type; `scale` may be negative.
    Offset {
        pointer: Box<Expr>,
        index: Box<Expr>,
        scale: i64,
    },
    /// `&&` on any scalars. Gives an `int`.
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `condition` is any scalar; both arms have the result's type.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Evaluates each in turn and gives the last. Never empty.
    Sequence(Vec<Expr>),
    /// Stores `value`, of the type of the place `target`, and gives what was stored (cut to fit a
    /// bit-field). Narrated unless the target is a temporary.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    /// Like `Assign`, but first loads the scalar place `target`, which `value` reads as `Current`. Gives the
    /// old value if `gives_old`. If `atomic`, no other thread runs between the load and the store, and
    /// `value` reads only constants and temporaries.
    Update {
        target: Box<Expr>,
        value: Box<Expr>,
        gives_old: bool,
        atomic: bool,
    },
    /// What the innermost enclosing `Update` loaded.
    Current,
    /// Zeroes an aggregate local, then stores each part in order. Void; narrated as one assignment.
    Initialise {
        local: LocalId,
        parts: Vec<Part>,
    },
    /// `callee` is a pointer value, and a `Function` in a direct call. The arguments are converted or
    /// promoted for the type the caller sees, which in old-style C need not match the definition.
    Call {
        callee: Box<Expr>,
        arguments: Vec<Expr>,
    },
    /// `({ ... })`: runs `body`, then gives `value`, all inside `scope`. Jumps may leave it.
    Block {
        scope: ScopeId,
        body: Vec<Stmt>,
        value: Box<Expr>,
    },
    /// Points the `va_list` at this address to the function's first unnamed argument. Void.
    VaStart(Box<Expr>),
    /// Takes the next argument, of this node's type, from the `va_list` at this address.
    VaArg(Box<Expr>),
    /// This many uninitialised bytes, which last until the function returns.
    Alloca(Box<Expr>),
    /// Whether the exact sum, difference or product of two 64-bit integers, each signed or not as its type
    /// says, does not fit the integer type `fits`. Gives a `_Bool`.
    Overflows {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
        fits: TypeId,
    },
    /// Aborts the program with this message. Void.
    Trap(&'static str),
}

/// One store of an initialiser. `value` is a scalar, a struct or union, or a `Load` of a string literal
/// with an array type, which copies as many bytes as that type has.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub offset: u64,
    pub bits: Option<BitField>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Complement,
    /// `!` on any scalar. Gives an `int`.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: TypeId, span: Span) -> Expr {
        let mut expr = Expr { kind, ty, span, depth: 0 };
        let mut deepest = match &expr.kind {
            ExprKind::Block { body, .. } => height(body),
            _ => 0,
        };
        expr.for_each_operand(|operand| deepest = deepest.max(operand.depth));
        expr.depth = deepest.saturating_add(1);
        expr
    }

    pub(crate) fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Local(_) | Global(_) | Deref(_) | Member { .. })
    }

    /// Visits the direct operands, but not the statements of a `Block`.
    pub(crate) fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        use ExprKind::*;
        match &self.kind {
            Local(_) | Global(_) | Int(_) | Float(_) | Function(_) | Current | Trap(_) => {}
            Deref(a) | Load(a) | AddressOf(a) | Convert(a) | Unary(_, a) | VaStart(a) | VaArg(a) => visit(a),
            Alloca(a) | Member { base: a, .. } | Block { value: a, .. } => visit(a),
            Binary(_, a, b)
            | Compare(_, a, b)
            | And(a, b)
            | Or(a, b)
            | Offset { pointer: a, index: b, .. }
            | Assign { target: a, value: b }
            | Update { target: a, value: b, .. }
            | Overflows { left: a, right: b, .. } => [&**a, b].into_iter().for_each(visit),
            Conditional { condition, then, otherwise } => {
                [&**condition, then, otherwise].into_iter().for_each(visit);
            }
            Sequence(items) => items.iter().for_each(visit),
            Initialise { parts, .. } => parts.iter().for_each(|part| visit(&part.value)),
            Call { callee, arguments } => std::iter::once(&**callee).chain(arguments).for_each(visit),
        }
    }
}

impl Stmt {
    /// The expression this statement evaluates, if any.
    pub(crate) fn operand(&self) -> Option<&Expr> {
        match self {
            Stmt::Expr(value) | Stmt::Branch { condition: value, .. } | Stmt::Switch { value, .. } => {
                Some(value)
            }
            Stmt::Declare { size: value, .. } | Stmt::Return { value, .. } => value.as_ref(),
            Stmt::Step(_) | Stmt::Block { .. } | Stmt::Label(_) | Stmt::Goto(_) => None,
        }
    }
}

fn height(body: &[Stmt]) -> u16 {
    let of = |stmt: &Stmt| match stmt {
        Stmt::Block { body, .. } => height(body),
        _ => stmt.operand().map_or(0, |value| value.depth),
    };
    body.iter().map(of).max().unwrap_or(0).saturating_add(1)
}
