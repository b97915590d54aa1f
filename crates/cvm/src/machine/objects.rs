//! The lives of the locals that are kept in memory.

use std::rc::Rc;

use super::access::to_memory;
use super::execute::Run;
use super::explain::Use;
use super::thread::{Activation, Slot, Status};
use crate::bytecode::{Code, Reg, Scope};
use crate::fault::{Fault, FaultKind};
use crate::memory::Shape;
use crate::source::Span;
use crate::types::Scalar;

/// The local objects of one thread. It is Linux's default too.
pub(crate) const MAX_STACK_BYTES: u64 = 8 << 20;

/// What an object takes of the stack. Even an empty one takes something, so their number is bounded.
#[inline(always)]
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

    #[inline(always)]
    fn push_quickly(&mut self, shape: &Shape) -> Option<u64> {
        let used =
            Some(self.thread.stack_bytes + footprint(shape.size)).filter(|&used| used <= MAX_STACK_BYTES)?;
        let address = self.memory.reuse_local(self.thread.id.0, shape)?;
        self.thread.stack_bytes = used;
        Some(address)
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

    #[inline(always)]
    fn pop(&mut self, address: u64, site: Span) {
        let size = self.memory.pop_local(address, site).map_or(0, footprint);
        self.thread.stack_bytes = self.thread.stack_bytes.saturating_sub(size);
    }

    /// Ends the object that one of the thread's registers points to, if it has been created.
    #[inline(always)]
    fn release(&mut self, register: usize, site: Span) {
        if let Some(address) = std::mem::replace(&mut self.thread.registers[register], Slot::UNSET).get() {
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
        let call = *self.thread.calls.last().expect("an instruction has a function");
        self.release(call.base as usize + usize::from(dst), site);
        let objects = &code.scopes[call.scope as usize].objects;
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
        let base = self.thread.calls.last().map_or(0, |call| call.base);
        self.open(&code.scopes[0], base).map_err(|fault| *fault)
    }

    #[inline(never)]
    pub(super) fn end_frame(&mut self, code: &Code) {
        let Some(&Activation { mut scope, base, pc, .. }) = self.thread.calls.last() else { return };
        let (site, depth) = (code.spans[pc as usize], self.thread.calls.len());
        while let Some((_, address)) = self.thread.allocas.pop_if(|(owner, _)| *owner == depth) {
            self.pop(address, site);
        }
        loop {
            let parent = self.close(&code.scopes[scope as usize], base, &site);
            if scope == 0 {
                return self.set_scope(0);
            }
            scope = parent;
        }
    }

    /// Runs the [`Op::Scope`](crate::bytecode::Op::Scope) at `pc`.
    #[inline(always)]
    pub(super) fn change_scope(&mut self, code: &Code, target: u32, pc: usize) -> Result<(), Box<Fault>> {
        let Some(call) = self.thread.calls.last_mut() else { return Ok(()) };
        let (scope, base) = (std::mem::replace(&mut call.scope, target), call.base);
        let (from, to) = (&code.scopes[scope as usize], &code.scopes[target as usize]);
        if target < scope && from.parent == target {
            self.close(from, base, &code.spans[pc]);
            Ok(())
        } else if target > scope && to.parent == scope {
            self.open(to, base).inspect_err(|_| self.set_scope(scope))
        } else {
            self.cross_scopes(code, scope, target, base, &code.spans[pc])
        }
    }

    #[inline(never)]
    fn cross_scopes(
        &mut self,
        code: &Code,
        mut scope: u32,
        target: u32,
        base: u32,
        site: &Span,
    ) -> Result<(), Box<Fault>> {
        // A parent has a lower number than its children, so the higher of two scopes is never common to both.
        let mut common = target;
        while common != scope {
            if scope > common {
                scope = self.close(&code.scopes[scope as usize], base, site);
            } else {
                common = code.scopes[common as usize].parent;
            }
        }
        while scope != target {
            let mut next = target;
            while code.scopes[next as usize].parent != scope {
                next = code.scopes[next as usize].parent;
            }
            self.open(&code.scopes[next as usize], base).inspect_err(|_| self.set_scope(scope))?;
            scope = next;
        }
        Ok(())
    }

    #[inline(always)]
    fn set_scope(&mut self, scope: u32) {
        if let Some(call) = self.thread.calls.last_mut() {
            call.scope = scope;
        }
    }

    /// `base` is that of the innermost call's registers.
    #[inline(never)]
    fn open(&mut self, scope: &Scope, base: u32) -> Result<(), Box<Fault>> {
        for object in &scope.objects {
            if object.variable_length {
                continue;
            }
            let address = match self.push_quickly(&object.shape) {
                Some(address) => address,
                None => self.push(&object.shape)?,
            };
            let register = &mut self.thread.registers[base as usize + usize::from(object.register)];
            let argument = std::mem::replace(register, Slot::of(address));
            if let Some(ty) = object.parameter {
                self.memory.store(address, ty.size(), to_memory(ty, argument))?;
            }
        }
        Ok(())
    }

    /// Gives the scope around it.
    #[inline(never)]
    fn close(&mut self, scope: &Scope, base: u32, site: &Span) -> u32 {
        for object in scope.objects.iter().rev() {
            self.release(base as usize + usize::from(object.register), *site);
        }
        scope.parent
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
