//! The glossary and the page of errors in `static/reference` agree with the lab and its lessons.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

/// Words with two or more capitals that need no explanation: English, names, and the lessons' sample data.
const PLAIN_WORDS: &[&str] = &[
    "ACTIVE",
    "ARMED",
    "DOWN",
    "InfiniBand",
    "NULL",
    "READ",
    "RESET",
    "SD",
    "SDP1",
    "SDP2",
    "SEND",
    "WRITE",
];

/// The keys of `lesson.toml` that hold C or numbers.
const CODE_KEYS: &[&str] = &["default", "defines", "set", "value", "values", "when"];

/// The glossary explains every constant of these.
const EXPLAINED_ENUMS: &[&str] = &[
    "ibv_access_flags",
    "ibv_event_type",
    "ibv_mtu",
    "ibv_qp_attr_mask",
    "ibv_qp_state",
    "ibv_qp_type",
    "ibv_send_flags",
    "ibv_wc_flags",
    "ibv_wc_opcode",
    "ibv_wc_status",
    "ibv_wr_opcode",
    "rdma_cm_event_type",
];

const HEADERS: &[&str] = &[
    "iba/ib_al.h",
    "infiniband/umad.h",
    "infiniband/verbs.h",
    "lab/harness.h",
    "lab/ipoib.h",
    "rdma/rdma_verbs.h",
];

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn reference(name: &str) -> Value {
    serde_json::from_str(&read(&repository("static/reference").join(name))).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().filter(|text| !text.is_empty()).unwrap_or_else(|| panic!("{object} has no {key}"))
}

fn glossary_keys(section: &str) -> BTreeSet<String> {
    reference("glossary.json")[section].as_object().unwrap().keys().cloned().collect()
}

fn errors() -> Vec<Value> {
    list(&reference("errors.json")["entries"]).to_vec()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// What the programs print. The lab's own words go to standard error, and so do not count.
fn output_of(folder: &Path, arguments: &[String]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rdmalab"));
    let output = command.arg("run").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs statements in a program that has all of the lab's RDMA headers.
fn output_of_statements(statements: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let includes: String = HEADERS.iter().map(|header| format!("#include <{header}>\n")).collect();
    fs::write(folder.path().join("main.c"), format!("{includes}int main(void) {{\n{statements}}}\n"))
        .unwrap();
    output_of(folder.path(), &["main.c".into()])
}

/// Gives the run only the files that it lists, as the sandbox does.
fn output_of_run(run: &Value) -> String {
    let folder = tempfile::tempdir().unwrap();
    let copy = |name: &Value| {
        let name = name.as_str().unwrap();
        let own = repository("static/reference/runs").join(name);
        let source = if own.exists() { own } else { repository("static/examples").join(name) };
        fs::write(folder.path().join(name), read(&source)).unwrap();
        name.to_owned()
    };
    list(&run["headers"]).iter().for_each(|name| drop(copy(name)));
    let host_option = |host: &Value| {
        let units: Vec<String> = list(&host["units"]).iter().map(copy).collect();
        let arguments = host["arguments"].as_str().unwrap_or("");
        format!("--host={}={} -- {arguments}", text(host, "name"), units.join(" "))
    };
    output_of(folder.path(), &Vec::from_iter(list(&run["hosts"]).iter().map(host_option)))
}

/// How the runs' headers print an entry.
fn printed_form(entry: &Value) -> String {
    match text(entry, "kind") {
        "reject" => format!("(RDMA_CM_EVENT_REJECTED), status {}\n", entry["number"]),
        kind => format!("{kind} {} ({})", entry["number"], text(entry, "text")),
    }
}

#[test]
fn each_run_prints_the_errors_that_link_to_it() {
    let errors = errors();
    for run in list(&reference("runs/index.json")["examples"]) {
        let (id, output) = (text(run, "id"), output_of_run(run));
        assert!(run["title"].is_string() && run["note"].is_string(), "{id}");
        for entry in errors.iter().filter(|entry| entry["run"] == id) {
            assert!(output.contains(&printed_form(entry)), "{id} does not show {}:\n{output}", entry["name"]);
        }
    }
}

#[test]
fn each_error_has_a_run_or_says_why_not() {
    let (errors, index) = (errors(), reference("runs/index.json"));
    let mut names = BTreeSet::new();
    for entry in &errors {
        let name = text(entry, "name");
        assert!(names.insert(name), "{name} is there twice");
        assert!(["status", "errno", "event", "reject"].contains(&text(entry, "kind")), "{name}");
        assert!(text(entry, "means").ends_with('.'), "{name}");
        assert!(list(&entry["causes"]).iter().all(Value::is_string), "{name}");
        assert_ne!(entry["run"].is_string(), entry["why_no_run"].is_string(), "{name}");
    }
    let linked: BTreeSet<&str> = errors.iter().filter_map(|entry| entry["run"].as_str()).collect();
    let mut offered: Vec<&str> = list(&index["examples"]).iter().map(|run| text(run, "id")).collect();
    offered.sort_unstable();
    assert_eq!(Vec::from_iter(linked), offered);
}

/// Reject reasons are left out, since only the kernel has names for them.
#[test]
fn each_error_has_the_number_and_text_of_its_name() {
    let (mut statements, mut expected) = (String::new(), String::new());
    for entry in errors() {
        let describe = match text(&entry, "kind") {
            "status" => "ibv_wc_status_str",
            "errno" => "strerror",
            "event" => "rdma_event_str",
            _ => continue,
        };
        let name = text(&entry, "name");
        statements += &format!("printf(\"{name} %d %s\\n\", {name}, {describe}({name}));\n");
        expected += &format!("{name} {} {}\n", entry["number"], text(&entry, "text"));
    }
    assert_eq!(output_of_statements(&statements), expected);
}

/// The text of the lab's headers, without their comments.
fn header_code() -> String {
    let headers: String =
        files_under(&repository("crates/engine/include")).iter().map(|path| read(path)).collect();
    headers.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect()
}

fn constants_of<'a>(code: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let (_, rest) = code.split_once(&format!("enum {name} {{")).unwrap_or_else(|| panic!("no enum {name}"));
    words(rest.split_once('}').unwrap().0).filter(|word| word.starts_with(char::is_uppercase))
}

#[test]
fn each_name_in_the_glossary_is_declared() {
    let code = header_code();
    let written: BTreeSet<&str> = words(&code).collect();
    // The engine appends the prototypes of its own functions, so only the compiler can vouch for those.
    let others = glossary_keys("names").into_iter().filter(|name| !written.contains(name.as_str()));
    let uses: String = others.map(|name| format!("(void)sizeof(&{name});\n")).collect();
    assert_eq!(output_of_statements(&format!("{uses}puts(\"declared\");\n")), "declared\n");
}

#[test]
fn no_constant_of_the_main_enums_is_left_out() {
    let (code, names, errors) = (header_code(), glossary_keys("names"), errors());
    for constant in EXPLAINED_ENUMS.iter().flat_map(|name| constants_of(&code, name)) {
        assert!(names.contains(constant), "glossary.json lacks {constant}");
    }
    for status in constants_of(&code, "ibv_wc_status") {
        assert!(errors.iter().any(|entry| entry["name"] == status), "errors.json lacks {status}");
    }
}

/// That keeps additions from conflicting, and shows a key that is there twice, which parsing would hide.
#[test]
fn the_glossary_has_one_entry_a_line_in_order() {
    let (source, glossary) =
        (read(&repository("static/reference/glossary.json")), reference("glossary.json"));
    let on_lines: Vec<&str> =
        source.lines().filter_map(|line| line.strip_prefix("    \"")?.split('"').next()).collect();
    let sorted = |section| {
        let mut keys = Vec::from_iter(glossary_keys(section));
        keys.sort_by_key(|key| key.to_lowercase());
        keys
    };
    let expected = [sorted("terms"), sorted("names")].concat();
    for (found, wanted) in on_lines.iter().zip(&expected) {
        assert_eq!(found, wanted, "glossary.json is sorted by its keys in lower case");
    }
    assert_eq!(on_lines.len(), expected.len());
    for term in glossary["terms"].as_object().unwrap().values() {
        assert!(term["stands_for"].is_string() && term["means"].is_string(), "{term}");
    }
}

/// The words of Markdown that have two or more capitals, outside code. Numbers such as 0xFFFF are not words.
fn abbreviations(markdown: &str) -> Vec<String> {
    let (mut prose, mut is_in_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) if !is_in_code => prose += &text,
            _ => prose.push(' '),
        }
    }
    let is_abbreviation =
        |word: &&str| word.starts_with(char::is_alphabetic) && word.matches(char::is_uppercase).count() >= 2;
    words(&prose).filter(is_abbreviation).map(String::from).collect()
}

