//! What the compiler says about wrong programs.
//!
//! In a source, `§` marks where each diagnostic points. The whole list is compared, so a cascade fails.

mod support;

use cvm::{Diagnostic, Severity};

fn diagnostics(files: &[(&str, &str)]) -> Vec<Diagnostic> {
    let result = support::compile_files(files);
    let failed = result.is_err();
    let diagnostics = result.map_or_else(|errors| errors, |program| program.warnings().to_vec());
    assert_eq!(failed, diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error));
    diagnostics
}

fn headline(diagnostic: &Diagnostic) -> String {
    format!("{}: {}: {}", diagnostic.location, diagnostic.severity, diagnostic.message)
}

fn mismatch(marked: &[(&str, &str)], expected: &[&str]) -> Option<String> {
    let mut places = Vec::new();
    for (name, text) in marked {
        for (line, text) in text.lines().enumerate() {
            let columns = text.chars().enumerate().filter(|&(_, c)| c == '§').enumerate();
            places.extend(
                columns.map(|(marks, (column, _))| format!("{name}:{}:{}", line + 1, column - marks + 1)),
            );
        }
    }
    assert_eq!(places.len(), expected.len(), "one mark for each message: {marked:?}");
    let expected: Vec<String> =
        places.iter().zip(expected).map(|(place, text)| format!("{place}: {text}")).collect();
    let texts: Vec<String> = marked.iter().map(|(_, text)| text.replace('§', "")).collect();
    let files: Vec<(&str, &str)> =
        marked.iter().zip(&texts).map(|((name, _), text)| (*name, &**text)).collect();
    let actual: Vec<String> = diagnostics(&files).iter().map(headline).collect();
    (actual != expected).then(|| format!("{marked:?}\n  expected {expected:?}\n    actual {actual:?}\n"))
}

