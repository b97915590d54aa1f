//! A run as text, JSON and SVG.

use rdma_lab_engine::view::{run_json, run_svg, run_text};
use rdma_lab_engine::{Session, Stops};
use serde_json::{Value, json};

use crate::{alone, ping_pong, session_of};

fn finished(mut session: Session) -> Session {
    session.run(&Stops::default(), &mut || true);
    session
}

fn json_of(session: &Session) -> Value {
    serde_json::from_str(&run_json(session)).unwrap()
}

/// The words of a drawing, which must be well-formed and hold only plain shapes.
fn words_of(svg: &str) -> String {
    let document = roxmltree::Document::parse(svg).unwrap();
    for element in document.descendants().filter(roxmltree::Node::is_element) {
        let name = element.tag_name().name();
        assert!(["svg", "title", "rect", "path", "text", "tspan"].contains(&name), "{name}");
    }
    document.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text()).collect()
}

#[test]
fn an_export_ends_at_the_current_step() {
    let mut session = finished(alone("int main(void) {\nint a = 1;\na = 2;\na = 3;\nreturn a;\n}"));
    assert!(run_text(&session).ends_with("exited with status 3.\n"));
    session.seek(2);
    let (text, words, document) = (run_text(&session), words_of(&run_svg(&session)), json_of(&session));
    assert!(text.contains("sets `a` to 2") && !text.contains("to 3"), "{text}");
    assert!(words.contains("sets a to 2") && words.contains("paused at step 2"), "{words}");
    assert_eq!(
        ["format", "version", "status", "length", "omitted"].map(|key| &document[key]),
        [&json!("rdma-lab-run"), &json!(1), &json!("running"), &json!(2), &json!(0)]
    );
    session.seek(0);
    assert!(words_of(&run_svg(&session)).contains("paused at step 0"));
}

#[test]
fn a_run_that_was_hurried_through_exports_as_one_that_was_watched() {
    let mut watched = session_of(&ping_pong(5));
    while watched.step() {}
    let hurried = finished(session_of(&ping_pong(5)));
    assert!(watched.first_step() == 0 && hurried.first_step() > 0);
    for export in [run_text, run_json, run_svg] {
        assert_eq!(export(&watched), export(&hurried));
    }
    let words = words_of(&run_svg(&hurried));
    assert!(["server", "client", "SEND Only, PSN", "arrived"].iter().all(|word| words.contains(word)));
    assert!(!words.contains("left out"));
}

#[test]
fn a_long_run_is_cut_and_says_so() {
    let session = finished(alone("int main(void) { int n = 0; while (n < 50000) n++; }"));
    let (text, words, document) = (run_text(&session), words_of(&run_svg(&session)), json_of(&session));
    assert!(text.lines().count() < 700 && text.contains(" more steps") && text.contains("to 50000"));
    assert!(words.lines().count() < 700 && words.contains(" more steps") && words.contains("to 50000"));
    let steps = document["steps"].as_array().unwrap();
    assert_eq!((steps.len(), &document["omitted"]), (20_000, &json!(session.position() - 20_000)));
    assert_eq!(steps[19_999]["number"], session.position());

    let words = words_of(&run_svg(&finished(session_of(&ping_pong(200)))));
    assert!(words.lines().count() < 2000 && words.contains("What came before is left out"));
}

#[test]
fn what_a_program_says_stays_text() {
    let source = r#"
        #include <assert.h>
        #include <stdio.h>
        #line 1 "<a>&.c"
        int main(void) { puts("</text><script>&\x1b[2J\xef\xbf\xbf"); assert(!"]]><b>BELL"); }
    "#;
    let session = finished(alone(&source.replace("BELL", "\x07")));
    let words = words_of(&run_svg(&session));
    assert!(words.contains("</text><script>&") && words.contains("]]><b>"), "{words}");
    assert!(!run_text(&session).contains(['\x1b', '\x07']));
    assert!(json_of(&session)["output"].as_str().unwrap().contains("<script>&\x1b[2J"));
}
