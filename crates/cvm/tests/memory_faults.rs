//! Each memory bug is reported on its own line, with its kind, its message and the places that explain it.
//!
//! In a program, `// fault` marks the line of the fault, and `// allocated here` and the like mark its notes.

mod support;

use cvm::FaultKind::{self, Limit, Memory, Uninitialised};
use support::End;

const HEADERS: &str =
    "#include <errno.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

#[track_caller]
fn check(kind: FaultKind, message: &str, program: &str) {
    let source = format!("{HEADERS}{program}");
    let outcome = support::run(&source);
    let fault = outcome.fault();
    assert!(fault.kind == kind && fault.message.contains(message), "{fault:?}");
    let line_of = |span| outcome.machine.program().sources().locate(span).line;
    let mut found: Vec<(u32, &str)> =
        fault.notes.iter().map(|(span, text)| (line_of(*span), text.as_str())).collect();
    found.push((line_of(fault.span.unwrap()), "fault"));
    let marks: Vec<_> = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("// ")?.1)))
        .collect();
    assert!(
        !marks.is_empty() && marks.iter().all(|mark| found.contains(mark)),
        "{marks:?} against {found:?}"
    );
}

/// Checks the body of `main`.
#[track_caller]
fn check_body(kind: FaultKind, message: &str, body: &str) {
    check(kind, message, &format!("int main(void) {{\n{body}\n}}"));
}

#[test]
fn null_and_wild_pointers() {
    check_body(Memory, "null pointer: write of 4 bytes through NULL", "int *p = 0;\n*p = 1; // fault");
    check_body(
        Memory,
        "null pointer: read of 8 bytes at offset 8 from NULL",
        "struct { long a, b; } *p = 0;\nreturn p->b; // fault",
    );
    check_body(Memory, "not inside any object", "char *p = (char *)0x123456789ab;\nreturn *p; // fault");
    check_body(
        Memory,
        "cut down to 32 bits",
        "uint32_t low = (uintptr_t)malloc(4);\n*(int *)(uintptr_t)low = 1; // fault",
    );
    check_body(Memory, "the address of code", "return *(char *)main; // fault");
    check_body(Memory, "null pointer", "char *p = 0;\nreturn strlen(p); // fault");
    check_body(Memory, "fprintf() was given NULL as its stream", "FILE *f = 0;\nfprintf(f, \"x\"); // fault");
}

#[test]
fn out_of_bounds() {
    check_body(
        Memory,
        "out of bounds: write of 4 bytes at offset 16 of 'a' (16 bytes)",
        "int a[4]; // declared here\nfor (int i = 0; i <= 4; i++)\n a[i] = i; // fault",
    );
    check_body(
        Memory,
        "out of bounds: read of 1 byte at offset -1 of a heap block of 10 bytes",
        "char *p = calloc(10, 1); // allocated here\nreturn p[-1]; // fault",
    );
    check(
        Memory,
        "at offset 400000 of 'table' (400000 bytes)",
        "int table[100000]; // declared here\nint main(void) {\nint i = 100000;\nreturn table[i]; // fault\n}",
    );
    check_body(
        Memory,
        "write of 8 bytes at offset 0 of a heap block of 4 bytes",
        "long *p = malloc(4);\n*p = 0; // fault",
    );
    check_body(Memory, "a heap block of 0 bytes", "char *p = malloc(0);\n*p = 0; // fault");
}

#[test]
fn an_overrun_stays_an_overrun_after_earlier_calls() {
    let program = "int get(int i) {\nint a[4] = {0};\nreturn a[i]; // fault\n}\nint main(void) { get(0); get(1); return get(4); }";
    check(Memory, "out of bounds: read of 4 bytes at offset 16 of 'a'", program);
}

#[test]
fn a_far_overrun_names_the_object_nearby() {
    for index in [1000, 5000, 10_000, 1_000_000] {
        let program = format!(
            "int get(int i) {{\nint a[4] = {{0}}; // declared here\nreturn a[i]; // fault\n}}\n\
             int main(void) {{ get(0); get(1); return get({index}); }}"
        );
        check(Memory, &format!("at offset {} of 'a'", 4 * index), &program);
    }
}

#[test]
fn library_functions_are_checked_too() {
    check_body(
        Memory,
        "write of 6 bytes at offset 0 of 'to' (5 bytes)",
        "char to[5];\nstrcpy(to, \"hello\"); // fault",
    );
    check_body(Memory, "write of 7 bytes", "char to[4];\nsprintf(to, \"%d\", 123456); // fault");
    check_body(Memory, "write of 9 bytes", "char *p = malloc(8);\nmemset(p, 0, 9); // fault");
    check_body(Memory, "read of 9 bytes", "char a[8] = {0}, b[16];\nmemcpy(b, a, 9); // fault");
    check_body(Memory, "no terminator", "char s[2] = {'a', 'b'};\nputs(s); // fault");
    check_body(Memory, "write of 6 bytes", "char s[3];\nsscanf(\"hello\", \"%s\", s); // fault");
}

