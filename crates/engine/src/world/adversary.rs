//! Where hold-ups and losses fall. Each draw depends only on the seed and a count, so any run can be replayed.

use std::rc::Rc;

use super::{Action, Party, World};
use crate::fabric::{Interference, Move};
use crate::random::scramble;
use crate::timing::{Adversary, Departure, Mishap, Timing};

/// One step in so many is a hold-up. The seed picks among these, as some bugs need many and some few.
const RARITIES: [u64; 4] = [6, 16, 64, 256];
/// Long hold-ups may take this long in all, and half of the run's time besides. More would use up the
/// patience of a correct program that gives up after a second or two.
const ALLOWANCE_NANOSECONDS: u64 = 50_000_000;
/// The shortest hold-up is the longest, halved this many times.
const HALVINGS: u64 = 22;
/// The longest once the allowance is used up.
const BRIEF_NANOSECONDS: u64 = 50;

/// Keeps apart the draws that share a count.
#[derive(Clone, Copy)]
enum Question {
    Rarity,
    Whether,
    HowLong,
    Loss,
}

fn draw(seed: u64, question: Question, count: u64) -> u64 {
    scramble(scramble(seed) ^ (count << 2 | question as u64))
}

impl World {
    pub fn against(self, adversary: Option<Adversary>) -> World {
        World { adversary: adversary.map(Rc::new), ..self }
    }

    pub(super) fn is_preemptive(&self) -> bool {
        self.adversary.as_ref().is_some_and(|adversary| adversary.preempts())
    }

    /// The number of the step that comes next.
    pub fn next_step(&self) -> u64 {
        self.pacing.steps + 1
    }

    /// What the adversary does in place of `action`, if anything.
    pub(super) fn mischief(&self, action: Action) -> Option<Action> {
        let (step, packet) = (self.next_step(), action.delivery());
        let drop = || packet.map(|id| Action::Interfere(Interference::Drop(id)));
        match &**self.adversary.as_ref()? {
            Adversary::Scripted(departures) => {
                let index =
                    departures.binary_search_by_key(&step, |departure: &Departure| departure.step).ok()?;
                match departures[index].mishap {
                    Mishap::Drop => drop(),
                    Mishap::HoldUp => {
                        self.may_hold_up(action).map(|party| Action::HoldUp(party, party.longest_hold_up()))
                    }
                }
            }
            &Adversary::Random { timing, seed, loss } => {
                let threshold = (loss * (1u64 << 32) as f64) as u64;
                if packet.is_some_and(|id| draw(seed, Question::Loss, id) >> 32 < threshold) {
                    return drop();
                }
                let rarity = RARITIES[(draw(seed, Question::Rarity, 0) % RARITIES.len() as u64) as usize];
                // A packet has a step or two, where a thread has dozens.
                let rarity = if action.thread().is_some() { rarity } else { rarity.div_ceil(8) + 2 };
                let strikes =
                    timing == Timing::Hostile && draw(seed, Question::Whether, step).is_multiple_of(rarity);
                let party = strikes.then(|| self.may_hold_up(action))??;
                Some(Action::HoldUp(
                    party,
                    self.length_of_hold_up(party, draw(seed, Question::HowLong, step)),
                ))
            }
        }
    }

    /// Half are nearly the longest, and the rest of any order of magnitude.
    fn length_of_hold_up(&self, party: Party, random: u64) -> u64 {
        let halvings = (random >> 1) % if random & 1 == 0 { 3 } else { HALVINGS };
        let nanoseconds = (party.longest_hold_up() >> halvings).max(1);
        let is_affordable = self.pacing.hold_ups.spent <= ALLOWANCE_NANOSECONDS + self.clock / 2;
        if is_affordable { nanoseconds } else { 1 + nanoseconds % BRIEF_NANOSECONDS }
    }
}

impl Action {
    /// The packet that it delivers.
    pub fn delivery(self) -> Option<u64> {
        if let Action::Fabric(Move::Deliver(id)) = self { Some(id) } else { None }
    }
}
