//! RC carries out each request once and in order, or says truly why not, whatever the network does.

use std::collections::{BTreeSet, VecDeque};

use rdma_lab_engine::fabric::{Interference, Move, Topology};
use rdma_lab_engine::verbs::*;
use rdma_lab_engine::wire::Body;

use crate::plan::Plan;
use crate::rig::{Dice, LINKS, Rig};

/// Set `SEEDS` in the environment to try more.
const SEEDS: u64 = 3_000;
/// So few mishaps cannot use up seven retries.
const HARMLESS: usize = 3;

struct Trial {
    rig: Rig,
    dice: Dice,
    plans: [Plan; 2],
    rnr_retry: u8,
    most_mishaps: usize,
    mishaps: usize,
}

impl Trial {
    fn new(seed: u64) -> Trial {
        let mut dice = Dice(seed);
        let link = dice.pick(&LINKS);
        let mut rig = Rig::new(Topology::star(["a", "b"]), link, QpType::Rc, dice.one_in(3));
        let largest = rig.fabric.adapter(0).query_port(1).unwrap().active_mtu;
        let mtu = Mtu::from_code(dice.pick(&[1, 1, 1, 2, 3, 5])).unwrap().min(largest);
        let psns = [(); 2]
            .map(|()| if dice.one_in(2) { 0xff_ffff - dice.below(20) as u32 } else { dice.roll() as u32 });
        let (depth, rnr_retry) = (dice.pick(&[1, 2, 16]), dice.pick(&[7, 7, 7, 7, 0, 2]));
        rig.connect(|host, attr| {
            (attr.path_mtu, attr.sq_psn, attr.rq_psn) = (Some(mtu), psns[host], psns[1 - host]);
            (attr.max_rd_atomic, attr.max_dest_rd_atomic, attr.rnr_retry) = (depth, depth, rnr_retry);
        });
        let has_mistake = dice.one_in(5);
        let plans = [0, 1]
            .map(|host| Plan::new(&mut rig, &mut dice, host, mtu.bytes() as usize, has_mistake && host == 0));
        let most_mishaps = dice.pick(&[0, HARMLESS, HARMLESS, 30, 300]);
        Trial { rig, dice, plans, rnr_retry, most_mishaps, mishaps: 0 }
    }

    /// Posts, moves and mishaps come in any order, until nothing is left to happen.
    fn run(&mut self) {
        let mut sends = self
            .plans
            .each_ref()
            .map(|plan| plan.jobs.iter().map(|job| job.request.clone()).collect::<VecDeque<_>>());
        let mut receives = [1, 0].map(|peer| {
            self.plans[peer]
                .jobs
                .iter()
                .filter_map(|job| Some(job.receive.clone()?.0))
                .collect::<VecDeque<_>>()
        });
        let odds = self.dice.pick(&[3, 10, 40]);
        for _ in 0..1_000_000 {
            let (moves, host): (Vec<Move>, _) = (self.rig.fabric.moves().collect(), self.dice.below(2));
            match self.dice.below(12) {
                0..=2 => sends[host].pop_front().into_iter().for_each(|request| self.rig.post(host, request)),
                3 => receives[host].pop_front().into_iter().for_each(|request| self.rig.offer(host, request)),
                _ if !moves.is_empty() && self.mishaps < self.most_mishaps && self.dice.one_in(odds) => {
                    self.upset()
                }
                _ if !moves.is_empty() => self.rig.fabric.apply(self.dice.pick(&moves), &mut self.rig.memory),
                _ if self.rig.step() => {}
                _ if sends.iter().all(VecDeque::is_empty) && receives.iter().all(VecDeque::is_empty) => {
                    return;
                }
                _ => {}
            }
        }
        panic!("the fabric never comes to rest");
    }

    fn upset(&mut self) {
        let (fabric, dice) = (&mut self.rig.fabric, &mut self.dice);
        let packets: Vec<_> = fabric.in_flight().map(|(id, _)| id).chain([0]).collect();
        let (packet, link) = (dice.pick(&packets), dice.below(2));
        let has_happened = match dice.below(16) {
            0..=5 => fabric.interfere(Interference::Drop(packet)),
            6..=8 => fabric.interfere(Interference::Delay(packet)),
            9..=11 => fabric.interfere(Interference::Duplicate(packet)),
            12 => fabric.next_timer().map(|(_, timer)| fabric.apply(timer, &mut self.rig.memory)).is_some(),
            13 if self.most_mishaps > HARMLESS && dice.one_in(4) => {
                self.mishaps += HARMLESS;
                fabric.interfere(Interference::Cut(link))
            }
            _ => fabric.interfere(Interference::Mend(link)),
        };
        self.mishaps += usize::from(has_happened);
    }

