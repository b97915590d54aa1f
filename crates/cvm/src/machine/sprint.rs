//! Running many statements at once, for a caller that would otherwise take them one by one.

use super::Machine;
use super::execute::{Audience, SPRINT};
use super::meter::Meter;
use crate::host::{Pace, Stop, ThreadId};

/// A number of whole statements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distance {
    pub statements: u64,
    /// Those of them that left the memory's version as it was.
    pub quiet: u64,
}

impl Machine {
    /// Runs from one statement to another, until either count reaches `most`. It stops short of any statement
    /// that leaves `files`, calls a native function, raises a note, faults or ends the thread.
    pub fn sprint(&mut self, thread: ThreadId, files: &[bool], mut most: Distance) -> Distance {
        let is_ready = self.can_run(thread) && self.next_statement(thread).is_some();
        while is_ready && most.statements > 0 && most.quiet > 0 && !self.memory().has_watches() {
            // Half a statement cannot be undone, so the run is made again without it.
            let before = self.clone();
            match self.try_sprint(thread, files, most) {
                Ok(covered) => return covered,
                Err(whole) => (*self, most.statements) = (before, whole),
            }
        }
        Distance::default()
    }

    /// Gives the number of whole statements if it had to stop within one.
    fn try_sprint(&mut self, thread: ThreadId, files: &[bool], most: Distance) -> Result<Distance, u64> {
        let mut meter = Meter::new(Pace { pause_in: files, ..Pace::fuel(most.statements) });
        (meter.quiet, meter.version) = (most.quiet, self.memory().version());
        let audience = Audience { host: None, listening: false, noted: &mut self.noted };
        let stop = self.process.with_run(thread, &mut meter, Some(audience), |run| {
            run.leave_first_statement();
            run.execute::<SPRINT>()
        });
        let statements = most.statements - meter.fuel;
        match stop {
            Ok(Some(Stop::OutOfFuel)) => Ok(Distance { statements, quiet: most.quiet - meter.quiet }),
            _ => Err(statements - 1),
        }
    }
}
