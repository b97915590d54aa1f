//! Words for work requests and packets.

use super::mad::short_tid;
use super::{Clause, Rank};
use crate::diagnose::request_name;
use crate::event::{Event, Posted};
use crate::fabric::{DELAY_NANOSECONDS, Flight, Traffic};
use crate::transport::{Activity, Problem};
use crate::verbs::{QpId, WcStatus};
use crate::wire::mad::smp::notice;
use crate::wire::mad::{Mad, header, smp};
use crate::words::{duration, listed, plural};
use crate::world::World;

/// The most things that a sentence says of one packet.
const MOST_DEEDS: usize = 5;

/// "`SEND Only` (PSN 100, 16 bytes)"
fn packet_text(flight: &Flight) -> String {
    let packet = &flight.parcel.packet;
    if let Some((name, tid)) = directed_smp(flight) {
        return format!("{name} {tid}");
    }
    // Every MAD has the same size, and its PSN tells nothing.
    if Mad::of(packet).is_some() {
        return packet.name();
    }
    let size = match packet.payload.len() {
        0 => String::new(),
        length => format!(", {}", plural(length as u64, "byte")),
    };
    // A NAK's name already ends in brackets.
    match packet.name().strip_suffix(')') {
        Some(name) => format!("{name}, PSN {})", packet.psn),
        None => format!("{} (PSN {}{size})", packet.name(), packet.psn),
    }
}

/// Its name and its TID, which tells it from others as no PSN does.
fn directed_smp(flight: &Flight) -> Option<(String, String)> {
    let packet = Some(&flight.parcel.packet).filter(|packet| packet.is_smp())?;
    let mad = Mad::of(packet).filter(|mad| mad.class() == smp::CLASS_DIRECTED)?;
    Some((mad.name(), short_tid(mad.get(header::TID))))
}

fn packet_label(flight: &Flight) -> String {
    if let Some((name, tid)) = directed_smp(flight) {
        return format!("{} {tid}", name.trim_start_matches("Subn").split('(').next().unwrap_or_default());
    }
    let name = flight.parcel.packet.name();
    // The PSN of a MAD tells nothing.
    if Mad::of(&flight.parcel.packet).is_some() {
        return name;
    }
    format!("{} {}", name.split(' ').next().unwrap_or_default(), flight.parcel.packet.psn)
}

pub(super) fn clauses(events: &[Event], world: &World) -> Vec<Clause> {
    let posts: Vec<&Posted> = events
        .iter()
        .filter_map(|event| if let Event::Posted(posted) = event { Some(posted) } else { None })
        .collect();
    let traffic: Vec<&Traffic> = events
        .iter()
        .filter_map(|event| if let Event::Traffic { traffic, .. } = event { Some(traffic) } else { None })
        .collect();
    posts_clause(&posts).into_iter().chain(traffic_clause(&traffic, world)).collect()
}

fn posts_clause(posts: &[&Posted]) -> Option<Clause> {
    let (first, last) = (posts.first()?, posts.last()?);
    let noun = first.operation.map_or("receive", |operation| operation.name());
    if posts.len() > 1 {
        let text = format!(
            "posts a list of {} requests to {}, the last with id {}",
            posts.len(),
            first.queue,
            last.wr_id
        );
        return Some(Clause::new(Rank::Stack, format!("post {}", posts.len()), text));
    }
    let traits = [(first.is_inline, ", copied inline"), (!first.is_signaled, ", unsignaled")];
    let traits: String = traits.iter().filter(|(holds, _)| *holds).map(|(_, text)| *text).collect();
    let text = format!(
        "posts {} ({}{traits}) to {}",
        request_name(noun, first.wr_id),
        plural(first.length, "byte"),
        first.queue
    );
    Some(Clause::new(Rank::Stack, format!("post {noun}"), text))
}

