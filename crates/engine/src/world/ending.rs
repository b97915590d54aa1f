//! Judging a run that can go no further.

use cvm::{Span, WaitOn};

use super::{Hold, Host, Thread, World};
use crate::aside::Site;
use crate::event::Sink;
use crate::os::Awaited;
use crate::shared::Shared;
use crate::verbs::QpState;
use crate::violation::{Violation, ViolationKind};
use crate::words::{excerpt, grouped, plural};

/// How long the other hosts may go on once the last has exited.
const CLOSING_NANOSECONDS: u64 = 10_000_000_000;
/// How long a host that can receive runs alone before the next one starts.
const SPINNING_NANOSECONDS: u64 = 10_000_000;
/// The retries that are shown, with every thread stuck, before a run that only retries is ended.
const MOST_LONE_RETRIES: u32 = 16;
/// The most characters of a call that a message quotes.
const CALL_WIDTH: usize = 40;

impl World {
    /// Starts hosts, and ends the run if its time has come.
    pub(super) fn conclude(&mut self) {
        if self.is_over() {
            return;
        }
        // Most steps of most runs end here.
        if self.started == self.hosts.len()
            && self.hosts.iter().all(|host| host.exit_status.is_none())
            && (self.fabric.is_busy() || self.threads().any(|thread| self.can_run(thread)))
        {
            return;
        }
        while self.started < self.hosts.len() && self.has_blocked(self.started - 1) {
            self.start_next_host(self.started - 1);
        }
        let has_exited = |host: &Shared<Host>| host.exit_status.is_some();
        let is_busy = self.busy_workers().next().is_some() || self.fabric.is_busy();
        let can_move = is_busy || self.threads().any(|thread| self.can_run(thread));
        let is_stuck = !can_move
            && !self.awaits_user()
            && (self.earliest_timers().next().is_none()
                || self.is_in_kernel()
                || self.pacing.lone_retries > MOST_LONE_RETRIES
                    && self.sleepers().next().is_none()
                    && self.hosts.iter().all(|host| host.stack.alarms().next().is_none())
                    && self.fabric.only_retries_for_ever(&self.pacing.retriers));
        // A lesson ends with the host that has done the work, or that has failed to.
        let has_decided = |host: &Shared<Host>| {
            host.exit_status.is_some_and(|status| status != 0 || host.stack.harness.done)
        };
        let is_decided = self.rules.is_lesson && self.hosts.iter().any(has_decided);
        let is_closing = match self.rules.is_lesson {
            true => is_decided || self.hosts.iter().all(has_exited),
            false => self.hosts.last().is_some_and(has_exited),
        };
        if !is_closing || (0..self.hosts.len()).any(|host| self.is_held(host)) {
            return self.violation = is_stuck.then(|| self.deadlock().into());
        }
        // A server that is still waiting when its client has gone is no failure.
        let waited = self.clock - *self.pacing.closing_since.get_or_insert(self.clock);
        let is_over =
            (is_decided || self.hosts.iter().all(has_exited)) && self.busy_workers().next().is_none();
        if is_over || is_stuck || waited > CLOSING_NANOSECONDS {
            let status = self
                .hosts
                .iter()
                .filter_map(|host| host.exit_status)
                .find(|&status| status != 0)
                .unwrap_or(0);
            self.exit_status = Some(status);
            if self.rules.is_lesson {
                let leak = || {
                    (0..self.hosts.len())
                        .filter(|&host| has_exited(&self.hosts[host]))
                        .find_map(|host| self.leak(host))
                };
                self.violation = self
                    .unknown_choice()
                    .or_else(|| self.work_not_done(status))
                    .or_else(leak)
                    .map(Into::into);
            }
        }
    }

    /// A spin that counts its turns cannot be told from work, so a host that has long been able to receive
    /// counts as blocked too.
    fn has_blocked(&mut self, host: usize) -> bool {
        let can_receive = self.can_receive(host);
        let (_, since) = match self.pacing.receiving_since {
            Some(known @ (other, _)) if can_receive && other == host => known,
            _ => *self.pacing.receiving_since.insert((host, self.clock)),
        };
        self.clock - since > SPINNING_NANOSECONDS || !self.threads_of(host).any(|thread| self.can_run(thread))
    }

    fn can_receive(&self, host: usize) -> bool {
        self.fabric.adapter(host).qps.iter().any(|(_, qp)| matches!(qp.state(), QpState::Rtr | QpState::Rts))
    }

    /// Whether time alone will start a host or end the run.
    pub(super) fn is_on_a_deadline(&self) -> bool {
        self.hosts.last().is_some_and(|host| host.exit_status.is_some())
            || self.started < self.hosts.len() && self.can_receive(self.started - 1)
    }

