//! The recorded programs draw no explanation that they have not earned.

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::{RunOptions, Transcript};

use super::{folder, text};

/// The programs that do on purpose what hardware only tolerates, each with the start of its warning.
const EARNED: &[(&str, &str)] = &[
    ("rnr_retry", "this receive is late"),
    ("srq_traffic", "this receive is late"),
    ("write_imm_rnr", "this receive is late"),
];

/// What a recording has if its program met a failure.
const SIGNS_OF_FAILURE: &[&str] =
    &["error", "exceeded", "refused", "fail", "REJECTED", "_ERR", "EINVAL", "ENOMEM", "EBUSY"];

/// The programs that cause a failure on purpose, of which their recording shows no status.
const FAIL_UNSEEN: &[&str] = &["cm_destroy_waits", "uc_basics", "uc_more", "ud_drops", "ud_over_mtu"];

#[test]
fn no_successful_call_draws_a_false_warning() {
    let (files, mut unearned) = (folder("reference"), Vec::new());
    for name in files.keys().filter_map(|name| name.strip_suffix(".c")) {
        let has_failed = FAIL_UNSEEN.contains(&name)
            || SIGNS_OF_FAILURE.iter().any(|sign| files[&format!("{name}.out")].contains(sign));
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
