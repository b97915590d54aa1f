//! Judging goals.

use cvm::{Unavailable, Value};

use super::Goal;
use super::manifest::{Condition, Watch};
use crate::check::{Report, Verdict};
use crate::world::World;

/// Evaluates `watch` in the first thread of `host` that has its names in scope.
pub(crate) fn evaluate(watch: &Watch, world: &World, host: usize) -> Result<Value, Unavailable> {
    let threads = world.threads().filter(|thread| thread.host == host);
    let mut results = threads.map(|thread| world.machine(host).evaluate(thread.id, &watch.expression));
    let first = results.next().unwrap_or(Err(Unavailable::Unreadable));
    first.or_else(|why| results.find(Result::is_ok).unwrap_or(Err(why)))
}

/// The first host on which `watch` is not 0.
pub(crate) fn host_where(watch: &Watch, world: &World) -> Option<usize> {
    let is_true = |value: Value| value.number.is_some_and(|number| number != 0);
    (0..world.host_count()).find(|&host| evaluate(watch, world, host).is_ok_and(is_true))
}

impl Condition {
    pub fn holds(&self, world: &World) -> bool {
        let fabric = world.fabric();
        let went_wrong_so = || world.violation().is_some_and(|found| self.violation.contains(&found.kind));
        let was_found = |sighting| world.ipoib().is_some_and(|ipoib| ipoib.sightings.contains(sighting));
        let is_in_state = |(name, state): (&String, &String)| {
            let host = (0..fabric.topology().hosts()).find(|&host| fabric.name(host) == name);
            host.is_some_and(|host| {
                fabric.adapter(host).qps.iter().any(|(_, qp)| qp.state().to_string() == *state)
            })
        };
        (!self.finished || world.has_finished())
            && (self.violation.is_empty() || went_wrong_so())
            && (self.found.is_empty() || self.found.iter().any(was_found))
            && self.seen.iter().all(|sign| world.has_seen(sign))
            && self.qp_state.iter().all(is_in_state)
            && fabric.traps_heard >= self.traps
            && (0..fabric.topology().hosts())
                .any(|host| fabric.adapter(host).port.bad_pkey_cntr >= self.bad_pkeys)
            && self.when.as_ref().is_none_or(|watch| host_where(watch, world).is_some())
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
