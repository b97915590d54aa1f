//! Checks that the parts of a manifest fit together.

use std::collections::BTreeSet;

use super::manifest::{Condition, PictureSpec, Widget};
use super::{Act, Goal, Input, Lesson, Prediction, Scenario, Variant};
use crate::bind;
use crate::program;
use crate::verbs::{LinkLayer, QpState};
use crate::words::listed;

/// A run is kept step by step, so its length must be bounded.
const MOST_STEPS: u64 = 200_000;
const MOST_STATES: u32 = 5_000_000;
const MOST_HOSTS: usize = 16;
/// Each cell of a matrix is a run.
const MOST_ALONG_AN_AXIS: usize = 12;
const MOST_OPTIONS: usize = 5;

type Outcome = Result<(), String>;

pub(super) fn stays_in_folder(path: &str) -> bool {
    let is_plain =
        |part: &str| part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    path.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && is_plain(part))
}

pub(super) fn check(lesson: &Lesson) -> Outcome {
    distinct("input", lesson.inputs().iter().map(|input| &input.name))?;
    distinct("scenario", lesson.scenarios().iter().map(|scenario| &scenario.name))?;
    distinct("variant", lesson.variants().iter().map(|variant| &variant.name))?;
    distinct("goal", lesson.acts().iter().flat_map(|act| &act.goals).map(|goal| &goal.id))?;
    ensure(!lesson.required_scenarios().is_empty(), "at least one scenario must be required")?;
    ensure(!lesson.acts().is_empty(), "a lesson needs an act")?;
    ensure(lesson.outcomes().iter().all(|outcome| !outcome.trim().is_empty()), "an outcome is empty")?;
    each("input", lesson.inputs(), |i| &i.name, |input| check_input(lesson, input))?;
    each("scenario", lesson.scenarios(), |s| &s.name, |scenario| check_scenario(lesson, scenario))?;
    each("variant", lesson.variants(), |v| &v.name, |variant| check_variant(lesson, variant))?;
    each("act", lesson.acts(), |a| &a.id, |act| check_act(lesson, act))?;
    each("picture", &lesson.manifest.pictures, |p| &p.title, |picture| check_picture(lesson, picture))
}

fn ensure(holds: bool, otherwise: impl Into<String>) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn distinct<'a>(kind: &str, mut names: impl Iterator<Item = &'a String>) -> Outcome {
    let mut seen = BTreeSet::new();
    names.try_for_each(|name| ensure(seen.insert(name), format!("there is more than one {kind} `{name}`")))
}

fn each<T>(kind: &str, items: &[T], name: fn(&T) -> &String, check: impl Fn(&T) -> Outcome) -> Outcome {
    items.iter().try_for_each(|item| check(item).map_err(|why| format!("{kind} `{}`: {why}", name(item))))
}

fn check_input(lesson: &Lesson, input: &Input) -> Outcome {
    let Some(host) = &input.pkeys_of else { return Ok(()) };
    ensure(input.choices.is_empty(), "a P_Key table has no `choices`")?;
    let tables = lesson.inputs().iter().filter(|other| other.pkeys_of == input.pkeys_of);
    ensure(tables.count() == 1, format!("{host} has more than one P_Key table"))?;
    let mut homes = lesson.scenarios().iter().filter(|scenario| scenario.hosts.contains(host)).peekable();
    ensure(homes.peek().is_some(), format!("no scenario has `{host}` in its `hosts`"))?;
    ensure(homes.all(|scenario| scenario.link == LinkLayer::InfiniBand), "P_Key tables are for InfiniBand")
}

fn check_scenario(lesson: &Lesson, scenario: &Scenario) -> Outcome {
    let edits_main_file = scenario.editable == lesson.editable();
    ensure(edits_main_file || !scenario.required, "a required scenario must use the lesson's editable file")?;
    let first = lesson.variants().iter().find(|variant| variant.replaces == scenario.editable);
    ensure(
        first.is_some_and(|variant| variant.file == scenario.editable),
        format!("the first variant of {0} must have `file = \"{0}\"`", scenario.editable),
    )?;
    ensure((1..=MOST_STEPS).contains(&scenario.step_bound), format!("step_bound is from 1 to {MOST_STEPS}"))?;
    ensure(
        (1..=MOST_STATES).contains(&scenario.max_states),
        format!("max_states is from 1 to {MOST_STATES}"),
    )?;
    ensure((1..=MOST_HOSTS).contains(&scenario.hosts.len()), format!("it has from 1 to {MOST_HOSTS} hosts"))?;
    program::check_host_names(&scenario.hosts.iter().map(String::as_str).collect::<Vec<_>>())?;
    lesson.fabric(scenario).map_err(|error| error.to_string())?;
    let panels = &scenario.panels;
    ensure((0..panels.len()).all(|at| !panels[..at].contains(&panels[at])), "it names a panel twice")?;
    let chooses_packets =
        scenario.choices.is_empty() || scenario.choices.iter().any(|name| name == "network");
    ensure(chooses_packets || !scenario.has_faults(), "with `faults`, its `choices` must include `network`")?;
    scenario.inputs.iter().try_for_each(|name| lesson.find_input(name).map(drop))?;
    for sweep in &scenario.sweeps {
        for name in sweep.over.iter().chain(sweep.values.keys()) {
            ensure(
                scenario.inputs.contains(name),
                format!("a sweep uses `{name}`, which is not in its inputs"),
            )?;
        }
        for name in &sweep.over {
            let is_table = lesson.find_input(name)?.pkeys_of.is_some();
            ensure(!is_table, format!("`{name}` is a P_Key table, so a sweep must list its `values`"))?;
        }
        for (name, values) in &sweep.values {
            ensure(!values.is_empty(), format!("a sweep gives `{name}` no values"))?;
            values.iter().try_for_each(|value| lesson.find_input(name)?.resolve(value).map(drop))?;
        }
    }
    let mut calls = scenario.windows.iter().flat_map(|windows| windows.before.iter().chain(&windows.after));
    calls.try_for_each(|name| {
        ensure(
            bind::native_index(name).is_some(),
            format!("`{name}` is not a function of the modelled stack"),
        )
    })
}

