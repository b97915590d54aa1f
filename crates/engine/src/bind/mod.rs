//! The C face of the models: headers, and thin marshalling for each native function.

mod al;
mod connections;
mod ipoib;
mod kernel;
mod lab;
mod posix;
mod rejections;
mod resolution;
mod services;
mod umad;
pub(crate) mod verbs;
mod watchman;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cvm::{Call, Fault, FaultKind, Flow, Header, Prototype, ThreadId, Wait, WaitOn};

pub(crate) use al::AccessLayer;
pub(crate) use ipoib::{Ipoib, Namer, Sighting, id_text, layout};
pub(crate) use kernel::{Kernel, KernelThread};
pub(crate) use lab::{Harness, InputValues};
use posix::encode_address;
pub(crate) use posix::system_call;
pub(crate) use services::Alarm;

use crate::aside::{Aside, Origin, Site};
use crate::cm::{Connections, Handle, Identifiers};
use crate::diagnose::{self, Why};
use crate::event::{Event, Sink};
use crate::fabric::Fabric;
use crate::mad::{Agents, RequestId};
use crate::os::tcp::Tcp;
use crate::os::{Awaited, Descriptors, Names, Ready, Source, System, Watch};
use crate::shared::Shared;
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

static NATIVES: LazyLock<Vec<&Native>> = LazyLock::new(|| {
    [lab::NATIVES, verbs::NATIVES, umad::NATIVES, kernel::NATIVES]
        .into_iter()
        .chain(al::TABLES)
        .chain(posix::TABLES)
        .chain(ipoib::TABLES)
        .flatten()
        .collect()
});

