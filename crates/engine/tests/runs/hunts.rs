//! Finding a bad schedule.

use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Ending, Hunt, HuntReport, RunOptions, Texts, Verdict};

use super::{RACES, files, finish, race, run, session_of};

fn hunt((files, options): &(Texts, RunOptions), runs: u32) -> HuntReport {
    Hunt::new(files, options, runs).unwrap().finish()
}

fn on_one_host(source: &str) -> (Texts, RunOptions) {
    (files(source), RunOptions::new(["main.c"]))
}

/// Replays what a hunt found, freely and in a session, and gives the ending on which they agree.
fn replayed(mut program: (Texts, RunOptions), report: &HuntReport) -> Ending {
    program.1.schedule = Some(report.schedule.as_ref().unwrap().to_string().parse().unwrap());
    let ((ending, _), mut session) = (run(&program), session_of(&program));
    finish(&mut session);
    match (&ending, session.status()) {
        (Ending::Stopped(free), Status::Violated(stepped)) => assert_eq!(*free, stepped),
        (Ending::Exited(1), Status::Finished) => assert!(session.output().contains("failed")),
        other => panic!("{other:?}"),
    }
    ending
}

#[test]
fn each_race_is_found_with_one_hold_up_and_replays() {
    for (name, source) in RACES {
        let program = race(source, false);
        let report = hunt(&program, Hunt::USUAL_RUNS);
        assert_eq!(report.verdict, Verdict::Violation, "{name}");
        assert_eq!(report.summary.matches("held up").count(), 1, "{name}: {}", report.summary);
        assert!(report.summary.contains("This is when"), "{name}: {}", report.summary);
        assert_ne!(replayed(program, &report), Ending::Exited(0));
    }
}

#[test]
fn no_correct_twin_fails_and_none_is_called_verified() {
    for (name, source) in RACES {
        let report = hunt(&race(source, true), 600);
        assert_eq!((report.verdict, report.runs), (Verdict::Inconclusive, 600), "{name}: {}", report.summary);
        assert!(report.schedule.is_none() && report.bounds[0].contains("random runs"), "{name}: {report:?}");
    }
}

#[test]
fn a_bug_that_needs_two_hold_ups_is_found() {
    let program = on_one_host(
        "#include <assert.h>\n#include <pthread.h>\nvolatile int a, b;
        void *other(void *unused) { if (a == 1) { b = 1; b = 0; } return 0; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, other, 0);
            a = 1; a = 0; assert(b == 0); pthread_join(thread, 0); }",
    );
    let report = hunt(&program, Hunt::USUAL_RUNS);
    assert!(report.verdict == Verdict::Violation && report.bounds[0].contains("all"), "{report:?}");
    replayed(program, &report);
}

#[test]
fn packets_are_lost_only_when_loss_is_asked_for() {
    let mut program = on_one_host(
        "#include \"rig.h\"\nint main(void) { struct end a, b; struct ibv_wc wc; rig_open(); pair(&a, &b, IBV_QPT_UC);
            recv_at(&b, 2, 0, 8); send_at(&a, 1, 0, 8); while (!ibv_poll_cq(b.cq, 1, &wc)) {} }",
    );
    assert_eq!(hunt(&program, 50).verdict, Verdict::Inconclusive);
    program.1.loss = 0.001;
    let report = hunt(&program, 50);
    assert!(report.summary.contains("is lost") && report.summary.starts_with("Hang"), "{}", report.summary);
    replayed(program, &report);
}

#[test]
fn a_failed_request_counts_even_if_the_program_ignores_it() {
    let source = RACES[5].1.replace("        complete(&e);", "        show(&e);");
    let report = hunt(&race(&source, false), Hunt::USUAL_RUNS);
    assert!(
        report.verdict == Verdict::Violation && report.summary.contains("a request fails with"),
        "{report:?}"
    );
}

#[test]
fn slices_of_any_size_give_the_same_report() {
    let program = race(RACES[1].1, false);
    let (mut sliced, mut steps) = (Hunt::new(&program.0, &program.1, 500).unwrap(), 0);
    let report = loop {
        if let Some(report) = sliced.run(37) {
            break report;
        }
        assert!(std::mem::replace(&mut steps, sliced.progress().states) < steps);
    };
    assert_eq!(report, hunt(&program, 500));
    assert_eq!(serde_json::from_str::<HuntReport>(&serde_json::to_string(&report).unwrap()).unwrap(), report);
}

#[test]
fn the_first_run_can_settle_the_verdict() {
    for (source, verdict, words) in [
        ("int main(void) { return 0; }", Verdict::Verified, "No two things"),
        ("int main(void) { return 3; }", Verdict::Violation, "status 3. This is with nothing held up"),
        ("int n; int main(void) { for (;;) n++; }", Verdict::Inconclusive, "had not ended after 9,000"),
    ] {
        let mut program = on_one_host(source);
        program.1.max_steps = 9_000;
        let report = hunt(&program, 10);
        assert!(
            report.verdict == verdict && report.runs == 1 && report.summary.contains(words),
            "{report:?}"
        );
    }
}