    /// Returns how many of a host's requests succeeded, and the status of the next.
    fn check_sends(&mut self, host: usize) -> (usize, WcStatus) {
        let (completions, jobs) = (self.rig.sent(host), &self.plans[host].jobs);
        let failure = completions.iter().find(|completion| completion.status != WcStatus::Success);
        let (done, status) = failure
            .map_or((jobs.len(), WcStatus::Success), |failure| (failure.wr_id as usize, failure.status));
        let expected = jobs.iter().enumerate().filter_map(|(index, job)| match index.cmp(&done) {
            std::cmp::Ordering::Less => {
                job.request.flags.contains(SendFlags::SIGNALED).then_some((index, job.status))
            }
            std::cmp::Ordering::Equal => Some((index, status)),
            std::cmp::Ordering::Greater => Some((index, WcStatus::Flushed)),
        });
        let seen: Vec<_> =
            completions.iter().map(|completion| (completion.wr_id as usize, completion.status)).collect();
        assert_eq!(seen, expected.collect::<Vec<_>>(), "the completions of host {host}");
        for (index, job) in jobs[..done].iter().enumerate() {
            let (holder, sges, bytes) = &job.result;
            assert_eq!(job.status, WcStatus::Success);
            assert!(self.rig.held(*holder, sges) == *bytes, "the data of request {index} of host {host}");
        }
        assert!(status == WcStatus::Success || self.rig.state(host) == QpState::Err);
        (done, status)
    }

    /// The peer has seen a prefix of `host`'s requests, and at least the `done` that are known to have succeeded.
    fn check_peer(&mut self, host: usize, done: usize) {
        let (plan, peer) = (&self.plans[host], 1 - host);
        let (completions, jobs) =
            (self.rig.received(peer), || plan.jobs.iter().filter(|job| job.receive.is_some()));
        let arrived =
            completions.iter().take_while(|completion| completion.status == WcStatus::Success).count();
        assert!(arrived >= jobs().filter(|job| job.request.wr_id < done as u64).count());
        assert!(
            completions.iter().skip(arrived + 1).all(|completion| completion.status == WcStatus::Flushed)
        );
        assert!(completions.len() <= jobs().count());
        if self.rig.state(peer) == QpState::Err && self.rig.ends[peer].srq.is_none() {
            assert_eq!(completions.len(), jobs().count(), "a QP that has failed flushes every receive");
        }
        for (index, (completion, job)) in completions.iter().zip(jobs()).enumerate() {
            let (receive, length, immediate) = job.receive.as_ref().unwrap();
            assert_eq!(completion.wr_id, receive.wr_id);
            if index < arrived {
                assert_eq!((completion.byte_len, completion.immediate), (*length, *immediate));
                assert!(
                    self.rig.held(peer, &job.result.1) == job.result.2,
                    "the data of receive {}",
                    receive.wr_id
                );
            }
        }
        let counter = u64::from_le_bytes(self.rig.held(peer, &[plan.counter]).try_into().unwrap());
        let mut possible = [0].into_iter().chain(plan.jobs.iter().map(|job| job.counter)).skip(done);
        assert!(possible.any(|value| value == counter), "an atomic was skipped or ran twice");
    }

