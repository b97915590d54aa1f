//! A native function's view of the process that called it.

use std::rc::Rc;

use super::explain::{self, Use};
use super::process::Process;
use super::thread::{NATIVE_ARGUMENTS, PHASE, RETURNED, Slot, Status, Thread};
use crate::fault::Fault;
use crate::hir::{FunctionId, GlobalKind};
use crate::host::{ThreadId, WaitOn};
use crate::memory::{Fill, Memory, Shape};
use crate::program::{Program, Storage};
use crate::source::Span;

/// One entry into a native function.
pub struct Call<'a> {
    process: &'a mut Process,
    thread: ThreadId,
    function: FunctionId,
    /// Where the call's registers start.
    base: usize,
    pub(super) result_high: u64,
}

impl<'a> Call<'a> {
    pub(super) fn new(
        process: &'a mut Process,
        thread: ThreadId,
        function: FunctionId,
        base: usize,
    ) -> Call<'a> {
        Call { process, thread, function, base, result_high: 0 }
    }

    fn state(&self) -> &Thread {
        &self.process.threads[self.thread.0 as usize]
    }

    fn registers(&self) -> &[Slot] {
        &self.state().registers[self.base..]
    }

    fn arguments(&self) -> &[Slot] {
        &self.registers()[NATIVE_ARGUMENTS..]
    }

    /// An integer extended to 64 bits, a pointer, or the `f64` bits of any floating value. It is a fault
    /// if the argument is missing or uninitialised.
    pub fn arg(&self, index: usize) -> Result<u64, Fault> {
        let Some(&slot) = self.arguments().get(index) else {
            let (number, count) = (index + 1, self.arg_count());
            return Err(explain::mismatch(
                self.name(),
                format_args!("needs argument {number} but was given {count}"),
            ));
        };
        let usage = || Use::Argument { index, of: self.name() };
        slot.get().ok_or_else(|| explain::uninitialised(self.program(), slot, usage()))
    }

    /// An argument that is only passed on, so that it does not matter whether it is initialised.
    pub fn raw_arg(&self, index: usize) -> Option<u64> {
        self.arguments().get(index).map(|slot| slot.value)
    }

    pub fn arg_count(&self) -> usize {
        self.arguments().len()
    }

    pub fn memory(&self) -> &Memory {
        &self.process.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.process.memory
    }

    pub fn thread(&self) -> ThreadId {
        self.thread
    }

    /// The innermost call site outside the built-in headers.
    pub fn span(&self) -> Span {
        self.state().position(self.program())
    }

    pub fn program(&self) -> &Program {
        &self.process.program
    }

    /// The native function's own name.
    pub fn name(&self) -> &str {
        &self.program().function(self.function).name
    }

    /// The C function that [`Call::span`] is in.
    pub fn function(&self) -> &str {
        let (program, thread) = (self.program(), self.state());
        let caller = (thread.c_calls(program))
            .find(|(call, code)| !program.sources.is_system(code.spans[call.pc as usize].file))
            .map_or(thread.entry, |(call, _)| call.function);
        &program.function(caller).name
    }

    /// Zero on the first entry, and afterwards what the last [`Flow`](crate::Flow) said.
    pub fn phase(&self) -> u64 {
        self.registers()[PHASE].value
    }

    /// What the function of the last [`Flow::Call`](crate::Flow::Call) returned.
    pub fn returned(&self) -> u64 {
        self.registers()[RETURNED].value
    }

    /// The same, for a native that acts on it at once. It is a fault if the function returned no value.
    pub fn checked_return(&self) -> Result<u64, Fault> {
        let slot = self.registers()[RETURNED];
        slot.get().ok_or_else(|| explain::uninitialised(self.program(), slot, Use::Callback))
    }

    /// Whether the wait that has just ended ran out of time.
    pub fn timed_out(&self) -> bool {
        matches!(self.state().status, Status::TimedOut)
    }

    pub(crate) fn errno(&self) -> i32 {
        self.state().errno.and_then(|address| self.memory().read_uint(address, 4).ok()).unwrap_or(0) as i32
    }

    pub fn set_errno(&mut self, value: i32) {
        // This fails only past the limit on memory, which the next store reports.
        let _ =
            self.errno_address().and_then(|address| self.memory_mut().write_uint(address, 4, value as u64));
    }

    pub(crate) fn errno_address(&mut self) -> Result<u64, Fault> {
        if let Some(address) = self.state().errno {
            return Ok(address);
        }
        let shape = Shape { size: 4, alignment: 4, name: Some("errno".into()), site: Span::default() };
        let address = self.process.memory.push_local(self.thread.0, &shape)?;
        self.process.thread_mut(self.thread).errno = Some(address);
        self.memory_mut().write_uint(address, 4, 0).map(|()| address)
    }

    /// Makes a zeroed heap block.
    pub fn allocate(&mut self, size: u64) -> Option<u64> {
        let shape = Shape::unnamed(size, self.span());
        self.process.memory.allocate(self.thread.0, &shape, Fill::ZERO).ok().flatten()
    }

    /// A buffer that a library owns, made on the first use of its name.
    pub fn static_buffer(&mut self, name: &str, size: u64) -> Result<u64, Fault> {
        self.static_object(name, size, false)
    }

    pub(crate) fn static_object(&mut self, key: &str, size: u64, read_only: bool) -> Result<u64, Fault> {
        if let Some(&address) = self.process.statics.get(key) {
            return Ok(address);
        }
        let name = (!read_only).then(|| key.into());
        let address =
            self.memory_mut().define(&Shape { name, ..Shape::unnamed(size, Span::default()) }, read_only)?;
        Rc::make_mut(&mut self.process.statics).insert(key.into(), address);
        Ok(address)
    }

    pub fn free(&mut self, address: u64) -> Result<(), Fault> {
        let site = self.span();
        self.memory_mut().free(address, site)
    }

    /// Starts a thread on the function at this address.
    pub fn spawn(&mut self, function: u64, arguments: &[u64]) -> Result<ThreadId, Fault> {
        self.process.spawn_at(function, arguments)
    }

    pub fn thread_count(&self) -> u32 {
        self.process.threads.len() as u32
    }

    /// What a thread returned, once it has ended.
    pub fn thread_result(&self, thread: ThreadId) -> Option<u64> {
        self.process.result_of(thread)
    }

    /// The address of an external variable, if the program declares it.
    pub fn global(&self, name: &str) -> Option<u64> {
        self.program().globals.iter().find_map(|global| match (global.kind, global.storage) {
            (GlobalKind::External, Storage::Address(address)) if &*global.name == name => Some(address),
            _ => None,
        })
    }

    /// Makes a thread enter its native again, if it waits for the host or in a function that `accepts` does.
    pub(crate) fn interrupt(&mut self, id: ThreadId, accepts: impl Fn(&str) -> bool) {
        let thread = &self.process.threads[id.0 as usize];
        if let (Status::Waiting(wait), Some(top)) = (&thread.status, thread.calls.last())
            && (wait.on == WaitOn::Host || accepts(&self.program().function(top.function).name))
        {
            self.process.thread_mut(id).status = Status::Ready;
        }
    }

    /// Gives bytes 8 to 15 of a struct result. The value that is returned gives the first eight.
    pub(crate) fn set_result_high(&mut self, value: u64) {
        self.result_high = value;
    }
}
