//! Each adapter's queues with their entries, and its QPs' states.

use std::collections::VecDeque;

use cvm::Location;

use super::Cluster;
use super::journal::Happening;
use crate::diagnose::request_name;
use crate::fabric::Traffic;
use crate::lesson::Tone;
use crate::transport::{Activity, Stall, Wqe};
use crate::verbs::{
    Armed, Completion, Cq, CqId, Data, Object, Qp, QpId, QpMask, QpState, QpType, RecvRequest, SendFlags,
    Transition, WcStatus, total_length,
};
use crate::wire::BITS_24;
use crate::words::{duration, plural, sentence};

/// The most objects of one kind on a host, and the most entries of one queue, that are listed.
const MOST_OBJECTS: usize = 16;
const MOST_ENTRIES: usize = 12;
/// How far back the journal is read to see which QPs are in use.
const RECENT_ENTRIES: usize = 200;

/// One host's queues. The [`Queues::LEADING`] QPs that were used last come first, as do their CQs, and then
/// the newest of each kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Queues {
    pub host: String,
    /// Whether its process is gone.
    pub has_exited: bool,
    pub qps: Vec<QpView>,
    pub srqs: Vec<Queue>,
    pub cqs: Vec<Queue>,
    /// How many QPs, SRQs and CQs are not listed.
    pub unlisted: usize,
    /// The asynchronous events that nobody has taken, the first few.
    pub events: Vec<String>,
}

impl Queues {
    /// Enough for both ends of a conversation within one host.
    pub const LEADING: usize = 2;
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QpView {
    pub id: QpId,
    pub qp_type: QpType,
    pub state: QpState,
    /// "QP 0x49 at LID 2". Empty for UD, and before RTR.
    pub peer: String,
    pub send: Queue,
    /// With an SRQ it has no slots, and its note says so.
    pub receive: Queue,
    /// Its sequence numbers, timer and retries, by name.
    pub facts: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Queue {
    /// "Send queue", "CQ 1"
    pub name: String,
    pub capacity: u32,
    /// The slots that are held, which may be more than are listed.
    pub used: u32,
    /// The oldest first.
    pub entries: Vec<QueueEntry>,
    /// Where its completions go, whether it is armed, or what holds it up.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueueEntry {
    /// "SEND 7"
    pub name: String,
    /// A word or two: "waiting", "sent", "SUCCESS".
    pub status: String,
    pub tone: Tone,
    /// A sentence or two more.
    pub detail: String,
    /// How many slots it stands for.
    pub slots: u32,
    /// The line that posted it.
    pub origin: Option<Location>,
    pub is_new: bool,
}

/// One arrow of the QP state diagram.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateMove {
    pub from: QpState,
    pub to: QpState,
    /// Bits of `attr_mask`, without `IBV_QP_` and besides `STATE`.
    pub required: Vec<&'static str>,
    pub optional: Vec<&'static str>,
}

impl StateMove {
    /// Every move that `ibv_modify_qp` allows this type.
    pub fn all(qp_type: QpType) -> Vec<StateMove> {
        let names = |mask: QpMask| mask.iter_names().map(|(name, _)| name).collect();
        let pairs = QpState::ALL.into_iter().flat_map(|from| QpState::ALL.map(|to| (from, to)));
        let arrow = |(from, to)| {
            let rule = Transition::between(qp_type, from, to)
                .filter(|_| from != QpState::Sqe || qp_type != QpType::Rc)?;
            Some(StateMove { from, to, required: names(rule.required), optional: names(rule.optional) })
        };
        pairs.filter_map(arrow).collect()
    }
}

fn newest<T>(items: impl Iterator<Item = T>, count: usize) -> impl Iterator<Item = T> {
    items.skip(count.saturating_sub(MOST_OBJECTS))
}

/// Those of `all` that are in `leading`, and then the newest of the rest.
fn listed<I: PartialEq, T>(all: impl Iterator<Item = (I, T)>, leading: &[I]) -> impl Iterator<Item = (I, T)> {
    let (first, rest): (Vec<_>, Vec<_>) = all.partition(|(id, _)| leading.contains(id));
    let count = first.len() + rest.len();
    first.into_iter().chain(newest(rest.into_iter(), count))
}

impl Cluster<'_> {
    /// One for each host.
    pub fn queues(&self) -> Vec<Queues> {
        (0..self.world.host_count()).map(|host| self.queues_of(host)).collect()
    }