/// One move of the fabric is told as what happened first, and then what followed from it.
fn traffic_clause(traffic: &[&Traffic], world: &World) -> Option<Clause> {
    let qp_on = |host: usize, qp: QpId| world.on_host(host, &qp.to_string());
    let following = |skipped: usize| listed(deeds(&traffic[skipped..]), "and");
    let then = |joint: &str| match following(1).as_str() {
        "" => String::new(),
        deeds => format!("{joint}{deeds}"),
    };
    let (label, text) = match traffic.first()? {
        Traffic::Sent { flight, .. } => {
            let (verb, packet) =
                (if flight.parcel.is_repeat.0 { "resends" } else { "sends" }, packet_text(flight));
            let mut deeds = deeds(&traffic[1..]);
            // The bytes are read before the packet leaves.
            let read = deeds.iter().take_while(|deed| deed.starts_with("reads")).count();
            deeds.insert(read, format!("{verb} {packet} for {}", flight.parcel.sender.0));
            (packet_label(flight), listed(deeds, "and"))
        }
        Traffic::Arrived { flight, to, problem } => {
            let target = qp_on(*to, QpId(flight.parcel.packet.destination_qp));
            let outcome = match problem {
                None => then(", which "),
                Some(problem) => {
                    let deeds = std::iter::once("declines it".to_owned()).chain(deeds(&traffic[1..]));
                    format!(", which {}: {problem}", listed(deeds, "and"))
                }
            };
            let label = format!("{} {}", if problem.is_some() { "✕" } else { "↓" }, packet_label(flight));
            (label, format!("delivers {} to {target}{outcome}", packet_text(flight)))
        }
        Traffic::Lost { flight, problem } => {
            let text = match **problem {
                Problem::Dropped => format!("drops {}", packet_text(flight)),
                _ => format!("loses {}, because {problem}", packet_text(flight)),
            };
            (format!("lost {}", packet_label(flight)), text)
        }
        Traffic::Delayed(flight) => {
            let text = format!("holds {} back for {}", packet_text(flight), duration(DELAY_NANOSECONDS));
            (format!("delay {}", packet_label(flight)), text)
        }
        Traffic::Copied { flight, .. } => {
            (format!("copy {}", packet_label(flight)), format!("duplicates {}", packet_text(flight)))
        }
        Traffic::Link { link, is_up } => {
            let (name, label) =
                (world.fabric().topology().link_name(*link), if *is_up { "mend link" } else { "cut link" });
            (
                label.into(),
                format!(
                    "{} the link {name}{}",
                    if *is_up { "regains" } else { "loses" },
                    then(", and the port ")
                ),
            )
        }
        Traffic::TimedOut { host, qp } => {
            ("time-out".into(), format!("runs out for {}{}", qp_on(*host, *qp), then(", which ")))
        }
        Traffic::Adapter { .. } => ("fail".into(), following(0)),
    };
    Some(Clause::new(Rank::Stack, label, text))
}

/// Runs of the same kind are told once.
fn deeds(traffic: &[&Traffic]) -> Vec<String> {
    let is_flush = |traffic: &&&Traffic| matches!(traffic, Traffic::Adapter { activity: Activity::Completed { completion, .. }, .. } if completion.status == WcStatus::Flushed);
    let flushed = traffic.iter().filter(is_flush).count() as u64;
    let mut deeds: Vec<String> = Vec::new();
    let mut moved = 0;
    for (index, item) in traffic.iter().enumerate() {
        let deed = match item {
            Traffic::Adapter { activity: Activity::Dma { mr, length, writes, .. }, .. } => {
                moved += u64::from(*length);
                let goes_on = matches!(traffic.get(index + 1), Some(Traffic::Adapter { activity: Activity::Dma { mr: next, writes: same, .. }, .. }) if next == mr && same == writes);
                if goes_on {
                    continue;
                }
                let bytes = plural(std::mem::take(&mut moved), "byte");
                if *writes { format!("writes {bytes} into {mr}") } else { format!("reads {bytes} from {mr}") }
            }
            _ if is_flush(&item) => format!("flushes {}", plural(flushed, "request")),
            Traffic::Adapter { activity, .. } => deed(activity),
            Traffic::Sent { flight, .. } if let Some(trap) = flight.parcel.packet.trap() => {
                format!("drops it, counts it and sends trap {} to the subnet manager", trap.get(notice::TRAP))
            }
            Traffic::Sent { flight, .. } => format!("answers with {}", flight.parcel.packet.name()),
            _ => continue,
        };
        if !deeds.contains(&deed) {
            deeds.push(deed);
        }
        if deeds.len() > MOST_DEEDS {
            deeds[MOST_DEEDS] = "does more".into();
            break;
        }
    }
    deeds
}

fn deed(activity: &Activity) -> String {
    match activity {
        Activity::Completed { cq, completion } => {
            let request = request_name(completion.opcode.noun(), completion.wr_id);
            match completion.status {
                WcStatus::Success => format!("completes {request} in {cq}"),
                status => format!("fails {request} with `{}`", status.name()),
            }
        }
        Activity::Finished { wr_id, opcode, .. } => {
            format!("finishes the unsignaled {}, with no completion", request_name(opcode.noun(), *wr_id))
        }
        Activity::Overran { cq, .. } => format!("finds {cq} full"),
        Activity::Notified(cq) => format!("raises the event that {cq} was armed for"),
        Activity::Raised(event) => format!("raises `{}`", event.event_type),
        Activity::Failed { state, .. } => format!("enters {state}"),
        Activity::GoesBack { psn, retry, of, .. } => {
            format!("goes back to PSN {psn} for retry {retry} of {of}")
        }
        Activity::BacksOff { nanoseconds, .. } => format!("will try again in {}", duration(*nanoseconds)),
        Activity::Resumes { psn } => format!("has waited out the RNR NAK, and goes back to PSN {psn}"),
        Activity::Dma { mr, .. } => format!("uses {mr}"),
    }
}
