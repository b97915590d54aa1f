//! A scenario may name the actors whose order is a choice. The others then run to rest first, in a fixed order.

use super::{Action, Thread, World};
use crate::fabric::Move;
use crate::violation::{Violation, ViolationKind};

/// The actors that are not threads.
const PARTS_OF_THE_STACK: [&str; 5] = ["adapter", "network", "timer", "mad-timer", "al-worker"];

impl World {
    pub fn has_choices(&self) -> bool {
        !self.rules.choices.is_empty()
    }

    pub(super) fn is_choice(&self, action: Action) -> bool {
        !self.has_choices() || self.is_choice_named(&self.actor_name(action))
    }

    pub(super) fn is_choice_named(&self, actor: &str) -> bool {
        // With several hosts the actor is "server's adapter", and "adapter" stands for each host's.
        let is_meant = |name: &String| {
            actor.strip_suffix(name.as_str()).is_some_and(|owner| {
                owner.is_empty() || owner.ends_with("'s ") && PARTS_OF_THE_STACK.contains(&name.as_str())
            })
        };
        !self.has_choices() || self.rules.choices.iter().any(is_meant)
    }

    /// Leaves only the first of the actions that are no choice, if there is one. The fabric's come first.
    pub(super) fn narrow(&self, actions: &mut Vec<Action>) {
        if !self.has_choices() {
            return;
        }
        let forced = actions.iter().copied().filter(|&action| !self.is_choice(action));
        if let Some(first) = forced.min_by_key(|action| !matches!(action, Action::Fabric(_))) {
            *actions = vec![first];
        }
    }

    /// The action that must come next, with no time passing.
    pub fn forced(&self) -> Option<Action> {
        let may_be_forced = || {
            self.fabric.is_busy()
                || self.busy_workers().next().is_some()
                || self.threads().any(|thread| self.runs_to_rest(thread) && self.can_run(thread))
        };
        let first = (self.has_choices() && may_be_forced()).then(|| self.actions().first().copied())??;
        (!self.is_choice(first) && !self.takes_time(first)).then_some(first)
    }

    fn takes_time(&self, action: Action) -> bool {
        match action {
            Action::Fabric(next) => matches!(next, Move::Expire { .. }) || self.fabric.wait_for(next) > 0,
            _ => matches!(action, Action::Timer(_) | Action::Alarm(..)),
        }
    }

    pub fn runs_to_rest(&self, thread: Thread) -> bool {
        !self.is_choice(Action::Thread(thread))
    }

    /// A misspelt name would leave its actor's order unexplored, and so pass a race.
    pub(super) fn unknown_choice(&self) -> Option<Violation> {
        let is_known = |name: &&String| {
            PARTS_OF_THE_STACK.contains(&name.as_str())
                || self.threads().any(|own| self.thread_name(own) == **name)
        };
        let name = self.rules.choices.iter().find(|name| !is_known(name))?;
        let message = format!("the scenario's `choices` name `{name}`, but the run has no such actor");
        Some(Violation::new(ViolationKind::Unmodelled, &message, None))
    }
}
