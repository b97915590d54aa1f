//! Runs that stop before a second shared operation.

use std::collections::BTreeSet;

use cvm::{Split, Stop, ThreadId};

use crate::rig::{MAIN, Rig};

/// The source of each operation that a run stopped before. The last stop, before `exit`, is left out.
fn stops(source: &str, split: Split) -> Vec<String> {
    let mut rig = Rig::new(source);
    let mut stops = Vec::new();
    while rig.run_thread(MAIN, split).stop == Stop::Shared {
        stops.extend(rig.machine.frames(MAIN).first().map(|frame| rig.text(frame.span)));
    }
    stops
}

#[test]
fn each_access_to_a_global_and_each_native_call_is_shared() {
    let source = "int a, b, c; struct { int x, f : 3; } s, t;
        int main(void) { a = b; c++; echo(1); s = t; t.f = 1; }";
    assert_eq!(stops(source, Split::Always), ["a", "c", "c", "echo(1)", "s = t", "t.f"]);
}

#[test]
fn private_locals_and_constants_are_not_shared() {
    let source = "int g; const int table[] = {1, 2};
        struct pair { int a, b; };
        int sum(struct pair p) { return p.a + p.b; }
        int main(void) {
            g = 1;
            int array[4] = {0}, i = 1;
            const char *text = \"text\";
            struct pair pair = {1, 2}, copy = pair;
            array[i] = table[i] + text[i] + sum(copy);
        }";
    assert_eq!(stops(source, Split::Always), [""; 0]);
}

#[test]
fn a_local_is_shared_once_its_address_may_escape() {
    let source = "int *g; int main(void) { int x = 0; g = &x; x = 1; }";
    assert_eq!(stops(source, Split::Always), ["x"]);
}

#[test]
fn after_sync_splits_only_after_a_synchronising_native() {
    let source = "#include <stdlib.h>
        int a, b, c;
        int main(void) { a = 1; b = abs(a); echo(0); c = 1; a = 2; }";
    assert_eq!(stops(source, Split::AfterSync), ["c"]);
    assert_eq!(stops(source, Split::Never), [""; 0]);
}

#[test]
fn touching_shared_memory_is_reported() {
    let mut rig =
        Rig::new("int g; void own(void) { int l = 1; l++; } void all(void) { g = 1; } int main(void) {}");
    for (function, split, touched) in
        [("own", Split::Always, false), ("all", Split::AfterSync, true), ("all", Split::Never, false)]
    {
        let thread = rig.spawn(function, &[]);
        assert_eq!(rig.run_thread(thread, split).touched_shared, touched, "{function} {split:?}");
    }
}

/// The values that `counter` can end with when two threads each run `increment`.
fn outcomes(declaration: &str, increment: &str) -> BTreeSet<i32> {
    let source =
        format!("{declaration}; void work(void) {{ {increment}; }} int main(void) {{ return counter; }}");
    let mut rig = Rig::new(&source);
    let workers: [ThreadId; 2] = [rig.spawn("work", &[]), rig.spawn("work", &[])];
    let (mut pending, mut outcomes) = (vec![rig], BTreeSet::new());
    while let Some(mut rig) = pending.pop() {
        for worker in workers.into_iter().filter(|&worker| rig.machine.can_run(worker)) {
            let mut next = rig.clone();
            next.run_thread(worker, Split::Always);
            pending.push(next);
        }
        if workers.iter().all(|&worker| rig.machine.has_ended(worker)) {
            let Stop::Exited(counter) = rig.run() else { panic!("main returns") };
            outcomes.insert(counter);
        }
    }
    outcomes
}

#[test]
fn a_plain_increment_can_be_lost_and_an_atomic_one_cannot() {
    assert_eq!(outcomes("int counter", "counter++"), BTreeSet::from([1, 2]));
    assert_eq!(outcomes("_Atomic int counter", "counter++"), BTreeSet::from([2]));
    assert_eq!(outcomes("int counter", "__sync_fetch_and_add(&counter, 1)"), BTreeSet::from([2]));
    let swap = "int old; do old = counter; while (!__sync_bool_compare_and_swap(&counter, old, old + 1))";
    assert_eq!(outcomes("int counter", swap), BTreeSet::from([2]));
    assert_eq!(outcomes("_Thread_local int counter = 5", "counter++"), BTreeSet::from([5]));
}

#[test]
fn a_run_of_one_instruction_stops_between_private_accesses_too() {
    let mut rig =
        Rig::new("int main(void) { int a[3]; a[0] = 1, a[1] = 2, a[2] = 4; return a[0] + a[1] + a[2]; }");
    let mut versions = BTreeSet::new();
    let stop = loop {
        match rig.machine.run_instructions(MAIN, &mut rig.host, 1).stop {
            Stop::OutOfFuel => versions.insert(rig.machine.memory().version()),
            stop => break stop,
        };
    };
    assert_eq!(stop, Stop::Exited(7));
    assert!(versions.len() > 3, "each store is seen by itself");
}
