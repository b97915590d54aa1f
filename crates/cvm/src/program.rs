//! A compiled program: its code, its initial memory and what a debugger needs to know about both.

use std::ops::Range;
use std::rc::Rc;

use crate::bytecode::{Code, Reg, Shape};
use crate::diagnostic::Diagnostic;
use crate::hir::{FunctionId, GlobalId, GlobalKind, Native};
use crate::memory::{self, Memory};
use crate::source::{Sources, Span};
use crate::types::{TypeId, Types};

/// What [`compile`](crate::compile) makes and a [`Machine`](crate::Machine) runs.
pub struct Program {
    pub(crate) sources: Sources,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) types: Types,
    pub(crate) functions: Vec<Function>,
    pub(crate) globals: Vec<Global>,
    /// What each thread's own variables start as.
    pub(crate) thread_locals: Vec<ThreadLocal>,
    pub(crate) shapes: Vec<Shape>,
    /// Memory before `main` starts.
    pub(crate) image: Memory,
    pub(crate) main: FunctionId,
    /// The library's `exit`, which `main` returns into.
    pub(crate) exit: FunctionId,
    /// The library's `pthread_exit`, if there may be destructors to run or threads to cancel. Other threads
    /// than the first return into it.
    pub(crate) thread_exit: Option<FunctionId>,
}

pub(crate) struct Function {
    pub name: Rc<str>,
    pub span: Span,
    pub returns: TypeId,
    pub body: Body,
}

pub(crate) enum Body {
    Code(Box<Code>),
    Native(Native),
    Unmodelled,
}

pub(crate) struct Global {
    pub name: Rc<str>,
    pub kind: GlobalKind,
    pub ty: TypeId,
    pub span: Span,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage {
    Address(u64),
    /// An index into [`Program::thread_locals`].
    PerThread(u32),
}

pub(crate) struct ThreadLocal {
    pub shape: memory::Shape,
    /// The address of a copy that nothing writes to.
    pub template: u64,
}

/// A named parameter, local or `static` local.
#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: Rc<str>,
    pub ty: TypeId,
    pub home: Home,
    /// The instructions at which it is in scope.
    pub visible: Range<u32>,
}

/// Every local of the tree has the register with its own number.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Home {
    Register(Reg),
    /// The register holds its address.
    Memory(Reg),
    Static(GlobalId),
}

impl Program {
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The address of the C function called `name`, for [`Machine::spawn`](crate::Machine::spawn).
    pub fn function_address(&self, name: &str) -> Option<u64> {
        let index = self.functions.iter().position(|f| *f.name == *name && f.code().is_some())?;
        Some(address_of(FunctionId(index as u32)))
    }

    /// The name of the function that `address` points to.
    pub fn function_name(&self, address: u64) -> Option<&str> {
        self.function_at(address).map(|id| &*self.function(id).name)
    }

    /// Where the function that `address` points to is defined.
    pub fn function_span(&self, address: u64) -> Option<Span> {
        self.function_at(address).map(|id| self.function(id).span)
    }

    #[inline(always)]
    pub(crate) fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<FunctionId> {
        memory::function_index(address)
            .filter(|&index| (index as usize) < self.functions.len())
            .map(FunctionId)
    }

    /// The named variables of every function, in scope or not.
    pub(crate) fn locals(&self) -> impl Iterator<Item = &Local> {
        self.functions.iter().filter_map(Function::code).flat_map(|code| &code.locals)
    }
}

pub(crate) fn address_of(function: FunctionId) -> u64 {
    memory::function_address(function.0)
}

impl Function {
    #[inline(always)]
    pub(crate) fn code(&self) -> Option<&Code> {
        match &self.body {
            Body::Code(code) => Some(code),
            Body::Native(_) | Body::Unmodelled => None,
        }
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Program").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
