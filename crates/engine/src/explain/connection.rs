//! Words for the connection manager's events.

use std::collections::BTreeMap;

use super::{Clause, MOST_CLAUSES, Rank};
use crate::cm::{ALL_PORTS, CepId, Change, Compare, ListenError, Misuse, ObjectId, Overlap, Role};
use crate::event::{Cause, EndpointEvent, Event};
use crate::words::{excerpt, listed};

pub(super) fn clauses(events: &[Event]) -> Vec<Clause> {
    let mut marked = None;
    let each = events.iter().filter_map(|event| match event {
        Event::Object { change: Change::Marked(object), .. } => {
            marked = Some(*object);
            None
        }
        Event::Object { change, cause } => change_clause(*change, *cause, marked.take()),
        Event::Misuse { misuse, .. } => Some(misuse_clause(*misuse)),
        Event::Endpoint(event) => Some(endpoint_clause(event)),
        _ => None,
    });
    let clauses: Vec<Clause> = each.collect();
    if clauses.len() > MOST_CLAUSES { vec![summary(events)] } else { clauses }
}

/// For a step that changes many counts: where each one went.
fn summary(events: &[Event]) -> Clause {
    let mut trails: BTreeMap<ObjectId, Vec<i64>> = BTreeMap::new();
    let mut destroyed = Vec::new();
    for event in events {
        let (object, after, delta) = match event {
            Event::Object { change: Change::Acquired { object, count, .. }, .. } => {
                (object, i64::from(*count), 1)
            }
            Event::Object { change: Change::Released { object, count, .. }, .. } => {
                (object, i64::from(*count), -1)
            }
            Event::Misuse { misuse: Misuse::Underflow { object, .. }, .. } => (object, -1, -1),
            Event::Object { change: Change::Marked(object), .. } => {
                destroyed.push(object.to_string());
                continue;
            }
            Event::Endpoint(EndpointEvent::Destroyed { cep, .. }) => {
                destroyed.push(cep.to_string());
                continue;
            }
            _ => continue,
        };
        trails.entry(*object).or_insert_with(|| vec![after - delta]).push(after);
    }
    let counts = trails.iter().rev().take(MOST_CLAUSES).map(|(object, trail)| {
        let trail: Vec<String> = trail.iter().map(i64::to_string).collect();
        format!("{object} goes {}", excerpt(&trail.join(" → "), 60))
    });
    let (label, deed) = match destroyed.first() {
        Some(first) => (format!("destroy {first}"), format!("destroys {}", listed(&destroyed, "and"))),
        None => ("several changes".into(), "makes several changes".into()),
    };
    Clause::new(Rank::Stack, label, format!("{deed} in one step: {}", listed(counts, "and")))
}

fn change_clause(change: Change, cause: Cause, marked: Option<ObjectId>) -> Option<Clause> {
    let (label, text) = match change {
        Change::Acquired { object, role, count } => {
            let (label, deed) = match role {
                Role::Base => {
                    ("construct", format!("constructs {object}, which holds its own base reference"))
                }
                Role::Creator => ("init", format!("initialises {object} and gets the creator's reference")),
                Role::Child(child) => {
                    let text = format!("attaches {child} to {object}, whose count rises to {count}");
                    return Some(Clause::new(Rank::Stack, "attach", text));
                }
                Role::Parent(parent) => {
                    ("ref child", format!("finds {object} under {parent} and references it"))
                }
                _ => ("ref", format!("takes a reference on {object}")),
            };
            (format!("{label} → {count}"), format!("{deed}: count {count}"))
        }
        Change::Released { object, role, count } => {
            let (label, deed) = match (role, cause.endpoint) {
                (Role::Destroyer, _) if marked == Some(object) => {
                    ("destroy", format!("starts to destroy {object}, which uses up the caller's reference"))
                }
                (Role::Destroyer, _) => (
                    "destroy again",
                    format!("finds {object} already destroyed, so only the caller's reference goes"),
                ),
                (Role::Base, _) => {
                    ("drop base", format!("finishes destroying {object} and drops its base reference"))
                }
                (Role::Child(_), _) => ("unpin", format!("drops its hold on {object}")),
                (_, Some(cep)) => {
                    ("CEP's deref", format!("releases a reference on {object} on behalf of {cep}"))
                }
                _ => ("deref", format!("releases a reference on {object}")),
            };
            let doom = if count == 0 { ", so the worker will free it" } else { "" };
            (format!("{label} → {count}"), format!("{deed}: count {count}{doom}"))
        }
        Change::Orphaned { object, parent } => {
            ("attach fails".into(), format!("cannot attach {object}, because {parent} is being destroyed"))
        }
        Change::Freed(object) => (format!("free {object}"), format!("frees {object}")),
        Change::Marked(_) => return None,
    };
    Some(Clause::new(Rank::Stack, label, text))
}

