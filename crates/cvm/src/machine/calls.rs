//! Entering and leaving functions. A call is an entry in the thread's own stack, never in Rust's.

use super::arithmetic::conform;
use super::execute::Run;
use super::explain::{self, Use, class_name, mismatch};
use super::thread::{Activation, NATIVE_ARGUMENTS, RETURNED, Slot, awaited};
use crate::bytecode::{Class, Code, Reg, Shape};
use crate::fault::{Fault, FaultKind};
use crate::hir::FunctionId;
use crate::host::Event;
use crate::program::Body;

/// Calls in progress on one thread.
pub(super) const MAX_CALL_DEPTH: usize = 100_000;

impl Run<'_, '_> {
    /// Calls `function` with `count` registers of the innermost call.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        function: FunctionId,
        first: Reg,
        count: u16,
        shape: u32,
    ) -> Result<(), Fault> {
        let caller = *self.thread.calls.last().expect("an instruction has a function");
        let (from, count) = (caller.base as usize + usize::from(first), usize::from(count));
        let to = self.make_room(function, count)?;
        for index in 0..count {
            self.thread.registers[to + index] = self.thread.registers[from + index];
        }
        self.enter(function, count, Some(shape))
    }

    /// Calls `function` with arguments that have no types, as a native function or a new thread does.
    pub(super) fn call_with(&mut self, function: FunctionId, arguments: &[u64]) -> Result<(), Fault> {
        let to = self.make_room(function, arguments.len())?;
        for (register, &argument) in self.thread.registers[to..].iter_mut().zip(arguments) {
            *register = Slot::of(argument);
        }
        self.enter(function, arguments.len(), None)
    }

    /// Gives the register where the first argument goes.
    #[inline(always)]
    fn make_room(&mut self, function: FunctionId, count: usize) -> Result<usize, Fault> {
        let base = self.thread.top();
        let (first, end) = match self.program.function(function).code() {
            Some(code) => (base, base + code.registers.max(count)),
            None => (base + NATIVE_ARGUMENTS, base + NATIVE_ARGUMENTS + count),
        };
        if end > self.thread.registers.len() || self.thread.calls.len() == MAX_CALL_DEPTH {
            self.grow(function, end)?;
        }
        Ok(first)
    }

    #[inline(never)]
    fn grow(&mut self, function: FunctionId, end: usize) -> Result<(), Fault> {
        let (depth, name) = (self.thread.calls.len(), &self.program.function(function).name);
        if depth < MAX_CALL_DEPTH && end <= self.room {
            self.thread.registers.resize(end, Slot::UNSET);
            return Ok(());
        }
        let limit =
            if depth < MAX_CALL_DEPTH { "whose variables have used up the stack" } else { "the lab's limit" };
        let message = format!("stack overflow: calling '{name}' with {depth} calls in progress, {limit}");
        Err(Fault::new(FaultKind::Limit, message))
    }

    /// Starts a call whose arguments are in place.
    #[inline(always)]
    fn enter(&mut self, function: FunctionId, count: usize, shape: Option<u32>) -> Result<(), Fault> {
        let (callee, base) = (self.program.function(function), self.thread.top());
        let activation =
            |size| Activation { function, pc: 0, scope: 0, base: base as u32, end: (base + size) as u32 };
        let code = match &callee.body {
            Body::Code(code) => code,
            Body::Native(_) => {
                self.thread.registers[base..base + NATIVE_ARGUMENTS].fill(Slot::of(0));
                self.thread.calls.push(activation(NATIVE_ARGUMENTS + count));
                return Ok(());
            }
            Body::Unmodelled => return Err(Fault::unmodelled(&callee.name)),
        };
        let (named, unnamed) = match shape == Some(code.shape) {
            true => (count, Vec::new()),
            false => self.adapt_arguments(function, code, count, shape)?,
        };
        if self.is_listening() && !self.thread.calls.is_empty() {
            let span = self.thread.position(self.program);
            self.report(Event::Called { function: callee.name.to_string(), span });
        }
        self.thread.registers[base + named..base + code.variables].fill(Slot::UNSET);
        self.thread.calls.push(activation(code.registers));
        if code.has_frame { self.create_frame(code, &unnamed, callee.span) } else { Ok(()) }
    }

    /// Allows what works on x86-64, such as extra arguments or integers of another width. Gives how many
    /// parameters have names, and the arguments after them.
    #[inline(never)]
    fn adapt_arguments(
        &mut self,
        function: FunctionId,
        code: &Code,
        count: usize,
        shape: Option<u32>,
    ) -> Result<(usize, Vec<Slot>), Fault> {
        let (name, shapes) = (&self.program.function(function).name, &self.program.shapes);
        let (own, given) = (&shapes[code.shape as usize], shape.map(|shape| &shapes[shape as usize]));
        let named = own.parameters.len();
        if count < named {
            let plural = if named == 1 { "" } else { "s" };
            return Err(mismatch(name, format_args!("takes {named} argument{plural} but was given {count}")));
        }
        if let Some(given) = given {
            check_classes(name, own, given)?;
        }
        let base = self.thread.top();
        let (arguments, rest) = self.thread.registers[base..base + count].split_at_mut(named);
        for (argument, class) in arguments.iter_mut().zip(&own.parameters) {
            if let Class::Scalar(ty) = *class {
                argument.value = conform(ty, argument.value);
            }
        }
        Ok((named, if own.variadic { rest.to_vec() } else { Vec::new() }))
    }

    pub(super) fn leave_with_record(&mut self, code: &Code, src: Reg, size: u64) -> Result<(), Fault> {
        let from = self.defined(src, Use::Address)?;
        let buffer = self.result_buffer().map(|(address, _)| address);
        if let Some(to) = buffer {
            self.memory.copy(to, from, size)?;
        }
        self.leave(code, Slot::of(buffer.unwrap_or(0)))
    }

    /// The address and size of the struct that the innermost call's caller expects, if it expects one.
    pub(super) fn result_buffer(&self) -> Option<(u64, u64)> {
        let caller = self.thread.calls.iter().nth_back(1)?;
        let (dst, shape) = awaited(self.program.function(caller.function).code()?, caller);
        let Class::Record { size } = self.program.shapes[shape as usize].returns else { return None };
        Some((self.thread.registers_of(caller)[usize::from(dst)].value, size))
    }

    /// Returns from the innermost call, which is of a C function.
    #[inline(always)]
    pub(super) fn leave(&mut self, code: &Code, result: Slot) -> Result<(), Fault> {
        if self.is_listening() {
            self.report_return(code, result);
        }
        if !code.scopes.is_empty() {
            self.end_frame(code);
        }
        self.resume_caller(result, Some(code.shape))
    }

    #[inline(never)]
    fn report_return(&mut self, code: &Code, result: Slot) {
        let Some(&Activation { function, pc, .. }) = self.thread.calls.last() else { return };
        let value = explain::result_text(self.program, self.memory, function, result);
        let function = self.program.function(function).name.to_string();
        self.report(Event::Returned { function, value, span: code.spans[pc as usize] });
    }

    /// Drops the innermost call, and gives its result to the one before. `shape` is that of the function.
    #[inline(always)]
    pub(super) fn resume_caller(&mut self, mut result: Slot, shape: Option<u32>) -> Result<(), Fault> {
        self.thread.calls.pop();
        let Some(caller) = self.thread.calls.last_mut() else { return self.finish_entry(result.value) };
        let base = caller.base as usize;
        let Some(code) = self.program.function(caller.function).code() else {
            self.thread.registers[base + RETURNED] = result;
            return Ok(());
        };
        let (dst, expected) = awaited(code, caller);
        caller.pc += 1;
        if shape != Some(expected) || result.shadow != 0 {
            match self.program.shapes[expected as usize].returns {
                Class::Scalar(ty) => result.value = conform(ty, result.value),
                // The register goes on pointing to the buffer.
                Class::Record { .. } => return Ok(()),
                Class::Void => {}
            }
        }
        self.thread.registers[base + usize::from(dst)] = result;
        Ok(())
    }

    /// The thread's first function has returned.
    #[inline(never)]
    fn finish_entry(&mut self, result: u64) -> Result<(), Fault> {
        if self.thread.id.0 == 0 {
            return self.call_with(self.program.exit, &[result as i32 as u64]);
        }
        if let Some(thread_exit) = self.program.thread_exit {
            return self.call_with(thread_exit, &[result]);
        }
        self.end_thread(result);
        Ok(())
    }
}

fn check_classes(name: &str, own: &Shape, given: &Shape) -> Result<(), Fault> {
    let agree = |a: Class, b: Class| match (a, b) {
        (Class::Scalar(a), Class::Scalar(b)) => a.is_float() == b.is_float(),
        _ => a == b,
    };
    for (number, (&wanted, &passed)) in (1..).zip(own.parameters.iter().zip(&given.parameters)) {
        if !agree(wanted, passed) {
            let (wanted, passed) = (class_name(wanted), class_name(passed));
            return Err(mismatch(
                name,
                format_args!("takes {wanted} as argument {number} but was given {passed}"),
            ));
        }
    }
    match (own.returns, given.returns) {
        (Class::Void | Class::Scalar(_), Class::Void) | (Class::Void, Class::Scalar(_)) => Ok(()),
        (gives, expected) if agree(gives, expected) => Ok(()),
        (gives, expected) => {
            let (gives, expected) = (class_name(gives), class_name(expected));
            Err(mismatch(name, format_args!("returns {gives} but its caller expects {expected}")))
        }
    }
}
