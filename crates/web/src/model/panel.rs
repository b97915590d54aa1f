//! The tabs of the side panel.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Panel {
    /// A lesson's own pictures.
    Picture,
    Hosts,
    Fabric,
    Packets,
    Memory,
    States,
    Variables,
    Output,
    Settings,
}

impl Panel {
    pub const ALL: [Panel; 9] = {
        use Panel::*;
        [Picture, Hosts, Fabric, Packets, Memory, States, Variables, Output, Settings]
    };

    /// As links and embeds spell it.
    pub fn name(self) -> &'static str {
        match self {
            Panel::Picture => "picture",
            Panel::Hosts => "hosts",
            Panel::Fabric => "fabric",
            Panel::Packets => "packets",
            Panel::Memory => "memory",
            Panel::States => "states",
            Panel::Variables => "variables",
            Panel::Output => "output",
            Panel::Settings => "settings",
        }
    }

    pub fn called(name: &str) -> Option<Panel> {
        Panel::ALL.into_iter().find(|panel| panel.name() == name)
    }

    /// Whether packets can be watched in it.
    pub fn shows_traffic(self) -> bool {
        matches!(self, Panel::Fabric | Panel::Packets | Panel::Memory | Panel::States)
    }
}
