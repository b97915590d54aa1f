//! Every fuzz target, on its seeds and a fixed series of their mutants.

use std::{fs, panic, thread};

use fastrand::Rng;
use fuzz::{TARGETS, Target};

const BROWSER_STACK: usize = 1 << 20;

fn is_accepted(target: &Target, input: &[u8]) -> bool {
    panic::catch_unwind(|| (target.check)(input)).unwrap_or_else(|_| {
        let path = format!("{}/failed-{}", env!("CARGO_TARGET_TMPDIR"), target.name);
        fs::write(&path, input).unwrap();
        panic!("the input is in {path}")
    })
}

fn try_mutants(name: &str, count: usize) {
    let target = Target::called(name).unwrap();
    let test = move || {
        let (seeds, mut random) = ((target.seeds)(), Rng::with_seed(1));
        let good = seeds.iter().filter(|seed| is_accepted(target, seed)).count();
        assert!(2 * good > seeds.len(), "only {good} of {} seeds are accepted", seeds.len());
        let mutants = seeds.iter().cycle().take(count).map(|seed| (target.mutate)(seed, &mut random));
        let good = mutants.filter(|mutant| is_accepted(target, mutant)).count();
        assert!(20 * good > count, "only {good} of {count} mutants get past the parser");
    };
    thread::Builder::new().stack_size(BROWSER_STACK).spawn(test).unwrap().join().unwrap();
}

macro_rules! mutants {
    ($($target:ident: $count:literal),*) => {
        $(#[test]
        fn $target() {
            try_mutants(stringify!($target), $count);
        })*

        #[test]
        fn no_target_is_left_out() {
            assert!(TARGETS.iter().map(|target| target.name).eq([$(stringify!($target)),*]));
        }
    };
}

mutants!(
    c: 1_000, watch: 5_000, topology: 1_000, partitions: 1_000, lesson: 300, link: 300, packet: 3_000, mads: 150,
    verbs: 100, objects: 100
);
