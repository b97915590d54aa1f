//! What the threads of a process have in common, apart from the C library's own state.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::execute::{Audience, PLAIN, Run};
use super::explain;
use super::meter::Meter;
use super::thread::{Status, Thread};
use crate::fault::{Fault, FaultKind};
use crate::hir::FunctionId;
use crate::host::{ThreadId, Wait, WaitOn};
use crate::memory::{Hashed, Memory};
use crate::program::Program;

/// The threads a process may start in its whole life.
const MAX_THREADS: usize = 4096;
/// A register takes 16 bytes.
const MAX_THREAD_REGISTERS: usize = 1 << 22;
const MAX_PROCESS_REGISTERS: usize = 1 << 23;

#[derive(Clone)]
pub(super) struct Process {
    pub program: Rc<Program>,
    pub memory: Memory,
    pub threads: Vec<Rc<Hashed<Thread>>>,
    /// The libraries' own objects in memory. Not hashed: memory covers them.
    pub statics: Rc<BTreeMap<String, u64>>,
    /// The registers of all threads together.
    registers: usize,
}

impl Process {
    pub(super) fn new(program: Rc<Program>) -> Process {
        Process {
            memory: program.image.clone(),
            program,
            threads: Vec::new(),
            statics: Rc::default(),
            registers: 0,
        }
    }

    pub(super) fn thread(&self, id: ThreadId) -> Option<&Thread> {
        self.threads.get(id.0 as usize).map(|thread| &***thread)
    }

    pub(super) fn thread_mut(&mut self, id: ThreadId) -> &mut Thread {
        Hashed::edit(&mut self.threads[id.0 as usize])
    }

    pub(super) fn result_of(&self, id: ThreadId) -> Option<u64> {
        match self.thread(id)?.status {
            Status::Ended(result) => Some(result),
            _ => None,
        }
    }

    pub(super) fn is_over(&self, wait: &Wait) -> bool {
        let word = |address| self.memory.load(address, 4).ok().map(|word| word.value as u32);
        match wait.on {
            WaitOn::Word { address, value } => word(address) != Some(value),
            WaitOn::Lock { address } => word(address).is_none_or(|owner| owner == 0),
            WaitOn::Thread(thread) => self.thread(thread).is_none() || self.result_of(thread).is_some(),
            WaitOn::Time | WaitOn::Host => false,
        }
    }

    /// Lets `work` run a thread.
    #[inline(always)]
    pub(super) fn with_run<'a, T>(
        &'a mut self,
        id: ThreadId,
        meter: &'a mut Meter<'_>,
        audience: Option<Audience<'a>>,
        work: impl FnOnce(&mut Run<'a, '_>) -> T,
    ) -> T {
        let thread = Hashed::edit(&mut self.threads[id.0 as usize]);
        let others = self.registers - thread.registers.len();
        let room = MAX_THREAD_REGISTERS.min(MAX_PROCESS_REGISTERS - others);
        let mut run = Run { program: &self.program, memory: &mut self.memory, thread, meter, room, audience };
        let result = work(&mut run);
        run.thread.registers.truncate(run.thread.top());
        self.registers = others + run.thread.registers.len();
        result
    }

    pub(super) fn spawn_at(&mut self, address: u64, arguments: &[u64]) -> Result<ThreadId, Fault> {
        self.spawn(explain::function_at(&self.program, address)?, arguments)
    }

    /// Makes a thread that rests on the first statement of `entry`.
    pub(super) fn spawn(&mut self, entry: FunctionId, arguments: &[u64]) -> Result<ThreadId, Fault> {
        if self.threads.len() == MAX_THREADS {
            let message = format!("the program has started {MAX_THREADS} threads, the lab's limit");
            return Err(Fault::new(FaultKind::Limit, message));
        }
        let id = ThreadId(self.threads.len() as u32);
        self.threads.push(Hashed::new(Thread {
            id,
            entry,
            status: Status::Ready,
            calls: Vec::new(),
            registers: Vec::new(),
            allocas: Vec::new(),
            stack_bytes: 0,
            thread_locals: Rc::new([]),
            errno: None,
        }));
        let started = self.with_run(id, &mut Meter::idle(), None, |run| {
            let started = run.create_thread_locals().and_then(|()| run.call_with(entry, arguments));
            match started {
                // A fault leaves the thread on its instruction, so its first run will meet it again.
                Ok(()) => drop(run.execute::<PLAIN>()),
                Err(_) => run.thread.calls.clear(),
            }
            started
        });
        if started.is_err() {
            self.threads.pop();
        }
        started
            .map(|()| id)
            .map_err(|fault| fault.with_note(self.program.function(entry).span, "defined here"))
    }
}
