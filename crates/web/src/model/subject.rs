//! What a [`Bench`] needs to know about the thing that it runs.

use engine::fabric::Interference;
use engine::view::Status;
use engine::{Session, StartError, Stops, Violation};

use super::commands::Command;
use super::drafts::{VersionChange, VersionMenu};
use super::news::News;
use super::pace::Pace;
use super::scene::Scene;
use super::visit::Shown;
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

    /// Whether the file only supports the code under study.
    fn is_library(&self, _file: &str) -> bool {
        false
    }

    fn text(&self, file: &str) -> &str;

    /// The text against which changed lines are marked.
    fn original(&self, _file: &str) -> Option<&str> {
        None
    }

    fn version_menu(&self) -> VersionMenu;

    fn panels(&self) -> Vec<Panel>;

    fn first_panel(&self) -> Panel {
        self.panels()[0]
    }

    /// Whether the lab says why things go wrong.
    fn explains(&self) -> bool;

    fn offers(&self, command: Command) -> bool;

    /// Whether the learner may do this kind of thing to the network.
    fn offers_interference(&self, _like: Interference) -> bool {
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
    fn observe(&mut self, session: Option<&Session>, scene: &mut Scene, panel: Panel, is_playing: bool);

    /// How the run ends at its current step, where the subject knows more than the session.
    fn ending(&self, _session: &Session) -> Option<Violation> {
        None
    }

    /// Its part of a share link.
    fn shown(&self) -> Shown;

    /// Takes that part over, and says what could not be as it was.
    fn adopt(&mut self, shown: &Shown) -> Option<String>;

    /// What has happened since the last call.
    fn take_news(&mut self) -> Vec<News> {
        Vec::new()
    }

    /// Carries out an action that only this subject knows.
    fn handle(bench: &mut Bench<Self>, action: Action)
    where
        Self: Sized;
}
