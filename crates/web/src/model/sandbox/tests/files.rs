//! Opening and managing files, the guess at hosts, and the archive.

use std::process::Command as Process;

use super::*;
use crate::model::sandbox::opening::{MOST_FILE_BYTES, Opened};
use crate::model::sandbox::project::{Content, MOST_FILES};

const HELLO: &str = "#include <stdio.h>\nint main(void)\n{\n\tputs(\"h\u{e9}llo\");\n}\n";

fn opened(files: &[(&str, &[u8])]) -> Vec<Opened> {
    files.iter().map(|&(path, bytes)| Opened { path: path.into(), bytes: Ok(bytes.to_vec()) }).collect()
}

fn with(files: &[(&str, &str)]) -> Bench {
    with_bytes(&files.iter().map(|&(path, text)| (path, text.as_bytes())).collect::<Vec<_>>())
}

fn with_bytes(files: &[(&str, &[u8])]) -> Bench {
    let mut bench = open("blank");
    change(&mut bench, FileChange::Open(opened(files)));
    bench
}

fn change(bench: &mut Bench, change: FileChange) {
    act(bench, SandboxAction::File(change));
}

/// Each as `rdmalab run --host` would take it.
fn hosts(bench: &Bench) -> Vec<String> {
    let hosts = bench.subject.project().hosts.iter();
    hosts.map(|host| format!("{}={} -- {}", host.name, host.units.join(" "), host.arguments)).collect()
}

fn example_text(id: &str, file: &str) -> String {
    open(id).subject.text(file).to_owned()
}

#[test]
fn a_file_runs_alike_however_it_was_saved() {
    let latin: Vec<u8> = HELLO.chars().map(|letter| letter as u8).collect();
    let wide: Vec<u8> =
        "\u{feff}".encode_utf16().chain(HELLO.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", HELLO.replace('\n', "\r\n"));
    for file in [("a.c", &latin[..]), ("a.c", &wide), ("my code/A.C", windows.as_bytes())] {
        let mut bench = with_bytes(&[file]);
        assert_eq!(code(&bench), HELLO);
        assert_eq!(finish(&mut bench), ["h\u{e9}llo"]);
    }
}

#[test]
fn a_header_in_another_letter_case_is_named() {
    let mut bench = with(&[("a.c", "#include \"util.h\"\nint main(void) {}"), ("Util.h", "")]);
    assert!(failure(&mut bench).contains("the file is called \"Util.h\""));
}

#[test]
fn what_is_left_out_or_converted_is_told() {
    let huge = vec![0; MOST_FILE_BYTES + 1];
    let bench = with_bytes(&[
        ("p/a.c", HELLO.as_bytes()),
        ("p/b.cpp", b""),
        ("p/c.c", b"\0\0\0\x01"),
        ("p/a.out", b"\x7fELF"),
        ("p/.git/HEAD", b""),
        ("p/huge.bin", &huge),
        ("p/raw.bin", b"\x01\r\n\xff"),
        ("p/two.config", b"n=2\r\n"),
    ]);
    let files = &bench.subject.project().files;
    assert_eq!(Vec::from_iter(files.keys()), ["a.c", "raw.bin", "two.config"]);
    assert_eq!(files["raw.bin"], Content::Bytes(b"\x01\r\n\xff".to_vec()));
    let notice = bench.notice.as_ref().unwrap();
    for words in
        ["not C++", "`c.c`: left out", "not compiled code", "at most 1 MiB", "`two.config`: converted"]
    {
        assert!(notice.contains(words), "{notice}");
    }
}

#[test]
fn of_too_many_files_the_c_is_kept() {
    let names: Vec<String> = (0..MOST_FILES + 5).map(|number| format!("{number}.txt")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "")).chain([("z.c", HELLO)]).collect();
    let mut bench = with(&files);
    assert!(
        bench.notice.as_ref().unwrap().contains("and 3 others: left out, since a program has at most 100")
    );
    assert_eq!(finish(&mut bench), ["h\u{e9}llo"]);
}

