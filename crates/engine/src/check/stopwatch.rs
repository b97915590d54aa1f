//! Compares versions of the code by the simulated time that a run of each takes.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::bind::InputValues;
use crate::event::Silent;
use crate::lesson::{Lesson, Setup, StartError, Texts};
use crate::mad::RequestId;
use crate::world::World;

/// The most waits kept of one run.
const MOST_WAITS: usize = 200;

/// One version's run on the default schedule. Its times are simulated nanoseconds from `lab_begin`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lap {
    /// `None` for the code of the [`Setup`].
    pub variant: Option<String>,
    pub nanoseconds: u64,
    /// Why it has not ended well.
    pub failure: Option<String>,
    /// From when to when the kernel waited for the reply to each MAD, on as few tracks as they fit.
    pub tracks: Vec<Vec<[u64; 2]>>,
}

/// Runs some of a lesson's variants, and then the learner's code, with the same inputs.
pub struct Stopwatch {
    lesson: Rc<Lesson>,
    scenario: String,
    inputs: InputValues,
    entrants: Vec<(Option<String>, Texts)>,
    running: Option<Run>,
    laps: Vec<Lap>,
}

struct Run {
    world: World,
    start: u64,
    lap: Lap,
    /// The track of each wait that has not ended.
    open: BTreeMap<RequestId, usize>,
}

impl Stopwatch {
    pub fn new(lesson: &Rc<Lesson>, setup: &Setup, variants: &[String]) -> Result<Self, StartError> {
        let entrant = |name: &String| Ok((Some(name.clone()), lesson.edits_for(lesson.find_variant(name)?)));
        let mut entrants = variants.iter().map(entrant).collect::<Result<Vec<_>, String>>()?;
        entrants.push((None, setup.edits.clone()));
        Ok(Self {
            lesson: lesson.clone(),
            scenario: lesson.find_scenario(&setup.scenario)?.name.clone(),
            inputs: lesson.input_values(&setup.inputs)?,
            entrants,
            running: None,
            laps: Vec::new(),
        })
    }

    /// Works for about `budget` statements. `None` means that there is more to do.
    pub fn run(&mut self, budget: u64) -> Option<Vec<Lap>> {
        let mut spent = 0;
        while let Some((variant, edits)) = self.entrants.get(self.laps.len()) {
            if spent > budget {
                return None;
            }
            let lap = Lap { variant: variant.clone(), ..Lap::default() };
            match self.running.take().map_or_else(|| self.start(lap.clone(), edits), Ok) {
                Ok(mut run) => match run.world.suggested() {
                    Some(action) => {
                        spent += run.world.apply(action, &mut Silent).statements.max(1);
                        run.take_note();
                        self.running = Some(run);
                    }
                    None => self.laps.push(run.finish()),
                },
                Err(error) => self.laps.push(Lap { failure: Some(error.to_string()), ..lap }),
            }
        }
        Some(self.laps.clone())
    }

    pub fn progress(&self) -> Progress {
        Progress { cases_done: self.laps.len() as u64, cases: self.entrants.len() as u64, states: 0 }
    }

    fn start(&self, lap: Lap, edits: &Texts) -> Result<Run, StartError> {
        let staged = self.lesson.stage(self.lesson.find_scenario(&self.scenario)?, edits)?;
        let world = staged.boot(&mut Silent).set_up(&self.inputs, &mut Silent);
        Ok(Run { start: world.clock(), world, lap, open: BTreeMap::new() })
    }
}

impl Run {
    fn take_note(&mut self) {
        let (now, tracks) = (self.world.clock() - self.start, &mut self.lap.tracks);
        let waiting = || self.world.agents(0).requests().map(|(id, _)| id);
        self.lap.nanoseconds = now;
        self.open.retain(|id, track| {
            tracks[*track].last_mut().into_iter().for_each(|wait| wait[1] = now);
            waiting().any(|other| other == *id)
        });
        for id in waiting().take(MOST_WAITS) {
            if !self.open.contains_key(&id) && tracks.iter().map(Vec::len).sum::<usize>() < MOST_WAITS {
                let is_free = |track: &usize| !self.open.values().any(|taken| taken == track);
                let track = (0..tracks.len()).find(is_free).unwrap_or(tracks.len());
                tracks.resize(tracks.len().max(track + 1), Vec::new());
                tracks[track].push([now, now]);
                self.open.insert(id, track);
            }
        }
    }

    fn finish(self) -> Lap {
        Lap { failure: self.world.violation().map(|violation| violation.message.clone()), ..self.lap }
    }
}
