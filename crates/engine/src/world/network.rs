//! The fabric's part in the world: its time, and its reach into the programs' memory.

use cvm::{Fault, FaultKind};

use super::{Host, World};
use crate::aside::Site;
use crate::diagnose::{self, Why};
use crate::event::{Event, Sink};
use crate::fabric::{Dma, Interference, Move, Traffic};
use crate::shared::Shared;
use crate::transport::Activity;
use crate::violation::Violation;

/// What a packet's trip costs: a fixed part, and its payload at about 100 Gbit/s.
const LATENCY_NANOSECONDS: u64 = 500;
const BYTES_PER_NANOSECOND: u64 = 12;

/// An adapter's access to memory that the program has given up.
struct Stray {
    host: usize,
    address: u64,
    fault: Fault,
}

/// The pages stay pinned, so hardware notices nothing. Here such bytes read as zeros and take no writes.
struct Memories<'a> {
    hosts: &'a mut [Shared<Host>],
    stray: Option<Stray>,
}

impl Dma for Memories<'_> {
    fn read(&mut self, host: usize, address: u64, length: u32, into: &mut Vec<u8>) {
        if let Some(memory) = self.hosts[0].stack.ipoib.as_ref().and_then(|ipoib| ipoib.memory(host, address))
        {
            return memory.read(address, length, into);
        }
        match self.hosts[host].machine.memory().read(address, length.into()) {
            Ok(bytes) if into.is_empty() => *into = bytes,
            Ok(bytes) => into.extend(bytes),
            Err(fault) => {
                into.resize(into.len() + length as usize, 0);
                self.stray.get_or_insert(Stray { host, address, fault });
            }
        }
    }

    fn write(&mut self, host: usize, address: u64, bytes: &[u8]) {
        if self.hosts[0].stack.ipoib.as_ref().is_some_and(|ipoib| ipoib.memory(host, address).is_some())
            && let Some(ipoib) = &mut self.hosts[0].stack.ipoib
        {
            return ipoib.write(host, address, bytes);
        }
        if let Err(fault) = self.hosts[host].machine.memory_mut().write(address, bytes) {
            self.stray.get_or_insert(Stray { host, address, fault });
        }
    }
}

impl World {
    pub(super) fn move_fabric(&mut self, next: Move, sink: &mut dyn Sink) {
        self.elapse(self.fabric.wait_for(next));
        if let Move::Deliver(id) = next {
            let length = self.fabric.flight(id).map_or(0, |flight| flight.parcel.packet.payload.len() as u64);
            self.spend(LATENCY_NANOSECONDS + length / BYTES_PER_NANOSECOND);
        }
        let mut memories = Memories { hosts: &mut self.hosts, stray: None };
        let mut happened = std::mem::take(&mut self.pacing.spare);
        self.fabric.perform(next, &mut memories, &mut |traffic| happened.push(traffic));
        if let Some(stray) = memories.stray {
            self.blame(stray, &happened, sink);
        }
        self.follow_traffic(&happened, sink);
        self.pass_on(happened, sink);
        (0..self.hosts.len()).for_each(|host| self.serve(host, sink));
        self.serve_peers(sink);
    }

    pub(super) fn interfere(&mut self, interference: Interference, sink: &mut dyn Sink) {
        let mut happened = Vec::new();
        self.pay_for(interference);
        self.fabric.disturb(interference, &mut |traffic| happened.push(traffic));
        self.pass_on(happened, sink);
    }

    fn pass_on(&mut self, mut happened: Vec<Traffic>, sink: &mut dyn Sink) {
        self.fabric.remember(&happened);
        if sink.wants_explanations() {
            diagnose::findings(&self.fabric, &happened).for_each(|finding| sink.event(finding.into()));
        }
        for traffic in happened.drain(..) {
            match traffic {
                Traffic::Adapter { activity: Activity::Dma { writes: false, .. }, .. } => {}
                Traffic::Adapter {
                    activity: Activity::GoesBack { .. } | Activity::BacksOff { .. }, ..
                } => {}
                Traffic::Adapter { activity: Activity::Resumes { .. }, .. } => {}
                Traffic::Adapter { host, ref activity } => {
                    // A lesson's peers have adapters but no process.
                    if matches!(activity, Activity::Dma { .. })
                        && self.hosts.get(host).is_some_and(|host| host.stack.watchman.0.has_loans())
                    {
                        let Host { machine, stack, .. } = &mut *self.hosts[host];
                        stack.watchman.0.forgive_loans(self.fabric.adapter(host), machine.memory_mut());
                    }
                    self.pacing.idle_polls = 0;
                    self.pacing.forget_retries();
                    self.stir(host);
                }
                // It may have moved a port's counter.
                Traffic::Arrived { to, problem: Some(ref problem), .. } if problem.is_counted() => {
                    self.stir(to)
                }
                _ => {}
            }
            if sink.wants_explanations() {
                sink.event(Event::Traffic { nanoseconds: self.clock, traffic });
            }
        }
        self.pacing.spare = happened;
    }

    /// In a lesson it is a violation. A free run goes on, as it would on hardware, with a warning.
    fn blame(&mut self, Stray { host, address, fault }: Stray, happened: &[Traffic], sink: &mut dyn Sink) {
        let access =
            happened.iter().find_map(|traffic| match traffic {
                Traffic::Adapter {
                    activity: Activity::Dma { mr, address: at, origin, writes, .. }, ..
                } if *at == address => Some((mr, origin.0, writes)),
                _ => None,
            });
        let Some((mr, origin, writes)) = access else { return };
        let message = format!(
            "the adapter still uses {mr} for this request, but its memory is gone: {}",
            fault.message
        );
        let is_fatal = self.rules.is_lesson || fault.kind == FaultKind::Limit;
        if is_fatal {
            let fault = if fault.kind == FaultKind::Limit { fault } else { Fault { message, ..fault } };
            let mut violation = Violation::from_fault(&fault, None, self.sources(host));
            violation.location = origin.map(|site| self.locate(site));
            self.fail(violation);
        } else if let Some(site) = origin.filter(|_| sink.wants_explanations()) {
            let harm = if *writes {
                "the bytes go where the program no longer looks"
            } else {
                "the peer gets whatever is there by then"
            };
            let why =
                Why::new(format!("its memory{} is gone, so {harm}: {}", self.fabric.on(host), fault.message));
            let why = fault
                .notes
                .iter()
                .fold(why, |why, (span, text)| why.at(Some(Site { host, span: *span }), text));
            let why = why.at(self.fabric.history().made(host, *mr), format!("{mr} was registered here")).fix(
                "keep the memory until its requests have completed, and register it anew after a `realloc`",
            );
            sink.event(why.warning(site, format!("the adapter still uses {mr} for this request")).into());
        }
    }
}