#[test]
fn two_mains_become_server_and_client_with_the_files_that_each_needs() {
    let mut bench = with(&[
        ("t/src/my_client.c", "#include <common.h>\nint main(int argc, char **argv) { say(argv[1]); }"),
        (
            "t/src/my_server.c",
            "#include \"common.h\"\nint own(void);\nint main(void) { say(\"up\"); return own(); }",
        ),
        ("t/src/say.c", "#include <stdio.h>\nvoid say(char *text) { puts(text); }"),
        ("t/src/own.c", "int own(void) { return 0; }"),
        ("t/src/unused.c", "int unused(void) { return not C; }"),
        ("t/include/common.h", "void say(char *text);"),
    ]);
    assert_eq!(
        hosts(&bench),
        ["server=src/my_server.c src/own.c src/say.c -- ", "client=src/my_client.c src/say.c -- server"]
    );
    assert_eq!(finish(&mut bench), ["client: server", "server: up"]);
}

#[test]
fn a_file_of_variables_is_linked_and_an_included_c_file_is_not() {
    let mut bench = with(&[
        ("a.c", "#include \"state.h\"\n#include \"part.c\"\nint main(void) { return state + part(); }"),
        ("state.h", "extern int state;"),
        ("state.c", "int state;"),
        ("part.c", "int part(void) { return 0; }"),
    ]);
    assert_eq!(hosts(&bench), ["host=a.c state.c -- "]);
    finish(&mut bench);
}

#[test]
fn one_main_plays_both_roles_by_its_options() {
    let source = "int main(int argc, char **argv) { switch (getopt(argc, argv, \"\")) {
        case 'P': lasting_server = 1; break; case 'p': server_port = optarg; break; case 'a': get_addr(optarg); break;
        case 's': is_server = 1; break; case 'c': is_server = 0; break; } rdma_listen(); rdma_connect(); }";
    assert_eq!(hosts(&with(&[("a.c", source)])), ["server=a.c -- -s", "client=a.c -- -c -a server"]);
}

#[test]
fn a_client_is_held_for_a_server_that_prints_its_port() {
    let texts = ["cm-server.c", "cm-client.c", "cm.h"].map(|file| (file, example_text("cm", file)));
    let bench = with(&texts.each_ref().map(|(file, text)| (*file, text.as_str())));
    assert_eq!(Vec::from_iter(bench.subject.project().hosts.iter().map(|host| host.is_held)), [false, true]);
}

#[test]
fn another_of_several_programs_can_be_chosen() {
    let mut bench = with(&[("a.c", "int main(void) {}"), ("b.c", HELLO)]);
    assert!(bench.notice.as_ref().unwrap().contains("2 programs"));
    act(&mut bench, SandboxAction::UsePlan(1));
    assert_eq!((finish(&mut bench), code(&bench)), (vec!["h\u{e9}llo".to_owned()], HELLO));
}

#[test]
fn a_pasted_program_gets_its_own_hosts_and_undo_brings_back_the_example_s() {
    let mut bench = open("atomics");
    let original = code(&bench).to_owned();
    bench.apply(Action::Edit(HELLO.into()));
    assert_eq!(hosts(&bench), ["host=atomics.c -- "]);
    let mut other = open("atomics");
    other.apply(Action::Edit(HELLO.into()));
    set_arguments(&mut other, 0, "mine");
    assert_eq!(other.subject.version_menu().note, "");
    bench.apply(Action::Edit(original));
    assert_eq!(bench.subject.chosen(), Version::of("atomics"));

    let mut bench = open("blank");
    bench.apply(Action::Edit(example_text("ping-pong", "ping-pong.c")));
    assert_eq!(hosts(&bench), ["server=main.c -- ", "client=main.c -- server"]);
}

#[test]
fn hosts_that_were_set_up_by_hand_only_gain_files() {
    let mut bench = with(&[("a.c", "int f(void);\nint main(void) { return f(); }")]);
    set_arguments(&mut bench, 0, "mine");
    change(&mut bench, FileChange::New("f.c".into()));
    bench.apply(Action::Edit("int f(void) { return 0; }".into()));
    assert_eq!(hosts(&bench), ["host=a.c f.c -- mine"]);
    finish(&mut bench);
}

