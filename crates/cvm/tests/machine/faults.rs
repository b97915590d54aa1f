//! What the machine stops a program for, and what it lets pass.

use cvm::{Fault, FaultKind, Stop};

use crate::rig::{MAIN, Rig};

const PRELUDE: &str = "#include <alloca.h>
    #include <stdarg.h>
    #include <stdlib.h>
    struct pair { int a, b; };
    int zero, *kept;\n";

fn program(functions: &str, body: &str) -> Rig {
    Rig::new(&format!("{PRELUDE}{functions}\nint main(void) {{ {body} }}"))
}

#[track_caller]
fn fault_of(rig: &mut Rig) -> Fault {
    match rig.run() {
        Stop::Fault(fault) => fault,
        other => panic!("expected a fault, not {other:?}"),
    }
}

/// Each case is other functions, the body of `main`, and words of the message.
#[track_caller]
fn check(kind: FaultKind, cases: &[(&str, &str, &str)]) {
    for (functions, body, words) in cases {
        let Stop::Fault(fault) = program(functions, body).run() else { panic!("no fault in {body}") };
        assert!(fault.kind == kind && fault.message.contains(words), "{body}: {fault:?}");
    }
}

#[test]
fn an_uninitialised_value_is_named_when_it_decides_something() {
    check(
        FaultKind::Uninitialised,
        &[
            ("", "int x; if (x) return 1;", "this test depends on 'x', which was never set"),
            ("", "int x; int y = x * 2 + 1; switch (y) { case 1: return 1; }", "'x'"),
            ("", "int *p; return *p;", "this address depends on 'p'"),
            ("", "int i, a[2] = {0}; a[i] = 1;", "this address depends on 'i'"),
            ("", "void (*f)(void); f();", "the function to call depends on 'f'"),
            ("", "int x; echo(x);", "argument 1 of echo depends on 'x'"),
            ("", "int x; return 1 / x;", "this divisor depends on 'x'"),
            ("", "double d; return d > 0 ? 1 : 2;", "'d'"),
            ("", "struct pair p, q; p.a = 1; q = p; while (q.b);", "'q.b', which was never set"),
            ("", "int x, *p = malloc(4); *p = x; return *p && zero;", "'*p'"),
            ("int same(int n) { return n; }", "int x; if (same(x)) return 1;", "'x'"),
            (
                "int lazy(void) { if (zero) return 1; }",
                "if (lazy()) return 1;",
                "'lazy', which returned no value",
            ),
            ("", "for (int i = 0; i < 2; i++) { int x; if (i && x) break; x = 0; }", "'x'"),
            ("", "again:; int a[1]; if (zero++) return a[0] && zero; a[0] = 1; goto again;", "'a[0]'"),
            ("", "goto in; int x = 1; in: if (x) return 1;", "never set"),
        ],
    );
}

#[test]
fn an_uninitialised_value_may_be_carried_around() {
    let body = "int x, y = x + 1; struct pair p, q = p; ignore(y); lazy();
        struct { unsigned a : 3, b : 3; } bits; bits.a = 5; return bits.a == 5 ? 0 : 1;";
    assert_eq!(program("void ignore(int n) {} int lazy(void) {}", body).run(), Stop::Exited(0));
}

#[test]
fn a_local_dies_however_its_scope_is_left() {
    let dead = "dead stack frame";
    check(
        FaultKind::Memory,
        &[
            ("", "{ int x = 1; kept = &x; } return *kept;", dead),
            ("", "for (;;) { int x = 1; kept = &x; break; } return *kept;", dead),
            ("", "{ int x = 1; kept = &x; goto out; } out: return *kept;", dead),
            ("", "{ int a[zero + 2]; kept = a; } *kept = 1;", dead),
            ("void f(int n) { kept = &n; }", "f(1); return *kept;", dead),
            ("void f(void) { kept = alloca(4); }", "f(); *kept = 1;", dead),
        ],
    );
}

#[test]
fn a_local_lives_however_its_scope_is_entered() {
    let body = "int sum = 0; goto in;
        { int a[1]; { int b[1]; in: a[0] = b[0] = 1; sum += a[0] + b[0]; } }
        switch (sum) { int c[1]; case 2: c[0] = 3; sum += c[0]; }
        { kept = alloca(4); } *kept = 4; return sum + *kept;";
    assert_eq!(program("", body).run(), Stop::Exited(9));
}