fn check_variant(lesson: &Lesson, variant: &Variant) -> Outcome {
    let users = lesson.scenarios().iter().filter(|scenario| scenario.editable == variant.replaces);
    let users: BTreeSet<&String> = users.map(|scenario| &scenario.name).collect();
    ensure(!users.is_empty(), format!("no scenario edits {}", variant.replaces))?;
    if let Some(id) = &variant.from_act {
        let ids = || lesson.acts().iter().map(|act| &act.id);
        ensure(ids().any(|known| known == id), super::unknown("act", id, ids()))?;
        ensure(variant.file != variant.replaces, "the editable file itself has no `from_act`")?;
    }
    for name in variant.expect.keys() {
        ensure(users.contains(name), format!("`{name}` is not a scenario that edits {}", variant.replaces))?;
    }
    users.iter().try_for_each(|name| {
        ensure(
            variant.expect.contains_key(*name),
            format!("`expect` has no verdict for the scenario `{name}`"),
        )
    })
}

fn check_act(lesson: &Lesson, act: &Act) -> Outcome {
    act.check.iter().chain([&act.scenario]).try_for_each(|name| lesson.find_scenario(name).map(drop))?;
    lesson.resolve(&act.set)?;
    act.prediction.iter().try_for_each(check_prediction)?;
    each("goal", &act.goals, |goal| &goal.id, |goal| check_goal(lesson, act, goal))
}

fn check_prediction(Prediction { question, options, answer, reason }: &Prediction) -> Outcome {
    ensure(
        (2..=MOST_OPTIONS).contains(&options.len()),
        format!("a prediction has from 2 to {MOST_OPTIONS} options"),
    )?;
    distinct("option", options.iter())?;
    let mut texts = options.iter().chain([question, reason]);
    ensure(texts.all(|text| !text.trim().is_empty()), "a text of its prediction is empty")?;
    ensure(options.contains(answer), format!("the answer `{answer}` is not the text of an option"))
}

fn check_goal(lesson: &Lesson, act: &Act, goal: &Goal) -> Outcome {
    ensure(goal.run.is_some() == goal.verdicts.is_empty(), "give either `run` or `verdicts`")?;
    for name in goal.verdicts.keys() {
        ensure(act.check.contains(name), format!("its act does not check the scenario `{name}`"))?;
    }
    goal.run.iter().try_for_each(|run| check_condition(lesson.find_scenario(&act.scenario)?, run))?;
    goal.variant.iter().try_for_each(|name| lesson.find_variant(name).map(drop))?;
    lesson.resolve(&goal.set).map(drop)
}

fn check_condition(scenario: &Scenario, condition: &Condition) -> Outcome {
    let mut hosts = condition.seen.iter().flat_map(|sign| &sign.on).chain(condition.qp_state.keys());
    hosts.try_for_each(|name| scenario.find_host(name).map(drop))?;
    let states = QpState::ALL.map(|state| state.to_string());
    condition.qp_state.values().try_for_each(|state| {
        ensure(states.contains(state), format!("a QP's state is {}, not `{state}`", listed(&states, "or")))
    })
}

fn check_picture(lesson: &Lesson, picture: &PictureSpec) -> Outcome {
    picture.scenarios.iter().try_for_each(|name| lesson.find_scenario(name).map(drop))?;
    let homes = || lesson.scenarios().iter().filter(|scenario| picture.appears_in(&scenario.name));
    for host in &picture.hosts {
        ensure(
            homes().any(|home| home.hosts.contains(host)),
            format!("none of its scenarios has the host `{host}`"),
        )?;
    }
    for band in &picture.bands {
        homes().try_for_each(|home| check_condition(home, &band.run))?;
    }
    match picture.widget {
        Widget::Matrix => {
            ensure(matches!(&picture.axes[..], [one, other] if one != other), "it needs two `axes`")?;
            picture.axes.iter().try_for_each(|name| {
                ensure(
                    (1..=MOST_ALONG_AN_AXIS).contains(&lesson.find_input(name)?.choices.len()),
                    format!("`{name}` must have from 1 to {MOST_ALONG_AN_AXIS} `choices`"),
                )
            })
        }
        Widget::Times => picture.variants.iter().try_for_each(|name| {
            let file = &lesson.find_variant(name)?.replaces;
            ensure(
                homes().all(|home| home.editable == *file),
                format!("not all of its scenarios edit {file}"),
            )
        }),
        Widget::Pkeys | Widget::Traps | Widget::Broadcast | Widget::Mads => Ok(()),
        Widget::Fields | Widget::Bits => ensure(!picture.rows.is_empty(), "it needs `rows`"),
        Widget::Bar => ensure(picture.rows.len() > 1, "it needs `rows`: the parts, then the total"),
        Widget::RangeMap => lesson.find_input(picture.input.as_deref().ok_or("it needs `input`")?).map(drop),
        Widget::Objects
        | Widget::Listens
        | Widget::Rings
        | Widget::KernelThreads
        | Widget::Fabric
        | Widget::Ladder => Ok(()),
    }
}
