mod files;
pub(crate) mod running;

use std::path::Path;

use engine::fabric::Interference;
use engine::verbs::{DeviceKind, LinkLayer};
use engine::view::{PacketSummary, StepKind};

use super::*;
use crate::model::cluster::Selection;

type Bench = super::Bench<Sandbox>;

const LINKS: [LinkLayer; 2] = [LinkLayer::InfiniBand, LinkLayer::Roce];
const OUTPUTS: [(&str, &[&str]); 8] = [
    ("send-receive", &["client: the message was acknowledged", "server: received 12 bytes: Hello, RDMA"]),
    (
        "write-read",
        &["client: read back the same bytes", "server: slept, and woke to find: Written from afar"],
    ),
    ("lost-packet", &["client: sent, and saw no error", "server: received 4096 bytes, in the order ABCD"]),
    ("not-ready", &["client: got through in the end", "server: received: Are you there?"]),
    ("reused-buffer", &["server: received: second", "server: received: second"]),
    ("atomics", &["client: added 5 to 0", "client: added 5 to 5", "server: the counter is 10"]),
    ("race", &["client: received: answer", "server: received: question"]),
    ("blank", &["found mlx5_0"]),
];

fn restore(work: Work) -> Bench {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples");
    let read = |file: &str| std::fs::read_to_string(folder.join(file)).unwrap();
    let index: Index = serde_json::from_str(&read("index.json")).unwrap();
    let texts = index.files().iter().map(|file| read(file)).collect();
    Bench::new(Sandbox::new(Rc::new(index.load(texts).unwrap()), work), clock)
}

/// Each look at it takes a little time, so that frames end.
fn clock() -> f64 {
    thread_local!(static NOW: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });
    NOW.replace(NOW.get() + 0.125)
}

fn act(bench: &mut Bench, action: SandboxAction) {
    bench.apply(action.into());
}

fn set(bench: &mut Bench, change: impl FnOnce(&mut Settings)) {
    let mut settings = Box::new(bench.subject.work.settings.clone());
    change(&mut settings);
    act(bench, SandboxAction::Settings(settings));
    bench.apply(Action::Compile);
}

fn set_arguments(bench: &mut Bench, host: usize, text: &str) {
    act(bench, SandboxAction::Host(host, HostChange::Arguments(text.into())));
}

/// The text of the open file.
fn code(bench: &Bench) -> &str {
    bench.subject.text(&bench.file)
}

fn failure(bench: &mut Bench) -> String {
    bench.apply(Action::Compile);
    bench.failure.as_ref().expect("it does not start").to_string()
}

pub(crate) fn open(example: &str) -> Bench {
    let mut bench = restore(Work::default());
    choose(&mut bench, example, 0);
    bench
}

fn choose(bench: &mut Bench, example: &str, draft: u32) {
    act(bench, SandboxAction::Program(VersionChange::Choose(Version { variant: example.into(), draft })));
}

fn edited(example: &str, from: &str, to: &str) -> Bench {
    let mut bench = open(example);
    assert!(code(&bench).contains(from));
    bench.apply(Action::Edit(code(&bench).replacen(from, to, 1)));
    bench
}

/// Plays at 60 frames a second, and returns the position after each.
pub(crate) fn play(bench: &mut Bench, command: Command) -> Vec<usize> {
    bench.apply(Action::Command(command));
    let mut positions = Vec::new();
    while bench.playing.is_some() {
        bench.apply(Action::Tick(positions.len() as f64 * 1000.0 / 60.0));
        positions.push(bench.position());
    }
    positions
}

/// The lines of the whole output, host by host.
fn finish(bench: &mut Bench) -> Vec<String> {
    play(bench, Command::Finish);
    assert_eq!(
        (&bench.failure.as_ref().map(StartError::to_string), &bench.scene.status),
        (&None, &Status::Finished)
    );
    let mut lines: Vec<String> = bench.live().unwrap().output().lines().map(str::to_owned).collect();
    lines.sort_by_key(|line| line.starts_with("server"));
    lines
}

fn expected(example: &str) -> &'static [&'static str] {
    OUTPUTS.iter().find(|(id, _)| *id == example).unwrap().1
}

fn packets(bench: &Bench) -> Vec<PacketSummary> {
    let cluster = bench.live().unwrap().cluster();
    (1..=cluster.packet_count()).filter_map(|id| cluster.packet(id)).collect()
}

fn step_until_sent(bench: &mut Bench, name: &str) -> u64 {
    loop {
        if let Some(packet) = packets(bench).iter().find(|packet| packet.name == name) {
            return packet.id;
        }
        assert!(bench.is_running(), "no {name} was sent");
        bench.apply(Action::Command(Command::Step));
    }
}

