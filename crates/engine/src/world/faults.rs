//! A lesson's budget of packet faults, which the learner and the search spend.

use serde::Deserialize;

use super::{Action, World};
use crate::fabric::Interference;

/// How many packets may be dropped, and how many duplicated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Faults {
    pub drop: u8,
    pub duplicate: u8,
}

impl World {
    pub fn with_faults(self, faults_left: Faults) -> World {
        World { faults_left, ..self }
    }

    pub fn faults_left(&self) -> Faults {
        self.faults_left
    }

    /// Outside a lesson anything may go wrong.
    pub fn can_afford(&self, interference: Interference) -> bool {
        !self.is_lesson()
            || match interference {
                Interference::Drop(_) => self.faults_left.drop > 0,
                Interference::Duplicate(_) => self.faults_left.duplicate > 0,
                _ => false,
            }
    }

    pub(super) fn pay_for(&mut self, interference: Interference) {
        let left = match interference {
            Interference::Drop(_) => &mut self.faults_left.drop,
            Interference::Duplicate(_) => &mut self.faults_left.duplicate,
            _ => return,
        };
        *left = left.saturating_sub(1);
    }

    /// [`World::actions`], and then the faults that the budget allows. They strike only a packet that could
    /// arrive next, since nobody can tell where on its way a packet was lost or copied.
    pub fn actions_and_faults(&self) -> Vec<Action> {
        let mut actions = self.actions();
        if self.faults_left != Faults::default() {
            let packets = actions.iter().filter_map(|action| action.delivery());
            let faults = packets.flat_map(|id| [Interference::Drop(id), Interference::Duplicate(id)]);
            let affordable: Vec<_> = faults.filter(|fault| self.can_afford(*fault)).collect();
            actions.extend(affordable.into_iter().map(Action::Interfere));
        }
        actions
    }
}
