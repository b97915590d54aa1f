//! `rdmalab new`, and the mistakes that `rdmalab test` names.

use std::collections::BTreeMap;
use std::fs;

use crate::{Outcome, rdmalab, rdmalab_with};

const FILES: [&str; 7] = [
    "lesson.toml",
    "lesson.md",
    "main.c",
    "note.c",
    "note.h",
    "variants/complete_first.c",
    "variants/sleep.c",
];

/// What `rdmalab new mine` makes.
pub struct Folder(BTreeMap<String, String>);

impl Folder {
    pub fn new() -> Self {
        let made = rdmalab("new mine");
        assert_eq!(made.status, 0, "{}", made.stderr);
        let read = |name| {
            (format!("mine/{name}"), fs::read_to_string(made.folder.path().join("mine").join(name)).unwrap())
        };
        Self(FILES.map(read).into())
    }

    pub fn text(&self, file: &str) -> &str {
        &self.0[&format!("mine/{file}")]
    }

    pub fn files(&self) -> Vec<(&str, &[u8])> {
        self.0.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect()
    }

    /// Changes the first `from`, and says where that is, as in "mine/main.c:7".
    fn spoil(&mut self, file: &str, from: &str, to: &str) -> String {
        let text = self.text(file).to_owned();
        let line = text[..text.find(from).expect(from)].matches('\n').count() + 1;
        self.0.insert(format!("mine/{file}"), text.replacen(from, to, 1));
        format!("mine/{file}:{line}")
    }

    fn test(&self) -> Outcome {
        rdmalab_with(&self.files(), "test mine")
    }

    /// Makes all the mistakes at once. Each must be named at its line, and nothing else.
    fn assert_named(mut self, mistakes: &[(&str, &str, &str, &str)]) {
        let places: Vec<String> =
            mistakes.iter().map(|(file, from, to, _)| self.spoil(file, from, to)).collect();
        let Outcome { status, stderr, .. } = self.test();
        assert_eq!((status, stderr.lines().count() - 1), (2, mistakes.len()), "{stderr}");
        for (place, (.., words)) in places.iter().zip(mistakes) {
            let is_named =
                stderr.lines().any(|line| line.starts_with(&format!("{place}: ")) && line.contains(words));
            assert!(is_named, "{place}: {words}\n{stderr}");
        }
    }
}

#[test]
fn a_new_lesson_passes_however_its_files_are_saved() {
    let folder = Folder::new();
    let clean = folder.test();
    assert!(clean.stdout.starts_with("ok   mine: ") && clean.stdout.ends_with("6 passed, 0 failed\n"));
    let windows: fn(&str) -> Vec<u8> = |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into();
    let latin_1: fn(&str) -> Vec<u8> =
        |text| text.replace("server,", "sérver,").replace("Both", "Bóth").chars().map(|c| c as u8).collect();
    for save in [windows, latin_1] {
        let saved: Vec<_> = folder.0.iter().map(|(name, text)| (name.as_str(), save(text))).collect();
        let files: Vec<_> = saved.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
        assert_eq!(rdmalab_with(&files, "test mine").stdout, clean.stdout);
    }
}

#[test]
fn new_overwrites_nothing_and_names_a_command_that_means_the_folder() {
    for arguments in ["new mine", "new mine/main.c"] {
        let refused = rdmalab_with(&[("mine/main.c", b"precious")], arguments);
        assert_eq!(refused.status, 2);
        assert_eq!(fs::read(refused.folder.path().join("mine/main.c")).unwrap(), b"precious");
        assert_eq!(fs::read_dir(refused.folder.path().join("mine")).unwrap().count(), 1);
    }
    assert!(rdmalab("new pkey-membership").stdout.ends_with("rdmalab test ./pkey-membership\n"));
    assert!(rdmalab("new a/my\"own").stdout.contains("`my-own`"));
}

