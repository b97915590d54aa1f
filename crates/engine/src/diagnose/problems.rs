//! From the problem that a check found to the values and lines on both hosts, and what to change.

use super::ports::{inactive_port, pkey_table};
use super::{Why, keys};
use crate::aside::Site;
use crate::fabric::{Downfall, Fabric};
use crate::transport::{Attempt, Problem};
use crate::verbs::{Access, LinkLayer, Qp, QpId, QpState, QpType};
use crate::wire::{pkeys_match, rnr_nanoseconds};
use crate::words::{duration, grouped, listed, plural};

/// The most QPs that a note lists.
const QPS_NAMED: usize = 4;

/// The two ends of a message.
#[derive(Clone, Copy)]
pub(crate) struct Exchange<'a> {
    pub fabric: &'a Fabric,
    pub sender: (usize, QpId),
    /// `None` if no port has the address.
    pub receiver: Option<(usize, QpId)>,
    /// The line that posted the message, unless that is the line being explained.
    pub posted: Option<Site>,
    /// The whole message's bytes, if they are known.
    pub length: Option<u64>,
}

impl<'a> Exchange<'a> {
    /// From a connected QP to its peer.
    pub fn of(fabric: &'a Fabric, host: usize, qp: QpId) -> Self {
        Exchange {
            fabric,
            sender: (host, qp),
            receiver: fabric.peer_of(host, qp),
            posted: None,
            length: None,
        }
    }

