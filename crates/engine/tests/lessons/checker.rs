//! What Check finds, and what it lets pass.

use std::rc::Rc;

use rdma_lab_engine::{Check, Inputs, Lesson, Verdict, ViolationKind};

use crate::{check, code, edited, found, sample, sample_files};

/// A version of the sample whose `add` has this body.
fn add(body: &str) -> String {
    format!(
        "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n\
         #include <lab/harness.h>\n\
         int total; static volatile int flag, turn;\n\
         static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;\n\
         void add(int amount) {{ {body} }}\n"
    )
}

const ATOMIC_ADD: &str = "__sync_fetch_and_add(&total, amount);";

#[test]
fn each_kind_of_wrong_fix_is_found() {
    let two_orders = "int first = __sync_fetch_and_add(&turn, 1) == 0;
        pthread_mutex_lock(first ? &a : &b); pthread_mutex_lock(first ? &b : &a);
        total += amount; pthread_mutex_unlock(&a); pthread_mutex_unlock(&b);";
    for (body, kind) in [
        ("total += amount;", ViolationKind::Requirement),
        ("", ViolationKind::Requirement),
        ("exit(0);", ViolationKind::Requirement),
        ("lab_done(); exit(0);", ViolationKind::Requirement),
        ("if (__sync_fetch_and_add(&turn, 1)) sleep(10); total += amount;", ViolationKind::Requirement),
        ("while (flag) {} flag = 1; total += amount; flag = 0;", ViolationKind::Requirement),
        (two_orders, ViolationKind::Deadlock),
        ("pthread_mutex_lock(&a); total += amount;", ViolationKind::Deadlock),
        ("for (;;) {}", ViolationKind::Hang),
        ("add(amount);", ViolationKind::Hang),
        ("while (!flag) {}", ViolationKind::Livelock),
        (&format!("malloc(4); {ATOMIC_ADD}"), ViolationKind::Leak),
        ("int *p = malloc(4); free(p); *p = 1;", ViolationKind::Memory),
        ("int x; if (x) total++;", ViolationKind::Uninitialised),
        ("total /= flag;", ViolationKind::Arithmetic),
        ("abort();", ViolationKind::Assertion),
    ] {
        let report = check(&sample(), "two", &add(body));
        assert_eq!((report.verdict, found(&report)), (Verdict::Violation, Some(kind)), "{body}");
    }
}

#[test]
fn fixes_that_no_variant_foresees_are_verified() {
    for body in [
        ATOMIC_ADD,
        "while (__sync_lock_test_and_set(&flag, 1)) {} total += amount; __sync_lock_release(&flag);",
        "int old; do old = total; while (!__sync_bool_compare_and_swap(&total, old, old + amount));",
    ] {
        let report = check(&sample(), "two", &add(body));
        assert_eq!(report.verdict, Verdict::Verified, "{body}: {}", report.summary);
    }
}

#[test]
fn a_gap_in_the_lab_is_inconclusive() {
    let report = check(&sample(), "two", &add("popen(\"ls\", \"r\");"));
    assert_eq!(report.verdict, Verdict::Inconclusive);
    assert!(report.summary.contains("the lab does not model"), "{}", report.summary);
}

#[test]
fn running_out_of_states_is_inconclusive() {
    let mut files = sample_files();
    files
        .insert("lesson.toml".into(), edited(&files["lesson.toml"], "max_states = 20000", "max_states = 20"));
    let lesson = Rc::new(Lesson::load(files).unwrap());
    let report = check(&lesson, "two", code(&lesson, "locked"));
    assert_eq!((report.verdict, report.states), (Verdict::Inconclusive, 20));
}

#[test]
fn slices_give_the_same_report_and_show_progress() {
    let lesson = sample();
    let edits = lesson.edits_for(lesson.variant("locked").unwrap());
    let new = || Check::new(&lesson, &edits, &["two".into()], &Inputs::new()).unwrap();
    let (mut sliced, mut progress) = (new(), Vec::new());
    let report = loop {
        match sliced.run(1) {
            Some(report) => break report,
            None => progress.push(sliced.progress().states),
        }
    };
    assert_eq!(report, new().finish());
    assert_eq!(report.scenarios[0].cases, 7, "0, 1, 2, 4, 5, 8 and 9");
    assert!(progress.len() > 100 && progress.is_sorted());
}

#[test]
fn a_pinned_input_does_not_vary() {
    let lesson = sample();
    let pinned = Inputs::from([("amount".into(), 0)]);
    let report = Check::new(&lesson, &Default::default(), &["two".into()], &pinned).unwrap().finish();
    assert_eq!((report.verdict, report.scenarios[0].cases), (Verdict::Verified, 1));
    assert!(report.scenarios[0].bounds[0].contains("`amount` is 0"));
}
