//! Which inputs Check tries.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::bind::InputValues;
use crate::lesson::manifest::Sweep;
use crate::lesson::{Input, Inputs, Lesson, Scenario};
use crate::random::Random;
use crate::words::grouped;

const MOST_CASES: usize = 500_000;
/// Each case holds a value of every input, and a check may hold the cases of every scenario.
const MOST_VALUES: usize = 10_000_000;

/// An input's choices, or its samples in rising order.
pub(super) fn values_of(input: &Input) -> Vec<u64> {
    if !input.choices.is_empty() {
        return input.choices.iter().map(|choice| choice.value).collect();
    }
    let (sample, max) = (&input.sample, input.max);
    let mut values: BTreeSet<u64> = input
        .sampled_ranges()
        .flatten()
        .chain((0..u64::from(sample.top).max(1)).filter_map(|below| max.checked_sub(below)))
        .collect();
    let mut random = Random::default();
    for index in 0..sample.random {
        // Nearly all uniform values are huge, so every other one is of a random magnitude.
        let shift = if index % 2 == 0 { 0 } else { random.up_to(max.checked_ilog2().unwrap_or(0).into()) };
        values.insert(random.up_to(max >> shift));
    }
    values.into_iter().collect()
}

/// The scenario's defaults, then its sweeps, with no case twice. `pinned` inputs never vary.
pub(crate) fn cases(
    lesson: &Lesson,
    scenario: &Scenario,
    pinned: &Inputs,
) -> Result<Vec<InputValues>, String> {
    let base = lesson.input_values(pinned)?;
    let mut seen = BTreeSet::new();
    let mut cases = Vec::new();
    let mut add = |changes: &mut dyn Iterator<Item = (usize, u64)>| {
        let mut values: Vec<u64> = base.iter().map(|(_, value)| *value).collect();
        changes.for_each(|(index, value)| values[index] = value);
        let case = base.iter().zip(&values).map(|((name, _), value)| (name.clone(), *value)).collect();
        if seen.insert(values) {
            cases.push(case);
        }
    };
    add(&mut std::iter::empty());
    let swept = lesson.scenarios().iter().filter(|scenario| !scenario.sweeps.is_empty()).count();
    let most = MOST_CASES.min(MOST_VALUES / (swept * base.len()).max(1));
    let (mut room, mut samples) = (most, Samples::new());
    for sweep in &scenario.sweeps {
        let axes = axes(lesson, sweep, pinned, &mut samples)?;
        let product = axes.iter().fold(1, |count: usize, (_, values)| count.saturating_mul(values.len()));
        let count = sweep.draw.map_or(product, |draw| draw as usize);
        room = room.checked_sub(count).ok_or_else(|| {
            format!(
                "the scenario `{}` has more than {} cases, the lab's limit",
                scenario.name,
                grouped(most as u64)
            )
        })?;
        let mut random = Random::default();
        for mut rest in 0..count {
            add(&mut axes.iter().map(|(index, values)| {
                let pick = match sweep.draw {
                    Some(_) => random.up_to(values.len() as u64 - 1) as usize,
                    None => rest % values.len(),
                };
                rest /= values.len();
                (*index, values[pick])
            }));
        }
    }
    Ok(cases)
}

/// Each input's values, made once however many sweeps name it.
type Samples = BTreeMap<String, Rc<[u64]>>;
type Axis = (usize, Rc<[u64]>);

/// The position of each input that a sweep varies, and its values. The first varies fastest.
fn axes(lesson: &Lesson, sweep: &Sweep, pinned: &Inputs, samples: &mut Samples) -> Result<Vec<Axis>, String> {
    let mut axes = Vec::new();
    let mut named: BTreeSet<&String> = pinned.keys().collect();
    for name in sweep.over.iter().chain(sweep.values.keys()).filter(|name| named.insert(name)) {
        let input = lesson.find_input(name)?;
        let values = match sweep.values.get(name) {
            Some(listed) => listed.iter().map(|setting| input.resolve(setting)).collect::<Result<_, _>>()?,
            None => samples.entry(name.clone()).or_insert_with(|| values_of(input).into()).clone(),
        };
        axes.extend(
            lesson.inputs().iter().position(|known| known.name == *name).map(|index| (index, values)),
        );
    }
    Ok(axes)
}
