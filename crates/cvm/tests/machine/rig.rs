//! A machine whose host has one native function for each kind of `Flow`.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use cvm::{
    Call, Event, Fault, Flow, Header, Host, Machine, Obstacle, Options, Pace, Prototype, Ran, Span, Split,
    Stop, SystemCall, ThreadId, Wait, WaitOn,
};

use crate::support;

pub const MAIN: ThreadId = ThreadId(0);
const FUEL: u64 = 1_000_000;

const NATIVES: [&str; 5] = [
    "signed char echo(long value)",
    "int yield_times(int times)",
    "int await_change(int *word, long timeout)",
    "int call_twice(int (*function)(int), int argument)",
    "void end_thread(long result)",
];

#[derive(Clone, Default)]
pub struct Natives {
    pub listening: bool,
    pub events: Vec<Event>,
    /// The name and phase of each entry, and the function it was called from.
    pub entries: Vec<String>,
}

impl Host for Natives {
    fn call(&mut self, native: usize, call: &mut Call<'_>) -> Result<Flow, Fault> {
        let (first, phase) = (call.arg(0)?, call.phase());
        self.entries.push(format!("{} {phase} in {}", call.name(), call.function()));
        Ok(match (native, phase) {
            (0, _) => Flow::Return(first),
            (1, _) if phase < first => Flow::Again { phase: phase + 1 },
            (1, _) => Flow::Return(phase),
            (2, 0) => {
                let on = WaitOn::Word { address: first, value: call.memory().read_uint(first, 4)? as u32 };
                let timeout = Some(call.arg(1)?).filter(|&timeout| timeout != 0);
                Flow::Wait { wait: Wait { on, timeout, reason: "a change" }, phase: 1 }
            }
            (2, _) => Flow::Return(call.timed_out().into()),
            (3, 0) => Flow::Call { function: first, arguments: vec![call.arg(1)?], phase: 1 },
            (3, 1) => Flow::Call { function: first, arguments: vec![call.returned()], phase: 2 },
            (3, _) => Flow::Return(call.returned()),
            _ => Flow::EndThread(first),
        })
    }

    fn system_call(&mut self, _: &mut Call<'_>, request: SystemCall<'_>) -> Result<u64, Obstacle> {
        Ok(if let SystemCall::Write { bytes, .. } = request { bytes.len() as u64 } else { 0 })
    }

    fn now(&mut self) -> u64 {
        0
    }

    fn listening(&self) -> bool {
        self.listening
    }

    fn event(&mut self, event: Event) {
        self.events.push(event);
    }
}

#[derive(Clone)]
pub struct Rig {
    pub machine: Machine,
    pub host: Natives,
}

impl Rig {
    #[track_caller]
    pub fn new(source: &str) -> Rig {
        let files = BTreeMap::from([("main.c".to_owned(), format!("#include <rig.h>\n{source}"))]);
        let options = Options {
            units: vec!["main.c".into()],
            headers: vec![Header {
                name: "rig.h",
                text: "static inline int unwrap(int *p) { int v = *p; return v; }\n",
            }],
            natives: NATIVES.iter().map(|text| Prototype { header: "rig.h", text }).collect(),
            narrate: true,
            ..Options::default()
        };
        match cvm::compile(&files, &options) {
            Ok(program) => Rig { machine: support::load(program), host: Natives::default() },
            Err(diagnostics) => panic!("{}", support::show(&diagnostics)),
        }
    }

    pub fn run_thread(&mut self, thread: ThreadId, split: Split) -> Ran {
        self.machine.run(thread, &mut self.host, Pace { split, ..Pace::fuel(FUEL) })
    }

    pub fn run(&mut self) -> Stop {
        self.run_thread(MAIN, Split::Never).stop
    }

    /// Runs to the next statement of `main.c`.
    pub fn step(&mut self) -> Ran {
        let sources = self.machine.program().sources();
        let mut pause_in = vec![false; sources.file_count()];
        pause_in[sources.find("main.c").expect("it was compiled").0 as usize] = true;
        self.machine.run(MAIN, &mut self.host, Pace { pause_in: &pause_in, ..Pace::fuel(FUEL) })
    }

    pub fn spawn(&mut self, function: &str, arguments: &[u64]) -> ThreadId {
        let address = self.machine.program().function_address(function).expect("the program defines it");
        self.machine.spawn(address, arguments).expect("the thread starts")
    }

    pub fn text(&self, span: Span) -> String {
        self.machine.program().sources().snippet(span).trim_end_matches(';').to_owned()
    }

    /// Each frame as "function: source", innermost first.
    pub fn stack(&self, thread: ThreadId) -> Vec<String> {
        let frames = self.machine.frames(thread);
        frames.iter().map(|frame| format!("{}: {}", frame.function, self.text(frame.span))).collect()
    }

    /// The line that the main thread is on, counted within the test's own source.
    pub fn line(&self) -> u32 {
        self.machine.program().sources().locate(self.machine.frames(MAIN)[0].span).line - 1
    }

    pub fn hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.machine.hash(&mut hasher);
        hasher.finish()
    }
}