#[test]
fn every_example_prints_what_it_should_on_both_link_layers() {
    let mut listed: Vec<_> = open("blank").subject.examples.list.iter().map(|it| it.id.clone()).collect();
    // These need arguments or typing, and have tests of their own.
    listed.retain(|id| !["ping-pong", "cm", "chat"].contains(&id.as_str()));
    assert_eq!(listed, OUTPUTS.map(|(id, _)| id));
    for (example, output) in OUTPUTS {
        for link in LINKS {
            let mut bench = open(example);
            set(&mut bench, |settings| settings.link = link);
            assert_eq!(finish(&mut bench), output, "{example} on {link}");
            let session = bench.live().unwrap();
            assert_eq!((session.cluster().link_layer(), session.warnings()), (link, &[][..]));
            assert_eq!(packets(&bench).iter().any(|packet| packet.is_repeat), example == "not-ready");
            let is_wrong = ["not-ready", "reused-buffer"].contains(&example);
            assert!(is_wrong || bench.scene.explanations.is_empty(), "{:?}", bench.scene.explanations);
        }
    }
}

#[test]
fn the_edits_that_the_notes_suggest_do_what_they_say() {
    let prints = |mut bench: Bench, text: &str| {
        let output = finish(&mut bench).join("\n");
        assert!(output.contains(text), "{output}");
    };
    prints(
        edited("send-receive", "slice(e, 0, 32)", "slice(e, 0, 4)"),
        "server: request 1 failed: local length",
    );
    prints(edited("write-read", "peer.rkey", "peer.rkey + 1"), "remote access error");
    prints(edited("not-ready", "rnr_retry = 6", "rnr_retry = 1"), "RNR retry counter exceeded");
    let inline = edited("reused-buffer", "IBV_SEND_SIGNALED", "IBV_SEND_SIGNALED | IBV_SEND_INLINE");
    prints(inline, "first\nserver: received: second");
}

#[test]
fn a_dropped_packet_is_sent_again_with_all_that_followed_it() {
    let mut bench = open("lost-packet");
    step_until_sent(&mut bench, "SEND Last");
    assert_eq!(bench.scene.cluster.network.as_ref().unwrap().in_flight.len(), 4);
    bench.apply(Action::Interfere(Interference::Drop(2)));
    assert_eq!(finish(&mut bench), expected("lost-packet"));
    let repeats: Vec<u32> = packets(&bench).iter().filter(|it| it.is_repeat).map(|it| it.psn).collect();
    assert_eq!(repeats, [101, 102, 103]);
}

#[test]
fn an_atomic_counts_once_whatever_befalls_its_packets() {
    let cases = [
        ("Fetch & Add", Interference::Duplicate as fn(_) -> _),
        ("Fetch & Add", Interference::Delay),
        ("Atomic ACK", Interference::Drop),
    ];
    for (name, interference) in cases {
        let mut bench = open("atomics");
        let id = step_until_sent(&mut bench, name);
        bench.apply(Action::Interfere(interference(id)));
        assert_eq!(finish(&mut bench), expected("atomics"));
        assert_eq!(packets(&bench).iter().filter(|packet| packet.name == "Fetch & Add").count(), 3);
    }
}

#[test]
fn step_and_back_go_by_the_chosen_stride() {
    for stride in [StepKind::Verb, StepKind::Packet] {
        let mut bench = open("lost-packet");
        bench.apply(Action::StepBy(stride));
        let mut stops = vec![0];
        for _ in 0..4 {
            play(&mut bench, Command::Step);
            assert_eq!(bench.last_step().unwrap().kind, stride);
            stops.push(bench.position());
        }
        assert_eq!(bench.live().unwrap().steps().iter().filter(|step| step.kind == stride).count(), 4);
        while let Some(stop) = stops.pop() {
            assert_eq!(bench.position(), stop);
            bench.apply(Action::Command(Command::Back));
        }
    }
}

#[test]
fn a_step_through_a_helper_holds_one_verb_or_one_poll() {
    let mut bench = open("send-receive");
    play(&mut bench, Command::Run);
    let steps = bench.live().unwrap().steps();
    let told = |word: &'static str| {
        let own = steps.iter().filter(move |step| step.actor == "server" && step.sentence.contains(word));
        own.map(|step| step.sentence.as_str()).collect::<Vec<_>>()
    };
    let moves =
        ["RESET to INIT", "INIT to RTR", "RTR to RTS"].map(|way| format!("moves QP 0x48 from {way}."));
    assert_eq!(told("moves"), moves);
    assert_eq!(told("gets nothing"), ["polls CQ 1 and gets nothing."]);
    assert!(
        steps
            .iter()
            .filter_map(|step| step.location.as_ref())
            .all(|location| location.file == "send-receive.c")
    );
}

