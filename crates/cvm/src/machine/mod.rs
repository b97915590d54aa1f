//! The machine that runs a [`Program`]: one process, whose threads move only when they are told to.

mod access;
mod arithmetic;
mod calls;
mod drive;
mod execute;
mod explain;
mod liveness;
mod meter;
mod native;
mod objects;
mod process;
mod sprint;
mod stack;
mod step;
mod thread;
mod view;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub(crate) use arithmetic::narrow;
pub(crate) use liveness::Liveness;
pub use native::Call;
use process::Process;
pub use sprint::Distance;
use thread::Status;
pub use view::Frame;
pub(crate) use view::Place;

use crate::fault::Fault;
use crate::host::{ThreadId, Wait, WaitOn};
use crate::libc;
use crate::memory::{Memory, Shape, digest};
use crate::program::Program;
use crate::source::Span;

/// One process. A clone shares everything until it is written.
#[derive(Clone)]
pub struct Machine {
    process: Process,
    library: libc::Library,
    /// The instructions that have raised a note. It is not part of the state.
    noted: Rc<BTreeSet<u32>>,
    exit_status: Option<i32>,
}

impl Machine {
    /// Starts a process, with thread 0 resting on the first statement of `main`. `arguments` is its `argv`.
    pub fn new(program: Rc<Program>, arguments: &[String]) -> Result<Machine, Fault> {
        let mut process = Process::new(program);
        let argv = string_array(&mut process.memory, "argv", arguments)?;
        let envp = string_array(&mut process.memory, "envp", &[])?;
        let main = process.program.main;
        if let Err(mut fault) = process.spawn(main, &[arguments.len() as u64, argv, envp]) {
            fault.span = Some(process.program.function(main).span);
            return Err(fault);
        }
        let library = libc::Library::new(arguments.first().map_or("", String::as_str));
        Ok(Machine { process, library, noted: Rc::default(), exit_status: None })
    }

    pub fn program(&self) -> &Rc<Program> {
        &self.process.program
    }

    pub fn memory(&self) -> &Memory {
        &self.process.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.process.memory
    }

    /// Makes a thread that rests on the first statement of the function at this address.
    pub fn spawn(&mut self, function: u64, arguments: &[u64]) -> Result<ThreadId, Fault> {
        self.process.spawn_at(function, arguments)
    }

    /// Counts the threads that have ended too.
    pub fn thread_count(&self) -> u32 {
        self.process.threads.len() as u32
    }

    /// True of every thread once the process has exited.
    pub fn has_ended(&self, thread: ThreadId) -> bool {
        self.exit_status.is_some()
            || self.process.thread(thread).is_none()
            || self.thread_result(thread).is_some()
    }

    /// What a thread's function returned, once it has.
    pub fn thread_result(&self, thread: ThreadId) -> Option<u64> {
        self.process.result_of(thread)
    }

    pub fn can_run(&self, thread: ThreadId) -> bool {
        !self.has_ended(thread) && self.waiting(thread).is_none()
    }

    /// The wait that keeps a thread from running.
    pub fn waiting(&self, thread: ThreadId) -> Option<&Wait> {
        match &self.process.thread(thread)?.status {
            Status::Waiting(wait) if self.exit_status.is_none() && !self.process.is_over(wait) => Some(wait),
            _ => None,
        }
    }

    /// Ends the thread's wait if that has a timeout. The native is re-entered with [`Call::timed_out`].
    pub fn time_out(&mut self, thread: ThreadId) {
        if self.waiting(thread).is_some_and(|wait| wait.timeout.is_some()) {
            self.process.thread_mut(thread).status = Status::TimedOut;
        }
    }

    /// Ends the thread's wait if that is on [`WaitOn::Host`].
    pub fn wake(&mut self, thread: ThreadId) {
        if self.waiting(thread).is_some_and(|wait| wait.on == WaitOn::Host) {
            self.process.thread_mut(thread).status = Status::Ready;
        }
    }

    /// The name of the function that the thread started in.
    pub fn thread_entry(&self, thread: ThreadId) -> &str {
        self.process.thread(thread).map_or("", |thread| &self.program().function(thread.entry).name)
    }

    /// Roughly the bytes that it holds and does not share with `other`, a clone from another moment.
    pub fn bytes_apart_from(&self, other: &Machine) -> u64 {
        let threads = self.process.threads.iter().enumerate();
        let own = threads
            .filter(|(id, thread)| !other.process.threads.get(*id).is_some_and(|t| Rc::ptr_eq(t, thread)));
        let stacks =
            own.map(|(_, thread)| size_of_val(&thread.registers[..]) + size_of_val(&thread.calls[..]));
        stacks.sum::<usize>() as u64 + self.memory().bytes_apart_from(other.memory())
    }

    /// What the locals that a thread keeps in memory take of its stack.
    pub fn stack_bytes(&self, thread: ThreadId) -> u64 {
        self.process.thread(thread).map_or(0, |thread| thread.stack_bytes)
    }

    /// Hashes a thread's position and live registers, but not memory.
    pub fn hash_thread(&self, thread: ThreadId, state: &mut impl Hasher) {
        if let Some(thread) = self.process.thread(thread) {
            thread.hash(self.program(), state);
        }
    }

    /// Whether it has come back to the state of `earlier`, of which it is a clone that has run on.
    pub fn repeats(&self, earlier: &Machine) -> bool {
        let threads = |machine: &Machine| digest(|hasher| machine.hash_all_but_memory(hasher));
        let memory = |machine: &Machine| digest(|hasher| machine.memory().hash(hasher));
        threads(self) == threads(earlier)
            && (self.memory().version() == earlier.memory().version() || memory(self) == memory(earlier))
    }

    fn hash_all_but_memory(&self, state: &mut impl Hasher) {
        (self.thread_count(), self.exit_status.is_some(), self.exit_status.unwrap_or(0)).hash(state);
        self.library.hash(state);
        for thread in &self.process.threads {
            let digest = thread.cached(|thread| digest(|hasher| thread.hash(self.program(), hasher)));
            state.write(&digest.to_le_bytes());
        }
    }
}

/// Covers what decides the future and nothing of the past, and feeds the same bytes on every target.
impl Hash for Machine {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash_all_but_memory(state);
        self.process.memory.hash(state);
    }
}

/// Makes a `char *[]` that ends with NULL.
fn string_array(memory: &mut Memory, name: &str, strings: &[String]) -> Result<u64, Fault> {
    let shape =
        |size, name: String| Shape { name: Some(name.into()), ..Shape::unnamed(size, Span::default()) };
    let array = memory.define(&shape(8 * (strings.len() as u64 + 1), name.into()), false)?;
    for (index, string) in (0..).zip(strings) {
        let address = memory.define(&shape(string.len() as u64 + 1, format!("{name}[{index}]")), false)?;
        memory.write(address, string.as_bytes())?;
        memory.write_uint(array + 8 * index, 8, address)?;
    }
    Ok(array)
}
