//! What the lab says of steps and endings in lessons.

use rdma_lab_engine::Session;

use crate::{built_in, check, code, edited, ending, play, sample, start};

/// The sample lesson, with `body` as the first thing that its first thread does.
fn with_body(body: &str) -> Session {
    let source = format!(
        "#include <rdma/rdma_cma.h>\n#include <stdint.h>\n#include <stdlib.h>\nint total;\n\
         void add(int amount) {{ total += amount; if (total != amount) return;\n{body}\n}}\n"
    );
    play(start(&sample(), "two", &source, &[]))
}

#[test]
fn addresses_and_keys_read_as_hex_and_other_numbers_do_not() {
    let session = with_body(
        "struct ibv_pd *pd = ibv_alloc_pd(ibv_open_device(*ibv_get_device_list(NULL)));
         struct ibv_mr *mr = ibv_reg_mr(pd, &total, 4, 0);
         struct ibv_sge sge; sge.addr = 32; sge.lkey = 255;
         uint64_t where = (uintptr_t)&total, end = where + 4, large = 5000000000;
         uint32_t their_key = mr->rkey, count = mr->rkey, keys = 3;",
    );
    let stores: Vec<_> = session.steps().iter().flat_map(|step| &step.stores).collect();
    let value = |name: &str| &stores.iter().find(|store| store.target == name).expect(name).value;
    assert_eq!(["sge.addr", "sge.lkey", "large", "keys"].map(value), ["0x20", "0xff", "5000000000", "3"]);
    assert!(value("where").starts_with("0x…") && value("end").starts_with("0x…"));
    assert_eq!(*value("their_key"), format!("{:#x}", value("count").parse::<u32>().unwrap()));
}

#[test]
fn a_leak_is_named() {
    for (body, words) in [
        (
            "struct rdma_cm_id *id; rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP);",
            "rdma_cm id 1 is never destroyed",
        ),
        ("rdma_create_event_channel();", "event channel is never destroyed"),
        ("ibv_get_device_list(NULL);", "list of devices is never freed"),
        (
            "struct rdma_addrinfo *at; rdma_getaddrinfo(\"192.0.2.1\", \"7\", NULL, &at);",
            "from `rdma_getaddrinfo",
        ),
        ("malloc(3);", "block of 3 bytes, from `malloc"),
    ] {
        let message = ending(&with_body(body)).expect(body).message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_subnet_that_was_set_up_wrongly_is_blamed_for_what_is_wrong() {
    let lesson = built_in("subnet-bring-up");
    for (from, to, cause, advice) in [
        ("forward(RIGHT, 4, 4)", "forward(RIGHT, 4, 2)", "send LID 4 round in a loop", "each switch"),
        ("forward(RIGHT, 4, 4);", "", "right has no route to LID 4", "each switch"),
        ("set_lid(RIGHT, 3)", "set_lid(RIGHT, 4)", "right, which has LID 4 as well as server", "of its own"),
        ("set_state(nodes[i], IBV_PORT_ACTIVE)", "", "admin is not ACTIVE, but ARMED", "then to ACTIVE"),
    ] {
        let session = play(start(&lesson, "bring-up", &edited(code(&lesson, "both-ways"), from, to), &[]));
        let told: String = session.explanations().iter().map(ToString::to_string).collect();
        assert!(
            told.contains(cause) && told.contains(advice) && !told.contains("no subnet manager"),
            "{told}"
        );
    }
}

#[test]
fn a_hang_tells_of_endless_retries_and_of_each_wait_once() {
    let lesson = built_in("receiver-not-ready");
    let original = code(&lesson, "original");
    let run = play(start(&lesson, "retries", original, &[("server", "stuck"), ("rnr_retry", "7")]));
    let hang = ending(&run).unwrap();
    assert!(hang.message.ends_with("on client gets RNR NAKs, and retries for ever."), "{hang}");
    assert_eq!(hang.to_string().matches("client spins").count(), 1, "{hang}");
    assert_eq!(hang.notes[0].1, "client is here");
}

#[test]
fn only_a_note_says_that_an_arming_comes_too_late() {
    let lesson = built_in("lost-wake-up");
    let original = code(&lesson, "original");
    let mut session = start(&lesson, "two-requests", original, &[]);
    session.follow(&check(&lesson, "two-requests", original).counterexample.unwrap().schedule);
    let arming = session.steps().iter().rfind(|step| step.label == "arm CQ").unwrap();
    assert!(arming.sentence.ends_with("at its next completion."), "{}", arming.sentence);
    assert!(arming.notes[0].ends_with("will raise no event."), "{:?}", arming.notes);
}

#[test]
fn a_lesson_names_no_option_of_the_command_line() {
    let lesson = built_in("buffer-reuse");
    let act = &lesson.acts()[1];
    let goal = act.goals.iter().find(|goal| goal.id == "works").unwrap();
    let mut session = Session::start(&lesson, &lesson.demonstration(act, goal)).unwrap();
    assert!(session.reach(goal));
    let told: String = session.explanations().iter().map(ToString::to_string).collect();
    assert!(told.contains("passes by luck") && !told.contains("`--"), "{told}");
}
