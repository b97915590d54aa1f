//! The listen lesson against counts worked out by hand from IBAL's rules.

use rdma_lab_engine::view::{EndpointState, Life, ObjectNode, Picture, ReferenceState};
use rdma_lab_engine::{Session, Verdict, ViolationKind};

use crate::{built_in, check, code, edited, ending, found, play, start};

const LESSON: &str = "duplicate-listen";

fn node(session: &Session, name: &str) -> Option<ObjectNode> {
    let Picture::Objects { nodes, .. } = session.pictures().remove(0) else { panic!("no objects") };
    nodes.into_iter().find(|node| node.name == name)
}

/// The second listen's counts from just after init.
fn counts(session: &Session) -> Vec<i32> {
    node(session, "listen 2").unwrap().history[1..].to_vec()
}

/// How a run that ends on `count` must be judged.
fn judged(count: i32) -> Option<ViolationKind> {
    [Some(ViolationKind::References), None, Some(ViolationKind::Leak)][(count + 1) as usize]
}

#[test]
fn every_variant_has_the_expected_counts_on_every_path() {
    // Attach or create-CEP fails; the listen fails; it succeeds and is cancelled.
    const ROWS: &[(&str, [&[i32]; 3])] = &[
        ("original", [&[2, 1, 0], &[2, 1, 0, -1], &[2, 3, 2, 1, 0]]),
        ("reporter", [&[2, 1, 0], &[2, 3, 2, 1, 0], &[2, 3, 2, 1, 0]]),
        ("every-destroy", [&[2, 3, 2, 1], &[2, 3, 2, 1, 0], &[2, 3, 2, 1, 0]]),
        ("maintainer", [&[2, 1, 0], &[2, 3, 2, 1, 0], &[2, 3, 2, 3, 2, 1, 0]]),
        ("first-half", [&[2, 1, 0], &[2, 3, 2, 1, 0], &[2, 3, 4, 3, 2, 1]]),
        ("second-half", [&[2, 1, 0], &[2, 1, 0, -1], &[2, 1, 2, 1, 0, -1]]),
    ];
    let lesson = built_in(LESSON);
    for (variant, [early, duplicate, success]) in ROWS {
        for (input, due) in [
            (("twist", "attach-fails"), early),
            (("twist", "create-fails"), early),
            (("service_id", "0x10"), duplicate),
            (("service_id", "0x11"), success),
        ] {
            let mut run = start(&lesson, "alone", code(&lesson, variant), &[input]);
            // Stop before the closing instance sweeps up the first listen, whose count is not at issue.
            while node(&run, "instance 1").unwrap().life == Life::Alive && run.step() {}
            assert_eq!(counts(&run), *due, "{variant}, {input:?}");
            if *variant != "first-half" && *variant != "second-half" {
                let kind = ending(&play(run)).map(|violation| violation.kind);
                assert_eq!(kind, judged(*due.last().unwrap()), "{variant}, {input:?}");
            }
        }
    }
}

#[test]
fn the_first_listen_stays_at_two_whatever_the_second_asks_for() {
    let lesson = built_in(LESSON);
    for (input, state) in [
        (("port", "a"), EndpointState::Refused),
        (("port", "all"), EndpointState::Refused),
        (("compare", "sdp1"), EndpointState::Refused),
        (("port", "b"), EndpointState::Listening),
        (("service_id", "0x11"), EndpointState::Listening),
    ] {
        let mut run = start(&lesson, "alone", code(&lesson, "original"), &[input]);
        while node(&run, "instance 1").unwrap().life == Life::Alive && run.step() {
            assert_eq!(node(&run, "listen 1").unwrap().count, 2);
        }
        let Picture::Listens { rows, .. } = run.pictures().remove(1) else { panic!("no table") };
        assert_eq!(
            (rows[0].state, rows[0].destroyed, rows[1].state),
            (EndpointState::Listening, false, state)
        );
    }
}

/// Lets the creator go as far as the step labelled `label`, runs the closer to its end, and then the rest.
fn close_after(variant: &str, label: &str) -> (Vec<i32>, Option<ViolationKind>) {
    let lesson = built_in(LESSON);
    let mut run = start(&lesson, "unrestricted", code(&lesson, variant), &[("service_id", "0x11")]);
    while run.steps().last().is_none_or(|step| step.label != label) {
        assert!(run.choose("creator"), "no step is labelled {label}");
    }
    while run.choose("closer") {}
    let run = play(run);
    (counts(&run), ending(&run).map(|violation| violation.kind))
}

