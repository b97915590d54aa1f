//! What stays fixed for a whole run.

use cvm::{Diagnostic, FileId, Files, Options, Program};

use crate::bind;

/// Compiles a program against the lab's headers and native functions.
pub(crate) fn compile(files: &dyn Files, options: Options) -> Result<Program, Vec<Diagnostic>> {
    cvm::compile(files, &Options { headers: bind::HEADERS.to_vec(), natives: bind::prototypes(), ..options })
}

/// How a world is stepped and judged.
pub(crate) struct Rules {
    /// In a lesson, sleeping only yields, and the end is checked for leaks and for work not done.
    pub is_lesson: bool,
    /// The most statements that one thread of a lesson may run.
    pub step_bound: u64,
    pub gate: Option<Gate>,
    /// The actors whose order is a choice. Empty for all.
    pub choices: Vec<String>,
    /// For each input that is a P_Key table: its position among the inputs, and its host.
    pub tables: Vec<(usize, usize)>,
}

impl Rules {
    /// For programs that run by themselves.
    pub const FREE: Rules =
        Rules { is_lesson: false, step_bound: u64::MAX, gate: None, choices: Vec::new(), tables: Vec::new() };
}

/// How one host's program is stepped.
pub(crate) struct HostRules {
    pub main_thread: String,
    /// By file: whether a step stops at its statements.
    pub stepped: Vec<bool>,
    /// By file, whether it is the program's own. `None` in a lesson, and unless one of those is stepped over.
    pub with_helpers: Option<Vec<bool>>,
    /// The learner's file, in a lesson.
    pub editable: Option<FileId>,
}

impl HostRules {
    pub fn steps_in(&self, file: FileId) -> bool {
        self.stepped.get(file.0 as usize).is_some_and(|stepped| *stepped)
    }
}

/// Lets one thread run only at certain points of the others, and then in a single step.
pub(crate) struct Gate {
    /// The function that the thread starts in.
    pub thread: String,
    /// Natives on entry to which it may run.
    pub before: Vec<usize>,
    /// Natives after whose return it may run at any time.
    pub after: Vec<usize>,
}
