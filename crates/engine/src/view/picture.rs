//! The widgets that a lesson's picture is made of.

use super::{BroadcastGroup, KernelThreadView, Ladder, Mads, Network, PKeyTable, Rings, Trap};

/// One widget, filled in from the paused run.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Named values, like the fields of a struct.
    Fields {
        title: String,
        rows: Vec<Reading>,
    },
    /// Parts laid end to end, and the total that the program computed for them.
    Bar {
        title: String,
        parts: Vec<Reading>,
        total: Reading,
    },
    /// Words shown bit by bit, one above the other.
    Bits {
        title: String,
        rows: Vec<Reading>,
    },
    /// What the code does over an input's whole range; a [`RangeMap`](crate::RangeMap) finds the bands.
    RangeMap {
        title: String,
        input: String,
    },
    /// The tree of reference-counted objects. Parents come before their children.
    Objects {
        title: String,
        nodes: Vec<ObjectNode>,
    },
    /// The connection manager's endpoints.
    Listens {
        title: String,
        rows: Vec<Endpoint>,
    },
    /// An IPoIB interface's work requests, rings and receive queues.
    Rings {
        title: String,
        rings: Rings,
    },
    KernelThreads {
        title: String,
        rows: Vec<KernelThreadView>,
    },
    /// The hosts, and the packets between them.
    Fabric {
        title: String,
        network: Network,
    },
    /// The latest packets, with time running down.
    Ladder {
        title: String,
        ladder: Ladder,
    },
    /// What the code does for each pair of two inputs' choices; a [`Matrix`](crate::Matrix) finds the cells.
    Matrix {
        title: String,
        axes: [String; 2],
    },
    /// MADs on the wire, in the descriptors' queues and read.
    Mads {
        title: String,
        mads: Mads,
    },
    /// How long some variants and the learner's code take; a [`Stopwatch`](crate::Stopwatch) runs them.
    Times {
        title: String,
        variants: Vec<String>,
    },
    PKeys {
        title: String,
        tables: Vec<PKeyTable>,
    },
    /// What the subnet manager has been told.
    Traps {
        title: String,
        traps: Vec<Trap>,
    },
    /// How each IP interface's key becomes the address of a group.
    Broadcast {
        title: String,
        groups: Vec<BroadcastGroup>,
    },
}

/// The value of a C expression that the lesson watches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    pub label: String,
    pub expression: String,
    /// `None` unless the value is an integer and is known.
    pub number: Option<i128>,
    /// The width of its C type.
    pub bits: u32,
    /// The value as C would print it, or why there is none.
    pub text: String,
    pub freshness: Freshness,
    /// Whether the last step changed it.
    pub changed: bool,
}

/// Whether a [`Reading`] describes the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// The run has not got there yet.
    Pending,
    Live,
    /// It went out of scope; this is its last value.
    Last,
    /// An edit removed a name that it uses.
    Unavailable,
}

/// A reference-counted object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectNode {
    /// Unique in the picture: "listen 2".
    pub name: String,
    pub parent: Option<String>,
    pub life: Life,
    /// Negative after a release that had no reference.
    pub count: i32,
    /// The latest counts, oldest first, ending with `count`.
    pub history: Vec<i32>,
    /// Those held now, then those that the last step released.
    pub references: Vec<Reference>,
    pub changed: bool,
}

/// Where an object is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    Destroying,
    /// The count reached zero, and a worker will free it.
    Doomed,
    Freed,
}

/// One reference to an object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reference {
    /// Who holds it: "base", "creator", "child listen 2", "ref_al_obj".
    pub holder: String,
    /// The call that took it: "listen.c:31".
    pub site: String,
    pub state: ReferenceState,
}

/// What the last step did to a [`Reference`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceState {
    Held,
    JustTaken,
    JustReleased,
    /// It was released, but nobody held it.
    Missing,
}

/// A connection endpoint (CEP).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Endpoint {
    /// "CEP 2"
    pub name: String,
    /// The [`ObjectNode::name`] of the object that it calls up into.
    pub owner: String,
    /// What it listens for, or asked to. Empty while it is idle.
    pub service: String,
    pub port: String,
    pub compare: String,
    pub state: EndpointState,
    /// Why it clashes with another listen, or why it does not.
    pub remark: String,
    pub destroyed: bool,
    pub changed: bool,
}

/// What came of an endpoint's listen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndpointState {
    Idle,
    Listening,
    Refused,
}
