//! `hunt`, and the timing of `run`.

use crate::{Outcome, rdmalab_with};

const RACE: &[u8] = include_bytes!("../../../engine/tests/runs/races/lost_update.c");

fn rdmalab(arguments: &str) -> Outcome {
    rdmalab_with(&[("race.c", RACE), ("alone.c", b"int main(void) {}")], arguments)
}

#[test]
fn a_hunt_names_a_schedule_that_run_replays() {
    assert_eq!(rdmalab("run race.c").status, 0);
    let (hunt, json) = (rdmalab("hunt race.c"), rdmalab("hunt race.c --json").json());
    let replay = format!("run --schedule {}", json["schedule"].as_str().unwrap());
    assert!(hunt.status == 1 && hunt.stdout.starts_with("Violation") && hunt.stdout.contains(&replay));
    assert_eq!(rdmalab(&format!("{replay} race.c")).status, 134);
}

#[test]
fn a_hunt_that_finds_nothing_says_what_it_tried() {
    let hunt = rdmalab("hunt race.c -DFIXED --runs 40 --seed 100");
    assert!(hunt.status == 3 && hunt.stdout.contains("random runs (seeds 100 to"), "{}", hunt.stdout);
    assert_eq!(rdmalab("hunt alone.c").status, 0);
}

#[test]
fn the_seed_decides_a_hostile_run() {
    let status = |seed| rdmalab(&format!("run race.c --timing hostile --seed {seed}")).status;
    let seed = (0..200).find(|&seed| status(seed) == 134).unwrap();
    assert_eq!(status(seed), 134);
    assert!((0..200).any(|seed| status(seed) == 0));
}

#[test]
fn bad_values_are_refused_by_name() {
    for (arguments, status, words) in [
        ("run race.c --timing rude", 125, "kind or hostile"),
        ("run race.c --loss 5", 125, "from 0 to 1, not 5"),
        ("run race.c --loss -1", 125, "from 0 to 1, not -1"),
        ("run race.c --schedule h4", 125, "starts with v1:"),
        ("hunt race.c --runs 0", 2, "from 1 to 1000000 runs"),
        ("hunt missing.c", 2, "missing.c"),
    ] {
        let outcome = rdmalab(arguments);
        assert!(
            outcome.status == status && outcome.stderr.contains(words),
            "{arguments}: {}",
            outcome.stderr
        );
    }
}