pub(crate) const HEADERS: &[Header] = &[
    Header { name: "infiniband/verbs.h", text: include_str!("../../include/infiniband/verbs.h") },
    Header { name: "infiniband/sa.h", text: include_str!("../../include/infiniband/sa.h") },
    Header { name: "rdma/bits/cma.h", text: include_str!("../../include/rdma/bits/cma.h") },
    Header { name: "rdma/rdma_verbs.h", text: include_str!("../../include/rdma/rdma_verbs.h") },
    Header { name: "infiniband/umad.h", text: include_str!("../../include/infiniband/umad.h") },
    Header { name: "rdma/rdma_cma.h", text: include_str!("../../include/rdma/rdma_cma.h") },
    Header { name: "infiniband/bits/recent.h", text: include_str!("../../include/infiniband/bits/recent.h") },
    Header { name: "infiniband/arch.h", text: include_str!("../../include/infiniband/arch.h") },
    Header { name: "infiniband/ib.h", text: include_str!("../../include/infiniband/ib.h") },
    Header { name: "rdma/rsocket.h", text: include_str!("../../include/rdma/rsocket.h") },
    Header { name: "ccan/minmax.h", text: include_str!("../../include/ccan/minmax.h") },
    Header { name: "util/compiler.h", text: include_str!("../../include/util/compiler.h") },
    Header { name: "iba/ib_al.h", text: include_str!("../../include/iba/ib_al.h") },
    Header { name: "lab/driver.h", text: include_str!("../../include/lab/driver.h") },
    Header { name: "lab/kernel.h", text: include_str!("../../include/lab/kernel.h") },
    Header { name: "lab/ipoib.h", text: include_str!("../../include/lab/ipoib.h") },
    Header { name: "lab/harness.h", text: include_str!("../../include/lab/harness.h") },
    Header { name: "lab/pair.h", text: include_str!("../../include/lab/pair.h") },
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

/// What the libraries and the kernel keep for one process.
#[derive(Clone, Default, Hash)]
pub(crate) struct Stack {
    pub handles: Shared<verbs::Handles>,
    pub descriptors: Shared<Descriptors>,
    pub system: Shared<System>,
    /// What each thread that is blocked in the stack waits for.
    pub awaited: BTreeMap<ThreadId, Awaited>,
    pub connections: Shared<Connections<connections::Client>>,
    pub identifiers: Shared<Identifiers>,
    /// The id that waits for each path query.
    pub route_queries: BTreeMap<RequestId, Handle>,
    pub agents: Shared<Agents>,
    pub access_layer: Shared<AccessLayer>,
    pub kernel: Shared<Kernel>,
    pub ipoib: Option<Shared<Ipoib>>,
    pub harness: Harness,
    pub watchman: Aside<Shared<watchman::Watchman>>,
}

impl Stack {
    /// Whether the stack of `host` has work left that needs no further call.
    pub fn is_unsettled(&self, fabric: &Fabric, host: usize) -> bool {
        let is_busy = |ipoib: &Shared<Ipoib>| fabric.is_busy() || ipoib.is_busy(fabric.adapter(host));
        self.access_layer.objects.next_to_free().is_some()
            || self.kernel.is_working()
            || self.ipoib.as_ref().is_some_and(is_busy)
    }

    pub fn has_arrived(&self, awaited: &Awaited, adapter: &Adapter, tcp: &Tcp) -> bool {
        match awaited {
            Awaited::Readable(fd) => self.readiness(*fd, adapter, tcp).intersects(Ready::IN),
            Awaited::Ready(watched) => {
                watched.iter().any(|&(fd, wanted)| self.readiness(fd, adapter, tcp).intersects(wanted))
            }
            Awaited::AccessLayer => self.access_layer.has_news(),
            Awaited::Acknowledgements(object) => self.handles.unacknowledged(*object).is_none(),
            Awaited::CmAcknowledgements(id) => {
                self.handles.rdma_cm.ids.get(id).is_none_or(|id| id.unacknowledged == 0)
            }
        }
    }

    /// Whether `thread` blocked on an rdma_cm channel whose next event is now a disconnect, and has not run since.
    pub fn is_woken_by_disconnect(&self, thread: ThreadId) -> bool {
        let has_event = |number| {
            let next = self.identifiers.channels.get(number).and_then(|events| events.front());
            next.is_some_and(|event| event.kind == crate::cm::EventKind::Disconnected)
        };
        match self.awaited.get(&thread) {
            Some(Awaited::Readable(number)) => has_event(number),
            Some(Awaited::Ready(watched)) => watched.iter().any(|(number, _)| has_event(number)),
            _ => false,
        }
    }

    fn readiness(&self, number: u32, adapter: &Adapter, tcp: &Tcp) -> Ready {
        let Some(descriptor) = self.descriptors.get(number) else { return Ready::empty() };
        match descriptor.source {
            Source::Commands(_) => Ready::empty(),
            Source::Events(source) => Ready::IN.only_if(adapter.has_event(source)),
            Source::CmEvents => Ready::IN
                .only_if(self.identifiers.channels.get(&number).is_some_and(|events| !events.is_empty())),
            Source::Mads => {
                Ready::IN.only_if(self.agents.queue(number).is_some_and(|queue| !queue.is_empty()))
            }
            Source::Input => Ready::IN.only_if(self.system.terminal.is_readable()),
            Source::Output(_) => Ready::OUT,
            Source::Device(_) | Source::File(_) => Ready::IN | Ready::OUT,
            Source::Socket(id) => tcp.readiness(id),
            Source::PipeReader(key) => self.system.pipes[&key].reader_readiness(),
            Source::PipeWriter(key) => self.system.pipes[&key].writer_readiness(),
            Source::Epoll(key) => {
                let is_ready = |(&number, watch): (&u32, &Watch)| {
                    self.readiness(number, adapter, tcp).intersects(watch.wanted)
                };
                Ready::IN.only_if(self.system.epolls[&key].iter().any(is_ready))
            }
            Source::Counter(key) => self.system.counters[&key].readiness(),
        }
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
    pub host: usize,
    pub stack: &'a mut Stack,
    pub fabric: &'a mut Fabric,
    pub tcp: &'a mut Shared<Tcp>,
    pub sink: &'a mut dyn Sink,
    /// Simulated nanoseconds since the start.
    pub clock: u64,
    /// Whether other hosts may find their sockets changed.
    pub touched_tcp: bool,
    /// Says more precisely than the fault can what kind of rule the call broke.
    pub broken_rule: Option<ViolationKind>,
    pub weight: Weight,
    /// Whether calls may stop the thread to let the rest of the world move.
    pub may_yield: bool,
    pub made_system_call: bool,
    /// The call looked for something that was not there, and changed nothing.
    pub polled_in_vain: bool,
}

impl<'a> Context<'a> {
    pub fn new(
        host: usize,
        stack: &'a mut Stack,
        fabric: &'a mut Fabric,
        tcp: &'a mut Shared<Tcp>,
        clock: u64,
        sink: &'a mut dyn Sink,
    ) -> Self {
        Self {
            host,
            stack,
            fabric,
            tcp,
            sink,
            clock,
            touched_tcp: false,
            broken_rule: None,
            weight: Weight::Shared,
            may_yield: false,
            made_system_call: false,
            polled_in_vain: false,
        }
    }

    pub fn adapter(&self) -> &Adapter {
        self.fabric.adapter(self.host)
    }

    pub fn adapter_mut(&mut self) -> &mut Adapter {
        self.fabric.adapter_mut(self.host)
    }

    pub fn descriptors_mut(&mut self) -> &mut Descriptors {
        &mut self.stack.descriptors
    }

    fn tcp_mut(&mut self) -> &mut Tcp {
        self.touched_tcp = true;
        self.tcp
    }

    /// The hosts' names and addresses, as this one sees them.
    fn names(&self) -> Names<'_> {
        Names::new(self.fabric, self.host)
    }

    /// Notes that the program looks for input, in case there is none.
    fn want_input(&mut self) {
        if !self.stack.system.terminal.is_readable() {
            self.stack.system.terminal.is_wanted = true;
        }
    }

    /// A system call takes so long that the adapters finish what they have in hand before it does anything.
    pub fn yields_before_system_call(&mut self) -> bool {
        self.made_system_call = true;
        self.may_yield && self.fabric.is_busy()
    }

    /// Blocks the caller. Its native is entered again, in phase 1, when the wait is over.
    fn block(&mut self, call: &Call, awaited: Awaited, reason: &'static str, timeout: Option<u64>) -> Flow {
        self.stack.awaited.insert(call.thread(), awaited);
        Flow::Wait { wait: Wait { on: WaitOn::Host, timeout, reason }, phase: 1 }
    }

    /// Passes on what the adapter and those of its IPoIB peers have done, and sends their MADs.
    pub fn report(&mut self, nanoseconds: u64) {
        let (mut happened, peers) =
            (Vec::new(), self.stack.ipoib.as_ref().map_or(0, |ipoib| ipoib.peers.len()));
        for host in self.host..=self.host + peers {
            self.fabric.report(host, &mut |traffic| happened.push(traffic));
        }
        self.fabric.remember(&happened);
        if self.sink.wants_explanations() {
            diagnose::findings(self.fabric, &happened).for_each(|finding| self.sink.event(finding.into()));
            happened.into_iter().for_each(|traffic| self.sink.event(Event::Traffic { nanoseconds, traffic }));
        }
    }

    /// Says why something that was asked for at `origin` has come to nothing.
    fn explain(&mut self, origin: Origin, message: impl FnOnce() -> String) {
        if let Some(site) = origin.0.filter(|_| self.sink.wants_explanations()) {
            self.sink.event(Event::Outcome { site, message: message() });
        }
    }

    fn found_nothing(&mut self, clause: impl FnOnce() -> String) {
        self.polled_in_vain = true;
        self.emit(|| Event::FoundNothing(clause()));
    }

    fn site(&self, call: &Call) -> Site {
        Site { host: self.host, span: call.span() }
    }

    fn origin(&self, call: &Call) -> Origin {
        Aside(Some(self.site(call)))
    }

    pub fn handles(&self) -> &verbs::Handles {
        &self.stack.handles
    }

    pub fn handles_mut(&mut self) -> &mut verbs::Handles {
        &mut self.stack.handles
    }

    /// Explains a call that failed. The program still gets only the errno.
    pub fn refused(&mut self, call: &Call, function: &str, errno: i32, reason: impl FnOnce() -> String) {
        if self.sink.wants_explanations() {
            let (function, site) = (function.into(), self.site(call));
            self.sink.event(Event::Refused { function, errno, why: Why::new(reason()), site });
        }
    }

    /// Narrates a verb that succeeded, as a short label and a clause.
    pub fn did(&mut self, words: impl FnOnce() -> (&'static str, String)) {
        self.emit(|| {
            let (label, clause) = words();
            Event::Verb { label, clause }
        });
    }

    /// Narrates a step as a label and a clause, in place of its details.
    fn tell(&mut self, words: impl FnOnce() -> (String, String)) {
        self.emit(|| {
            let (label, clause) = words();
            Event::Told { label, clause }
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
