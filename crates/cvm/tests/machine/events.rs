//! Narration, and notes about undefined arithmetic.

use cvm::{Event, NoteKind, Stop};

use crate::rig::Rig;

fn story(source: &str, listening: bool) -> Vec<String> {
    let mut rig = Rig::new(source);
    rig.host.listening = listening;
    assert!(matches!(rig.run(), Stop::Exited(_)));
    let tell = |event: &Event| match event {
        Event::Assigned { target, value } => format!("{} = {value}", rig.text(*target)),
        Event::Branched { condition, taken } => format!("{} is {taken}", rig.text(*condition)),
        Event::Called { function, span } => format!("{function} from {}", rig.text(*span)),
        Event::Returned { function, value, .. } => format!("{function} gives {value:?}"),
        Event::Native { function, value, .. } => format!("native {function} gives {value:?}"),
        Event::Note { message, .. } => message.clone(),
    };
    rig.host.events.iter().map(tell).collect()
}

#[test]
fn a_listener_hears_each_thing_in_order() {
    let source = "struct s { int a; unsigned b : 2; };
        void set(struct s *p) { p->b = 7; }
        int main(void) {
            struct s s = {1};
            set(&s);
            while (s.a < 2 && s.b)
                s.a++;
            return echo(-1);
        }";
    let expected = [
        "s = {…}",
        "set from set(&s)",
        "p->b = 3",
        "set gives None",
        "s.a < 2 && s.b is true",
        "s.a = 2",
        "s.a < 2 && s.b is false",
        "native echo gives Some(\"-1\")",
        "main gives Some(\"-1\")",
    ];
    assert_eq!(story(source, true), expected);
    assert_eq!(story(source, false), [""; 0]);
}

#[test]
fn undefined_arithmetic_gives_what_x86_gives_and_says_so() {
    use NoteKind::*;
    for (expression, kind, result, words) in [
        ("one << 31", Shift, "-2147483648", "1 << 31 moves a bit into the sign of an int"),
        ("one << 32", Shift, "1", "only be shifted by 0 to 31, so 32 acts as 0"),
        ("256u >> -one", Shift, "0", "so -1 acts as 31"),
        ("1L << (one + 64)", Shift, "2", "a long can only be shifted by 0 to 63"),
        ("max << 2", Shift, "-4", "2147483647 << 2 does not fit"),
        ("max + one", Overflow, "-2147483648", "2147483647 + 1 does not fit in an int"),
        ("max + 2", Overflow, "-2147483647", "2147483647 + 2"),
        ("max * max", Overflow, "1", "2147483647 * 2147483647"),
        ("-(-max - 1)", Overflow, "-2147483648", "-(-2147483648)"),
        ("(int)big", Conversion, "-2147483648", "10000000000.0 does not fit in an int"),
        ("(unsigned)big", Conversion, "1410065408", "an unsigned int"),
    ] {
        let mut rig = Rig::new(&format!(
            "int one = 1, max = 2147483647; double big = 1e10; int main(void) {{ return ({expression}) == {result}; }}"
        ));
        assert_eq!(rig.run(), Stop::Exited(1), "{expression}");
        let [Event::Note { kind: noted, message, .. }] = &rig.host.events[..] else {
            panic!("{expression}: {:?}", rig.host.events)
        };
        assert_eq!(*noted, kind, "{expression}");
        assert!(message.contains(words) && message.ends_with(&format!("x86-64 gives {result}")), "{message}");
    }
}

#[test]
fn defined_wrapping_raises_no_note() {
    let source = "unsigned u = -1; signed char c = 127; int one = 1;
        int main(void) { u++; c++; u = 1u << (30 + one); return one << 30; }";
    assert_eq!(story(source, false), [""; 0]);
}

#[test]
fn a_site_reports_once_unless_someone_listens() {
    let source = "int main(void) { for (int i = 40; i < 43; i++) (void)(1 << i); }";
    let notes = |listening| story(source, listening).iter().filter(|line| line.contains("shift")).count();
    assert_eq!((notes(false), notes(true)), (1, 3));
}
