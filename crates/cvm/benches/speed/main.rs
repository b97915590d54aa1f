//! Times three programs under cvm and under `gcc -O0`, the steps that a model checker repeats, and compiling.

mod compiling;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use cvm::{Machine, Options, Pace, Split, Stop, ThreadId};
use support::TestHost;

const WORKLOADS: [(&str, &str); 3] = [
    ("sieve", include_str!("sieve.c")),
    ("recursion", include_str!("recursion.c")),
    ("structs", include_str!("structs.c")),
];
const MAIN: ThreadId = ThreadId(0);

fn main() {
    if let [_, flag, shape, lines] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == compiling::ONE_CELL
    {
        return compiling::measure_cell(shape, lines);
    }
    // `cargo test --all-targets` starts this program too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("{:<10} {:>9} {:>9} {:>6}", "workload", "cvm", "gcc -O0", "ratio");
    for (name, source) in WORKLOADS {
        let machine = load(source);
        let (ours, output) = fastest(|| interpret(machine.clone()));
        let Some((theirs, expected)) = run_natively(name) else {
            println!("{name:<10} {ours:>9.2?} {:>9}", "no gcc");
            continue;
        };
        assert_eq!(output, expected, "{name} prints what gcc's build prints");
        println!(
            "{name:<10} {ours:>9.2?} {theirs:>9.2?} {:>5.1}x",
            ours.as_secs_f64() / theirs.as_secs_f64()
        );
    }
    let machine = load(include_str!("structs.c"));
    let (time, _) = fastest(|| explore(machine.clone()));
    println!("25,000 clones, 2.5 million one-statement runs and 50,000 hashes: {time:.0?}");
    compiling::measure();
}

fn fastest<T>(mut work: impl FnMut() -> T) -> (Duration, T) {
    let timed = |_| {
        let start = Instant::now();
        let result = work();
        (start.elapsed(), result)
    };
    (0..3).map(timed).min_by_key(|(time, _)| *time).expect("it ran three times")
}

fn load(source: &str) -> Machine {
    let files = BTreeMap::from([("main.c".to_owned(), source.to_owned())]);
    let options = Options { units: vec!["main.c".into()], ..Options::default() };
    support::load(
        cvm::compile(&files, &options).unwrap_or_else(|errors| panic!("{}", support::show(&errors))),
    )
}

fn interpret(mut machine: Machine) -> Vec<u8> {
    let mut host = TestHost::default();
    assert_eq!(machine.run(MAIN, &mut host, Pace::fuel(u64::MAX)).stop, Stop::Exited(0));
    host.stdout
}

fn run_natively(name: &str) -> Option<(Duration, Vec<u8>)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/speed/{name}.c"));
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    Command::new("gcc")
        .args(["-O0", "-o"])
        .args([&binary, &source])
        .status()
        .ok()
        .filter(|gcc| gcc.success())?;
    Some(fastest(|| Command::new(&binary).output().expect("gcc's build runs").stdout))
}

/// Keeps a small heap, as a lesson does, by going back to the start every 50 states.
fn explore(start: Machine) {
    let (mut host, mut machine) = (TestHost::default(), start.clone());
    let everywhere = vec![true; start.program().sources().file_count()];
    let pace = Pace { pause_in: &everywhere, split: Split::AfterSync, ..Pace::fuel(1000) };
    for state in 0..25_000 {
        let parent = if state % 50 == 0 { start.clone() } else { machine };
        machine = parent.clone();
        for _ in 0..2 {
            for _ in 0..50 {
                black_box(machine.run(MAIN, &mut host, pace));
            }
            let mut hasher = DefaultHasher::new();
            machine.hash(&mut hasher);
            black_box(hasher.finish());
        }
    }
}
