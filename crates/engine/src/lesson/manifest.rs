//! The shape of `lesson.toml`. docs/lessons.md describes it for authors.

use std::collections::BTreeMap;

use cvm::Expression;
use serde::{Deserialize, Serialize};

use super::input::{Input, Inputs, Setting, Settings};
use crate::bind::Sighting;
use crate::check::Verdict;
use crate::verbs::{DeviceKind, LinkLayer};
use crate::violation::ViolationKind;
use crate::world::{Faults, Sign};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    #[serde(rename = "format")]
    _format: u32,
    pub id: String,
    pub title: String,
    pub topic: String,
    pub origin: String,
    pub minutes: u32,
    pub summary: String,
    #[serde(default)]
    pub outcomes: Vec<String>,
    pub editable: String,
    #[serde(default, rename = "input")]
    pub inputs: Vec<Input>,
    #[serde(default, rename = "preset")]
    pub presets: Vec<Preset>,
    #[serde(rename = "scenario")]
    pub scenarios: Vec<Scenario>,
    #[serde(rename = "variant")]
    pub variants: Vec<Variant>,
    #[serde(rename = "act")]
    pub acts: Vec<Act>,
    #[serde(default, rename = "picture")]
    pub pictures: Vec<PictureSpec>,
}

/// A named set of inputs.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub label: String,
    #[serde(skip)]
    pub inputs: Inputs,
    pub(crate) set: Settings,
}

/// A harness for the editable code, and the bounds within which it is checked.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub title: String,
    /// Whether a fix must pass it.
    #[serde(default = "yes")]
    pub required: bool,
    /// The learner's file.
    #[serde(default)]
    pub editable: String,
    /// The inputs that a learner may set.
    #[serde(default)]
    pub inputs: Vec<String>,
    /// The pictures of the cluster that the page shows. The first starts open.
    #[serde(default)]
    pub panels: Vec<Panel>,
    #[serde(default)]
    pub(crate) faults: Faults,
    /// Read-only C that is stepped through.
    pub(crate) harness: Vec<String>,
    /// Read-only C that is stepped over, and headers.
    #[serde(default)]
    pub library: Vec<String>,
    /// `NAME` or `NAME=VALUE`.
    #[serde(default)]
    pub(crate) defines: Vec<String>,
    #[serde(default = "main_thread")]
    pub(crate) thread: String,
    /// The first runs the C. The others have only an adapter.
    #[serde(default = "one_host")]
    pub(crate) hosts: Vec<String>,
    /// Whether the others run the C too.
    #[serde(default)]
    pub(crate) runs_on_every_host: bool,
    /// The actors whose order is a choice. Empty for all.
    #[serde(default)]
    pub(crate) choices: Vec<String>,
    #[serde(default)]
    pub(crate) device: DeviceKind,
    #[serde(default)]
    pub(crate) link: LinkLayer,
    pub(crate) mtu: Option<Mtus>,
    #[serde(default)]
    pub(crate) gids: Vec<String>,
    /// The bytes that each process may pin.
    pub(crate) memlock: Option<u64>,
    #[serde(default)]
    pub(crate) strict_keys: bool,
    /// A topology file of the lesson.
    pub(crate) topology: Option<String>,
    /// Without one, the ports start in INIT with no LID, and the switches with empty tables.
    #[serde(default = "yes")]
    pub(crate) subnet_manager: bool,
    /// How long a node takes to answer an SMP.
    #[serde(default)]
    pub(crate) smp_microseconds: u32,
    #[serde(default = "default_step_bound")]
    pub(crate) step_bound: u64,
    #[serde(default = "default_max_states")]
    pub(crate) max_states: u32,
    pub(crate) windows: Option<Windows>,
    #[serde(default, rename = "sweep")]
    pub(crate) sweeps: Vec<Sweep>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a number of bytes, or a table of them by host")]
pub(crate) enum Mtus {
    All(u32),
    ByHost(BTreeMap<String, u32>),
}

/// A picture of the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Panel {
    /// The hosts with their queues, and the packets in flight.
    Fabric,
    /// The ladder and the inspector.
    Packets,
    /// The registered regions.
    Memory,
    /// Each QP's state.
    States,
}

fn yes() -> bool {
    true
}

fn main_thread() -> String {
    "main".into()
}

fn one_host() -> Vec<String> {
    vec!["host".into()]
}

fn default_step_bound() -> u64 {
    10_000
}

fn default_max_states() -> u32 {
    200_000
}

impl Scenario {
    /// Whether it has other hosts, and so packets to look at.
    pub fn has_peers(&self) -> bool {
        self.hosts.len() > 1
    }

    /// Whether the learner and Check may drop or duplicate packets.
    pub fn allows(&self, like: crate::fabric::Interference) -> bool {
        use crate::fabric::Interference::{Drop, Duplicate};
        matches!((like, self.faults.drop, self.faults.duplicate), (Drop(_), 1.., _) | (Duplicate(_), _, 1..))
    }

    pub fn has_faults(&self) -> bool {
        self.faults != Faults::default()
    }

    /// Its files, the editable one first.
    pub fn tabs(&self) -> Vec<String> {
        self.sources().chain(&self.topology).cloned().collect()
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &String> {
        [&self.editable].into_iter().chain(&self.harness).chain(&self.library)
    }
}

/// Restricts one thread to a single step, taken only at the named calls of the others.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Windows {
    pub thread: String,
    #[serde(default)]
    pub before: Vec<String>,
    #[serde(default)]
    pub after: Vec<String>,
}

