//! The limits of docs/limits.md: at each the lab works, and one further it refuses by name. Every run has a cap on
//! memory and CPU time, and no more stack than in a browser.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{Outcome, outcome_of, rdmalab};

const CAPS: &str = "ulimit -v 2000000 && ulimit -t 120 && ulimit -s 1024";
const MAIN: &str = "int main(void) { return 0; }\n";
const MIB: usize = 1 << 20;

type Files = Vec<(String, String)>;

fn capped(folder: tempfile::TempDir, files: Files, arguments: &str) -> Outcome {
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new("bash");
    command.args(["-c", &format!("{CAPS} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_rdmalab")]);
    outcome_of(&mut command, folder)
}

fn run(files: Files) -> Outcome {
    capped(tempfile::tempdir().unwrap(), files, "run main.c")
}

fn run_source(source: String) -> Outcome {
    run(vec![("main.c".into(), source)])
}

#[track_caller]
fn assert_refused(outcome: &Outcome, words: &str) {
    let said = [outcome.stdout.as_str(), &outcome.stderr].concat();
    assert!(outcome.status != 0 && said.contains(words), "status {}: {said:.600}", outcome.status);
}

#[track_caller]
fn assert_edge([within, past]: [usize; 2], words: &str, attempt: impl Fn(usize) -> Outcome) {
    let outcome = attempt(within);
    assert_eq!(outcome.status, 0, "{words}: {:.600}", outcome.stderr);
    assert_refused(&attempt(past), words);
}

#[track_caller]
fn assert_limit(limit: usize, words: &str, attempt: impl Fn(usize) -> Outcome) {
    assert_edge([limit, limit + 1], words, attempt);
}

fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

fn numbered(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('@', &number.to_string())).collect()
}

#[test]
fn size_of_source() {
    assert_limit(4 * MIB, "limit of 4 MiB", |bytes| run_source(padded(MAIN, bytes)));
    assert_limit(8 * MIB, "limit of 8 MiB", |bytes| {
        let main = padded(&format!("#include \"a.h\"\n#include \"b.h\"\n{MAIN}"), 4 * MIB);
        let headers = [("a.h".into(), padded("", MIB)), ("b.h".into(), padded("", bytes - 5 * MIB))];
        run([("main.c".into(), main)].into_iter().chain(headers).collect())
    });
    assert_limit(15, "more than 16 MiB", |times| {
        run(vec![
            ("main.c".into(), "#include \"a.h\"\n".repeat(times) + MAIN),
            ("a.h".into(), padded("", MIB)),
        ])
    });
    // The built-in declarations count too.
    assert_edge([1_990_000, 2_000_000], "2000000 tokens", |tokens| run_source(";".repeat(tokens) + MAIN));
}

#[test]
fn preprocessing() {
    assert_limit(200, "200 deep", |depth| {
        let file = |level: usize| if level == 0 { "main.c".into() } else { format!("{level}.h") };
        let text =
            |level| if level == depth { MAIN.into() } else { format!("#include \"{}\"\n", file(level + 1)) };
        run((0..=depth).map(|level| (file(level), text(level))).collect())
    });
    assert_limit(200, "nested more than 200 deep", |depth| {
        run_source(format!("#define F(x) x\nint n = {}1{};\n{MAIN}", "F(".repeat(depth), ")".repeat(depth)))
    });
    assert_limit(200, "nested more than 200 deep", |depth| {
        run_source(format!("#if {}1{}\n{MAIN}#endif\n", "(".repeat(depth), ")".repeat(depth)))
    });
    assert_limit(4_000, "more than 4000000 tokens", |uses| {
        run_source(format!("#define N\n#define K {}\n{}\n{MAIN}", "N ".repeat(1_000), "K ".repeat(uses)))
    });
}

#[test]
fn nesting() {
    assert_limit(256, "about 256 levels", |depth| {
        run_source(format!("int main(void) {{ {}{} }}", "{".repeat(depth), "}".repeat(depth)))
    });
}

fn run_body(outside: &str, body: &str) -> Outcome {
    let headers = ["pthread", "stdio", "stdlib", "unistd"].map(|name| format!("#include <{name}.h>\n"));
    run_source(format!("{}{outside}\nint main(void) {{ {body} }}", headers.concat()))
}

