//! Counts the events that goals wait for. A run that has no such goals, and Check, keep no count.

use std::rc::Rc;

use super::{Sign, World};
use crate::event::{Event, Sink};

#[derive(Clone)]
pub(super) struct Tally {
    /// Each with the host that it is limited to.
    signs: Rc<[(Sign, Option<usize>)]>,
    /// How many more times each has to happen.
    missing: Vec<u32>,
}

/// Counts events on their way to another sink.
pub(super) struct Counting<'a> {
    pub tally: &'a mut Tally,
    pub sink: &'a mut dyn Sink,
}

impl Sink for Counting<'_> {
    fn listening(&self) -> bool {
        self.sink.listening()
    }

    fn wants_explanations(&self) -> bool {
        true
    }

    fn event(&mut self, event: Event) {
        for ((sign, only), missing) in self.tally.signs.iter().zip(&mut self.tally.missing) {
            if *missing > 0 && sign.host_of(&event).is_some_and(|host| only.is_none_or(|only| only == host)) {
                *missing -= 1;
            }
        }
        self.sink.event(event);
    }
}

impl World {
    /// Counts `signs` from now on.
    pub fn looking_for<'a>(self, signs: impl Iterator<Item = &'a Sign>) -> World {
        let host = |name: &String| self.fabric.topology().names().iter().position(|host| host == name);
        let signs: Rc<[_]> = signs.map(|sign| (sign.clone(), sign.on.as_ref().and_then(host))).collect();
        let missing = signs.iter().map(|(sign, _)| sign.count).collect();
        World { tally: (!signs.is_empty()).then(|| Box::new(Tally { signs, missing })), ..self }
    }

    pub fn has_seen(&self, sign: &Sign) -> bool {
        self.still_missing(sign) == Some(0)
    }

    /// How many more times `sign` has to happen, if it is counted.
    pub fn still_missing(&self, sign: &Sign) -> Option<u32> {
        let tally = self.tally.as_ref()?;
        Some(tally.missing[tally.signs.iter().position(|(known, _)| known == sign)?])
    }
}
