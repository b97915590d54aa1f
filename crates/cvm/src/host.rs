//! The boundary between a running C program and whatever embeds it.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::fault::Fault;
pub use crate::machine::Call;
use crate::source::Span;

/// A thread of one process. Thread 0 runs `main`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default, Serialize, Deserialize)]
pub struct ThreadId(pub u32);

/// The world outside the process.
pub trait Host {
    /// Runs the function at index `native` of `Options::natives`.
    fn call(&mut self, native: usize, call: &mut Call<'_>) -> Result<Flow, Fault>;
    /// Does for the C library what a kernel does.
    fn system_call(&mut self, call: &mut Call<'_>, request: SystemCall<'_>) -> Result<u64, Obstacle>;
    fn process_id(&self) -> u32 {
        4791
    }
    /// Whether a mistake that a real host is certain to let pass gives a note in place of a fault.
    fn is_forgiving(&self) -> bool {
        false
    }
    /// Simulated nanoseconds since the start.
    fn now(&mut self) -> u64;
    /// Asked once per run. When false, [`Event::Note`] is the only event that is built.
    fn listening(&self) -> bool;
    fn event(&mut self, event: Event);
    /// Asked before input, output and exit, which take far longer than statements do. If true, the run
    /// stops with [`Stop::Yielded`] so that the rest of the world can catch up, and asks again next time.
    fn yields_before_system_call(&mut self) -> bool {
        false
    }
}

/// What the C library's streams are built on. Flags and results are Linux's.
#[derive(Debug)]
pub enum SystemCall<'a> {
    Open {
        path: &'a [u8],
        flags: i32,
    },
    Close {
        descriptor: i32,
    },
    Seek {
        descriptor: i32,
        offset: i64,
        whence: i32,
    },
    /// Fills the empty `into`, and says with how many bytes.
    Read {
        descriptor: i32,
        most: usize,
        into: &'a mut Vec<u8>,
    },
    /// May take fewer bytes than it is given, but not none.
    Write {
        descriptor: i32,
        bytes: &'a [u8],
    },
}

/// Why a system call has no result.
#[derive(Clone, PartialEq, Debug)]
pub enum Obstacle {
    Errno(i32),
    /// The thread has to wait and try again, or the process ends.
    Flow(Flow),
    Fault(Fault),
}

impl Obstacle {
    /// What the function that met it does. For an error, it sets `errno` and returns `failure`.
    pub fn into_flow(self, call: &mut Call<'_>, failure: i32) -> Result<Flow, Fault> {
        match self {
            Obstacle::Errno(error) => {
                call.set_errno(error);
                Ok(Flow::Return(i64::from(failure) as u64))
            }
            Obstacle::Flow(flow) => Ok(flow),
            Obstacle::Fault(fault) => Err(fault),
        }
    }
}

impl From<Fault> for Obstacle {
    fn from(fault: Fault) -> Obstacle {
        Obstacle::Fault(fault)
    }
}

/// What a native function wants to happen next. A native that is re-entered sees the same arguments, and
/// the `phase` it gave.
#[derive(Clone, PartialEq, Debug)]
pub enum Flow {
    /// Integers are narrowed to the declared result type. A `double` or a `float` is given as `f64` bits.
    Return(u64),
    /// Stop with [`Stop::Yielded`]; the next run re-enters the native.
    Again {
        phase: u64,
    },
    /// Stop with [`Stop::Waiting`]; the native is re-entered once the wait is over.
    Wait {
        wait: Wait,
        phase: u64,
    },
    /// Run a C function on this thread, then re-enter the native.
    Call {
        function: u64,
        arguments: Vec<u64>,
        phase: u64,
    },
    EndThread(u64),
    Exit(i32),
}

/// Why a thread cannot run.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Wait {
    pub on: WaitOn,
    /// Nanoseconds from the start of the wait.
    pub timeout: Option<u64>,
    /// Completes "waiting for": "a mutex".
    pub reason: &'static str,
}

