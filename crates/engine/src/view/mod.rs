//! What to draw, as plain data. Sentences mark code with backticks.

mod capture;
mod cluster;
mod export;
mod journal;
mod ladder;
mod ledger;
mod mads;
mod network;
mod partitions;
mod picture;
mod printout;
mod queues;
mod regions;
mod requests;
mod rings;
mod scene;

use cvm::Location;
use serde::Serialize;

pub use capture::CaptureFile;
pub use cluster::Cluster;
pub use export::{Export, run_json, run_svg, run_text};
pub use ladder::{Ladder, Moment, Rung};
pub use mads::{MadCard, MadKind, MadQueue, Mads};
pub use network::{Fate, Link, Network, Node, PacketKind, PacketSummary, QpPlace};
pub use partitions::{BroadcastGroup, PKeyTable, Trap};
pub use picture::{
    Endpoint, EndpointState, Freshness, Life, ObjectNode, Picture, Reading, Reference, ReferenceState,
};
pub use queues::{QpView, Queue, QueueEntry, Queues, StateMove};
pub use regions::{ByteRow, RegionView, Stretch, Usage};
pub use requests::{Cell, Descriptor};
pub use rings::{BufferState, BufferView, KernelThreadView, Receive, Ring, Rings};

pub(crate) use journal::Journal;
pub(crate) use printout::{Piece, Printout};
pub(crate) use scene::Scene;

use crate::Violation;

/// Something that can move: a thread, or a part of the stack that works by itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actor {
    /// Names it in schedules, and is what [`Session::choose`](crate::Session::choose) takes.
    pub name: String,
    /// What it would do next, or why it cannot move: "takes a reference on listen 2".
    pub next: String,
    pub can_move: bool,
    /// The call stack, innermost first. Empty for an actor that is not running C.
    pub frames: Vec<StackFrame>,
}

/// One call on a thread's stack.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StackFrame {
    pub function: String,
    pub location: Location,
    /// Whether Step stops in this frame's file.
    pub stepped: bool,
}

/// One step of a run, told in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The [`Actor::name`] of who moved.
    pub actor: String,
    /// A few words for the timeline.
    pub label: String,
    /// What happened, to follow the actor's name: "sets `size` to 64."
    pub sentence: String,
    /// Further whole sentences: undefined behaviour, refusals, the parts of a long step.
    pub notes: Vec<String>,
    pub kind: StepKind,
    /// The line that ran.
    pub location: Option<Location>,
    /// The values that the step stored, to show beside their lines.
    pub stores: Vec<Store>,
    /// What the program printed.
    pub output: String,
    /// Whether the run goes wrong at this step.
    pub fails: bool,
}

/// What a step was about, so that a run can be stepped by verb or by packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepKind {
    Line,
    /// A call into the stack that did something or was refused.
    Verb,
    /// A move of the adapters or the network.
    Packet,
}

/// An assignment that a step made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Store {
    pub location: Location,
    pub target: String,
    pub value: String,
}

/// How a run stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Running,
    Finished,
    Violated(Violation),
    /// The lab cannot go on: it does not model something, or a limit was reached.
    Stopped(Violation),
}
