//! Looks at programs that have stopped in `abort`.

mod support;

use cvm::{Expression, FaultKind, Machine, ThreadId, Unavailable, Value, Variable};

const MAIN: ThreadId = ThreadId(0);

fn stopped(source: &str) -> Machine {
    let outcome = support::run(&format!("#include <stdint.h>\n#include <stdlib.h>\n{source}"));
    assert_eq!(outcome.fault().kind, FaultKind::Abort, "{}", outcome.fault());
    outcome.machine
}

/// One line for each row, with any address shortened to `0x`.
fn outline(variables: &[Variable]) -> Vec<String> {
    let mut lines = Vec::new();
    for Variable { name, type_name, value, children } in variables {
        let value = match value.strip_prefix("0x") {
            Some(rest) => format!("0x{}", rest.trim_start_matches(|c: char| c.is_ascii_hexdigit())),
            None => value.clone(),
        };
        lines.push(format!("{name}: {type_name} = {value}"));
        lines.extend(outline(children).iter().map(|line| format!("  {line}")));
    }
    lines
}

fn evaluate(machine: &Machine, text: &str) -> Result<Value, Unavailable> {
    machine.evaluate(MAIN, &Expression::parse(text).unwrap())
}

#[test]
fn scalars_are_printed_as_their_types_suggest() {
    let machine = stopped(
        r#"enum state { IDLE, BUSY };
        int main(void) {
            int unset, negative = -3; uint8_t byte = 200; char letter = 'a'; _Bool yes = 1; float tenth = 0.1f;
            enum state known = BUSY, odd = 7; const char *text = "a\"\n"; void *none = 0; int (*entry)(void) = main;
            abort();
        }"#,
    );
    let expected = [
        "unset: int = uninitialised",
        "negative: int = -3",
        "byte: uint8_t = 200",
        "letter: char = 97 'a'",
        "yes: _Bool = true",
        "tenth: float = 0.1",
        "known: enum state = BUSY",
        "odd: enum state = 7",
        r#"text: const char * = 0x "a\"\n""#,
        "none: void * = NULL",
        "entry: int (*)(void) = main",
    ];
    assert_eq!(outline(&machine.variables(MAIN, 0)), expected);
}

#[test]
fn live_pointers_are_followed_once_round_a_cycle() {
    let machine = stopped(
        "struct node { int low : 9, : 8, high : 5; struct node *next; };
        int *escape(void) { int local = 1, *p = &local; return p; }
        int main(void) {
            struct node *ring = malloc(sizeof *ring), *gone = malloc(sizeof *gone);
            int *dangling = escape(), n = 2, *to_n = &n;
            short row[n];
            ring->high = -2; ring->next = ring; row[1] = 5; free(gone);
            abort();
        }",
    );
    let expected = [
        "ring: struct node * = 0x",
        "  low: int = uninitialised",
        "  high: int = -2",
        "  next: struct node * = 0x",
        "gone: struct node * = 0x (freed)",
        "dangling: int * = 0x (out of scope)",
        "n: int = 2",
        "to_n: int * = 0x",
        "  *to_n: int = 2",
        "row: short[*] = {…}",
        "  [0]: short = uninitialised",
        "  [1]: short = 5",
    ];
    assert_eq!(outline(&machine.variables(MAIN, 0)), expected);
}

#[test]
fn each_frame_shows_what_is_in_scope() {
    let machine = stopped(
        "static int total = 9; char name[2] = \"qp\";
        void inner(int depth) { static int calls = 4; { int gone = 0; } { long depth = 2; abort(); } int later = 0; }
        int main(void) { int outer = 1; inner(outer); }",
    );
    assert_eq!(outline(&machine.variables(MAIN, 0)), ["calls: int = 4", "depth: long = 2"]);
    assert_eq!(outline(&machine.variables(MAIN, 1)), ["outer: int = 1"]);
    assert_eq!(machine.variables(MAIN, 2), []);
    let globals = machine.globals(machine.program().sources().find("main.c").unwrap());
    assert_eq!(outline(&globals)[..2], ["total: int = 9", "name: char[2] = \"qp\""]);
}

#[test]
fn huge_values_give_small_trees() {
    let machine = stopped(
        "struct node { struct node *next; } chain[1000]; int cube[100][100][100];
        int main(void) { for (int i = 0; i < 999; i++) chain[i].next = &chain[i + 1]; abort(); }",
    );
    for global in machine.globals(machine.program().sources().find("main.c").unwrap()) {
        assert_eq!(global.children.last().unwrap().name, "…");
        assert!(outline(&[global]).len() < 400);
    }
}