    fn qp(&self, (host, qp): (usize, QpId)) -> Option<&'a Qp> {
        self.fabric.adapter(host).qps.get(qp).ok()
    }

    /// "QP 0x48 on server"
    pub fn name(&self, (host, qp): (usize, QpId)) -> String {
        format!("{qp}{}", self.fabric.on(host))
    }

    /// A note on what a QP was given on its way to `state`, at the line that did it.
    pub fn setting(
        &self,
        why: Why,
        end: Option<(usize, QpId)>,
        state: QpState,
        text: impl Fn(&Qp) -> String,
    ) -> Why {
        let Some((end, qp)) = end.and_then(|end| Some((end, self.qp(end)?))) else { return why };
        let site = self.fabric.history().life(end.0, end.1).and_then(|life| life.moved_to(state));
        let text = format!("{} has {}", self.name(end), text(qp));
        if site.is_some() { why.at(site, text) } else { why.note(text) }
    }

    /// The cause, which says on which host the check was made, with its notes and advice.
    pub fn diagnose(&self, problem: &Problem) -> Why {
        self.add_to(Why::new(self.located(problem)), problem)
    }

    /// The same for a problem that the sender found in an answer.
    pub fn diagnose_answer(&self, problem: &Problem) -> Why {
        let back = Exchange { receiver: Some(self.sender), ..*self };
        self.add_to(Why::new(back.located(problem)), problem)
    }

    fn located(&self, problem: &Problem) -> String {
        match (problem, self.receiver) {
            (Problem::ReceiveTooSmall { qp, room, needed, is_datagram, .. }, Some((host, _))) => {
                let message = match (self.length, is_datagram) {
                    (_, true) => {
                        format!("the datagram needs {needed}: 40 for the GRH, and then its {}", needed - 40)
                    }
                    (Some(length), _) => format!("the message has {}", grouped(length)),
                    (None, _) => format!("the message has at least {}", grouped(*needed)),
                };
                format!(
                    "the next receive of {} holds {}, but {message}",
                    self.name((host, *qp)),
                    plural(*room, "byte")
                )
            }
            (_, Some((host, _))) if problem.is_found_on_arrival() && self.fabric.topology().hosts() > 1 => {
                format!("at {}, {problem}", self.fabric.name(host))
            }
            _ => format!("{problem:#}"),
        }
    }

    fn add_to(&self, why: Why, problem: &Problem) -> Why {
        let (sender, receiver) = (Some(self.sender), self.receiver);
        let target = receiver.map_or(self.sender.0, |(host, _)| host);
        let why = why.at(self.posted, "the message was posted here");
        let plain = Exchange { posted: None, ..*self };
        match problem {
            Problem::Unanswered { attempts, .. } => plain.unanswered(why, attempts),
            Problem::AnswerLost(problem) => plain.lost_answer(why, problem),
            Problem::Dropped => why.fix("the network lost it; a higher `retry_cnt` rides out more loss on RC, and UC and UD never resend"),
            Problem::LinkDown(_) | Problem::NoWay { .. } | Problem::NoManager => {
                let port = [self.sender.0, target].into_iter().find_map(|host| inactive_port(self.fabric, host));
                match port {
                    Some(Why { cause, advice, .. }) => Why { advice, ..cause.into_iter().fold(why, Why::note) },
                    None => why.fix("mend the link, then reset both QPs and connect them again"),
                }
            }
            Problem::NoSuchPort { .. } | Problem::Undeliverable(_) | Problem::OtherGid(_) => self.wrong_address(why),
            Problem::Misconfigured { advice, .. } => why.fix(*advice),
            Problem::NoSuchQp(qp) => self.missing_qp(why, target, *qp),
            Problem::NotReady { qp, state, .. } => self.unready_qp(why, (target, *qp), *state),
            Problem::OtherService { .. } => why.fix("create both QPs with the same `qp_type`, and check the QP number"),
            Problem::OtherSender { .. } => self
                .setting(why, receiver, QpState::Rtr, |qp| format!("its peer at {}", self.address_of(qp)))
                .fix(format!("give each QP the other's address: {} has {}", self.fabric.name(self.sender.0), self.own_address())),
            Problem::OverLinkMtu { .. } | Problem::PacketSize { .. } => self.wrong_mtu(why, target),
            Problem::PKey { .. } | Problem::PKeyTable { .. } => self.wrong_pkey(why, target),
            Problem::QKey { own, .. } => self
                .setting(why, receiver, QpState::Init, |qp| format!("`qkey` = {:#x}", qp.attr.qkey))
                .note(format!("that port's `qkey_viol_cntr` is now {}", self.fabric.adapter(target).port.qkey_viol_cntr))
                .fix(format!("set `wr.ud.remote_qkey` to {own:#x}")),
            Problem::Ahead { .. } | Problem::Duplicate { .. } if self.psns_differ() => self.wrong_psn(why),
            Problem::NoReceive(_) => why.fix("post the receive before the peer can send: before connecting, or before telling it to go on"),
            Problem::NeverReady { last, .. } => {
                let why = match last {
                    Some(last) => Why { cause: Some(format!("{}; {problem:#}", self.located(last))), ..why },
                    None => why,
                };
                self.rnr_settings(why).fix("post the receive before the peer can send. `rnr_retry` = 7 (`rnr_retry_count` in the receiver's `rdma_conn_param`) makes the sender wait for it instead")
            }
            Problem::ReceiveTooSmall { receive, needed, is_datagram, .. } => {
                let why = why.at(receive.0.filter(|_| self.posted.is_none()), "that receive was posted here");
                why.fix(match is_datagram {
                    true => format!("post receives of {needed} bytes or more, and read the payload from byte 40 on"),
                    false => "post receives as long as the longest message: each message takes exactly one".into(),
                })
            }
            Problem::QpForbids { missing, .. } => {
                let rights = |qp: &Qp| format!("`qp_access_flags` = {}", qp.attr.qp_access_flags);
                let by_cm = if *missing == Access::REMOTE_WRITE { "" } else { "; with rdma_cm, give that side `responder_resources` of 1 or more" };
                self.setting(why, receiver, QpState::Init, rights).fix(format!("add `{missing}` to them{by_cm}"))
            }
            Problem::TooManyReads { .. } => self.read_depths(why),
            Problem::Misaligned(_) => why.fix("align the word to 8 bytes"),
            Problem::NotOffered { .. } => why.fix("use an RC QP, which has every operation"),
            Problem::TooLong { .. } => {
                let is_datagram = sender.and_then(|end| self.qp(end)).is_some_and(|qp| qp.init.qp_type == QpType::Ud);
                why.fix(if is_datagram { "split the message, or use an RC or UC QP" } else { "split the message" })
            }
            _ if problem.is_found_on_arrival() => keys::add_to(why, problem, self, target),
            _ => keys::add_to(why, problem, self, self.sender.0),
        }
    }

    /// Tells each attempt, with runs of the same fate together. The advice is for the last.
    fn unanswered(&self, mut why: Why, attempts: &[Attempt]) -> Why {
        let told: Vec<_> = attempts.iter().map(|attempt| (attempt, self.fate(&attempt.problem))).collect();
        let runs: Vec<_> = told.chunk_by(|one, other| one.1 == other.1).collect();
        if let (Some(cause), Some((_, fate))) = (&mut why.cause, told.last()) {
            *cause += &format!(
                ": {} was {fate}",
                if runs.len() == 1 && told.len() > 1 { "each" } else { "the last" }
            );
        }
        for run in &runs {
            let ((first, fate), (last, _)) = (&run[0], &run[run.len() - 1]);
            let (from, to) = (duration(first.nanoseconds), duration(last.nanoseconds));
            let when = match run.len() {
                1 => format!("attempt {} came at {from}", first.retry + 1),
                _ => format!("attempts {} to {} came from {from} to {to}", first.retry + 1, last.retry + 1),
            };
            why = why.note(if runs.len() == 1 {
                format!("{when} of simulated time")
            } else {
                format!("{when}: {fate}")
            });
        }
        match attempts.last() {
            Some(last) => self.add_to(why, &last.problem),
            None => self
                .setting(why, Some(self.sender), QpState::Rts, |qp| format!("`timeout` = {}", qp.attr.timeout))
                .fix("nothing was lost, but the answers came too late: raise `timeout`, for which 14 (67 ms) is usual"),
        }
    }

    fn fate(&self, problem: &Problem) -> String {
        match (problem, self.receiver) {
            (Problem::NoSuchQp(qp), Some((host, _))) => {
                format!("dropped at {}, which has no {qp}", self.fabric.name(host))
            }
            (problem, Some((host, _))) if problem.is_found_on_arrival() => {
                format!("dropped at {}, because {problem}", self.fabric.name(host))
            }
            (Problem::Dropped, _) => "lost in the network".into(),
            (Problem::AnswerLost(problem), Some((host, qp))) => {
                format!("delivered, but its answer was {}", Exchange::of(self.fabric, host, qp).fate(problem))
            }
            (problem, _) => format!("dropped in the network, because {problem}"),
        }
    }

    /// An answer goes the other way, so a wrong address is the receiver's.
    fn lost_answer(&self, why: Why, problem: &Problem) -> Why {
        match self.receiver {
            Some((host, qp)) => Exchange::of(self.fabric, host, qp).add_to(why, problem),
            None => why,
        }
    }

    fn address_of(&self, qp: &Qp) -> String {
        qp.attr.ah_attr.destination_text(self.fabric.adapter(self.sender.0).link_layer())
    }

    /// The address that the sender's packets come from.
    fn own_address(&self) -> String {
        let (host, id) = self.sender;
        let route = |qp: &Qp| self.fabric.adapter(host).port.route(&qp.attr.ah_attr, id).source_text();
        self.qp(self.sender).map_or_else(|| self.fabric.address_text(host), route)
    }

    /// The QP that is connected to the sender, and so is the one that it should be connected to.
    fn suitor(&self) -> Option<(usize, QpId)> {
        let all = (0..self.fabric.topology().hosts())
            .flat_map(|host| self.fabric.adapter(host).qps.iter().map(move |(qp, _)| (host, qp)));
        all.filter(|end| *end != self.sender)
            .find(|&(host, qp)| self.fabric.peer_of(host, qp) == Some(self.sender))
    }

    fn is_connected(&self) -> bool {
        self.qp(self.sender).is_some_and(|qp| qp.init.qp_type != QpType::Ud)
    }

    fn wrong_address(&self, why: Why) -> Why {
        let (own, _) = self.sender;
        let Some(qp) = self.qp(self.sender) else { return why };
        let why = self.setting(why, Some(self.sender).filter(|_| self.is_connected()), QpState::Rtr, |qp| {
            format!("its peer at {}", self.address_of(qp))
        });
        let hosts = self.fabric.topology().hosts();
        let meant = self.suitor().map(|(host, _)| host).or((hosts <= 2).then(|| hosts - 1 - own));
        let port = &self.fabric.adapter(own).port;
        let uses_gid = port.link_layer == LinkLayer::Roce || self.receiver.is_some();
        let (field, query) =
            if uses_gid { ("grh.dgid", "ibv_query_gid") } else { ("dlid", "ibv_query_port") };
        let value = meant.and_then(|host| {
            let other = &self.fabric.adapter(host).port;
            let index = usize::from(qp.attr.ah_attr.grh.unwrap_or_default().sgid_index);
            let value = if uses_gid { other.gids.get(index)?.gid.to_string() } else { other.lid.to_string() };
            Some(format!(": {value} reaches {}", self.fabric.name(host)))
        });
        why.fix(format!(
            "set `ah_attr.{field}` to what `{query}` gives on the peer{}",
            value.unwrap_or_default()
        ))
    }

    fn missing_qp(&self, why: Why, host: usize, qp: QpId) -> Why {
        let (fabric, name) = (self.fabric, self.fabric.name(host));
        let ago = |nanoseconds: u64| format!("at {}", duration(nanoseconds));
        let stay =
            "keep the peer's QP until this side is done: have the two say goodbye before either tears down";
        let life = fabric.history().life(host, qp);
        if let Some(ended) = life.and_then(|life| life.ended) {
            return why
                .at(
                    ended.site,
                    format!("nothing was lost: {name} destroyed {qp} here, {}", ago(ended.nanoseconds)),
                )
                .fix(stay);
        }
        if let Some(exit) = fabric.history().exits.get(&host).filter(|_| life.is_some()) {
            return why
                .note(format!("nothing was lost: {name} exited {}, and {qp} went with it", ago(*exit)))
                .fix(stay);
        }
        let field = if self.is_connected() { "dest_qp_num" } else { "wr.ud.remote_qpn" };
        let why = self.setting(why, Some(self.sender).filter(|_| self.is_connected()), QpState::Rtr, |_| {
            format!("`{field}` = {:#x}", qp.number())
        });
        let qps = &fabric.adapter(host).qps;
        let swapped = [qp.number().swap_bytes(), qp.number().swap_bytes() >> 8].map(QpId);
        let why = match (self.suitor(), qps.len()) {
            (Some(end), _) => why.at(
                fabric.history().made(end.0, end.1),
                format!("the QP that is connected to it is {}", self.name(end)),
            ),
            (None, 0) => why.note(format!("{name} has no QP at all")),
            (None, _) => why.note(format!(
                "{name} has {}",
                listed(qps.iter().take(QPS_NAMED).map(|(id, _)| id.to_string()), "and")
            )),
        };
        let hint =
            if swapped.iter().any(|&id| qps.get(id).is_ok()) { ", and mind its byte order" } else { "" };
        why.fix(format!("set `{field}` to the peer's `qp->qp_num`{hint}"))
    }

    fn unready_qp(&self, why: Why, end @ (host, qp): (usize, QpId), state: QpState) -> Why {
        let life = self.fabric.history().life(host, qp);
        if let Some(suitor) = self.suitor().filter(|suitor| *suitor != end) {
            let text = format!("the QP that is connected to the sender is {}", self.name(suitor));
            return why.note(text).fix("check `dest_qp_num` and the address");
        }
        match (state, life.and_then(|life| life.downfall.as_ref())) {
            (QpState::Err, Some(downfall)) => {
                downfall_note(why, &self.name(end), downfall).fix("mend that earlier failure")
            }
            (QpState::Err, None) => why
                .at(
                    life.and_then(|life| life.moved_to(state)),
                    format!("nothing was lost: {} was taken to ERR here", self.name(end)),
                )
                .fix("disconnect only when the other side has finished"),
            _ => why
                .at(
                    life.and_then(|life| life.moved_to(state).or(life.made)),
                    format!("{} has been in {state} since here", self.name(end)),
                )
                .fix("send only once the peer has said that its QP is in RTR"),
        }
    }

    fn wrong_mtu(&self, why: Why, target: usize) -> Why {
        let path_mtu = |qp: &Qp| format!("`path_mtu` = {}", qp.attr.path_mtu.map_or(0, |mtu| mtu.bytes()));
        let ends = [Some(self.sender), self.receiver].into_iter().filter(|_| self.is_connected());
        let why = ends.fold(why, |why, end| self.setting(why, end, QpState::Rtr, path_mtu));
        let mut hosts = vec![self.sender.0, target];
        hosts.dedup();
        let mtu = |host: &usize| self.fabric.adapter(*host).port.active_mtu.bytes();
        let ports = hosts.iter().map(|host| format!("{}{}", mtu(host), self.fabric.on(*host)));
        let least = hosts.iter().map(mtu).min().unwrap_or(0);
        why.note(format!("the port's `active_mtu` is {}", listed(ports, "and"))).fix(
            match self.is_connected() {
                true => format!("give both QPs the same `path_mtu`, at most `IBV_MTU_{least}`"),
                false => format!("keep datagrams to {least} bytes"),
            },
        )
    }

    fn wrong_pkey(&self, why: Why, target: usize) -> Why {
        let index = |qp: &Qp| format!("`pkey_index` = {}", qp.attr.pkey_index);
        let why = [Some(self.sender), self.receiver]
            .into_iter()
            .fold(why, |why, end| self.setting(why, end, QpState::Init, index));
        let [own, other] = [self.sender.0, target].map(|host| &self.fabric.adapter(host).port);
        let mut why = why.note(pkey_table(self.fabric, self.sender.0));
        if target != self.sender.0 {
            why = why.note(pkey_table(self.fabric, target));
        }
        let pair = own.pkeys.iter().enumerate().find_map(|(index, &pkey)| {
            Some((index, other.pkeys.iter().position(|&held| pkeys_match(pkey, held))?))
        });
        let (from, to) = (self.fabric.name(self.sender.0), self.fabric.name(target));
        why.note(format!("`bad_pkey_cntr` of {to} is now {}", other.bad_pkey_cntr)).fix(match pair {
            Some((own, other)) => format!(
                "use `pkey_index` {own} on {from} and {other} on {to}; `ibv_get_pkey_index` finds a key's index"
            ),
            None => "no two of these keys match: in the partitions file, put both hosts in one partition, \
                     and make at least one a full member".into(),
        })
    }

    pub fn psns_differ(&self) -> bool {
        let ends = self.qp(self.sender).zip(self.receiver.and_then(|end| self.qp(end)));
        ends.is_some_and(|(sender, receiver)| sender.attr.sq_psn != receiver.attr.rq_psn)
    }

    fn wrong_psn(&self, why: Why) -> Why {
        let why =
            self.setting(why, Some(self.sender), QpState::Rts, |qp| format!("`sq_psn` = {}", qp.attr.sq_psn));
        let why =
            self.setting(why, self.receiver, QpState::Rtr, |qp| format!("`rq_psn` = {}", qp.attr.rq_psn));
        match self.receiver == Some(self.sender) {
            true => why
                .fix("the QP is connected to itself: give it the peer's address and QP number, not its own"),
            false => why.fix("set each side's `rq_psn` to the other side's `sq_psn`"),
        }
    }

    /// The retry count and the timer, decoded.
    pub fn rnr_settings(&self, why: Why) -> Why {
        let why = self.setting(why, Some(self.sender), QpState::Rts, |qp| match qp.attr.rnr_retry {
            0 => "`rnr_retry` = 0, so it never tries again".into(),
            7 => "`rnr_retry` = 7, which means for ever".into(),
            count => format!("`rnr_retry` = {count}, so it gives up after {} attempts", count + 1),
        });
        self.setting(why, self.receiver, QpState::Rtr, |qp| {
            let code = qp.attr.min_rnr_timer;
            format!(
                "`min_rnr_timer` = {code}, which asks for {} between attempts",
                duration(rnr_nanoseconds(code))
            )
        })
    }

    pub fn read_depths(&self, why: Why) -> Why {
        let why = self.setting(why, Some(self.sender), QpState::Rts, |qp| {
            format!("`max_rd_atomic` = {}", qp.attr.max_rd_atomic)
        });
        self.setting(why, self.receiver, QpState::Rtr, |qp| {
            format!("`max_dest_rd_atomic` = {}", qp.attr.max_dest_rd_atomic)
        })
        .fix(
            "keep `max_rd_atomic` from 1 to the peer's `max_dest_rd_atomic`; with rdma_cm these are \
                 `initiator_depth` and `responder_resources`",
        )
    }
}

/// Adds the first failure, which took the QP called `name` out of service.
pub(crate) fn downfall_note(why: Why, name: &str, downfall: &Downfall) -> Why {
    match downfall {
        Downfall::Failed(completion) => {
            let request = super::request_name(completion.opcode.noun(), completion.wr_id);
            why.at(
                completion.origin.0,
                format!("{name} failed first at {request}, with {}", completion.status),
            )
        }
        Downfall::Refused(site, problem) => {
            why.at(*site, format!("{name} failed when it refused this request, because {problem}"))
        }
        Downfall::Overran => why.note(format!("{name} failed when its CQ overran")),
    }
}
