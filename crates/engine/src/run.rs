//! Running programs to their end, with nobody choosing the schedule.

use cvm::{Diagnostic, Files};

use crate::event::{Event, Sink};
use crate::explain::{Digest, Explanation};
use crate::fabric::Traffic;
use crate::lesson::StartError;
use crate::program::RunOptions;
use crate::violation::{Violation, ViolationKind};
use crate::wire::Packet;
use crate::words::grouped;
use crate::world::{Intervention, World};

/// The programs' standard streams, and a channel for the lab's own words. A host is an index into
/// [`RunOptions::hosts`].
pub trait Console {
    /// Takes output for descriptor 1 or 2.
    fn write(&mut self, host: usize, descriptor: i32, bytes: &[u8]);

    /// Takes a compiler warning, which has no host.
    fn remark(&mut self, host: Option<usize>, remark: &Diagnostic);

    /// Takes each explanation as it arises. One that had [repeats](Explanation::repeats) comes once more when
    /// the run is over, with their count. By default the first is passed to [`Console::remark`], in short.
    fn explain(&mut self, explanation: &Explanation) {
        if explanation.repeats == 0 {
            self.remark(Some(explanation.place.host), &explanation.diagnostic());
        }
    }

    /// Gives the next line for an [interactive](crate::HostOptions::is_interactive) host, and nothing at the end.
    fn read(&mut self, _host: usize) -> Vec<u8> {
        Vec::new()
    }

    /// Sees, when the run is over, each file that a program made or changed.
    fn file(&mut self, _host: usize, _path: &str, _bytes: &[u8]) {}

    /// Sees each packet as it leaves its adapter, with the simulated time.
    fn packet(&mut self, _nanoseconds: u64, _packet: &Packet) {}
}

/// A [`Console`] that keeps all the text, of all hosts together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Transcript {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The compiler's warnings, and each explanation in short.
    pub remarks: Vec<Diagnostic>,
    pub explanations: Vec<Explanation>,
}

impl Console for Transcript {
    fn write(&mut self, _: usize, descriptor: i32, bytes: &[u8]) {
        if descriptor == 1 { &mut self.stdout } else { &mut self.stderr }.extend(bytes);
    }

    fn remark(&mut self, _: Option<usize>, remark: &Diagnostic) {
        self.remarks.push(remark.clone());
    }

    fn explain(&mut self, explanation: &Explanation) {
        let first = Explanation { repeats: 0, ..explanation.clone() };
        if explanation.repeats == 0 {
            self.remarks.push(explanation.diagnostic());
            self.explanations.push(first);
        } else if let Some(known) = self.explanations.iter_mut().find(|known| **known == first) {
            known.repeats = explanation.repeats;
        }
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// With several hosts, the first status that is not zero.
    Exited(i32),
    NotStarted(StartError),
    Stopped(Violation),
}

/// Compiles each host's program, and runs them.
pub fn run(files: &dyn Files, options: &RunOptions, console: &mut dyn Console) -> Ending {
    if let Some(host) = options.hosts.iter().find(|host| host.is_held) {
        return Ending::NotStarted(format!("{} is held, but only a session can start it", host.name).into());
    }
    let (mut world, warnings) = match options.stage(files, false) {
        Ok(staged) => staged,
        Err(error) => return Ending::NotStarted(error),
    };
    warnings.iter().for_each(|warning| console.remark(None, warning));
    let mut relay = Relay { console, digest: Digest::new(&world) };
    let mut left = options.max_steps;
    let mut typist = Typist::default();
    while left > 0
        && let Some(work) =
            typist.serve(&mut world, left, &mut relay).or_else(|| world.stride(left, &mut relay))
    {
        left = left.saturating_sub(work);
    }
    world.last_words().into_iter().for_each(|event| relay.event(event));
    for repeated in relay.digest.up_to(0).filter(|explanation| explanation.repeats > 0) {
        relay.console.explain(&repeated);
    }
    for host in 0..world.host_count() {
        world.files(host).written().for_each(|(path, bytes)| relay.console.file(host, path, &bytes));
    }
    match (world.violation(), world.exit_status()) {
        (Some(violation), _) => Ending::Stopped(violation.clone()),
        (None, Some(status)) => Ending::Exited(status),
        (None, None) => {
            let headline = format!("the program has not ended after {} steps", grouped(options.max_steps));
            Ending::Stopped(world.stalemate(ViolationKind::Hang, &headline, "is still running"))
        }
    }
}

/// Types a line when a program wants one, but only once the rest of the run has had time to settle. Programs
/// that read a terminal count on that, and the console may block.
#[derive(Default)]
struct Typist {
    /// The time, and the steps that were left, when the line was first wanted.
    asked: Option<(u64, u64)>,
}

impl Typist {
    const NANOSECONDS_PER_LINE: u64 = 500_000_000;
    const STEPS_PER_LINE: u64 = 2_000_000;

    /// Says how much work it was, if it typed. Where several hosts want input, the last gets it.
    fn serve(&mut self, world: &mut World, left: u64, relay: &mut Relay) -> Option<u64> {
        let asked = self.asked.take();
        let host = (0..world.host_count()).rfind(|&host| world.wants_input(host))?;
        let (time, steps) = asked.unwrap_or((world.clock(), left));
        let patience = Self::NANOSECONDS_PER_LINE.saturating_sub(world.clock() - time);
        if patience > 0 && steps - left < Self::STEPS_PER_LINE && !world.rests_for(patience) {
            self.asked = Some((time, steps));
            return None;
        } else if !world.allows(&Intervention::EndInput { host }) {
            return None;
        }
        let intervention = match relay.console.read(host) {
            bytes if bytes.is_empty() => Intervention::EndInput { host },
            bytes => Intervention::Type { host, bytes },
        };
        world.intervene(&intervention, relay);
        Some(1)
    }
}

/// Passes output, packets and explanations on to a [`Console`].
struct Relay<'a> {
    console: &'a mut dyn Console,
    digest: Digest,
}

impl Sink for Relay<'_> {
    fn listening(&self) -> bool {
        false
    }

    fn wants_explanations(&self) -> bool {
        true
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Output { host, descriptor, bytes } => self.console.write(host, descriptor, &bytes),
            Event::Traffic { nanoseconds, traffic: Traffic::Sent { flight, .. } } => {
                self.console.packet(nanoseconds, &flight.parcel.packet);
            }
            _ => self.digest.record(0, &event).into_iter().for_each(|new| self.console.explain(new)),
        }
    }
}