#[test]
fn opening_renaming_deleting_and_replacing_lose_no_work() {
    let mut bench = edited("blank", "found", "mine");
    bench.apply(Action::ToggleBreakpoint(2));
    change(&mut bench, FileChange::Rename("main.c".into(), "src/mine.c".into()));
    assert!(bench.breakpoints["src/mine.c"].contains(&2));
    change(&mut bench, FileChange::Delete("src/mine.c".into()));
    assert!(failure(&mut bench).contains("has no C file"));
    change(&mut bench, FileChange::Restore(0));
    change(&mut bench, FileChange::Add(opened(&[("src/mine.c", HELLO.as_bytes()), ("b.txt", b"")])));
    assert_eq!(finish(&mut bench), ["h\u{e9}llo"]);
    change(&mut bench, FileChange::Restore(0));
    change(&mut bench, FileChange::Open(opened(&[("other.c", HELLO.as_bytes())])));
    choose(&mut bench, "blank", 1);
    assert_eq!(finish(&mut bench), ["mine mlx5_0"]);
}

#[test]
fn a_file_that_is_given_its_own_name_stays_on_its_hosts() {
    let mut bench = with(&[("a.c", HELLO)]);
    change(&mut bench, FileChange::Rename("a.c".into(), "a.c".into()));
    assert_eq!(finish(&mut bench), ["h\u{e9}llo"]);
}

#[test]
fn every_file_that_one_change_replaces_can_be_restored() {
    let names: Vec<String> = (10..35).map(|number| format!("{number}.h")).collect();
    let all = |text: &'static [u8]| opened(&Vec::from_iter(names.iter().map(|name| (name.as_str(), text))));
    let mut bench = open("blank");
    for text in [b"/* 1 */", b"/* 2 */", b"/* 3 */"] {
        change(&mut bench, FileChange::Add(all(text)));
    }
    let deleted = &bench.subject.project().deleted;
    assert!(deleted.iter().map(|(name, _)| name).eq(&names));
    assert!(deleted.iter().all(|(_, content)| content.text() == Some("/* 2 */")));
}

#[test]
fn a_bad_name_changes_nothing() {
    let mut bench = open("atomics");
    for name in ["", "setup.h", "setup.h/a.c", "../a.c", "/a.c", "a\\b.c", "<partitions>", &"a".repeat(91)] {
        for attempt in [FileChange::New(name.into()), FileChange::Rename("atomics.c".into(), name.into())] {
            change(&mut bench, attempt);
            assert!(bench.notice.take().is_some(), "{name}");
            assert_eq!(bench.subject.chosen(), Version::of("atomics"));
        }
    }
}

/// Unpacks the program's archive, runs make and then `command` there, and returns what that printed.
fn build_and_run(bench: &Bench, name: &str, command: &str) -> String {
    let folder = std::env::temp_dir().join(format!("rdma-lab-archive-{}-{name}", std::process::id()));
    let (file, bytes) = bench.export(&Export::Program).unwrap();
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(&file), bytes).unwrap();
    let script =
        format!("tar xf {file} && cd rdma-lab && make -s CC=gcc CFLAGS='-Wall -Werror' && {command}");
    let output = Process::new("sh").args(["-c", &script]).current_dir(&folder).output().unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn make_and_gcc_build_every_example_against_the_real_libraries() {
    for example in &open("blank").subject.examples.list {
        let built = build_and_run(&open(&example.id), &example.id, "ls bin");
        assert_eq!(built.lines().count(), example.project.hosts.len());
    }
}

#[test]
fn the_makefile_keeps_odd_names_values_and_the_program_s_own_files() {
    let source =
        "#include <config.h>\n#include <stdio.h>\n#include \"a.h\"\nint main(void) { puts(TEXT A); }";
    let mut bench =
        with(&[("-it's $a b.C", source), ("in c/a.h", "#define A \"!\""), ("Makefile", "mine\n")]);
    act(&mut bench, SandboxAction::Host(0, HostChange::Defines(r#"'TEXT="$(a) #b; `c`"'"#.into())));
    assert_eq!(finish(&mut bench), ["$(a) #b; `c`!"]);
    assert_eq!(build_and_run(&bench, "odd", "bin/host && cat Makefile"), "$(a) #b; `c`!\nmine\n");
}
