//! Completion queues.

use std::collections::BTreeSet;

use super::refusal::{fits, unused, within};
use super::{Adapter, ContextId, CqId, Object, Refusal};

/// A completion queue. Its size is only a number, so a huge one costs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cq {
    pub context: ContextId,
    /// The entries granted: at least those asked for.
    pub cqe: u32,
    pub(super) users: BTreeSet<Object>,
}

impl Cq {
    pub(super) fn detail(&self) -> String {
        match self.cqe {
            1 => "1 entry".to_owned(),
            cqe => format!("{cqe} entries"),
        }
    }
}

impl Adapter {
    pub fn create_cq(&mut self, context: ContextId, cqe: i32, comp_vector: i32) -> Result<CqId, Refusal> {
        let limits = self.limits();
        fits(self.kind(), "cqe", cqe.max(0).unsigned_abs(), limits.max_cqe)?;
        within("cqe", cqe, 1, limits.max_cqe)?;
        within("comp_vector", comp_vector, 0, limits.num_comp_vectors - 1)?;
        // The ring is a power of two, and one slot stays empty.
        let cqe = (cqe.unsigned_abs() + 1).next_power_of_two() - 1;
        let owner = self.contexts.get_mut(context)?;
        let cq = self.cqs.insert(limits.max_cq, |_| Cq { context, cqe, users: BTreeSet::new() })?;
        owner.cqs.insert(cq);
        Ok(cq)
    }

    pub fn cq(&self, cq: CqId) -> Result<&Cq, Refusal> {
        self.cqs.get(cq)
    }

    /// Busy while any QP reports to it.
    pub fn destroy_cq(&mut self, cq: CqId) -> Result<(), Refusal> {
        unused(cq, &self.cqs.get(cq)?.users)?;
        let context = self.cqs.remove(cq)?.context;
        self.contexts.get_mut(context)?.cqs.remove(&cq);
        Ok(())
    }
}
