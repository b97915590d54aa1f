//! One thread's objects in memory, made and ended a scope at a time within the size of its stack.

use super::access::to_memory;
use super::thread::Slot;
use crate::bytecode::{Reg, Scope};
use crate::fault::{Fault, FaultKind};
use crate::host::ThreadId;
use crate::memory::{Memory, Shape};
use crate::source::Span;

/// The local objects of one thread. It is Linux's default too.
const MAX_STACK_BYTES: u64 = 8 << 20;

/// What an object takes of the stack. Even an empty one takes something, so their number is bounded.
#[inline(always)]
fn footprint(size: u64) -> u64 {
    size.max(8)
}

pub(super) struct Stack<'a> {
    pub memory: &'a mut Memory,
    pub thread: ThreadId,
    /// In bytes.
    pub used: &'a mut u64,
    /// Those of the innermost call.
    pub registers: &'a mut [Slot],
}

impl Stack<'_> {
    pub(super) fn push(&mut self, shape: &Shape) -> Result<u64, Fault> {
        if footprint(shape.size) > MAX_STACK_BYTES - *self.used {
            return Err(self.overflow(shape));
        }
        let address = self.memory.push_local(self.thread.0, shape)?;
        *self.used += footprint(shape.size);
        Ok(address)
    }

    #[inline(always)]
    fn push_quickly(&mut self, shape: &Shape) -> Option<u64> {
        let used = Some(*self.used + footprint(shape.size)).filter(|&used| used <= MAX_STACK_BYTES)?;
        let address = self.memory.reuse_local(self.thread.0, shape)?;
        *self.used = used;
        Some(address)
    }

    #[cold]
    fn overflow(&self, shape: &Shape) -> Fault {
        let object = shape.name.as_ref().map_or("an object".into(), |name| format!("'{name}'"));
        let (size, used, limit) = (shape.size, *self.used, MAX_STACK_BYTES >> 20);
        let message = format!(
            "stack overflow: {object} needs {size} bytes, and {used} of the stack's {limit} MiB are in use"
        );
        Fault::new(FaultKind::Limit, message).with_note(shape.site, "declared here")
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, address: u64, site: &Span) {
        let size = self.memory.pop_local(address, *site).map_or(0, footprint);
        *self.used = self.used.saturating_sub(size);
    }

    /// Ends the object that a register points to, if it has been created.
    #[inline(always)]
    pub(super) fn release(&mut self, register: Reg, site: &Span) {
        if let Some(address) =
            std::mem::replace(&mut self.registers[usize::from(register)], Slot::UNSET).get()
        {
            self.pop(address, site);
        }
    }

    /// Moves `scope` to `target`, or as far towards it as there is room for.
    #[inline(always)]
    pub(super) fn change_scope(
        &mut self,
        scopes: &[Scope],
        scope: &mut u32,
        target: u32,
        site: &Span,
    ) -> Result<(), Box<Fault>> {
        // A parent has a lower number than its children, so the higher of two scopes is never common to both.
        let mut common = target;
        while common != *scope {
            if *scope > common {
                *scope = self.close(&scopes[*scope as usize], site);
            } else {
                common = scopes[common as usize].parent;
            }
        }
        while *scope != target {
            let mut next = target;
            while scopes[next as usize].parent != *scope {
                next = scopes[next as usize].parent;
            }
            self.open(&scopes[next as usize])?;
            *scope = next;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn open(&mut self, scope: &Scope) -> Result<(), Box<Fault>> {
        for object in &scope.objects {
            if object.variable_length {
                continue;
            }
            let address = match self.push_quickly(&object.shape) {
                Some(address) => address,
                None => self.push(&object.shape)?,
            };
            let argument =
                std::mem::replace(&mut self.registers[usize::from(object.register)], Slot::of(address));
            if let Some(ty) = object.parameter {
                self.memory.store(address, ty.size(), to_memory(ty, argument))?;
            }
        }
        Ok(())
    }

    /// Gives the scope around it.
    #[inline(never)]
    pub(super) fn close(&mut self, scope: &Scope, site: &Span) -> u32 {
        for object in scope.objects.iter().rev() {
            self.release(object.register, site);
        }
        scope.parent
    }
}
