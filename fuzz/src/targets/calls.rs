//! Sequences of calls into the stack. A C driver makes them, choosing by the bytes of its standard input, and
//! asserts what the manual pages promise.

use std::sync::LazyLock;

use engine::verbs::{DeviceKind, LinkLayer};
use engine::{Ending, RunOptions, Session, Texts, Transcript, ViolationKind};

use super::{packet, session};
use crate::repository;

static FILES: LazyLock<Texts> = LazyLock::new(|| {
    let helpers = ["reference/rig.h", "reference/rig_cm.h", "verbs/wild.c", "subnet/mads.h"].map(|path| {
        (path.split_once('/').unwrap().1.to_owned(), repository::text(&format!("crates/engine/tests/{path}")))
    });
    repository::folder("fuzz/drivers").into_iter().chain(helpers).collect()
});

pub fn draws() -> Vec<Vec<u8>> {
    let draw = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        std::iter::repeat_with(|| random.u8(..)).take(1_000).collect()
    };
    (0..16).map(draw).collect()
}

/// The first byte chooses the adapter, and each MAD follows its destination's LID.
pub fn recorded_mads() -> Vec<Vec<u8>> {
    let mads = repository::mads().into_iter().chain(packet::connection_messages());
    mads.map(|mad| [&[0, 1][..], &mad, &[2], &mad].concat()).collect()
}

pub fn mads(input: &[u8]) -> bool {
    drive("mads.c", input, [LinkLayer::InfiniBand; 2])
}

pub fn verbs(input: &[u8]) -> bool {
    drive("verbs.c", input, [LinkLayer::InfiniBand, LinkLayer::Roce])
}

pub fn objects(input: &[u8]) -> bool {
    drive("objects.c", input, [LinkLayer::InfiniBand, LinkLayer::Roce])
}

fn drive(driver: &str, input: &[u8], links: [LinkLayer; 2]) -> bool {
    let Some((first, input)) = input.split_first() else { return false };
    let (mut options, choice) = (RunOptions::new([driver]), usize::from(first % 2));
    (options.device, options.link) = ([DeviceKind::Mthca, DeviceKind::Mlx5][choice], links[choice]);
    (options.hosts[0].input, options.max_steps) = (input.into(), 500_000);
    // Stepping puts everything into words, and is slower than all the rest.
    if input.iter().map(|&byte| u32::from(byte)).sum::<u32>().is_multiple_of(64) {
        options.stepped_over = FILES.keys().cloned().collect();
        session::play(&mut Session::of_program(&*FILES, &options).unwrap(), 20);
    }
    match engine::run(&*FILES, &options, &mut Transcript::default()) {
        Ending::Exited(0) => true,
        Ending::Stopped(violation) if violation.kind == ViolationKind::Unmodelled => false,
        ending => panic!("{ending:?}"),
    }
}
