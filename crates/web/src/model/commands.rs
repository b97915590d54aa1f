//! The one table behind the buttons, the keys and the help sheet.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Reset,
    Back,
    Step,
    Run,
    Finish,
    /// Moves the actor with this index.
    Move(usize),
    Check,
    Breakpoint,
    Help,
}

pub(crate) struct Entry {
    pub command: Command,
    pub name: &'static str,
    /// As `aria-keyshortcuts` spells them.
    pub keys: &'static [&'static str],
    /// The key as it is printed on a button.
    pub hint: &'static str,
    pub help: &'static str,
}

pub(crate) const COMMANDS: &[Entry] = &[
    Entry { command: Command::Step, name: "Step", keys: &["ArrowRight"], hint: "→", help: "Do one step" },
    Entry { command: Command::Back, name: "Back", keys: &["ArrowLeft"], hint: "←", help: "Undo one step" },
    Entry {
        command: Command::Run,
        name: "Run",
        keys: &["Space"],
        hint: "Space",
        help: "Play to a breakpoint, the goal or the end; press again to pause",
    },
    Entry {
        command: Command::Finish,
        name: "Finish",
        keys: &["F"],
        hint: "F",
        help: "Run at full speed, to a breakpoint or the end",
    },
    Entry { command: Command::Reset, name: "Reset", keys: &["R"], hint: "R", help: "Start the run again" },
    Entry {
        command: Command::Move(0),
        name: "Move",
        keys: &["1", "2", "3", "4", "5", "6", "7", "8", "9"],
        hint: "1 to 9",
        help: "Choose who moves next",
    },
    Entry {
        command: Command::Check,
        name: "Check",
        keys: &["Control+Enter"],
        hint: "Ctrl+Enter",
        help: "Search the inputs and schedules for one that breaks the code",
    },
    Entry {
        command: Command::Breakpoint,
        name: "Breakpoint",
        keys: &["F9", "Control+B"],
        hint: "F9 or Ctrl+B",
        help: "Set or clear one on the caret's line; or click a line number",
    },
    Entry { command: Command::Help, name: "Help", keys: &["?"], hint: "?", help: "Show this sheet" },
];

impl Command {
    pub fn entry(self) -> &'static Entry {
        let listed = if let Command::Move(_) = self { Command::Move(0) } else { self };
        COMMANDS.iter().find(|entry| entry.command == listed).expect("every command is in the table")
    }

    /// `key` is a `KeyboardEvent.key`; `control` covers the Command key too.
    pub fn for_key(key: &str, control: bool) -> Option<Command> {
        let chord = format!("{}{}", if control { "Control+" } else { "" }, key.replace(' ', "Space"));
        COMMANDS.iter().find_map(|entry| {
            let index = entry.keys.iter().position(|known| known.eq_ignore_ascii_case(&chord))?;
            Some(if let Command::Move(_) = entry.command { Command::Move(index) } else { entry.command })
        })
    }

    /// Whether its keys mean nothing to a text field, so that they work there too.
    pub fn works_while_typing(self) -> bool {
        matches!(self, Command::Check | Command::Breakpoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_find_their_commands() {
        assert_eq!(Command::for_key(" ", false), Some(Command::Run));
        assert_eq!(Command::for_key("3", false), Some(Command::Move(2)));
        assert_eq!(Command::for_key("r", false), Some(Command::Reset));
        assert_eq!(Command::for_key("Enter", true), Some(Command::Check));
    }

    #[test]
    fn the_browser_keeps_its_own_shortcuts() {
        assert_eq!(Command::for_key("r", true), None);
        assert_eq!(Command::for_key("1", true), None);
    }

    #[test]
    fn no_key_has_two_meanings() {
        let keys: Vec<_> = COMMANDS.iter().flat_map(|entry| entry.keys).collect();
        assert_eq!(keys.iter().collect::<std::collections::BTreeSet<_>>().len(), keys.len());
    }
}
