//! What the programs in `tests/c` cannot compare with gcc: input, simulated time, misuse and limits.

mod support;

use cvm::{Event, FaultKind};
use support::{End, Outcome, TestHost};

const HEADERS: [&str; 10] =
    ["assert", "errno", "limits", "pthread", "semaphore", "stdio", "stdlib", "string", "time", "unistd"];

fn program(text: &str) -> String {
    HEADERS.iter().map(|name| format!("#include <{name}.h>\n")).chain([text.to_owned()]).collect()
}

fn run_main(body: &str, input: &str) -> Outcome {
    let machine = support::start(&program(&format!("int main(void) {{ {body} }}")));
    support::finish(machine, TestHost { stdin: input.bytes().collect(), ..TestHost::default() })
}

#[track_caller]
fn check_output(body: &str, input: &str, expected: &str) {
    let outcome = run_main(body, input);
    assert_eq!((outcome.end, outcome.stdout.as_str()), (End::Exited(0), expected));
}

#[track_caller]
fn check_fault(body: &str, kind: FaultKind, message: &str) {
    let outcome = run_main(body, "");
    assert!(
        outcome.fault().kind == kind && outcome.fault().message.contains(message),
        "{:?}",
        outcome.fault()
    );
}

#[test]
fn every_header_compiles_alone_and_with_the_others() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("include");
    let mut includes = Vec::new();
    for folder in ["", "arpa/", "linux/", "net/", "netinet/", "sys/"] {
        let names = std::fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        let names = names.map(|name| name.into_string().unwrap()).filter(|name| name.ends_with(".h"));
        includes.extend(names.map(|name| format!("#include <{folder}{name}>\n")));
    }
    assert!(includes.len() > 30);
    includes.sort();
    includes.push(includes.concat());
    for include in includes {
        // Programs define these names themselves.
        let source = format!("{include}int min, max, htonll, ntohll;\nint main(void) {{ return 0; }}");
        let program = support::compile(&source).unwrap_or_else(|errors| panic!("{}", support::show(&errors)));
        assert_eq!(support::show(program.warnings()), "");
    }
}

#[test]
fn the_readers_of_standard_input_share_it() {
    let body = r#"int n; char word[8], line[6], *rest = NULL; size_t size = 0;
        printf("%d ", scanf("%d %7s", &n, word));
        ungetc(getchar() + 1, stdin);
        printf("%d %s %d ", n, word, getc(stdin));
        printf("[%s]", fgets(line, sizeof line, stdin));
        while (getline(&rest, &size, stdin) > 0) printf("<%s>", rest);
        printf("%d %d %d", feof(stdin), getchar(), scanf("%d", &n));"#;
    check_output(body, " 12\nab\nlong line\nlast", "2 12 ab 11 [long ]<line\n><last>1 -1 -1");
    check_output(
        "char b[8]; write(1, b, read(0, b, 3)); fwrite(b, 1, fread(b, 1, 8, stdin), stdout);",
        "abcde",
        "abcde",
    );
}

