//! Where a paused thread is, and where its variables are.

use super::Machine;
use super::thread::Slot;
use crate::bytecode::{Code, Op};
use crate::hir::LocalId;
use crate::host::ThreadId;
use crate::program::{Global, Home, Local, Storage};
use crate::source::Span;

/// A call of a C function that is in progress.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Frame {
    pub function: String,
    /// What it does next or, in an outer frame, the call that it is waiting in.
    pub span: Span,
}

/// Where a variable's value is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// As a register holds it.
    Value(u64),
    Address(u64),
    Uninitialised,
}

#[derive(Clone, Copy)]
pub(crate) struct FrameView<'a> {
    machine: &'a Machine,
    thread: ThreadId,
    code: &'a Code,
    pc: u32,
    registers: &'a [Slot],
}

impl Machine {
    /// Innermost first. They are still there after a fault.
    pub fn frames(&self, thread: ThreadId) -> Vec<Frame> {
        let program = &*self.process.program;
        (self.process.thread(thread).into_iter().flat_map(|thread| thread.c_calls(program)))
            .map(|(call, code)| Frame {
                function: program.function(call.function).name.to_string(),
                span: code.spans[call.pc as usize],
            })
            .collect()
    }

    /// The span of each of [`Machine::frames`], without building them.
    pub fn frame_spans(&self, thread: ThreadId) -> impl Iterator<Item = Span> {
        self.frame_views(thread).map(|view| view.code.spans[view.pc as usize])
    }

    /// The statement that the thread is about to begin, unless it is in the middle of one.
    pub fn next_statement(&self, thread: ThreadId) -> Option<Span> {
        let call = self.process.thread(thread)?.calls.last()?;
        let code = self.process.program.function(call.function).code()?;
        matches!(code.ops[call.pc as usize], Op::Statement { .. }).then(|| code.spans[call.pc as usize])
    }

    pub(crate) fn frame_views(&self, id: ThreadId) -> impl Iterator<Item = FrameView<'_>> {
        self.process.thread(id).into_iter().flat_map(move |thread| {
            thread.c_calls(&self.process.program).map(move |(call, code)| FrameView {
                machine: self,
                thread: id,
                code,
                pc: call.pc,
                registers: thread.registers_of(call),
            })
        })
    }

    pub(crate) fn global_place(&self, thread: ThreadId, global: &Global) -> Place {
        match global.storage {
            Storage::Address(address) => Place::Address(address),
            Storage::PerThread(index) => (self.process.thread(thread))
                .map_or(Place::Uninitialised, |thread| Place::Address(thread.thread_locals[index as usize])),
        }
    }
}

impl<'a> FrameView<'a> {
    /// The variables in scope, in the order they were declared.
    pub(crate) fn locals(&self) -> impl DoubleEndedIterator<Item = &'a Local> + use<'a> {
        let pc = self.pc;
        self.code.locals.iter().filter(move |local| local.visible.contains(&pc))
    }

    pub(crate) fn place(&self, local: &Local) -> Place {
        let read = |register| self.registers[usize::from(register)].get();
        match local.home {
            Home::Register(register) => read(register).map_or(Place::Uninitialised, Place::Value),
            Home::Memory(register) => read(register).map_or(Place::Uninitialised, Place::Address),
            Home::Static(id) => {
                self.machine.global_place(self.thread, &self.machine.program().globals[id.index()])
            }
        }
    }

    /// The element count that a variable-length array type of this function refers to.
    pub(crate) fn array_length(&self, length: LocalId) -> Option<u64> {
        self.registers.get(length.index())?.get()
    }
}
