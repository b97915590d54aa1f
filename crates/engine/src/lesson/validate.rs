//! Checks that the parts of a manifest fit together.

use std::collections::BTreeSet;

use super::document::{Document, join};
use super::input::Settings;
use super::manifest::{Condition, Manifest, PictureSpec, Sweep, Widget};
use super::{Act, Goal, Input, Lesson, Prediction, Scenario, Variant};
use crate::bind;
use crate::program;
use crate::verbs::{LinkLayer, QpState};
use crate::words::{grouped, listed};

/// A run is kept step by step, so its length must be bounded.
const MOST_STEPS: u64 = 200_000;
const MOST_STATES: u32 = 5_000_000;
const MOST_HOSTS: usize = 16;
/// Each cell of a matrix is a run.
const MOST_ALONG_AN_AXIS: usize = 12;
const MOST_OPTIONS: usize = 5;
/// Some work is done for each pair of them, such as compiling each variant in each scenario.
const MOST_OF_A_KIND: usize = 100;
/// A run keeps every row's value at every step.
const MOST_ROWS: usize = 300;
const MOST_SAMPLES: u64 = 500_000;

pub(super) fn stays_in_folder(path: &str) -> bool {
    let is_plain =
        |part: &str| part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    path.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && is_plain(part))
}

/// A part of the manifest, and where its mistakes go. A `key` is a path within the part.
struct Part<'a, 't> {
    lesson: &'a Lesson,
    document: &'a mut Document<'t>,
    path: String,
    /// Starts each message: "act `fix`: ".
    label: String,
}

impl Part<'_, '_> {
    fn note(&mut self, key: &str, why: &str) {
        self.document.note(&join(&self.path, key), [&self.label, why].concat());
    }

    fn ensure(&mut self, key: &str, holds: bool, otherwise: &str) -> bool {
        if !holds {
            self.note(key, otherwise);
        }
        holds
    }

    fn accept<T>(&mut self, key: &str, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|why| self.note(key, &why)).ok()
    }

    /// Checks each table of the array called `kind`.
    fn each<T>(&mut self, kind: &str, items: &[T], name: fn(&T) -> &String, check: &dyn Fn(&mut Part, &T)) {
        for (index, item) in items.iter().enumerate() {
            let path = join(&self.path, &format!("{kind}/{index}"));
            let label = format!("{}{kind} `{}`: ", self.label, name(item));
            check(&mut Part { lesson: self.lesson, document: self.document, path, label }, item);
        }
    }

    fn distinct(&mut self, kind: &str, names: &mut dyn Iterator<Item = (String, &String)>) {
        let mut seen = BTreeSet::new();
        for (key, name) in names {
            self.ensure(&key, seen.insert(name), &format!("there is more than one {kind} `{name}`"));
        }
    }

    fn settings(&mut self, settings: &Settings) {
        for (name, value) in settings {
            self.accept(
                &format!("set/{name}"),
                self.lesson.find_input(name).and_then(|input| input.resolve(value)),
            );
        }
    }
}

/// Each item of the array at `key`, with its own key.
fn items<'a, T>(key: &'a str, list: &'a [T]) -> impl Iterator<Item = (String, &'a T)> {
    list.iter().enumerate().map(move |(index, item)| (format!("{key}/{index}"), item))
}

/// Whether it is small enough to be checked further.
pub(super) fn check_counts(manifest: &Manifest, document: &mut Document) -> bool {
    let Manifest { inputs, scenarios, variants, acts, pictures, .. } = manifest;
    if pictures.iter().map(|picture| picture.rows.len()).sum::<usize>() > MOST_ROWS {
        document.note("picture/0", format!("the pictures have more than {MOST_ROWS} rows, the lab's limit"));
        return false;
    }
    let counts = [inputs.len(), scenarios.len(), variants.len(), acts.len(), pictures.len()];
    let mut kinds = ["input", "scenario", "variant", "act", "picture"].into_iter().zip(counts);
    let Some((kind, _)) = kinds.find(|(_, count)| *count > MOST_OF_A_KIND) else { return true };
    let message = format!("there are more than {MOST_OF_A_KIND} {kind}s, the lab's limit");
    document.note(&format!("{kind}/{MOST_OF_A_KIND}"), message);
    false
}

