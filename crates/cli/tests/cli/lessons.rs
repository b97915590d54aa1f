//! `list`, `check`, `trace` and `test`.

use crate::{lesson_file, rdmalab, rdmalab_with};

/// A change in a state count shows up here. To accept one, write the command's output to that file.
#[test]
fn the_built_in_lessons_pass_with_the_pinned_state_counts() {
    let check = |id: &str| {
        let file = format!("{}/tests/cli/verdicts/{id}.txt", env!("CARGO_MANIFEST_DIR"));
        let (outcome, pinned) = (rdmalab(&format!("test {id}")), std::fs::read_to_string(file).unwrap());
        outcome.stdout.lines().zip(pinned.lines()).for_each(|(found, pinned)| assert_eq!(found, pinned));
        assert_eq!((outcome.status, outcome.stdout), (0, pinned));
    };
    let listing = rdmalab("list --json").json();
    std::thread::scope(|scope| {
        for lesson in listing.as_array().unwrap() {
            scope.spawn(move || check(lesson["id"].as_str().unwrap()));
        }
    });
}

#[test]
fn every_listed_variant_gives_its_verdict_when_passed_as_a_file() {
    let listing = rdmalab("list --json").json();
    assert_eq!(listing.as_array().unwrap().len(), 20);
    for lesson in listing.as_array().unwrap() {
        let id = lesson["id"].as_str().unwrap();
        assert_eq!(lesson["variants"][0]["name"], "original");
        for variant in lesson["variants"].as_array().unwrap() {
            let text = lesson_file(id, variant["file"].as_str().unwrap());
            let outcome =
                rdmalab_with(&[("mine.c", text.as_bytes())], &format!("check {id} --with mine.c --json"));
            assert_eq!(outcome.json()["verdict"], variant["expect"], "{id} {}", variant["name"]);
            assert_eq!(outcome.status, i32::from(variant["expect"] == "violation"));
            assert!(outcome.json()["states"].as_u64().unwrap() > 0);
        }
    }
}

#[test]
fn a_named_scenario_and_fixed_inputs_narrow_the_check() {
    assert_eq!(rdmalab("check duplicate-listen --variant reporter").status, 1);
    assert_eq!(rdmalab("check duplicate-listen --variant reporter --scenario alone").status, 0);
    assert_eq!(rdmalab("check duplicate-listen --scenario alone --set service_id=0x11").status, 0);
    assert_eq!(rdmalab("check duplicate-listen --variant cq-busy").status, 0);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_verdict() {
    let clean = lesson_file("duplicate-listen", "variants/maintainer.c");
    let text = clean.replace("    ", "\t").replace('\n', "\r\n");
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin1 = [text.as_bytes(), b"/* caf\xe9 */"].concat();
    let due = rdmalab("check duplicate-listen --variant maintainer").stdout;
    for bytes in [format!("\u{feff}{text}").into_bytes(), latin1, utf16] {
        assert_eq!(rdmalab_with(&[("FIX.C", &bytes)], "check duplicate-listen --with FIX.C").stdout, due);
    }
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let files: &[(&str, &[u8])] = &[("bad.c", b"#include \"listen.h\"\nint x = ;\n"), ("empty.c", b"")];
    for (arguments, cause) in [
        ("check nowhere", "neither a folder nor a built-in lesson"),
        ("check .", "lesson.toml: there is no such file"),
        ("check duplicate-listen --variant x", "there is no variant `x`"),
        ("check duplicate-listen --scenario x", "there is no scenario `x`"),
        ("check duplicate-listen --variant reporter --scenario cq", "is a version of listen.c"),
        ("check duplicate-listen --set port", "KEY=VALUE"),
        ("check duplicate-listen --set port=c", "port is a, b or all"),
        ("check duplicate-listen --with gone.c", "gone.c: there is no such file"),
        ("check duplicate-listen --with bad.c", "bad.c:2:9: error"),
        ("trace duplicate-listen --with empty.c", "__cep_listen"),
        ("check duplicate-listen --with bad.c --variant reporter", "cannot be used with"),
    ] {
        let outcome = rdmalab_with(files, arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""), "{arguments}");
        assert!(outcome.stderr.contains(cause), "{arguments}: {}", outcome.stderr);
    }
}

