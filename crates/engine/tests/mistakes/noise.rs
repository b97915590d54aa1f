//! The recorded programs draw no explanation that they have not earned.

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::{RunOptions, Transcript};

use super::{folder, text};

/// The programs that do on purpose what hardware only tolerates, each with the start of its warning.
const EARNED: &[(&str, &str)] = &[];

/// What a program prints when it has met a failure, or has waited in vain.
const SIGNS_OF_FAILURE: &[&str] = &["_ERR", "EINVAL", "ENOMEM", "EBUSY"];

#[test]
fn no_successful_call_draws_a_false_warning() {
    let (files, mut unearned) = (folder("reference"), Vec::new());
    for name in files.keys().filter_map(|name| name.strip_suffix(".c")) {
        let has_failed = SIGNS_OF_FAILURE.iter().any(|sign| files[&format!("{name}.out")].contains(sign));
        for link in [LinkLayer::Roce, LinkLayer::InfiniBand].into_iter().take(if name.starts_with("roce_") {
            1
        } else {
            2
        }) {
            let (mut options, mut transcript) =
                (RunOptions::new([format!("{name}.c")]), Transcript::default());
            options.link = link;
            rdma_lab_engine::run(&files, &options, &mut transcript);
            for explanation in transcript.explanations {
                let is_earned = |(program, start): &(&str, &str)| {
                    *program == name && explanation.symptom.starts_with(start)
                };
                if (explanation.is_warning || !has_failed) && !EARNED.iter().any(is_earned) {
                    unearned.push(format!("{name} on {link}: {}", text(&explanation)));
                }
            }
        }
    }
    assert!(unearned.is_empty(), "{}", unearned.join("\n\n"));
}
