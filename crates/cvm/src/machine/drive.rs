//! One run of a thread: C code and native functions by turns, until something stops it.

use super::execute::{Audience, COUNTED, Mode, PLAIN, Run};
use super::meter::Meter;
use super::thread::{PHASE, RETURNED, Slot, Status};
use super::{Call, Machine, arithmetic, explain};
use crate::bytecode::Op;
use crate::fault::{Fault, FaultKind};
use crate::hir::{FunctionId, Native};
use crate::host::{Event, Flow, Host, Pace, Ran, Stop, ThreadId};
use crate::libc;
use crate::program::Body;

impl Machine {
    /// Runs one thread as far as `pace` allows. A thread that cannot run stays as it is, and says why.
    pub fn run(&mut self, thread: ThreadId, host: &mut dyn Host, pace: Pace<'_>) -> Ran {
        self.run_metered::<PLAIN>(thread, host, Meter::new(pace))
    }

    /// Runs at most this many bytecode instructions, and none after a call of a native function. It stops with
    /// [`Stop::OutOfFuel`] wherever that is, shared or not, so that a search's choice of switches can be tested.
    #[doc(hidden)]
    pub fn run_instructions(&mut self, thread: ThreadId, host: &mut dyn Host, instructions: u32) -> Ran {
        let mut meter = Meter::new(Pace::fuel(u64::MAX));
        meter.instructions = instructions;
        self.run_metered::<COUNTED>(thread, host, meter)
    }

    fn run_metered<const MODE: Mode>(
        &mut self,
        thread: ThreadId,
        host: &mut dyn Host,
        mut meter: Meter<'_>,
    ) -> Ran {
        let fuel = meter.fuel;
        let stop = self.drive::<MODE>(thread, host, &mut meter).unwrap_or_else(|mut fault| {
            let position =
                || self.process.thread(thread).map(|thread| thread.position(&self.process.program));
            fault.span = fault.span.or_else(position);
            Stop::Fault(fault)
        });
        self.process.memory.stand_at(None);
        Ran { stop, statements: fuel - meter.fuel, touched_shared: meter.touched_shared }
    }

    fn drive<const MODE: Mode>(
        &mut self,
        id: ThreadId,
        host: &mut dyn Host,
        meter: &mut Meter<'_>,
    ) -> Result<Stop, Fault> {
        match (self.exit_status, self.process.thread(id).map(|thread| &thread.status)) {
            (Some(status), _) => return Ok(Stop::Exited(status)),
            (_, None | Some(Status::Ended(_))) => return Ok(Stop::ThreadEnded),
            (_, Some(Status::Waiting(wait))) if !self.process.is_over(wait) => return Ok(Stop::Waiting),
            _ => {}
        }
        let listening = host.listening();
        // What the native function on top of the stack has just asked for.
        let mut answer = None;
        loop {
            let audience = Audience { host: Some(&mut *host), listening, noted: &mut self.noted };
            let stop = self.process.with_run(id, meter, Some(audience), |run| {
                let stop = match answer.take() {
                    Some((flow, result_high)) => run.follow(flow, result_high)?,
                    None => run.leave_first_statement(),
                };
                if stop.is_some() { Ok(stop) } else { run.execute::<MODE>() }
            })?;
            match stop {
                Some(Stop::Exited(status)) => return Ok(Stop::Exited(*self.exit_status.insert(status))),
                // A process whose `main` has left by `pthread_exit` goes on until its last thread ends.
                Some(Stop::ThreadEnded) if (0..self.thread_count()).all(|t| self.has_ended(ThreadId(t))) => {
                    self.process.with_run(id, meter, None, |run| run.exit_last_thread())?;
                }
                Some(stop) => return Ok(stop),
                None => {}
            }
            if self.process.memory.has_watches() {
                let position = self.process.thread(id).map(|thread| thread.position(&self.process.program));
                self.process.memory.stand_at(position);
            }
            answer = self.enter_native(id, host, meter)?;
            if MODE == COUNTED {
                meter.instructions = 0;
            }
            if listening {
                self.process.memory.stand_at(None);
            }
            if answer.is_none() {
                return Ok(Stop::Shared);
            }
        }
    }