#[test]
fn errors_go_to_standard_error() {
    let outcome = run_main(r#"errno = ENOENT; perror("open"); fprintf(stderr, "%m"); write(2, "!", 1);"#, "");
    assert_eq!(outcome.stderr, "open: No such file or directory\nNo such file or directory!");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn sleeps_pass_simulated_time() {
    let body = r#"time_t start = time(NULL); struct timespec day = {86400, 0};
        sleep(100); usleep(2000000); nanosleep(&day, NULL);
        printf("%ld", time(NULL) - start);"#;
    check_output(body, "", "86502");
}

#[test]
fn failures_name_their_cause() {
    check_fault("int n = 1; assert(n == 2);", FaultKind::Assertion, "assertion failed: n == 2");
    check_fault("abort();", FaultKind::Abort, "abort()");
    check_fault("div(1, 0);", FaultKind::Arithmetic, "division by zero");
    check_fault(r#"printf("%d %d", 1);"#, FaultKind::Memory, "needs argument 3");
}

#[test]
fn what_is_not_modelled_stops_only_when_called() {
    check_output(r#"if (getpid() == 0) popen("a", "r"); puts("fine");"#, "", "fine\n");
    check_fault(r#"popen("a", "r");"#, FaultKind::Unmodelled, "the lab does not model popen");
}

#[test]
fn huge_widths_do_bounded_work() {
    let body = r#"char b[4];
        printf("%d ", snprintf(b, sizeof b, "%2000000000d", 1));
        printf("%d %s ", snprintf(b, sizeof b, "%.2000000000f", 0.5), b);
        printf("%d ", printf("%*d%*d", INT_MAX, 1, INT_MIN, 2));
        printf("%d", errno == EOVERFLOW);"#;
    check_output(body, "", "2000000000 2000000002 0.5 -1 1");
    check_fault(r#"printf("%2000000000d", 1);"#, FaultKind::Limit, "16 MiB");
    check_fault("char *p = calloc(1 << 30, 1); fwrite(p, 1, 1 << 30, stdout);", FaultKind::Limit, "16 MiB");
    check_fault("char *p = calloc(1 << 30, 1); qsort(p, 1 << 30, 1, NULL);", FaultKind::Limit, "qsort");
}

#[test]
fn a_comparison_that_returns_no_value_is_a_fault() {
    for call in ["qsort(v, 2, 4, order)", "bsearch(v, v, 2, 4, order)"] {
        let source = format!(
            "#include <stdlib.h>\nint order(const void *a, const void *b) {{ }}\n\
             int main(void) {{ int v[] = {{2, 1}}; {call}; }}"
        );
        let outcome = support::run(&source);
        assert!(
            outcome.fault().message.contains("'order', which returned no value"),
            "{:?}",
            outcome.fault()
        );
    }
}

#[test]
fn an_overlapping_memcpy_is_noted_once() {
    let outcome = run_main("char b[8] = {0}; for (int i = 0; i < 3; i++) memcpy(b, b + 1, 4);", "");
    assert!(matches!(&outcome.events[..], [Event::Note { message, .. }] if message.contains("overlap")));
}

#[test]
fn unlocking_a_lock_that_is_not_held_is_reported() {
    let mutex = "pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; pthread_cond_t c = PTHREAD_COND_INITIALIZER;";
    let unheld = |body: &str, message| check_fault(&format!("{mutex} {body}"), FaultKind::Assertion, message);
    unheld("pthread_mutex_unlock(&m);", "pthread_mutex_unlock() unlocks a mutex that is not locked");
    unheld("pthread_cond_wait(&c, &m);", "pthread_cond_wait() unlocks a mutex that is not locked");
    unheld(
        "pthread_rwlock_t l = PTHREAD_RWLOCK_INITIALIZER; pthread_rwlock_unlock(&l);",
        "a read-write lock",
    );
    let outcome = support::run(&program(
        "pthread_mutex_t m;
        void *unlock(void *unused) { pthread_mutex_unlock(&m); return NULL; }
        int main(void) {
            pthread_t t;
            pthread_mutex_lock(&m); pthread_create(&t, NULL, unlock, NULL); pthread_join(t, NULL);
        }",
    ));
    assert_eq!(outcome.fault().message, "pthread_mutex_unlock() unlocks a mutex that another thread holds");
}

#[test]
fn a_lock_must_be_initialised_and_not_taken_twice() {
    check_fault(
        "pthread_mutex_lock(malloc(sizeof(pthread_mutex_t)));",
        FaultKind::Uninitialised,
        "never set",
    );
    let twice = "static pthread_mutex_t m; pthread_mutex_lock(&m); pthread_mutex_lock(&m);";
    assert_eq!(run_main(twice, "").end, End::Deadlock);
}

#[test]
fn a_signal_wakes_only_one_waiter() {
    let outcome = support::run(&program(
        r#"pthread_mutex_t m; pthread_cond_t c; int woken;
        void *waiter(void *unused) {
            pthread_mutex_lock(&m); pthread_cond_wait(&c, &m); woken++; pthread_mutex_unlock(&m);
            return NULL;
        }
        int main(void) {
            pthread_t t;
            pthread_cond_signal(&c);
            for (int i = 0; i < 3; i++) pthread_create(&t, NULL, waiter, NULL);
            sleep(1); printf("%d", woken);
            pthread_cond_signal(&c); sleep(1); printf("%d", woken);
            pthread_cond_broadcast(&c); sleep(1); printf("%d", woken);
        }"#,
    ));
    assert_eq!(outcome.stdout, "013");
}

#[test]
fn a_string_that_fills_a_block_from_calloc_is_read_with_a_note() {
    let forgiven = |body: &str| {
        let machine = support::start(&program(&format!("int main(void) {{ {body} }}")));
        support::finish(machine, TestHost { is_forgiving: true, ..TestHost::default() })
    };
    for test in [
        "strlen(s) == 4",
        r#"!strcmp(s, "1234") && strncmp("12345", s, 9) > 0"#,
        "!strchr(s, 'x') && strrchr(s, '2') == s + 1 && strrchr(s, 0) == s + 4",
        r#"strtok(s, " ") == s && !strtok(NULL, " ")"#,
        "atoi(s) == 1234",
        r#"sscanf(s, "%d", &n) == 1 && n == 1234"#,
    ] {
        let body = |block: &str| format!("int n; char *s = memcpy({block}, \"1234\", 4); return !({test});");
        let outcome = forgiven(&body("calloc(4, 1)"));
        assert_eq!(outcome.end, End::Exited(0), "{test}");
        let is_noted =
            |event: &Event| matches!(event, Event::Note { message, .. } if message.contains("no terminator"));
        assert!(
            !outcome.events.is_empty() && outcome.events.iter().all(is_noted),
            "{test}: {:?}",
            outcome.events
        );
        assert_eq!(forgiven(&body("malloc(4)")).fault().kind, FaultKind::Memory, "{test}");
    }
    assert_eq!(forgiven(r#"return memcmp(calloc(4, 1), "\0\0\0\0", 5);"#).fault().kind, FaultKind::Memory);
}

#[test]
fn a_long_sort_by_a_library_function_can_be_interrupted() {
    let source = program(
        "char words[2000][2];
        int main(void) {
            for (int i = 0; i < 2000; i++) words[i][0] = 1 + i * 37 % 100;
            qsort(words, 2000, 2, (int (*)(const void *, const void *))strcmp);
            for (int i = 0; i < 2000; i++) assert(words[i][0] == 1 + i / 20);
        }",
    );
    let (mut machine, mut host) = (support::start(&source), TestHost::default());
    let ran = machine.run(cvm::ThreadId(0), &mut host, cvm::Pace::fuel(u64::MAX));
    assert_eq!(ran.stop, cvm::Stop::Yielded);
    assert_eq!(support::finish(machine, host).end, End::Exited(0));
}
