//! C source through the highlighter, the compiler and the machine; and watched expressions.

use std::sync::LazyLock;

use cvm::{Diagnostic, Severity};
use engine::{Ending, RunOptions, Session, StartError, Texts, Transcript, Watchpoint};

use super::session;
use crate::repository;

const MAIN: &str = "main.c";
const SUITE: &str = "crates/cvm/tests/c";

static HEADERS: LazyLock<Texts> = LazyLock::new(|| {
    let files = [SUITE, "static/examples"].into_iter().flat_map(repository::folder);
    files.filter(|(name, _)| name.ends_with(".h")).collect()
});

pub fn programs() -> Vec<Vec<u8>> {
    repository::seeds(&[SUITE, "crates/engine/tests/posix"], &[".c"])
}

pub fn program(input: &[u8]) -> bool {
    let Ok(source) = cvm::decode(input) else { return false };
    let covered = cvm::highlight(&source).into_iter().fold(0, |end, (piece, _)| {
        assert!(piece.start == end && !source[piece.clone()].is_empty());
        piece.end
    });
    assert_eq!(covered, source.len(), "the colours do not cover the text");

    let (mut files, mut options) = (HEADERS.clone(), RunOptions::new([MAIN]));
    files.insert(MAIN.into(), source.clone());
    options.max_steps = 20_000;
    let mut transcript = Transcript::default();
    let ending = engine::run(&files, &options, &mut transcript);
    transcript.remarks.iter().for_each(|remark| check_place(remark, &source));
    match ending {
        Ending::NotStarted(StartError::Compile(diagnostics)) => {
            assert!(diagnostics.iter().any(|found| found.severity == Severity::Error));
            diagnostics.iter().for_each(|found| check_place(found, &source));
            return false;
        }
        Ending::NotStarted(other) => panic!("refused with no place: {other}"),
        Ending::Stopped(violation) => assert!(!violation.message.is_empty()),
        Ending::Exited(_) => {}
    }
    // Stepping compiles again, and is slower than all the rest.
    if source.len().is_multiple_of(4) {
        options.max_steps = 100;
        session::play(&mut Session::of_program(&files, &options).expect("it runs but cannot be stepped"), 5);
    }
    true
}

fn check_place(diagnostic: &Diagnostic, source: &str) {
    let shown = diagnostic.to_string();
    assert!(!diagnostic.message.is_empty() && diagnostic.length > 0, "{shown}");
    if diagnostic.location.file == MAIN && !source.contains('#') {
        let lines = 1..=source.split(['\n', '\r']).count();
        assert!(lines.contains(&(diagnostic.location.line as usize)), "{shown}");
    }
}

const WATCHED: &str = "
    struct node { struct node *next; int bits : 3; union { long wide; char text[8]; }; enum { RED } hue; } node = {&node};
    int numbers[4] = {1, -2}, *pointer = numbers, (*function)(void); void *anything = &node; double real = 1e300;
    unsigned long size = -1; char *text = \"a\"; struct unknown *opaque; struct {} nothing[2];
    int main(void) { int unset, count = 3, flexible[count], *null = 0; return *null; }";

pub fn watches() -> Vec<Vec<u8>> {
    let expressions = [
        "node.next->next->bits + numbers[1] * -count % 2 / 3",
        "*pointer << 3 >= size >> 1 && !unset || ~flexible[0] & 0x7f ^ 1 | 2",
        "&node.text[2] - text != (real < 1) == *anything",
        "*opaque + *function - &nothing[1] + node.hue + null[9] + pointer",
        "node",
    ];
    expressions.map(Vec::from).into()
}

pub fn watch(input: &[u8]) -> bool {
    thread_local!(static STOPPED: Session = {
        let files = Texts::from([(MAIN.into(), WATCHED.into())]);
        let mut session = Session::of_program(&files, &RunOptions::new([MAIN])).unwrap();
        while session.step() {}
        session
    });
    let value = Watchpoint::expression(0, &String::from_utf8_lossy(input))
        .and_then(|watchpoint| STOPPED.with(|session| session.watched(&watchpoint)));
    let (Ok(text) | Err(text)) = &value;
    assert!(!text.is_empty());
    value.is_ok()
}
