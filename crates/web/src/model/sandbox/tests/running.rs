//! Terminals, settings, stops, long runs and the hunt.

use engine::{Pause, Verdict};

use super::*;
use crate::model::sandbox::project::MOST_HOSTS;
use crate::model::search::Search;

/// A terminal's text, with what was typed in brackets.
pub(crate) fn screen(bench: &Bench, host: usize) -> String {
    let piece = |(printed, typed): &(String, Option<String>)| match typed {
        Some(typed) => format!("{printed}[{}]", typed.trim_end()),
        None => printed.clone(),
    };
    bench.subject.terminals[host].pieces.iter().map(piece).collect()
}

pub(crate) fn act_and_play(bench: &mut Bench, action: SandboxAction) {
    act(bench, action);
    while bench.playing.is_some() {
        bench.apply(Action::Tick(0.0));
    }
}

fn hunt(bench: &mut Bench) -> Verdict {
    set(bench, |settings| settings.hunt_runs = Some(100));
    act(bench, SandboxAction::Hunt);
    let (project, settings) = &bench.subject.hunting.quarry;
    let update = Search::for_bad_schedule(project, settings).advance(|| false);
    act(bench, SandboxAction::Hunted(bench.subject.hunting.number, update));
    let HuntState::Done(report) = &bench.subject.hunting.state else { panic!("there is no verdict") };
    report.verdict
}

#[test]
fn a_held_client_starts_with_the_port_that_the_server_printed() {
    for link in LINKS {
        let mut bench = open("cm");
        set(&mut bench, |settings| settings.link = link);
        play(&mut bench, Command::Run);
        assert!(bench.subject.awaits_user && bench.subject.terminals[1].is_held);
        let (position, port) = (bench.position(), screen(&bench, 0).replace("listening on port ", ""));
        set_arguments(&mut bench, 1, &format!("server {port} 'a b'"));
        assert_eq!((bench.dirty, bench.position()), (false, position));
        act_and_play(&mut bench, SandboxAction::StartHost(1));
        assert_eq!(screen(&bench, 1), "answered: A B\n");
        assert_eq!((&bench.scene.status, &bench.scene.explanations[..]), (&Status::Finished, &[][..]));

        play(&mut bench, Command::Reset);
        act_and_play(&mut bench, SandboxAction::StartHost(1));
        assert_eq!(screen(&bench, 1), "answered: A B\n");
    }
}

#[test]
fn typed_lines_are_echoed_in_place_and_can_be_rewound() {
    let mut bench = open("chat");
    play(&mut bench, Command::Run);
    let connected = bench.position();
    act_and_play(&mut bench, SandboxAction::TypeLine(1, "hi".into()));
    act_and_play(&mut bench, SandboxAction::TypeLine(0, "ho".into()));
    assert_eq!(
        [screen(&bench, 0), screen(&bench, 1)],
        ["connected\npeer: hi\n[ho]", "connected\n[hi]peer: ho\n"]
    );
    bench.apply(Action::Seek(connected));
    assert_eq!(screen(&bench, 1), "connected\n");
    act(&mut bench, SandboxAction::EndInput(1));
    finish(&mut bench);
    assert_eq!([screen(&bench, 0), screen(&bench, 1)], ["connected\ndisconnected\n"; 2]);
    assert_eq!(bench.scene.explanations, []);
    act(&mut bench, SandboxAction::TypeLine(1, "late".into()));
    assert!(bench.notice.unwrap().contains("takes no input"));
}

#[test]
fn a_long_run_plays_in_frames_and_rewinds() {
    let mut bench = open("ping-pong");
    assert!(play(&mut bench, Command::Run).len() > 2);
    assert!(screen(&bench, 1).starts_with("1000 round trips of 64 bytes"));
    let middle = bench.position() / 2;
    bench.apply(Action::Seek(middle));
    act_and_play(&mut bench, SandboxAction::RunTo(RunTo::End));
    assert_eq!((bench.position(), screen(&bench, 1)), (middle, String::new()));
    play(&mut bench, Command::Back);
    assert_eq!(bench.position(), middle - 1);
}

