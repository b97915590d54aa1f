//! Random work for one direction of an RC connection, with what each request must bring about.

use rdma_lab_engine::verbs::*;

use crate::rig::{Dice, Rig, SEND};

pub struct Job {
    pub request: SendRequest,
    /// The receive that it uses, and the length and immediate data that this must report.
    pub receive: Option<(RecvRequest, u32, Option<u32>)>,
    /// A host, a buffer there, and what that must hold once the request has succeeded.
    pub result: (usize, Vec<Sge>, Vec<u8>),
    /// The value of the peer's counter after it.
    pub counter: u64,
    /// How it must end, if nothing else goes wrong first.
    pub status: WcStatus,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    /// The word that every atomic works on.
    pub counter: Sge,
    host: usize,
}

/// Cuts `bytes` into up to four pieces that lie apart.
fn scattered(rig: &mut Rig, dice: &mut Dice, host: usize, mut bytes: &[u8]) -> Vec<Sge> {
    let mut sges = Vec::new();
    for _ in 0..dice.below(4) {
        let (piece, rest) = bytes.split_at(dice.below(bytes.len() + 1));
        sges.push(rig.place(host, piece));
        bytes = rest;
    }
    sges.push(rig.place(host, bytes));
    sges
}

fn message(dice: &mut Dice, mtu: usize) -> Vec<u8> {
    // The longest ones outgrow the window of unacknowledged packets.
    let packets = if dice.one_in(60) { 140 } else { dice.below(5) };
    let length = match dice.below(3) {
        0 => dice.below(64),
        1 => (packets * mtu + dice.below(3)).saturating_sub(1),
        _ => dice.below(packets * mtu + 1),
    };
    dice.bytes(length)
}

impl Plan {
    /// The last request is signaled, so the fate of every one is known.
    pub fn new(rig: &mut Rig, dice: &mut Dice, host: usize, mtu: usize, has_mistake: bool) -> Plan {
        let mut plan = Plan { jobs: Vec::new(), counter: rig.place(1 - host, &[0; 8]), host };
        let count = 1 + dice.below(16);
        let mistake = has_mistake.then(|| dice.below(count));
        for index in 0..count {
            let mut job =
                if mistake == Some(index) { plan.mistake(rig, dice) } else { plan.job(rig, dice, mtu) };
            job.request.wr_id = index as u64;
            job.request.flags.set(SendFlags::SIGNALED, index + 1 == count || !dice.one_in(3));
            job.receive.iter_mut().for_each(|(receive, ..)| receive.wr_id = index as u64);
            plan.jobs.push(job);
        }
        plan
    }

    fn plain(&self, operation: Operation, data: Data, result: (usize, Vec<Sge>, Vec<u8>)) -> Job {
        let (request, counter) = (SendRequest::new(0, operation, data), self.count());
        Job { request, receive: None, result, counter, status: WcStatus::Success }
    }

    fn count(&self) -> u64 {
        self.jobs.last().map_or(0, |job| job.counter)
    }

    fn job(&self, rig: &mut Rig, dice: &mut Dice, mtu: usize) -> Job {
        let mut job = match dice.below(4) {
            0 => self.atomic(rig, dice),
            1 => self.read(rig, dice, mtu),
            _ => self.push(rig, dice, mtu),
        };
        if dice.one_in(8) {
            job.request.flags |= SendFlags::FENCE;
        }
        job
    }

    fn atomic(&self, rig: &mut Rig, dice: &mut Dice) -> Job {
        let (before, step) = (self.count(), 1 + dice.below(1 << 30) as u64);
        let (operation, counter) = match dice.below(4) {
            0 => (Atomic::CompareSwap { compare: before, swap: before + step }, before + step),
            1 => (Atomic::CompareSwap { compare: before + 1, swap: 0 }, before),
            _ => (Atomic::FetchAdd { add: step }, before + step),
        };
        let Sge { address, lkey: rkey, .. } = self.counter;
        let into = vec![rig.place(self.host, &[0xff; 8])];
        let result = (self.host, into.clone(), before.to_le_bytes().to_vec());
        Job {
            counter,
            ..self.plain(Operation::Atomic { address, rkey, operation }, Data::Registered(into), result)
        }
    }