    fn queues_of(&self, host: usize) -> Queues {
        let adapter = self.world.fabric().adapter(host);
        let srqs = newest(adapter.srqs.iter(), adapter.srqs.len()).map(|(id, srq)| Queue {
            name: id.to_string(),
            capacity: srq.max_wr,
            used: srq.receives.len() as u32,
            entries: self.receive_entries(host, id.into(), &srq.receives).collect(),
            note: if srq.limit == 0 { String::new() } else { format!("raises an event below {}", srq.limit) },
        });
        let events = adapter.contexts.iter().flat_map(|(_, context)| &context.events).take(MOST_ENTRIES).map(
            |event| {
                format!(
                    "`{}` for {}",
                    event.event_type,
                    event.element.map_or("the port".into(), |object| object.to_string())
                )
            },
        );
        let leading = self.busiest(host);
        let inits = leading.iter().filter_map(|&id| adapter.qps.get(id).ok()).map(|qp| qp.init);
        let their_cqs: Vec<CqId> = inits.flat_map(|init| [init.send_cq, init.recv_cq]).collect();
        let counts = [adapter.qps.len(), adapter.srqs.len(), adapter.cqs.len()];
        Queues {
            host: self.host_name(host),
            has_exited: self
                .world
                .threads()
                .all(|thread| thread.host != host || self.world.has_ended(thread)),
            qps: listed(adapter.qps.iter(), &leading).map(|(id, qp)| self.qp(host, id, qp)).collect(),
            srqs: srqs.collect(),
            cqs: listed(adapter.cqs.iter(), &their_cqs).map(|(id, cq)| self.cq(host, id, cq)).collect(),
            unlisted: counts.iter().map(|count| count.saturating_sub(MOST_OBJECTS)).sum(),
            events: events.collect(),
        }
    }

    /// The QPs that were used last, made up with the newest.
    fn busiest(&self, host: usize) -> Vec<QpId> {
        let qps = &self.world.fabric().adapter(host).qps;
        let recent = self.journal.up_to(self.position).iter().rev().take(RECENT_ENTRIES);
        let used = recent.filter_map(|entry| match &entry.happening {
            Happening::Posted(posted) if posted.origin.0?.host == host => posted.queue.id(),
            Happening::Traffic(Traffic::Sent { flight, .. }) if flight.from == host => {
                Some(flight.parcel.sender.0)
            }
            Happening::Traffic(Traffic::Arrived { flight, to, .. }) if *to == host => {
                Some(QpId(flight.parcel.packet.destination_qp))
            }
            _ => None,
        });
        let newest = qps.iter().skip(qps.len().saturating_sub(Queues::LEADING)).map(|(id, _)| id);
        let mut busiest = Vec::new();
        for id in used.filter(|&id| qps.get(id).is_ok()).chain(newest) {
            if busiest.len() < Queues::LEADING && !busiest.contains(&id) {
                busiest.push(id);
            }
        }
        busiest
    }

    /// How many requests of one kind the last step posted to `queue`.
    fn just_posted(&self, host: usize, queue: Object, are_sends: bool) -> usize {
        let is_match = |happening: &Happening| {
            matches!(happening, Happening::Posted(posted)
                if posted.queue == queue && posted.operation.is_some() == are_sends && posted.origin.0.is_some_and(|site| site.host == host))
        };
        self.journal.news(self.position).iter().filter(|entry| is_match(&entry.happening)).count()
    }

    fn qp(&self, host: usize, id: QpId, qp: &Qp) -> QpView {
        let link = self.link_layer();
        let peer = qp
            .attr
            .path_mtu
            .map(|_| format!("{} at {}", QpId(qp.attr.dest_qp_num), qp.attr.ah_attr.destination_text(link)));
        QpView {
            id,
            qp_type: qp.init.qp_type,
            state: qp.state(),
            peer: peer.unwrap_or_default(),
            send: self.send_queue(host, id, qp),
            receive: self.receive_queue(host, id, qp),
            facts: self.facts(host, id, qp),
        }
    }