pub(super) fn check(lesson: &Lesson, document: &mut Document) {
    let mut root = Part { lesson, document, path: String::new(), label: String::new() };
    root.distinct("input", &mut items("input", lesson.inputs()).map(|(key, it)| (key + "/name", &it.name)));
    root.distinct(
        "scenario",
        &mut items("scenario", lesson.scenarios()).map(|(key, it)| (key + "/name", &it.name)),
    );
    root.distinct(
        "variant",
        &mut items("variant", lesson.variants()).map(|(key, it)| (key + "/name", &it.name)),
    );
    root.distinct("act", &mut items("act", lesson.acts()).map(|(key, it)| (key + "/id", &it.id)));
    root.distinct("goal", &mut lesson.goals().map(|(key, it)| (key + "/id", &it.id)));
    let has_required = !lesson.required_scenarios().is_empty();
    root.ensure("scenario/0/required", has_required, "at least one scenario must be required");
    root.ensure("act", !lesson.acts().is_empty(), "a lesson needs an act");
    for (key, outcome) in items("outcomes", lesson.outcomes()) {
        root.ensure(&key, !outcome.trim().is_empty(), "an outcome is empty");
    }
    root.each("input", lesson.inputs(), |input| &input.name, &check_input);
    root.each("preset", lesson.presets(), |preset| &preset.label, &|part, preset| part.settings(&preset.set));
    root.each("scenario", lesson.scenarios(), |scenario| &scenario.name, &check_scenario);
    root.each("variant", lesson.variants(), |variant| &variant.name, &check_variant);
    root.each("act", lesson.acts(), |act| &act.id, &check_act);
    root.each("picture", &lesson.manifest.pictures, |picture| &picture.title, &check_picture);
}

fn check_input(part: &mut Part, input: &Input) {
    let lesson = part.lesson;
    part.accept("default", input.resolve(&input.written_default));
    let near_centres: u64 = input.sampled_ranges().map(|range| range.end() - range.start() + 1).sum();
    let rule = format!("it has more than {} samples, the lab's limit", grouped(MOST_SAMPLES));
    part.ensure("sample", near_centres <= MOST_SAMPLES, &rule);
    let Some(host) = &input.pkeys_of else { return };
    part.ensure("choices", input.choices.is_empty(), "a P_Key table has no `choices`");
    let tables = lesson.inputs().iter().filter(|other| other.pkeys_of == input.pkeys_of);
    part.ensure("pkeys_of", tables.count() == 1, &format!("{host} has more than one P_Key table"));
    let mut homes = lesson.scenarios().iter().filter(|scenario| scenario.hosts.contains(host)).peekable();
    part.ensure("pkeys_of", homes.peek().is_some(), &format!("no scenario has `{host}` in its `hosts`"));
    let is_infiniband = homes.all(|scenario| scenario.link == LinkLayer::InfiniBand);
    part.ensure("pkeys_of", is_infiniband, "P_Key tables are for InfiniBand");
}

fn check_scenario(part: &mut Part, scenario: &Scenario) {
    let lesson = part.lesson;
    let may_edit_it = scenario.editable == lesson.editable() || !scenario.required;
    part.ensure("editable", may_edit_it, "a required scenario must use the lesson's editable file");
    let has_variant = lesson.variants().iter().any(|variant| variant.replaces == scenario.editable);
    part.ensure("editable", has_variant, &first_variant_rule(&scenario.editable));
    let steps = format!("step_bound is from 1 to {MOST_STEPS}");
    part.ensure("step_bound", (1..=MOST_STEPS).contains(&scenario.step_bound), &steps);
    let states = format!("max_states is from 1 to {MOST_STATES}");
    part.ensure("max_states", (1..=MOST_STATES).contains(&scenario.max_states), &states);
    let hosts: Vec<&str> = scenario.hosts.iter().map(String::as_str).collect();
    if part.ensure(
        "hosts",
        (1..=MOST_HOSTS).contains(&hosts.len()),
        &format!("it has from 1 to {MOST_HOSTS} hosts"),
    ) && part.accept("hosts", program::check_host_names(&hosts)).is_some()
    {
        check_network(part, scenario);
    }
    let panels = &scenario.panels;
    part.ensure(
        "panels",
        (0..panels.len()).all(|at| !panels[..at].contains(&panels[at])),
        "it names a panel twice",
    );
    let chooses_packets =
        scenario.choices.is_empty() || scenario.choices.iter().any(|name| name == "network");
    let rule = "with `faults`, its `choices` must include `network`";
    part.ensure("choices", chooses_packets || !scenario.has_faults(), rule);
    for (key, name) in items("inputs", &scenario.inputs) {
        part.accept(&key, lesson.find_input(name));
    }
    items("sweep", &scenario.sweeps).for_each(|(key, sweep)| check_sweep(part, &key, scenario, sweep));
    let Some(windows) = &scenario.windows else { return };
    for (key, name) in items("windows/before", &windows.before).chain(items("windows/after", &windows.after))
    {
        let is_known = bind::native_index(name).is_some();
        part.ensure(&key, is_known, &format!("`{name}` is not a function of the modelled stack"));
    }
}

