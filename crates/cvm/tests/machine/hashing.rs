//! States with the same future hash alike, and others do not.

use std::collections::BTreeSet;

use cvm::{Split, Stop};

use crate::rig::{MAIN, Rig};

fn states_in_200_steps(source: &str) -> usize {
    let mut rig = Rig::new(source);
    let hashes = (0..200).map(|_| {
        assert_eq!(rig.step().stop, Stop::Statement);
        rig.hash()
    });
    hashes.collect::<BTreeSet<u64>>().len()
}

#[test]
fn a_spin_loop_comes_back_to_its_state() {
    assert_eq!(states_in_200_steps("int flag; int main(void) { while (!flag); }"), 1);
    let with_frames =
        "int poll(void) { int done = 0; return unwrap(&done); } int main(void) { while (!poll()); }";
    assert!(states_in_200_steps(with_frames) < 12);
}

#[test]
fn a_loop_that_counts_never_does() {
    assert_eq!(states_in_200_steps("int main(void) { for (int i = 0; i < 999; i++); }"), 200);
    assert_eq!(states_in_200_steps("int i; int main(void) { while (++i); }"), 200);
}

/// Whether threads that start `f` with 1 and with 2 hash alike once they yield.
fn merges(functions: &str) -> bool {
    let start = Rig::new(&format!("{functions} int main(void) {{}}"));
    let [one, two] = [1, 2].map(|argument| {
        let mut rig = start.clone();
        let thread = rig.spawn("f", &[argument]);
        assert_eq!(rig.run_thread(thread, Split::Never).stop, Stop::Yielded);
        rig.hash()
    });
    one == two
}

#[test]
fn dead_variables_are_left_out() {
    assert!(merges("int f(int n) { yield_times(1); return 0; }"));
    assert!(merges("int f(int n) { n = yield_times(1); return n; }"));
    assert!(merges("int f(int n) { int odd = n * 2 & 1; yield_times(1); n = 5; return n + odd; }"));
    assert!(merges("int f(int n) { { int gone[1] = {n}; } return yield_times(1); }"));
}

#[test]
fn whatever_may_still_be_read_is_kept() {
    for functions in [
        "int f(int n) { yield_times(1); return n; }",
        "int f(int n) { return yield_times(n); }",
        "int f(int n) { return n * 2 + yield_times(1); }",
        "int g; int f(int n) { for (;;) { if (g) return n; yield_times(1); } }",
        "int g; int f(int n) { yield_times(1); switch (g) { case 4: return n; } return 0; }",
        "int g; int f(int n) { yield_times(1); if (g) n = 0; return n; }",
        "int f(int n) { int a[1] = {n}; yield_times(1); return a[0]; }",
        "int f(int n) { int m; if (n == 1) m = 0; yield_times(1); return m; }",
        "void inner(void) { yield_times(1); } int f(int n) { inner(); return n; }",
    ] {
        assert!(!merges(functions), "{functions}");
    }
}

#[test]
fn a_dead_variable_is_still_there_for_the_debugger() {
    let mut rig = Rig::new("int main(void) { int dead = 42; return 0; }");
    rig.step();
    rig.hash();
    assert_eq!(rig.machine.variables(MAIN, 0)[0].value, "42");
}

#[test]
fn independent_steps_commute() {
    let mut start = Rig::new(
        "int a, b; void f(void) { int l[2] = {1}; a = l[0]; } void g(void) { int l[3] = {2}; b = l[0]; } int main(void) {}",
    );
    let (f, g) = (start.spawn("f", &[]), start.spawn("g", &[]));
    let [one, other] = [[f, g], [g, f]].map(|order| {
        let mut rig = start.clone();
        for thread in order {
            rig.run_thread(thread, Split::Never);
        }
        rig.hash()
    });
    assert_eq!(one, other);
    assert_ne!(one, start.hash());
}
