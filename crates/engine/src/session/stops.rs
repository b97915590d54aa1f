//! What ends a fast run early.

use std::collections::{BTreeMap, BTreeSet};

use cvm::{Expression, Location, Unavailable};

use crate::aside::Site;
use crate::diagnose::Finding;
use crate::event::Event;
use crate::fabric::Traffic;
use crate::transport::Activity;
use crate::world::{Action, World};

/// The most bytes that one watchpoint compares.
const MOST_WATCHED_BYTES: u64 = 1 << 16;
/// The bytes that are shown of a range that has changed.
const BYTES_SHOWN: usize = 8;

/// Where [`Session::run`](crate::Session::run) stops.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stops {
    /// Lines by file. The run stops when its next step would begin a statement there.
    pub breakpoints: BTreeMap<String, BTreeSet<u32>>,
    /// It stops after a step of a thread or an adapter that changes one.
    pub watchpoints: Vec<Watchpoint>,
    /// It stops after a step that puts a completion in a CQ.
    pub completion: bool,
    /// It stops after a step that the lab has to explain, such as a refused call or a failed request.
    pub error: bool,
}

/// Why [`Session::run`](crate::Session::run) returned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pause {
    /// The caller asked for it. Running again goes on as if it had not.
    Interrupted,
    Breakpoint(Location),
    /// `index` is into [`Stops::watchpoints`].
    Watchpoint {
        index: usize,
        before: String,
        after: String,
    },
    Completion,
    Error,
    /// Nobody can move. [`Session::status`](crate::Session::status) says why.
    Still,
}

/// A value on one host, whose changes stop a run.
#[derive(Clone, Debug)]
pub struct Watchpoint {
    host: usize,
    target: Target,
}

#[derive(Clone, Debug)]
enum Target {
    Expression { value: Expression, address: Option<Expression> },
    Memory { address: u64, length: u64 },
}

/// What a watchpoint sees at one moment.
#[derive(PartialEq)]
struct Sight {
    text: String,
    /// Of a range, a struct or an array, since their text is cut short.
    bytes: Vec<u8>,
}

impl Watchpoint {
    /// Watches a C expression, in the first thread of `host` in which it has a value. Coming into scope or
    /// going out of it is no change. Of a struct or an array, the first 64 KiB are watched.
    pub fn expression(host: usize, text: &str) -> Result<Self, String> {
        let (value, address) = (Expression::parse(text)?, Expression::parse(&format!("&({text})")).ok());
        Ok(Self { host, target: Target::Expression { value, address } })
    }

    pub fn memory(host: usize, address: u64, length: u64) -> Result<Self, String> {
        if !(1..=MOST_WATCHED_BYTES).contains(&length) {
            return Err(format!("a watchpoint covers from 1 byte to 64 KiB, not {length} bytes"));
        }
        Ok(Self { host, target: Target::Memory { address, length } })
    }

    /// Its value in words, or why it has none.
    pub(super) fn describe(&self, world: &World) -> Result<String, String> {
        self.look(world).map(|sight| sight.words(0)).map_err(|why| why.to_string())
    }

    fn look(&self, world: &World) -> Result<Sight, Unavailable> {
        if self.host >= world.host_count() {
            return Err(Unavailable::Invalid("there is no such host".into()));
        }
        let machine = world.machine(self.host);
        let (value, address) = match &self.target {
            Target::Expression { value, address } => (value, address),
            &Target::Memory { address, length } => {
                let bytes = machine.memory().read(address, length).map_err(|_| Unavailable::Unreadable)?;
                return Ok(Sight { text: String::new(), bytes });
            }
        };
        let look_in = |thread| {
            let value = match machine.evaluate(thread, value) {
                Err(why @ Unavailable::Uninitialised) => {
                    return Ok(Sight { text: why.to_string(), bytes: Vec::new() });
                }
                value => value?,
            };
            let bytes = address.as_ref().filter(|_| value.number.is_none()).and_then(|address| {
                let address = machine.evaluate(thread, address).ok()?.number? as u64;
                machine.memory().read(address, u64::from(value.bits / 8).min(MOST_WATCHED_BYTES)).ok()
            });
            Ok(Sight { text: value.text, bytes: bytes.unwrap_or_default() })
        };
        let mut sights = (0..machine.thread_count()).map(cvm::ThreadId).map(look_in);
        let first = sights.next().unwrap_or(Err(Unavailable::Unreadable));
        first.or_else(|why| sights.find(Result::is_ok).unwrap_or(Err(why)))
    }
}