#[test]
fn run_hurries_through_the_set_up_and_rests_on_each_packet() {
    let mut bench = open("send-receive");
    let frames = play(&mut bench, Command::Run);
    let steps = bench.live().unwrap().steps();
    let moves: Vec<usize> = (1..=steps.len()).filter(|at| steps[at - 1].kind == StepKind::Packet).collect();
    assert!(frames.iter().position(|at| *at == moves[0]).unwrap() < 120);
    for position in &moves[..3] {
        assert!(frames.iter().filter(|at| *at == position).count() > 24);
    }
}

#[test]
fn a_search_for_a_packet_that_never_comes_can_be_paused() {
    let mut bench = open("blank");
    bench.apply(Action::Edit("int n;\nint main(void)\n{\n\tfor (;;)\n\t\tn++;\n}\n".into()));
    bench.apply(Action::StepBy(StepKind::Packet));
    bench.apply(Action::Command(Command::Step));
    assert!(bench.playing.is_some() && bench.position() > 0);
    bench.apply(Action::Command(Command::Run));
    assert!(bench.playing.is_none() && bench.is_running());
}

#[test]
fn a_breakpoint_on_a_helper_stops_once_for_each_host() {
    let mut bench = open("send-receive");
    let line = code(&bench).lines().position(|line| line.contains("connect_end")).unwrap();
    bench.apply(Action::ToggleBreakpoint(line as u32 + 1));
    let mut stopped = Vec::new();
    for _ in 0..2 {
        play(&mut bench, Command::Finish);
        stopped.push(bench.scene.next_actor.clone().unwrap());
    }
    stopped.sort();
    assert_eq!(stopped, ["client", "server"]);
    finish(&mut bench);
}

#[test]
fn a_selected_packet_leads_to_its_post_and_is_followed_to_its_end() {
    let mut bench = open("send-receive");
    let id = step_until_sent(&mut bench, "SEND Only");
    bench.apply(Action::Select(Selection::Packet(id)));
    let line = bench.reveal.as_ref().unwrap().location.line as usize;
    assert!(code(&bench).lines().nth(line - 1).unwrap().contains("ibv_post_send"));
    bench.apply(Action::Command(Command::Step));
    assert_eq!(bench.selection, Some(Selection::Packet(id)));
    bench.apply(Action::Command(Command::Step));
    assert_eq!(bench.selection, None);
}

#[test]
fn choosing_an_example_never_loses_a_draft() {
    let mut bench = edited("blank", "found", "one");
    choose(&mut bench, "atomics", 0);
    choose(&mut bench, "blank", 0);
    act(&mut bench, SandboxAction::AddHost);
    assert_eq!(finish(&mut bench), ["client: found mlx5_0", "server: found mlx5_0"]);
    choose(&mut bench, "blank", 1);
    assert_eq!(finish(&mut bench), ["one mlx5_0"]);
}

#[test]
fn a_step_by_packet_shows_the_last_line_that_ran() {
    let mut bench = open("send-receive");
    bench.apply(Action::StepBy(StepKind::Packet));
    play(&mut bench, Command::Step);
    let line = bench.reveal.as_ref().unwrap().location.line as usize;
    assert_eq!(code(&bench).lines().nth(line - 1), Some("\twait_for_completion(e);"));
}

#[test]
fn arguments_that_do_not_parse_are_kept_and_explained() {
    let mut bench = open("blank");
    set_arguments(&mut bench, 0, "'open");
    assert!(failure(&mut bench).contains("quote that is not closed"));
    assert_eq!(bench.subject.project().hosts[0].arguments, "'open");
}

#[test]
fn a_version_1_record_still_loads() {
    let mut bench = restore(Work::parse(include_str!("saved-v1.json")).unwrap());
    assert_eq!(finish(&mut bench), ["client: one 2 67 66", "server: two words 1 65 255"]);
    let work = &bench.subject.work;
    assert_eq!((work.settings.link, work.settings.device), (LinkLayer::Roce, DeviceKind::Mthca));
    assert_eq!(Work::parse(&work.to_json()).as_ref(), Ok(work));
    // No field of the sample is passed over.
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    for part in ["/work/settings", "/work/programs/drafts"] {
        assert_eq!(json(&work.to_json()).pointer(part), json(include_str!("saved-v1.json")).pointer(part));
    }
    act(&mut bench, SandboxAction::Program(VersionChange::UndoRevert));
    assert_eq!(code(&bench), "/* reverted */");
}

#[test]
fn a_draft_outlives_its_example() {
    let mut bench = restore(Work::parse(&include_str!("saved-v1.json").replace("blank", "gone")).unwrap());
    assert_eq!(bench.subject.version_menu().versions.last().unwrap().1, "gone (edited)");
    assert_eq!(finish(&mut bench), ["client: one 2 67 66", "server: two words 1 65 255"]);
}