#[test]
fn every_slip_of_syntax_is_named() {
    Folder::new().assert_named(&[
        ("lesson.toml", "minutes = 5", "minutes = five", "must be quoted"),
        ("lesson.toml", "\"Sleep first\"", "\"Sleep first", "string"),
        ("lesson.md", " {#break}", "", "ends with its id"),
    ]);
}

#[test]
fn mistakes_of_every_kind_are_named_at_once() {
    Folder::new().assert_named(&[
        ("lesson.toml", "minutes = 5", "minutes = \"five\"", "invalid type"),
        ("lesson.toml", "summary =", "sumary =", "did you mean `summary`?"),
        ("lesson.toml", "panels = [\"fabric\", \"packets\", \"memory\"]", "mtu = 500", "there is no MTU"),
        ("lesson.toml", "from_act = \"fix\"", "colour = \"red\"", "unknown key `colour`"),
        ("lesson.toml", "from_act = \"fix\"", "from_act = \"end\"", "there is no act `end`"),
        ("lesson.toml", "\"violation\" }", "\"broken\" }", "`broken`"),
        ("lesson.toml", "variants/sleep.c", "variants/nap.c", "variants/nap.c: there is no such file"),
        ("lesson.toml", "scenario = \"one-note\"", "scenario = \"two\"", "there is no scenario `two`"),
        ("lesson.toml", "[[act.goal]]\nid = \"empty\"", "[[act.goal]]\n", "the key `id` is missing"),
        ("lesson.toml", "answer = \"Either\"", "answer = \"Both\"", "not the text of an option"),
        ("lesson.toml", "violation = [\"requirement\"]", "when = \"note[0] ==\"", "expected a name"),
        ("lesson.toml", "variant = \"complete-first\"", "variant = \"best\"", "there is no variant `best`"),
        ("lesson.md", "**Check** tries", "## More {#more}\n", "no act for the heading {#more}"),
        ("variants/complete_first.c", "pair_meet(p)", "pair_meet(q)", "'q'"),
    ]);
}

#[test]
fn what_only_running_shows_is_placed_too() {
    let mut folder = Folder::new();
    let expectation = folder.spoil("lesson.toml", "\"violation\" }", "\"verified\" }");
    let goal = folder.spoil("lesson.toml", "violation = [\"requirement\"]", "when = \"nute[0] == 1\"");
    let Outcome { status, stdout, .. } = folder.test();
    assert!(status == 1 && stdout.ends_with("4 passed, 3 failed\n"), "{stdout}");
    for words in [
        format!("at {expectation}\n"),
        format!("at {goal}\n"),
        format!("{goal}: in `nute[0] == 1`: the program has no 'nute'"),
    ] {
        assert!(stdout.contains(&words), "{words}\n{stdout}");
    }
}

#[test]
fn an_error_in_c_is_named_once_in_the_file_that_has_it() {
    for (file, from) in [("variants/sleep.c", "1000"), ("main.c", "lab_done")] {
        let mut folder = Folder::new();
        let place = folder.spoil(file, from, "oops + ");
        let Outcome { status, stdout, .. } = folder.test();
        assert_eq!((status, stdout.matches("'oops'").count()), (1, 1), "{stdout}");
        assert!(stdout.starts_with(&format!("FAIL mine: {place}: ")), "{stdout}");
    }
}

#[test]
fn no_line_of_a_manifest_can_be_lost_without_a_clear_answer() {
    let mut folder = Folder::new();
    let manifest = folder.text("lesson.toml").to_owned();
    for line in manifest.lines().filter(|line| !line.is_empty()) {
        folder.0.insert("mine/lesson.toml".into(), manifest.replacen(&format!("{line}\n"), "", 1));
        let Outcome { status, stderr, .. } = rdmalab_with(&folder.files(), "trace mine");
        assert!(
            status == 0 || status == 2 && stderr.contains("\nmine/") || stderr.contains("compile"),
            "{line}: {stderr}"
        );
    }
}