    /// A host that polls has blocked, as far as the next one is concerned.
    pub(super) fn start_next_host(&mut self, after: usize) {
        self.started = self.started.max(after + 2).min(self.hosts.len());
    }

    /// The kernel destroys what a process leaves open. The last one's objects stay, to be looked at.
    pub(super) fn exit(&mut self, host: usize, status: i32, sink: &mut dyn Sink) {
        self.hosts[host].exit_status = Some(status);
        self.with_services(host, sink, |context| context.judge_exit(status));
        if self.hosts.iter().any(|host| host.exit_status.is_none()) {
            self.with_services(host, sink, |context| context.clean_up());
        }
    }

    /// Where a thread stands: in a stepped file if it is in one at all, else outside the built-in headers.
    pub fn place(&self, Thread { host, id }: Thread) -> Option<Site> {
        let spans = || self.machine(host).frame_spans(id);
        let stepped = spans().find(|span| self.host_rules(host).steps_in(span.file));
        let span = stepped.or_else(|| spans().find(|span| !self.sources(host).is_system(span.file)))?;
        Some(Site { host, span })
    }

    /// What a thread that cannot run is waiting for: "waits for a mutex, which main holds".
    pub fn wait_clause(&self, thread: Thread) -> Option<String> {
        let (host, machine) = (&self.hosts[thread.host], self.machine(thread.host));
        if self.is_held(thread.host) {
            return Some("waits for the user to start it".into());
        }
        if thread.host >= self.started {
            return Some("starts once the host before it has blocked".into());
        }
        if self.is_settling(thread) {
            let awaited =
                if self.ipoib().is_some() { "until the kernel has done its work" } else { "for the worker" };
            return Some(format!("waits {awaited}"));
        }
        if let Some(clause) = self.hold_clause(thread) {
            return Some(clause);
        }
        if host.parked.contains(&thread.id) {
            return Some("spins until something that it reads changes".into());
        }
        let wait = machine.waiting(thread.id)?;
        let name = |id| self.thread_name(Thread { id, ..thread });
        let holder = |address| {
            let word = machine.memory().read_uint(address, 4).ok()?;
            self.threads_of(thread.host).map(|other| other.id).find(|other| u64::from(other.0) + 1 == word)
        };
        Some(match (wait.on, host.stack.awaited.get(&thread.id)) {
            (WaitOn::Thread(other), _) => format!("waits for {} to end", name(other)),
            (WaitOn::Lock { address }, _) => match holder(address) {
                Some(other) if other == thread.id => {
                    format!("waits for {} that it already holds", wait.reason)
                }
                Some(other) => format!("waits for {}, which {} holds", wait.reason, name(other)),
                None => format!("waits for {}", wait.reason),
            },
            (_, Some(&Awaited::Acknowledgements(object))) => {
                let debt = host.stack.handles.unacknowledged(object).unwrap_or(0);
                let fate =
                    if debt > 0 { "taken and not acknowledged" } else { "acknowledged and never taken" };
                format!(
                    "waits to destroy {object}, which has {} {fate}",
                    plural(debt.unsigned_abs(), "event")
                )
            }
            (_, Some(&Awaited::CmAcknowledgements(id))) => {
                let debt = host.stack.handles.rdma_cm.ids.get(&id).map_or(0, |id| id.unacknowledged);
                format!(
                    "waits to destroy {id}, which has {} taken and not acknowledged",
                    plural(debt.into(), "event")
                )
            }
            _ => format!("waits for {}", wait.reason),
        })
    }

    /// Says of each live thread where it is and what it does.
    pub fn stalemate(&self, kind: ViolationKind, headline: &str, otherwise: &str) -> Violation {
        let is_bystander = |thread| {
            self.is_in_kernel() && (self.is_settling(thread) || self.hold_on(thread) == Some(Hold::Idle))
        };
        let live = || {
            self.threads()
                .filter(|&thread| !self.machine(thread.host).has_ended(thread.id) && !is_bystander(thread))
        };
        let clause = |thread| {
            let doing = self.wait_clause(thread).unwrap_or_else(|| otherwise.to_owned());
            format!("{} {doing}", self.thread_name(thread))
        };
        let clauses: Vec<String> = live().map(clause).chain(self.endless_retry()).collect();
        let message = format!("{headline}: {}", clauses.join("; "));
        // A thread that only waits for another to end is never the culprit.
        let is_joining = |thread: Thread| {
            self.machine(thread.host).waiting(thread.id).is_some_and(|w| matches!(w.on, WaitOn::Thread(_)))
        };
        let culprit = live().min_by_key(|thread| is_joining(*thread) || self.hold_on(*thread).is_some());
        let mut violation = self.violation_at(kind, &message, culprit.and_then(|thread| self.place(thread)));
        let others = live().filter(|thread| Some(*thread) != culprit);
        let whereabouts = |t| Some((self.locate(self.place(t)?), format!("{} is here", self.thread_name(t))));
        violation.notes.extend(others.filter_map(whereabouts));
        // A lesson's verdict stands alone. Elsewhere the causes are explanations, which can be hidden.
        let causes = (0..self.hosts.len())
            .filter(|_| self.rules.is_lesson)
            .flat_map(|host| self.endless_waits(host, true));
        violation.causes.extend(causes.map(|finding| (self.locate(finding.site), finding.brief())));
        violation
    }

