//! The things that may happen, and what they are called.

use std::borrow::Cow;

use cvm::ThreadId;

use super::{Party, Thread, World};
use crate::bind::Alarm;
use crate::fabric::{Interference, Move, Role};

/// One thing that may happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Thread(Thread),
    /// A host's access layer frees one object.
    Worker(usize),
    /// A thread's wait times out.
    Timer(Thread),
    /// A timer of a host's kernel runs out.
    Alarm(usize, Alarm),
    Fabric(Move),
    Interfere(Interference),
    /// For at most this many nanoseconds.
    HoldUp(Party, u64),
    /// Stands for an [`Intervention`](super::Intervention), which is kept beside it.
    User,
}

impl Action {
    pub fn thread(self) -> Option<Thread> {
        if let Action::Thread(thread) = self { Some(thread) } else { None }
    }
}

impl World {
    /// Who does it. Each actor has a lane in the timeline.
    pub fn actor(&self, action: Action) -> String {
        self.actor_name(action).into_owned()
    }

    /// A search with choices asks at every step, so most names are not copied.
    pub(super) fn actor_name(&self, action: Action) -> Cow<'_, str> {
        match action {
            Action::Thread(thread) => self.name_of(thread),
            Action::Worker(host) => self.qualified(host, "al-worker"),
            Action::Fabric(Move::Transmit { .. }) if self.moves_by_message() => "network".into(),
            Action::Fabric(Move::Transmit { host, .. }) => self.qualified(host, "adapter"),
            Action::Fabric(Move::Deliver(_)) | Action::Interfere(_) => "network".into(),
            // A request's time-out races that of the poll for its reply, so each is a choice of its own.
            Action::Alarm(_, Alarm::Request(_)) => "mad-timer".into(),
            Action::Fabric(Move::Expire { .. }) | Action::Timer(_) | Action::Alarm(..) => "timer".into(),
            Action::HoldUp(..) => "timing".into(),
            Action::User => "user".into(),
        }
    }

    /// A stable name that tells it from every other action that is possible at the same time.
    pub fn name(&self, action: Action) -> String {
        match action {
            Action::Thread(_) | Action::Worker(_) | Action::User => self.actor(action),
            Action::HoldUp(party, _) => format!("hold up {}", self.party_name(party)),
            Action::Timer(thread) => format!("timer of {}", self.thread_name(thread)),
            Action::Fabric(Move::Transmit { host, qp, role: Role::Requester }) => {
                self.on_host(host, &format!("{qp} sends"))
            }
            Action::Fabric(Move::Transmit { host, qp, .. }) => self.on_host(host, &format!("{qp} answers")),
            Action::Alarm(host, alarm) => format!("timer of {}", self.on_host(host, &alarm.to_string())),
            Action::Fabric(Move::Deliver(packet)) => format!("deliver {packet}"),
            Action::Fabric(Move::Expire { host, qp }) => {
                format!("timer of {}", self.on_host(host, &qp.to_string()))
            }
            Action::Interfere(Interference::Drop(packet)) => format!("drop {packet}"),
            Action::Interfere(Interference::Delay(packet)) => format!("delay {packet}"),
            Action::Interfere(Interference::Duplicate(packet)) => format!("duplicate {packet}"),
            Action::Interfere(Interference::Cut(link)) => format!("cut {link}"),
            Action::Interfere(Interference::Mend(link)) => format!("mend {link}"),
        }
    }

    /// A main thread has its host's name, and a kernel thread its own. Any other is named after the function that it started in.
    pub fn thread_name(&self, thread: Thread) -> String {
        self.name_of(thread).into_owned()
    }

    fn name_of(&self, Thread { host, id }: Thread) -> Cow<'_, str> {
        let (machine, main) = (self.machine(host), &self.host_rules(host).main_thread);
        if id == ThreadId(0) {
            return main.into();
        }
        if let Some(name) = self.kernel_thread(Thread { host, id }).and_then(|own| own.name.0.as_ref()) {
            return self.qualified(host, name);
        }
        let entry = machine.thread_entry(id);
        let earlier = (1..id.0).filter(|other| machine.thread_entry(ThreadId(*other)) == entry).count();
        match earlier + usize::from(entry == main) {
            0 => self.qualified(host, entry),
            namesakes => self.on_host(host, &format!("{entry} {}", namesakes + 1)).into(),
        }
    }

    /// Says whose it is, if there are several hosts.
    pub fn on_host(&self, host: usize, thing: &str) -> String {
        self.qualified(host, thing).into_owned()
    }

    fn qualified<'a>(&self, host: usize, thing: &'a str) -> Cow<'a, str> {
        match self.hosts.len() {
            1 if host == 0 => thing.into(),
            _ => format!("{}'s {thing}", self.fabric.name(host)).into(),
        }
    }
}
