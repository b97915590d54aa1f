//! No source makes the compiler panic or overflow the stack that it has in a browser.

mod support;

use support::End;

const BROWSER_STACK: usize = 1 << 20;

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(BROWSER_STACK).spawn(test).unwrap().join().unwrap();
}

fn in_main(body: &str) -> String {
    format!(
        "int x = 1, a[2]; struct s {{ struct s *p; }} s = {{ &s }}; int f(int v) {{ return v; }} int main(void) {{ {body} }}"
    )
}

/// Each is: what comes first, what opens a level, the middle, what closes a level, and what comes last.
/// The browser's tests read the same file.
fn nests() -> impl Iterator<Item = [&'static str; 5]> {
    include_str!("nests.txt").lines().map(|line| Vec::from_iter(line.split('@')).try_into().unwrap())
}

#[test]
fn nesting_works_up_to_a_limit_and_is_then_refused() {
    on_small_stack(|| {
        for [first, open, middle, close, last] in nests() {
            let source =
                |depth| in_main(&[first, &open.repeat(depth), middle, &close.repeat(depth), last].concat());
            assert_eq!(support::run(&source(12)).end, End::Exited(0), "{open}");
            for depth in [30, 50, 62, 84, 126, 250] {
                if let Err(errors) = support::compile(&source(depth)) {
                    assert!(errors[0].message.contains("limit"), "{open}: {}", errors[0].message);
                }
            }
            let errors = support::compile(&source(5000)).map(drop).expect_err(open);
            assert!(
                errors.len() == 1 && errors[0].message.contains("limit"),
                "{open}: {}",
                errors[0].message
            );
        }
    });
}

#[test]
fn the_nesting_that_c_promises_is_accepted() {
    let parentheses = format!("return {}x{};", "(x + ".repeat(63), ")".repeat(63));
    assert_eq!(support::run(&in_main(&parentheses)).end, End::Exited(64));
    let blocks = format!("{}return 7;{}", "if (x) {".repeat(127), "}".repeat(127));
    assert_eq!(support::run(&in_main(&blocks)).end, End::Exited(7));
}

#[test]
fn long_chains_are_not_nesting() {
    on_small_stack(|| {
        let numbered =
            |pattern: &str| (2..5000).map(|n| pattern.replace('N', &n.to_string())).collect::<String>();
        let bodies = [
            format!("return 0{} == 5000;", " + 1".repeat(5000)),
            format!("return 0{} == 5000;", " + x".repeat(5000)),
            format!("return x{};", " && x".repeat(5000)),
            format!("return x{};", ", x".repeat(5000)),
            format!("{} return 1;", numbered("if (x == N) return 0; else ")),
            format!("switch (x) {{ {} return 0; }} return 1;", numbered("case N: ")),
            format!("{} return 1;", numbered("lN: ")),
        ];
        for body in bodies {
            assert_eq!(support::run(&in_main(&body)).end, End::Exited(1), "{body:.40}");
        }
    });
}

#[test]
fn a_struct_of_45000_members_compiles_and_runs() {
    let each = |part: &str| (0..15_000).map(|n| part.replace('@', &n.to_string())).collect::<String>();
    let (members, values) = (each("int a@; union { int b@, c@; };"), each(".a@ = @, .b@ = 1,"));
    let sum = each("x += s.a@ - @ + s.c@;");
    let source = format!(
        "struct {{ {members} }} s = {{ {values} }}; int main(void) {{ int x = 0; {sum} return x / 1000; }}"
    );
    assert_eq!(support::run(&source).end, End::Exited(15));

    for (rest, error) in
        [("int b7; } s;", "already a member named 'b7'"), ("} s = { .d7 = 1 };", "no member named 'd7'")]
    {
        let errors = support::compile(&format!("struct {{ {members} {rest}")).unwrap_err();
        assert!(errors[0].message.contains(error), "{}", errors[0].message);
    }
}

#[test]
fn huge_objects_are_sparse_or_refused() {
    let sparse = "char b[1 << 24] = { [1 << 23] = 7 }; int main(void) { return b[1 << 23] + b[9]; }";
    assert_eq!(support::run(sparse).end, End::Exited(7));
    for source in [
        "char b[1L << 62];",
        "int b[1 << 30][1 << 30][1 << 30];",
        "struct { char a[1L << 40], b[1L << 40]; } s;",
        "char b[1L << 36] = { [0 ... (1L << 36) - 1] = 1 };",
        "char b[9999][9999] = { [0 ... 9998][0 ... 9998] = 1 };",
        "const struct s { char b[1L << 36]; } a = {}, b = a;",
    ] {
        let errors = support::compile(&format!("{source} int main(void) {{}}")).map(drop).expect_err(source);
        assert!(errors[0].message.contains("limit"), "{source}: {}", errors[0].message);
    }
}

#[test]
fn a_long_name_is_cut_short_in_a_type() {
    let name = "n".repeat(100_000);
    let source = format!("typedef int {name}; {name} *p; int main(void) {{ char *q = p; }}");
    let said = support::compile(&source).unwrap().warnings()[0].message.clone();
    assert!(said.contains("n… *'") && said.contains("'char *'"), "{said}");
}