    /// In a lesson, the first QP that keeps the network busy to no end.
    fn endless_retry(&self) -> Option<String> {
        (0..self.hosts.len()).filter(|_| self.rules.is_lesson).find_map(|host| {
            let (id, _) =
                self.fabric.adapter(host).qps.iter().find(|(_, qp)| qp.waits_for_ever_for_a_receive())?;
            Some(format!("{id}{} gets RNR NAKs, and retries for ever", self.fabric.on(host)))
        })
    }

    fn violation_at(&self, kind: ViolationKind, message: &str, site: Option<Site>) -> Violation {
        Violation::new(kind, message, site.map(|site| self.locate(site)))
    }

    fn deadlock(&self) -> Violation {
        if self.hosts.iter().all(|host| host.parked.is_empty()) {
            return self.stalemate(ViolationKind::Deadlock, "nothing can move", "cannot run");
        }
        // The parked threads no longer wait for anything that could come.
        let mut world = self.clone();
        (0..self.hosts.len()).for_each(|host| world.unpark(host));
        let doing = "spins, and nothing can change what it reads";
        world.stalemate(ViolationKind::Hang, "the program can never end", doing)
    }

    /// Blames the outermost call into the learner's file, which is the one that was due to return.
    pub(super) fn hang(&self, thread: Thread) -> Violation {
        let frames = self.machine(thread.host).frames(thread.id);
        let editable = self.host_rules(thread.host).editable;
        let outermost = frames.iter().rev().find(|frame| Some(frame.span.file) == editable);
        let function = outermost.or(frames.first()).map_or("the thread", |frame| &frame.function);
        let message = format!("`{function}` has not returned after {} steps", grouped(self.rules.step_bound));
        self.violation_at(ViolationKind::Hang, &message, self.place(thread))
    }

    fn work_not_done(&self, status: i32) -> Option<Violation> {
        (status != 0 || !self.hosts.iter().any(|host| host.stack.harness.done)).then(|| {
            let quitter =
                (0..self.hosts.len()).find(|&host| status != 0 && self.status_of(host) == Some(status));
            let place =
                quitter.filter(|_| self.hosts.len() > 1).map(|host| self.fabric.on(host)).unwrap_or_default();
            let message = format!("the program{place} ended, with status {status}, before its work was done");
            self.violation_at(ViolationKind::Requirement, &message, None)
        })
    }

    fn leak(&self, host: usize) -> Option<Violation> {
        let stack = &self.hosts[host].stack;
        let layer = &stack.access_layer;
        let leak = |message: String, span: Option<Span>| {
            self.violation_at(ViolationKind::Leak, &message, span.map(|span| Site { host, span }))
        };
        // A leaked child pins its parent, so blame an object that no other leaked one explains.
        if let Some((object, count)) = layer.objects.live().next_back() {
            let message =
                format!("{object} is never freed: its count is still {count} when the program ends");
            return Some(leak(message, layer.constructed_at(object)));
        }
        if let Some((cep, owner)) = layer.listens.endpoints().next() {
            return Some(leak(format!("{cep} is never destroyed, though its owner, {owner}, is gone"), None));
        }
        let is_kept = |address| {
            stack.handles.keeps(address) || stack.ipoib.as_ref().is_some_and(|own| own.keeps(address))
        };
        let leaked = self.machine(host).memory().heap_blocks().filter(|block| !is_kept(block.address));
        // An id comes first, since the library may have made a channel, CQs and an event for it.
        let block = leaked.min_by_key(|block| !stack.handles.is_cm_id(block.address))?;
        let place = if self.hosts.len() > 1 { self.fabric.on(host) } else { String::new() };
        let message = match stack.handles.describe(block.address) {
            Some((name, ended)) => format!("{name}{place} is never {ended}"),
            None => {
                let call = excerpt(self.sources(host).snippet(block.site), CALL_WIDTH);
                format!("a block of {}{place}, from `{call}`, is never freed", plural(block.size, "byte"))
            }
        };
        Some(leak(message, Some(block.site)))
    }
}