    /// Gives `None` if the call would be one shared operation too many.
    fn enter_native(
        &mut self,
        id: ThreadId,
        host: &mut dyn Host,
        meter: &mut Meter<'_>,
    ) -> Result<Option<(Flow, u64)>, Fault> {
        let top = *self.process.threads[id.0 as usize].calls.last().expect("a native call is in progress");
        let Body::Native(native) = self.process.program.function(top.function).body else {
            unreachable!("C code runs until it reaches a native function")
        };
        let synchronises = match native {
            Native::Host(_) => true,
            Native::Libc(index) => meter.splits() && libc::synchronises(index),
        };
        if !meter.admits(synchronises) {
            return Ok(None);
        }
        if synchronises && matches!(native, Native::Libc(_)) {
            meter.exposed = None;
        }
        let mut call = Call::new(&mut self.process, id, top.function, top.base as usize);
        let is_cancelled = self.library.is_cancelled(id);
        let flow = match native {
            _ if is_cancelled && self.library.cancels_before(&call) => Ok(libc::cancelled(&call)),
            Native::Host(index) => host.call(index, &mut call),
            Native::Libc(index) => libc::call(index, &mut call, &mut self.library, host),
        };
        libc::note_overrun(&mut call, &mut self.library, host);
        match flow {
            Ok(flow) if is_cancelled && libc::cancels_after(&call, &flow) => {
                Ok(Some((libc::cancelled(&call), 0)))
            }
            Ok(flow) => Ok(Some((flow, call.result_high))),
            Err(mut fault) => {
                let is_about_memory = matches!(fault.kind, FaultKind::Memory | FaultKind::Uninitialised);
                if is_about_memory
                    && !fault.message.split([' ', '\'', '(', ':']).any(|word| word == call.name())
                {
                    fault.message += &format!(", in a call to {}", call.name());
                }
                Err(fault)
            }
        }
    }
}

impl Run<'_, '_> {
    /// The statement that a run starts on costs fuel, but does not pause it.
    #[inline(always)]
    pub(super) fn leave_first_statement(&mut self) -> Option<Stop> {
        let call = self.thread.calls.last_mut()?;
        let code = self.program.function(call.function).code()?;
        if let Op::Statement { .. } = code.ops[call.pc as usize] {
            let Some(fuel) = self.meter.fuel.checked_sub(1) else { return Some(Stop::OutOfFuel) };
            self.meter.fuel = fuel;
            call.pc += 1;
        }
        None
    }

    /// Does what the native function on top of the stack asked for.
    fn follow(&mut self, flow: Flow, result_high: u64) -> Result<Option<Stop>, Fault> {
        self.thread.status = Status::Ready;
        if let Flow::Again { phase } | Flow::Wait { phase, .. } | Flow::Call { phase, .. } = flow {
            *self.thread.register(PHASE) = Slot::of(phase);
            // The native has had its look, and whether the result was set must not keep states apart.
            self.thread.register(RETURNED).shadow = 0;
        }
        Ok(match flow {
            Flow::Return(value) => self.return_from_native(value, result_high).map(|()| None)?,
            Flow::Again { .. } => Some(Stop::Yielded),
            Flow::Wait { wait, .. } => {
                self.thread.status = Status::Waiting(wait);
                Some(Stop::Waiting)
            }
            Flow::Call { function, arguments, .. } => {
                *self.thread.register(RETURNED) = Slot::of(0);
                self.call_with(explain::function_at(self.program, function)?, &arguments).map(|()| None)?
            }
            Flow::EndThread(result) => {
                self.end_thread(result);
                Some(Stop::ThreadEnded)
            }
            Flow::Exit(status) => Some(Stop::Exited(status)),
        })
    }

    fn return_from_native(&mut self, value: u64, high: u64) -> Result<(), Fault> {
        let function = self.thread.calls.last().expect("a native call is in progress").function;
        if let Some((address, size)) = self.result_buffer() {
            let bytes = (u128::from(high) << 64 | u128::from(value)).to_le_bytes();
            let Some(bytes) = usize::try_from(size).ok().and_then(|size| bytes.get(..size)) else {
                let name = &self.program.function(function).name;
                return Err(explain::mismatch(
                    name,
                    format_args!("does not return a struct of {size} bytes"),
                ));
            };
            self.memory.write(address, bytes)?;
        }
        if self.is_listening() {
            self.report_native(function, value);
        }
        self.resume_caller(Slot::of(value), None)
    }

    fn report_native(&mut self, function: FunctionId, value: u64) {
        let native = self.program.function(function);
        let value =
            self.program.types.scalar(native.returns).map_or(value, |ty| arithmetic::conform(ty, value));
        let value = explain::result_text(self.program, self.memory, function, Slot::of(value));
        let span = self.thread.position(self.program);
        self.report(Event::Native { function: native.name.to_string(), value, span });
    }

    /// Brings the thread back to call `exit(0)`.
    fn exit_last_thread(&mut self) -> Result<(), Fault> {
        self.thread.status = Status::Ready;
        self.thread.errno = None;
        self.create_thread_locals()?;
        self.call_with(self.program.exit, &[0])
    }
}
