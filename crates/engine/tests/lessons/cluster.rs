//! Lessons on several hosts: faults, settings, goals on events, and `<lab/pair.h>`.

use std::rc::Rc;

use rdma_lab_engine::fabric::Interference;
use rdma_lab_engine::{Goal, Lesson, Panel, Session, Texts, ViolationKind};

use crate::{check, code, edited, ending, folder, play, start};

fn files() -> Texts {
    folder("tests/lessons/cluster")
}

fn lesson() -> Rc<Lesson> {
    Rc::new(Lesson::load(files()).unwrap())
}

fn open(lesson: &Rc<Lesson>, scenario: &str) -> Session {
    start(lesson, scenario, code(lesson, "original"), &[])
}

fn goal<'a>(lesson: &'a Lesson, id: &str) -> &'a Goal {
    lesson.acts().iter().flat_map(|act| &act.goals).find(|goal| goal.id == id).unwrap()
}

#[test]
fn each_scenario_has_its_verdict_for_its_reason() {
    let lesson = lesson();
    for (scenario, expected) in &lesson.variants()[0].expect {
        let report = check(&lesson, scenario, code(&lesson, "original"));
        let reason = match scenario.as_str() {
            "uc" => "server spins",
            "peek" => "torn",
            "threads" => "update is lost",
            "read-write" => "counter is 1",
            "wrong-exit" | "idle-switch" => "retry counter exceeded",
            _ => "ends well",
        };
        assert!(
            report.verdict == *expected && report.summary.contains(reason),
            "{scenario}: {}",
            report.summary
        );
    }
}

#[test]
fn naming_the_adapter_makes_each_hosts_a_choice() {
    let summary = |choices: &str| {
        let mut files = files();
        let manifest = files.get_mut("lesson.toml").unwrap();
        *manifest = manifest.replace("title = \"peek\"", &format!("title = \"peek\"\nchoices = [{choices}]"));
        let lesson = Rc::new(Lesson::load(files).unwrap());
        check(&lesson, "peek", code(&lesson, "original")).summary
    };
    assert!(summary("\"client\"").contains(": 4 states"));
    assert!(summary("\"client\", \"adapter\"").contains(": 9 states"));
    // The first host listens, so it starts first even where the other would run to rest before it.
    assert!(summary("\"server\"").contains("ends well"), "{}", summary("\"server\""));
    assert!(summary("\"server\", \"adapter\", \"network\"").contains("torn"));
}

#[test]
fn goals_on_events_hold_only_once_those_have_happened() {
    let lesson = lesson();
    for act in lesson.acts() {
        for goal in &act.goals {
            let mut session = open(&lesson, &act.scenario);
            assert!(session.reach(goal), "{}", goal.id);
            session.seek(session.position() - 1);
            assert!(!session.meets(goal), "{}", goal.id);
        }
    }
    let lossless = play(open(&lesson, "rc"));
    let met = ["received", "resent", "twice", "copied"].map(|id| lossless.meets(goal(&lesson, id)));
    assert_eq!(met, [true, false, false, false]);
}

#[test]
fn the_learner_spends_the_faults_and_gets_them_back_by_rewinding() {
    let lesson = lesson();
    assert!(lesson.scenario("uc").unwrap().has_faults() && !lesson.scenario("ud").unwrap().has_faults());
    let mut session = open(&lesson, "uc");
    while !session.can_interfere(Interference::Drop(1)) {
        assert!(session.step());
    }
    for other in [Interference::Duplicate(1), Interference::Delay(1), Interference::Cut(0)] {
        assert!(!session.interfere(other));
    }
    let before = session.position();
    assert!(session.interfere(Interference::Drop(1)));
    assert_eq!(session.faults_left().drop, 0);
    let mut session = play(session);
    assert_eq!(ending(&session).unwrap().kind, ViolationKind::Hang);
    session.seek(before);
    assert_eq!(session.faults_left().drop, 1);
}

#[test]
fn a_lesson_has_the_explanations_of_a_free_run() {
    for (scenario, cause) in
        [("wrong-exit", "switch has no cable at port 2"), ("idle-switch", "port 1 of switch is not ACTIVE")]
    {
        let first = play(open(&lesson(), scenario)).explanations().remove(0).to_string();
        assert!(first.starts_with("sweep.c:") && first.contains(cause), "{first}");
    }
}

#[test]
fn the_keys_for_the_page_are_read() {
    let lesson = lesson();
    assert_eq!(lesson.outcomes(), ["Nothing."]);
    assert_eq!(lesson.scenarios()[0].panels, [Panel::Packets, Panel::Fabric]);
    let [first, second, ..] = lesson.acts() else { panic!("it has three acts") };
    assert!(!first.explains && second.explains);
    assert_eq!(first.prediction.as_ref().unwrap().answer, "Yes");
}

#[test]
fn mistakes_are_named() {
    for (from, to, message) in [
        ("\"Nothing.\"", "\" \"", "an outcome is empty"),
        ("answer = \"Yes\"", "answer = \"Maybe\"", "`Maybe` is not the text of an option"),
        ("[\"Yes\", \"No\"]", "[\"Yes\"]", "from 2 to 5 options"),
        ("note = ", "from_act = \"end\"\nnote = ", "there is no act `end`"),
        ("\"packets\", \"fabric\"", "\"fabric\", \"fabric\"", "names a panel twice"),
        ("drop = 1 }", "drop = 1 }\nchoices = [\"server\"]", "must include `network`"),
        ("drop = 1", "delay = 1", "unknown key `delay`"),
        ("server = 512", "server = 500", "there is no MTU \"500\""),
        ("server = 512", "sever = 512", "there is no host `sever`"),
        ("link = \"roce\"", "link = \"ib\"", "only for RoCE"),
        ("\"v2-ipv4\"", "\"v3\"", "there is no kind of GID"),
        ("topology = \"fabric.net\"", "topology = \"end.h\"", "end.h:1"),
        ("dropped = \"ACK\"", "lost = \"ACK\"", "exactly one of"),
        ("on = \"client\"", "on = \"peer\"", "there is no host `peer`"),
        ("count = 2", "count = 0", "at least 1"),
        ("IBV_WC_RECV", "RECV", "`RECV` is not an `IBV_WC_` status or opcode"),
        ("ENOMEM", "ENOMEMORY", "or an errno"),
        ("EVENT_ESTABLISHED", "EVENT_UP", "`RDMA_CM_EVENT_` name"),
        ("\"RTS\"", "\"READY\"", "not `READY`"),
    ] {
        let mut files = files();
        files.insert("lesson.toml".into(), edited(&files["lesson.toml"], from, to));
        let complaint = Lesson::load(files).err().expect(to).to_string();
        assert!(complaint.contains(message), "{complaint}");
    }
}
