//! The C face of the models: headers, and thin marshalling for each native function.

mod al;
mod lab;
pub(crate) mod verbs;

use std::rc::Rc;
use std::sync::LazyLock;

use cvm::{Call, Fault, FaultKind, Flow, Header, Prototype};

pub(crate) use al::AccessLayer;
pub(crate) use lab::{Harness, InputValues};

use crate::event::{Event, Sink};
use crate::verbs::Adapter;
use crate::violation::ViolationKind;

/// A function that C calls and Rust implements. Its prototype is appended to its header.
pub(crate) struct Native {
    pub header: &'static str,
    pub prototype: &'static str,
    pub handler: fn(&mut Call, &mut Context) -> Result<Flow, Fault>,
}

impl Native {
    pub fn declaration(&self) -> Prototype {
        Prototype { header: self.header, text: self.prototype }
    }
}

static NATIVES: LazyLock<Vec<&Native>> =
    LazyLock::new(|| [lab::NATIVES, verbs::NATIVES].into_iter().chain(al::TABLES).flatten().collect());

pub(crate) const HEADERS: &[Header] = &[
    Header { name: "infiniband/verbs.h", text: include_str!("../../include/infiniband/verbs.h") },
    Header { name: "iba/ib_al.h", text: include_str!("../../include/iba/ib_al.h") },
    Header { name: "lab/driver.h", text: include_str!("../../include/lab/driver.h") },
    Header { name: "lab/harness.h", text: include_str!("../../include/lab/harness.h") },
];

pub(crate) fn prototypes() -> Vec<Prototype> {
    NATIVES.iter().map(|native| native.declaration()).collect()
}

/// The native at `index` of [`prototypes`].
pub(crate) fn native(index: usize) -> Option<&'static Native> {
    NATIVES.get(index).copied()
}

pub(crate) fn native_index(name: &str) -> Option<usize> {
    NATIVES.iter().position(|native| native.declaration().name() == name)
}

/// The models of one host. Each part is copied only when a clone changes it.
#[derive(Clone, Hash)]
pub(crate) struct Stack {
    pub adapter: Rc<Adapter>,
    pub handles: Rc<verbs::Handles>,
    pub access_layer: Rc<AccessLayer>,
    pub harness: Harness,
}

impl Stack {
    pub fn new(adapter: Adapter, harness: Harness) -> Self {
        Self { adapter: Rc::new(adapter), handles: Rc::default(), access_layer: Rc::default(), harness }
    }
}

/// How much a call matters to where a step ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    /// No other thread can tell that it happened.
    Private,
    /// Other threads may run before and after it.
    Shared,
    /// It is worth a step of its own, even when no other thread could run.
    Milestone,
}

/// What a native may reach besides the calling process.
pub(crate) struct Context<'a> {
    pub stack: &'a mut Stack,
    pub sink: &'a mut dyn Sink,
    /// Says more precisely than the fault can what kind of rule the call broke.
    pub broken_rule: Option<ViolationKind>,
    pub weight: Weight,
}

impl<'a> Context<'a> {
    pub fn new(stack: &'a mut Stack, sink: &'a mut dyn Sink) -> Self {
        Self { stack, sink, broken_rule: None, weight: Weight::Shared }
    }

    pub fn adapter(&self) -> &Adapter {
        &self.stack.adapter
    }

    pub fn adapter_mut(&mut self) -> &mut Adapter {
        Rc::make_mut(&mut self.stack.adapter)
    }

    pub fn handles(&self) -> &verbs::Handles {
        &self.stack.handles
    }

    pub fn handles_mut(&mut self) -> &mut verbs::Handles {
        Rc::make_mut(&mut self.stack.handles)
    }

    /// Explains a call that failed. The program still gets only the errno.
    pub fn refused(
        &mut self,
        call: &Call,
        function: &'static str,
        errno: i32,
        reason: impl FnOnce() -> String,
    ) {
        if self.sink.wants_explanations() {
            self.sink.event(Event::Refused { function, errno, reason: reason(), span: call.span() });
        }
    }

    /// Narrates a verb that succeeded, as a short label and a clause.
    pub fn did(&mut self, words: impl FnOnce() -> (&'static str, String)) {
        self.emit(|| {
            let (label, clause) = words();
            Event::Verb { label, clause }
        });
    }

    pub fn emit(&mut self, event: impl FnOnce() -> Event) {
        if self.sink.listening() {
            self.sink.event(event());
        }
    }

    fn violation(&mut self, kind: ViolationKind, message: String) -> Fault {
        self.broken_rule = Some(kind);
        Fault::new(FaultKind::Assertion, message)
    }
}
