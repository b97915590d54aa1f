//! What an embed leaves out: panels, lines of the code, and editing.

use std::ops::RangeInclusive;

use super::sandbox::SandboxAction;
use super::{Action, Panel};

/// The parts of the workbench that are not tabs of the side panel.
const PARTS: [&str; 4] = ["story", "code", "actors", "timeline"];

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Trim {
    pub is_embedded: bool,
    /// Names of parts and panels. `None` shows all.
    pub panels: Option<Vec<String>>,
    pub is_read_only: bool,
    pub hidden_lines: Vec<RangeInclusive<usize>>,
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\n', '\t']).filter(|word| !word.is_empty())
}

impl Trim {
    /// From the attributes `panels`, `hide-lines` and `readonly`.
    pub fn parse(panels: Option<&str>, lines: &str, is_read_only: bool) -> Result<Trim, String> {
        let panels: Option<Vec<_>> = panels.map(|list| words(list).map(str::to_lowercase).collect());
        let is_known = |name: &&String| PARTS.contains(&name.as_str()) || Panel::called(name).is_some();
        if let Some(name) = panels.iter().flatten().find(|name| !is_known(name)) {
            let known: Vec<_> = PARTS.into_iter().chain(Panel::ALL.map(Panel::name)).collect();
            return Err(format!("There is no panel `{name}`. There are: {}.", known.join(", ")));
        }
        let range = |word: &str| {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            let range =
                first.parse().ok().zip(last.parse().ok()).filter(|&(first, last)| 0 < first && first <= last);
            range
                .map(|(first, last)| first..=last)
                .ok_or(format!("`hide-lines` takes lines such as `1-12, 30`, and not `{word}`."))
        };
        let hidden_lines = words(lines).map(range).collect::<Result<_, _>>()?;
        Ok(Trim { is_embedded: true, panels, is_read_only, hidden_lines })
    }

    pub fn shows(&self, name: &str) -> bool {
        self.panels.as_ref().is_none_or(|panels| panels.iter().any(|panel| panel == name))
    }

    pub fn forbids(&self, action: &Action) -> bool {
        self.is_read_only && matches!(action, Action::Edit(_) | Action::Sandbox(SandboxAction::File(_)))
    }
}

impl Action {
    /// Whether it changes code or settings, and not only the view of them.
    pub fn changes_work(&self) -> bool {
        use SandboxAction::*;
        matches!(
            self,
            Action::Edit(_)
                | Action::Sandbox(File(_) | UsePlan(_) | AddHost | RemoveHost(_) | Host(..) | Settings(_))
        )
    }
}
