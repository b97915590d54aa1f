//! Judging goals.

use cvm::{Unavailable, Value};

use super::Goal;
use super::manifest::{Condition, Watch};
use crate::check::{Report, Verdict};
use crate::world::World;

/// Evaluates `watch` in the first thread that has its names in scope.
pub(crate) fn evaluate(watch: &Watch, world: &World) -> Result<Value, Unavailable> {
    let mut results =
        world.threads().map(|thread| world.machine(thread.host).evaluate(thread.id, &watch.expression));
    let first = results.next().unwrap_or(Err(Unavailable::Unreadable));
    first.or_else(|why| results.find(Result::is_ok).unwrap_or(Err(why)))
}

impl Condition {
    pub fn holds(&self, world: &World) -> bool {
        let is_true = |watch| evaluate(watch, world).is_ok_and(|value| value.number.is_some_and(|n| n != 0));
        let went_wrong_so = || world.violation().is_some_and(|found| self.violation.contains(&found.kind));
        let was_found = |sighting| world.ipoib().is_some_and(|ipoib| ipoib.sightings.contains(sighting));
        (!self.finished || world.has_finished())
            && (self.violation.is_empty() || went_wrong_so())
            && (self.found.is_empty() || self.found.iter().any(was_found))
            && self.when.as_ref().is_none_or(is_true)
    }
}

impl Goal {
    /// Whether Check judges it, as opposed to a run.
    pub fn needs_check(&self) -> bool {
        self.run.is_none()
    }

    /// Whether `report` has the verdicts that it asks for.
    pub fn met_by(&self, report: &Report) -> bool {
        let is_reported = |(name, verdict): (&String, &Verdict)| {
            report.scenarios.iter().any(|scenario| scenario.name == *name && scenario.verdict == *verdict)
        };
        self.needs_check() && self.verdicts.iter().all(is_reported)
    }
}