fn misuse_clause(misuse: Misuse) -> Clause {
    let (label, text) = match misuse {
        Misuse::Underflow { object, role: Role::Base } => (
            "drop base → -1",
            format!("goes to drop the base reference of {object}, but none is left: count -1"),
        ),
        Misuse::Underflow { object, .. } => {
            ("deref → -1", format!("releases a reference on {object} that nobody holds: count -1"))
        }
        Misuse::Resurrected(object) => {
            ("ref from 0", format!("takes a reference on {object}, whose count is 0"))
        }
        Misuse::DestroyedUnreferenced { object, .. } => {
            ("destroy", format!("destroys {object} without bringing a reference"))
        }
        Misuse::AttachedTwice(object) => ("attach", format!("attaches {object} a second time")),
        Misuse::Freed(object) => ("use after free", format!("touches {object}, which has been freed")),
    };
    Clause::new(Rank::Stack, label, text)
}

fn endpoint_clause(event: &EndpointEvent) -> Clause {
    let (label, text) = match event {
        EndpointEvent::Created { cep, owner } => {
            (format!("create {cep}"), format!("creates {cep}, the endpoint that will call up into {owner}"))
        }
        EndpointEvent::Listening { cep, key, nearest } => {
            let why = nearest.map(|(other, overlap)| format!(": {}", overlap_clause(other, overlap)));
            let text = format!(
                "starts to listen for service {:#x} on {cep}{}",
                key.service,
                why.unwrap_or_default()
            );
            ("listen".into(), text)
        }
        EndpointEvent::ListenRefused { error: ListenError::Duplicate { of, overlap }, .. } => {
            ("duplicate".into(), format!("is refused as a duplicate: {}", overlap_clause(*of, *overlap)))
        }
        EndpointEvent::ListenRefused { error, .. } => {
            ("listen fails".into(), format!("cannot listen: {error}"))
        }
        EndpointEvent::Failed { function, error } => {
            ("refused".into(), format!("is refused by `{function}`: {error}"))
        }
        EndpointEvent::Destroyed { cep, deferred: false } => {
            (format!("destroy {cep}"), format!("destroys {cep}"))
        }
        EndpointEvent::Destroyed { cep, deferred: true } => {
            (format!("destroy {cep}"), format!("destroys {cep}, which lingers until its up-call ends"))
        }
        EndpointEvent::Request { service, found } => {
            let fate =
                found.map_or("nobody listens".into(), |(cep, owner)| format!("{cep} calls up into {owner}"));
            ("REQ".into(), format!("delivers a connection request for service {service:#x}: {fate}"))
        }
    };
    Clause::new(Rank::Stack, label, text)
}

/// Why a listen does or does not clash with the one on `other`.
pub(crate) fn overlap_clause(other: CepId, overlap: Overlap) -> String {
    let shared = format!("{other} has the same service and port");
    match overlap {
        Overlap::OtherService => format!("{other} listens for another service"),
        Overlap::OtherPort => format!("{other} has the same service, but on another port"),
        Overlap::OtherBytes => format!("{shared}, but the compare bytes tell them apart"),
        Overlap::NoCompareData => format!("{shared}, and one of the two has no compare data"),
        Overlap::OtherRange => format!("{shared}, and compares a different range of bytes"),
        Overlap::SameBytes => format!("{shared}, and the same compare bytes"),
    }
}

pub(crate) fn port_text(guid: u64) -> String {
    if guid == ALL_PORTS { "all".into() } else { format!("{guid:#X}") }
}

pub(crate) fn compare_text(compare: Option<&Compare>) -> String {
    compare.map_or("none".into(), |compare| {
        format!("\"{}\" at {}", excerpt(&compare.bytes.escape_ascii().to_string(), 16), compare.offset)
    })
}
