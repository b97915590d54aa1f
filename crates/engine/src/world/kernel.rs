//! The world's part in running kernel threads, and in a subnet of IPoIB peers.

use cvm::Fault;

use super::{Thread, World};
use crate::bind::{Context, Ipoib, Kernel, KernelThread, Namer};
use crate::event::Sink;
use crate::fabric::{Move, Traffic};
use crate::violation::Violation;

/// Why a kernel thread stands still, though its code could go on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hold {
    Idle,
    Interrupted(Thread),
    /// This thread has turned softirqs off.
    Masked(Thread),
}

impl World {
    pub fn ipoib(&self) -> Option<&Ipoib> {
        self.hosts[0].stack.ipoib.as_deref()
    }

    pub fn ipoib_namer(&self) -> Option<Namer<'_>> {
        Some(Namer { fabric: &self.fabric, interface: &self.ipoib()?.interface })
    }

    fn kernel(&self, host: usize) -> &Kernel {
        &self.hosts[host].stack.kernel
    }

    /// `None` for a thread of the program's own.
    pub fn kernel_thread(&self, thread: Thread) -> Option<&KernelThread> {
        self.kernel(thread.host).threads.get(&thread.id).filter(|own| own.cpu.is_some())
    }

    pub fn hold_on(&self, thread: Thread) -> Option<Hold> {
        let own = self.kernel_thread(thread)?;
        let has_work = || self.ipoib()?.has_work_for(thread.id, self.fabric.adapter(thread.host));
        if !own.is_working && has_work() != Some(true) {
            return Some(Hold::Idle);
        }
        let rival = Thread { id: self.kernel(thread.host).rival_of(thread.id)?, ..thread };
        Some(if own.is_softirq { Hold::Masked(rival) } else { Hold::Interrupted(rival) })
    }

    pub(super) fn hold_clause(&self, thread: Thread) -> Option<String> {
        let cpu = self.kernel_thread(thread)?.cpu?;
        Some(match self.hold_on(thread)? {
            Hold::Idle => "has nothing to do".into(),
            Hold::Interrupted(by) => {
                format!("has been interrupted by {} on CPU {cpu}", self.thread_name(by))
            }
            Hold::Masked(by) => {
                format!("cannot start while {} has softirqs off on CPU {cpu}", self.thread_name(by))
            }
        })
    }

    /// Whether a kernel thread is in the middle of its work. No timer helps one that is stuck there.
    pub(super) fn is_in_kernel(&self) -> bool {
        (0..self.hosts.len()).any(|host| self.kernel(host).is_working())
    }

    /// Single packets would only bury what an IPoIB lesson is about, unless their order is a choice.
    pub(super) fn moves_by_message(&self) -> bool {
        self.ipoib().is_some() && !self.is_choice_named("network") && !self.is_choice_named("adapter")
    }

    /// Moves the fabric until one more message has arrived and been acknowledged.
    pub(super) fn carry_message(&mut self, first: Move, sink: &mut dyn Sink) {
        let (mut next, mut has_arrived) = (Some(first), false);
        while let Some(now) = next.filter(|_| self.violation.is_none()) {
            let body = |world: &World, next| match next {
                Move::Deliver(id) => world.fabric.flight(id).map(|flight| flight.parcel.packet.body),
                _ => None,
            };
            has_arrived |= body(self, now).is_some_and(|body| body.ends_request());
            self.move_fabric(now, sink);
            next = self
                .fabric
                .moves()
                .find(|&next| !has_arrived || body(self, next).is_some_and(|b| b.is_response()));
        }
    }

    pub(super) fn follow_traffic(&mut self, happened: &[Traffic], sink: &mut dyn Sink) {
        self.with_ipoib(sink, |context| context.follow_traffic(happened));
    }

    pub(super) fn serve_peers(&mut self, sink: &mut dyn Sink) {
        let now = self.clock;
        self.with_ipoib(sink, |context| context.serve_peers(now));
    }

    fn with_ipoib(&mut self, sink: &mut dyn Sink, work: impl FnOnce(&mut Context) -> Result<(), Fault>) {
        if self.ipoib().is_none() {
            return;
        }
        let stack = &mut self.hosts[0].stack;
        if let Err(fault) =
            work(&mut Context::new(0, stack, &mut self.fabric, &mut self.tcp, self.clock, sink))
        {
            self.fail(Violation::from_fault(&fault, None, self.sources(0)));
        }
    }
}