#[test]
fn stacks_and_threads() {
    assert_limit(100_000, "100000 calls", |calls| {
        run_body("int f(int n) { return n > 2 ? f(n - 1) : 0; }", &format!("return f({calls});"))
    });
    assert_limit(8 * MIB, "main.c:5:20: note: declared here", |bytes| {
        run_body(&format!("int f(void) {{ char b[{bytes}]; return b[0] = 0; }}"), "return f();")
    });
    assert_limit(8 * MIB, "main.c:6:23: error: stack overflow: 'b'", |bytes| {
        run_body("", &format!("char b[{bytes}]; return b[0] = 0;"))
    });
    assert_limit(4_096, "4096 threads", |threads| {
        let body = format!("pthread_t t; for (int i = 1; i < {threads}; i++) pthread_create(&t, 0, f, 0);");
        run_body("void *f(void *p) { pause(); return p; }", &body)
    });
}

#[test]
fn heap() {
    assert_limit(255, "more than 256 MiB", |mebibytes| {
        let body =
            format!("char *p = malloc(1L << 30); for (int i = 0; i < {mebibytes} << 20; i += 256) p[i] = 1;");
        run_body("", &body)
    });
    assert_refused(&run_body("", "while (malloc(8));"), "number of live objects");
}

#[test]
fn output() {
    assert_limit(16 * MIB, "16 MiB of text", |bytes| run_body("", &format!("printf(\"%*d\", {bytes}, 1);")));
}

#[test]
fn nodes() {
    let bring_up =
        |text| capped(tempfile::tempdir().unwrap(), vec![("t".into(), text)], "fabric --topology t");
    assert_limit(16_384, "16,384 nodes", |nodes| bring_up(numbered(nodes, "Hca 1 \"h@\"\n")));
    assert_limit(1_024, "1,024 switches", |switches| bring_up(numbered(switches, "Switch 128 \"s@\"\n")));
}

/// Runs `command` on the template lesson, with one of its files changed.
fn with_lesson(command: &str, file: &str, change: impl Fn(&str) -> String) -> Outcome {
    let folder = rdmalab("new mine").folder;
    let path = Path::new("mine").join(file);
    let text = change(&fs::read_to_string(folder.path().join(&path)).unwrap());
    capped(folder, vec![(path.display().to_string(), text)], command)
}

const CHECK_THE_FIX: &str = "check mine --variant complete-first";

#[test]
fn lessons() {
    let with_manifest = |change: &dyn Fn(&str) -> String| with_lesson(CHECK_THE_FIX, "lesson.toml", change);
    for file in ["lesson.toml", "lesson.md"] {
        assert_limit(256 << 10, "limit of 256 KiB", |bytes| {
            with_lesson(CHECK_THE_FIX, file, |text| padded(text, bytes))
        });
    }
    let input = "[[input]]\nname = \"n@\"\nlabel = \"n\"\ndefault = 0\nmax = 1000000\n";
    assert_limit(100, "more than 100 inputs", |count| {
        with_manifest(&|text| text.to_owned() + &numbered(count, input))
    });
    assert_edge([10_000, 20_000], "more than 500,000 samples", |within| {
        with_manifest(&|text| format!("{text}{input}sample = {{ within = {within} }}\n"))
    });
}

#[test]
fn nesting_in_a_manifest() {
    let nests: [fn(usize) -> String; 4] = [
        |depth| format!("x = {}{}", "[".repeat(depth), "]".repeat(depth)),
        |depth| format!("{}x = 1", "x.".repeat(depth)),
        |depth| format!("[{}x]", "x.".repeat(depth - 1)),
        |depth| {
            format!(
                "x = {}1{}",
                format!("{{ {}x = ", "x.".repeat(depth - 1)).repeat(depth / 64),
                " }".repeat(depth / 64)
            )
        },
    ];
    for nest in nests {
        let outcome =
            |depth| with_lesson(CHECK_THE_FIX, "lesson.toml", |text| format!("{text}{}\n", nest(depth)));
        assert_refused(&outcome(64), "unknown key `x`");
        assert_refused(&outcome(65), "nested more than 64 deep");
    }
    // Neither the brackets nor any one key is past the TOML parser's own limit.
    let both = format!("x = {}1{}", format!("{{ {}x = ", "x.".repeat(60)).repeat(60), " }".repeat(60));
    assert_refused(&with_lesson(CHECK_THE_FIX, "lesson.toml", |_| both.clone()), "nested more than 64 deep");
}

#[test]
fn memory_of_a_check() {
    let outcome = with_lesson("check mine", "note.c", |_| include_str!("greedy.c").into());
    assert_refused(&outcome, "more than 1 GiB of memory");
    assert_eq!(outcome.status, 3);
}