    fn check_causes(&self, endings: [(usize, WcStatus); 2]) {
        let mistake = self.plans[0].jobs.iter().enumerate().find(|(_, job)| job.status != WcStatus::Success);
        let mistake = mistake.map(|(index, job)| (index, job.status));
        for (host, (done, status)) in endings.into_iter().enumerate() {
            let is_true = match status {
                WcStatus::Success => true,
                WcStatus::RetryExceeded => {
                    self.mishaps > HARMLESS || self.rig.state(1 - host) == QpState::Err
                }
                WcStatus::RnrRetryExceeded => {
                    self.rnr_retry < 7 && self.plans[host].jobs[done].receive.is_some()
                }
                WcStatus::Flushed => host == 1 && mistake.is_some(),
                _ => host == 0 && mistake == Some((done, status)),
            };
            assert!(
                is_true,
                "request {done} of host {host} ends with {status} after {} mishaps",
                self.mishaps
            );
        }
        match mistake {
            _ if self.rnr_retry < 7 => {}
            Some(mistake) if self.mishaps == 0 => assert_eq!(endings[0], mistake),
            None if self.mishaps <= HARMLESS => {
                assert_eq!(endings.map(|(_, status)| status), [WcStatus::Success; 2])
            }
            _ => {}
        }
    }

    fn check_no_stray_writes(&self, mut expected: Vec<Vec<u8>>) {
        for (host, plan) in self.plans.iter().enumerate() {
            let targets =
                plan.jobs.iter().flat_map(|job| job.result.1.iter().map(|sge| (job.result.0, *sge)));
            for (holder, sge) in targets.chain([(1 - host, plan.counter)]) {
                let range = sge.address as usize..sge.address as usize + sge.length as usize;
                expected[holder][range.clone()].copy_from_slice(&self.rig.memory[holder][range]);
            }
        }
        assert!(self.rig.memory == expected, "bytes outside every buffer have changed");
    }
}

fn try_seed(seed: u64) -> [WcStatus; 2] {
    let mut trial = Trial::new(seed);
    let before = trial.rig.memory.clone();
    trial.run();
    let endings = [0, 1].map(|host| trial.check_sends(host));
    endings.iter().enumerate().for_each(|(host, (done, _))| trial.check_peer(host, *done));
    trial.check_causes(endings);
    trial.check_no_stray_writes(before);
    endings.map(|(_, status)| status)
}

#[test]
fn random_work_is_done_once_and_in_order_or_fails_for_a_true_reason() {
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let endings = (0..seeds).flat_map(|seed| {
        std::panic::catch_unwind(|| try_seed(seed)).unwrap_or_else(|_| panic!("with seed {seed}"))
    });
    let codes: BTreeSet<_> = endings.map(|status| status as u32).collect();
    assert_eq!(Vec::from_iter(codes), [0, 4, 5, 9, 10, 12, 13], "the trials must reach every kind of ending");
}

fn post_reads(rig: &mut Rig, count: u64) {
    let source = rig.place(1, &[1; 600]);
    (0..count).for_each(|id| {
        rig.request(id, Operation::Read { address: source.address, rkey: source.lkey }, &[0; 600])
    });
}

/// Lets the requester send all that it may, before anything arrives.
fn requests_in_flight(rig: &mut Rig) -> Vec<u64> {
    while let Some(next @ Move::Transmit { .. }) = rig.fabric.next_move() {
        rig.fabric.apply(next, &mut rig.memory);
    }
    rig.fabric
        .in_flight()
        .filter(|(_, packet)| matches!(packet.body, Body::ReadRequest(_)))
        .map(|(id, _)| id)
        .collect()
}

#[test]
fn no_more_reads_are_outstanding_than_max_rd_atomic() {
    for depth in [1, 2, 4] {
        let mut rig = Rig::connected(LinkLayer::InfiniBand, QpType::Rc, |_, attr| attr.max_rd_atomic = depth);
        post_reads(&mut rig, 6);
        assert_eq!(requests_in_flight(&mut rig).len(), usize::from(depth));
        assert_eq!(rig.outcomes(), [WcStatus::Success; 6]);
    }
}

#[test]
fn reads_beyond_the_responders_depth_fail_only_if_they_arrive_before_it_has_answered() {
    use WcStatus::*;
    for (is_rushed, expected) in [(false, [Success; 3]), (true, [Success, RemoteInvalidRequest, Flushed])] {
        let mut rig = Rig::connected(LinkLayer::Roce, QpType::Rc, |_, attr| attr.max_dest_rd_atomic = 1);
        post_reads(&mut rig, 3);
        for id in requests_in_flight(&mut rig).into_iter().filter(|_| is_rushed) {
            rig.fabric.apply(Move::Deliver(id), &mut rig.memory);
        }
        assert_eq!(rig.outcomes(), expected);
    }
}