#[test]
fn a_memory_fault_names_its_expression() {
    let sum = "int sum(int n, ...) { va_list v; va_start(v, n); while (n--) va_arg(v, int); return 0; }";
    check(
        FaultKind::Memory,
        &[
            ("", "struct pair *p = NULL; return p->b;", "in 'p->b'"),
            ("", "int a[2], i = 2; a[i] = 0;", "in 'a[i]'"),
            ("", "int *p = malloc(4); free(p); *p = 1;", "in '*p'"),
            ("", "int a[zero - 1];", "negative size"),
            (sum, "sum(2, 1);", "more arguments than were passed"),
            (sum, "sum(1);", "more arguments than were passed"),
        ],
    );
}

#[test]
fn a_bad_call_is_a_fault() {
    let f = "int f(int a, int b) { return a + b; } struct pair g(void) { return (struct pair){1, 2}; }";
    check(
        FaultKind::Memory,
        &[
            (f, "void (*p)(void) = NULL; p();", "call through NULL"),
            (f, "((void (*)(void))&zero)();", "not a function"),
            (f, "((void (*)(void))((char *)f + 1))();", "not a function"),
            (f, "((int (*)(int))f)(1);", "'f' takes 2 arguments but was given 1"),
            (f, "((int (*)(int, double))f)(1, 2);", "as argument 2 but was given a double"),
            (f, "((struct pair (*)(int, int))f)(1, 2);", "expects a struct of 8 bytes"),
            (f, "((int (*)(void))g)();", "'g' returns a struct of 8 bytes"),
            (f, "((int (*)(void))echo)();", "'echo' needs argument 1"),
            (f, "call_twice((int (*)(int))f, 1);", "'f' takes 2 arguments"),
        ],
    );
    let harmless = "return ((char (*)(long, long, long))f)(1L << 32 | 255, 2, 3);";
    assert_eq!(program(f, harmless).run(), Stop::Exited(1));
}

#[test]
fn division_traps_as_it_does_on_x86() {
    check(
        FaultKind::Arithmetic,
        &[
            ("", "return 7 / zero;", "division by zero: 7 / 0"),
            ("", "return 7ul % zero;", "division by zero: 7 % 0"),
            ("", "return (-2147483647 - 1) / (zero - 1);", "-2147483648 / -1"),
            ("", "return (-0x7fffffffffffffff - 1) % (zero - 1);", "does not fit in a long"),
        ],
    );
}

#[test]
fn the_stack_has_limits() {
    check(
        FaultKind::Limit,
        &[
            ("void f(void) { f(); }", "f();", "calling 'f' with 100000 calls in progress"),
            ("int f(int n) { return call_twice(f, n); }", "f(0);", "100000 calls in progress"),
            ("void f(void) { char big[1 << 20]; f(); }", "f();", "'big' needs 1048576 bytes"),
            ("", "char a[zero + (1L << 40)];", "'a' needs 1099511627776 bytes"),
            ("", "alloca(-1);", "stack overflow"),
        ],
    );
    let returns_its_stack =
        "for (int i = 0; i < 99; i++) { char a[zero + (1 << 20)]; f(); } return deep(50000);";
    let functions = "void f(void) { alloca(1 << 20); } int deep(int n) { return n ? deep(n - 1) : 0; }";
    assert_eq!(program(functions, returns_its_stack).run(), Stop::Exited(0));
}

#[test]
fn running_on_after_a_stack_overflow_does_not_panic() {
    let f = "void f(char *p, char *q) { char **r = &q; }";
    let mut rig = program(f, "char full[(8 << 20) - 4]; f(NULL, malloc(16 << 20));");
    assert_eq!(fault_of(&mut rig).kind, FaultKind::Limit);
    assert!(matches!(rig.run(), Stop::Fault(_) | Stop::Exited(_)));
}

#[test]
fn threads_have_a_limit() {
    let mut rig = program("void f(void) {}", "");
    let address = rig.machine.program().function_address("f").expect("it is defined");
    let fault = (0..5000).find_map(|_| rig.machine.spawn(address, &[]).err()).expect("one is refused");
    assert_eq!((fault.kind, rig.machine.thread_count()), (FaultKind::Limit, 4096));
}

#[test]
fn a_fault_points_into_the_program_and_leaves_its_frames() {
    let mut rig = program("int f(void) { return unwrap(kept); }", "return f();");
    let fault = fault_of(&mut rig);
    assert_eq!(fault.span.map(|span| rig.text(span)).as_deref(), Some("unwrap(kept)"));
    assert_eq!(rig.stack(MAIN), ["unwrap: *p", "f: unwrap(kept)", "main: f()"]);
    assert_eq!(fault_of(&mut rig), fault);
}
