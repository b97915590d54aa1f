//! How fast a run plays.

use engine::view::StepKind;

/// [`Pace::Lines`] starts slowly enough to follow, then keeps doubling so that a hang still ends soon.
const LINE_MILLISECONDS: f64 = 150.0;
const SLOW_MILLISECONDS: f64 = 1000.0;
const DOUBLING_MILLISECONDS: f64 = 170.0;

/// [`Pace::Traffic`] rests on each packet and verb, and less each time. The rests add up to 14 s at most.
const PACKET_REST: Rest = Rest { milliseconds: 560.0, decay: 0.95 };
const VERB_REST: Rest = Rest { milliseconds: 50.0, decay: 0.97 };
/// A shorter rest would still cost a whole frame.
const SHORTEST_REST_MILLISECONDS: f64 = 12.0;
/// Past this many steps a run is too long to watch, and [`Pace::Traffic`] gives way to full speed.
const MOST_WATCHED_STEPS: u64 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    Lines,
    /// Lines take no time, and packets enough to be watched.
    Traffic,
    /// The same, but every step is judged, so it never gives way to full speed.
    JudgedTraffic,
    Full,
    /// At full speed, as far as the next step of this kind.
    Until(StepKind),
    /// Replays towards a far position, and moves only once it is there.
    Seek(usize),
    /// Makes the moves of a share link.
    Replay,
}

struct Rest {
    milliseconds: f64,
    decay: f64,
}

impl Rest {
    fn take(&mut self) -> f64 {
        let now = self.milliseconds;
        self.milliseconds *= self.decay;
        if now < SHORTEST_REST_MILLISECONDS { 0.0 } else { now }
    }
}

/// A run that is playing. Times are milliseconds since it began.
pub(crate) struct Playing {
    pub pace: Pace,
    steps: u64,
    rests_until: f64,
    packet_rest: Rest,
    verb_rest: Rest,
}

impl Playing {
    pub fn new(pace: Pace) -> Playing {
        Playing { pace, steps: 0, rests_until: 0.0, packet_rest: PACKET_REST, verb_rest: VERB_REST }
    }

    /// Words for a pace at which single steps cannot be followed.
    pub fn hurry(&self) -> Option<&'static str> {
        match self.pace {
            Pace::Full => Some("Running at full speed…"),
            Pace::Seek(_) => Some("Finding that place in the run…"),
            Pace::Replay => Some("Replaying the run…"),
            _ => None,
        }
    }

    /// Whether it is on its way to a particular step.
    pub fn is_travelling(&self) -> bool {
        matches!(self.pace, Pace::Seek(_) | Pace::Replay | Pace::Until(_))
    }

    pub fn is_due(&self, elapsed: f64) -> bool {
        let rush = || ((elapsed - SLOW_MILLISECONDS) / DOUBLING_MILLISECONDS).exp2();
        match self.pace {
            Pace::Lines => self.steps < (1.0 + elapsed / LINE_MILLISECONDS + rush()) as u64,
            _ => elapsed >= self.rests_until,
        }
    }

    /// Counts a step, and says whether to go on.
    pub fn count(&mut self, kind: StepKind, elapsed: f64) -> bool {
        self.steps += 1;
        match (self.pace, kind) {
            (Pace::Traffic | Pace::JudgedTraffic, StepKind::Packet) => {
                self.rests_until = elapsed + self.packet_rest.take()
            }
            (Pace::Traffic | Pace::JudgedTraffic, StepKind::Verb) => {
                self.rests_until = elapsed + self.verb_rest.take()
            }
            _ => {}
        }
        let has_rested = self.packet_rest.milliseconds < SHORTEST_REST_MILLISECONDS;
        if self.pace == Pace::Traffic && (has_rested || self.steps >= MOST_WATCHED_STEPS) {
            self.pace = Pace::Full;
        }
        self.pace != Pace::Until(kind)
    }
}