#[test]
fn use_after_free() {
    check_body(
        Memory,
        "use after free: read of 4 bytes at offset 4 of a heap block of 8 bytes",
        "int *p = calloc(2, 4); // allocated here\nfree(p); // freed here\nint *q = malloc(8);\nreturn p[1]; // fault",
    );
    check_body(
        Memory,
        "use after free",
        "char *p = malloc(8);\nchar *q = realloc(p, 9); // freed here\n*p = 0; // fault",
    );
    check_body(
        Memory,
        "use after free",
        "char *p = malloc(8);\nfree(p);\nfor (int i = 0; i < 5000; i++) free(malloc(8));\n*p = 0; // fault",
    );
}

#[test]
fn bad_frees() {
    check_body(
        Memory,
        "double free: a heap block of 8 bytes",
        "char *p = malloc(8); // allocated here\nfree(p); // freed here\nfree(p); // fault",
    );
    check_body(
        Memory,
        "invalid free: the pointer is at offset 1",
        "char *p = malloc(8);\nfree(p + 1); // fault",
    );
    check_body(Memory, "invalid free: 'x' (4 bytes) did not come from malloc", "int x;\nfree(&x); // fault");
    check_body(Memory, "invalid free: a string literal", "realloc(\"text\", 9); // fault");
}

#[test]
fn dead_stack_frames() {
    check(
        Memory,
        "dead stack frame: read of 4 bytes at offset 0 of 'x' (4 bytes)",
        "int *leak(void) {\nint x = 1; // declared here\nint *p = &x;\nreturn p;\n}\n\
         int use(int *p) {\nint mine[1] = {2};\nreturn *p + mine[0]; // fault\n}\n\
         int main(void) { return use(leak()); }",
    );
    check(
        Memory,
        "dead stack frame",
        "int *last;\nvoid f(void) {\nint x = 1;\nif (last) *last = 2; // fault\nlast = &x;\n}\nint main(void) { f(); f(); }",
    );
}

#[test]
fn read_only_memory() {
    check_body(
        Memory,
        "read-only memory: write of 1 byte at offset 1 of a string literal of 4 bytes",
        "char *s = \"abc\";\ns[1] = 0; // fault",
    );
    check_body(Memory, "read-only memory", "static const int limit = 1;\n*(int *)&limit = 2; // fault");
    check_body(Memory, "read-only memory", "strtok(\"a b\", \" \"); // fault");
}

#[test]
fn uninitialised_bytes_travel_with_copies() {
    check_body(
        Uninitialised,
        "uninitialised",
        "int *p = malloc(8), q[2];\np[0] = 0;\nmemcpy(q, p, 8);\nif (q[0]) return 1;\nif (q[1]) return 2; // fault",
    );
    check_body(
        Uninitialised,
        "offset 1 of a heap block of 4 bytes was never set",
        "char *s = malloc(4); // allocated here\ns[0] = 'a';\nreturn strlen(s); // fault",
    );
    check_body(
        Uninitialised,
        "offset 4",
        "char *p = realloc(calloc(4, 1), 8);\nreturn memcmp(p, p, 8); // fault",
    );
}

#[test]
fn touched_memory_has_a_limit() {
    check_body(
        Limit,
        "256 MiB",
        "char *p = malloc(1L << 30);\nfor (long i = 0;; i += 4096)\n p[i] = 1; // fault",
    );
    // A page of equal bytes takes no room, but the way to it does.
    check_body(
        Limit,
        "256 MiB",
        "for (int i = 0; i < 9; i++) {\nchar *p = malloc(16L << 30);\n\
         for (long at = 0; at < 16L << 30; at += 256 << 10)\n memset(p + at, 1, 4096); // fault\n}",
    );
}

#[test]
fn huge_and_repeated_allocations_are_not_faults() {
    let program = "int main(void) {
        for (int i = 0; i < 3000; i++) {
            char *p = calloc(1UL << 31, 1);
            memset(p + 1, 7, 1 << 30);
            if (p[0] != 0 || p[1 << 30] != 7) return 1;
            free(p);
        }
        if (malloc(-1) || errno != ENOMEM || calloc(1UL << 40, 1UL << 40)) return 2;
        int *kept = malloc(4);
        uint64_t number = (uintptr_t)kept;
        *(int *)number = 42;
        return *kept;
    }";
    let outcome = support::run(&format!("{HEADERS}{program}"));
    assert_eq!(outcome.end, End::Exited(42));
    assert_eq!(outcome.machine.memory().heap_blocks().map(|block| block.size).collect::<Vec<_>>(), [4]);
}
