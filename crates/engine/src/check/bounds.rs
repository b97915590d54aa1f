//! Says what a verdict covers.

use crate::bind::InputValues;
use crate::lesson::manifest::Sweep;
use crate::lesson::{Input, Inputs, Lesson, Scenario};
use crate::words::{grouped, listed, plural};

pub(super) fn describe(
    lesson: &Lesson,
    scenario: &Scenario,
    pinned: &Inputs,
    cases: &[InputValues],
) -> Vec<String> {
    let mut bounds = Vec::new();
    if let Some(windows) = &scenario.windows {
        let before = windows.before.iter().map(|name| format!("on entry to `{name}`"));
        let after = windows.after.iter().map(|name| format!("after `{name}` has returned"));
        bounds.push(format!(
            "The thread {} runs in one step, and only {} (or when nothing else can move).",
            windows.thread,
            listed(before.chain(after), "or")
        ));
    }
    if !scenario.choices.is_empty() {
        bounds.push(format!(
            "Only the order of {} is searched. Everything else runs to rest first, in a fixed order{}.",
            listed(&scenario.choices, "and"),
            if scenario.has_faults() { "" } else { ", and no packet is lost" }
        ));
    }
    if scenario.has_faults() {
        let budget = [(scenario.faults.drop, "drop"), (scenario.faults.duplicate, "duplicate")];
        let faults = budget.iter().filter(|(most, _)| *most > 0);
        let faults = faults.map(|(most, verb)| format!("{verb} up to {}", plural((*most).into(), "packet")));
        bounds.push(format!("The network may {}, at any point.", listed(faults, "and")));
    }
    if scenario.runs_on_every_host {
        bounds.push("A timer runs out only when nothing else can move.".into());
    }
    bounds.extend(inputs(lesson, scenario, pinned, cases));
    bounds.push(format!(
        "Every order of the {}threads' shared accesses and calls into the stack is tried, on sequentially \
         consistent memory. A thread may take {} steps.",
        if scenario.windows.is_some() {
            "other "
        } else if scenario.choices.is_empty() {
            ""
        } else {
            "searched "
        },
        grouped(scenario.step_bound)
    ));
    bounds
}

fn inputs(lesson: &Lesson, scenario: &Scenario, pinned: &Inputs, cases: &[InputValues]) -> Vec<String> {
    let (mut fixed, mut ranged, mut sampled) = (Vec::new(), Vec::new(), Vec::<(&Input, Vec<String>)>::new());
    for (index, input) in lesson.inputs().iter().enumerate() {
        if !scenario.inputs.contains(&input.name) {
            continue;
        }
        let name = format!("`{}`", input.name);
        let is_sampled = input.choices.is_empty() && !pinned.contains_key(&input.name);
        let samples =
            |sweep: &&Sweep| sweep.over.contains(&input.name) && !sweep.values.contains_key(&input.name);
        let sweeps = || scenario.sweeps.iter().filter(|_| is_sampled).filter(samples);
        if sweeps().any(|sweep| sweep.draw.is_none()) {
            match sampled.iter_mut().find(|(like, _)| like.sample == input.sample) {
                Some((_, names)) => names.push(name),
                None => sampled.push((input, vec![name])),
            }
            continue;
        }
        let mut values: Vec<u64> = cases.iter().map(|case| case[index].1).collect();
        values.sort_unstable();
        values.dedup();
        let shown = match values.len() {
            count @ 2.. if sweeps().next().is_some() => {
                format!("one of {} seeded values", grouped(count as u64))
            }
            _ => listed(values.iter().map(|value| input.show(*value)), "or"),
        };
        if values.len() == 1 { &mut fixed } else { &mut ranged }.push(format!("{name} is {shown}"));
    }
    ranged.append(&mut fixed);
    let mut sentences = Vec::new();
    if !ranged.is_empty() {
        sentences.push(format!("Over {}: {}.", plural(cases.len() as u64, "case"), ranged.join("; ")));
    }
    if !sampled.is_empty() {
        let each: Vec<String> = sampled.iter().map(|(input, names)| sampling(input, names)).collect();
        sentences.push(format!("Numbers are sampled, not exhausted: {}.", each.join("; ")));
    }
    sentences
}

fn sampling(input: &Input, names: &[String]) -> String {
    let sample = &input.sample;
    let centres =
        ["0".into(), "each power of two".into()].into_iter().chain(sample.limits.iter().map(|l| grouped(*l)));
    format!(
        "{} within {} of {}, the top {} and {} seeded random ones",
        listed(names, "and"),
        sample.within,
        listed(centres, "and"),
        plural(sample.top.max(1).into(), "value"),
        sample.random
    )
}
