use std::path::{Path, PathBuf};
use std::rc::Rc;

use engine::Lesson;
use engine::fabric::Interference;
use engine::view::StepKind;

use super::*;
use crate::model::Action;
use crate::model::commands::Command;
use crate::model::course::{Course, LessonAction, Saved};
use crate::model::sandbox::tests::running::{act_and_play, screen};
use crate::model::sandbox::tests::{open, play};
use crate::model::sandbox::{Examples, Sandbox, SandboxAction, Work};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn lesson(folder: &Path) -> Rc<Lesson> {
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let names =
        Lesson::preview(&read("lesson.toml")).unwrap().files.into_iter().chain(["lesson.toml".into()]);
    Rc::new(Lesson::load(names.map(|name| (name.clone(), read(&name))).collect()).unwrap())
}

fn fresh(lesson: &Rc<Lesson>) -> Bench<Course> {
    Bench::new(Course::new(lesson.clone(), Saved::default()), || 0.0)
}

fn by_link(visit: &Visit) -> Visit {
    Visit::from_code(&visit.to_code().unwrap()).unwrap()
}

fn arrive(lesson: &Rc<Lesson>, visit: &Visit) -> Bench<Course> {
    let mut bench = fresh(lesson);
    bench.arrive(visit);
    bench
}

fn arrive_in_sandbox(visit: &Visit) -> Bench<Sandbox> {
    let Shown::Program(shown) = &visit.shown else { panic!("it is a lesson") };
    let mut bench = Bench::new(Sandbox::new(Rc::new(Examples::only(shown)), Work::default()), || 0.0);
    bench.arrive(visit);
    bench
}

fn told<S: Subject>(bench: &Bench<S>) -> (usize, usize, Vec<String>, String) {
    let session = bench.live().unwrap();
    let nearby = session.position().saturating_sub(30)..session.position() + 30;
    let sentences = nearby.filter_map(|at| session.step_to(at)).map(|step| step.sentence.clone()).collect();
    (session.position(), session.length(), sentences, session.output())
}

fn sample() -> (Rc<Lesson>, Visit) {
    let visit = Visit::from_code(include_str!("link-v1.txt")).unwrap();
    (lesson(&root().join("static/lessons/qp-cap-overflow")), visit)
}

#[test]
fn every_act_of_every_lesson_comes_back_at_its_step_under_an_unusual_schedule() {
    let folders =
        std::fs::read_dir(root().join("static/lessons")).unwrap().map(|entry| entry.unwrap().path());
    for lesson in folders.filter(|path| path.is_dir()).map(|folder| lesson(&folder)) {
        for act in 0..lesson.acts().len() {
            let mut sender = fresh(&lesson);
            sender.apply(LessonAction::OpenAct(act).into());
            for turn in 0..40 {
                sender.apply(Action::Command(if turn % 2 == 0 {
                    Command::Move(turn % 3)
                } else {
                    Command::Step
                }));
            }
            sender.apply(Action::Seek(sender.position() * (act + 1) / lesson.acts().len()));
            let reader = arrive(&lesson, &by_link(&sender.visit()));
            assert_eq!((told(&reader), &reader.notice), (told(&sender), &None), "{}", lesson.about().id);
            assert_eq!(reader.visit(), sender.visit());
        }
    }
}

#[test]
fn a_dropped_packet_and_typed_lines_come_back() {
    let mut sender = open("lost-packet");
    sender.apply(Action::StepBy(StepKind::Packet));
    play(&mut sender, Command::Step);
    sender.apply(Action::Interfere(Interference::Drop(1)));
    play(&mut sender, Command::Finish);
    assert!(sender.visit().to_file().contains("drop 1"));
    assert_eq!(told(&arrive_in_sandbox(&by_link(&sender.visit()))), told(&sender));

    let mut sender = open("chat");
    play(&mut sender, Command::Run);
    act_and_play(&mut sender, SandboxAction::TypeLine(1, "hi".into()));
    assert_eq!(screen(&arrive_in_sandbox(&by_link(&sender.visit())), 1), "connected\n[hi]");
}

#[test]
fn a_long_run_still_fits_a_link() {
    let mut sender = open("ping-pong");
    play(&mut sender, Command::Finish);
    assert!(sender.position() > 20_000 && sender.visit().to_code().unwrap().len() < link::LONGEST_LINK);
    assert_eq!(told(&arrive_in_sandbox(&by_link(&sender.visit()))), told(&sender));
}

#[test]
fn format_1_opens_as_a_link_and_as_a_file() {
    let (lesson, visit) = sample();
    assert_eq!(Visit::from_file(include_str!("file-v1.json")).unwrap(), visit);
    let reader = arrive(&lesson, &visit);
    assert!(reader.subject.text("mthca_qp.c").starts_with("/* mine */"));
    assert_eq!((reader.position(), reader.live().unwrap().length(), &reader.notice), (3, 5, &None));
    assert_eq!((reader.panel, reader.subject.input_value("max_inline_data")), (Panel::Variables, 200));
    assert_eq!(reader.breakpoints["mthca_qp.c"], [9].into());

    let program = arrive_in_sandbox(&Visit::from_file(include_str!("program-v1.json")).unwrap());
    assert_eq!((screen(&program, 0), &program.notice), ("[x]got x\n".to_owned(), &None));
}

