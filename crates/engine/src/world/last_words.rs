//! The causes that show only when a run is over: of waits that never end, and of programs that gave up.

use super::{Thread, World};
use crate::aside::Site;
use crate::diagnose::{self, Finding, Why};
use crate::event::Event;
use crate::os::{Awaited, Source};
use crate::verbs::{Armed, ChannelId, CqId, WcStatus};
use crate::violation::ViolationKind;
use crate::words::plural;

/// The most QPs of one host whose waits are explained.
const QPS_NAMED: usize = 3;

impl World {
    /// For a run that is over, or that has been given up.
    pub fn last_words(&self) -> Vec<Event> {
        let is_stuck = match self.violation() {
            Some(violation) => {
                matches!(
                    violation.kind,
                    ViolationKind::Hang | ViolationKind::Deadlock | ViolationKind::Livelock
                )
            }
            None => self.exit_status.is_none(),
        };
        let mut findings = Vec::new();
        for (index, host) in self.hosts.iter().enumerate() {
            findings.extend(host.stack.watchman.0.misread_datagrams());
            if host.exit_status.is_none() && (is_stuck || self.violation.is_none()) {
                findings.extend(self.endless_waits(index, is_stuck));
            }
        }
        findings.into_iter().map(Event::from).collect()
    }

    /// A server that outlives its client may well wait, so unless the run `is_stuck` only sure mistakes are told.
    pub(super) fn endless_waits(&self, host: usize, is_stuck: bool) -> Vec<Finding> {
        let (fabric, adapter) = (&self.fabric, self.fabric.adapter(host));
        let (mut findings, mut awaited) = (Vec::new(), self.hosts[host].stack.watchman.0.vain_polls.clone());
        for thread in self.threads_of(host).filter(|thread| !self.machine(host).has_ended(thread.id)) {
            let Some(site) = self.place(thread) else { continue };
            findings.extend(self.unacknowledged(thread, site));
            for cq in self.cqs_awaited_by(thread) {
                let is_sure = adapter.cqs.get(cq).is_ok_and(|cq| {
                    cq.armed != Armed::Solicited
                        && cq.entries.iter().any(|entry| entry.status != WcStatus::Flushed)
                });
                match diagnose::stranded(fabric, host, cq, site) {
                    Some(finding) => findings.extend((is_stuck || is_sure).then_some(finding)),
                    None => awaited.push((cq, site)),
                }
            }
        }
        let of_qps = adapter.qps.iter().filter_map(|(id, qp)| {
            let waiter = awaited.iter().rfind(|(cq, _)| *cq == qp.init.send_cq).map(|(_, site)| *site);
            let waits_for_nothing_else = !adapter.may_receive_into(qp.init.send_cq);
            let is_blamed = waiter.is_some()
                && (is_stuck || waits_for_nothing_else && qp.init.send_cq == qp.init.recv_cq);
            diagnose::stalled(fabric, host, id)
                .or_else(|| diagnose::unsignaled(fabric, host, id, waiter).filter(|_| is_blamed))
        });
        findings.extend(of_qps.take(QPS_NAMED));
        findings
    }

    /// The CQs of the completion channels on which a thread is blocked.
    fn cqs_awaited_by(&self, thread: Thread) -> Vec<CqId> {
        let stack = &self.hosts[thread.host].stack;
        let descriptors: Vec<u32> = match stack.awaited.get(&thread.id) {
            Some(Awaited::Readable(descriptor)) => vec![*descriptor],
            Some(Awaited::Ready(watched)) => watched.iter().map(|(descriptor, _)| *descriptor).collect(),
            _ => Vec::new(),
        };
        let channel = |descriptor| match stack.descriptors.get(descriptor)?.source {
            Source::Events(source) => {
                self.fabric.adapter(thread.host).channels.get(source.id::<ChannelId>()?).ok()
            }
            _ => None,
        };
        descriptors
            .into_iter()
            .filter_map(channel)
            .flat_map(|channel| &channel.users)
            .filter_map(|cq| cq.id())
            .collect()
    }

    fn unacknowledged(&self, thread: Thread, site: Site) -> Option<Finding> {
        let stack = &self.hosts[thread.host].stack;
        let (why, doomed) = match *stack.awaited.get(&thread.id)? {
            Awaited::Acknowledgements(object) => {
                let debt = stack.handles.unacknowledged(object)?;
                let events = plural(debt.unsigned_abs(), "event");
                let taken = self.fabric.history().life(thread.host, object).and_then(|life| life.event_taken);
                let call = stack.handles.acknowledger(object);
                let why = match debt > 0 {
                    true => Why::new(format!("it waits for {events} that the program took and has not acknowledged"))
                        .at(taken, "the latest was taken here")
                        .fix(format!("call `{call}` for every event, before destroying {object}")),
                    false => Why::new(format!("the program has acknowledged {events} more than it took, and the counts must be equal"))
                        .fix(format!("give `{call}` only the events taken since the last call")),
                };
                (why, object.to_string())
            }
            Awaited::CmAcknowledgements(id) => {
                let owed: Vec<_> = stack.handles.rdma_cm.owed().filter(|owed| owed.debtor == id).collect();
                let events = plural(owed.len() as u64, "event");
                let why =
                    Why::new(format!("it waits for {events} that the program took and has not acknowledged"));
                let why = owed
                    .iter()
                    .take(QPS_NAMED)
                    .fold(why, |why, owed| why.at(owed.site, format!("{} was taken here", owed.name)));
                (
                    why.fix(
                        "call `rdma_ack_cm_event` for every event, and copy out first what you need of it",
                    ),
                    id.to_string(),
                )
            }
            _ => return None,
        };
        Some(why.failure(site, format!("destroying {doomed} never returns")))
    }
}
