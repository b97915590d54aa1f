//! Mistakes that no call is refused for: the program's own use of memory and of completions, as the lab watches it.
//! None of this is part of the state, and it is kept alike whether or not anyone listens.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use cvm::{Memory, Touch, WatchId};

use super::Context;
use crate::aside::Site;
use crate::diagnose::{self, Exchange, Finding, HOSTILE_TIMING, STRICT_KEYS, Why, request_name};
use crate::event::Event;
use crate::fabric::Downfall;
use crate::verbs::{Adapter, Completion, CqId, MrId, Object, QpId, QpState, QpType, Sge, WcStatus};
use crate::wire::{GRH_BYTES, rnr_nanoseconds};
use crate::words::{duration, plural, times};

/// How many posted buffers, datagrams, vain polls and doubts are kept at a time.
const MOST_LOANS: usize = 16;
const MOST_DATAGRAMS: usize = 4;
const MOST_POLLS: usize = 16;
const MOST_DOUBTS: usize = 3;
/// The bytes of a GRH before its addresses.
const GRH_PREAMBLE_BYTES: u64 = 8;
/// With `rnr_retry` = 7 a late receive is no mistake, until it costs this long.
const NOTABLE_STALL_NANOSECONDS: u64 = 10_000_000;

/// Bytes that the adapter has to read for a request.
#[derive(Clone)]
struct Loan {
    watch: WatchId,
    qp: QpId,
    /// The PSN after its last.
    end: u64,
    noun: &'static str,
    wr_id: u64,
    site: Site,
}

/// A datagram whose completion has been polled.
#[derive(Clone)]
struct Datagram {
    /// Those on the bytes that are read by mistake, and on the rest.
    watches: [WatchId; 2],
    payload: Range<u64>,
    has_grh: bool,
    posted: Option<Site>,
    area_read_at: Option<Site>,
}

#[derive(Clone, Default)]
pub(crate) struct Watchman {
    loans: VecDeque<Loan>,
    datagrams: VecDeque<Datagram>,
    /// The CQs whose latest poll found nothing, and where.
    pub vain_polls: Vec<(CqId, Site)>,
    /// What may be why the program gives up. They are told if it exits with a failure.
    doubts: Vec<Rc<Finding>>,
}

impl Watchman {
    /// The datagrams of which the program has read only the first 40 bytes.
    pub fn misread_datagrams(&self) -> impl Iterator<Item = Finding> {
        self.datagrams.iter().filter_map(Datagram::misreading)
    }

    /// The program has had news from outside, by which it may know that what has left has arrived.
    pub fn forgive_loans(&mut self, adapter: &Adapter, memory: &mut Memory) {
        self.loans.retain(|loan| {
            let has_left = loan.has_left(adapter);
            if has_left {
                memory.unwatch(loan.watch);
            }
            !has_left
        });
    }

    pub fn has_loans(&self) -> bool {
        !self.loans.is_empty()
    }

    pub fn doubt(&mut self, finding: Finding) {
        if self.doubts.len() < MOST_DOUBTS && self.doubts.iter().all(|known| known.site != finding.site) {
            self.doubts.push(finding.into());
        }
    }
}

impl Datagram {
    fn misreading(&self) -> Option<Finding> {
        let (start, length) = (self.payload.start, plural(self.payload.end - self.payload.start, "byte"));
        let area = if self.has_grh { "hold the GRH" } else { "are set aside for a GRH, even when none came" };
        let why = Why::new(format!(
            "the first 40 bytes of a UD receive {area}; the payload, {length}, starts at {start:#x} and is never read"
        ));
        let why = why
            .at(self.posted, "the receive was posted here")
            .fix("read from byte 40 on, and take 40 off `wc.byte_len`");
        Some(why.warning(self.area_read_at?, "this reads a datagram's GRH area, and not its payload"))
    }
}

impl Loan {
    /// Whether the adapter has read all of it, or never will.
    fn has_left(&self, adapter: &Adapter) -> bool {
        adapter
            .qps
            .get(self.qp)
            .map_or(true, |qp| qp.requester.queue.is_empty() || qp.requester.unsent >= self.end)
    }

