//! Stepping, rewinding and choosing.

use rdma_lab_engine::view::{Freshness, Picture, Status};
use rdma_lab_engine::{Session, Setup, StartError, ViolationKind};

use crate::{built_in, code, edited, ending, play, sample, start};

fn everything_shown(session: &Session) -> String {
    let shown =
        (session.actors(), session.pictures(), session.globals(""), session.output(), session.status());
    format!("{shown:?} {:?} {}", session.variables("app", 0), session.simulated_nanoseconds())
}

#[test]
fn any_position_looks_the_same_however_it_was_reached() {
    for (id, scenario) in [("qp-cap-overflow", "any-request"), ("duplicate-listen", "alone")] {
        let lesson = built_in(id);
        let mut session = start(&lesson, scenario, code(&lesson, "original"), &[]);
        let mut forwards = vec![everything_shown(&session)];
        while forwards.len() < 200 && session.step() {
            forwards.push(everything_shown(&session));
        }
        for position in (0..forwards.len()).rev().chain((0..forwards.len()).map(|n| n * 67 % forwards.len()))
        {
            session.seek(position);
            assert_eq!(everything_shown(&session), forwards[position], "{id} at {position}");
        }
    }
}

#[test]
fn acting_in_the_past_starts_a_new_future_only_if_it_differs() {
    let lesson = sample();
    let mut session = play(start(&lesson, "two", code(&lesson, "original"), &[]));
    assert_eq!(session.status(), Status::Finished);
    let whole = session.steps().to_vec();
    session.seek(2);
    assert!(session.choose(&whole[2].actor));
    assert_eq!(session.steps(), whole);
    assert!(!session.choose("nobody"));
    assert!(session.choose("adder 2"));
    assert_eq!((session.steps().len(), &session.steps()[..3]), (4, &whole[..3]));
    session.reset();
    assert_eq!((session.position(), session.steps().len()), (0, 0));
}

#[test]
fn a_choice_is_announced_as_it_will_be_told() {
    let lesson = built_in("duplicate-listen");
    let mut session = start(&lesson, "cq", code(&lesson, "cq-reference-first"), &[]);
    while let Some(actor) = session.actors().into_iter().rfind(|actor| actor.can_move) {
        assert!(session.choose(&actor.name));
        assert_eq!(session.steps().last().unwrap().sentence, format!("{}.", actor.next));
    }
    assert_eq!(session.status(), Status::Finished);
    assert_eq!(session.lanes(), ["app", "owner", "al-worker"]);
}

#[test]
fn show_me_finds_a_schedule_that_the_default_misses() {
    let lesson = sample();
    let (act, goal) = (&lesson.acts()[0], &lesson.acts()[0].goals[0]);
    let mut session = play(Session::start(&lesson, &lesson.demonstration(act, goal)).unwrap());
    assert!(!session.meets(goal));
    assert!(session.reach(goal));
    assert_eq!(ending(&session).unwrap().message, "The total is 3, not 6.");
    assert!(!start(&lesson, "two", code(&lesson, "locked"), &[("amount", "3")]).reach(goal));
}

#[test]
fn a_spinning_thread_does_not_starve_the_one_it_waits_for() {
    let spin = "int total; static volatile int arrived;
        void add(int amount) { __sync_fetch_and_add(&arrived, 1); while (arrived < 2) {}
                               __sync_fetch_and_add(&total, amount); }";
    assert_eq!(ending(&play(start(&sample(), "two", spin, &[]))), None);
}

#[test]
fn a_set_up_that_fails_becomes_part_of_the_run() {
    let lesson = built_in("duplicate-listen");
    let endless = edited(code(&lesson, "original"), "    *handle = listen;", "    for (;;) {}");
    let session = start(&lesson, "alone", &endless, &[]);
    assert_eq!(session.status(), Status::Running);
    let violation = ending(&play(session)).unwrap();
    assert_eq!(
        (violation.kind, violation.location.unwrap().file.as_str()),
        (ViolationKind::Hang, "listen.c")
    );
}

#[test]
fn a_name_that_an_edit_removed_is_unavailable() {
    let lesson = built_in("qp-cap-overflow");
    let freshness = |session: &Session| match &session.pictures()[0] {
        Picture::Bar { total, .. } => total.freshness,
        other => panic!("{other:?}"),
    };
    let session = start(&lesson, "any-request", code(&lesson, "original"), &[("max_inline_data", "0")]);
    assert_eq!(freshness(&session), Freshness::Pending);
    assert_eq!(freshness(&play(session)), Freshness::Last);

    let mut files = crate::sample_files();
    files
        .insert("lesson.toml".into(), edited(&files["lesson.toml"], "value = \"total\"", "value = \"lock\""));
    let lesson = std::rc::Rc::new(rdma_lab_engine::Lesson::load(files).unwrap());
    let pictures = start(&lesson, "two", code(&lesson, "original"), &[]).pictures();
    assert!(
        matches!(&pictures[0], Picture::Fields { rows, .. } if rows[0].freshness == Freshness::Unavailable)
    );
}

#[test]
fn a_reading_is_pending_before_its_scope_and_keeps_its_last_value_after() {
    let lesson = built_in("qp-cap-overflow");
    let parts = |session: &Session| match &session.pictures()[0] {
        Picture::Bar { parts, .. } => {
            parts.iter().map(|part| (part.freshness, part.number)).collect::<Vec<_>>()
        }
        other => panic!("{other:?}"),
    };
    // `attr` is a struct in `main`, and a pointer only in the provider.
    let session = start(&lesson, "any-request", code(&lesson, "original"), &[("max_inline_data", "200")]);
    assert_eq!(parts(&session), [(Freshness::Pending, None); 3]);
    assert_eq!(parts(&play(session)), [16, 208, 32].map(|size| (Freshness::Last, Some(size))));
}

#[test]
fn bad_code_and_bad_names_are_refused() {
    let lesson = sample();
    let mut setup = crate::setup(&lesson, "two", "void add(int amount)\n{\n    total += amount\n}\n", &[]);
    let Err(StartError::Compile(errors)) = Session::start(&lesson, &setup) else {
        panic!("it should not compile")
    };
    assert_eq!((errors[0].location.file.as_str(), errors[0].location.line), ("counter.c", 3));
    setup = Setup { scenario: "two".into(), inputs: [("amount".into(), 10)].into(), ..Setup::default() };
    assert!(
        matches!(Session::start(&lesson, &setup), Err(StartError::Invalid(why)) if why.contains("at most 9"))
    );
}
