//! Turns the events of a step into a sentence, and what went wrong into explanations.

mod connection;
mod digest;
mod explanation;
mod mad;
mod traffic;
mod values;

use cvm::Span;

pub use explanation::{Explanation, Note, Place};

pub(crate) use connection::{compare_text, overlap_clause, port_text};
pub(crate) use digest::Digest;

use self::values::{brief, last_field};
use crate::aside::Site;
use crate::diagnose::Finding;
use crate::event::Event;
use crate::fabric::Traffic;
use crate::view::{Step, StepKind, Store};
use crate::words::{excerpt, listed, sentence};
use crate::world::World;

/// The most clauses that one sentence holds.
const MOST_CLAUSES: usize = 3;
/// The most stores and notes kept for one step.
const MOST_DETAILS: usize = 8;
/// The most output kept for one step, in bytes.
const MOST_OUTPUT: usize = 4096;
const CODE_WIDTH: usize = 60;
const LABEL_WIDTH: usize = 26;

/// Which clauses tell a step best. Only those of the highest rank present are used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A call that left no other trace.
    Background,
    Code,
    Stack,
    Protocol,
}

struct Clause {
    rank: Rank,
    label: String,
    /// Follows the actor's name, in the present tense.
    text: String,
}

impl Clause {
    fn new(rank: Rank, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { rank, label: label.into(), text: text.into() }
    }
}

/// Tells the step that began at `origin` and led to `world`.
pub(crate) fn step(actor: String, origin: Option<Site>, events: &[Event], world: &World) -> Step {
    let mut clauses = connection::clauses(events);
    clauses.extend(events.iter().filter_map(|event| clause(event, world)));
    clauses.extend(traffic::clauses(events, world));
    clauses.extend(events.iter().filter_map(consequence));
    clauses.extend(open_call(events, world));
    let rank = clauses.iter().map(|clause| clause.rank).max();
    clauses.retain(|clause| Some(clause.rank) == rank);
    clauses.dedup_by(|later, earlier| later.text == earlier.text);
    let mut notes: Vec<String> = events.iter().filter_map(note).take(MOST_DETAILS).collect();

    let code = origin.map(|site| world.sources(site.host).snippet(site.span));
    let fallback = || {
        let text = code.map_or("moves on".into(), |code| format!("runs `{}`", excerpt(code, CODE_WIDTH)));
        Clause::new(Rank::Background, code.unwrap_or("step"), text)
    };
    if clauses.is_empty() {
        clauses.push(fallback());
    }
    let surplus = clauses.split_off(clauses.len().min(MOST_CLAUSES));
    notes.extend(surplus.iter().take(MOST_DETAILS).map(|clause| format!("It also {}.", clause.text)));
    Step {
        actor,
        label: excerpt(&clauses[0].label, LABEL_WIDTH),
        sentence: format!("{}.", joined(&clauses)),
        notes,
        kind: kind(events),
        location: origin.map(|site| world.locate(site)),
        stores: events.iter().filter_map(|event| store(event, world)).take(MOST_DETAILS).collect(),
        output: output(events),
        fails: world.violation().is_some(),
    }
}

fn kind(events: &[Event]) -> StepKind {
    let of_event = |event: &Event| match event {
        Event::Verb { .. } | Event::Refused { .. } | Event::Posted(_) | Event::Mad(_) => Some(StepKind::Verb),
        Event::Traffic { traffic: Traffic::Adapter { .. }, .. } => None,
        Event::Traffic { .. } => Some(StepKind::Packet),
        _ => None,
    };
    events.iter().find_map(of_event).unwrap_or(StepKind::Line)
}

fn joined(clauses: &[Clause]) -> String {
    let texts = clauses.iter().map(|clause| clause.text.as_str());
    if texts.clone().any(|text| text.contains(": ")) {
        texts.collect::<Vec<_>>().join("; then ")
    } else {
        listed(texts, "and")
    }
}