#[test]
fn each_window_of_the_parents_close_has_the_expected_counts() {
    let broken = Some(ViolationKind::References);
    for variant in ["original", "reporter", "maintainer"] {
        assert_eq!(close_after(variant, "init → 2"), (vec![2, 1, 0], None), "{variant}");
        assert_eq!(close_after(variant, "attach").0[..4], [2, 3, 2, 1], "{variant}");
        let (counts, kind) = close_after(variant, "create CEP 2");
        assert_eq!((&counts[..5], kind), (&[2, 3, 2, 1, 0][..], broken), "{variant}");
    }
    assert_eq!(close_after("maintainer", "attach"), (vec![2, 3, 2, 1, 2, 1], Some(ViolationKind::Leak)));
    assert_eq!(close_after("maintainer", "ref → 3"), (vec![2, 3, 4, 3, 2, 1, 0], None));
    assert_eq!(close_after("original", "listen"), (vec![2, 3, 2, 1, 0], None));
    assert_eq!(close_after("maintainer", "listen"), (vec![2, 3, 4, 3, 2, 1, 0], None));
    assert_eq!(close_after("early-undone", "create CEP 2"), (vec![2, 3, 4, 3, 2, 1, 0], None));
}

#[test]
fn the_closer_may_move_only_in_the_declared_windows_and_the_verdict_says_so() {
    let lesson = built_in(LESSON);
    let mut run = start(&lesson, "parent-closes", code(&lesson, "maintainer"), &[("service_id", "0x11")]);
    let mut open_after = Vec::new();
    while run.choose("creator") {
        if run.actors()[1].can_move {
            open_after.push(run.steps().last().unwrap().label.clone());
        }
    }
    assert_eq!(open_after[..3], ["window", "window", "listen"]);
    assert!(run.choose("closer") && !run.choose("closer"));

    let bounds = check(&lesson, "parent-closes", code(&lesson, "maintainer")).bounds.join(" ");
    for words in
        ["in one step", "on entry to `attach_al_obj`", "on entry to `al_cep_listen`", "after `al_cep_listen`"]
    {
        assert!(bounds.contains(words), "{bounds}");
    }
}

#[test]
fn the_picture_names_each_holder_down_to_the_release_that_has_none() {
    let lesson = built_in(LESSON);
    let released = |variant| {
        let mut run = start(&lesson, "alone", code(&lesson, variant), &[]);
        let mut holders = Vec::new();
        while run.step() {
            let references = node(&run, "listen 2").into_iter().flat_map(|node| node.references);
            holders.extend(references.filter_map(|reference| match reference.state {
                ReferenceState::JustReleased => Some(reference.holder),
                ReferenceState::Missing => Some(format!("missing {}", reference.holder)),
                _ => None,
            }));
        }
        holders
    };
    assert_eq!(released("original"), ["creator", "base", "missing base"]);
    assert_eq!(released("reporter"), ["ref_al_obj", "creator", "base"]);
    assert_eq!(released("maintainer"), ["creator", "ref_al_obj", "base"]);
}

#[test]
fn fixes_that_dodge_the_work_are_found() {
    let lesson = built_in(LESSON);
    let fixed = code(&lesson, "maintainer");
    let ceps_reference = "    ref_al_obj(&listen->obj); /* the CEP's */\n";
    let no_cep_reference = edited(&edited(fixed, ceps_reference, ""), "cid, deref_al_obj", "cid, NULL");
    for (scenario, wrong, kind) in [
        ("alone", no_cep_reference, ViolationKind::Memory),
        (
            "alone",
            edited(fixed, "al_cep_listen(listen->cid, info)", "IB_SUCCESS"),
            ViolationKind::Requirement,
        ),
        ("alone", edited(fixed, "    *handle = listen;\n", ""), ViolationKind::Requirement),
        ("alone", code(&lesson, "skip-destroy").into(), ViolationKind::Leak),
        (
            "parent-closes",
            edited(fixed, "attach_al_obj(al, &listen->obj)", "IB_SUCCESS"),
            ViolationKind::Leak,
        ),
    ] {
        let report = check(&lesson, scenario, &wrong);
        assert_eq!(found(&report), Some(kind), "{}", report.summary);
    }
}

#[test]
fn a_fix_whose_hook_takes_the_ceps_reference_is_verified() {
    let fix = r#"#include "listen.h"
        static void hook(al_obj_t *obj) {
            uint32_t cid = ((al_listen_t *)obj)->cid;
            if (cid) { ref_al_obj(obj); al_destroy_cep(cid, deref_al_obj); }
        }
        ib_api_status_t __cep_listen(al_obj_t *al, const ib_cm_listen_t *info, al_listen_t **handle) {
            al_listen_t *listen = calloc(1, sizeof *listen);
            construct_al_obj(&listen->obj, AL_OBJ_TYPE_H_LISTEN);
            init_al_obj(&listen->obj, hook);
            ib_api_status_t status = attach_al_obj(al, &listen->obj) ?: al_create_cep(&listen->obj, &listen->cid)
                                     ?: al_cep_listen(listen->cid, info);
            if (!status) *handle = listen;
            (status ? destroy_al_obj : deref_al_obj)(&listen->obj);
            return status;
        }"#;
    for scenario in ["alone", "parent-closes"] {
        let report = check(&built_in(LESSON), scenario, fix);
        assert_eq!(report.verdict, Verdict::Verified, "{}", report.summary);
    }
}