#[test]
fn what_the_lab_does_not_model_is_inconclusive() {
    let text =
        lesson_file("duplicate-listen", "listen.c").replace("*handle = listen;", "popen(\"ls\", \"r\");");
    let text = format!("#include <stdio.h>\n{text}");
    let outcome = rdmalab_with(&[("mine.c", text.as_bytes())], "check duplicate-listen --with mine.c");
    assert_eq!(outcome.status, 3);
    assert!(outcome.stdout.starts_with("Inconclusive"), "{}", outcome.stdout);
}

#[test]
fn trace_tells_the_default_run_or_the_counterexample() {
    let hang = rdmalab("trace qp-cap-overflow").stdout;
    for words in
        ["sets `sq->size` to 1075060784", "-2147483648", "more steps", "has not returned after 10,000 steps"]
    {
        assert!(hang.contains(words), "{words}");
    }
    assert!(rdmalab("trace duplicate-listen --variant reporter").stdout.contains("The run ends well"));
    let race = rdmalab("trace duplicate-listen --variant reporter --counterexample --json").json();
    assert!(race["steps"].as_array().unwrap().iter().any(|step| step["actor"] == "closer"));
    assert_eq!(race["violation"]["kind"], "references");
    let none = rdmalab("trace duplicate-listen --variant maintainer --counterexample");
    assert!(none.stdout.is_empty() && none.stderr.contains("no counterexample"));
}

#[test]
fn trace_draws_packets_as_a_ladder_and_threads_as_lanes() {
    let ladder = rdmalab("trace pkey-membership --svg").stdout;
    assert!(ladder.starts_with("<svg ") && ladder.contains(">step</text>"), "{ladder}");
    let lanes = rdmalab("trace duplicate-listen --variant reporter --counterexample --svg").stdout;
    assert!(lanes.contains(">closer</text>") && lanes.contains("Reference count: "), "{lanes}");
    assert_eq!(rdmalab("trace duplicate-listen --svg --json").status, 2);
}

#[test]
fn a_folder_is_a_lesson_and_test_reports_what_is_wrong_with_it() {
    macro_rules! sample {
        ($($name:literal),*) => {
            [$((concat!("mine/", $name), &include_bytes!(concat!("../../../engine/tests/lessons/format-1/", $name))[..])),*]
        };
    }
    let mut files =
        sample!("counter.c", "variants/locked.c", "counter.h", "main.c", "lesson.md", "lesson.toml");
    assert!(rdmalab_with(&files, "test mine").stdout.ends_with("4 passed, 0 failed\n"));
    files[0].1 = files[1].1;
    let outcome = rdmalab_with(&files, "test mine");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.contains("FAIL counter: original in two: expected Violation, got Verified"));
    assert!(outcome.stdout.contains("FAIL counter: goal lost of act lose: no schedule reaches it"));
}

#[test]
fn the_lesson_on_threads_and_mads_judges_code_that_it_has_not_seen() {
    // A descriptor for each question, all under one `poll`.
    let fix = r#"#include <poll.h>
        #include "smp.h"
        void discover(struct port *port, int count) {
            struct pollfd ready[MOST_QUESTIONS];
            struct packet packet;
            int open = 0, length;
            for (int question = 0; question < count; question++) {
                struct port own;
                port_open(&own);
                build_request(&packet, question);
                bool is_sent = mad_send_via(&own, &packet) == 0;
                ready[question] = (struct pollfd){is_sent ? own.fd : -1, POLLIN};
                is_sent ? (void)open++ : report(question, NULL);
            }
            while (open && poll(ready, count, -1))
                for (int question = 0; question < count; question++)
                    if (ready[question].revents) {
                        length = MAD_SIZE, open--;
                        umad_recv(ready[question].fd, &packet, &length, 0);
                        report(question, umad_status(&packet) ? NULL : &packet);
                    }
        }"#;
    for (code, status) in
        [(fix, 0), ("#include \"smp.h\"\nvoid discover(struct port *port, int count) {}", 1)]
    {
        let outcome = crate::rdmalab_in(
            &[("mine.c", code.as_bytes())],
            ["check", "mad-rpc-threads", "--with", "mine.c"].into_iter(),
        );
        assert_eq!(outcome.status, status, "{}{}", outcome.stdout, outcome.stderr);
    }
}