fn first_variant_rule(file: &str) -> String {
    format!("the first variant of {file} must have `file = \"{file}\"`")
}

/// If the network cannot be built, each setting is tried alone, to find those that are to blame.
fn check_network(part: &mut Part, scenario: &Scenario) {
    let lesson = part.lesson;
    let Err(whole) = lesson.fabric(scenario) else { return };
    let plain =
        Scenario { mtu: None, gids: Vec::new(), topology: None, subnet_manager: true, ..scenario.clone() };
    if part.accept("link", lesson.fabric(&plain).map_err(|error| error.to_string())).is_none() {
        return;
    }
    let topology = scenario.topology.clone().filter(|name| lesson.files.contains_key(name));
    let mut is_explained = topology != scenario.topology;
    for (key, trial) in [
        ("mtu", Scenario { mtu: scenario.mtu.clone(), ..plain.clone() }),
        ("gids", Scenario { gids: scenario.gids.clone(), ..plain.clone() }),
        ("subnet_manager", Scenario { subnet_manager: scenario.subnet_manager, ..plain.clone() }),
        ("topology", Scenario { topology, ..plain }),
    ] {
        is_explained |= part.accept(key, lesson.fabric(&trial).map_err(|error| error.to_string())).is_none();
    }
    part.ensure("", is_explained, &whole.to_string());
}

fn check_sweep(part: &mut Part, key: &str, scenario: &Scenario, sweep: &Sweep) {
    let over = sweep.over.iter().map(|name| (format!("{key}/over"), name, None));
    let listed =
        sweep.values.iter().map(|(name, values)| (format!("{key}/values/{name}"), name, Some(values)));
    for (key, name, values) in over.chain(listed) {
        let rule = format!("a sweep uses `{name}`, which is not in its inputs");
        part.ensure(&key, scenario.inputs.contains(name), &rule);
        let Some(input) = part.lesson.input(name) else { continue };
        let Some(values) = values else {
            let rule = format!("`{name}` is a P_Key table, so a sweep must list its `values`");
            part.ensure(&key, input.pkeys_of.is_none(), &rule);
            continue;
        };
        part.ensure(&key, !values.is_empty(), &format!("a sweep gives `{name}` no values"));
        for (key, value) in items(&key, values) {
            part.accept(&key, input.resolve(value));
        }
    }
}

fn check_variant(part: &mut Part, variant: &Variant) {
    let (lesson, file) = (part.lesson, &variant.replaces);
    let users = lesson.scenarios().iter().filter(|scenario| scenario.editable == *file);
    let users: BTreeSet<&String> = users.map(|scenario| &scenario.name).collect();
    if !part.ensure("replaces", !users.is_empty(), &format!("no scenario edits {file}")) {
        return;
    }
    let first = lesson.variants().iter().find(|other| other.replaces == *file);
    let is_first = first.is_some_and(|first| std::ptr::eq(first, variant));
    part.ensure("file", !is_first || variant.file == *file, &first_variant_rule(file));
    if let Some(id) = &variant.from_act {
        let ids = || lesson.acts().iter().map(|act| &act.id);
        part.ensure("from_act", ids().any(|known| known == id), &super::unknown("act", id, ids()));
        part.ensure("from_act", variant.file != *file, "the editable file itself has no `from_act`");
    }
    for name in variant.expect.keys() {
        let rule = format!("`{name}` is not a scenario that edits {file}");
        part.ensure(&format!("expect/{name}"), users.contains(name), &rule);
    }
    for name in users {
        let rule = format!("`expect` has no verdict for the scenario `{name}`");
        part.ensure(&format!("expect/{name}"), variant.expect.contains_key(name), &rule);
    }
}

fn check_act(part: &mut Part, act: &Act) {
    let lesson = part.lesson;
    part.accept("scenario", lesson.find_scenario(&act.scenario));
    for (key, name) in items("check", &act.check).filter(|(_, name)| **name != act.scenario) {
        part.accept(&key, lesson.find_scenario(name));
    }
    part.settings(&act.set);
    act.prediction.iter().for_each(|prediction| check_prediction(part, prediction));
    part.each("goal", &act.goals, |goal| &goal.id, &|part, goal| check_goal(part, act, goal));
}

