//! Connections between hosts, made by the CM's messages and found in the access layer's listen table.

use cvm::{Call, Fault, FaultKind, Flow};

use super::HEADER;
use crate::bind::connections::Client;
use crate::bind::lab::from_harness;
use crate::bind::{Context, Native, Weight};
use crate::cm::{ConnectionId, Notice, ObjectId, Offer, Reason};
use crate::fabric::Fabric;
use crate::os::Awaited;

pub(super) const NATIVES: &[Native] = &[
    Native { header: HEADER, prototype: "int lab_connect(uint8_t host, uint64_t svc_id)", handler: connect },
    Native { header: HEADER, prototype: "al_obj_t *lab_accept(void)", handler: accept },
];

/// What a thread that connects or accepts waits to hear.
#[derive(Clone, Copy, Hash)]
pub(super) enum News {
    Request(ConnectionId),
    /// With the listen that took it, on the passive side.
    Established(Option<ObjectId>),
    Failed(u16),
}

impl Context<'_> {
    pub(in crate::bind) fn tell_access_layer(
        &mut self,
        listen: Option<ObjectId>,
        id: ConnectionId,
        notice: Notice,
    ) {
        let news = match notice {
            Notice::Requested => News::Request(id),
            Notice::Replied => {
                let (connections, adapter) = self.cm();
                let origin = connections.get(id).map(|connection| connection.origin).unwrap_or_default();
                connections.confirm(adapter, id, origin).ok();
                News::Established(None)
            }
            Notice::Established => News::Established(listen),
            Notice::Rejected { reason, .. } => News::Failed(reason),
            Notice::Unreachable => News::Failed(Reason::Timeout as u16),
            _ => return,
        };
        self.access_layer().news.push_back(news);
    }
}

/// Gives 0, or the reason of the REJ.
fn connect(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    if call.phase() == 0 {
        let (host, service, origin) = (call.arg(0)? as usize, call.arg(1)?, context.origin(call));
        let path = (context.path_to(Fabric::ip_address(host)).ok()).ok_or_else(|| {
            Fault::new(FaultKind::Unmodelled, format!("the scenario has no way to host {host}"))
        })?;
        let (connections, adapter) = context.cm();
        connections.connect(adapter, Client::AccessLayer(None), service, path, Offer::default(), origin);
        context.did(|| ("connect", format!("asks for a connection to service {service:#x}")));
    }
    Ok(match context.access_layer().news.pop_front() {
        Some(News::Established(_)) => Flow::Return(0),
        Some(News::Failed(reason)) => Flow::Return(reason.into()),
        _ => context.block(call, Awaited::AccessLayer, "the answer", None),
    })
}

/// Answers the next request. Gives the listen that it matched, or NULL if the peer gives up.
fn accept(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    let reason = match context.access_layer().news.pop_front() {
        None => "a request",
        Some(News::Request(id)) => {
            let origin = context.origin(call);
            let (connections, adapter) = context.cm();
            connections.accept(adapter, id, Offer::default(), origin).ok();
            context.did(|| ("accept", "accepts the request".into()));
            "the client to confirm"
        }
        Some(News::Established(Some(listen))) => {
            context.did(|| ("connected", format!("has a connection, which came through {listen}")));
            return Ok(Flow::Return(context.stack.access_layer.address_of(listen)?));
        }
        Some(_) => return Ok(Flow::Return(0)),
    };
    Ok(context.block(call, Awaited::AccessLayer, reason, None))
}
