use std::collections::BTreeMap;

use super::*;
use crate::limits::{MAX_ERRORS, MAX_FILE_BYTES};

const HEADERS: &[Header] = &[
    Header { name: "stdio.h", text: "#include <bits.h>\nstdio" },
    Header { name: "bits.h", text: "bits" },
    Header { name: "assert.h", text: "assert" },
];
const PROTOTYPES: &[Prototype] = &[Prototype { header: "stdio.h", text: "int f(void)" }];

/// Preprocesses the first file.
fn with_unit<T>(files: &[(&str, &str)], look: impl FnOnce(Option<Unit>, Preprocessor<'_>) -> T) -> T {
    let map: BTreeMap<String, String> =
        files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let include_dirs = ["first".into(), "./second/".into()];
    let defines = ["ONE".into(), "TWICE(x)=x x".into()];
    let mut preprocessor = Preprocessor::new(Setup {
        files: &map,
        include_dirs: &include_dirs,
        defines: &defines,
        headers: HEADERS,
        prototypes: PROTOTYPES,
    });
    look(preprocessor.preprocess(files[0].0), preprocessor)
}

/// The tokens, or else the first line of each diagnostic.
fn output_of(files: &[(&str, &str)]) -> String {
    with_unit(files, |unit, preprocessor| match unit {
        Some(unit) => {
            let words: Vec<&str> =
                unit.tokens.iter().map(|token| token.spelling(&preprocessor.symbols)).collect();
            words.join(" ").trim_end().to_owned()
        }
        None => {
            let diagnostics = preprocessor.reports.finish(&preprocessor.sources);
            let all = diagnostics
                .iter()
                .flat_map(|diagnostic| std::iter::once(diagnostic).chain(&diagnostic.notes));
            all.map(|diagnostic| format!("{}: {}\n", diagnostic.location, diagnostic.message)).collect()
        }
    })
}

fn output(text: &str) -> String {
    output_of(&[("a.c", text)])
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let output = output(text);
    assert!(output.starts_with("a.c:") && output.contains(expected), "expected {expected:?} in {output:?}");
}

#[test]
fn command_line_definitions_apply() {
    assert_eq!(output("TWICE(ONE)"), "1 1");
}

#[test]
fn every_predefined_macro_is_defined() {
    for line in include_str!("predefined.txt").lines().filter(|line| !line.starts_with("//")) {
        let name = line.split([' ', '(']).next().unwrap();
        assert_eq!(output(&format!("#ifdef {name}\nyes\n#endif")), "yes", "{name}");
    }
}

#[test]
fn headers_are_searched_in_order() {
    let files = [
        (
            "src/a.c",
            "#include \"x.h\"\n#include <x.h>\n#include \"../src/./x.h\"\n#include \"stdio.h\"\n#include <stdio.h>",
        ),
        ("src/x.h", "#pragma once\nbeside"),
        ("first/x.h", "first\n#include_next <x.h>"),
        ("second/x.h", "second __FILE__ __INCLUDE_LEVEL__"),
        ("first/bits.h", "not_for_built_in_headers"),
    ];
    assert_eq!(output_of(&files), "beside first second \"second/x.h\" 2 bits stdio int f ( void ) ;");
    assert_eq!(output("#include <assert.h>\n#include <assert.h>"), "assert assert");
}

#[test]
fn only_a_true_guard_hides_a_header() {
    for (header, expected) in [
        ("#ifndef G\n#define G\nin\n#endif", "in in"),
        ("#ifndef G\n#define G\nin\n#endif\nafter", "in after after in after"),
        ("#ifndef G\n#define G\nin\n#else\nagain\n#endif", "in again in"),
    ] {
        let main = "#include \"g.h\"\n#include \"g.h\"\n#undef G\n#include \"g.h\"";
        assert_eq!(output_of(&[("a.c", main), ("g.h", header)]), expected);
    }
}

#[test]
fn body_tokens_point_at_the_outermost_use_and_arguments_at_themselves() {
    let text = "#define INNER(x) -x\n#define OUTER(x) INNER(x) +\nOUTER( y )";
    with_unit(&[("a.c", text)], |unit, preprocessor| {
        let snippets: Vec<&str> =
            unit.unwrap().tokens.iter().map(|token| preprocessor.sources.snippet(token.span)).collect();
        assert_eq!(snippets, ["OUTER( y )", "y", "OUTER( y )", ""]);
    });
}

#[test]
fn packing_is_known_at_each_token() {
    let text = "a\n#pragma pack(2)\nb _Pragma(\"pack(push, 1)\") c\n#pragma pack(pop)\nd\n#pragma pack()\ne";
    let unit = with_unit(&[("a.c", text)], |unit, _| unit.unwrap());
    assert_eq!([0, 1, 2, 3, 4].map(|token| unit.packing_at(token)), [None, Some(2), Some(1), Some(2), None]);
}

#[test]
fn prototypes_know_their_names() {
    for text in ["int name(void)", "char **name (int (*f)(int))", "void (*name(int, void (*)(int)))(int)"] {
        assert_eq!(Prototype { header: "", text }.name(), "name");
    }
}

#[test]
fn pasted_text_is_accepted_or_named() {
    assert_eq!(output("\u{feff}int\u{a0}x;\r\n#if 0\ndon't @ “\n#endif\r\n"), "int x ;");
    assert_refused("puts(“hi there”);", "a.c:1:6: “ is a curly double quote");
    assert_refused("#include “a.h”", "curly double quote");
    assert_refused("a – b", "en dash");
    assert_refused("a\u{200b}b", "a.c:1:2: there is a zero-width space");
    assert_refused("a；", "type ; instead");
}

#[test]
fn mistakes_are_explained() {
    for (text, expected) in [
        ("#include <vector>", "<vector> is a C++ header"),
        ("#include <sys/epoll.h>", "the lab does not model <sys/epoll.h>"),
        ("#include <stdoi.h>", "did you mean <stdio.h>?"),
        ("#include \"mine.h\"", "a.c:1:10: cannot find \"mine.h\""),
        ("#include <a.c>", "write \"a.c\""),
        ("#include <stdio.h", "missing terminating >"),
        ("#include", "expected a header's name"),
        ("#inclde <stdio.h>", "invalid preprocessing directive #inclde"),
        ("#error it's  wrong", "#error it's  wrong"),
        ("#if 1", "no #endif"),
        ("#if 0\n/* open", "a.c:2:1: unterminated comment"),
        ("#endif", "#endif without #if"),
        ("#if 0\n#else\n#elif 1\n#endif", "#elif after #else"),
        ("#if\n#endif", "expected a value at the end"),
        ("#if 1 = 1\n#endif", "expected an operator before '='"),
        ("#if 1 / 0\n#endif", "division by zero"),
        ("#if 1.5\n#endif", "whole numbers"),
        ("#if sizeof(int)\n#endif", "'sizeof' is not a function-like macro"),
        ("#if defined(\n#endif", "'defined' needs a name"),
        ("#define 1", "expected a macro name"),
        ("#define F(a, a)", "already has a parameter"),
        ("#define F(a", "expected ')'"),
        ("#define F(a) #b", "'#' is not followed"),
        ("#define F(a) a ##", "'##' needs a token"),
        ("#define F(...) __VA_OPT__(", "no closing ')'"),
        ("#define F(a, b) a ## b\nF(/, /)", "pasting '/' and '/'"),
        ("#define F(a, b)\nF(1)", "takes 2 arguments, but is given 1\na.c:1:9: the macro is defined here"),
        ("TWICE(1", "no closing ')'"),
        ("TWICE(\"a);", "missing terminating \""),
        ("_Pragma(1)", "one string"),
        ("#line x", "line number"),
        ("a # b", "stray '#'"),
    ] {
        assert_refused(text, expected);
    }
}

#[test]
fn several_errors_are_reported_up_to_a_limit() {
    assert_eq!(output("@\n#bad\n#include <none.h>\n'").lines().count(), 4);
    assert_eq!(output(&"@ ".repeat(1000)).lines().count(), MAX_ERRORS);
}

#[test]
fn runaway_input_is_refused_within_a_small_stack() {
    let doubling = |first: &str| {
        let steps: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
        format!("#define M0 {first}\n{steps}M59")
    };
    let nested = |open: &str, depth: usize| format!("{}x{}", open.repeat(depth), ")".repeat(depth));
    let cases = [
        (doubling(""), "expand to more than"),
        (doubling("x"), "the lab's limit"),
        (doubling(&format!("\"{}\"", "x".repeat(10_000))), "expand to more than"),
        (format!("#define C(a) a##a\n#define D(a) C(a)\n{}", nested("D(", 60)), "expand to more than"),
        (format!("#define S(a) #a\n#define D(a) S(a)\n{}", nested("D(", 60)), "expand to more than"),
        (format!("#define F(...) __VA_OPT__(x)\n{}", nested("F(", 1000)), "nested more than 200"),
        (format!("#if {}\n#endif", nested("1+(", 1000)), "nested more than 200"),
        (format!("#if {}\n#endif", nested("(", 1000)), "nested more than 200"),
        ("#include \"a.c\"".to_owned(), "nested more than 200"),
        (format!("#if __INCLUDE_LEVEL__ < 50\n{}#endif", "#include \"a.c\"\n".repeat(9)), "included text"),
        (" ".repeat(MAX_FILE_BYTES + 1), "larger than the lab's limit"),
    ];
    let check = move || cases.iter().for_each(|(text, expected)| assert_refused(text, expected));
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn any_jumble_gives_tokens_or_an_error() {
    let words: Vec<&str> = "\n#define A|\n#define F(x,...)|\n#if |\n#else|\n#endif|\n#include |\n#undef |\n#line |\
        \n#pragma |\n|A|F(|x|(|)|,|#|##|__VA_ARGS__|__VA_OPT__(|defined|1|<|>|\"a.c\"|'|\\|/*| |é|_Pragma(|__has_include("
        .split('|')
        .collect();
    let mut seed = 1u64;
    let mut word = || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        words[(seed >> 33) as usize % words.len()]
    };
    for _ in 0..2000 {
        let text: String = (0..14).map(|_| word()).collect();
        with_unit(&[("a.c", &text)], |unit, preprocessor| {
            assert_eq!(unit.is_none(), preprocessor.reports.has_errors(), "{text}");
        });
    }
}
