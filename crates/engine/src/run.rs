//! Running a program to its end on one host, with nobody choosing the schedule.

use std::collections::BTreeMap;
use std::rc::Rc;

use cvm::{Diagnostic, Files, Machine, Options, Program, Severity, Stop, ThreadId};

use crate::event::{Event, Silent, Sink};
use crate::verbs::{Adapter, DeviceKind, LinkLayer};
use crate::violation::{Violation, ViolationKind};
use crate::words::grouped;
use crate::world::{self, Action, Rules, World};
use crate::{explain, fingerprint};

/// Statements in one thread's turn.
const SLICE: u64 = 20_000;
/// The least that a turn counts against the limit, so that a loop of short sleeps ends too.
const LEAST_COST_OF_A_TURN: u64 = 50;
/// The longest loop, in statements, that is recognised as polling.
const LONGEST_POLL: u32 = 64;
/// Refusals and notes explained for one line, after which that line stays quiet.
const REMARKS_PER_LINE: u32 = 20;

/// What to run, and on what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The C files to compile and link.
    pub units: Vec<String>,
    pub include_dirs: Vec<String>,
    /// `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The program's arguments, without `argv[0]`.
    pub arguments: Vec<String>,
    pub device: DeviceKind,
    pub link: LinkLayer,
    /// The run is stopped after this many statements.
    pub max_steps: u64,
}

impl RunOptions {
    /// Runs `units` with no arguments on the default adapter.
    pub fn new(units: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            units: units.into_iter().map(Into::into).collect(),
            include_dirs: Vec::new(),
            defines: Vec::new(),
            arguments: Vec::new(),
            device: DeviceKind::default(),
            link: LinkLayer::default(),
            max_steps: 1_000_000_000,
        }
    }
}

/// The program's standard streams, and a channel for the lab's own words.
pub trait Console {
    /// Takes output for descriptor 1 or 2.
    fn write(&mut self, descriptor: i32, bytes: &[u8]);

    /// Takes a compiler warning, or the explanation of a refusal or of undefined behaviour.
    fn remark(&mut self, remark: &Diagnostic);

    /// Gives up to `most` bytes of standard input, and none at its end.
    fn read(&mut self, _most: usize) -> Vec<u8> {
        Vec::new()
    }
}

/// A [`Console`] that keeps everything.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Transcript {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub remarks: Vec<Diagnostic>,
}

impl Console for Transcript {
    fn write(&mut self, descriptor: i32, bytes: &[u8]) {
        if descriptor == 1 { &mut self.stdout } else { &mut self.stderr }.extend(bytes);
    }

    fn remark(&mut self, remark: &Diagnostic) {
        self.remarks.push(remark.clone());
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    NotCompiled(Vec<Diagnostic>),
    Stopped(Violation),
}

/// Compiles a program and runs it as one process on one host.
pub fn run(files: &dyn Files, options: &RunOptions, console: &mut dyn Console) -> Ending {
    let build = Options {
        units: options.units.clone(),
        include_dirs: options.include_dirs.clone(),
        defines: options.defines.clone(),
        ..Options::default()
    };
    let program = match world::compile(files, build) {
        Ok(program) => Rc::new(program),
        Err(diagnostics) => return Ending::NotCompiled(diagnostics),
    };
    program.warnings().iter().for_each(|warning| console.remark(warning));
    let name = options.units.first().map_or("a.out", |unit| unit.strip_suffix(".c").unwrap_or(unit));
    let arguments: Vec<String> = [name.to_owned()].into_iter().chain(options.arguments.clone()).collect();
    let machine = match Machine::new(program.clone(), &arguments) {
        Ok(machine) => machine,
        Err(fault) => return Ending::Stopped(Violation::from_fault(&fault, None, program.sources())),
    };
    let world = World::new(machine, Adapter::new(options.device, options.link), Rules::free_running());
    take_turns(world, options.max_steps, &mut Relay { console, program: &program, remarks: BTreeMap::new() })
}

/// Round robin, with polling threads parked until memory changes.
fn take_turns(mut world: World, max_steps: u64, sink: &mut dyn Sink) -> Ending {
    let mut parked_at: BTreeMap<ThreadId, u64> = BTreeMap::new();
    let (mut spent, mut next) = (0, 0);
    loop {
        if let Some(violation) = world.violation() {
            return Ending::Stopped(violation.clone());
        }
        if let Some(status) = world.exit_status() {
            return Ending::Exited(status);
        }
        if spent >= max_steps {
            let headline = format!("the program has not ended after {} steps", grouped(max_steps));
            return Ending::Stopped(world.stalemate(ViolationKind::Hang, &headline, "is still running"));
        }
        if world.worker_has_work() {
            world.apply(Action::Worker, sink);
            continue;
        }
        let version = world.machine().memory().version();
        let count = world.machine().thread_count();
        let mut in_turn = (0..count).map(|offset| ThreadId((next + offset) % count));
        let Some(thread) = in_turn.find(|t| world.may_step(*t) && parked_at.get(t) != Some(&version)) else {
            let Some(sleeper) = world.earliest_timers().next() else {
                let doing = "spins, and nothing can change what it reads";
                return Ending::Stopped(world.stalemate(
                    ViolationKind::Hang,
                    "the program can never end",
                    doing,
                ));
            };
            world.apply(Action::Timer(sleeper), sink);
            continue;
        };
        let stretch = world.run_slice(thread, SLICE.min(max_steps - spent), sink);
        spent = spent.saturating_add(stretch.statements.max(LEAST_COST_OF_A_TURN));
        next = thread.0 + 1;
        let changed_nothing = !stretch.reached_outside && world.machine().memory().version() == version;
        if stretch.stop == Stop::OutOfFuel && changed_nothing && is_polling(&world, thread) {
            parked_at.insert(thread, version);
        }
    }
}

/// Whether `thread` comes back to the same state by itself.
fn is_polling(world: &World, thread: ThreadId) -> bool {
    let start = fingerprint::of(world.machine());
    let mut probe = world.clone();
    for _ in 0..LONGEST_POLL {
        let stretch = probe.run_slice(thread, 1, &mut Silent);
        if stretch.stop != Stop::OutOfFuel || stretch.reached_outside {
            return false;
        }
        if fingerprint::of(probe.machine()) == start {
            return true;
        }
    }
    false
}

/// Passes output and explanations on to a [`Console`].
struct Relay<'a> {
    console: &'a mut dyn Console,
    program: &'a Program,
    remarks: BTreeMap<cvm::Span, u32>,
}

impl Sink for Relay<'_> {
    fn listening(&self) -> bool {
        false
    }

    fn wants_explanations(&self) -> bool {
        true
    }

    fn event(&mut self, event: Event) {
        let (message, span) = match event {
            Event::Output { descriptor, bytes } => return self.console.write(descriptor, &bytes),
            Event::Refused { function, errno, reason, span } => {
                (explain::refusal(function, errno, &reason), span)
            }
            Event::Program(cvm::Event::Note { message, span, .. }) => (message, span),
            _ => return,
        };
        let made = self.remarks.entry(span).or_default();
        if *made < REMARKS_PER_LINE {
            *made += 1;
            self.console.remark(&Diagnostic::new(Severity::Note, message, span, self.program.sources()));
        }
    }

    fn input(&mut self, most: usize) -> Vec<u8> {
        self.console.read(most)
    }
}