fn clause(event: &Event, world: &World) -> Option<Clause> {
    Some(match event {
        Event::Program(host, event) => return code_clause(*host, event, world),
        Event::Output { bytes, .. } => {
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_OUTPUT)]);
            Clause::new(Rank::Stack, "print", format!("prints “{}”", excerpt(&text, 2 * CODE_WIDTH)))
        }
        Event::Verb { label, clause } => Clause::new(Rank::Stack, *label, clause),
        Event::Mad(event) => mad::clause(event),
        Event::Told { label, clause } => Clause::new(Rank::Protocol, label, clause),
        Event::Refused { function, .. } => {
            Clause::new(Rank::Stack, "refused", format!("is refused by `{function}`"))
        }
        Event::Lock { acquired: true } => Clause::new(Rank::Stack, "lock", "takes the spin lock"),
        Event::Lock { acquired: false } => Clause::new(Rank::Stack, "unlock", "releases the spin lock"),
        Event::Window { function } => {
            let text = format!("is about to enter `{function}`, and the other thread may cut in here");
            Clause::new(Rank::Stack, "window", text)
        }
        Event::Waits { reason } => Clause::new(Rank::Stack, "wait", format!("has to wait for {reason}")),
        Event::PKeyRead { .. } | Event::CmEventTaken { .. } | Event::Remark(_) => return None,
        Event::Slept => Clause::new(Rank::Stack, "sleep", "sleeps, which rules out no schedule"),
        Event::TimerFired { thread, reason } => {
            let text = format!("runs out for {}, which was waiting for {reason}", world.thread_name(*thread));
            Clause::new(Rank::Stack, "time is up", text)
        }
        Event::HeldUp(clause) => Clause::new(Rank::Stack, "hold-up", clause),
        Event::Alarm(clause) => Clause::new(Rank::Stack, "time-out", clause),
        Event::Service(_) | Event::Outcome { .. } | Event::Finding(_) | Event::Copied { .. } => return None,
        Event::FoundNothing(clause) => Clause::new(Rank::Stack, "nothing yet", clause),
        Event::ThreadEnded => Clause::new(Rank::Code, "end", "ends"),
        Event::Exited(status) => Clause::new(Rank::Stack, "exit", format!("exits with status {status}")),
        Event::Object { .. } | Event::Misuse { .. } | Event::Endpoint(_) => return None,
        Event::Posted(_) | Event::Traffic { .. } => return None,
    })
}

/// What is told after the packet that caused it.
fn consequence(event: &Event) -> Option<Clause> {
    if let Event::Service(clause) = event { Some(Clause::new(Rank::Stack, "kernel", clause)) } else { None }
}

/// Only what happens in the stepped files is told.
fn code_clause(host: usize, event: &cvm::Event, world: &World) -> Option<Clause> {
    let code = |span: &Span| excerpt(world.sources(host).snippet(*span), CODE_WIDTH);
    let (span, clause) = match event {
        cvm::Event::Assigned { target, value } => {
            let (name, value) = (code(target), brief(world.sources(host).snippet(*target), value, world));
            let field = last_field(&name);
            (
                target,
                Clause::new(Rank::Code, format!("{field} ← {value}"), format!("sets `{name}` to {value}")),
            )
        }
        cvm::Event::Branched { condition, taken } => {
            let text = format!("finds that `{}` is {taken}", code(condition));
            (condition, Clause::new(Rank::Code, format!("test: {taken}"), text))
        }
        cvm::Event::Returned { function, value, span } => {
            let value =
                value.as_ref().map(|value| format!(" {}", brief(function, value, world))).unwrap_or_default();
            (
                span,
                Clause::new(
                    Rank::Code,
                    format!("return{value}"),
                    format!("returns{value} from `{function}`"),
                ),
            )
        }
        cvm::Event::Called { function, span } | cvm::Event::Native { function, span, .. } => {
            (span, Clause::new(Rank::Background, function, format!("calls `{function}`")))
        }
        _ => return None,
    };
    world.host_rules(host).steps_in(span.file).then_some(clause)
}

/// The call that the step went into and is still in, which outranks those it stepped over.
fn open_call(events: &[Event], world: &World) -> Option<Clause> {
    let mut open = Vec::new();
    for event in events {
        match event {
            Event::Program(host, cvm::Event::Called { function, span }) => open.push((function, *host, span)),
            Event::Program(_, cvm::Event::Returned { .. }) => drop(open.pop()),
            _ => {}
        }
    }
    let (function, ..) =
        open.into_iter().find(|(_, host, span)| world.host_rules(*host).steps_in(span.file))?;
    Some(Clause::new(Rank::Code, function, format!("calls `{function}`")))
}

fn note(event: &Event) -> Option<String> {
    match event {
        Event::Remark(clause) => Some(sentence(clause)),
        _ => Finding::of(event).map(|finding| sentence(&finding.brief())),
    }
}

fn store(event: &Event, world: &World) -> Option<Store> {
    let Event::Program(host, cvm::Event::Assigned { target, value }) = event else { return None };
    world.host_rules(*host).steps_in(target.file).then(|| Store {
        location: world.sources(*host).locate(*target),
        target: excerpt(world.sources(*host).snippet(*target), CODE_WIDTH),
        value: brief(world.sources(*host).snippet(*target), value, world),
    })
}

pub(crate) fn output(events: &[Event]) -> String {
    let written = events.iter().filter_map(|event| match event {
        Event::Output { bytes, .. } => Some(bytes),
        _ => None,
    });
    let bytes: Vec<u8> = written.flatten().copied().take(MOST_OUTPUT + 1).collect();
    let mut text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_OUTPUT)]).into_owned();
    if bytes.len() > MOST_OUTPUT {
        text.push_str("\n[the rest of this step's output is not kept]\n");
    }
    text
}
