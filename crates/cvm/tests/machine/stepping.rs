//! Where a run pauses, and what its fuel buys.

use cvm::{Pace, Stop};

use crate::rig::{MAIN, Rig};

fn lines(source: &str) -> Vec<u32> {
    let mut rig = Rig::new(source);
    let mut lines = vec![rig.line()];
    while rig.step().stop == Stop::Statement {
        lines.push(rig.line());
    }
    lines
}

#[test]
fn a_debugger_stops_on_each_statement_and_each_turn_of_a_loop() {
    let source = "int main(void) {
        int idle, array[4];
        int sum = 0;
        for (int i = 0; i < 2; i++)
            sum += i;
        if (sum)
            sum = 0;
        else
            sum = 9;
        return sum;
    }";
    assert_eq!(lines(source), [3, 4, 5, 4, 5, 4, 6, 7, 10]);
}

#[test]
fn returning_into_the_middle_of_a_statement_does_not_pause() {
    let source = "int one(void) { return 1; }
    int main(void) {
        int two = one() + one();
        return two;
    }";
    assert_eq!(lines(source), [3, 1, 1, 4]);
}

#[test]
fn statements_of_other_files_cost_fuel_but_do_not_pause() {
    let mut rig = Rig::new("int g; int main(void) { unwrap(&g); return 0; }");
    let ran = rig.step();
    assert_eq!((ran.stop, ran.statements), (Stop::Statement, 3));
    assert_eq!(rig.stack(MAIN), ["main: return 0"]);
}

#[test]
fn fuel_is_exact_and_a_run_resumes_where_it_stopped() {
    let mut rig = Rig::new("int main(void) { int a = 1; a += 2; a *= 3; return a; }");
    for (fuel, next) in [(0, "main: int a = 1"), (2, "main: a *= 3"), (1, "main: return a")] {
        let ran = rig.machine.run(MAIN, &mut rig.host, Pace::fuel(fuel));
        assert_eq!((ran.stop, ran.statements), (Stop::OutOfFuel, fuel));
        assert!(next.ends_with(rig.stack(MAIN)[0].trim_start_matches("main: ")), "{:?}", rig.stack(MAIN));
    }
    assert_eq!(rig.machine.run(MAIN, &mut rig.host, Pace::fuel(1)).stop, Stop::Exited(9));
    assert!(rig.machine.has_ended(MAIN));
    assert_eq!(rig.run(), Stop::Exited(9));
}

#[test]
fn every_endless_loop_uses_up_its_fuel() {
    for body in ["for (;;);", "while (1) {}", "do; while (1);", "l: goto l;", "void *p = &&l; l: goto *p;"] {
        let mut rig = Rig::new(&format!("int main(void) {{ {body} }}"));
        let ran = rig.machine.run(MAIN, &mut rig.host, Pace::fuel(100));
        assert_eq!((ran.stop, ran.statements), (Stop::OutOfFuel, 100), "{body}");
    }
}

#[test]
fn outer_frames_show_their_calls() {
    let mut rig = Rig::new("int f(int n) { return n; } int main(void) { return 1 + f(2); }");
    rig.step();
    assert_eq!(rig.stack(MAIN), ["f: return n", "main: f(2)"]);
}

#[test]
fn a_new_thread_rests_on_its_first_statement_and_ends_only_when_run() {
    let mut rig = Rig::new(
        "long twice(long n) { long a[2]; { long *p = &n; return *p * 2; } }
        void nothing(void) {}
        int main(void) { for (;;); }",
    );
    let (twice, nothing) = (rig.spawn("twice", &[21]), rig.spawn("nothing", &[]));
    assert!(rig.stack(twice)[0].ends_with("p = &n"), "{:?}", rig.stack(twice));
    assert_eq!(rig.machine.thread_entry(twice), "twice");
    for thread in [twice, nothing] {
        assert!(rig.machine.can_run(thread));
        assert_eq!(rig.machine.run(thread, &mut rig.host, Pace::fuel(9)).stop, Stop::ThreadEnded);
        assert!(rig.machine.frames(thread).is_empty() && !rig.machine.can_run(thread));
    }
    assert_eq!(rig.machine.thread_result(twice), Some(42));
}

#[test]
fn a_clone_has_a_future_of_its_own() {
    let mut rig = Rig::new("int g; int main(void) { int l = 1; g++; l++; return g * 10 + l; }");
    rig.step();
    let mut copy = rig.clone();
    assert_eq!(rig.run(), Stop::Exited(12));
    assert_eq!(copy.run(), Stop::Exited(12));
}