/// By hand, because a derived hash of an enum differs between 32-bit and 64-bit targets.
impl Hash for Wait {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (kind, subject, value) = match self.on {
            WaitOn::Word { address, value } => (0u8, address, value),
            WaitOn::Lock { address } => (1, address, 0),
            WaitOn::Thread(thread) => (2, 0, thread.0),
            WaitOn::Time => (3, 0, 0),
            WaitOn::Host => (4, 0, 0),
        };
        (kind, subject, value, self.timeout.is_some(), self.timeout.unwrap_or(0)).hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WaitOn {
    /// Lasts while the 32-bit word holds `value`, and is over if the word is freed.
    Word { address: u64, value: u32 },
    /// Lasts while the 32-bit word is not zero. The word holds its owner's [`ThreadId`] plus one.
    Lock { address: u64 },
    /// Lasts until that thread has ended.
    Thread(ThreadId),
    /// Only the timeout ends it.
    Time,
    /// Lasts until the host calls [`Machine::wake`](crate::Machine::wake).
    Host,
}

/// Something the program did, for narration.
#[derive(Clone, PartialEq, Debug, Serialize)]
pub enum Event {
    /// `target` covers the lvalue or the declared name.
    Assigned { target: Span, value: String },
    /// The test of an `if`, `while`, `for` or `do`.
    Branched { condition: Span, taken: bool },
    /// A C function was entered from the call at `span`.
    Called { function: String, span: Span },
    /// A C function left by the `return` or closing brace at `span`.
    Returned { function: String, value: Option<String>, span: Span },
    /// A native function returned.
    Native { function: String, value: Option<String>, span: Span },
    /// Undefined arithmetic was done as x86-64 does it. When no one listens, each site reports once.
    Note { kind: NoteKind, message: String, span: Span },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize)]
pub enum NoteKind {
    Shift,
    Overflow,
    Conversion,
    Other,
}

/// How far one run of a thread may go.
///
/// A statement is what a debugger stops on: an expression statement, an initialised declaration, a jump,
/// the test of an `if`, `switch`, `while` or `do`, the start of a `for`, or its increment and test together.
#[derive(Clone, Copy, Debug)]
pub struct Pace<'a> {
    /// The run stops with [`Stop::OutOfFuel`] rather than start more statements than this.
    pub statements: u64,
    /// Indexed by `FileId`: stop on arriving at a statement of such a file. The statement that a run starts
    /// on never stops it.
    pub pause_in: &'a [bool],
    pub split: Split,
    /// The address of an object that no other thread writes meanwhile. Reading it is not a shared operation.
    pub own_block: Option<u64>,
    /// For a process with one thread: the only bytes that anything else can reach. Other accesses are not shared
    /// operations, until the run calls a library function that might start a thread.
    pub exposed: Option<&'a [std::ops::Range<u64>]>,
}

impl Pace<'static> {
    /// Runs without pausing until `statements` are used up.
    pub fn fuel(statements: u64) -> Self {
        Pace { statements, pause_in: &[], split: Split::Never, own_block: None, exposed: None }
    }
}

/// Whether a run stops before its second shared operation: an access to writable memory that another thread
/// might reach, or a native call.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Split {
    Never,
    /// As `Always`, from the moment the run has called a synchronising native.
    AfterSync,
    Always,
}

/// The outcome of one run of a thread.
#[derive(Clone, PartialEq, Debug)]
pub struct Ran {
    pub stop: Stop,
    /// How many statements were started.
    pub statements: u64,
    /// Whether a shared operation was done. Always false under [`Split::Never`].
    pub touched_shared: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Stop {
    /// On a statement of a file in [`Pace::pause_in`].
    Statement,
    /// Just before a second shared operation.
    Shared,
    OutOfFuel,
    Yielded,
    Waiting,
    ThreadEnded,
    /// `main` returned or `exit` was called, and the `atexit` handlers have run.
    Exited(i32),
    Fault(Fault),
}
