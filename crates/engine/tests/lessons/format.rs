//! Reading a lesson's folder, and the mistakes that are named in it.

use rdma_lab_engine::{Lesson, Verdict};

use crate::{built_in, edited, sample, sample_files};

fn complaint(file: &str, from: &str, to: &str) -> String {
    let mut files = sample_files();
    files.insert(file.into(), edited(&files[file], from, to));
    Lesson::load(files).err().expect("the lesson should be refused").to_string()
}

#[test]
fn the_format_1_sample_opens_whole() {
    let lesson = sample();
    assert_eq!(lesson.about().files, ["counter.c", "counter.h", "lesson.md", "main.c", "variants/locked.c"]);
    assert_eq!(lesson.introduction().trim(), "Two threads add to one counter.");
    let titles: Vec<_> = lesson.acts().iter().map(|act| act.title.as_str()).collect();
    assert_eq!(titles, ["Lose an update", "Fix it"]);
    assert!(lesson.acts()[0].story.contains("## This is code"));
    assert_eq!(lesson.setup(&lesson.acts()[0]).inputs, [("amount".into(), 3)].into());
    assert_eq!(lesson.presets()[0].inputs, [("amount".into(), 9), ("sign".into(), 2)].into());
    let expected: Vec<_> = lesson.variants().iter().map(|variant| lesson.expectation(variant)).collect();
    assert_eq!(expected, [Verdict::Violation, Verdict::Verified]);
}

#[test]
fn mistakes_are_named() {
    for (from, to, message) in [
        ("format = 1", "format = 2\nnovelty = true", "lesson.toml:1: the lesson is in format 2"),
        ("minutes = 2", "minuets = 2", "lesson.toml:6: unknown key `minuets`; did you mean `minutes`?"),
        ("minutes = 2", "minutes = ", "lesson.toml:6: "),
        ("variants/locked.c", "../locked.c", "`../locked.c` must be a path inside the lesson's folder"),
        ("variants/locked.c", "variants/gone.c", "variants/gone.c: the file is missing"),
        ("default = 1\nmax = 9", "default = 10\nmax = 9", "input `amount`: amount is at most 9"),
        ("sign = \"twice\"", "sign = \"thrice\"", "sign is once or twice, not \"thrice\""),
        (
            "{ two = \"violation\" }",
            "{}",
            "variant `original`: `expect` has no verdict for the scenario `two`",
        ),
        (
            "variant = \"locked\"",
            "variant = \"x\"",
            "there is no variant `x`: the lesson has original and locked",
        ),
        ("name = \"locked\"", "name = \"original\"", "there is more than one variant `original`"),
        ("step_bound = 500", "step_bound = 0", "step_bound is from 1 to"),
        ("total == 3", "total ==", "lesson.toml:69: expected a name or a whole number"),
        ("id = \"fix\"", "id = \"mend\"", "no heading in lesson.md ends with {#mend}"),
    ] {
        let complaint = complaint("lesson.toml", from, to);
        assert!(complaint.contains(message), "{complaint}");
    }
    assert!(
        complaint("lesson.md", " {#lose}", "").starts_with("lesson.md:3: an act's heading ends with its id")
    );
}

#[test]
fn numbers_are_read_as_people_type_them() {
    let lesson = built_in("qp-cap-overflow");
    let inline = lesson.input("max_inline_data").unwrap();
    for text in ["1075060724", " 0x40141FF4 ", "0X4014_1ff4", "1,075,060,724", "1 075 060 724"] {
        assert_eq!(inline.parse(text), Ok(1_075_060_724), "{text}");
    }
    for (text, cause) in [
        ("4294967296", "at most 4,294,967,295"),
        ("99999999999999999999999", "at most 4,294,967,295"),
        ("-1", "unsigned"),
        ("", "needs a number"),
        ("1,5", "whole number"),
        ("1.5", "whole number"),
        ("0x", "whole number"),
    ] {
        assert!(inline.parse(text).is_err_and(|why| why.contains(cause)), "{text}");
    }
    assert_eq!(lesson.input("qp_type").unwrap().parse("UD"), Ok(4));
}