    /// It may read back what the request before it wrote.
    fn read(&self, rig: &mut Rig, dice: &mut Dice, mtu: usize) -> Job {
        let (source, bytes) = match self.jobs.last() {
            Some(Job {
                request: SendRequest { operation: Operation::Write { .. }, .. },
                result,
                status: WcStatus::Success,
                ..
            }) => (result.1[0], result.2.clone()),
            _ => {
                let bytes = message(dice, mtu);
                (rig.place(1 - self.host, &bytes), bytes)
            }
        };
        let into = scattered(rig, dice, self.host, &vec![0; bytes.len()]);
        let operation = Operation::Read { address: source.address, rkey: source.lkey };
        self.plain(operation, Data::Registered(into.clone()), (self.host, into, bytes))
    }

    /// A SEND or a WRITE. Behind a fence, it may pass on what the request before it fetched.
    fn push(&self, rig: &mut Rig, dice: &mut Dice, mtu: usize) -> Job {
        let peer = 1 - self.host;
        let fetched =
            self.jobs.last().map(|job| &job.result).filter(|result| result.0 == self.host && dice.one_in(2));
        let bytes = fetched.map_or_else(|| message(dice, mtu), |result| result.2.clone());
        let data = match fetched {
            Some((_, sges, _)) => Data::Registered(sges.clone()),
            None if bytes.len() <= 64 && dice.one_in(2) => Data::Inline(bytes.clone()),
            None => Data::Registered(scattered(rig, dice, self.host, &bytes)),
        };
        let (immediate, zeros) = (dice.one_in(2).then(|| dice.roll() as u32), vec![0; bytes.len()]);
        let (operation, into, offered) = if dice.one_in(2) {
            let into = scattered(rig, dice, peer, &zeros);
            (Operation::Send { immediate }, into.clone(), Some(into))
        } else {
            let into = rig.place(peer, &zeros);
            let operation = Operation::Write { address: into.address, rkey: into.lkey, immediate };
            (operation, vec![into], immediate.map(|_| Vec::new()))
        };
        let receive = offered.map(|sges| (RecvRequest::new(0, sges), bytes.len() as u32, immediate));
        let mut job = Job { receive, ..self.plain(operation, data, (peer, into, bytes)) };
        job.request.flags.set(SendFlags::FENCE, fetched.is_some());
        job
    }

    fn mistake(&self, rig: &mut Rig, dice: &mut Dice) -> Job {
        let (peer, mut own) = (1 - self.host, rig.place(self.host, &[7; 8]));
        let Sge { address, lkey: rkey, .. } = self.counter;
        let mut receive = None;
        let (operation, status) = match dice.below(5) {
            0 => (Operation::Write { address, rkey: rkey ^ 1, immediate: None }, WcStatus::RemoteAccess),
            1 => (Operation::Read { address: u64::MAX - 3, rkey }, WcStatus::RemoteAccess),
            2 => {
                let operation = Atomic::FetchAdd { add: 1 };
                (Operation::Atomic { address: address + 1, rkey, operation }, WcStatus::RemoteInvalidRequest)
            }
            3 => {
                own.lkey ^= 1;
                (Operation::Write { address, rkey, immediate: None }, WcStatus::LocalProtection)
            }
            _ => {
                receive = Some((RecvRequest::new(0, vec![rig.place(peer, &[0; 7])]), 8, None));
                (SEND, WcStatus::RemoteInvalidRequest)
            }
        };
        Job {
            status,
            receive,
            ..self.plain(operation, Data::Registered(vec![own]), (peer, Vec::new(), Vec::new()))
        }
    }
}