fn check_prediction(part: &mut Part, Prediction { question, options, answer, reason }: &Prediction) {
    let rule = format!("a prediction has from 2 to {MOST_OPTIONS} options");
    part.ensure("prediction/options", (2..=MOST_OPTIONS).contains(&options.len()), &rule);
    part.distinct("option", &mut items("prediction/options", options));
    let others = [("prediction/question".into(), question), ("prediction/reason".into(), reason)];
    for (key, text) in items("prediction/options", options).chain(others) {
        part.ensure(&key, !text.trim().is_empty(), "a text of its prediction is empty");
    }
    let rule = format!("the answer `{answer}` is not the text of an option");
    part.ensure("prediction/answer", options.is_empty() || options.contains(answer), &rule);
}

fn check_goal(part: &mut Part, act: &Act, goal: &Goal) {
    let lesson = part.lesson;
    part.ensure("", goal.run.is_some() == goal.verdicts.is_empty(), "give either `run` or `verdicts`");
    if let Some(scenario) = lesson.scenario(&act.scenario) {
        for name in goal.verdicts.keys() {
            let rule = format!("its act does not check the scenario `{name}`");
            part.ensure(&format!("verdicts/{name}"), act.check.contains(name), &rule);
        }
        goal.run.iter().for_each(|run| check_condition(part, "run", scenario, run));
    }
    if let Some(name) = &goal.variant {
        part.accept("variant", lesson.find_variant(name));
    }
    part.settings(&goal.set);
}

fn check_condition(part: &mut Part, key: &str, scenario: &Scenario, condition: &Condition) {
    for (index, sign) in condition.seen.iter().enumerate() {
        part.accept(
            &format!("{key}/seen/{index}/on"),
            sign.on.as_ref().map(|on| scenario.find_host(on)).transpose(),
        );
    }
    let states = QpState::ALL.map(|state| state.to_string());
    for (host, state) in &condition.qp_state {
        let key = format!("{key}/qp_state/{host}");
        part.accept(&key, scenario.find_host(host));
        let rule = format!("a QP's state is {}, not `{state}`", listed(&states, "or"));
        part.ensure(&key, states.contains(state), &rule);
    }
}

fn check_picture(part: &mut Part, picture: &PictureSpec) {
    let lesson = part.lesson;
    for (key, name) in items("scenarios", &picture.scenarios) {
        part.accept(&key, lesson.find_scenario(name));
    }
    let homes = || lesson.scenarios().iter().filter(|scenario| picture.appears_in(&scenario.name));
    for (key, host) in items("hosts", &picture.hosts) {
        let rule = format!("none of its scenarios has the host `{host}`");
        part.ensure(&key, homes().any(|home| home.hosts.contains(host)), &rule);
    }
    for (key, band) in items("band", &picture.bands) {
        homes().for_each(|home| check_condition(part, &format!("{key}/run"), home, &band.run));
    }
    match picture.widget {
        Widget::Matrix => {
            part.ensure(
                "axes",
                matches!(&picture.axes[..], [one, other] if one != other),
                "it needs two `axes`",
            );
            for (key, name) in items("axes", &picture.axes) {
                let Some(input) = part.accept(&key, lesson.find_input(name)) else { continue };
                let rule = format!("`{name}` must have from 1 to {MOST_ALONG_AN_AXIS} `choices`");
                part.ensure(&key, (1..=MOST_ALONG_AN_AXIS).contains(&input.choices.len()), &rule);
            }
        }
        Widget::Times => {
            for (key, name) in items("variants", &picture.variants) {
                let Some(variant) = part.accept(&key, lesson.find_variant(name)) else { continue };
                let rule = format!("not all of its scenarios edit {}", variant.replaces);
                part.ensure(&key, homes().all(|home| home.editable == variant.replaces), &rule);
            }
        }
        Widget::Fields | Widget::Bits => _ = part.ensure("rows", !picture.rows.is_empty(), "it needs `rows`"),
        Widget::Bar => {
            _ = part.ensure("rows", picture.rows.len() > 1, "it needs `rows`: the parts, then the total")
        }
        Widget::RangeMap => {
            let name = picture.input.as_deref().ok_or("it needs `input`".into());
            part.accept("input", name.and_then(|name| lesson.find_input(name)));
        }
        Widget::Pkeys
        | Widget::Traps
        | Widget::Broadcast
        | Widget::Mads
        | Widget::Objects
        | Widget::Listens
        | Widget::Rings
        | Widget::KernelThreads
        | Widget::Fabric
        | Widget::Ladder => {}
    }
}
