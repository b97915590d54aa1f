//! Stepping over a program's helpers. A step runs through their lines, but holds only one verb or poll, so
//! that a set-up can be followed and a loop that waits does not spin.

use cvm::Pace;

use super::{Thread, World};
use crate::event::Silent;

/// How many statements ahead the next verb is looked for.
const FORESIGHT: u64 = 200;

impl World {
    /// Whether a step that has come to a statement should run it too.
    pub(super) fn passes_statement(&self, thread: Thread, has_acted: bool) -> bool {
        let rules = self.host_rules(thread.host);
        let acts_again = || {
            let pace = Pace { pause_in: &rules.stepped, ..Pace::fuel(FORESIGHT) };
            let stretch = self.clone().execute(thread, pace, false, &mut Silent);
            stretch.reached_outside || stretch.polled_in_vain
        };
        let innermost = self.machine(thread.host).frame_spans(thread.id).next();
        innermost.is_some_and(|span| !rules.steps_in(span.file)) && !(has_acted && acts_again())
    }
}