fn abbreviations_in_manifest(value: &toml::Value) -> Vec<String> {
    match value {
        toml::Value::String(text) => abbreviations(text),
        toml::Value::Array(items) => items.iter().flat_map(abbreviations_in_manifest).collect(),
        toml::Value::Table(table) => (table.iter().filter(|(key, _)| !CODE_KEYS.contains(&key.as_str())))
            .flat_map(|(_, value)| abbreviations_in_manifest(value))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn abbreviations_are_sought_in_prose_and_not_in_code() {
    let markdown =
        "Two **QPs** share a P_Key, 0xFFFF, on RoCE. `NOT` I.\n\n```c\nNOR\n```\n\n| CQ |\n|---|\n| MR |";
    assert_eq!(abbreviations(markdown), ["QPs", "P_Key", "RoCE", "CQ", "MR"]);
    let manifest = toml::from_str("[[act.goal]]\nhints = ['An SGE']\nrun = { when = 'n > MOST' }").unwrap();
    assert_eq!(abbreviations_in_manifest(&manifest), ["SGE"]);
}

#[test]
fn each_abbreviation_in_a_lesson_is_explained() {
    let mut known = &glossary_keys("terms") | &glossary_keys("names");
    known.extend(errors().iter().map(|entry| text(entry, "name").to_owned()));
    known.extend(PLAIN_WORDS.iter().map(|word| word.to_string()));
    let is_known =
        |word: &str| known.contains(word) || word.strip_suffix('s').is_some_and(|w| known.contains(w));

    let (lessons, mut seen, mut unexplained) = (repository("static/lessons"), 0, BTreeSet::new());
    for path in files_under(&lessons) {
        let found = match path.file_name().and_then(|name| name.to_str()) {
            Some("lesson.md") => abbreviations(&read(&path)),
            Some("lesson.toml") => abbreviations_in_manifest(&toml::from_str(&read(&path)).unwrap()),
            _ => continue,
        };
        seen += found.len();
        let file = path.strip_prefix(&lessons).unwrap().display();
        unexplained.extend(found.iter().filter(|word| !is_known(word)).map(|word| format!("{file}: {word}")));
    }
    assert!(seen > 0);
    assert!(unexplained.is_empty(), "add to the glossary's terms, or put in backticks: {unexplained:#?}");
}