/// Cases for Check: every combination of some inputs' values, or a seeded draw from them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sweep {
    /// Inputs that range over all their choices or samples.
    #[serde(default)]
    pub over: Vec<String>,
    /// Inputs that range over a list.
    #[serde(default)]
    pub values: BTreeMap<String, Vec<Setting>>,
    pub draw: Option<u32>,
}

/// A version of an editable file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Variant {
    pub name: String,
    pub title: String,
    /// Relative to the lesson's folder.
    pub file: String,
    /// The editable file that it stands in for.
    #[serde(default)]
    pub replaces: String,
    /// One Markdown sentence.
    pub note: String,
    /// The first act in which the page offers it.
    pub from_act: Option<String>,
    /// The verdict in each scenario that uses the file it replaces.
    pub expect: BTreeMap<String, Verdict>,
}

/// A chapter of the story.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub id: String,
    #[serde(skip)]
    pub title: String,
    /// Markdown.
    #[serde(skip)]
    pub story: String,
    pub scenario: String,
    /// The scenarios that Check covers in this act.
    #[serde(default)]
    pub check: Vec<String>,
    /// Whether the page shows the lab's explanations.
    #[serde(default = "yes")]
    pub explains: bool,
    pub prediction: Option<Prediction>,
    #[serde(default, rename = "goal")]
    pub goals: Vec<Goal>,
    #[serde(default)]
    pub(crate) set: Settings,
}

/// A question to answer before running an act. Every text is Markdown.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Prediction {
    pub question: String,
    pub options: Vec<String>,
    /// The text of the right option.
    pub answer: String,
    pub reason: String,
}

/// Something for the learner to bring about.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    /// Unique in the lesson.
    pub id: String,
    /// Markdown, like the hints and the success text.
    pub text: String,
    #[serde(default)]
    pub hints: Vec<String>,
    pub success: String,
    /// The version with which Show me reaches it.
    pub variant: Option<String>,
    /// Whether that version is its solution, and so is not offered as a place to start.
    #[serde(default)]
    pub challenge: bool,
    /// The inputs with which Show me reaches it.
    #[serde(default)]
    pub(crate) set: Settings,
    pub(crate) run: Option<Condition>,
    #[serde(default)]
    pub(crate) verdicts: BTreeMap<String, Verdict>,
    /// Its act's.
    #[serde(skip)]
    pub(crate) scenario: String,
}

/// A predicate on a paused run. Every part that is given must hold.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Condition {
    pub when: Option<Watch>,
    /// Any of these kinds.
    #[serde(default)]
    pub violation: Vec<ViolationKind>,
    #[serde(default)]
    pub finished: bool,
    /// Any of these has happened.
    #[serde(default)]
    pub found: Vec<Sighting>,
    /// The least that some port's `bad_pkey_cntr` is.
    #[serde(default)]
    pub bad_pkeys: u16,
    /// The fewest traps that the subnet manager has received.
    #[serde(default)]
    pub traps: u64,
    /// All of these have happened since the set-up.
    #[serde(default)]
    pub seen: Vec<Sign>,
    /// Each of these hosts has a QP in that state.
    #[serde(default)]
    pub qp_state: BTreeMap<String, String>,
}

/// A C expression, with its text.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Watch {
    pub text: String,
    pub expression: Expression,
}

impl PartialEq for Watch {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl TryFrom<String> for Watch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(Self { expression: Expression::parse(&text)?, text })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PictureSpec {
    pub widget: Widget,
    pub title: String,
    /// Empty for all.
    #[serde(default)]
    pub scenarios: Vec<String>,
    /// A bar's last row is its total.
    #[serde(default)]
    pub rows: Vec<Row>,
    /// The input that a range map starts with.
    pub input: Option<String>,
    /// The inputs of a matrix's rows and columns.
    #[serde(default)]
    pub axes: Vec<String>,
    /// Empty for all.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// The versions whose times are compared.
    #[serde(default)]
    pub variants: Vec<String>,
    #[serde(default, rename = "band")]
    pub bands: Vec<BandSpec>,
}

impl PictureSpec {
    pub fn shows_host(&self, host: &str) -> bool {
        self.hosts.is_empty() || self.hosts.iter().any(|name| name == host)
    }

    pub fn appears_in(&self, scenario: &str) -> bool {
        self.scenarios.is_empty() || self.scenarios.iter().any(|name| name == scenario)
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Widget {
    Fields,
    Bar,
    Bits,
    RangeMap,
    Objects,
    Listens,
    Rings,
    KernelThreads,
    Fabric,
    Ladder,
    Matrix,
    Pkeys,
    Traps,
    Broadcast,
    Mads,
    Times,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row {
    pub label: String,
    pub value: Watch,
    /// The value means nothing until this is true.
    pub when: Option<Watch>,
}

/// One way in which a run can end, for a range map or a matrix. The first that fits is used.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BandSpec {
    pub class: String,
    pub detail: String,
    pub tone: Tone,
    pub run: Condition,
}

/// How a band of a range map, or a cell of a matrix, should feel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    Good,
    Neutral,
    Warning,
    Bad,
    Strange,
}
