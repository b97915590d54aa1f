//! `run`.

use crate::{Outcome, rdmalab, rdmalab_with};

const HEADERS: &str = "#include <assert.h>\n#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n\
                       #include <time.h>\n#include <unistd.h>\n#include <lab/harness.h>\n";

fn run(source: &str) -> Outcome {
    let source = format!("#include \"all.h\"\n{source}");
    rdmalab_with(&[("all.h", HEADERS.as_bytes()), ("a.c", source.as_bytes())], "run a.c --max-steps 20000000")
}

#[test]
fn a_huge_inline_size_is_refused_and_the_field_is_named() {
    for (option, name) in [("mthca", "mthca0"), ("MLX5", "mlx5_0")] {
        let outcome =
            rdmalab_with(&[("a.c", include_bytes!("huge_inline.c"))], &format!("run a.c --device {option}"));
        assert_eq!((outcome.status, outcome.stdout), (1, format!("asking {name}\n")));
        for words in ["a.c:18:", "EINVAL", "max_inline_data", "no QP: Invalid argument"] {
            assert!(outcome.stderr.contains(words), "{words}: {}", outcome.stderr);
        }
    }
}

#[test]
fn files_options_and_arguments_reach_the_program() {
    let files: &[(&str, &[u8])] = &[
        ("a.c", b"#include <stdio.h>\n#include <b.h>\nint main(int n, char **v) { puts(v[n - 1]); return b() + N; }"),
        ("src/b.c", b"int b(void) { return 40; }"),
        ("inc/b.h", b"int b(void);"),
    ];
    let outcome = rdmalab_with(files, "run a.c src/b.c -Iinc -D N=2 --link roce -- x --y");
    assert_eq!((outcome.status, outcome.stdout.as_str(), outcome.stderr.as_str()), (42, "--y\n", ""));
}

#[test]
fn each_ending_has_its_status() {
    let deadlock = "pthread_mutex_t m; void *f(void *p) { pthread_mutex_lock(&m); return 0; }
        int main(void) { pthread_t t; pthread_mutex_lock(&m); pthread_create(&t, 0, f, 0); pthread_join(t, 0); }";
    for (source, status, words) in [
        ("int main(void) { return }", 125, "a.c:2:24: error"),
        ("int main(void) { popen(\"x\", \"r\"); }", 125, "the lab does not model"),
        ("int main(void) { lab_begin(); }", 125, "the lab does not model"),
        ("int main(void) { assert(1 > 2); }", 134, "1 > 2"),
        ("int main(int n, char **v) { return 1 / (n - 1); }", 136, "a.c:2:"),
        ("int main(void) { char *p = malloc(4); free(p); return *p; }", 139, "free"),
        ("volatile int flag; int main(void) { while (!flag) {} }", 124, "nothing can change what it reads"),
        ("int main(void) { for (unsigned n = 0;; n++) {} }", 124, "main"),
        ("int main(void) { for (;;) sleep(1); }", 124, "has not ended after 20,000,000 steps"),
        (deadlock, 124, "f waits for a mutex, which main holds"),
    ] {
        let outcome = run(source);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""), "{source}: {}", outcome.stderr);
        assert!(outcome.stderr.contains(words), "{source}: {}", outcome.stderr);
    }
    assert_eq!(rdmalab("run gone.c").status, 125);
    assert_eq!(rdmalab("run a.c --device abacus").status, 125);
}

#[test]
fn polling_lets_time_and_the_other_threads_advance() {
    let source = r#"
        volatile int flag;
        void *later(void *p) { sleep(3600); flag = 1; return 0; }
        void *soon(void *p) { usleep(100); flag = 2; return 0; }
        int main(void) {
            pthread_t t;
            time_t start = time(NULL);
            pthread_create(&t, 0, later, 0);
            while (!flag) {}
            printf("%ld\n", time(NULL) - start);
            pthread_create(&t, 0, soon, 0);
            long rounds = 0;
            while (flag != 2) rounds++;
            while (time(NULL) < start + 3602) {}
            while (rand() % 100000) {}
            printf("%d\n", rounds > 0);
        }"#;
    let outcome = run(source);
    assert_eq!((outcome.status, outcome.stdout.as_str(), outcome.stderr.as_str()), (0, "3600\n1\n", ""));
}

#[test]
fn undefined_arithmetic_is_noted_once_and_the_run_goes_on() {
    let outcome = run("int main(void) { for (int n = 32; n < 35; n++) printf(\"%d\", 1 << n); }");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (0, "124"));
    assert_eq!(outcome.stderr.matches("warning:").count(), 1, "{}", outcome.stderr);
}

#[test]
fn a_program_can_come_through_a_pipe() {
    let script = r#"printf '#include <stdio.h>\nint main(void) { printf("%%d\\n", N); }' |
        "$0" run --host 'a=/dev/stdin -DN=1' --host 'b=/dev/stdin -DN=2'"#;
    let mut shell = std::process::Command::new("sh");
    let outcome = crate::outcome_of(
        shell.args(["-c", script, env!("CARGO_BIN_EXE_rdmalab")]),
        tempfile::tempdir().unwrap(),
    );
    assert_eq!((outcome.status, outcome.stdout.as_str()), (0, "a: 1\nb: 2\n"), "{}", outcome.stderr);
}