    fn breach(&self, site: Site, adapter: &Adapter) -> Finding {
        let request = format!("{} of {}", request_name(self.noun, self.wr_id), self.qp);
        let (symptom, cause) = match self.has_left(adapter) {
            false => (
                "this changes a message that is still to be sent",
                format!(
                    "{request} owns these bytes, and the adapter has not read them yet, so the peer gets the new ones"
                ),
            ),
            true => (
                "this reuse of a buffer passes by luck",
                format!(
                    "{request} owns these bytes until its completion is polled. The adapter happened to have read \
                     them, and may be later"
                ),
            ),
        };
        Why { option: self.has_left(adapter).then_some(HOSTILE_TIMING), ..Why::new(cause) }
            .at(Some(self.site), "the request was posted here")
            .fix("poll for its completion first, use another buffer, or send it with `IBV_SEND_INLINE`")
            .warning(site, symptom)
    }
}

impl Context<'_> {
    /// Passes on a finding, which is made only if anyone wants it.
    pub(crate) fn point_out(&mut self, finding: impl FnOnce(&Self) -> Option<Finding>) {
        if self.sink.wants_explanations() {
            finding(self).into_iter().for_each(|finding| self.sink.event(Event::from(finding)));
        }
    }

    fn watchman(&mut self) -> &mut Watchman {
        &mut self.stack.watchman.0
    }

    /// Judges what the program has done to watched bytes since it was last asked.
    pub(crate) fn judge_touches(&mut self, memory: &mut Memory) {
        for (watch, span) in memory.take_touches() {
            let (site, watchman) = (Site { host: self.host, span }, &mut self.stack.watchman.0);
            if let Some(index) = watchman.datagrams.iter().position(|datagram| datagram.watches[1] == watch) {
                watchman.datagrams.remove(index).into_iter().for_each(|read| memory.unwatch(read.watches[0]));
            } else if let Some(datagram) =
                watchman.datagrams.iter_mut().find(|datagram| datagram.watches[0] == watch)
            {
                datagram.area_read_at = Some(site);
            } else if let Some(index) = watchman.loans.iter().position(|loan| loan.watch == watch) {
                let loan = watchman.loans.remove(index);
                self.point_out(|context| Some(loan?.breach(site, context.adapter())));
            }
        }
    }

    /// Follows the post of a send request.
    pub(super) fn lend(&mut self, memory: &mut Memory, qp: QpId) {
        let newest = self.adapter().qps.get(qp).ok().and_then(|qp| qp.requester.queue.back().cloned());
        let Some((wqe, site)) = newest.and_then(|wqe| wqe.request.origin.0.map(|site| (wqe, site))) else {
            return;
        };
        let request = &wqe.request;
        self.check_lkeys(request.data.sges(), Some(site));
        for sge in request.data.sges().iter().filter(|_| !request.operation.fetches()) {
            let watch =
                memory.watch(sge.address..sge.address.saturating_add(sge.length.into()), Touch::Write);
            let loans = &mut self.watchman().loans;
            loans.push_back(Loan {
                watch,
                qp,
                end: wqe.end(),
                noun: request.operation.name(),
                wr_id: request.wr_id,
                site,
            });
            if loans.len() > MOST_LOANS {
                loans.pop_front().into_iter().for_each(|oldest| memory.unwatch(oldest.watch));
            }
        }
    }

    pub(super) fn check_lkeys(&mut self, sges: &[Sge], site: Option<Site>) {
        self.point_out(|context| {
            let adapter = Some(context.adapter()).filter(|adapter| !adapter.has_strict_keys)?;
            let is_rkey = |sge: &&Sge| adapter.mrs.get(MrId::of_key(sge.lkey)).is_ok_and(|mr| mr.rkey == sge.lkey);
            let key = sges.iter().find(is_rkey)?.lkey;
            let why = Why::new(format!("its lkey is {key:#x}, which is the rkey of {}", MrId::of_key(key)))
                .note("adapters that use one number for both keys take it, and others give IBV_WC_LOC_PROT_ERR (4)")
                .option(STRICT_KEYS)
                .fix("put `mr->lkey` in the SGE");
            Some(why.warning(site?, "this request passes by luck"))
        });
    }

    /// Follows the post of a receive, in case a message has come too soon for it.
    pub(super) fn check_lateness(&mut self, queue: Object, site: Option<Site>) {
        let key = (self.host, queue);
        if !self.fabric.history().starved.contains_key(&key) {
            return;
        }
        let starved = self.fabric.history_mut().starved.remove(&key);
        self.point_out(|context| {
            let (fabric, starved) = (&*context.fabric, starved?);
            let (receiver, (host, id)) = ((context.host, starved.receiver), starved.sender);
            let exchange = Exchange { receiver: Some(receiver), ..Exchange::of(fabric, host, id) };
            let late = fabric.clock() - starved.first.nanoseconds;
            let own = &context.adapter().qps.get(starved.receiver).ok()?;
            let pause = rnr_nanoseconds(own.attr.min_rnr_timer);
            let (lateness, refusals) = (duration(late), times(starved.refusals));
            let why = |outcome: &str| {
                Why::new(format!("a message from {} came {lateness} before it, {outcome}", exchange.name(starved.sender)))
                    .at(starved.first.site, "the message was posted here")
                    .fix("post receives before the peer can send: before connecting, or before telling it to go on")
            };
            let sender = fabric.adapter(host).qps.get(id).ok().filter(|qp| qp.waits_for_a_receive());
            let downfall = fabric.history().life(host, id).and_then(|life| life.downfall.as_ref());
            let has_given_up = matches!(downfall, Some(Downfall::Failed(first)) if first.status == WcStatus::RnrRetryExceeded);
            Some(match sender {
                _ if own.init.qp_type != QpType::Rc => why("and was dropped").failure(site?, "this receive is too late"),
                None if has_given_up => why("and its sender has given up").failure(site?, "this receive is too late"),
                None => return None,
                Some(sender) if sender.attr.rnr_retry < 7 => exchange
                    .rnr_settings(why(&format!("and was refused {refusals}")))
                    .note("a little later the sender would have got IBV_WC_RNR_RETRY_EXC_ERR (13)")
                    .option(HOSTILE_TIMING)
                    .warning(site?, "this receive is in time only by luck"),
                Some(_) if late.max(pause) < NOTABLE_STALL_NANOSECONDS => return None,
                Some(_) => exchange
                    .rnr_settings(why(&format!("and was refused {refusals}")))
                    .warning(site?, "this receive is late, and the sender stalls for it"),
            })
        });
    }

    pub(super) fn polled_nothing(&mut self, cq: CqId, site: Site) {
        if self.stack.watchman.0.vain_polls.contains(&(cq, site)) {
            return;
        }
        let polls = &mut self.watchman().vain_polls;
        match polls.iter().position(|(known, _)| *known == cq) {
            Some(index) => polls[index].1 = site,
            None if polls.len() < MOST_POLLS => polls.push((cq, site)),
            None => {}
        }
    }

    /// Follows the poll of a completion.
    pub(super) fn polled(&mut self, memory: &mut Memory, cq: CqId, completion: &Completion, site: Site) {
        self.stack.watchman.0.forgive_loans(self.fabric.adapter(self.host), memory);
        self.watchman().vain_polls.retain(|(known, _)| *known != cq);
        match (completion.status, completion.source) {
            (WcStatus::Flushed, _) => self.polled_flush(completion, site),
            (WcStatus::Success, Some(source)) if completion.byte_len as usize > GRH_BYTES => {
                let Some(start) = completion.buffer.0 else { return };
                let payload = start + GRH_BYTES as u64..start + u64::from(completion.byte_len);
                // Whoever reads the addresses in a real GRH knows what it is.
                let known = if source.has_grh { start + GRH_PREAMBLE_BYTES } else { payload.start };
                let watches =
                    [start..known, known..payload.end].map(|bytes| memory.watch(bytes, Touch::Read));
                let datagrams = &mut self.watchman().datagrams;
                let (has_grh, posted) = (source.has_grh, completion.origin.0);
                datagrams.push_back(Datagram { watches, payload, has_grh, posted, area_read_at: None });
                if let Some(oldest) =
                    (datagrams.len() > MOST_DATAGRAMS).then(|| datagrams.pop_front()).flatten()
                {
                    oldest.watches.into_iter().for_each(|watch| memory.unwatch(watch));
                    self.point_out(|_| oldest.misreading());
                }
            }
            _ => {}
        }
    }

    /// The program has given a GRH to the library, so it knows what that area is.
    pub(super) fn understands_grh(&mut self, memory: &mut Memory) {
        self.watchman()
            .datagrams
            .drain(..)
            .flat_map(|datagram| datagram.watches)
            .for_each(|watch| memory.unwatch(watch));
    }

    /// A flush after the program's own disconnect is no mistake, unless the program takes it for one.
    fn polled_flush(&mut self, completion: &Completion, site: Site) {
        let qp = completion.qp;
        let Some(life) = self.fabric.history().life(self.host, qp) else { return };
        let symptom = format!("this poll gives {}", WcStatus::Flushed);
        let undefined = "a failed completion has only `wr_id`, `status`, `qp_num` and `vendor_err`: \
                         its `opcode` is undefined, and here reads as IBV_WC_SEND even for a receive";
        match &life.downfall {
            Some(downfall) => {
                let why = Why::new(format!("{qp} had failed already, so it hands back its requests undone"));
                let finding = diagnose::downfall_note(why, &qp.to_string(), downfall)
                    .note(undefined)
                    .fix("mend the first failure, and check `wc.status` before any other field")
                    .failure(site, symptom);
                self.point_out(|_| Some(finding));
            }
            None => {
                let why =
                    Why::new(format!("the program took {qp} to ERR, which hands back its requests undone"))
                        .at(life.moved_to(QpState::Err), "it did so here")
                        .note(undefined)
                        .fix("after a disconnect, take this status as the normal end of each posted request");
                self.watchman().doubt(why.failure(site, symptom));
            }
        }
    }

    /// Comes before a QP is destroyed, while it can still show what the program polled for in vain.
    pub(super) fn doubt_qp(&mut self, id: QpId) {
        let Ok(qp) = self.adapter().qps.get(id) else { return };
        let poll = self.stack.watchman.0.vain_polls.iter().find(|(cq, _)| *cq == qp.init.send_cq);
        let unsignaled = || diagnose::unsignaled(self.fabric, self.host, id, Some(poll?.1));
        if let Some(finding) = diagnose::stalled(self.fabric, self.host, id).or_else(unsignaled) {
            self.watchman().doubt(finding);
        }
    }

    /// Comes before the kernel cleans up after a process that has exited.
    pub(crate) fn judge_exit(&mut self, status: i32) {
        let (host, now) = (self.host, self.fabric.clock());
        self.fabric.history_mut().exits.insert(host, now);
        if status == 0 {
            return self.point_out(Context::unacknowledged_events);
        }
        let qps: Vec<QpId> = self.adapter().qps.iter().map(|(id, _)| id).collect();
        qps.into_iter().for_each(|qp| self.doubt_qp(qp));
        for doubt in std::mem::take(&mut self.watchman().doubts) {
            self.point_out(|_| Some(Finding::clone(&doubt)));
        }
    }

    /// Acknowledging in batches is usual, so only a CQ that has never had an acknowledgement counts.
    fn unacknowledged_events(&self) -> Option<Finding> {
        let symptom = "the program exits without acknowledging what it takes here";
        let of_cqs = self.adapter().cqs.iter().find_map(|(cq, _)| {
            let life = self.fabric.history().life(self.host, cq).filter(|life| !life.has_acknowledged)?;
            let events = plural(self.handles().unacknowledged(cq.into())?.unsigned_abs(), "event");
            let why = Why::new(format!(
                "{cq} is owed {events}. That is harmless at exit, but `ibv_destroy_cq` would hang"
            ));
            Some(
                why.fix("call `ibv_ack_cq_events` after `ibv_get_cq_event`")
                    .warning(life.event_taken?, symptom),
            )
        });
        of_cqs.or_else(|| {
            let owed = self.handles().rdma_cm.owed().find(|owed| !owed.is_the_librarys)?;
            let why = Why::new(format!(
                "{} is still owed. That is harmless at exit, but `rdma_destroy_id` would hang",
                owed.name
            ));
            Some(why.fix("call `rdma_ack_cm_event` for every event").warning(owed.site?, symptom))
        })
    }
}
