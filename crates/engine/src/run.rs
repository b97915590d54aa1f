//! Running programs to their end, with nobody choosing the schedule.

use std::collections::BTreeMap;
use std::rc::Rc;

use cvm::{Diagnostic, Files, Program, Severity};

use crate::aside::Site;
use crate::event::{Event, Sink};
use crate::explain;
use crate::fabric::Traffic;
use crate::lesson::StartError;
use crate::program::RunOptions;
use crate::violation::{Violation, ViolationKind};
use crate::wire::Packet;
use crate::words::grouped;

/// Refusals and notes explained for one line, after which that line stays quiet.
const REMARKS_PER_LINE: u32 = 20;

/// The programs' standard streams, and a channel for the lab's own words. A host is an index into
/// [`RunOptions::hosts`].
pub trait Console {
    /// Takes output for descriptor 1 or 2.
    fn write(&mut self, host: usize, descriptor: i32, bytes: &[u8]);

    /// Takes a compiler warning, which has no host, or the explanation of a failure or of undefined behaviour.
    fn remark(&mut self, host: Option<usize>, remark: &Diagnostic);

    /// Gives up to `most` bytes of standard input, and none at its end.
    fn read(&mut self, _host: usize, _most: usize) -> Vec<u8> {
        Vec::new()
    }

    /// Sees each packet as it leaves its adapter, with the simulated time.
    fn packet(&mut self, _nanoseconds: u64, _packet: &Packet) {}
}

/// A [`Console`] that keeps all the text, of all hosts together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Transcript {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub remarks: Vec<Diagnostic>,
}

impl Console for Transcript {
    fn write(&mut self, _: usize, descriptor: i32, bytes: &[u8]) {
        if descriptor == 1 { &mut self.stdout } else { &mut self.stderr }.extend(bytes);
    }

    fn remark(&mut self, _: Option<usize>, remark: &Diagnostic) {
        self.remarks.push(remark.clone());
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
    let (mut world, warnings) = match options.stage(files, false) {
        Ok(staged) => staged,
        Err(error) => return Ending::NotStarted(error),
    };
    warnings.iter().for_each(|warning| console.remark(None, warning));
    let programs = (0..world.host_count()).map(|host| world.machine(host).program().clone()).collect();
    let mut relay = Relay { console, programs, remarks: BTreeMap::new() };
    let mut left = options.max_steps;
    while left > 0
        && let Some(work) = world.stride(left, &mut relay)
    {
        left = left.saturating_sub(work);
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

/// Passes output, packets and explanations on to a [`Console`].
struct Relay<'a> {
    console: &'a mut dyn Console,
    programs: Vec<Rc<Program>>,
    remarks: BTreeMap<Site, u32>,
}

impl Relay<'_> {
    fn remark(&mut self, severity: Severity, site: Site, message: String, notes: Vec<(Site, String)>) {
        let made = self.remarks.entry(site).or_default();
        if *made < REMARKS_PER_LINE {
            *made += 1;
            let at = |severity, site: Site, text| {
                Diagnostic::new(severity, text, site.span, self.programs[site.host].sources())
            };
            let mut remark = at(severity, site, message);
            remark.notes = notes.into_iter().map(|(site, text)| at(Severity::Note, site, text)).collect();
            self.console.remark(Some(site.host), &remark);
        }
    }
}

impl Sink for Relay<'_> {
    fn listening(&self) -> bool {
        false
    }

    fn wants_explanations(&self) -> bool {
        true
    }

    fn event(&mut self, event: Event) {
        let (site, message) = match event {
            Event::Output { host, descriptor, bytes } => return self.console.write(host, descriptor, &bytes),
            Event::Warning { site, message, notes } => {
                return self.remark(Severity::Warning, site, message, notes);
            }
            Event::Traffic { nanoseconds, traffic: Traffic::Sent { flight, .. } } => {
                return self.console.packet(nanoseconds, &flight.parcel.packet);
            }
            Event::Traffic { traffic, .. } => match explain::failure(&traffic) {
                Some(failure) => failure,
                None => return,
            },
            Event::Outcome { site, message } => (site, message),
            Event::Refused { function, errno, reason, site } => {
                (site, explain::refusal(function, errno, &reason))
            }
            Event::Program(host, cvm::Event::Note { message, span, .. }) => (Site { host, span }, message),
            _ => return,
        };
        self.remark(Severity::Note, site, message, Vec::new());
    }

    fn input(&mut self, host: usize, most: usize) -> Vec<u8> {
        self.console.read(host, most)
    }
}
