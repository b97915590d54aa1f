//! What libibmad's loop does under each schedule. Main asks with TID 0x1001, and worker with 0x1002.

use std::rc::Rc;

use rdma_lab_engine::view::{MadKind, Mads, Picture};
use rdma_lab_engine::{Lap, Lesson, Session, Stopwatch, Verdict, ViolationKind};

use crate::{built_in, check, code, edited, ending, found, play, setup, start, until};

const ROUND_TRIP_MICROSECONDS: u64 = 100;

fn lesson() -> Rc<Lesson> {
    built_in("mad-rpc-threads")
}

/// A run that prints what each call returns. It reports nothing, so the first failure does not end it.
fn printing(scenario: &str, variant: &str) -> Session {
    let lesson = lesson();
    let text = edited(
        code(&lesson, variant),
        "report(question, result == 0 ? &reply : NULL);",
        r#"printf("%x: %d\n", (uint32_t)tid_of(&request), result);"#,
    );
    start(&lesson, scenario, &format!("#include <stdio.h>\n{text}"), &[])
}

fn mads(session: &Session) -> Mads {
    let own = |picture| if let Picture::Mads { mads, .. } = picture { Some(mads) } else { None };
    session.pictures().into_iter().find_map(own).unwrap()
}

fn steps_that(session: &Session, deed: &str) -> usize {
    session.steps().iter().filter(|step| step.sentence.contains(deed)).count()
}

fn milliseconds(session: &Session) -> u64 {
    session.simulated_nanoseconds() / 1_000_000
}

/// Both replies are in the queue, the worker's first.
fn crossed() -> Session {
    let mut session = printing("together", "original");
    until(&mut session, "main", "pthread_create");
    for thread in ["worker", "main"] {
        until(&mut session, thread, "hands the kernel");
        until(&mut session, "network", "queues it");
    }
    session
}

/// Only the two timers of the first attempt can move.
fn at_the_deadline(variant: &str) -> Session {
    let mut session = printing("leftover", variant);
    while session.next_actor().is_some_and(|actor| !actor.contains("timer")) {
        session.step();
    }
    session
}

fn laps(code: &str, dead: &str) -> Vec<Lap> {
    let lesson = lesson();
    let setup = setup(&lesson, "cluster", code, &[("dead_peers", dead)]);
    let variants = ["posted-unlock", "port-each", "one-reader", "window"].map(String::from);
    let mut stopwatch = Stopwatch::new(&lesson, &setup, &variants).unwrap();
    std::iter::repeat_with(|| stopwatch.run(100)).flatten().next().unwrap()
}

fn round_trips(lap: &Lap) -> u64 {
    lap.nanoseconds / 1000 / ROUND_TRIP_MICROSECONDS
}

#[test]
fn the_upper_half_of_a_tid_becomes_the_agents_number() {
    let lesson = lesson();
    let seventh = "for (int agent = 3; agent <= 7; agent++) port_open(port);\n    shared = *port;";
    let text = edited(code(&lesson, "original"), "shared = *port;", seventh);
    let mut session = start(&lesson, "alone", &text, &[]);
    until(&mut session, "main", "hands the kernel");
    let request = mads(&session).wire.remove(0);
    assert_eq!((request.written_tid, request.tid), (0x1234_5678_0000_1001, 0x0000_0007_0000_1001));
    let reply = mads(&play(session)).read.remove(0);
    assert_eq!((reply.kind, reply.tid), (MadKind::Reply, 0x0000_0007_0000_1001));
}

#[test]
fn a_thread_that_reads_both_replies_leaves_the_other_to_time_out_with_no_retry() {
    let mut session = crossed();
    let queued: Vec<u32> = mads(&session).queues[0].cards.iter().map(|card| card.tid as u32).collect();
    assert_eq!((queued, mads(&session).wire_count), (vec![0x1002, 0x1001], 0));
    until(&mut session, "main", "from the queue");
    assert!(session.steps().last().unwrap().notes[0].contains("meant for worker"));
    let taken = mads(&session).read.remove(0);
    assert_eq!((taken.sender.unwrap(), taken.reader.unwrap()), ("worker".into(), "main".into()));
    until(&mut session, "main", "prints");
    let session = play(session);
    assert_eq!((session.output().as_str(), milliseconds(&session)), ("1001: 0\n1002: -1\n", 1000));
    assert_eq!((steps_that(&session, "hands the kernel"), mads(&session).read_count), (2, 2));
}

#[test]
fn threads_that_read_each_others_replies_both_fail() {
    let mut session = crossed();
    until(&mut session, "main", "from the queue");
    until(&mut session, "worker", "from the queue");
    let session = play(session);
    assert_eq!(session.output().matches(": -1").count(), 2);
    assert_eq!(steps_that(&session, "hands the kernel"), 2);
    let read = mads(&session).read;
    assert!(read.len() == 2 && read.iter().all(|card| card.sender != card.reader));
}

#[test]
fn a_dead_target_gets_three_attempts_if_the_notice_always_comes_first() {
    let mut session = at_the_deadline("original");
    assert_eq!(mads(&session).wire[0].kind, MadKind::Lost);
    assert_eq!(mads(&session).queues[0].waiters, ["main"]);
    while session.output().is_empty() {
        assert!(session.choose("mad-timer") || session.step());
    }
    assert_eq!((session.output().as_str(), milliseconds(&session)), ("1001: -1\n", 3000));
    assert_eq!(steps_that(&session, "hands the kernel a MAD with TID 0x1234567800001001"), 3);
}

