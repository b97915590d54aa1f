//! Why a connection request was rejected: who listens where, or the line that refused.

use std::net::SocketAddr;

use super::Context;
use crate::aside::{Origin, Site};
use crate::cm::Handle;
use crate::diagnose::{Why, pkey_table};
use crate::fabric::{Fabric, Listen};
use crate::words::duration;

/// The most listens that an explanation names.
const LISTENS_NAMED: usize = 3;

impl Context<'_> {
    /// `asked` is this side's call, and `refused` the call that the REJ came from.
    pub(super) fn explain_rejection(&mut self, handle: Handle, reason: u16, asked: Origin, refused: Origin) {
        self.point_out(|context| {
            let (fabric, id) = (&*context.fabric, context.stack.identifiers.ids.get(&handle)?);
            let peer = id.destination?;
            let why = match (reason, refused.0) {
                (4, site) => Why::new(format!("{peer} gave up on its request")).at(site, "it did so here"),
                (8, _) => nobody_listens(fabric, context.host, peer),
                (10, _) => {
                    Why::new(format!("{peer} still has a connection to this QP")).fix("connect a new QP")
                }
                (12, _) => lacks_pkey(fabric, peer, id.path?.pkey),
                (28, None) => Why::new(format!("the program at {peer} exited without accepting it"))
                    .fix("see why that program ended"),
                // The kernel answers by itself for a listener that is bound to another address.
                (28, site) if site == asked.0 => nobody_listens(fabric, context.host, peer),
                (28, site) => refused_at(peer, site),
                _ => Why::new(format!("the CM at {peer} refused it")),
            };
            if id.is_unanswered {
                let why = why.note("an id gets no events until it is accepted, so the server learns of this only when `rdma_accept` fails");
                return Some(why.failure(asked.0?, "this request is withdrawn before the server accepts it"));
            }
            Some(why.failure(asked.0?, format!("this ends in RDMA_CM_EVENT_REJECTED with status {reason}")))
        });
    }
}

fn refused_at(peer: SocketAddr, site: Option<Site>) -> Why {
    Why::new(format!("the program at {peer} rejected it, or destroyed its id"))
        .at(site, "it did so here")
        .fix("see why that line ran; any private data that it sent are in the event")
}

fn lacks_pkey(fabric: &Fabric, peer: SocketAddr, pkey: u16) -> Why {
    let why = Why::new(format!(
        "the request's path has the P_Key {pkey:#06x}, and the port at {peer} is not in that partition"
    ));
    fabric
        .host_at(peer.ip())
        .into_iter()
        .fold(why, |why, host| why.note(pkey_table(fabric, host)))
        .note("reason 12 is called “invalid GID”, but it is given for any path that the server cannot use")
        .fix("connect a new id, whose route is resolved in a partition that both ports are in now")
}

fn nobody_listens(fabric: &Fabric, own: usize, peer: SocketAddr) -> Why {
    let history = fabric.history();
    let mut why = Why::new(format!("nobody listens on {peer}"));
    for Listen { host, address, began, ended, .. } in history.listens.iter().take(LISTENS_NAMED) {
        let (name, since) = (fabric.name(*host), duration(began.nanoseconds));
        why = match ended {
            None => why.at(began.site, format!("{name} has listened on {address} since {since}")),
            Some(end) => why.at(
                end.site.or(began.site),
                format!("{name} listened on {address} from {since} until {}", duration(end.nanoseconds)),
            ),
        };
    }
    let is_local = peer.ip().is_loopback() || peer.ip().to_canonical() == Fabric::ip_address(own);
    let live = || history.listens.iter().filter(|listen| listen.ended.is_none());
    let elsewhere =
        live().find(|listen| listen.address.port() == peer.port() && is_local && listen.host != own);
    why.fix(match (elsewhere, live().next()) {
        (Some(listen), _) => {
            format!(
                "that address is this host's own: connect to {}, which is {}",
                fabric.name(listen.host),
                Fabric::ip_address(listen.host)
            )
        }
        _ if live().any(|listen| listen.address.port().swap_bytes() == peer.port()) => {
            "the two ports differ only in byte order: use `htons` on both sides".into()
        }
        (_, Some(_)) => "connect to the address and port that the server listens on".into(),
        (_, None) => "start the server first, and connect only while it is past `rdma_listen`".into(),
    })
}
