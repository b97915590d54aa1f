//! Judging a run that can go no further.

use cvm::{Span, ThreadId, WaitOn};

use super::{Action, World};
use crate::violation::{Violation, ViolationKind};
use crate::words::{grouped, plural};

impl World {
    pub(super) fn conclude(&mut self) {
        if self.violation.is_some() || self.worker_has_work() {
            return;
        }
        if self.exit_status.is_none() && self.threads().any(|thread| self.machine.can_run(thread)) {
            return;
        }
        if self.threads().all(|thread| self.machine.has_ended(thread)) {
            self.exit_status.get_or_insert(0);
        }
        let violation = match self.exit_status {
            Some(status) if self.rules.editable.is_some() => {
                self.work_not_done(status).or_else(|| self.leak())
            }
            None if self.earliest_timers().next().is_none() => Some(self.deadlock()),
            _ => None,
        };
        if let Some(violation) = violation {
            self.fail(violation);
        }
    }

    /// Where a thread stands: in a stepped file if it is in one at all, else outside the built-in headers.
    pub fn place(&self, thread: ThreadId) -> Option<Span> {
        let frames = self.machine.frames(thread);
        let mut spans = frames.iter().map(|frame| frame.span);
        let stepped = spans.clone().find(|span| self.rules.steps_in(span.file));
        stepped.or_else(|| spans.find(|span| !self.sources().is_system(span.file)))
    }

    /// What a thread that cannot run is waiting for: "waits for a mutex, which main holds".
    pub fn wait_clause(&self, thread: ThreadId) -> Option<String> {
        if self.is_settling(thread) {
            return Some("waits for the worker".into());
        }
        let wait = self.machine.waiting(thread)?;
        let name = |other| self.name(Action::Thread(other));
        let holder = |address| {
            let word = self.machine.memory().read_uint(address, 4).ok()?;
            self.threads().find(|other| u64::from(other.0) + 1 == word)
        };
        Some(match wait.on {
            WaitOn::Thread(other) => format!("waits for {} to end", name(other)),
            WaitOn::Lock { address } => match holder(address) {
                Some(other) if other == thread => format!("waits for {} that it already holds", wait.reason),
                Some(other) => format!("waits for {}, which {} holds", wait.reason, name(other)),
                None => format!("waits for {}", wait.reason),
            },
            _ => format!("waits for {}", wait.reason),
        })
    }

    /// Says of each live thread where it is and what it does.
    pub fn stalemate(&self, kind: ViolationKind, headline: &str, otherwise: &str) -> Violation {
        let live = || self.threads().filter(|thread| !self.machine.has_ended(*thread));
        let clause = |thread| {
            let doing = self.wait_clause(thread).unwrap_or_else(|| otherwise.to_owned());
            format!("{} {doing}", self.name(Action::Thread(thread)))
        };
        let message = format!("{headline}: {}", live().map(clause).collect::<Vec<_>>().join("; "));
        // A thread that only waits for another to end is never the culprit.
        let is_joining =
            |thread| self.machine.waiting(thread).is_some_and(|w| matches!(w.on, WaitOn::Thread(_)));
        let culprit = live().min_by_key(|thread| is_joining(*thread));
        let mut violation =
            Violation::new(kind, &message, culprit.and_then(|t| self.place(t)), self.sources());
        let others = live().filter(|thread| Some(*thread) != culprit);
        violation
            .notes
            .extend(others.filter_map(|t| Some((self.sources().locate(self.place(t)?), clause(t)))));
        violation
    }

    fn deadlock(&self) -> Violation {
        self.stalemate(ViolationKind::Deadlock, "nothing can move", "cannot run")
    }

    /// Blames the outermost call into the learner's file, which is the one that was due to return.
    pub(super) fn hang(&self, thread: ThreadId) -> Violation {
        let frames = self.machine.frames(thread);
        let outermost = frames.iter().rev().find(|frame| Some(frame.span.file) == self.rules.editable);
        let function = outermost.or(frames.first()).map_or("the thread", |frame| &frame.function);
        let message = format!("`{function}` has not returned after {} steps", grouped(self.rules.step_bound));
        Violation::new(ViolationKind::Hang, &message, self.place(thread), self.sources())
    }

    fn work_not_done(&self, status: i32) -> Option<Violation> {
        (status != 0 || !self.stack.harness.done).then(|| {
            let message = format!("the program ended, with status {status}, before its work was done");
            Violation::new(ViolationKind::Requirement, &message, None, self.sources())
        })
    }

    fn leak(&self) -> Option<Violation> {
        let layer = &self.stack.access_layer;
        let leak =
            |message: String, span| Violation::new(ViolationKind::Leak, &message, span, self.sources());
        // A leaked child pins its parent, so blame an object that no other leaked one explains.
        if let Some((object, count)) = layer.objects.live().next_back() {
            let message =
                format!("{object} is never freed: its count is still {count} when the program ends");
            return Some(leak(message, layer.constructed_at(object)));
        }
        if let Some((cep, owner)) = layer.listens.endpoints().next() {
            return Some(leak(format!("{cep} is never destroyed, though its owner, {owner}, is gone"), None));
        }
        let block =
            self.machine.memory().heap_blocks().find(|block| !self.stack.handles.keeps(block.address))?;
        let message = format!("a block of {} is never freed", plural(block.size, "byte"));
        Some(leak(message, Some(block.site)))
    }
}
