//! What stops a run, besides its breakpoints.

use engine::{Session, Stops, Watchpoint};

use super::Sandbox;

const MOST_WATCHES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RunTo {
    End,
    Completion,
    Error,
}

pub(crate) struct Watch {
    pub host: usize,
    pub text: String,
    /// Its value now, or why it has none.
    pub value: Result<String, String>,
    point: Watchpoint,
}

impl Sandbox {
    pub(super) fn watch(&mut self, host: usize, text: String) {
        self.watch_error = match Watchpoint::expression(host, &text) {
            _ if self.watches.len() >= MOST_WATCHES => Some(format!("at most {MOST_WATCHES} can be watched")),
            Ok(point) => {
                self.watches.push(Watch { host, text, value: Err(String::new()), point });
                None
            }
            Err(reason) => Some(reason),
        };
    }

    pub(super) fn read_watches(&mut self, session: Option<&Session>) {
        for watch in &mut self.watches {
            watch.value = session.map_or(Err("nothing is running".into()), |it| it.watched(&watch.point));
        }
    }

    pub(super) fn chosen_stops(&self) -> Stops {
        let mut stops = Stops::default();
        stops.watchpoints = self.watches.iter().map(|watch| watch.point.clone()).collect();
        (stops.completion, stops.error) = (self.run_to == RunTo::Completion, self.run_to == RunTo::Error);
        stops
    }
}
