//! Stepping over a program's helpers. A step runs through their lines, but holds only one verb or poll, so
//! that a set-up can be followed and a loop that waits does not spin.

use cvm::{FileId, Pace};

use super::{Thread, World};
use crate::event::Silent;

/// How many statements ahead the next verb is looked for.
const FORESIGHT: u64 = 200;

impl World {
    /// By file, whether it is the program's own. `None` unless one of those is stepped over.
    pub(super) fn files_with_helpers(&self, host: usize) -> Option<Vec<bool>> {
        if self.rules.is_lesson {
            return None;
        }
        let sources = self.sources(host);
        let own: Vec<bool> =
            (0..sources.file_count() as u32).map(|file| !sources.is_system(FileId(file))).collect();
        (own != self.host_rules(host).stepped).then_some(own)
    }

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
