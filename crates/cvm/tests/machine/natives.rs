//! What each kind of `Flow` does.

use cvm::{FaultKind, Split, Stop};

use crate::rig::{MAIN, Rig};

#[test]
fn a_result_is_narrowed_to_its_declared_type() {
    assert_eq!(Rig::new("int main(void) { return echo(0x1ff); }").run(), Stop::Exited(-1));
}

#[test]
fn again_yields_and_re_enters_without_evaluating_the_arguments_again() {
    let mut rig = Rig::new("int main(void) { int n = 1; int got = yield_times(++n); return got * 10 + n; }");
    for _ in 0..2 {
        assert_eq!(rig.run(), Stop::Yielded);
        assert_eq!(rig.stack(MAIN), ["main: yield_times(++n)"]);
        assert!(rig.machine.can_run(MAIN));
    }
    assert_eq!(rig.run(), Stop::Exited(22));
    assert_eq!(rig.host.entries, ["yield_times 0 in main", "yield_times 1 in main", "yield_times 2 in main"]);
}

#[test]
fn a_wait_lasts_until_its_word_changes() {
    let mut rig =
        Rig::new("int w; void wake(void) { w = 1; } int main(void) { return await_change(&w, 0); }");
    assert_eq!(rig.run(), Stop::Waiting);
    rig.machine.time_out(MAIN);
    assert_eq!(rig.run(), Stop::Waiting);
    assert_eq!(rig.machine.waiting(MAIN).map(|wait| wait.reason), Some("a change"));
    assert_eq!(rig.stack(MAIN), ["main: await_change(&w, 0)"]);
    assert_eq!(rig.host.entries.len(), 1);

    let waker = rig.spawn("wake", &[]);
    rig.run_thread(waker, Split::Never);
    assert!(rig.machine.can_run(MAIN) && rig.machine.waiting(MAIN).is_none());
    assert_eq!(rig.run(), Stop::Exited(0));
}

#[test]
fn a_timeout_is_seen_only_by_the_wait_that_it_ends() {
    let mut rig = Rig::new(
        "int w; void wake(void) { w = 1; }
        int main(void) { int first = await_change(&w, 5); return first * 10 + await_change(&w, 5); }",
    );
    assert_eq!(rig.run(), Stop::Waiting);
    rig.machine.time_out(MAIN);
    assert_eq!(rig.run(), Stop::Waiting);
    let waker = rig.spawn("wake", &[]);
    rig.run_thread(waker, Split::Never);
    assert_eq!(rig.run(), Stop::Exited(10));
}

#[test]
fn a_native_calls_back_into_code_that_can_be_stepped() {
    let mut rig =
        Rig::new("int triple(int n) { return n * 3; } int main(void) { return call_twice(triple, -2); }");
    for _ in 0..2 {
        assert_eq!(rig.step().stop, Stop::Statement);
        assert_eq!(rig.stack(MAIN), ["triple: return n * 3", "main: call_twice(triple, -2)"]);
    }
    assert_eq!(rig.step().stop, Stop::Exited(-18));
}

#[test]
fn each_re_entry_is_a_new_shared_operation() {
    let mut rig = Rig::new("int same(int n) { return n; } int main(void) { return call_twice(same, 1); }");
    for entries in 1..=3 {
        assert_eq!(rig.run_thread(MAIN, Split::Always).stop, Stop::Shared);
        assert_eq!(rig.host.entries.len(), entries);
    }
}

#[test]
fn a_callback_may_be_a_native_that_yields() {
    let mut rig = Rig::new("int main(void) { return call_twice(yield_times, 1); }");
    assert_eq!([rig.run(), rig.run(), rig.run()], [Stop::Yielded, Stop::Yielded, Stop::Exited(1)]);
}

#[test]
fn ending_a_thread_ends_the_locals_of_all_its_calls() {
    let mut rig = Rig::new(
        "int *kept;
        void inner(void) { end_thread(7); }
        void outer(void) { int local = 1; kept = &local; inner(); }
        int main(void) { return *kept; }",
    );
    let thread = rig.spawn("outer", &[]);
    assert_eq!(rig.run_thread(thread, Split::Never).stop, Stop::ThreadEnded);
    assert_eq!(rig.machine.thread_result(thread), Some(7));
    assert!(matches!(rig.run(), Stop::Fault(fault) if fault.kind == FaultKind::Memory));
}

#[test]
fn the_process_outlives_main_until_its_last_thread_ends() {
    let mut rig = Rig::new("void work(void) { echo(0); } int main(void) { end_thread(0); return 1; }");
    let worker = rig.spawn("work", &[]);
    assert_eq!(rig.run(), Stop::ThreadEnded);
    assert_eq!(rig.run_thread(worker, Split::Never).stop, Stop::Exited(0));
}

#[test]
fn returning_from_main_runs_the_exit_handlers() {
    let mut rig = Rig::new(
        "#include <stdlib.h>\nvoid bye(void) { echo(0); } int main(void) { atexit(bye); return 3; }",
    );
    assert_eq!(rig.run(), Stop::Exited(3));
    assert_eq!(rig.host.entries, ["echo 0 in bye"]);
}