#[test]
fn a_failure_is_explained_unless_that_is_switched_off() {
    let mut bench = open("ping-pong");
    set(&mut bench, |settings| settings.link = LinkLayer::Roce);
    act(&mut bench, SandboxAction::RunTo(RunTo::Error));
    play(&mut bench, Command::Run);
    let (position, explanation) = (bench.position(), &bench.scene.explanations[0]);
    assert!(explanation.place.source_line.contains("ibv_modify_qp") && explanation.step == position);
    set(&mut bench, |settings| settings.hides_explanations = true);
    assert_eq!((bench.position(), bench.scene.explanations.len()), (position, 0));

    act(&mut bench, SandboxAction::RunTo(RunTo::End));
    set_arguments(&mut bench, 0, "-n 2 -g 3");
    set_arguments(&mut bench, 1, "-n 2 -g 3 server");
    assert!(finish(&mut bench)[0].starts_with("client: 2 round trips"));
}

#[test]
fn a_run_stops_at_each_completion_and_each_change_of_a_watched_value() {
    let mut bench = open("ping-pong");
    act(&mut bench, SandboxAction::RunTo(RunTo::Completion));
    play(&mut bench, Command::Run);
    assert_eq!(bench.pause, Some(Pause::Completion));
    act(&mut bench, SandboxAction::RunTo(RunTo::End));
    act(&mut bench, SandboxAction::Watch(1, "received +".into()));
    assert!(bench.subject.watch_error.is_some());
    act(&mut bench, SandboxAction::Watch(1, "received".into()));
    for count in ["1", "2"] {
        play(&mut bench, Command::Run);
        assert_eq!(bench.subject.watches[0].value.as_deref(), Ok(count));
    }
}

#[test]
fn each_setting_reaches_the_run_or_is_refused_by_name() {
    type Change = fn(&mut Settings);
    let refused: [(Change, &str); 5] = [
        (|it| it.loss = "101".into(), "Loss is from 0 to 100%"),
        (|it| it.loss = "NaN".into(), "Loss is from 0 to 100%"),
        (|it| it.seed = "-1".into(), "The seed"),
        (|it| it.locked_memory = "lots".into(), "locked-memory"),
        (|it| (it.link, it.gids) = (LinkLayer::Roce, "v3".into()), "kind of GID"),
    ];
    for (change, words) in refused {
        let mut bench = open("blank");
        set(&mut bench, change);
        assert!(failure(&mut bench).contains(words), "{words}");
    }
    let breaking: [Change; 5] = [
        |it| it.loss = "100%".into(),
        |it| it.locked_memory = "4".into(),
        |it| it.mtu = Some(256),
        |it| it.partitions = "Default=0x7fff : ALL=limited;".into(),
        |it| (it.link, it.gids) = (LinkLayer::Roce, "v2-ipv4".into()),
    ];
    for (index, change) in breaking.into_iter().enumerate() {
        let mut bench = open("lost-packet");
        set(&mut bench, change);
        play(&mut bench, Command::Finish);
        assert!(!bench.scene.explanations.is_empty(), "change {index}");
    }
}

#[test]
fn there_are_from_one_to_eight_hosts() {
    let mut bench = open("blank");
    (0..MOST_HOSTS + 1).for_each(|_| act(&mut bench, SandboxAction::AddHost));
    assert_eq!(finish(&mut bench).len(), MOST_HOSTS);
    assert!(bench.subject.terminals.iter().all(|it| it.exit_status == Some(0) && !it.facts.is_empty()));
    (0..MOST_HOSTS + 1).for_each(|_| act(&mut bench, SandboxAction::RemoveHost(0)));
    assert_eq!(finish(&mut bench), ["found mlx5_0"]);
}

#[test]
fn a_bad_schedule_is_found_and_replayed_until_the_code_changes() {
    let mut bench = open("race");
    assert_eq!(hunt(&mut bench), Verdict::Violation);
    act_and_play(&mut bench, SandboxAction::Replay(true));
    assert!(bench.live().unwrap().output().contains("RNR retry counter exceeded"));

    let (send, receive) = ("\t\tpost_send(&e, \"question\");\n", "\t\tpost_receive(&e);\n");
    let fixed = bench.subject.text("race.c").replace(&[send, receive].concat(), &[receive, send].concat());
    bench.apply(Action::OpenFile("race.c".into()));
    bench.apply(Action::Edit(fixed));
    assert_eq!(finish(&mut bench), expected("race"));
    assert!(matches!(bench.subject.hunting, Hunting { state: HuntState::Stale, replay: None, .. }));
    assert_eq!(hunt(&mut bench), Verdict::Inconclusive);
}
