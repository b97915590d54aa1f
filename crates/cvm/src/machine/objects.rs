//! The lives of the locals that are kept in memory.

use std::rc::Rc;

use super::access::to_memory;
use super::execute::Run;
use super::explain::Use;
use super::stack::Stack;
use super::thread::{Activation, Slot, Status, Thread};
use crate::bytecode::{Code, Reg};
use crate::fault::{Fault, FaultKind};
use crate::memory::Shape;
use crate::source::Span;
use crate::types::Scalar;

impl Run<'_, '_> {
    fn stack(&mut self) -> Stack<'_> {
        let Thread { id, calls, registers, stack_bytes, .. } = &mut *self.thread;
        let base = calls.last().map_or(0, |call| call.base as usize);
        Stack { memory: self.memory, thread: *id, used: stack_bytes, registers: &mut registers[base..] }
    }

    pub(super) fn alloca(&mut self, size: u64, site: Span) -> Result<u64, Fault> {
        let address = self.stack().push(&Shape::unnamed(size, site))?;
        self.thread.allocas.push((self.thread.calls.len(), address));
        Ok(address)
    }

    pub(super) fn create_array(&mut self, code: &Code, dst: Reg, size: Reg, site: Span) -> Result<(), Fault> {
        let size = self.defined(size, Use::Size)?;
        if (size as i64) < 0 {
            return Err(Fault::new(FaultKind::Memory, "a variable-length array has a negative size"));
        }
        let call = *self.thread.calls.last().expect("an instruction has a function");
        self.stack().release(dst, &site);
        let objects = &code.scopes[call.scope as usize].objects;
        let shape = match objects.binary_search_by_key(&dst, |object| object.register) {
            Ok(index) => Shape { size, ..objects[index].shape.clone() },
            Err(_) => unreachable!("an array is declared in its own scope"),
        };
        *self.thread.register(dst) = Slot::of(self.stack().push(&shape)?);
        Ok(())
    }

    /// Creates the objects that a function has from its start.
    #[inline(never)]
    pub(super) fn create_frame(&mut self, code: &Code, unnamed: &[Slot], site: Span) -> Result<(), Fault> {
        if let Some(register) = code.unnamed_arguments {
            let address = self.alloca(8 * unnamed.len() as u64, site)?;
            for (slot, &argument) in (address..).step_by(8).zip(unnamed) {
                self.memory.store(slot, 8, to_memory(Scalar::U64, argument))?;
            }
            *self.thread.register(register) = Slot::of(address);
        }
        self.stack().open(&code.scopes[0]).map_err(|fault| *fault)
    }

    #[inline(never)]
    pub(super) fn end_frame(&mut self, code: &Code) {
        let Some(&Activation { mut scope, pc, .. }) = self.thread.calls.last() else { return };
        let (site, depth) = (&code.spans[pc as usize], self.thread.calls.len());
        while let Some((_, address)) = self.thread.allocas.pop_if(|(owner, _)| *owner == depth) {
            self.stack().pop(address, site);
        }
        let mut stack = self.stack();
        while scope != 0 {
            scope = stack.close(&code.scopes[scope as usize], site);
        }
        stack.close(&code.scopes[0], site);
    }

    pub(super) fn create_thread_locals(&mut self) -> Result<(), Fault> {
        let addresses = self.program.thread_locals.iter().map(|variable| {
            let address = self.memory.push_local(self.thread.id.0, &variable.shape)?;
            self.memory.copy(address, variable.template, variable.shape.size).map(|()| address)
        });
        self.thread.thread_locals = addresses.collect::<Result<Rc<[u64]>, Fault>>()?;
        Ok(())
    }

    /// Ends every call in progress, and everything else that the thread owns.
    pub(super) fn end_thread(&mut self, result: u64) {
        let site = self.thread.position(self.program);
        while let Some(call) = self.thread.calls.last() {
            if let Some(code) =
                self.program.function(call.function).code().filter(|code| !code.scopes.is_empty())
            {
                self.end_frame(code);
            }
            self.thread.calls.pop();
        }
        for &address in self.thread.errno.iter().chain(self.thread.thread_locals.iter().rev()) {
            self.memory.pop_local(address, site);
        }
        self.thread.registers = Vec::new();
        self.thread.status = Status::Ended(result);
    }
}
