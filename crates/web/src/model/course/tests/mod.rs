use engine::view::Status;

use super::*;
use crate::model::record::{Record, Unreadable};
use crate::model::search::Search;

type Bench = super::Bench<Course>;

const FILE: &str = "count.c";
const HARNESS: &str = "#include <lab/harness.h>\nvoid count(void);\n\
                       int main(void)\n{\n\tlab_begin();\n\tcount();\n\tlab_done();\n\treturn 0;\n}\n";
const ORIGINAL: &str = "int total;\nvoid count(void)\n{\n\twhile (total >= 0)\n\t\ttotal++;\n}\n";
const FIXED: &str = "int total;\nvoid count(void)\n{\n\twhile (total < 5)\n\t\ttotal++;\n}\n";

fn restore(saved: Saved) -> Bench {
    let files = [
        ("lesson.toml", include_str!("lesson.toml")),
        ("lesson.md", "Hello.\n\n## Watch {#watch}\n\nA.\n\n## Fix {#fix}\n\nB.\n\n## End {#end}\n\nC.\n"),
        ("main.c", HARNESS),
        (FILE, ORIGINAL),
        ("fixed.c", FIXED),
    ];
    let lesson = Lesson::load(files.map(|(name, text)| (name.into(), text.into())).into()).unwrap();
    Bench::new(Course::new(Rc::new(lesson), saved), || 0.0)
}

fn after(actions: impl IntoIterator<Item = Action>) -> Bench {
    let mut bench = restore(Saved::default());
    actions.into_iter().for_each(|action| bench.apply(action));
    bench
}

fn press(command: Command) -> Action {
    Action::Command(command)
}

fn edit(text: &str) -> Action {
    Action::Edit(text.into())
}

fn choose(variant: &str, draft: u32) -> Action {
    Action::Version(VersionChange::Choose(Version { variant: variant.into(), draft }))
}

/// Plays at 60 frames a second, and returns how many milliseconds that would take.
fn play(bench: &mut Bench) -> f64 {
    bench.apply(press(Command::Run));
    let mut elapsed = 0.0;
    while bench.playing.is_some() {
        bench.apply(Action::Tick(elapsed));
        elapsed += 1000.0 / 60.0;
    }
    elapsed
}

fn answer(bench: &Bench) -> Action {
    LessonAction::Checked(
        bench.subject.check_number,
        Search::new(&bench.subject.lesson, &bench.subject.check_task()).advance(|| false),
    )
    .into()
}

fn menu(bench: &Bench) -> Vec<String> {
    bench.subject.version_menu().versions.into_iter().map(|(_, title)| title).collect()
}

fn next_move(bench: &Bench) -> NextMove {
    bench.subject.next_move(&bench.scene.status)
}

#[test]
fn run_stops_at_a_new_goal_and_then_gets_through_a_hang_quickly() {
    let mut bench = after([]);
    play(&mut bench);
    assert_eq!((next_move(&bench), &bench.scene.status), (NextMove::Continue, &Status::Running));
    assert!(bench.position() < 12);

    assert!(play(&mut bench) < 4000.0);
    assert!(matches!(bench.scene.status, Status::Violated(_)));
    assert!(bench.position() >= 9_000);
}

#[test]
fn run_stops_at_a_breakpoint_each_time_round() {
    let mut bench = after([Action::ToggleBreakpoint(5)]);
    play(&mut bench);
    let first = bench.position();
    assert_eq!(bench.live().unwrap().last_location().unwrap().line, 5);
    play(&mut bench);
    assert_eq!(bench.position(), first + 2);
}

#[test]
fn a_command_compiles_what_was_just_typed() {
    let bench = after([edit(FIXED), press(Command::Step)]);
    assert_eq!((bench.subject.setup.edits[FILE].as_str(), bench.position()), (FIXED, 1));
}

#[test]
fn a_compile_error_keeps_the_text_and_refuses_to_run() {
    let bench = after([edit("int x = ;"), press(Command::Step), press(Command::Check)]);
    assert_eq!((bench.subject.text(FILE), bench.position()), ("int x = ;", 0));
    assert!(matches!(bench.failure, Some(StartError::Compile(_))));
    assert!(matches!(bench.subject.check, CheckState::Failed(_)));
}

#[test]
fn the_tab_follows_the_thread_unless_the_learner_is_typing() {
    let start = || [Action::OpenFile("main.c".into()), press(Command::Step)];
    assert_eq!(after(start()).file, FILE);
    assert_eq!(after([Action::Typing(true)].into_iter().chain(start())).file, "main.c");
}

#[test]
fn typing_in_a_variant_never_overwrites_its_earlier_draft() {
    let mut bench = after([edit("one"), edit("one!"), choose("original", 0), edit("two")]);
    assert_eq!(menu(&bench), ["Original", "Fixed", "Original (edited)", "Original (edited 2)"]);
    bench.apply(choose("original", 1));
    assert_eq!(bench.subject.text(FILE), "one!");
}

#[test]
fn another_version_opens_at_its_first_change() {
    let revealed = |bench: Bench| bench.reveal.map(|reveal| (reveal.location.line, reveal.take_focus));
    assert_eq!(revealed(after([choose("fixed", 0)])), Some((4, false)));
    assert_eq!(
        revealed(after([LessonAction::OpenAct(1).into(), LessonAction::ShowMe.into()])),
        Some((4, false))
    );
    assert_eq!(revealed(after([choose("original", 0)])), None);
}

#[test]
fn undoing_every_change_leaves_no_draft() {
    assert_eq!(menu(&after([edit("one"), edit(ORIGINAL)])), ["Original", "Fixed"]);
}

