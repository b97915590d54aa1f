//! A small host and a round-robin scheduler, for tests that run C.

// Each test program uses its own part of this module.
#![allow(dead_code)]

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use cvm::{
    Call, Diagnostic, Event, Fault, Flow, Host, Machine, Obstacle, Options, Pace, Program, Stop, SystemCall,
    ThreadId,
};

/// Statements that a program may run before it counts as endless.
const FUEL: u64 = 50_000_000;
/// Statements in one turn of a thread. It is prime, so that turns end at varied places in a loop.
const TURN: u64 = 997;

/// A host with no native functions of its own.
#[derive(Default)]
pub struct TestHost {
    pub stdin: VecDeque<u8>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub now: u64,
    pub listening: bool,
    pub is_forgiving: bool,
    pub events: Vec<Event>,
}

impl Host for TestHost {
    fn call(&mut self, native: usize, _: &mut Call<'_>) -> Result<Flow, Fault> {
        panic!("this host has no native function {native}")
    }

    fn system_call(&mut self, _: &mut Call<'_>, request: SystemCall<'_>) -> Result<u64, Obstacle> {
        const EBADF: i32 = 9;
        match request {
            SystemCall::Read { descriptor: 0, most, into } => {
                into.extend(self.stdin.drain(..most.min(self.stdin.len())));
                Ok(into.len() as u64)
            }
            SystemCall::Write { descriptor: descriptor @ (1 | 2), bytes } => {
                if descriptor == 1 { &mut self.stdout } else { &mut self.stderr }.extend_from_slice(bytes);
                Ok(bytes.len() as u64)
            }
            _ => Err(Obstacle::Errno(EBADF)),
        }
    }

    fn now(&mut self) -> u64 {
        self.now
    }

    fn listening(&self) -> bool {
        self.listening
    }

    fn is_forgiving(&self) -> bool {
        self.is_forgiving
    }

    fn event(&mut self, event: Event) {
        self.events.push(event);
    }
}

#[derive(Clone, PartialEq, Debug)]
pub enum End {
    /// The low byte of the status, which is all that a parent process sees.
    Exited(i32),
    Fault(Fault),
    Deadlock,
    OutOfFuel,
}

pub struct Outcome {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
    pub events: Vec<Event>,
    pub machine: Machine,
}

impl Outcome {
    #[track_caller]
    pub fn fault(&self) -> &Fault {
        match &self.end {
            End::Fault(fault) => fault,
            other => panic!("expected a fault, not {other:?}"),
        }
    }
}

/// Compiles (name, text) pairs. Each `.c` file is a unit.
pub fn compile_files(files: &[(&str, &str)]) -> Result<Program, Vec<Diagnostic>> {
    let files: BTreeMap<String, String> =
        files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let units = files.keys().filter(|name| name.ends_with(".c")).cloned().collect();
    cvm::compile(&files, &Options { units, narrate: true, ..Options::default() })
}

/// Compiles one file, `main.c`.
pub fn compile(source: &str) -> Result<Program, Vec<Diagnostic>> {
    compile_files(&[("main.c", source)])
}

pub fn show(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

/// A machine that rests on the first statement of `main`.
#[track_caller]
pub fn start(source: &str) -> Machine {
    match compile(source) {
        Ok(program) => load(program),
        Err(diagnostics) => panic!("{}", show(&diagnostics)),
    }
}

pub fn load(program: Program) -> Machine {
    Machine::new(Rc::new(program), &["program".to_owned()]).expect("the program fits in memory")
}

#[track_caller]
pub fn run(source: &str) -> Outcome {
    finish(start(source), TestHost::default())
}

/// Gives each thread a turn in order, until the process ends.
pub fn finish(mut machine: Machine, mut host: TestHost) -> Outcome {
    let end = schedule(&mut machine, &mut host);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome { end, stdout: text(&host.stdout), stderr: text(&host.stderr), events: host.events, machine }
}

fn schedule(machine: &mut Machine, host: &mut TestHost) -> End {
    let mut deadlines: BTreeMap<ThreadId, u64> = BTreeMap::new();
    let mut statements = 0;
    while statements < FUEL {
        let mut is_busy = false;
        let mut has_moved = false;
        for thread in (0..machine.thread_count()).map(ThreadId) {
            if !machine.can_run(thread) {
                continue;
            }
            deadlines.remove(&thread);
            let ran = machine.run(thread, host, Pace::fuel(TURN));
            statements += ran.statements + 1;
            has_moved = true;
            match ran.stop {
                Stop::Exited(status) => return End::Exited(status & 0xff),
                Stop::Fault(fault) => return End::Fault(fault),
                Stop::Waiting => {
                    let timeout = machine.waiting(thread).and_then(|wait| wait.timeout);
                    deadlines.extend(timeout.map(|timeout| (thread, host.now.saturating_add(timeout))));
                }
                _ => is_busy = true,
            }
        }
        // A busy thread takes time too, or one that spins on a sleeper would never see it wake.
        host.now += if is_busy { TURN } else { 0 };
        match deadlines.iter().min_by_key(|&(_, &deadline)| deadline) {
            Some((&thread, &deadline)) if !has_moved || deadline <= host.now => {
                host.now = host.now.max(deadline);
                deadlines.remove(&thread);
                if machine.waiting(thread).is_some() {
                    machine.time_out(thread);
                }
            }
            _ if has_moved => {}
            _ if (0..machine.thread_count()).all(|thread| machine.has_ended(ThreadId(thread))) => {
                return End::Exited(0);
            }
            _ => return End::Deadlock,
        }
    }
    End::OutOfFuel
}