const QUEUE_PAIR: &str = "
    enum qp_type { IBV_QPT_RC = 2, IBV_QPT_UC, IBV_QPT_UD };
    struct mthca_data_seg { uint32_t bytes, key; uint64_t address; };
    struct qp { struct { int wqe_shift, max_gs; } sq; unsigned flags : 3; short ring[3]; struct qp *peer; };
    struct attr { enum qp_type qp_type; uint32_t inline_bytes; };
    typedef unsigned char u8;
    long created = 5;
    void unused(void) { int elsewhere = 0; }
    void size(struct qp *qp) { int unset; struct qp *unset_pointer; double half = 0.5; abort(); }
    int main(void) {
        struct attr given = { IBV_QPT_UD, 0xfffffff0 }, *attr = &given;
        struct qp made = { { 31, 3 }, 5, { 10, -20, 30 } };
        size(&made);
    }";

/// The compiler is the judge: the same text, compiled into the program, must give the same number and width.
#[test]
fn expressions_have_the_values_that_c_gives_them() {
    for text in [
        "1 << qp->sq.wqe_shift",
        "1 << (qp->sq.wqe_shift + 2)",
        "1L << qp->sq.wqe_shift + 2",
        "qp->sq.max_gs * sizeof(struct mthca_data_seg)",
        "attr->qp_type == IBV_QPT_UD ? 48 : 32",
        "attr->inline_bytes + 32",
        "(int)attr->inline_bytes >> 2",
        "attr->inline_bytes > -20",
        "created ? -1 : 0u",
        "(u8)attr->inline_bytes + (uint16_t)-1 + (unsigned char)257",
        "(created) - 7 / 2 % 2",
        "qp->flags - 6",
        "qp->ring[1] * *(2 + qp->ring)",
        "&qp->ring[2] - made.ring",
        "(&made)->sq.max_gs ^ ~'a' | !created & 1",
        "*(u8 *)&attr->inline_bytes",
        "sizeof *qp->peer + sizeof(u8) + sizeof(long *) + sizeof qp->ring",
        "qp->peer && qp->peer->flags",
        "qp->peer == NULL || 1 / qp->peer->flags",
        "-0x80000000",
    ] {
        let check = format!("printf(\"%ld %zu\", (long)({text}), 8 * sizeof({text})); abort();");
        let source = QUEUE_PAIR.replace("size(&made);", &format!("struct qp *qp = &made; {check}"));
        let compiled =
            support::run(&format!("#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n{source}"));
        let value = evaluate(&stopped(QUEUE_PAIR), text).unwrap();
        assert_eq!(format!("{} {}", value.number.unwrap(), value.bits), compiled.stdout, "{text}");
    }
}

#[test]
fn a_value_without_a_number_still_has_text() {
    let machine = stopped(QUEUE_PAIR);
    assert_eq!(evaluate(&machine, "half"), Ok(Value { number: None, bits: 64, text: "0.5".into() }));
    assert_eq!(evaluate(&machine, "qp->sq"), Ok(Value { number: None, bits: 64, text: "{…}".into() }));
    assert_eq!(
        evaluate(&machine, "attr->qp_type"),
        Ok(Value { number: Some(4), bits: 32, text: "IBV_QPT_UD".into() })
    );
}

#[test]
fn an_unavailable_value_says_why() {
    let machine = stopped(QUEUE_PAIR);
    for (text, expected) in [
        ("nowhere + 1", Unavailable::UnknownName("nowhere".into())),
        ("qp->renamed", Unavailable::UnknownName("renamed".into())),
        ("sizeof(struct other)", Unavailable::UnknownName("other".into())),
        ("elsewhere", Unavailable::OutOfScope("elsewhere".into())),
        ("unset * 0", Unavailable::Uninitialised),
        ("unset_pointer->flags", Unavailable::Uninitialised),
        ("qp->peer->flags", Unavailable::Unreadable),
        ("*qp->peer", Unavailable::Unreadable),
        ("qp->ring[1000]", Unavailable::Unreadable),
        ("created / 0", Unavailable::Invalid("division by zero".into())),
        ("created.x", Unavailable::Invalid("only a struct or a union has members".into())),
    ] {
        assert_eq!(evaluate(&machine, text), Err(expected), "{text}");
    }
}

#[test]
fn side_effects_and_nonsense_do_not_parse() {
    for text in
        ["", "a = 1", "a++", "f(1)", "(a", "a ? b", "a->", "\"text\"", "1.5", "@", &"(".repeat(10_000)]
    {
        assert!(Expression::parse(text).is_err(), "{text}");
    }
}

#[test]
fn instances_are_found_by_type_under_their_most_direct_name() {
    let machine = stopped(
        "struct item { struct item *next; };
        struct box { int n; struct item inside; };
        struct item *alias, pair[2], *none;
        void inner(struct item *again, struct item *gone) { struct item local, *unset; alias = &local; abort(); }
        int main(void) {
            struct box *own = calloc(1, sizeof *own);
            struct item *freed = malloc(sizeof *freed);
            free(freed);
            inner(&own->inside, freed);
        }",
    );
    let found = machine.instances("item");
    let found: Vec<_> = found.iter().map(|instance| (instance.name.as_str(), instance.thread)).collect();
    assert_eq!(
        found,
        [("pair[0]", None), ("pair[1]", None), ("local", Some(MAIN)), ("own->inside", Some(MAIN))]
    );
}
