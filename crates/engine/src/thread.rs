//! Names a thread among those of all hosts.

use cvm::ThreadId;

/// A thread of one host's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Thread {
    pub host: usize,
    pub id: ThreadId,
}
