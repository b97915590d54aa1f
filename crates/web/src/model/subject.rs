//! What a [`Bench`] needs to know about the thing that it runs.

use engine::view::Status;
use engine::{Session, StartError};

use super::commands::Command;
use super::drafts::{VersionChange, VersionMenu};
use super::pace::Pace;
use super::{Action, Bench, Panel};

/// A lesson or the sandbox. It owns the text, and whatever is saved.
pub(crate) trait Subject: 'static {
    /// Names the downloads.
    fn id(&self) -> &str;

    fn tabs(&self) -> Vec<String>;

    /// The one of the tabs that can be typed in.
    fn editable(&self) -> &str;

    fn text(&self, file: &str) -> &str;

    /// The text against which changed lines are marked.
    fn original(&self, _file: &str) -> Option<&str> {
        None
    }

    fn version_menu(&self) -> VersionMenu;

    /// The first is open at the start.
    fn panels(&self) -> &'static [Panel];

    fn offers(&self, command: Command) -> bool;

    /// Whether the learner may drop packets and cut links.
    fn offers_interference(&self) -> bool {
        true
    }

    /// The command that is drawn as the obvious thing to do.
    fn suggestion(&self, status: &Status) -> Option<Command>;

    /// How Run plays.
    fn pace(&self) -> Pace;

    fn edit(&mut self, text: String);

    fn change_version(&mut self, change: VersionChange);

    fn start(&mut self) -> Result<Session, StartError>;

    /// Sees each move of the run, and says whether Run should stop there.
    fn follow(&mut self, _session: &Session) -> bool {
        false
    }

    /// Carries out an action that only this subject knows.
    fn handle(bench: &mut Bench<Self>, action: Action)
    where
        Self: Sized;
}
