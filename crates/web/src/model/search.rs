//! Work that is too long for one frame: Check, the pictures that run code, the hunt and bringing up a subnet.

use std::rc::Rc;

use engine::subnet::{CableEnd, Passage};
use engine::{
    Band, Check, Hunt, HuntReport, Inputs, Lap, Lesson, Matrix, MatrixCell, Progress, RangeMap, Report,
    Setup, StartError, Stopwatch, Texts,
};
use serde::{Deserialize, Serialize};

use crate::model::fabric::{self, Files};
use crate::model::sandbox::Settings;
use crate::model::sandbox::project::Project;

/// Statements between looks at the clock: about a millisecond.
const SLICE: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Task {
    Check { edits: Texts, scenarios: Vec<String> },
    Map { setup: Setup, input: String },
    Matrix { setup: Setup, axes: [String; 2] },
    Time { setup: Setup, variants: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SubnetTask {
    BringUp(Files),
    Route(Files, [CableEnd; 2]),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Update {
    Progress(Progress),
    Checked(Report),
    Mapped(Vec<Band>),
    Tabulated(Vec<MatrixCell>),
    Hunted(HuntReport),
    Timed(Vec<Lap>),
    BroughtUp(fabric::Report),
    Routed(Option<Passage>),
    Failed(String),
}

pub(crate) enum Search {
    Check(Box<Check>),
    Map(Box<RangeMap>),
    Matrix(Box<Matrix>),
    Hunt(Box<Hunt>),
    Time(Box<Stopwatch>),
    Subnet(SubnetTask),
    Refused(String),
}

impl Search {
    pub fn new(lesson: &Rc<Lesson>, task: &Task) -> Search {
        let search = match task {
            Task::Check { edits, scenarios } => {
                Check::new(lesson, edits, scenarios, &Inputs::new()).map(Box::new).map(Search::Check)
            }
            Task::Map { setup, input } => RangeMap::new(lesson, setup, input).map(Box::new).map(Search::Map),
            Task::Time { setup, variants } => {
                Stopwatch::new(lesson, setup, variants).map(Box::new).map(Search::Time)
            }
            Task::Matrix { setup, axes } => {
                Matrix::new(lesson, setup, axes).map(Box::new).map(Search::Matrix)
            }
        };
        search.unwrap_or_else(|error: StartError| Search::Refused(error.to_string()))
    }

    pub fn for_bad_schedule(project: &Project, settings: &Settings) -> Search {
        let hunt = project.stage(settings, false).and_then(|(files, options)| {
            Hunt::new(&files, &options, settings.hunt_runs()).map_err(|error| error.to_string())
        });
        hunt.map(Box::new).map_or_else(Search::Refused, Search::Hunt)
    }

    /// Works until there is a result or `should_pause` says so.
    pub fn advance(&mut self, should_pause: impl Fn() -> bool) -> Update {
        loop {
            let update = match self {
                Search::Check(check) => {
                    check.run(SLICE).map_or_else(|| Update::Progress(check.progress()), Update::Checked)
                }
                Search::Map(map) => {
                    map.run(SLICE).map_or_else(|| Update::Progress(map.progress()), Update::Mapped)
                }
                Search::Matrix(matrix) => {
                    matrix.run(SLICE).map_or_else(|| Update::Progress(matrix.progress()), Update::Tabulated)
                }
                Search::Hunt(hunt) => {
                    hunt.run(SLICE).map_or_else(|| Update::Progress(hunt.progress()), Update::Hunted)
                }
                Search::Time(watch) => {
                    watch.run(SLICE).map_or_else(|| Update::Progress(watch.progress()), Update::Timed)
                }
                Search::Subnet(SubnetTask::BringUp(files)) => Update::BroughtUp(fabric::Report::of(files)),
                Search::Subnet(SubnetTask::Route(files, ends)) => {
                    Update::Routed(fabric::passage(files, *ends))
                }
                Search::Refused(reason) => Update::Failed(reason.clone()),
            };
            if update.is_final() || should_pause() {
                return update;
            }
        }
    }
}

impl Update {
    pub fn is_final(&self) -> bool {
        !matches!(self, Update::Progress(_))
    }
}