#[test]
fn moves_and_names_that_are_gone_cost_no_code() {
    let (lesson, visit) = sample();
    let changed = |from: &str, to: &str| {
        arrive(&lesson, &Visit::from_file(&visit.to_file().replace(from, to)).unwrap())
    };
    let reader = changed(r#"{"usual":3}"#, r#"{"act":["nobody",3]}"#);
    assert!(reader.notice.as_ref().unwrap().contains("only 2 of the 5 steps"));
    assert_eq!(reader.position(), 2);
    let renamed = changed("max_inline_data\":", "inline\":");
    assert!(renamed.notice.as_ref().unwrap().contains("no input `inline`"));
    for bench in [reader, renamed, changed("mthca_qp.c", "old.c"), changed("original", "withdrawn")] {
        assert!(bench.subject.text("mthca_qp.c").starts_with("/* mine */"));
    }
}

#[test]
fn moves_on_things_that_do_not_exist_are_refused() {
    let file = include_str!("program-v1.json");
    let moves = [
        r#"{"act": ["cut 99", 1]}"#,
        r#"{"act": ["drop 99", 1]}"#,
        r#"{"type": {"host": 99, "bytes": []}}"#,
        r#"{"end_input": {"host": 99}}"#,
        r#"{"start": {"host": 99, "arguments": []}}"#,
        r#"{"usual": 18446744073709551615}"#,
    ];
    for entry in moves {
        let visit = Visit::from_file(&file.replace(r#"{"act": ["main", 1]}"#, entry)).unwrap();
        assert!(arrive_in_sandbox(&visit).notice.unwrap().contains("could follow only"), "{entry}");
    }
}

#[test]
fn a_bad_link_says_what_is_wrong_with_it() {
    let code = include_str!("link-v1.txt").trim();
    let refusal = |code: &str| Visit::from_code(code).unwrap_err();
    assert!((0..code.len()).all(|length| refusal(&code[..length]).contains("cut short")));
    assert!(refusal(&code.replacen('1', "2", 1)).contains("newer RDMA Lab"));
    assert!(refusal(&code.repeat(2_000)).contains("longer than"));
    assert!(Visit::from_code(&format!("{code}.")).is_ok());

    use base64::Engine;
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; link::MOST_BYTES + 1], 6);
    assert!(
        refusal(&format!("1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bomb)))
            .contains("8 MiB")
    );
}

#[test]
fn the_trail_leads_back_to_every_state_of_a_run() {
    let lesson = lesson(&root().join("static/lessons/ipoib-cm-race"));
    let evidence = Rc::new(std::cell::RefCell::new(None::<Visit>));
    let witness = Rc::new({
        let evidence = evidence.clone();
        move |clue: trail::Clue| match clue {
            trail::Clue::Visit(visit) => drop(evidence.replace(Some(visit.clone()))),
            trail::Clue::Deeds(deeds) => {
                evidence.borrow_mut().iter_mut().for_each(|it| it.then = deeds.to_vec())
            }
        }
    });
    let mut bench = Bench::unstarted(Course::new(lesson.clone(), Saved::default()), || 0.0, witness);
    let (step, back) = (Action::Command(Command::Step), Action::Command(Command::Back));
    let moves = (0..4).map(|index| Action::Command(Command::Move(index)));
    let actions = [Action::Compile, step.clone(), step.clone()].into_iter().chain(moves.clone());
    let later = [back.clone(), step.clone(), LessonAction::ShowMe.into(), back, Action::Seek(3)];
    for action in actions.chain(later).chain(moves.rev()).chain([Action::OpenPanel(Panel::Output), step]) {
        bench.apply(action);
        let mut visitor = arrive(&lesson, &by_link(evidence.borrow().as_ref().unwrap()));
        while visitor.playing.is_some() {
            visitor.apply(Action::Tick(0.0));
        }
        let seen = |bench: &Bench<Course>| (bench.position(), bench.last_step().cloned(), bench.panel.name());
        assert_eq!(seen(&visitor), seen(&bench));
    }
}

#[test]
fn a_crash_link_of_format_1_repeats_its_deeds() {
    let (lesson, visit) = sample();
    let then = r#","then":[{"open":"output"},{"reach":1},{"move":0},"check","hunt","finish"]}"#;
    let json = visit.to_json().strip_suffix('}').unwrap().to_owned() + then;
    let mut bench = arrive(&lesson, &serde_json::from_str(&json).unwrap());
    while bench.playing.is_some() {
        bench.apply(Action::Tick(0.0));
    }
    assert_eq!(bench.panel.name(), "output");
    assert!(matches!(bench.subject.check, crate::model::course::CheckState::Running(_)));
}

#[test]
fn breakpoints_past_the_end_of_their_file_are_left_behind() {
    let (lesson, mut visit) = sample();
    let file = lesson.editable().to_owned();
    visit.breakpoints.insert(file.clone(), [0, 3, 900_000, u32::MAX].into());
    assert_eq!(arrive(&lesson, &visit).breakpoints[&file], [3].into());
}

#[test]
fn a_copied_program_brings_its_settings_but_replaces_no_partitions_file() {
    let Shown::Program(mut shown) = open("atomics").visit().shown else { panic!("it is a lesson") };
    (shown.settings.partitions, shown.settings.strict_keys) = ("theirs".into(), true);
    for (own, expected) in [("", "theirs"), ("mine", "mine")] {
        let mut work = Work::default();
        work.settings.partitions = own.into();
        work.copy_program(&shown);
        assert_eq!((work.settings.partitions.as_str(), work.settings.strict_keys), (expected, true));
    }
}
