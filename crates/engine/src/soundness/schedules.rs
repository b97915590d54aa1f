//! Random schedules must agree with Check: nothing where it verifies, and a failure where it finds one.

use std::time::Instant;

use super::walk::walk;
use super::{all_ids, built_in, chosen_ids, lesson_in};
use crate::{Texts, Verdict};

/// Walks each variant in each scenario where it has this verdict, and lists those that end otherwise.
/// The tests of `rdmalab test` hold Check to the same expectations.
fn disagreements(ids: &[String], verdict: Verdict, runs: u64) -> Vec<String> {
    let (mut disagreements, mut pairs, mut total_runs, mut turns) = (Vec::new(), 0, 0, 0);
    for id in ids {
        let lesson = built_in(id);
        for variant in lesson.variants() {
            for (scenario, _) in variant.expect.iter().filter(|(_, expected)| **expected == verdict) {
                let began = Instant::now();
                let walked = walk(&lesson, scenario, &lesson.edits_for(variant), runs);
                let line = format!(
                    "{id}: {} in {scenario}: {} runs, {} turns, {:.2?}: {}",
                    variant.name,
                    walked.runs,
                    walked.turns,
                    began.elapsed(),
                    walked.failure.as_deref().unwrap_or("nothing found")
                );
                println!("{line}");
                if walked.failure.is_some() != (verdict == Verdict::Violation) {
                    disagreements.push(line);
                }
                (pairs, total_runs, turns) = (pairs + 1, total_runs + walked.runs, turns + walked.turns);
            }
        }
    }
    println!("{verdict}: {pairs} pairs, {total_runs} runs, {turns} turns, {} disagree", disagreements.len());
    assert!(pairs > 0);
    disagreements
}

#[test]
#[ignore = "takes many minutes: ./dev soundness"]
fn ten_thousand_schedules_find_nothing_in_verified_variants() {
    assert_eq!(disagreements(&chosen_ids(), Verdict::Verified, 10_000), [""; 0]);
}

#[test]
#[ignore = "part of ./dev soundness"]
fn ten_thousand_schedules_find_the_bug_of_each_broken_variant() {
    assert_eq!(disagreements(&chosen_ids(), Verdict::Violation, 10_000), [""; 0]);
}

#[test]
fn a_few_schedules_find_nothing_in_verified_variants() {
    assert_eq!(disagreements(&all_ids(), Verdict::Verified, 20), [""; 0]);
}

#[test]
fn schedules_find_the_races_of_threads_and_of_hosts() {
    let ids = ["duplicate-listen", "lost-wake-up", "packet-loss"].map(String::from);
    assert_eq!(disagreements(&ids, Verdict::Violation, 10_000), [""; 0]);
}

#[test]
fn a_thread_can_lose_its_turn_within_a_statement() {
    let lesson = lesson_in("tests/lessons/format-1");
    let scenario = &lesson.scenarios()[0].name;
    let failure = walk(&lesson, scenario, &Texts::new(), 1_000).failure;
    assert!(failure.is_some_and(|why| why.contains("Requirement")));
}
