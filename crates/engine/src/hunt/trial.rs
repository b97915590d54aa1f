//! One run of a hunt.

use std::collections::BTreeMap;

use super::candidates::{Candidates, MOST_DEPARTURES};
use crate::aside::Site;
use crate::diagnose::Finding;
use crate::event::{Event, Gist};
use crate::fabric::{Interference, Traffic};
use crate::timing::{Adversary, Departure, Mishap};
use crate::transport::Activity;
use crate::verbs::WcStatus;
use crate::violation::Violation;
use crate::words::excerpt;
use crate::world::{Action, Party, World};

/// The bytes of output that are kept for a report, and the characters of its last line that it quotes.
const KEPT_OUTPUT: usize = 512;
const LINE_WIDTH: usize = 120;

/// A line, and whether it drew only a warning. A line that always draws one may still come to fail.
pub(super) type Source = (Site, bool);

pub(super) enum Outcome {
    Finished,
    /// The first process to exit with a status other than 0, in words. What follows from that would only mislead.
    Failed(String),
    Stopped(Violation),
    CutShort,
}

pub(super) struct Trial {
    pub adversary: Adversary,
    pub world: World,
    pub work: u64,
    /// The first warning and the first failed request of each line, in the order in which they came.
    pub troubles: Vec<(Source, String)>,
    /// A scripted run's departures, in words.
    pub story: Vec<String>,
    /// The end of what each host has printed.
    printed: Vec<Vec<u8>>,
    /// How often each party has been at each place since the last departure.
    visits: BTreeMap<(Party, u64, Mishap), u32>,
}

impl Trial {
    pub fn new(start: &World, adversary: Adversary) -> Self {
        let world = start.clone().against(Some(adversary.clone()));
        let printed = vec![Vec::new(); world.host_count()];
        Self {
            adversary,
            world,
            printed,
            work: 0,
            troubles: Vec::new(),
            story: Vec::new(),
            visits: BTreeMap::new(),
        }
    }

    pub fn steps(&self) -> u64 {
        self.world.next_step() - 1
    }

    /// Runs on while `budget` lasts, and offers each further departure that it passes.
    pub fn advance(
        &mut self,
        budget: &mut u64,
        most_work: u64,
        candidates: &mut Candidates,
    ) -> Option<Outcome> {
        let mut gist = Gist::default();
        while *budget > 0 {
            let Some(action) = self.world.suggested().filter(|_| self.work < most_work) else {
                if self.world.violation().is_some() {
                    let causes = self.world.last_words();
                    self.troubles.extend(
                        causes
                            .iter()
                            .filter_map(Finding::of)
                            .map(|found| ((found.site, found.is_warning), found.brief())),
                    );
                }
                return Some(match (self.world.violation(), self.world.exit_status()) {
                    (Some(violation), _) => Outcome::Stopped(violation.clone()),
                    (None, status) => status.map_or(Outcome::CutShort, |_| Outcome::Finished),
                });
            };
            let work = self.step(action, candidates, &mut gist).max(1);
            gist.0.drain(..).for_each(|event| self.note(&event));
            self.work += work;
            *budget = budget.saturating_sub(work);
            if let Some(failure) = action.thread().and_then(|thread| self.failure_of(thread.host)) {
                return Some(Outcome::Failed(failure));
            }
        }
        None
    }

    fn step(&mut self, action: Action, candidates: &mut Candidates, gist: &mut Gist) -> u64 {
        let (step, world) = (self.world.next_step(), &mut self.world);
        let Adversary::Scripted(earlier) = &self.adversary else {
            return world.apply(action, gist).statements;
        };
        self.story.extend(mishap_words(world, action));
        if earlier.len() == MOST_DEPARTURES || earlier.last().is_some_and(|last| step <= last.step) {
            return world.apply(action, gist).statements;
        }
        let held = world.may_hold_up(action).map(|party| (party, place(world, action), Mishap::HoldUp));
        let packet =
            action.delivery().filter(|_| candidates.with_loss).and_then(|id| world.fabric().flight(id));
        let dropped = packet.map(|flight| (Party::Path(flight.from), 0, Mishap::Drop));
        let effect = world.apply(action, gist);
        // Waiting before a step that nobody else can notice is the same as waiting after it.
        for key @ (.., mishap) in held.filter(|_| effect.shared).into_iter().chain(dropped) {
            let visits = self.visits.entry(key).or_default();
            candidates.offer(earlier, Departure { step, mishap }, *visits);
            *visits = visits.saturating_add(1);
        }
        effect.statements
    }

    fn failure_of(&self, host: usize) -> Option<String> {
        let status = self.world.status_of(host).filter(|&status| status != 0)?;
        let printed = String::from_utf8_lossy(&self.printed[host]);
        let line = printed.lines().rfind(|line| !line.trim().is_empty());
        let words = line.map(|line| format!(", after printing “{}”", excerpt(line, LINE_WIDTH)));
        let place = (self.world.host_count() > 1).then(|| format!(" on {}", self.world.fabric().name(host)));
        let place = place.unwrap_or_default();
        Some(format!("The program{place} exits with status {status}{}.", words.unwrap_or_default()))
    }

    /// A refused call is not trouble: a correct program may meet a full queue and try again.
    fn note(&mut self, event: &Event) {
        let trouble = match event {
            Event::Output { host, bytes, .. } => {
                let printed = &mut self.printed[*host];
                printed.extend(bytes);
                printed.drain(..printed.len().saturating_sub(KEPT_OUTPUT));
                None
            }
            Event::Traffic {
                traffic: Traffic::Adapter { activity: Activity::Completed { completion, .. }, .. },
                ..
            } => {
                let has_failed = !matches!(completion.status, WcStatus::Success | WcStatus::Flushed);
                completion.origin.0.filter(|_| has_failed).map(|site| {
                    let cause =
                        completion.explanation().map(|cause| format!(": {cause}")).unwrap_or_default();
                    ((site, false), format!("a request fails with {}{cause}", completion.status))
                })
            }
            _ => Finding::of(event)
                .filter(|found| found.is_warning)
                .map(|found| ((found.site, found.is_warning), found.brief())),
        };
        let is_new = |(site, _): &(Source, String)| self.troubles.iter().all(|(known, _)| known != site);
        let trouble = trouble.filter(is_new);
        self.troubles.extend(trouble);
    }
}

/// Tells apart the call stacks of a thread.
fn place(world: &World, action: Action) -> u64 {
    let spans =
        action.thread().into_iter().flat_map(|thread| world.machine(thread.host).frame_spans(thread.id));
    spans.fold(0, |sum, span| {
        sum.wrapping_mul(1_000_003) ^ u64::from(span.file.0) << 32 ^ u64::from(span.start)
    })
}

/// "client is held up at main.c:12:5 (step 40)"
fn mishap_words(world: &World, action: Action) -> Option<String> {
    let what = match action {
        Action::HoldUp(party @ Party::Thread(thread), _) => {
            let place = world.place(thread).map(|site| format!(" at {}", world.locate(site)));
            format!("{} is held up{}", world.party_name(party), place.unwrap_or_default())
        }
        Action::HoldUp(party, _) => format!("{} are held up", world.party_name(party)),
        Action::Interfere(Interference::Drop(id)) => {
            let flight = world.fabric().flight(id)?;
            format!(
                "a packet from {}, {}, is lost",
                world.fabric().name(flight.from),
                flight.parcel.packet.name()
            )
        }
        _ => return None,
    };
    Some(format!("{what} (step {})", world.next_step()))
}