/// Each case is a source, then its messages, one to a line. The source is put between `before` and `after`.
#[track_caller]
fn check_between(before: &str, after: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(source, expected)| {
        let expected: Vec<&str> = expected.lines().map(str::trim).collect();
        mismatch(&[("main.c", &format!("{before}\n{source}\n{after}"))], &expected)
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[track_caller]
fn in_file(cases: &[(&str, &str)]) {
    check_between("", "int main(void) {}", cases);
}

#[track_caller]
fn in_function(cases: &[(&str, &str)]) {
    let before =
        "struct point { int x, y, colour; } s, *p; int n, count, a[3]; int two(int i, char *t) { return i; }
        void nothing(void) {} int main(void) {";
    check_between(before, "}", cases);
}

#[test]
fn a_missing_semicolon_is_reported_at_the_end_of_its_line() {
    in_function(&[
        ("n = 1§\nn = 2;", "error: expected ';' after the expression"),
        ("int k = 1§\nk++;", "error: expected ';' after the declaration"),
        ("int k§\nint j; k = j = 0;", "error: expected ';' after the declaration"),
        ("return 0§", "error: expected ';' after 'return'"),
        ("do {} while (n)§\nn++;", "error: expected ';' after 'do ... while (...)'"),
        ("n = 1§ n = 2; n = 3;", "error: expected ';' after the expression"),
    ]);
    in_file(&[
        ("struct a { int x; }§", "error: expected ';' after the definition of 'struct a'"),
        ("enum e { A }§\nstatic int x;", "error: expected ';' after the definition of 'enum e'"),
        ("struct a { int x§\nint y; } v = { .x = 1, .y = 2 };", "error: expected ';' after the member"),
        ("int f(void)§", "error: expected ';' after the declaration"),
    ]);
}

#[test]
fn unbalanced_brackets() {
    in_function(&[
        ("two(1, \"\"§;\nn++;", "error: expected ')' before ';'"),
        ("if (n > 0 §{ n++; } else { n--; }", "error: expected ')' before '{'"),
        ("n = (1 + 2)§);", "error: this ')' has no opening bracket"),
        ("a[1 = §;", "error: expected an expression before ';'"),
        ("if §n > 0 { n++; }\nn--;", "error: expected '(' before 'n'"),
        ("int b[] = { 1, 2§;\nn++;", "error: expected '}' before ';'"),
        ("for (n = 0, n < 3, n++§) { break; }", "error: this ')' has no opening bracket"),
        (
            "if (n); { n++; } §else n--;",
            "error: this 'else' has no 'if'; look above for a stray ';' or missing '{ }'",
        ),
    ]);
    in_file(&[
        (
            "void f(void) { if (1) { }\nvoid §g(void) {}",
            "error: the lab does not model nested functions; is a '}' missing above this one?",
        ),
        ("int f(void) { return 1; } §}", "error: this '}' has no opening bracket"),
        (
            "void f(void) { } §return; }",
            "error: 'return' is outside any function; is there a '}' too many above?",
        ),
    ]);
    check_between(
        "",
        "",
        &[("int main(void) { if (1) { return 0;§", "error: expected '}' at the end of the file")],
    );
}

#[test]
fn misspelt_names_get_a_suggestion_and_one_message() {
    in_function(&[
        ("§cuont = 1; cuont++;", "error: 'cuont' is not declared; did you mean 'count'?"),
        ("p->§color = 1;", "error: 'struct point' has no member named 'color'; did you mean 'colour'?"),
        ("§itn k = 1; k++;", "error: unknown type name 'itn'; did you mean 'int'?"),
        ("§point q; q.x = 1;", "error: unknown type name 'point'; write 'struct point'"),
        (
            "struct piont §q; q.x = 1;",
            "error: 'q' has the type 'struct piont', which has not been defined; did you mean 'point'?",
        ),
        (
            "§uint32_t k = 1; uint32_t *j = &k;",
            "error: unknown type name 'uint32_t'; add '#include <stdint.h>'",
        ),
        ("p = §NULL;", "error: 'NULL' is not declared; add '#include <stddef.h>'"),
        ("n = (§thing *)p == 0;", "error: unknown type name 'thing'"),
        ("goto §dnoe; done:;", "error: this function has no label named 'dnoe'; did you mean 'done'?"),
        ("§retrun 0;", "error: 'retrun' is not declared; did you mean 'return'?"),
    ]);
}

#[test]
fn separate_mistakes_are_all_reported() {
    in_function(&[
        (
            "if (§zebra) { n = §yak; } else while (s.§w) break;\nint k = §emu, j = 1; k = j;",
            "error: 'zebra' is not declared
             error: 'yak' is not declared
             error: 'struct point' has no member named 'w'
             error: 'emu' is not declared",
        ),
        (
            "char b[§SIZE]; b[0] = 1; int c[] = { §ONE }; n = sizeof c;",
            "error: 'SIZE' is not declared\nerror: 'ONE' is not declared",
        ),
        ("switch (§zebra) { case 1: break; default: break; }", "error: 'zebra' is not declared"),
        ("for (int i = 0; i < §zebra; i++) { n += i; continue; }", "error: 'zebra' is not declared"),
    ]);
    in_file(&[
        (
            "§thing *f(thing *t, int k) { t->x = k; return §zebra; } void g(void) { f(0, 1); }",
            "error: unknown type name 'thing'\nerror: 'zebra' is not declared",
        ),
        (
            "struct a { §thing t; int k; } v; int f(void) { return v.k + v.t; }",
            "error: unknown type name 'thing'",
        ),
        ("enum { A = §zebra }; int k = A;", "error: 'zebra' is not declared"),
        ("enum { A = §zebra, B }; int k = A + B;", "error: 'zebra' is not declared"),
    ]);
    assert_eq!(diagnostics(&[("main.c", &"int k = ;".repeat(500))]).len(), 20);
}

#[test]
fn wrong_operands() {
    in_function(&[
        ("p§.x = 1;", "error: 'struct point *' is a pointer; use '->' instead of '.'"),
        ("s§->x = 1;", "error: 'struct point' is not a pointer; use '.' instead of '->'"),
        ("n.§x = 1;", "error: 'int' is not a struct or union, so it has no member 'x'"),
        ("§*n = 1;", "error: '*' needs a pointer, not 'int'"),
        ("§n[0] = 1;", "error: '[ ]' needs an array or a pointer, not 'int'"),
        ("a[§1.5] = 1;", "error: an index must be an integer, not 'double'"),
        ("n = 1.5 §% 2;", "error: '%' cannot be used on 'double' and 'int'"),
        ("n = s §== s;", "error: '==' cannot be used on 'struct point' and 'struct point'"),
        ("n = p §- a;", "error: '-' cannot be used on 'struct point *' and 'int *'"),
        ("if (§s) {}", "error: a condition must be a number or a pointer, not 'struct point'"),
        ("n = §nothing();", "error: this has the type 'void', so there is no value to use"),
        ("§a = 0;", "error: 'a' is an array, so it cannot be assigned; copy into it with memcpy or strcpy"),
        ("§n + 1 = 2;", "error: 'n + 1' is only a value, so it cannot be changed"),
        ("const int k = 1; §k++;", "error: 'k' is 'const', so it cannot be changed"),
        ("const struct point *q = p; §q->x = 1;", "error: 'q->x' is 'const', so it cannot be changed"),
        (
            "struct { const int k; } u, v; §u = v;",
            "error: 'u' has a 'const' member, so it cannot be assigned",
        ),
        (
            "p = §s;",
            "error: 'p' has the type 'struct point *', but is given 'struct point'; take its address with '&'",
        ),
        (
            "s = §p;",
            "error: 's' has the type 'struct point', but is given 'struct point *'; follow the pointer with '*'",
        ),
        ("int *q = &§1;", "error: this is only a value, so it has no address; store it in a variable first"),
        ("struct { int b : 2; } u; &§u.b;", "error: a bit-field has no address"),
        ("n = §(int)s;", "error: 'struct point' cannot be cast to 'int'"),
        ("§two(1);", "error: too few arguments: 'two' takes 2, but is given 1"),
        ("two(1, \"\", §3);", "error: too many arguments: 'two' takes 2, but is given 3"),
        ("§n(1);", "error: 'n' has the type 'int', so it cannot be called"),
        ("n = _Generic(§1.0, int: 1);", "error: this '_Generic' has no case for 'double'"),
    ]);
}

#[test]
fn wrong_statements() {
    in_function(&[
        ("§break;", "error: 'break' is not inside a loop or a 'switch'"),
        ("switch (n) { case 1: §continue; }", "error: 'continue' is not inside a loop"),
        ("§case 1: n++;", "error: this label is not inside a 'switch'"),
        ("switch (n) { case 1 ... 5: case §3:; }", "error: this 'switch' already has a case for this value"),
        ("switch (n) { case §count: break; }", "error: a 'case' label must be an integer constant"),
        ("switch (§p) {}", "error: 'switch' needs an integer, not 'struct point *'"),
        ("x: §x:;", "error: there is already a label named 'x'"),
        ("goto §x; int v[n]; x:;", "error: a jump cannot enter the scope of a variable-length array"),
        ("goto §x; ({ x:; });", "error: a jump cannot enter a statement expression"),
        ("if (n) §int k;", "error: a declaration cannot stand alone here; put it inside '{ }'"),
    ]);
}

#[test]
fn wrong_declarations() {
    in_function(&[
        ("int k; char §k;", "error: redefinition of 'k'"),
        ("void §v;", "error: 'v' cannot have the type 'void'"),
        ("int §b[];", "error: 'b' needs a size or an initialiser"),
        ("int b[§-1];", "error: an array's size cannot be negative"),
        ("int b[n] = §{ 0 };", "error: an array whose size is not a constant cannot have an initialiser"),
        ("int b[2] = { [§2] = 1 };", "error: this index is outside 'int[2]'"),
        (
            "static int k = §n;",
            "error: this is not a constant, so it cannot initialise a global or 'static' variable",
        ),
        ("§short long k;", "error: these words do not make a type together"),
    ]);
    in_file(&[
        ("int k = 1; int §k = 2;", "error: redefinition of 'k'"),
        ("void f(void) {} void §f(void) {}", "error: redefinition of 'f'"),
        (
            "int f(int); int §f(char *t) { return 0; }",
            "error: conflicting types for 'f': 'int (char *)' here, but 'int (int)' before",
        ),
        ("int k; static int §k;", "error: 'k' is 'static' here, but was not before"),
        (
            "int k = 3; int b[§k];",
            "error: outside a function, an array's size must be a constant (use #define or enum)",
        ),
        ("int k = §1 / 0;", "error: this constant divides by zero"),
        ("struct a { int k; }; struct §a { int j; };", "error: redefinition of 'struct a'"),
        ("struct a { int k, §k; };", "error: there is already a member named 'k'"),
        (
            "struct a { struct a §next; };",
            "error: this member has the type 'struct a', which has not been defined",
        ),
        ("struct a { char k : §9; };", "error: a bit-field of type 'char' has 1 to 8 bits"),
        (
            "struct a { int §b[], k; };",
            "error: an array member with no size must come last in a struct that has other members",
        ),
        ("void f(int j, §k) {}", "error: the parameter 'k' needs a type"),
        ("_Static_assert(§sizeof(long) == 4, \"ILP\" \"32\");", "error: static assertion failed: ILP32"),
    ]);
}

#[test]
fn what_gcc_tolerates_is_a_warning() {
    in_function(&[
        ("n = §atoi(\"1\");", "warning: implicit declaration of function 'atoi'; add '#include <stdlib.h>'"),
        (
            "p = §n;",
            "warning: 'p' has the type 'struct point *', but is given 'int': an integer used as a pointer, with no cast",
        ),
        (
            "n = §p;",
            "warning: 'n' has the type 'int', but is given 'struct point *': a pointer used as an integer, with no cast",
        ),
        (
            "two(1, §p);",
            "warning: parameter 2 of 'two' has the type 'char *', but is given 'struct point *', an incompatible pointer",
        ),
        (
            "const char *t = \"\"; two(1, §t);",
            "warning: parameter 2 of 'two' has the type 'char *', but is given 'const char *', which loses a qualifier",
        ),
        ("n = p §== 1;", "warning: this mixes a pointer and an integer: 'struct point *' and 'int'"),
        ("n = §(int)p;", "warning: a pointer has 64 bits, so the cast to 'int' loses some"),
        ("char c = §300;", "warning: 300 does not fit in 'char', and becomes 44"),
        ("int b[1] = { 1, §2 };", "warning: 'int[1]' has no room for this value, so it is ignored"),
        ("char b[2] = §\"abc\";", "warning: this string is too long for 'char[2]', so it is cut short"),
        (
            "if (§n = 1) {}",
            "warning: this condition assigns with '='; write '==' to compare, or add parentheses",
        ),
        ("§return;", "warning: 'return' with no value, in a function that returns 'int'"),
    ]);
    in_file(&[
        ("int f(int k) { if (k) return 1; §}", "warning: 'f' can reach its end without returning a value"),
        (
            "int f(int k) { while (1) if (k) break; §}",
            "warning: 'f' can reach its end without returning a value",
        ),
        ("static §k;", "warning: 'k' is declared with no type, so C assumes 'int'"),
        ("enum { A = §2147483647 + 1 };", "warning: this constant overflows its type"),
    ]);
}

#[test]
fn sound_code_gets_no_warning() {
    in_file(&[
        ("int f(int k) { for (;;) if (k) return 1; }", ""),
        ("int f(int k) { do { return 1; } while (0); }", ""),
        ("int f(int k) { switch (k) { case 1: return 1; default: return 2; } }", ""),
        (
            "#include <stdlib.h>\n_Noreturn void die(void) { exit(1); } int f(void) { die(); } int g(void) { abort(); }",
            "",
        ),
        ("#include <assert.h>\nint f(void) { assert(0); }", ""),
        (
            "unsigned char *u; char *c; unsigned k = -1; unsigned char m = ~0x80; enum { TOP = 1 << 31 }; void f(void) { u = c; if ((k = 1)) {} }",
            "",
        ),
        (
            "int missing(void); static inline int unused(void) { return missing(); } int k = sizeof missing();",
            "",
        ),
    ]);
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    in_function(&[
        ("§asm volatile(\"rdtsc\" : \"=a\"(n));", "error: the lab does not model inline assembly"),
        ("asm volatile(\"\" ::: \"memory\");", ""),
        ("unsigned §__int128 k = 1; k++;", "error: the lab does not model '__int128'"),
        ("double §_Complex z;", "error: the lab does not model '_Complex'"),
        ("§__builtin_return_address(0);", "error: the lab does not model __builtin_return_address"),
        (
            "int v __attribute__((§vector_size(16))); v[0] = 1;",
            "error: the lab does not model the 'vector_size' attribute",
        ),
        ("§std::cout << n;", "error: 'std' is C++, and the lab does not model C++"),
    ]);
    in_file(&[("§class A { public: int k; };", "error: 'class' is C++, and the lab does not model C++")]);
    check_between(
        "__attribute__((constructor)) void f(void) {}",
        "",
        &[(
            "int main(void) { §main(); }",
            "error: the lab does not model calling 'main' in a program with constructors or destructors",
        )],
    );
    assert_eq!(
        support::run("int main(void) { return fork(); }").fault().message,
        "the lab does not model fork"
    );
}

#[test]
fn linking() {
    let main = ("main.c", "int main(void) {}");
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[("a.c", "§int k;")], "error: the program has no 'main' function"),
        (&[("a.c", "static int §main(void) {}")], "error: 'main' cannot be 'static'"),
        (&[("a.c", "int k;"), ("b.c", "int §k;"), main], "error: multiple definition of 'k'"),
        (&[("a.c", "int f;"), ("b.c", "void §f(void) {}"), main], "error: multiple definition of 'f'"),
        (&[("a.c", "extern int k; int f(void) { return §k; }"), main], "error: undefined reference to 'k'"),
        (
            &[("a.c", "static void f(void) {}"), ("b.c", "void f(void); void g(void) { §f(); }"), main],
            "error: undefined reference to 'f'",
        ),
        (
            &[("a.c", "__attribute__((weak)) void f(void); void g(void) { §f(); }"), main],
            "error: the lab does not model a weak symbol with no definition, such as 'f'",
        ),
        (
            &[("a.c", "int pritnf(); void g(void) { §pritnf(); }"), main],
            "error: undefined reference to 'pritnf'; did you mean 'printf'?",
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(mismatch(files, &[expected]), None);
    }
    let shared =
        diagnostics(&[("a.c", "#include \"k.h\""), ("b.c", "#include \"k.h\""), ("k.h", "int k;"), main]);
    assert!(
        headline(&shared[0]).starts_with("k.h:1:5: error: multiple definition of 'k', once for each file")
    );
}

#[test]
fn a_note_points_at_the_other_place() {
    let found = diagnostics(&[(
        "main.c",
        "int main(void) { return half(1); }\ndouble half(int k) { return k / 2.0; }",
    )]);
    let note = "main.c:1:25: note: this call came first, so C assumed a function that returns 'int'; declare it earlier";
    assert_eq!(headline(&found[1].notes[0]), note);
}

#[test]
fn a_weak_pragma_is_named_as_a_gap() {
    let said = diagnostics(&[("main.c", "#pragma weak main\nint main(void) {}")]);
    assert_eq!(said[0].message, "the lab does not model '#pragma weak'");
}

#[test]
fn a_string_after_a_designator_is_one_element() {
    let program = support::compile("int main(void) { char s[4] = { [0 ... 3] = \"abc\" }; return 0; }");
    let said =
        program.map_or_else(|errors| support::show(&errors), |program| support::show(program.warnings()));
    assert!(said.contains("'char'"), "{said}");
}

#[test]
fn warnings_stand_beside_an_error_from_the_last_stage() {
    let source = "int *p = 1; char b[1L << 36]; int main(void) { return b[0]; }";
    let said = support::show(&support::compile(source).unwrap_err());
    assert!(said.contains("warning") && said.contains("limit"), "{said}");
}