impl Sight {
    fn words(&self, offset: usize) -> String {
        if self.text.is_empty() { self.bytes_from(offset) } else { self.text.clone() }
    }

    /// "2a 00 07 at offset 16"
    fn bytes_from(&self, offset: usize) -> String {
        let shown = self.bytes.iter().skip(offset).take(BYTES_SHOWN);
        format!("{}at offset {offset}", shown.map(|byte| format!("{byte:02x} ")).collect::<String>())
    }

    fn change_to(&self, later: &Sight, index: usize) -> Pause {
        let offset = self.bytes.iter().zip(&later.bytes).position(|(old, new)| old != new).unwrap_or(0);
        let [before, after] = [self, later].map(|sight| {
            if self.text == later.text { sight.bytes_from(offset) } else { sight.words(offset) }
        });
        Pause::Watchpoint { index, before, after }
    }
}

/// Looks out for [`Stops`] during one call of `run`.
pub(super) struct Lookout<'a> {
    stops: &'a Stops,
    /// Whether each statement that has been met is on a marked line.
    marked: BTreeMap<Site, bool>,
    /// For each watchpoint, what it saw last, and the version of its host's memory then.
    seen: Vec<(Option<Sight>, Option<u64>)>,
}

fn memory_version(world: &World, host: usize) -> Option<u64> {
    (host < world.host_count()).then(|| world.machine(host).memory().version())
}

impl<'a> Lookout<'a> {
    pub fn new(stops: &'a Stops, world: &World) -> Self {
        let look = |point: &Watchpoint| (point.look(world).ok(), memory_version(world, point.host));
        Self { stops, marked: BTreeMap::new(), seen: stops.watchpoints.iter().map(look).collect() }
    }

    /// Judges the step that has led to `world`.
    pub fn after(&mut self, action: Action, events: &[Event], world: &World) -> Option<Pause> {
        if self.stops.error && events.iter().any(|event| Finding::of(event).is_some()) {
            return Some(Pause::Error);
        }
        for (index, (point, (sight, version))) in
            self.stops.watchpoints.iter().zip(&mut self.seen).enumerate()
        {
            let now = memory_version(world, point.host);
            let may_be_in_register = matches!(point.target, Target::Expression { .. })
                && action.thread().is_some_and(|thread| thread.host == point.host);
            if std::mem::replace(version, now) != now || may_be_in_register {
                let before = std::mem::replace(sight, point.look(world).ok());
                if let Some((before, after)) = before.as_ref().zip(sight.as_ref()).filter(|(a, b)| a != b) {
                    return Some(before.change_to(after, index));
                }
            }
        }
        let is_completion = |event: &Event| {
            matches!(
                event,
                Event::Traffic { traffic: Traffic::Adapter { activity: Activity::Completed { .. }, .. }, .. }
            )
        };
        (self.stops.completion && events.iter().any(is_completion)).then_some(Pause::Completion)
    }

    /// Judges the step that would come next.
    pub fn before(&mut self, action: Action, world: &World) -> Option<Pause> {
        let thread = action.thread().filter(|_| !self.stops.breakpoints.is_empty())?;
        let site = Site { host: thread.host, span: world.machine(thread.host).next_statement(thread.id)? };
        let is_marked = self.marked.entry(site).or_insert_with(|| {
            let Location { file, line, .. } = world.locate(site);
            self.stops.breakpoints.get(&file).is_some_and(|lines| lines.contains(&line))
        });
        is_marked.then(|| Pause::Breakpoint(world.locate(site)))
    }
}
