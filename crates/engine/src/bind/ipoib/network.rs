//! The interfaces' side of what the fabric and the timers do.

use cvm::{Fault, FaultKind};

use super::{Namer, Sighting, id_text};
use crate::bind::Context;
use crate::cm::{ConnectionId, Notice};
use crate::fabric::{Flight, Traffic};
use crate::ipoib::{Stray, Timer};
use crate::transport::Activity;
use crate::verbs::{QpId, WcStatus};
use crate::wire::Body;
use crate::wire::ipoib::Arp;
use crate::wire::mad::{Mad, cm};
use crate::words::listed;

impl Context<'_> {
    pub(in crate::bind) fn tell_ipoib(&mut self, id: ConnectionId, notice: Notice) {
        // Like a time-out, this only ends things or queues them, which an adapter cannot refuse.
        self.with_interface(|interface, below| interface.hear(below, id, notice)).ok();
    }

    pub(in crate::bind) fn ipoib_timed_out(&mut self, host: usize, timer: Timer) {
        self.time_out(host, timer).ok();
    }

    fn time_out(&mut self, host: usize, timer: Timer) -> Result<(), Fault> {
        if host != self.host {
            self.tell_of(|names| {
                ("time-out".into(), format!("runs out for {}'s side of a connection", names.host(host)))
            });
            return self.with_peer(host, |node, adapter| node.time_out(adapter, timer));
        }
        let stale = self.with_interface(|interface, below| interface.sweep(below.adapter))?;
        self.ipoib_mut()?.sightings.extend(stale.first().map(|_| Sighting::SweptConnection));
        self.tell_of(|names| {
            let peers = listed(stale.iter().map(|&lid| names.at_lid(lid)), "and");
            let outcome = match stale.is_empty() {
                true => "finds none".into(),
                false => {
                    format!("closes the one from {peers}: its QP enters ERR, and its receives are flushed")
                }
            };
            ("sweep".into(), format!("starts the sweep for stale connections, which {outcome}"))
        });
        Ok(())
    }

    /// Lets each peer deal with what has reached it, and sends what it has to send.
    pub fn serve_peers(&mut self, nanoseconds: u64) -> Result<(), Fault> {
        for host in 1..=self.stack.ipoib.as_ref().map_or(0, |ipoib| ipoib.peers.len()) {
            if self.ipoib()?.peers[host - 1].has_work(self.fabric.adapter(host)) {
                self.with_peer(host, |node, adapter| node.serve(adapter))?;
            }
        }
        self.report(nanoseconds);
        Ok(())
    }

    /// Tells of a message that has arrived. It is a fault if its bytes went where they must not.
    pub fn follow_traffic(&mut self, happened: &[Traffic]) -> Result<(), Fault> {
        let arrival = happened.iter().rev().find_map(|traffic| match traffic {
            Traffic::Arrived { flight, to, problem } => Some((flight, *to, problem)),
            _ => None,
        });
        let Some((flight, to, problem)) = arrival else { return Ok(()) };
        let outcome = if to == self.host { self.judge_writes(flight, happened) } else { Ok(()) };
        if flight.parcel.packet.body.ends_request() || problem.is_some() || outcome.is_err() {
            self.tell_of(|names| {
                let (label, clause) = words(names, flight, to, happened);
                match problem {
                    Some(problem) => (format!("✕ {label}"), format!("{clause}, but {problem}")),
                    None => (label, clause),
                }
            });
        }
        outcome
    }

    fn judge_writes(&mut self, flight: &Flight, happened: &[Traffic]) -> Result<(), Fault> {
        let names = self.namer()?;
        let Some(ring) = names.interface.ring_of(QpId(flight.parcel.packet.destination_qp)) else {
            return Ok(());
        };
        let stray = happened.iter().find_map(|traffic| match traffic {
            Traffic::Adapter { activity: Activity::Dma { address, writes: true, origin, .. }, .. } => {
                Some((names.interface.stray(ring, *address)?, *address, origin.0))
            }
            _ => None,
        });
        let Some((stray, address, posted_at)) = stray else { return Ok(()) };
        let (sighting, what, freed_at) = match stray {
            Stray::Freed(buffer) => (
                Sighting::WroteFreedMemory,
                "which has been freed",
                names.interface.memory.freed_at(buffer).0,
            ),
            Stray::Foreign(_) => (Sighting::WroteForeignMemory, "another connection's buffer", None),
            Stray::NoBuffer => (Sighting::WroteForeignMemory, "where there is no buffer", None),
        };
        let (peer, place) = (names.host(flight.from), names.address(address));
        let message = format!("the adapter writes {peer}'s packet to {place}, {what}");
        self.ipoib_mut()?.sightings.insert(sighting);
        Err(Fault {
            span: posted_at.map(|site| site.span),
            notes: freed_at.map(|site| (site.span, "freed here".into())).into_iter().collect(),
            ..Fault::new(FaultKind::Memory, message)
        })
    }
}

fn words(names: Namer, flight: &Flight, to: usize, happened: &[Traffic]) -> (String, String) {
    let (packet, sender, receiver) = (&flight.parcel.packet, names.host(flight.from), names.host(to));
    let delivers = format!("delivers {sender}'s {} to {receiver}", packet.name());
    let clause = match (Arp::of(packet), Mad::of(packet).map(|mad| mad.attribute())) {
        (Some(arp), _) if !arp.is_reply => format!("broadcasts {sender}'s ARP request for {}", arp.target.1),
        (_, Some(cm::REQ)) => format!("{delivers}: a request for a connection"),
        (_, Some(cm::REP)) => format!("{delivers}, which may now send"),
        (_, Some(cm::RTU)) => format!("{delivers}: the connection is ready to use"),
        (_, Some(cm::DREQ)) => format!("{delivers}: the connection is over"),
        _ if matches!(packet.body, Body::Send { .. }) => return data_words(names, &sender, happened),
        _ => delivers,
    };
    (packet.name(), clause)
}

fn data_words(names: Namer, sender: &str, happened: &[Traffic]) -> (String, String) {
    let (mut place, mut report) = (None, String::new());
    for traffic in happened {
        match traffic {
            Traffic::Adapter { activity: Activity::Dma { address, .. }, .. } => {
                place.get_or_insert_with(|| names.address(*address));
            }
            Traffic::Adapter { activity: Activity::Completed { completion, .. }, .. }
                if completion.status == WcStatus::Success =>
            {
                report = format!(", and reports {}", id_text(completion.wr_id));
            }
            _ => {}
        }
    }
    let delivers = format!("delivers a packet from {sender}");
    match place {
        Some(place) => {
            (format!("into {place}"), format!("{delivers}: the adapter writes it to {place}{report}"))
        }
        None => ("packet".into(), delivers),
    }
}
