//! Random verbs with wild values never panic or hang the lab.

use rdma_lab_engine::view::Status;

use super::{DeviceKind, LINKS, output_on, stepped_on};

/// Set `SEEDS` in the environment to try more.
const SEEDS: u64 = 400;

fn source(seeds: u64) -> String {
    format!("#define SEEDS {seeds}\n{}", include_str!("wild.c"))
}

#[test]
fn random_verbs_end_in_every_way_but_a_crash() {
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for (device, link) in [DeviceKind::Mlx5, DeviceKind::Mthca].into_iter().zip(LINKS) {
        for first in (0..seeds).step_by(SEEDS as usize) {
            let statuses = output_on(device, link, &format!("#define FIRST {first}\n{}", source(SEEDS)));
            let has = |status: &&str| statuses.split(' ').any(|seen| seen == *status);
            assert!(["0", "1", "2", "4", "5", "9", "10", "12"].iter().all(has), "only {statuses}");
        }
    }
}

#[test]
fn random_verbs_can_be_narrated() {
    for link in LINKS {
        assert_eq!(stepped_on(link, &format!("#define FIRST 0\n{}", source(8))).status(), Status::Finished);
    }
}