#[test]
fn revert_can_be_undone_even_after_more_typing() {
    let mut bench = after([edit("one"), Action::Version(VersionChange::Revert)]);
    assert_eq!(bench.subject.text(FILE), ORIGINAL);
    bench.apply(edit("two"));
    bench.apply(Action::Version(VersionChange::UndoRevert));
    assert_eq!(bench.subject.text(FILE), "one");
    bench.apply(choose("original", 1));
    assert_eq!(bench.subject.text(FILE), "two");
}

#[test]
fn show_me_reaches_the_goal_and_keeps_the_draft() {
    let mut bench = after([edit("mine"), LessonAction::OpenGoal(1).into(), LessonAction::ShowMe.into()]);
    assert_eq!((bench.subject.text(FILE), bench.subject.unreached_goal()), (FIXED, None));
    bench.apply(choose("original", 1));
    assert_eq!(bench.subject.text(FILE), "mine");
}

#[test]
fn a_goal_offers_its_variant_unless_that_is_the_solution() {
    assert_eq!(next_move(&after([LessonAction::OpenGoal(1).into()])), NextMove::LoadVariant);
    assert_eq!(
        next_move(&after([LessonAction::OpenGoal(1).into(), choose("fixed", 0)])),
        NextMove::Command(Command::Step)
    );
    assert_eq!(after([LessonAction::OpenAct(1).into()]).subject.variant_to_load(), None);
}

#[test]
fn a_verdict_counts_only_for_the_code_that_was_checked() {
    let mut bench = after([LessonAction::OpenAct(1).into(), edit(FIXED), press(Command::Check)]);
    let verdict = answer(&bench);
    bench.apply(edit("changed"));
    bench.apply(verdict);
    assert!(bench.subject.verdict_is_stale() && bench.subject.unreached_goal().is_some());

    bench.apply(edit(FIXED));
    bench.apply(press(Command::Check));
    bench.apply(answer(&bench));
    assert_eq!(
        (bench.subject.verdict_is_stale(), bench.subject.unreached_goal(), bench.subject.saved.acts_done),
        (false, None, 1)
    );
}

#[test]
fn the_answer_to_a_cancelled_check_is_ignored() {
    let mut bench = after([press(Command::Check)]);
    let late = answer(&bench);
    bench.apply(LessonAction::CancelCheck.into());
    bench.apply(late.clone());
    assert!(matches!(bench.subject.check, CheckState::Cancelled));
    bench.apply(press(Command::Check));
    bench.apply(late);
    assert!(matches!(bench.subject.check, CheckState::Running(None)));
}

#[test]
fn a_counterexample_plays_to_its_violation() {
    let mut bench = after([press(Command::Check)]);
    bench.apply(answer(&bench));
    bench.apply(LessonAction::LoadCounterexample(0).into());
    assert!(matches!(bench.scene.status, Status::Violated(_)));
}

#[test]
fn a_livelock_is_the_ending_of_its_own_run_only() {
    let code = "#include <pthread.h>\nint total;\nstatic void *spin(void *p) { while (!total) {} return p; }\n\
                void count(void) { pthread_t t; pthread_create(&t, 0, spin, 0); spin(0); }\n";
    let mut bench = after([edit(code), press(Command::Check)]);
    bench.apply(answer(&bench));
    bench.apply(LessonAction::LoadCounterexample(0).into());
    let ending =
        |bench: &Bench| bench.subject.ending(bench.session.as_ref().unwrap()).map(|found| found.kind);
    assert_eq!(ending(&bench), Some(engine::ViolationKind::Livelock));
    bench.apply(press(Command::Step));
    assert_eq!(ending(&bench), None);
}

#[test]
fn only_an_input_that_parses_restarts_the_run() {
    let typed = |text: &str| {
        after([press(Command::Step), LessonAction::TypeInput("start".into(), text.into()).into()])
    };
    assert_eq!((typed("0x7").subject.input_value("start"), typed("0x7").position()), (7, 0));
    assert_eq!((typed("10").subject.input_value("start"), typed("10").position()), (0, 1));
}

#[test]
fn variables_are_compared_with_the_step_before() {
    let mut bench = after([Action::OpenPanel(Panel::Variables)]);
    play(&mut bench);
    let total =
        |globals: &[cvm::Variable]| globals.iter().find(|it| it.name == "total").unwrap().value.clone();
    assert_eq!(total(&bench.scene.scope.globals), "3");
    assert_eq!(total(bench.scene.scope.globals_before.as_ref().unwrap()), "2");
}

#[test]
fn a_version_1_record_still_loads() {
    let mut bench = restore(Saved::parse(include_str!("saved-v1.json")).unwrap());
    assert_eq!((bench.subject.act, bench.subject.text(FILE)), (1, "/* mine */"));
    assert_eq!(Saved::parse(&bench.subject.saved.to_json()).as_ref(), Ok(&bench.subject.saved));
    bench.apply(Action::Version(VersionChange::UndoRevert));
    assert_eq!(bench.subject.text(FILE), "/* reverted */");
    bench.apply(LessonAction::OpenAct(0).into());
    assert_eq!(bench.subject.goal, 1);
}

#[test]
fn a_draft_outlives_its_variant() {
    let record = include_str!("saved-v1.json").replace("original", "withdrawn");
    let bench = restore(Saved::parse(&record).unwrap());
    assert_eq!((bench.subject.text(FILE), menu(&bench)[2].as_str()), ("/* mine */", "withdrawn (edited)"));
}

#[test]
fn other_records_are_refused_by_kind() {
    assert_eq!(Saved::parse(r#"{"version": 2, "work": []}"#), Err(Unreadable::Newer));
    for damaged in ["", "{", "null", r#"{"version": 1}"#, r#"{"version": 1, "work": {"act": 3}}"#] {
        assert_eq!(Saved::parse(damaged), Err(Unreadable::Damaged));
    }
}
