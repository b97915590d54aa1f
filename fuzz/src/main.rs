//! One libFuzzer program for all targets, so that there is one to link. `scripts/fuzz.sh` starts it.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, process};

use fuzz::{TARGETS, Target};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    Target::called(&env::var("FUZZ_TARGET").unwrap_or_default()).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(0)
    })
});

fn sow() {
    let seeds = TARGET.seeds;
    let Some(corpus) = env::var_os("FUZZ_CORPUS") else { return };
    for (index, seed) in seeds().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed)
            .expect("cannot write to the corpus");
    }
}

fuzz_target!(init: sow(), |input: &[u8]| {
    (TARGET.check)(input);
});

// libFuzzer's own mutations rarely get text past its first syntax error, so they take only a share.
fuzz_mutator!(|input: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(4) {
        return fuzzer_mutate(input, size, most);
    }
    let mutant = (TARGET.mutate)(&input[..size], &mut fastrand::Rng::with_seed(seed.into()));
    let size = mutant.len().min(most);
    input[..size].copy_from_slice(&mutant[..size]);
    size
});
