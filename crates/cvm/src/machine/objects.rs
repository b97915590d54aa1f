//! The lives of the locals that are kept in memory.

use std::rc::Rc;

use super::execute::{Run, to_memory};
use super::explain::Use;
use super::thread::{Slot, Status};
use crate::bytecode::{Code, Reg};
use crate::fault::{Fault, FaultKind};
use crate::memory::Shape;
use crate::source::Span;
use crate::types::Scalar;

/// The local objects of one thread. It is Linux's default too.
pub(crate) const MAX_STACK_BYTES: u64 = 8 << 20;

/// What an object takes of the stack. Even an empty one takes something, so their number is bounded.
fn footprint(size: u64) -> u64 {
    size.max(8)
}

impl Run<'_, '_> {
    fn push(&mut self, shape: &Shape) -> Result<u64, Fault> {
        if footprint(shape.size) > MAX_STACK_BYTES - self.thread.stack_bytes {
            return Err(self.overflow(shape));
        }
        let address = self.memory.push_local(self.thread.id.0, shape)?;
        self.thread.stack_bytes += footprint(shape.size);
        Ok(address)
    }

    #[cold]
    fn overflow(&self, shape: &Shape) -> Fault {
        let object = shape.name.as_ref().map_or("an object".into(), |name| format!("'{name}'"));
        let (size, used, limit) = (shape.size, self.thread.stack_bytes, MAX_STACK_BYTES >> 20);
        let message = format!(
            "stack overflow: {object} needs {size} bytes, and {used} of the stack's {limit} MiB are in use"
        );
        Fault::new(FaultKind::Limit, message).with_note(shape.site, "declared here")
    }

    fn pop(&mut self, address: u64, site: Span) {
        let size = self.memory.record_near(address).map_or(0, |record| footprint(record.size));
        self.thread.stack_bytes = self.thread.stack_bytes.saturating_sub(size);
        self.memory.pop_local(address, site);
    }

    /// Ends the object that a register points to, if it has been created.
    fn release(&mut self, register: Reg, site: Span) {
        if let Some(address) = std::mem::replace(self.thread.register(register), Slot::UNSET).get() {
            self.pop(address, site);
        }
    }

    pub(super) fn alloca(&mut self, size: u64, site: Span) -> Result<u64, Fault> {
        let address = self.push(&Shape::unnamed(size, site))?;
        self.thread.allocas.push((self.thread.calls.len(), address));
        Ok(address)
    }

    pub(super) fn create_array(&mut self, code: &Code, dst: Reg, size: Reg, site: Span) -> Result<(), Fault> {
        let size = self.defined(size, Use::Size)?;
        if (size as i64) < 0 {
            return Err(Fault::new(FaultKind::Memory, "a variable-length array has a negative size"));
        }
        self.release(dst, site);
        let objects = &code.scopes[self.scope() as usize].objects;
        let shape = match objects.binary_search_by_key(&dst, |object| object.register) {
            Ok(index) => Shape { size, ..objects[index].shape.clone() },
            Err(_) => unreachable!("an array is declared in its own scope"),
        };
        *self.thread.register(dst) = Slot::of(self.push(&shape)?);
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
        self.open(code, 0)
    }

    #[inline(never)]
    pub(super) fn end_frame(&mut self, code: &Code) {
        let site = self.thread.calls.last().map_or(Span::default(), |call| code.spans[call.pc as usize]);
        let depth = self.thread.calls.len();
        while let Some((_, address)) = self.thread.allocas.pop_if(|(owner, _)| *owner == depth) {
            self.pop(address, site);
        }
        while self.scope() != 0 {
            self.close(code, site);
        }
        self.close(code, site);
    }

    pub(super) fn change_scope(&mut self, code: &Code, target: u32, site: Span) -> Result<(), Fault> {
        // A parent has a lower number than its children, so the higher of two scopes is never common to both.
        let mut common = target;
        while common != self.scope() {
            if self.scope() > common {
                self.close(code, site);
            } else {
                common = code.scopes[common as usize].parent;
            }
        }
        while self.scope() != target {
            let mut next = target;
            while code.scopes[next as usize].parent != self.scope() {
                next = code.scopes[next as usize].parent;
            }
            self.open(code, next)?;
        }
        Ok(())
    }

    fn scope(&self) -> u32 {
        self.thread.calls.last().map_or(0, |call| call.scope)
    }

    fn set_scope(&mut self, scope: u32) {
        if let Some(call) = self.thread.calls.last_mut() {
            call.scope = scope;
        }
    }

    fn open(&mut self, code: &Code, scope: u32) -> Result<(), Fault> {
        for object in code.scopes[scope as usize].objects.iter().filter(|object| !object.variable_length) {
            let address = self.push(&object.shape)?;
            let argument = std::mem::replace(self.thread.register(object.register), Slot::of(address));
            if let Some(ty) = object.parameter {
                self.memory.store(address, ty.size(), to_memory(ty, argument))?;
            }
        }
        self.set_scope(scope);
        Ok(())
    }

    fn close(&mut self, code: &Code, site: Span) {
        let scope = &code.scopes[self.scope() as usize];
        scope.objects.iter().rev().for_each(|object| self.release(object.register, site));
        self.set_scope(scope.parent);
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