#[test]
fn a_poll_that_expires_first_leaves_a_notice_for_the_next_call() {
    for (variant, next_call) in [("original", "1002: 0\n"), ("stale-length", "1002: -1\n")] {
        let mut session = at_the_deadline(variant);
        assert!(session.choose("timer"));
        until(&mut session, "main", "prints");
        assert_eq!((session.output().as_str(), milliseconds(&session)), ("1001: -1\n", 1000));
        assert_eq!(steps_that(&session, "hands the kernel"), 1);
        assert!(session.choose("mad-timer"));
        let queued: Vec<MadKind> = mads(&session).queues[0].cards.iter().map(|card| card.kind).collect();
        assert_eq!(queued, [MadKind::Notice]);

        let session = play(session);
        assert!(session.output().ends_with(next_call), "{variant}: {}", session.output());
        let is_refused = session.explanations().iter().any(|why| why.symptom.contains("EINVAL"));
        assert_eq!(is_refused, variant == "stale-length");
    }
}

#[test]
fn after_a_failed_send_the_posted_mutex_lets_no_call_return() {
    let session = play(printing("send-fails", "posted"));
    assert_eq!(session.output(), "1001: -1\n");
    assert_eq!(ending(&session).unwrap().kind, ViolationKind::Deadlock);
}

#[test]
fn the_mutex_takes_a_round_trip_for_each_question_and_the_real_answers_half_as_many() {
    let laps = laps(code(&lesson(), "wide-window"), "none");
    assert!(laps.iter().all(|lap| lap.failure.is_none() && lap.tracks.concat().len() == 8));
    let figures: Vec<_> = laps.iter().map(|lap| (round_trips(lap), lap.tracks.len())).collect();
    assert_eq!(figures, [(8, 1), (4, 2), (4, 2), (4, 2), (2, 4)]);
}

#[test]
fn a_window_that_does_not_divide_the_questions_rounds_up() {
    let own = laps(&edited(code(&lesson(), "window"), "WINDOW 2", "WINDOW 3"), "none").pop().unwrap();
    assert_eq!((round_trips(&own), own.tracks.len()), (3, 3));
}

#[test]
fn the_mutex_waits_for_dead_nodes_one_after_the_other() {
    let laps = laps(code(&lesson(), "wide-window"), "two");
    let seconds: Vec<u64> = laps.iter().map(|lap| lap.nanoseconds / 1_000_000_000).collect();
    assert_eq!(seconds, [6, 3, 3, 3, 3]);
}

#[test]
fn code_that_fails_gets_no_time_but_its_reason() {
    for (text, reason) in [
        (code(&lesson(), "original"), "although the fabric answers it"),
        ("int x = ;", "discover.c:1"),
        ("#include \"smp.h\"\nvoid discover(struct port *port, int count) {}", "never reported"),
    ] {
        let own = laps(text, "none").pop().unwrap();
        assert!(own.failure.as_ref().is_some_and(|why| why.contains(reason)), "{own:?}");
    }
}

#[test]
fn a_get_of_two_hops_starts_with_the_known_bytes() {
    let text = r#"
        #include <stdio.h>
        #include "smp.h"
        void discover(struct port *port, int count) {
            struct packet packet;
            build_request(&packet, 0);
            packet.mad[17] = 0x11;
            printf("%016lx ", be64toh(packet.words[0]));
            mad_send_via(port, &packet);
            mad_receive_via(port, &packet);
            printf("%016lx", be64toh(packet.words[0]));
        }"#;
    assert_eq!(play(start(&lesson(), "cluster", text, &[])).output(), "0181010100000002 0181018180000002");
}

#[test]
fn asking_one_at_a_time_does_not_pass_for_parallel() {
    let lesson = lesson();
    let serial = |order: &str, timeout: &str| {
        format!(
            r#"#include "smp.h"
            void discover(struct port *port, int count) {{
                struct packet packets[MOST_QUESTIONS], *replies[MOST_QUESTIONS];
                for (int question = 0; question < count; question++) {{
                    struct packet *packet = &packets[{order}];
                    int length = MAD_SIZE;
                    build_request(packet, {order});
                    umad_send(port->fd, port->agent, packet, MAD_SIZE, {timeout}, 0);
                    umad_recv(port->fd, packet, &length, -1);
                    replies[{order}] = umad_status(packet) ? NULL : packet;
                }}
                for (int question = 0; question < count; question++)
                    report(question, replies[question]);
            }}"#
        )
    };
    for text in [
        serial("question", "TIMEOUT_MS"),
        serial("count - 1 - question", "TIMEOUT_MS"),
        serial("question", "1"),
    ] {
        assert_eq!(check(&lesson, "together", &text).verdict, Verdict::Verified);
        assert_eq!(found(&check(&lesson, "dead-end", &text)), Some(ViolationKind::Requirement));
    }
}

#[test]
fn a_reader_for_all_must_know_of_a_request_before_its_reply_can_be_read() {
    let lesson = lesson();
    let late = edited(
        code(&lesson, "one-reader"),
        "    pthread_mutex_lock(&lock);\n    bool is_sent",
        "    bool is_sent",
    );
    let late = edited(
        &late,
        "    *call = (struct call)",
        "    pthread_mutex_lock(&lock);\n    *call = (struct call)",
    );
    assert_eq!(found(&check(&lesson, "together", &late)), Some(ViolationKind::Deadlock));
}
