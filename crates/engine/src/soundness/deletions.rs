//! Each line of each fix is deleted in turn. Check must refuse the result, unless the line is listed as harmless.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::slice;

use cvm::TokenClass;
use serde::Deserialize;

use super::{built_in, chosen_ids, read};
use crate::{Check, Inputs, Lesson, StartError, Texts, Variant, Verdict};

const SURVIVORS: &str = "tests/soundness/survivors.toml";

/// Deletions from one lesson that pass for the same reason.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Excuse {
    reason: String,
    /// Each is "[fixes] " and a [`Deletion::name`].
    lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    DoesNotCompile,
    Violation,
    Inconclusive,
    Survives,
}

struct Deletion {
    /// "function: code", with a count if the function has had that line before.
    name: String,
    rest: String,
}

/// One for each line that has code on it.
fn deletions(text: &str) -> Vec<Deletion> {
    let mut code = String::new();
    for (range, class) in cvm::highlight(text) {
        code.extend(text[range].chars().filter(|&c| class != TokenClass::Comment || c == '\n'));
    }
    let (mut function, mut counts) = ("", BTreeMap::new());
    let mut deletions = Vec::new();
    for (index, line) in code.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        if line.starts_with(|c: char| c.is_alphabetic() || c == '#') && !line.ends_with(':') {
            let head = line.split_once('(').filter(|_| !line.starts_with('#')).map_or("", |(head, _)| head);
            function = head.rsplit([' ', '*']).next().unwrap_or(head);
        }
        let words = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let name = if function.is_empty() { words } else { format!("{function}: {words}") };
        let count = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let kept = text.lines().enumerate().filter(|(other, _)| *other != index);
        deletions.push(Deletion {
            name: if count == 1 { name } else { format!("{name} ({count})") },
            rest: kept.flat_map(|(_, line)| [line, "\n"]).collect(),
        });
    }
    deletions
}

/// Checks `text` in each scenario that verifies `fix`, until one does not verify it.
fn fate(lesson: &Rc<Lesson>, fix: &Variant, text: String) -> Fate {
    let edits = Texts::from([(fix.replaces.clone(), text)]);
    for scenario in lesson.scenarios().iter().map(|scenario| &scenario.name) {
        if fix.expect.get(scenario) == Some(&Verdict::Verified) {
            match Check::new(lesson, &edits, slice::from_ref(scenario), &Inputs::new()).map(Check::finish) {
                Ok(report) if report.verdict == Verdict::Verified => {}
                Ok(report) if report.verdict == Verdict::Violation => return Fate::Violation,
                Ok(_) => return Fate::Inconclusive,
                Err(StartError::Compile(_)) => return Fate::DoesNotCompile,
                Err(error) => panic!("{error}"),
            }
        }
    }
    Fate::Survives
}

/// The survivors that are not listed, and the listed lines that do not survive.
fn differences(ids: &[String]) -> Vec<String> {
    let mut excuses: BTreeMap<String, Vec<Excuse>> = toml::from_str(&read(SURVIVORS)).unwrap();
    let (mut differences, mut fates, mut fixes) = (Vec::new(), BTreeMap::<Fate, u32>::new(), 0);
    for id in ids {
        let lesson = built_in(id);
        let mut survivors = BTreeMap::<String, Vec<&str>>::new();
        for fix in lesson.variants().iter().filter(|variant| lesson.expectation(variant) == Verdict::Verified)
        {
            fixes += 1;
            for Deletion { name, rest } in deletions(lesson.variant_text(fix)) {
                let fate = fate(&lesson, fix, rest);
                *fates.entry(fate).or_default() += 1;
                if fate == Fate::Survives {
                    survivors.entry(name).or_default().push(&fix.name);
                }
            }
        }
        let found: BTreeSet<_> =
            survivors.iter().map(|(name, fixes)| format!("[{}] {name}", fixes.join(" "))).collect();
        let excuses = excuses.remove(id).unwrap_or_default();
        assert!(excuses.iter().all(|excuse| !excuse.reason.is_empty()), "{id}: a survivor has no reason");
        let listed: BTreeSet<_> = excuses.into_iter().flat_map(|excuse| excuse.lines).collect();
        let unlisted = found.difference(&listed).map(|line| format!("{id}: survives unlisted: {line}"));
        let stale =
            listed.difference(&found).map(|line| format!("{id}: listed but does not survive: {line}"));
        differences.extend(unlisted.chain(stale).inspect(|difference| println!("{difference}")));
    }
    println!("{fixes} fixes: {fates:?}");
    assert!(fixes > 0);
    differences
}

#[test]
#[ignore = "takes minutes: ./dev soundness"]
fn every_deletion_from_a_fix_fails_or_is_listed() {
    assert!(differences(&chosen_ids()).is_empty(), "{SURVIVORS} differs from what survives");
}

#[test]
fn deletions_from_some_fixes_fail_or_are_listed() {
    assert_eq!(differences(&["first-message", "qp-states", "teardown-hang"].map(String::from)), [""; 0]);
}

#[test]
fn only_lines_with_code_are_deleted() {
    let found = deletions("/* a\n b */\nint *f(void)\n{\n\tg(); // c\n\n\tg();\n}\n");
    let names: Vec<_> = found.iter().map(|deletion| &deletion.name).collect();
    assert_eq!(names, ["f: int *f(void)", "f: {", "f: g();", "f: g(); (2)", "f: }"]);
    assert_eq!(found[2].rest, "/* a\n b */\nint *f(void)\n{\n\n\tg();\n}\n");
}