    fn facts(&self, host: usize, id: QpId, qp: &Qp) -> Vec<(&'static str, String)> {
        let (requester, state) = (&qp.requester, qp.state());
        let (sends, is_connected) =
            (matches!(state, QpState::Rts | QpState::Sqd), qp.init.qp_type != QpType::Ud);
        let psn = |psn: u64| (psn as u32 & BITS_24).to_string();
        let timer = self.world.fabric().adapter(host).agenda.timers.left(id);
        let is_rnr = qp.next_to_send() == Some(Err(Stall::Rnr));
        let facts = [
            ("Q_Key", (!is_connected && state != QpState::Reset).then(|| format!("{:#x}", qp.attr.qkey))),
            ("MTU", qp.attr.path_mtu.map(|mtu| mtu.bytes().to_string())),
            ("next PSN", sends.then(|| psn(requester.next))),
            (
                "oldest unacknowledged",
                (requester.unacknowledged < requester.unsent).then(|| psn(requester.unacknowledged)),
            ),
            (
                "expects PSN",
                (is_connected && (sends || state == QpState::Rtr)).then(|| qp.responder.expected.to_string()),
            ),
            (if is_rnr { "RNR wait" } else { "ACK timer" }, timer.map(duration)),
            (
                "retries",
                (requester.retries > 0).then(|| format!("{} of {}", requester.retries, qp.attr.retry_cnt)),
            ),
            (
                "RNR retries",
                (requester.rnr_retries > 0)
                    .then(|| format!("{} of {}", requester.rnr_retries, qp.attr.rnr_retry)),
            ),
        ];
        facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    fn send_queue(&self, host: usize, id: QpId, qp: &Qp) -> Queue {
        let requester = &qp.requester;
        let unpolled = requester.occupied - requester.queue.len() as u32 - requester.unreported;
        let finished = [
            (
                unpolled,
                "not polled",
                "These slots are freed when the completions that are waiting are polled.",
            ),
            (
                requester.unreported,
                "unsignaled",
                "These slots are freed when the completion of a later, signaled request is polled.",
            ),
        ];
        let finished =
            finished.into_iter().filter(|(slots, ..)| *slots > 0).map(|(slots, status, detail)| QueueEntry {
                name: format!("{slots} done"),
                status: status.into(),
                tone: Tone::Neutral,
                detail: detail.into(),
                slots,
                origin: None,
                is_new: false,
            });
        let old = requester.queue.len().saturating_sub(self.just_posted(host, id.into(), true));
        let unfinished = requester
            .queue
            .iter()
            .take(MOST_ENTRIES)
            .enumerate()
            .map(|(index, wqe)| self.send_entry(qp, wqe, index >= old));
        let holdup = match qp.next_to_send() {
            Some(Err(Stall::Rnr)) => "; waits, because the receiver was not ready",
            Some(Err(Stall::Doomed | Stall::Window)) => "; waits for acknowledgements",
            Some(Err(Stall::Fence)) => "; a fence waits for earlier READs and atomics",
            Some(Err(Stall::ReadDepth)) => "; `max_rd_atomic` allows no more READs or atomics at once",
            Some(Err(Stall::Drained)) => "; starts nothing in SQD",
            Some(Ok(_)) | None => "",
        };
        Queue {
            name: "Send queue".into(),
            capacity: qp.init.cap.max_send_wr,
            used: requester.occupied,
            entries: finished.chain(unfinished).collect(),
            note: format!("completes in {}{holdup}", qp.init.send_cq),
        }
    }

    fn send_entry(&self, qp: &Qp, wqe: &Wqe, is_new: bool) -> QueueEntry {
        let (request, requester) = (&wqe.request, &qp.requester);
        let (status, tone) = match requester.next.saturating_sub(wqe.psn) {
            0 if wqe.psn < requester.unsent => ("to resend".into(), Tone::Warning),
            0 => ("posted".into(), Tone::Neutral),
            sent if sent >= wqe.packets => ("sent".into(), Tone::Good),
            sent => (format!("{sent} of {} sent", wqe.packets), Tone::Good),
        };
        let traits = [
            (matches!(request.data, Data::Inline(_)), ", inline"),
            (!request.flags.contains(SendFlags::SIGNALED) && !qp.init.sq_sig_all, ", unsignaled"),
            (request.flags.contains(SendFlags::FENCE), ", fenced"),
            (request.flags.contains(SendFlags::SOLICITED), ", solicited"),
        ];
        let traits: String = traits.iter().filter(|(holds, _)| *holds).map(|(_, text)| *text).collect();
        let detail = format!("{} from PSN {}{traits}.", plural(wqe.length, "byte"), wqe.psn as u32 & BITS_24);
        let name = request_name(request.operation.name(), request.wr_id);
        QueueEntry { name, status, tone, detail, slots: 1, origin: self.locate(request.origin), is_new }
    }

    fn receive_queue(&self, host: usize, id: QpId, qp: &Qp) -> Queue {
        let responder = &qp.responder;
        let filling = responder.filling.iter().map(|request| QueueEntry {
            status: format!("{} in", plural(responder.message.map_or(0, |message| message.arrived), "byte")),
            tone: Tone::Good,
            slots: 0,
            ..self.receive_entry(request, false)
        });
        let source = qp.init.srq.map(|srq| format!("draws on {srq}, and ")).unwrap_or_default();
        Queue {
            name: "Receive queue".into(),
            capacity: qp.init.cap.max_recv_wr,
            used: responder.receives.len() as u32,
            entries: filling.chain(self.receive_entries(host, id.into(), &responder.receives)).collect(),
            note: format!("{source}completes in {}", qp.init.recv_cq),
        }
    }

    fn receive_entries(
        &self,
        host: usize,
        queue: Object,
        receives: &VecDeque<RecvRequest>,
    ) -> impl Iterator<Item = QueueEntry> {
        let old = receives.len().saturating_sub(self.just_posted(host, queue, false));
        receives
            .iter()
            .take(MOST_ENTRIES)
            .enumerate()
            .map(move |(index, request)| self.receive_entry(request, index >= old))
    }

    fn receive_entry(&self, request: &RecvRequest, is_new: bool) -> QueueEntry {
        QueueEntry {
            name: request_name("receive", request.wr_id),
            status: "posted".into(),
            tone: Tone::Neutral,
            detail: format!("Room for {}.", plural(total_length(&request.sges), "byte")),
            slots: 1,
            origin: self.locate(request.origin),
            is_new,
        }
    }

    fn cq(&self, host: usize, id: CqId, cq: &Cq) -> Queue {
        let added = self
            .news_of(host)
            .filter(|activity| matches!(activity, Activity::Completed { cq, .. } if *cq == id))
            .count();
        let old = cq.entries.len().saturating_sub(added);
        let channel =
            cq.channel.and_then(|channel| self.world.fabric().adapter(host).channels.get(channel).ok());
        let events =
            channel.map_or(0, |channel| channel.events.iter().filter(|&&raiser| raiser == id).count()) as u64;
        let note = match cq.armed {
            _ if cq.overran => "has overrun, and takes no more".into(),
            Armed::Any => "armed".into(),
            Armed::Solicited => "armed for solicited completions".into(),
            Armed::No if events > 0 => format!("not armed; {} to take", plural(events, "event")),
            Armed::No => channel.map_or("", |_| "not armed").into(),
        };
        let entries = cq
            .entries
            .iter()
            .take(MOST_ENTRIES)
            .enumerate()
            .map(|(index, entry)| self.completion(entry, index >= old));
        Queue {
            name: id.to_string(),
            capacity: cq.cqe,
            used: cq.entries.len() as u32,
            entries: entries.collect(),
            note,
        }
    }

    fn completion(&self, completion: &Completion, is_new: bool) -> QueueEntry {
        let (tone, detail) = match (completion.status, completion.explanation()) {
            (WcStatus::Success, _) => {
                let immediate =
                    completion.immediate.map(|value| format!(", immediate {value:#x}")).unwrap_or_default();
                (Tone::Good, format!("{}{immediate}.", plural(completion.byte_len.into(), "byte")))
            }
            (_, Some(cause)) => (Tone::Bad, sentence(&cause)),
            (_, None) => (Tone::Warning, "It was never carried out, because its QP had failed.".into()),
        };
        QueueEntry {
            name: request_name(completion.opcode.noun(), completion.wr_id),
            status: completion.status.name().into(),
            tone,
            detail: format!("A completion of {}. {detail}", completion.qp),
            slots: 1,
            origin: self.locate(completion.origin),
            is_new,
        }
    }
}
