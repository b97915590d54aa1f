//! What a [`Bench`] needs to know about the thing that it runs.

use engine::view::Status;
use engine::{Session, StartError, Stops};

use super::commands::Command;
use super::drafts::{VersionChange, VersionMenu};
use super::pace::Pace;
use super::scene::Scene;
use super::{Action, Bench, Panel};

/// A lesson or the sandbox. It owns the text, and whatever is saved.
pub(crate) trait Subject: 'static {
    /// Names the downloads.
    fn id(&self) -> &str;

    fn tabs(&self) -> Vec<String>;

    /// The tab that is open at the start, and can be typed in.
    fn editable(&self) -> &str;

    fn can_edit(&self, file: &str) -> bool {
        file == self.editable()
    }

    fn text(&self, file: &str) -> &str;

    /// The text against which changed lines are marked.
    fn original(&self, _file: &str) -> Option<&str> {
        None
    }

    fn version_menu(&self) -> VersionMenu;

    fn panels(&self) -> &'static [Panel];

    fn first_panel(&self) -> Panel {
        self.panels()[0]
    }

    /// Whether the lab says why things go wrong.
    fn explains(&self) -> bool {
        true
    }

    fn offers(&self, command: Command) -> bool;

    /// Whether the learner may drop packets and cut links.
    fn offers_interference(&self) -> bool {
        true
    }

    /// The command that is drawn as the obvious thing to do.
    fn suggestion(&self, status: &Status) -> Option<Command>;

    /// How Run plays while this panel is open.
    fn pace(&self, panel: Panel) -> Pace;

    /// What ends a run at full speed, besides the breakpoints.
    fn stops(&self) -> Stops {
        Stops::default()
    }

    fn edit(&mut self, file: &str, text: String);

    fn change_version(&mut self, change: VersionChange);

    fn start(&mut self) -> Result<Session, StartError>;

    /// Sees each move of the run, and says whether Run should stop there.
    fn follow(&mut self, _session: &Session) -> bool {
        false
    }

    /// Reads what only this subject draws. There is no session if the code does not start.
    fn observe(&mut self, _session: Option<&Session>, _scene: &mut Scene, _panel: Panel, _is_playing: bool) {}

    /// Carries out an action that only this subject knows.
    fn handle(bench: &mut Bench<Self>, action: Action)
    where
        Self: Sized;
}
